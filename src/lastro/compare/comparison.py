"""The result of comparing one scenario: its aspects, its diagnosis and its verdict."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from lastro.compare.events.gap import EventsGap
from lastro.compare.gaps.aspect import Aspect
from lastro.compare.gaps.measures import MeasureGap
from lastro.compare.gaps.record_differences import RecordsGap
from lastro.compare.gaps.timelines import TimelineGap
from lastro.compare.inputs.recorded_trace import TraceHeader
from lastro.core.errors import BadInputError
from lastro.core.names import counted
from lastro.lab.run.result import Verdict

COMPARISON_FORMAT = 1
ARGUMENT_CHARACTERS_SHOWN = 1_000
NOTHING_COMPARED = (
    "nothing was compared: no measure got its value from an event or a gauge, and no timeline, record or event after "
    "the setup is in both traces; add a measure to the scenario, or list more events in its `record`"
)
NOTHING_PRINTED = (
    "nothing was compared: both programs ended with status 0, and had no output that lastro.toml does not ignore; "
    "give them an input that produces output, or ignore less"
)
AspectT = TypeVar("AspectT", bound=Aspect)
_SIDE_KEYS = {"engine", "engine_version", "build_hash", "tuning", "imitates", "overrides", "scenario_hash"}


@dataclass(frozen=True)
class SideSummary:
    """Which engine and tuning one side had, and where its trace came from."""

    header: TraceHeader
    recording: Path | None
    """None if it ran live."""
    has_plain_program: bool = False

    def __str__(self) -> str:
        engine = " ".join(filter(None, (self.header.engine, self.header.engine_version)))
        changes = f" with {counted(count, 'value')} set" if (count := len(self.header.overrides or ())) else ""
        tuning = f", tuning {self.header.tuning}{changes}" if self.has_tuning else ""
        return f"{engine}{tuning}, {f'from {self.recording}' if self.recording else 'live'}"

    @property
    def has_tuning(self) -> bool:
        """Whether the tuning is worth showing: there was a choice of tunings, or values were overridden."""
        header = self.header
        return bool(header.overrides or (header.tuning and not (header.tuning_is_only or self.has_plain_program)))

    def to_json(self) -> dict[str, Any]:
        return {**self.header.model_dump(include=_SIDE_KEYS), "recording": self.recording and str(self.recording)}


@dataclass
class Comparison:
    """The result of comparing the remake with the original on one scenario, over all its seeds."""

    name: str
    path: Path
    seeds: Sequence[int] = ()
    original: SideSummary | None = None
    remake: SideSummary | None = None
    aspects: Sequence[Aspect] = ()
    problems: list[str] = field(default_factory=list)
    """The reasons why the comparison is inconclusive."""
    doubts: list[str] = field(default_factory=list)
    """The reasons why it is inconclusive even though the sides agree. They do not hide a difference."""
    stale: list[str] = field(default_factory=list)
    """A message for each `[[accept]]` entry that has stopped matching."""
    notes: list[str] = field(default_factory=list)
    loosenings: list[str] = field(default_factory=list)
    """A sentence for each setting that excludes some of a plain program's output, or loosens the events."""
    error: BadInputError | None = None
    has_plain_program: bool = False
    """Whether a side is a plain program, which has no seed and no time."""
    has_original_crashed: bool = False
    refusal: str | None = None
    """How the original ended, if with an error."""
    triviality: str | None = None
    """Why the scenario shows none of the original's work, so that it is no evidence without another that does."""
    arguments: Sequence[str] = ()
    """Those that the scenario gives to plain programs."""

    @property
    def verdict(self) -> Verdict:
        if self.error:
            return Verdict.BAD_INPUT
        if self.problems:
            return Verdict.INCONCLUSIVE
        if self.stale or any(aspect.is_gap for aspect in self.aspects):
            return Verdict.FAIL
        has_evidence = not self.doubts and any(aspect.is_evidence for aspect in self.judged)
        return Verdict.PASS if has_evidence else Verdict.INCONCLUSIVE

    @property
    def judged(self) -> list[Aspect]:
        return [aspect for aspect in self.aspects if aspect.within is not None]

    @property
    def diagnosis(self) -> list[str]:
        return list(dict.fromkeys(self._sentences()))

    @property
    def input_lines(self) -> list[str]:
        """The scenario's arguments, as a user would type them, for the top of a report of its differences."""
        words = (shlex.quote(each) if each.isprintable() else repr(each) for each in self.arguments)
        return [f"arguments: {' '.join(words)[:ARGUMENT_CHARACTERS_SHOWN]}"] if self.arguments else []

    @property
    def worst(self) -> MeasureGap | None:
        """The measure that is furthest off, those outside their tolerance first."""
        judged = [each for each in self.of(MeasureGap) if each.within is not None]
        return max(judged, key=lambda each: (each.is_gap, _size(each)), default=None)

    @property
    def severity(self) -> tuple[int, float]:
        """A sort key: worse verdicts are greater, and then larger gaps."""
        return -list(Verdict).index(self.verdict), _size(self.worst) if self.worst else 0

    def of(self, aspect_type: type[AspectT]) -> list[AspectT]:
        """The aspects of one class."""
        return [aspect for aspect in self.aspects if isinstance(aspect, aspect_type)]

    def to_json(self) -> dict[str, Any]:
        if self.error:
            return {"verdict": self.verdict, "scenario": str(self.path), "error": self.error.to_json()}
        return {
            "format": COMPARISON_FORMAT,
            "verdict": self.verdict,
            "name": self.name,
            "scenario": str(self.path),
            "seeds": list(self.seeds),
            "original": self.original and self.original.to_json(),
            "remake": self.remake and self.remake.to_json(),
            "measures": {each.what: each.to_json() for each in self.of(MeasureGap)},
            "timelines": self._by_name(TimelineGap),
            "records": self._by_name(RecordsGap),
            "events": self._by_name(EventsGap),
            "diagnosis": self.diagnosis,
            "notes": self.notes,
            "loosenings": self.loosenings,
        }

    def _by_name(self, aspect_type: type[Aspect]) -> dict[str, Any]:
        return {re.sub(r"^(record|timeline|event)\.", "", each.what): each.to_json() for each in self.of(aspect_type)}

    def _sentences(self) -> Iterator[str]:
        yield from (*self.problems, *self.stale)
        if any(aspect.is_gap for aspect in self.aspects):
            for aspect in self.aspects:
                if aspect.is_gap or aspect.within:
                    yield from aspect.diagnosis
        elif self.doubts:
            yield from self.doubts
        elif self.verdict == Verdict.INCONCLUSIVE and not self.problems:
            yield NOTHING_PRINTED if self.has_plain_program else NOTHING_COMPARED


def _size(measure: MeasureGap) -> float:
    if measure.share is not None:
        return abs(measure.share)
    return 0 if measure.within else float("inf")
