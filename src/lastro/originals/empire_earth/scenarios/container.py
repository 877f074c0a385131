"""The file format of scenarios (`.scn`) and saved games (`.ees`).

    u32 length of the rest, name, description, u32 major and minor version, player names, date, 4 bytes
    setup    16 players, the game's settings, its campaign, u32 count of players. It fits versions 231 and 250
    ids      u32 count, then each chunk's id
    texts    7 strings, then a u32
    chunks   u32 major and minor version, u32 id, u32 size, the payload

If the setup does not fit, the ids are searched for, and the setup is kept as opaque bytes.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from construct import Construct, Int8ul, Int32sl, Int32ul, this

from lastro.originals.empire_earth.field_types import FLOAT, STRING
from lastro.originals.empire_earth.scenarios.chunks import ScenarioChunk, read_chunks
from lastro.pipelines import (
    Checked,
    Counted,
    Field,
    FormatError,
    Numbers,
    Opaque,
    Parsed,
    Repeated,
    Text,
    layout,
    record,
)

CLASSIC_VERSION = (0, 231)
PLAYER_SLOTS = 16
PLAYER_FLAGS = {"human": 1, "defeated": 2, "inactive": 4}
LENGTH_BYTES = 4
LENGTH_OF = "the rest of the file"
CHUNK_HEADER_BYTES = 16
SEARCHED_BYTES_MAX = 2**20
CANDIDATES_MAX = 1000
_IDS = re.compile(b"(?=%b)" % b"|".join(rb"\x%02x\0\0\0(?:[\x01-\x0c]\0\0\0){%d}" % (n, n) for n in range(9, 17)))

PLAYER = record(
    flags=Int32ul,
    name=STRING,
    unknown_number=Opaque(Numbers(FLOAT)),
    **dict.fromkeys(("id", "colour", "team", "starting_citizens"), Int32sl),
    unknown_flags=Opaque(Numbers("u1", 3)),
)
SETUP = record(
    players=Repeated(PLAYER_SLOTS, PLAYER),
    speed=Int32sl,
    unknown_setting=Opaque(Int32sl),
    **dict.fromkeys(("variant", "map_size", "first_epoch", "last_epoch", "resources", "unit_limit"), Int32sl),
    **dict.fromkeys(("wonders_to_win", "difficulty"), Int32sl),
    **dict.fromkeys(("victory_allowed", "teams_locked", "speed_locked", "map_revealed", "cheats"), Int8ul),
    unknown_flag_1=Opaque(Int8ul),
    custom_civilizations=Int8ul,
    unknown_flag_2=Opaque(Int8ul),
    campaign_name=STRING,
    scenario_name=STRING,
    unknown_number=Opaque(Int32sl),
    unknown_flag_3=Opaque(Int8ul),
    unknown_text=Opaque(STRING),
    player_count=Int32ul,
)
_START = {
    "length": Int32ul,
    "name": STRING,
    "description": STRING,
    "major": Int32ul,
    "minor": Int32ul,
    "player_names": STRING,
    "date": STRING,
    "unknown_bytes": Opaque(Numbers("u1", 4)),
}
_CHUNK = record(
    major=Int32ul,
    minor=Int32ul,
    id=Checked(Int32ul, lambda value, chunk: value == chunk._.header.chunk_ids[chunk._index], "the header's next id"),
    payload=Text(),
)


def _container(setup: Construct) -> Construct:
    header = record(
        **_START,
        setup=setup,
        chunk_ids=Counted(Int32ul, 4 + CHUNK_HEADER_BYTES),
        unknown_text=Opaque(STRING),
        **dict.fromkeys(("hints", "history", "movie", "map_picture", "instructions", "voice_over"), STRING),
        unknown_number=Opaque(Int32ul),
    )
    return record(header=header, chunks=Repeated(lambda file: len(file.header.chunk_ids), _CHUNK))


DECODED = _container(SETUP)
SEARCHED = _container(Opaque(this._params.setup_bytes))


@dataclass(eq=False)
class ScenarioFile:
    """A parsed scenario or saved game."""

    header: Any
    chunks: list[ScenarioChunk]
    length_of: str | None = None
    """`LENGTH_OF` if the first field was right, so that writing updates it. A wrong one is written unchanged."""

    @property
    def is_setup_decoded(self) -> bool:
        return not isinstance(self.header["setup"], bytes)


def read_scenario_file(data: bytes) -> Parsed:
    value, fields = _read_container(data)
    _, chunks = fields.children
    length_of = LENGTH_OF if value.header.length == len(data) - LENGTH_BYTES else None
    return Parsed(ScenarioFile(value.header, read_chunks(value.chunks, chunks.children), length_of), fields)


def write_scenario_file(contents: ScenarioFile) -> bytes:
    chunks: list[dict[str, Any]] = [
        {"major": each.major, "minor": each.minor, "id": each.id, "payload": each.payload()} for each in contents.chunks
    ]
    header = {**contents.header, "chunk_ids": [each.id for each in contents.chunks]}
    data = layout.write(DECODED if contents.is_setup_decoded else SEARCHED, {"header": header, "chunks": chunks})
    if contents.length_of is None:
        return data
    return (len(data) - LENGTH_BYTES).to_bytes(LENGTH_BYTES, "little") + data[LENGTH_BYTES:]


def _read_container(data: bytes) -> tuple[Any, Field]:
    start, start_fields = layout.read_start(record(header=record(**_START)), data)
    try:
        return layout.read(DECODED, data)
    except FormatError as error:
        faults = [error]
    for offset in _candidates(data, start_fields.size):
        try:
            return layout.read(SEARCHED, data, setup_bytes=offset - start_fields.size)
        except FormatError as error:
            faults.append(error)
    # An attempt that got past the header had the right offset, so its error is the real one.
    if fault := next((each for each in faults if not each.field.startswith("header")), None):
        raise fault
    if (start.header.major, start.header.minor) == CLASSIC_VERSION:
        raise faults[0]
    raise FormatError(
        start_fields.size, "a header with 9 to 16 chunk ids and 7 texts", "none", "header.setup", start_fields
    )


def _candidates(data: bytes, start: int) -> Iterator[int]:
    """The offsets at which a count from 9 to 16 is followed by that many ids from 1 to 12."""
    return (match.start() for match in islice(_IDS.finditer(data, start, SEARCHED_BYTES_MAX), CANDIDATES_MAX))
