"""Runs `lastro explore` on each original that is a plain program, and collects the result."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from lastro.compare.comparison import Comparison
from lastro.compare.declared import choose_declared
from lastro.compare.generated_cases import PlainPair, plain_originals
from lastro.core.errors import BadInputError, EngineError
from lastro.core.names import counted, match_name
from lastro.core.processes.child import StartError
from lastro.core.workspace import Workspace
from lastro.explore.combinations import find_combinations
from lastro.explore.filing import Filer
from lastro.explore.observer import REMAKE_OVER_LIMIT, Observer
from lastro.explore.search import Corpus, Search, SearchLimits
from lastro.explore.selection import DIFFERENCE, OPTIONS, SIMILAR, Selected, estimate_scenarios, select_scenarios
from lastro.explore.setup import SearchSetup, Subject
from lastro.lab.engine import ReportProgress
from lastro.lab.execution.fingerprint import fingerprint
from lastro.lab.execution.jobs import EngineLocation
from lastro.lab.execution.suite import DEFAULT_OUT
from lastro.lab.plain_programs.engine import PlainProgramEngine
from lastro.lab.registry import load_engine
from lastro.lab.run.result import Verdict

LATE_S = 3
"""How long after its time the choice of scenarios may go on."""
FEW_RUNS = 300
FILING_SHARE_MAX = 0.4
FILING_RUNS, FILING_OVERHEAD_S = 4, 0.03
"""What filing one scenario costs: this many runs of the programs, and this much more."""


@dataclass(frozen=True)
class ExploreRequest:
    """The options of `lastro explore`."""

    limits: SearchLimits
    scenarios_max: int
    tries_options: bool = False
    original: str | None = None


@dataclass
class Exploration:
    """The result of exploring one or more originals."""

    added: list[str] = field(default_factory=list)
    differences: dict[str, Comparison] = field(default_factory=dict)
    """By scenario: the new ones that fail, and the older ones that do unless they are `open`."""
    runs: int = 0
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """Why finding no difference says nothing."""

    @property
    def verdict(self) -> Verdict:
        return Verdict.FAIL if self.differences else Verdict.INCONCLUSIVE if self.problems else Verdict.PASS

    def to_json(self) -> dict[str, Any]:
        differences = [{"scenario": name, "diagnosis": each.diagnosis} for name, each in self.differences.items()]
        return {"verdict": self.verdict, **vars(self), "differences": differences}


def explore(workspace: Workspace, request: ExploreRequest, report: ReportProgress) -> Exploration:
    """Several originals share the time equally."""
    originals = list(plain_originals(workspace, choose_declared(workspace, ())))
    if not (originals and workspace.is_plain_program(None)):
        problem = "only plain programs and `serve` engines can be explored, and the original or the remake is not one"
        raise EngineError(f"{problem}; use `lastro lab fuzz --original ENGINE`, or give the comparison an `original`")
    if request.original is not None:
        originals = [match_name("original", request.original, originals)]
    result = Exploration()
    for done, original in enumerate(originals):
        now_s = time.monotonic()
        deadline_s = now_s + (request.limits.deadline_s - now_s) / (len(originals) - done)
        own = replace(request, limits=replace(request.limits, deadline_s=deadline_s))
        _explore_original(workspace, original, own, result, report)
    return result


def _explore_original(
    workspace: Workspace, name: str, request: ExploreRequest, result: Exploration, report: ReportProgress
) -> None:
    engines = load_engine(name, workspace, source="original"), load_engine(None, workspace)
    original, remake = (each.engine for each in engines)
    assert isinstance(original, PlainProgramEngine) and isinstance(remake, PlainProgramEngine)
    if original.name == remake.name:
        raise BadInputError("the remake is on both sides, and matches itself; name the original", file=workspace.file)
    subject = Subject(PlainPair(original, remake))
    result.notes += [f"{scenario} is not explored: {reason}" for scenario, reason in subject.unusable.items()]
    if not subject.cases:
        result.problems.append(f"{name} has no scenario to grow others from")
        return
    filer = Filer(subject)
    setup = _set_up(subject, [EngineLocation.of(each, workspace) for each in engines], request, result)
    filing_s = FILING_RUNS * sum(each.run_s for each in setup.programs) + FILING_OVERHEAD_S
    longest_s = FILING_SHARE_MAX * (request.limits.deadline_s - time.monotonic())
    search = Search(subject, setup, request.limits, filer.known_edges())
    code = (
        "".join(fingerprint(each, workspace) for each in reversed(engines)) if request.limits.placement.cluster else ""
    )

    def reserve_s(found: Corpus) -> float:
        return min(
            filing_s * min(estimate_scenarios(found.findings[-1_000:]) + len(combined) + 2, request.scenarios_max),
            longest_s,
        )

    with Observer(subject, setup) as observer:
        observer.deadline_s = time.time() + longest_s / 2
        known = {each.texts for each in subject.cases.values()}
        cases = [each for each in find_combinations(observer, setup.options) if each.texts not in known]
        combined = [Selected(OPTIONS, each) for each in cases[: request.scenarios_max // 4]]
    corpus = search.run(code, reserve_s, report)
    with Observer(subject, setup) as observer:
        observer.deadline_s = time.time() + max(request.limits.deadline_s - time.monotonic(), 0) + LATE_S
        selected = select_scenarios(
            corpus, observer, request.scenarios_max - len(combined), adds_ordinary=not filer.has_ordinary
        )
    added = filer.file([*selected, *combined], [each for each in corpus.known if each.kind == "edge"], report)
    older = [
        each for each in subject.declared if each.scenario in corpus.existing and corpus.existing[each.scenario].differs
    ]
    compared = [*added, *(each for each in older if not each.is_open)] if len(setup.programs) > 1 else []
    for declared, comparison in zip(compared, filer.compare(compared, report), strict=True):
        # Two programs that print nothing prove nothing, and would make the gate inconclusive.
        is_spurious = comparison.verdict == Verdict.PASS and Path(declared.scenario).name.startswith(DIFFERENCE)
        if comparison.verdict == Verdict.FAIL:
            result.differences[declared.scenario] = comparison
        elif declared in added and (is_spurious or comparison.verdict != Verdict.PASS):
            filer.discard(declared)
            added.remove(declared)
    similar = [name for name in result.differences if Path(name).name.startswith(f"{SIMILAR}-")]
    if 0 < len(similar) < len(result.differences):
        result.differences = {name: each for name, each in result.differences.items() if name not in similar}
        result.notes.append(
            f"also failing, probably for the same causes: {counted(len(similar), 'scenario')}, named {SIMILAR}-*"
        )
    result.added += [each.scenario for each in added]
    result.runs += corpus.runs
    result.notes += _notes(corpus, filer, subject)
    if not corpus.runs:
        result.problems.append(f"no new case was run on {name}; give its scenarios some input, or raise --time")


def _set_up(
    subject: Subject, locations: list[EngineLocation], request: ExploreRequest, result: Exploration
) -> SearchSetup:
    original, remake = subject.engines
    try:
        programs = [subject.calibrate(original)]
    except StartError as error:
        raise EngineError(f"{original.name} cannot run here: {error}") from None
    try:
        programs.append(subject.calibrate(remake))
    except (EngineError, StartError) as error:
        result.problems.append(f"only the original was explored, since {error}")
    if problem := programs[0].problem:
        result.notes.append(f"the search cannot see the code of {original.name}, so its output guides it: {problem}")
    options = tuple(subject.read_options()) if request.tries_options else ()
    result.notes += [f"`--help` of {original.name} lists no option"] * (request.tries_options and not options)
    remake_location = replace(locations[1], others=(locations[0],))
    return SearchSetup(
        locations[0], remake_location, tuple(programs), options, subject.usual_complaints(), time.time_ns()
    )


def _notes(corpus: Corpus, filer: Filer, subject: Subject) -> Iterator[str]:
    for reason, count in corpus.skipped.items():
        example = ""
        if reason == REMAKE_OVER_LIMIT and corpus.over_limit:
            workspace = subject.pair.workspace
            path = subject.pair.converter.write(
                corpus.over_limit, workspace.root / DEFAULT_OUT / "explore", "slow", reason
            )
            example = f"; one is {workspace.name_of(path)}"
        yield f"{counted(count, 'case')} left out, as {reason}{example}"
    if corpus.unrun:
        yield f"{counted(corpus.unrun, 'older scenario')} had no time to run; `lastro compare` runs all"
    if 0 < corpus.runs < FEW_RUNS:
        yield "so few cases show little; raise --time"
    if filer.unsteady:
        yield f"{counted(filer.unsteady, 'scenario')} left out, as the original did not repeat its own output"
