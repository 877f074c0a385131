"""Computer players. Each reads one player's view of the game and sends ordinary commands, using only integers.

Start with `player.py`, which has the order of a turn and the priorities of purchases. On each turn `perception.py`
updates the memory. The other modules then give orders and make purchase requests, which `budget.py` pays for in order.
"""
