"""Generates sample models, and the `dbgraphics` table that gives them textures and clips."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from lastro.originals.empire_earth.models import cem
from lastro.originals.empire_earth.models.sample_shapes import PLAYER, SAMPLE_MODELS, Box, SampleModel
from lastro.originals.empire_earth.models.submeshes import PLAYER_COLOUR
from lastro.originals.empire_earth.tables.container import write_table
from lastro.originals.empire_earth.tables.table import DataTable
from lastro.originals.empire_earth.textures.samples import GRID, SWATCHES, texture_stem
from lastro.pipelines import layout

RETAIL_COUNT, RETAIL_V1_COUNT = 730, 11
ANIMATED_SHARE = 0.23
"""With the range of frames, this gives about the retail size."""
SLOTS = 7, 13, 0
"""Idle, move and attack, each a third of the frames."""
FRAME_MS = 100


class _Detail(NamedTuple):
    frame_count: int = 24
    lod_count: int = 1
    divisions: int = 1
    """How many segments each edge of a box has."""


def samples(generator: np.random.Generator, *, is_full: bool) -> dict[str, bytes]:
    count = RETAIL_COUNT if is_full else len(SAMPLE_MODELS)
    files, table = {}, DataTable.blank("dbgraphics", count)
    for number in range(count):
        sample = SAMPLE_MODELS[number % len(SAMPLE_MODELS)]
        sample = sample._replace(is_version_1=sample.is_version_1 and number < RETAIL_V1_COUNT * len(SAMPLE_MODELS))
        detail = _Detail() if number < len(SAMPLE_MODELS) else _retail_detail(generator)
        stem = f"models/{sample.name}_{number // len(SAMPLE_MODELS):02}"
        model = _model(sample, detail) | {"name": b"Scene Root"}
        files[f"{stem}.cem"] = layout.write(cem.FILE, {"model": model, "trailing": b""})
        _describe(table, number, stem, detail.frame_count)
    return files | {"db/dbgraphics.dat": write_table(table)}


def _retail_detail(generator: np.random.Generator) -> _Detail:
    if generator.random() < ANIMATED_SHARE:
        return _Detail(int(generator.integers(30, 100)), 10)
    return _Detail(1, 10, int(generator.integers(2, 5)))


def _describe(table: DataTable, number: int, stem: str, frame_count: int) -> None:
    title = stem.rpartition("/")[2].encode()
    model, texture = (each.replace("/", "\\").encode() for each in (stem, texture_stem(number)))
    table.texts[number].update(title=title, model=model, texture=texture)
    values: dict[str, Any] = {"label": title, "row_id": number, "drawn": 1, "opacity": 1}
    for third, slot in enumerate(SLOTS if frame_count >= len(SLOTS) else ()):
        frames = np.flatnonzero(_clip_phases(frame_count)[0] == third)
        clip = {"first_frame": frames[0], "last_frame": frames[-1], "frame_ms": FRAME_MS, "loops": 1}
        values |= {f"anim_{slot}_{name}": value for name, value in clip.items()}
    for name, value in values.items():
        table.rows[name][number] = value


def _clip_phases(frame_count: int) -> tuple[np.ndarray, np.ndarray]:
    """For each frame, its clip and the fraction of that clip which has passed."""
    return np.divmod(np.arange(frame_count) * len(SLOTS) / frame_count, 1)


def _model(sample: SampleModel, detail: _Detail) -> dict[str, Any]:
    names = {False: b"body", True: PLAYER_COLOUR.encode()}
    groups = {name: [box for box in sample.boxes if (box.swatch == PLAYER) == key] for key, name in names.items()}
    vertices = np.concatenate([_vertices(box, detail) for boxes in groups.values() for box in boxes], axis=1)
    cube, cube_triangles = _cube(detail.divisions)
    if sample.is_one_sided:
        cube_triangles = cube_triangles[cube["normal"][cube_triangles[:, 0]] @ (1, -1, 0) >= 0]
    triangles = {
        name: np.concatenate([cube_triangles + each * len(cube) for each in range(len(boxes))])
        for name, boxes in groups.items()
        if boxes
    }
    centre = vertices["position"][0].mean(axis=0)
    frames = _frames(sample, vertices["position"], centre)
    children = [_model(child, detail) for child in sample.children]
    shared = {"name": sample.name.encode(), "centre": centre, "tag_names": [b"attack"], "children": children}
    return shared | (
        _v1_fields(vertices, triangles, frames)
        if sample.is_version_1
        else _v2_fields(vertices, triangles, frames, detail)
    )


def _frames(sample: SampleModel, positions: np.ndarray, centre: np.ndarray) -> list[dict[str, Any]]:
    matrices = np.tile(np.eye(4), (len(positions), 1, 1))
    matrices[:, :3, 3] = sample.origin
    if sample.spin_axis is not None:
        matrices[:, :3, :3] = _rotations(sample.spin_axis, np.linspace(0, 2 * np.pi, len(positions), endpoint=False))
    columns = {
        "radius": np.linalg.norm(positions - centre, axis=2).max(axis=1),
        "tags": positions[:, [positions[0, :, 1].argmax()]],
        "matrix": matrices,
        "box_minimum": positions.min(axis=1),
        "box_maximum": positions.max(axis=1),
    }
    return [{name: values[frame] for name, values in columns.items()} for frame in range(len(positions))]


def _v2_fields(
    vertices: np.ndarray, triangles: dict[bytes, np.ndarray], frames: list[Any], detail: _Detail
) -> dict[str, Any]:
    lods = [[each[: len(each) // (level + 1)] for each in triangles.values()] for level in range(detail.lod_count)]
    materials, first_vertex = [], 0
    for number, (name, own) in enumerate(triangles.items()):
        ranges = [(sum(map(len, lod[:number])), len(lod[number])) for lod in lods]
        span = {"first_vertex": first_vertex, "vertex_count": int(own.max()) + 1}
        materials.append({"name": name, "image": number, "triangle_ranges": ranges, "texture_name": b"", **span})
        first_vertex += span["vertex_count"]
    return {
        "major": 2,
        "minor": 0,
        "lods": [{"triangles": np.concatenate(lod)} for lod in lods],
        "materials": materials,
        "frames": [frame | {"vertices": each} for frame, each in zip(frames, vertices, strict=True)],
    }


def _v1_fields(vertices: np.ndarray, triangles: dict[bytes, np.ndarray], frames: list[Any]) -> dict[str, Any]:
    indices, groups = np.zeros((0, 3), int), []
    for name, own in triangles.items():
        groups.append({"name": name, "triangles": len(indices) + np.arange(len(own))})
        indices = np.concatenate([indices, own + indices.max(initial=-1) + 1])
    corners, zeros = np.zeros(indices.shape, cem.CORNER), np.zeros(vertices.shape[1])
    corners["vertex"], corners["uv"], corners["colour"] = indices, vertices["uv"][0][indices], 1
    moving = zip(frames, vertices["position"], strict=True)
    return {
        "major": 1,
        "minor": 3,
        "unknown_byte": 0,
        "unknown_per_point": zeros,
        "triangles": corners,
        "groups": groups,
        "materials": [{"triangles": np.arange(len(indices)), "flag": 1, "texture": {"name": b"body", "number": 0}}],
        "vertices": [(point, 0) for point in range(len(zeros))],
        "frames": [frame | {"points": points, "normal_codes": zeros} for frame, points in moving],
    }


def _vertices(box: Box, detail: _Detail) -> np.ndarray:
    """A box's vertices in each frame."""
    cube, (clips, phases) = _cube(detail.divisions)[0], _clip_phases(detail.frame_count)
    stride = box.stride_radians * np.sin(2 * np.pi * phases)
    angles = np.choose(clips.astype(int), [stride / 8, stride, box.strike_radians * np.sin(np.pi * phases)])
    turns, pivot = (
        (_rotations(2, np.array([box.turn_radians])) @ _rotations(0, angles)).mT,
        np.array([0, 0, box.pivot_z]),
    )
    row, column = divmod([*SWATCHES].index("white" if box.swatch == PLAYER else box.swatch), GRID)
    vertices = np.zeros((detail.frame_count, len(cube)), cem.VERTEX)
    vertices["position"] = (cube["position"] * box.size + box.centre - pivot) @ turns + pivot
    vertices["normal"] = cube["normal"] @ turns
    vertices["uv"] = (0.15 + 0.7 * cube["uv"] + (column, row)) / GRID
    return vertices


def _rotations(axis: int, angles: np.ndarray) -> np.ndarray:
    first, second = (axis + 1) % 3, (axis + 2) % 3
    matrices = np.tile(np.eye(3), (len(angles), 1, 1))
    matrices[:, first, first] = matrices[:, second, second] = np.cos(angles)
    matrices[:, second, first], matrices[:, first, second] = np.sin(angles), -np.sin(angles)
    return matrices


@cache
def _cube(divisions: int) -> tuple[np.ndarray, np.ndarray]:
    """The vertices and triangles of a unit cube round the origin."""
    side = divisions + 1
    uvs = np.indices((side, side)).reshape(2, -1).T / divisions
    starts = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    square = (starts + np.array([0, side, side + 1, 0, side + 1, 1])).reshape(-1, 3)
    faces = np.zeros((6, len(uvs)), cem.VERTEX)
    for number, face in enumerate(faces):
        normal, across = np.eye(3)[number % 3] * (1 if number < 3 else -1), np.eye(3)[(number + 1) % 3]
        face["position"] = normal / 2 + (uvs - 0.5) @ np.array([across, np.cross(normal, across)])
        face["normal"], face["uv"] = normal, uvs
    return faces.ravel(), np.concatenate([square + number * len(uvs) for number in range(len(faces))])
