"""A project's files, and copies of them as they are or were. Nothing here changes the user's tree or git's index."""

import os
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from lastro.core.errors import BadInputError
from lastro.core.names import quote
from lastro.core.workspace_root import WORKSPACE_FILE

_NOT_THE_PROJECTS = ("__pycache__", "node_modules")
_LEADS_BACK = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "CARGO_TARGET_DIR")
"""Variables that would send a command in a copy to the user's own tree, or two builds to one folder."""


def git(folder: Path, *arguments: str, index: Path | None = None) -> str | None:
    """What it prints, or None if it fails, as it does outside a repository."""
    environment = {**_own_environment(), "GIT_OPTIONAL_LOCKS": "0", **({"GIT_INDEX_FILE": str(index)} if index else {})}
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=folder, env=environment, capture_output=True, stdin=subprocess.DEVNULL
        )
    except OSError:
        return None
    return os.fsdecode(done.stdout).removesuffix("\n") if done.returncode == 0 else None


def repository_of(root: Path) -> Path | None:
    """The top of the repository that holds the project. One that ignores the project does not."""
    top = git(root, "rev-parse", "--show-toplevel")
    return Path(top).resolve() if top and git(root, "check-ignore", "-q", "./") is None else None


def project_files(root: Path) -> list[str]:
    """From the root: what git does not ignore, or without git, all but hidden folders and environments."""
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
    """What git ignores, from the root. A folder that it ignores whole is named once."""
    listed = git(root, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory") or ""
    return [name.rstrip("/") for name in listed.split("\0") if name]


def own_files(root: Path) -> list[str]:
    """The project's, less those of any workspace inside it, which has its own memory and its own yardsticks."""
    names = project_files(root)
    nested = tuple(name.removesuffix(WORKSPACE_FILE) for name in names if name.endswith(f"/{WORKSPACE_FILE}"))
    return [name for name in names if not name.startswith(nested)]


def copy_working_tree(root: Path, target: Path) -> None:
    """Tracked files get today's date, so that a build tool takes nothing that was built earlier for up to date."""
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
            raise BadInputError(f"cannot be copied ({error.strerror}); mend its rights", file=root / name) from None


def _copy_link(link: Path, copy: Path, root: Path, target: Path) -> None:
    """One that leads into the project leads into its copy."""
    end = link.resolve()
    copy.symlink_to(target / end.relative_to(root) if end.is_relative_to(root) else end, end.is_dir())


def put_file(copy: Path, path: Path, content: bytes) -> None:
    """Into a copy, and never through a link that leads out of it."""
    if not path.parent.resolve().is_relative_to(copy):
        raise BadInputError(f"{path.relative_to(copy)} lies behind a link out of the project; choose a path inside it")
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
            raise BadInputError(f"git cannot check out {commit}; see whether `git fsck` finds the repository whole")


def environment_in(copy: Path, original: Path, root: Path) -> dict[str, str]:
    """For a process in `root`, the project's folder in a copy, such that Python takes the project's code from there."""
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
    return {name: value for name, value in os.environ.items() if name not in _LEADS_BACK}


def _walk(root: Path) -> Iterator[str]:
    for parent, folders, names in os.walk(root):
        folders[:] = [
            name
            for name in folders
            if name[0] != "." and name not in _NOT_THE_PROJECTS and not Path(parent, name, "pyvenv.cfg").exists()
        ]
        paths = (Path(parent, name) for name in (*names, *folders))
        yield from (path.relative_to(root).as_posix() for path in paths if path.is_file() or path.is_symlink())
