"""Detects changes to files outside a run's private folder, as far as a command or a program's code names them."""

import os
import re
import stat
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from lastro.core.workspace import Workspace
from lastro.lab.provenance.engine_files import expand_command_words, files_mentioned_in

WATCHED_FILES_MAX = 1_000
SCRIPT_BYTES_MAX = 2**18
_FULL_PATH = re.compile(rb"/(?<![\w./~})*-]/)[\w.-]{1,200}(?:/[\w.-]{1,200}){1,30}")


def stamps_elsewhere(workspace: Workspace, words: Sequence[str]) -> dict[Path, tuple[int, int] | None]:
    """The stamps of the files that the command names by an absolute path outside the workspace.

    These are not copied. Of a folder that has few files, each counts.
    """
    stamps: dict[Path, tuple[int, int] | None] = {}
    for path in (Path(word) for word in expand_command_words(words)):
        if path.is_absolute() and not workspace.lies_in(path, ["."]) and not _is_special(path):
            stamps[path] = None
            with suppress(OSError):
                inner = list(islice(path.iterdir(), WATCHED_FILES_MAX)) if _is_private_folder(path) else []
                for each in (each for each in (path, *inner) if each.is_file() and len(inner) < WATCHED_FILES_MAX):
                    stamps[each] = each.stat().st_size, each.stat().st_mtime_ns
    return stamps


def changed_since(workspace: Workspace, code: bytes, started_ns: int) -> list[str]:
    """The files that have changed, of those that the code names by a full path or by a link in the workspace.

    One that the workspace has is named from its root.
    """
    root = workspace.root
    inside = re.findall(re.escape(os.fsencode(root)) + rb"/([\w./-]{1,500})", code)
    mentioned = files_mentioned_in(workspace, code[:SCRIPT_BYTES_MAX])
    links = [name for name in mentioned if (root / name).is_symlink()]
    outside = [each for each in map(os.fsdecode, _FULL_PATH.findall(code)) if not Path(each).is_relative_to(root)]
    changed = []
    for name in list(dict.fromkeys([*map(os.fsdecode, inside), *links, *outside]))[:WATCHED_FILES_MAX]:
        with suppress(OSError):
            status = (root / name).stat()
            if stat.S_ISREG(status.st_mode) and status.st_ctime_ns >= started_ns and not _is_special(root / name):
                changed.append(name)
    return sorted(changed)


def _is_special(path: Path) -> bool:
    return path.parts[1:2] in (("dev",), ("proc",), ("sys",)) and not path.is_relative_to("/dev/shm")


def _is_private_folder(path: Path) -> bool:
    """Other programs write into the home folder and those that all users share."""
    return path.is_dir() and path != Path.home() and not path.stat().st_mode & stat.S_ISVTX
