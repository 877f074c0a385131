"""The perspective camera. A "point" is a window coordinate, measured from the top left corner."""

from dataclasses import dataclass
from math import atan2, cos, hypot, log, pi, radians, sin, tan

import numpy as np
from numpy.typing import ArrayLike, NDArray

from epochal.client.world.ground_surface import Ground
from epochal.client.world.scene import Floats

Point = tuple[float, float]
Vector = NDArray[np.float64]

FOCAL_LENGTH = 1 / tan(radians(15))
"""In half heights of the window, for a vertical field of view of 30 degrees."""
DISTANCE_MIN = 2.6
DISTANCE_DEFAULT = 25.0
YAW_DEFAULT = -3 * pi / 4
PITCH_DEGREES_BY_DISTANCE = {DISTANCE_MIN: 28, DISTANCE_DEFAULT: 50, 300: 58}
_LOG_DISTANCES, _DEGREES = np.array([(log(tiles), degrees) for tiles, degrees in PITCH_DEGREES_BY_DISTANCE.items()]).T
AIM_HEIGHT = 0.4
"""The camera aims at the height of a soldier's chest."""
CLEARANCE = 0.6
"""The least height of the eye over the ground."""
RAY_STEPS = 256


@dataclass(frozen=True)
class Pose:
    """The camera's position and its three unit axes."""

    eye: Vector
    right: Vector
    up: Vector
    forward: Vector


class Camera:
    """An orbit camera that looks at a focus on the ground. Its pitch follows from its distance."""

    def __init__(self, ground: Ground, size: tuple[int, int]) -> None:
        self.ground = ground
        self.size = size
        self.yaw = YAW_DEFAULT
        """The heading along which it looks."""
        self._focus = ground.size[0] / 2, ground.size[1] / 2
        self._distance = DISTANCE_DEFAULT
        self._cached_pose: tuple[object, Pose] | None = None

    @property
    def focus(self) -> Point:
        """The position on the map in the middle of the view."""
        return self._focus

    @focus.setter
    def focus(self, position: Point) -> None:
        self._focus = self._on_map(*position)

    @property
    def distance(self) -> float:
        return self._distance

    @distance.setter
    def distance(self, tiles: float) -> None:
        self._distance = min(max(float(tiles), DISTANCE_MIN), self.distance_max)

    @property
    def distance_max(self) -> float:
        """The distance from which the whole map is in view at any yaw."""
        reach = hypot(*self.ground.size) / 2
        return max(reach * (FOCAL_LENGTH * max(0.88, 1 / self.aspect) + 0.6), 2 * DISTANCE_DEFAULT)

    @property
    def aspect(self) -> float:
        return max(self.size[0], 1) / max(self.size[1], 1)

    @property
    def pitch(self) -> float:
        return radians(np.interp(log(self._distance), _LOG_DISTANCES, _DEGREES))

    @property
    def points_per_tile(self) -> float:
        """The scale in the middle of the view."""
        return self._focal_points / self._distance

    @property
    def view_key(self) -> tuple[object, ...]:
        """A value that compares equal for as long as the view is unchanged."""
        return self._focus, self._distance, self.yaw, tuple(self.size)

    @property
    def pose(self) -> Pose:
        if self._cached_pose is None or self._cached_pose[0] != self.view_key:
            self._cached_pose = self.view_key, self._find_pose()
        return self._cached_pose[1]

    def pan(self, dx_points: float, dy_points: float) -> None:
        """Moves the view right and down the screen."""
        across, back = dx_points / self.points_per_tile, dy_points / self.points_per_tile / sin(self.pitch)
        x, y = self._focus
        self.focus = (
            x - across * sin(self.yaw) - back * cos(self.yaw),
            y + across * cos(self.yaw) - back * sin(self.yaw),
        )

    def zoom(self, factor: float, toward: Point | None = None) -> None:
        """A factor over 1 magnifies. The ground under `toward` stays under it."""
        if toward is None:
            self.distance /= factor
            return
        anchor = self._raycast(toward)
        self.distance /= factor
        # Moving the focus changes the height of the eye, so one correction is not quite enough.
        for _ in range(3):
            error = anchor - self._at_height(self._ray(toward), anchor[2])
            self.focus = self._focus[0] + error[0], self._focus[1] + error[1]

    def show_all(self) -> None:
        """Zooms out to the whole map, which sits a little high in the window to clear the lower panels."""
        self.focus = self.ground.size[0] / 2, self.ground.size[1] / 2
        self.distance = self.distance_max
        self.pan(0, self.size[1] / 10)

    def ground_at(self, point: Point) -> Point:
        x, y, _ = self._raycast(point)
        return self._on_map(x, y)

    def project(self, x: ArrayLike, y: ArrayLike, z: ArrayLike) -> tuple[Floats, Floats, Floats]:
        """Returns the window x and y of positions, and the points that a tile spans at each.

        A position behind the eye is put far outside the window.
        """
        pose = self.pose
        east, south, above = (
            np.asarray(axis, np.float32) - eye for axis, eye in zip((x, y, z), pose.eye.tolist(), strict=True)
        )
        right, up, depth = (
            east * along[0] + south * along[1] + above * along[2]
            for along in (pose.right.tolist(), pose.up.tolist(), pose.forward.tolist())
        )
        scale = np.where(depth > 0, self._focal_points / np.maximum(depth, 1e-3), np.float32(0))
        screen_y = np.where(depth > 0, self.size[1] / 2 - up * scale, np.float32(1e9))
        return self.size[0] / 2 + right * scale, screen_y, scale

    def outline(self, height: float | None = None) -> list[Point]:
        """Returns the window's corners on level ground, clockwise from the top left. They may lie beyond the map."""
        level = float(self.ground.smoothed_height_at(*self._focus)) if height is None else height
        right, bottom = self.size
        corners = self._at_height(self._ray(np.array([(0, 0), (right, 0), (right, bottom), (0, bottom)])), level)
        return [(x, y) for x, y, _ in corners.tolist()]

    def matrix(self) -> Vector:
        """Returns the view-projection matrix, from map coordinates to OpenGL's clip space."""
        pose, near, far = self.pose, self._distance / 10, self._distance * 4 + 100
        view = np.array([[*along, -along @ pose.eye] for along in (pose.right, pose.up, pose.forward)])
        depth = view[2] * (far + near) / (far - near) - [0, 0, 0, 2 * far * near / (far - near)]
        return np.array([view[0] * FOCAL_LENGTH / self.aspect, view[1] * FOCAL_LENGTH, depth, view[2]])

    @property
    def _focal_points(self) -> float:
        return FOCAL_LENGTH * max(self.size[1], 1) / 2

    def _find_pose(self) -> Pose:
        # From afar the camera glides over cliffs, and up close it follows the ground.
        near = float(self.ground.height_at(*self._focus))
        overall = float(self.ground.smoothed_height_at(*self._focus))
        aim = np.array([*self._focus, near + (overall - near) * min(self._distance / DISTANCE_DEFAULT, 1) + AIM_HEIGHT])
        eye = aim - self._distance * self._heading(pitch := self.pitch)
        eye[2] = max(eye[2], float(self.ground.height_at(eye[0], eye[1])) + CLEARANCE)
        pitch = atan2(eye[2] - aim[2], self._distance * cos(pitch))
        right = np.array([-sin(self.yaw), cos(self.yaw), 0])
        return Pose(eye, right, up=self._heading(pitch - pi / 2), forward=self._heading(pitch))

    def _heading(self, downward: float) -> Vector:
        return np.array([cos(self.yaw) * cos(downward), sin(self.yaw) * cos(downward), -sin(downward)])

    def _ray(self, point: Point | Vector) -> Vector:
        """Returns the direction of the ray through a window point, or through each of an array of them."""
        pose = self.pose
        outward = np.subtract(point, (self.size[0] / 2, self.size[1] / 2)) / self._focal_points
        ray: Vector = pose.forward + outward @ (pose.right, -pose.up)
        # A drag may leave the window and pass the horizon.
        ray[..., 2] = np.minimum(ray[..., 2], -0.05)
        return ray

    def _at_height(self, ray: Vector, height: float) -> Vector:
        eye = self.pose.eye
        position: Vector = eye + ray * np.maximum((height - eye[2]) / ray[..., 2:], 0)
        return position

    def _raycast(self, point: Point) -> Vector:
        """Returns where the ray through a window point first meets the ground."""
        ray = self._ray(point)
        above, below = self._at_height(ray, self.ground.highest + 0.01), self._at_height(ray, self.ground.lowest - 0.01)
        for _ in range(2):
            path = np.linspace(above, below, RAY_STEPS)
            first = max(int(np.argmax(path[:, 2] <= self.ground.height_at(path[:, 0], path[:, 1]))), 1)
            above, below = path[first - 1], path[first]
        return below

    def _on_map(self, x: float, y: float) -> Point:
        width, height = self.ground.size
        return min(max(float(x), 0.0), float(width)), min(max(float(y), 0.0), float(height))
