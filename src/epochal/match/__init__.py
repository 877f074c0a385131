"""One game from start to finish: its commands, saves and replays."""
