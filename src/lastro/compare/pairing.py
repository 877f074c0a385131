"""Runs or loads both traces of one scenario and seed, and works out what they have in common."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path
from typing import TypeVar

from lastro.compare.inputs.common_terms import CommonTerms
from lastro.compare.inputs.recorded_trace import InconclusiveError, RecordedTrace
from lastro.compare.inputs.sources import Recordings, Source
from lastro.compare.inputs.staleness import check_provenance
from lastro.compare.inputs.validity import RecordingValidator, check_same_tuning
from lastro.compare.plain_programs.sides import ProgramSide
from lastro.core.engine_settings import EngineEntry
from lastro.core.errors import in_file
from lastro.core.names import find_name
from lastro.core.processes.child import StartError
from lastro.core.workspace import Workspace
from lastro.lab.engine import ReportProgress
from lastro.lab.plain_programs.engine import PlainProgramEngine
from lastro.lab.plain_programs.output_events import OutputReader
from lastro.lab.registry import LoadedEngine, engine_guard
from lastro.lab.run.experiment import Experiment, RunOptions, bind_scenario, only_tuning
from lastro.lab.run.measures import ScenarioChecks, check_scenario
from lastro.lab.run.runner import run_experiment
from lastro.lab.scenario.model import Scenario
from lastro.lab.trace.declarations import Declarations
from lastro.lab.trace.file import TRACE_FILE

Side = Experiment | RecordedTrace
SideT = TypeVar("SideT", bound=Side)


@dataclass(frozen=True)
class ScenarioCase:
    """A scenario to compare, and its file."""

    path: Path
    name: str
    """The name of its folder among the recordings."""
    scenario: Scenario


@dataclass(frozen=True)
class TracePair:
    """The two traces of one scenario and seed."""

    original: RecordedTrace
    remake: RecordedTrace
    terms: CommonTerms
    programs: Sequence[ProgramSide] = ()
    """Both sides, if either is a plain program whose output was recorded as bytes."""
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class SourcePair:
    """The sources of the original and the remake, from which it makes pairs of traces."""

    original: Source
    remake: Source
    options: RunOptions
    """Its tuning and overrides are the remake's."""
    report: ReportProgress
    is_for_a_fit: bool = False
    """If so, the remake may have any tuning, since the fit will produce one that imitates the original's."""
    keeps_runs: bool = False
    """Whether the live runs are kept. If not, a plain program's trace gets only its bytes, without events."""

    def recorded_seeds(self, case: ScenarioCase) -> list[int]:
        found = (source.seeds(case.name) for source in (self.original, self.remake) if isinstance(source, Recordings))
        return next(filter(None, found), [])

    def sides(self, case: ScenarioCase, seed: int) -> tuple[Side, Side]:
        """The original and the remake, checked to have the same tuning. Nothing runs yet."""
        remake = self._find_remake(case, seed)
        sides = (self._find_original(case, seed, remake), remake)
        # If neither an import nor its scenario names a tuning, the remake's only tuning is meant.
        is_implied = isinstance(sides[0], RecordedTrace) and sides[0].header.imported and not sides[0].header.tuning
        if not (is_implied and not case.scenario.tuning):
            check_same_tuning(_stands_for(sides[0]), _stands_for(sides[0 if self.is_for_a_fit else 1]))
        return sides

    def pair(self, case: ScenarioCase, seed: int, out: Sequence[Path]) -> TracePair:
        """Validate both sides, and then run the live ones into the two folders `out`."""
        found, workspace = self.sides(case, seed), self.options.workspace
        engines = [side.header.engine if isinstance(side, RecordedTrace) else side.description.name for side in found]
        readers = _readers(found, engines, workspace)
        has_measures = bool(case.scenario.measures)
        sides = [_reread(side, reader, with_events=has_measures) for side, reader in zip(found, readers, strict=True)]
        validator = RecordingValidator(case.scenario, workspace, engines)
        declared = _declarations(sides, validator)
        with in_file(case.path):
            checks = check_scenario(case.scenario, declared)
        notes = (
            check_provenance(found[0], case.scenario, case.path, workspace)
            if isinstance(found[0], RecordedTrace)
            else []
        )
        for side in sides:
            if isinstance(side, RecordedTrace):
                validator.check_fresh(side, seed, checks)
        traces = []
        for index, (side, reader) in enumerate(zip(sides, readers, strict=True)):
            with _start_failure_is_inconclusive() if index == 0 else nullcontext():
                traces.append(_reread(self._run(side, declared, checks, out[index]), reader, with_events=has_measures))
        terms = CommonTerms.between([each.header for each in traces], declared, checks)
        return TracePair(traces[0], traces[1], terms, _programs(traces, readers), notes)

    def _find_remake(self, case: ScenarioCase, seed: int) -> Side:
        if isinstance(self.remake, LoadedEngine):
            return bind_scenario(case.scenario, case.path, self.remake, replace(self.options, seed=seed))
        recorded = self.remake.open(case.name, seed)
        header, asked = recorded.header, self.options.tuning or case.scenario.tuning
        names = [name for name in (header.tuning, header.imitates) if name]
        if names and asked and not find_name(asked, names) and not find_name(Path(asked).stem, names):
            raise InconclusiveError(
                f"{recorded.path} was recorded with the tuning {header.tuning!r}, not {asked!r}; "
                "record it again, or pass --tuning"
            )
        return recorded

    def _find_original(self, case: ScenarioCase, seed: int, remake: Side) -> Side:
        if isinstance(self.original, Recordings):
            return self.original.open(case.name, seed)
        description, wanted = self.original.description, _stands_for(remake)
        if self.is_for_a_fit:
            wanted = case.scenario.tuning or only_tuning(description)
        names = [tuning.name for tuning in description.tunings]
        tuning = find_name(wanted or "", names)
        if tuning is None:
            shares_a_file = isinstance(remake, Experiment) and remake.tuning.base.name in names
            if not shares_a_file:
                check_same_tuning(next(iter(names), None), wanted)
            tuning = self.options.tuning
        return bind_scenario(
            case.scenario, case.path, self.original, RunOptions(self.options.workspace, seed=seed, tuning=tuning)
        )

    def _run(self, side: Side, declared: Declarations, checks: ScenarioChecks, out: Path) -> RecordedTrace:
        if isinstance(side, RecordedTrace):
            return side
        wanted = {*side.checks.kinds, *checks.kinds, *(declared.subjects.introduced_by if declared.subjects else ())}
        is_bytes_enough = isinstance(side.engine, PlainProgramEngine) and not self.keeps_runs
        kinds = [kind for kind in side.description.events if kind in wanted and not is_bytes_enough]
        with engine_guard():
            side.engine.prepare(self.report)
        result = run_experiment(replace(side, checks=replace(side.checks, kinds=kinds)), out, self.report)
        if result.end.reason == "error":
            raise InconclusiveError(f"{side.description.name}: {result.problem}")
        return RecordedTrace.open(out / TRACE_FILE)


@contextmanager
def _start_failure_is_inconclusive() -> Iterator[None]:
    try:
        yield
    except StartError as error:
        raise InconclusiveError(f"the original failed to start: {error}") from None


def _readers(sides: Sequence[Side], engines: Sequence[str], workspace: Workspace | None) -> list[OutputReader | None]:
    """The current output layouts of each side. A side that has none, or is not a plain program, uses the other's."""
    own: list[OutputReader | None] = []
    for side, name in zip(sides, engines, strict=True):
        if isinstance(side, Experiment):
            own.append(side.engine.reader if isinstance(side.engine, PlainProgramEngine) else None)
        elif workspace and not side.header.imported and (entry := workspace.plain_program(name)):
            with in_file(workspace.file, ("engines", name)):
                own.append(OutputReader(entry, workspace.root))
        else:
            own.append(None)
    return [with_layouts_of(reader, other) for reader, other in zip(own, reversed(own), strict=True)]


def with_layouts_of(reader: OutputReader | None, other: OutputReader | None) -> OutputReader | None:
    if not (reader and other):
        return reader or other
    layouts = {"output": reader.entry.output or other.entry.output, "files": other.entry.files | reader.entry.files}
    is_same = all(getattr(reader.entry, key) == value for key, value in layouts.items())
    return reader if is_same else OutputReader(reader.entry.model_copy(update=layouts), reader.root)


def _reread(side: SideT, reader: OutputReader | None, *, with_events: bool) -> SideT | RecordedTrace:
    if isinstance(side, RecordedTrace) and reader and side.output:
        return side.reread(reader, with_events=with_events)
    return side


def _programs(traces: Sequence[RecordedTrace], readers: Sequence[OutputReader | None]) -> list[ProgramSide]:
    outputs = [each.output for each in traces]
    if not any(outputs):
        return []
    default = OutputReader(EngineEntry.model_validate({"run": ["unknown"]}))
    return [
        ProgramSide(trace, reader or default, output)
        for trace, reader, output in zip(traces, readers, outputs, strict=True)
    ]


def _stands_for(side: Side) -> str | None:
    return side.header.stands_for if isinstance(side, RecordedTrace) else side.tuning.imitates or side.tuning.name


def _declarations(sides: Sequence[Side], validator: RecordingValidator) -> Declarations:
    """Merge both sides' declarations. Engines win, as only they know their vocabularies, and then the remake."""
    recordings = [side for side in reversed(sides) if isinstance(side, RecordedTrace)]
    layers = [side.declarations for side in reversed(sides) if isinstance(side, Experiment)]
    if not layers and (found := next((each for side in recordings for each in validator.plans(side)), None)):
        layers.append(Declarations.of(*found))
    declared = reduce(Declarations.over, [*layers, *(side.header.declares for side in recordings)])
    if not declared.events and not declared.gauges:
        raise InconclusiveError("neither trace declares its events, and no installed engine accepts the scenario")
    return declared
