"""The compiled loops that run per unit or per tile."""
