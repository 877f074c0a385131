"""Moves every body by one tick: its own step plus the pushes from collisions, as far as the terrain allows."""

from epochal.sim.kernel.access import has_bit, stats_of
from epochal.sim.kernel.constants import BAND_ROWS, HEADING_LENGTH, TICKS_PER_S, TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import EventKind, Layer, Posture, Queue, Route
from epochal.sim.kernel.fog import move_vision
from epochal.sim.kernel.geometry import length, scale
from epochal.sim.kernel.move_requests import JUST_STARTED, STALLED_S_MAX, request_path
from epochal.sim.kernel.queues import begin_buffering, enqueue, merge_buffers
from epochal.sim.kernel.runtime.compiler import system
from epochal.sim.kernel.runtime.intrinsics import prefetch
from epochal.sim.kernel.runtime.threads import parallel_system
from epochal.sim.kernel.spatial_index import band_count, bodies_of_row, entity_ahead, is_narrow
from epochal.sim.kernel.tiles import clamp_to_map, is_open, tile_at
from epochal.sim.kernel.traits import COLLIDING_LAYERS, MOVING_POSTURES, WALKING_ROUTES, is_in
from epochal.sim.kernel.world import CollisionBody, World
from epochal.sim.movement.collision import resolve_collisions, resolve_other_collisions
from epochal.sim.movement.path_following import steer

MOVING_LINES = 2
"""The cache lines of an entity that movement uses."""
PUSHED_SPEED_MAX = TILE // TICKS_PER_S
"""The most that collisions move a standing unit in a tick."""
CLEARANCE = TILE // 8
"""A body's centre does not walk nearer than this to a closed tile."""
STUCK_ARRIVAL_DISTANCE = 2 * TILE
"""A unit that is stuck this near to the end of its path, or twice its width, counts as having arrived."""


def move_bodies(world: World) -> None:
    if world.other_body_count:
        _collide_others.run(world)
    begin_buffering(world)
    _collide_across_border.run_parts(world, band_count(world))
    _move_band.run_parts(world, band_count(world))
    merge_buffers.run(world)
    move_vision.run(world)


@system
def _collide_others(world: World) -> None:
    for index in range(world.body_count):
        body = world.bodies[index]
        if not is_narrow(body) and is_in(body.layer, COLLIDING_LAYERS):
            _copy_posture(world.entities[body.slot], body)
    resolve_other_collisions(world)


@parallel_system
def _collide_across_border(world: World, band: int) -> None:
    """Steer and collide the two rows at a band's upper border. After that no band needs anything of another."""
    row = band * BAND_ROWS
    _steer_row(world, row - 1)
    _steer_row(world, row)
    resolve_collisions(world, row - 1)


@parallel_system
def _move_band(world: World, band: int) -> None:
    """Steer, collide and move the bodies row by row, so that each entity is fetched from memory once.

    Steering runs one row ahead, because collision needs the headings of the row below.
    """
    last_row = (band + 1) * BAND_ROWS - 1
    _fetch_row(world, band * BAND_ROWS)
    for row in range(band * BAND_ROWS, last_row + 1):
        if row + 1 < last_row:
            _steer_row(world, row + 1)
        elif row < last_row:
            _fetch_row(world, last_row)
        if row < last_row:
            resolve_collisions(world, row)
        first, end = bodies_of_row(world, row)
        for index in range(first, end):
            if world.bodies[index].posture != Posture.FIXED:
                _move(world, world.entities[world.bodies[index].slot], world.bodies[index])


def _steer_row(world: World, row: int) -> None:
    first, end = bodies_of_row(world, row)
    for index in range(first, end):
        prefetch(entity_ahead(world, index), MOVING_LINES)
        _steer_body(world, world.entities[world.bodies[index].slot], world.bodies[index])


def _fetch_row(world: World, row: int) -> None:
    """Prefetch the entities of a row at a border, which were steered earlier."""
    first, end = bodies_of_row(world, row)
    for index in range(first, end):
        prefetch(world.entities[world.bodies[index].slot], MOVING_LINES)


def _steer_body(world: World, unit: Entity, body: CollisionBody) -> None:
    if unit.layer == Layer.OFF_MAP:
        # It may have boarded since the index was built.
        body.layer = Layer.OFF_MAP
        body.posture = Posture.FIXED
        return
    if _is_walking(unit):
        steer(world, unit, _speed(world, unit))
    _copy_posture(unit, body)


def _copy_posture(unit: Entity, body: CollisionBody) -> None:
    body.posture = unit.posture
    if is_in(unit.posture, MOVING_POSTURES) and not _is_walking(unit):
        body.posture = Posture.ROOTED
    elif unit.stalled_s > 0 and unit.posture != Posture.CLOSING:
        body.posture = Posture.SQUEEZING
    body.heading_x = unit.heading_x
    body.heading_y = unit.heading_y


def _move(world: World, unit: Entity, body: CollisionBody) -> None:
    is_moving = is_in(body.posture, MOVING_POSTURES) or body.posture == Posture.FLYING
    # A cache line that is only read need not be written back to memory.
    if unit.was_walking != is_moving:
        unit.was_walking = is_moving
    if is_in(body.posture, MOVING_POSTURES):
        _walk(world, unit, body)
    elif body.posture == Posture.FLYING:
        _fly(world, unit)
    elif body.push_x != 0 or body.push_y != 0:
        push_x, push_y = _limit_length(body.push_x, body.push_y, PUSHED_SPEED_MAX)
        _slide(world, unit, push_x, push_y)
    if world.counters.tick % TICKS_PER_S == 0:
        _check_progress(world, unit)


def _is_walking(unit: Entity) -> bool:
    return is_in(unit.route, WALKING_ROUTES)


def _speed(world: World, unit: Entity) -> int:
    """The unit's speed in steps a tick. A formation's pace does not limit a unit that has a foe."""
    speed = stats_of(world, unit).speed
    return min(speed, unit.order.pace) if unit.order.pace > 0 and unit.foe == 0 else speed


def _limit_length(x: int, y: int, longest: int) -> tuple[int, int]:
    if x * x + y * y <= longest * longest:
        return x, y
    distance = length(x, y)
    return scale(x, longest, distance), scale(y, longest, distance)


def _walk(world: World, unit: Entity, body: CollisionBody) -> None:
    speed = _speed(world, unit)
    left_x = unit.end_x - unit.x
    left_y = unit.end_y - unit.y
    if unit.route == Route.DIRECT and left_x * left_x + left_y * left_y <= speed * speed:
        _slide(world, unit, left_x, left_y)
        unit.route = Route.ENDED
        return
    step_x = scale(unit.heading_x, speed, HEADING_LENGTH)
    step_y = scale(unit.heading_y, speed, HEADING_LENGTH)
    if body.push_x != 0 or body.push_y != 0:
        push_x, push_y = _limit_length(body.push_x, body.push_y, 3 * speed // 2)
        step_x, step_y = _limit_length(step_x + push_x, step_y + push_y, speed)
    if not _slide(world, unit, step_x, step_y):
        unit.bumped = True
        if unit.route == Route.DIRECT and max(abs(left_x), abs(left_y)) <= CLEARANCE + speed:
            unit.route = Route.ENDED


def _fly(world: World, plane: Entity) -> None:
    """At the edge of the map, a plane slides along it until it has turned."""
    speed = stats_of(world, plane).speed
    x, y = clamp_to_map(
        world,
        plane.x + scale(plane.heading_x, speed, HEADING_LENGTH),
        plane.y + scale(plane.heading_y, speed, HEADING_LENGTH),
    )
    _slide(world, plane, x - plane.x, y - plane.y)


def _slide(world: World, unit: Entity, dx: int, dy: int) -> bool:
    """Move along each axis that is free, one after the other, so no corner is cut. Returns whether both were."""
    tile = tile_at(unit.x, unit.y)
    free_x = dx == 0 or is_open(world, tile_at(unit.x + dx + (CLEARANCE if dx > 0 else -CLEARANCE), unit.y), unit.mover)
    if free_x:
        unit.x += dx
    free_y = dy == 0 or is_open(world, tile_at(unit.x, unit.y + dy + (CLEARANCE if dy > 0 else -CLEARANCE)), unit.mover)
    if free_y:
        unit.y += dy
    if tile_at(unit.x, unit.y) != tile:
        enqueue(world, unit, Queue.SIGHT_CHANGES, 0)
    return free_x and free_y


def _check_progress(world: World, unit: Entity) -> None:
    """Once a second, report the unit's movement and detect whether it is slowed or stuck."""
    covered = length(unit.x - unit.second_x, unit.y - unit.second_y)
    was_left = length(unit.end_x - unit.second_x, unit.end_y - unit.second_y)
    if covered > 0 and has_bit(world.wanted_events, EventKind.MOVED):
        enqueue(world, unit, Queue.EVENTS, EventKind.MOVED)
    unit.second_x = unit.x
    unit.second_y = unit.y
    if not _is_walking(unit):
        return
    if unit.stalled_s == JUST_STARTED:
        unit.stalled_s = 0
        return
    expected = _speed(world, unit) * TICKS_PER_S
    unit.slowed = 3 * covered < 2 * expected
    if unit.stalled_s > STALLED_S_MAX:
        unit.stalled_s = unit.stalled_s - 1 if unit.stalled_s > STALLED_S_MAX + 1 else 0
        return
    left = length(unit.end_x - unit.x, unit.end_y - unit.y)
    # A wide body can be pushed round and round an end that another covers.
    is_circling = unit.route == Route.DIRECT and max(left, was_left) < unit.radius
    unit.stalled_s = unit.stalled_s + 1 if 8 * covered <= expected or is_circling else 0
    if unit.stalled_s >= STALLED_S_MAX:
        unit.stalled_s = 0
        is_near = unit.route == Route.DIRECT and left < max(STUCK_ARRIVAL_DISTANCE, 4 * unit.radius)
        if is_near or expected == 0:
            unit.route = Route.ENDED
        elif unit.route != Route.FIELD:
            request_path(world, unit)
