"""The random map generator. It uses only integers, so a seed gives the same map on every machine.

`generate.py` has the steps in order, and docs/epochal/concepts/maps.md gives the reasons for them.
"""
