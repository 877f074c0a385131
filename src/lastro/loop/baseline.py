"""The workspace as it was at an earlier revision, and whether a gap that may stay has grown since."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from lastro.compare.inputs.recorded_trace import InconclusiveError
from lastro.core.errors import BadInputError
from lastro.core.names import some
from lastro.core.workspace import Workspace, workspace_at
from lastro.core.workspace_root import WORKSPACE_FILE
from lastro.lab.provenance.engine_files import original_programs
from lastro.lab.run.result import Verdict
from lastro.loop.checks.model import Check
from lastro.loop.checks.process import Order, measure_copy
from lastro.loop.checks.worsening import movement, outcome
from lastro.loop.project_states import Checkout, State, why_copies_lack_the_remake
from lastro.loop.protected_files import impose_yardsticks
from lastro.memory import project_copies


def fork_point(workspace: Workspace, revision: str) -> str:
    """What others have added to that branch since the work left it was not removed by the work."""
    fork = project_copies.git(workspace.root, "merge-base", "--end-of-options", revision, "HEAD")
    return fork if fork and fork != project_copies.find_commit(workspace.root, revision) else revision


@contextmanager
def earlier_copy(workspace: Workspace, revision: str) -> Iterator[Checkout]:
    """Its root is where the workspace lay then, which need not be where it lies now."""
    repository = project_copies.repository_of(workspace.root)
    if not repository:
        problem = "is in no git repository, so it has no earlier goalposts; commit it, or leave out --since"
        raise BadInputError(problem, file=workspace.root)
    with tempfile.TemporaryDirectory(prefix="lastro-since-", ignore_cleanup_errors=True) as scratch:
        copy = Checkout(workspace.root, State(revision), Path(scratch).resolve() / "then")
        if not (copy.root / WORKSPACE_FILE).is_file():
            copy.root = _earlier_root(workspace, copy, repository) or copy.root
        yield copy


def _earlier_root(workspace: Workspace, copy: Checkout, repository: Path) -> Path | None:
    """That of a workspace that has gone from its place, or else of one that this is a copy of. None if this is new."""
    folders = [path.parent for path in sorted(copy.folder.rglob(WORKSPACE_FILE))]
    gone = [each for each in folders if not (repository / each.relative_to(copy.folder) / WORKSPACE_FILE).is_file()]
    alike = [each for each in gone or folders if _has_same_original(each, workspace)]
    if len(candidates := alike or gone) > 1:
        names = some([each.relative_to(copy.folder).as_posix() for each in candidates])
        raise InconclusiveError(f"the workspace may have moved from any of {names}; move one in each commit")
    return next(iter(candidates), None)


def _has_same_original(root: Path, workspace: Workspace) -> bool:
    try:
        earlier = workspace_at(root)
    except BadInputError:
        return False
    contents = [{(each.root / name).read_bytes() for name in original_programs(each)} for each in (earlier, workspace)]
    return bool(contents[0] & contents[1])


def may_hide_worsening(check: Check) -> bool:
    """Whether it lets the gate pass although the remake differs from the original in a way that nothing pins."""
    is_open_gap = check.is_open and check.verdict == Verdict.FAIL
    return check.sort == "comparison" and not check.stops_the_gate and bool(is_open_gap or check.particulars.unpinned)


def held_against(earlier: Check, check: Check) -> Check:
    """The check, failing if it is worse than the earlier one."""
    worse = movement(earlier, check).worse
    return replace(check, verdict=Verdict.FAIL, worse=worse) if worse else check


def hold_against_copy(workspace: Workspace, copy: Checkout, checks: Sequence[Check]) -> list[Check]:
    """Measures the earlier remake by today's yardsticks, wherever it may have been better. It spoils the copy."""
    due = [each for each in checks if may_hide_worsening(each)]
    if not (due and (copy.root / WORKSPACE_FILE).is_file()):
        return list(checks)
    if problem := why_copies_lack_the_remake(workspace):
        return [_unknown(each, copy, problem) if each in due else each for each in checks]
    impose_yardsticks(workspace, copy)
    before = measure_copy(copy, Order(["comparison"], ids=[each.id for each in due]))
    held = {each.id: _held(outcome(each, before), each, copy) for each in due}
    return [held.get(each.id, each) for each in checks]


def _held(earlier: Check, check: Check, copy: Checkout) -> Check:
    """A remake that could not even be started then has only got better."""
    if earlier.verdict != Verdict.INCONCLUSIVE:
        return held_against(earlier, check)
    cause = earlier.details[0].splitlines()[0] if earlier.details else "it was not compared"
    return _unknown(check, copy, cause)


def _unknown(check: Check, copy: Checkout, cause: str) -> Check:
    details = [f"it could not be measured at {copy}, so its gap may have grown: {cause}", *check.details]
    return replace(check, verdict=Verdict.INCONCLUSIVE, details=details)
