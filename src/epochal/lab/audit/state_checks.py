"""The `ground` and `ranges` invariants: each entity stands on valid tiles, and every number is in range."""

from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from epochal.lab.audit.descriptions import describe
from epochal.sim.kernel.constants import OWNERS, SLOTS, TILE
from epochal.sim.kernel.enums import EntityKind, EntityRole, Posture
from epochal.sim.kernel.records import as_array
from epochal.sim.kernel.traits import RESOURCE_KINDS, are_in
from epochal.sim.state import Columns, GameState


def check_ground(state: GameState) -> Iterator[str]:
    used, (width, height) = state.used, state.size
    exists, is_square = used["id"] != 0, (used["kind"] == EntityKind.BUILDING) | (used["kind"] == EntityKind.SITE)
    x, y, half = used["x"], used["y"], used["radius"] * is_square
    is_off = (np.minimum(x, y) < half) | (x + np.maximum(half, 1) > width * TILE)
    is_off |= y + np.maximum(half, 1) > height * TILE
    yield from _report_first(state, {"is off the map": is_off})
    occupants, tiles = state.grid(state.world.occupant), (y // TILE % height, x // TILE % width)
    covered = np.bincount(occupants.ravel() % SLOTS, minlength=len(used))[: len(used)]
    under = occupants[tiles] % SLOTS
    # Check both the tile's flags and its occupant, in case they disagree.
    is_closed = (state.grid(state.world.open_to)[tiles] >> used["player"]) & 1 == 0
    role_under = _stat(state, "role")[under]
    is_closed |= (under != 0) & (role_under != EntityRole.FARM) & (role_under != EntityRole.GATE)
    is_misaligned = ((x - half) % TILE != 0) | ((y - half) % TILE != 0) | (used["posture"] != Posture.FIXED)
    faults = {
        "stands inside an obstacle": exists & ~is_square & is_closed,
        "has been pushed off its tiles": is_square & (is_misaligned | (occupants[tiles] != used["id"])),
        "does not occupy exactly the tiles under it": exists & (covered != (2 * half // TILE) ** 2),
    }
    yield from _report_first(state, faults)
    if covered[exists].sum() != np.count_nonzero(occupants):
        yield "a removed entity still occupies a tile"


def check_ranges(state: GameState) -> Iterator[str]:
    used = state.used
    if any(state.entities[:1].tobytes()):
        yield "the null entity in slot 0 has been written to"
    is_alive = (used["id"] != 0) & (used["kind"] != EntityKind.CARCASS)
    load_max = as_array(state.world.rules)["jobs"]["load"][used["player"], used["load_job"]]
    claims = used["claim"][used["id"][used["claim"] % SLOTS] == used["claim"]] % SLOTS
    workers_max = _stat(state, "workers_max")
    faults = {
        "has hit points out of range": (used["hp"] < is_alive) | (used["hp"] > used["max_hp"]),
        "has different maximum hit points than its type": used["max_hp"] != _stat(state, "max_hp"),
        "has too little left to exist": used["amount"] < are_in(used["kind"], RESOURCE_KINDS),
        "has a load out of range": (used["load"] < 0) | (used["load"] > load_max),
        "contains too many citizens": used["populated"] > _stat(state, "populated_max"),
        "has too many workers": (workers_max > 0) & (used["workers"] > workers_max),
        "miscounts its workers": (used["id"] != 0) & (used["workers"] != np.bincount(claims, minlength=len(used))),
    }
    yield from _report_first(state, faults)
    yield from _check_counters(state)


def _check_counters(state: GameState) -> Iterator[str]:
    used, players, role = state.used, as_array(state.world.players), _stat(state, "role")
    is_unit, is_wall = used["kind"] == EntityKind.UNIT, np.isin(role, (EntityRole.WALL, EntityRole.GATE))
    shares = {
        "units": is_unit,
        "population": is_unit * _stat(state, "population"),
        "holdings": is_unit | ((used["kind"] == EntityKind.BUILDING) & ~is_wall & (role != EntityRole.FARM)),
    }
    for counter, share in shares.items():
        counted = np.bincount(used["player"], share, OWNERS)
        for player in np.flatnonzero(players[counter] != counted).tolist():
            name = state.python_state.players[player].name or "nature"
            yield f"{name}'s count of {counter} is {players[counter][player]}, but there are {counted[player]:.0f}"
    if players["stock"].min() < 0:
        yield f"a stock has fallen to {players['stock'].min()}"
    for counter, total in (("wall_count", is_wall.sum()), ("queued_count", used["queued_count"].sum())):
        if getattr(state.counters, counter) != total:
            yield f"the {counter} is {getattr(state.counters, counter)}, but there are {total}"


def _stat(state: GameState, field: str) -> Columns:
    """Returns one of the `TypeStats`, for each used slot."""
    return np.asarray(state.type_stats[field][state.used["player"], state.used["type"]])


def _report_first(state: GameState, faults: Mapping[str, NDArray[np.bool_]]) -> Iterator[str]:
    for fault, has_it in faults.items():
        if has_it.any():
            yield f"{describe(state, int(state.used['id'][has_it][0]))} {fault}"
