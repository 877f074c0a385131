"""One thing that a comparison holds the two sides to, and how a workspace accepts a difference in it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal, InvalidOperation
from typing import Any

from lastro.compare.wording import DIGITS
from lastro.core.workspace import AcceptedDifference


@dataclass(kw_only=True)
class Aspect(ABC):
    what: str
    within: bool | None
    """None if it is shown but not judged."""
    diagnosis: Sequence[str] = ()
    """What differs. For an aspect that is within its tolerance, this only helps to explain another's gap."""
    is_evidence: bool = True
    """False if the two sides agree only in that nothing happened."""
    accepted: list[str] = field(default_factory=list)
    """The reasons for which the workspace accepts the difference."""

    @property
    def is_gap(self) -> bool:
        return self.within is False and not self.accepted

    @abstractmethod
    def pins(self) -> dict[str, Any]:
        """What an entry in the workspace must say, to accept the present difference."""

    def matches(self, entry: AcceptedDifference) -> bool:
        return self.within is False and is_pinned(entry, self.pins())

    def to_json(self) -> dict[str, Any]:
        return {**self.pins(), "within": self.within, "accepted": self.accepted}


def is_pinned(entry: AcceptedDifference, pins: dict[str, Any]) -> bool:
    return all(_reads_as(getattr(entry, name), value) for name, value in pins.items())


def _reads_as(written: Any, value: Any) -> bool:
    """Users copy the figures from a report, which rounds them."""
    if isinstance(value, float) and isinstance(written, int | float):
        return math.isclose(written, value, rel_tol=10 ** (1 - DIGITS))
    try:
        return bool(written == value or Decimal(str(written)) == Decimal(str(value)))
    except InvalidOperation:
        return False
