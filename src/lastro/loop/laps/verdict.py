"""Decides whether a lap's change is accepted."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from lastro.compare.declared import DeclaredComparison, find_declared
from lastro.core.names import abridge
from lastro.core.workspace import Workspace
from lastro.lab.provenance.engine_files import original_programs
from lastro.lab.run.result import Verdict
from lastro.loop.checks.fresh_checks import DIFFERING, scenarios_without_fresh_cases
from lastro.loop.checks.model import Check, Checks
from lastro.loop.checks.process import CheckRequest, measure_copy
from lastro.loop.checks.worsening import compare_checks, find_worsened, join_reasons, later_result
from lastro.loop.fix.verdict import REJECTED, judge_gap
from lastro.loop.fresh_judgement import judge_on_fresh_cases
from lastro.loop.project_states import Checkout
from lastro.loop.protected_files import read_settings, write_settings


def judge_lap(
    target: Check, later: Check, before: Checks, after: Checks, goalposts: Sequence[Check]
) -> tuple[str, str]:
    """The verdict and its reason. `later` is the target's result after the change."""
    if moved := [f"{each.subject}: {what}" for each in goalposts if each.is_wrong for what in each.details]:
        return REJECTED, f"it moves goalposts: {join_reasons(moved)}"
    verdict, reason = judge_gap(target, later)
    broken = [id_ for id_ in find_worsened(before, after) if id_ != target.id]
    broken += [id_ for id_, new in after.items() if id_ not in before and _is_broken(new)]
    return (REJECTED, f"it breaks {abridge(broken)}; {reason}") if broken and verdict != REJECTED else (verdict, reason)


def judge_fresh_target(
    target: Check, workspace: Workspace, sides: Sequence[Checkout], seed: str, before: Checks
) -> Check:
    """The later result of a check of fresh cases. With the `seed` that it had, the same cases are drawn."""
    compared = [each for each in before.values() if each.sort == "comparison"]
    left_out = scenarios_without_fresh_cases(compared, find_declared(workspace))
    pairs = judge_on_fresh_cases(sides, seed, ({}, {}), left_out=left_out).pairs
    own = [pair for pair in pairs if pair[0].fresh.scenario == target.subject]
    # Slow programs may have had time for fewer cases, and those that were not tried again still count.
    count = target.gaps[DIFFERING] + sum(bool(new.wrong) - bool(old.wrong) for old, new in own)
    return replace(
        target, verdict=Verdict.FAIL if count > 0 else Verdict.PASS, gaps={DIFFERING: count} if count > 0 else {}
    )


def _is_broken(added: Check) -> bool:
    """Whether a new check rejects the lap. A new scenario may fail, as it has found more work, but must be readable."""
    return added.is_wrong if added.sort in ("citation", "claim", "rule") else added.verdict == Verdict.BAD_INPUT


def depends_on_original(workspace: Workspace, sides: tuple[Checkout, Checkout], old: Check, new: Check) -> bool:
    """Whether the improvement disappears once the original's program and its recording are removed.

    A remake that needed them before, as in a gradual migration, may go on needing them. Both copies are modified.
    """
    declared = find_declared(workspace).get(old.subject) if old.sort == "comparison" else None
    if not (declared and declared.recording and (workspace.root / declared.recording).is_dir()):
        return False
    before, after = sides
    if not compare_checks(new, later_result(new, _measure_without_original(workspace, after, declared))).worse:
        return False
    return not compare_checks(old, later_result(old, _measure_without_original(workspace, before, declared))).worse


def _measure_without_original(workspace: Workspace, side: Checkout, declared: DeclaredComparison) -> Checks:
    """Runs one comparison in the copy, with the original's program deleted and the recording moved out of it."""
    # A built program exists only in the copy, so both places are searched.
    for name in {*original_programs(workspace), *original_programs(replace(workspace, root=side.root))}:
        if (side.root / name).parent.resolve().is_relative_to(side.folder):
            (side.root / name).unlink(missing_ok=True)
    elsewhere = side.folder.with_name(f"{side.folder.name}-recordings")
    elsewhere.mkdir()
    shutil.move(side.root / str(declared.recording), elsewhere / Path(declared.scenario).stem)
    entry = declared.entry.model_dump(include={"tuning", "original"}, exclude_none=True)
    comparison = {**entry, "scenarios": declared.scenario, "recordings": str(elsewhere)}
    write_settings(side, read_settings(side) | {"comparisons": [comparison]})
    return measure_copy(side, CheckRequest(["comparison"]))
