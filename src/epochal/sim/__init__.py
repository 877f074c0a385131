"""The simulation: state and commands in, state and events out. It uses integers only, and no clock.

Start with `tick.py`, which lists the steps of one tick. Each line below imports only from the lines under it.

    tick.py           one tick, system by system
    view.py           what one player may know, for the computer players
    victory.py        who has won
    snapshot.py       the state as arrays, for saves and hashes
    commands/         the commands: their schema, validation and execution
    behaviour/        the per-tick update of each unit, by its current order
    new_game/         validates a setup and builds the initial state
    economy/          gathering, construction, production queues and payments
    maps/             the random map generator
    orders/           one command to a group becomes an order and a destination for each unit
    derived_state.py  recomputes regions, drop-offs and morale when they are out of date
    terrain.py        land, water and cliffs
    combat/           targeting, attacks, damage and healing
    movement/         path following, collision, and building the spatial index
    pathfinding/      A*, flow fields and connected regions
    spawning.py       creates and removes entities in bulk
    state.py          `GameState`: the world record, the Python state and the rules
    python_state.py   production queues, and the other state that is not in the world record
    rulebook.py       converts the rules to the simulation's integer units
    setup.py          the schema of a scenario's `setup`
    coordinates.py    validates positions in tiles, and converts them to steps
    rejection.py      the error that rejects a command
    kernel/           the world record, the Numba compiler, and operations on one entity or tile

A function that takes a `World` can be compiled, and one that takes a `GameState` is plain Python. Lengths are in steps,
65,536 to a tile, unless a name says otherwise.
"""
