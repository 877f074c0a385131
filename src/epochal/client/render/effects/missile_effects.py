"""The particle effects of missiles, wrecks, fires and collapsing buildings. Lengths are in tiles."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from epochal.client.art.model import Missile
from epochal.client.render.sprites import Sprite
from epochal.client.world.scene import Impact, ShotKind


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
    """How far it may drift sideways."""
    rise: float = 0
    half_length: float = 0
    offset: float = 0
    """How far to the side it is spawned."""


PARTICLE_SPEC = np.dtype(
    [
        ("sprite", np.uint8),
        ("color", np.uint8, 4),
        ("radii", np.float32, 2),
        *((name, np.float32) for name in ParticleSpec._fields[3:]),
    ]
)
Specs = Sequence[ParticleSpec]

WOOD, IRON, STONE = (240, 222, 180, 255), (50, 48, 48, 255), (150, 145, 135, 255)
DUST, POWDER, SOOT = (196, 178, 142, 170), (232, 230, 224, 150), (66, 62, 60, 215)
FLASH, FIRE, LASER = (255, 226, 150, 255), (255, 132, 36, 255), (110, 225, 255, 255)
SPRAY, ASH, CINDER = (240, 248, 255, 235), (150, 136, 122, 240), (104, 94, 86, 215)


def _splash(size: float, offset: float = 0) -> Specs:
    """With an `offset` it is only the spout, since each particle draws its own random position."""
    spout = ParticleSpec(Sprite.SPOUT, SPRAY, (0.5 * size, size), life_s=0.5 + 0.8 * size, offset=offset)
    if offset:
        return [spout]
    return [
        ParticleSpec(Sprite.RIPPLE, SPRAY, (0.2 * size, 1.7 * size), life_s=0.7 + 1.4 * size),
        ParticleSpec(Sprite.FOAM, SPRAY, (0.5 * size, size), life_s=0.6 + 2.4 * size),
        spout,
    ]


def _blast(size: float) -> Specs:
    smoke = ParticleSpec(Sprite.PUFF, SOOT, (0.25 * size, 0.75 * size), 1.4 * size**0.5, 1, 0.4 * size, 0.8 * size)
    fire = ParticleSpec(Sprite.GLOW, FIRE, (0.3 * size, 0.6 * size), 0.45, 1, 0.3 * size, 0.3 * size)
    return [*[smoke] * 3, *[fire] * 2, ParticleSpec(Sprite.GLOW, FLASH, (0.3 * size, 0.7 * size), life_s=0.14)]


def _fireball(size: float) -> Specs:
    cloud = ParticleSpec(Sprite.BILLOW, CINDER, (0.15 * size, 0.55 * size), life_s=2.2, scatter=0.7 * size)
    clouds = [cloud._replace(rise=size * step / 6) for step in range(1, 7)]
    return [*clouds, ParticleSpec(Sprite.GLOW, FLASH, (0.6 * size, 1.4 * size), life_s=0.22)]


def _muzzle(size: float) -> Specs:
    return [
        ParticleSpec(Sprite.PUFF, POWDER, (0.5 * size, 1.8 * size), life_s=1.0, at=0, scatter=size, rise=0.3),
        ParticleSpec(Sprite.GLOW, FLASH, (size, 1.5 * size), life_s=0.12, at=0),
    ]


def _trail(spec: ParticleSpec, count: int) -> Specs:
    return [spec._replace(at=(step + 1) / (count + 1)) for step in range(count)]


def _mushroom_cloud() -> Specs:
    cloud = ParticleSpec(Sprite.BILLOW, ASH, (0.3, 0.75), life_s=7)
    skirt = [cloud._replace(color=DUST, radii=(0.3, 0.6), life_s=5, scatter=3.6)] * 60
    stem = [cloud._replace(radii=(0.5, 0.4 + abs(step - 11) / 40), scatter=0.15, rise=0.2 * step) for step in range(28)]
    cap = [
        cloud._replace(radii=(0.9, 0.95), scatter=scatter, rise=rise)
        for scatter, rise, count in ((2.1, 5.9, 44), (1.6, 6.4, 24), (0.9, 6.9, 10))
        for _ in range(count)
    ]
    shock = ParticleSpec(Sprite.RIPPLE, FLASH, (0.5, 7), life_s=1.1)
    return [shock, *skirt, *stem, *cap, ParticleSpec(Sprite.GLOW, FLASH, (5, 9), life_s=0.7)]


class Effect(NamedTuple):
    """The particles of one kind of shot."""

    flight: Specs
    hit: Specs
    splash: Specs
    """In place of `hit`, on water."""
    arc: float = 0
    """The height of its arc, as a share of its range."""
    falls: bool = False
    """Whether it is dropped, and so curves down from level flight."""
    beside_hull: Specs = ()
    """Added to `hit`, on a ship."""

    def particles(self, impact: Impact) -> Specs:
        on_hull = [*self.beside_hull, *self.hit]
        return [*self.flight, *{Impact.SPLASH: self.splash, Impact.HULL: on_hull}.get(impact, self.hit)]


_SMALL_IMPACT = [ParticleSpec(Sprite.PUFF, DUST, (0.04, 0.15), life_s=0.3, rise=0.05)]
_HEAVY_IMPACT = [ParticleSpec(Sprite.PUFF, DUST, (0.12, 0.42), life_s=0.9, scatter=0.4, rise=0.25)] * 4
_NEAR_MISS = _splash(0.6, offset=1)
_ROCKET = ParticleSpec(Sprite.TRACER, FIRE, (0.07, 0.07), half_length=0.25)
_EXHAUST = ParticleSpec(Sprite.PUFF, POWDER, (0.14, 0.36), life_s=0.8, rise=0.1)
_GUN_SMOKE = ParticleSpec(Sprite.PUFF, (236, 234, 228, 200), (0.2, 0.6), life_s=2.4, scatter=0.45, rise=0.3)
_BOMB = ParticleSpec(Sprite.CASING, IRON, (0.075, 0.075), half_length=0.17)
_SHELL = Effect(
    [ParticleSpec(Sprite.BALL, IRON, (0.06, 0.06)), *_muzzle(0.3)], _blast(1), _splash(0.6), 0.07, False, _NEAR_MISS
)
_FLAME = ParticleSpec(Sprite.GLOW, FIRE, (0.12, 0.38), life_s=0.45, scatter=0.1, rise=0.15)
_FUMES = [ParticleSpec(Sprite.PUFF, SOOT, (0.1, 0.4), life_s=1.0, rise=0.6)]
_SCORCH = [ParticleSpec(Sprite.GLOW, LASER, (0.15, 0.4), life_s=0.25)]

EFFECTS: dict[Missile | ShotKind, Effect] = {
    Missile.ARROW: Effect(
        [ParticleSpec(Sprite.SHAFT, WOOD, (0.026, 0.026), half_length=0.19)], _SMALL_IMPACT, _splash(0.16), 0.16
    ),
    Missile.SPEAR: Effect(
        [ParticleSpec(Sprite.SHAFT, WOOD, (0.03, 0.03), half_length=0.3)], _SMALL_IMPACT, _splash(0.22), 0.11
    ),
    Missile.STONE: Effect(
        [ParticleSpec(Sprite.BALL, STONE, (0.07, 0.07))], _HEAVY_IMPACT, _splash(0.5), 0.22, beside_hull=_NEAR_MISS
    ),
    Missile.BULLET: Effect(
        [ParticleSpec(Sprite.TRACER, FLASH, (0.02, 0.02), half_length=0.25), *_muzzle(0.13)],
        _SMALL_IMPACT,
        _splash(0.18),
    ),
    Missile.SHELL: _SHELL,
    Missile.ROCKET: Effect([_ROCKET, *_trail(_EXHAUST, 8)], _blast(1), _splash(0.6), 0.04, beside_hull=_NEAR_MISS),
    Missile.FLAME: Effect(_trail(_FLAME, 7), _FUMES, _FUMES),
    Missile.BEAM: Effect(
        [
            ParticleSpec(Sprite.TRACER, LASER, (0.05, 0.05), half_length=0.6),
            ParticleSpec(Sprite.GLOW, LASER, (0.15, 0.2), life_s=0.12, at=0),
        ],
        _SCORCH,
        [*_splash(0.3), *_SCORCH],
    ),
    ShotKind.TORPEDO: Effect(
        _trail(ParticleSpec(Sprite.FOAM, SPRAY, (0.13, 0.3), life_s=1.5, scatter=0.08), 56),
        _blast(0.8),
        _splash(0.8),
        beside_hull=_splash(0.9),
    ),
    ShotKind.DEPTH_CHARGE: Effect([_BOMB], _blast(1), _splash(1), falls=True),
    ShotKind.BOMB: Effect([_BOMB], [*_HEAVY_IMPACT, *_fireball(1.3)], _splash(1.1), 0, True, _splash(0.9, offset=1)),
    ShotKind.ATOMIC_BOMB: Effect(
        [_BOMB._replace(radii=(0.13, 0.13), half_length=0.25)],
        _mushroom_cloud(),
        [*_splash(2.6), *(each._replace(color=SPRAY) if each.color == DUST else each for each in _mushroom_cloud())],
        falls=True,
    ),
    ShotKind.CRUISE_MISSILE: Effect(
        [
            *(each._replace(at=0) for each in _splash(0.5)),
            *_trail(_EXHAUST._replace(life_s=1.8), 90),
            _ROCKET._replace(radii=(0.1, 0.1), half_length=0.35),
        ],
        _fireball(1.1),
        _splash(1),
        0.2,
    ),
    ShotKind.LAVA: Effect(
        [
            ParticleSpec(Sprite.GLOW, FIRE, (0.42, 0.42)),
            ParticleSpec(Sprite.BALL, (255, 96, 24, 255), (0.16, 0.16)),
            *_trail(ParticleSpec(Sprite.PUFF, SOOT, (0.14, 0.4), life_s=1.4, scatter=0.1, rise=0.2), 40),
        ],
        [*_HEAVY_IMPACT, *_fireball(1.1)],
        _splash(1),
        0.45,
    ),
    ShotKind.CRASH: Effect(
        [
            *(each._replace(at=0) for each in _blast(0.8)),
            *_trail(ParticleSpec(Sprite.PUFF, SOOT, (0.16, 0.45), life_s=1.8, scatter=0.1, rise=0.2), 26),
            *_trail(ParticleSpec(Sprite.GLOW, FIRE, (0.24, 0.12), life_s=0.3), 22),
        ],
        _fireball(0.9),
        _splash(0.9),
        falls=True,
    ),
    ShotKind.SINKING: Effect(
        [
            *_trail(ParticleSpec(Sprite.FOAM, SPRAY, (0.3, 0.7), life_s=2.5, offset=0.4), 12),
            *_trail(ParticleSpec(Sprite.RIPPLE, SPRAY, (0.5, 1.8), life_s=2.5), 3),
            *_trail(ParticleSpec(Sprite.PUFF, SOOT, (0.25, 0.8), life_s=2.6, scatter=0.4, rise=1.7), 18)[:13],
            *_trail(ParticleSpec(Sprite.GLOW, FIRE, (0.35, 0.12), life_s=0.8, rise=0.5, offset=0.2), 24)[:13],
            *(each._replace(at=0) for each in _fireball(0.8)),
        ],
        (),
        _splash(0.35),
    ),
}
BROADSIDE = _SHELL._replace(
    flight=[
        ParticleSpec(Sprite.TRACER, FIRE, (0.055, 0.055), half_length=0.25),
        *(_GUN_SMOKE._replace(at=at) for at in (0.01, 0.03, 0.05, 0.07, 0.09)),
        ParticleSpec(Sprite.GLOW, FIRE, (0.35, 0.65), life_s=0.26, at=0.04),
        *_muzzle(0.34),
    ]
)
"""A shell that is fired from a ship."""

COLLAPSE_DUST = ParticleSpec(Sprite.PUFF, DUST, (0.4, 1.0), life_s=2.0, scatter=0.4, rise=0.7)
SMOKE = ParticleSpec(Sprite.PUFF, SOOT, (0.22, 0.85), life_s=3.6, scatter=0.25, rise=2.2)
BLAZE = ParticleSpec(Sprite.GLOW, FIRE, (0.3, 0.1), life_s=0.8, scatter=0.05, rise=0.55)
