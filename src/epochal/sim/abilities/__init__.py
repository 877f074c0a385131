"""Abilities: conversions, calamities, and the powers of heroes and cybers.

A unit walks into range in `casting.py` or `conversion.py`. What it casts lasts in `lasting.py`, as a record in Python,
and reaches its victims through the systems of `impacts.py`.
"""
