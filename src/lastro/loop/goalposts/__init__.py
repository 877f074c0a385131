"""Finds moved goalposts: changes that make a check easier to pass instead of improving the remake."""
