"""Runs many streams, and shrinks the first of each fault. The outcome does not depend on where or in what order."""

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
from lastro.lab.execution.jobs import Placement, Site, run_jobs
from lastro.lab.fuzz.coverage import Coverage
from lastro.lab.fuzz.jobs import Errand
from lastro.lab.fuzz.oracles import HANG, Oracle, Trial
from lastro.lab.fuzz.outcome import Campaign, Failure, failure_path
from lastro.lab.fuzz.starting_points import Start
from lastro.lab.registry import LoadedEngine
from lastro.lab.run.runner import report_nothing
from lastro.lab.scenario.model import SEED_MAX

RUNS_MAX = 100_000
HANGS_MAX = 3
"""Each takes the whole time limit, so the campaign ends with the stream that brings this many."""
SHRUNK_MAX = 10
SAME_ANSWER_SHARE_MAX = 0.75
IDLE = "the engine accepted no command; start from a scenario that has some, or let the engine advise the fuzzer"


@dataclass(frozen=True)
class Effort:
    """What to run, where, and where to put what it finds."""

    seeds: range
    out: Path
    timeout_s: float
    placement: Placement

    def __post_init__(self) -> None:
        if not 1 <= self.seeds.stop - self.seeds.start <= RUNS_MAX:
            raise BadInputError(f"choose from 1 to {RUNS_MAX:,} streams", file="--runs")
        if self.seeds.start < 0 or self.seeds[-1] > SEED_MAX:
            raise BadInputError(f"the streams' seeds must lie from 0 to {SEED_MAX}; choose another", file="--seed")


def run_campaign(
    oracle: Oracle,
    engines: Sequence[LoadedEngine],
    workspace: Workspace | None,
    starts: Sequence[Start],
    effort: Effort,
    report: ReportProgress = report_nothing,
) -> Campaign:
    """The streams are drawn for the first of the engines. The oracle may use the others."""
    for engine in () if effort.placement.cluster else engines:
        engine.prepare(report)
    site, *others = (Site.of(engine, workspace) for engine in engines)
    code = "".join(fingerprint(engine, workspace) for engine in engines)
    errand = Errand(oracle, replace(site, others=tuple(others)), code, effort.timeout_s)
    tally = _Tally()
    with closing(_explore(errand, starts, effort, report)) as trials:
        for trial in trials:
            if fault := tally.add(trial):
                # Written now and again once shrunk, so that an interrupted campaign keeps what it has found.
                _keep(errand, fault, tally, None, effort.out)
            report("fuzzing", tally.runs, len(effort.seeds))
            if len(tally.seeds.get(HANG, ())) >= HANGS_MAX:
                break
    shrunk = _shrink(errand, tally.firsts, effort, report)
    failures = [_keep(errand, fault, tally, shrunk.get(fault), effort.out) for fault in tally.firsts]
    names = [engine.description.name for engine in engines]
    seeds, has_ticks = effort.seeds[: tally.runs], engines[0].description.frame.tick_s is not None
    return Campaign(names, seeds, list(tally.checked), tally.coverage, failures, tally.doubt, has_ticks)


class _Tally:
    def __init__(self) -> None:
        self.runs = 0
        self.coverage = Coverage()
        self.checked: dict[str, None] = {}
        self.firsts: dict[str, Trial] = {}
        self.seeds: dict[str, list[int]] = defaultdict(list)
        """By fault, as `firsts` is."""
        self._doubts: list[str] = []
        self._answers: Counter[str] = Counter()

    def add(self, trial: Trial) -> str | None:
        """Returns the trial's fault if no earlier one had it."""
        self.runs += 1
        self.coverage.add(trial.coverage)
        self.checked |= dict.fromkeys(trial.checked)
        self._answers.update(filter(None, [trial.answer]))
        self._doubts += filter(None, [trial.doubt])
        if fault := next(iter(trial.faults), None):
            self.firsts.setdefault(fault, trial)
            self.seeds[fault].append(trial.stream.seed)
        return fault if fault and self.firsts[fault] is trial else None

    @property
    def doubt(self) -> str | None:
        if self.firsts:
            return None
        accepted, refused = self.coverage.accepted.total(), self.coverage.refused.total()
        if 2 * len(self._doubts) > self.runs:
            count = (
                "no stream"
                if len(self._doubts) == self.runs
                else f"only {self.runs - len(self._doubts):,} of the streams"
            )
            return f"{count} could be judged: {Counter(self._doubts).most_common(1)[0][0]}"
        if self.runs > 2 and max(self._answers.values(), default=0) > SAME_ANSWER_SHARE_MAX * self.runs:
            return "nearly every stream got the same answer, such as an error; declare the program's `input`"
        if not accepted:
            return IDLE
        if refused > accepted + self.coverage.rejected.total():
            counts = f"{refused:,}, against {accepted:,} accepted"
            return f"most commands were refused ({counts}); give the engine a schema of the input that it accepts"
        return None


def _explore(
    errand: Errand, starts: Sequence[Start], effort: Effort, report: ReportProgress
) -> Generator[Trial, None, None]:
    """In the order of the seeds."""
    jobs = {str(seed): partial(errand.explore, starts[seed % len(starts)], seed) for seed in effort.seeds}
    arrived: dict[str, Trial | LastroError] = {}
    with closing(run_jobs(jobs, errand.site, errand.code, effort.placement, report)) as answers:
        for seed in jobs:
            while seed not in arrived:
                arrived.update([next(answers)])
            answer = arrived.pop(seed)
            if isinstance(answer, LastroError):
                raise _explained(answer, seed)
            yield answer


def _explained(error: LastroError, seed: str) -> LastroError:
    """A stream's own file exists nowhere, so a complaint about it names the seed."""
    if not isinstance(error, BadInputError):
        return EngineError(f"the stream of seed {seed} could not start: {error}")
    return BadInputError(error.problem, error.place, f"the stream of seed {seed}") if error.place else error


def _shrink(errand: Errand, firsts: Mapping[str, Trial], effort: Effort, report: ReportProgress) -> dict[str, Trial]:
    faults = list(firsts)[:SHRUNK_MAX]
    if not faults:
        return {}
    jobs = {str(index): partial(errand.shrink, firsts[fault].stream, fault) for index, fault in enumerate(faults)}
    shrunk = {}
    report("shrinking", 0, len(jobs))
    with closing(run_jobs(jobs, errand.site, errand.code, effort.placement, report)) as answers:
        for done, (index, answer) in enumerate(answers, 1):
            if isinstance(answer, Trial):
                shrunk[faults[int(index)]] = answer
            report("shrinking", done, len(jobs))
    return shrunk


def _keep(errand: Errand, fault: str, tally: _Tally, shrunk: Trial | None, out: Path) -> Failure:
    first, seeds = tally.firsts[fault], tally.seeds[fault]
    trial, path = shrunk or first, failure_path(out, fault, seeds[0])
    repeat = shlex.join(["lastro", *errand.oracle.words(path, errand.site.engine)])
    stream, drawn = errand.oracle.focus(trial), len(first.stream.commands)
    failure = Failure(fault, trial.faults[fault], seeds, stream, drawn, shrunk is not None, path, repeat)
    failure.write()
    return failure
