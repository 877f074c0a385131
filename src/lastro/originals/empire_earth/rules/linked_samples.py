"""Generates the sample tables that objects and researches link to, and the ready-made civilisations' files."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from lastro.originals.empire_earth.rules.abilities import calamity_abilities
from lastro.originals.empire_earth.rules.civilisations import BONUS_FIELDS, civilisation_file
from lastro.originals.empire_earth.rules.constants import WORLD_ROWS
from lastro.originals.empire_earth.rules.counterparts import Counterpart, counterparts
from lastro.originals.empire_earth.rules.improvements import IMPROVED_FIELDS
from lastro.originals.empire_earth.rules.research_effects import (
    AURA_FIELDS,
    CHANGE_ATTRIBUTE,
    OPERATION_FIELDS,
    shipped_effects,
)
from lastro.originals.empire_earth.rules.traits import AURA_KEYS, HEALING, HERO_MORALE, HOUSE_MORALE, NO_CALAMITIES
from lastro.originals.empire_earth.scenarios.civilization import CivilizationPipeline
from lastro.originals.empire_earth.tables.samples import table_of
from lastro.originals.empire_earth.tables.table import DataTable

FIRST_ROW = 1
"""Row 0 is filler, as in the game."""
ART_ROW = 1
"""The event and the effect that are left for the sample art."""
CLASSIC_WORLD_ROWS = 84
AURA_SLOTS = 4
SET_SLOTS = 8
BONUSES_EACH = 12

Rows = dict[int, dict[str, Any]]


def link_tables(objects: Rows, nodes: Rows, generator: np.random.Generator) -> list[DataTable]:
    """Returns the tables, and adds the links to `objects` and `nodes`."""
    areas: Rows = {}
    upgrades: Rows = {}
    for each in counterparts("units", "buildings"):
        links = [_append(areas, _area(each, key, generator)) for key in each.parts if key in AURA_KEYS.values()]
        objects[each.place] |= {"area_effects": [*links, *[-1] * AURA_SLOTS][:AURA_SLOTS]}
        if each.family == "hero":
            objects[each.place] |= {"morale_bonus": 3}
        if each.improves:
            objects[each.place] |= {"upgrade_row": _append(upgrades, _upgrade(each, generator))}
    research_tables = _research_tables(nodes, areas, generator)
    categories = {each.place: _category(each, generator) for each in counterparts("bonus_categories")}
    world: Rows = {position: {} for position in range(CLASSIC_WORLD_ROWS)}
    world |= {position: {"int_1": generator.integers(100, 200)} for position in WORLD_ROWS.values()}
    return [
        *research_tables,
        table_of("dbareaeffect", areas),
        table_of("dbupgrade", upgrades),
        table_of("dbcalamity", _numbered(_calamity(each, generator) for each in calamity_abilities())),
        table_of("dbanimals", _numbered(_herd(each, generator) for each in counterparts("animals"))),
        table_of("dbcivilization", categories),
        table_of("dbworld", world),
    ]


def civilisation_files(generator: np.random.Generator) -> dict[str, bytes]:
    bonuses = [f"{each.name}:{bonus}" for each in counterparts("bonus_categories") for bonus in each.parts]
    return {
        civilisation_file(each): civilisation_bytes(each.name, generator.choice(bonuses, BONUSES_EACH, replace=False))
        for each in counterparts("civilisations")
    }


def civilisation_bytes(name: str, bonuses: Iterable[str]) -> bytes:
    """The `.civ` file of a civilisation with these of Epochal's bonuses."""
    rows = {each.name: each.place for each in counterparts("bonus_categories")}
    pairs = (bonus.split(":") for bonus in bonuses)
    codes = [{"row": rows[category], "number": [*BONUS_FIELDS].index(key) + 1} for category, key in pairs]
    return CivilizationPipeline().write({"name": name.encode(), "bonuses": codes, "trailing": b""})


def _research_tables(nodes: Rows, areas: Rows, generator: np.random.Generator) -> list[DataTable]:
    """Effects on citizens name a set of types, and the others one type."""
    places = {each.name: each.place for each in counterparts("units", "buildings")}
    citizens = [each.place for each in counterparts("units") if each.family == "citizen"]
    sets = _numbered([{"label": "Citizens", "objects": [*citizens, *[-1] * SET_SLOTS][:SET_SLOTS]}])
    events: Rows = {ART_ROW: {"label": "New graphics"}}
    effects: Rows = {ART_ROW: {}}
    for research in counterparts("researches"):
        rows: dict[tuple[int, str], dict[str, Any]] = {}
        for each in (each for each in shipped_effects() if each.research == research.name):
            if (each.attribute, each.type) in rows:
                continue
            place = places.get(each.type, -1)
            row = {"kind": CHANGE_ATTRIBUTE, "attribute": each.attribute}
            row |= {"unit_set": FIRST_ROW} if place in citizens else {"object": place}
            if each.stat in AURA_FIELDS:
                change: dict[str, Any] = {"area_effect": _append(areas, _area(research, AURA_KEYS[HEALING], generator))}
            else:
                change = {OPERATION_FIELDS[each.operation]: generator.integers(1, 5) / (-20 if each.job else 4)}
            rows[each.attribute, each.type] = row | change
        if rows:
            event = {"label": research.name, "effects": [_append(effects, row) for row in rows.values()]}
            nodes[research.place] |= {"on_researched": _append(events, event)}
    return [table_of("dbevents", events), table_of("dbeffects", effects), table_of("dbunitset", sets)]


def _area(each: Counterpart, key: str, generator: np.random.Generator) -> dict[str, Any]:
    kinds = {name: kind for kind, name in AURA_KEYS.items()}
    kinds["auras.morale"] = HERO_MORALE if each.family == "hero" else HOUSE_MORALE
    kind = NO_CALAMITIES if each.name == "Temple" else kinds[key]
    figures = dict(zip(("radius", "amount", "max_level"), generator.integers(2, 7, 3), strict=True))
    return {"label": f"{each.name} area", "kind": kind, **figures}


def _upgrade(each: Counterpart, generator: np.random.Generator) -> dict[str, Any]:
    row: dict[str, Any] = {"label": each.name, "max_level": 2}
    for _, stem in IMPROVED_FIELDS.values():
        row |= {f"{stem}_step": generator.integers(2, 5) / 20, f"{stem}_cost": generator.integers(1, 9) / 4}
    return row


def _calamity(each: Counterpart, generator: np.random.Generator) -> dict[str, Any]:
    power, duration_s, range_tiles = generator.integers((20, 10, 4), (100, 90, 9))
    return {"label": each.name, "power_cost": power, "duration_ms": 1000 * duration_s, "range": range_tiles}


def _herd(each: Counterpart, generator: np.random.Generator) -> dict[str, Any]:
    births = dict.fromkeys(("birth_seconds_min", "birth_seconds_max"), generator.integers(60, 600))
    return {"label": each.name, "object": each.place, "breeds": 1, "herd_min": 2, "herd_max": 6, **births}


def _category(each: Counterpart, generator: np.random.Generator) -> dict[str, Any]:
    row: dict[str, Any] = {"label": each.name, "cost_increment": generator.integers(1, 6)}
    for stem in map(BONUS_FIELDS.get, each.parts):
        row |= {f"{stem}_bonus": generator.integers(2, 7) / 20, f"{stem}_price": generator.integers(1, 12)}
    return row


def _numbered(rows: Iterable[dict[str, Any]]) -> Rows:
    return dict(enumerate(rows, FIRST_ROW))


def _append(rows: Rows, row: dict[str, Any]) -> int:
    position = max([FIRST_ROW - 1, *rows]) + 1
    rows[position] = row
    return position
