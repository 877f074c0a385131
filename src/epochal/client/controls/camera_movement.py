"""Moves the camera with the keys, the window's edges, the wheel and a trackpad."""

import math

import pygame

from epochal.client.common.keys import Modifiers
from epochal.client.world.camera import Camera, Point

PAN_POINTS_PER_S = 900
EDGE_POINTS = 3
TURN_RADIANS_PER_S = 1.6
ZOOM_PER_NOTCH = 1.18
ZOOM_EASING_PER_S = 14
SCROLL_POINTS_PER_NOTCH = 24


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

    def advance(self, elapsed_s: float, keys_down: set[int], pointer: Point | None) -> None:
        camera = self._camera
        across, down = _axis(keys_down, pygame.K_LEFT, pygame.K_RIGHT), _axis(keys_down, pygame.K_UP, pygame.K_DOWN)
        if Modifiers.of(keys_down).alt:
            camera.yaw += across * TURN_RADIANS_PER_S * elapsed_s
            across = 0
        if pointer:
            across, down = across or _edge(pointer[0], camera.size[0]), down or _edge(pointer[1], camera.size[1])
        if across or down:
            camera.pan(across * PAN_POINTS_PER_S * elapsed_s, down * PAN_POINTS_PER_S * elapsed_s)
        if abs(self._pending_notches) > 1e-3:
            notches = self._pending_notches * (1 - math.exp(-ZOOM_EASING_PER_S * elapsed_s))
            self._pending_notches -= notches
            camera.zoom(ZOOM_PER_NOTCH**notches, self._toward)


def _axis(keys_down: set[int], less: int, more: int) -> int:
    return (more in keys_down) - (less in keys_down)


def _edge(position: float, side: int) -> int:
    return (position >= side - 1 - EDGE_POINTS) - (position <= EDGE_POINTS)
