"""One thing that a comparison holds the two sides to, and how a workspace accepts a difference in it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal, InvalidOperation
from typing import Any

from lastro.compare.formatting import DIGITS
from lastro.core.workspace import AcceptedDifference
from lastro.lab.decimal_arithmetic import exact, is_number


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
        pins = self.pins().items()
        return self.within is False and all(
            reads_as(getattr(entry, name), value, by_value=not isinstance(value, str)) for name, value in pins
        )

    def to_json(self) -> dict[str, Any]:
        return {**self.pins(), "within": self.within, "accepted": self.accepted}


def reads_as(written: Any, value: Any, *, by_value: bool) -> bool:
    """Whether an entry's figure is this value. Text must be the same to the letter, unless it stands for a number."""
    if written in (None, "") or value in (None, ""):
        return written in (None, "") and value in (None, "")
    if isinstance(value, float) and is_number(written):
        # Users copy the figures from a report, which rounds them, but never by more than half a cent.
        return bool(abs(exact(written) - exact(value)) <= min(abs(value) * 10 ** (1 - DIGITS), 0.005))
    with suppress(InvalidOperation):
        if by_value and not isinstance(value, bool):
            return Decimal(str(written)) == Decimal(str(value))
    return str(written) == str(value)
