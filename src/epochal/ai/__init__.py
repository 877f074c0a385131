"""Computer players. Each reads one player's view and sends ordinary commands. It reckons in integers only."""
