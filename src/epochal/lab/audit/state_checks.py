"""The `ground`, `cargo` and `ranges` invariants: each entity is somewhere valid, and every number is in range."""

from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from epochal.lab.audit.descriptions import describe
from epochal.sim.abilities.absence import absent_ids
from epochal.sim.ground_rules import WET
from epochal.sim.kernel.constants import OWNERS, SLOTS, TILE
from epochal.sim.kernel.enums import EntityKind, EntityRole, Layer, MovementClass, Posture, TerrainKind
from epochal.sim.kernel.records import as_array
from epochal.sim.kernel.traits import RESOURCE_KINDS, Trait, are_in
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
    is_on_map, movement = exists & (used["layer"] != Layer.OFF_MAP), _stat(state, "movement")
    is_body, terrain = is_on_map & ~is_square, state.grid(state.world.terrain)[tiles]
    # Check the tile's flags, its terrain and its occupant, in case they disagree.
    is_closed = ~are_in(used["mover"], state.grid(state.world.open_to)[tiles])
    under = occupants[tiles] % SLOTS
    is_passable = are_in(Trait.PASSABLE, _stat(state, "traits")[under]) | (
        _stat(state, "role")[under] == EntityRole.GATE
    )
    is_passable |= (movement == MovementClass.WOODLAND) & are_in(Trait.FOREST, _stat(state, "traits")[under])
    is_closed |= (under != 0) & ~is_passable & (movement != MovementClass.AIR)
    is_walker = (movement == MovementClass.LAND) | (movement == MovementClass.WOODLAND)
    is_misaligned = ((x - half) % TILE != 0) | ((y - half) % TILE != 0) | (used["posture"] != Posture.FIXED)
    area = (2 * half // TILE) ** 2 + state.used_column("gate_before") + state.used_column("gate_after")
    faults = {
        "is a ship on land": is_body & (movement == MovementClass.SEA) & ~are_in(terrain, WET),
        "is a walker in deep water": is_body & is_walker & (terrain == TerrainKind.WATER),
        "stands inside an obstacle": is_body & is_closed,
        "has been pushed off its tiles": is_square & (is_misaligned | (is_on_map & (occupants[tiles] != used["id"]))),
        "does not occupy exactly the tiles under it": exists & (covered != area * is_on_map),
    }
    yield from _report_first(state, faults)
    if covered[exists].sum() != np.count_nonzero(occupants):
        yield "a removed entity still occupies a tile"


def check_cargo(state: GameState) -> Iterator[str]:
    """Every passenger is in exactly one carrier, which is its own player's and has the places."""
    used, carriers = state.used, state.used_column("carrier")
    is_inside = (used["kind"] == EntityKind.UNIT) & (used["layer"] == Layer.OFF_MAP)
    has_carrier = (carriers != 0) & (state.column("id", carriers) == carriers)
    is_absent = np.isin(used["id"], absent_ids(state))
    taken = np.bincount(carriers % SLOTS, state.used_column("places"), len(used))[: len(used)]
    is_suitable = state.stat("carrier_kind", carriers) & _stat(state, "boards") != 0
    faults = {
        "is off the map, and in no carrier": is_inside & ~has_carrier & ~is_absent,
        "is in a time warp, and on the map": is_absent & ~is_inside,
        "flies from a base that is in a time warp": has_carrier & ~is_inside & is_absent[carriers % SLOTS],
        "belongs to a carrier that is gone": (carriers != 0) & ~has_carrier,
        "is both in a carrier and on the map": has_carrier & ~is_inside & (used["posture"] != Posture.FLYING),
        "is inside, and still updated": is_inside & (as_array(state.world.awake)[: len(used)] != 0),
        "is in a carrier that does not take it": has_carrier & ~is_suitable,
        "is in another player's carrier": has_carrier & (state.column("player", carriers) != used["player"]),
        "miscounts its passengers": state.used_column("places_used") != taken,
    }
    yield from _report_first(state, faults)


def check_ranges(state: GameState) -> Iterator[str]:
    used, column = state.used, state.used_column
    if any(any(table[:1].tobytes()) for table in (state.entities, *state.side_tables.values())):
        yield "the null entity in slot 0 has been written to"
    is_alive = (used["id"] != 0) & (used["kind"] != EntityKind.CARCASS)
    load_max = as_array(state.world.constants.jobs)["load"][column("load_job")]
    claims = column("claim")[used["id"][column("claim") % SLOTS] == column("claim")] % SLOTS
    actives = state.python_state.active_abilities
    workers, workers_max = column("workers"), _stat(state, "workers_max")
    faults = {
        "has hit points out of range": (used["hp"] < is_alive) | (used["hp"] > used["max_hp"]),
        "has different maximum hit points than its type": used["max_hp"] != _stat(state, "max_hp"),
        "has too little left to exist": column("amount") < are_in(used["kind"], RESOURCE_KINDS),
        "has power out of range": (column("power") < 0) | (column("power") > _stat(state, "power_max")),
        "has an infection that has ended": ~np.isin(column("infection"), [0, *(each.id for each in actives)]),
        "has a load out of range": (column("load") < 0) | (column("load") > load_max),
        "contains too many citizens": column("populated") > _stat(state, "populated_max"),
        "has too many passengers": column("places_used") > _stat(state, "places"),
        "has too many workers": (workers_max > 0) & (workers > workers_max),
        "miscounts its workers": (used["id"] != 0) & (workers != np.bincount(claims, minlength=len(used))),
    }
    yield from _report_first(state, faults)
    yield from _check_counters(state)


def _check_counters(state: GameState) -> Iterator[str]:
    used, players, role = state.used, as_array(state.world.players), _stat(state, "role")
    is_unit, is_wall = used["kind"] == EntityKind.UNIT, np.isin(role, (EntityRole.WALL, EntityRole.GATE))
    is_standing = (used["kind"] == EntityKind.BUILDING) & (used["layer"] != Layer.OFF_MAP)
    is_wall &= is_standing
    is_inside = is_unit & (used["layer"] == Layer.OFF_MAP)
    is_sheltered = is_inside & state.have_trait(state.used_column("carrier"), Trait.HIDES_POPULATION)
    shares = {
        "units": is_unit,
        "population": (is_unit & ~is_sheltered) * _stat(state, "population"),
        "holdings": is_unit | (is_standing & ~is_wall & (role != EntityRole.FARM)),
    }
    for counter, share in shares.items():
        counted = np.bincount(used["player"], share, OWNERS)
        for player in np.flatnonzero(players[counter] != counted).tolist():
            name = state.python_state.players[player].name or "nature"
            yield f"{name}'s count of {counter} is {players[counter][player]}, but there are {counted[player]:.0f}"
    is_wonder = (role == EntityRole.WONDER) & used["finished"]
    for player, info in enumerate(state.python_state.players[1:], 1):
        if len(info.wonders) != (count := np.count_nonzero(is_wonder & (used["player"] == player))):
            yield f"{info.name} is credited with {len(info.wonders)} wonders, but has {count}"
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
