"""A git worktree for one lap. The user's branch, index and files are never touched, and nothing is merged or pushed."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lastro.core.errors import EngineError
from lastro.memory import project_copies

_IDENTITY = ("-c", "user.name=Lastro", "-c", "user.email=lastro@localhost")
"""For a machine on which git has been given none."""


def must(folder: Path, *arguments: str, index: Path | None = None) -> str:
    printed = project_copies.git(folder, *arguments, index=index)
    if printed is None:
        raise EngineError(f"`git {' '.join(arguments)}` failed in {folder}; run it there to see why")
    return printed


@contextmanager
def worktree(repository: Path, commit: str, folder: Path) -> Iterator[Path]:
    """Gives git's own folder for it, which an agent that removes or replaces `.git` does not take along."""
    must(repository, "-c", f"core.hooksPath={os.devnull}", "worktree", "add", "--detach", str(folder), commit)
    try:
        yield Path(must(folder, "rev-parse", "--absolute-git-dir"))
    finally:
        if project_copies.git(repository, "worktree", "remove", "--force", "--force", str(folder)) is None:
            shutil.rmtree(folder, ignore_errors=True)
            project_copies.git(repository, "worktree", "prune")


def commit_all(git_folder: Path, folder: Path, parent: str, message: str) -> str | None:
    """One commit with the files as they are, whatever the agent did to HEAD. None if they are as in `parent`."""
    where = f"--git-dir={git_folder}", f"--work-tree={folder}"
    index = folder.with_name(f"{folder.name}.index")
    must(folder, *where, "read-tree", parent, index=index)
    must(folder, *where, "add", "--all", "--", ".", ":(exclude,glob)**/__pycache__/**", index=index)
    tree = must(folder, *where, "write-tree", index=index)
    if tree == must(folder, *where, "rev-parse", f"{parent}^{{tree}}"):
        return None
    identity = () if project_copies.git(folder, *where, "var", "GIT_COMMITTER_IDENT") else _IDENTITY
    return must(folder, *where, *identity, "commit-tree", "--no-gpg-sign", "-p", parent, "-m", message, tree)
