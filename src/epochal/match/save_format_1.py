"""Converts a save of format 1 as it is read."""

from typing import Any

import numpy as np

from epochal.data.format_1 import convert_saved_rules
from epochal.data.load import as_tree, load_rules
from epochal.sim.kernel.constants import TILE
from epochal.sim.kernel.entity import Cargo, Caster, Entity, Flight, Infection, Site, Status, Work
from epochal.sim.kernel.enums import EntityKind, Layer, TerrainKind
from epochal.sim.kernel.records import Record
from epochal.sim.kernel.traits import MOBILE_KINDS, are_in
from epochal.sim.kernel.world import Counters, PlayerRecord
from epochal.sim.snapshot.arrays import copy_fields, digest
from epochal.sim.state import Columns

TERRAIN_SHIFT = 10
"""Format 1 kept the terrain in these upper bits of `open_to`. Blocked ground was land that was closed to nature."""


def convert_save(header: dict[str, Any], arrays: dict[str, Columns]) -> None:
    if digest(arrays.values()) != header.pop("checksum"):
        raise ValueError("its state does not match its checksum")
    convert_saved_rules(header["rules"], as_tree(load_rules()))
    header["simulation"] = 1
    old_counters = arrays["counters"]
    arrays["counters"] = _converted(Counters, old_counters)
    arrays["counters"]["random_key"] = old_counters["random_state"]
    open_to, occupant = arrays.pop("open_to"), arrays.pop("occupant")
    terrain = open_to >> TERRAIN_SHIFT
    arrays["terrain"] = np.where((terrain == 0) & (open_to & 1 == 0) & (occupant == 0), TerrainKind.BLOCKED, terrain)
    _convert_players(header, arrays)
    _split_entities(header, arrays)


def _convert_players(header: dict[str, Any], arrays: dict[str, Columns]) -> None:
    """A team shared the sight of its first player."""
    old, count = arrays["players"], len(header["books"]["players"])
    arrays |= {f"sight_{each}": arrays[f"sight_{old['side'][each]}"] for each in range(1, count)}
    arrays["players"] = _converted(PlayerRecord, old)
    arrays["players"]["sees_with"] = old["friends"]


def _split_entities(header: dict[str, Any], arrays: dict[str, Columns]) -> None:
    """One record had all the fields, and every foundation was begun. A building on explored ground counts as seen."""
    old = arrays["entities"]
    tables = {"entities": Entity, "work": Work, "sites": Site, "cargo": Cargo, "flights": Flight, "statuses": Status}
    tables |= {"casters": Caster, "infections": Infection}
    arrays |= {name: _converted(each, old) for name, each in tables.items()}
    arrays["entities"]["layer"] = are_in(old["kind"], MOBILE_KINDS) * Layer.GROUND
    is_building = old["kind"] == EntityKind.BUILDING
    rows, columns = old["y"][is_building] // TILE, old["x"][is_building] // TILE
    for player in range(1, len(header["books"]["players"])):
        is_explored = arrays[f"sight_{player}"][rows, columns] > 0
        arrays["sites"]["seen_by"][is_building] |= is_explored.astype(np.int16) << player


def _converted(record: type[Record], old: Columns) -> Columns:
    new = np.zeros(len(old), np.dtype(record))
    if shared := [name for name in new.dtype.names or () if name in (old.dtype.names or ())]:
        copy_fields(new, old[shared])
    return new
