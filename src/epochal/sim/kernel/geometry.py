"""Integer arithmetic on lengths and directions."""

import math

from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import EntityKind


def length(dx: int, dy: int) -> int:
    """The length of a vector, rounded down.

    Squared lengths on a map are below 2**52, where IEEE 754's square root gives the exact integer on every machine.
    """
    return int(math.sqrt(dx * dx + dy * dy))


def scale(value: int, numerator: int, denominator: int) -> int:
    """`value * numerator / denominator`, rounded to the nearest.

    The rounding is symmetrical about zero, so that no direction is faster than another.
    """
    product = value * numerator
    rounded = (abs(product) + (denominator >> 1)) // denominator
    return rounded if product >= 0 else -rounded


def clamp(value: int, least: int, most: int) -> int:
    return max(least, min(value, most))


def squared_gap_to_square(dx: int, dy: int, half: int) -> int:
    """The squared distance to a square's edge from a point (dx, dy) from its centre; 0 inside it."""
    outside_x = max(abs(dx) - half, 0)
    outside_y = max(abs(dy) - half, 0)
    return outside_x * outside_x + outside_y * outside_y


def half_side(entity: Entity) -> int:
    """Half the side of a building or site, and 0 for anything round."""
    return entity.radius if entity.kind == EntityKind.BUILDING or entity.kind == EntityKind.SITE else 0


def gap_to(entity: Entity, x: int, y: int) -> int:
    """The distance from a point to the entity's edge."""
    half = half_side(entity)
    return length(max(abs(entity.x - x) - half, 0), max(abs(entity.y - y) - half, 0)) - (entity.radius - half)


def gap_between(entity: Entity, other: Entity) -> int:
    """The distance from edge to edge. The first entity is treated as round."""
    return max(gap_to(other, entity.x, entity.y) - entity.radius, 0)
