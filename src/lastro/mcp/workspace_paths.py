"""Finds the workspace that the server works in, and confines the paths in a tool's arguments to it."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from lastro.core.errors import BadInputError
from lastro.core.names import abridge, quote
from lastro.core.workspace import Settings, Workspace, read_workspace
from lastro.core.workspace_root import WORKSPACE_FILE, find_root
from lastro.memory import project_copies

PROJECT_VARIABLE = "CLAUDE_PROJECT_DIR"


def served_workspace() -> Workspace:
    """The workspace is read for each call, so an edit of its file counts at once.

    A folder without that file has the default settings.
    """
    folder = _real(os.environ.get(PROJECT_VARIABLE) or ".")
    if root := find_root() or find_root(folder):
        return read_workspace(_real(root))
    # Some clients start a server in the home folder or the root folder, which nobody means to give an agent.
    if not folder.is_dir() or folder == folder.parent or _real(_expanded("~")).is_relative_to(folder):
        raise BadInputError(
            f"{folder} is not a project; start `lastro mcp` in a folder that `lastro init` has set up, "
            f"or name one in {PROJECT_VARIABLE}"
        )
    return Workspace(folder, Settings.model_validate({}))


def worktrees_of(root: Path) -> list[Path]:
    """The top folders of the git worktrees of the repository that contains this folder, deepest first."""
    listed = project_copies.git(root, "worktree", "list", "--porcelain") or ""
    tops = (_real(line.removeprefix("worktree ")) for line in listed.split("\n") if line.startswith("worktree "))
    return sorted((top for top in tops if (top / ".git").exists()), key=lambda top: -len(top.parts))


def choose_workspace(served: Workspace, given: object, worktrees: Sequence[Path]) -> Workspace:
    """The served workspace, or the same one in the worktree that contains the folder `given`.

    A client neither restarts nor tells its server when the agent moves to another worktree.
    """
    if given in (None, ""):
        return served
    if not isinstance(given, str) or "\0" in given:
        raise BadInputError(f"expected a folder, but found {quote(given)}", ("workspace",))
    folder = _real(served.root / _expanded(given))
    home, top = _worktree_around(served.root, worktrees), _worktree_around(folder, worktrees)
    root = top / served.root.relative_to(home) if home and top else served.root
    is_inside = folder.is_relative_to(root) and _is_folder(folder) and find_root(folder) in (root, None)
    if not (is_inside or (home and folder == top)):
        problem = f"{quote(given)} is not this workspace in a git worktree of its repository"
        raise BadInputError(f"{problem}; choose from {abridge(worktrees or [served.root])}", ("workspace",))
    if root == served.root:
        return served
    if _real(root) != root or not (root / WORKSPACE_FILE).is_file():
        raise BadInputError(f"{root} has no {WORKSPACE_FILE}; commit it, and check it out there", ("workspace",))
    return read_workspace(root)


def _worktree_around(path: Path, worktrees: Sequence[Path]) -> Path | None:
    return next((top for top in worktrees if path.is_relative_to(top)), None)


class PathGuard:
    """Refuses a path that leads outside the workspace and its declared `folders`, or into another git worktree.

    It raises `ValueError`, so that pydantic names the argument.
    """

    def __init__(self, workspace: Workspace, worktrees: Sequence[Path] = ()) -> None:
        self.other_worktrees = [top for top in worktrees if top != _worktree_around(workspace.root, worktrees)]
        self.workspace, self.root = workspace, workspace.root
        self._folders = [self.root, *(_real(self.root / _expanded(each)) for each in workspace.settings.folders)]

    def validate_path(self, given: str) -> str:
        """Returns the path as it is to be passed to a command that runs in the root."""
        path = Path(_expanded(given))
        # After a link, `..` means one folder to the system, and another to code that normalises the path as text.
        if ".." in path.parts:
            path = _real(self.root / path)
        self._check(self.root / path, quote(given))
        return str(path.relative_to(self.root) if path.is_relative_to(self.root) else path)

    def validate_tree(self, given: str) -> str:
        """As `validate_path`, and also checks every link below a folder."""
        validated = self.validate_path(given)
        for link in _links_below(self.root / validated):
            self._check(link, f"the link {quote(self.workspace.name_of(link))}")
        return validated

    def validate_name(self, name: str, folder: Path) -> str:
        """For a name that may stand for one of the folder's files, since that file may be a link."""
        for file in folder.glob("*"):
            if name.casefold() in (file.stem.casefold(), file.name.casefold()) and file.is_symlink():
                self._check(file, f"the link {quote(self.workspace.name_of(file))}")
        return name

    def _check(self, path: Path, subject: str) -> None:
        real = _real(path)
        inner = _worktree_around(real, [top for top in self.other_worktrees if top.is_relative_to(self.root)])
        if inner and not any(real.is_relative_to(folder) for folder in self._folders[1:]):
            raise ValueError(
                f"{subject} is in another git worktree, but the engines of {self.root} would run; "
                f"pass {str(inner)!r} as `workspace`, and paths from there"
            )
        if not any(real.is_relative_to(folder) for folder in self._folders):
            raise ValueError(
                f"{subject} leads outside the workspace, {self.root}; use a path inside it, or ask the person to add "
                f"the folder to `folders` in {WORKSPACE_FILE}"
            )


def _links_below(top: Path) -> Iterator[Path]:
    """A link is followed only after it has been yielded, so one that is refused is never searched."""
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
    """`Path.resolve` raises on a loop of symbolic links."""
    return Path(os.path.realpath(path))


def _is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112 (Path's own raises for a name that is too long)


def _expanded(name: str) -> str:
    return os.path.expanduser(name)  # noqa: PTH111 (Path's own raises for an unknown user)
