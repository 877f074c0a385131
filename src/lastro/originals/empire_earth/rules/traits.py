"""Reads what only some types have: power, cloaks, healing, cargo, flight and auras."""

import math
from collections.abc import Iterator
from dataclasses import replace

from lastro.originals.empire_earth.rules.counterparts import Counterpart
from lastro.originals.empire_earth.rules.matching import LinkedTables
from lastro.originals.empire_earth.rules.values import PERCENT, Reading, RuleValue, Unmatched, copied, number, scaled
from lastro.originals.empire_earth.tables.rows import TableRow

FIGHTER_FIELDS = {"regeneration_hp_per_s": "regeneration", "cloak_radius_tiles": "cloak_radius"}
POWER_FIELDS = {"power": "power", "power_recovery": "power_regeneration"}
PART_FIELDS = {
    "altitude_tiles": "altitude",
    "heal_hp_per_s": "heal_amount",
    "heal_range_tiles": "heal_range",
    "cast_range_tiles": "max_range",
    "carries.places": "cargo_capacity",
    "carries.load_range_tiles": "load_range",
    "carries.unload_range_tiles": "unload_range",
    "carries.repair_hp_per_s": "heal_amount",
    "flight.fuel_s": "flight_time",
    "flight.turn_deg_per_s": "turn_rate",
    "flight.bombs": "ammunition",
}
"""Keys that are read only for the types that have them in Epochal. In others the field may mean something else."""
DEGREE_DECIMALS = 2

HEALING, FIXED_MORALE, NO_CALAMITIES, NO_CONVERSION, HOUSE_MORALE, HERO_MORALE, CLOAK = 1, 2, 3, 4, 5, 6, 8
AURA_KEYS = {
    HEALING: "auras.healing",
    FIXED_MORALE: "auras.tower_morale",
    NO_CALAMITIES: "auras.protection",
    NO_CONVERSION: "auras.protection",
    HOUSE_MORALE: "auras.morale",
    HERO_MORALE: "auras.morale",
    CLOAK: "auras.cloak",
}
"""Epochal's key for each `kind` of `dbareaeffect`."""


def read_traits(each: Counterpart, row: TableRow, tables: LinkedTables) -> Iterator[Reading]:
    """The traits of a unit or a building."""
    prefix = f"{each.path}."
    yield from copied(prefix, row, FIGHTER_FIELDS | (POWER_FIELDS if each.section == "units" else {}))
    yield scaled(prefix + "conversion_resistance_percent", row, "conversion_resistance", PERCENT)
    if row["attack"] > 0:
        yield replace(scaled(prefix + "friendly_fire_percent", row, "friendly_fire_factor", PERCENT), unset=0)
    yield from _parts(each, row)
    yield from _auras(each, row, tables)


def auras_of(each: Counterpart, row: TableRow, tables: LinkedTables) -> dict[str, TableRow]:
    """The rows of `dbareaeffect` that a type links to, by the keys of its auras in Epochal."""
    keyed = ((AURA_KEYS.get(area["kind"], ""), area) for area in reversed(_areas(row, tables)))
    return {key: area for key, area in keyed if key in each.parts}


def _parts(each: Counterpart, row: TableRow) -> Iterator[RuleValue]:
    for key, field in PART_FIELDS.items():
        # The range of an armed caster is that of its weapon.
        if key in each.parts and not (key == "cast_range_tiles" and each.attack_type):
            value = round(math.degrees(row[field]), DEGREE_DECIMALS) if field == "turn_rate" else row[field]
            yield number(f"{each.path}.{key}", value, row, field)


def _auras(each: Counterpart, row: TableRow, tables: LinkedTables) -> Iterator[Reading]:
    """Morale from Houses depends on the variant too, so its amount is read with that."""
    found = auras_of(each, row, tables)
    for key, area in found.items():
        prefix = f"{each.path}.{key}."
        yield from copied(prefix, area, {"radius_tiles": "radius"})
        if area["kind"] == HEALING:
            yield from copied(prefix, area, {"amount": "amount"})
        elif area["kind"] == HERO_MORALE:
            yield from copied(prefix, row, {"amount": "morale_bonus"})
    missing = (key for key in each.parts if key in AURA_KEYS.values() and key not in found)
    yield from (Unmatched("dbareaeffect", f"{each.path}.{key}") for key in missing)
    others = (area for area in _areas(row, tables) if area not in found.values())
    yield from (Unmatched.in_row(area, f"{each.name}: {area.label}") for area in others)


def _areas(row: TableRow, tables: LinkedTables) -> list[TableRow]:
    return [tables.areas[link] for link in row["area_effects"] if link in tables.areas]
