"""The record of one thing on the map.

It is exactly three cache lines long, and the first holds all that a tick reads of a unit that stands still.
"""

from epochal.sim.kernel.records import Flag, Int8, Int16, Int32, Record, record


@record
class Order(Record):
    x: Int32
    y: Int32
    target: Int32
    group: Int32
    """The serial number of the command, if several units got it. They share a flow field."""
    pace: Int16
    """Steps a tick that hold a formation to its slowest member, or 0."""
    task: Int16


@record
class Entity(Record):
    """A unit, animal, building, resource site or carcass."""

    id: Int32
    """Its slot, plus `SLOTS` for each earlier holder of that slot, so that no id is used twice. 0 in a free slot."""
    x: Int32
    y: Int32
    radius: Int32
    """Of a building or site, half the side of its square."""
    type: Int16
    kind: Int8
    player: Int8
    family: Int8
    posture: Int8
    route: Int8
    phase: Int8
    """Spreads periodic work, such as looking round, over the ticks."""
    hp: Int32
    foe: Int32
    cooldown_us: Int32
    heading_x: Int16
    heading_y: Int16
    order: Order
    stance: Int8
    formation: Int8
    finished: Flag
    built_in_epoch: Int8

    # The trip. It aims for the goal, and ends elsewhere only when it is cut off from it.
    end_x: Int32
    end_y: Int32
    goal_x: Int32
    goal_y: Int32
    goal_id: Int32
    goal_group: Int32
    map_version: Int32
    """The map that the route was planned on."""
    review_tick: Int32
    goal_side_tiles: Int8
    cut_off: Flag
    nearby_only: Flag
    """The goal is not worth a long way round."""
    awaited_effort: Int8
    bumped: Flag
    field: Int8
    legs_left: Int8
    stalled_s: Int8
    second_x: Int32
    second_y: Int32
    """Where it stood at the last whole second."""
    seen_tile: Int32
    seen_tiles: Int8
    """The centre and radius of the circle that it has added to its side's sight."""
    slowed: Flag

    # Fighting.
    lobbing: Flag
    returns_left: Int8
    """Tries at regaining its post. Without a limit, two units with one post would jostle for ever."""
    post_x: Int32
    post_y: Int32
    attacker: Int32
    grudge_until_tick: Int32
    wary_until_tick: Int32
    """Until then it takes on only foes in range, having just failed to reach one."""
    max_hp: Int32
    healed: Flag
    """In this second."""

    # A citizen's work.
    delivering: Flag
    job: Int8
    load_job: Int8
    gather_progress: Int32
    claim: Int32
    """The site among whose workers it is counted."""
    depot: Int32
    load: Int16

    # Orders after the present one, as a chain through `World.queued`.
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
