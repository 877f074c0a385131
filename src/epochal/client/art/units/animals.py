"""Models of animals, wild and ridden. They share one jointed body, to which each species adds its own features."""

from typing import NamedTuple

import numpy as np

from epochal.client.art.modelling import palette as p
from epochal.client.art.modelling.animation import BOUNCE, BREATH, SWING, stride
from epochal.client.art.modelling.shapes import NOTHING, Paint, Shape, bipyramid, box, cylinder, join, lathe, rod, sheet


class AnimalSpec(NamedTuple):
    """The proportions, colours and features of a species."""

    coat: Paint
    length: float
    girth: float
    """The radius of the body."""
    spine: float
    """The height of the middle of the body."""
    leg_radius: float
    neck: tuple[float, float]
    """How far the head is ahead of the chest, and above it."""
    head: tuple[float, float]
    """Its length and radius."""
    on_head: Shape = NOTHING
    on_body: Shape = NOTHING
    legs: int = 4
    shins: Paint | None = None

    @property
    def back(self) -> float:
        return self.spine + self.girth * 0.87


def animal_shape(kind: AnimalSpec) -> Shape:
    barrel = lathe(((0.55, -0.5), (1, -0.3), (1, 0.28), (0.6, 0.5)), kind.coat).scaled(
        kind.girth, kind.girth, kind.length
    )
    plain_barrel = box(kind.length, kind.girth * 1.8, kind.girth * 1.7, kind.coat, (0.9, 0.7)).at(z=-kind.girth * 0.85)
    body = barrel.pitched(90).or_plainly(plain_barrel) + kind.on_body + _neck_and_head(kind)
    # Diagonal legs move together, as in a trot.
    ends = {0: (), 2: (0,), 4: (1, -1)}[kind.legs]
    legs = join(_leg(kind, end, side) for end in ends for side in (1, -1))
    return legs + body.at(0.05 * SWING, 0, kind.spine + 0.02 * BOUNCE)


def _neck_and_head(kind: AnimalSpec) -> Shape:
    (ahead, above), (length, radius) = kind.neck, kind.head
    neck = rod((0, 0, 0), (ahead, 0, above), min(kind.girth * 0.85, radius * 1.7), kind.coat, 0.6).vital()
    skull = rod((-0.3 * length, 0, 0), (0.7 * length, 0, 0), radius * 1.2, kind.coat, 0.62).vital()
    eyes = sheet(((0, 0), (0.022, 0), (0.011, 0.022)), p.BLACK, False).at(0.1 * length, radius * 0.75).paired().detail()
    head = (skull + eyes + kind.on_head).pitched(22).at(ahead, 0, above)
    return (neck + head).pitched(5 * BREATH + 4 * stride() + 20 * SWING).at(kind.length * 0.33, 0, kind.girth * 0.15)


def _leg(kind: AnimalSpec, end: int, side: int) -> Shape:
    lag = 0 if (end or 1) == side else 0.5
    x, y, height = end * kind.length * 0.3, side * kind.girth * 0.55, kind.spine
    reach, lift = 0.36 * height * stride(lag), 0.16 * height * np.maximum(stride(lag - 0.25), 0)
    hip, knee, foot = (x, y, height), (x + reach * 0.6 + lift, y, height * 0.42 + lift), (x + reach, y, lift)
    thigh = rod(hip, knee, kind.leg_radius * 1.5, kind.coat, 0.62)
    shin = rod(knee, foot, kind.leg_radius * 0.92, kind.shins or kind.coat)
    return (thigh + shin).or_plainly(rod(hip, (x + reach, y, lift - 0.05), kind.leg_radius * 1.8, kind.coat, 0))


def _ears(paint: Paint, length: float, apart: float = 0.035) -> Shape:
    return rod((-0.02, apart, 0.02), (-0.04, apart * 1.5, 0.03 + length), 0.024, paint, 0, 3).paired().detail()


def _tail(paint: Paint, rump: float, back: float, rise: float, radius: float = 0.035) -> Shape:
    return rod((-rump, 0, 0.04), (-rump - back, 0.03 * (BREATH + stride()), rise), radius, paint, 0)


def _tusks(x: float, ahead: float, rise: float) -> Shape:
    return rod((x, 0.06, -0.05), (x + ahead, 0.085, rise), 0.028, p.WHITE, 0).paired()


def _beak(x: float) -> Shape:
    return rod((x, 0, 0), (x + 0.06, 0, 0), 0.024, p.AMBER, 0)


def _bands(paint: Paint, girth: float, count: int, apart: float) -> Shape:
    return cylinder(girth + 0.004, 0.02, paint).at(z=-0.013).pitched(90).row(count, x=apart)


def horse(coat: Paint) -> AnimalSpec:
    mane = sheet(((0.1, 0.1), (0.27, 0.3), (0.31, 0.25), (0.2, 0.08)), p.BLACK).detail()
    marks = mane + _tail(p.BLACK, 0.26, 0.12, -0.22, 0.05)
    return AnimalSpec(coat, 0.56, 0.125, 0.38, 0.034, (0.15, 0.21), (0.22, 0.055), _ears(coat, 0.07), marks)


def _elephant() -> AnimalSpec:
    trunk = rod((0.12, 0, 0), (0.25, 0, -0.14), 0.075, p.HIDE, 0.7) + rod(
        (0.25, 0, -0.13), (0.35, 0, -0.34), 0.052, p.HIDE, 0.6
    )
    ear = sheet(((0, 0.11), (-0.17, 0.15), (-0.22, -0.02), (-0.08, -0.15), (0, -0.06)), p.shaded(p.HIDE, 0.88))
    face = trunk + ear.turned(-55 - 12 * BREATH).at(0, 0.11).paired() + _tusks(0.14, 0.27, 0).at(z=-0.04)
    return AnimalSpec(p.HIDE, 0.74, 0.27, 0.5, 0.085, (0.17, 0.1), (0.26, 0.16), face, _tail(p.HIDE, 0.36, 0.06, -0.25))


_ANTLER = rod((0, 0.025, 0.03), (-0.07, 0.11, 0.22), 0.018, p.LINEN, 0) + rod(
    (-0.02, 0.05, 0.1), (0.07, 0.1, 0.19), 0.014, p.LINEN, 0
)
_GOAT_HORNS = rod((0, 0.022, 0.03), (-0.12, 0.05, 0.11), 0.022, p.TIMBER, 0).paired()
_SPOTS = sheet(((-0.03, 0), (0, 0.035), (0.035, 0.005), (0, -0.03)), p.CHESTNUT, False).row(3, x=0.085).at(y=0.117)
_MUZZLE = box(0.13, 0.2, 0.13, p.PINK, (0.85, 0.85)).at(0.17, 0, -0.07)
_FLIPPERS = bipyramid(0.1, p.TIMBER).scaled(0.8, 1.4, 0.3).at(0.14, 0.17, -0.11).paired()
_FLUKE = rod((-0.2, 0, -0.02), (-0.48, 0.04 * stride(), -0.11), 0.13, p.CHESTNUT, 0.2)
_COMB = bipyramid(0.026, p.RED).scaled(1.3, 0.5, 1.2).at(z=0.04)
_DOG_COAT = box(0.2, 0.17, 0.11, p.PLAYER, (1, 0.7)).at(-0.02, 0, -0.035).vital()

ANIMALS = {
    "dog": AnimalSpec(
        p.FUR,
        0.32,
        0.075,
        0.19,
        0.022,
        (0.07, 0.09),
        (0.15, 0.048),
        _ears(p.HAIR, 0.07),
        _tail(p.FUR, 0.14, 0.1, 0.16) + _DOG_COAT,
    ),
    "wolf": AnimalSpec(
        p.GREY,
        0.42,
        0.09,
        0.23,
        0.025,
        (0.1, 0.06),
        (0.19, 0.055),
        _ears(p.IRON, 0.07),
        _tail(p.IRON, 0.19, 0.2, -0.08, 0.05),
    ),
    "tiger": AnimalSpec(
        p.TAWNY,
        0.52,
        0.105,
        0.23,
        0.036,
        (0.12, 0.05),
        (0.15, 0.075),
        _ears(p.BLACK, 0.06, 0.045),
        _tail(p.TAWNY, 0.24, 0.25, 0.1) + _bands(p.BLACK, 0.105, 4, 0.085),
        shins=p.LINEN,
    ),
    "deer": AnimalSpec(
        p.FUR,
        0.4,
        0.095,
        0.32,
        0.021,
        (0.09, 0.17),
        (0.16, 0.045),
        _ANTLER.paired() + _ears(p.FUR, 0.05),
        _tail(p.WHITE, 0.18, 0.08, 0.1),
        shins=p.LEATHER,
    ),
    "goat": AnimalSpec(
        p.LINEN,
        0.32,
        0.095,
        0.21,
        0.022,
        (0.07, 0.1),
        (0.13, 0.045),
        _GOAT_HORNS,
        _tail(p.LINEN, 0.15, 0.05, 0.11),
        shins=p.TIMBER,
    ),
    "giraffe": AnimalSpec(
        p.STRAW,
        0.44,
        0.13,
        0.55,
        0.027,
        (0.2, 0.56),
        (0.18, 0.048),
        _ears(p.CHESTNUT, 0.08, 0.02),
        _tail(p.CHESTNUT, 0.21, 0.06, -0.2) + _SPOTS.rolled(-30).paired().at(z=-0.008) + _SPOTS.rolled(30).paired(),
    ),
    "hippopotamus": AnimalSpec(
        p.MAUVE, 0.6, 0.2, 0.27, 0.058, (0.13, 0), (0.24, 0.13), _MUZZLE + _ears(p.MAUVE, 0.04, 0.07).at(z=0.08)
    ),
    "walrus": AnimalSpec(
        p.CHESTNUT,
        0.5,
        0.17,
        0.14,
        0,
        (0.08, 0.17),
        (0.16, 0.095),
        _tusks(0.08, 0.1, -0.2).scaled(1, 0.6, 1),
        _FLIPPERS + _FLUKE,
        legs=0,
    ),
    "ostrich": AnimalSpec(
        p.BLACK,
        0.3,
        0.125,
        0.38,
        0.017,
        (0.07, 0.34),
        (0.08, 0.028),
        _beak(0.04),
        bipyramid(0.09, p.WHITE).at(-0.18, 0, 0.06),
        2,
        p.PINK,
    ),
    "chicken": AnimalSpec(
        p.WHITE,
        0.17,
        0.07,
        0.13,
        0.011,
        (0.03, 0.09),
        (0.06, 0.03),
        _beak(0.02) + _COMB,
        _tail(p.CHESTNUT, 0.05, 0.09, 0.14, 0.05),
        2,
        p.AMBER,
    ),
    "wild_horse": horse(p.CHESTNUT),
    "wild_elephant": _elephant(),
}
