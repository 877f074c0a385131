"""Movement: steering along a path, collision between units, and building the spatial index."""
