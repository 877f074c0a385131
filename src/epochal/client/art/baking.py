"""Turns a shape into meshes. A plainer level keeps the solids that show most, for as long as its budget lasts."""

from collections.abc import Mapping, Sequence
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from epochal.client.art.model import Clip, Mesh
from epochal.client.art.shapes import Form, Rank, Reals, Shape
from epochal.client.scene import Action

Clips = Mapping[Action, Clip]

STILL: Clips = {Action.IDLE: Clip(0, 1, 1.0)}
FOOT_SHADE = 0.8
"""Each upright solid darkens to this at its foot, which stands in for the light that its neighbours keep off."""
FACING_DOWN = -0.95


def bake(shape: Shape, clips: Clips = STILL, triangles_max: int | None = None) -> Mesh:
    """The whole shape, or with `triangles_max` a plain likeness of it."""
    forms = [solid.full if triangles_max is None else solid.plain for solid in shape.solids]
    points, triangles, solid_of_point = _gather(forms)
    mirrored = np.linalg.det(shape.matrices[:, 0]) < 0
    solid_of_triangle = solid_of_point[triangles[:, 0]]
    triangles = np.where(mirrored[solid_of_triangle, None], triangles[:, ::-1], triangles)
    matrices = shape.matrices[:, : max(clip.first + clip.count for clip in clips.values()), :3].astype(np.float32)
    frames = np.einsum("vfij,vj->fvi", matrices[solid_of_point], points)

    # What faces down both at rest and when fallen is never seen. From afar, at rest is enough.
    poses = [0, clips[Action.DIE].first + clips[Action.DIE].count - 1] if Action.DIE in clips else [0]
    normals = _normals(frames[poses if triangles_max is None else [0]], triangles)
    areas = np.linalg.norm(normals, axis=2)
    kept = (normals[..., 2] >= FACING_DOWN * areas).any(axis=0)
    if triangles_max is not None:
        costs, sizes = (np.bincount(solid_of_triangle, kept * each, len(forms)) for each in (1, areas[0]))
        kept &= _chosen(shape, costs, sizes, triangles_max)[solid_of_triangle]

    used, renumbered = np.unique(triangles[kept], return_inverse=True)
    colors = _colors(shape, frames[0, :, 2], solid_of_point)
    return Mesh(np.ascontiguousarray(frames[:, used]), renumbered.reshape(-1, 3).astype(np.int32), colors[used], clips)


def _gather(forms: Sequence[Form]) -> tuple[NDArray[np.float32], NDArray[np.int32], NDArray[np.intp]]:
    counts = np.array([len(form.points) for form in forms])
    points = np.ones((counts.sum(), 4), np.float32)
    points[:, :3] = np.concatenate([form.points for form in forms])
    firsts = np.repeat(counts.cumsum() - counts, [len(form.triangles) for form in forms])
    triangles = np.concatenate([form.triangles for form in forms]) + firsts[:, None]
    return points, triangles, np.repeat(np.arange(len(forms)), counts)


def _normals(frames: Reals, triangles: NDArray[np.int32]) -> Reals:
    first, second, third = (frames[:, corner] for corner in triangles.T)
    return np.cross(second - first, third - first)


def _chosen(shape: Shape, costs: NDArray[np.intp], sizes: NDArray[np.intp], triangles_max: int) -> NDArray[np.bool_]:
    """Solids of one size, such as a pair of legs, stay or go together."""
    worths = [
        (solid.rank is Rank.VITAL, float(f"{size / max(cost, 1):.2g}"), solid.paint)
        for solid, size, cost in zip(shape.solids, sizes, costs, strict=True)
    ]
    candidates = [
        number for number, solid in enumerate(shape.solids) if solid.rank is not Rank.DETAIL and sizes[number]
    ]
    chosen = np.zeros(len(worths), bool)
    for _, group in groupby(sorted(candidates, key=worths.__getitem__, reverse=True), key=worths.__getitem__):
        alike = list(group)
        if (cost := sum(costs[number] for number in alike)) <= triangles_max:
            chosen[alike] = True
            triangles_max -= cost
    return chosen


def _colors(shape: Shape, heights: Reals, solid_of_point: NDArray[np.intp]) -> NDArray[np.uint8]:
    firsts = np.searchsorted(solid_of_point, np.arange(len(shape.solids)))
    low, high = (extreme.reduceat(heights, firsts)[solid_of_point] for extreme in (np.minimum, np.maximum))
    depth = (high - heights) / np.maximum(high - low, 0.05)
    colors = np.array([solid.paint for solid in shape.solids], float)[solid_of_point]
    colors[:, :3] *= (1 - (1 - FOOT_SHADE) * depth)[:, None]
    return colors.round().astype(np.uint8)
