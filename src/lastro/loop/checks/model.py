"""One measured thing, of whatever sort, in the one form that the gate, the ranking and a lap all read."""

import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from lastro.core.names import counted, some
from lastro.lab.run.result import Verdict

Sort = Literal["goalpost", "citation", "comparison", "regression", "claim", "rule", "question"]
DETAILS_MAX = 12


@dataclass(frozen=True)
class Particulars:
    """What is kept of a check only to hold it against another state. It is too long to print."""

    mismatches: Mapping[str, float] | None = None
    """Each record, field and line of the original's that the remake gets wrong, with how far. None if not known."""
    summed: Sequence[str] = ()
    """The gaps that only sum up those mismatches, in which two errors can cancel."""
    unpinned: Mapping[str, str] = field(default_factory=dict)
    """Records that are accepted as merely present or absent, each with its text."""
    measures: Mapping[str, Any] = field(default_factory=dict)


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
    """Work to do, which does not fail the gate unless it gets worse."""
    worse: list[str] = field(default_factory=list)
    """How it is worse than at the revision that the gate holds it against."""
    notes: list[str] = field(default_factory=list)
    """What limits the meaning of a pass."""
    particulars: Particulars = field(default_factory=Particulars)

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
        return self.is_wrong and not (self.is_open and self.verdict == Verdict.FAIL and not self.worse)

    @property
    def word(self) -> str:
        return "OPEN" if self.is_wrong and not self.stops_the_gate else self.verdict.label

    def lines(self) -> list[str]:
        details = [*(f"worse than before: {each}" for each in self.worse), *self.details]
        more = [f"and {len(details) - DETAILS_MAX:,} more"] * (len(details) > DETAILS_MAX)
        return [f"{self.word} {self.sort} {self.subject}", *(f"  {line}" for line in (*details[:DETAILS_MAX], *more))]

    def to_json(self, *, with_particulars: bool = False) -> dict[str, Any]:
        document = {"id": self.id, **vars(self), "particulars": vars(self.particulars)}
        return {name: value for name, value in document.items() if with_particulars or name != "particulars"}

    @classmethod
    def from_json(cls, document: Mapping[str, Any]) -> "Check":
        fields = {name: value for name, value in document.items() if name != "id"}
        particulars = Particulars(**fields.pop("particulars", {}))
        return cls(verdict=Verdict(fields.pop("verdict")), particulars=particulars, **fields)


Checks = Mapping[str, Check]
"""By id."""


def command(*words: str) -> str:
    return shlex.join(["lastro", *words])


def gate_verdict(checks: Iterable[Check]) -> Verdict:
    """A gate that has checked nothing proves nothing."""
    verdicts = [each.verdict if each.stops_the_gate else Verdict.PASS for each in checks]
    return Verdict.worst(verdicts or [Verdict.INCONCLUSIVE])


def gate_lines(checks: Sequence[Check], uncounted: Sequence[str] = ()) -> Iterator[str]:
    """What is wrong, the notes, and then the count of each sort. An open gap gets one line."""
    for check in (each for each in checks if each.is_wrong):
        yield from [*check.lines(), f"  measure: {check.command}"] if check.stops_the_gate else check.lines()[:1]
    for note, times in Counter(note for each in checks for note in each.notes).items():
        yield f"note, in {counted(times, 'comparison')}: {note}"
    if uncounted:
        yield f"not counted, as they assert nothing and are compared with nothing: {some(uncounted)}"
    for sort in dict.fromkeys(each.sort for each in checks):
        words = Counter(each.word.lower() for each in checks if each.sort == sort)
        yield f"{sort}s: {', '.join(f'{count:,} {word}' for word, count in words.items())}"
    total = (
        counted(len(checks), "check")
        if checks
        else "nothing was checked; add a scenario with an assertion, a comparison, a finding or a rule"
    )
    yield f"{gate_verdict(checks).label} {total}"
