"""Procedural models of units and animals."""
