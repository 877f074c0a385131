"""Runs the workspace's checks, and judges whether any got worse."""
