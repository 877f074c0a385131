"""The string tables of a Windows DLL, which is read as data.

    block   16 entries: a u16 count of UTF-16 units, and the units. A count of 0 is an unused id
    id      (the block's number - 1) x 16 + the entry's index

Blocks are rewritten in place. The rest of the file is copied unchanged, so a block cannot grow.
"""

import struct
from collections.abc import Iterator
from dataclasses import dataclass

from lastro.originals.empire_earth.language.resources import BlockLocation, find_blocks
from lastro.pipelines import BadInputError, Field, FormatError, Parsed

BLOCK_STRINGS = 16
UNITS_MAX = 2**16 - 1
SIZE_BYTES = 4


@dataclass(eq=False)
class StringBlock:
    """A block of 16 strings in one language."""

    location: BlockLocation
    strings: list[str]
    """They may contain lone surrogates."""
    padding: bytes = b""

    @property
    def ids(self) -> range:
        return range((self.location.number - 1) * BLOCK_STRINGS, self.location.number * BLOCK_STRINGS)


@dataclass(eq=False)
class StringLibrary:
    """A parsed DLL: its blocks of strings, and the bytes around them."""

    blocks: list[StringBlock]
    rest: bytes
    """The file, with zeros for the blocks and their sizes."""

    def strings(self) -> Iterator[tuple[int, int, str]]:
        """The id, the language and the text of each string that is not empty."""
        for block in self.blocks:
            pairs = zip(block.ids, block.strings, strict=True)
            yield from ((string_id, block.location.language, text) for string_id, text in pairs if text)


def read_library(data: bytes) -> Parsed:
    locations = find_blocks(data)
    bodies = [Field(f"blocks[{index}]", each.offset, each.size) for index, each in enumerate(locations)]
    sizes = [Field(f"sizes[{index}]", each.size_offset, SIZE_BYTES, each.size) for index, each in enumerate(locations)]
    fields = Field("", 0, len(data), children=list(_with_gaps(data, bodies + sizes)))
    blocks = [_read_block(data, location, field) for location, field in zip(locations, bodies, strict=True)]
    rest = bytearray(data)
    for field in bodies + sizes:
        rest[field.offset : field.offset + field.size] = bytes(field.size)
    return Parsed(StringLibrary(blocks, bytes(rest)), fields)


def write_library(library: StringLibrary) -> bytes:
    data = bytearray(library.rest)
    for block in library.blocks:
        location, body = block.location, block_bytes(block.strings)
        if len(body) > location.size:
            raise BadInputError(
                f"strings {block.ids[0]} to {block.ids[-1]} need {len(body):,} bytes, and their block has room for "
                f"{location.size:,}; shorten them, or use a resource editor"
            )
        body = (body + block.padding)[: location.size]
        data[location.offset : location.offset + len(body)] = body
        struct.pack_into("<I", data, location.size_offset, len(body))
    return bytes(data)


def block_bytes(strings: list[str]) -> bytes:
    texts = [text.encode("utf-16-le", "surrogatepass") for text in strings]
    if len(texts) != BLOCK_STRINGS or any(len(text) > 2 * UNITS_MAX for text in texts):
        raise BadInputError(f"a block must have {BLOCK_STRINGS} strings, each of at most {UNITS_MAX:,} UTF-16 units")
    return b"".join(struct.pack("<H", len(text) // 2) + text for text in texts)


def _read_block(data: bytes, location: BlockLocation, field: Field) -> StringBlock:
    block, start, end = StringBlock(location, []), location.offset, location.offset + location.size
    for string_id in block.ids:
        size, name = 2 + 2 * int.from_bytes(data[start : start + 2], "little"), f"id[{string_id}]"
        if start + size > end:
            found = f"only {end - start:,} before the end of the block"
            raise FormatError(start, f"{size:,} bytes", found, f"{field.name}.{name}")
        block.strings.append(data[start + 2 : start + size].decode("utf-16-le", "surrogatepass"))
        field.children.append(Field(name, start, size, displayed(block.strings[-1])))
        start += size
    block.padding = data[start:end]
    field.children += [Field("padding", start, end - start, block.padding, is_opaque=True)] * (start < end)
    return block


def displayed(text: str) -> str:
    """The text with U+FFFD for each lone surrogate, which UTF-8 cannot encode."""
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def _with_gaps(data: bytes, known: list[Field]) -> Iterator[Field]:
    """The fields in order, with opaque ones for the gaps.

    An overlap is an error, as editing one would corrupt another.
    """
    end, view = 0, memoryview(data)
    for index, field in enumerate([*sorted(known, key=lambda each: each.offset), Field("", len(data))]):
        if field.offset < end:
            raise FormatError(field.offset, "no overlap", f"another field that ends at offset {end:,}", field.name)
        if field.offset > end:
            yield Field(f"rest[{index}]", end, field.offset - end, view[end : field.offset], is_opaque=True)
        if field.name:
            yield field
        end = field.offset + field.size
