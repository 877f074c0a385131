"""Lists a project's files, runs git, and makes scratch copies of the project at any revision.

Rule checks, fixes and laps all run in a `ProjectCopy`. Nothing here changes the user's files or git's index.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from lastro.core.errors import BadInputError, EngineError
from lastro.core.file_tree import VIRTUALENV_MARKER
from lastro.core.names import quote
from lastro.core.workspace_root import WORKSPACE_FILE

_REDIRECTING_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "CARGO_TARGET_DIR")
"""Variables that would send a command in a copy to the user's own tree, or two builds to one folder."""


class ProjectCopy:
    """A copy of a project in a scratch folder, in which a command can run without touching the user's files.

    If the project is part of a larger repository, all of the repository is copied into `folder`, and `root` is the
    project's folder inside it. The copy is empty until one of the `fill` methods is called.
    """

    def __init__(self, source: Path, folder: Path) -> None:
        """`source` is the root of the user's project. The copy is made inside `folder`."""
        self.source, self.repository = source, repository_of(source)
        self.source_top = self.repository or source.resolve()
        """The user's folder that corresponds to `folder`."""
        # A program may use the name of its folder.
        self.folder = folder / self.source_top.name
        self.root = self.folder / source.resolve().relative_to(self.source_top)

    def fill_from_working_tree(self) -> None:
        copy_working_tree(self.source_top, self.folder)

    def fill_from_revision(self, revision: str) -> str:
        """Returns the commit that the revision names."""
        if not self.repository:
            raise BadInputError(
                f"{self.source} is not in a git repository, so it has no earlier state; "
                "run `git init` and commit before you make the change, or measure a tuning value with --set"
            )
        commit = find_commit(self.repository, revision)
        copy_commit(self.repository, commit, self.folder)
        return commit

    def write_file(self, name: str, content: bytes) -> None:
        """`name` is a path from `root`."""
        put_file(self.folder, self.root / name, content)

    def link_library_folders(self) -> None:
        """Links in the Python environments and `node_modules` at the top of the project and of its repository."""
        for original, copied in {self.source: self.root, self.source_top: self.folder}.items():
            for path in filter(is_library_folder, original.iterdir()):
                with suppress(OSError):
                    (copied / path.name).symlink_to(path.resolve(), target_is_directory=path.is_dir())

    def environment(self) -> dict[str, str]:
        """The variables for a process that runs in `root` and must import the project's code from this copy."""
        return environment_in(self.folder, self.source_top, self.root)


def git(folder: Path, *arguments: str, index: Path | None = None) -> str | None:
    """Runs git and returns its output, or None if it fails, as it does outside a repository."""
    environment = {**_own_environment(), "GIT_OPTIONAL_LOCKS": "0", **({"GIT_INDEX_FILE": str(index)} if index else {})}
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=folder, env=environment, capture_output=True, stdin=subprocess.DEVNULL
        )
    except OSError:
        return None
    return os.fsdecode(done.stdout).removesuffix("\n") if done.returncode == 0 else None


def git_or_raise(folder: Path, *arguments: str, index: Path | None = None) -> str:
    printed = git(folder, *arguments, index=index)
    if printed is None:
        raise EngineError(f"`git {' '.join(arguments)}` failed in {folder}; run it there to see why")
    return printed


def head_commit(root: Path) -> str | None:
    """The commit that is checked out, or None if the project is in no repository or that has no commit."""
    return git(root, "rev-parse", "--verify", "--quiet", "HEAD") if repository_of(root) else None


def is_library_folder(path: Path) -> bool:
    """Whether it contains installed packages: a Python environment, or `node_modules`."""
    return path.name == "node_modules" or (path / VIRTUALENV_MARKER).is_file()


def repository_of(root: Path) -> Path | None:
    """The top folder of the project's repository, or None if there is none or it ignores the project."""
    top = git(root, "rev-parse", "--show-toplevel")
    return Path(top).resolve() if top and git(root, "check-ignore", "-q", "./") is None else None


def project_files(root: Path) -> list[str]:
    """Paths from the root of the files that git does not ignore. Without git, all but hidden and library folders."""
    listed = git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard") if repository_of(root) else None
    if listed is None:
        return sorted(_walk(root))
    names = []
    for name in sorted(set(filter(None, listed.split("\0")))):
        if (root / name).is_file() or (root / name).is_symlink():
            names.append(name)
        elif (root / name / ".git").exists():
            names += [f"{name.rstrip('/')}/{inner}" for inner in project_files(root / name)]
    return names


def ignored_files(root: Path) -> list[str]:
    """Paths from the root of what git ignores. A folder that is ignored as a whole is listed once."""
    listed = git(root, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory") or ""
    return [name.rstrip("/") for name in listed.split("\0") if name]


def own_files(root: Path) -> list[str]:
    """The project's files without those of nested workspaces, which have their own memory and protected files."""
    names = project_files(root)
    nested = tuple(name.removesuffix(WORKSPACE_FILE) for name in names if name.endswith(f"/{WORKSPACE_FILE}"))
    return [name for name in names if not name.startswith(nested)]


def copy_working_tree(root: Path, target: Path) -> None:
    """Tracked files get the current time, so that a build tool does not take older build output for up to date."""
    tracked = set((git(root, "ls-files", "-z") or "").split("\0"))
    target.mkdir(parents=True, exist_ok=True)
    for name in project_files(root):
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        try:
            if (root / name).is_symlink():
                _copy_link(root / name, target / name, root, target)
            else:
                (shutil.copy if name in tracked else shutil.copy2)(root / name, target / name)
        except OSError as error:
            raise BadInputError(
                f"cannot be copied ({error.strerror}); check its permissions", file=root / name
            ) from None


def _copy_link(link: Path, copy: Path, root: Path, target: Path) -> None:
    """A link into the project becomes a link into the copy."""
    end = link.resolve()
    copy.symlink_to(target / end.relative_to(root) if end.is_relative_to(root) else end, end.is_dir())


def put_file(copy: Path, path: Path, content: bytes) -> None:
    """Writes a file in a copy, and refuses to follow a link out of it."""
    if not path.parent.resolve().is_relative_to(copy):
        raise BadInputError(
            f"{path.relative_to(copy)} is behind a link that leads out of the project; choose a path inside it"
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.write_bytes(content)


def find_commit(repository: Path, revision: str) -> str:
    commit = git(repository, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
    if not commit:
        raise BadInputError(
            f"{quote(revision)} is not a revision here; name a commit, a branch, or . for the working tree"
        )
    return commit


def copy_commit(repository: Path, commit: str, target: Path) -> None:
    target.mkdir(parents=True)
    index = target.with_name(f"{target.name}.index")
    for step in (("read-tree", commit), ("checkout-index", "--all", f"--prefix={target.as_posix()}/")):
        if git(repository, *step, index=index) is None:
            raise BadInputError(f"git cannot check out {commit}; run `git fsck` to check the repository")


def environment_in(copy: Path, original: Path, root: Path) -> dict[str, str]:
    """The variables for a process in `root`, the project's folder in a copy, so that Python imports from the copy."""
    environments = {Path(sys.prefix).resolve(), Path(sys.base_prefix).resolve()}
    entries = [Path(entry).resolve() for entry in sys.path if entry]
    own = [
        entry for entry in entries if entry.is_relative_to(original) and not environments.intersection(entry.parents)
    ]
    folders = [*(copy / entry.relative_to(original) for entry in own), root / "src"]
    paths = {
        "PYTHONPATH": [*dict.fromkeys(str(each) for each in folders if each.is_dir()), os.environ.get("PYTHONPATH")],
        "PATH": [sysconfig.get_path("scripts"), os.environ.get("PATH")],
    }
    return {
        **_own_environment(),
        **{name: os.pathsep.join(filter(None, each)) for name, each in paths.items()},
        "PWD": str(root),
    }


def _own_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _REDIRECTING_VARIABLES}


def _walk(root: Path) -> Iterator[str]:
    for parent, folders, names in os.walk(root):
        folders[:] = [
            name
            for name in folders
            if name[0] != "." and name != "__pycache__" and not is_library_folder(Path(parent, name))
        ]
        paths = (Path(parent, name) for name in (*names, *folders))
        yield from (path.relative_to(root).as_posix() for path in paths if path.is_file() or path.is_symlink())
