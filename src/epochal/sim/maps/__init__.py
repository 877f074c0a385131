"""Seeded maps, in integers. `generate.py` has the steps in order, and docs/epochal/concepts/maps.md the reasons."""
