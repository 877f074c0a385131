"""Reads what researches do. A node of the tech tree fires an event, which lists rows of `dbeffects`.

`research_effects.csv` repeats the effects that Epochal ships, each with one of the types that it applies to.
The codes and the three operations are as Forlini91/Empire-Earth---DB-Editor gives them.
"""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from lastro.originals.empire_earth.rules.matching import LinkedTables, RowMatches
from lastro.originals.empire_earth.rules.values import (
    AS_FRACTION,
    PERCENT,
    Reading,
    RuleValue,
    Unmatched,
    copied,
    number,
    rounded,
)
from lastro.originals.empire_earth.tables.rows import TableRow
from lastro.originals.empire_earth.tables.unit_sets import effect_applies

CHANGE_ATTRIBUTE = 2
"""The kind of effect that changes a figure."""
ATTRIBUTES = {
    **{"attack": 1, "range": 3, "sight": 4, "hp": 6, "speed": 9, "unit_limit": 23},
    **{"wood": 26, "stone": 27, "gold": 28, "iron": 29, "hunt": 31, "forage": 32, "farm": 33},
    **{"converts_priests": 36, "converts_buildings": 37, "tribute_fee": 38},
    **{"aura_amount": 40, "aura_radius": 40, "power_recovery": 41},
}
"""The game's code for each of Epochal's stats, or for the job of a gathering time."""
AURA_FIELDS = {"aura_amount": "amount", "aura_radius": "radius"}
"""These effects give the type another row of `dbareaeffect`, which has the value."""
OPERATION_FIELDS = {"set": "set_value", "add": "add_value", "add_percent": "add_factor"}
"""An effect uses the first of these fields that is not 0."""


@dataclass(frozen=True)
class ShippedEffect:
    """One effect of one of Epochal's researches."""

    research: str
    key: str
    stat: str
    job: str
    operation: str
    type: str
    """Empty for a stat of the player's own."""

    @property
    def path(self) -> str:
        return f"researches.{self.research}.effects.{self.key}"

    @property
    def attribute(self) -> int:
        return ATTRIBUTES[self.job or self.stat]


@cache
def shipped_effects() -> list[ShippedEffect]:
    lines = csv.DictReader(Path(__file__).with_suffix(".csv").read_text(encoding="utf-8").splitlines())
    return [ShippedEffect(**line) for line in lines]


def read_research_effects(matches: RowMatches, tables: LinkedTables) -> Iterator[Reading]:
    types = {each.name: row for each, row in matches.types.items()}

    def applies(effect: TableRow, name: str) -> bool:
        return not name or (name in types and effect_applies(tables.sets, effect, types[name]))

    for research, node in matches.researches.items():
        effects, used = _changes_of(node, tables), set()
        for shipped in (each for each in shipped_effects() if each.research == research.name):
            rows = [row for row in effects if row["attribute"] == shipped.attribute and applies(row, shipped.type)]
            used.update(rows)
            yield from _effect(shipped, rows, tables)
        others = (row for row in effects if row not in used)
        yield from (Unmatched.in_row(row, f"{research.name}: attribute {row['attribute']}") for row in others)


def _changes_of(node: TableRow, tables: LinkedTables) -> list[TableRow]:
    event = tables.events.get(node["on_researched"])
    links = event.table.lists[event.position] if event else []
    effects = (tables.effects[link] for link in links if link in tables.effects)
    return [row for row in effects if row["kind"] == CHANGE_ATTRIBUTE]


def _effect(shipped: ShippedEffect, rows: Sequence[TableRow], tables: LinkedTables) -> Iterator[Reading]:
    if not rows:
        yield Unmatched("dbeffects", shipped.path)
    elif shipped.stat not in AURA_FIELDS:
        yield from _change(shipped, rows)
    elif area := tables.areas.get(rows[-1]["area_effect"]):
        yield from copied(f"{shipped.path}.", area, {"value": AURA_FIELDS[shipped.stat]})
    else:
        yield Unmatched("dbareaeffect", shipped.path)


def _change(shipped: ShippedEffect, rows: Sequence[TableRow]) -> Iterator[RuleValue]:
    """Several additions to one attribute become their sum, and of several new values the last counts."""
    operations = [
        next((name for name, field in OPERATION_FIELDS.items() if row[field]), shipped.operation) for row in rows
    ]
    operation, row, path = operations[-1], rows[-1], f"{shipped.path}.value"
    field = OPERATION_FIELDS[operation]
    if len(set(operations)) > 1:
        mixed = "the research changes this attribute in several ways, and Epochal's effect has one"
        yield RuleValue(f"{shipped.path}.operation", (*operations,), row, field, shipped.operation, mixed)
        return
    is_fee = shipped.stat == "tribute_fee"
    total = row[field] if operation == "set" else sum(each[field] for each in rows)
    factor = PERCENT if is_fee or operation == "add_percent" else 1
    value = number(path, rounded(factor * total), row, field, is_signed=True)
    yield value.assuming(AS_FRACTION) if is_fee else value
    # With another operation, the shipped value would mean something else.
    if not value.problem:
        yield RuleValue(f"{shipped.path}.operation", operation, row, field, shipped.operation)
