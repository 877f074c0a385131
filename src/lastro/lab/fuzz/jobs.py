"""The two jobs of a fuzzing worker: to run one seed's stream, and to shrink a stream that failed."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol, TypeVar

from lastro.core.errors import LastroError
from lastro.lab.execution.isolated import DeathError, HangError, WatchedJob, sandbox_for
from lastro.lab.execution.jobs import Site
from lastro.lab.fuzz.oracles import BREAKDOWN, HANG, Oracle, Trial
from lastro.lab.fuzz.shrinking import TRIALS_MAX, Shrinker
from lastro.lab.fuzz.starting_points import StartingPoint
from lastro.lab.fuzz.streams import Stream
from lastro.lab.registry import LoadedEngine

Answer = TypeVar("Answer")


class RunJob(Protocol):
    """A function that runs a job in the process that has the engine."""

    def __call__(self, job: WatchedJob[Answer], /) -> Answer: ...


@dataclass(frozen=True)
class Hunter:
    """Generates, runs and shrinks streams. A crash or a hang of the engine's process counts as a fault."""

    oracle: Oracle
    run: RunJob

    def explore(self, start: StartingPoint, seed: int) -> Trial:
        return self._attempt(self.run(partial(self.oracle.draw, start, seed)))

    def shrink(self, stream: Stream, fault: str, trials_max: int = TRIALS_MAX) -> Trial | None:
        """Shrinks a stream that has this fault. Returns None if the fault cannot be reproduced."""
        again = self._attempt_candidate(stream)
        if again is None or fault not in again.faults:
            return None
        return Shrinker(again, fault, self._attempt_candidate, trials_max).shrink()

    def _attempt(self, stream: Stream) -> Trial:
        checked = self.run(partial(self.oracle.add_checks, stream))
        try:
            return self.run(partial(self.oracle.test, checked))
        except (DeathError, HangError) as error:
            return Trial(checked, {HANG if isinstance(error, HangError) else BREAKDOWN: str(error)})

    def _attempt_candidate(self, stream: Stream) -> Trial | None:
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
    site: Site
    code: str
    timeout_s: float

    def explore(self, start: StartingPoint, seed: int, _: LoadedEngine) -> Trial:
        trial = self._fuzzer().explore(start, seed)
        # A stream that found nothing need not travel back.
        return trial if trial.faults else replace(trial, stream=Stream(seed, "", {}, {}))

    def shrink(self, stream: Stream, fault: str, _: LoadedEngine) -> Trial | None:
        return self._fuzzer().shrink(stream, fault)

    def _fuzzer(self) -> Hunter:
        return Hunter(self.oracle, partial(sandbox_for(self.site, self.code).run, timeout_s=self.timeout_s))
