"""The frames that every moving model has, and tracks that give one number for each of them."""

from collections.abc import Sequence

import numpy as np

from epochal.client.art.model import Clip
from epochal.client.art.modelling.shapes import Reals, Shape
from epochal.client.world.scene import Action

CLIPS = {
    Action.IDLE: Clip(0, 4, 2.6),
    Action.WALK: Clip(4, 8, 0.7),
    Action.ATTACK: Clip(12, 8, 2.0),
    Action.DIE: Clip(20, 6, 0.9),
    Action.WORK: Clip(26, 6, 1.1),
}
"""WORK is last, so that those who do none can be cut short."""
FRAMES = sum(clip.count for clip in CLIPS.values())

Keys = float | Sequence[float] | Reals | None


def track(
    rest: float = 0, *, idle: Keys = None, walk: Keys = None, attack: Keys = None, die: Keys = None, work: Keys = None
) -> Reals:
    """In each clip one value, or one for each of its frames. A clip that is left out holds `rest`."""
    values = np.full(FRAMES, float(rest))
    for clip, keys in zip(CLIPS.values(), (idle, walk, attack, die, work), strict=True):
        if keys is not None:
            values[clip.first : clip.first + clip.count] = keys
    return values


def _turn(action: Action) -> Reals:
    return np.linspace(0, 2 * np.pi, CLIPS[action].count, endpoint=False)


def stride(lag: float = 0) -> Reals:
    """Swings between -1 and 1 once in a walk's cycle, this share of it late."""
    return track(walk=np.sin(_turn(Action.WALK) - 2 * np.pi * lag))


BREATH = track(idle=np.sin(_turn(Action.IDLE)))
BOUNCE = np.abs(stride(0.25))
ROLLING = track(walk=np.degrees(_turn(Action.WALK)))
WALKING = track(walk=1)
ATTACKING = track(attack=1)
SWING = track(attack=(1, 0.85, 0.3, 0, 0, -0.3, -0.8, -1), work=(1, 0.9, 0.2, -0.5, -1, -0.6))
"""1 as a blow lands, and -1 when wound up for the next."""
RECOIL = track(attack=(0.7, 1, 0.4, 0.1, 0, 0, 0, 0))
LOADED = track(1, attack=(0, 0, 0, 0, 1, 1, 1, 1))
TENSION = track(1, attack=(0, 0, 0.1, 0.35, 0.6, 0.85, 1, 1))
FALL = track(die=(0, 0.1, 0.4, 1, 0.93, 1))


def swung(wound_up: float, at_rest: float, struck: float) -> Reals:
    """A value that follows `SWING`."""
    return np.interp(SWING, (-1, 0, 1), (wound_up, at_rest, struck))


def toppled(shape: Shape, thickness: float) -> Shape:
    """Falls on its back as it dies."""
    return shape.pitched(-88 * FALL).at(x=2 * thickness * FALL, z=thickness * FALL)


def keeled(shape: Shape, thickness: float) -> Shape:
    """Falls on its side as it dies."""
    return shape.rolled(-86 * FALL).at(y=2 * thickness * FALL, z=0.65 * thickness * FALL)


def wrecked(shape: Shape) -> Shape:
    """Jumps as it is destroyed, and settles askew."""
    jump = track(die=(0, 0.09, 0.06, -0.03, -0.04, -0.04))
    return shape.sized(1, 1, 1 - 0.3 * FALL).rolled(13 * FALL).pitched(7 * FALL).at(z=jump)
