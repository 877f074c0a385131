"""Seeded maps, in integers. `generate.py` has the steps in order, and docs/maps.md the reasons."""
