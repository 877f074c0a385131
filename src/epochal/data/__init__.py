"""The game's rules and tunings: typed, linted data with no behaviour."""
