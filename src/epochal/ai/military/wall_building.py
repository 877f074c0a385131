"""Builds the planned wall. The gates come first, so that the town is never shut in, and the towers last."""

from collections.abc import Iterator

from epochal.ai.budget import Wish
from epochal.ai.building_placement import find_plot
from epochal.ai.construction import wish_for_each, wish_to_build
from epochal.ai.geometry import Place, as_things, distance, distances, place_of, towards
from epochal.ai.military.wall_planning import gate_run, review_wall
from epochal.ai.perception import Ground
from epochal.ai.production import is_advancing
from epochal.ai.scouting import enemy_capitals, likely_starts
from epochal.ai.turn import Turn
from epochal.sim.kernel.enums import Role, Task


def plan_wall(turn: Turn) -> None:
    notes, numbers = turn.notes, turn.ai.walls
    if not (turn.catalogue.building(Role.WALL) and turn.level.wall_pieces_max and turn.view.has_enemies):
        notes.wall = []
        return
    if notes.survey_tick is None:
        notes.survey_tick = turn.tick
    notes.surveyed |= turn.seconds_since(notes.survey_tick) >= numbers.survey_s
    notes.wall = [(x, y) for x, y in notes.wall if turn.memory.ground[y, x] == Ground.OPEN]
    if not any(turn.memory.reach[y, x] for x, y in notes.wall):
        notes.wall = []
    if notes.surveyed and turn.is_due(numbers.review_s) and (capitals := enemy_capitals(turn) or likely_starts(turn)):
        review_wall(turn, capitals)


def wish_for_wall(turn: Turn) -> Iterator[Wish]:
    catalogue, notes, numbers = turn.catalogue, turn.notes, turn.ai.walls
    wall, gate = catalogue.building(Role.WALL), catalogue.building(Role.GATE)
    if not (wall and gate):
        yield from _wish_for_stone(turn)
        return
    standing = {place_of(each) for each in turn.of_role(turn.finished, Role.WALL)}
    gates = {place_of(each) for each in turn.of_role(turn.finished, Role.GATE)}
    runs = {each.place: gate_run(turn, each) for each in notes.gates if each.place not in gates}
    if ready := [place for place, run in runs.items() if standing.issuperset(run)]:
        yield wish_for_each(turn, gate, ready, len(ready))
    in_runs = {place for run in runs.values() for place in run}
    has_exit = len(runs) < len(notes.gates)
    pieces = _safe(
        turn, [each for each in notes.wall if (has_exit or each in in_runs) and turn.memory.reach[each[::-1]]]
    )
    walls = turn.of_role(turn.buildings, Role.WALL)
    hands = max(numbers.builders - int((turn.safe(walls)["finished"] == 0).sum()), 0)
    if notes.wall:
        planned = min(len(notes.wall) + numbers.pieces_spare, numbers.pieces_planned)
        yield wish_for_each(turn, wall, _next_pieces(turn, pieces, hands), planned)
    elif not notes.surveyed:
        yield wish_for_each(turn, wall, [], numbers.pieces_planned)


def _wish_for_stone(turn: Turn) -> Iterator[Wish]:
    """While the epoch that brings walls is on its way."""
    buildings = turn.view.rules.buildings.items()
    coming = [name for name, each in buildings if each.role == "wall" and each.first_epoch == turn.view.epoch + 1]
    if coming and turn.view.has_enemies and turn.level.wall_pieces_max and is_advancing(turn):
        yield wish_for_each(turn, turn.catalogue.numbers[coming[0]], [], turn.ai.walls.pieces_planned)


def wish_for_towers(turn: Turn) -> Iterator[Wish]:
    """Behind each gate, and then behind the stretch of wall that is farthest from any tower."""
    notes, gap_tiles, tower = turn.notes, turn.ai.walls.tower_gap_tiles, turn.catalogue.building(Role.TOWER)
    towers, walls = turn.of_role(turn.buildings, Role.TOWER), turn.of_role(turn.finished, Role.WALL)
    is_enough = len(towers) >= turn.level.home_towers + turn.level.wall_towers
    if is_enough or notes.wall or not (tower and notes.gates and len(walls) and towers["finished"].all()):
        return
    step = gap_tiles // 2
    posts = [
        (x + across * step, y + down * step) for (x, y), (across, down) in ((g.place, g.inwards) for g in notes.gates)
    ]
    posts += [towards(place_of(each), turn.home, step) for each in walls[::gap_tiles]]
    for post in _safe(turn, posts):
        if distances(towers, post).min(initial=gap_tiles) >= gap_tiles and find_plot(turn, tower, post, step):
            yield wish_to_build(turn, tower, post, step)
            return


def _safe(turn: Turn, places: list[Place]) -> list[Place]:
    return [place_of(each) for each in turn.safe(as_things(places))]


def _next_pieces(turn: Turn, pieces: list[Place], count: int) -> list[Place]:
    """Those nearest to a builder who has just finished one, or else to the town."""
    idle = turn.free_citizens.compress(turn.free_citizens["task"] == Task.IDLE)
    start = [place_of(each) for each in idle] or [turn.home]
    return sorted(pieces, key=lambda piece: min(distance(piece, each) for each in start))[:count]
