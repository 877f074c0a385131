"""SSA archives.

    `rass`, u32 1, u32 0, u32 size of the directory
    directory   for each member: a path, u32 first byte, u32 last byte (inclusive), u32 size
    metadata    u32 count, then a key and a value for each
    data        the members

Retail archives have their data in the directory's order with no gaps. Others keep whatever order and gaps they have.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, BinaryIO

from construct import Int32ul, this

from lastro.originals.empire_earth.field_types import STRING, STRING_BYTES_MIN
from lastro.pipelines import (
    Archive,
    Checked,
    Constant,
    Counted,
    Field,
    File,
    Filling,
    FormatError,
    Member,
    Opaque,
    Output,
    Parsed,
    layout,
    record,
)

HEADER_BYTES = 16
ENTRY_BYTES = STRING_BYTES_MIN + 12
"""The size of a directory entry, without the characters of its path."""
HEAD_BYTES_MAX = 2**24
"""The limit on the directory and metadata together. The game's largest are about 200 KB."""
HEAD = record(
    signature=Constant(b"rass"),
    version=Checked(Int32ul, lambda version, _: version == 1, "version 1"),
    reserved=Opaque(Int32ul),
    directory_size=Int32ul,
    directory=Filling(this.directory_size, record(path=STRING, first=Int32ul, last=Int32ul, size=Int32ul)),
    metadata=Counted(record(key=STRING, value=STRING), 2 * STRING_BYTES_MIN),
)


@dataclass(eq=False)
class SsaMember:
    """One file in an archive, with what is needed to write the archive back byte for byte."""

    path: bytes
    data: bytes | memoryview
    """The stored bytes, which may be compressed."""
    data_order: int
    """The rank of its data in the file, which may differ from its rank in the directory."""
    gap: bytes = b""
    """The unused bytes before its data."""
    first_correction: int = 0
    last_correction: int = 0
    """The directory's offsets minus the computed ones. Packers disagree on the offsets of an empty member."""


@dataclass(eq=False)
class SsaContents:
    """A parsed archive."""

    members: list[SsaMember] = field(default_factory=list)
    metadata: list[tuple[bytes, bytes]] = field(default_factory=list)
    reserved: int = 0
    trailing: bytes = b""


class Ssa(Archive):
    """SSA archives: the game's data, and its campaigns."""

    name = "ssa"
    patterns = ("*.ssa",)
    signature = b"rass\1\0\0\0"

    def is_overlay(self, file: File) -> bool:
        return file.basename == "data.ssa"

    def members(self, stream: BinaryIO, size: int) -> Sequence[Member]:
        head, _ = _read_head(stream.read(HEAD_BYTES_MAX), size)
        return [Member(each.path, each.first, each.size) for each in head.directory]

    def parse(self, file: File) -> Parsed:
        head, fields = _read_head(file.data[:HEAD_BYTES_MAX], len(file.data))
        data, end, members = memoryview(file.data), fields.size, {}
        for data_order, (index, entry) in enumerate(_in_file_order(head)):
            start = entry.first if entry.size else end
            corrections = entry.first - start, entry.last - (start + entry.size - 1)
            members[index] = SsaMember(
                entry.path, data[start : start + entry.size], data_order, bytes(data[end:start]), *corrections
            )
            fields.children += [Field("gap", end, start - end, data[end:start], is_opaque=True)] * (start > end)
            fields.children.append(Field(f"data[{index}]", start, entry.size, file.text(entry.path)))
            end = start + entry.size
        fields.children += [Field("trailing", end, len(data) - end, data[end:], is_opaque=True)] * (len(data) > end)
        fields.size, metadata = len(data), [(each.key, each.value) for each in head.metadata]
        return Parsed(
            SsaContents([members[each] for each in sorted(members)], metadata, head.reserved, bytes(data[end:])), fields
        )

    def write(self, value: SsaContents) -> bytes:
        metadata = [{"key": key, "value": text} for key, text in value.metadata]
        directory_size = sum(ENTRY_BYTES + len(each.path) for each in value.members)
        end = (
            HEADER_BYTES
            + directory_size
            + 4
            + sum(2 * STRING_BYTES_MIN + len(b"".join(each)) for each in value.metadata)
        )
        entries, parts = {}, []
        for member in sorted(value.members, key=lambda each: each.data_order):
            start, size = end + len(member.gap), len(member.data)
            end = start + size
            first, last = start + member.first_correction, end - 1 + member.last_correction
            entries[member] = {"path": member.path, "first": first % 2**32, "last": last % 2**32, "size": size}
            parts += [member.gap, member.data]
        directory = [entries[member] for member in value.members]
        head = {"version": 1, "reserved": value.reserved, "directory_size": directory_size}
        return b"".join(
            [layout.write(HEAD, head | {"directory": directory, "metadata": metadata}), *parts, value.trailing]
        )

    def pack(self, members: Mapping[bytes, bytes], like: SsaContents | None, metadata: Mapping[bytes, bytes]) -> bytes:
        contents = like or SsaContents()
        by_path = {each.path: each for each in reversed(contents.members)}
        is_sorted = [each.path for each in contents.members] == sorted(by_path)
        for path, data in members.items():
            stored = by_path.get(path) or SsaMember(path.replace(b"/", b"\\"), b"", len(contents.members))
            if path not in by_path:
                contents.members.append(stored)
            if path not in by_path or data != stored.data:
                # The game itself gives an empty member's first byte as its last.
                stored.data, stored.first_correction, stored.last_correction = data, 0, int(not data)
        if is_sorted and not members.keys() <= by_path.keys():
            contents.members.sort(key=lambda each: each.path)
            for data_order, each in enumerate(contents.members):
                each.data_order = data_order
        if metadata:
            contents.metadata = list((dict(contents.metadata) | dict(metadata)).items())
        return self.write(contents)

    def count(self, file: File) -> Mapping[str, int]:
        return {"archives": 1, "files in archives": len(file.value.members)}

    def export(self, file: File, out: Output) -> None:
        members = [{"path": file.text(each.path), "stored_size": len(each.data)} for each in file.value.members]
        metadata = {file.text(key): file.text(text) for key, text in file.value.metadata}
        out.json(".json", {"format": 1, "metadata": metadata, "members": members})


def _in_file_order(head: Any) -> list[tuple[int, Any]]:
    return sorted(enumerate(head.directory), key=lambda each: (each[1].first, each[1].size))


def _read_head(start: bytes, size: int) -> tuple[Any, Field]:
    """Reads the directory and metadata. Members may not overlap, or a small archive could cause endless work."""
    head, fields = layout.read_start(HEAD, start)
    end, directory = fields.size, next(each for each in fields.children if each.name == "directory")
    for index, entry in _in_file_order(head):
        if entry.size and not end <= entry.first <= size - entry.size:
            found = f"{entry.size:,} bytes from offset {entry.first:,}"
            expected = f"a member that lies between offsets {end:,} and {size:,}"
            raise FormatError(directory.children[index].offset, expected, found, f"directory[{index}]", fields)
        end = entry.first + entry.size if entry.size else end
    return head, fields
