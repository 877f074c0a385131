"""Keyframe animation for procedural models. All share the same clips, and a track has a value for each frame."""

from collections.abc import Sequence

import numpy as np

from epochal.client.art.model import AnimationClip
from epochal.client.art.modelling.shapes import Reals, Shape
from epochal.client.world.scene import CRASH_S, EntityAction

CLIPS = {
    EntityAction.IDLE: AnimationClip(0, 4, 2.6),
    EntityAction.WALK: AnimationClip(4, 8, 0.7),
    EntityAction.ATTACK: AnimationClip(12, 8, 2.0),
    EntityAction.DIE: AnimationClip(20, 6, 0.9),
    EntityAction.WORK: AnimationClip(26, 6, 1.1),
}
"""WORK is last, so that models with no work animation can omit its frames."""
FRAMES = sum(clip.count for clip in CLIPS.values())

Keys = float | Sequence[float] | Reals | None


def track(
    rest: float = 0, *, idle: Keys = None, walk: Keys = None, attack: Keys = None, die: Keys = None, work: Keys = None
) -> Reals:
    """Builds a track from one value, or one for each frame, per clip. A clip that is left out stays at `rest`."""
    values = np.full(FRAMES, float(rest))
    for clip, keys in zip(CLIPS.values(), (idle, walk, attack, die, work), strict=True):
        if keys is not None:
            values[clip.first : clip.first + clip.count] = keys
    return values


def flight_clips(cycle_s: float) -> tuple[list[int], dict[EntityAction, AnimationClip]]:
    """Returns the frames that a flier keeps, and its clips within them.

    A rotor must never stop, so every clip but DIE is the walk cycle. ATTACK lasts a whole reload, so it has several.
    """
    walk, attack, die = (CLIPS[action] for action in (EntityAction.WALK, EntityAction.ATTACK, EntityAction.DIE))
    cycles = [*range(walk.first, walk.first + walk.count)] * max(1, round(attack.duration_s / cycle_s))
    cycle = AnimationClip(0, walk.count, cycle_s)
    return [*cycles, *range(die.first, die.first + die.count)], {
        EntityAction.IDLE: cycle,
        EntityAction.WALK: cycle,
        EntityAction.ATTACK: AnimationClip(0, len(cycles), attack.duration_s),
        EntityAction.DIE: AnimationClip(len(cycles), die.count, CRASH_S),
    }


def _turn(action: EntityAction) -> Reals:
    return np.linspace(0, 2 * np.pi, CLIPS[action].count, endpoint=False)


def stride(lag: float = 0) -> Reals:
    """Returns a track that swings between -1 and 1 once per walk cycle, delayed by `lag` cycles."""
    return track(walk=np.sin(_turn(EntityAction.WALK) - 2 * np.pi * lag))


BREATH = track(idle=np.sin(_turn(EntityAction.IDLE)))
BOUNCE = np.abs(stride(0.25))
ROLLING = track(walk=np.degrees(_turn(EntityAction.WALK)))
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


def afloat(shape: Shape) -> Shape:
    """Heels as it fires, and its upper works collapse as it dies. The renderer rocks it and sinks it."""
    return shape.scaled(1, 1, 1 - 0.3 * FALL).rolled(-3 * RECOIL).at(x=-0.03 * RECOIL)


def airborne(shape: Shape) -> Shape:
    """Rests its belly on the origin, and crumples as its death ends. The renderer lifts it and brings it down."""
    crumpled = track(die=(0, 0, 0, 0, 0, 1))
    # Ending askew also makes baking keep the faces underneath, which show as it banks and spins.
    return shape.at(z=-shape.bounds()[0, 2]).scaled(1, 1, 1 - 0.6 * crumpled).rolled(-20 * crumpled)


def wrecked(shape: Shape) -> Shape:
    """Jumps as it is destroyed, and settles askew."""
    jump = track(die=(0, 0.09, 0.06, -0.03, -0.04, -0.04))
    return shape.scaled(1, 1, 1 - 0.3 * FALL).rolled(13 * FALL).pitched(7 * FALL).at(z=jump)
