"""The one path by which a player, an AI, a scenario or a fuzzer changes the game."""
