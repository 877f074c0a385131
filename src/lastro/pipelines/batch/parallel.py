"""Runs a task on each file, in worker processes if there are many. A file that fails does not stop the others."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache, partial
from pathlib import Path

from lastro.core.errors import BadInputError, LastroError
from lastro.core.job_count import default_jobs
from lastro.core.names import quote
from lastro.core.workspace import Workspace, find_workspace
from lastro.pipelines.batch.reports import FileReport
from lastro.pipelines.collection_loader import CODE_PAGE, FileSelection
from lastro.pipelines.entries import FileEntry
from lastro.pipelines.pipeline import File, FileCollection
from lastro.pipelines.registry import PipelineRegistry, find_pipelines

Work = Callable[[File, PipelineRegistry], FileReport | None]
"""The task for one file. It must be picklable, and returns None for a file that it skips."""
ReportProgress = Callable[[str, int, int], None]
IN_PROCESS_FILES_MAX = 200
"""Up to this many files run in this process, which finishes them before a worker would have started."""


@dataclass(frozen=True)
class Options:
    """The options that all pipeline commands share."""

    workspace: Workspace | None = field(default_factory=find_workspace)
    code_page: str = CODE_PAGE
    pipelines: tuple[str, ...] = ()
    """Names of pipelines and suites. Empty for all."""
    only: tuple[str, ...] = ()
    """Glob patterns for the files to work on. Empty for all."""
    jobs: int | None = None
    report: ReportProgress = lambda *_: None

    def registry(self) -> PipelineRegistry:
        return find_pipelines(self.workspace, self.pipelines)

    def chooses(self, entry: FileEntry) -> bool:
        patterns = [each.lower().replace("\\", "/") for each in self.only]
        names = (entry.path.lower(), entry.name)
        return not patterns or any(fnmatchcase(f"/{name}", f"*/{each}") for each in patterns for name in names)


@dataclass(frozen=True)
class _Batch:
    entries: Sequence[FileEntry]
    workspace: Workspace | None
    pipelines: tuple[str, ...]
    code_page: str
    work: Work


_batches: list[_Batch] = []
"""In a worker process, the one batch that it works on."""


def run_batch(selection: FileSelection, work: Work, options: Options, what: str) -> Iterator[FileReport]:
    """Run `work` on each chosen file, and yield the reports in the order in which they finish."""
    entries = [entry for entry in selection.entries if options.chooses(entry)]
    if options.only and not entries:
        raise BadInputError(f"no file's path matches {quote(options.only[0])}; write one such as 'db/*'", file="--only")
    workers = options.jobs or (default_jobs() if len(entries) > IN_PROCESS_FILES_MAX else 1)
    answers = (
        _in_workers(selection, entries, work, options, workers)
        if workers > 1
        else _in_this_process(selection, entries, work, options)
    )
    options.report(what, 0, len(entries))
    for done, answer in enumerate(answers, 1):
        options.report(what, done, len(entries))
        if answer:
            yield answer


def _in_this_process(
    selection: FileSelection, entries: list[FileEntry], work: Work, options: Options
) -> Iterator[FileReport | None]:
    registry = options.registry()
    return (work(selection.collection.open(entry), registry) for entry in entries)


def _in_workers(
    selection: FileSelection, entries: list[FileEntry], work: Work, options: Options, workers: int
) -> Iterator[FileReport | None]:
    from lastro.core.processes.worker_pool import run_in_workers

    collection = selection.collection
    batch = _Batch(collection.entries, options.workspace, options.pipelines, collection.code_page, work)
    indices = {entry: index for index, entry in enumerate(collection.entries)}
    jobs = {Path(str(indices[entry])): partial(_work, indices[entry]) for entry in entries}
    with closing(run_in_workers(deque(jobs.items()), workers, partial(_init_worker, batch), "pipeline")) as answers:
        for key, answer in answers:
            entry = collection.entries[int(key.name)]
            if isinstance(answer, LastroError):
                yield FileReport(path=entry.path, name=entry.name, ok=False, error=str(answer))
            else:
                yield answer


def _init_worker(batch: _Batch) -> None:
    _batches.append(batch)


@cache
def _worker_state() -> tuple[FileCollection, PipelineRegistry]:
    batch = _batches[0]
    registry = find_pipelines(batch.workspace, batch.pipelines)
    return FileCollection(batch.entries, registry.steps, batch.code_page), registry


def _work(index: int) -> FileReport | None:
    collection, registry = _worker_state()
    return _batches[0].work(collection.open(collection.entries[index]), registry)
