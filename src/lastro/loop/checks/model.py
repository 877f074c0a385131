"""`Check`, the common result of every sort of check, and the gate's verdict on a list of them."""

import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from lastro.core.names import abridge, counted
from lastro.lab.run.result import Verdict

CheckSort = Literal["goalpost", "citation", "comparison", "fresh", "regression", "claim", "rule", "question"]
DETAILS_MAX = 12


@dataclass(frozen=True)
class Particulars:
    """The detailed data of a check, which is needed to compare it with another run but is too long to print."""

    mismatches: Mapping[str, float] | None = None
    """Each record, field and line that the remake gets wrong, with the size of the error. None if unknown."""
    summed: Sequence[str] = ()
    """The gaps that are only totals of those mismatches. Two errors can cancel out in them."""
    unpinned: Mapping[str, str] = field(default_factory=dict)
    """The text of each record that is accepted as present or absent, whatever its content."""
    measures: Mapping[str, Any] = field(default_factory=dict)
    """The remake's value of each measure."""
    relative: Sequence[str] = ()
    """The gaps whose size is a fraction of the original's value."""
    counts: Mapping[str, str] = field(default_factory=dict)
    """The gaps whose size is a count, each with a plural phrase for what is counted."""


@dataclass(frozen=True)
class Check:
    """The result of one check, such as a comparison, a regression scenario or a rule."""

    sort: CheckSort
    subject: str
    """What was checked: a file's path from the workspace's root, a finding's id or a rule's name."""
    verdict: Verdict
    command: str
    """The command that repeats this check."""
    gaps: Mapping[str, float] = field(default_factory=dict)
    """The size of each gap, by name. Every size is above 0."""
    details: list[str] = field(default_factory=list)
    topics: list[str] = field(default_factory=list)
    is_open: bool = False
    """Whether a failure is known work to do, which does not fail the gate unless it gets worse."""
    worse: list[str] = field(default_factory=list)
    """The ways in which it is worse than at the baseline revision."""
    notes: list[str] = field(default_factory=list)
    """Caveats that limit what a pass proves."""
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
        """The verdict as it is printed, which is OPEN for a failure that does not stop the gate."""
        return "OPEN" if self.is_wrong and not self.stops_the_gate else self.verdict.label

    def lines(self) -> list[str]:
        details = [*(f"worse: {each}" for each in self.worse), *self.details]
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
"""Checks by their ids."""


def lastro_command(*words: str) -> str:
    """A `lastro` command line, quoted for a shell."""
    return shlex.join(["lastro", *words])


def gate_verdict(checks: Iterable[Check]) -> Verdict:
    """The worst verdict among the checks that stop the gate. With no checks at all, it is inconclusive."""
    verdicts = [each.verdict if each.stops_the_gate else Verdict.PASS for each in checks]
    return Verdict.worst(verdicts or [Verdict.INCONCLUSIVE])


def gate_lines(checks: Sequence[Check], uncounted: Sequence[str] = ()) -> Iterator[str]:
    """The gate's output: the checks that do not pass, the notes, and the count of each sort."""
    for check in (each for each in checks if each.is_wrong):
        yield from [*check.lines(), f"  measure: {check.command}"] if check.stops_the_gate else check.lines()[:1]
    for note, times in Counter(note for each in checks for note in each.notes).items():
        yield f"note, in {counted(times, 'comparison')}: {note}"
    if uncounted:
        yield f"not counted, because they have no assertion and are in no comparison: {abridge(uncounted)}"
    for sort in dict.fromkeys(each.sort for each in checks if each.sort != "fresh"):
        words = Counter(each.word.lower() for each in checks if each.sort == sort)
        yield f"{sort}s: {', '.join(f'{count:,} {word}' for word, count in words.items())}"
    stopping = sum(each.stops_the_gate for each in checks)
    total = (
        f"{stopping:,} of " * bool(stopping) + counted(len(checks), "check")
        if checks
        else "nothing was checked; add a scenario with an assertion, a comparison, a finding or a rule"
    )
    yield f"{gate_verdict(checks).label} {total}"
