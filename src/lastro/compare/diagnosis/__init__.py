"""Measures how far apart two timelines are, looks for a simple cause, and formats values for messages."""
