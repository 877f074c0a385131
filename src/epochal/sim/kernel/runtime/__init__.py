"""How systems are run: compiled by Numba, cached, and shared among threads. Nothing here knows a rule of the game."""
