"""Reads improvements. A type links to a row of `dbupgrade`, whose steps are shares of the type's own figures."""

import math
from collections.abc import Iterator

from lastro.originals.empire_earth.rules.counterparts import WEAPONS, Counterpart
from lastro.originals.empire_earth.rules.matching import LinkedTables
from lastro.originals.empire_earth.rules.values import AS_FRACTION, Reading, Unmatched, copied, number, rounded
from lastro.originals.empire_earth.tables.rows import TableRow

IMPROVED_FIELDS = {
    "attack": ("attack", "attack"),
    "hp": ("hit_points", "hit_points"),
    "speed": ("speed", "speed"),
    "range": ("max_range", "range"),
    "splash": ("splash_radius", "splash"),
    "flight_time": ("flight_time", "fuel_or_power"),
    "power": ("power", "fuel_or_power"),
} | {f"armor_{weapon}": (f"{weapon}_armor", f"{weapon}_armor") for weapon in WEAPONS}
"""For each attribute, its field in `dbobjects`, and how its two fields in `dbupgrade` begin."""
LEAST_GAINS = {"speed": 0.05, "splash": 0.1}
"""For the other attributes it is 1."""
WHOLE_GAINS = ("hp", "power")
GAIN_STEPS = 1000
"""The others are rounded to a thousandth, with halves going up."""


def read_improvements(each: Counterpart, row: TableRow, tables: LinkedTables) -> Iterator[Reading]:
    if not each.improves:
        return
    upgrade = tables.upgrades.get(row["upgrade_row"])
    if upgrade is None:
        yield Unmatched("dbupgrade", f"improvements.{each.name}")
        return
    for attribute in each.improves:
        prefix = f"improvements.{each.name}.{attribute}."
        base, stem = IMPROVED_FIELDS[attribute]
        gain = _gain(attribute, rounded(row[base] * upgrade[f"{stem}_step"]))
        yield number(prefix + "gain", gain, upgrade, f"{stem}_step").assuming(f"{AS_FRACTION} of the type's {base}")
        yield from copied(prefix, upgrade, {"price_factor": f"{stem}_cost", "levels": "max_level"})


def _gain(attribute: str, share: float) -> float:
    if not math.isfinite(share) or share < 0:
        return share
    gain = math.floor(share) if attribute in WHOLE_GAINS else math.floor(rounded(share * GAIN_STEPS) + 0.5) / GAIN_STEPS
    return max(gain, LEAST_GAINS.get(attribute, 1))
