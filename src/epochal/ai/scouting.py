"""Scouting: first round the town, then towards the enemy, then the land that a wall might cross, then the rest."""

from collections.abc import Iterator

import numpy as np

from epochal.ai.budget import PurchaseRequest
from epochal.ai.geometry import (
    POSITION_DTYPE,
    WHOLE_MAP,
    GridWindow,
    Position,
    Records,
    adjacent_to,
    as_records,
    distance,
    distances,
    goals_of,
    marked_tiles,
    middle,
    position_of,
    values_at,
    window,
    within,
)
from epochal.ai.memory import CELL_TILES
from epochal.ai.perception import LAND_GROUND, GroundKind, is_walkable
from epochal.ai.production import producers_of, queued_count, request_units
from epochal.ai.turn import Turn, ids, in_cells, is_in
from epochal.sim.commands.schema import ChoiceCommand
from epochal.sim.kernel.constants import TICKS_PER_S, TILE
from epochal.sim.kernel.enums import EntityKind, EntityRole, Task
from epochal.sim.kernel.traits import are_in
from epochal.sim.maps.grids import FULL, blur, label_components
from epochal.sim.maps.start_positions import neighbours_on_ring

DANGER_SAMPLES = 8
"""The number of points along a straight line at which danger is sampled."""


def enemy_capitals(turn: Turn) -> list[Position]:
    """For each enemy whose buildings it has seen, the position of the most important of them; nearest first."""
    buildings = turn.enemies.compress(turn.enemies["kind"] == EntityKind.BUILDING)
    ranks = turn.catalogue.advances.astype(np.int64) + ~turn.catalogue.is_wall
    capitals = []
    for player in sorted(set(buildings["player"].tolist())):
        own = buildings.compress(buildings["player"] == player)
        capitals.append(middle(own.compress(ranks[own["type"]] == ranks[own["type"]].max())))
    return sorted(capitals, key=lambda position: distance(position, turn.home))


def likely_starts(turn: Turn) -> list[Position]:
    """The start positions that it has not seen yet.

    Every player knows that towns stand evenly round the map's middle.
    """
    shape = turn.memory.ground.shape
    guesses = neighbours_on_ring((turn.home[1], turn.home[0]), (shape[0], shape[1]), turn.view.player_count)
    return [(x, y) for y, x in guesses if turn.memory.ground[y, x] == GroundKind.UNKNOWN]


def enemy_direction(turn: Turn) -> Position:
    width, height = turn.view.size
    return (enemy_capitals(turn) or likely_starts(turn) or [(width // 2, height // 2)])[0]


def request_scouts(turn: Turn) -> Iterator[PurchaseRequest]:
    notes, settings, types = turn.notes, turn.ai.scouting, turn.catalogue.scouts
    is_surveying = notes.survey_tick is not None and not notes.surveyed
    lacking = (
        (settings.survey_scouts if is_surveying else settings.scouts) - len(notes.scouts) - queued_count(turn, types)
    )
    lost = max(notes.scouts_trained - len(notes.scouts) - 1, 0)
    wait_s = min(settings.retrain_s * (1 + lost), settings.spy_s)
    is_due = notes.scout_tick is None or turn.seconds_since(notes.scout_tick) >= wait_s
    if not (types and lacking > 0 and is_due and len(turn.citizens) and len(producers_of(turn, types[0]))):
        return
    request = request_units(turn, types[0], 1)

    def buy(count: int) -> int:
        notes.scout_tick, notes.scouts_trained = turn.tick, notes.scouts_trained + 1
        return request.buy(count)

    yield PurchaseRequest(request.price, buy, request.count, request.planned)


def send_scouts(turn: Turn) -> None:
    scouts = _update_scouts(turn)
    goals = goals_of(scouts)
    for index, scout in enumerate(scouts):
        has_arrived = distance(position_of(scout), position_of(goals[index])) <= turn.ai.scouting.arrived_tiles
        if scout["task"] == Task.IDLE or has_arrived:
            goal = _spying_goal(turn) or _frontier_goal(turn, scout, np.delete(goals, index))
            goal = goal or stalest_position(turn, position_of(scout), safe=True)
            if goal and turn.go("move", scouts[index : index + 1], goal):
                goals["x"][index], goals["y"][index] = goal


def send_prospectors(turn: Turn, citizens: Records) -> None:
    """Send citizens to the edge of the known land. Each is idle on arrival, and then takes any work in sight."""
    goals = goals_of(turn.citizens.compress(turn.citizens["task"] == Task.MOVE))
    for index, citizen in enumerate(citizens):
        if not (goal := _frontier_goal(turn, citizen, goals)):
            return
        turn.go("move", citizens[index : index + 1], goal)
        goals = np.concatenate([goals, as_records([goal])])


def stalest_position(turn: Turn, start: Position, *, safe: bool) -> Position | None:
    """A position that has not been seen for long and is not far.

    It then counts as seen, so the next searcher goes elsewhere.
    """
    memory, settings = turn.memory, turn.ai.scouting
    cells = marked_tiles(are_in(memory.ground[::CELL_TILES, ::CELL_TILES], LAND_GROUND))
    cells["x"] *= CELL_TILES
    cells["y"] *= CELL_TILES
    if not len(cells := turn.safe(cells) if safe else cells):
        return None
    seen_ticks = memory.seen_ticks[cells["y"] // CELL_TILES, cells["x"] // CELL_TILES].astype(np.int64)
    ages_s = np.where(seen_ticks, (turn.tick - seen_ticks) // TICKS_PER_S, settings.stale_s).clip(0, settings.stale_s)
    # Squared, so that ground just seen is never worth a second look merely because it is near.
    worth = ages_s**2 * FULL // (settings.stale_s + settings.stale_s_per_tile * distances(cells, start))
    x, y = position_of(cells[worth.argmax()])
    memory.seen_ticks[window((x // CELL_TILES, y // CELL_TILES), 1)] = turn.tick + 1
    return x, y


def frontier(turn: Turn, start: Position, area: GridWindow) -> Records:
    """The known tiles of an area that border on the unknown, are safe, and can be walked to from `start`."""
    ground = turn.memory.ground[area]
    labels = label_components(is_walkable(ground))
    own_label = labels[start[1] - area[0].start, start[0] - area[1].start]
    return turn.safe(
        marked_tiles((labels == max(own_label, 1)) & adjacent_to(ground == GroundKind.UNKNOWN.value), area)
    )


def _update_scouts(turn: Turn) -> Records:
    """Make every unarmed unit a scout, and return the scouts."""
    catalogue, notes = turn.catalogue, turn.notes
    units = turn.own.compress(turn.own["kind"] == EntityKind.UNIT)
    is_known = is_in(units["id"], notes.scouts)
    is_scout = is_known | (~catalogue.is_armed[units["type"]] & (catalogue.role[units["type"]] == EntityRole.SOLDIER))
    if len(new := units.compress(is_scout & ~is_known)):
        turn.send(ChoiceCommand(do="stance", units=ids(new), type="scout"))
    notes.scouts = ids(scouts := units.compress(is_scout))
    return scouts


def _spying_goal(turn: Turn) -> Position | None:
    """The nearest enemy's capital, if it is time to see what it trains. Exploring for a wall comes first."""
    if not (capitals := enemy_capitals(turn)) or (turn.notes.survey_tick is not None and not turn.notes.surveyed):
        return None
    cell = capitals[0][1] // CELL_TILES, capitals[0][0] // CELL_TILES
    if turn.seconds_since(int(turn.memory.seen_ticks[cell])) < turn.ai.scouting.spy_s:
        return None
    turn.memory.seen_ticks[cell] = turn.tick + 1
    return capitals[0]


def _frontier_goal(turn: Turn, scout: Records, other_goals: Records) -> Position | None:
    settings, start = turn.ai.scouting, position_of(scout)
    sight_tiles = int(turn.catalogue.stats["sight"][scout["type"]]) // TILE
    for area in (window(start, settings.window_tiles), WHOLE_MAP):
        positions = frontier(turn, start, area)
        for goal in other_goals:
            positions = positions.compress(distances(positions, position_of(goal)) > 2 * sight_tiles)
        positions, costs = _filter_by_priority(turn, positions, is_last_try=area is WHOLE_MAP)
        if len(positions):
            tiles = distances(positions, start) + settings.danger_weight * _tiles_in_danger(turn, start, positions)
            costs = (costs + 100 * tiles) * settings.unknown_per_tile
            return position_of(
                positions[(costs - 100 * _unknown_tiles_in_sight(turn, positions, start, sight_tiles)).argmin()]
            )
    return None


def _tiles_in_danger(turn: Turn, start: Position, positions: Records) -> Records:
    """For each position, an estimate of the dangerous tiles on the straight line to it."""
    if not len(turn.threats):
        return np.zeros(len(positions), np.int64)
    steps = np.arange(1, DANGER_SAMPLES + 1)[:, None]
    points = np.empty((DANGER_SAMPLES, len(positions)), POSITION_DTYPE)
    for axis, origin in zip("xy", start, strict=True):
        points[axis] = origin + (positions[axis] - origin) * steps // DANGER_SAMPLES
    return np.asarray(in_cells(turn.danger, points).sum(axis=0) * distances(positions, start) // DANGER_SAMPLES)


def _filter_by_priority(turn: Turn, positions: Records, *, is_last_try: bool) -> tuple[Records, Records]:
    """The positions that serve the most urgent scouting goal, each with a cost in hundredths of a tile."""
    settings, notes = turn.ai.scouting, turn.notes
    if len(near := within(positions, turn.home, settings.home_tiles)):
        return near, 0 * near["x"]
    if turn.view.has_enemies and not enemy_capitals(turn) and (guesses := likely_starts(turn)):
        return positions, settings.pull_percent * distances(positions, guesses[0])
    if not notes.surveyed:
        near = within(positions, turn.home, turn.ai.walls.reach_tiles)
        for capital in enemy_capitals(turn):
            near = near.compress(
                100 * distances(near, capital) > distance(capital, turn.home) * turn.ai.walls.enemy_percent
            )
        if len(near) or not is_last_try:
            return near, 0 * near["x"]
        notes.surveyed = True
    return positions, 0 * positions["x"]


def _unknown_tiles_in_sight(turn: Turn, positions: Records, start: Position, sight_tiles: int) -> Records:
    """The number of unknown tiles in sight of each position. It is left at 0 for positions far from `start`."""
    area = window(start, turn.ai.scouting.window_tiles)
    counts = np.zeros(turn.memory.ground.shape, np.int16)
    counts[area] = blur(
        (turn.memory.ground[area] == GroundKind.UNKNOWN.value) * (2 * sight_tiles + 1) ** 2, sight_tiles
    )
    return values_at(counts, positions).astype(np.int64)
