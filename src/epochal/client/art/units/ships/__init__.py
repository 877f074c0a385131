"""Procedural models of ships and submarines. Each has its waterline at the origin."""
