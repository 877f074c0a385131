"""The eagle."""

from epochal.client.art.modelling import palette as p
from epochal.client.art.modelling.animation import stride
from epochal.client.art.modelling.shapes import Paint, Shape, decal, join, spar
from epochal.client.art.units.aircraft.parts import tube, wing


def eagle(paint: Paint) -> Shape:
    body = tube(((0, -0.3), (0.085, -0.04), (0.075, 0.12), (0.05, 0.2)), paint).vital()
    head = tube(((0.055, 0.17), (0.06, 0.26), (0.03, 0.33)), p.WHITE) + spar(
        (0.32, 0, 0.005), (0.42, 0, -0.03), 0.03, p.GOLD
    )
    fan = decal(((-0.18, 0.03), (-0.42, 0.12), (-0.47, 0), (-0.42, -0.12), (-0.18, -0.03)), p.WHITE).at(z=0.02)
    feather = decal(((0.05, 0), (0.035, 0.28), (0, 0.36), (-0.04, 0.26), (-0.06, 0)), p.shaded(paint, 0.7))
    feathers = join(feather.turned(14 * number - 4).at(0.12 - 0.065 * number, 0, 0.002 * number) for number in range(4))
    arm = wing(((0, 0.14, -0.14, 0), (0.32, 0.19, -0.14, 0)), (paint,))
    pinion = feathers.rolled(14 + 22 * stride(0.15)).at(y=0.31)
    return body + head.vital() + fan + (arm + pinion).vital().rolled(-14 + 24 * stride()).at(z=0.03).paired()
