"""The simulation's integer units and capacities."""

TILE = 65_536
"""Steps in one tile. Every length in the simulation is in steps unless its name says otherwise."""
HALF_TILE = TILE // 2
TICKS_PER_S = 20
SECOND_US = 1_000_000
TICK_US = SECOND_US // TICKS_PER_S
HP = 100
"""One hit point. Hit points and heights are stored in hundredths."""
RATIO_ONE = 10_000
"""A ratio of one. Ratios are stored in hundredths of a percent."""
HEADING_LENGTH = 16_384
"""The length of a direction vector."""
PROGRESS_PER_RESOURCE = 100_000_000
"""The gathering progress that yields one whole unit of a resource."""
INT32_MAX = 2**31 - 1

MAP_TILES_MAX = 512
STRIDE = MAP_TILES_MAX + 2
"""Tiles in one row of a grid. The map has a closed border, so a tile's neighbours need no bounds check."""
GRID_TILES = STRIDE * STRIDE
BLOCK_TILES = 8
"""The side of a block of the coarse grid that records which players are where."""
BLOCKS_ACROSS = MAP_TILES_MAX // BLOCK_TILES
BAND_ROWS = BLOCK_TILES
"""The rows of tiles in a band, which is the part of the map that a thread takes at a time."""
BANDS_MAX = MAP_TILES_MAX // BAND_ROWS + 1
"""The last row of every map's last band is off the map, so that each row on it has a band below or around it."""

SLOTS = 2**18
"""Entity slots. Slot 0 stays empty: it is the null entity."""
ENTITIES_MAX = SLOTS - 1
CHUNK_SLOTS = 2048
"""The slots that a thread takes at a time, while the spatial index is built."""
ENTRIES_PER_BODY = 8
"""No system makes one unit add more than this to the queues."""
PLAYERS_MAX = 8
OWNERS = PLAYERS_MAX + 1
NATURE = 0
EVERY_PLAYER = (1 << OWNERS) - 2
"""A bit for each owner but nature."""
MOVEMENT_CLASS_SLOTS = 6
MOVERS = MOVEMENT_CLASS_SLOTS * OWNERS
"""A mover is a movement class and a player, as one number. Together they decide which tiles are open."""
TYPE_SLOTS = 1024
FAMILY_SLOTS = 64
QUEUED_ORDERS_MAX = 2**20
SHOTS_MAX = 2**19
ACTION_SLOTS = 4 * SLOTS
EVENT_SLOTS = 8 * SLOTS
FLOW_FIELD_SLOTS = 33
WAYPOINTS_MAX = 16
QUEUE_BUCKETS = 256

THINK_TICKS = 8
"""A unit looks for foes and checks its path once in this many ticks."""
