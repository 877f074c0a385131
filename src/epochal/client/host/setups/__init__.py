"""The kinds of game that the menu starts, and their settings."""
