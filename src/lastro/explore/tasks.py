"""The work of a worker: to try some cases near one that was kept, and to return those that have new features."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from itertools import zip_longest
from random import Random
from typing import Literal, NamedTuple

from lastro.explore.arguments import with_option, with_string
from lastro.explore.bisection import Axis, Edge, EdgeFinder
from lastro.explore.features import Feature, Features
from lastro.explore.observer import Observation, Observer
from lastro.explore.setup import SearchSetup, load_subject
from lastro.explore.shrinking import isolate
from lastro.lab.cases.case import Case
from lastro.lab.cases.mutation import Mutator
from lastro.lab.cases.variation import is_list_of_lines, main_source, sample_records, vary_case
from lastro.lab.generators.unusual import Constants
from lastro.lab.registry import LoadedEngine

SHRINKING_FACTOR = 6
"""A task may use this many times its `size` in runs, to shrink what it finds or to finish a bisection."""
WHOLE_RECORDS_MAX = 12
REMAKE_PROBED_SHARE = 0.2
"""Of the tasks, if the remake's probe is slow."""
SLOW_SCENARIOS_MAX = 100
"""The existing scenarios that are run with the quickest of the slow probes. A slower one gets fewer."""
CONSTANTS_EACH, OPTIONS_EACH, AXES_MAX = 3, 8, 6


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
    seen: set[Feature] = field(default_factory=set)
    """Hints, and all that changes at the edges that it found. A finding has only one feature for its edge."""
    runs: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    over_limit: Case | None = None


@dataclass(frozen=True)
class Task:
    """A picklable job. Its result depends only on its fields, unless it runs out of time."""

    kind: Literal["observe", "options", "compared", "mutate", "bisect", "constants"]
    setup: SearchSetup
    parent: Case
    donor: Case
    known: Features
    seed: str
    size: int
    """About how many cases to try."""
    ends_at_s: float
    """By the wall clock, since it may wait in a queue or run on another machine."""
    number: int = 0
    """Its place among the tasks of its kind."""

    def __call__(self, _remake: LoadedEngine) -> TaskResult:
        subject, result, random = load_subject(self.setup), TaskResult(), Random(self.seed)
        probes_remake = self.kind == "observe" or random.random() < REMAKE_PROBED_SHARE
        with Observer(subject, self.setup, self.known, probes_remake=probes_remake) as observer:
            observer.deadline_s, observer.runs_left = self.ends_at_s, SHRINKING_FACTOR * self.size
            if self.kind == "observe":
                is_slow = self.number < SLOW_SCENARIOS_MAX * self.setup.slow_share * 8
                result.findings += map(Finding.of, filter(None, [observer.observe(self.parent, is_slow=is_slow)]))
            elif self.kind == "options":
                result.findings += map(Finding.of, self._try_options(observer))
            elif self.kind == "compared":
                result.findings += map(Finding.of, self._try_compared(observer))
            elif self.kind == "mutate":
                result.findings += map(Finding.of, self._mutate(observer, random))
            else:
                for edge in (self._bisect if self.kind == "bisect" else self._try_constants)(observer, random):
                    if _is_between_refusals(edge):
                        continue
                    result.findings += (
                        Finding.of(side, edge.features[0]._replace(detail=f"{edge.features[0].detail} / {number}"))
                        for number, side in enumerate(edge.sides)
                    )
        result.seen = {each for each in observer.known - self.known if each.kind in ("edge", "hint")}
        result.runs, result.skipped, result.over_limit = observer.runs, observer.skipped, observer.over_limit
        return result

    def _small_parent(self, random: Random) -> Case:
        source = main_source(self.parent)
        is_large = source and len(self.parent.body(source)) > WHOLE_RECORDS_MAX
        return sample_records(self.parent, random) if is_large and random.random() < 0.9 else self.parent

    def _mutate(self, observer: Observer, random: Random) -> Iterator[Observation]:
        subject, parent = observer.subject, self._small_parent(random)
        observed = observer.observe(parent, is_slow=random.random() < 8 * self.setup.slow_share)
        compared = observed.compared(observer.known, subject.secrets) if observed else Constants()
        options, may_be_empty = self.setup.options, not subject.removes_files
        mutator = Mutator(random, subject.columns, subject.constants, compared, options, may_be_empty)
        for _ in range(self.size):
            choice, source = random.random(), main_source(parent)
            if subject.documented and random.random() < 0.4:
                case = subject.with_documented_requests(parent, random)
            elif choice < 0.1:
                case = vary_case(parent, random, subject.columns, subject.vocabulary, is_total=random.random() < 0.5)
            elif choice < 0.6 and source and is_list_of_lines(parent, source):
                case = self._batch(parent, source, mutator)
            else:
                case = mutator.mutate_case(parent, self.donor)
            if found := observer.observe(case):
                yield from self._keep(observer, found, random)

    def _try_options(self, observer: Observer) -> Iterator[Observation]:
        options = self.setup.options[self.number * OPTIONS_EACH :][:OPTIONS_EACH]
        return _probe_each(observer, (case for each in options for case in with_option(self.parent, each)))

    def _try_compared(self, observer: Observer) -> Iterator[Observation]:
        """Puts into the arguments each string that decides a branch which no case has taken, once in a search."""
        observed = observer.observe(self.parent, is_slow=True)
        for string in observed.compared(observer.known, observer.subject.secrets).strings if observed else ():
            if observer.runs < self.size and (tried := Feature("hint", "compared", string)) not in observer.known:
                observer.known.add(tried)
                yield from _probe_each(observer, with_string(self.parent, string))

    def _keep(self, observer: Observer, found: Observation, random: Random) -> Iterator[Observation]:
        """The small cases with its new features. A slow probe is used where that is most likely to show new code."""
        share = self.setup.slow_share
        is_promising = found.hint not in observer.known or any(
            each.kind in ("word", "run", "difference") for each in found.features - observer.known
        )
        observer.known.add(found.hint)
        is_probed = random.random() < share * (8 if is_promising else 1)
        # Halving a list takes many runs, so the quick ones do as much of that as they can.
        if not is_probed or sum(map(len, found.case.sources.values())) > WHOLE_RECORDS_MAX // 2:
            yield from isolate(observer, found)
        if is_probed:
            yield from isolate(observer, observer.observe(found.case, is_slow=True) or found)

    def _batch(self, parent: Case, source: str, mutator: Mutator) -> Case:
        """Many changed records in one run, since starting a program costs more than a record does."""
        random, donor = mutator.random, self.donor
        donated = donor.body(source) if source in donor.sources and is_list_of_lines(donor, source) else []
        pools = [parent.body(source)] * 3 + [donated] * bool(donated)
        once = [
            mutator.mutate_record(random.choice(random.choice(pools)))
            for _ in range(min(random.choice([2, 8, 32]), 2 * self.size))
        ]
        return parent.with_body(
            source, [mutator.mutate_record(each) if random.random() < 0.3 else each for each in once]
        )

    def _bisect(self, observer: Observer, random: Random) -> Iterator[Edge]:
        is_slow = random.random() < 2 * self.setup.slow_share
        for _ in range(self.size):
            if observer.runs >= self.size / (4 if is_slow else 1) or not (
                axes := _axes(self._small_parent(random), random)
            ):
                return
            axis = random.choices(axes, [1 if each.field.style.kind == "text" else 3 for each in axes])[0]
            finder, ends = EdgeFinder(observer, axis, is_slow=is_slow), sorted((axis.start, axis.draw_end(random)))
            yield from finder.bisect(*ends)
            yield from finder.find_jump(*ends) if not is_slow and random.random() < 0.15 else ()

    def _try_constants(self, observer: Observer, random: Random) -> Iterator[Edge]:
        """Puts the next few of the programs' constants into each field. Chance would miss a rule for one value."""
        constants, axes = constants_in_turn(observer.subject.constants), _axes(self._small_parent(random), random)
        axes = random.sample(axes, min(len(axes), AXES_MAX))
        observer.runs_left = float("inf")
        for constant in (
            constants[(self.number * CONSTANTS_EACH + at) % len(constants)] for at in range(CONSTANTS_EACH)
        ):
            for axis in axes:
                finder, kind = EdgeFinder(observer, axis), axis.field.style.kind
                if isinstance(constant, str):
                    yield from finder.test_text(constant) if kind == "text" else ()
                elif kind != "date":
                    # The program may count in the units of the field's last digit, such as cents.
                    positions = {int(constant), axis.position_of(constant)} if kind == "number" else {int(constant)}
                    yield from (edge for position in sorted(positions) for edge in finder.test_position(position))


def _probe_each(observer: Observer, cases: Iterable[Case]) -> Iterator[Observation]:
    """Always with the slow probes, since two such cases often print alike and run different code."""
    for case in cases:
        if found := observer.observe(case, is_slow=True):
            observer.known.add(found.hint)
            yield from isolate(observer, found)


def _is_between_refusals(edge: Edge) -> bool:
    """Such as the length at which an error message needs a larger buffer, which tells nothing about the rules."""
    sides = edge.sides
    words = {frozenset(each for each in side.features if each.kind in ("word", "run")) for side in sides}
    has_failed = all(side.is_refused and side.runs[0].output.status and not side.differs for side in sides)
    return len(sides) > 1 and has_failed and len(words) == 1


def constants_in_turn(constants: Constants) -> list[str | Decimal]:
    """Numbers and strings by turns. The largest numbers come first, as chance finds the small ones."""
    numbers = sorted(constants.numbers, key=lambda each: not 100 <= abs(each) < 10**10)
    return [each for pair in zip_longest(numbers, constants.strings) for each in pair if each is not None]


def _axes(case: Case, random: Random) -> list[Axis]:
    """One for each field. The other records of a list are mostly dropped, as their paths would hide a record's own."""
    source = main_source(case)
    if source and is_list_of_lines(case, source) and random.random() < 0.85:
        case = case.with_body(source, [random.choice(case.body(source))])
    axes = []
    for name, records in case.sources.items():
        for at, record in enumerate(records):
            has_dates = sum(isinstance(field.value, date) for _, field in record.fields()) > 1
            for index, each in record.fields():
                axes.append(
                    Axis(case, name, at, index, has_dates and isinstance(each.value, date) and random.random() < 0.4)
                )
    return axes
