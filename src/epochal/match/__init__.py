"""One game from start to finish: its definition, its scheduled commands, saves, replays and divergences."""
