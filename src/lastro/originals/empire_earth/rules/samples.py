"""Generates sample tables of the classic edition, with the published positions and labels and random numbers."""

from itertools import count
from typing import Any

import numpy as np

from lastro.originals.empire_earth.rules.abilities import CONVERSIONS
from lastro.originals.empire_earth.rules.constants import VARIANT_FIELDS
from lastro.originals.empire_earth.rules.counterparts import (
    COUNTERS,
    JOBS,
    RESOURCES,
    STOCKS,
    TYPE_SECTIONS,
    VARIANTS,
    WEAPONS,
    Counterpart,
    counterparts,
)
from lastro.originals.empire_earth.rules.linked_samples import Rows, civilisation_files, link_tables
from lastro.originals.empire_earth.rules.traits import PART_FIELDS
from lastro.originals.empire_earth.tables.samples import as_files, table_of
from lastro.originals.empire_earth.tables.table import DataTable

OBJECT_ROWS = 724
TECH_ROWS = 4426
FAMILY_ROWS = 60
IDS_PER_EPOCH = 1000
NEVER_EXPIRES = 14
DECORATIONS = 450


def samples(generator: np.random.Generator, *, is_full: bool) -> dict[str, bytes]:
    return as_files(sample_tables(generator, is_full=is_full)) | civilisation_files(generator)


def sample_tables(generator: np.random.Generator, *, is_full: bool) -> list[DataTable]:
    objects = {each.place: _object(each, generator) for each in counterparts(*TYPE_SECTIONS)}
    nodes = {each.place: _node(each, generator, _epoch_of(each.place)) for each in counterparts("researches")}
    for number, each in enumerate(counterparts("units", "buildings")):
        epoch = 0 if each.section == "buildings" else number // 10 % len(counterparts("epochs"))
        node_id = next(free for free in count(_first_id(epoch)) if free not in nodes)
        nodes[node_id] = _node(each, generator, epoch) | {"kind": 1, "object": each.place}
        objects[each.place]["own_tech"] = node_id
    linked = link_tables(objects, nodes, generator)
    free_positions = [position for position in range(OBJECT_ROWS) if position not in objects]
    for position in free_positions[: DECORATIONS if is_full else 3]:
        objects[position] = {"label": f"Decoration {position}", "hit_points": 1}
    stocks = [{"label": name, **_random_fields(generator, RESOURCES, 2000)} for name in ("none", *STOCKS)]
    variants = [{"label": name} | dict.fromkeys(VARIANT_FIELDS.values(), 1 + i / 2) for i, name in enumerate(VARIANTS)]
    return [
        table_of("dbobjects", objects, OBJECT_ROWS if is_full else max(objects) + 1),
        _tech_tree(nodes, generator, is_full),
        table_of("dbfamily", _families(generator), FAMILY_ROWS),
        table_of("dbweapontohit", dict(enumerate(map(_weapon, WEAPONS)))),
        table_of("dbstartingresources", dict(enumerate(stocks))),
        table_of("dbgamevariant", dict(enumerate(variants))),
        *linked,
    ]


def _object(each: Counterpart, generator: np.random.Generator) -> dict[str, Any]:
    positions = _positions("families")
    row = {
        "label": each.label or each.name,
        "family": positions.get(each.family, 1),
        "hit_points": generator.integers(20, 400) * (10 if each.section == "buildings" else 1),
        "sight": generator.integers(3, 9),
        "speed": generator.integers(4, 12) / 10 if each.section in ("units", "animals") else 0,
        "cargo_size": 1,
        "footprint_tiles": 1 if each.family in ("walls", "towers") else 2,
        "resource_amount": generator.integers(100, 900),
    }
    if each.section in ("units", "buildings"):
        row |= {"conversion_resistance": generator.integers(5, 11) / 10}
        row |= {PART_FIELDS[key]: generator.integers(1, 6) for key in each.parts if key in PART_FIELDS}
    if each.path in CONVERSIONS:
        row |= {"conversion_rate": 60, "conversion_ms": 3000, "reload_seconds": 20}
    if each.path == "units.Fishing Raft":
        row |= {"carry_amount": 25}
    if "cast_range_tiles" in each.parts:
        row |= {"power": 120, "power_regeneration": 2}
    if each.attack_type:
        row |= {
            "attack": generator.integers(4, 60),
            "weapon_class": WEAPONS.index(each.weapon),
            "attack_column": _positions("attack_types")[each.attack_type],
            "reload_seconds": generator.integers(1, 6),
            "max_range": generator.integers(1, 12) / 2,
        }
    if each.family == "citizen":
        row |= {"carry_amount": 12, **{f"gather_time_{job}": 100 * generator.integers(30, 90) for job in JOBS}}
    return row


def _node(each: Counterpart, generator: np.random.Generator, epoch: int) -> dict[str, Any]:
    return {
        "label": each.label,
        "first_epoch": epoch,
        "last_epoch": NEVER_EXPIRES,
        "prerequisites": [_positions("researches").get(each.requires, -1), -1, -1, -1],
        "sources": [(_positions("buildings") | _positions("units"))[name] for name in each.made_at],
        **_price(generator, 200),
    }


def _tech_tree(nodes: Rows, generator: np.random.Generator, is_full: bool) -> DataTable:
    epochs = counterparts("epochs")
    block_rows = [2 + max(key % IDS_PER_EPOCH for key in nodes if _epoch_of(key) == each.place) for each in epochs]
    if is_full:
        block_rows = [len(part) for part in np.array_split(range(TECH_ROWS), len(epochs))]
    rows: Rows = {}
    for epoch in epochs:
        head, first_id = sum(block_rows[: epoch.place]), _first_id(epoch.place)
        rows[head] = {"label": epoch.name, "id": epoch.place, "kind": 2, "first_node_id": first_id}
        rows[head] |= {"buildings_to_advance": 2, **_price(generator, 2000)}
        own = {key: node for key, node in nodes.items() if _epoch_of(key) == epoch.place}
        rows |= {head + 1 + key - first_id: node | {"id": key} for key, node in own.items()}
    tree = table_of("dbtechtree", rows, sum(block_rows))
    tree.epoch_rows = block_rows
    return tree


def _families(generator: np.random.Generator) -> Rows:
    labels = {each.place: each.label for each in counterparts("families")}
    return {
        position: {
            "label": labels.get(position, f"Family {position}"),
            "percent": generator.choice([50, *[100] * 8, 200], 68),
        }
        for position in range(FAMILY_ROWS)
    }


def _weapon(target: str) -> dict[str, Any]:
    return {"label": target, **{f"from_{each}": 140 if COUNTERS.get(target) == each else 100 for each in WEAPONS}}


def _price(generator: np.random.Generator, most: int) -> dict[str, Any]:
    return {
        "build_time": 1000 * generator.integers(10, 150),
        **_random_fields(generator, ("cost_food", "cost_gold"), most),
    }


def _random_fields(generator: np.random.Generator, fields: tuple[str, ...], most: int) -> dict[str, Any]:
    return {field: 5 * generator.integers(1, most // 5) for field in fields}


def _positions(section: str) -> dict[str, int]:
    return {each.name: each.place for each in counterparts(section)}


def _first_id(epoch: int) -> int:
    return (epoch + 1) * IDS_PER_EPOCH


def _epoch_of(node_id: int) -> int:
    return node_id // IDS_PER_EPOCH - 1
