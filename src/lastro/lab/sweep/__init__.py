"""One scenario over many seeds and a grid of tuning values."""
