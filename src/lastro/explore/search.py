"""The search: it hands out tasks, and keeps the cases that have new features.

Each task is made when the one a fixed number before it has been merged, and results are merged in order. So the course
of a search depends on the seed and the number of workers, and not on which worker is quicker.
"""

import time
from collections import Counter, deque
from collections.abc import Callable, Collection
from contextlib import closing
from dataclasses import dataclass, field
from random import Random
from typing import Literal

from lastro.core.errors import LastroError
from lastro.core.job_count import default_jobs
from lastro.core.names import counted
from lastro.explore.features import Feature
from lastro.explore.setup import SearchSetup, Subject
from lastro.explore.tasks import CONSTANTS_EACH, OPTIONS_EACH, Finding, Task, TaskResult, constants_in_turn
from lastro.lab.cases.case import ARGUMENTS, Case
from lastro.lab.engine import ReportProgress
from lastro.lab.execution.jobs import ExecutionTarget, Job, run_queue

SCENARIOS_MIN, SCENARIOS_MAX, STARTING_SHARE = 10, 200, 0.25
"""How many existing scenarios are run at the start, and in what share of the time. What the others reach may be found
again."""
CLUSTER_TASKS = 64
"""The tasks under way at once on a cluster, unless `--jobs` says how many workers it has."""
EARLY_CONSTANT_TASKS = 12
"""Every other task tries constants, until there have been this many."""
STALLED_TASKS = 4
"""After this many tasks without new code, every other task tries options or compared strings in turn. While chance
still finds new code, it does so in fewer runs."""
_KINDS: tuple[Literal["mutate", "bisect", "constants"], ...] = ("mutate", "bisect", "constants")


@dataclass(frozen=True)
class SearchLimits:
    """When a search ends, and where it runs."""

    seed: int
    deadline_s: float
    runs_max: int | None
    placement: ExecutionTarget


@dataclass
class Corpus:
    """What a search has found."""

    existing: dict[str, Finding] = field(default_factory=dict)
    """The workspace's own scenarios, by name."""
    unrun: int = 0
    """The number of those that there was no time to run."""
    findings: list[Finding] = field(default_factory=list)
    known: set[Feature] = field(default_factory=set)
    runs: int = 0
    """Of new cases."""
    skipped: Counter[str] = field(default_factory=Counter)
    over_limit: Case | None = None


class Search:
    """One search. `edges` are those that earlier searches have filed."""

    def __init__(self, subject: Subject, setup: SearchSetup, limits: SearchLimits, edges: Collection[Feature]) -> None:
        self.corpus = Corpus(known=set(edges))
        self._setup, self._limits, self._random = setup, limits, Random(f"explore {limits.seed}")
        run_s = sum(each.probe_s or each.run_s for each in setup.programs)
        names = self._random.sample(sorted(subject.cases), len(subject.cases))
        # A search that is bounded by its runs must not depend on the machine's speed.
        affordable = (
            STARTING_SHARE * (limits.deadline_s - time.monotonic()) * (limits.placement.jobs or default_jobs()) / run_s
        )
        names = names[: SCENARIOS_MAX if limits.runs_max else max(min(int(affordable), SCENARIOS_MAX), SCENARIOS_MIN)]
        self.corpus.unrun = len(subject.cases) - len(names)
        self._scenarios = [(name, subject.cases[name]) for name in names]
        self._parents, self._picks = [case for _, case in self._scenarios], [0] * len(names)
        run_s = sum(each.run_s for each in setup.programs)
        # Times vary from one search to the next, so they decide only for slow programs.
        is_python = any(each.probe == "python" for each in setup.programs)
        self._size = 1 if run_s > 2 else 4 if run_s > 0.6 else 16 if is_python else 48
        self._constant_tasks = -(-len(constants_in_turn(subject.constants)) // CONSTANTS_EACH)
        """How many tasks it takes to try each constant once."""
        self._made = Counter[str]()
        self._tasks_without_code = 0
        self._untried_options = deque(range(-(-len(setup.options) // OPTIONS_EACH)))
        """The numbers of the `options` tasks that are still to make."""
        self._uncompared = deque(case for case in self._parents if case.sources[ARGUMENTS])
        """The cases that are still to get a `compared` task."""

    def run(self, code: str, reserve_s: Callable[[Corpus], float], report: ReportProgress) -> Corpus:
        """`code` is the programs' fingerprint. It ends early by `reserve_s`, the time that filing will take."""
        limits, corpus, started_s = self._limits, self.corpus, time.monotonic()
        jobs = limits.placement.jobs
        window = CLUSTER_TASKS if limits.placement.cluster and not jobs else 2 * (jobs or default_jobs())
        queue: deque[tuple[str, Job[TaskResult]]] = deque()
        arrived: dict[str, TaskResult | LastroError] = {}
        made = merged = 0
        with closing(run_queue(queue, self._setup.remake, code, limits.placement, report)) as results:
            while (seconds := limits.deadline_s - reserve_s(corpus) - time.monotonic()) > 0 or merged < made:
                is_over = seconds <= 0 or corpus.runs >= (limits.runs_max or float("inf"))
                # No case is new until the existing scenarios have been run.
                limit = (
                    merged + window if merged >= len(self._scenarios) else min(merged + window, len(self._scenarios))
                )
                while made < limit and not is_over:
                    queue.append((str(made), self._task(made, time.time() + seconds)))
                    made += 1
                if merged == made:
                    break
                while str(merged) not in arrived:
                    arrived.update([next(results)])
                self._merge(merged, arrived.pop(str(merged)))
                merged += 1
                found = f"{counted(corpus.runs, 'case')} run, {len(corpus.findings):,} kept"
                total_s = int(limits.deadline_s - started_s) + 1
                report(f"exploring, {found}, seconds", min(int(time.monotonic() - started_s), total_s - 1), total_s)
        return corpus

    def _task(self, number: int, ends_at_s: float) -> Task:
        random, known = self._random, frozenset(self.corpus.known)
        if number < len(self._scenarios):
            case = self._scenarios[number][1]
            return Task("observe", self._setup, case, case, known, "", 1, ends_at_s, number)
        is_in_turn = self._tasks_without_code >= STALLED_TASKS and number % 2 == 0
        if is_in_turn and self._untried_options:
            turn = self._untried_options.popleft()
            case = self._scenarios[turn % len(self._scenarios)][1]
            return Task("options", self._setup, case, case, known, "", 3 * OPTIONS_EACH, ends_at_s, turn)
        if is_in_turn and self._uncompared:
            case = self._uncompared.popleft()
            return Task("compared", self._setup, case, case, known, "", self._size, ends_at_s)
        is_first_pass = self._made["constants"] < self._constant_tasks
        weights = [60, 25, (20 if is_first_pass else 3) * bool(self._constant_tasks)]
        kind = random.choices(_KINDS, weights)[0]
        if self._made["constants"] < min(self._constant_tasks, EARLY_CONSTANT_TASKS) and self._made.total() % 2 == 0:
            kind = "constants"
        # A case that has seldom been chosen has the most left to give.
        chosen = random.choices(range(len(self._parents)), [1 / (1 + picks) ** 2 for picks in self._picks])[0]
        if kind == "constants" and is_first_pass:
            chosen = random.randrange(len(self._scenarios))
        self._picks[chosen] += kind == "mutate"
        self._made[kind] += 1
        cases, seed = (self._parents[chosen], random.choice(self._parents)), f"{self._limits.seed} {number}"
        return Task(kind, self._setup, *cases, known, seed, self._size, ends_at_s, self._made[kind] - 1)

    def _merge(self, number: int, result: TaskResult | LastroError) -> None:
        if isinstance(result, LastroError):
            raise result
        corpus = self.corpus
        corpus.runs += result.runs * (number >= len(self._scenarios))
        corpus.skipped += result.skipped
        corpus.over_limit = corpus.over_limit or result.over_limit
        self._tasks_without_code += 1
        for finding in result.findings:
            new = finding.features - corpus.known
            has_new_code = any(each.kind == "code" for each in new)
            if has_new_code:
                self._tasks_without_code = 0
            if number < len(self._scenarios):
                corpus.existing[self._scenarios[number][0]] = finding
            elif new:
                corpus.findings.append(finding)
                self._parents.append(finding.case)
                self._uncompared += [finding.case] * (has_new_code and bool(finding.case.sources[ARGUMENTS]))
                # Only new code is likely to lead to more new code.
                self._picks.append(0 if any(each.kind in ("code", "word") for each in new) else 2)
            corpus.known |= new
        corpus.known.update(result.seen)
