"""The raft of the Stone Age, and its crew."""

from epochal.client.art.modelling import palette as p
from epochal.client.art.modelling.animation import SWING, stride
from epochal.client.art.modelling.shapes import Paint, Shape, bipyramid, box, cylinder, join, patch, rod, spar
from epochal.client.art.units.ships.parts import square_rig

LOG_RADIUS = 0.058
RAFT_DECK = 0.075


def raft(length: float, logs: int, paint: Paint) -> Shape:
    apart = 1.8 * LOG_RADIUS

    def log(number: int) -> Shape:
        place = number - (logs - 1) / 2
        trunk = rod((-length / 2, 0, 0), (length / 2 - 0.05 * abs(place), 0, 0), LOG_RADIUS, _bark(paint, number), 1, 5)
        return trunk.at(0.03 * (number % 2), place * apart, 0.02)

    lashings = patch(0.04, logs * apart, p.STRAW).row(2, x=length * 0.7).at(z=RAFT_DECK + 0.005)
    return (join(map(log, range(logs))) + lashings).or_plainly(box(length, logs * apart, RAFT_DECK, paint))


def _bark(paint: Paint, number: int) -> Paint:
    return p.shaded(paint, 1.05 - 0.18 * (number % 2))


def _kneeler() -> Shape:
    head = bipyramid(0.06, p.SKIN, 5).at(z=0.22) + cylinder(0.06, 0.05, p.HAIR, 5, 0).at(z=0.24).detail()
    return cylinder(0.085, 0.17, p.PLAYER, 5, 0.7).vital() + head


def paddler() -> Shape:
    paddle = spar((0, 0.26, -0.2), (0, 0, 0.08), 0.035, p.SAND).pitched(30 * stride()).at(0.05, 0.03, 0.12)
    return _kneeler().pitched(8 * stride()) + paddle.detail()


def war_raft(paint: Paint) -> Shape:
    spear = spar((-0.14, 0.08, 0.2), (0.26, 0.08, 0.3), 0.02, p.LINEN).at(0.1 * SWING)
    shields = cylinder(0.095, 0.04, p.PLAYER, top=0).rolled(62).row(4, x=0.2).at(-0.04, 0.22, 0.07).paired()
    stakes = spar((0.36, 0, 0), (0.72, 0, 0.18), 0.04, p.LINEN).row(3, y=0.14)
    crew = (_kneeler().pitched(14 * SWING) + spear).at(0.22) + paddler().at(-0.38)
    load = crew + shields + stakes + square_rig(0.52, 0.36, (p.FUR, p.PLAYER, p.FUR)).at(-0.12)
    return raft(1.15, 5, paint) + load.at(z=RAFT_DECK)
