"""Runs jobs in a child process, so that an engine that crashes or hangs takes nothing else with it.

A worker's own death would do for a crash, but a cluster's worker is not ours to lose, and nothing inside a process can
stop a loop in compiled code. Each line on the pipes is a pickle in base64, and an empty one is a sign of life.

    to the child     the builds and the site, then any number of jobs
    from the child   the site's fingerprint, then each job's answer or its `LastroError`
"""

import atexit
import base64
import pickle
import sys
import time
from collections.abc import Callable
from functools import cache
from typing import Any, BinaryIO, TypeVar

from lastro.core.errors import EngineError, LastroError
from lastro.core.gc_tuning import collect_rarely
from lastro.core.processes.child import LAST_WORDS_S, Child, describe_exit, ending, take_stdout
from lastro.lab.builds import finished_builds
from lastro.lab.engine import ReportProgress
from lastro.lab.execution.jobs import Site
from lastro.lab.protocol.connection import EXIT_PATIENCE_S, PREPARE_S_MAX
from lastro.lab.protocol.pipes import LINE_BYTES_MAX, LineTooLongError, Pipes
from lastro.lab.registry import LoadedEngine

Answer = TypeVar("Answer")
WatchedJob = Callable[[LoadedEngine, ReportProgress], Answer]
"""Picklable. Each report that it makes restarts its time limit."""


class DeathError(EngineError):
    """The engine's process ended in the middle of a job."""


class HangError(EngineError):
    """A job made no report in time, and its process was ended."""


class Sandbox:
    """Keeps one child for job after job, and starts another when that one is lost."""

    def __init__(self, site: Site, code: str) -> None:
        self._site, self._code = site, code
        self._link: tuple[Child, Pipes] | None = None

    def run(self, job: WatchedJob[Answer], timeout_s: float) -> Answer:
        if self._link is None:
            self._start()
        answer: Answer = self._ask(job, timeout_s)
        return answer

    def close(self, patience_s: float = 0) -> None:
        if self._link:
            child, pipes = self._link
            self._link = None
            child.close(patience_s)
            pipes.close()
            atexit.unregister(self.close)

    def _start(self) -> None:
        child = Child([sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"], pipes=True)
        self._link = child, Pipes(child)
        atexit.register(self.close, EXIT_PATIENCE_S)
        try:
            if self._ask((finished_builds, self._site), PREPARE_S_MAX) != self._code:
                raise EngineError("the code has changed since it was first loaded; run this again")
        except LastroError as error:
            self.close()
            raise EngineError(f"the engine could not be loaded in a process of its own: {error}") from None

    def _ask(self, message: object, timeout_s: float) -> Any:
        assert self._link
        child, pipes = self._link
        try:
            pipes.send(_encode(message))
            answer = _await_answer(child, pipes, timeout_s)
        except BaseException:
            self.close()
            raise
        if isinstance(answer, LastroError):
            raise answer
        return answer


@cache
def sandbox_for(site: Site, code: str) -> Sandbox:
    """One for all the jobs of this process."""
    return Sandbox(site, code)


def serve() -> None:
    """The child's side, until its stdin closes."""
    collect_rarely()
    output = take_stdout()
    builds, site = _decode(sys.stdin.buffer.readline())
    finished_builds.update(builds)
    _answer(output, site.fingerprint)
    for line in sys.stdin.buffer:
        _answer(output, _decode(line), site.load(), lambda *_: _send(output, b"\n"))


def _answer(output: BinaryIO, job: Callable[..., object], *arguments: object) -> None:
    try:
        answer = job(*arguments)
    except LastroError as error:
        answer = error
    _send(output, _encode(answer))


def _send(output: BinaryIO, line: bytes) -> None:
    output.write(line)
    output.flush()


def _await_answer(child: Child, pipes: Pipes, timeout_s: float) -> Any:
    try:
        while not (line := pipes.receive(time.monotonic() + timeout_s)):
            pass
    except TimeoutError:
        raise HangError(
            f"the engine gave no sign of life for {timeout_s:g} s; if it is only slow, raise --timeout"
        ) from None
    except EOFError:
        cause = describe_exit(child.wait(LAST_WORDS_S) or 0)
        raise DeathError(f"the process that ran the engine died ({cause}){ending(child, 'stderr')}") from None
    except LineTooLongError:
        raise LastroError(f"an answer is larger than {LINE_BYTES_MAX >> 20} MiB; use a smaller scenario") from None
    return _decode(line)


def _encode(message: object) -> bytes:
    return base64.b64encode(pickle.dumps(message)) + b"\n"


def _decode(line: bytes) -> Any:
    return pickle.loads(base64.b64decode(line))
