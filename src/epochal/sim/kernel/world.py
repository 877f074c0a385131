"""The whole world, as one record.

Its capacities are fixed, because each different size would compile again. It is made of untouched zero pages, so a
small game pays only for the slots and rows that it uses. Zero is therefore the right first value of every field.
"""

import ctypes
import gc
import mmap
from typing import Annotated
from weakref import WeakSet

from epochal.sim.kernel.constants import (
    BLOCKS_ACROSS,
    EVENT_SLOTS,
    FIELD_SLOTS,
    GRID_TILES,
    LEGS_MAX,
    MAP_TILES_MAX,
    OWNERS,
    QUEUED_ORDERS_MAX,
    SHOTS_MAX,
    SLOTS,
    TYPE_SLOTS,
    WAVE_BUCKETS,
)
from epochal.sim.kernel.entity import Entity, Order
from epochal.sim.kernel.enums import Flow
from epochal.sim.kernel.records import Flag, Int8, Int16, Int32, Int64, Record, Table, record
from epochal.sim.kernel.stats import JOB_SLOTS, RESOURCE_COUNT, Constants, JobStats, Stats


@record
class Player(Record):
    stock: Annotated[Table[Int64], RESOURCE_COUNT]
    side: Int32
    """The number of the first player of its team. A side shares its sight and its gates."""
    friends: Int32
    enemies: Int32
    """Each a bit for every player. Nature is nobody's friend or enemy."""
    epoch: Int32
    units: Int32
    population: Int32
    holdings: Int32
    """The units and buildings that keep it in the game."""
    path_debt: Int32
    """Its long searches and flow fields that are not paid off yet, in tiles."""


@record
class PlayerRules(Record):
    types: Annotated[Table[Stats], TYPE_SLOTS]
    jobs: Annotated[Table[JobStats], JOB_SLOTS]


@record
class QueuedOrder(Record):
    order: Order
    next: Int32


@record
class Legs(Record):
    tiles: Annotated[Table[Int32], LEGS_MAX]
    """The corners of a route, last first."""


@record
class Shot(Record):
    """A blow on its way. It outlives its source, so it carries what the damage needs."""

    lands_tick: Int32
    x: Int32
    y: Int32
    target: Int32
    source: Int32
    source_tag: Int32
    source_type: Int16
    source_player: Int16
    from_x: Int32
    from_y: Int32


@record
class Event(Record):
    happening: Int8
    player: Int8
    type: Int16
    unit: Int32
    tag: Int32
    x: Int32
    y: Int32
    amount: Int32
    hp: Int32
    resource: Int8
    source_player: Int8
    source_type: Int16
    source: Int32
    source_tag: Int32


@record
class Arrow(Record):
    x: Int8
    y: Int8


@record
class FlowField(Record):
    group: Int32
    """0 while it is free."""
    built_tick: Int32
    map_version: Int32


@record
class Body(Record):
    """What its neighbours need to know of an entity, sorted by place."""

    x: Int32
    y: Int32
    radius: Int32
    player: Int8
    family: Int8
    kind: Int8
    posture: Int8
    heading_x: Int16
    heading_y: Int16
    push_x: Int32
    push_y: Int32
    slot: Int32


@record
class Row(Record):
    """The occupied stretch of a row of tiles, and where its cells begin in `World.cell_starts`."""

    first_x: Int32
    last_x: Int32
    offset: Int32


@record
class Visit(Record):
    """A search's notes on a tile. They count only if `stamp` is the present search's."""

    stamp: Int32
    cost: Int32
    parent: Int32
    settled: Flag


@record
class Wave(Record):
    """See `pathfinding/bucket_queue.py`."""

    costs: Annotated[Table[Int32], GRID_TILES]
    crowds: Annotated[Table[Int8], GRID_TILES]
    """For a tile that members of the group stand on, 1 more than the number who are held up there."""
    buckets: Annotated[Table[Int64], WAVE_BUCKETS]
    band: Int32
    count: Int32
    links_used: Int32
    free_link: Int32


@record
class Entry(Record):
    """One row of the arguments that Python hands to a system."""

    id: Int32
    x: Int32
    y: Int32
    target: Int32
    type: Int32
    player: Int32
    tag: Int32
    index: Int32


@record
class Counters(Record):
    tick: Int32
    width_tiles: Int32
    height_tiles: Int32
    random_state: Int64
    slots_used: Int32
    free_count: Int32
    queued_used: Int32
    queued_free: Int32
    queued_count: Int32
    shot_count: Int32
    request_count: Int32
    map_version: Int32
    wall_count: Int32
    groups_formed: Int32
    field_wanted: Flag


@record
class World(Record):
    # Scratch, as below, but here so that no body or entity straddles a cache line.
    unsorted: Annotated[Table[Body], SLOTS]
    bodies: Annotated[Table[Body], SLOTS]

    # State, which `snapshot.py` saves and hashes.
    entities: Annotated[Table[Entity], SLOTS]
    counters: Counters
    players: Annotated[Table[Player], OWNERS]
    awake: Annotated[Table[Int8], SLOTS]
    """Whether a slot needs attention each tick. Trees, by far the commonest thing, do not."""
    legs: Annotated[Table[Legs], SLOTS]
    free_ids: Annotated[Table[Int32], SLOTS]
    queued: Annotated[Table[QueuedOrder], QUEUED_ORDERS_MAX + 1]
    shots: Annotated[Table[Shot], SHOTS_MAX]
    requests: Annotated[Table[Int32], 2 * SLOTS]
    """Ids waiting for a route, first come first served."""
    fields: Annotated[Table[FlowField], FIELD_SLOTS]
    arrows: Annotated[Table[Arrow], FIELD_SLOTS * GRID_TILES]
    open_to: Annotated[Table[Int16], GRID_TILES]
    """A bit for each player who may walk on the tile, and `SHOTS_BIT` unless a wall stands on it."""
    occupant: Annotated[Table[Int32], GRID_TILES]
    height: Annotated[Table[Int16], GRID_TILES]
    sight: Annotated[Table[Int32], OWNERS * GRID_TILES]
    """By side, how many of its things see the tile, with `EXPLORED` once any has."""

    # Derived from the state and the rules.
    constants: Constants
    rules: Annotated[Table[PlayerRules], OWNERS]
    regions: Annotated[Table[Int32], OWNERS * GRID_TILES]
    """Two tiles have the same label if one can walk between them. The labels' values must decide nothing else."""
    region_layer: Annotated[Table[Int32], OWNERS]
    regions_fresh: Flag
    morale: Annotated[Table[Int8], OWNERS * GRID_TILES]
    depots: Annotated[Table[Int32], SLOTS]
    depot_count: Int32
    towns_fresh: Flag

    # What a tick has to tell Python.
    wanted_events: Int32
    events: Annotated[Table[Event], EVENT_SLOTS]
    event_count: Int32
    lost_buildings: Annotated[Table[Int32], SLOTS]
    lost_building_count: Int32
    ledger: Annotated[Table[Int64], len(Flow) * RESOURCE_COUNT]
    """See `ledger.py`. It decides nothing, so it is not saved."""

    # Scratch, which means nothing between ticks.
    path_work: Int32
    """Tiles searched since it was last set to 0."""
    long_path_work: Int32
    body_count: Int32
    rows: Annotated[Table[Row], MAP_TILES_MAX]
    cell_starts: Annotated[Table[Int32], GRID_TILES]
    present: Annotated[Table[Int16], BLOCKS_ACROSS * BLOCKS_ACROSS]
    """A bit for each player with something in the block."""
    largest_radius: Int32
    workers: Annotated[Table[Int32], SLOTS]
    worker_count: Int32
    fallen: Annotated[Table[Int32], SLOTS]
    fallen_count: Int32
    visits: Annotated[Table[Visit], GRID_TILES]
    visit_stamp: Int32
    heap: Annotated[Table[Int64], 8 * GRID_TILES]
    heap_count: Int32
    wave: Wave
    trail: Annotated[Table[Int32], GRID_TILES]
    entries: Annotated[Table[Entry], SLOTS]
    candidates: Annotated[Table[Entry], SLOTS]

    @property
    def data(self) -> "World":
        """Numba asks a record for its `data` to find its memory."""
        return self


WORLDS_UNCOLLECTED_MAX = 8
"""Each reserves hundreds of megabytes, which count for nothing when Python decides whether to look for cycles."""
reserved: WeakSet[mmap.mmap] = WeakSet()


def new_world() -> World:
    if len(reserved) >= WORLDS_UNCOLLECTED_MAX:
        gc.collect()
    reserved.add(memory := mmap.mmap(-1, ctypes.sizeof(World), access=mmap.ACCESS_COPY))
    return World.from_buffer(memory)
