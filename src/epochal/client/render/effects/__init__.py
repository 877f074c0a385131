"""Particles and wakes: the effects of missiles, calamities and powers."""
