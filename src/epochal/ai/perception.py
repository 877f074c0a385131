"""Brings the memory up to date with what is in sight. Everything else that a computer player knows comes from here."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from epochal.ai.geometry import Place, Things, Window, at, middle, nearest, place_of
from epochal.ai.memory import CELL_TILES
from epochal.ai.turn import Turn, among
from epochal.sim.kernel.constants import NATURE, TICKS_PER_S
from epochal.sim.kernel.enums import Job, Kind, Role
from epochal.sim.maps.grids import Mask, patches
from epochal.sim.view import BLOCKED

SLIP_TILES = 2
"""A unit that vanishes with this much ground in sight round it has died, and not walked off."""
UNSEEN_ID = -2


class Ground(IntEnum):
    """Saves hold the numbers, so only add at the end."""

    UNKNOWN = 0
    OPEN = 1
    FARM = 2
    GATE = 3
    """Its own or a friend's, like `WALL`. An enemy's is a `BUILDING`."""
    WALL = 4
    BUILDING = 5
    BLOCKED = 6
    FORAGE = 7
    TREE = 8
    STONE = 9
    GOLD = 10
    IRON = 11


SITES = {
    Job.FORAGE: Ground.FORAGE,
    Job.WOOD: Ground.TREE,
    Job.STONE: Ground.STONE,
    Job.GOLD: Ground.GOLD,
    Job.IRON: Ground.IRON,
}


def is_walkable(ground: NDArray[np.int8]) -> Mask:
    return (ground >= Ground.OPEN.value) & (ground <= Ground.GATE.value)


def footprint(place: Place, side: int) -> Window:
    x, y = (each - side // 2 for each in place)
    return slice(max(y, 0), y + side), slice(max(x, 0), x + side)


def observe(turn: Turn) -> None:
    notes = turn.notes
    _chart_own_buildings(turn)
    _chart_ground(turn)
    _note_sightings(turn)
    has_moved = _settle_home(turn)
    if has_moved or turn.is_due(turn.ai.scouting.reach_s):
        find_reach(turn)
    if notes.epoch not in (None, turn.view.epoch):
        notes.epoch_tick = turn.tick
    notes.epoch = turn.view.epoch
    notes.shunned = {thing: tick for thing, tick in notes.shunned.items() if tick > turn.tick}


def mark_foundation(turn: Turn, number: int, place: Place) -> None:
    area = footprint(place, turn.catalogue.side_tiles(number))
    turn.memory.ground[area] = _ground_of(turn, number, turn.view.player)
    turn.memory.occupants[area] = UNSEEN_ID


def _ground_of(turn: Turn, number: int, player: int) -> Ground:
    stats = turn.catalogue.stats[number]
    role, job = int(stats["role"]), Job(stats["job"])
    if stats["kind"] == Kind.SITE:
        return SITES.get(job, Ground.BLOCKED)
    if role in (Role.WALL, Role.GATE) and not turn.view.enemies >> player & 1:
        return Ground[Role(role).name]
    return Ground.FARM if role == Role.FARM else Ground.BUILDING


def _chart_own_buildings(turn: Turn) -> None:
    """A player knows of these without seeing them, and one that falls takes its sight with it."""
    memory, before, now = turn.memory, turn.memory.buildings, turn.buildings
    for lost in before.compress(~among(before["id"], now["id"])):
        area = footprint(place_of(lost), turn.catalogue.side_tiles(lost["type"]))
        memory.ground[area], memory.occupants[area] = Ground.OPEN, 0
    for new in now.compress(~among(now["id"], before["id"])):
        mark_foundation(turn, new["type"], place_of(new))
    memory.buildings = now


def _chart_ground(turn: Turn) -> None:
    memory = turn.memory
    x, y, occupants = turn.view.ground()
    memory.seen_ticks[y // CELL_TILES, x // CELL_TILES] = turn.tick + 1
    changed = (memory.occupants[y, x] != occupants) | (memory.ground[y, x] == Ground.UNKNOWN.value)
    if not changed.any():
        return
    x, y, occupants = x[changed], y[changed], occupants[changed]
    memory.occupants[y, x] = occupants
    ground = np.where(occupants == BLOCKED, Ground.BLOCKED, Ground.OPEN)
    things = turn.view.occupants(x, y)
    for number, player in set(things[["type", "player"]].tolist()) - {(0, NATURE)}:
        ground[(things["type"] == number) & (things["player"] == player)] = _ground_of(turn, number, player)
    memory.ground[y, x] = ground


def _note_sightings(turn: Turn) -> None:
    seen = turn.in_sight.compress((turn.view.enemies | 1 << NATURE) >> turn.in_sight["player"] & 1)
    old = turn.memory.sightings.compress(~among(turn.memory.sightings["id"], seen["id"]))
    is_missing = turn.view.sees(old["x"], old["y"])
    is_unit = (old["kind"] == Kind.UNIT) & (old["player"] != NATURE)
    is_forgotten = is_unit & (turn.tick - old["tick"] > turn.ai.scouting.forget_s * TICKS_PER_S)
    is_gone = is_missing & ~is_unit
    vanished = np.flatnonzero(is_missing & is_unit & (turn.tick - old["tick"] <= turn.level.think_s * TICKS_PER_S))
    if len(vanished):
        is_gone[vanished] = _sees_round(turn, old.take(vanished))
    turn.memory.sightings = np.concatenate([old.compress(~(is_gone | is_forgotten)), seen])


def _sees_round(turn: Turn, things: Things) -> Mask:
    (width, height), steps = turn.view.size, np.array([-SLIP_TILES, SLIP_TILES, 0, 0])[:, None]
    x, y = (things["x"] + steps).clip(0, width - 1), (things["y"] + steps[::-1]).clip(0, height - 1)
    return np.asarray(turn.view.sees(x, y).all(axis=0))


def _settle_home(turn: Turn) -> bool:
    """Home is the town that matters most. With none, it is where the player's things are."""
    towns = turn.of_role(turn.finished, Role.TOWN)
    capitals = towns.compress(turn.catalogue.advances[towns["type"]])
    before = turn.notes.home
    if len(choices := capitals if len(capitals) else towns):
        turn.notes.home = place_of(nearest(choices, before)[0] if before else choices[0])
    elif len(turn.citizens) or not before:
        turn.notes.home = middle(turn.citizens if len(turn.citizens) else turn.own)
    return turn.notes.home != before


def find_reach(turn: Turn) -> None:
    """The patch of known ground on which most of its citizens stand."""
    walkers = turn.citizens if len(turn.citizens) else turn.own.compress(turn.own["kind"] == Kind.UNIT)
    labels = patches(is_walkable(turn.memory.ground))
    counts = np.bincount(at(labels, walkers), minlength=2)
    turn.memory.reach = labels == counts[1:].argmax() + 1
