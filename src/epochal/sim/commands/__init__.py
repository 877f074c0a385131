"""Commands: the only way in which a player, a computer player, a scenario or the fuzzer changes the game.

`schema.py` declares them, `validation.py` checks their names and positions, and `execute.py` passes each to its
handler.
"""
