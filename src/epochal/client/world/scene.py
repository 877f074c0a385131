"""The data that the host sends for drawing.

Positions are in tiles: x runs east, y south and z up. Headings are in radians, from x towards y.
"""

from dataclasses import dataclass, field
from enum import IntEnum, IntFlag

import numpy as np
from numpy.typing import NDArray

from epochal.client.world.effects import EFFECT
from epochal.sim.state import Columns

Floats = NDArray[np.float32]
Color = tuple[int, int, int]

UNEXPLORED, EXPLORED, IN_SIGHT = 0, 128, 255
CRASH_S, SINKING_S = 1.7, 5.0
"""How long an aircraft takes to fall, and a ship to sink."""
BEAM_SHARE = 0.45
"""The width of a ship's ring, and of the area that picks it, as a share of its length."""


class EntityAction(IntEnum):
    """What an entity is doing, which chooses its animation clip."""

    IDLE = 0
    WALK = 1
    WORK = 2
    ATTACK = 3
    DIE = 4
    """A carcass lies in its last frame."""


class Medium(IntEnum):
    """What an entity is moving over or through. Code compares them, so those that do not walk come last."""

    LAND = 0
    WADING = 1
    AFLOAT = 2
    SUBMERGED = 3
    AIRBORNE = 4


class ShotKind(IntEnum):
    """What a shot looks like. A wreck is sent as a shot too, since it is also particles and sounds along a path."""

    USUAL = 0
    """The `Missile` that the art gives its shooter."""
    TORPEDO = 1
    DEPTH_CHARGE = 2
    BOMB = 3
    ATOMIC_BOMB = 4
    CRUISE_MISSILE = 5
    CRASH = 6
    SINKING = 7
    LAVA = 8


class Impact(IntEnum):
    """What a shot ends in."""

    SOLID = 0
    SPLASH = 1
    HULL = 2
    AIRBURST = 3


class WallLink(IntFlag):
    """Flags for the sides on which a wall or gate joins another, or a tower.

    A diagonal counts only where no straight link leads round the corner.
    """

    EAST = 1
    SOUTH_EAST = 2
    SOUTH = 4
    SOUTH_WEST = 8
    WEST = 16
    NORTH_WEST = 32
    NORTH = 64
    NORTH_EAST = 128


LINK_OFFSETS = dict(zip(WallLink, ((1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)), strict=True))

SCENE_ENTITY = np.dtype(
    [
        ("id", np.int32),
        ("x", np.float32),
        ("y", np.float32),
        ("from_x", np.float32),  # Its position in the previous scene.
        ("from_y", np.float32),
        ("heading", np.float32),
        ("from_heading", np.float32),
        ("radius", np.float32),  # For a building or site, half its side.
        ("health", np.float32),  # From 0 to 1.
        ("progress", np.float32),  # For a building, the share built. In an attack, the share of the reload done.
        ("player", np.uint8),
        ("kind", np.uint8),
        ("medium", np.uint8),
        ("action", np.uint8),
        ("altitude", np.float16),  # See `Ground.height_above`. A wader's is negative.
        ("from_altitude", np.float16),
        ("turn_rate", np.float16),  # In radians a second. It and the speed are smoothed, and are 0 on land.
        ("from_turn_rate", np.float16),
        ("speed", np.float16),  # In tiles a second.
        ("type", np.uint16),
        ("links", np.uint16),  # `WallLink` flags, or a `GateShape`.
        ("epoch", np.uint8),  # Its owner's.
        ("is_planned", np.bool_),  # Whether it is a foundation that no builder has begun.
        ("conditions", np.uint16),  # `Condition` flags.
        ("power", np.uint8),  # From 1 for none to 255 for full. It is 0 unless it is a caster of the player's.
        ("castable", np.uint8),  # A bit for each of its type's abilities, in their order, that it has the power for.
    ],
    align=True,
)
SHOT = np.dtype(
    [
        ("from_x", np.float32),
        ("from_y", np.float32),
        ("x", np.float32),
        ("y", np.float32),
        ("fired_s", np.float32),
        ("lands_s", np.float32),
        ("from_altitude", np.float32),
        ("altitude", np.float32),
        ("radius", np.float32),  # This and the next three are the shooter's.
        ("type", np.uint16),
        ("player", np.uint8),
        ("medium", np.uint8),
        ("kind", np.uint8),
        ("impact", np.uint8),
    ],
    align=True,
)


@dataclass(frozen=True)
class Land:
    """The map data that does not change during a game."""

    terrain: NDArray[np.uint8]
    """Each tile's `TerrainKind`, by row and column. Ground that a setup blocks is a cliff."""
    levels: Floats
    """Each tile's height in the simulation."""
    type_names: list[str]
    """By type number."""

    @property
    def size(self) -> tuple[int, int]:
        return self.terrain.shape[1], self.terrain.shape[0]


@dataclass(frozen=True)
class Scene:
    """One tick of the game, as one player may see it.

    If `sites` or `fog` is unchanged from the previous scene it is the same array object, so compare them with `is`.
    """

    from_s: float
    time_s: float
    """The game times of the previous scene and of this one."""
    entities: Columns
    """Units, animals, carcasses and buildings, as `SCENE_ENTITY`. Buildings out of sight are as they were last seen."""
    sites: Columns
    """Resource sites on explored ground, as `SCENE_ENTITY`. Those out of sight are as they were last seen."""
    fog: NDArray[np.uint8]
    """`UNEXPLORED`, `EXPLORED` or `IN_SIGHT`, by row and column."""
    deaths: Columns
    """The entities that died or were destroyed in sight since the previous scene, as `SCENE_ENTITY`."""
    shots: Columns
    """The shots fired and the wrecks made in sight since the previous scene, as `SHOT`. Melee is not included."""
    effects: Columns = field(default_factory=lambda: np.zeros(0, EFFECT))
    """The calamities and powers at work in sight, as `EFFECT`. Lasting calamities come first."""


@dataclass(frozen=True)
class Ghost:
    """The translucent preview of a building that is being placed."""

    type: int
    player: int
    epoch: int
    radius: float
    centres: list[tuple[float, float]]
    allowed: bool
    links: list[int] | None = None
    """The `links` of each piece of a wall, or of a gate."""


@dataclass(frozen=True)
class Marker:
    """A ring on the ground that acknowledges an order, or a flag at a rally point or waypoint."""

    x: float
    y: float
    color: Color
    age: float = 0
    """A ring closes and fades as this goes from 0 to 1."""
    is_flag: bool = False
    radius: float = 0
    """If given, the ring keeps this radius, as that of an ability which is being aimed."""


@dataclass(frozen=True)
class Overlay:
    """What the player's input adds to a scene: the selection, the hovered entity, a building preview and markers."""

    selected: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))
    """Sorted ids. It is the same array object until the selection changes."""
    hovered: int = 0
    ghost: Ghost | None = None
    markers: tuple[Marker, ...] = ()
