"""The simulation: state and commands in, state and events out. It uses integers only, and no clock.

Start with `tick.py`, which lists the steps of one tick. Each line below imports only from the lines under it.

    tick.py           one tick, system by system
    snapshot/         the state as arrays, for saves and hashes, and the checks on a loaded one
    view.py           a computer player's view of the game
    victory.py        who has won
    commands/         the commands: their schema, validation and execution
    behaviour/        the per-tick update of each unit, by its current order
    new_game/         validates a setup and builds the initial state
    abilities/        conversions, calamities, and the powers of heroes and cybers
    economy/          gathering, construction, production queues, improvements, payments and wildlife
    maps/             the random map generator
    transport/        boarding, unloading and air bases
    wonders.py        the wonders' effects, and the countdown to a victory by them
    relations.py      allies and enemies
    visibility.py     what one player may know, and name in a command
    orders/           one command to a group becomes an order and a destination for each unit
    derived_state.py  recomputes regions, drop-offs, air bases and stats when they are out of date
    combat/           targeting, attacks, damage, auras, cloaks and healing
    movement/         path following, steering planes, collision, and building the spatial index
    state.py          `GameState`: the world record, the Python state and the rules
    spawning.py       creates, removes and relocates entities in bulk
    ability_stats.py  each ability's stats
    type_stats.py     each type's stats and traits
    pathfinding/      A*, flow fields, connected regions and exits
    effects.py        applies researches, bonuses, improvements and wonders to stats
    python_state.py   production queues, and the other state that is not in the world record
    rulebook.py       converts the rules to the simulation's integer units
    ground_rules.py   which terrain a building may stand on
    setup.py          the schema of a scenario's `setup`
    coordinates.py    validates positions in tiles, and converts them to steps
    rejection.py      the error that rejects a command
    kernel/           the world record, the Numba compiler, threads, queues, and operations on one entity or tile

A function that takes a `World` can be compiled, and one that takes a `GameState` is plain Python. Lengths are in steps,
65,536 to a tile, unless a name says otherwise.
"""
