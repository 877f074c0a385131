"""Validates a setup, and builds a game's initial state from it."""
