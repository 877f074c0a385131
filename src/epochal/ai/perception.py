"""Updates a computer player's memory from what is in sight."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from epochal.ai.geometry import GridWindow, Position, Records, middle, nearest, position_of, values_at
from epochal.ai.memory import CELL_TILES
from epochal.ai.turn import Turn, is_in
from epochal.sim.kernel.constants import NATURE, TICKS_PER_S
from epochal.sim.kernel.enums import EntityKind, EntityRole, Job
from epochal.sim.kernel.traits import are_in, set_of
from epochal.sim.maps.grids import Mask, label_components
from epochal.sim.view import BLOCKED, SHALLOWS

VANISH_MARGIN_TILES = 2
"""A unit that vanishes while this much ground round it is in sight has died, and has not walked away."""
UNSEEN_ID = -2


class GroundKind(IntEnum):
    """What a computer player remembers of a tile. Saves store the numbers, so add members only at the end."""

    UNKNOWN = 0
    OPEN = 1
    FARM = 2
    GATE = 3
    """Its own or a friend's, as for `WALL`. An enemy's gate or wall is a `BUILDING`."""
    WALL = 4
    BUILDING = 5
    BLOCKED = 6
    FORAGE = 7
    TREE = 8
    STONE = 9
    GOLD = 10
    IRON = 11
    SHALLOWS = 12


SITES = {
    Job.FORAGE: GroundKind.FORAGE,
    Job.WOOD: GroundKind.TREE,
    Job.STONE: GroundKind.STONE,
    Job.GOLD: GroundKind.GOLD,
    Job.IRON: GroundKind.IRON,
}
WALKABLE_GROUND = set_of(GroundKind.OPEN, GroundKind.FARM, GroundKind.GATE, GroundKind.SHALLOWS)
HOPEFUL_GROUND = WALKABLE_GROUND | set_of(GroundKind.UNKNOWN)
"""What may be walkable."""
LAND_GROUND = HOPEFUL_GROUND | set_of(GroundKind.WALL, GroundKind.BUILDING)
"""What may be walkable once any building there has fallen."""


def is_walkable(ground: NDArray[np.int8]) -> Mask:
    return are_in(ground, WALKABLE_GROUND)


def footprint(position: Position, side: int) -> GridWindow:
    x, y = (each - side // 2 for each in position)
    return slice(max(y, 0), y + side), slice(max(x, 0), x + side)


def observe(turn: Turn) -> None:
    notes = turn.notes
    _update_own_buildings(turn)
    _update_ground(turn)
    _update_sightings(turn)
    has_moved = _update_home(turn)
    if has_moved or turn.is_due(turn.ai.scouting.reach_s):
        update_reach(turn)
    if notes.epoch not in (None, turn.view.epoch):
        notes.epoch_tick = turn.tick
    notes.epoch = turn.view.epoch
    notes.ignored_until_tick = {entity: tick for entity, tick in notes.ignored_until_tick.items() if tick > turn.tick}


def mark_foundation(turn: Turn, number: int, position: Position) -> None:
    area = footprint(position, turn.catalogue.side_tiles(number))
    turn.memory.ground[area] = _ground_of(turn, number, turn.view.player)
    turn.memory.occupants[area] = UNSEEN_ID


def _ground_of(turn: Turn, number: int, player: int) -> GroundKind:
    stats = turn.catalogue.stats[number]
    role, job = int(stats["role"]), Job(stats["job"])
    if stats["kind"] == EntityKind.SITE:
        return SITES.get(job, GroundKind.BLOCKED)
    if role in (EntityRole.WALL, EntityRole.GATE) and not turn.view.enemies >> player & 1:
        return GroundKind[EntityRole(role).name]
    return GroundKind.FARM if role == EntityRole.FARM else GroundKind.BUILDING


def _update_own_buildings(turn: Turn) -> None:
    """Record its own new and lost buildings. Sight alone would miss a loss, as a building's vision goes with it."""
    memory, before, now = turn.memory, turn.memory.buildings, turn.buildings
    for lost in before.compress(~is_in(before["id"], now["id"])):
        area = footprint(position_of(lost), turn.catalogue.side_tiles(lost["type"]))
        memory.ground[area], memory.occupants[area] = GroundKind.OPEN, 0
    for new in now.compress(~is_in(now["id"], before["id"])):
        mark_foundation(turn, new["type"], position_of(new))
    memory.buildings = now


def _update_ground(turn: Turn) -> None:
    memory = turn.memory
    x, y, occupants = turn.view.ground()
    memory.seen_ticks[y // CELL_TILES, x // CELL_TILES] = turn.tick + 1
    changed = (memory.occupants[y, x] != occupants) | (memory.ground[y, x] == GroundKind.UNKNOWN.value)
    if not changed.any():
        return
    x, y, occupants = x[changed], y[changed], occupants[changed]
    memory.occupants[y, x] = occupants
    ground = np.select(
        [occupants == BLOCKED, occupants == SHALLOWS], [GroundKind.BLOCKED, GroundKind.SHALLOWS], GroundKind.OPEN
    )
    records = turn.view.occupants(x, y)
    for number, player in set(records[["type", "player"]].tolist()) - {(0, NATURE)}:
        ground[(records["type"] == number) & (records["player"] == player)] = _ground_of(turn, number, player)
    memory.ground[y, x] = ground


def _update_sightings(turn: Turn) -> None:
    seen = turn.in_sight.compress((turn.view.enemies | 1 << NATURE) >> turn.in_sight["player"] & 1)
    old = turn.memory.sightings.compress(~is_in(turn.memory.sightings["id"], seen["id"]))
    is_missing = turn.view.sees(old["x"], old["y"])
    is_unit = (old["kind"] == EntityKind.UNIT) & (old["player"] != NATURE)
    is_forgotten = is_unit & (turn.tick - old["tick"] > turn.ai.scouting.forget_s * TICKS_PER_S)
    is_gone = is_missing & ~is_unit
    vanished = np.flatnonzero(is_missing & is_unit & (turn.tick - old["tick"] <= turn.level.think_s * TICKS_PER_S))
    if len(vanished):
        is_gone[vanished] = _sees_round(turn, old.take(vanished))
    turn.memory.sightings = np.concatenate([old.compress(~(is_gone | is_forgotten)), seen])


def _sees_round(turn: Turn, records: Records) -> Mask:
    (width, height), steps = turn.view.size, np.array([-VANISH_MARGIN_TILES, VANISH_MARGIN_TILES, 0, 0])[:, None]
    x, y = (records["x"] + steps).clip(0, width - 1), (records["y"] + steps[::-1]).clip(0, height - 1)
    return np.asarray(turn.view.sees(x, y).all(axis=0))


def _update_home(turn: Turn) -> bool:
    """Set home to its main town or, with no town, to the middle of its entities. Returns whether home has moved."""
    towns = turn.of_role(turn.finished, EntityRole.TOWN)
    capitals = towns.compress(turn.catalogue.advances[towns["type"]])
    before = turn.notes.home
    if len(choices := capitals if len(capitals) else towns):
        turn.notes.home = position_of(nearest(choices, before)[0] if before else choices[0])
    elif len(turn.citizens) or not before:
        turn.notes.home = middle(turn.citizens if len(turn.citizens) else turn.own)
    return turn.notes.home != before


def update_reach(turn: Turn) -> None:
    """Set `memory.reach` to the connected known ground on which most of its citizens stand."""
    walkers = turn.citizens if len(turn.citizens) else turn.own.compress(turn.own["kind"] == EntityKind.UNIT)
    labels = label_components(is_walkable(turn.memory.ground))
    counts = np.bincount(values_at(labels, walkers), minlength=2)
    turn.memory.reach = labels == counts[1:].argmax() + 1
