"""Plans a sweep's runs, and executes those that are not yet in its journal."""

import hashlib
import tempfile
import uuid
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from lastro.core import fast_json
from lastro.core.errors import BadInputError, LastroError
from lastro.core.file_tree import digest_of, digest_of_file
from lastro.core.workspace import Workspace
from lastro.lab.engine import Dependent, ReportProgress
from lastro.lab.execution.fingerprint import fingerprint
from lastro.lab.execution.jobs import EngineLocation, ExecutionTarget, run_jobs
from lastro.lab.execution.project_stamps import project_stamps, runs_elsewhere
from lastro.lab.provenance.engine_files import matches_any
from lastro.lab.registry import LoadedEngine, load_engine
from lastro.lab.run.experiment import Experiment, RunOptions, bind_scenario
from lastro.lab.run.result import Verdict
from lastro.lab.run.runner import report_nothing, run_experiment
from lastro.lab.scenario.model import Scenario
from lastro.lab.sweep.grid import GRID_OPTION, GridPoint
from lastro.lab.sweep.journal import JOURNAL_FILE, RunSummary, SweepJournal, open_journal
from lastro.lab.sweep.summary import PointResults, SweepResult
from lastro.lab.trace.file import TRACE_FILE

RUNS_MAX = 100_000
_SHARED_IDENTITY_KEYS = ("engine", "engine_version", "build_hash", "tuning", "overrides")


@dataclass(frozen=True)
class SweepRequest:
    """One scenario to sweep, and the folder for its files."""

    path: Path
    seeds: Sequence[int]
    grid: Sequence[GridPoint]
    out: Path


@dataclass(frozen=True)
class _PlannedSweep:
    request: SweepRequest
    base: Experiment
    scenarios: Sequence[Scenario]
    keys: Sequence[Mapping[int, str]]
    """For each point, the journal's key of each seed's run."""


def run_sweeps(
    requests: Sequence[SweepRequest],
    options: RunOptions,
    *,
    share_min: float = 1,
    placement: ExecutionTarget = ExecutionTarget(),  # noqa: B008 - it is frozen.
    report: ReportProgress = report_nothing,
) -> list[SweepResult]:
    """Runs the sweeps on one set of workers, and writes their files. Every point is validated before any run starts."""
    if sum(len(each.seeds) * len(each.grid) for each in requests) > RUNS_MAX:
        raise BadInputError(f"this is more than {RUNS_MAX:,} runs; sweep fewer seeds or values")
    engine = load_engine(options.engine, options.workspace)
    code = fingerprint(engine, options.workspace)
    plans = [_plan(each, engine, options, code) for each in requests]
    with ExitStack() as stack:
        journals = [stack.enter_context(open_journal(each.out)) for each in requests]
        jobs = {}
        owners: defaultdict[str, list[SweepJournal]] = defaultdict(list)
        for plan, journal in zip(plans, journals, strict=True):
            for scenario, by_seed in zip(plan.scenarios, plan.keys, strict=True):
                for seed, key in by_seed.items():
                    if key not in journal.entries and journal not in owners[key]:
                        jobs[key] = partial(_run, scenario, plan.request.path.name, seed)
                        owners[key].append(journal)
        if jobs and not placement.cluster:
            engine.prepare(report)
        with closing(run_jobs(jobs, EngineLocation.of(engine, options.workspace), code, placement, report)) as answers:
            broken = _collect(answers if jobs else (), len(jobs), owners, report)
        return [
            _conclude(plan, {**broken, **journal.entries}, jobs.keys(), share_min)
            for plan, journal in zip(plans, journals, strict=True)
        ]


def run_sweep(
    path: Path, options: RunOptions, seeds: Sequence[int], grid: Sequence[GridPoint], out: Path, **settings: Any
) -> SweepResult:
    """Runs one sweep. `settings` are those of `run_sweeps`."""
    return run_sweeps([SweepRequest(path, seeds, grid, out)], options, **settings)[0]


def _plan(request: SweepRequest, engine: LoadedEngine, options: RunOptions, code: str) -> _PlannedSweep:
    scenario, path = Scenario.read(request.path), request.path
    base = bind_scenario(scenario, path, engine, options)
    packed = [_self_contained(_bind_point(scenario, path, engine, options, point)) for point in request.grid]
    # An engine puts the digests of the files that a setup names into its canonical form.
    everything = code + _digest_of_workspace(base, options.workspace, request.out) + repr(base.plan.canonical.setup)
    digests = [_digest(each, everything) for each in packed]
    return _PlannedSweep(
        request, base, packed, [{seed: f"{each}-{seed}" for seed in request.seeds} for each in digests]
    )


def _conclude(plan: _PlannedSweep, runs: Mapping[str, RunSummary], new: Set[str], share_min: float) -> SweepResult:
    request = plan.request
    cells = [
        PointResults(point, {seed: runs[key] for seed, key in each.items()})
        for point, each in zip(request.grid, plan.keys, strict=True)
    ]
    identity = {key: value for key, value in plan.base.identity().items() if key in _SHARED_IDENTITY_KEYS}
    resumed = len(request.seeds) * len(request.grid) - len(new & {key for each in plan.keys for key in each.values()})
    sweep = SweepResult(plan.base.name, request.path, identity, cells, share_min, resumed, request.out)
    sweep.write()
    return sweep


def _bind_point(
    scenario: Scenario, path: Path, engine: LoadedEngine, options: RunOptions, point: GridPoint
) -> Experiment:
    try:
        return bind_scenario(scenario, path, engine, replace(options, overrides={**options.overrides, **point}))
    except BadInputError as error:
        raise BadInputError(error.problem, error.place, GRID_OPTION) from None


def _self_contained(experiment: Experiment) -> Scenario:
    """The scenario with its tuning files merged in, and recording nothing that its expressions do not need."""
    tuning = experiment.tuning
    changes = {"tuning": tuning.base.name, "overrides": tuning.overrides, "record": [], "tolerance": {}}
    return experiment.scenario.model_copy(update={**changes, "name": "", "description": "", "seed": 0})


def _digest(scenario: Scenario, code: str) -> str:
    return hashlib.sha256(fast_json.dumps([code, scenario.model_dump()])).hexdigest()[:32]


def _digest_of_workspace(experiment: Experiment, workspace: Workspace | None, out: Path) -> str:
    """A digest of the files that the runs may depend on.

    A workspace's own engine may read any of its files. Contents are hashed, not times, since a build rewrites some.
    """
    engine, name = experiment.engine, experiment.description.name
    if not workspace or name not in workspace.settings.engines:
        return repr(engine.dependencies()) if isinstance(engine, Dependent) else ""
    if runs_elsewhere(workspace):
        return uuid.uuid4().hex
    names = sorted(project_stamps(workspace))
    # Scenarios and tunings are part of each run's key, and the results of other runs decide nothing.
    results = [Path(each).parent.as_posix() for each in names if Path(each).name in (JOURNAL_FILE, TRACE_FILE)]
    irrelevant = [workspace.name_of(each.absolute()) for each in (out, experiment.path, workspace.tunings)]
    irrelevant = [folder for folder in (*irrelevant, *results, "knowledge") if folder != "."]
    irrelevant += [f"{workspace.settings.scenarios}/*.json"]
    kept = [each for each in names if each in experiment.scenario.input_files or not matches_any(each, irrelevant)]
    return digest_of(ascii([(each, digest_of_file(workspace.root / each)) for each in kept]).encode())


def _run(scenario: Scenario, name: str, seed: int, engine: LoadedEngine) -> RunSummary:
    with tempfile.TemporaryDirectory(prefix="lastro-sweep-") as scratch:
        result = run_experiment(bind_scenario(scenario, Path(name), engine, RunOptions(None, seed=seed)), Path(scratch))
    if result.end.reason == "error":
        raise LastroError(result.problem)
    failed = "; ".join(
        f"{each.expression} ({each.evidence})" for each in result.assertions if each.verdict != Verdict.PASS
    )
    found = {"verdict": result.verdict.value, "problem": bool(result.problem), "why": result.problem or failed}
    return {**found, "measures": dict(result.measures), "state_hash": result.end.state_hash}


def _collect(
    answers: Iterable[tuple[str, RunSummary | LastroError]],
    total: int,
    journals: Mapping[str, Sequence[SweepJournal]],
    report: ReportProgress,
) -> Mapping[str, RunSummary]:
    """Adds finished runs to their journals. Returns those whose engine failed, which the next sweep must try again."""
    broken = {}
    for done, (key, answer) in enumerate(answers, 1):
        if isinstance(answer, LastroError):
            broken[key] = {"verdict": Verdict.INCONCLUSIVE.value, "problem": True, "why": str(answer), "measures": {}}
        else:
            for journal in journals[key]:
                journal.add(key, answer)
        report("running the sweep", done, total)
    return broken
