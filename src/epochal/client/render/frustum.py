"""Frustum culling, and fitting the shadow map to the ground in view."""

from math import ceil, cos, dist, floor, log2, sin

import numpy as np
from numpy.typing import NDArray

from epochal.client.world.camera import FOCAL_LENGTH, Camera, Vector
from epochal.client.world.ground_surface import SAMPLES_PER_TILE
from epochal.client.world.player_colors import PlayerColors
from epochal.client.world.scene import Floats, Scene

SUN = np.array([0.62, -0.16, 0.77]) / np.linalg.norm([0.62, -0.16, 0.77])
"""Points towards the sun. It lights the fronts of buildings, and at the default yaw casts shadows to the left."""
TALLEST = 4.0
"""An entity up to this tall is drawn even while its feet are below the window."""
SLACK_PER_DISTANCE = 0.03
SHADOW_DEPTH_TILES = 16.0
SHADOW_SIZES_PER_DOUBLING = 4
HEIGHTS_READ_MAX = 200_000


class ViewFrustum:
    """The trapezoid of ground that the camera sees, with a margin so that culling survives small camera moves.

    It is measured horizontally: `across` to the right of the eye, and `along` in front of it.
    """

    def __init__(self, camera: Camera, pixels: tuple[int, int], shadow_side: int) -> None:
        self.pixels, self._size = pixels, tuple(camera.size)
        self.distance, self.points_per_tile = camera.distance, camera.points_per_tile
        self.pixels_per_tile = camera.points_per_tile * _pixels_per_point(camera, pixels)
        self._slack = SLACK_PER_DISTANCE * camera.distance
        self._eye = camera.pose.eye[:2]
        self._axes = np.array([[-sin(camera.yaw), cos(camera.yaw)], [cos(camera.yaw), sin(camera.yaw)]])
        self._fit(camera, camera.ground.lowest, camera.ground.highest)
        # The heights in view span less than the map's, which makes for less to draw and for sharper shadows.
        if 0 < (heights := self._heights_in_view(camera)).size <= HEIGHTS_READ_MAX:
            self._fit(camera, float(heights.min()), float(heights.max()))
        corners = self._corners()
        self.box = np.maximum(corners.min(axis=0), 0), np.minimum(corners.max(axis=0), camera.ground.size)
        """The corners of the bounding box of the map in view."""
        self.passes_edge = bool((corners < 0).any() or (corners > camera.ground.size).any())
        self._to_shadow, self._shadow_texel_tiles = self._fit_shadows(shadow_side)

    def is_valid_for(self, camera: Camera, pixels: tuple[int, int]) -> bool:
        moved = max(map(dist, self._outline, camera.outline(self._lowest)))
        return moved < self._slack and (pixels, tuple(camera.size)) == (self.pixels, self._size)

    def uniform_block(self, camera: Camera, scene: Scene, time_s: float, colors: PlayerColors) -> Floats:
        """Returns the data of the `View` uniform block in shaders/view.glsl."""
        span_s, pose, pixel_ratio = scene.time_s - scene.from_s, camera.pose, _pixels_per_point(camera, self.pixels)
        blend = min(max((time_s - scene.from_s) / span_s, 0), 1) if span_s > 0 else 1
        vectors: list[list[float]] = [
            [*pose.eye, camera.points_per_tile * pixel_ratio * camera.distance],
            [*pose.right, pixel_ratio],
            [*pose.up, camera.points_per_tile],
            [*camera.ground.size, *self.pixels],
            [self._shadow_texel_tiles, time_s, blend, span_s],
            *([red / 255, green / 255, blue / 255, 1] for red, green, blue in colors),
        ]
        return np.concatenate([camera.matrix().T, self._to_shadow.T, vectors], dtype=np.float32).ravel()

    def contains(self, x: Floats, y: Floats, margin: float | Floats) -> NDArray[np.bool_]:
        """Returns a conservative mask of the positions in view."""
        (right_x, right_y), (ahead_x, ahead_y) = self._axes.tolist()
        east, south = x - float(self._eye[0]), y - float(self._eye[1])
        across, along = east * right_x + south * right_y, east * ahead_x + south * ahead_y
        beyond_sides = np.abs(across) - self._half_width(along)
        beyond_ends = np.abs(along - (self._near + self._far) / 2) - (self._far - self._near) / 2
        return np.asarray(np.maximum(beyond_sides, beyond_ends) <= margin)

    def _half_width(self, along: Floats) -> Floats:
        return along * self._spread + self._half_width_at_eye

    def _fit(self, camera: Camera, lowest: float, highest: float) -> None:
        self._lowest, self._highest, self._outline = lowest, highest, camera.outline(lowest)
        top_left, *_, bottom_left = self._outline
        positions = np.array([top_left, bottom_left, camera.outline(highest + TALLEST)[-1]])
        far, *near = ((positions - self._eye) @ self._axes[1]).tolist()
        self._near, self._far = min(near) - self._slack, far + self._slack
        pose, slant = camera.pose, camera.aspect / FOCAL_LENGTH
        self._spread = float(np.hypot(*pose.forward[:2]) * slant)
        self._half_width_at_eye = float((lowest - pose.eye[2]) * pose.forward[2] * slant + self._slack * (1 + slant))

    def _corners(self) -> Vector:
        along = np.array([self._near, self._far] * 2)
        corners: Vector = self._eye + np.column_stack([self._half_width(along) * [1, 1, -1, -1], along]) @ self._axes
        return corners

    def _heights_in_view(self, camera: Camera) -> Floats:
        corners = np.maximum(self._corners() * SAMPLES_PER_TILE, 0).astype(int)
        (left, top), (right, bottom) = corners.min(axis=0), corners.max(axis=0) + 2
        return camera.ground.heights[top:bottom, left:right]

    def _fit_shadows(self, side: int) -> tuple[Vector, float]:
        """Returns the shadow matrix, and the size of a shadow texel in tiles.

        A position is projected along the sun's direction to height 0, and its height is its depth. The shadow map's
        extent changes in steps and moves by whole texels, so that shadows do not shimmer as the view pans.
        """
        slide, corners = -SUN[:2] / SUN[2], self._corners()
        turned = np.vstack([corners + slide * height for height in (self._lowest, self._highest + 1)]) @ self._axes.T
        matrix, texels = np.identity(4), []
        for axis, (least, most) in enumerate(zip(turned.min(axis=0), turned.max(axis=0), strict=True)):
            span = 2 ** (ceil(log2(most - least) * SHADOW_SIZES_PER_DOUBLING) / SHADOW_SIZES_PER_DOUBLING)
            texels.append(span / side)
            start = floor(((least + most) / 2 - span / 2) / texels[-1]) * texels[-1]
            matrix[axis] = np.array([*self._axes[axis], self._axes[axis] @ slide, -start]) / span
        top = self._highest + SHADOW_DEPTH_TILES / 2
        matrix[2] = np.array([0, 0, -1, top]) / (self._highest - self._lowest + SHADOW_DEPTH_TILES)
        return matrix, max(texels)


def _pixels_per_point(camera: Camera, pixels: tuple[int, int]) -> float:
    return pixels[1] / max(camera.size[1], 1)
