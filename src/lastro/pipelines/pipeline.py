"""What a pipeline declares. From that it gets its commands, batches, manifest and page."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple

from lastro.core.errors import BadInputError
from lastro.pipelines.fields import Field
from lastro.pipelines.json_values import plain
from lastro.pipelines.layout import read, write

if TYPE_CHECKING:
    from lastro.pipelines.collection import File
    from lastro.pipelines.export_folder import Output


class Parsed(NamedTuple):
    value: Any
    fields: Field


class Step:
    name: str
    patterns: Sequence[str] = ()
    """The names of its files, such as `*.rec`. They match in any letter case."""
    suite = "workspace"

    @property
    def summary(self) -> str:
        return (type(self).__doc__ or "").strip().partition("\n")[0]

    def is_named(self, file: File) -> bool:
        return self.has_name(file.basename)

    def has_name(self, name: str) -> bool:
        return any(fnmatchcase(name.lower(), pattern.lower()) for pattern in self.patterns)


class Pipeline(Step):
    """One format. Give it a `layout`, or else write `parse` and `write`."""

    signature = b""
    """A file that starts with this is recognised whatever its name."""
    layout: Any = None
    writes_back = True

    def recognises(self, file: File) -> bool:
        return self.is_named(file) or (bool(self.signature) and file.head.startswith(self.signature))

    def parse(self, file: File) -> Parsed:
        return Parsed(*read(self.layout, file.data))

    def write(self, value: Any) -> bytes:
        """It is not given the file, so it cannot pass by copying."""
        return write(self.layout, value)

    def validate(self, file: File) -> Iterable[str]:
        """Yields warnings, and raises `BadInputError` if the file is broken in a way that parsing does not show."""
        return ()

    def count(self, file: File) -> Mapping[str, int]:
        """What the file adds to the totals."""
        return {}

    def export(self, file: File, out: Output) -> None:
        out.json(".json", plain(file.value, file.text))

    def take_edits(self, file: File, edited: Path) -> Sequence[str] | None:
        """Changes `file.value` as one of its exports has been changed. It may return warnings."""
        raise BadInputError(f"the pipeline {self.name!r} imports nothing; change the file through its Python API")


class Wrapper(Pipeline):
    """Compression round a file of any format. Other pipelines see what is inside."""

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
    name: bytes
    """With `/` or `\\` between its folders."""
    offset: int
    size: int


class Archive(Pipeline):
    """A file of files. Its members go through the pipelines as loose files do."""

    def members(self, stream: BinaryIO, size: int) -> Sequence[Member]:
        """Reads no more of the file than it must."""
        raise NotImplementedError

    def is_overlay(self, file: File) -> bool:
        """Whether its members count as lying beside it, where a loose file overrides one. Else it is their folder."""
        return False

    def pack(self, members: Mapping[bytes, bytes], like: Any, metadata: Mapping[bytes, bytes]) -> bytes:
        """`like` is None, or the value of an archive to which these are added. They replace those of the same name."""
        raise NotImplementedError


class Product(Step):
    """Something made from several files, once for each that `patterns` names. Its exports bear its own name."""

    def export(self, file: File, out: Output) -> None:
        raise NotImplementedError


@dataclass(frozen=True)
class Suite:
    """Pipelines that belong together. A package offers one through the entry points `lastro.suites`."""

    steps: Sequence[Pipeline | Product]
    reference: str = ""
    """Whose the `reference_counts` are, such as "A retail copy"."""
    reference_counts: Mapping[str, int] = field(default_factory=dict)
    write_sample: Callable[[Path, bool], None] | None = None
    """Fills a folder with made-up files: a few, or if the flag is set, as many as a real one has."""
