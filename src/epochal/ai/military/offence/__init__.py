"""Raids and attacks, from gathering at home to the choice of targets."""
