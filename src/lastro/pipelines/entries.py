"""Lists the files under a path, and gives each a name that is safe on every system."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from lastro.core.errors import BadInputError
from lastro.core.names import quote

FILES_MAX = 1_000_000
FILE_BYTES_MAX = 2**30
_NOT_PORTABLE = re.compile(r'[\x00-\x1f<>:"|?*\ud800-\udfff]|[. ]$|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))')


@dataclass(frozen=True, eq=False)
class FileEntry:
    """Where a loose file or an archive member is stored."""

    path: str
    """For reports: relative to the path that the user named, and through any archives."""
    name: str
    """The name by which the program asks for it, and of its exports: in lower case, and safe on any system."""
    disk: Path
    size: int
    archive: "FileEntry | None" = None
    offset: int = 0
    problem: str | None = None
    """Why it cannot be used."""

    @property
    def depth(self) -> int:
        return self.archive.depth + 1 if self.archive else 0

    @property
    def folder(self) -> str:
        return self.name.rpartition("/")[0]


def portable_name(name: str) -> str:
    """The path in lower case with `/`, and with whatever Windows forbids escaped as `%xx`."""
    parts = (part for part in re.split(r"[/\\]", name.lower()) if part not in ("", "."))
    return "/".join(_NOT_PORTABLE.sub(_escape, part) for part in parts)


def _escape(match: re.Match[str]) -> str:
    return f"%{ord(match[0]) & 0xFF:02x}" if match[0] else "%"


def member_entry(archive: FileEntry, folder: str, name: str, offset: int, size: int) -> FileEntry:
    is_outside = re.match(r"[/\\]|[A-Za-z]:", name) or ".." in re.split(r"[/\\]", name) or not portable_name(name)
    problem = f"its name {quote(name)} does not lie inside the archive" if is_outside else None
    path = f"{archive.path}/" + _printable(name.replace("\\", "/"))
    return FileEntry(path, f"{folder}/{portable_name(name)}".lstrip("/"), archive.disk, size, archive, offset, problem)


def loose_entries(root: Path, *, recursive: bool = True, without: Path | None = None) -> list[FileEntry]:
    entries = []
    for entry in _walk(root, root, recursive, without.resolve() if without else None, {root.resolve()}):
        entries.append(entry)
        if len(entries) > FILES_MAX:
            raise BadInputError(f"contains over {FILES_MAX:,} files; name a folder inside it", file=root)
    return entries


def _walk(root: Path, folder: Path, recursive: bool, without: Path | None, seen: set[Path]) -> Iterator[FileEntry]:
    try:
        found = sorted(os.scandir(folder), key=lambda each: each.name)
    except OSError as error:
        yield loose_entry(root, folder, 0, f"cannot be read ({error.strerror})")
        return
    for each in found:
        path = Path(each.path)
        # Pipes and devices are left out, as reading one may never end.
        if each.is_file():
            yield loose_entry(root, path, each.stat().st_size)
        elif recursive and each.is_dir() and each.name != ".git" and _is_new(path.resolve(), seen, without):
            yield from _walk(root, path, recursive, without, seen)


def loose_entry(root: Path, file: Path, size: int, problem: str | None = None) -> FileEntry:
    path = file.relative_to(root).as_posix()
    return FileEntry(_printable(path), portable_name(path), file, size, problem=problem)


def _is_new(folder: Path, seen: set[Path], without: Path | None) -> bool:
    """Whether the folder has not been listed yet, since a link may lead back to one that has."""
    is_new = folder not in seen and folder != without
    seen.add(folder)
    return is_new


def _printable(path: str) -> str:
    """The path with undecodable bytes escaped."""
    return path.encode(errors="surrogateescape").decode(errors="backslashreplace")
