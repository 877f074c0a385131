"""Runs the workspace's checks, and decides whether any has got worse."""
