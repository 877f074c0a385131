"""The particle effects of missiles, fires and collapsing buildings. Lengths are in tiles."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from epochal.client.art.model import Missile


class Sprite(IntEnum):
    """The shapes that shaders/particle.glsl can draw."""

    PUFF = 0
    GLOW = 1
    BALL = 2
    SHAFT = 3
    TRACER = 4
    FLAG = 5


class ParticleSpec(NamedTuple):
    """One particle of an effect."""

    sprite: Sprite
    color: tuple[int, int, int, int]
    radii: tuple[float, float]
    """At the start and the end of its life."""
    life_s: float = 0
    """0 marks the missile itself, which lives for the whole flight."""
    at: float = 1
    """How far along the flight it is spawned, from 0 to 1."""
    scatter: float = 0
    rise: float = 0
    half_length: float = 0


PARTICLE_SPEC = np.dtype(
    [
        ("sprite", np.uint8),
        ("color", np.uint8, 4),
        ("radii", np.float32, 2),
        *((name, np.float32) for name in ParticleSpec._fields[3:]),
    ]
)

WOOD, IRON, STONE = (240, 222, 180, 255), (50, 48, 48, 255), (150, 145, 135, 255)
DUST, POWDER, SOOT = (196, 178, 142, 170), (232, 230, 224, 150), (66, 62, 60, 215)
FLASH, FIRE, LASER = (255, 226, 150, 255), (255, 132, 36, 255), (110, 225, 255, 255)

_SMALL_IMPACT = [ParticleSpec(Sprite.PUFF, DUST, (0.04, 0.15), life_s=0.3, rise=0.05)]
_HEAVY_IMPACT = [ParticleSpec(Sprite.PUFF, DUST, (0.12, 0.42), life_s=0.9, scatter=0.4, rise=0.25)] * 4
_BLAST = [
    *[ParticleSpec(Sprite.PUFF, SOOT, (0.25, 0.75), life_s=1.4, scatter=0.4, rise=0.8)] * 3,
    *[ParticleSpec(Sprite.GLOW, FIRE, (0.3, 0.6), life_s=0.45, scatter=0.3, rise=0.3)] * 2,
    ParticleSpec(Sprite.GLOW, FLASH, (0.3, 0.7), life_s=0.14),
]


def _muzzle(size: float) -> list[ParticleSpec]:
    return [
        ParticleSpec(Sprite.PUFF, POWDER, (0.5 * size, 1.8 * size), life_s=1.0, at=0, scatter=size, rise=0.3),
        ParticleSpec(Sprite.GLOW, FLASH, (size, 1.5 * size), life_s=0.12, at=0),
    ]


def _trail(spec: ParticleSpec, count: int) -> list[ParticleSpec]:
    return [spec._replace(at=(step + 1) / (count + 1)) for step in range(count)]


MISSILE_PARTICLES = {
    Missile.ARROW: [ParticleSpec(Sprite.SHAFT, WOOD, (0.026, 0.026), half_length=0.19), *_SMALL_IMPACT],
    Missile.SPEAR: [ParticleSpec(Sprite.SHAFT, WOOD, (0.03, 0.03), half_length=0.3), *_SMALL_IMPACT],
    Missile.STONE: [ParticleSpec(Sprite.BALL, STONE, (0.07, 0.07)), *_HEAVY_IMPACT],
    Missile.BULLET: [
        ParticleSpec(Sprite.TRACER, FLASH, (0.02, 0.02), half_length=0.25),
        *_muzzle(0.13),
        *_SMALL_IMPACT,
    ],
    Missile.SHELL: [ParticleSpec(Sprite.BALL, IRON, (0.06, 0.06)), *_muzzle(0.3), *_BLAST],
    Missile.ROCKET: [
        ParticleSpec(Sprite.TRACER, FIRE, (0.07, 0.07), half_length=0.25),
        *_trail(ParticleSpec(Sprite.PUFF, POWDER, (0.14, 0.36), life_s=0.8, rise=0.1), 8),
        *_BLAST,
    ],
    Missile.FLAME: [
        *_trail(ParticleSpec(Sprite.GLOW, FIRE, (0.12, 0.38), life_s=0.45, scatter=0.1, rise=0.15), 7),
        ParticleSpec(Sprite.PUFF, SOOT, (0.1, 0.4), life_s=1.0, rise=0.6),
    ],
    Missile.BEAM: [
        ParticleSpec(Sprite.TRACER, LASER, (0.05, 0.05), half_length=0.6),
        ParticleSpec(Sprite.GLOW, LASER, (0.15, 0.2), life_s=0.12, at=0),
        ParticleSpec(Sprite.GLOW, LASER, (0.15, 0.4), life_s=0.25),
    ],
}
ARCS = {Missile.ARROW: 0.16, Missile.SPEAR: 0.11, Missile.STONE: 0.22, Missile.SHELL: 0.07, Missile.ROCKET: 0.04}
"""The height of a missile's arc, as a share of its range. Missiles that are not listed fly straight."""

COLLAPSE_DUST = ParticleSpec(Sprite.PUFF, DUST, (0.4, 1.0), life_s=2.0, scatter=0.4, rise=0.7)
SMOKE = ParticleSpec(Sprite.PUFF, SOOT, (0.22, 0.85), life_s=3.6, scatter=0.25, rise=2.2)
BLAZE = ParticleSpec(Sprite.GLOW, FIRE, (0.3, 0.1), life_s=0.8, scatter=0.05, rise=0.55)
