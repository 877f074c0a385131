"""Compares the values from the tables with Epochal's shipped rules, and decides which go into a tuning."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum

from lastro.originals.empire_earth.rules.values import RuleData, RuleValue

TOLERANCE = 1e-6
MEASURED_OVERRIDES = {
    "jobs.wood.rate_per_s": 0.227273,
    "attack_types.citizen.damage_percent.animal": 100,
    "units.Citizen.reload_s": 2,
    "units.Female Citizen.reload_s": 2,
}
"""The published table values for which Epochal ships another figure, measured on the running game."""


class DifferenceOutcome(StrEnum):
    """What was done with a differing value, as `rules.diff.csv` spells it."""

    APPLIED = "applied"
    MEASUREMENT_KEPT = "measurement kept"
    REFUSED = "left out"


@dataclass(frozen=True)
class RuleDifference:
    """A value from the tables that differs from Epochal's shipped one."""

    rule: RuleValue
    shipped: RuleData | None
    outcome: DifferenceOutcome = DifferenceOutcome.APPLIED
    note: str = ""


def compare(rules: Iterable[RuleValue], variant: str) -> list[RuleDifference]:
    """Finds the differences. Those marked as applied are known to load together on top of the variant's tuning."""
    from lastro.originals.empire_earth.rules.remake_rules import RemakeRules

    rules, remake = list(rules), RemakeRules(variant)
    numbers = remake.shipped([each.path for each in rules if each.shipped is None])
    pairs = ((each, _shipped_value(each, numbers)) for each in rules)
    found = [_with_outcome(RuleDifference(each, shipped)) for each, shipped in pairs if not _same(each.value, shipped)]
    refusals = remake.refusals(applied(found))
    return [
        replace(each, outcome=DifferenceOutcome.REFUSED, note=refusals[each.rule.path])
        if each.outcome is DifferenceOutcome.APPLIED and each.rule.path in refusals
        else each
        for each in found
    ]


def applied(differences: Iterable[RuleDifference]) -> dict[str, RuleData | list[str]]:
    values = {each.rule.path: each.rule.value for each in differences if each.outcome is DifferenceOutcome.APPLIED}
    return {path: list(value) if isinstance(value, tuple) else value for path, value in values.items()}


def _shipped_value(rule: RuleValue, numbers: Mapping[str, float | None]) -> RuleData | None:
    if rule.shipped is not None:
        return rule.shipped
    return rule.unset if numbers[rule.path] is None else numbers[rule.path]


def _with_outcome(difference: RuleDifference) -> RuleDifference:
    rule = difference.rule
    if rule.problem:
        return replace(difference, outcome=DifferenceOutcome.REFUSED, note=rule.problem)
    if rule.path not in MEASURED_OVERRIDES:
        return replace(difference, note=rule.assumption and f"assumed: {rule.assumption}")
    published = MEASURED_OVERRIDES[rule.path]
    if _same(rule.value, published):
        note = "yours is the published figure, but the shipped one was measured on the running game and is kept"
        return replace(difference, outcome=DifferenceOutcome.MEASUREMENT_KEPT, note=note)
    return replace(difference, note=f"the shipped figure was measured on a game whose tables say {published}")


def _same(one: RuleData | None, other: RuleData | None) -> bool:
    if isinstance(one, float) and isinstance(other, int | float):
        return math.isclose(one, other, rel_tol=TOLERANCE)
    return one == other
