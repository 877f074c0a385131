"""Fishing boats, which trail a net, and transports, which are broad and have a ramp at the bow."""

from epochal.client.art.modelling import palette as p
from epochal.client.art.modelling.animation import ROLLING, track
from epochal.client.art.modelling.shapes import (
    Paint,
    Shape,
    bipyramid,
    box,
    cylinder,
    dome,
    lathe,
    patch,
    rod,
    slab,
    spar,
)
from epochal.client.art.units.ships.parts import (
    aerial,
    bowsprit,
    bridge,
    castle,
    curled_post,
    funnel,
    hull,
    lateen_rig,
    oars,
    square_rig,
)
from epochal.client.art.units.ships.rafts import RAFT_DECK, paddler, raft

HAULING = track(work=(0, 0.7, 1, 1, 0.6, 0.1))
"""1 while the net is under water."""


def _net(z: float, paint: Paint = p.TIMBER) -> Shape:
    """Hangs from a boom over the right side, which dips as the boat fishes."""
    cords = spar((0.14, 0, -0.2), (0, 0, 0), 0.009, p.LINEN).around(4).detail()
    hoop = lathe(((0, -0.28), (0.15, -0.2)), p.LINEN).vital() + cylinder(0.12, 0.004, p.SLATE, top=0).at(z=-0.198)
    fish = bipyramid(0.04, p.ALLOY, 3).scaled(2.2, 0.8, 0.7).turned(20).row(2, y=0.08).at(z=-0.18).detail()
    tip = (0, 0.38 + 0.1 * HAULING, 0.42 - 0.28 * HAULING)
    return rod((0, 0, z), tip, 0.018, paint, 0.7, 3).vital() + (cords + hoop + fish).at(*tip)


def _catch() -> Shape:
    fish = bipyramid(0.035, p.STEEL, 3).scaled(2, 0.8, 0.6).turned(25).row(2, y=0.055).at(z=0.06)
    return cylinder(0.07, 0.05, p.STRAW, 5, 1.25) + fish.detail()


def fishing_raft(paint: Paint) -> Shape:
    mat = box(0.3, 0.3, 0.02, p.PLAYER).at(-0.2).vital()
    return (
        raft(0.8, 4, paint) + (mat + paddler().at(-0.2) + _catch().at(0.24)).at(z=RAFT_DECK) + _net(RAFT_DECK).at(0.05)
    )


def fishing_boat(paint: Paint) -> Shape:
    load = lateen_rig(0.46, p.WHITE).at(0.12) + _catch().at(-0.2, -0.03)
    return hull(0.9, 0.36, 0.11, paint, p.SAND, 0.07, 0.3) + load.at(z=0.11) + _net(0.11).at(-0.22)


def fishing_smack(paint: Paint) -> Shape:
    load = square_rig(0.5, 0.34, (p.PLAYER,)).at(0.1) + _catch().at(-0.08) + box(0.16, 0.18, 0.12, p.WHITE).at(-0.28)
    body = hull(0.86, 0.36, 0.13, paint, p.WOOD, 0.05, 0.6) + bowsprit(0.38, 0.16, (0.12, 0.6))
    return body + load.at(z=0.13) + _net(0.13).at(-0.16)


def trawler(paint: Paint) -> Shape:
    wheelhouse = bridge(0.22, 0.2, 0.19, p.WHITE) + box(0.26, 0.24, 0.025, p.PLAYER).at(z=0.19).vital()
    load = wheelhouse.at(0.1) + funnel(0.04, 0.3, p.BLACK).at(-0.05) + _catch().at(-0.28) + aerial(0.3).at(0.29)
    return hull(0.95, 0.36, 0.13, paint, p.WOOD, 0.08, 0.75) + load.at(z=0.13) + _net(0.13, p.GOLD).at(-0.18)


def fishing_catamaran(paint: Paint) -> Shape:
    floats = hull(0.92, 0.17, 0.09, paint, p.PLAYER).at(y=0.15).paired().detail()
    cabin = dome(0.15, 0.15, p.GLASS).scaled(1.3, 1, 1).at(0.08, 0, 0.05)
    deck = box(0.56, 0.4, 0.05, paint, (0.9, 0.8)).at(-0.06).vital() + cabin + _catch().at(-0.22, 0, 0.05)
    plain = box(0.9, 0.13, 0.1, p.PLAYER).at(y=0.16).paired()
    return floats.or_plainly(plain) + deck.at(z=0.09) + _net(0.14, p.GLOW).at(-0.2)


def _awning(length: float, width: float, height: float, hoops: int) -> Shape:
    vault = ((-0.5, 0), (0.5, 0), (0.46, 0.62), (0.2, 1), (-0.2, 1), (-0.46, 0.62))
    ribs = slab(vault, 0.05, p.LINEN).scaled(1.04, 1, 1.04).row(hoops, y=length / hoops).detail()
    return (slab(vault, length, p.PLAYER).vital() + ribs).scaled(width, 1, height).turned(90)


def _ramp(length: float, width: float, paint: Paint) -> Shape:
    treads = patch(0.02, width, p.shaded(paint, 0.6)).row(3, x=length / 3.5).at(length / 2, 0, 0.03).detail()
    return (box(length, width, 0.025, paint).at(length / 2) + treads).pitched(-38)


def _cargo() -> Shape:
    return box(0.11, 0.11, 0.1, p.FUR).at(y=-0.07) + cylinder(0.05, 0.11, p.CHESTNUT, 5).at(0.02, 0.08)


def transport_raft(paint: Paint) -> Shape:
    load = _awning(0.4, 0.44, 0.24, 2).at(-0.02) + paddler().at(-0.36, 0.16) + _cargo().at(0.32)
    return raft(1, 6, paint) + load.at(z=RAFT_DECK)


def barge(paint: Paint) -> Shape:
    load = _awning(0.56, 0.42, 0.22, 3).at(-0.12) + _cargo().at(0.27) + _ramp(0.26, 0.22, p.WOOD).at(0.44, 0, 0.02)
    body = hull(1.3, 0.6, 0.14, paint, p.SAND, 0.06, 0.7) + oars(3, 0.18, 0.27, 0.12, 0.26).at(-0.08)
    return body + load.at(z=0.14)


def round_ship(paint: Paint) -> Shape:
    load = _awning(0.42, 0.42, 0.2, 2).at(-0.22) + square_rig(0.62, 0.5, (p.LINEN,) * 3).at(0.1) + _cargo().at(0.26)
    body = hull(1.25, 0.6, 0.18, paint, p.SAND, 0.08, 0.55) + curled_post(-0.58, 0.22, 0.28, p.WHITE)
    return body + (load + _ramp(0.26, 0.22, p.WOOD).at(0.42, 0, 0.03)).at(z=0.18)


def merchantman(paint: Paint) -> Shape:
    rigs = square_rig(0.72, 0.56, (p.LINEN,) * 3).row(2, x=0.84).at(-0.03)
    load = _awning(0.62, 0.52, 0.22, 3).at(-0.04) + castle(0.32, 0.52, 0.24, paint).at(-0.74) + _cargo().at(0.54)
    ramp = _ramp(0.32, 0.26, p.WOOD).at(0.7, 0, 0.04)
    return hull(1.9, 0.74, 0.24, paint, p.SAND, 0.08, 0.7) + (rigs + load + ramp).at(z=0.24)


def _well_deck(length: float, beam: float, paint: Paint) -> Shape:
    side = box(length, 0.11, 0.14, paint).vital() + patch(length, 0.11, p.PLAYER).at(z=0.144).vital()
    lane = patch(0.16, 0.035, p.GOLD).row(4, x=0.3).at(0.2, 0, 0.006).detail()
    return patch(length, beam - 0.1, p.ASPHALT).at(z=0.002).vital() + side.at(y=beam / 2 - 0.055).paired() + lane


def landing_ship(paint: Paint) -> Shape:
    body = box(1.9, 0.62, 0.18, paint, (1.08, 1.14)).at(-0.08, 0, -0.06).vital()
    house = bridge(0.4, 0.5, 0.3, paint).vital() + box(0.44, 0.54, 0.03, p.PLAYER).at(z=0.3).vital()
    aft = house + (funnel(0.06, 0.18, paint).at(-0.08) + aerial(0.26).at(0.1)).at(z=0.32)
    load = _well_deck(2.04, 0.7, paint).at(-0.08) + aft.at(-0.84) + _ramp(0.36, 0.52, paint).vital().at(0.92)
    return body + (load + _awning(0.44, 0.42, 0.2, 2).at(-0.38)).at(z=0.12)


def hovercraft(paint: Paint) -> Shape:
    skirt = box(2.15, 0.98, 0.16, p.BLACK, (0.95, 0.88)).at(z=-0.02).vital()
    blades = box(0.02, 0.05, 0.3, p.GLOW).at(z=-0.15).rolled(ROLLING + 40).row(2, x=0.15)
    fan = cylinder(0.19, 0.13, p.PLAYER, 8).at(z=-0.065).pitched(90).vital() + blades.detail()
    cabins = bridge(0.4, 0.18, 0.26, paint, p.GLOW).at(0.6, 0.33).paired()
    load = _well_deck(1.9, 0.82, paint) + fan.at(-0.84, 0.25, 0.3).paired() + cabins + _ramp(0.3, 0.48, paint).at(0.92)
    return skirt + (load + _awning(0.6, 0.54, 0.24, 2).at(-0.28)).at(z=0.14)
