"""One measured thing, of whatever sort, in the one form that the gate, the ranking and a lap all read."""

import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from lastro.core.names import counted
from lastro.lab.result import Verdict

Sort = Literal["goalpost", "citation", "comparison", "regression", "claim", "rule", "question"]
DETAILS_MAX = 12


@dataclass(frozen=True)
class Check:
    sort: Sort
    subject: str
    """A file from the workspace's root, an id or a name."""
    verdict: Verdict
    command: str
    """Measures it again."""
    gaps: Mapping[str, float] = field(default_factory=dict)
    """By what is wrong, how far. Each is above 0."""
    details: list[str] = field(default_factory=list)
    topics: list[str] = field(default_factory=list)
    is_open: bool = False
    """Work to do, which does not fail the gate."""

    @property
    def id(self) -> str:
        return f"{self.sort}:{self.subject}"

    @property
    def is_wrong(self) -> bool:
        return self.verdict != Verdict.PASS

    @property
    def is_measured(self) -> bool:
        return self.verdict in (Verdict.PASS, Verdict.FAIL)

    @property
    def stops_the_gate(self) -> bool:
        return self.is_wrong and not (self.is_open and self.verdict == Verdict.FAIL)

    @property
    def word(self) -> str:
        return "OPEN" if self.is_wrong and not self.stops_the_gate else self.verdict.label

    def lines(self) -> list[str]:
        more = [f"and {len(self.details) - DETAILS_MAX:,} more"] * (len(self.details) > DETAILS_MAX)
        return [
            f"{self.word} {self.sort} {self.subject}",
            *(f"  {line}" for line in (*self.details[:DETAILS_MAX], *more)),
        ]

    def to_json(self) -> dict[str, Any]:
        return {"id": self.id, **vars(self)}

    @classmethod
    def from_json(cls, document: Mapping[str, Any]) -> "Check":
        fields = {name: value for name, value in document.items() if name != "id"}
        return cls(verdict=Verdict(fields.pop("verdict")), **fields)


def command(*words: str) -> str:
    return shlex.join(["lastro", *words])


def gate_verdict(checks: Iterable[Check]) -> Verdict:
    """A gate that has checked nothing proves nothing."""
    verdicts = [each.verdict if each.stops_the_gate else Verdict.PASS for each in checks]
    return Verdict.worst(verdicts or [Verdict.INCONCLUSIVE])


def change(before: Check, after: Check) -> float:
    """Below 0 if it got better, and above if it got worse.

    Gaps have units of their own, so each counts by the share of it that came or went. Losing the measurement is the
    worst that can happen, or breaking a program would be a way to close its gaps.
    """
    if not (before.is_measured and after.is_measured):
        return float(before.is_measured) - float(after.is_measured)
    sizes = [(before.gaps.get(what, 0), after.gaps.get(what, 0)) for what in {*before.gaps, *after.gaps}]
    return round(sum((new - old) / max(old, new) for old, new in sizes), 9)


def gate_lines(checks: Sequence[Check]) -> Iterator[str]:
    """What is wrong, and then the count of each sort. An open gap gets one line."""
    for check in (each for each in checks if each.is_wrong):
        yield from [*check.lines(), f"  measure: {check.command}"] if check.stops_the_gate else check.lines()[:1]
    for sort in dict.fromkeys(each.sort for each in checks):
        words = Counter(each.word.lower() for each in checks if each.sort == sort)
        yield f"{sort}s: {', '.join(f'{count:,} {word}' for word, count in words.items())}"
    total = counted(len(checks), "check") if checks else "nothing was checked; add a scenario, a finding or a rule"
    yield f"{gate_verdict(checks).label} {total}"
