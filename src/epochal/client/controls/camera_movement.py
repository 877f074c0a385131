"""Moves the camera with the keys, the window's edges, the wheel and a trackpad."""

import math
from collections.abc import Collection

from epochal.client.common.keys import Modifiers
from epochal.client.world.camera import Camera, Point

PAN_POINTS_PER_S = 900
EDGE_POINTS = 3
TURN_RADIANS_PER_S = 1.6
ZOOM_PER_NOTCH = 1.18
ZOOM_EASING_PER_S = 14
SCROLL_POINTS_PER_NOTCH = 24
KEY_NOTCHES_PER_S = 8
HELD_ACTIONS = (
    "scroll_left",
    "scroll_right",
    "scroll_up",
    "scroll_down",
    "rotate_left",
    "rotate_right",
    "zoom_in",
    "zoom_out",
)
"""The actions that go on for as long as their keys are down."""


class CameraController:
    """Turns scrolling and held keys into panning, turning and eased zooming."""

    def __init__(self, camera: Camera) -> None:
        self._camera = camera
        self._pending_notches = 0.0
        self._toward: Point | None = None
        self._before_whole_map: tuple[Point, float] | None = None

    def scroll(self, across: float, up: float, pointer: Point | None, modifiers: Modifiers) -> None:
        """Handles a scroll, which on a trackpad may be a fraction of a notch.

        Sideways pans. Up and down zooms, or pans with Alt or Shift.
        """
        if modifiers.alt or modifiers.shift:
            self._camera.pan(across * SCROLL_POINTS_PER_NOTCH, -up * SCROLL_POINTS_PER_NOTCH)
        elif abs(across) > abs(up):
            self._camera.pan(across * SCROLL_POINTS_PER_NOTCH, 0)
        else:
            self._pending_notches, self._toward = self._pending_notches + up, pointer

    def toggle_whole_map(self) -> None:
        camera = self._camera
        if self._before_whole_map and camera.distance >= camera.distance_max:
            camera.focus, camera.distance = self._before_whole_map
        else:
            self._before_whole_map = camera.focus, camera.distance
            camera.show_all()

    def advance(self, elapsed_s: float, held: Collection[str | None], pointer: Point | None, speed: float) -> None:
        """`held` are the actions whose keys are down. `speed` multiplies the rate of scrolling."""
        camera = self._camera
        across, down = _axis(held, "scroll_left", "scroll_right"), _axis(held, "scroll_up", "scroll_down")
        if turn := _axis(held, "rotate_left", "rotate_right"):
            camera.yaw += turn * TURN_RADIANS_PER_S * elapsed_s
        if zoom := _axis(held, "zoom_out", "zoom_in"):
            self._pending_notches, self._toward = self._pending_notches + zoom * KEY_NOTCHES_PER_S * elapsed_s, None
        if pointer:
            across, down = across or _edge(pointer[0], camera.size[0]), down or _edge(pointer[1], camera.size[1])
        if across or down:
            step = PAN_POINTS_PER_S * speed * elapsed_s
            camera.pan(across * step, down * step)
        if abs(self._pending_notches) > 1e-3:
            notches = self._pending_notches * (1 - math.exp(-ZOOM_EASING_PER_S * elapsed_s))
            self._pending_notches -= notches
            camera.zoom(ZOOM_PER_NOTCH**notches, self._toward)


def _axis(held: Collection[str | None], less: str, more: str) -> int:
    return (more in held) - (less in held)


def _edge(position: float, side: int) -> int:
    return (position >= side - 1 - EDGE_POINTS) - (position <= EDGE_POINTS)
