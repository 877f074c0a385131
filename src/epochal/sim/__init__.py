"""The simulation: state and commands in, state and events out. Integers only, with no clock.

`kernel/` is the world record and what can be done to one thing in it, `systems/` the loops that run over all of
them each tick, and `commands/` the one path by which anybody changes the game. docs/architecture.md has the map.
"""
