"""What a model is, whoever made it. Lengths are in tiles; it faces along x, with z up and its feet at the origin."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from epochal.client.world.scene import Action, Floats


@dataclass(frozen=True)
class Clip:
    """A run of frames. DIE plays once, ATTACK once a reload with the blow at its first frame, and the rest loop."""

    first: int
    count: int
    duration_s: float


@dataclass(frozen=True, eq=False)
class Mesh:
    frames: Floats
    """By frame, vertex and axis. Faces are lit flat, so it needs no normals."""
    triangles: NDArray[np.int32]
    """Wound so that the cross product of the first two edges points outwards."""
    colors: NDArray[np.uint8]
    """By vertex: red, green, blue, and how far the player's colour, at that brightness, takes their place."""
    clips: Mapping[Action, Clip]
    """An action that is left out plays IDLE, which every mesh has."""
    texture: NDArray[np.uint8] | None = None
    """RGBA by row and column, multiplied by `colors`. Where alpha is under a half, nothing is drawn."""
    texture_places: Floats | None = None
    """By vertex, from (0, 0) at the first row and column to (1, 1)."""


@dataclass(frozen=True, eq=False)
class Model:
    """Types that look alike share one `Model`, and are drawn together."""

    levels: tuple[Mesh, ...]
    """Ever plainer: near, middle and far."""
    height: float


class Missile(Enum):
    ARROW = auto()
    SPEAR = auto()
    STONE = auto()
    BULLET = auto()
    SHELL = auto()
    ROCKET = auto()
    FLAME = auto()
    BEAM = auto()


class Art(Protocol):
    def model(self, type_name: str, epoch: int, variant: int = 0) -> Model:
        """Made on first use and kept. For a wall or gate `variant` is its `Link`s; for the rest, below `variants`."""

    def variants(self, type_name: str) -> int:
        """How many looks a type has, such as the kinds of tree. It is 1 for walls and gates."""

    def missile(self, type_name: str) -> Missile: ...
