"""An army that has met the enemy."""
