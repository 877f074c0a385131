"""Runs a match for the window, and tells it only what its player may know."""
