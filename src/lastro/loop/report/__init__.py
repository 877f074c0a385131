"""One self-contained page for the person who reviews."""
