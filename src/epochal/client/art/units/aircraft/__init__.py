"""Procedural models of whatever flies."""
