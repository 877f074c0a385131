"""Combat: targeting, attacks, damage, auras and healing."""
