"""The workspace that is served, and the paths that a tool may be given in it."""

import os
from collections.abc import Iterator
from pathlib import Path

from lastro.core.errors import BadInputError
from lastro.core.names import quote
from lastro.core.places import WORKSPACE_FILE, find_root
from lastro.core.workspace import Settings, Workspace, read_workspace

PROJECT_VARIABLE = "CLAUDE_PROJECT_DIR"


def served_workspace() -> Workspace:
    """Read for each call, so that an edit of its file counts at once. A folder without one has the default settings."""
    folder = _real(os.environ.get(PROJECT_VARIABLE) or ".")
    if root := find_root() or find_root(folder):
        return read_workspace(_real(root))
    # Some clients start a server in the home folder or at the top, which nobody meant to hand over.
    if not folder.is_dir() or folder == folder.parent or _real(_expanded("~")).is_relative_to(folder):
        raise BadInputError(
            f"{folder} is not a project; start `lastro mcp` in a folder that `lastro init` has set up, "
            f"or name one in {PROJECT_VARIABLE}"
        )
    return Workspace(folder, Settings.model_validate({}))


class Bounds:
    """Its refusals are `ValueError`s, which pydantic ties to the argument."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.root = workspace, workspace.root
        self._folders = [self.root, *(_real(self.root / _expanded(each)) for each in workspace.settings.folders)]

    def admit(self, given: str) -> str:
        """The path as a command in the root is to be given it."""
        path = Path(_expanded(given))
        # After a link, `..` leads one way for the system and another for code that tidies a path's text.
        if ".." in path.parts:
            path = _real(self.root / path)
        self._check(self.root / path, quote(given))
        return str(path.relative_to(self.root) if path.is_relative_to(self.root) else path)

    def admit_tree(self, given: str) -> str:
        """As `admit`, for what is read or written below a folder too."""
        admitted = self.admit(given)
        for link in _links_below(self.root / admitted):
            self._check(link, f"the link {quote(self.workspace.name_of(link))}")
        return admitted

    def admit_name(self, name: str, folder: Path) -> str:
        """A name that may stand for one of the folder's files, which may be a link."""
        for file in folder.glob("*"):
            if name.casefold() in (file.stem.casefold(), file.name.casefold()) and file.is_symlink():
                self._check(file, f"the link {quote(self.workspace.name_of(file))}")
        return name

    def _check(self, path: Path, subject: str) -> None:
        real = _real(path)
        if not any(real.is_relative_to(folder) for folder in self._folders):
            raise ValueError(
                f"{subject} leads outside the workspace, {self.root}; use a path inside it, or ask the person to add "
                f"the folder to `folders` in {WORKSPACE_FILE}"
            )


def _links_below(top: Path) -> Iterator[Path]:
    """A link is followed only after it has been given out, so one that is refused is never searched."""
    waiting, seen = [top], set()
    while waiting:
        folder = waiting.pop()
        if (real := _real(folder)) in seen:
            continue
        seen.add(real)
        _, folders, files = next(os.walk(folder), ("", [], []))
        paths = [folder / name for name in (*folders, *files)]
        yield from filter(os.path.islink, paths)
        waiting += paths[: len(folders)]


def _real(path: Path | str) -> Path:
    """`Path.resolve` raises on a circle of links."""
    return Path(os.path.realpath(path))


def _expanded(name: str) -> str:
    return os.path.expanduser(name)  # noqa: PTH111 (Path's own raises for an unknown user)
