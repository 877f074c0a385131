"""A model made fit to draw: Y up, every number finite, every normal of length 1, and alike for both versions."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from lastro.originals.empire_earth.models.cem import NEW, version_of
from lastro.originals.empire_earth.models.patches import PLAYER_COLOUR, Patch, Warn, is_player_colour, patches_of
from lastro.pipelines import File
from lastro.pipelines.json_values import to_nul

Y_UP = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]], np.float32)
MAGNITUDE_MAX = 1e9
"""So that differences and squares stay finite."""
FRAMES_MAX = 512
"""A clip's weights grow with the square of this. Retail models have up to 99."""
ELEMENTS_MAX = 4_000_000
"""Vertices and triangles, times frames, in a file. Materials may overlap, so a small file could ask for any number."""
PLAYER_TINT = (0.15, 0.3, 1.0)
"""Stands in for the owner's colour."""


@dataclass(frozen=True)
class Surface:
    name: str
    image: int
    triangles: np.ndarray
    uvs: np.ndarray
    positions: np.ndarray
    normals: np.ndarray
    """Like the positions, by frame and vertex."""

    @property
    def tint(self) -> tuple[float, float, float]:
        return PLAYER_TINT if self.name == PLAYER_COLOUR else (1.0, 1.0, 1.0)


@dataclass(frozen=True)
class Part:
    name: str
    surfaces: list[Surface]
    tags: list[tuple[str, np.ndarray]]
    """Each name with its position in each frame."""
    matrices: np.ndarray
    """For each frame, of which there is at least one."""
    children: list["Part"]

    @property
    def frame_count(self) -> int:
        return max([len(self.matrices), *(child.frame_count for child in self.children)])


def faults_of(model: Any, place: str = "model") -> Iterator[str]:
    faults: list[str] = []
    for _ in patches_of(model, faults.append):
        pass
    yield from (f"{place}: {each}" for each in faults)
    for number, child in enumerate(model.children):
        yield from faults_of(child, f"{place}.children[{number}]")


def root_part(file: File, warn: Warn) -> Part:
    """Bad indices are left out in silence, as `faults_of` has named them."""
    return _Converter(file, warn).part(file.value.model)


class _Converter:
    def __init__(self, file: File, warn: Warn) -> None:
        self._file, self._warn = file, warn
        self._elements_left = ELEMENTS_MAX

    def part(self, model: Any) -> Part:
        frames = model.frames[:FRAMES_MAX]
        if len(frames) < len(model.frames):
            self._warn(f"only the first {FRAMES_MAX} of {len(model.frames):,} frames are exported")
        tags = _turned(self._finite(np.array([each.tags for each in frames] or [np.zeros((model.tag_count, 3))])))
        matrices = np.array([each.matrix for each in frames] or [np.eye(4)], np.float32)
        matrices[:, 3] = 0, 0, 0, 1
        return Part(
            self._text(model.name),
            list(self._surfaces(model, frames)),
            [(self._text(name), tags[:, number]) for number, name in enumerate(model.tag_names)],
            Y_UP @ self._finite(matrices, np.eye(4, dtype=np.float32)) @ Y_UP.T,
            [self.part(child) for child in model.children],
        )

    def _surfaces(self, model: Any, frames: list[Any]) -> Iterator[Surface]:
        is_new = version_of(model) == NEW
        stored = np.array([each.vertices if is_new else each.points for each in frames])
        for patch in patches_of(model, lambda _: None):
            self._elements_left -= len(frames) * (len(patch.places) + len(patch.triangles))
            if self._elements_left < 0:
                self._warn(f"what lies beyond {ELEMENTS_MAX:,} vertices and triangles over all frames is not exported")
                return
            positions = _turned(self._finite((stored["position"] if is_new else stored)[:, patch.places]))
            normals = _turned(stored["normal"][:, patch.places]) if is_new else np.zeros_like(positions)
            name = PLAYER_COLOUR if is_player_colour(patch.name) else self._text(patch.name)
            normals = _mended(normals, positions, patch)
            yield Surface(name, patch.image, patch.triangles, self._finite(patch.uvs), positions, normals)

    def _finite(self, numbers: np.ndarray, instead: np.ndarray | float = 0.0) -> np.ndarray:
        is_usable = np.abs(numbers) <= MAGNITUDE_MAX
        if not is_usable.all():
            self._warn("has coordinates that are huge or not numbers, which are replaced")
        return np.where(is_usable, numbers, instead).astype(np.float32)

    def _text(self, name: bytes) -> str:
        return self._file.text(to_nul(name))


def _turned(vectors: np.ndarray) -> np.ndarray:
    turned = vectors[..., [0, 2, 1]]
    np.negative(turned[..., 2], out=turned[..., 2])
    return turned


def _mended(normals: np.ndarray, positions: np.ndarray, patch: Patch) -> np.ndarray:
    """A normal without a direction is computed from the triangles round it, and failing that points up."""
    normals, is_bad = _unit(normals)
    if is_bad.any():
        first, second, third = (positions[:, corner].astype(float) for corner in patch.triangles.T)
        faces, sums = np.cross(second - first, third - first), np.zeros(positions.shape)
        for corner in patch.triangles.T:
            np.add.at(sums.swapaxes(0, 1), patch.normal_groups[corner], faces.swapaxes(0, 1))
        normals[is_bad] = _unit(sums[:, patch.normal_groups][is_bad])[0]
    return normals


def _unit(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    with np.errstate(all="ignore"):
        lengths = np.sqrt(np.square(vectors, dtype=float).sum(axis=-1))
        is_bad, units = ~np.isfinite(lengths) | (lengths == 0), (vectors / lengths[..., None]).astype(np.float32)
    units[is_bad] = 0, 1, 0
    return units, is_bad
