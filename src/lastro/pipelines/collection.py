"""The files that one command sees, as its pipelines see them: unwrapped, parsed once, and able to find each other."""

from __future__ import annotations

import hashlib
import io
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from itertools import accumulate, islice
from pathlib import Path
from typing import Any, BinaryIO

from lastro.core.errors import BadInputError
from lastro.core.names import quote
from lastro.pipelines.entries import Entry, portable
from lastro.pipelines.pipeline import Parsed, Pipeline, Product, Wrapper

FILE_BYTES_MAX = 2**30
HEAD_BYTES = 64
RELATED_KEPT = 96


class Collection:
    def __init__(self, entries: Sequence[Entry], steps: Sequence[Pipeline | Product], code_page: str) -> None:
        self.entries = entries
        self.steps = steps
        self.code_page = code_page
        self.uses: dict[tuple[str, ...], str] = {}
        """What has been asked for since it was last emptied, with a digest of each answer."""
        self._kept = lru_cache(RELATED_KEPT)(self.open)
        self._archive_data = lru_cache(2)(lambda entry: self.open(entry).data)

    def open(self, entry: Entry) -> File:
        return File(self, entry)

    def encode(self, text: str) -> bytes:
        """macOS writes an accent as a character of its own, which few code pages have."""
        for spelling in (text, unicodedata.normalize("NFC", text)):
            with suppress(UnicodeEncodeError):
                return spelling.encode(self.code_page)
        raise BadInputError(f"{quote(text)} cannot be spelt in {self.code_page}; set --code-page")

    @cached_property
    def by_name(self) -> dict[str, Entry]:
        """A loose file overrides a member, and otherwise the first holds."""
        usable = sorted((each for each in self.entries if not each.problem), key=lambda each: each.depth)
        return {entry.name: entry for entry in reversed(usable)}

    @cached_property
    def _by_basename(self) -> dict[str, list[Entry]]:
        found = defaultdict(list)
        for name in sorted(self.by_name):
            found[name.rpartition("/")[2]].append(self.by_name[name])
        return found

    @cached_property
    def _members(self) -> dict[Entry, list[Entry]]:
        found = defaultdict(list)
        for entry in self.entries:
            if entry.archive:
                found[entry.archive].append(entry)
        return dict(found)

    @cached_property
    def _packed_names(self) -> set[str]:
        return {entry.name for entry in self.entries if entry.archive}

    def members_of(self, archive: Entry) -> list[Entry]:
        return self._members.get(archive, [])

    def is_packed(self, name: str) -> bool:
        """Whether some archive has a member of this name."""
        return name in self._packed_names

    def answer(self, question: tuple[str, ...]) -> list[File]:
        """A question is `related` or `neighbours`, the folder that it is asked from, and its arguments."""
        kind, folder, *names = question
        if kind == "related":
            entries = [*islice(self._related(folder, names), 1)]
        else:
            entries = [each for each in self.by_name.values() if each.folder == folder]
            entries = [each for each in entries if fnmatchcase(each.name.rpartition("/")[2], names[0])]
            entries.sort(key=lambda each: each.name)
        files = [file for file in map(self._kept, entries) if file.is_sound]
        self.uses[question] = hashlib.sha256("".join(each.name + each.sha256 for each in files).encode()).hexdigest()
        return files

    def _related(self, folder: str, names: Sequence[str]) -> Iterator[Entry]:
        parts = folder.split("/") if folder else []
        for length in range(len(parts), -1, -1):
            paths = ("/".join([*parts[:length], name]) for name in names)
            yield from (self.by_name[path] for path in paths if path in self.by_name)
        for name in names:
            ending = "/" + (name if "/" in name else f"{parts[-1] if parts else ''}/{name}")
            others = self._by_basename.get(name.rpartition("/")[2], ())
            yield from (each for each in others if each.name.endswith(ending) and self._is_base(each.folder, folder))

    def _is_base(self, other: str, folder: str) -> bool:
        """An expansion falls back on the larger program that it lies beside, and that never on the expansion."""
        pairs = zip(_lineage(other), _lineage(folder), strict=False)
        theirs, ours = next((pair for pair in pairs if pair[0] != pair[1]), ("", ""))
        return self._file_counts[theirs] >= self._file_counts[ours]

    @cached_property
    def _file_counts(self) -> Counter[str]:
        return Counter(folder for entry in self.by_name.values() for folder in _lineage(entry.folder))

    @contextmanager
    def stream(self, entry: Entry) -> Iterator[BinaryIO]:
        """At the entry's first byte."""
        archive = entry.archive
        is_on_disk = archive is None or (archive.archive is None and self._is_bare(archive))
        try:
            with entry.disk.open("rb") if is_on_disk else io.BytesIO(self._archive_data(archive)) as stream:
                stream.seek(entry.offset)
                yield stream
        except OSError as error:
            raise BadInputError(f"cannot be read ({error.strerror})") from None

    def _is_bare(self, archive: Entry) -> bool:
        return self._kept(archive).wrapper is None


def _lineage(folder: str) -> list[str]:
    """The folders that lead to one, and then itself."""
    return list(accumulate(folder.split("/"), lambda above, name: f"{above}/{name}"))


class File:
    def __init__(self, collection: Collection, entry: Entry) -> None:
        self.collection = collection
        self.entry = entry
        self.path = entry.path
        self.name = entry.name
        """In lower case, with `/`, and without the archive that it lies in if that is an overlay."""
        self.basename = entry.name.rpartition("/")[2]
        self.code_page = collection.code_page

    def text(self, data: bytes) -> str:
        """For display. A byte that the code page lacks is replaced."""
        return data.decode(self.code_page, errors="replace")

    def encode(self, text: str) -> bytes:
        return self.collection.encode(text)

    def related(self, *names: str) -> File | None:
        """The first of these in this file's folder, then in each above it, then elsewhere. None if that one is broken.

        The manifest notes each such question, to export again when the answer changes. So cache only what follows.
        """
        return next(iter(self.collection.answer(("related", self.entry.folder, *map(portable, names)))), None)

    def neighbours(self, pattern: str) -> list[File]:
        """Those in its folder that parse."""
        return self.collection.answer(("neighbours", self.entry.folder, pattern.lower()))

    @cached_property
    def stored(self) -> bytes:
        if self.entry.size > FILE_BYTES_MAX:
            raise BadInputError(f"has {self.entry.size:,} bytes, which is over the limit of {FILE_BYTES_MAX:,}")
        return self._read(self.entry.size)

    @cached_property
    def stored_head(self) -> bytes:
        return self._read(min(self.entry.size, HEAD_BYTES))

    @cached_property
    def data(self) -> bytes:
        return self.wrapper.unwrap(self.stored) if self.wrapper else self.stored

    @property
    def head(self) -> bytes:
        return self.data[:HEAD_BYTES] if self.wrapper else self.stored_head

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.stored).hexdigest()

    @cached_property
    def wrapper(self) -> Wrapper | None:
        wrappers = (step for step in self.collection.steps if isinstance(step, Wrapper))
        return next((each for each in wrappers if each.recognises(self)), None)

    @cached_property
    def pipeline(self) -> Pipeline | None:
        """One that names it comes before one that knows only its signature."""
        steps = [each for each in self.collection.steps if isinstance(each, Pipeline)]
        steps = sorted(
            (each for each in steps if not isinstance(each, Wrapper)), key=lambda each: not each.is_named(self)
        )
        return next((each for each in steps if each.recognises(self)), self.wrapper)

    @cached_property
    def parsed(self) -> Parsed:
        if self.pipeline is None:
            raise BadInputError("no pipeline recognises it; `lastro pipeline list` shows those that there are")
        return self.pipeline.parse(self)

    @property
    def value(self) -> Any:
        return self.parsed.value

    @cached_property
    def is_sound(self) -> bool:
        """A file that no pipeline recognises has nothing wrong with it."""
        with suppress(BadInputError):
            return self.pipeline is None or self.parsed is not None
        return False

    @property
    def disk(self) -> Path | None:
        """Where a program finds it as it is, unless it is wrapped or a member."""
        return None if self.entry.archive or self.wrapper else self.entry.disk

    def _read(self, size: int) -> bytes:
        if self.entry.problem:
            raise BadInputError(self.entry.problem)
        with self.collection.stream(self.entry) as stream:
            return stream.read(size)
