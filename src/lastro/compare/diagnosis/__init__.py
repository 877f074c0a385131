"""Measures how far apart two timelines are, and looks for a simple cause."""
