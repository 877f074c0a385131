"""Runs jobs that need an engine, on this machine's cores or on a cluster, with the same results."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

from lastro.core.errors import LastroError
from lastro.core.job_count import default_jobs
from lastro.core.workspace import Settings, Workspace
from lastro.core.workspace_root import WORKSPACE_FILE, find_root
from lastro.lab.engine import ReportProgress
from lastro.lab.execution.fingerprint import fingerprint
from lastro.lab.execution.local_workers import run_in_workers
from lastro.lab.registry import LoadedEngine, load_engine
from lastro.lab.run.runner import report_nothing

Answer = TypeVar("Answer")
Job = Callable[[LoadedEngine], Answer]
"""Picklable, and with all that it needs inside it, since a worker may not see this machine's files."""
_ENGINE_IN_USE = threading.Lock()
"""A cluster's worker may have several threads, and an engine serves one run at a time."""


@dataclass(frozen=True)
class ExecutionTarget:
    """Where jobs run."""

    jobs: int | None = None
    """Processes on this machine. By default, one for each core."""
    cluster: str | None = None
    """The address of a Dask scheduler, instead."""


@dataclass(frozen=True)
class EngineLocation:
    """An engine's name and workspace, from which a worker loads it."""

    engine: str
    root: Path | None
    """The workspace's root, if the workspace declares the engine."""
    others: tuple["EngineLocation", ...] = ()
    """Further engines that the jobs load."""

    @classmethod
    def of(cls, engine: LoadedEngine, workspace: Workspace | None) -> "EngineLocation":
        name = engine.description.name
        return cls(name, workspace.root if workspace and name in workspace.settings.engines else None)

    def fingerprint(self) -> str:
        """The fingerprints of its engines, joined."""
        with _ENGINE_IN_USE:
            return "".join(_load(each)[1] for each in (self, *self.others))

    def load(self) -> LoadedEngine:
        """The prepared engine. It is loaded once in each process."""
        return _load(self)[0]

    def run(self, job: Job[Answer]) -> Answer:
        with _ENGINE_IN_USE:
            return job(self.load())


def run_jobs(
    jobs: Mapping[str, Job[Answer]], site: EngineLocation, code: str, placement: ExecutionTarget, report: ReportProgress
) -> Generator[tuple[str, Answer | LastroError], None, None]:
    """Yield each result as it comes. `code` is the fingerprint that a cluster's workers must have."""
    return run_queue(deque(jobs.items()), site, code, placement, report)


def run_queue(
    jobs: deque[tuple[str, Job[Answer]]],
    site: EngineLocation,
    code: str,
    placement: ExecutionTarget,
    report: ReportProgress,
) -> Generator[tuple[str, Answer | LastroError], None, None]:
    """As `run_jobs`, but the caller may add jobs whenever it has a result. It ends when none is waiting or running."""
    sent: deque[Any] = deque()

    def take_jobs() -> None:
        sent.extend((name if placement.cluster else Path(name), partial(site.run, job)) for name, job in jobs)
        jobs.clear()

    take_jobs()
    answers: Generator[tuple[Any, Answer | LastroError], None, None]
    if placement.cluster:
        from lastro.lab.execution.dask_cluster import run_on_cluster

        answers = run_on_cluster(sent, placement.cluster, site.fingerprint, code, report)
    else:
        answers = run_in_workers(sent, placement.jobs or default_jobs())
    with closing(answers):
        for name, answer in answers:
            yield str(name), answer
            take_jobs()


@cache
def _load(site: EngineLocation) -> tuple[LoadedEngine, str]:
    """The fingerprint is taken as the code is loaded. A worker that outlives an upgrade keeps its old one."""
    workspace = None
    if site.root:
        root = site.root if (site.root / WORKSPACE_FILE).is_file() else find_root() or site.root
        workspace = Workspace(root, Settings.read(root / WORKSPACE_FILE))
    engine = load_engine(site.engine, workspace)
    engine.prepare(report_nothing)
    return engine, fingerprint(engine, workspace)
