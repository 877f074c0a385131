"""The classes that a pipeline subclasses, and the `File` that it is given.

A pipeline describes a format, and from that gets every command of `lastro pipeline`. A `File` finds the pipeline that
recognises it, and parses itself once. It belongs to a `FileCollection`, through which it finds related files.
"""

from __future__ import annotations

import hashlib
import io
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from itertools import accumulate, islice
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from lastro.core.errors import BadInputError
from lastro.core.names import quote
from lastro.pipelines.entries import FILE_BYTES_MAX, FileEntry, portable_name
from lastro.pipelines.export_folder import Output
from lastro.pipelines.fields import Field
from lastro.pipelines.json_values import to_json_value
from lastro.pipelines.layout import read, write

HEAD_BYTES = 64
RELATED_CACHE_SIZE = 96
"""How many related files are cached, with their parsed values."""


class Parsed(NamedTuple):
    """A file's value, and the tree of fields that says which bytes each part came from."""

    value: Any
    fields: Field


class Step:
    """The base class of `Pipeline` and `Product`: a name, and the file names that it applies to."""

    name: str
    patterns: Sequence[str] = ()
    """The names of its files, such as `*.rec`. They match in any letter case."""
    suite = "workspace"

    @property
    def summary(self) -> str:
        """The first line of the class's docstring, which `lastro pipeline list` shows."""
        return (type(self).__doc__ or "").strip().partition("\n")[0]

    def is_named(self, file: File) -> bool:
        return self.has_name(file.basename)

    def has_name(self, name: str) -> bool:
        return any(fnmatchcase(name.lower(), pattern.lower()) for pattern in self.patterns)


class Pipeline(Step):
    """A reader and writer for one file format. Give it a `layout`, or else override `parse` and `write`."""

    signature = b""
    """A file that starts with this is recognised whatever its name."""
    layout: Any = None
    writes_back = True

    def recognises(self, file: File) -> bool:
        return self.is_named(file) or (bool(self.signature) and file.head.startswith(self.signature))

    def parse(self, file: File) -> Parsed:
        return Parsed(*read(self.layout, file.data))

    def write(self, value: Any) -> bytes:
        """The bytes for a parsed value. It is not given the file, so it cannot pass the round trip by copying."""
        return write(self.layout, value)

    def validate(self, file: File) -> Iterable[str]:
        """Yields warnings, and raises `BadInputError` if the file is broken in a way that parsing does not show."""
        return ()

    def count(self, file: File) -> Mapping[str, int]:
        """The file's contribution to the totals in the report, such as `{"units": 12}`."""
        return {}

    def export(self, file: File, out: Output) -> None:
        out.json(".json", to_json_value(file.value, file.text))

    def take_edits(self, file: File, edited: Path) -> Sequence[str] | None:
        """Apply the changes in an edited export to `file.value`. It may return warnings."""
        raise BadInputError(f"the pipeline {self.name!r} cannot import edits; change the file through its Python API")


class Wrapper(Pipeline):
    """A compression layer around a file of any format. Other pipelines see the unwrapped bytes."""

    def recognises(self, file: File) -> bool:
        return self.wraps(file.stored_head)

    def wraps(self, head: bytes) -> bool:
        return head.startswith(self.signature)

    def parse(self, file: File) -> Parsed:
        return Parsed(*read(self.layout, file.stored))

    def export(self, file: File, out: Output) -> None:
        out.write("", file.data)

    def unwrap(self, stored: bytes) -> bytes:
        raise NotImplementedError

    def wrap(self, data: bytes) -> bytes:
        raise NotImplementedError


class Member(NamedTuple):
    """A file's name and position in an archive."""

    name: bytes
    """With `/` or `\\` between its folders."""
    offset: int
    size: int


class Archive(Pipeline):
    """A format that contains other files. Its members go through the pipelines as loose files do."""

    def members(self, stream: BinaryIO, size: int) -> Sequence[Member]:
        """List the members, reading as little of the file as possible."""
        raise NotImplementedError

    def is_overlay(self, file: File) -> bool:
        """Whether the members count as files beside the archive, which a loose file of the same name overrides.

        Otherwise the archive counts as their folder.
        """
        return False

    def pack(self, members: Mapping[bytes, bytes], like: Any, metadata: Mapping[bytes, bytes]) -> bytes:
        """Build an archive. `like` is None, or a parsed archive to which the members are added, replacing by name."""
        raise NotImplementedError


class Product(Step):
    """An export made from several files. It is made once for each file that `patterns` matches, under its own name."""

    def export(self, file: File, out: Output) -> None:
        raise NotImplementedError


@dataclass(frozen=True)
class Suite:
    """A set of related pipelines. A package provides one through the entry point group `lastro.suites`."""

    steps: Sequence[Pipeline | Product]
    reference: str = ""
    """What the `reference_counts` were counted in, such as "A retail copy"."""
    reference_counts: Mapping[str, int] = field(default_factory=dict)
    write_sample: Callable[[Path, bool], None] | None = None
    """Fills a folder with synthetic files: a few, or if the flag is set, as many as a real installation has."""


class File:
    """A loose file or an archive member, as a pipeline sees it. It is read, unwrapped and parsed on first use."""

    def __init__(self, collection: FileCollection, entry: FileEntry) -> None:
        self.collection = collection
        self.entry = entry
        self.path = entry.path
        self.name = entry.name
        """The path in lower case with `/`. It leaves out the containing archive if that is an overlay."""
        self.basename = entry.name.rpartition("/")[2]
        self.code_page = collection.code_page

    def text(self, data: bytes) -> str:
        """Decode bytes for display. A byte that the code page lacks is replaced."""
        return data.decode(self.code_page, errors="replace")

    def encode(self, text: str) -> bytes:
        return self.collection.encode(text)

    def related(self, *names: str) -> File | None:
        """Find the first of these names in this file's folder, then in each parent, then elsewhere.

        Returns None if there is none, or if the first one is broken. The manifest records each lookup, so that the file
        is exported again when the result changes. So never cache the lookup, only what is computed from its result.
        """
        return next(iter(self.collection.look_up(("related", self.entry.folder, *map(portable_name, names)))), None)

    def neighbours(self, pattern: str) -> list[File]:
        """The files in this file's folder that match the pattern and can be parsed."""
        return self.collection.look_up(("neighbours", self.entry.folder, pattern.lower()))

    @cached_property
    def stored(self) -> bytes:
        """The bytes as they are stored, before unwrapping."""
        if self.entry.size > FILE_BYTES_MAX:
            raise BadInputError(f"has {self.entry.size:,} bytes, which is over the limit of {FILE_BYTES_MAX:,}")
        return self._read(self.entry.size)

    @cached_property
    def stored_head(self) -> bytes:
        return self._read(min(self.entry.size, HEAD_BYTES))

    @cached_property
    def data(self) -> bytes:
        """The unwrapped bytes."""
        return self.wrapper.unwrap(self.stored) if self.wrapper else self.stored

    @property
    def head(self) -> bytes:
        return self.data[:HEAD_BYTES] if self.wrapper else self.stored_head

    def start(self, size: int) -> bytes:
        """The first of the unwrapped bytes. The rest are not read, unless they are wrapped."""
        return self.data[:size] if self.wrapper else self._read(min(self.entry.size, size))

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.stored).hexdigest()

    @cached_property
    def wrapper(self) -> Wrapper | None:
        wrappers = (step for step in self.collection.steps if isinstance(step, Wrapper))
        return next((each for each in wrappers if each.recognises(self)), None)

    @cached_property
    def pipeline(self) -> Pipeline | None:
        """The pipeline that recognises the file. A match by name wins over a match by signature."""
        steps = [each for each in self.collection.steps if isinstance(each, Pipeline)]
        steps = sorted(
            (each for each in steps if not isinstance(each, Wrapper)), key=lambda each: not each.is_named(self)
        )
        return next((each for each in steps if each.recognises(self)), self.wrapper)

    @cached_property
    def parsed(self) -> Parsed:
        if self.pipeline is None:
            raise BadInputError(
                "no pipeline recognises it; `lastro pipeline survey` shows how it starts, and `lastro pipeline list` "
                "the pipelines"
            )
        return self.pipeline.parse(self)

    @property
    def value(self) -> Any:
        return self.parsed.value

    @cached_property
    def is_valid(self) -> bool:
        """Whether it can be parsed. A file that no pipeline recognises counts as valid."""
        with suppress(BadInputError):
            return self.pipeline is None or self.parsed is not None
        return False

    @property
    def disk(self) -> Path | None:
        """Its path, if another program can read it there. None if it is wrapped, or a member of an archive."""
        return None if self.entry.archive or self.wrapper else self.entry.disk

    def _read(self, size: int) -> bytes:
        if self.entry.problem:
            raise BadInputError(self.entry.problem)
        with self.collection.stream(self.entry) as stream:
            return stream.read(size)


class FileCollection:
    """All the files that one command sees, indexed so that each can find related ones."""

    def __init__(self, entries: Sequence[FileEntry], steps: Sequence[Pipeline | Product], code_page: str) -> None:
        self.entries = entries
        self.steps = steps
        self.code_page = code_page
        self.lookups: dict[tuple[str, ...], str] = {}
        """The lookups since this was last cleared, each with a digest of the files that it found."""
        self._open_cached = lru_cache(RELATED_CACHE_SIZE)(self.open)
        self._archive_data = lru_cache(2)(lambda entry: self.open(entry).data)

    def open(self, entry: FileEntry) -> File:
        return File(self, entry)

    def encode(self, text: str) -> bytes:
        """Encode in the code page. It also tries NFC, since macOS stores accents as separate characters."""
        for spelling in (text, unicodedata.normalize("NFC", text)):
            with suppress(UnicodeEncodeError):
                return spelling.encode(self.code_page)
        raise BadInputError(f"{quote(text)} cannot be spelt in {self.code_page}; set --code-page")

    @cached_property
    def by_name(self) -> dict[str, FileEntry]:
        """The entry that each name refers to. A loose file overrides a member, and otherwise the first one wins."""
        usable = sorted((each for each in self.entries if not each.problem), key=lambda each: each.depth)
        return {entry.name: entry for entry in reversed(usable)}

    @cached_property
    def _by_basename(self) -> dict[str, list[FileEntry]]:
        found = defaultdict(list)
        for name in sorted(self.by_name):
            found[name.rpartition("/")[2]].append(self.by_name[name])
        return found

    @cached_property
    def _members(self) -> dict[FileEntry, list[FileEntry]]:
        found = defaultdict(list)
        for entry in self.entries:
            if entry.archive:
                found[entry.archive].append(entry)
        return dict(found)

    @cached_property
    def _packed_names(self) -> set[str]:
        return {entry.name for entry in self.entries if entry.archive}

    def members_of(self, archive: FileEntry) -> list[FileEntry]:
        return self._members.get(archive, [])

    def is_packed(self, name: str) -> bool:
        """Whether some archive has a member of this name."""
        return name in self._packed_names

    def look_up(self, lookup: tuple[str, ...]) -> list[File]:
        """Run and record a lookup: `related` or `neighbours`, then the folder to start from, then its arguments."""
        kind, folder, *names = lookup
        if kind == "related":
            entries = [*islice(self._related(folder, names), 1)]
        else:
            entries = [each for each in self.by_name.values() if each.folder == folder]
            entries = [each for each in entries if fnmatchcase(each.name.rpartition("/")[2], names[0])]
            entries.sort(key=lambda each: each.name)
        files = [file for file in map(self._open_cached, entries) if file.is_valid]
        self.lookups[lookup] = hashlib.sha256("".join(each.name + each.sha256 for each in files).encode()).hexdigest()
        return files

    def _related(self, folder: str, names: Sequence[str]) -> Iterator[FileEntry]:
        parts = folder.split("/") if folder else []
        for length in range(len(parts), -1, -1):
            paths = ("/".join([*parts[:length], name]) for name in names)
            yield from (self.by_name[path] for path in paths if path in self.by_name)
        for name in names:
            ending = "/" + (name if "/" in name else f"{parts[-1] if parts else ''}/{name}")
            others = self._by_basename.get(name.rpartition("/")[2], ())
            yield from (each for each in others if each.name.endswith(ending) and self._is_base(each.folder, folder))

    def _is_base(self, other: str, folder: str) -> bool:
        """Whether `folder` may fall back on `other`. An expansion may use the larger base program, not the reverse."""
        pairs = zip(_ancestors_and_self(other), _ancestors_and_self(folder), strict=False)
        theirs, ours = next((pair for pair in pairs if pair[0] != pair[1]), ("", ""))
        return self._file_counts[theirs] >= self._file_counts[ours]

    @cached_property
    def _file_counts(self) -> Counter[str]:
        return Counter(folder for entry in self.by_name.values() for folder in _ancestors_and_self(entry.folder))

    @contextmanager
    def stream(self, entry: FileEntry) -> Iterator[BinaryIO]:
        """A stream positioned at the entry's first byte."""
        archive = entry.archive
        is_on_disk = archive is None or (archive.archive is None and self._is_unwrapped(archive))
        try:
            with entry.disk.open("rb") if is_on_disk else io.BytesIO(self._archive_data(archive)) as stream:
                stream.seek(entry.offset)
                yield stream
        except OSError as error:
            raise BadInputError(f"cannot be read ({error.strerror})") from None

    def _is_unwrapped(self, archive: FileEntry) -> bool:
        return self._open_cached(archive).wrapper is None


def _ancestors_and_self(folder: str) -> list[str]:
    """The folder's ancestors from the top down, followed by the folder itself."""
    return list(accumulate(folder.split("/"), lambda above, name: f"{above}/{name}"))
