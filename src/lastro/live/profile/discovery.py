"""Lists the available profiles, without reading any: the workspace's, then the installed ones."""

import itertools
import os
import re
import shutil
from pathlib import Path

from lastro.core.atomic import atomic_write
from lastro.core.errors import BadInputError
from lastro.core.names import find_name
from lastro.core.plugins import entry_points
from lastro.core.workspace_root import find_root

GROUP = "lastro.profiles"
FOLDER = "profiles"
DEBIAN_GAMES = "/usr/games"


def workspace_profiles() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_folder().glob("*.toml"))}


def installed_profile(name: str) -> Path:
    path: Path = entry_points(GROUP)[name].load()
    return path


def installed_names() -> list[str]:
    return sorted(entry_points(GROUP).names)


def profile_names() -> list[str]:
    return list(dict.fromkeys([*workspace_profiles(), *installed_names()]))


def is_program_path(given: str) -> bool:
    """Whether what was given to `live start` is a program. A misspelt profile must not start one that is on PATH."""
    if given.lower().endswith(".toml") or find_name(given, profile_names()):
        return False
    if "/" in given or "\\" in given or given.lower().endswith(".exe") or os.path.isfile(given):  # noqa: PTH113
        return True
    if found := shutil.which(given) or shutil.which(given, path=DEBIAN_GAMES):
        raise BadInputError(f"no profile is called {given!r}; to start the program, give its path: {found}")
    return False


def add_profile(name: str, text: str) -> Path:
    """Write a new profile into the workspace, with a number after its name if that is taken."""
    stem, taken = re.sub(r"[^\w-]+", "-", name).strip("-") or "program", {each.casefold() for each in profile_names()}
    names = (f"{stem}-{number}" if number > 1 else stem for number in itertools.count(1))
    path = _folder() / f"{next(each for each in names if each.casefold() not in taken)}.toml"
    with atomic_write(path) as file:
        file.write(text.encode())
    return path


def _folder() -> Path:
    return (find_root() or Path.cwd()) / FOLDER
