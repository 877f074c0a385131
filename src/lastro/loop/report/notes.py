"""The findings with their chains of supersession, the open questions and the fixes, as the page shows them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from graphlib import CycleError, TopologicalSorter
from typing import Any

from lastro.compare.diagnosis.formatting import show
from lastro.core.errors import BadInputError
from lastro.lab.run.result import Verdict
from lastro.loop.checks.model import Check
from lastro.loop.report import limits
from lastro.loop.report.limits import TruncatedList, describe_truncated, truncate
from lastro.memory.index import NoteIndex
from lastro.memory.notes import claims, front_matter
from lastro.memory.notes.graph import FindingGraph
from lastro.memory.notes.identifiers import FINDING, FIX
from lastro.memory.store import FileProblem, read_text

Entry = dict[str, Any]
STEPS_MAX = 8
STATUSES = ("current", "disputed", "unsound", "superseded", "refuted", "reverted")
_DATE = re.compile(r"""^date: *['"]?(\d{4}-\d\d-\d\d)""", re.MULTILINE)


@dataclass(frozen=True)
class NoteSections:
    """The data for the report's sections on findings, questions and fixes."""

    findings: TruncatedList[Entry]
    statuses: dict[str, int]
    chains: TruncatedList[TruncatedList[Entry]]
    questions: TruncatedList[Entry]
    fixes: TruncatedList[Entry]
    verdicts: dict[str, int]
    """The number of fixes with each verdict."""
    topics: list[str]
    problems: list[FileProblem]

    @property
    def anchors(self) -> set[str]:
        return {each["id"] for listed in (self.findings, self.questions, self.fixes) for each in listed}


def read_notes(index: NoteIndex, checks: Sequence[Check], questions: Sequence[str]) -> NoteSections:
    """`questions` are the ids of the open questions, the most urgent first."""
    reader, graph = _Reader(index, checks), index.graph
    findings, fixes = (reader.newest_first(prefix) for prefix in (FINDING, FIX))
    chains = list(_chains(graph, findings))
    statuses = {id_: reader.status(id_) for id_ in findings}
    findings.sort(key=lambda id_: (id_ in graph.dead, statuses[id_] == "current"))
    verdicts = Counter(index.notes[id_].status for id_ in fixes)
    return NoteSections(
        describe_truncated(findings, limits.FINDINGS_MAX, reader.finding),
        tally_statuses(statuses.values()),
        describe_truncated(chains, limits.CHAINS_MAX, reader.chain),
        describe_truncated([id_ for id_ in questions if id_ in index.notes], limits.QUESTIONS_MAX, reader.note),
        describe_truncated(fixes, limits.FIXES_MAX, reader.fix),
        dict(sorted(verdicts.items())),
        index.topics(),
        index.problems,
    )


def tally_statuses(statuses: Iterable[str]) -> dict[str, int]:
    counts = Counter(statuses)
    return {status: counts[status] for status in STATUSES if counts[status]}


class _Reader:
    """Turns notes from the index into entries for the templates."""

    def __init__(self, index: NoteIndex, checks: Sequence[Check]) -> None:
        self._index, self._graph = index, index.graph
        self._reruns = {each.subject: each for each in checks if each.sort == "claim"}
        self._dates = {id_: self._date(id_) for id_ in index.notes}

    def newest_first(self, prefix: str) -> list[str]:
        return sorted((id_ for id_ in self._dates if id_[0] == prefix), key=self._dates.__getitem__, reverse=True)

    def status(self, id_: str) -> str:
        """A live finding is `unsound` if it must not be cited, or if its claim failed when it was rerun."""
        citability, rerun = self._graph.citability(id_), self._reruns.get(id_)
        is_sound = citability.cite and not (rerun and rerun.verdict == Verdict.FAIL)
        return citability.status if is_sound or id_ in self._graph.dead else "unsound"

    def note(self, id_: str) -> Entry:
        details, file = self._index.details(id_), self._index.notes[id_]
        location = {"path": file.path, "date": self._dates[id_], "topic": next(iter(details["topics"]), "no topic")}
        return {**details, **location, "id": id_, "status": file.status}

    def finding(self, id_: str) -> Entry:
        return self.note(id_) | {
            "status": self.status(id_),
            "is_dead": id_ in self._graph.dead,
            "warning": self._graph.citability(id_).reason,
            "claims": [
                f"{claims.describe(each)}; {claims.describe_rerun(each)}"
                for each in self._graph.links(id_).get("claims", ())
            ],
            "rerun": self._reruns.get(id_),
        }

    def chain(self, ids: Sequence[str]) -> TruncatedList[Entry]:
        """The steps of a chain of supersession. Of a long chain, only the latest are shown."""
        steps = [
            {**self.finding(id_), "successors": list(self._graph.successors.get(id_, {}).items())}
            for id_ in ids[-STEPS_MAX:]
        ]
        return TruncatedList(steps, len(ids))

    def fix(self, id_: str) -> Entry:
        matter = None
        with suppress(BadInputError):
            matter, _ = front_matter.split(self._text(id_))
        return {**self.note(id_), "moves": truncate(list(_before_and_after(matter or {})), limits.LINES_MAX)}

    def _date(self, id_: str) -> str:
        """Found with a regular expression, since parsing the front matter of thousands of files would take seconds."""
        found = _DATE.search(self._text(id_))
        return found[1] if found else ""

    def _text(self, id_: str) -> str:
        try:
            return read_text(self._index.knowledge.root / self._index.notes[id_].path)
        except BadInputError:
            return ""


def _chains(graph: FindingGraph, findings: Sequence[str]) -> Iterator[list[str]]:
    """Each set of findings that supersession joins, forks and merges included, with the superseded first."""
    earlier: dict[str, list[str]] = defaultdict(list)
    neighbours: dict[str, list[str]] = defaultdict(list)
    for old, successors in graph.successors.items():
        for new in (new for new in successors if old in graph.written and new in graph.written):
            earlier[new].append(old)
            neighbours[new].append(old)
            neighbours[old].append(new)
    seen: set[str] = set()
    for start in (id_ for id_ in findings if id_ in neighbours and id_ not in seen):
        joined = [start]
        seen.add(start)
        for id_ in joined:
            fresh = [each for each in dict.fromkeys(neighbours[id_]) if each not in seen]
            seen.update(fresh)
            joined += fresh
        with suppress(CycleError):  # The cycle is among the broken files.
            joined = list(TopologicalSorter({id_: earlier[id_] for id_ in joined}).static_order())
        yield joined


def _before_and_after(matter: dict[str, Any]) -> Iterator[Entry]:
    """A fix's figures before and after: the mean of one measure, or the size of each gap. An absent gap is closed."""
    before, after = (side if isinstance(side := matter.get(name), dict) else {} for name in ("before", "after"))
    if "mean" in before or "mean" in after:
        yield _bar_pair(
            str(matter.get("measure", "the measure")), before.get("mean"), after.get("mean"), matter.get("want")
        )
    old, new = (gaps if isinstance(gaps := side.get("gaps"), dict) else None for side in (before, after))
    for what in {**(old or {}), **(new or {})}:
        yield _bar_pair(f"the gap in {what}", *(None if gaps is None else gaps.get(what, "0") for gaps in (old, new)))


def _bar_pair(what: str, before: object, after: object, want: object = None) -> Entry:
    """If a value was wanted, the bars are the distances from it, since 676.49 and 676.84 would look alike."""
    old, new, wanted = (claims.as_number(str(each)) for each in (before, after, want))
    sizes = [Decimal(0) if number is None else abs(number - (wanted or 0)) for number in (old, new)]
    sides = [
        {"text": "no value" if number is None else show(float(number)), "width": float(100 * size / (max(sizes) or 1))}
        for number, size in zip((old, new), sizes, strict=True)
    ]
    caption = what if wanted is None else f"how far {what} is from {show(float(wanted))}"
    return {"what": caption, "before": sides[0], "after": sides[1]}
