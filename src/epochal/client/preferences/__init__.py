"""What the player keeps between games: settings, the last set-up, and civilisations of their own."""
