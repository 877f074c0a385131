"""Runs a suite of scenarios. All are validated first, the engine is prepared once, and no error stops another."""

import time
from collections import deque
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Any, TypeVar

from lastro.core.errors import EngineError, LastroError
from lastro.core.job_count import default_jobs
from lastro.core.workspace import Workspace
from lastro.lab.engine import ReportProgress
from lastro.lab.registry import LoadedEngine, load_engine
from lastro.lab.run.experiment import Experiment, RunOptions, load_experiment
from lastro.lab.run.result import Result, Verdict
from lastro.lab.run.runner import record_engine_failure, report_nothing, run_experiment
from lastro.lab.run.scenario_discovery import find_scenarios, no_scenario_error, output_folder_names

Answer = TypeVar("Answer")
DEFAULT_OUT = Path("runs")
IN_PROCESS_S = 1
"""About what it takes to start workers. A plain program has a process of its own, so it needs them only for speed."""


@dataclass(frozen=True)
class ScenarioOutcome:
    """The outcome of one scenario file: a result in `out`, or the error that kept it from running."""

    path: Path
    out: Path
    answer: Result | LastroError

    @property
    def verdict(self) -> Verdict:
        if isinstance(self.answer, Result):
            return self.answer.verdict
        return Verdict.of_error(self.answer)

    def to_json(self) -> dict[str, Any]:
        if isinstance(self.answer, Result):
            return {**self.answer.to_json(), "out": str(self.out)}
        return {"verdict": self.verdict, "scenario": str(self.path), "error": self.answer.to_json()}


@dataclass(frozen=True)
class SuiteResult:
    """The outcomes of all the scenarios in a suite."""

    outcomes: Sequence[ScenarioOutcome]
    is_single: bool
    """Whether one file was asked for, as opposed to several or a folder."""

    @property
    def verdict(self) -> Verdict:
        return Verdict.worst(outcome.verdict for outcome in self.outcomes)

    def to_json(self) -> dict[str, Any]:
        documents = [outcome.to_json() for outcome in self.outcomes]
        return documents[0] if self.is_single else {"verdict": self.verdict, "results": documents}


def run_suite(
    paths: Sequence[Path],
    options: RunOptions,
    *,
    out: Path | None = None,
    jobs: int | None = None,
    report: ReportProgress = report_nothing,
) -> SuiteResult:
    engine = load_engine(options.engine, options.workspace)
    files = assign_folders(paths, options.workspace, out)
    checked = {folder: _load_or_error(file, engine, options) for folder, file in files.items()}
    experiments = {folder: each for folder, each in checked.items() if isinstance(each, Experiment)}
    answers = {folder: each for folder, each in checked.items() if not isinstance(each, Experiment)}
    results = _run_all(experiments, engine, options, jobs or default_jobs(), report) if experiments else {}
    answered = {**answers, **results}
    outcomes = [ScenarioOutcome(file, folder, answered[folder]) for folder, file in files.items()]
    return SuiteResult(outcomes, _is_single(paths, list(files.values())))


def assign_folders(paths: Sequence[Path], workspace: Workspace | None, out: Path | None) -> dict[Path, Path]:
    """The scenario files, by the folder into which each one's run is written."""
    files = find_scenarios(paths, workspace)
    if out and _is_single(paths, files):
        return {out: files[0]}
    return {(out or DEFAULT_OUT) / name: file for name, file in zip(output_folder_names(files), files, strict=True)}


def _is_single(paths: Sequence[Path], files: Sequence[Path]) -> bool:
    return len(paths) == 1 and list(files) == list(paths)


def _load_or_error(path: Path, engine: LoadedEngine, options: RunOptions) -> Experiment | LastroError:
    if path.is_dir():
        return no_scenario_error(path)
    return _or_error(load_experiment, path, engine, options)


def _run_all(
    experiments: Mapping[Path, Experiment],
    engine: LoadedEngine,
    options: RunOptions,
    workers: int,
    report: ReportProgress,
) -> dict[Path, Result | LastroError]:
    try:
        engine.prepare(report)
    except EngineError as error:
        return {folder: _record_if_breakdown(experiment, folder, error) for folder, experiment in experiments.items()}
    if len(experiments) == 1:
        return {folder: _or_error(run_experiment, each, folder, report) for folder, each in experiments.items()}
    is_plain = bool(options.workspace and options.workspace.is_plain_program(engine.description.name))
    answers = {}
    report("running scenarios", 0, len(experiments))
    with closing(_run_several(experiments, options, workers, IN_PROCESS_S if is_plain else 0)) as finished:
        for folder, answer in finished:
            answers[folder] = _record_if_breakdown(experiments[folder], folder, answer)
            report("running scenarios", len(answers), len(experiments))
    return answers


def _run_several(
    experiments: Mapping[Path, Experiment], options: RunOptions, workers: int, in_process_s: float
) -> Generator[tuple[Path, Result | LastroError], None, None]:
    """Run them in this process for the first `in_process_s`, and the rest in workers."""
    waiting, deadline_s = dict(experiments), time.monotonic() + in_process_s
    for folder in takewhile(lambda _: time.monotonic() < deadline_s, experiments):
        yield folder, _or_error(run_experiment, waiting.pop(folder), folder)
    if waiting:
        from lastro.lab.execution.local_workers import (
            run_in_workers,  # A quick run does not pay for importing multiprocessing.
        )

        jobs = {folder: partial(_run_file, experiment.path, folder, options) for folder, experiment in waiting.items()}
        yield from run_in_workers(deque(jobs.items()), workers)


def _run_file(path: Path, out: Path, options: RunOptions) -> Result:
    """A worker's job. It plans the scenario again, because an engine's plan need not be picklable."""
    return run_experiment(load_experiment(path, load_engine(options.engine, options.workspace), options), out)


def _record_if_breakdown(experiment: Experiment, out: Path, answer: Result | LastroError) -> Result | LastroError:
    return _or_error(record_engine_failure, experiment, out, str(answer)) if isinstance(answer, EngineError) else answer


def _or_error(function: Callable[..., Answer], *arguments: object) -> Answer | LastroError:
    try:
        return function(*arguments)
    except LastroError as error:
        return error
