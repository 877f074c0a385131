"""The folder, names and listing of the window's saved games."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path

from platformdirs import user_data_path

SUFFIX = ".epochal"
AUTOSAVE = "Autosave"
NAME_LENGTH_MAX = 40
_FORBIDDEN = re.compile(r'[<>:"/\\|?*\x00-\x1f]')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)


@dataclass(frozen=True)
class SaveFile:
    """A saved game on disk, and the time when it was written."""

    path: Path
    saved: datetime


def saves_folder() -> Path:
    return Path(os.environ.get("EPOCHAL_SAVES") or user_data_path("epochal", appauthor=False) / "saves")


def save_path(folder: Path, name: str, suffix: str = SUFFIX) -> Path:
    return folder / (name.strip() + suffix)


def unused_path(folder: Path, name: str, suffix: str = SUFFIX) -> Path:
    names = (name if number == 1 else f"{name} ({number})" for number in count(1))
    return next(path for path in (save_path(folder, each, suffix) for each in names) if not os.path.lexists(path))


def name_error(name: str) -> str | None:
    """Returns why a save cannot have this name, or None.

    The rules are the same on every system, so saves are portable.
    """
    name = name.strip()
    if not name:
        return "Type a name"
    if forbidden := _FORBIDDEN.search(name):
        return f"A name cannot contain {forbidden.group()!r}"
    if name.startswith("."):
        return "A name cannot start with a dot"
    return "That name is reserved on Windows; choose another" if _WINDOWS_DEVICE.match(name) else None


def list_saves(folder: Path) -> list[SaveFile]:
    """Returns the saves in a folder, newest first."""
    files = []
    for path in folder.glob(f"[!.]*{SUFFIX}"):
        with suppress(OSError):
            if path.is_file():
                files.append(SaveFile(path, datetime.fromtimestamp(path.stat().st_mtime)))
    return sorted(files, key=lambda each: (each.saved, each.path), reverse=True)
