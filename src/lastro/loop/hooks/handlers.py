"""The start hook, which prints the brief, and the stop hook, which runs the gate on what the session changed."""

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from lastro.core.atomic import write_json
from lastro.core.errors import BadInputError, LastroError
from lastro.core.names import counted
from lastro.core.workspace import Settings, Workspace
from lastro.core.workspace_root import WORKSPACE_FILE
from lastro.lab.execution.project_stamps import runs_elsewhere
from lastro.lab.provenance.engine_files import matches_any
from lastro.lab.run.result import Verdict
from lastro.loop.baseline import fail_if_worse, may_hide_worsening
from lastro.loop.checks.model import Check, lastro_command
from lastro.loop.checks.process import CheckRequest, run_checks
from lastro.loop.checks.run_checks import GATE_SORTS
from lastro.loop.checks.status_cache import (
    Stamps,
    changed_between,
    file_stamps,
    measure_within,
    stamp_after_measuring,
    stamp_of,
)
from lastro.loop.checks.worsening import compare_checks
from lastro.loop.goalposts.detection import moves_in_settings
from lastro.loop.hooks.project_root import session_file
from lastro.loop.ranking import brief_lines, build_brief, rank_work
from lastro.loop.setup.instructions import rule_lines
from lastro.memory import project_copies
from lastro.memory.project_copies import head_commit
from lastro.memory.store import KnowledgeStore

START_S, GOALPOSTS_S, STOP_S = 10, 8, 22
"""Time limits. A hook must take under 30 s, including starting Python and stopping an engine."""
BRIEF_TOKENS = 1_500
CHARACTERS_MAX = 9_500
"""Clients cut a hook's output at 10,000."""
SESSIONS_KEPT = 20
NOTHING_CHANGED = "Nothing has changed."
NO_COMMIT = "There is no commit, so edits to the scenarios, recordings and original were not checked."
NOTHING_UNCOMMITTED = "Lastro missed this session's start, and has not checked its commits; run `lastro check`."


@dataclass(frozen=True)
class StopDecision:
    """The stop hook's decision, with its message."""

    may_stop: bool
    message: str
    is_news: bool = True
    """Whether to show the message to the user. A refusal goes to the agent in any case."""
    is_cut_short: bool = False


def start(workspace: Workspace, event: Mapping[str, Any]) -> str:
    """Returns the brief. It also saves the current results, so that the stop hook can tell what the session changed."""
    standing, file = measure_within(workspace, START_S), session_file(workspace.root, event)
    with suppress(OSError, BadInputError):
        if not (event.get("session_id") and "stamps" in _read_session(file)):
            checks = [each.to_json(with_particulars=True) for each in (*standing.checks, *_moved_already(workspace))]
            session: dict[str, Any] = {
                "commit": head_commit(workspace.root),
                "stamps": file_stamps(workspace),
                "checks": checks,
            }
            if not session["commit"]:
                session["settings"] = workspace.settings.model_dump_json(exclude_unset=True, by_alias=True)
            _write_session(workspace, file, session)
        for old in sorted(file.parent.glob("*.json"), key=lambda path: path.stat().st_mtime)[:-SESSIONS_KEPT]:
            old.unlink()
    answer = build_brief(
        workspace, standing.checks, rank_work(workspace, standing.checks), BRIEF_TOKENS, standing.fresh
    )
    lines = ["Lastro's brief. What to do next:", *brief_lines(answer), *filter(None, [standing.note])]
    return _truncate([*lines, "Rules:", *rule_lines(KnowledgeStore(workspace.root))])


def stop(workspace: Workspace, event: Mapping[str, Any]) -> StopDecision:
    """Decides whether the agent may stop. A failure that is no worse than at the session's start does not block it.

    The decision is cached until a file changes.
    """
    file = session_file(workspace.root, event)
    session, stamps = _read_session(file), file_stamps(workspace)
    last = session.get("last", {})
    earlier = StopDecision(**last["answer"]) if last.get("stamp") == stamp_of(stamps) else None
    # A second refusal in a row would keep the agent from ever handing the problem to the user.
    if event.get("stop_hook_active"):
        if earlier:
            return replace(earlier, may_stop=True, is_news=not earlier.may_stop)
        return StopDecision(
            True, "Lastro's gate refused the last stop, and has not run again since; run `lastro check`."
        )
    if earlier:
        return replace(earlier, may_stop=earlier.may_stop or earlier.is_cut_short, is_news=not earlier.may_stop)
    changed = _changed_files(workspace, session, stamps)
    if changed == []:
        is_known = "stamps" in session
        return StopDecision(True, NOTHING_CHANGED if is_known else NOTHING_UNCOMMITTED, is_news=not is_known)
    answer = _measure(workspace, session, changed)
    with suppress(OSError, BadInputError):
        last = {"stamp": stamp_after_measuring(workspace, stamps), "answer": vars(answer)}
        _write_session(workspace, file, session | {"last": last})
    return answer


def _measure(workspace: Workspace, session: Mapping[str, Any], changed: list[str] | None) -> StopDecision:
    """Checks that the start hook had no time for are compared with the commit at which the session began."""
    before = {each["id"]: Check.from_json(each) for each in session.get("checks", ())}
    order = CheckRequest(
        GATE_SORTS,
        changed,
        since=session.get("commit") or head_commit(workspace.root),
        known=list(before),
        is_quick=True,
    )
    measured, is_whole = run_checks(workspace.root, order, limit_s=STOP_S)
    checks = [
        fail_if_worse(before[each.id], each) if each.id in before and may_hide_worsening(each) else each
        for each in measured
    ]
    checks += _moved_without_a_commit(workspace, session)
    wrong = [each for each in checks if each.stops_the_gate]
    if new := [each for each in wrong if each.id not in before or compare_checks(before[each.id], each).worse]:
        lines = [line for each in new for line in (*each.lines(), f"  measure: {each.command}")]
        return StopDecision(
            False, _truncate(["Lastro's gate does not pass. Fix this, or tell the user why it must stay:", *lines])
        )
    if not is_whole:
        done = f"only {counted(len(measured), 'check')} finished in {STOP_S} s"
        message = f"Lastro's gate ran out of time: {done}, so the change is not proved. Run `lastro check`."
        return StopDecision(False, message, is_cut_short=True)
    summary = f"Lastro ran {counted(len(checks), 'affected check')}: {len(checks) - len(wrong):,} passed"
    summary += f", and {len(wrong):,} failed, but no worse than at the start." if wrong else "."
    return StopDecision(True, summary if order.since else f"{summary} {NO_COMMIT}")


def _moved_without_a_commit(workspace: Workspace, session: Mapping[str, Any]) -> list[Check]:
    """Without a commit, goalposts can only be checked against the settings that the start hook saved."""
    if "settings" not in session:
        return []
    then = Workspace(workspace.root, Settings.model_validate_json(session["settings"]))
    moves = [what for _, what in moves_in_settings(then, workspace)]
    check = Check("goalpost", WORKSPACE_FILE, Verdict.FAIL, lastro_command("check"), dict.fromkeys(moves, 1), moves)
    return [check] if moves else []


def _moved_already(workspace: Workspace) -> Sequence[Check]:
    """Goalposts that the user has moved and not yet committed. The agent is not blamed for those."""
    commit = head_commit(workspace.root)
    if commit and _uncommitted(workspace):
        with suppress(LastroError):
            return run_checks(workspace.root, CheckRequest([], since=commit), limit_s=GOALPOSTS_S)[0]
    return []


def _read_session(file: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError):
        return dict(json.loads(file.read_bytes()))
    return {}


def _write_session(workspace: Workspace, file: Path, session: dict[str, Any]) -> None:
    KnowledgeStore(workspace.root).cache()  # Creates the folder and its .gitignore.
    write_json(file, session)


def _changed_files(workspace: Workspace, session: Mapping[str, Any], stamps: Stamps) -> list[str] | None:
    """The files changed since the session began, or else since the last commit. None if that is unknown."""
    if "stamps" in session:
        return None if runs_elsewhere(workspace) else changed_between(session["stamps"], stamps)
    if not head_commit(workspace.root):
        return None
    # Git cannot say whether a file that it ignores has changed.
    ignored = project_copies.ignored_files(workspace.root)
    return [*_uncommitted(workspace), *(name for name in stamps if matches_any(name, ignored))]


def _uncommitted(workspace: Workspace) -> list[str]:
    commands = (
        ("diff", "--name-only", "--no-renames", "--relative", "-z", "HEAD"),
        ("ls-files", "-z", "--others", "--exclude-standard"),
    )
    return [
        name for words in commands for name in (project_copies.git(workspace.root, *words) or "").split("\0") if name
    ]


def _truncate(lines: Iterable[str]) -> str:
    text = "\n".join(lines)
    return text if len(text) <= CHARACTERS_MAX else f"{text[:CHARACTERS_MAX]}\n(The rest is left out.)"
