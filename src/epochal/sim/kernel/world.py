"""The world record: all the memory that compiled code works on, as one structure.

Its capacities are fixed, because each different size would be compiled again. It is mapped as untouched zero pages, so
a small game pays only for the slots and rows that it uses. Every field must therefore be valid when it is zero.
"""

import ctypes
import gc
import mmap
from contextlib import suppress
from typing import Annotated
from weakref import WeakSet

from epochal.sim.kernel.constants import (
    ACTION_SLOTS,
    BAND_ROWS,
    BANDS_MAX,
    BLOCKS_ACROSS,
    CHUNK_SLOTS,
    ENTRIES_PER_BODY,
    EVENT_SLOTS,
    FLOW_FIELD_SLOTS,
    GRID_TILES,
    MOVERS,
    OWNERS,
    QUEUE_BUCKETS,
    QUEUED_ORDERS_MAX,
    SHOTS_MAX,
    SLOTS,
    TYPE_SLOTS,
    WAYPOINTS_MAX,
)
from epochal.sim.kernel.entity import Cargo, Caster, Entity, Flight, Infection, Order, Site, Status, Work
from epochal.sim.kernel.enums import Layer, ResourceFlow
from epochal.sim.kernel.records import ArgumentRecord, FixedArray, Flag, Int8, Int16, Int32, Int64, Record, record
from epochal.sim.kernel.stats import RESOURCE_COUNT, GlobalRules, TypeStats


@record
class PlayerRecord(Record):
    """One player's stock, alliances and counts."""

    stock: Annotated[FixedArray[Int64], RESOURCE_COUNT]
    friends: Int32
    """A bit for each player whom it calls an ally, itself included. They may pass its gates."""
    enemies: Int32
    """Those whom its units attack. Nature is nobody's friend or enemy."""
    sees_with: Int32
    """Those whose sight it shares, itself included. `relations.py` sets all three."""
    epoch: Int32
    units: Int32
    population: Int32
    holdings: Int32
    """The number of its units and buildings, without walls and farms. At 0 it is defeated."""
    path_debt: Int32
    """The pathfinding work, in tiles, that it has still to pay off: see `pathfinding/budget.py`."""


@record
class PlayerRules(Record):
    """The stats of one player, and of every type for that player."""

    types: Annotated[FixedArray[TypeStats], TYPE_SLOTS]
    high_ground_ratio: Int32
    conversion_ratio: Int32
    """Multiplies the chance that one of its entities is converted."""
    conversion_radius: Int32
    """Its conversions also take those this near to the target."""
    sees_buildings: Flag


@record
class QueuedOrder(Record):
    """A node of a unit's linked list of later orders."""

    order: Order
    next: Int32


@record
class Waypoints(Record):
    """The waypoints of one unit's A* path."""

    tiles: Annotated[FixedArray[Int32], WAYPOINTS_MAX]
    """The tiles at which the path turns, last first."""


@record
class PendingShot(Record):
    """A projectile or melee hit that has not landed yet. It may outlive its source, so it has what the damage needs."""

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
    expected: Int32
    """What it has added to its target's `incoming`."""


@record
class Action(Record):
    """An entry of the queue of actions."""

    unit: Int32
    kind: Int32


@record
class Event(Record):
    """One event that compiled code reports to Python."""

    kind: Int8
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
class FlowVector(Record):
    """The direction in which to walk from one tile of a flow field."""

    x: Int8
    y: Int8


@record
class FlowField(Record):
    """The header of one flow field. Its vectors are in `World.flow_vectors`."""

    group: Int32
    """The group that uses it, or 0 while the slot is free."""
    built_tick: Int32
    map_version: Int32


@record
class CollisionBody(Record):
    """An entry of the spatial index: what collision and searches for neighbours need to know of an entity."""

    x: Int32
    y: Int32
    radius: Int32
    player: Int8
    family: Int8
    layer: Int8
    posture: Int8
    heading_x: Int16
    heading_y: Int16
    push_x: Int32
    push_y: Int32
    slot: Int32


@record
class IndexRow(Record):
    """One row of the spatial index: the columns that it covers, and where its cells begin in `World.cell_starts`."""

    first_x: Int32
    last_x: Int32
    offset: Int32


@record
class SortKey(Record):
    """The tile of a body, and its place in `World.unsorted`."""

    column: Int16
    row: Int16
    index: Int32


@record
class SlotChunk(Record):
    """The awake entities of one chunk of slots, on their way into the spatial index."""

    band_starts: Annotated[FixedArray[Int32], BANDS_MAX + 2]
    """Where the bodies of each band begin in the chunk's part of `World.sort_keys`."""
    largest_radius: Annotated[FixedArray[Int32], len(Layer)]
    largest_narrow_radius: Int32
    other_body_count: Int32


@record
class QueueEntry(Record):
    """Something that a unit adds to one of the queues: see `queues.py`."""

    unit: Int32
    queue: Int32
    value: Int32


@record
class RowBuffer(Record):
    """The part of `World.buffered` that holds the entries of one row's units."""

    first: Int32
    end: Int32


@record
class SearchNode(Record):
    """The state of one tile in a search. It is valid only if `stamp` is that of the current search."""

    stamp: Int32
    cost: Int32
    parent: Int32
    settled: Flag


@record
class SearchTask(Record):
    """What a search is for, and how far it has come."""

    unit: Int32
    """The id of the unit whose path is sought, or 0."""
    group: Int32
    """The group whose flow field is built, or 0."""
    player: Int32
    map_version: Int32
    tiles_done: Int32
    source_count: Int32
    """The number of tiles in `World.search_sources`."""
    goal_x: Int32
    goal_y: Int32
    goal_half: Int32
    ends_short: Flag
    """Whether that square is only the nearest to the unit's goal that it can reach."""


@record
class Search(Record):
    """The state of an A* search, or of another that settles tiles in the order of their cost."""

    nodes: Annotated[FixedArray[SearchNode], GRID_TILES]
    heap: Annotated[FixedArray[Int64], 8 * GRID_TILES]
    heap_count: Int32
    stamp: Int32
    task: SearchTask


@record
class BucketQueue(Record):
    """The state of the fast march that builds a flow field: see `pathfinding/bucket_queue.py`."""

    costs: Annotated[FixedArray[Int32], GRID_TILES]
    crowds: Annotated[FixedArray[Int8], GRID_TILES]
    """For a tile with members of the group on it, 1 more than the number of them who are slowed."""
    buckets: Annotated[FixedArray[Int64], QUEUE_BUCKETS]
    links: Annotated[FixedArray[Int64], 8 * GRID_TILES]
    band: Int32
    count: Int32
    links_used: Int32
    free_link: Int32
    unreached: Int32
    """The number of tiles with members that the march has still to come to."""
    last_cost: Int32
    """The cost at which it stops."""


@record
class BatchRow(Record):
    """One row of the batch of arguments that Python passes to a system, or of its results."""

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
    """The scalar state of the world, and the lengths in use of its arrays."""

    tick: Int32
    width_tiles: Int32
    height_tiles: Int32
    random_key: Int64
    """32 bits from the seed."""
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
class World(ArgumentRecord):
    """All simulation state except the `PythonState`, with derived data and scratch space."""

    # The spatial index. It is scratch space, but comes first so that no body or entity straddles a cache line.
    unsorted: Annotated[FixedArray[CollisionBody], SLOTS]
    bodies: Annotated[FixedArray[CollisionBody], SLOTS]
    row_buffers: Annotated[FixedArray[RowBuffer], BANDS_MAX * BAND_ROWS]

    # State, which `snapshot.py` saves and hashes.
    entities: Annotated[FixedArray[Entity], SLOTS]
    work: Annotated[FixedArray[Work], SLOTS]
    sites: Annotated[FixedArray[Site], SLOTS]
    cargo: Annotated[FixedArray[Cargo], SLOTS]
    flights: Annotated[FixedArray[Flight], SLOTS]
    statuses: Annotated[FixedArray[Status], SLOTS]
    casters: Annotated[FixedArray[Caster], SLOTS]
    infections: Annotated[FixedArray[Infection], SLOTS]
    counters: Counters
    players: Annotated[FixedArray[PlayerRecord], OWNERS]
    waypoints: Annotated[FixedArray[Waypoints], SLOTS]
    free_ids: Annotated[FixedArray[Int32], SLOTS]
    queued: Annotated[FixedArray[QueuedOrder], QUEUED_ORDERS_MAX + 1]
    shots: Annotated[FixedArray[PendingShot], SHOTS_MAX]
    path_requests: Annotated[FixedArray[Int32], 2 * SLOTS]
    """The queue of path requests: the ids of the waiting units, oldest first."""
    fields: Annotated[FixedArray[FlowField], FLOW_FIELD_SLOTS]
    flow_vectors: Annotated[FixedArray[FlowVector], FLOW_FIELD_SLOTS * GRID_TILES]
    terrain: Annotated[FixedArray[Int8], GRID_TILES]
    height: Annotated[FixedArray[Int16], GRID_TILES]
    sight: Annotated[FixedArray[Int32], OWNERS * GRID_TILES]
    """For each player and tile, how many of its entities see the tile, with `EXPLORED` set once any has."""
    long_search: Search
    """Its task is state while the search is paused: see `pathfinding/paused_search.py`. The rest is derived."""
    search_sources: Annotated[FixedArray[Int32], GRID_TILES]
    """The tiles from which the long search began, in order."""
    frozen_open: Annotated[FixedArray[Int8], GRID_TILES]
    """The tiles that were open to the paused search when it began."""

    # Derived from the state and the rules.
    constants: GlobalRules
    rules: Annotated[FixedArray[PlayerRules], OWNERS]
    awake: Annotated[FixedArray[Int8], SLOTS]
    """Whether a slot's entity is updated on each tick. Passengers and sites are not, and trees are very many."""
    open_to: Annotated[FixedArray[Int64], GRID_TILES]
    """A bit for each mover that may be on the tile, and `SHOTS_BIT` and `CLEAR_BIT`."""
    occupant: Annotated[FixedArray[Int32], GRID_TILES]
    landmass: Annotated[FixedArray[Int32], GRID_TILES]
    """Two tiles have the same label if no deep water parts them. It is 0 on deep water, and on a map with none."""
    plans: Annotated[FixedArray[Int32], OWNERS * GRID_TILES]
    """For each player and tile, the id of its foundation there that no builder has begun."""
    regions: Annotated[FixedArray[Int32], MOVERS * GRID_TILES]
    """Two tiles have the same label if one can move between them. Nothing else may depend on the labels' values."""
    region_layer: Annotated[FixedArray[Int32], MOVERS]
    """For each mover, the first to which the same tiles are open. It uses that one's labels."""
    used_layers: Int64
    fresh_layers: Int64
    """A bit for each layer of `regions` that is needed, and for each that is up to date."""
    used_movement: Int32
    """A bit for each movement class that needs regions."""
    depots: Annotated[FixedArray[Int32], SLOTS]
    depot_count: Int32
    air_bases: Annotated[FixedArray[Int32], SLOTS]
    air_base_count: Int32
    lists_fresh: Flag
    """Whether those two lists and `region_layer` are up to date."""

    # Output from compiled code to Python.
    wanted_events: Int32
    events: Annotated[FixedArray[Event], EVENT_SLOTS]
    event_count: Int32
    losses: Annotated[FixedArray[BatchRow], SLOTS]
    """The removed entities whose queues, passengers or explosions Python has still to see to."""
    loss_count: Int32
    wonders_changed: Flag
    python_actions: Annotated[FixedArray[Action], SLOTS]
    """The rare actions, which Python carries out at the end of the tick."""
    python_action_count: Int32
    ledger: Annotated[FixedArray[Int64], len(ResourceFlow) * RESOURCE_COUNT]
    """See `resource_ledger.py`. It does not affect the game, so it is not saved."""

    # Scratch space, which means nothing between ticks.
    path_work: Int32
    """Tiles searched since it was last set to 0."""
    long_path_work: Int32
    body_count: Int32
    sort_keys: Annotated[FixedArray[SortKey], SLOTS]
    chunks: Annotated[FixedArray[SlotChunk], SLOTS // CHUNK_SLOTS]
    band_starts: Annotated[FixedArray[Int32], BANDS_MAX + 1]
    """Where each band begins in `bodies`."""
    rows: Annotated[FixedArray[IndexRow], BANDS_MAX * BAND_ROWS]
    indexed_row: Annotated[FixedArray[Int16], SLOTS]
    """For each awake slot, the row in which the index has it."""
    buffered: Annotated[FixedArray[QueueEntry], ENTRIES_PER_BODY * SLOTS]
    is_buffering: Flag
    cell_starts: Annotated[FixedArray[Int32], GRID_TILES]
    block_players: Annotated[FixedArray[Int16], BANDS_MAX * BLOCKS_ACROSS]
    """For each block of tiles, a bit for each player with an entity in it."""
    largest_radius: Annotated[FixedArray[Int32], len(Layer)]
    """In each collision layer."""
    largest_narrow_radius: Int32
    """Among the bodies on the ground that are at most a tile wide."""
    other_body_count: Int32
    """The number of bodies that collide and are not among those."""
    impact: PendingShot
    """The position, target and source of the ability that Python asks a system to apply."""
    actions: Annotated[FixedArray[Action], ACTION_SLOTS]
    action_count: Int32
    planes: Annotated[FixedArray[Int32], SLOTS]
    plane_count: Int32
    workers: Annotated[FixedArray[Int32], SLOTS]
    worker_count: Int32
    sight_changes: Annotated[FixedArray[Int32], SLOTS]
    """The slots of the units that have moved to another tile in this tick."""
    sight_change_count: Int32
    converters: Annotated[FixedArray[Int32], SLOTS]
    """The ids of the priests whose attempts have succeeded in this tick."""
    converter_count: Int32
    pending_removal: Annotated[FixedArray[Int32], SLOTS]
    """The ids of the entities that have died or been used up, for `remove_dead`."""
    pending_removal_count: Int32
    search: Search
    bucket_queue: BucketQueue
    tile_scratch: Annotated[FixedArray[Int32], GRID_TILES]
    """Working space with an integer for each tile: a list of tiles, or a union-find forest."""
    batch: Annotated[FixedArray[BatchRow], SLOTS]
    candidates: Annotated[FixedArray[BatchRow], SLOTS]


WORLDS_UNCOLLECTED_MAX = 8
"""With this many worlds alive, `new_world` runs the garbage collector.

Each reserves hundreds of megabytes, which Python does not count when it decides whether to collect cycles.
"""
reserved: WeakSet[mmap.mmap] = WeakSet()


def new_world() -> World:
    # Most are young, and a full collection goes through all that was ever imported.
    for generation in (1, 2):
        if len(reserved) >= WORLDS_UNCOLLECTED_MAX:
            gc.collect(generation)
    reserved.add(memory := mmap.mmap(-1, ctypes.sizeof(World), access=mmap.ACCESS_COPY))
    if hasattr(mmap, "MADV_HUGEPAGE"):
        # A tick reads these tables all over, and with small pages it would wait for the page table too.
        with suppress(OSError):
            memory.madvise(mmap.MADV_HUGEPAGE, 0, World.work.offset)  # type: ignore[attr-defined]
    return World.from_buffer(memory)
