"""Traits: named answers to what a type, a task or a posture can do. No code depends on the order of an enumeration.

A set of an enumeration's members is an integer with a bit for each, which compiled code can test.
"""

from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from epochal.sim.kernel.enums import EntityKind, Job, Layer, Posture, Route, SearchEffort, Stance, Task


def set_of(*members: int) -> int:
    return sum(1 << member for member in set(members))


def is_in(value: int, members: int) -> bool:
    return (members >> value) & 1 != 0


def are_in(values: NDArray[Any] | int, members: NDArray[Any] | int) -> NDArray[np.bool_]:
    """As `is_in`, where either is an array."""
    return np.asarray((np.asarray(members, np.int64) >> values) & 1 != 0)


class Trait(IntEnum):
    """What a type does. `rulebook.py` derives `TypeStats.traits` from the rules."""

    WALL = 0
    """A wall or a gate. It stops flat shots, and is attacked only when it is in the way."""
    DROP_OFF = 1
    KEEPS_PLAYER_ALIVE = 2
    """A player with none of these is defeated."""
    JOINS_WALLS = 3
    """It is drawn as part of a wall."""
    GATHERS = 4
    BUILDS = 5
    PLANE = 6
    AIRBORNE = 7
    """Walls and the height of the ground do not affect its shots, nor those at it."""
    AIR_BASE = 8
    TRANSPORT = 9
    """Other units than planes can be inside it."""
    HIDES_POPULATION = 10
    """Those inside do not count towards the unit limit."""
    PASSENGERS_SURVIVE = 11
    EXPLODES = 12
    PASSABLE = 13
    """Its footprint blocks nobody: a farm, or fish."""
    FOREST = 14
    """Woodland units walk through it."""
    USES_HEIGHT = 15
    """Its attack is stronger from high ground, and weaker from low."""
    PRODUCES = 16
    """It trains units or researches."""
    PACK = 17
    """Others of its type join in when it is hit."""


HARMABLE_KINDS = set_of(EntityKind.UNIT, EntityKind.ANIMAL, EntityKind.BUILDING)
MOBILE_KINDS = set_of(EntityKind.UNIT, EntityKind.ANIMAL)
RESOURCE_KINDS = set_of(EntityKind.SITE, EntityKind.CARCASS)
"""These exist only while they contain some resource."""

WORK_TASKS = set_of(Task.GATHER, Task.BUILD, Task.POPULATE, Task.BOARD)
"""The unit walks up to its target, and then acts on it."""
ABILITY_TASKS = set_of(Task.CONVERT, Task.CAST)
FIGHTING_STANCES = set_of(Stance.AGGRESSIVE, Stance.GUARD, Stance.STAND_GROUND)
"""A unit in these picks targets by itself."""
PEACEFUL_STANCES = set_of(Stance.SCOUT, Stance.HOLD_FIRE)
"""A unit in these attacks only when it is ordered to."""
MINING_JOBS = set_of(Job.STONE, Job.GOLD, Job.IRON)

COLLIDING_LAYERS = set_of(Layer.GROUND, Layer.WATER, Layer.UNDERWATER, Layer.AIR)

CHASING_POSTURES = set_of(Posture.CHASING, Posture.CLOSING)
COMBAT_POSTURES = set_of(Posture.FIGHTING) | CHASING_POSTURES
MOVING_POSTURES = set_of(Posture.WALKING, Posture.SQUEEZING) | CHASING_POSTURES
FIRM_POSTURES = set_of(Posture.ROOTED, Posture.FIGHTING)
"""Standing, and not stepping aside."""

WALKING_ROUTES = set_of(Route.DIRECT, Route.LEGS, Route.FIELD)
TRAVELLING_ROUTES = set_of(Route.UNPLANNED, Route.NEEDS_FIELD) | WALKING_ROUTES
SEARCHING_EFFORTS = set_of(SearchEffort.SHORT_SEARCH, SearchEffort.LONG_SEARCH)
