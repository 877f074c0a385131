"""The simulation's integer units and capacities."""

TILE = 65_536
"""Steps to a tile. Every length in the simulation is in steps unless its name says otherwise."""
HALF_TILE = TILE // 2
TICKS_PER_S = 20
SECOND_US = 1_000_000
TICK_US = SECOND_US // TICKS_PER_S
HP = 100
"""Hit points, and heights, are kept in hundredths."""
WHOLE = 10_000
"""A ratio of one. Ratios are kept in hundredths of a percent."""
HEADING = 16_384
"""The length of a direction vector."""
GATHERED = 100_000_000
"""The progress that makes one whole unit of a resource."""
INT32_MAX = 2**31 - 1

MAP_TILES_MAX = 512
STRIDE = MAP_TILES_MAX + 2
"""Tiles in a row of a grid. A closed border round the map spares the neighbours of a tile a bounds check."""
GRID_TILES = STRIDE * STRIDE
BLOCK_TILES = 8
BLOCKS_ACROSS = MAP_TILES_MAX // BLOCK_TILES

SLOTS = 2**18
"""Slot 0 stays empty and stands for nobody."""
ENTITIES_MAX = SLOTS - 1
PLAYERS_MAX = 8
OWNERS = PLAYERS_MAX + 1
NATURE = 0
TYPE_SLOTS = 256
FAMILY_SLOTS = 64
QUEUED_ORDERS_MAX = 2**20
SHOTS_MAX = 2**19
EVENT_SLOTS = 8 * SLOTS
FIELD_SLOTS = 33
LEGS_MAX = 16
WAVE_BUCKETS = 256

THINK_TICKS = 8
"""A unit looks round and reconsiders once in this many ticks."""
