"""Runs jobs in a child process, so that an engine that crashes or hangs takes nothing else with it.

A local worker could simply die of a crash, but a cluster's worker must survive, and nothing inside a process can stop
a loop in compiled code.
"""

import atexit
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from lastro.core.errors import EngineError, LastroError
from lastro.core.processes.child import describe_tail
from lastro.core.processes.python_child import ChildDiedError, Function, PythonChild, send_to_parent
from lastro.lab.builds import BuildHashes, finished_builds
from lastro.lab.engine import ReportProgress
from lastro.lab.execution.jobs import EngineLocation
from lastro.lab.protocol.connection import PREPARE_S_MAX
from lastro.lab.registry import LoadedEngine

Answer = TypeVar("Answer")
WatchedJob = Callable[[LoadedEngine, ReportProgress], Answer]
"""A picklable job with a time limit. Each progress report restarts the limit."""


class EngineCrashError(EngineError):
    """The engine's process ended in the middle of a job."""


class EngineHangError(EngineError):
    """A job reported no progress in time, and its process was ended."""


class Sandbox:
    """A child process with an engine loaded. It runs one job after another, and is restarted if it dies or hangs."""

    def __init__(self, site: EngineLocation, fingerprint: str) -> None:
        self._site, self._fingerprint = site, fingerprint
        self._child: PythonChild | None = None

    def run(self, job: WatchedJob[Answer], timeout_s: float) -> Answer:
        if self._child is None:
            self._start()
        answer: Answer = self._call(timeout_s, _run_job, self._site, job)
        return answer

    def close(self) -> None:
        if child := self._child:
            self._child = None
            child.close()
            atexit.unregister(self.close)

    def _start(self) -> None:
        self._child = PythonChild()
        atexit.register(self.close)
        try:
            if self._call(PREPARE_S_MAX, _load_engine, self._site, finished_builds) != self._fingerprint:
                raise EngineError("the code has changed since it was first loaded; run this again")
        except LastroError as error:
            self.close()
            raise EngineError(f"the engine could not be loaded in a process of its own: {error}") from None

    def _call(self, timeout_s: float, function: Function, *arguments: object) -> Any:
        child = self._child
        assert child
        try:
            child.submit(function, *arguments)
            return child.result(timeout_s, messages_reset_timeout=True)
        except TimeoutError:
            remedy = "if it is only slow, raise --timeout"
            raise EngineHangError(f"the engine gave no sign of life for {timeout_s:g} s; {remedy}") from None
        except ChildDiedError as error:
            output = describe_tail(child.process, "stderr")
            raise EngineCrashError(f"the process that ran the engine died ({error.cause}){output}") from None
        finally:
            if child.is_busy:
                self.close()


@cache
def sandbox_for(site: EngineLocation, fingerprint: str) -> Sandbox:
    """The sandbox that all the jobs of this process share."""
    return Sandbox(site, fingerprint)


def _load_engine(site: EngineLocation, builds: BuildHashes) -> str:
    finished_builds.update(builds)
    return site.fingerprint()


def _run_job(site: EngineLocation, job: WatchedJob[Answer]) -> Answer:
    return job(site.load(), lambda *_: send_to_parent(None))
