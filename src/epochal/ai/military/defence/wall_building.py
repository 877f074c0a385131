"""Builds the planned wall. The gates come first, so that the town is never shut in, and the towers last."""

from collections.abc import Iterator

from epochal.ai.budget import PurchaseRequest
from epochal.ai.building_placement import find_plot
from epochal.ai.construction import request_building, request_buildings_at
from epochal.ai.geometry import Position, as_records, distance, distances, position_of, towards
from epochal.ai.ground import GroundKind
from epochal.ai.military.defence.wall_planning import gate_run, review_wall
from epochal.ai.production import is_advancing
from epochal.ai.scouting import likely_starts
from epochal.ai.turn import Turn
from epochal.sim.kernel.enums import EntityRole, Task


def plan_wall(turn: Turn) -> None:
    notes, settings = turn.notes, turn.ai.walls
    if not (turn.catalogue.building(EntityRole.WALL) and turn.level.wall_pieces_max and turn.view.has_enemies):
        notes.wall = []
        return
    if notes.most_citizens < turn.level.wall_citizens or notes.is_cut_off:
        return
    if notes.survey_tick is None:
        notes.survey_tick = turn.tick
    notes.surveyed |= turn.seconds_since(notes.survey_tick) >= settings.survey_s
    notes.wall = [(x, y) for x, y in notes.wall if turn.memory.ground[y, x] == GroundKind.OPEN]
    if not any(turn.memory.reach[y, x] for x, y in notes.wall):
        notes.wall = []
    if notes.surveyed and turn.is_due(settings.review_s) and (capitals := turn.enemy_capitals or likely_starts(turn)):
        review_wall(turn, capitals)


def request_wall(turn: Turn) -> Iterator[PurchaseRequest]:
    catalogue, notes, settings = turn.catalogue, turn.notes, turn.ai.walls
    wall, gate = catalogue.building(EntityRole.WALL), catalogue.building(EntityRole.GATE)
    if notes.most_citizens < turn.level.wall_citizens or notes.is_cut_off or not turn.level.wall_pieces_max:
        return
    if not (wall and gate):
        yield from _request_stone(turn)
        return
    standing = {position_of(each) for each in turn.of_role(turn.finished, EntityRole.WALL)}
    gates = {position_of(each) for each in turn.of_role(turn.finished, EntityRole.GATE)}
    runs = {each.position: gate_run(turn, each) for each in notes.gates if each.position not in gates}
    laid = {position_of(each) for each in turn.of_role(turn.buildings, EntityRole.GATE)}
    if ready := [position for position, run in runs.items() if standing.issuperset(run) and position not in laid]:
        yield request_buildings_at(turn, gate, ready, len(ready))
    in_runs = {position for run in runs.values() for position in run}
    has_exit = len(runs) < len(notes.gates)
    pieces = _safe(
        turn, [each for each in notes.wall if (has_exit or each in in_runs) and turn.memory.reach[each[::-1]]]
    )
    walls = turn.of_role(turn.buildings, EntityRole.WALL)
    free_builders = max(settings.builders - int((turn.safe(walls)["finished"] == 0).sum()), 0)
    if notes.wall:
        planned = min(len(notes.wall) + settings.pieces_spare, settings.pieces_planned)
        yield request_buildings_at(turn, wall, _next_pieces(turn, pieces, free_builders), planned)
    elif not notes.surveyed:
        yield request_buildings_at(turn, wall, [], min(settings.pieces_planned, turn.level.wall_pieces_max // 2))


def _request_stone(turn: Turn) -> Iterator[PurchaseRequest]:
    """Request the stone for a wall during the advance to the epoch that allows walls."""
    buildings = turn.view.rules.buildings.items()
    coming = [name for name, each in buildings if each.role == "wall" and each.first_epoch == turn.view.epoch + 1]
    if coming and turn.view.has_enemies and turn.level.wall_pieces_max and is_advancing(turn):
        yield request_buildings_at(turn, turn.catalogue.numbers[coming[0]], [], turn.ai.walls.pieces_planned)


def request_wall_towers(turn: Turn) -> Iterator[PurchaseRequest]:
    """Request a tower behind each gate, and then behind a stretch of wall that has none near it."""
    notes, gap_tiles, tower = turn.notes, turn.ai.walls.tower_gap_tiles, turn.catalogue.building(EntityRole.TOWER)
    towers, walls = turn.of_role(turn.buildings, EntityRole.TOWER), turn.of_role(turn.finished, EntityRole.WALL)
    is_enough = len(towers) >= turn.level.home_towers + turn.level.wall_towers
    if is_enough or notes.wall or not (tower and notes.gates and len(walls) and towers["finished"].all()):
        return
    step = gap_tiles // 2
    posts = [
        (x + across * step, y + down * step)
        for (x, y), (across, down) in ((g.position, g.inwards) for g in notes.gates)
    ]
    posts += [towards(position_of(each), turn.home, step) for each in walls[::gap_tiles]]
    for post in _safe(turn, posts):
        if distances(towers, post).min(initial=gap_tiles) >= gap_tiles and find_plot(turn, tower, post, step):
            yield request_building(turn, tower, post, step)
            return


def _safe(turn: Turn, positions: list[Position]) -> list[Position]:
    return [position_of(each) for each in turn.safe(as_records(positions))]


def _next_pieces(turn: Turn, pieces: list[Position], count: int) -> list[Position]:
    """The pieces nearest to a builder who has just finished one, or else to the town."""
    idle = turn.free_citizens.compress(turn.free_citizens["task"] == Task.IDLE)
    start = [position_of(each) for each in idle] or [turn.home]
    return sorted(pieces, key=lambda piece: min(distance(piece, each) for each in start))[:count]
