"""Claims: the measurable values that findings state. Their numbers are text, and are compared exactly as written."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from typing import NamedTuple

from lastro.lab.decimal_arithmetic import is_number
from lastro.memory.notes.identifiers import normalise_text

ClaimFields = Mapping[str, str]
_NUMBER = r"(?:[0-9]{1,30}(?:\.[0-9]{0,30})?|\.[0-9]{1,30})(?:[eE][-+]?[0-9]{1,2})?"


def as_number(text: str) -> Decimal | None:
    return Decimal(text) if re.fullmatch(rf"[-+]?{_NUMBER}", text) else None


def absolute_tolerance(value: str, tolerance: str) -> Decimal:
    """The tolerance as an absolute amount. Raises `ValueError` if the value or the tolerance is invalid."""
    found = re.fullmatch(rf"({_NUMBER}) ?(%?)", tolerance.strip())
    if not found:
        raise ValueError(f"{tolerance[:40]!r} is not a tolerance; write a number from 0 up, or a percentage such as 1%")
    number = as_number(value)
    if number is None and (Decimal(found[1]) or re.match(r"[-+]?[0-9]*[.,]?[0-9]", value)):
        raise ValueError(f"{value[:40]!r} is not a number; write one such as 0.209, with its unit in the quantity")
    return Decimal(found[1]) * abs(number or Decimal(0)) / 100 if found[2] else Decimal(found[1])


def holds(claim: ClaimFields, measured: object) -> bool:
    number = as_number(claim["value"])
    if number is None or not is_number(measured):
        return normalise_text(str(measured)) == normalise_text(claim["value"])
    return abs(Decimal(repr(measured)) - number) <= absolute_tolerance(claim["value"], claim["tolerance"])


def distance(claim: ClaimFields, measured: object) -> float:
    """How far the measured value is from the claimed one. Text that differs counts as 1."""
    number = as_number(claim["value"])
    return 1 if number is None or not is_number(measured) else float(abs(Decimal(repr(measured)) - number))


def describe(claim: ClaimFields) -> str:
    tolerance = "" if claim["tolerance"] == "0" else f" (within {claim['tolerance']})"
    return f"{claim['quantity']} = {claim['value']}{tolerance} under the tuning {claim['tuning']}"


def describe_rerun(claim: ClaimFields) -> str:
    """Says where the claim can be rerun, and so what a rerun proves."""
    if not claim.get("scenario"):
        return "cannot be run again"
    if claim.get("original"):
        return f"reruns on the original ({claim['original']})"
    return "reruns on the remake only, so it does not test the original"


class Contradiction(NamedTuple):
    """Two findings whose claims on the same quantity cannot both be true."""

    ids: tuple[str, str]
    claims: tuple[ClaimFields, ClaimFields]

    def __str__(self) -> str:
        (first, second), (one, other) = self.ids, self.claims
        return f"contradiction: {first} says {describe(one)}, but {second} says {other['value']}"


def find_contradictions(claims: Iterable[tuple[str, ClaimFields]]) -> Iterator[Contradiction]:
    """Claims contradict each other if no value is within both tolerances. Each such claim is named at least once."""
    groups = defaultdict(list)
    for id_, claim in claims:
        groups[re.sub(r"[\s_-]+", " ", normalise_text(claim["quantity"])), normalise_text(claim["tuning"])].append(
            (id_, claim)
        )
    for group in (group for group in groups.values() if len(group) > 1):
        spans = [_span(claim) for _, claim in group]
        lowest = min(range(len(group)), key=lambda index: spans[index][1])
        highest = max(range(len(group)), key=lambda index: spans[index][0])
        pairs = {(lowest, index) for index, span in enumerate(spans) if span[0] > spans[lowest][1]}
        pairs |= {(index, highest) for index, span in enumerate(spans) if span[1] < spans[highest][0]}
        for low, high in sorted(pairs):
            yield Contradiction((group[low][0], group[high][0]), (group[low][1], group[high][1]))


def _span(claim: ClaimFields) -> tuple[tuple[str, Decimal], tuple[str, Decimal]]:
    """The lowest and highest values that the claim allows, in a form that sorts text and numbers alike."""
    number = as_number(claim["value"])
    if number is None:
        return (normalise_text(claim["value"]), Decimal(0)), (normalise_text(claim["value"]), Decimal(0))
    tolerance = absolute_tolerance(claim["value"], claim["tolerance"])
    return ("", number - tolerance), ("", number + tolerance)
