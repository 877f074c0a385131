"""The baseline of `lastro check --since`: the workspace at an earlier revision.

Open gaps and accepted differences pass the gate, so they are measured there too, to see whether they have grown.
"""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from lastro.compare.inputs.recorded_trace import InconclusiveError
from lastro.core.errors import BadInputError
from lastro.core.names import abridge
from lastro.core.workspace import Workspace, workspace_at
from lastro.core.workspace_root import WORKSPACE_FILE
from lastro.lab.provenance.engine_files import original_programs
from lastro.lab.run.result import Verdict
from lastro.loop.checks.model import Check
from lastro.loop.checks.process import CheckRequest, measure_copy
from lastro.loop.checks.worsening import compare_checks, later_result
from lastro.loop.project_states import Checkout, ProjectState, why_copies_lack_the_remake
from lastro.loop.protected_files import copy_protected_files
from lastro.memory import project_copies


def fork_point(workspace: Workspace, revision: str) -> str:
    """The merge base of the revision and HEAD, or the revision itself if HEAD descends from it.

    Otherwise, what others have added to that branch since would look as if this work had removed it.
    """
    fork = project_copies.git(workspace.root, "merge-base", "--end-of-options", revision, "HEAD")
    return fork if fork and fork != project_copies.find_commit(workspace.root, revision) else revision


@contextmanager
def earlier_copy(workspace: Workspace, revision: str) -> Iterator[Checkout]:
    """A temporary checkout of the revision. Its `root` is where the workspace was then, even if it has moved since."""
    repository = project_copies.repository_of(workspace.root)
    if not repository:
        problem = "is not in a git repository, so there is no earlier revision; commit it, or leave out --since"
        raise BadInputError(problem, file=workspace.root)
    with tempfile.TemporaryDirectory(prefix="lastro-since-", ignore_cleanup_errors=True) as scratch:
        copy = Checkout(workspace.root, ProjectState(revision), Path(scratch).resolve() / "then")
        if not (copy.root / WORKSPACE_FILE).is_file():
            copy.root = _earlier_root(workspace, copy, repository) or copy.root
        yield copy


def _earlier_root(workspace: Workspace, copy: Checkout, repository: Path) -> Path | None:
    """The root of the earlier workspace that this one was moved or copied from, or None if this one is new."""
    folders = [path.parent for path in sorted(copy.folder.rglob(WORKSPACE_FILE))]
    gone = [each for each in folders if not (repository / each.relative_to(copy.folder) / WORKSPACE_FILE).is_file()]
    alike = [each for each in gone or folders if _has_same_original(each, workspace)]
    if len(candidates := alike or gone) > 1:
        names = abridge([each.relative_to(copy.folder).as_posix() for each in candidates])
        raise InconclusiveError(
            f"the workspace may have moved from any of {names}; move only one workspace in each commit"
        )
    return next(iter(candidates), None)


def _has_same_original(root: Path, workspace: Workspace) -> bool:
    try:
        earlier = workspace_at(root)
    except BadInputError:
        return False
    contents = [{(each.root / name).read_bytes() for name in original_programs(each)} for each in (earlier, workspace)]
    return bool(contents[0] & contents[1])


def may_hide_worsening(check: Check) -> bool:
    """Whether the check passes the gate with a difference that could grow unnoticed, such as an open gap."""
    is_open_gap = check.is_open and check.verdict == Verdict.FAIL
    return check.sort == "comparison" and not check.stops_the_gate and bool(is_open_gap or check.particulars.unpinned)


def fail_if_worse(earlier: Check, check: Check) -> Check:
    """The check, changed to a failure if it is worse than the earlier one."""
    worse = compare_checks(earlier, check).worse
    return replace(check, verdict=Verdict.FAIL, worse=worse) if worse else check


def compare_with_baseline(workspace: Workspace, copy: Checkout, checks: Sequence[Check]) -> list[Check]:
    """The checks, with those that are worse than in the copy changed to failures.

    The earlier remake is measured with the current scenarios and recordings, which overwrite those in the copy.
    """
    selected = [each for each in checks if may_hide_worsening(each)]
    if not (selected and (copy.root / WORKSPACE_FILE).is_file()):
        return list(checks)
    if problem := why_copies_lack_the_remake(workspace):
        return [_as_inconclusive(each, copy, problem) if each in selected else each for each in checks]
    copy_protected_files(workspace, copy)
    before = measure_copy(copy, CheckRequest(["comparison"], ids=[each.id for each in selected]))
    compared = {each.id: _compare_with_earlier(later_result(each, before), each, copy) for each in selected}
    return [compared.get(each.id, each) for each in checks]


def _compare_with_earlier(earlier: Check, check: Check, copy: Checkout) -> Check:
    """If the earlier remake could not even be started, the current one counts as better."""
    if earlier.verdict != Verdict.INCONCLUSIVE:
        return fail_if_worse(earlier, check)
    cause = earlier.details[0].splitlines()[0] if earlier.details else "it was not compared"
    return _as_inconclusive(check, copy, cause)


def _as_inconclusive(check: Check, copy: Checkout, cause: str) -> Check:
    details = [f"it could not be measured at {copy}, so its gap may have grown: {cause}", *check.details]
    return replace(check, verdict=Verdict.INCONCLUSIVE, details=details)
