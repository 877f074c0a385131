"""Normalises a model of either version for drawing: Y is up, every number is finite and every normal has length 1."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from lastro.originals.empire_earth.models.cem import VERSION_2, version_of
from lastro.originals.empire_earth.models.submeshes import PLAYER_COLOUR, Submesh, Warn, is_player_colour, submeshes_of
from lastro.pipelines import File
from lastro.pipelines.json_values import to_nul

Y_UP = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]], np.float32)
MAGNITUDE_MAX = 1e9
"""The limit on coordinates, so that differences and squares stay finite."""
FRAMES_MAX = 512
"""A clip's morph weights grow with the square of the frame count. Retail models have up to 99 frames."""
ELEMENTS_MAX = 4_000_000
"""The limit on vertices plus triangles, times frames. Materials may overlap, so a small file could ask for any number.
"""
PLAYER_TINT = (0.15, 0.3, 1.0)
"""The colour that exports use in place of the owner's."""


@dataclass(frozen=True)
class MeshSurface:
    """The triangles of one material, with their vertices in every frame."""

    name: str
    image: int
    triangles: np.ndarray
    uvs: np.ndarray
    positions: np.ndarray
    normals: np.ndarray
    """Indexed by frame and vertex, like the positions."""

    @property
    def tint(self) -> tuple[float, float, float]:
        return PLAYER_TINT if self.name == PLAYER_COLOUR else (1.0, 1.0, 1.0)


@dataclass(frozen=True)
class ModelPart:
    """A node of a model's hierarchy: its surfaces, attachment points (tags), transforms and children."""

    name: str
    surfaces: list[MeshSurface]
    tags: list[tuple[str, np.ndarray]]
    """Each name with its position in each frame."""
    matrices: np.ndarray
    """The transform in each frame. There is at least one."""
    children: list["ModelPart"]

    @property
    def frame_count(self) -> int:
        return max([len(self.matrices), *(child.frame_count for child in self.children)])


def faults_of(model: Any, path: str = "model") -> Iterator[str]:
    faults: list[str] = []
    for _ in submeshes_of(model, faults.append):
        pass
    yield from (f"{path}: {each}" for each in faults)
    for number, child in enumerate(model.children):
        yield from faults_of(child, f"{path}.children[{number}]")


def root_part(file: File, warn: Warn) -> ModelPart:
    """Converts a file's model. Bad indices are dropped without a warning, since `faults_of` has reported them."""
    return _Converter(file, warn).part(file.value.model)


class _Converter:
    def __init__(self, file: File, warn: Warn) -> None:
        self._file, self._warn = file, warn
        self._elements_left = ELEMENTS_MAX

    def part(self, model: Any) -> ModelPart:
        frames = model.frames[:FRAMES_MAX]
        if len(frames) < len(model.frames):
            self._warn(f"only the first {FRAMES_MAX} of {len(model.frames):,} frames are exported")
        tags = _to_y_up(self._finite(np.array([each.tags for each in frames] or [np.zeros((model.tag_count, 3))])))
        matrices = np.array([each.matrix for each in frames] or [np.eye(4)], np.float32)
        matrices[:, 3] = 0, 0, 0, 1
        return ModelPart(
            self._text(model.name),
            list(self._surfaces(model, frames)),
            [(self._text(name), tags[:, number]) for number, name in enumerate(model.tag_names)],
            Y_UP @ self._finite(matrices, np.eye(4, dtype=np.float32)) @ Y_UP.T,
            [self.part(child) for child in model.children],
        )

    def _surfaces(self, model: Any, frames: list[Any]) -> Iterator[MeshSurface]:
        is_version_2 = version_of(model) == VERSION_2
        stored = np.array([each.vertices if is_version_2 else each.points for each in frames])
        for submesh in submeshes_of(model, lambda _: None):
            self._elements_left -= len(frames) * (len(submesh.source_indices) + len(submesh.triangles))
            if self._elements_left < 0:
                self._warn(f"geometry beyond {ELEMENTS_MAX:,} vertices and triangles over all frames is not exported")
                return
            positions = _to_y_up(
                self._finite((stored["position"] if is_version_2 else stored)[:, submesh.source_indices])
            )
            normals = (
                _to_y_up(stored["normal"][:, submesh.source_indices]) if is_version_2 else np.zeros_like(positions)
            )
            name = PLAYER_COLOUR if is_player_colour(submesh.name) else self._text(submesh.name)
            normals = _fixed_normals(normals, positions, submesh)
            yield MeshSurface(name, submesh.image, submesh.triangles, self._finite(submesh.uvs), positions, normals)

    def _finite(self, numbers: np.ndarray, instead: np.ndarray | float = 0.0) -> np.ndarray:
        is_usable = np.abs(numbers) <= MAGNITUDE_MAX
        if not is_usable.all():
            self._warn("has coordinates that are huge or not numbers, which are replaced")
        return np.where(is_usable, numbers, instead).astype(np.float32)

    def _text(self, name: bytes) -> str:
        return self._file.text(to_nul(name))


def _to_y_up(vectors: np.ndarray) -> np.ndarray:
    turned = vectors[..., [0, 2, 1]]
    np.negative(turned[..., 2], out=turned[..., 2])
    return turned


def _fixed_normals(normals: np.ndarray, positions: np.ndarray, submesh: Submesh) -> np.ndarray:
    """Normalises the normals. A zero or invalid one is computed from the adjacent triangles, or else points up."""
    normals, is_bad = _normalised(normals)
    if is_bad.any():
        first, second, third = (positions[:, corner].astype(float) for corner in submesh.triangles.T)
        faces, sums = np.cross(second - first, third - first), np.zeros(positions.shape)
        for corner in submesh.triangles.T:
            np.add.at(sums.swapaxes(0, 1), submesh.normal_groups[corner], faces.swapaxes(0, 1))
        normals[is_bad] = _normalised(sums[:, submesh.normal_groups][is_bad])[0]
    return normals


def _normalised(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    with np.errstate(all="ignore"):
        lengths = np.sqrt(np.square(vectors, dtype=float).sum(axis=-1))
        is_bad, units = ~np.isfinite(lengths) | (lengths == 0), (vectors / lengths[..., None]).astype(np.float32)
    units[is_bad] = 0, 1, 0
    return units, is_bad
