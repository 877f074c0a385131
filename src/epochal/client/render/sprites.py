"""The shapes of particles. Their numbers are shared with the shaders."""

from enum import IntEnum


class Sprite(IntEnum):
    """The shapes that shaders/sprites.glsl can draw."""

    PUFF = 0
    GLOW = 1
    BALL = 2
    SHAFT = 3
    TRACER = 4
    FLAG = 5
    BILLOW = 6
    """A cloud that swells quickly, glows at first, and lingers."""
    SPOUT = 7
    """A column of spray, which rises and falls."""
    CASING = 8
    CLOUD = 9
    """A puff that stays thick for most of its life."""
    SPARK = 10
    CROSS = 11
    CHEVRON = 12
    FLAME = 13
    BUBBLE = 14
    BOLT = 15
    """This and the next reach from their height down to the ground."""
    PILLAR = 16
    FOAM = 17
    """This and the rest lie flat."""
    RIPPLE = 18
    RING = 19
    CRACK = 20
    SWIRL = 21
