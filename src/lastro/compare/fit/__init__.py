"""Finds the tuning values that bring the remake's measures nearest to the original's."""
