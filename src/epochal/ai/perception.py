"""Updates a computer player's memory from what is in sight."""

import numpy as np

from epochal.ai.geometry import Position, Records, middle, nearest, position_of, values_at
from epochal.ai.ground import BARE_GROUND, SITES, GroundKind, footprint, is_walkable
from epochal.ai.memory import CELL_TILES
from epochal.ai.sightings import update_sightings
from epochal.ai.turn import Turn, without
from epochal.sim.kernel.constants import NATURE
from epochal.sim.kernel.enums import EntityKind, EntityRole, Job
from epochal.sim.maps.grids import label_components

UNSEEN_ID = -2


def observe(turn: Turn) -> None:
    notes = turn.notes
    lost_buildings = _update_own_buildings(turn)
    _update_ground(turn)
    update_sightings(turn, lost_buildings)
    has_moved = _update_home(turn)
    if has_moved or turn.is_due(turn.ai.scouting.reach_s):
        update_reach(turn)
    if notes.epoch not in (None, turn.view.epoch):
        notes.epoch_tick = turn.tick
    notes.epoch = turn.view.epoch
    notes.most_citizens = max(notes.most_citizens, len(turn.citizens))
    notes.ignored_until_tick = {entity: tick for entity, tick in notes.ignored_until_tick.items() if tick > turn.tick}


def mark_foundation(turn: Turn, number: int, position: Position) -> None:
    area = footprint(position, turn.catalogue.side_tiles(number))
    turn.memory.ground[area] = _ground_of(turn, number, turn.view.player)
    turn.memory.occupants[area] = UNSEEN_ID


def _ground_of(turn: Turn, number: int, player: int) -> GroundKind:
    stats = turn.catalogue.stats[number]
    role, job = int(stats["role"]), Job(stats["job"])
    if stats["kind"] == EntityKind.SITE:
        return GroundKind.FISH if job == Job.FISH else SITES.get(job, GroundKind.BLOCKED)
    if role in (EntityRole.WALL, EntityRole.GATE) and not turn.view.enemies >> player & 1:
        return GroundKind[EntityRole(role).name]
    return GroundKind.FARM if role == EntityRole.FARM else GroundKind.BUILDING


def _update_own_buildings(turn: Turn) -> Records:
    """Record its own new and lost buildings, and return the lost ones.

    Sight alone would miss a loss, as a building's vision goes with it.
    """
    memory, before, now = turn.memory, turn.memory.buildings, turn.buildings
    memory.buildings = now
    if np.array_equal(before["id"], now["id"]):
        return now[:0]
    lost = without(before, now)
    for each in lost:
        area = footprint(position_of(each), turn.catalogue.side_tiles(each["type"]))
        memory.ground[area], memory.occupants[area] = GroundKind.OPEN, 0
    for new in without(now, before):
        mark_foundation(turn, new["type"], position_of(new))
    return lost


def _update_ground(turn: Turn) -> None:
    memory = turn.memory
    x, y, occupants = turn.view.ground(with_home=turn.notes.home is None)
    memory.seen_ticks[y // CELL_TILES, x // CELL_TILES] = turn.tick + 1
    changed = (memory.occupants[y, x] != occupants) | (memory.ground[y, x] == GroundKind.UNKNOWN.value)
    if not changed.any():
        return
    x, y, occupants = x[changed], y[changed], occupants[changed]
    memory.occupants[y, x] = occupants
    ground = np.full(len(x), GroundKind.OPEN.value, np.int8)
    for occupant, kind in BARE_GROUND.items():
        ground[occupants == occupant] = kind
    records = turn.view.occupants(x, y)
    for number, player in set(records[["type", "player"]].tolist()) - {(0, NATURE)}:
        ground[(records["type"] == number) & (records["player"] == player)] = _ground_of(turn, number, player)
    memory.ground[y, x] = ground


def _update_home(turn: Turn) -> bool:
    """Set home to its main town or, with no town, to the middle of its entities. Returns whether home has moved.

    A town that enemy towers can shoot at is the last choice.
    """
    towns, before = turn.towns.compress(turn.towns["finished"] != 0), turn.notes.home
    if before is None:
        turn.notes.home = middle(turn.own)
    if len(clear := turn.beyond_towers(towns)):
        towns = clear
    capitals = turn.of(towns, turn.catalogue.advances)
    if len(choices := capitals if len(capitals) else towns):
        turn.notes.home = position_of(nearest(choices, before)[0] if before else choices[0])
    elif len(turn.citizens):
        turn.notes.home = middle(turn.citizens)
    return turn.notes.home != before


def update_reach(turn: Turn) -> None:
    """Set `memory.reach` to the connected known ground on which most of its citizens stand."""
    walkers = turn.citizens if len(turn.citizens) else turn.own.compress(turn.own["kind"] == EntityKind.UNIT)
    labels = label_components(is_walkable(turn.memory.ground))
    counts = np.bincount(values_at(labels, walkers), minlength=2)
    turn.memory.reach = labels == counts[1:].argmax() + 1
