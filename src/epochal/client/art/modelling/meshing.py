"""Bakes a shape into meshes. Each level of detail keeps the most visible solids that fit its triangle budget."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from epochal.client.art.model import AnimationClip, Mesh, Model
from epochal.client.art.modelling.shapes import Geometry, LodPriority, Reals, Shape, face_normals
from epochal.client.world.scene import EntityAction, Floats

Clips = Mapping[EntityAction, AnimationClip]

STILL: Clips = {EntityAction.IDLE: AnimationClip(0, 1, 1.0)}
FOOT_SHADE = 0.8
"""Each solid darkens to this at its base, as cheap ambient occlusion."""
SHADED_HEIGHT_MIN = 0.05
FACING_DOWN = -0.95


class TriangleBudget(NamedTuple):
    """The most triangles at each level."""

    near: int
    middle: int
    far: int


def build_model(shape: Shape, budget: TriangleBudget, far: Mesh, clips: Clips = STILL) -> Model:
    near, middle = bake(shape, budget.near, clips), bake(shape, budget.middle, clips, plain=True)
    return Model((near, middle, far), float(near.frames[0, :, 2].max()))


def bake(shape: Shape, triangles_max: int, clips: Clips = STILL, *, plain: bool = False) -> Mesh:
    left_out = LodPriority.DETAIL if plain else LodPriority.SUBSTITUTE
    numbers = [number for number, solid in enumerate(shape.solids) if solid.priority is not left_out]
    frame_count = max(clip.first + clip.count for clip in clips.values())
    shape = Shape(tuple(shape.solids[number] for number in numbers), shape.matrices[numbers, :frame_count])
    points, triangles, solid_of_point = _gather([solid.plain if plain else solid.full for solid in shape.solids])
    solid_of_triangle = solid_of_point[triangles[:, 0]]
    mirrored = np.linalg.det(shape.matrices[:, 0]) < 0
    triangles = np.where(mirrored[solid_of_triangle, None], triangles[:, ::-1], triangles)
    frames = np.einsum("vfij,vj->fvi", shape.matrices[:, :, :3].astype(np.float32)[solid_of_point], points)

    # What faces down both at rest and when fallen is never seen. From afar, at rest is enough.
    dying = None if plain else clips.get(EntityAction.DIE)
    normals = face_normals(frames[[0, dying.first + dying.count - 1] if dying else [0]][:, triangles])
    areas = np.linalg.norm(normals, axis=2)
    kept = (normals[..., 2] >= FACING_DOWN * areas).any(axis=0)
    if kept.sum() > triangles_max:
        costs, sizes = (np.bincount(solid_of_triangle, kept * each, len(numbers)) for each in (1, areas[0]))
        kept &= _chosen(shape, costs.tolist(), sizes.tolist(), triangles_max)[solid_of_triangle]

    used, renumbered = np.unique(triangles[kept], return_inverse=True)
    colors = _colors(shape, frames[0, :, 2], solid_of_point)
    return Mesh(np.ascontiguousarray(frames[:, used]), renumbered.reshape(-1, 3).astype(np.int32), colors[used], clips)


def _gather(geometries: Sequence[Geometry]) -> tuple[Floats, NDArray[np.int32], NDArray[np.intp]]:
    counts = np.array([len(geometry.points) for geometry in geometries])
    points = np.ones((counts.sum(), 4), np.float32)
    points[:, :3] = np.concatenate([geometry.points for geometry in geometries])
    firsts = np.repeat(counts.cumsum() - counts, [len(geometry.triangles) for geometry in geometries])
    triangles = np.concatenate([geometry.triangles for geometry in geometries]) + firsts[:, None]
    return points, triangles, np.repeat(np.arange(len(geometries)), counts)


def _chosen(shape: Shape, costs: Sequence[float], sizes: Sequence[float], room: float) -> NDArray[np.bool_]:
    """Chooses solids by area per triangle.

    Solids that are alike, such as a pair of legs, are kept or dropped together.
    """
    worths = [
        (
            solid.priority in (LodPriority.VITAL, LodPriority.SUBSTITUTE),
            float(f"{size / max(cost, 1):.2g}"),
            solid.paint,
        )
        for solid, size, cost in zip(shape.solids, sizes, costs, strict=True)
    ]
    chosen = np.zeros(len(worths), bool)
    for _, group in groupby(sorted(range(len(worths)), key=worths.__getitem__, reverse=True), key=worths.__getitem__):
        alike = list(group)
        if (cost := sum(costs[number] for number in alike)) <= room:
            chosen[alike] = True
            room -= cost
    return chosen


def _colors(shape: Shape, heights: Reals, solid_of_point: NDArray[np.intp]) -> NDArray[np.uint8]:
    firsts = np.searchsorted(solid_of_point, np.arange(len(shape.solids)))
    low, high = (extreme.reduceat(heights, firsts)[solid_of_point] for extreme in (np.minimum, np.maximum))
    depth = (high - heights) / np.maximum(high - low, SHADED_HEIGHT_MIN)
    colors = np.array([solid.paint for solid in shape.solids], float)[solid_of_point]
    colors[:, :3] *= (1 - (1 - FOOT_SHADE) * depth)[:, None]
    return colors.round().astype(np.uint8)
