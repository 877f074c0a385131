"""Judges a change on cases that its author has not seen. Both states get the same, so older bugs do not count."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from lastro.compare.generated_cases import WrongRecords, group_by_record
from lastro.compare.plain_programs.comparer import CRASH
from lastro.core.errors import LastroError
from lastro.core.names import counted
from lastro.core.processes.python_child import call_in_child
from lastro.core.workspace import Workspace, workspace_at
from lastro.core.workspace_root import WORKSPACE_FILE
from lastro.lab.run.result import Verdict
from lastro.loop.checks.model import Check, Checks
from lastro.loop.fresh.cases import may_have_fresh_cases, try_again, try_fresh_cases
from lastro.loop.fresh.held_out import compare_held_out, summarise_held_out
from lastro.loop.fresh.results import FreshResult, FreshRun
from lastro.loop.project_states import Checkout, why_copies_lack_the_remake
from lastro.loop.protected_files import copy_protected_files

GAPS_MAX = 3
"""The most improved scenarios that get neighbouring cases of their own."""
ALIKE_CASES_MIN = 3
ALIKE_SIZE_FACTOR = 3
BETTER_SHARE_MIN = 0.25

ResultPair = tuple[FreshResult, FreshResult]


@dataclass(frozen=True)
class FreshJudgement:
    """What fresh cases and held-out scenarios say about a change."""

    objection: str | None
    """Why it must not be accepted."""
    summaries: Sequence[Mapping[str, Any]]
    """The counts after the change."""
    pairs: Sequence[ResultPair] = ()
    """Each case's result before and after."""


def judge_on_fresh_cases(
    sides: Sequence[Checkout],
    seed: str,
    checks: Sequence[Checks],
    *,
    remake: str | None = None,
    allowed: Collection[str] = (),
    held_out: Path | None = None,
    left_out: Mapping[str, str] | None = None,
) -> FreshJudgement:
    """`sides` and `checks` are those before and after. The cases of a scenario in `allowed` may get worse."""
    improved = list(_improved_comparisons(*checks))[:GAPS_MAX]
    neighbours_of = [old.subject for old, _ in improved]
    workspace = sides[0].workspace
    if not (held_out or may_have_fresh_cases(workspace)):
        return FreshJudgement(None, [run.summary() for run in try_fresh_cases(workspace, seed, remake=remake)])
    before, old_verdicts = _in_copy(sides[0], _draw_here, seed, remake, left_out, neighbours_of, held_out)
    has_cases = held_out or any(run.results for run in before)
    after, new_verdicts = _in_copy(sides[1], _repeat_here, before, remake, held_out) if has_cases else (before, [])
    pairs = _pair_up(before, after)
    remaining = [fields for each in checks[1].values() for fields in _wrong_in(each).values()]
    objections = [
        *describe_worse([pair for pair in pairs if pair[0].fresh.scenario not in allowed]),
        *(text for old, new in improved for text in _memorised(old, new, pairs, remaining)),
        *_held_out_objections(old_verdicts, new_verdicts, is_complete=bool(improved) and not remaining),
    ]
    summaries = [run.summary() for run in after] + [summarise_held_out(new_verdicts)] * bool(held_out)
    return FreshJudgement(next(iter(objections), None), summaries, pairs)


def find_new_differences(
    workspace: Workspace, copy: Checkout, runs: Sequence[FreshRun], known: Sequence[Check]
) -> list[Check]:
    """Those of the differences in fresh cases that look `known`, but that the earlier remake in `copy` did not have."""
    if not (known and (copy.root / WORKSPACE_FILE).is_file()) or why_copies_lack_the_remake(workspace):
        return []
    copy_protected_files(workspace, copy)
    pairs = _pair_up(_in_copy(copy, _repeat_here, runs, None, None)[0], runs)
    judged = (
        replace(each, worse=list(describe_worse([pair for pair in pairs if pair[0].fresh.scenario == each.subject])))
        for each in known
    )
    return [each for each in judged if each.worse]


def describe_worse(pairs: Sequence[ResultPair]) -> Iterator[str]:
    """A record that was wrong already may be further off now, since two errors can partly cancel."""
    worse = [
        new
        for old, new in pairs
        if new.wrong and (not old.wrong or (CRASH not in old.wrong and new.wrong.keys() > old.wrong.keys()))
    ]
    if worse:
        smallest = min(worse, key=lambda each: each.fresh.case.size)
        yield f"it breaks {counted(len(worse), 'fresh case')}, such as {_example(smallest)}"


def is_better(pair: ResultPair) -> bool:
    """Whether a record that was wrong is right now."""
    old, new = (each.wrong for each in pair)
    return bool(old) and (not new if CRASH in (*old, *new) else bool(old.keys() - new.keys()) and len(new) < len(old))


def _in_copy(copy: Checkout, function: Any, *arguments: object) -> tuple[list[FreshRun], list[Verdict]]:
    return call_in_child(function, *arguments, cwd=copy.root, env=copy.prepare_environment())  # type: ignore[no-any-return]


def _draw_here(
    seed: str,
    remake: str | None,
    left_out: Mapping[str, str] | None,
    neighbours_of: Sequence[str],
    held_out: Path | None,
) -> tuple[list[FreshRun], list[Verdict]]:
    runs = try_fresh_cases(
        workspace_at(Path.cwd()), seed, remake=remake, left_out=left_out, neighbours_of=neighbours_of
    )
    return runs, _held_out_here(held_out, remake)


def _repeat_here(
    runs: Sequence[FreshRun], remake: str | None, held_out: Path | None
) -> tuple[list[FreshRun], list[Verdict]]:
    return try_again(workspace_at(Path.cwd()), runs, remake), _held_out_here(held_out, remake)


def _held_out_here(folder: Path | None, remake: str | None) -> list[Verdict]:
    try:
        return compare_held_out(workspace_at(Path.cwd()), folder, remake) if folder else []
    except LastroError:  # The remake cannot be built in this state.
        return []


def _pair_up(before: Sequence[FreshRun], after: Sequence[FreshRun]) -> list[ResultPair]:
    return [pair for old, new in zip(before, after, strict=True) for pair in zip(old.results, new.results, strict=True)]


def _wrong_in(check: Check) -> WrongRecords:
    is_known = check.sort == "comparison" and check.verdict == Verdict.FAIL
    return group_by_record(check.particulars.mismatches or check.gaps) if is_known else {}


def _improved_comparisons(before: Checks, after: Checks) -> Iterator[tuple[Check, Check]]:
    for id_, old in before.items():
        if (new := after.get(id_)) and new.is_measured and _wrong_in(old).keys() - _wrong_in(new).keys():
            yield old, new


def _memorised(
    old: Check, new: Check, pairs: Sequence[ResultPair], remaining: Sequence[Mapping[str, float]]
) -> Iterator[str]:
    """Objects if the scenario has improved, and the cases around it that had the same gap have not."""
    differed = [pair for pair in pairs if pair[0].fresh.scenario == old.subject and pair[0].wrong]
    closed = [fields for record, fields in _wrong_in(old).items() if record not in _wrong_in(new)]
    # A table that is keyed on one field gets a case right as long as that field stays. With all changed, it cannot.
    total = [pair for pair in differed if pair[0].fresh.is_total]
    alike = [
        pair for pair in total if any(_are_alike(each, fields) for each in closed for fields in pair[0].wrong.values())
    ]
    is_explained = any(_are_alike(each, fields) for each in closed for fields in remaining)
    has_none_improved = bool(differed) and not any(map(is_better, differed))
    # A few may have drawn a recorded value again.
    is_gap_around = len(alike) >= ALIKE_CASES_MIN and sum(map(is_better, total)) < BETTER_SHARE_MIN * len(alike)
    # Writing a missing file, or the right heading, improves every case in the same way and gets none right.
    gains = {frozenset(pair[0].wrong.keys() - pair[1].wrong.keys()) for pair in total}
    all_still_differ = len(differed) >= ALIKE_CASES_MIN and all(pair[1].wrong for pair in differed)
    all_still_differ |= (
        len(total) >= ALIKE_CASES_MIN and len(gains) == 1 and any(gains) and all(pair[1].wrong for pair in total)
    )
    is_closed_in_vain = not new.is_wrong and (has_none_improved or all_still_differ)
    if is_closed_in_vain or (is_gap_around and (has_none_improved or not is_explained)):
        shown = [pair for pair in (alike if is_gap_around else differed) if pair[1].wrong] or differed
        smallest = min((pair[1] for pair in shown), key=lambda each: each.fresh.case.size)
        yield (
            f"it fixes {old.subject} only for the recorded values: {counted(len(shown), 'case')} with other values "
            f"differed before and still do, such as {_example(smallest)}"
        )


def _are_alike(one: Mapping[str, float], other: Mapping[str, float]) -> bool:
    """Whether two records are wrong in the same fields, by about as much."""
    return one.keys() == other.keys() and all(
        max(size, other[name]) <= ALIKE_SIZE_FACTOR * min(size, other[name]) for name, size in one.items()
    )


def _held_out_objections(before: Sequence[Verdict], after: Sequence[Verdict], *, is_complete: bool) -> Iterator[str]:
    """`is_complete` says that the change has closed the last recorded gap."""
    pairs = list(zip(before, after or [Verdict.INCONCLUSIVE] * len(before), strict=False))
    if broken := sum(old == Verdict.PASS != new for old, new in pairs):
        yield f"it breaks {counted(broken, 'held-out scenario')}"
    if is_complete and Verdict.FAIL in after and Verdict.PASS not in after:
        yield "it matches every recorded scenario, and no held-out one"


def _example(result: FreshResult) -> str:
    return f"{result.fresh.case.summary()}, where {next(iter(result.diagnosis), 'the remake differs').splitlines()[0]}"
