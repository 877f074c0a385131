"""Finds the workspace that a hook is about. A hook runs in the agent's current folder, which may be anywhere."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lastro.core.workspace_root import WORKSPACE_FILE, find_root
from lastro.memory import project_copies

SESSIONS = Path(".lastro", "sessions")


def find_hook_root(event: Mapping[str, Any]) -> Path | None:
    """The project that the client was started in, or its counterpart in the worktree that the agent has entered.

    Its workspace file may have been removed since the session began.
    """
    here = Path(event["cwd"] if isinstance(event.get("cwd"), str) and Path(event["cwd"]).is_dir() else Path.cwd())
    if named := os.environ.get("CLAUDE_PROJECT_DIR"):
        project = Path(named).absolute()
        if root := project if (project / SESSIONS).is_dir() else find_root(project):
            return _in_worktree(root, here) or root
    folders = [here, *here.parents]
    started = (
        folder for folder in reversed(folders) if event.get("session_id") and session_file(folder, event).is_file()
    )
    with_hooks = (
        each for each in folders if (each / ".codex/hooks.json").is_file() and (each / WORKSPACE_FILE).is_file()
    )
    return (
        next(started, None)
        or next(with_hooks, None)
        or find_root(here)
        or (here if (here / SESSIONS).is_dir() else None)
    )


def session_file(root: Path, event: Mapping[str, Any]) -> Path:
    name = hashlib.sha256(ascii(event.get("session_id")).encode()).hexdigest()[:16]
    return root / SESSIONS / f"{name}.json"


def _in_worktree(root: Path, here: Path) -> Path | None:
    """The same workspace, if `here` is in another worktree of its repository."""
    if here.resolve() == root.resolve():
        return None
    arguments = "rev-parse", "--path-format=absolute", "--git-common-dir", "--show-toplevel", "--show-prefix"
    ours, theirs = ((project_copies.git(folder, *arguments) or "").split("\n") for folder in (root, here))
    if len(ours) < 3 or len(theirs) < 3 or ours[0] != theirs[0] or ours[1] == theirs[1]:
        return None
    counterpart = Path(theirs[1], ours[2])
    return counterpart if (counterpart / WORKSPACE_FILE).is_file() else None
