"""Detects which of the user's files a run looks for, of those that its private folder lacks.

Each such file or folder in the home folder, or beside the workspace, gets a broken symbolic link in its place. Opening
it fails as if nothing were there, but Linux updates the link's access time, whatever the program's language.
"""

import os
import posixpath
import re
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from lastro.core.file_tree import METADATA_FOLDERS, TOOL_CACHE_NAMES
from lastro.lab.plain_programs.folder_contents import LISTS_FOLDERS, WORK
from lastro.lab.plain_programs.run_folder import HOME, XDG_FOLDERS, RunFolder

LINKS_PER_FOLDER_MAX = 200
_NOT_WATCHED = METADATA_FOLDERS | TOOL_CACHE_NAMES | {".cache"}
_NAMED_OUTSIDE = re.compile(rb"(?:\.\.|~|HOME\}?)\"?/([\w.-]{1,200})")


@dataclass
class Lookups:
    """What a run did with the links. Names start with `~/`, or are from the workspace's root."""

    found: dict[str, Path] = field(default_factory=dict)
    """The user's file or folder for each link that it followed or changed."""
    listed: list[str] = field(default_factory=list)
    """The folders with links that it listed."""


class LookupWatch:
    """The links in one run's folder. `unwatched` are names that get none, and `code` is the program's."""

    def __init__(self, folder: RunFolder, code: bytes, unwatched: Collection[str], *, has_own_home: bool) -> None:
        self._folder, self._code, self._unwatched, self._has_own_home = folder, code, unwatched, has_own_home
        self._links: dict[str, Path] = {}
        """By key, the user's file for which a link stands."""

    def start(self) -> None:
        """Adds the links to a folder that has been filled."""
        top, contents = self._folder.top, self._folder.contents
        if not (sys.platform == "linux" and self._folder.tracks_reads):
            return
        root = contents.root.resolve()
        missing = list(self._missing(WORK, (root, *root.parents)[contents.inside.count("/")]))
        missing += self._missing(HOME, Path.home()) if self._has_own_home else ()
        # A program that lists the workspace names `.git` in order to skip it.
        if re.search(rb"\.git\b", self._code) and not re.search(LISTS_FOLDERS, self._code) and (root / ".git").exists():
            missing += self._missing_at(contents.key(".git"), root / ".git")
        for key, real in missing:
            if self._folder.display_name(key) not in self._unwatched:
                # On ext4, a target of 60 bytes or more takes a block of its own, which is slow to free.
                (top / key).symlink_to("../" * key.count("/") + "absent/absent")
                os.utime(top / key, ns=(0, 0), follow_symlinks=False)
                self._links[key] = real

    def finish(self) -> Lookups:
        """Removes the links."""
        top, name_of, lookups = self._folder.top, self._folder.display_name, Lookups()
        # A tool such as `find` follows no link that it is given.
        named = set(map(os.fsdecode, _NAMED_OUTSIDE.findall(self._code))) if self._links else set()
        for key, real in self._links.items():
            is_used = True
            with suppress(OSError):
                status = (top / key).lstat()
                if status.st_mtime_ns == 0 and (top / key).is_symlink():
                    is_used = bool(status.st_atime_ns) or (real.name in named and real.is_dir())
                    (top / key).unlink()
            if is_used:
                lookups.found[name_of(key)] = real
        for key in sorted(set(map(posixpath.dirname, self._links))):
            with suppress(OSError):
                lookups.listed += [name_of(f"{key}/").rstrip("/") or "."] * bool((top / key).stat().st_atime_ns)
        return lookups

    def _missing(self, key: str, real: Path) -> Iterator[tuple[str, Path]]:
        """The key and the real path of each entry that this folder of the copy lacks."""
        names: list[str] = []
        with suppress(OSError):
            names = sorted({each.name for each in real.iterdir()} - _NOT_WATCHED)
        if len(names) > LINKS_PER_FOLDER_MAX:
            words = {
                *re.findall(r"[\w.-]+", self._code.decode(errors="replace")),
                *self._folder.contents.inside.split("/"),
            }
            names = sorted(names, key=lambda name: name not in words)[:LINKS_PER_FOLDER_MAX]
        for name in (name for name in names if f"{key}/{name}" != self._folder.contents.inside):
            yield from self._missing_at(f"{key}/{name}", real / name)

    def _missing_at(self, key: str, real: Path) -> Iterator[tuple[str, Path]]:
        copy = self._folder.top / key
        if not os.path.lexists(copy):
            yield key, real
        elif copy.is_dir() and not copy.is_symlink():
            moved = (os.environ.get(name) for name, folder in XDG_FOLDERS.items() if folder == key)
            yield from self._missing(key, Path(next(moved, None) or real))
