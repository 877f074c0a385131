"""Runs jobs on an existing Dask cluster. Each job goes to a named worker whose code has the right fingerprint."""

import logging
import time
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any, Generic, TypeVar

from lastro.core.errors import BadInputError, EngineError, LastroError
from lastro.core.names import quote
from lastro.lab.engine import ReportProgress

Answer = TypeVar("Answer")
CONNECT_S = 10
NO_WORKER_S = 60
POLL_S = 0.25
ATTEMPTS_MAX = 3
"""A job under which this many workers die is taken to be the cause."""


def run_on_cluster(
    jobs: deque[tuple[str, Callable[[], Answer]]],
    address: str,
    identify: Callable[[], str],
    code: str,
    report: ReportProgress,
) -> Generator[tuple[str, Answer | LastroError], None, None]:
    """Yield each result as it comes. A worker gets jobs only after `identify`, run there, has returned `code`."""
    try:
        import distributed
    except ImportError:
        raise BadInputError(
            "this needs Dask; run `pip install -e '.[cluster]'` in the Lastro checkout", file="--cluster"
        ) from None
    # Dask gives its client's logger a level of its own, and that one prints tracebacks when a connection drops.
    for logger in ("distributed", "distributed.client"):
        logging.getLogger(logger).setLevel(logging.CRITICAL)
    try:
        client = distributed.Client(address, timeout=CONNECT_S)
    except (OSError, ValueError) as error:
        problem = f"no scheduler answers at {quote(address)} ({error}); give its address, as in tcp://HOST:8786"
        raise BadInputError(problem, file="--cluster") from None
    with client:
        try:
            yield from _Dispatcher(client, jobs, identify, code, report).run()
        except OSError as error:
            raise EngineError(f"the scheduler was lost ({error}); run this again to resume") from None


class _Dispatcher(Generic[Answer]):
    def __init__(
        self,
        client: Any,
        jobs: deque[tuple[str, Callable[[], Answer]]],
        identify: Callable[[], str],
        code: str,
        report: ReportProgress,
    ) -> None:
        self._client, self._identify, self._code, self._report = client, identify, code, report
        self._waiting = jobs
        self._started: dict[str, Callable[[], Answer]] = {}
        self._deaths: Counter[str] = Counter()
        self._busy: dict[str, tuple[str | None, Any]] = {}
        """By worker, its job's name and future. The name is None while its fingerprint is being checked."""
        self._accepted: set[str] = set()
        self._refused: dict[str, str] = {}

    def run(self) -> Iterator[tuple[str, Answer | LastroError]]:
        had_a_worker_s = time.monotonic()
        while self._waiting or any(name is not None for name, _ in self._busy.values()):
            workers = set(self._client.nthreads())
            for worker, (name, future) in list(self._busy.items()):
                if future.done() or worker not in workers:
                    del self._busy[worker]
                    yield from self._collect(worker, name, future)
            usable = workers - self._refused.keys()
            had_a_worker_s = time.monotonic() if usable else had_a_worker_s
            if not usable and ((workers and not self._accepted) or time.monotonic() - had_a_worker_s > NO_WORKER_S):
                raise EngineError(self._why_no_worker(workers))
            for worker in sorted(usable - self._busy.keys()):
                self._assign(worker)
            self._wait()

    def _assign(self, worker: str) -> None:
        if self._waiting:
            name, job = self._waiting.popleft() if worker in self._accepted else (None, self._identify)
            if name is not None:
                self._started[name] = job  # type: ignore[assignment]
            self._busy[worker] = name, self._client.submit(job, workers=[worker], pure=False)

    def _collect(self, worker: str, name: str | None, future: Any) -> Iterator[tuple[str, Answer | LastroError]]:
        answer = _outcome(future)
        if name is None:
            self._check_fingerprint(worker, answer)
            return
        job = self._started.pop(name)
        if not isinstance(answer, _WorkerLost):
            yield name, answer
        elif self._deaths[name] + 1 >= ATTEMPTS_MAX:
            yield name, EngineError(f"{ATTEMPTS_MAX} workers died while they ran it")
        else:
            self._deaths[name] += 1
            self._waiting.appendleft((name, job))

    def _check_fingerprint(self, worker: str, answer: object) -> None:
        if answer == self._code:
            self._accepted.add(worker)
        elif not isinstance(answer, _WorkerLost):
            why = (
                f"cannot load the engine ({answer})"
                if isinstance(answer, Exception)
                else "has another version of the code"
            )
            self._refused[worker] = why
            self._report(f"refused the worker {worker}, which {why}", 1, 1)

    def _wait(self) -> None:
        from distributed import wait

        if not self._busy:
            time.sleep(POLL_S * bool(self._waiting))
            return
        with suppress(TimeoutError, CancelledError):
            wait([future for _, future in self._busy.values()], POLL_S, return_when="FIRST_COMPLETED")

    def _why_no_worker(self, workers: set[str]) -> str:
        if not workers:
            return f"the cluster has had no worker for {NO_WORKER_S} s; start some, and run this again"
        worker = min(workers)
        return (
            f"every worker was refused: {worker} {self._refused[worker]}; install this version there, and restart them"
        )


class _WorkerLost:
    """The result of a job whose worker died."""


def _outcome(future: Any) -> Any:
    from distributed import KilledWorker

    try:
        # A finished job's answer is still on its worker, and is lost with it.
        return future.result(CONNECT_S) if future.done() else _WorkerLost()
    except (KilledWorker, TimeoutError, CancelledError):
        return _WorkerLost()
    except LastroError as error:
        return error
    except Exception as error:
        return EngineError(f"{type(error).__name__}: {error}")
    finally:
        future.release()
