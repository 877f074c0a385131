"""Pathfinding: A* for single units, and flow fields for groups. Start with `planner.py`."""
