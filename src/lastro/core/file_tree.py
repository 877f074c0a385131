"""Lists a folder's files with what changes when one is written, quickly enough to do so before every run."""

import hashlib
import os
import stat
from collections.abc import Callable
from pathlib import Path

LITTER = frozenset({"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", "node-compile-cache", ".DS_Store"})
"""Names that interpreters and tools leave behind by themselves."""
BOOKKEEPING = frozenset({".git", ".hg", ".svn", ".lastro"})
ENVIRONMENT_MARK = "pyvenv.cfg"
SNIFFED_BYTES = 8_000
DIGEST_DIGITS = 16

Stamp = tuple[int, int, int, int]
"""A file's mode, size, and times of modification and change. A folder has only its mode."""
FOLDER: Stamp = (stat.S_IFDIR, 0, 0, 0)
_LINK = stat.S_IFLNK


def scan(
    root: Path, prefix: str = "", *, skip: Callable[[str], bool] = lambda _: False, entries_max: int | None = None
) -> dict[str, Stamp]:
    """Everything below `root`, by `prefix` plus its path, without litter and bookkeeping.

    `skip` is asked about each folder. A link that leads out of `root` is followed, unless `stays_a_link`. The scan
    ends early once it has more than `entries_max` entries.
    """
    real_root = root.resolve()
    stamps: dict[str, Stamp] = {}
    waiting: list[tuple[str, str, bool, tuple[Path, ...]]] = [(str(root), prefix, False, (real_root,))]
    while waiting and len(stamps) <= (entries_max or len(stamps)):
        folder, below, in_environment, followed = waiting.pop()
        entries = list_folder(folder)
        # An environment's bytecode takes long to make again.
        in_environment = in_environment or any(entry.name == ENVIRONMENT_MARK for entry in entries)
        left_out = BOOKKEEPING if in_environment else _LEFT_OUT
        for entry in entries:
            if entry.name in left_out:
                continue
            try:
                status, chain = entry.stat(follow_symlinks=False), followed
                if status.st_mode & _LINK == _LINK and not stays_a_link(Path(entry.path), real_root):
                    target = Path(entry.path).resolve()
                    if any(earlier.is_relative_to(target) for earlier in followed):
                        continue  # It would lead round in a circle.
                    status, chain = entry.stat(), (*followed, target)
            except (OSError, RuntimeError):
                continue
            mode = status.st_mode
            if stat.S_ISREG(mode) or stat.S_ISLNK(mode):
                stamps[below + entry.name] = (mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
            elif stat.S_ISDIR(mode) and not skip(name := below + entry.name):
                stamps[name] = FOLDER
                waiting.append((entry.path, f"{name}/", in_environment, chain))
    return stamps


_LEFT_OUT = LITTER | BOOKKEEPING


def list_folder(folder: str) -> list[os.DirEntry[str]]:
    """Empty if it cannot be read."""
    try:
        with os.scandir(folder) as entries:
            return list(entries)
    except OSError:
        return []


def stays_a_link(link: Path, real_root: Path) -> bool:
    """Whether it leads into the root, or to an installed program, which may find its libraries by where it lies."""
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
    """None if it cannot be read."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:DIGEST_DIGITS]
    except OSError:
        return None
