"""The particle effects of calamities, conversions, healing and powers, and of the conditions that they leave."""

from typing import NamedTuple

import numpy as np

from epochal.client.render.effects.missile_effects import DUST, FIRE, FLASH, LASER, SOOT, SPRAY
from epochal.client.render.sprites import Sprite
from epochal.client.world.effects import CRATER_HEIGHT, Condition, EffectKind

Range = tuple[float, float]
"""A value at the birth of a particle, and at its death."""
Tint = tuple[int, int, int, int]


class Emitter(NamedTuple):
    """A stream of like particles round the middle of an effect or an entity.

    Horizontal lengths are in radii of the effect or entity. Heights are in tiles, or in heights of the entity.
    """

    sprite: Sprite
    color: Tint
    radii: Range
    life_s: float
    number: int = 1
    distances: Range = (0, 0)
    heights: Range = (0, 0)
    scatter: float = 0
    """From 0 for particles that keep to their distances, to 1 for ones that fill the disc."""
    turns: float = 0
    """How often a particle goes round the middle in its life."""
    arc: float = 0
    travel: float = 0
    """1 for particles that start at the caster."""
    spread_s: float = 0
    """In an effect that plays once, the time over which the particles are born."""
    in_tiles: float = 0
    """1 if `radii` are in tiles, whatever the size of the effect."""


EMITTER = np.dtype(
    [
        ("sprite", np.int32),
        ("color", np.uint8, 4),
        ("radii", np.float32, 2),
        ("life_s", np.float32),
        ("number", np.int32),
        ("distances", np.float32, 2),
        ("heights", np.float32, 2),
        *((name, np.float32) for name in Emitter._fields[7:]),
    ]
)

OWNER: Tint = (0, 0, 0, 255)
"""Stands for the colour of the player."""
GOLD, WHITE, CRIMSON = (255, 208, 70, 255), (255, 255, 255, 255), (255, 52, 36, 255)
GREEN, MIASMA, TOXIC = (70, 255, 110, 255), (206, 240, 60, 150), (60, 255, 150, 255)
VIOLET, ELECTRIC, VOID = (200, 110, 255, 255), (120, 160, 255, 255), (70, 36, 110, 215)
GNAT, SWAMP, CHASM = (26, 22, 18, 255), (170, 160, 70, 120), (38, 24, 16, 255)
RUBBLE, STORM_CLOUD, RAIN_CLOUD = (120, 96, 70, 255), (222, 228, 236, 190), (120, 132, 150, 190)


def _rings(color: Tint, number: int = 3, radii: Range = (0.2, 1.5)) -> Emitter:
    return Emitter(Sprite.RING, color, radii, 0.9, number, spread_s=0.25 * number)


def _flash(color: Tint, size: float = 1) -> Emitter:
    return Emitter(Sprite.GLOW, color, (0.7 * size, 1.3 * size), 0.45, heights=(0.4, 0.4))


def _pillar(color: Tint, height: float = 2.5) -> Emitter:
    return Emitter(Sprite.PILLAR, color, (0.75, 0.3), 1.3, heights=(height, height))


def _sparks(color: Tint, number: int, distances: Range, heights: Range, turns: float = 0) -> Emitter:
    return Emitter(
        Sprite.SPARK, color, (0.17, 0.1), 1.2, number, distances, heights, 0, turns, spread_s=0.6, in_tiles=1
    )


def _stream(sprite: Sprite, color: Tint, number: int, radius: float, life_s: float) -> Emitter:
    return Emitter(
        sprite, color, (radius, radius), life_s, number, (0, 0.4), (0.8, 0.5), arc=0.35, travel=1, in_tiles=1
    )


def _persuasion(color: Tint) -> list[Emitter]:
    halo = Emitter(Sprite.RING, OWNER, (2.2, 0.9), 1.2, 2)
    return [halo, _stream(Sprite.SPARK, color, 12, 0.15, 1.4), _sparks(color, 6, (1.1, 0.5), (0.1, 1.2), 1.5)]


def _storm(cloud: Tint, funnel: Tint, skirt: Tint, lightning: Tint) -> list[Emitter]:
    """A spiral of cloud over a funnel. It is thin enough to show what it destroys."""
    return [
        Emitter(Sprite.RING, skirt, (1.1, 0.9), 2, 2),
        Emitter(Sprite.CLOUD, skirt, (0.05, 0.11), 1.6, 36, (0.06, 0.36), (0.1, 0.4), turns=0.6),
        Emitter(Sprite.BOLT, lightning, (0.08, 0.08), 0.9, 3, (0.85, 0.85), (3, 3), scatter=1),
        Emitter(Sprite.CLOUD, funnel, (0.04, 0.1), 2.2, 90, (0.01, 0.13), (0, 3), turns=2.2),
        Emitter(Sprite.SWIRL, funnel, (1, 1), 6, 2, heights=(2.8, 2.8)),
        Emitter(Sprite.SWIRL, cloud, (1.05, 1.05), 6, 2, heights=(3.1, 3.1)),
        Emitter(Sprite.CLOUD, cloud, (0.07, 0.04), 3, 50, (0.16, 0.85), (3.2, 3.2), turns=0.7),
    ]


EMITTERS: dict[EffectKind, list[Emitter]] = {
    EffectKind.EARTHQUAKE: [
        Emitter(Sprite.CRACK, CHASM, (1, 1), 6, 26, (0.85, 0.85), scatter=1, in_tiles=1),
        Emitter(Sprite.RING, DUST, (0.1, 1.15), 1.8, 2),
        Emitter(Sprite.CLOUD, DUST, (0.25, 0.6), 1.8, 50, (0.96, 1), (0, 0.5), in_tiles=1),
        Emitter(Sprite.PUFF, DUST, (0.3, 0.8), 2.2, 30, (0.9, 0.9), (0, 1), scatter=1, in_tiles=1),
        Emitter(Sprite.BALL, RUBBLE, (0.07, 0.07), 0.6, 40, (0.85, 0.9), scatter=1, arc=0.45, in_tiles=1),
    ],
    EffectKind.UPHEAVAL: [
        Emitter(Sprite.CRACK, CHASM, (1, 1), 4, 14, (1.1, 1.1), scatter=0.6, in_tiles=1),
        Emitter(Sprite.PUFF, DUST, (0.15, 0.35), 2, 50, (0.9, 1.1), (0, 1.2), scatter=0.7),
    ],
    EffectKind.ERUPTION: [
        Emitter(Sprite.BILLOW, SOOT, (0.15, 0.55), 5, 26, (0.05, 0.5), (CRATER_HEIGHT, 6.5), scatter=1),
        Emitter(Sprite.FLAME, FIRE, (0.22, 0.12), 0.8, 9, (0.14, 0.16), (CRATER_HEIGHT, 3.3), scatter=1),
        Emitter(Sprite.GLOW, FIRE, (0.06, 0.03), 2, 26, (0, 1.1), (CRATER_HEIGHT, 0.3), scatter=0.7, arc=2.2),
    ],
    EffectKind.HURRICANE: _storm(STORM_CLOUD, RAIN_CLOUD, (*SPRAY[:3], 110), WHITE),
    EffectKind.ANTI_MATTER_STORM: _storm((176, 110, 240, 180), VOID, (170, 90, 255, 110), VIOLET),
    EffectKind.MALARIA: [
        Emitter(Sprite.CLOUD, SWAMP, (0.25, 0.4), 2.5, 18, (0.8, 0.9), (0.2, 0.6), scatter=1, turns=0.1),
        Emitter(Sprite.BALL, GNAT, (0.028, 0.028), 1.4, 160, (1, 0.7), (0.3, 0.7), 1, 0.5, 0.4, in_tiles=1),
    ],
    EffectKind.CHANT: _persuasion(GOLD),
    EffectKind.ASSIMILATION: _persuasion(LASER),
    EffectKind.FIRST_AID: [_stream(Sprite.CROSS, GREEN, 3, 0.08, 1)],
    EffectKind.REPAIR: [
        _stream(Sprite.GLOW, LASER, 24, 0.09, 0.6),
        Emitter(Sprite.SPARK, FLASH, (0.12, 0.05), 0.5, 7, (0, 1.3), (0.6, 0.1), arc=0.3, in_tiles=1),
    ],
    EffectKind.INVOCATION: [_rings(WHITE, 1, (0.5, 2.4)), _sparks(WHITE, 8, (1.2, 0.2), (0.2, 1.6), 1)],
    EffectKind.CONVERSION: [_rings(OWNER, 3, (0.5, 3.2)), _pillar(GOLD), _sparks(OWNER, 16, (0.3, 2), (0.2, 1.8), 0.5)],
    EffectKind.FIRESTORM: [
        _rings(FIRE, 2),
        Emitter(Sprite.FLAME, FIRE, (0.18, 0.3), 0.6, 36, (1.3, 1), (4.5, 0.3), scatter=1, spread_s=1.2, in_tiles=1),
        Emitter(Sprite.BILLOW, SOOT, (0.3, 0.8), 1.4, 8, (0.3, 1), (0.4, 2), scatter=1, spread_s=1, in_tiles=1),
    ],
    EffectKind.PLAGUE: [Emitter(Sprite.CLOUD, MIASMA, (0.3, 0.7), 2, 16, (0.1, 1.3), (0.8, 0.3), 0.6, spread_s=0.4)],
    EffectKind.NANO_VIRUS: [_rings(TOXIC, 2), _sparks(TOXIC, 24, (1.6, 0.1), (1.4, 0.4), 0.7)],
    EffectKind.BATTLE_CRY: [
        _rings(CRIMSON, 4, (0.2, 1.9)),
        _stream(Sprite.GLOW, CRIMSON, 10, 0.2, 0.5)._replace(spread_s=0.5),
    ],
    EffectKind.DIFFRACTION_SHIELD: [_flash(LASER), _stream(Sprite.SPARK, LASER, 10, 0.16, 0.5)._replace(spread_s=0.5)],
    EffectKind.ION_PULSE: [
        _rings(ELECTRIC),
        _flash(ELECTRIC),
        Emitter(Sprite.BOLT, ELECTRIC, (0.3, 0.3), 0.5, 8, (1, 1), (1.8, 1.8), scatter=1, spread_s=1.2),
    ],
    EffectKind.RESONATOR: [_rings(FIRE, 6), _stream(Sprite.BUBBLE, FIRE, 14, 0.22, 0.6)._replace(spread_s=1.4, arc=0)],
    EffectKind.SELF_DESTRUCT: [
        _rings(FLASH, 1, (0.2, 1.4)),
        Emitter(Sprite.BILLOW, SOOT, (0.25, 0.45), 1.8, 22, (0.45, 0.85), (0.2, 1.3), scatter=1, spread_s=0.2),
        _flash(FLASH),
    ],
    EffectKind.TIME_WARP: [
        Emitter(Sprite.SWIRL, VIOLET, (1.6, 0.6), 2.2),
        Emitter(Sprite.BUBBLE, VIOLET, (1.2, 0), 1, 2, heights=(0.5, 0.5), spread_s=0.8),
        _sparks(VIOLET, 20, (1.6, 0), (0.2, 0.7), 1.5),
    ],
    EffectKind.TELEPORT: [_rings(LASER, 2), _pillar(LASER, 3.5), _sparks(WHITE, 16, (0.6, 0.6), (0, 3), 1)],
    EffectKind.CLOAKING: [Emitter(Sprite.BUBBLE, LASER, (2, 0.6), 0.7, 2, heights=(0.35, 0.35), spread_s=0.4)],
}

CONDITION_EMITTERS: dict[Condition, list[Emitter]] = {
    Condition.HEROIC: [
        Emitter(Sprite.RING, GOLD, (1.55, 1.55), 4, 2),
        Emitter(Sprite.SPARK, GOLD, (0.3, 0.3), 4, 3, (1.35, 1.35), turns=0.5),
    ],
    Condition.HEALING: [Emitter(Sprite.CROSS, GREEN, (0.07, 0.09), 1.5, 2, (0.6, 0.6), (0.7, 1.5), 1, in_tiles=1)],
    Condition.PLAGUED: [Emitter(Sprite.CLOUD, MIASMA, (0.12, 0.3), 2, 3, (0.3, 1.2), (0.8, 2.1), in_tiles=1)],
    Condition.BURNING: [
        Emitter(Sprite.PUFF, SOOT, (0.3, 0.9), 2.6, 6, (0.5, 0.8), (0.8, 2.4), scatter=1),
        Emitter(Sprite.FLAME, FIRE, (0.32, 0.18), 0.9, 16, (0.95, 0.8), (0.2, 0.8), scatter=1),
    ],
    Condition.INFECTED: [Emitter(Sprite.SPARK, TOXIC, (0.1, 0.06), 0.8, 6, (0.9, 0.7), (0.2, 1.2), 0, 0.5, in_tiles=1)],
    Condition.SHIELDED: [Emitter(Sprite.BUBBLE, LASER, (1.6, 1.6), 2, 2, heights=(0.5, 0.5))],
    Condition.VULNERABLE: [Emitter(Sprite.CHEVRON, CRIMSON, (0.13, 0.13), 1.2, 2, heights=(1.75, 1.25), in_tiles=1)],
}
"""Cloaking and shaking are done by shaders/model.glsl, which also tints the sick and the burning."""
