"""Combat: targeting, attacks, damage and healing."""
