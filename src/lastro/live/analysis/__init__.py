"""Finds out how a running program works: its frames, what it calls in each, and what writes to an address."""
