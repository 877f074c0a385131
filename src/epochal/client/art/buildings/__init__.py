"""Procedural models of buildings."""
