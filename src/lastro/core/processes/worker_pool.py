"""A pool of worker processes in which a worker's death fails only the job that it was running.

`concurrent.futures` fails every pending job when any worker dies, and cannot say which job was at fault. Here each
worker has one job at a time, and a dead worker is replaced.
"""

import os
import signal
import sys
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from lastro.core.atomic import discard_partial_files
from lastro.core.errors import EngineError, LastroError
from lastro.core.processes.interrupts import Interrupted, raise_on
from lastro.core.processes.python_child import ChildDiedError, PythonChild, wait_for_any
from lastro.core.processes.tree import GRACE_S

Answer = TypeVar("Answer")
JobQueue = deque[tuple[Path, Callable[[], Answer]]]
"""Each job is picklable, and comes with the folder that it writes to."""
RESERVED_DESCRIPTORS = 64
"""For this process's own files. Each worker takes one more."""


class _Worker(PythonChild):
    def __init__(self, initialise: Callable[[], None]) -> None:
        super().__init__(show_output=True, share_imports=True)
        self._initialise: Callable[[], None] | None = initialise
        self.folder = Path()

    def start_job(self, folder: Path, job: Callable[[], object]) -> None:
        self.folder = folder
        self.submit(_run_job, self._initialise, job)
        self._initialise = None

    def close(self, patience_s: float | None = None) -> None:
        """A worker that is deep in compiled code cannot unwind, so it is killed and its partial files are removed."""
        super().close(patience_s)
        discard_partial_files(self.folder, self.process.pid)


def run_in_workers(
    waiting: JobQueue[Answer], workers: int, initialise: Callable[[], None], subject: str
) -> Generator[tuple[Path, Answer | LastroError], None, None]:
    """Yield each job's result as it comes. The caller may add jobs to the queue whenever it has a result.

    Each worker calls `initialise` before its first job. `subject` is what the jobs run, for the message if one dies.
    """
    pool: list[_Worker] = []
    busy: list[_Worker] = []
    size = _within_descriptor_limit(workers)
    try:
        while waiting or busy:
            while len(pool) < min(size, len(busy) + len(waiting)):
                pool.append(_Worker(initialise))
            for worker in [each for each in pool if each not in busy][: len(waiting)]:
                busy.append(worker)
                worker.start_job(*waiting.popleft())
            for worker in wait_for_any(busy):
                busy.remove(worker)
                try:
                    answer = worker.result()
                except ChildDiedError as error:
                    worker.close()
                    pool.remove(worker)
                    answer = EngineError(f"the process that ran the {subject} died ({error.cause})")
                except LastroError as error:
                    answer = error
                yield worker.folder, answer
    finally:
        _close_all(pool)


def _within_descriptor_limit(workers: int) -> int:
    """macOS allows a process only 256 open files by default."""
    if sys.platform != "win32":
        import resource

        limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
        if limit != resource.RLIM_INFINITY:
            workers = min(workers, max(1, limit - RESERVED_DESCRIPTORS))
    return workers


def _close_all(pool: list[_Worker]) -> None:
    with _interrupts_blocked():
        for worker in pool:
            worker.request_exit()
        deadline_s = time.monotonic() + GRACE_S
        for worker in pool:
            if worker.process.wait(max(0, deadline_s - time.monotonic())) is None:
                worker.process.kill()
            worker.close(0)


@contextmanager
def _interrupts_blocked() -> Iterator[None]:
    """A second Ctrl-C waits until the workers have been cleaned up."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGINT, signal.SIGTERM))
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _run_job(initialise: Callable[[], None] | None, job: Callable[[], Answer]) -> Answer:
    """Runs in the worker. SIGTERM unwinds the job, so that it removes what it was writing."""
    try:
        raise_on(signal.SIGTERM)
        if initialise:
            initialise()
        return job()
    except Interrupted as interrupt:
        os._exit(interrupt.exit_status)  # At once, and without a traceback. The parent ends what the job started.
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
