"""Drives an engine's user interface with simulated mouse and keyboard input."""
