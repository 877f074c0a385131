"""The base class for each thing that a comparison judges, such as one measure or one timeline."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal, InvalidOperation
from typing import Any

from lastro.compare.diagnosis.formatting import DIGITS
from lastro.core.workspace import AcceptedDifference
from lastro.lab.decimal_arithmetic import is_number, to_fraction


@dataclass(kw_only=True)
class Aspect(ABC):
    """One thing that is compared, and the result."""

    what: str
    """Its name in reports and in `[[accept]]` entries, such as `speed` or `timeline.path`."""
    within: bool | None
    """Whether it is within its tolerance. None if it is shown but not judged."""
    diagnosis: Sequence[str] = ()
    """Sentences on what differs. If it is within its tolerance, they only help to explain another gap."""
    is_evidence: bool = True
    """False if the two sides agree only in that nothing happened."""
    accepted: list[str] = field(default_factory=list)
    """The reasons for which the workspace accepts the difference."""

    @property
    def is_gap(self) -> bool:
        return self.within is False and not self.accepted

    @abstractmethod
    def accept_values(self) -> dict[str, Any]:
        """The keys and values that an `[[accept]]` entry needs to accept the current difference."""

    def matches(self, entry: AcceptedDifference) -> bool:
        expected = self.accept_values().items()
        return self.within is False and all(
            entry_value_equals(getattr(entry, name), value, by_value=not isinstance(value, str))
            for name, value in expected
        )

    def to_json(self) -> dict[str, Any]:
        return {**self.accept_values(), "within": self.within, "accepted": self.accepted}


def entry_value_equals(written: Any, value: Any, *, by_value: bool) -> bool:
    """Whether the value in an `[[accept]]` entry equals `value`. With `by_value`, text is compared as a number."""
    if written in (None, "") or value in (None, ""):
        return written in (None, "") and value in (None, "")
    if isinstance(value, float) and is_number(written):
        # Users copy the figures from a report, which rounds them, but never by more than half a cent.
        return bool(abs(to_fraction(written) - to_fraction(value)) <= min(abs(value) * 10 ** (1 - DIGITS), 0.005))
    with suppress(InvalidOperation):
        if by_value and not isinstance(value, bool):
            return Decimal(str(written)) == Decimal(str(value))
    return str(written) == str(value)
