"""Splits a model of either version into one submesh for each material, at full detail. Bad indices are dropped."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from lastro.originals.empire_earth.models.cem import VERSION_2, version_of
from lastro.pipelines.json_values import to_nul

PLAYER_COLOUR = "player color"
Warn = Callable[[str], None]


@dataclass(frozen=True)
class Submesh:
    """The triangles and vertices that one material draws."""

    name: bytes
    image: int
    source_indices: np.ndarray
    """For each of its vertices, the vertex of a 2.0 frame or the point of a 1.3 frame."""
    uvs: np.ndarray
    triangles: np.ndarray
    """Indices into its own vertices."""
    normal_groups: np.ndarray
    """Vertices with the same number share a computed normal."""


def is_player_colour(name: bytes) -> bool:
    return to_nul(name).strip().lower() == PLAYER_COLOUR.encode()


def submeshes_of(model: Any, warn: Warn) -> Iterator[Submesh]:
    """Yields the submeshes that have any triangles."""
    if not model.frames:
        warn("has no frames, so it is not drawn")
        return
    submeshes = _v2_submeshes(model, warn) if version_of(model) == VERSION_2 else _v1_submeshes(model, warn)
    yield from (each for each in submeshes if len(each.triangles))


def _v2_submeshes(model: Any, warn: Warn) -> Iterator[Submesh]:
    vertices = model.frames[0].vertices
    for number, material in enumerate(model.materials if model.lods else ()):
        first, count = material.triangle_ranges[0].tolist()
        listed = model.lods[0].triangles[first : first + count].astype(np.int64)
        available = max(len(vertices) - material.first_vertex, 0)
        triangles = listed[(listed < available).all(axis=1)]
        used = int(triangles.max(initial=-1)) + 1
        if lost := count - len(triangles):
            warn(f"materials[{number}] has {lost:,} of {count:,} triangles out of range, which are left out")
        if count and not used <= material.vertex_count <= available:
            warn(f"materials[{number}] claims {material.vertex_count:,} vertices, uses {used:,} and has {available:,}")
        source_indices = material.first_vertex + np.arange(min(max(material.vertex_count, used), available))
        yield Submesh(
            material.name,
            material.image,
            source_indices,
            vertices["uv"][source_indices],
            triangles,
            np.arange(len(source_indices)),
        )


def _v1_submeshes(model: Any, warn: Warn) -> Iterator[Submesh]:
    """A triangle that no material lists is drawn with image 0. One that several list goes to the last."""
    owners = np.full(len(model.triangles), -1)
    is_tinted = np.zeros(len(owners), bool)
    for number, material in enumerate(model.materials):
        owners[_within(material.triangles, len(owners), f"materials[{number}]", warn)] = number
    for number, group in enumerate(model.groups):
        is_tinted[_within(group.triangles, len(owners), f"groups[{number}]", warn)] |= is_player_colour(group.name)
    is_valid_vertex = np.append(model.vertices["point"] < model.point_count, False)
    is_valid = is_valid_vertex[np.minimum(model.triangles["vertex"], len(model.vertices))].all(axis=1)
    if lost := int((~is_valid).sum()):
        warn(f"has {lost:,} of {len(owners):,} triangles out of range, which are left out")
    for owner, tinted in sorted(set(zip(owners[is_valid].tolist(), is_tinted[is_valid].tolist(), strict=True))):
        texture = model.materials[owner].texture if owner >= 0 else None
        name = PLAYER_COLOUR.encode() if tinted else texture.name if texture else b""
        corners = model.triangles[is_valid & (owners == owner) & (is_tinted == tinted)].ravel()
        # The unexplained number is in the position that has the image number in version 2.0.
        yield _welded(model, name, texture.number if texture else 0, corners)


def _within(indices: np.ndarray, count: int, where: str, warn: Warn) -> np.ndarray:
    if (indices >= count).any():
        warn(f"{where} lists triangles out of range, which are left out")
    return np.asarray(indices[indices < count])


def _welded(model: Any, name: bytes, image: int, corners: np.ndarray) -> Submesh:
    """UVs belong to corners in 1.3, so a vertex is repeated for each UV that it has."""
    keys = np.column_stack([corners["vertex"], np.ascontiguousarray(corners["uv"]).view("<u4")])
    _, firsts, indices = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    vertices = corners["vertex"][firsts]
    groups = np.unique(vertices, return_inverse=True)[1]
    return Submesh(
        name, image, model.vertices["point"][vertices], corners["uv"][firsts], indices.reshape(-1, 3), groups
    )
