"""Synthetic scenarios and civilizations. The game cannot play them, since undocumented chunks contain random bytes."""

import struct
from typing import Any

import numpy as np

from lastro.originals.empire_earth.archives import pk01
from lastro.originals.empire_earth.scenarios import campaign, terrain
from lastro.originals.empire_earth.scenarios.chunks import TERRAIN_ID, TRIGGERS, TRIGGERS_ID, ScenarioChunk
from lastro.originals.empire_earth.scenarios.civilization import CivilizationPipeline
from lastro.originals.empire_earth.scenarios.container import (
    CLASSIC_VERSION,
    LENGTH_OF,
    PLAYER_FLAGS,
    PLAYER_SLOTS,
    SETUP,
    ScenarioFile,
    write_scenario_file,
)
from lastro.pipelines import layout

OBJECTS_ID = 5
CHUNK_IDS = (1, 2, 4, 3, 6, 10, 12, 5, 7, 8, 11)
USUAL_K = 17


def samples(generator: np.random.Generator, *, is_full: bool) -> dict[str, bytes]:
    scenarios, civilizations, side_tiles, object_bytes = (40, 21, 70, 340_000) if is_full else (2, 2, 24, 2000)
    files = {
        f"scenarios/map {index}.scn": _scenario(generator, b"Map %d" % index, side_tiles, object_bytes)
        for index in range(scenarios)
    }
    return files | {f"civilizations/people {each}.civ": _civilization(generator, each) for each in range(civilizations)}


def campaign_list(names: list[bytes]) -> bytes:
    return campaign.CampaignPipeline().write({"scenarios": names})


def _civilization(generator: np.random.Generator, index: int) -> bytes:
    bonuses = [{"row": row, "number": number} for row, number in generator.integers(1, (13, 24), (12, 2)).tolist()]
    return CivilizationPipeline().write({"name": b"People %d" % index, "bonuses": bonuses, "trailing": b""})


def _scenario(generator: np.random.Generator, name: bytes, side_tiles: int, object_bytes: int) -> bytes:
    packed = {
        TERRAIN_ID: _terrain(generator, side_tiles, side_tiles + int(generator.integers(side_tiles // 4))),
        OBJECTS_ID: generator.bytes(object_bytes),
        TRIGGERS_ID: layout.write(TRIGGERS, {"triggers": [_trigger(each) for each in range(12)], "rest": bytes(32)}),
    }
    payloads = {each: pk01.pack(packed[each]) if each in packed else generator.bytes(8) for each in CHUNK_IDS}
    chunks = [ScenarioChunk(*CLASSIC_VERSION, each, payload, payload, payload) for each, payload in payloads.items()]
    return write_scenario_file(ScenarioFile(_header(name), chunks, LENGTH_OF))


def _header(name: bytes) -> dict[str, Any]:
    players = [
        {"flags": PLAYER_FLAGS["human" if index < 2 else "inactive"], "name": b"Player %d" % index}
        | {"id": index, "colour": index, "team": 0, "starting_citizens": 5}
        | {"unknown_number": 1.0, "unknown_flags": [0, 0, 0]}
        for index in range(PLAYER_SLOTS)
    ]
    setup: dict[str, Any] = {each.name: 0 for each in SETUP.subcons}
    setup |= {"players": players, "campaign_name": b"", "scenario_name": name, "unknown_text": b""}
    setup |= {"last_epoch": 13, "unit_limit": 300, "player_count": 2}
    texts = ("player_names", "date", "unknown_text", "hints", "history", "movie", "map_picture", "voice_over")
    return dict.fromkeys(texts, b"") | {
        "length": 0,
        "name": name,
        "description": b"It is made up.",
        "major": CLASSIC_VERSION[0],
        "minor": CLASSIC_VERSION[1],
        "unknown_bytes": [0, 0, 0, 0],
        "setup": setup,
        "instructions": b"Hold the hills.",
        "unknown_number": 0,
    }


def _trigger(index: int) -> dict[str, Any]:
    return {
        "name": b"Trigger %d" % index,
        "description": b"",
        **{"on": 1, "looping": index % 2, "fired": 0, "cinematic": 0},
        "timers": [0, 0],
        "id": index,
        "conditions": [{"negate": 0, "joiner": 0, "condition_id": index}],
        "effects": [{"delay": 0, "joiner": 0, "effect_id": index}],
    }


def _terrain(generator: np.random.Generator, side_a: int, side_b: int) -> bytes:
    is_tile, is_point = (terrain.diamond(side_a, side_b, of_points=each) for each in (False, True))
    rows, columns = np.indices(is_point.shape) / len(is_point)
    waves = generator.uniform(-14, 14, (7, 3))
    heights = 1 + np.sum([np.sin(down * rows + across * columns + phase) for down, across, phase in waves], axis=0)
    lowest = np.minimum.reduce([heights[:-1, :-1], heights[:-1, 1:], heights[1:, :-1], heights[1:, 1:]])[is_tile]
    records, tiles = np.zeros(len(lowest), terrain.record_type(USUAL_K)), np.zeros(len(lowest), terrain.TILE)
    points = np.zeros(is_point.sum(), terrain.POINT)
    records["height"], points["height"] = lowest, heights[is_point]
    tiles["terrain"] = np.choose(np.digitize(lowest, (0.3, 2, 3.5)), (1, 0, 2, 5))
    sides = struct.pack("<ii", side_a, side_b)
    parts = sides, struct.pack("<I", USUAL_K), records.tobytes(), sides, tiles.tobytes(), points.tobytes(), bytes(16)
    return b"".join(parts)
