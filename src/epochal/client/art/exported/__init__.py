"""Models and textures that were exported from a user's own copy of the original game."""
