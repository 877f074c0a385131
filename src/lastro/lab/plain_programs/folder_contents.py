"""Lists the files that are copied into a plain program's private run folder."""

import os
import posixpath
import re
import stat
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from platformdirs import user_cache_path

from lastro.core.errors import BadInputError
from lastro.core.file_tree import VIRTUALENV_MARKER, is_existing_file, stamp_of, walk
from lastro.core.workspace import Workspace
from lastro.lab.plain_programs.stamp_index import StampIndex
from lastro.lab.provenance.engine_files import matches_any
from lastro.lab.trace.file import TRACE_FILE, is_trace

ENTRIES_MAX = 500_000
WORK = "work"
"""The folder that has the workspace's copy, and the copies of the folders around it."""
NAMED_FOLDERS = 3
"""How many folders keep their real names, from the workspace upwards."""
LISTS_FOLDERS = rb"find |walk|Walk|glob|Glob|listdir|scandir|readdir|read_dir|ReadDir|iterdir|rm -|rmtree|grep -"


@dataclass(frozen=True)
class FolderContents:
    """The files that a run folder starts with.

    A key is a path from the folder's top, and a name is one from the workspace's root.
    """

    root: Path
    inside: str
    """The path of the workspace's copy."""
    stamps: StampIndex
    environments: Sequence[str]
    """The names of the virtual environments that are not copied. The program uses them where they are."""
    followed_links: Sequence[str]
    """The names of the links out of the workspace, whose targets are copied in their place."""

    def key(self, name: str) -> str:
        return posixpath.normpath(f"{self.inside}/{name}")

    def has(self, name: str) -> bool:
        return self.key(name) in self.stamps

    def limited_to(self, names: Collection[str]) -> "FolderContents":
        stamps = StampIndex()
        stamps.update({key: self.stamps[key] for key in map(self.key, names) if key in self.stamps})
        return replace(self, stamps=stamps)

    def links(self) -> list[str]:
        """The names of the symbolic links."""
        return [self.name(key) for key, stamp in self.stamps.items() if stat.S_ISLNK(stamp[0])]

    def name(self, key: str) -> str:
        """The name of the file with this key."""
        return (
            key.removeprefix(f"{self.inside}/")
            if key.startswith(f"{self.inside}/")
            else posixpath.relpath(key, self.inside)
        )


def list_contents(
    workspace: Workspace,
    *,
    withheld: Collection[str],
    excluded: Sequence[str],
    used: Sequence[str],
    outside: Sequence[str],
    mentions: bytes,
    others_mention: Callable[[], bytes],
) -> FolderContents:
    """Lists the workspace's files for one run.

    Traces are left out, except those in `used`. A virtual environment is copied only if its name is in `mentions`,
    or is a word of `others_mention`: the code of a counterpart, which may skip what this program lists.
    """
    root, depth = workspace.root, max((name.split("/").count("..") for name in outside), default=0)
    inside = "/".join([WORK, *root.resolve().parts[1:][-max(depth, NAMED_FOLDERS) :]])
    recordings = {
        workspace.name_of(Path(each.recordings)) for each in workspace.settings.comparisons if each.recordings
    }
    cache, start = workspace.name_of(cache_folder()) if cache_folder().is_relative_to(root) else None, len(inside) + 1
    environments: list[str] = []
    followed: list[str] = []

    def is_named(folder: str) -> bool:
        word = os.fsencode(folder)
        # A counterpart that only starts the environment's own interpreter says nothing about listing it.
        pattern = rb"(?<![\w.-])(?<!bin/)%s(?![\w.-]|/bin/|/Scripts/)" % re.escape(word)
        return word in mentions or bool(re.search(pattern, others_mention()))

    def skip(key: str) -> bool:
        name = key[start:]
        if name == cache or matches_any(name, excluded):
            return True
        if is_existing_file(f"{root}/{name}/{VIRTUALENV_MARKER}") and not is_named(name.rpartition("/")[2]):
            environments.append(name)
            return True
        return False

    stamps, count = StampIndex(), 0
    for folder, entries in walk(root, f"{inside}/", skip=skip, on_follow=lambda key: followed.append(key[start:])):
        kept = [name for name in entries if not matches_any(folder[start:] + name, excluded)] if excluded else None
        stamps.add_folder(folder, entries if kept is None else {name: entries[name] for name in kept})
        if (count := count + len(entries)) > ENTRIES_MAX:
            raise too_large_error(f"more than {ENTRIES_MAX:,} files")
    contents = FolderContents(root, inside, stamps, environments, sorted(followed))
    for name in outside:
        stamps[contents.key(name)] = stamp_of((root / name).stat())
    _drop_traces(contents, used, recordings)
    for name in withheld:
        stamps.pop(contents.key(name), None)
    return contents


def _drop_traces(contents: FolderContents, used: Sequence[str], recordings: Collection[str]) -> None:
    """Leaves out recordings and earlier runs, wherever they are, and the folders that contain nothing else."""
    stamps, emptied = contents.stamps, {contents.key(name) for name in recordings}
    for key in stamps.named(TRACE_FILE):
        if not matches_any(contents.name(key), used) and is_trace(contents.root / contents.name(key)):
            folder = posixpath.dirname(key)
            del stamps[key]
            stamps.pop(f"{folder}/result.json", None)
            while folder.startswith(f"{contents.inside}/"):
                emptied.add(folder)
                folder = posixpath.dirname(folder)
    for folder in sorted(emptied, reverse=True):
        if stamps.is_empty(folder):
            stamps.pop(folder, None)


def cache_folder() -> Path:
    """Where large run folders are kept between runs."""
    return user_cache_path("lastro", appauthor=False) / "run-folders"


def too_large_error(amount: str) -> BadInputError:
    remedy = "list the folders that the program does not need in the engine's `exclude`"
    return BadInputError(f"the workspace contains {amount}, too much to copy for a run; {remedy}")
