"""Reads the rules that belong to no one type: the constants of `dbworld`, herds, and each variant's factors."""

from collections.abc import Iterator

from lastro.originals.empire_earth.rules.matching import LinkedTables, RowMatches
from lastro.originals.empire_earth.rules.traits import HOUSE_MORALE, auras_of
from lastro.originals.empire_earth.rules.values import Reading, RuleValue, Unmatched, agreed, copied, number
from lastro.originals.empire_earth.tables.unit_sets import set_contains

WORLD_ROWS = {
    **{f"sites.{name}.workers_max": 22 for name in ("Forage Patch", "Stone Mine", "Gold Mine", "Iron Ore")},
    "diplomacy.wonder_countdown_s": 34,
    "purchasing.improvement_points": 47,
    "purchasing.civilisation_points": 76,
}
HERD_FIELDS = ("herd_min", "herd_max")
VARIANT_FIELDS = {
    "advancing.cost_factor": "epoch_cost_factor",
    "advancing.first_cost_factor": "first_epoch_cost_factor",
    "advancing.second_cost_factor": "second_epoch_cost_factor",
    "economy.gathering_time_factor": "work_time_factor",
    "abilities.Earthquake.damage_factor": "earthquake_factor",
}
PRICED_TYPES = {
    "buildings.Coliseum": "construction.wonder_cost_factor",
    "buildings.Tower - Copper": "construction.tower_cost_factor",
}
"""A variant changes the price of one set of types. Each of these stands for all that Epochal's factor applies to."""


def read_world(tables: LinkedTables) -> Iterator[Reading]:
    for path, position in WORLD_ROWS.items():
        if row := tables.world.get(position):
            unit = "seconds" if path.endswith("_s") else "the number"
            yield number(path, row["int_1"], row, "int_1").assuming(f"the row's first integer is taken for {unit}")
        else:
            yield Unmatched("dbworld", path)


def read_herds(matches: RowMatches, tables: LinkedTables) -> Iterator[Reading]:
    herds = {row["object"]: row for row in reversed([*tables.herds.values()])}
    animals = {each: herds.get(row.position) for each, row in matches.types.items() if each.section == "animals"}
    for each, herd in animals.items():
        path = f"{each.path}.birth_every_s"
        if herd is None:
            yield Unmatched("dbanimals", path)
        elif herd["breeds"]:
            mean_s = (herd["birth_seconds_min"] + herd["birth_seconds_max"]) // 2
            yield number(path, mean_s, herd, "birth_seconds_min").assuming("the mean of the least and the most is used")
        else:
            yield number(path, 0, herd, "breeds")
    breeding = [herd for herd in animals.values() if herd and herd["breeds"]]
    for field in HERD_FIELDS:
        yield from agreed([number(f"wildlife.{field}", herd[field], herd, field) for herd in breeding])


def read_variant(matches: RowMatches, tables: LinkedTables, variant: str) -> Iterator[RuleValue]:
    if variant not in matches.variants:
        return
    row = matches.variants[variant]
    yield from copied("", row, VARIANT_FIELDS)
    for each, object_row in matches.types.items():
        # Without the sets, there is no telling whose price changes.
        if each.path in PRICED_TYPES and tables.sets:
            factor = row["set_cost_factor"] if set_contains(tables.sets, row["cost_set"], object_row) else 1
            yield number(PRICED_TYPES[each.path], factor, row, "set_cost_factor")
        for key, area in auras_of(each, object_row, tables).items():
            if area["kind"] == HOUSE_MORALE:
                value = number(f"{each.path}.{key}.amount", area["max_level"] + row["morale_bonus"], area, "max_level")
                yield value.assuming("the variant's morale_bonus is added")
