"""Measures a change in copies of the project before and after it, and gives the verdict."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from lastro.compare.declared import find_declared
from lastro.compare.inputs.recorded_trace import InconclusiveError
from lastro.core.errors import BadInputError
from lastro.core.names import abridge, match_name, quote
from lastro.core.workspace import Workspace, find_workspace, workspace_at
from lastro.core.workspace_root import WORKSPACE_FILE
from lastro.lab.engine import ReportProgress
from lastro.lab.run.result import AssertionResult, Verdict
from lastro.lab.scenario.model import Scenario
from lastro.lab.scenario.tunings import SUFFIXES
from lastro.loop.checks.conversion import check_from_assertions
from lastro.loop.checks.model import Check, Checks
from lastro.loop.checks.worsening import describe_gaps, join_reasons
from lastro.loop.fix.side_effects import (
    SideEffects,
    find_side_effects,
    measure_both_states,
    measure_ids,
    measure_remaining,
    unchanged_checks,
)
from lastro.loop.fix.verdict import ACCEPTED, REJECTED, SeedValues, WantedChange, judge_gap, judge_measure
from lastro.loop.fresh.cases import seed_from_tree
from lastro.loop.fresh.held_out import check_folder
from lastro.loop.fresh_judgement import FreshJudgement, judge_on_fresh_cases
from lastro.loop.goalposts.engines import find_hidden_output
from lastro.loop.goalposts.original_reuse import find_original_reuse
from lastro.loop.project_states import (
    WORKING_TREE,
    Checkout,
    ProjectState,
    changed_files,
    check_copies_have_the_remake,
    difference,
)
from lastro.loop.protected_files import copy_protected_files
from lastro.memory import project_copies
from lastro.memory.store import KnowledgeStore

DIFF_LINES_MAX = 300


@dataclass(frozen=True)
class FixTarget:
    """What a fix is meant to improve: one measure of a scenario, or the scenario's gap to the original."""

    scenario: Path
    measure: str | None
    """None if the target is the gap in the scenario's comparison."""
    want: WantedChange | None
    seeds: Sequence[int]
    engine: str | None = None


@dataclass(frozen=True)
class MeasuredState:
    """The target's figures in one state of the project."""

    state: str
    commit: str | None
    build_hash: str | None = None
    sample: SeedValues | None = None
    gaps: Mapping[str, float] | None = None
    """The sizes of the comparison's gaps, in place of a sample, if the fix is aimed at those."""
    gap_summary: str = ""
    """The same in words."""

    def to_json(self) -> dict[str, Any]:
        sample = self.sample
        figures = sample and {"mean": sample.mean, "spread": sample.spread, "values": list(sample.values)}
        return {
            "state": self.state,
            "commit": self.commit,
            "build_hash": self.build_hash,
            **(figures or {"gaps": self.gaps}),
        }


@dataclass(frozen=True)
class FixResult:
    """The verdict on a fix, with the figures, side effects and diff that go into its record."""

    target: FixTarget
    verdict: str
    reason: str
    before: MeasuredState
    after: MeasuredState
    side_effects: SideEffects
    files: Sequence[str]
    diff: Sequence[str]
    fresh: Sequence[Mapping[str, Any]] = ()
    """The counts of the fresh cases, which are tried only on a change that nothing else rejects."""


def measure_fix(
    knowledge: KnowledgeStore,
    target: FixTarget,
    states: Sequence[ProjectState],
    allowed: Sequence[Path],
    report: ReportProgress,
    held_out: Path | None = None,
) -> FixResult:
    """`states` are the one before and the one after. Scenarios in `allowed` may get worse."""
    scenario, workspace = Scenario.read(target.scenario), workspace_at(knowledge.root)
    target = _validate_target(replace(target, scenario=Path(knowledge.inside(target.scenario))), scenario, workspace)
    states = [_with_tuning_from_root(knowledge, state) for state in states]
    allowed_names = [knowledge.inside(path) for path in allowed]
    check_engines_are_relative(knowledge.root)
    check_copies_have_the_remake(workspace)
    held_out = held_out and check_folder(workspace, held_out)
    with tempfile.TemporaryDirectory(prefix="lastro-fix-", ignore_cleanup_errors=True) as scratch:
        sides = _copies(knowledge, states, Path(scratch, "suite"))
        files, seed = (
            changed_files(*sides),
            seed_from_tree(sides[1].root) if workspace.is_plain_program(target.engine) else "",
        )
        if not files and states[0].options == states[1].options:
            remedy = "change the remake first, or name two states with --before and --after"
            raise BadInputError(f"{sides[0]} and {sides[1]} are the same, so there is nothing to measure; {remedy}")
        diff = list(islice(difference(sides[0], sides[1], files), DIFF_LINES_MAX + 1))
        reuse = [what for _, what in find_original_reuse(sides[0].workspace, sides[1].workspace)]
        hidden = list(find_hidden_output(sides[0].workspace, sides[1].workspace))
        # The target uses the current scenario and the other checks use the earlier ones, so each needs its own copies.
        target_sides = _copies(knowledge, states, Path(scratch, "target"))
        (before, old), (after, new) = (_measure(workspace, side, target, report) for side in target_sides)
        verdict, reason = _judge(target, (before, after), (old, new))
        report("running the comparisons and the regression scenarios", 0, 0)
        tunings = [scenario.tuning, states[0].tuning or ""]
        suite = measure_both_states(sides, tunings, target.engine)
        known = {*old, *unchanged_checks(suite[0], sides[0].workspace, workspace)}
        later = measure_remaining(known, workspace, target_sides, tunings, target.engine)
        checks = [{**later[at], **suite[at]} for at in (0, 1)]
        effects = find_side_effects(checks, [later, (old, new)], allowed_names)
        is_own = target.measure is None and verdict == REJECTED
        if broken := [name for name in effects.broken if not (is_own and name == target.scenario.as_posix())]:
            verdict, reason = REJECTED, f"it breaks {abridge(broken)}; {reason}"
        if hidden:
            verdict, reason = REJECTED, f"it changes what is measured; commit that separately: {join_reasons(hidden)}"
        if reuse:
            verdict, reason = REJECTED, f"it takes its answers from the original: {join_reasons(reuse)}"
        fresh = FreshJudgement(None, [])
        if verdict == ACCEPTED and (held_out or workspace.settings.comparisons):
            report("trying fresh cases", 0, 0)
            checks = [{**own, **checks[at], **own} for at, own in enumerate((old, new))]
            fresh = judge_on_fresh_cases(
                target_sides, seed, checks, remake=target.engine, allowed=allowed_names, held_out=held_out
            )
    if fresh.objection:
        verdict, reason = REJECTED, fresh.objection
    tuned = [state.tuning for state in states if state.tuning and (knowledge.root / state.tuning).is_file()]
    return FixResult(
        target, verdict, reason, before, after, effects, list(dict.fromkeys([*files, *tuned])), diff, fresh.summaries
    )


def _validate_target(target: FixTarget, scenario: Scenario, workspace: Workspace) -> FixTarget:
    if target.measure is not None:
        target = replace(target, measure=match_name("measure", target.measure, scenario.measures))
    elif target.scenario.as_posix() not in find_declared(workspace):
        remedy = "give --measure and --want, or add it to a [[comparisons]] table"
        raise BadInputError(f"is in no comparison, so it has no gap to aim at; {remedy}", file=target.scenario)
    # A plain program is given no seed, so one run is enough.
    return (
        replace(target, seeds=[scenario.seed])
        if workspace.is_plain_program(target.engine) or not target.measure
        else target
    )


def _copies(knowledge: KnowledgeStore, states: Sequence[ProjectState], folder: Path) -> list[Checkout]:
    names = ("before", "after")
    sides = [
        Checkout(knowledge.root, state, folder.resolve() / name) for state, name in zip(states, names, strict=True)
    ]
    for side in sides:
        _copy_tuning(knowledge, side)
    return sides


def _judge(target: FixTarget, sides: Sequence[MeasuredState], checks: Sequence[Checks]) -> tuple[str, str]:
    before, after = (side.sample for side in sides)
    if target.measure and target.want and before and after:
        if not before.known and not after.known:
            raise InconclusiveError(f"{target.measure} has no value before or after; choose another measure")
        return judge_measure(target.measure, target.want, before, after)
    old, new = (_comparison_of(target, each) for each in checks)
    # A crash of the remake counts as a gap, so a check that cannot be measured has some other cause.
    for side, check in ((sides[0], old), (sides[1], new)):
        if not check.is_measured:
            error = BadInputError if check.verdict == Verdict.BAD_INPUT else InconclusiveError
            raise error(f"in {side.state}: {'; '.join(check.details[:1])}")
    return judge_gap(old, new)


def _comparison_of(target: FixTarget, checks: Checks) -> Check:
    return checks.get(f"comparison:{target.scenario.as_posix()}") or checks["comparison:(all)"]


def _with_tuning_from_root(knowledge: KnowledgeStore, state: ProjectState) -> ProjectState:
    is_file = state.tuning and state.tuning.lower().endswith(SUFFIXES) and Path(state.tuning).is_file()
    return replace(state, tuning=knowledge.inside(Path(str(state.tuning)))) if is_file else state


def _copy_tuning(knowledge: KnowledgeStore, side: Checkout) -> None:
    """Copies in a tuning file that the user names, since git may ignore it."""
    name = side.state.tuning
    if name and side.state.revision == WORKING_TREE and (knowledge.root / name).is_file():
        side.put(name, knowledge.root / name)


def check_engines_are_relative(root: Path) -> None:
    """Refuses an engine with an absolute path into the project, as every copy would run the same program."""
    workspace, top = find_workspace(), project_copies.repository_of(root) or root
    for name, entry in workspace.settings.engines.items() if workspace else ():
        words = [entry.python or "", *(entry.command or entry.program), *(entry.build or ())]
        inside = (word for word in words if f"{top.as_posix()}/" in word and "/.venv/" not in word)
        if word := next(inside, None):
            problem = f"{quote(word)} points into the working tree, even from a copy; make it relative to the workspace"
            raise BadInputError(problem, ("engines", name), root / WORKSPACE_FILE)


def _measure(
    workspace: Workspace, side: Checkout, target: FixTarget, report: ReportProgress
) -> tuple[MeasuredState, Checks]:
    """The target's figures, and the checks of the target scenario."""
    name = target.scenario.as_posix()
    copy_protected_files(workspace, side)
    for file in (name, *Scenario.read(workspace.root / name).input_files):
        if workspace.lies_in(file, ["."]) and (workspace.root / file).is_file():
            side.put(file, workspace.root / file)
    report(f"measuring {side}", 0, 0)
    is_compared = name in find_declared(workspace)
    ids = [f"comparison:{name}"] * is_compared + [f"regression:{name}"] * (not target.measure)
    checks = dict(measure_ids(side, ids, target.engine))
    if not target.measure:
        check = _comparison_of(target, checks)
        summary = join_reasons(describe_gaps(check)) or "no gap"
        return MeasuredState(str(side), side.commit, gaps=check.gaps, gap_summary=summary), checks
    values: list[float | None] = []
    options = [f"--engine={target.engine}"] if target.engine else []
    for seed in target.seeds:
        (result,) = side.run([name], [*options, *side.state.options, f"--seed={seed}"])
        problem = result.get("error", {}).get("message") or result["problem"]
        if result["verdict"] == "bad_input":
            raise BadInputError(problem, file=f"in {side}")
        if problem or result["crash"]:
            which = f", with seed {seed}" if target.seeds[1:] else ""
            raise InconclusiveError(f"in {side}{which}: {problem or 'the program crashed: ' + result['crash']}")
        if isinstance(value := result["measures"][target.measure], str):
            raise BadInputError(f"{target.measure} is text; choose a number, or a condition", file="--measure")
        values.append(int(value) if isinstance(value, bool) else value)
        assertions = [
            AssertionResult(each["expression"], Verdict(each["verdict"]), each["values"])
            for each in result["assertions"]
        ]
        checks[f"regression:{name} with seed {seed}"] = check_from_assertions(name, assertions)
        report(f"measuring {side}", len(values), len(target.seeds))
    return MeasuredState(str(side), side.commit, result.get("build_hash"), SeedValues(values)), checks
