"""Builds the collection of files for the path that a user names, including the members of archives."""

import codecs
import io
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lastro.core.errors import BadInputError
from lastro.core.file_reading import describe_missing_path
from lastro.core.names import find_name, quote, suggest
from lastro.pipelines.entries import FileEntry, loose_entries, loose_entry, member_entry, portable_name
from lastro.pipelines.pipeline import Archive, File, FileCollection, Pipeline, Product

CODE_PAGE = "cp1252"
ARCHIVE_NESTING_MAX = 4


@dataclass(frozen=True)
class FileSelection:
    """The files that the user asked for, and the collection in which they can find related files."""

    collection: FileCollection
    entries: Sequence[FileEntry]

    def only_file(self, path: Path) -> File:
        if not self.entries or _as_on_disk(path).is_dir():
            raise BadInputError("is a folder; name one file", file=path)
        return self.collection.open(self.entries[0])


def open_path(
    path: Path, steps: Sequence[Pipeline | Product], code_page: str = CODE_PAGE, *, without: Path | None = None
) -> FileSelection:
    """Open a folder, a file, or a member such as `data.pak/tables/prices.dat`. The folder `without` is skipped."""
    reader = FileCollection([], steps, check_code_page(code_page))
    path = _as_on_disk(path)
    on_disk = next((each for each in (path, *path.parents) if each.exists()), path)
    if path.is_dir():
        entries = [each for loose in loose_entries(path, without=without) for each in _with_members(reader, loose)]
        return FileSelection(FileCollection(entries, steps, reader.code_page), entries)
    if not on_disk.is_file():
        raise BadInputError(describe_missing_path("file or folder", path), file=path)
    entries = [*_with_members(reader, loose_entry(on_disk.parent, on_disk, on_disk.stat().st_size), "")]
    others = loose_entries(on_disk.parent, recursive=False) if len(entries) == 1 else []
    chosen = entries if path == on_disk else _inside(entries, path, on_disk)
    return FileSelection(FileCollection([*entries, *others], steps, reader.code_page), chosen)


def _as_on_disk(path: Path) -> Path:
    """The path in the letter case that it has on disk."""
    if path.exists() or path.parent == path:
        return path
    folder = _as_on_disk(path.parent)
    names = sorted(each.name for each in folder.iterdir()) if folder.is_dir() else []
    return folder / (find_name(path.name, names) or path.name)


def check_code_page(name: str) -> str:
    with suppress(LookupError, UnicodeError, ValueError):
        if b"Text".decode(name) == "Text":
            return codecs.lookup(name).name
    raise BadInputError(
        f"{quote(name)} is not a code page; write one such as cp1252, cp1250 or cp1251", file="--code-page"
    )


def _inside(entries: Sequence[FileEntry], path: Path, on_disk: Path) -> list[FileEntry]:
    wanted = portable_name(path.relative_to(on_disk.parent).as_posix())
    paths = [portable_name(each.path) for each in entries]
    chosen = [each for each, own in zip(entries, paths, strict=True) if f"{own}/".startswith(f"{wanted}/")]
    if not chosen:
        raise BadInputError(f"no such member; {suggest(wanted, paths[1:])}", file=path)
    return chosen


def _with_members(reader: FileCollection, entry: FileEntry, folder: str | None = None) -> Iterator[FileEntry]:
    """The entry and all its members. A broken archive gets none here, and its own check reports the error."""
    members: list[FileEntry] = []
    with suppress(BadInputError):
        members = _members(reader, reader.open(entry), folder)
    yield entry
    for member in members:
        yield from _with_members(reader, member)


def _members(reader: FileCollection, file: File, folder: str | None) -> list[FileEntry]:
    entry, archives = file.entry, (step for step in reader.steps if isinstance(step, Archive))
    # Recognise archives by their stored bytes, so that listing does not unwrap every other file.
    archive = next((each for each in archives if each.is_named(file) or _has_signature(each, file)), None)
    if archive is None or entry.depth >= ARCHIVE_NESTING_MAX:
        return []
    if file.disk:
        with reader.stream(entry) as stream:
            members = archive.members(stream, entry.size)
    else:
        members = archive.members(io.BytesIO(file.data), len(file.data))
    folder = folder if folder is not None else entry.folder if archive.is_overlay(file) else entry.name
    names = (each.name.decode(reader.code_page, errors="surrogateescape") for each in members)
    return [member_entry(entry, folder, name, *each[1:]) for name, each in zip(names, members, strict=True)]


def _has_signature(archive: Archive, file: File) -> bool:
    return bool(archive.signature) and file.stored_head.startswith(archive.signature)
