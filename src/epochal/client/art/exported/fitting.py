"""Fits an exported mesh to the game: scales it, adds a death animation if it has none, and makes levels of detail."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from epochal.client.art.model import AnimationClip, Mesh, Model
from epochal.client.world.scene import EntityAction, Floats
from epochal.data.errors import GameError

FOOTPRINT_SHARE = 0.95
REACH_TILES_MAX = 20
NEAR_TRIANGLES_MAX = 4000
KEPT_SHARE_MIN = 1 / 3
"""A mesh simplified below this share loses its outline and colours, so Epochal's own level is used instead."""
FALL_FRAMES, FALL_S = 8, 0.7
SLUMPED_SHARE = 0.5
BISECTION_STEPS = 10
"""Steps in the search for the finest grid that meets a triangle budget."""


def fit(mesh: Mesh, own: Model, footprint_tiles: int | None, scale: float | None) -> Model:
    """`own` is the procedural model that it replaces.

    With no `scale`, it fills the footprint or matches `own`'s size.
    """
    if not np.isfinite(mesh.frames).all() or not _rms_radius(mesh) > 0:
        raise GameError("it has no area, or has coordinates that are not numbers")
    frames = mesh.frames
    if scale is None and footprint_tiles:
        corners = _at_rest(mesh).reshape(-1, 3)[:, :2]
        frames = frames - np.append((corners.min(axis=0) + corners.max(axis=0)) / 2, 0)
        scale = FOOTPRINT_SHARE * footprint_tiles / np.ptp(corners, axis=0).max()
    mesh = replace(mesh, frames=(frames * (scale or _rms_radius(own.levels[0]) / _rms_radius(mesh))).astype(np.float32))
    if not (reach := np.abs(mesh.frames).max()) <= REACH_TILES_MAX:
        raise GameError(f"it reaches {reach:,.0f} tiles from its origin, which is over the limit of {REACH_TILES_MAX}")
    if EntityAction.DIE in own.levels[0].clips and EntityAction.DIE not in mesh.clips:
        mesh = _with_fall(mesh)
    _, own_middle, own_far = own.levels
    near = simplify(mesh, NEAR_TRIANGLES_MAX)
    # The renderer picks levels by their triangles. With more here, the far level would show too soon.
    budget = len(own_middle.triangles)
    middle = simplify(mesh, budget) if budget >= KEPT_SHARE_MIN * len(mesh.triangles) else None
    levels = near or own.levels[0], middle or own_middle, own_far
    return Model(levels, max(float(_at_rest(mesh)[..., 2].max()), own.height / 10), own.emblem)


def simplify(mesh: Mesh, triangles_max: int) -> Mesh | None:
    """Simplifies a mesh by vertex clustering: merges the vertices in each grid cell, and drops degenerate triangles.

    Vertices are merged only if they share a cell in a pose from every clip, so legs are not joined. Each keeps its own
    colour and texture coordinates. Returns None if nothing is left.
    """
    if len(mesh.triangles) <= triangles_max:
        return mesh
    # Largest first, because only the first of several coinciding triangles is kept.
    mesh = replace(mesh, triangles=mesh.triangles[np.argsort(-_areas(mesh.frames[0][mesh.triangles]))])
    poses = np.hstack([mesh.frames[clip.first + clip.count // 4] for clip in mesh.clips.values()])
    poses -= poses.min(axis=0)
    fine, coarse = 0.0, float(poses.max())
    for _ in range(BISECTION_STEPS):
        side = (fine + coarse) / 2
        is_within = len(_surviving(mesh, _cells(poses, side))) <= triangles_max
        fine, coarse = (fine, side) if is_within else (side, coarse)
    cells = _cells(poses, coarse)
    triangles = _surviving(mesh, cells)
    if not 0 < len(triangles) <= triangles_max:
        return None
    sizes = np.bincount(cells)
    sums = np.add.reduceat(mesh.frames[:, np.argsort(cells)], sizes.cumsum() - sizes, axis=1)
    used, renumbered = np.unique(triangles, return_inverse=True)
    return replace(
        mesh,
        frames=(sums / sizes[:, None])[:, cells[used]].astype(np.float32, order="C"),
        triangles=renumbered.reshape(-1, 3).astype(np.int32),
        colors=mesh.colors[used],
        uvs=None if mesh.uvs is None else mesh.uvs[used],
    )


def _cells(poses: Floats, side: float) -> NDArray[np.intp]:
    """A number for each vertex, shared by those in the same cell."""
    positions = np.ascontiguousarray(poses // side, np.int16)
    return np.unique(positions.view(f"V{positions[0].nbytes}").ravel(), return_inverse=True)[1]


def _surviving(mesh: Mesh, cells: NDArray[np.intp]) -> NDArray[np.int32]:
    """Returns the triangles that span three cells, without duplicates."""
    corners = cells[mesh.triangles]
    spanning = np.flatnonzero((corners != np.roll(corners, 1, axis=1)).all(axis=1))
    # The key starts at the lowest cell but keeps the winding, so the two sides of a flat part stay distinct.
    turns = (corners[spanning].argmin(axis=1, keepdims=True) + np.arange(3)) % 3
    names = np.take_along_axis(corners[spanning], turns, axis=1) @ len(cells) ** np.arange(3, dtype=np.int64)
    return np.asarray(mesh.triangles[spanning[np.unique(names, return_index=True)[1]]])


def _at_rest(mesh: Mesh) -> Floats:
    """By triangle, corner and axis, without the triangles that belong to other clips."""
    corners = mesh.frames[mesh.clips[EntityAction.IDLE].first][mesh.triangles]
    return np.asarray(corners[np.ptp(corners, axis=1).any(axis=1)])


def _areas(corners: Floats) -> Floats:
    return np.asarray(np.linalg.norm(np.cross(*np.diff(corners, axis=1).swapaxes(0, 1)), axis=1) / 2)


def _rms_radius(mesh: Mesh) -> float:
    """The root mean square distance of its surface from its feet. A raised spear hardly adds to it."""
    corners = _at_rest(mesh)
    areas = _areas(corners)
    # The mean of a square over a triangle is its mean at the middles of the edges.
    squares = np.square((corners + np.roll(corners, 1, axis=1)) / 2).sum(axis=2).mean(axis=1)
    return float(np.sqrt(np.average(squares, weights=areas))) if areas.any() else 0.0


def _with_fall(mesh: Mesh) -> Mesh:
    """Adds a death clip. A model that is taller than it is wide rolls onto its side, and any other slumps."""
    _, width, height = np.ptp(_at_rest(mesh), axis=(0, 1))
    standing = mesh.frames[mesh.clips[EntityAction.IDLE].first]
    fallen = np.linspace(0, 1, FALL_FRAMES, dtype=np.float32)[:, None] ** 2
    frames = np.tile(standing, (FALL_FRAMES, 1, 1))
    if height > width:
        rolled = (standing[:, 1] + 1j * standing[:, 2]) * np.exp(-1j * fallen * np.pi / 2)
        frames[..., 1], frames[..., 2] = rolled.real, rolled.imag + fallen * width / 4
    else:
        frames[..., 2] *= 1 - (1 - SLUMPED_SHARE) * fallen
    clips = {**mesh.clips, EntityAction.DIE: AnimationClip(len(mesh.frames), FALL_FRAMES, FALL_S)}
    return replace(mesh, frames=np.concatenate([mesh.frames, frames]), clips=clips)
