"""Opens each kind of game that the menu starts."""
