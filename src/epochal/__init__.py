"""Epochal: a remake of Empire Earth with tens of thousands of units."""
