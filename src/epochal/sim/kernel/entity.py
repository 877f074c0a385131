"""The records of an entity and of its order. Saves store these fields by name, so a rename changes the format.

An entity is exactly three cache lines long. The first line contains all that a tick reads of a unit that stands still.
"""

from epochal.sim.kernel.records import Flag, Int8, Int16, Int32, Record, record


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
    task: Int16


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
    formation: Int8
    finished: Flag
    built_in_epoch: Int8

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
    healed: Flag
    """Whether it has been healed in this second."""

    # A citizen's work.
    delivering: Flag
    job: Int8
    load_job: Int8
    gather_progress: Int32
    claim: Int32
    """The id of the site at which it counts as a worker, or 0."""
    depot: Int32
    """The id of the drop-off to which it carries its load, or 0."""
    load: Int16

    # The orders after the current one, as a linked list in `World.queued`.
    queued_count: Int16
    queued_first: Int32
    queued_last: Int32

    # A site or a building.
    amount: Int32
    workers: Int32
    built_us: Int32
    populated: Int16
    locked: Flag

    tag: Int32
