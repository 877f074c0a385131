"""The private folder in which a plain program runs, and the detection of what the run read and changed in it.

    TOP/work/A/B/NAME    the current folder: a copy of the workspace's files, under the end of its real path
    TOP/home, TOP/tmp    HOME and TMPDIR, without any file
    TOP/in/input         the file that `{input}` names

A small folder is made for one run and then removed. A large one is kept in the user's cache with a list of its files'
stamps, and the next run copies only what differs. A process takes a kept folder by renaming it, so no two share one.

Every copy gets an access time of 0. Most file systems update that on the first read, which tells what the run read.
"""

import marshal
import os
import posixpath
import shlex
import shutil
import stat
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from operator import attrgetter
from pathlib import Path

import psutil

from lastro.core.errors import EngineError
from lastro.core.file_tree import FOLDER, TOOL_CACHE_NAMES, digest_of, list_folder, stamp_of
from lastro.core.workspace_root import WORKSPACE_FILE
from lastro.lab.plain_programs.file_attributes import describe_time, read_attributes
from lastro.lab.plain_programs.folder_contents import ENTRIES_MAX, FolderContents, cache_folder, too_large_error
from lastro.lab.plain_programs.stamp_index import StampIndex
from lastro.lab.program_output import FOLDER_MODIFIED, FOLDER_PERMISSIONS, MODIFIED, WrittenFile

COPIED_BYTES_MAX = 16 * 2**30
WRITTEN_FILES_MAX = 10_000
WRITTEN_BYTES_MAX = 2**30
SMALL_ENTRIES, SMALL_BYTES = 200, 8 * 2**20
ORDERED_FILES_MAX, CLOCK_TICK_S = 50, 0.02
"""Of how many files the times of change are kept apart, and the longest wait for each."""
TRUSTED_S = 600
"""A kept folder that has been idle for longer is checked before use, as a cache cleaner may have removed files."""
KEPT_S = 7 * 86_400
GIVEN_FILES_MTIME_NS = 946_684_800 * 10**9
"""The start of 2000, so that a scenario's files are the same in every run."""
SHOWN_TOP, SHOWN_WORKSPACE = b"/lastro", b"/lastro/workspace"
"""The fixed paths that replace a run folder's path in the program's output, since that differs in every run."""
HOME, TMP, INPUT = "home", "tmp", "in/input"
XDG_FOLDERS = {
    "XDG_CACHE_HOME": f"{HOME}/.cache",
    "XDG_CONFIG_HOME": f"{HOME}/.config",
    "XDG_DATA_HOME": f"{HOME}/.local/share",
    "XDG_STATE_HOME": f"{HOME}/.local/state",
}
"""They exist in a user's home, so a program may count on them."""
_PLAIN_LINK = "workspace"
_OWN_FOLDERS = (HOME, TMP, "in", *XDG_FOLDERS.values())
_SHOWN_AS = {f"{HOME}/": "~/", f"{TMP}/": "$TMPDIR/", INPUT: "{input}", "in/": "{input}/../"}
_STATE_FORMAT = 1
_USE_LESS = "give it a smaller input"

CopyStamp = tuple[int, ...]
"""A `Stamp`, and the time of access."""
_file_stamp: Callable[[os.stat_result], CopyStamp] = attrgetter(
    "st_mode", "st_size", "st_mtime_ns", "st_ctime_ns", "st_atime_ns"
)


@dataclass
class FolderChanges:
    """What a run did in its folder. Names are from the workspace's root."""

    written: dict[str, WrittenFile] = field(default_factory=dict)
    read: list[str] = field(default_factory=list)
    """The workspace's files and folders that it read."""
    has_read_given: bool = False
    """Whether it read or wrote one of the scenario's files."""
    read_given: list[str] = field(default_factory=list)
    has_listed_root: bool = False


class RunFolder:
    """A private copy of the workspace. Call `fill` before a run and `finish` after it."""

    def __init__(self, location: Path, contents: FolderContents) -> None:
        self._location, self.contents = location, contents
        self.top = location / "run"
        self.current = self.top / contents.inside
        is_plain = shlex.quote(contents.inside) == contents.inside or sys.platform == "win32"
        self.plain_path = self.current if is_plain else self.top / _PLAIN_LINK
        """A path to the current folder that needs no quotes, as it may become part of a shell's script."""
        self._sources = StampIndex()
        """The stamp that each copy's source had when it was copied."""
        self._copies = StampIndex()
        self._given: set[str] = set()
        self._folder_times_ns: dict[str, int] = {}
        """As the last scan found them, before it reset them."""
        self.tracks_reads = _tracks_reads(location)
        settings = contents.root / WORKSPACE_FILE
        self._usual_mode = settings.stat().st_mode & 0o666 if settings.is_file() else 0o644
        """That of a file whose permissions nobody has changed, whatever the user's umask is."""
        self.is_reusable = True
        """False if a daemon may still write there, or a run ended before its changes were undone."""

    def load(self) -> None:
        """Loads the state that an earlier run saved here, or else empties the folder."""
        state = self._location / "state"
        with suppress(OSError, ValueError, EOFError, TypeError):
            version, sources, copies = marshal.loads(state.read_bytes())
            if version == (_STATE_FORMAT, self.contents.inside):
                self._sources, self._copies = StampIndex(sources), StampIndex(copies)
                if time.time() - state.stat().st_mtime > TRUSTED_S:
                    self._restore(*self._differences())
                return
        _remove(self.top)

    def save(self) -> None:
        state = (_STATE_FORMAT, self.contents.inside), self._sources.pack(), self._copies.pack()
        (self._location / "state").write_bytes(marshal.dumps(state))

    def fill(
        self, stdin: bytes, given: Mapping[str, bytes], modes: Mapping[str, int], left: Mapping[str, WrittenFile]
    ) -> None:
        """Brings the copy up to date, and adds the scenario's input and files, and what an earlier run left."""
        wanted = self.contents.stamps
        outdated = wanted.differing(self._sources)
        for key in outdated:
            self._discard(key)
        missing = wanted.differing(self._sources) if outdated else []
        if sum(wanted[key][1] for key in missing) > COPIED_BYTES_MAX:
            raise too_large_error(f"more than {COPIED_BYTES_MAX // 2**30} GiB")
        for key in missing:
            self._copy(key, wanted[key])
        for key in (self.contents.inside, *_OWN_FOLDERS):
            self._make_folder(key)
        if self.plain_path != self.current and _PLAIN_LINK not in self._copies:
            self.plain_path.symlink_to(self.contents.inside)
            self._mark_unread(_PLAIN_LINK)
        for name, content in given.items():
            self._add_scenario_file(self._key_of(name), content, modes.get(name, self._usual_mode))
        for name, file in sorted(left.items()):
            self._add_leftover(self._key_of(name), file)
        self._add_scenario_file(INPUT, stdin, self._usual_mode)

    def order_change_times(self) -> None:
        """Puts the copies' times of change in the order of their sources'. No call can set that time itself."""
        files = [(stamp[3], key) for key, stamp in self._sources.items() if stat.S_ISREG(stamp[0])]
        last_ns = 0
        for later, (_, key) in zip(range(len(files), 0, -1), sorted(files), strict=True):
            self._mark_unread(key)
            deadline_s = time.monotonic() + CLOCK_TICK_S * (later <= ORDERED_FILES_MAX)
            while self._copies[key][3] <= last_ns and time.monotonic() < deadline_s:
                self._mark_unread(key)
            last_ns = self._copies[key][3]

    def finish(self) -> FolderChanges:
        """Finds what the run read and changed, and undoes the changes."""
        now, keys = self._differences()
        changes, budget = FolderChanges(), WRITTEN_BYTES_MAX
        watched = (key for key in keys if key in self._given or not _is_ignored(key))
        written = [key for key in watched if _is_written(self._copies.get(key), now.get(key))]
        if len(written) > WRITTEN_FILES_MAX:
            raise EngineError(f"the program wrote or removed more than {WRITTEN_FILES_MAX:,} files; {_USE_LESS}")
        parents = {posixpath.dirname(key) for key in written}
        for key in written:
            stamp = now.get(key)
            if stamp and stat.S_ISDIR(stamp[0]) and key in parents and key not in self._copies:
                continue  # A new folder is implied by the files in it.
            if stamp and (budget := budget - stamp[1]) < 0:
                raise EngineError(f"the program wrote more than {WRITTEN_BYTES_MAX // 2**20} MiB of files; {_USE_LESS}")
            attributes = self._attributes(key, now) if stamp else {}
            changes.written[self.display_name(key)] = replace(
                _describe(self.top / key, stamp), is_new=key not in self._copies, attributes=attributes
            )
        for key in (key for key in keys if key in self._copies and key in now and now[key][4]):
            changes.read_given += [self.display_name(key)] * (key in self._given)
            if key in self._sources:
                changes.read.append(self.contents.name(key))
        changes.has_listed_root = bool(now.get(self.contents.inside, (0,))[-1])
        changes.has_read_given = bool(changes.read_given) or not self._given.isdisjoint(written)
        self._restore(now, keys)
        return changes

    def _attributes(self, key: str, now: Mapping[str, CopyStamp]) -> dict[str, str]:
        """They include those of the new folders that lead to it, which are not listed themselves."""

        def time_of(modified_ns: int) -> str:
            return describe_time(modified_ns, self._copies[INPUT][3], (each[2] for each in self._copies.values()))

        found = {MODIFIED: time_of(now[key][2])} if stat.S_ISREG(now[key][0]) else {}
        found |= read_attributes(self.top / key, self._location.stat())
        paths = [*(key[:at] for at, character in enumerate(key) if character == "/"), key]
        folders = [each for each in paths if each not in self._copies and each in self._folder_times_ns]
        if folders:
            found[FOLDER_MODIFIED] = ", ".join(dict.fromkeys(time_of(self._folder_times_ns[each]) for each in folders))
        if (parents := [each for each in folders if each != key]) and sys.platform != "win32":
            found[FOLDER_PERMISSIONS] = ", ".join(f"{now[each][0] & 0o1777:o}" for each in parents)
        return found

    def _differences(self) -> tuple[StampIndex, list[str]]:
        now, self._folder_times_ns = _scan_copy(self.top)
        return now, now.differing(self._copies)

    def _restore(self, now: Mapping[str, CopyStamp], keys: Sequence[str]) -> None:
        """Remove what differs, so that the next run copies it again."""
        for key in keys:
            before, after = self._copies.get(key), now.get(key)
            if before and after and before[:4] == after[:4]:
                self._mark_unread(key)
            else:
                self._discard(key)
        for key in sorted(self._given):
            self._discard(key)
        self._given.clear()

    def _discard(self, key: str) -> None:
        was = self._copies.pop(key, None)
        self._sources.pop(key, None)
        if was and stat.S_ISDIR(was[0]):
            for inner in self._copies.below(key):
                self._sources.pop(inner, None)
                del self._copies[inner]
        # A run may have replaced a folder with a link, and the link's target must not be removed.
        if posixpath.dirname(key) in self._copies or "/" not in key:
            _remove(self.top / key)

    def _make_folder(self, key: str, mode: int = 0o755) -> None:
        if key and key not in self._copies:
            self._make_folder(posixpath.dirname(key))
            (self.top / key).mkdir(parents=True)
            (self.top / key).chmod(mode)
            self._mark_unread(key)

    def _copy(self, key: str, stamp: tuple[int, ...]) -> None:
        source, copy = self.contents.root / self.contents.name(key), self.top / key
        self._make_folder(posixpath.dirname(key))
        if stamp == FOLDER:
            with suppress(FileNotFoundError):
                self._make_folder(key, self._permissions(source.stat().st_mode) | stat.S_IRWXU)
        elif stat.S_ISLNK(stamp[0]):
            target, root = source.resolve(), self.contents.root.resolve()
            inner = self.current / target.relative_to(root) if target.is_relative_to(root) else None
            copy.symlink_to(os.path.relpath(inner, copy.parent) if inner else target, target.is_dir())
            self._mark_unread(key)
        else:
            try:
                shutil.copyfile(source, copy)
            except (FileNotFoundError, PermissionError):
                return  # The program could not have read it either.
            copy.chmod(self._permissions(stamp[0]))
            self._mark_unread(key, stamp[2])
        self._sources[key] = stamp

    def _permissions(self, mode: int) -> int:
        """As git keeps them, so that every checkout gives the same folder, with the changes that the user has made."""
        added, removed = mode & ~self._usual_mode & 0o666, self._usual_mode & ~mode & 0o666
        return ((0o755 if mode & stat.S_IXUSR else 0o644) | added) & ~(removed | (removed & 0o444) >> 2)

    def _add_scenario_file(self, key: str, content: bytes, mode: int) -> None:
        parents = [key[:at] for at, character in enumerate(key) if character == "/"]
        for parent in parents:
            if parent in self._copies and not stat.S_ISDIR(self._copies[parent][0]):
                self._discard(parent)
        self._given.update([key, *(parent for parent in parents if parent not in self._copies)])
        self._discard(key)
        self._make_folder(posixpath.dirname(key))
        (self.top / key).write_bytes(content)
        (self.top / key).chmod(self._permissions(mode))
        self._mark_unread(key, GIVEN_FILES_MTIME_NS)

    def _add_leftover(self, key: str, file: WrittenFile) -> None:
        path = self.top / key
        if file.kind == "removed":
            self._discard(key)
            return
        if file.kind == "folder" and key in self._copies and path.is_dir():
            return
        content = file.content.replace(SHOWN_WORKSPACE, os.fsencode(self.current))
        content = content.replace(b"%s/%s/" % (SHOWN_TOP, HOME.encode()), os.fsencode(f"{self.top / HOME}/"))
        self._add_scenario_file(key, content, self._usual_mode)
        if file.kind != "file":
            target = path.read_bytes()
            path.unlink()
            path.mkdir() if file.kind == "folder" else path.symlink_to(os.fsdecode(target))
        if file.permissions:
            path.chmod(int(file.permissions, 8) | stat.S_IRWXU * (file.kind == "folder"))
        self._mark_unread(key)

    def _mark_unread(self, key: str, modified_ns: int | None = None) -> None:
        path = self.top / key
        status = path.lstat()
        if not stat.S_ISLNK(status.st_mode):
            os.utime(path, ns=(0, status.st_mtime_ns if modified_ns is None else modified_ns))
        self._copies[key] = _copy_stamp(path.lstat())

    def _key_of(self, name: str) -> str:
        """The inverse of `display_name`."""
        prefix = next((prefix for prefix, shown in reversed(_SHOWN_AS.items()) if name.startswith(shown)), None)
        return prefix + name.removeprefix(_SHOWN_AS[prefix]) if prefix else self.contents.key(name)

    def display_name(self, key: str) -> str:
        prefix = next((prefix for prefix in _SHOWN_AS if key.startswith(prefix)), None)
        name = _SHOWN_AS[prefix] + key.removeprefix(prefix) if prefix else self.contents.name(key)
        return os.fsencode(name).decode(errors="backslashreplace")


@contextmanager
def open_run_folder(contents: FolderContents, engine: str) -> Iterator[RunFolder]:
    """Provides a run folder. A large one is kept for another run, if it is reusable."""
    stamps = contents.stamps
    is_small = len(stamps) <= SMALL_ENTRIES and sum(stamp[1] for stamp in stamps.values()) <= SMALL_BYTES
    pool = None if is_small else _pool(contents.root, engine)
    location = Path(tempfile.mkdtemp(prefix=f"busy-{os.getpid()}-" if pool else "lastro-run-", dir=pool)).resolve()
    try:
        for idle in pool.glob("idle-*") if pool else ():
            with suppress(OSError):  # Another process was quicker.
                location = idle.rename(f"{location}-").resolve()
                Path(str(location).removesuffix("-")).rmdir()
                break
        folder = RunFolder(location, contents)
        folder.load()
        yield folder
        if pool and folder.is_reusable:
            folder.save()
            location.rename(pool / location.name.replace("busy", "idle").removesuffix("-"))
    finally:
        _remove(location)


def _pool(root: Path, engine: str) -> Path | None:
    """The folder that contains an engine's kept run folders. None if the cache cannot be written."""
    pool = cache_folder() / digest_of(os.fsencode(f"{root}\0{engine}"))
    try:
        if not any(pool.glob("idle-*")):
            cache_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
            _evict()
            pool.mkdir(exist_ok=True)
            (pool / "root").write_bytes(os.fsencode(root))
    except OSError:
        return None
    return pool


def _evict() -> None:
    """Remove the folders of workspaces that are gone, of processes that were killed, and those long unused."""
    for pool in cache_folder().iterdir():
        with suppress(OSError):
            if not Path(os.fsdecode((pool / "root").read_bytes() or b".")).is_dir():
                _remove(pool)
                continue
            for location in pool.glob("*-*-*"):
                state, process_id, _ = location.name.split("-", 2)
                is_old = time.time() - location.stat().st_ctime > KEPT_S
                if is_old or (state == "busy" and not psutil.pid_exists(int(process_id))):
                    _remove(location)


def _tracks_reads(location: Path) -> bool:
    probe = location / "probe"
    probe.write_bytes(b"x")
    os.utime(probe, ns=(0, GIVEN_FILES_MTIME_NS))
    probe.read_bytes()
    return probe.stat().st_atime_ns != 0


def _copy_stamp(status: os.stat_result) -> CopyStamp:
    if stat.S_ISDIR(status.st_mode):
        return status.st_mode, 0, 0, 0, status.st_atime_ns
    return _file_stamp(status) if stat.S_ISREG(status.st_mode) else (*stamp_of(status), 0)


def _scan_copy(top: Path) -> tuple[StampIndex, dict[str, int]]:
    """The stamps of everything in the run folder, and each folder's time of modification. No link is followed."""
    index, times_ns, waiting, count = StampIndex(), {}, [""], 0
    while waiting and count <= ENTRIES_MAX + WRITTEN_FILES_MAX:
        below = waiting.pop()
        stamps, others = list_folder(f"{top}/{below}", _file_stamp)
        for name, status in others.items():
            stamps[name] = _copy_stamp(status)
            if stat.S_ISDIR(status.st_mode):
                if status.st_mode & stat.S_IRWXU != stat.S_IRWXU:
                    (top / below / name).chmod(0o700)
                waiting.append(f"{below}{name}/")
                times_ns[below + name] = status.st_mtime_ns
        index.add_folder(below, stamps)
        count += len(stamps)
        with suppress(OSError):  # The scan itself has read the folder.
            os.utime(f"{top}/{below}", ns=(0, GIVEN_FILES_MTIME_NS))
    return index, times_ns


def _is_ignored(name: str) -> bool:
    return not TOOL_CACHE_NAMES.isdisjoint(name.split("/"))


def _is_written(before: CopyStamp | None, after: CopyStamp | None) -> bool:
    """Whether the run wrote or removed the file.

    A file rewritten with the same bytes counts. Only that tells the program's output from an earlier run's leftover.
    """
    return before is None or after is None or before[:4] != after[:4]


def _describe(path: Path, stamp: CopyStamp | None) -> WrittenFile:
    if stamp is None:
        return WrittenFile("removed")
    if stat.S_ISLNK(stamp[0]):
        return WrittenFile("link", os.fsencode(path.readlink()))
    permissions = None if sys.platform == "win32" else f"{stat.S_IMODE(stamp[0]):o}"
    if not stat.S_ISREG(stamp[0]):
        return WrittenFile("folder" if stat.S_ISDIR(stamp[0]) else "special", b"", permissions)
    if not stamp[0] & stat.S_IRUSR:
        path.chmod(0o600)
    return WrittenFile("file", path.read_bytes(), permissions)


def _remove(path: Path) -> None:
    """Whatever is there, even if the run has made it read-only."""
    with suppress(OSError):
        if path.is_symlink() or not path.is_dir():
            if sys.platform == "win32":
                path.chmod(0o600)
            path.unlink()
            return
        path.chmod(0o700)
        for inner in list(path.iterdir()):
            _remove(inner)
        path.rmdir()
