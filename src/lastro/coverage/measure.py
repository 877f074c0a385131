"""Runs the compared scenarios on an instrumented original (`lastro coverage`)."""

import math
import threading
import time
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from lastro.core.errors import BadInputError, EngineError, LastroError
from lastro.core.job_count import default_jobs
from lastro.core.names import match_name
from lastro.core.processes.child import StartError
from lastro.core.workspace import Workspace
from lastro.coverage.instrumenters import Instrumenter, choose_instrumenter, code_files
from lastro.coverage.model import Coverage, NoCoverageError
from lastro.coverage.store import (
    NOT_MEASURED,
    OUT_OF_DATE,
    known_coverage,
    not_plain,
    save_coverage,
    scenarios_by_original,
    source_digests,
)
from lastro.lab.engine import ReportProgress
from lastro.lab.plain_programs.crashes import describe_crash, last_line
from lastro.lab.plain_programs.engine import PlainProgramPlan
from lastro.lab.plain_programs.interface import PlainRun
from lastro.lab.plain_programs.runner import Launch, ProgramRunner
from lastro.lab.provenance.dependencies import Dependencies
from lastro.lab.registry import load_engine
from lastro.lab.run.experiment import Experiment, RunOptions, load_experiment

QUICK_S = 10
_COLLECTING = threading.Lock()


def measure_coverage(workspace: Workspace, original: str | None, report: ReportProgress) -> list[Coverage]:
    """Measures one original or all of them, and stores each result."""
    scenarios = scenarios_by_original(workspace)
    if not scenarios:
        raise BadInputError(
            "no scenario is compared with an original; add a [[comparisons]] table", file=workspace.file
        )
    names = list(scenarios) if original is None else [match_name("original", original, scenarios)]
    return [not_plain(workspace, name) or _measure(workspace, name, scenarios[name], report) for name in names]


def current_coverage(workspace: Workspace, runnable: Collection[str], report: ReportProgress) -> list[Coverage]:
    """Each original's stored coverage. For those that are `runnable`, a missing one is measured if that is quick."""
    known = known_coverage(workspace)
    for index, each in enumerate(known):
        if each.original in runnable and each.problem in (NOT_MEASURED, OUT_OF_DATE):
            try:
                with suppress(LastroError):
                    scenarios = scenarios_by_original(workspace)[each.original]
                    known[index] = _measure(workspace, each.original, scenarios, report, QUICK_S)
            except TimeoutError:
                problem = f"{each.problem}, as measuring it takes over {QUICK_S} s"
                known[index] = Coverage(original=each.original, problem=problem)
    return known


def _measure(
    workspace: Workspace, original: str, scenarios: Sequence[str], report: ReportProgress, limit_s: float = math.inf
) -> Coverage:
    """Raises `TimeoutError` as soon as it is likely to take longer than the limit."""
    coverage, dependencies = Coverage(original=original), list[Dependencies]()
    entry, digests = workspace.plain_program(original), source_digests(workspace, original, scenarios)
    assert entry
    try:
        engine = load_engine(original, workspace, source="original")
        instrumenter = choose_instrumenter(workspace, entry)
        experiments = [load_experiment(workspace.root / name, engine, RunOptions(workspace)) for name in scenarios]
        started_s, threads = time.monotonic(), ThreadPoolExecutor(default_jobs())
        try:
            problems = threads.map(lambda each: _count_scenario(each, instrumenter, dependencies), experiments)
            for done, (name, problem) in enumerate(zip(scenarios, problems, strict=True), 1):
                report(f"measuring the coverage of {original}", done, len(scenarios))
                coverage.notes += [f"{name} is not counted: {problem}"] * bool(problem)
                coverage.scenarios += not problem
                expected_s = (time.monotonic() - started_s) * len(scenarios) / max(done, default_jobs())
                if done < len(scenarios) and expected_s > limit_s:
                    raise TimeoutError
        finally:
            threads.shutdown(cancel_futures=True)
        if not coverage.scenarios:
            raise NoCoverageError(coverage.notes.pop(0))
        coverage.tally = instrumenter.tally()
        used = {name for each in dependencies for name in each.files if (workspace.root / name).is_file()}
        coverage.uncounted = instrumenter.uncounted(code_files(workspace, entry, used))
    except (NoCoverageError, EngineError, StartError) as error:
        coverage.problem = f"cannot be measured: {error}"
    save_coverage(workspace, coverage, digests, dependencies)
    return coverage


def _count_scenario(experiment: Experiment, instrumenter: Instrumenter, dependencies: list[Dependencies]) -> str | None:
    """Returns the reason if the scenario does not count.

    The original also runs as it is. That shows what the run depends on, and whether instrumenting changed its course.
    """
    plan, workspace, folders = experiment.plan, experiment.workspace, list[Path]()
    assert isinstance(plan, PlainProgramPlan) and workspace
    name, given = experiment.description.name, plan.program_input
    try:
        with (
            closing(experiment.start(())) as run,
            TemporaryDirectory(prefix="lastro-coverage-") as scratch,
            ProgramRunner(workspace, name) as runner,
        ):
            run.step(())
            assert isinstance(run, PlainRun)
            expected = run.output()
            assert expected
            dependencies.append(run.dependencies())
            if crash := describe_crash(expected):
                return f"the original crashed: {crash}"

            def instrument(launch: Launch) -> Launch:
                folders.append(launch.folder)
                return instrumenter.instrument(launch, Path(scratch))

            output = runner.run(given, instrument).output
            if output.status != expected.status:
                cause = f" ({line})" if (line := last_line(output.stderr)) else ""
                return f"the original exits with {expected.status}, but with {output.status} when instrumented{cause}"
            # Output that differs between two ordinary runs, as with a clock, says nothing about the instrumenter.
            if output.stdout != expected.stdout and runner.run(given).output.stdout == expected.stdout:
                return "the original prints something else when instrumented, so it may take another path"
            with _COLLECTING:
                return None if instrumenter.collect(Path(scratch), folders[0]) else instrumenter.advice
    except EngineError as error:
        return str(error)
