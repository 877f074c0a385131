"""Sets the readings against the shipped rules, and decides which go into a tuning."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum

from lastro.originals.empire_earth.rules.readings import Reading, Value

TOLERANCE = 1e-6
OUTRANKED = {
    "jobs.wood.rate_per_s": 0.227273,
    "attack_types.citizen.damage_percent.animal": 100,
    "units.Citizen.reload_s": 2,
    "units.Female Citizen.reload_s": 2,
}
"""What the published tables say where Epochal ships a figure that was measured on the running game."""


class Outcome(StrEnum):
    APPLIED = "applied"
    OUTRANKED = "measurement kept"
    REFUSED = "left out"


@dataclass(frozen=True)
class Difference:
    reading: Reading
    shipped: Value | None
    outcome: Outcome = Outcome.APPLIED
    note: str = ""


def compare(readings: Iterable[Reading], variant: str) -> list[Difference]:
    """Those that are applied load together over the variant's tuning."""
    from lastro.originals.empire_earth.rules.remake import Remake

    readings, remake = list(readings), Remake(variant)
    numbers = remake.shipped([each.path for each in readings if each.shipped is None])
    pairs = ((each, numbers[each.path] if each.shipped is None else each.shipped) for each in readings)
    found = [_judged(Difference(each, shipped)) for each, shipped in pairs if not _same(each.value, shipped)]
    refusals = remake.refusals(applied(found))
    return [
        replace(each, outcome=Outcome.REFUSED, note=refusals[each.reading.path])
        if each.outcome is Outcome.APPLIED and each.reading.path in refusals
        else each
        for each in found
    ]


def applied(differences: Iterable[Difference]) -> dict[str, Value | list[str]]:
    values = {each.reading.path: each.reading.value for each in differences if each.outcome is Outcome.APPLIED}
    return {path: list(value) if isinstance(value, tuple) else value for path, value in values.items()}


def _judged(difference: Difference) -> Difference:
    reading = difference.reading
    if reading.problem:
        return replace(difference, outcome=Outcome.REFUSED, note=reading.problem)
    if reading.path not in OUTRANKED:
        return difference
    published = OUTRANKED[reading.path]
    if _same(reading.value, published):
        note = "yours is the published figure, which a measurement on the running game outranks"
        return replace(difference, outcome=Outcome.OUTRANKED, note=note)
    return replace(difference, note=f"the shipped figure was measured on a game whose tables say {published}")


def _same(one: Value | None, other: Value | None) -> bool:
    if isinstance(one, float) and isinstance(other, int | float):
        return math.isclose(one, other, rel_tol=TOLERANCE)
    return one == other
