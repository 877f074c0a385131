"""Runs jobs in other processes, such that one that dies takes no other job with it.

A process pool fails every pending job when any worker dies, and cannot say whose fault it was. So each lane here is
an executor of its own with one job at a time, and a broken lane is replaced.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, ProcessPoolExecutor, wait
from contextlib import contextmanager, redirect_stdout
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import TypeVar

from lastro.core.atomic import discard_partial_files
from lastro.core.errors import EngineError, LastroError
from lastro.core.gc_tuning import collect_rarely
from lastro.core.processes.child import describe_exit
from lastro.core.processes.interrupts import Interrupted, raise_on
from lastro.core.processes.tree import GRACE_S, ProcessTree, end_trees

Answer = TypeVar("Answer")


class _Lane:
    def __init__(self, begin: Callable[[], None]) -> None:
        context = multiprocessing.get_context("spawn")
        self._executor: Executor = ProcessPoolExecutor(1, context, _begin_worker, (begin,))
        self._processes: set[BaseProcess] = set()
        self._trees: list[ProcessTree] = []
        self._leaving = threading.Thread(target=self._executor.shutdown)
        self.folder = Path()

    def submit(self, folder: Path, job: Callable[[], Answer]) -> Future[Answer]:
        self.folder = folder
        with _signals_held():
            before = set(multiprocessing.active_children())
            future = self._executor.submit(_work, job)
            self._processes |= set(multiprocessing.active_children()) - before
        return future

    def dismiss(self, *, is_busy: bool) -> None:
        """Tell the worker to leave. An idle one does so in good order, which lets its engines end by themselves."""
        living = [process for process in self._processes if process.is_alive()]
        self._trees = [ProcessTree(process.pid) for process in living if process.pid]
        for tree in self._trees:
            tree.survey()
        for process in living if is_busy else ():
            process.terminate()
        self._leaving.start()

    def close(self) -> None:
        """A worker that is deep in compiled code cannot unwind, so it is killed and cleaned up after."""
        self._leaving.join(GRACE_S)
        for process in self._processes:
            process.kill()
        self._leaving.join()
        end_trees(self._trees)
        for process in self._processes:
            discard_partial_files(self.folder, process.pid or 0)

    def cause_of_death(self) -> str:
        status = next((process.exitcode for process in self._processes), None) or 0
        return describe_exit(status)


def run_in_workers(
    jobs: Mapping[Path, Callable[[], Answer]], workers: int, begin: Callable[[], None], subject: str
) -> Generator[tuple[Path, Answer | LastroError], None, None]:
    """Yield each job's answer as it comes. A job is picklable, and its key is the folder that it writes to.

    Each worker calls `begin` before its first job. `subject` is what the jobs run, for the message if one dies.
    """
    waiting = deque(jobs.items())
    lanes = [_Lane(begin) for _ in range(min(workers, len(jobs)))]
    busy: dict[Future[Answer], _Lane] = {}
    try:
        while waiting or busy:
            for lane in lanes:
                if waiting and lane not in busy.values():
                    busy[_submit(lane, *waiting.popleft())] = lane
            for future in wait(busy, return_when=FIRST_COMPLETED).done:
                lane = busy.pop(future)
                try:
                    yield lane.folder, future.result()
                except LastroError as error:
                    yield lane.folder, error
                except BrokenExecutor:
                    lanes[lanes.index(lane)] = _Lane(begin)
                    lane.dismiss(is_busy=False)
                    lane.close()
                    yield lane.folder, EngineError(f"the process that ran the {subject} died ({lane.cause_of_death()})")
    finally:
        with _signals_held():
            for lane in lanes:
                lane.dismiss(is_busy=lane in busy.values())
            for lane in lanes:
                lane.close()


def _submit(lane: _Lane, folder: Path, job: Callable[[], Answer]) -> Future[Answer]:
    try:
        return lane.submit(folder, job)
    except BrokenExecutor as error:  # Its worker was killed between two jobs.
        future: Future[Answer] = Future()
        future.set_exception(error)
        return future


def _mask_signals(*, held: bool) -> None:
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_BLOCK if held else signal.SIG_UNBLOCK, (signal.SIGINT, signal.SIGTERM))


@contextmanager
def _signals_held() -> Iterator[None]:
    """A new worker inherits the hold, so Ctrl-C cannot reach it while it is still importing."""
    _mask_signals(held=True)
    try:
        yield
    finally:
        _mask_signals(held=False)


def _begin_worker(begin: Callable[[], None]) -> None:
    collect_rarely()
    begin()
    # Ctrl-C goes to every process of the terminal, but the parent decides what becomes of the workers.
    signal.signal(signal.SIGINT, lambda *_: None)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _mask_signals(held=False)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)


def _work(job: Callable[[], Answer]) -> Answer:
    try:
        raise_on(signal.SIGTERM)
        with redirect_stdout(sys.stderr):
            return job()
    except Interrupted as interrupt:
        os._exit(interrupt.exit_status)  # The executor would catch anything raised, and wait for another job.
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
