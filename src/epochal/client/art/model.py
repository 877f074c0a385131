"""The model format that the renderer draws, for both procedural and exported art.

Lengths are in tiles. A model faces along x, with z up and its feet at the origin.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from epochal.client.art.symbols import Symbol
from epochal.client.world.scene import EntityAction, Floats


@dataclass(frozen=True)
class AnimationClip:
    """A range of frames. DIE plays once, ATTACK once per reload with the hit at its first frame, and the rest loop."""

    first: int
    count: int
    duration_s: float


@dataclass(frozen=True, eq=False)
class Mesh:
    """One level of detail of a model, with baked vertex animation."""

    frames: Floats
    """Vertex positions, by frame, vertex and axis. Faces are flat-shaded, so there are no normals."""
    triangles: NDArray[np.int32]
    """Wound so that the cross product of the first two edges points outwards."""
    colors: NDArray[np.uint8]
    """By vertex: red, green, blue, and the share that is replaced by the player's colour at the same brightness."""
    clips: Mapping[EntityAction, AnimationClip]
    """An action that is left out plays IDLE, which every mesh has."""
    texture: NDArray[np.uint8] | None = None
    """RGBA by row and column, multiplied by `colors`. Where alpha is under a half, nothing is drawn."""
    uvs: Floats | None = None
    """Texture coordinates by vertex, from (0, 0) at the first row and column to (1, 1)."""
    faces_camera: bool = False
    """Whether it turns with the camera, as it is modelled only for the default view. A building turns by quarters."""


@dataclass(frozen=True, eq=False)
class Model:
    """A mesh for each level of detail. Types that look alike share one `Model`, and are drawn together."""

    levels: tuple[Mesh, ...]
    """Near, middle and far."""
    height: float
    emblem: Symbol = ()
    """Shown in a corner of its portrait."""


class Missile(Enum):
    """The kinds of projectile, each with its own particle effect."""

    ARROW = auto()
    SPEAR = auto()
    STONE = auto()
    BULLET = auto()
    SHELL = auto()
    ROCKET = auto()
    FLAME = auto()
    BEAM = auto()


class ArtSource(Protocol):
    """Supplies the model and missile of each type."""

    def model(self, type_name: str, epoch: int, variant: int = 0) -> Model:
        """Returns a cached model.

        `variant` is a wall's or gate's `WallLink` flags, or else a number below `variants`.
        """

    def variants(self, type_name: str) -> int:
        """Returns how many variants a type has, such as the kinds of tree. It is 1 for walls and gates."""

    def missile(self, type_name: str) -> Missile: ...
