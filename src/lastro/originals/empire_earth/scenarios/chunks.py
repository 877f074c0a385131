"""The chunks of a scenario. Each payload is compressed with PK01, unless it is very small.

triggers   u32 count of triggers, then other lists whose records are not known
trigger    name, description, 4 flags, 2 i32 timers, i32 id, counted conditions, counted effects
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from construct import Int8ul, Int32sl

from lastro.originals.empire_earth.archives import pk01
from lastro.originals.empire_earth.field_types import STRING, STRING_BYTES_MIN
from lastro.originals.empire_earth.scenarios.terrain import read_terrain, write_terrain
from lastro.pipelines import Counted, Field, FormatError, Numbers, Opaque, layout, record

TERRAIN_ID, TRIGGERS_ID = 4, 6
CHUNK_NAMES = {
    2: "random seed",
    3: "camera",
    TERRAIN_ID: "terrain",
    5: "players and objects",
    TRIGGERS_ID: "triggers",
    7: "diplomacy",
    10: "visual effects",
}
UNPACKED_BYTES_MAX = 2**28
"""The limit for all the chunks of one file together."""

TRIGGER = record(
    name=STRING,
    description=STRING,
    **dict.fromkeys(("on", "looping", "fired", "cinematic"), Int8ul),
    timers=Numbers("<i4", 2),
    id=Int32sl,
    conditions=Counted(record(negate=Int8ul, joiner=Int32sl, condition_id=Int32sl), 9),
    effects=Counted(record(delay=Int32sl, joiner=Int32sl, effect_id=Int32sl), 12),
)
TRIGGERS = record(triggers=Counted(TRIGGER, 2 * STRING_BYTES_MIN + 24), rest=Opaque())


class _Codec(NamedTuple):
    read: Callable[[bytes], tuple[Any, Field]]
    write: Callable[[Any], bytes]


_CODECS = {
    TERRAIN_ID: _Codec(read_terrain, write_terrain),
    TRIGGERS_ID: _Codec(partial(layout.read, TRIGGERS), partial(layout.write, TRIGGERS)),
}


@dataclass(eq=False)
class ScenarioChunk:
    """One chunk of a scenario or a save."""

    major: int
    minor: int
    id: int
    content: Any
    """Its fields, or its unpacked bytes if they are not decoded."""
    stored: bytes = b""
    unpacked: bytes = b""
    """Its bytes as they were read. Compressors differ, so `stored` is reused if the content still encodes to these."""
    decode_error: str | None = None
    """Why a chunk of a known kind could not be decoded."""

    @property
    def is_decoded(self) -> bool:
        return not isinstance(self.content, bytes)

    def payload(self) -> bytes:
        data: bytes = _CODECS[self.id].write(self.content) if self.is_decoded else self.content
        if data == self.unpacked:
            return self.stored
        return pk01.pack(data) if pk01.is_packed(self.stored) or pk01.is_packed(data) else data


def read_chunks(records: Sequence[Any], fields: Sequence[Field]) -> list[ScenarioChunk]:
    """Unpack and decode the chunks. Each payload's field is split, in place, into its size and its content."""
    chunks, bytes_left = [], UNPACKED_BYTES_MAX
    for each, field in zip(records, fields, strict=True):
        counted = field.children.pop()
        start = counted.offset + counted.size - len(each.payload)
        data = _unpack(each.payload, bytes_left, start, f"chunks{field.name}.payload")
        bytes_left -= len(data)
        chunks.append(ScenarioChunk(each.major, each.minor, each.id, data, each.payload, data))
        size = Field("size", counted.offset, start - counted.offset, len(each.payload))
        field.children += [size, _decode(chunks[-1], start)]
    return chunks


def _unpack(stored: bytes, bytes_left: int, offset: int, field: str) -> bytes:
    if not pk01.is_packed(stored):
        return stored
    try:
        if (size := layout.read(pk01.LAYOUT, stored)[0].size) > bytes_left:
            expected = f"chunks that unpack to at most {UNPACKED_BYTES_MAX:,} bytes in all"
            raise FormatError(len(pk01.SIGNATURE), expected, f"one of {size:,}")
        return pk01.unpack(stored)
    except FormatError as error:
        raise FormatError(offset + error.offset, error.expected, error.found, field) from None


def _decode(chunk: ScenarioChunk, offset: int) -> Field:
    if chunk.id in _CODECS:
        try:
            chunk.content, content = _CODECS[chunk.id].read(chunk.unpacked)
        except FormatError as error:
            chunk.decode_error = str(error)
        else:
            content.name = "unpacked"
            for _, each in content.descendants():
                each.is_decoded = True
            return Field("payload", offset, len(chunk.stored), children=[content], decoded_size=content.size)
    return Field("payload", offset, len(chunk.stored), chunk.stored, is_opaque=True)
