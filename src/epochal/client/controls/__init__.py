"""What the mouse and the keyboard do in the game world."""
