"""Turns one command to a group into an order and a destination for each unit."""
