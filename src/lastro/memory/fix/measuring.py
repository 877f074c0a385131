"""Measures one change from start to verdict."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from lastro.compare.recorded import InconclusiveError
from lastro.core.errors import BadInputError
from lastro.core.names import match_name, quote, some
from lastro.core.places import WORKSPACE_FILE
from lastro.core.workspace import find_workspace
from lastro.lab.engine import ReportProgress
from lastro.lab.scenario import Scenario
from lastro.lab.tunings import SUFFIXES
from lastro.memory import trees
from lastro.memory.fix.judging import REJECTED, Sample, Want, judge
from lastro.memory.fix.states import WORKING_TREE, Checkout, State, changed_files, difference
from lastro.memory.fix.suite import SideEffects, find_suite, regression, run_suite, why_not
from lastro.memory.store import Knowledge

DIFF_LINES_MAX = 300


@dataclass(frozen=True)
class Target:
    scenario: Path
    measure: str
    want: Want
    seeds: Sequence[int]
    engine: str | None = None


@dataclass(frozen=True)
class Measured:
    """One state."""

    state: str
    commit: str | None
    build_hash: str | None
    sample: Sample
    results: Sequence[Mapping[str, Any]]

    def to_json(self) -> dict[str, Any]:
        figures = {"mean": self.sample.mean, "spread": self.sample.spread, "values": list(self.sample.values)}
        return {"state": self.state, "commit": self.commit, "build_hash": self.build_hash, **figures}


@dataclass(frozen=True)
class Measurement:
    target: Target
    verdict: str
    reason: str
    before: Measured
    after: Measured
    side_effects: SideEffects
    files: Sequence[str]
    diff: Sequence[str]


def measure_fix(
    knowledge: Knowledge, target: Target, states: Sequence[State], allowed: Sequence[Path], report: ReportProgress
) -> Measurement:
    scenario, name = Scenario.read(target.scenario), knowledge.inside(target.scenario)
    target = replace(target, scenario=Path(name), measure=match_name("measure", target.measure, scenario.measures))
    if (workspace := find_workspace()) and workspace.is_plain_program(target.engine):
        target = replace(target, seeds=[scenario.seed])  # It is given no seed, so one run says all.
    states = [_with_tuning_from_root(knowledge, state) for state in states]
    allowed_names = [knowledge.inside(path) for path in allowed]
    check_engines_are_relative(knowledge.root)
    options = [f"--engine={target.engine}"] if target.engine else []
    with tempfile.TemporaryDirectory(prefix="lastro-fix-") as scratch:
        folders = [Path(scratch).resolve() / side for side in ("before", "after")]
        sides = [Checkout(knowledge.root, state, folder) for state, folder in zip(states, folders, strict=True)]
        files = changed_files(*sides)
        if not files and states[0].options == states[1].options:
            raise BadInputError(f"{sides[0]} and {sides[1]} are the same, so there is nothing to measure; name others")
        diff = list(islice(difference(sides[0], sides[1], files), DIFF_LINES_MAX + 1))
        suite = find_suite(*sides)
        for side in sides:
            _bring_tuning(knowledge, side)
        before, after = (_measure(knowledge, side, target, options, report) for side in sides)
        why = next(filter(None, map(regression, before.results, after.results)), None)
        report("running the regression scenarios", 0, 0)
        effects = run_suite(
            suite, sides, [scenario.tuning, states[0].tuning or ""], options, allowed_names, {name: why} if why else {}
        )
    if not before.sample.known and not after.sample.known:
        raise InconclusiveError(f"{target.measure} has no value before or after; choose a measure that has")
    verdict, reason = judge(target.measure, target.want, before.sample, after.sample)
    if effects.broken:
        verdict, reason = REJECTED, f"it breaks {some(list(effects.broken))}; {reason}"
    tunings = [state.tuning for state in states if state.tuning and (knowledge.root / state.tuning).is_file()]
    return Measurement(target, verdict, reason, before, after, effects, list(dict.fromkeys([*files, *tunings])), diff)


def _with_tuning_from_root(knowledge: Knowledge, state: State) -> State:
    is_file = state.tuning and state.tuning.lower().endswith(SUFFIXES) and Path(state.tuning).is_file()
    return replace(state, tuning=knowledge.inside(Path(str(state.tuning)))) if is_file else state


def _bring_tuning(knowledge: Knowledge, side: Checkout) -> None:
    """A tuning file that the user names may be one that git ignores."""
    name = side.state.tuning
    if name and side.state.revision == WORKING_TREE and (knowledge.root / name).is_file():
        side.put(name, knowledge.root / name)


def check_engines_are_relative(root: Path) -> None:
    """An engine that is named by its full path would be the same one in both states."""
    workspace, top = find_workspace(), trees.repository_of(root) or root
    for name, entry in workspace.settings.engines.items() if workspace else ():
        words = [entry.python or "", *(entry.command or entry.run or ()), *(entry.build or ())]
        inside = (word for word in words if f"{top.as_posix()}/" in word and "/.venv/" not in word)
        if word := next(inside, None):
            problem = (
                f"{quote(word)} points into the working tree from any copy of it; write the path from the workspace"
            )
            raise BadInputError(problem, ("engines", name), root / WORKSPACE_FILE)


def _measure(
    knowledge: Knowledge, side: Checkout, target: Target, options: Sequence[str], report: ReportProgress
) -> Measured:
    """Both states are measured by the scenario as it is now. It lies hidden beside its older self in the suite."""
    name = target.scenario.with_name(f".{target.scenario.name}").as_posix()
    side.put(name, knowledge.root / target.scenario)
    values: list[float | None] = []
    results = []
    for seed in target.seeds:
        (result,) = side.run([name], [*options, *side.state.options, f"--seed={seed}"])
        if result["verdict"] == "bad_input":
            raise BadInputError(why_not(result).replace(name, target.scenario.as_posix()), file=f"in {side}")
        if result.get("error") or result["problem"]:
            raise InconclusiveError(f"in {side}, with seed {seed}: {why_not(result)}")
        if isinstance(value := result["measures"][target.measure], str):
            raise BadInputError(f"{target.measure} is text; choose a number, or a condition", file="--measure")
        results.append(result)
        values.append(None if value is None else value + 0)
        report(f"measuring {side}", len(values), len(target.seeds))
    return Measured(str(side), side.commit, result.get("build_hash"), Sample(values), results)
