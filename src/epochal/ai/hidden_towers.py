"""Towers that shoot from the fog. Most out-range the sight of citizens and buildings, so their places are inferred."""

import numpy as np

from epochal.ai.geometry import (
    Position,
    Records,
    as_records,
    distances,
    marked_tiles,
    squared_gaps,
    window,
    within,
)
from epochal.ai.ground import GroundKind
from epochal.ai.memory import HiddenTower
from epochal.ai.turn import TOWER_MARGIN_TILES, Turn, joined, without
from epochal.sim.kernel.constants import TILE
from epochal.sim.kernel.enums import EntityKind
from epochal.sim.kernel.traits import are_in, set_of

TOWERS_KEPT = 4
QUIET_S = 8
"""A tower that has not fired for this long has nothing of this player's in its range."""


def note_shot(turn: Turn, victim: Position, tower_type: int) -> None:
    """Narrow down where a tower that is already suspected stands, or suspect a new one."""
    notes, tiles = turn.notes, int(turn.catalogue.range_tiles[tower_type])
    if is_covered(turn, victim):
        return
    for each in notes.hidden_towers:
        if len(spots := within(as_records(each.spots), victim, tiles + TOWER_MARGIN_TILES)):
            each.spots, each.victim, each.tick = spots.tolist(), victim, turn.tick
            return
    area = window(victim, tiles + TOWER_MARGIN_TILES)
    may_be_open = are_in(turn.memory.ground[area], set_of(GroundKind.UNKNOWN, GroundKind.OPEN))
    spots = within(marked_tiles(may_be_open, area), victim, tiles + TOWER_MARGIN_TILES)
    # Every other row and column is exact enough.
    if len(spots := spots.compress((spots["x"] | spots["y"]) % 2 == 0)):
        tower = HiddenTower(victim=victim, spots=spots.tolist(), range_tiles=tiles, tick=turn.tick)
        notes.hidden_towers = [*notes.hidden_towers, tower][-TOWERS_KEPT:]


def update_hidden_towers(turn: Turn) -> None:
    """Rule out the spots in sight and those from which a tower would be firing, and forget one that is found."""
    for each in turn.notes.hidden_towers:
        spots = as_records(each.spots)
        spots = spots.compress(~turn.view.sees(spots["x"], spots["y"]))
        unhurt = turn.finished.compress(turn.finished["hp"] == turn.finished["max_hp"])
        if turn.seconds_since(each.tick) >= QUIET_S:
            unhurt = joined(unhurt, turn.citizens)
        reach = each.range_tiles + (turn.catalogue.stats["radius"][unhurt["type"]] + TILE // 2) // TILE
        each.spots = spots.compress((squared_gaps(spots, unhurt) > reach**2).all(axis=1)).tolist()
    turn.notes.hidden_towers = [
        each
        for each in turn.notes.hidden_towers
        if each.spots and turn.seconds_since(each.tick) < turn.ai.scouting.stale_s and not is_covered(turn, each.victim)
    ]


def is_covered(turn: Turn, position: Position) -> bool:
    """Whether an enemy tower that it has seen can shoot there."""
    towers = turn.of(turn.memory.sightings, turn.catalogue.is_tower)
    towers = towers.compress((towers["finished"] != 0) & (towers["kind"] == EntityKind.BUILDING.value))
    return bool((distances(towers, position) <= turn.catalogue.range_tiles[towers["type"]] + TOWER_MARGIN_TILES).any())


def send_lookout(turn: Turn, reserve: Records) -> Records:
    """Send the soldier who sees farthest to find a hidden tower, so that it can be shot at. Returns the others."""
    for each in turn.notes.hidden_towers:
        lookout = reserve.compress(reserve["id"] == each.lookout)
        # If the last one died, the shooter may be a soldier, who would kill the next too.
        is_due = not each.lookout or turn.seconds_since(each.lookout_tick) >= turn.ai.fighting.raid_s
        if not len(lookout) and is_due and len(able := turn.of(reserve, turn.catalogue.is_soldier)):
            lookout = able.take(np.lexsort((able["hp"], turn.catalogue.stats["sight"][able["type"]]))[-1:])
            each.lookout, each.lookout_tick = int(lookout["id"][0]), turn.tick
        if len(lookout):
            if turn.is_due(turn.ai.fighting.orders_s) or each.lookout_tick == turn.tick:
                turn.go("move", lookout, each.likeliest)
            return without(reserve, lookout)
    return reserve
