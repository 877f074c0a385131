"""Runs a fuzzing campaign: many streams, then shrinks the first with each fault.

The outcome does not depend on where or in what order the streams run.
"""

import shlex
from collections import Counter, defaultdict
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from lastro.core.errors import BadInputError, EngineError, LastroError
from lastro.core.workspace import Workspace
from lastro.lab.engine import ReportProgress
from lastro.lab.execution.fingerprint import fingerprint
from lastro.lab.execution.jobs import EngineLocation, ExecutionTarget, run_jobs
from lastro.lab.fuzz.coverage import Coverage
from lastro.lab.fuzz.jobs import FuzzWorker
from lastro.lab.fuzz.oracles import HANG, Oracle, StreamResult
from lastro.lab.fuzz.outcome import CampaignResult, FuzzFailure, failure_path
from lastro.lab.fuzz.starting_points import StartingPoint
from lastro.lab.registry import LoadedEngine
from lastro.lab.run.runner import report_nothing
from lastro.lab.scenario.model import SEED_MAX

RUNS_MAX = 100_000
HANGS_MAX = 3
"""A campaign stops after this many hangs, because each takes the whole time limit."""
SHRUNK_MAX = 10
SAME_ANSWER_SHARE_MAX = 0.75
NO_COMMAND_ACCEPTED = (
    "the engine accepted no command; start from a scenario that has some, or let the engine advise the fuzzer"
)


@dataclass(frozen=True)
class CampaignSettings:
    """Which seeds to run, where to run them, and where to write the failures."""

    seeds: range
    out: Path
    timeout_s: float
    placement: ExecutionTarget

    def __post_init__(self) -> None:
        if not 1 <= self.seeds.stop - self.seeds.start <= RUNS_MAX:
            raise BadInputError(f"choose from 1 to {RUNS_MAX:,} streams", file="--runs")
        if self.seeds.start < 0 or self.seeds[-1] > SEED_MAX:
            raise BadInputError(f"the streams' seeds must lie from 0 to {SEED_MAX}; choose another", file="--seed")


def run_campaign(
    oracle: Oracle,
    engines: Sequence[LoadedEngine],
    workspace: Workspace | None,
    starts: Sequence[StartingPoint],
    settings: CampaignSettings,
    report: ReportProgress = report_nothing,
) -> CampaignResult:
    """The streams are drawn for the first of the engines. The oracle may use the others."""
    for engine in () if settings.placement.cluster else engines:
        engine.prepare(report)
    site, *others = (EngineLocation.of(engine, workspace) for engine in engines)
    code = "".join(fingerprint(engine, workspace) for engine in engines)
    worker = FuzzWorker(oracle, replace(site, others=tuple(others)), code, settings.timeout_s)
    totals = _CampaignTotals()
    with closing(_explore(worker, starts, settings, report)) as trials:
        for trial in trials:
            if fault := totals.add(trial):
                # Written now and again once shrunk, so that an interrupted campaign keeps what it has found.
                _save_failure(worker, fault, totals, None, settings.out)
            report("fuzzing", totals.runs, len(settings.seeds))
            if len(totals.seeds.get(HANG, ())) >= HANGS_MAX:
                break
    shrunk = _shrink(worker, totals.first_by_fault, settings, report)
    failures = [
        _save_failure(worker, fault, totals, shrunk.get(fault), settings.out) for fault in totals.first_by_fault
    ]
    names = [engine.description.name for engine in engines]
    seeds, has_ticks = settings.seeds[: totals.runs], engines[0].description.frame.tick_s is not None
    return CampaignResult(
        names, seeds, list(totals.checked), totals.coverage, failures, totals.inconclusive_reason, has_ticks
    )


class _CampaignTotals:
    def __init__(self) -> None:
        self.runs = 0
        self.coverage = Coverage()
        self.checked: dict[str, None] = {}
        self.first_by_fault: dict[str, StreamResult] = {}
        self.seeds: dict[str, list[int]] = defaultdict(list)
        """By fault, as `first_by_fault` is."""
        self._doubts: list[str] = []
        self._answers: Counter[str] = Counter()

    def add(self, trial: StreamResult) -> str | None:
        """Returns the trial's fault if no earlier one had it."""
        self.runs += 1
        self.coverage.add(trial.coverage)
        self.checked |= dict.fromkeys(trial.checked)
        self._answers.update(filter(None, [trial.answer]))
        self._doubts += filter(None, [trial.doubt])
        if fault := next(iter(trial.faults), None):
            self.first_by_fault.setdefault(fault, trial)
            self.seeds[fault].append(trial.stream.seed)
        return fault if fault and self.first_by_fault[fault] is trial else None

    @property
    def inconclusive_reason(self) -> str | None:
        """Why a campaign without failures proves nothing, or None if it is a pass."""
        if self.first_by_fault:
            return None
        accepted, refused = self.coverage.accepted.total(), self.coverage.refused.total()
        if 2 * len(self._doubts) > self.runs:
            count = (
                "no stream"
                if len(self._doubts) == self.runs
                else f"only {self.runs - len(self._doubts):,} of the streams"
            )
            return f"{count} could be judged: {Counter(self._doubts).most_common(1)[0][0]}"
        if self.runs > 2 and max(self._answers.values(), default=0) > SAME_ANSWER_SHARE_MAX * max(
            self._answers.total(), 2
        ):
            return "nearly every stream got the same answer, such as an error; declare the program's `input`"
        if not accepted:
            return NO_COMMAND_ACCEPTED
        if refused > accepted + self.coverage.rejected.total():
            counts = f"{refused:,}, against {accepted:,} accepted"
            return f"most commands were refused ({counts}); give the engine a schema of the input that it accepts"
        return None


def _explore(
    worker: FuzzWorker, starts: Sequence[StartingPoint], settings: CampaignSettings, report: ReportProgress
) -> Generator[StreamResult, None, None]:
    """Yields each seed's result, in the order of the seeds."""
    jobs = {str(seed): partial(worker.explore, starts[seed % len(starts)], seed) for seed in settings.seeds}
    arrived: dict[str, StreamResult | LastroError] = {}
    with closing(run_jobs(jobs, worker.site, worker.code, settings.placement, report)) as answers:
        for seed in jobs:
            while seed not in arrived:
                arrived.update([next(answers)])
            answer = arrived.pop(seed)
            if isinstance(answer, LastroError):
                raise _with_seed(answer, seed)
            yield answer


def _with_seed(error: LastroError, seed: str) -> LastroError:
    """Makes an error name the stream's seed, since a stream has no file to name."""
    if not isinstance(error, BadInputError):
        return EngineError(f"the stream of seed {seed} could not start: {error}")
    return BadInputError(error.problem, error.place, f"the stream of seed {seed}") if error.place else error


def _shrink(
    worker: FuzzWorker, first_by_fault: Mapping[str, StreamResult], settings: CampaignSettings, report: ReportProgress
) -> dict[str, StreamResult]:
    faults = list(first_by_fault)[:SHRUNK_MAX]
    if not faults:
        return {}
    jobs = {
        str(index): partial(worker.shrink, first_by_fault[fault].stream, fault) for index, fault in enumerate(faults)
    }
    shrunk = {}
    report("shrinking", 0, len(jobs))
    with closing(run_jobs(jobs, worker.site, worker.code, settings.placement, report)) as answers:
        for done, (index, answer) in enumerate(answers, 1):
            if isinstance(answer, StreamResult):
                shrunk[faults[int(index)]] = answer
            report("shrinking", done, len(jobs))
    return shrunk


def _save_failure(
    worker: FuzzWorker, fault: str, totals: _CampaignTotals, shrunk: StreamResult | None, out: Path
) -> FuzzFailure:
    first, seeds = totals.first_by_fault[fault], totals.seeds[fault]
    trial, path = shrunk or first, failure_path(out, fault, seeds[0])
    repeat = shlex.join(["lastro", *worker.oracle.replay_arguments(path, worker.site.engine)])
    stream, drawn = worker.oracle.focus(trial), len(first.stream.commands)
    failure = FuzzFailure(fault, trial.faults[fault], seeds, stream, drawn, shrunk is not None, path, repeat)
    failure.write()
    return failure
