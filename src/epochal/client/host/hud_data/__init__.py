"""Reads from the simulation what the HUD shows, as far as the player may know it."""
