"""Converts the matched rows into values for Epochal's rules, with its paths and units."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from lastro.originals.empire_earth.rules.counterparts import (
    COUNTERS,
    JOBS,
    RESOURCES,
    WEAPONS,
    Counterpart,
    counterparts,
)
from lastro.originals.empire_earth.rules.matching import RowMatches
from lastro.originals.empire_earth.tables.rows import TableRow

RuleData = int | float | str | tuple[str, ...]

MS_PER_S = 1000
DIGITS = 6

_FIGHTER = {"hp": "hit_points", "sight_tiles": "sight", "attack_hp": "attack"} | {
    f"armor_hp.{weapon}": f"{weapon}_armor" for weapon in WEAPONS
}
TYPE_FIELDS = {
    "units": _FIGHTER | {"speed_tiles_per_s": "speed", "population": "cargo_size"},
    "buildings": _FIGHTER | {"footprint_tiles": "footprint_tiles", "populated_max_citizens": "garrison_capacity"},
    "animals": _FIGHTER | {"speed_tiles_per_s": "speed", "amount": "resource_amount"},
    "sites": {"amount": "resource_amount"},
}
"""For each section of the rules, its keys with the fields of `dbobjects` that they are read from."""
WEAPON_FIELDS = {
    "reload_s": "reload_seconds",
    "min_range_tiles": "min_range",
    "range_tiles": "max_range",
    "splash_tiles": "splash_radius",
}
COST_FIELDS = {f"cost.{resource}": f"cost_{resource}" for resource in RESOURCES}
VARIANT_FIELDS = {
    "advancing.cost_factor": "epoch_cost_factor",
    "advancing.first_cost_factor": "first_epoch_cost_factor",
    "advancing.second_cost_factor": "second_epoch_cost_factor",
    "economy.gathering_time_factor": "work_time_factor",
}


@dataclass(frozen=True)
class RuleValue:
    """A value for one path of Epochal's rules, and the row and field that it came from."""

    path: str
    value: RuleData
    row: TableRow
    field: str
    shipped: RuleData | None = None
    """Epochal's own value, if it is a name. Numbers are read from the engine later."""
    problem: str = ""
    """Why Epochal cannot accept the value, if that is known without asking the engine."""


def read_rules(matches: RowMatches) -> Iterator[RuleValue]:
    """The values that apply to every variant."""
    families = matches.family_names()
    for each, row in matches.types.items():
        yield from _type(each, row, families)
        yield from _economy(each, row)
    yield from _purchases(matches)
    yield from _advances(matches.epochs)
    yield from _damage(matches.families)
    yield from _counters(matches.weapons)
    for name, row in matches.stocks.items():
        yield from _copied(f"maps.starting_stocks.{name}.", row, {resource: resource for resource in RESOURCES})


def read_variant(matches: RowMatches, variant: str) -> Iterator[RuleValue]:
    if variant in matches.variants:
        yield from _copied("", matches.variants[variant], VARIANT_FIELDS)


def _type(each: Counterpart, row: TableRow, families: Mapping[int, str]) -> Iterator[RuleValue]:
    yield from _copied(f"{each.path}.", row, TYPE_FIELDS[each.section])
    if each.section == "sites":
        return
    yield _named(f"{each.path}.family", row, "family", families, each.family)
    # Unarmed types have leftover values in these fields, which Epochal does not ship.
    if row["attack"] > 0:
        attack_types = {column.place: column.name for column in counterparts("attack_types")}
        yield from _copied(f"{each.path}.", row, WEAPON_FIELDS)
        yield _named(f"{each.path}.weapon", row, "weapon_class", dict(enumerate(WEAPONS)), each.weapon)
        yield _named(f"{each.path}.attack_type", row, "attack_column", attack_types, each.attack_type)


def _economy(each: Counterpart, row: TableRow) -> Iterator[RuleValue]:
    """The values that the game stores with one type, but Epochal applies globally."""
    if each.path == "units.Citizen":
        for job in JOBS:
            field = f"gather_time_{job}"
            yield _number(
                f"jobs.{job}.rate_per_s", _rounded(MS_PER_S / row[field]) if row[field] else math.inf, row, field
            )
            yield from _copied(f"jobs.{job}.", row, {"load": "carry_amount"})
    elif each.path == "buildings.Farm":
        yield from _copied(f"{each.path}.", row, TYPE_FIELDS["sites"])
    elif each.path == "buildings.Granary":
        yield _number("economy.farm_bonus_percent_each", _rounded(100 * row["garrison_bonus"]), row, "garrison_bonus")


def _purchases(matches: RowMatches) -> Iterator[RuleValue]:
    last_epoch = counterparts("epochs")[-1].place
    known_makers = {name for each in matches.purchases | matches.researches for name in each.made_at}
    sources = {
        row.position: each.name
        for each, row in matches.types.items()
        if each.section == "buildings" or each.name in known_makers
    }
    researches = {node["id"]: each.name for each, node in matches.researches.items()}
    for each, node in (matches.purchases | matches.researches).items():
        yield from _price(each, node)
        yield from _copied(f"{each.path}.", node, {"first_epoch": "first_epoch"})
        yield _number(f"{each.path}.last_epoch", min(node["last_epoch"], last_epoch), node, "last_epoch")
        makers = {sources[source] for source in node.table.lists[node.position] if source in sources}
        # A type that no building makes in Epochal, such as an anti-aircraft gun, has no use there.
        if makers and each.made_at:
            key = "trained_at" if each.section == "units" else "researched_at"
            yield RuleValue(f"{each.path}.{key}", (*sorted(makers),), node, "sources", (*sorted(each.made_at),))
        needs = [researches[link] for link in node["prerequisites"] if link in researches]
        if needs and each.section == "researches" and each.requires not in needs:
            yield RuleValue(f"{each.path}.requires", needs[0], node, "prerequisites", each.requires)


def _advances(epochs: Mapping[Counterpart, TableRow]) -> Iterator[RuleValue]:
    """The cost of advancing into each epoch but the first."""
    later = {each: row for each, row in epochs.items() if each.place}
    for each, row in later.items():
        yield from _price(each, row)
    for usual, _ in Counter(row["buildings_to_advance"] for row in later.values()).most_common(1):
        row = next(row for row in later.values() if row["buildings_to_advance"] == usual)
        yield _number("advancing.buildings_required", usual, row, "buildings_to_advance")


def _price(each: Counterpart, node: TableRow) -> Iterator[RuleValue]:
    yield from _copied(f"{each.path}.", node, COST_FIELDS)
    yield _number(f"{each.path}.time_s", node["build_time"] / MS_PER_S, node, "build_time")


def _damage(families: Mapping[Counterpart, TableRow]) -> Iterator[RuleValue]:
    for family, row in families.items():
        percents = row["percent"]
        for column in counterparts("attack_types"):
            path = f"{column.path}.damage_percent.{family.name}"
            yield _number(path, percents[column.place], row, f"percent[{column.place}]")


def _counters(weapons: Mapping[int, TableRow]) -> Iterator[RuleValue]:
    """Epochal has one bonus for three cells of `dbweapontohit`, and 100 in the others."""
    rows = {name: weapons[position] for position, name in enumerate(WEAPONS) if position in weapons}
    if "shock" not in rows:
        return
    path, bonus = "combat.counter_percent", rows["shock"]["from_pierce"]
    yield _number(path, bonus, rows["shock"], "from_pierce")
    for target, row in rows.items():
        for attacker in WEAPONS:
            field, expected = f"from_{attacker}", bonus if COUNTERS.get(target) == attacker else 100
            if row[field] != expected:
                yield RuleValue(path, row[field], row, field, expected, "Epochal has no separate value for this cell")


def _copied(prefix: str, row: TableRow, fields: Mapping[str, str]) -> Iterator[RuleValue]:
    return (_number(prefix + key, row[field], row, field) for key, field in fields.items())


def _number(path: str, value: float, row: TableRow, field: str) -> RuleValue:
    problem = "" if 0 <= value < 2**31 else "it is negative, huge or not a number"
    return RuleValue(path, int(value) if not problem and value == int(value) else value, row, field, problem=problem)


def _named(path: str, row: TableRow, field: str, names: Mapping[int, str], shipped: str) -> RuleValue:
    problem = "" if row[field] in names else f"Epochal has no equivalent of {field} {row[field]}"
    return RuleValue(path, names.get(row[field], row[field]), row, field, shipped, problem)


def _rounded(value: float) -> float:
    return float(f"{value:.{DIGITS}g}")
