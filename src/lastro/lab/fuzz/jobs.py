"""The two jobs of a fuzzing worker: to run one seed's stream, and to shrink a stream that failed."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol, TypeVar

from lastro.core.errors import LastroError
from lastro.lab.execution.isolated_jobs import EngineCrashError, EngineHangError, WatchedJob, sandbox_for
from lastro.lab.execution.jobs import EngineLocation
from lastro.lab.fuzz.oracles import BREAKDOWN, HANG, Oracle, StreamResult
from lastro.lab.fuzz.shrinking import TRIALS_MAX, Shrinker
from lastro.lab.fuzz.starting_points import StartingPoint
from lastro.lab.fuzz.streams import CommandStream
from lastro.lab.registry import LoadedEngine

Answer = TypeVar("Answer")


class RunJob(Protocol):
    """A function that runs a job in the process that has the engine."""

    def __call__(self, job: WatchedJob[Answer], /) -> Answer: ...


@dataclass(frozen=True)
class Fuzzer:
    """Generates, runs and shrinks streams. A crash or a hang of the engine's process counts as a fault."""

    oracle: Oracle
    run: RunJob

    def explore(self, start: StartingPoint, seed: int) -> StreamResult:
        return self._attempt(self.run(partial(self.oracle.draw, start, seed)))

    def shrink(self, stream: CommandStream, fault: str, trials_max: int = TRIALS_MAX) -> StreamResult | None:
        """Shrinks a stream that has this fault. Returns None if the fault cannot be reproduced."""
        again = self._attempt_candidate(stream)
        if again is None or fault not in again.faults:
            return None
        return Shrinker(again, fault, self._attempt_candidate, trials_max).shrink()

    def _attempt(self, stream: CommandStream) -> StreamResult:
        checked = self.run(partial(self.oracle.add_checks, stream))
        try:
            return self.run(partial(self.oracle.test, checked))
        except (EngineCrashError, EngineHangError) as error:
            return StreamResult(checked, {HANG if isinstance(error, EngineHangError) else BREAKDOWN: str(error)})

    def _attempt_candidate(self, stream: CommandStream) -> StreamResult | None:
        try:
            return self._attempt(stream)
        except LastroError:
            return None


@dataclass(frozen=True)
class FuzzWorker:
    """The picklable jobs that are sent to workers.

    Each runs the engine in a sandbox process and ignores the worker's own engine, so a crash cannot kill the worker.
    """

    oracle: Oracle
    site: EngineLocation
    code: str
    timeout_s: float

    def explore(self, start: StartingPoint, seed: int, _: LoadedEngine) -> StreamResult:
        trial = self._fuzzer().explore(start, seed)
        # A stream that found nothing need not travel back.
        return trial if trial.faults else replace(trial, stream=CommandStream(seed, "", {}, {}))

    def shrink(self, stream: CommandStream, fault: str, _: LoadedEngine) -> StreamResult | None:
        return self._fuzzer().shrink(stream, fault)

    def _fuzzer(self) -> Fuzzer:
        return Fuzzer(self.oracle, partial(sandbox_for(self.site, self.code).run, timeout_s=self.timeout_s))
