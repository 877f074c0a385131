"""Brings about the two traces of one scenario and seed, and the terms on which both are read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path

from lastro.compare.recorded import InconclusiveError, Recorded
from lastro.compare.sources import Recordings, Source
from lastro.compare.terms import Terms
from lastro.compare.validity import Examiner, check_same_tuning
from lastro.core.errors import in_file
from lastro.core.names import find_name
from lastro.lab.checks import Checks, check_scenario
from lastro.lab.declarations import Declarations
from lastro.lab.engine import ReportProgress
from lastro.lab.experiment import Experiment, Options, bind
from lastro.lab.registry import LoadedEngine, engine_guard
from lastro.lab.runner import run_experiment
from lastro.lab.scenario import Scenario
from lastro.lab.trace import TRACE_FILE

Side = Experiment | Recorded


@dataclass(frozen=True)
class Case:
    path: Path
    name: str
    """Of its folder among recordings."""
    scenario: Scenario


@dataclass(frozen=True)
class Pair:
    original: Recorded
    remake: Recorded
    terms: Terms


@dataclass(frozen=True)
class Matchup:
    original: Source
    remake: Source
    options: Options
    """Its tuning and overrides are the remake's."""
    report: ReportProgress
    is_for_a_fit: bool = False
    """A fit starts from any tuning, and ends with one that imitates the original's."""

    def recorded_seeds(self, case: Case) -> list[int]:
        found = (source.seeds(case.name) for source in (self.original, self.remake) if isinstance(source, Recordings))
        return next(filter(None, found), [])

    def sides(self, case: Case, seed: int) -> tuple[Side, Side]:
        """The original and the remake, under one tuning. Nothing runs."""
        remake = self._find_remake(case, seed)
        sides = (self._find_original(case, seed, remake), remake)
        check_same_tuning(_stands_for(sides[0]), _stands_for(sides[0 if self.is_for_a_fit else 1]))
        return sides

    def pair(self, case: Case, seed: int, out: Sequence[Path]) -> Pair:
        """Live sides run into the two folders `out`, once everything that can be checked has been."""
        sides = self.sides(case, seed)
        engines = [side.header.engine if isinstance(side, Recorded) else side.description.name for side in sides]
        examiner = Examiner(case.scenario, self.options.workspace, engines)
        declared = _declarations(sides, examiner)
        with in_file(case.path):
            checks = check_scenario(case.scenario, declared)
        for side in sides:
            if isinstance(side, Recorded):
                examiner.check_fresh(side, seed, checks)
        traces = [self._run(side, declared, checks, folder) for side, folder in zip(sides, out, strict=True)]
        return Pair(traces[0], traces[1], Terms.between([each.header for each in traces], declared, checks))

    def _find_remake(self, case: Case, seed: int) -> Side:
        if isinstance(self.remake, LoadedEngine):
            return bind(case.scenario, case.path, self.remake, replace(self.options, seed=seed))
        recorded = self.remake.open(case.name, seed)
        header, asked = recorded.header, self.options.tuning or case.scenario.tuning
        names = [name for name in (header.tuning, header.imitates) if name]
        if names and not find_name(asked, names) and not find_name(Path(asked).stem, names):
            raise InconclusiveError(
                f"{recorded.path} was recorded with the tuning {header.tuning!r}, not {asked!r}; "
                "record it again, or pass --tuning"
            )
        return recorded

    def _find_original(self, case: Case, seed: int, remake: Side) -> Side:
        if isinstance(self.original, Recordings):
            return self.original.open(case.name, seed)
        description, wanted = self.original.description, _stands_for(remake)
        if self.is_for_a_fit:
            wanted = case.scenario.tuning
        names = [tuning.name for tuning in description.tunings]
        tuning = find_name(wanted or "", names)
        if tuning is None:
            shares_a_file = isinstance(remake, Experiment) and remake.tuning.base.name in names
            if not shares_a_file:
                check_same_tuning(next(iter(names), None), wanted)
            tuning = self.options.tuning
        return bind(case.scenario, case.path, self.original, Options(self.options.workspace, seed=seed, tuning=tuning))

    def _run(self, side: Side, declared: Declarations, checks: Checks, out: Path) -> Recorded:
        if isinstance(side, Recorded):
            return side
        wanted = {*side.checks.kinds, *checks.kinds, *(declared.subjects.introduced_by if declared.subjects else ())}
        kinds = [kind for kind in side.description.events if kind in wanted]
        with engine_guard():
            side.engine.prepare(self.report)
        result = run_experiment(replace(side, checks=replace(side.checks, kinds=kinds)), out, self.report)
        if result.end.reason == "error":
            raise InconclusiveError(f"{side.description.name}: {result.problem}")
        return Recorded.open(out / TRACE_FILE)


def _stands_for(side: Side) -> str | None:
    return side.header.stands_for if isinstance(side, Recorded) else side.tuning.imitates or side.tuning.name


def _declarations(sides: Sequence[Side], examiner: Examiner) -> Declarations:
    """An engine knows its vocabularies and a trace does not, so engines come first, and the remake's first."""
    recordings = [side for side in reversed(sides) if isinstance(side, Recorded)]
    layers = [side.declarations for side in reversed(sides) if isinstance(side, Experiment)]
    if not layers and (found := next((each for side in recordings for each in examiner.plans(side)), None)):
        layers.append(Declarations.of(*found))
    declared = reduce(Declarations.over, [*layers, *(side.header.declares for side in recordings)])
    if not declared.events and not declared.gauges:
        raise InconclusiveError("neither trace declares its events, and no engine here knows the scenario")
    return declared
