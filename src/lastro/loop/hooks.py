"""What an agent's client runs at the start of a session, and before the agent stops."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from lastro.core.atomic import write_json
from lastro.core.errors import BadInputError, EngineError
from lastro.core.names import counted
from lastro.core.workspace import Workspace
from lastro.loop.checks import Check, change
from lastro.loop.ranking import brief, brief_lines, rank
from lastro.loop.setup.instructions import rule_lines
from lastro.loop.standing import file_stamps, glance, measure_within
from lastro.loop.surveying import GATE
from lastro.memory import trees
from lastro.memory.store import Knowledge

START_S, GOALPOSTS_S, STOP_S = 10, 8, 22
"""Starting Python and ending an engine come on top, and a hook must take under 30 s."""
BRIEF_TOKENS = 1_500
CHARACTERS_MAX = 9_500
"""Clients cut a hook's output at 10,000."""
SESSIONS_KEPT = 20


def start(workspace: Workspace, event: Mapping[str, Any]) -> str:
    """The brief. It also notes how things stood, so that a stop can tell what this session has done."""
    standing, file = glance(workspace, START_S), _session_file(workspace, event)
    with suppress(OSError, BadInputError):
        if not (event.get("session_id") and file.exists()):
            wrong = [each.to_json() for each in (*standing.checks, *_moved_already(workspace)) if each.is_wrong]
            write_json(file, {"commit": _head(workspace), "stamps": file_stamps(workspace.root), "wrong": wrong})
        for old in sorted(file.parent.glob("*.json"), key=lambda path: path.stat().st_mtime)[:-SESSIONS_KEPT]:
            old.unlink()
    answer = brief(workspace, standing.checks, rank(workspace, standing.checks), BRIEF_TOKENS)
    lines = ["Lastro's brief. What to do next:", *brief_lines(answer), *filter(None, [standing.note])]
    return _cut([*lines, "Rules:", *rule_lines(Knowledge(workspace.root))])


def stop(workspace: Workspace, event: Mapping[str, Any]) -> tuple[bool, str]:
    """Whether the agent may stop, and what to tell it. What was as bad when the session began does not hold it back."""
    session = _read_session(workspace, event)
    changed = _changed_files(workspace, session)
    if changed == []:
        return True, "Nothing has changed."
    order = {"sorts": GATE, "changed": changed, "since": session.get("commit") or _head(workspace)}
    standing = measure_within(workspace, STOP_S, order)
    earlier = {each["id"]: Check.from_json(each) for each in session.get("wrong", ())}
    wrong = [each for each in standing.checks if each.stops_the_gate]
    new = [each for each in wrong if each.id not in earlier or _is_worse(earlier[each.id], each)]
    if not new:
        held = f"Ran {counted(len(standing.checks), 'affected check')}: {len(standing.checks) - len(wrong):,} held"
        held += f", and {len(wrong):,} failed no worse than at the start." if wrong else "."
        return True, " ".join(filter(None, (held, standing.note)))
    lines = [line for each in new for line in (*each.lines(), f"  measure: {each.command}")]
    return False, _cut(["Lastro's gate does not pass. Mend this, or tell the person why it must stay:", *lines])


def _moved_already(workspace: Workspace) -> Sequence[Check]:
    """What the person has changed and not yet committed is not the agent's doing, nor for the agent to undo."""
    if not _changed_files(workspace, {}):
        return []
    with suppress(EngineError):
        return measure_within(workspace, GOALPOSTS_S, {"sorts": [], "since": _head(workspace)}).checks
    return []


def _is_worse(earlier: Check, now: Check) -> bool:
    """A goalpost that moves further has another description, and no other size."""
    return bool(now.gaps.keys() - earlier.gaps.keys()) if now.sort == "goalpost" else change(earlier, now) > 0


def _session_file(workspace: Workspace, event: Mapping[str, Any]) -> Path:
    name = hashlib.sha256(ascii(event.get("session_id")).encode()).hexdigest()[:16]
    return Knowledge(workspace.root).cache() / "sessions" / f"{name}.json"


def _read_session(workspace: Workspace, event: Mapping[str, Any]) -> dict[str, Any]:
    with suppress(OSError, ValueError):
        return dict(json.loads(_session_file(workspace, event).read_bytes()))
    return {}


def _head(workspace: Workspace) -> str | None:
    repository = trees.repository_of(workspace.root)
    return trees.git(repository, "rev-parse", "--verify", "--quiet", "HEAD") if repository else None


def _changed_files(workspace: Workspace, session: Mapping[str, Any]) -> list[str] | None:
    """Since the session began, or else since the last commit. None if that cannot be told."""
    if "stamps" in session:
        return sorted({name for name, _ in file_stamps(workspace.root).items() ^ session["stamps"].items()})
    if not _head(workspace):
        return None
    questions = (
        ("diff", "--name-only", "--no-renames", "--relative", "-z", "HEAD"),
        ("ls-files", "-z", "--others", "--exclude-standard"),
    )
    return [name for words in questions for name in (trees.git(workspace.root, *words) or "").split("\0") if name]


def _cut(lines: Iterable[str]) -> str:
    text = "\n".join(lines)
    return text if len(text) <= CHARACTERS_MAX else f"{text[:CHARACTERS_MAX]}\n(The rest is left out.)"
