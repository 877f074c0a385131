"""The work of a worker: to try some cases near one that was kept, and to return those that have new features."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from random import Random
from typing import Literal, NamedTuple

from lastro.explore.bisection import Axis, Edge, EdgeFinder
from lastro.explore.features import Feature, Features
from lastro.explore.observer import Observation, Observer
from lastro.explore.setup import SearchSetup, load_subject
from lastro.explore.shrinking import isolate
from lastro.lab.cases.case import ARGUMENTS, Case
from lastro.lab.cases.mutation import Mutator
from lastro.lab.cases.variation import is_list_of_lines, main_source, sample_records, vary_case
from lastro.lab.registry import LoadedEngine

SHRINKING_FACTOR = 6
"""A task may use this many times its `size` in runs, to shrink what it finds or to finish a bisection."""
WHOLE_RECORDS_MAX = 12


class Finding(NamedTuple):
    """A case that had a new feature."""

    case: Case
    features: Features
    differs: bool
    is_refused: bool

    @classmethod
    def of(cls, observed: Observation, *more: Feature) -> "Finding":
        return cls(observed.case, observed.features | {*more}, observed.differs, observed.is_refused)


@dataclass
class TaskResult:
    """What a task found, and what it ran."""

    findings: list[Finding] = field(default_factory=list)
    edges: list[Feature] = field(default_factory=list)
    """Everything that changes at the edges that it found. A finding has only one of these for its edge."""
    runs: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    over_limit: Case | None = None


@dataclass(frozen=True)
class Task:
    """A picklable job. Its result depends only on its fields, unless it runs out of time."""

    kind: Literal["observe", "mutate", "bisect"]
    setup: SearchSetup
    parent: Case
    donor: Case
    known: Features
    seed: str
    size: int
    """The number of cases to try."""
    ends_at_s: float
    """By the wall clock, since it may wait in a queue or run on another machine."""
    uses_slow_probes: bool

    def __call__(self, _remake: LoadedEngine) -> TaskResult:
        subject, result = load_subject(self.setup), TaskResult()
        with Observer(subject, self.setup, self.known, uses_slow_probes=self.uses_slow_probes) as observer:
            observer.deadline_s = self.ends_at_s
            observer.runs_left = SHRINKING_FACTOR * self.size
            if self.kind == "observe":
                result.findings += map(Finding.of, filter(None, [observer.observe(self.parent)]))
            elif self.kind == "mutate":
                result.findings += map(Finding.of, self._mutate(observer, Random(self.seed)))
            else:
                for edge in self._bisect(observer, Random(self.seed)):
                    result.edges += edge.features
                    result.findings += (
                        Finding.of(side, edge.features[0]._replace(detail=f"{edge.features[0].detail} / {number}"))
                        for number, side in enumerate(edge.sides)
                    )
        result.runs, result.skipped, result.over_limit = observer.runs, observer.skipped, observer.over_limit
        return result

    def _small_parent(self, random: Random) -> Case:
        source = main_source(self.parent)
        is_large = source and len(self.parent.body(source)) > WHOLE_RECORDS_MAX
        return sample_records(self.parent, random) if is_large and random.random() < 0.9 else self.parent

    def _mutate(self, observer: Observer, random: Random) -> Iterator[Observation]:
        subject, parent = observer.subject, self._small_parent(random)
        observed = observer.observe(parent)
        compared = observed.compared(observer.known) if observed else subject.constants
        mutator = Mutator(
            random, subject.columns, subject.constants, compared, self.setup.options, not subject.removes_files
        )
        for _ in range(self.size):
            choice, source = random.random(), main_source(parent)
            if choice < 0.1:
                case = vary_case(parent, random, subject.columns, subject.vocabulary, is_total=random.random() < 0.5)
            elif choice < 0.6 and source and is_list_of_lines(parent, source):
                case = self._batch(parent, source, mutator)
            else:
                case = mutator.mutate_case(parent, self.donor)
            if found := observer.observe(case):
                yield from isolate(observer, found)

    def _batch(self, parent: Case, source: str, mutator: Mutator) -> Case:
        """Many changed records in one run, since starting a program costs more than a record does."""
        random = mutator.random
        donated = (
            self.donor.body(source) if source in self.donor.sources and is_list_of_lines(self.donor, source) else []
        )
        models = [
            random.choice(random.choice([parent.body(source)] * 3 + [donated] * bool(donated)))
            for _ in range(random.choice([2, 8, 32]))
        ]
        once = [mutator.mutate_record(record) for record in models]
        return parent.with_body(
            source, [mutator.mutate_record(each) if random.random() < 0.3 else each for each in once]
        )

    def _bisect(self, observer: Observer, random: Random) -> Iterator[Edge]:
        for _ in range(self.size):
            if observer.runs >= self.size or not (axis := _draw_axis(self._small_parent(random), random)):
                return
            finder, ends = EdgeFinder(observer, axis), sorted((axis.start, axis.draw_end(random)))
            numbers: Sequence[Decimal] = observer.subject.constants.numbers
            if axis.field.style.kind == "number" and numbers and random.random() < 0.25:
                number = random.choice(numbers)
                at = random.choice([axis.position_of(number), int(number)])
                yield from finder.bisect(at - 1, at)
                yield from finder.bisect(at, at + 1)
                yield from finder.find_jump(at - 1, at + 1)
            else:
                yield from finder.bisect(*ends)
                yield from finder.find_jump(*ends) if random.random() < 0.15 else ()


def _draw_axis(case: Case, random: Random) -> Axis | None:
    """A field of the case. The other records of a list are mostly dropped, as their paths would hide its own."""
    source = main_source(case)
    if source and is_list_of_lines(case, source) and random.random() < 0.85:
        case = case.with_body(source, [random.choice(case.body(source))])
    places = [
        (name, at, index, field)
        for name, records in case.sources.items()
        for at, record in enumerate(records)
        for index, field in record.fields()
        if not (name == ARGUMENTS and isinstance(field.value, str) and field.value[:1] in "-./~")
    ]
    if not places:
        return None
    name, at, index, field = random.choices(places, [1 if isinstance(each[3].value, str) else 3 for each in places])[0]
    has_dates = sum(isinstance(each.value, date) for _, each in case.sources[name][at].fields()) > 1
    return Axis(case, name, at, index, isinstance(field.value, date) and has_dates and random.random() < 0.4)
