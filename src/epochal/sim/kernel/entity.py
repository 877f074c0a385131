"""The records of an entity, of its order, and of its side tables. Saves store the fields by name.

An entity is exactly three cache lines long. The first line contains all that a tick reads of a unit that stands still.
State that only some entities have, or that a battle does not read, is in side tables with the same slots.
"""

from typing import Annotated

from epochal.sim.kernel.enums import StatusKind
from epochal.sim.kernel.records import FixedArray, Flag, Int8, Int16, Int32, Record, record


@record
class Order(Record):
    """What one unit has been told to do: a `Task`, with a position or a target's id."""

    x: Int32
    y: Int32
    target: Int32
    group: Int32
    """The serial number of the command, if several units were given it. They share a flow field."""
    pace: Int16
    """A speed limit in steps a tick, which keeps a formation to its slowest member. 0 is no limit."""
    task: Int8
    option: Int8
    """The number of the ability to cast, until it is cast. For a move, the `facing_code` to end with, or 0."""


@record
class Entity(Record):
    """A unit, animal, building, resource site or carcass."""

    id: Int32
    """Its slot, plus `SLOTS` for each earlier user of that slot, so that no id is used twice. 0 in a free slot."""
    x: Int32
    y: Int32
    radius: Int32
    """For a building or site, half the side of its square."""
    type: Int16
    kind: Int8
    player: Int8
    family: Int8
    posture: Int8
    """A `Posture`: how it behaves in a collision."""
    route: Int8
    """A `Route`: the state of its pathfinding."""
    phase: Int8
    """An offset in ticks that spreads periodic work, such as looking for foes, evenly over time."""
    hp: Int32
    foe: Int32
    """The id of the entity that it is fighting, or 0."""
    cooldown_us: Int32
    heading_x: Int16
    heading_y: Int16
    order: Order
    stance: Int8
    finished: Flag
    layer: Int8
    mover: Int8
    """Its movement class and its player, as `mover_of` joins them."""

    # Pathfinding. The goal is where it was sent. The end is where its path leads, which differs only if the goal is
    # unreachable.
    end_x: Int32
    end_y: Int32
    goal_x: Int32
    goal_y: Int32
    goal_id: Int32
    goal_group: Int32
    map_version: Int32
    """The version of the map on which its path was planned."""
    review_tick: Int32
    """Before this tick, a change in the map does not make it plan its path again."""
    goal_side_tiles: Int8
    cut_off: Flag
    """Whether the goal is unreachable."""
    nearby_only: Flag
    """Whether it gives up when a short search finds no path, because the goal is not worth a long detour."""
    awaited_effort: Int8
    """The `SearchEffort` for which it is waiting in the queue of path requests."""
    bumped: Flag
    """Whether a closed tile has blocked its step since it last checked its path."""
    field: Int8
    """The slot of the flow field that it follows."""
    legs_left: Int8
    """The number of waypoints that it has still to pass."""
    stalled_s: Int8
    second_x: Int32
    second_y: Int32
    """Where it stood at the last whole second."""
    seen_tile: Int32
    seen_tiles: Int8
    """The centre and radius of the circle of vision that it has added to `World.sight`."""
    slowed: Flag
    """Whether it covered less than two thirds of the expected distance in the last second."""
    was_walking: Flag
    """Whether it walked in the last tick. Others read this, since its route changes while they decide."""
    formation: Int8

    # Fighting.
    lobbing: Flag
    returns_left: Int8
    """Attempts left to return to its post. Without a limit, two units with one post would jostle for ever."""
    post_x: Int32
    post_y: Int32
    attacker: Int32
    grudge_until_tick: Int32
    """Until this tick it retaliates against `attacker`, and follows a foe that is out of sight."""
    wary_until_tick: Int32
    """Until this tick it attacks only foes in range, because it has just failed to reach one."""
    max_hp: Int32
    incoming: Int32
    """The damage that the shots in the air at it are expected to deal."""

    # The orders after the current one, as a linked list in `World.queued`.
    queued_first: Int32
    queued_last: Int32
    queued_count: Int16

    hidden_from: Int16
    """A bit for each player from whom its cloak hides it."""
    tag: Int32
    spare: Annotated[FixedArray[Int32], 6]
    """Room for later fields, which fills the last cache line."""


@record
class Work(Record):
    """The state of a gatherer or a medic."""

    gather_progress: Int32
    claim: Int32
    """The id of the site at which it counts as a worker, or 0."""
    depot: Int32
    """The id of the drop-off to which it carries its load, or 0."""
    patient: Int32
    load: Int16
    job: Int8
    load_job: Int8
    delivering: Flag


@record
class Site(Record):
    """The state of something that is worked on: a building, a resource site, or an animal."""

    amount: Int32
    workers: Int32
    built_us: Int32
    worked_tick: Int32
    """When it was last gathered from, killed or finished. A carcass that is left for long rots."""
    populated: Int16
    seen_by: Int16
    """A bit for each player who has seen the building, and so may name it in an order."""
    built_in_epoch: Int8
    locked: Flag
    gate_before: Int8
    gate_after: Int8
    """The tiles that a gate covers on each side of its own."""
    gate_runs_down: Flag


@record
class Cargo(Record):
    """The state of a passenger or a carrier."""

    carrier: Int32
    """The id of the carrier that it is inside, or of a plane's base, or 0."""
    places_used: Int32
    """In a carrier. A plane keeps its places while it flies."""
    waits_until_tick: Int32
    """Until this tick a transport waits for passengers, and an air base keeps its runway closed."""
    places: Int16
    """Those that it takes in its carrier."""
    is_uncounted: Flag
    """Whether it is left out of its player's population."""


@record
class Flight(Record):
    """The state of a plane."""

    fuel_ticks: Int32
    """At 0 it returns to its base."""
    bombs: Int16
    altitude_percent: Int8


@record
class Caster(Record):
    """The state of a unit that has abilities."""

    power: Int32
    ready_tick: Int32
    """It casts nothing before this tick."""
    subject: Int32
    """The id of the entity that it is trying to convert, or 0."""
    chant_tick: Int32
    """The last tick in which it chanted."""
    chanted_ticks: Int32
    """For how long it had then chanted at that subject without a break."""


@record
class Infection(Record):
    """The plague, fire or virus that an entity suffers from."""

    infection: Int32
    """The id of that `ActiveAbility`, or 0."""


@record
class Status(Record):
    """The timed effects on an entity, by `StatusKind`."""

    strength: Annotated[FixedArray[Int32], len(StatusKind)]
    until_tick: Annotated[FixedArray[Int32], len(StatusKind)]
