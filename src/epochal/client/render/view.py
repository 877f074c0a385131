"""What one frame sees: the patch of ground in view, and how the sun's shadows are fitted to it."""

from math import ceil, cos, floor, log2, sin

import numpy as np
from numpy.typing import NDArray

from epochal.client.camera import LENS, Camera, Vector
from epochal.client.ground import SAMPLES_PER_TILE
from epochal.client.scene import Floats, Scene

SUN = np.array([0.62, -0.16, 0.77]) / np.linalg.norm([0.62, -0.16, 0.77])
"""Towards it. It lights the fronts of buildings, and at the usual yaw throws shadows to the left."""
TALLEST = 3.0
"""What stands this high is drawn while its feet are still below the window."""
SHADOW_DEPTH_TILES = 16.0
SHADOW_SIZES_PER_DOUBLING = 4
HEIGHTS_READ_MAX = 200_000


class View:
    """It is measured `across` to the right of the eye and `along` in front of it, both on the level."""

    def __init__(self, camera: Camera, pixels: tuple[int, int], shadow_side: int) -> None:
        self.stance = camera.stance, pixels
        self.pixels = pixels
        self.distance = camera.distance
        self.points_per_tile = camera.points_per_tile
        self.pixels_per_point = pixels[1] / max(camera.size[1], 1)
        self.pixels_per_tile = self.points_per_tile * self.pixels_per_point
        self._camera, self._eye = camera, camera.pose.eye[:2]
        self._axes = np.array([[-sin(camera.yaw), cos(camera.yaw)], [cos(camera.yaw), sin(camera.yaw)]])
        self._lowest, self._highest = camera.ground.lowest, camera.ground.highest
        self._fit()
        self._narrow_heights()
        self._fit()
        corners = self._corners()
        self.box = np.maximum(corners.min(axis=0), 0), np.minimum(corners.max(axis=0), camera.ground.size)
        """The least and the greatest place of the map that may be in view."""
        self.passes_edge = bool((corners < 0).any() or (corners > camera.ground.size).any())
        pose, (to_shadow, shadow_texel_tiles) = camera.pose, self._fit_shadows(shadow_side)
        self._block = np.concatenate(
            [
                camera.matrix().T.ravel(),
                to_shadow.T.ravel(),
                [*pose.eye, self.pixels_per_tile * camera.distance],
                [*pose.right, self.pixels_per_point],
                [*pose.up, self.points_per_tile],
                [*camera.ground.size, *pixels],
                [shadow_texel_tiles],
            ]
        )

    def block(self, scene: Scene, time_s: float) -> Floats:
        """The `View` block of shaders/view.glsl."""
        span_s = scene.time_s - scene.from_s
        blend = min(max((time_s - scene.from_s) / span_s, 0), 1) if span_s > 0 else 1
        return np.append(self._block, [time_s, blend, span_s]).astype(np.float32)

    def sees(self, x: Floats, y: Floats, margin: float | Floats) -> NDArray[np.bool_]:
        """It errs towards yes."""
        (right_x, right_y), (ahead_x, ahead_y) = self._axes.tolist()
        east, south = x - float(self._eye[0]), y - float(self._eye[1])
        across, along = east * right_x + south * right_y, east * ahead_x + south * ahead_y
        beyond_sides = np.abs(across) - self._half_width(along)
        beyond_ends = np.abs(along - (self._near + self._far) / 2) - (self._far - self._near) / 2
        return np.asarray(np.maximum(beyond_sides, beyond_ends) <= margin)

    def _half_width(self, along: Floats) -> Floats:
        return along * self._spread + self._half_width_at_eye

    def _fit(self) -> None:
        camera, pose = self._camera, self._camera.pose
        # Corners 0 and 3 are the top and the bottom of the window's left side.
        self._far = self._along(camera.outline(self._lowest)[0])
        self._near = min(self._along(camera.outline(height)[3]) for height in (self._lowest, self._highest + TALLEST))
        slant = camera.aspect / LENS
        self._spread = float(np.hypot(*pose.forward[:2]) * slant)
        self._half_width_at_eye = float((self._lowest - pose.eye[2]) * pose.forward[2] * slant)

    def _along(self, place: tuple[float, float]) -> float:
        return float(self._axes[1] @ (place - self._eye))

    def _corners(self) -> Vector:
        along = np.array([self._near, self._far] * 2)
        corners: Vector = self._eye + np.column_stack([self._half_width(along) * [1, 1, -1, -1], along]) @ self._axes
        return corners

    def _narrow_heights(self) -> None:
        """From those of the whole map to those in view, which makes for less to draw and for sharper shadows."""
        corners = np.maximum(self._corners() * SAMPLES_PER_TILE, 0).astype(int)
        (left, top), (right, bottom) = corners.min(axis=0), corners.max(axis=0) + 2
        heights = self._camera.ground.heights[top:bottom, left:right]
        if 0 < heights.size <= HEIGHTS_READ_MAX:
            self._lowest, self._highest = float(heights.min()), float(heights.max())

    def _fit_shadows(self, side: int) -> tuple[Vector, float]:
        """A place slides down its sunbeam to level 0, and its height is its depth.

        The map's size changes in steps and it moves by whole texels, so that shadows do not crawl as the view pans.
        """
        slide = -SUN[:2] / SUN[2]
        landed = np.vstack([self._corners() + slide * height for height in (self._lowest, self._highest + 1)])
        turned = landed @ self._axes.T
        matrix, texels = np.identity(4), []
        for axis, (least, most) in enumerate(zip(turned.min(axis=0), turned.max(axis=0), strict=True)):
            span = 2 ** (ceil(log2(most - least) * SHADOW_SIZES_PER_DOUBLING) / SHADOW_SIZES_PER_DOUBLING)
            texels.append(span / side)
            start = floor(((least + most) / 2 - span / 2) / texels[-1]) * texels[-1]
            matrix[axis] = np.array([*self._axes[axis], self._axes[axis] @ slide, -start]) / span
        top = self._highest + SHADOW_DEPTH_TILES / 2
        matrix[2] = np.array([0, 0, -1, top]) / (self._highest - self._lowest + SHADOW_DEPTH_TILES)
        return matrix, max(texels)
