"""Scouting: first round the town, then towards the enemy, then the land that a wall might cross, then the rest."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from epochal.ai.budget import PurchaseRequest
from epochal.ai.geometry import (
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
    points_between,
    position_of,
    towards,
    window,
    within,
)
from epochal.ai.ground import LAND_GROUND, GroundKind, is_walkable
from epochal.ai.memory import CELL_TILES
from epochal.ai.production import producers_of, queued_count, request_units
from epochal.ai.turn import LINE_SAMPLES, Turn, ids, joined
from epochal.sim.commands.schema import ChoiceCommand
from epochal.sim.kernel.constants import TICKS_PER_S, TILE
from epochal.sim.kernel.enums import EntityKind, Stance, Task
from epochal.sim.kernel.traits import are_in
from epochal.sim.maps.grids import FULL, blur, label_components
from epochal.sim.maps.start_positions import neighbours_on_ring


def likely_starts(turn: Turn) -> list[Position]:
    """The start positions that it has not seen yet.

    Every player knows that towns stand evenly round the map's middle.
    """
    shape = turn.memory.ground.shape
    guesses = neighbours_on_ring((turn.home[1], turn.home[0]), (shape[0], shape[1]), turn.view.player_count)
    return [(x, y) for y, x in guesses if turn.memory.ground[y, x] == GroundKind.UNKNOWN.value]


def is_enemy_homeless(turn: Turn) -> bool:
    """Whether it has attacked, has seen where every enemy started, and knows of no building of theirs."""
    has_buildings = (turn.enemies["kind"] == EntityKind.BUILDING.value).any()
    return turn.notes.attacks > 0 and not (has_buildings or likely_starts(turn))


def enemy_direction(turn: Turn) -> Position:
    """Where the enemy to attack is. Allies share their sight, so each picks the same: that nearest to their towns."""
    width, height = turn.view.size
    known = turn.enemy_capitals or likely_starts(turn)
    if len(known) > 1 and len(allied := turn.of(turn.allied, turn.catalogue.advances)):
        towns = joined(allied, turn.of(turn.towns, turn.catalogue.advances))
        return min(known, key=lambda each: (int(distances(towns, each).sum()), each))
    return known[0] if known else (width // 2, height // 2)


def request_scouts(turn: Turn) -> Iterator[PurchaseRequest]:
    notes, settings, types = turn.notes, turn.ai.scouting, turn.catalogue.scouts
    is_surveying = notes.survey_tick is not None and not notes.surveyed
    lacking = (
        (settings.survey_scouts if is_surveying else settings.scouts) - len(notes.scouts) - queued_count(turn, types)
    )
    wait_s = settings.retrain_s + settings.spy_s * len(notes.scouts_lost_at)
    is_due = notes.scout_tick is None or turn.seconds_since(notes.scout_tick) >= wait_s
    if not (
        types
        and lacking > 0
        and is_due
        and (len(turn.citizens) > turn.level.scout_citizens or _is_kept_from_a_resource(turn))
        and len(producers_of(turn, types[0]))
    ):
        return
    request = request_units(turn, types[0], 1)

    def buy(count: int) -> int:
        if bought := request.buy(count):
            notes.scout_tick, notes.scouts_trained = turn.tick, notes.scouts_trained + 1
        return bought

    yield PurchaseRequest(request.price, buy, request.count, request.planned)


def send_scouts(turn: Turn) -> None:
    scouts = _update_scouts(turn)
    goals = goals_of(scouts)
    for index, scout in enumerate(scouts):
        here = position_of(scout)
        has_arrived = distance(here, position_of(goals[index])) <= turn.ai.scouting.arrived_tiles
        if not turn.are_safe(scouts[index : index + 1])[0]:
            if (
                scout["task"] == Task.IDLE.value
                or distance(position_of(goals[index]), turn.home) > distance(here, turn.home) - 2
            ):
                turn.go("move", scouts[index : index + 1], towards(here, turn.home, turn.ai.fighting.danger_tiles))
        elif not index and (post := _watch_post(turn)):
            if distance(
                position_of(goals[index]) if scout["task"] == Task.MOVE.value else here, post
            ) > 1 and turn.is_due(turn.ai.fighting.orders_s):
                turn.go("move", scouts[index : index + 1], post)
        elif scout["task"] == Task.IDLE.value or has_arrived:
            goal = _spying_goal(turn, here) or _frontier_goal(turn, scout, np.delete(goals, index))
            goal = goal or stalest_position(turn, here, partial(_safe_for_scouts, turn, here))
            if goal and turn.go("move", scouts[index : index + 1], goal):
                goals["x"][index], goals["y"][index] = goal


def _safe_for_scouts(turn: Turn, start: Position, positions: Records) -> Records:
    """The positions that it can walk straight to without passing a known danger, or a place where a scout was lost."""
    positions = turn.safe(positions)
    for lost_at in turn.notes.scouts_lost_at:
        gaps = distances(points_between(start, positions, LINE_SAMPLES), lost_at)
        positions = positions.compress(
            gaps.min(axis=0) >= min(turn.ai.fighting.danger_tiles, distance(start, lost_at) - 1)
        )
    return positions


def send_prospectors(turn: Turn, citizens: Records) -> None:
    """Send citizens to the edge of the known land. Each is idle on arrival, and then takes any work in sight."""
    goals = goals_of(turn.citizens.compress(turn.citizens["task"] == Task.MOVE))
    for index, citizen in enumerate(citizens):
        if not (goal := _frontier_goal(turn, citizen, goals)):
            return
        turn.go("move", citizens[index : index + 1], goal)
        goals = np.concatenate([goals, as_records([goal])])


def stalest_position(turn: Turn, start: Position, allowed: Callable[[Records], Records]) -> Position | None:
    """A position that has not been seen for long and is not far, of those that `allowed` keeps.

    It then counts as seen, so the next searcher goes elsewhere.
    """
    memory, settings = turn.memory, turn.ai.scouting
    is_stale = (memory.seen_ticks == 0) | (turn.tick - memory.seen_ticks > turn.ai.fighting.danger_s * TICKS_PER_S)
    cells = marked_tiles(are_in(memory.ground[::CELL_TILES, ::CELL_TILES], LAND_GROUND) & is_stale)
    cells["x"] *= CELL_TILES
    cells["y"] *= CELL_TILES
    if not len(cells := allowed(cells)):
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
    is_edge = (labels == max(own_label, 1)) & adjacent_to(ground == GroundKind.UNKNOWN.value)
    return _safe_for_scouts(turn, start, marked_tiles(is_edge, area))


def _update_scouts(turn: Turn) -> Records:
    """Give new scouts their stance, and return all the scouts."""
    scouts = turn.of(turn.own, turn.catalogue.is_scout)
    if len(new := scouts.compress(scouts["stance"] != Stance.SCOUT.value)):
        turn.send(ChoiceCommand(do="stance", units=ids(new), type="scout"))
    turn.notes.scouts = ids(scouts)
    return scouts


def _is_kept_from_a_resource(turn: Turn) -> bool:
    """Whether towers may be why it has nowhere to gather something, so that finding another site comes first."""
    return bool(turn.notes.missing) and turn.has_cover


def _watch_post(turn: Turn) -> Position | None:
    """Where a scout waits for the enemy's first attack, if that could come by air.

    One helicopter kills a town's citizens in the time that it takes to train an answer, and a gun built without a
    warning costs half of its first army.
    """
    catalogue, notes = turn.catalogue, turn.notes
    is_early = turn.seconds_since(0) < turn.ai.scouting.watch_s and not (notes.enemy_types or notes.aircraft_seen)
    if not (is_early and turn.level.home_guns and turn.view.has_enemies) or notes.is_cut_off or notes.missing:
        return None
    if not catalogue.offered(catalogue.is_aircraft & catalogue.is_armed):
        return None
    tiles = turn.ai.fighting.town_tiles + catalogue.tower_range_tiles - 2
    return towards(enemy_direction(turn), turn.home, tiles)


def _spying_goal(turn: Turn, start: Position) -> Position | None:
    """The nearest enemy's capital, if it is time to see what it trains. Exploring for a wall comes first."""
    if _is_kept_from_a_resource(turn):
        return None
    if not (capitals := turn.enemy_capitals) or (turn.notes.survey_tick is not None and not turn.notes.surveyed):
        return None
    cell = capitals[0][1] // CELL_TILES, capitals[0][0] // CELL_TILES
    is_due = turn.seconds_since(int(turn.memory.seen_ticks[cell])) >= turn.ai.scouting.spy_s
    if not (is_due and len(_safe_for_scouts(turn, start, as_records(capitals[:1])))):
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
        if turn.catalogue.is_citizen[scout["type"]]:
            costs = 100 * distances(positions, turn.home)
        else:
            positions, costs = _filter_by_priority(turn, positions, is_last_try=area is WHOLE_MAP)
        if len(positions):
            tiles = distances(positions, start) + settings.danger_weight * turn.unsafe_tiles_to(start, positions)
            costs = (costs + 100 * tiles) * settings.unknown_per_tile
            return position_of(
                positions[(costs - 100 * _unknown_tiles_in_sight(turn, positions, start, sight_tiles)).argmin()]
            )
    return None


def _filter_by_priority(turn: Turn, positions: Records, *, is_last_try: bool) -> tuple[Records, Records]:
    """The positions that serve the most urgent scouting goal, each with a cost in hundredths of a tile."""
    settings, notes = turn.ai.scouting, turn.notes
    if len(near := within(positions, turn.home, settings.home_tiles)):
        return near, 0 * near["x"]
    if _is_kept_from_a_resource(turn):
        return positions, 2 * 100 * distances(positions, turn.home)
    if turn.view.has_enemies and not (turn.enemy_capitals or notes.scouts_lost_at) and (guesses := likely_starts(turn)):
        return positions, settings.pull_percent * distances(positions, guesses[0])
    if not notes.surveyed:
        near = within(positions, turn.home, turn.ai.walls.reach_tiles)
        for capital in turn.enemy_capitals:
            near = near.compress(
                100 * distances(near, capital) > distance(capital, turn.home) * turn.ai.walls.enemy_percent
            )
        if len(near) or not is_last_try:
            return near, 0 * near["x"]
        notes.surveyed = True
    return positions, 100 * distances(positions, turn.home)


def _unknown_tiles_in_sight(turn: Turn, positions: Records, start: Position, sight_tiles: int) -> Records:
    """The number of unknown tiles in sight of each position. It is left at 0 for positions far from `start`."""
    area = window(start, turn.ai.scouting.window_tiles)
    counts = blur((turn.memory.ground[area] == GroundKind.UNKNOWN.value) * (2 * sight_tiles + 1) ** 2, sight_tiles)
    rows, columns = positions["y"] - area[0].start, positions["x"] - area[1].start
    is_near = (rows >= 0) & (rows < counts.shape[0]) & (columns >= 0) & (columns < counts.shape[1])
    return np.asarray(counts[rows * is_near, columns * is_near] * is_near)
