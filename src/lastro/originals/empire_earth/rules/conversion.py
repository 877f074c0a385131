"""Converts the matched rows into values for Epochal's rules, with its paths and units."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping

from lastro.originals.empire_earth.rules.abilities import read_abilities
from lastro.originals.empire_earth.rules.civilisations import read_bonuses
from lastro.originals.empire_earth.rules.constants import read_herds, read_world
from lastro.originals.empire_earth.rules.counterparts import (
    COUNTERS,
    JOBS,
    RESOURCES,
    WEAPONS,
    Counterpart,
    counterparts,
)
from lastro.originals.empire_earth.rules.improvements import read_improvements
from lastro.originals.empire_earth.rules.matching import LinkedTables, RowMatches
from lastro.originals.empire_earth.rules.research_effects import read_research_effects
from lastro.originals.empire_earth.rules.traits import read_traits
from lastro.originals.empire_earth.rules.values import (
    MS_PER_S,
    PERCENT,
    Reading,
    RuleValue,
    copied,
    named,
    number,
    rounded,
    scaled,
)
from lastro.originals.empire_earth.tables.rows import TableRow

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


def read_rules(matches: RowMatches, tables: LinkedTables) -> Iterator[Reading]:
    """The values that apply to every variant."""
    families = matches.family_names()
    for each, row in matches.types.items():
        yield from _type(each, row, families)
        yield from _economy(each, row)
        if each.section in ("units", "buildings"):
            yield from read_traits(each, row, tables)
            yield from read_improvements(each, row, tables)
    yield from read_abilities(matches, tables)
    yield from read_research_effects(matches, tables)
    yield from read_bonuses(tables)
    yield from read_herds(matches, tables)
    yield from read_world(tables)
    yield from _purchases(matches)
    yield from _advances(matches.epochs)
    yield from _damage(matches.families)
    yield from _counters(matches.weapons)
    for name, row in matches.stocks.items():
        yield from copied(f"maps.starting_stocks.{name}.", row, {resource: resource for resource in RESOURCES})


def _type(each: Counterpart, row: TableRow, families: Mapping[int, str]) -> Iterator[RuleValue]:
    # Fishing boats have an attack but no reload, and never use it.
    is_armed = row["attack"] > 0 and bool(each.attack_type or row["reload_seconds"])
    fields = TYPE_FIELDS[each.section].items()
    used = {key: field for key, field in fields if field != "attack" or is_armed or each.attack_type}
    yield from copied(f"{each.path}.", row, used)
    if each.section == "sites":
        return
    yield named(f"{each.path}.family", row, "family", families, each.family)
    # Unarmed types have leftover values in these fields, which Epochal does not ship.
    if is_armed:
        attack_types = {column.place: column.name for column in counterparts("attack_types")}
        yield from copied(f"{each.path}.", row, WEAPON_FIELDS)
        yield named(f"{each.path}.weapon", row, "weapon_class", dict(enumerate(WEAPONS)), each.weapon)
        yield named(f"{each.path}.attack_type", row, "attack_column", attack_types, each.attack_type)


def _economy(each: Counterpart, row: TableRow) -> Iterator[RuleValue]:
    """The values that the game stores with one type, but Epochal applies globally."""
    if each.path == "units.Citizen":
        for job in JOBS:
            field = f"gather_time_{job}"
            yield number(
                f"jobs.{job}.rate_per_s", rounded(MS_PER_S / row[field]) if row[field] else math.inf, row, field
            )
            yield from copied(f"jobs.{job}.", row, {"load": "carry_amount"})
    elif each.path == "units.Fishing Raft":
        yield from copied("jobs.fish.", row, {"load": "carry_amount"})
    elif each.path == "buildings.Farm":
        yield from copied(f"{each.path}.", row, TYPE_FIELDS["sites"])
    elif each.path == "buildings.Granary":
        yield scaled("economy.farm_bonus_percent_each", row, "garrison_bonus", PERCENT)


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
        yield from copied(f"{each.path}.", node, {"first_epoch": "first_epoch"})
        yield number(f"{each.path}.last_epoch", min(node["last_epoch"], last_epoch), node, "last_epoch")
        makers = {sources[source] for source in node.table.lists[node.position] if source in sources}
        # A type that no building makes in Epochal, such as an anti-aircraft gun, has no use there.
        if makers and each.made_at:
            key = "trained_at" if each.section == "units" else "researched_at"
            yield RuleValue(f"{each.path}.{key}", (*sorted(makers),), node, "sources", (*sorted(each.made_at),))
        needs = [researches[link] for link in node["prerequisites"] if link in researches]
        if needs and each.section == "researches":
            required = each.requires if each.requires in needs else needs[0]
            yield RuleValue(f"{each.path}.requires", required, node, "prerequisites", each.requires)


def _advances(epochs: Mapping[Counterpart, TableRow]) -> Iterator[RuleValue]:
    """The cost of advancing into each epoch but the first."""
    later = {each: row for each, row in epochs.items() if each.place}
    for each, row in later.items():
        yield from _price(each, row)
    for usual, _ in Counter(row["buildings_to_advance"] for row in later.values()).most_common(1):
        row = next(row for row in later.values() if row["buildings_to_advance"] == usual)
        yield number("advancing.buildings_required", usual, row, "buildings_to_advance")


def _price(each: Counterpart, node: TableRow) -> Iterator[RuleValue]:
    yield from copied(f"{each.path}.", node, COST_FIELDS)
    yield number(f"{each.path}.time_s", node["build_time"] / MS_PER_S, node, "build_time")


def _damage(families: Mapping[Counterpart, TableRow]) -> Iterator[RuleValue]:
    for family, row in families.items():
        percents = row["percent"]
        for column in counterparts("attack_types"):
            path = f"{column.path}.damage_percent.{family.name}"
            yield number(path, percents[column.place], row, f"percent[{column.place}]")


def _counters(weapons: Mapping[int, TableRow]) -> Iterator[RuleValue]:
    """Epochal has one bonus for three cells of `dbweapontohit`, and 100 in the others."""
    rows = {name: weapons[position] for position, name in enumerate(WEAPONS) if position in weapons}
    if "shock" not in rows:
        return
    path, bonus = "combat.counter_percent", rows["shock"]["from_pierce"]
    yield number(path, bonus, rows["shock"], "from_pierce")
    for target, row in rows.items():
        for attacker in WEAPONS:
            field, expected = f"from_{attacker}", bonus if COUNTERS.get(target) == attacker else 100
            if row[field] != expected:
                yield RuleValue(path, row[field], row, field, expected, "Epochal has no separate value for this cell")
