"""What an agent's client runs at the start of a session, and before the agent stops."""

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
from lastro.loop.baseline import held_against, may_hide_worsening
from lastro.loop.checks.model import Check, command
from lastro.loop.checks.process import Order, run_checks
from lastro.loop.checks.run_checks import GATE
from lastro.loop.checks.status_cache import (
    Stamps,
    changed_between,
    file_stamps,
    glance,
    stamp_after_measuring,
    stamp_of,
)
from lastro.loop.checks.worsening import movement
from lastro.loop.goalposts.comparison import in_settings
from lastro.loop.hooks.workspace import session_file
from lastro.loop.ranking import brief, brief_lines, rank
from lastro.loop.setup.instructions import rule_lines
from lastro.memory import project_copies
from lastro.memory.store import Knowledge

START_S, GOALPOSTS_S, STOP_S = 10, 8, 22
"""Starting Python and ending an engine come on top, and a hook must take under 30 s."""
BRIEF_TOKENS = 1_500
CHARACTERS_MAX = 9_500
"""Clients cut a hook's output at 10,000."""
SESSIONS_KEPT = 20
NOTHING_CHANGED = "Nothing has changed."
NO_COMMIT = "There is no commit, so edits to the scenarios, recordings and original were not checked."
NOTHING_UNCOMMITTED = "Lastro missed this session's start, and has not checked its commits; run `lastro check`."


@dataclass(frozen=True)
class Answer:
    may_stop: bool
    message: str
    is_news: bool = True
    """Whether the person should see it. A refusal goes to the agent in any case."""
    is_cut_short: bool = False


def start(workspace: Workspace, event: Mapping[str, Any]) -> str:
    """The brief. It also notes how things stood, so that a stop can tell what this session has done."""
    standing, file = glance(workspace, START_S), session_file(workspace.root, event)
    with suppress(OSError, BadInputError):
        if not (event.get("session_id") and "stamps" in _read_session(file)):
            checks = [each.to_json(with_particulars=True) for each in (*standing.checks, *_moved_already(workspace))]
            session: dict[str, Any] = {"commit": _head(workspace), "stamps": file_stamps(workspace), "checks": checks}
            if not session["commit"]:
                session["settings"] = workspace.settings.model_dump_json(exclude_unset=True, by_alias=True)
            _write_session(workspace, file, session)
        for old in sorted(file.parent.glob("*.json"), key=lambda path: path.stat().st_mtime)[:-SESSIONS_KEPT]:
            old.unlink()
    answer = brief(workspace, standing.checks, rank(workspace, standing.checks), BRIEF_TOKENS)
    lines = ["Lastro's brief. What to do next:", *brief_lines(answer), *filter(None, [standing.note])]
    return _cut([*lines, "Rules:", *rule_lines(Knowledge(workspace.root))])


def stop(workspace: Workspace, event: Mapping[str, Any]) -> Answer:
    """What was as bad when the session began does not hold the agent back. The same files are measured only once."""
    file = session_file(workspace.root, event)
    session, stamps = _read_session(file), file_stamps(workspace)
    last = session.get("last", {})
    earlier = Answer(**last["answer"]) if last.get("stamp") == stamp_of(stamps) else None
    # A second refusal in a row would keep the agent from ever handing the matter to its person.
    if event.get("stop_hook_active"):
        if earlier:
            return replace(earlier, may_stop=True, is_news=not earlier.may_stop)
        return Answer(True, "Lastro's gate refused the last stop, and has not run again since; run `lastro check`.")
    if earlier:
        return replace(earlier, may_stop=earlier.may_stop or earlier.is_cut_short, is_news=not earlier.may_stop)
    changed = _changed_files(workspace, session, stamps)
    if changed == []:
        is_known = "stamps" in session
        return Answer(True, NOTHING_CHANGED if is_known else NOTHING_UNCOMMITTED, is_news=not is_known)
    answer = _measure(workspace, session, changed)
    with suppress(OSError, BadInputError):
        last = {"stamp": stamp_after_measuring(workspace, stamps), "answer": vars(answer)}
        _write_session(workspace, file, session | {"last": last})
    return answer


def _measure(workspace: Workspace, session: Mapping[str, Any], changed: list[str] | None) -> Answer:
    """What the start had no time for is held against the session's first commit."""
    before = {each["id"]: Check.from_json(each) for each in session.get("checks", ())}
    order = Order(GATE, changed, since=session.get("commit") or _head(workspace), known=list(before), is_quick=True)
    measured, is_whole = run_checks(workspace.root, order, limit_s=STOP_S)
    checks = [
        held_against(before[each.id], each) if each.id in before and may_hide_worsening(each) else each
        for each in measured
    ]
    checks += _moved_without_a_commit(workspace, session)
    wrong = [each for each in checks if each.stops_the_gate]
    if new := [each for each in wrong if each.id not in before or movement(before[each.id], each).worse]:
        lines = [line for each in new for line in (*each.lines(), f"  measure: {each.command}")]
        return Answer(
            False, _cut(["Lastro's gate does not pass. Fix this, or tell the person why it must stay:", *lines])
        )
    if not is_whole:
        done = f"only {counted(len(measured), 'check')} fitted into {STOP_S} s"
        message = f"Lastro's gate ran out of time: {done}, so the change is not proved. Run `lastro check`."
        return Answer(False, message, is_cut_short=True)
    held = f"Lastro ran {counted(len(checks), 'affected check')}: {len(checks) - len(wrong):,} held"
    held += f", and {len(wrong):,} failed no worse than at the start." if wrong else "."
    return Answer(True, held if order.since else f"{held} {NO_COMMIT}")


def _moved_without_a_commit(workspace: Workspace, session: Mapping[str, Any]) -> list[Check]:
    """Where git holds no earlier state, the session has at least kept the settings."""
    if "settings" not in session:
        return []
    then = Workspace(workspace.root, Settings.model_validate_json(session["settings"]))
    moves = [what for _, what in in_settings(then, workspace)]
    check = Check("goalpost", WORKSPACE_FILE, Verdict.FAIL, command("check"), dict.fromkeys(moves, 1), moves)
    return [check] if moves else []


def _moved_already(workspace: Workspace) -> Sequence[Check]:
    """What the person has changed and not yet committed is not the agent's doing, nor for the agent to undo."""
    commit = _head(workspace)
    if commit and _uncommitted(workspace):
        with suppress(LastroError):
            return run_checks(workspace.root, Order([], since=commit), limit_s=GOALPOSTS_S)[0]
    return []


def _read_session(file: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError):
        return dict(json.loads(file.read_bytes()))
    return {}


def _write_session(workspace: Workspace, file: Path, session: dict[str, Any]) -> None:
    Knowledge(workspace.root).cache()  # It makes the folder, and has git ignore it.
    write_json(file, session)


def _head(workspace: Workspace) -> str | None:
    repository = project_copies.repository_of(workspace.root)
    return project_copies.git(repository, "rev-parse", "--verify", "--quiet", "HEAD") if repository else None


def _changed_files(workspace: Workspace, session: Mapping[str, Any], stamps: Stamps) -> list[str] | None:
    """Since the session began, or else since the last commit. None if that cannot be told."""
    if "stamps" in session:
        return None if runs_elsewhere(workspace) else changed_between(session["stamps"], stamps)
    if not _head(workspace):
        return None
    # Git cannot say whether a file that it ignores has changed.
    ignored = project_copies.ignored_files(workspace.root)
    return [*_uncommitted(workspace), *(name for name in stamps if matches_any(name, ignored))]


def _uncommitted(workspace: Workspace) -> list[str]:
    questions = (
        ("diff", "--name-only", "--no-renames", "--relative", "-z", "HEAD"),
        ("ls-files", "-z", "--others", "--exclude-standard"),
    )
    return [
        name for words in questions for name in (project_copies.git(workspace.root, *words) or "").split("\0") if name
    ]


def _cut(lines: Iterable[str]) -> str:
    text = "\n".join(lines)
    return text if len(text) <= CHARACTERS_MAX else f"{text[:CHARACTERS_MAX]}\n(The rest is left out.)"
