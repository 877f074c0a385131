"""Runs the parts of a system on several threads.

A parallel system is a function of the world and the number of one part, which is usually a band of the map. Each thread
takes the next part from a shared counter until none is left, with the global interpreter lock released. No result may
depend on which thread takes a part, or when: `queues.py` has the means.

These are Python's own threads, and not those of Numba's `prange`. docs/epochal/concepts/threads.md says why.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from queue import SimpleQueue
from threading import Event, Thread
from types import FunctionType

from epochal.data.errors import GameError
from epochal.sim.kernel.records import ArgumentRecord, Flag, Int64, record
from epochal.sim.kernel.runtime.compiler import SYSTEMS, System
from epochal.sim.kernel.runtime.cores import usable_cores
from epochal.sim.kernel.runtime.intrinsics import AtomicCounter, atomic_load, fetch_increment
from epochal.sim.kernel.world import World

THREADS_MAX = 64
DEFAULT_THREADS_MAX = 12
"""A map has at most 64 bands, of which an army covers some. More threads than this would mostly wait."""
BODIES_PER_THREAD = 1500
"""With fewer, a thread takes longer to wake than its share of the work takes."""
POLLS_BEFORE_WAITING = 200_000
WAIT_MAX_S = 1


@record
class Job(ArgumentRecord):
    """One run of a parallel system. Each run has its own, so a thread that wakes late finds nothing left to take."""

    part_count: Int64
    is_reversed: Flag
    taken: AtomicCounter
    done: AtomicCounter


def work(world: World, part: int) -> None:
    """Stands for a system's own function in `_take_parts`."""


def _take_parts(world: World, job: Job, polls: int) -> bool:
    """Do parts until none is left, and then poll for the other threads. Returns whether all parts are done."""
    part = fetch_increment(job.taken)
    while part < job.part_count:
        work(world, job.part_count - 1 - part if job.is_reversed else part)
        fetch_increment(job.done)
        part = fetch_increment(job.taken)
    while polls > 0 and atomic_load(job.done) < job.part_count:
        polls -= 1
    return polls > 0


class ParallelSystem(System[[World, Job, int], bool]):
    """A system whose parts may be done in any order, or at once."""

    releases_lock = True

    def __init__(self, do_part: Callable[[World, int], None]) -> None:
        code = _take_parts.__code__.replace(co_name=do_part.__name__, co_qualname=do_part.__name__)
        function = FunctionType(code, globals() | {"work": do_part})
        function.__module__, function.__annotations__ = do_part.__module__, _take_parts.__annotations__
        super().__init__(function)

    def run_parts(self, world: World, part_count: int) -> None:
        job = Job(part_count, POOL.is_checking)
        threads_max = THREADS_MAX if POOL.is_checking else world.body_count // BODIES_PER_THREAD
        if threads_max > 1 and self.run is not self.function:
            POOL.share(self, world, job, min(threads_max, part_count))
        # This thread works too, so it never waits for another to wake, but only for a part that is under way.
        while not self.run(world, job, POLLS_BEFORE_WAITING):
            POOL.wait_for_helper()


def parallel_system(do_part: Callable[[World, int], None]) -> ParallelSystem:
    """Decorator that registers a function as a parallel system."""
    SYSTEMS.append(made := ParallelSystem(do_part))
    return made


class ThreadPool:
    """The threads that help the one that runs a tick. They start when a game first grows large enough."""

    def __init__(self) -> None:
        self.thread_count = 0
        """With the thread that runs the tick. It is 0 until it has been chosen."""
        self.is_checking = False
        self.forget_threads()

    @contextmanager
    def checking(self, thread_count: int) -> Iterator[None]:
        """Use this many threads however small the game is, and take the parts last first.

        A result that depends on the order of the parts then differs every time, and not only when threads race.
        """
        before = self.thread_count, self.is_checking
        self.thread_count, self.is_checking = thread_count, True
        try:
            yield
        finally:
            self.thread_count, self.is_checking = before

    def forget_threads(self) -> None:
        """A forked process has none of its parent's."""
        self._jobs: SimpleQueue[tuple[ParallelSystem, World, Job]] = SimpleQueue()
        self._started = 0
        self._has_returned = Event()

    def share(self, system: ParallelSystem, world: World, job: Job, threads_max: int) -> None:
        helpers = min(self.thread_count, threads_max) - 1
        while self._started < helpers:
            self._started += 1
            Thread(target=self._serve, name=f"simulation-{self._started}", daemon=True).start()
        for _ in range(helpers):
            self._jobs.put((system, world, job))

    def wait_for_helper(self) -> None:
        """Give up the core while a helper is held up. It may return early, so the caller looks at its job again."""
        self._has_returned.wait(WAIT_MAX_S)
        self._has_returned.clear()

    def _serve(self) -> None:
        # `ThreadPoolExecutor` holds the interpreter's lock for longer after each job, which stalls the tick's thread.
        while True:
            _help(*self._jobs.get())
            if not self._has_returned.is_set():
                self._has_returned.set()


def _help(system: ParallelSystem, world: World, job: Job) -> None:
    system.run(world, job, 0)


POOL = ThreadPool()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=POOL.forget_threads)


def default_thread_count() -> int:
    """`EPOCHAL_THREADS`, or else all cores but one, which is left to the window."""
    if not (text := os.environ.get("EPOCHAL_THREADS", "").strip()):
        return min(max(usable_cores() - 1, 1), DEFAULT_THREADS_MAX)
    if text not in map(str, range(1, THREADS_MAX + 1)):
        raise GameError(f"EPOCHAL_THREADS must be a whole number from 1 to {THREADS_MAX}, not {text!r:.40}")
    return int(text)
