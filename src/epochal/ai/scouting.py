"""Exploring: first round the town, then towards the enemy, then the land that a wall might cross, then the rest."""

from collections.abc import Iterator

import numpy as np

from epochal.ai.budget import Wish
from epochal.ai.geometry import (
    SPOT,
    WHOLE_MAP,
    Place,
    Things,
    Window,
    as_things,
    at,
    beside,
    distance,
    distances,
    goals_of,
    middle,
    place_of,
    spots,
    window,
    within,
)
from epochal.ai.memory import CELL_TILES
from epochal.ai.perception import Ground, is_walkable
from epochal.ai.production import makers_of, queued, wish_to_train
from epochal.ai.turn import Turn, among, ids, in_cells
from epochal.sim.commands.schema import Choose
from epochal.sim.kernel.constants import TICKS_PER_S, TILE
from epochal.sim.kernel.enums import Kind, Role, Task
from epochal.sim.maps.grids import FULL, blur, patches
from epochal.sim.maps.start_positions import neighbours_on_ring

WAY_POINTS = 8


def enemy_capitals(turn: Turn) -> list[Place]:
    """For each enemy whose buildings it has seen, the best of them; nearest first."""
    buildings = turn.enemies.compress(turn.enemies["kind"] == Kind.BUILDING)
    ranks = turn.catalogue.advances.astype(np.int64) + ~turn.catalogue.is_wall
    capitals = []
    for player in sorted(set(buildings["player"].tolist())):
        own = buildings.compress(buildings["player"] == player)
        capitals.append(middle(own.compress(ranks[own["type"]] == ranks[own["type"]].max())))
    return sorted(capitals, key=lambda place: distance(place, turn.home))


def likely_starts(turn: Turn) -> list[Place]:
    """Towns stand evenly round the middle of the map, as every player knows. These are the ones not seen yet."""
    shape = turn.memory.ground.shape
    guesses = neighbours_on_ring((turn.home[1], turn.home[0]), (shape[0], shape[1]), turn.view.player_count)
    return [(x, y) for y, x in guesses if turn.memory.ground[y, x] == Ground.UNKNOWN]


def enemy_direction(turn: Turn) -> Place:
    width, height = turn.view.size
    return (enemy_capitals(turn) or likely_starts(turn) or [(width // 2, height // 2)])[0]


def wish_for_scouts(turn: Turn) -> Iterator[Wish]:
    notes, numbers, types = turn.notes, turn.ai.scouting, turn.catalogue.scouts
    is_surveying = notes.survey_tick is not None and not notes.surveyed
    lacking = (numbers.survey_scouts if is_surveying else numbers.scouts) - len(notes.scouts) - queued(turn, types)
    lost = max(notes.scouts_trained - len(notes.scouts) - 1, 0)
    wait_s = min(numbers.retrain_s * (1 + lost), numbers.spy_s)
    is_due = notes.scout_tick is None or turn.seconds_since(notes.scout_tick) >= wait_s
    if not (types and lacking > 0 and is_due and len(turn.citizens) and len(makers_of(turn, types[0]))):
        return
    wish = wish_to_train(turn, types[0], 1)

    def buy(count: int) -> int:
        notes.scout_tick, notes.scouts_trained = turn.tick, notes.scouts_trained + 1
        return wish.buy(count)

    yield Wish(wish.price, buy, wish.count, wish.planned)


def send_scouts(turn: Turn) -> None:
    scouts = _enlist(turn)
    goals = goals_of(scouts)
    for index, scout in enumerate(scouts):
        has_arrived = distance(place_of(scout), place_of(goals[index])) <= turn.ai.scouting.arrived_tiles
        if scout["task"] == Task.IDLE or has_arrived:
            goal = _spying_goal(turn) or _frontier_goal(turn, scout, np.delete(goals, index))
            goal = goal or stalest_place(turn, place_of(scout), safe=True)
            if goal and turn.go("move", scouts[index : index + 1], goal):
                goals["x"][index], goals["y"][index] = goal


def send_prospectors(turn: Turn, citizens: Things) -> None:
    """Each walks to the edge of the known land. It is idle again when it gets there, and takes any work in sight."""
    goals = goals_of(turn.citizens.compress(turn.citizens["task"] == Task.MOVE))
    for index, citizen in enumerate(citizens):
        if not (goal := _frontier_goal(turn, citizen, goals)):
            return
        turn.go("move", citizens[index : index + 1], goal)
        goals = np.concatenate([goals, as_things([goal])])


def stalest_place(turn: Turn, start: Place, *, safe: bool) -> Place | None:
    """Somewhere not seen for long, and not far. It then counts as seen, so that the next searcher goes elsewhere."""
    memory, numbers = turn.memory, turn.ai.scouting
    cells = spots(memory.ground[::CELL_TILES, ::CELL_TILES] <= Ground.BUILDING.value)
    cells["x"] *= CELL_TILES
    cells["y"] *= CELL_TILES
    if not len(cells := turn.safe(cells) if safe else cells):
        return None
    seen_ticks = memory.seen_ticks[cells["y"] // CELL_TILES, cells["x"] // CELL_TILES].astype(np.int64)
    ages_s = np.where(seen_ticks, (turn.tick - seen_ticks) // TICKS_PER_S, numbers.stale_s).clip(0, numbers.stale_s)
    # Squared, so that ground just seen is never worth a second look merely because it is near.
    worth = ages_s**2 * FULL // (numbers.stale_s + numbers.stale_s_per_tile * distances(cells, start))
    x, y = place_of(cells[worth.argmax()])
    memory.seen_ticks[window((x // CELL_TILES, y // CELL_TILES), 1)] = turn.tick + 1
    return x, y


def frontier(turn: Turn, start: Place, area: Window) -> Things:
    """The known tiles of an area that border on the unknown, are safe, and can be walked to from `start`."""
    ground = turn.memory.ground[area]
    labels = patches(is_walkable(ground))
    own_label = labels[start[1] - area[0].start, start[0] - area[1].start]
    return turn.safe(spots((labels == max(own_label, 1)) & beside(ground == Ground.UNKNOWN.value), area))


def _enlist(turn: Turn) -> Things:
    """Every unarmed unit is a scout."""
    catalogue, notes = turn.catalogue, turn.notes
    units = turn.own.compress(turn.own["kind"] == Kind.UNIT)
    is_known = among(units["id"], notes.scouts)
    is_scout = is_known | (~catalogue.is_armed[units["type"]] & (catalogue.role[units["type"]] == Role.SOLDIER))
    if len(new := units.compress(is_scout & ~is_known)):
        turn.send(Choose(do="stance", units=ids(new), type="scout"))
    notes.scouts = ids(scouts := units.compress(is_scout))
    return scouts


def _spying_goal(turn: Turn) -> Place | None:
    """The nearest enemy's capital, if it is time to see what it trains. A wall that waits for scouts comes first."""
    if not (capitals := enemy_capitals(turn)) or (turn.notes.survey_tick is not None and not turn.notes.surveyed):
        return None
    cell = capitals[0][1] // CELL_TILES, capitals[0][0] // CELL_TILES
    if turn.seconds_since(int(turn.memory.seen_ticks[cell])) < turn.ai.scouting.spy_s:
        return None
    turn.memory.seen_ticks[cell] = turn.tick + 1
    return capitals[0]


def _frontier_goal(turn: Turn, scout: Things, other_goals: Things) -> Place | None:
    numbers, start = turn.ai.scouting, place_of(scout)
    sight_tiles = int(turn.catalogue.stats["sight"][scout["type"]]) // TILE
    for area in (window(start, numbers.window_tiles), WHOLE_MAP):
        places = frontier(turn, start, area)
        for goal in other_goals:
            places = places.compress(distances(places, place_of(goal)) > 2 * sight_tiles)
        places, costs = _errand(turn, places, is_last_try=area is WHOLE_MAP)
        if len(places):
            tiles = distances(places, start) + numbers.danger_weight * _tiles_in_danger(turn, start, places)
            costs = (costs + 100 * tiles) * numbers.unknown_per_tile
            return place_of(places[(costs - 100 * _unknown_round(turn, places, start, sight_tiles)).argmin()])
    return None


def _tiles_in_danger(turn: Turn, start: Place, places: Things) -> Things:
    """On the straight way to each, as a few points along it tell."""
    if not len(turn.threats):
        return np.zeros(len(places), np.int64)
    steps = np.arange(1, WAY_POINTS + 1)[:, None]
    points = np.empty((WAY_POINTS, len(places)), SPOT)
    for axis, origin in zip("xy", start, strict=True):
        points[axis] = origin + (places[axis] - origin) * steps // WAY_POINTS
    return np.asarray(in_cells(turn.danger, points).sum(axis=0) * distances(places, start) // WAY_POINTS)


def _errand(turn: Turn, places: Things, *, is_last_try: bool) -> tuple[Things, Things]:
    """Those of the places that serve the most pressing errand, each with a cost in hundredths of a tile."""
    numbers, notes = turn.ai.scouting, turn.notes
    if len(near := within(places, turn.home, numbers.home_tiles)):
        return near, 0 * near["x"]
    if turn.view.has_enemies and not enemy_capitals(turn) and (guesses := likely_starts(turn)):
        return places, numbers.pull_percent * distances(places, guesses[0])
    if not notes.surveyed:
        near = within(places, turn.home, turn.ai.walls.reach_tiles)
        for capital in enemy_capitals(turn):
            near = near.compress(
                100 * distances(near, capital) > distance(capital, turn.home) * turn.ai.walls.enemy_percent
            )
        if len(near) or not is_last_try:
            return near, 0 * near["x"]
        notes.surveyed = True
    return places, 0 * places["x"]


def _unknown_round(turn: Turn, places: Things, start: Place, sight_tiles: int) -> Things:
    """The unknown tiles in sight of each place. It is left at 0 for those that are far off."""
    area = window(start, turn.ai.scouting.window_tiles)
    counts = np.zeros(turn.memory.ground.shape, np.int16)
    counts[area] = blur((turn.memory.ground[area] == Ground.UNKNOWN.value) * (2 * sight_tiles + 1) ** 2, sight_tiles)
    return at(counts, places).astype(np.int64)
