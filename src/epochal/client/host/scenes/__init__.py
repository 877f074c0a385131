"""Builds the scenes that the window draws, and sends them to it."""
