"""Movement: steering along a path, and collision between units."""
