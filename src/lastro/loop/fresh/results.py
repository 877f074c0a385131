"""Fresh cases, and what the remake did on them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from lastro.compare.generated_cases import WrongRecords
from lastro.lab.cases.case import Case
from lastro.lab.program_output import ProgramOutput


@dataclass(frozen=True)
class FreshCase:
    """A scenario's input with other values, and the original's output for it."""

    scenario: str
    case: Case
    expected: ProgramOutput
    is_total: bool
    """Whether every field was changed, and not only some columns."""


@dataclass(frozen=True)
class FreshResult:
    """One fresh case, compared."""

    fresh: FreshCase
    wrong: WrongRecords
    """Empty if the remake agrees."""
    diagnosis: Sequence[str] = ()


@dataclass(frozen=True)
class FreshRun:
    """All the fresh cases of one original."""

    original: str
    results: Sequence[FreshResult] = field(default_factory=list)
    problem: str | None = None
    """Why none was tried."""
    refused: int = 0
    """The number of other cases that the original refused."""

    def summary(self, *, is_known: bool = False) -> dict[str, Any]:
        """`is_known` says that every difference is like an open or accepted one."""
        tried, agreed = len(self.results), sum(not each.wrong for each in self.results)
        outcome = f"{agreed:,} of {tried:,} agreed" if tried else f"no fresh case was tried, as {self.problem}"
        outcome += "; the others differ where a gap is open or accepted" * (is_known and agreed < tried)
        outcome += f", and it refused {self.refused:,} others" * (self.refused > tried > 0)
        counts = {"original": self.original, "tried": tried, "agreed": agreed}
        return counts | {"summary": f"fresh cases against {self.original}: {outcome}"}
