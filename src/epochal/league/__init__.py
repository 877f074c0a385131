"""The league: opponents that play as people do, and the games that measure a computer player against them."""
