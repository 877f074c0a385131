"""What the client adds to a save, and where its saves are kept."""
