"""Scans a folder tree for file stamps (mode, size and times), quickly enough to detect changes before every run."""

import hashlib
import os
import stat
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from operator import attrgetter
from pathlib import Path
from typing import TypeVar

TOOL_CACHE_NAMES = frozenset(
    {"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", "node-compile-cache", ".DS_Store"}
)
"""The caches that interpreters and tools create by themselves."""
METADATA_FOLDERS = frozenset({".git", ".hg", ".svn", ".lastro"})
VIRTUALENV_MARKER = "pyvenv.cfg"
SNIFFED_BYTES = 8_000
DIGEST_DIGITS = 16

Stamp = tuple[int, int, int, int]
"""A file's mode, size, and times of modification and change. A folder has only its mode."""
FOLDER: Stamp = (stat.S_IFDIR, 0, 0, 0)
stamp_of: Callable[[os.stat_result], Stamp] = attrgetter("st_mode", "st_size", "st_mtime_ns", "st_ctime_ns")
Stamped = TypeVar("Stamped")


def scan(root: Path, prefix: str = "", *, skip: Callable[[str], bool] = lambda _: False) -> dict[str, Stamp]:
    """The stamps that `walk` finds, in one table whose keys are `prefix` plus the relative path."""
    return {below + name: each for below, stamps in walk(root, prefix, skip=skip) for name, each in stamps.items()}


def walk(
    root: Path, prefix: str, *, skip: Callable[[str], bool], on_follow: Callable[[str], None] = lambda _: None
) -> Iterator[tuple[str, dict[str, Stamp]]]:
    """Yield each folder's path (with `prefix` and a final slash) and its entries' stamps.

    Tool caches and version control folders are left out, and so is each folder for which `skip` is true. A symbolic
    link that leads out of `root` is followed, unless `is_kept_as_link`, and `on_follow` gets its path.
    """
    real_root = root.resolve()
    waiting: list[tuple[str, str, bool, tuple[Path, ...]]] = [(str(root), prefix, False, (real_root,))]
    while waiting:
        folder, below, in_environment, followed = waiting.pop()
        stamps, others = list_folder(folder, stamp_of)
        # An environment's bytecode takes long to make again.
        in_environment = in_environment or VIRTUALENV_MARKER in stamps
        left_out = METADATA_FOLDERS if in_environment else TOOL_CACHE_NAMES | METADATA_FOLDERS
        for name in left_out:
            stamps.pop(name, None)
        for name in (name for name in others if name not in left_out):
            path, status, chain = Path(folder, name), others[name], followed
            try:
                if stat.S_ISLNK(status.st_mode) and not is_kept_as_link(path, real_root):
                    if any(earlier.is_relative_to(path.resolve()) for earlier in followed):
                        continue  # Following it would loop.
                    status, chain = path.stat(), (*followed, path.resolve())
                    on_follow(below + name)
            except (OSError, RuntimeError):
                continue
            if stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode):
                stamps[name] = stamp_of(status)
            elif stat.S_ISDIR(status.st_mode) and not skip(below + name):
                stamps[name] = FOLDER
                waiting.append((str(path), f"{below}{name}/", in_environment, chain))
        yield below, stamps


def list_folder(
    folder: str, stamp: Callable[[os.stat_result], Stamped]
) -> tuple[dict[str, Stamped], dict[str, os.stat_result]]:
    """By name, the stamps of its plain files and the status of its other entries.

    Both are empty if it cannot be read. Nearly all of a scan's time is spent here.
    """
    files, others = {}, {}
    with suppress(OSError), ExitStack() as stack:
        # With a descriptor, the system need not look up the whole path for each file.
        place: str | int = folder
        if os.scandir in os.supports_fd:
            place = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, place)
        for entry in stack.enter_context(os.scandir(place)):
            try:
                if entry.is_file(follow_symlinks=False):
                    files[entry.name] = stamp(entry.stat())
                else:
                    others[entry.name] = entry.stat(follow_symlinks=False)
            except FileNotFoundError:
                continue
    return files, others


def is_kept_as_link(link: Path, real_root: Path) -> bool:
    """Whether a link leads into the root, or to an installed program, which may find its libraries by its own path."""
    target = link.resolve()
    return target.is_relative_to(real_root) or is_executable_program(target)


def is_executable_program(path: Path) -> bool:
    start = _start_of(path) if os.access(path, os.X_OK) else b""
    return start.startswith((b"#!", b"\x7fELF", b"MZ", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"))


def is_existing_file(path: Path | str) -> bool:
    """Unlike `Path.is_file`, it also answers for a word that is too long to be a name."""
    return os.path.isfile(path)  # noqa: PTH113


def is_binary(path: Path) -> bool:
    return b"\0" in _start_of(path)


def _start_of(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(SNIFFED_BYTES)
    except OSError:
        return b""


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:DIGEST_DIGITS]


def digest_of_file(path: Path) -> str | None:
    """A short SHA-256 digest, or None if the file cannot be read."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:DIGEST_DIGITS]
    except OSError:
        return None
