"""Combat: targeting, attacks, damage, auras, cloaks and healing."""
