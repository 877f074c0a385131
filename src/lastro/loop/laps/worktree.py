"""The git worktree in which the agent works during one lap.

The user's branch, index and files are never touched, and nothing is merged or pushed.
"""

import os
import shutil
from pathlib import Path
from typing import Self

from lastro.memory.project_copies import ProjectCopy, git, git_or_raise

_FALLBACK_IDENTITY = ("-c", "user.name=Lastro", "-c", "user.email=lastro@localhost")
"""The committer, on a machine where git has no name or address configured."""


class Worktree(ProjectCopy):
    """A copy of the project that is a detached git worktree of `commit`. It exists within a `with` block."""

    def __init__(self, source: Path, folder: Path, commit: str) -> None:
        super().__init__(source, folder)
        self._base = commit

    def __enter__(self) -> Self:
        without_hooks = "-c", f"core.hooksPath={os.devnull}"
        git_or_raise(self.source_top, *without_hooks, "worktree", "add", "--detach", str(self.folder), self._base)
        try:
            # Looked up at once, because the agent may remove or replace the worktree's `.git` file.
            self._git_folder = git_or_raise(self.folder, "rev-parse", "--absolute-git-dir")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        if git(self.source_top, "worktree", "remove", "--force", "--force", str(self.folder)) is None:
            shutil.rmtree(self.folder, ignore_errors=True)
            git(self.source_top, "worktree", "prune")

    def commit_all(self, message: str) -> str | None:
        """Commits the files as they are on top of the base commit, whatever the agent did to HEAD.

        Returns the new commit, or None if no file has changed.
        """
        folder = self.folder
        where = f"--git-dir={self._git_folder}", f"--work-tree={folder}"
        index = folder.with_name(f"{folder.name}.index")
        git_or_raise(folder, *where, "read-tree", self._base, index=index)
        git_or_raise(folder, *where, "add", "--all", "--", ".", ":(exclude,glob)**/__pycache__/**", index=index)
        tree = git_or_raise(folder, *where, "write-tree", index=index)
        if tree == git_or_raise(folder, *where, "rev-parse", f"{self._base}^{{tree}}"):
            return None
        identity = () if git(folder, *where, "var", "GIT_COMMITTER_IDENT") else _FALLBACK_IDENTITY
        return git_or_raise(
            folder, *where, *identity, "commit-tree", "--no-gpg-sign", "-p", self._base, "-m", message, tree
        )
