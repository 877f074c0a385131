"""Checks and exports scenarios and saves."""

from collections.abc import Iterator, Mapping
from typing import Any

from lastro.originals.empire_earth.archives import pk01
from lastro.originals.empire_earth.scenarios.chunks import CHUNK_NAMES, TERRAIN_ID, TRIGGERS_ID, ScenarioChunk
from lastro.originals.empire_earth.scenarios.container import (
    PLAYER_FLAGS,
    ScenarioFile,
    read_scenario_file,
    write_scenario_file,
)
from lastro.originals.empire_earth.scenarios.terrain import has_attached_entries
from lastro.pipelines import File, Output, Parsed, Pipeline
from lastro.pipelines.json_values import to_json_value


class ScenarioPipeline(Pipeline):
    """Scenarios and saves: header, chunks and triggers to JSON, and terrain to a picture and a height map."""

    name = "scenario"
    patterns = ("*.scn", "*.ees")

    def parse(self, file: File) -> Parsed:
        return read_scenario_file(file.data)

    def write(self, value: ScenarioFile) -> bytes:
        return write_scenario_file(value)

    def validate(self, file: File) -> Iterator[str]:
        if not file.value.is_setup_decoded:
            yield "its players and settings do not fit version 231's layout, so they are kept as bytes"
        for index, chunk in enumerate(file.value.chunks):
            if chunk.decode_error:
                name = f"chunks[{index}] ({CHUNK_NAMES[chunk.id]})"
                yield f"{name} could not be decoded, so it is kept as bytes; once unpacked, {chunk.decode_error}"
            elif chunk.id == TERRAIN_ID and has_attached_entries(chunk.content):
                yield f"chunks[{index}] (terrain) has more than plain records for its tiles, so they are kept as bytes"

    def count(self, file: File) -> Mapping[str, int]:
        return {"scenarios": 1}

    def export(self, file: File, out: Output) -> None:
        # Imported here, because Pillow is slow to import.
        from lastro.originals.empire_earth.scenarios.pictures import export_terrain

        chunks = file.value.chunks
        decoded = {chunk.id: chunk.content for chunk in reversed(chunks) if chunk.is_decoded}
        document = {
            "format": 1,
            "header": _header(file),
            "chunks": [_export_chunk(chunk, index, out) for index, chunk in enumerate(chunks)],
            "terrain": export_terrain(decoded[TERRAIN_ID], out) if TERRAIN_ID in decoded else None,
            "triggers": to_json_value(decoded[TRIGGERS_ID].triggers, file.text) if TRIGGERS_ID in decoded else None,
        }
        out.json(".json", document)


def _header(file: File) -> dict[str, Any]:
    contents = file.value
    header: dict[str, Any] = to_json_value(contents.header, file.text) | {"length_of": contents.length_of}
    if not contents.is_setup_decoded:
        return header | {"setup": None, "setup_hex": contents.header.setup.hex()}
    for player in header["setup"]["players"]:
        player.update({name: bool(player["flags"] & bit) for name, bit in PLAYER_FLAGS.items()})
    return header


def _export_chunk(chunk: ScenarioChunk, index: int, out: Output) -> dict[str, Any]:
    """Write the chunk's bytes, even if it is decoded, since parts of it are not understood.

    An id may occur twice, so the file's name also has the index.
    """
    suffix = f".chunk-{index}-id-{chunk.id}.bin"
    out.write(suffix, chunk.unpacked)
    return {
        "id": chunk.id,
        "name": CHUNK_NAMES.get(chunk.id),
        "major": chunk.major,
        "minor": chunk.minor,
        "packed": pk01.is_packed(chunk.stored),
        "stored_size": len(chunk.stored),
        "size": len(chunk.unpacked),
        "decoded": chunk.is_decoded,
        "file": out.stem.rpartition("/")[2] + suffix,
    }
