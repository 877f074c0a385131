"""A claim is a value that a finding stands behind. Its figures are text, so they are compared as they were written."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from typing import NamedTuple

from lastro.lab.decimal_arithmetic import is_number
from lastro.memory.identifiers import fold

Claimed = Mapping[str, str]
_NUMBER = r"(?:[0-9]{1,30}(?:\.[0-9]{0,30})?|\.[0-9]{1,30})(?:[eE][-+]?[0-9]{1,2})?"


def as_number(text: str) -> Decimal | None:
    return Decimal(text) if re.fullmatch(rf"[-+]?{_NUMBER}", text) else None


def allowance(value: str, tolerance: str) -> Decimal:
    """Raises `ValueError` if the tolerance is not one."""
    found = re.fullmatch(rf"({_NUMBER}) ?(%?)", tolerance.strip())
    if not found:
        raise ValueError(f"{tolerance[:40]!r} is not a tolerance; write a number from 0 up, or a percentage such as 1%")
    number = as_number(value)
    if number is None and (Decimal(found[1]) or re.match(r"[-+]?[0-9]*[.,]?[0-9]", value)):
        raise ValueError(f"{value[:40]!r} is not a number; write one such as 0.209, with its unit in the quantity")
    return Decimal(found[1]) * abs(number or Decimal(0)) / 100 if found[2] else Decimal(found[1])


def holds(claim: Claimed, measured: object) -> bool:
    number = as_number(claim["value"])
    if number is None or not is_number(measured):
        return fold(str(measured)) == fold(claim["value"])
    return abs(Decimal(repr(measured)) - number) <= allowance(claim["value"], claim["tolerance"])


def miss(claim: Claimed, measured: object) -> float:
    """How far off a measurement is that does not hold. Text is off by 1."""
    number = as_number(claim["value"])
    return 1 if number is None or not is_number(measured) else float(abs(Decimal(repr(measured)) - number))


def describe(claim: Claimed) -> str:
    leeway = "" if claim["tolerance"] == "0" else f" (within {claim['tolerance']})"
    return f"{claim['quantity']} = {claim['value']}{leeway} under the tuning {claim['tuning']}"


def shows(claim: Claimed) -> str:
    """What a rerun of the claim is worth."""
    if not claim.get("scenario"):
        return "cannot be run again"
    if claim.get("original"):
        return f"reruns on the original ({claim['original']})"
    return "reruns on the remake only, which tests whether the remake follows it, not whether the original does"


class Contradiction(NamedTuple):
    ids: tuple[str, str]
    claims: tuple[Claimed, Claimed]

    def __str__(self) -> str:
        (first, second), (one, other) = self.ids, self.claims
        return f"contradiction: {first} says {describe(one)}, but {second} says {other['value']}"


def find_contradictions(claims: Iterable[tuple[str, Claimed]]) -> Iterator[Contradiction]:
    """Claims disagree if no value is within both tolerances. Each that disagrees with any is named at least once."""
    groups = defaultdict(list)
    for id_, claim in claims:
        groups[re.sub(r"[\s_-]+", " ", fold(claim["quantity"])), fold(claim["tuning"])].append((id_, claim))
    for group in (group for group in groups.values() if len(group) > 1):
        spans = [_span(claim) for _, claim in group]
        lowest = min(range(len(group)), key=lambda index: spans[index][1])
        highest = max(range(len(group)), key=lambda index: spans[index][0])
        pairs = {(lowest, index) for index, span in enumerate(spans) if span[0] > spans[lowest][1]}
        pairs |= {(index, highest) for index, span in enumerate(spans) if span[1] < spans[highest][0]}
        for low, high in sorted(pairs):
            yield Contradiction((group[low][0], group[high][0]), (group[low][1], group[high][1]))


def _span(claim: Claimed) -> tuple[tuple[str, Decimal], tuple[str, Decimal]]:
    """The least and the most that it allows, in a form that sorts text and numbers alike."""
    number = as_number(claim["value"])
    if number is None:
        return (fold(claim["value"]), Decimal(0)), (fold(claim["value"]), Decimal(0))
    leeway = allowance(claim["value"], claim["tolerance"])
    return ("", number - leeway), ("", number + leeway)
