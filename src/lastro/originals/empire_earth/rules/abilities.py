"""Reads abilities: conversions from their caster's row of `dbobjects`, and the others from `dbcalamity`."""

from collections.abc import Iterator

from lastro.originals.empire_earth.rules.counterparts import Counterpart, counterparts
from lastro.originals.empire_earth.rules.matching import LinkedTables, RowMatches
from lastro.originals.empire_earth.rules.values import MS_PER_S, Reading, Unmatched, agreed, copied, scaled

CONVERSIONS = {"units.Priest": "Convert", "units.Poseidon": "Assimilate"}
CALAMITY_FIELDS = {"power": ("power_cost", 1), "duration_s": ("duration_ms", 1 / MS_PER_S), "range_tiles": ("range", 1)}
"""Each key, with the field that it is read from and the factor between their units."""


def calamity_abilities() -> list[Counterpart]:
    """The abilities that are looked for in `dbcalamity`."""
    return [each for each in counterparts("abilities") if each.parts and each.name not in CONVERSIONS.values()]


def read_abilities(matches: RowMatches, tables: LinkedTables) -> Iterator[Reading]:
    for caster, row in matches.types.items():
        if caster.path in CONVERSIONS:
            prefix = f"abilities.{CONVERSIONS[caster.path]}."
            yield from copied(prefix, row, {"chance_percent": "conversion_rate", "busy_s": "reload_seconds"})
            yield scaled(prefix + "delay_s", row, "conversion_ms", 1 / MS_PER_S)
    unused = dict(tables.calamities)
    for each in calamity_abilities():
        rows = matches.rows_named(each.name, tables.calamities)
        if not rows:
            yield Unmatched("dbcalamity", each.path)
        for key in each.parts:
            yield from agreed([scaled(f"{each.path}.{key}", row, *CALAMITY_FIELDS[key]) for row in rows])
        unused = {position: row for position, row in unused.items() if row not in rows}
    yield from (Unmatched.in_row(row, row.label) for row in unused.values())
