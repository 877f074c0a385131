"""The content of each panel of the game screen."""
