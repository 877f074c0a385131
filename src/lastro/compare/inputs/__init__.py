"""Loads and validates the two traces of a comparison, and converts them to common units."""
