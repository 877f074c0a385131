"""Hulls, oars, sails, guns and funnels, which ships are assembled from."""

from itertools import pairwise

from epochal.client.art.modelling import palette as p
from epochal.client.art.modelling.animation import BREATH, RECOIL, stride
from epochal.client.art.modelling.shapes import (
    NOTHING,
    Outline,
    Paint,
    Ring,
    Shape,
    box,
    cylinder,
    decal,
    join,
    panel,
    patch,
    rod,
    sheet,
    skin,
    spar,
)

DRAUGHT = 0.06
GUNWALE = 0.035
BRACED_DEGREES = 28
"""Sails are set at an angle, so that they show from the side as well as from ahead."""
STRIPED = p.WHITE, p.PLAYER, p.WHITE
DYED = p.PLAYER, p.PLAYER_DARK, p.PLAYER

Station = tuple[float, float, float]
"""A place along a hull: its share of the length from the middle, of the beam, and of the sheer."""


def hull(
    length: float, beam: float, height: float, paint: Paint, deck: Paint, sheer: float = 0, stern: float = 0.5
) -> Shape:
    """Its deck is at `height` amidships, and `sheer` higher at the bow. `stern` is the share of the beam left there."""
    full = ((0.5, 0, 1), (0.36, 0.6, 0.35), (0.14, 1, 0), (-0.26, 1, 0), (-0.5, stern, 0.6))
    plain = ((0.5, 0, 0.8), (0.2, 1, 0), (-0.5, max(stern, 0.7), 0))

    def rings(stations: tuple[Station, ...]) -> tuple[Ring, ...]:
        sides = (*stations, *((x, -y, rise) for x, y, rise in stations[:0:-1]))
        long, wide = length - 2 * GUNWALE, beam / 2 - GUNWALE
        return (
            tuple((x * length * 0.86, y * beam * 0.38, -DRAUGHT) for x, y, _ in sides),
            tuple((x * length, y * beam / 2, height + rise * sheer - GUNWALE) for x, y, rise in sides),
            tuple((x * long, y * wide, height + rise * sheer) for x, y, rise in sides),
        )

    def planking(edge: Ring) -> tuple[Ring, ...]:
        return tuple((edge[station], edge[-station]) for station in range(len(edge) // 2 + 1))

    near, afar = rings(full), rings(plain)
    shell = skin(near[:2], paint, afar[:2]) + skin(near[1:], p.PLAYER, afar[1:])
    seams = patch(0.5 * length, 0.008, p.shaded(deck, 0.66)).row(round(beam / 0.1) - 1, y=0.085)
    planks = seams.at(-0.04 * length, 0, height + 0.006).detail() if deck in (p.WOOD, p.SAND) else NOTHING
    return (shell + skin(planking(near[2]), deck, planking(afar[2]))).vital() + planks


def oars(count: int, apart: float, y: float, z: float, length: float = 0.34) -> Shape:
    """A bank on each side, which rows while the ship moves."""

    def rowing(outline: Outline) -> Shape:
        return decal(outline, p.SAND).rolled(14 + 11 * stride(-0.25) + BREATH).turned(24 * stride())

    near = rowing(((-0.006, 0), (0.006, 0), (0.024, length), (-0.024, length))).row(count, x=apart)
    fewer = min(count, 4)
    plain = rowing(((0, 0), (0.035, length), (-0.035, length))).row(fewer, x=apart * count / fewer)
    return near.or_plainly(plain).at(0, y, z).paired()


def pennant(length: float = 0.2) -> Shape:
    flag = sheet(((0, 0), (0, -0.4 * length), (-length, -0.2 * length)), p.PLAYER)
    return flag.turned(20 + 12 * (BREATH + stride()))


def mast(height: float, paint: Paint = p.TIMBER) -> Shape:
    return spar((0, 0, 0), (0, 0, height + 0.14), 0.032, paint) + pennant(0.16).at(z=height + 0.11).detail()


def square_sail(width: float, height: float, cloths: tuple[Paint, ...]) -> Shape:
    """Hangs from its yard at the origin, in upright strips of these colours."""

    def edge(y: float) -> Ring:
        belly = 0.3 - 0.5 * y * y
        return (0.05, 0.86 * y, 0), (belly + 0.05, y, -0.5), (belly, y, -1)

    edges = [edge(seam / len(cloths) - 0.5) for seam in range(len(cloths) + 1)]
    strips = join(
        skin(tuple(zip(*seams, strict=True)), cloth) for seams, cloth in zip(pairwise(edges), cloths, strict=True)
    )
    plain = skin((((0.05, -0.45, 0), (0.05, 0.45, 0)), ((0.3, -0.5, -1), (0.3, 0.5, -1))), _blend(cloths))
    sail = strips.or_plainly(plain).scaled(height * (1 + 0.08 * (BREATH + stride())), width, height)
    return (sail + patch(0.03, width * 1.02, p.TIMBER).at(0.01, 0, 0.004).detail()).turned(BRACED_DEGREES)


def _blend(cloths: tuple[Paint, ...]) -> Paint:
    """The colour of a striped sail from afar."""
    return p.PLAYER_LIGHT if cloths[0] != p.PLAYER and p.PLAYER in cloths else cloths[0]


def square_rig(height: float, width: float, cloths: tuple[Paint, ...], topsail: Paint | None = None) -> Shape:
    """A mast that stands on the deck with one square sail, or two."""
    if topsail is None:
        return mast(height) + square_sail(width, height * 0.7, cloths).at(z=height - 0.02)
    lower = square_sail(width, height * 0.42, cloths).at(z=height * 0.62)
    return mast(height) + lower + square_sail(width * 0.72, height * 0.32, (topsail,)).at(z=height - 0.02)


def lateen_rig(height: float, paint: Paint = p.PLAYER) -> Shape:
    """A mast that stands on the deck with a triangular sail. The sail leans, so that it shows from above."""
    tack, peak, clew, belly = (0.5, 0, 0.24), (-0.36, -0.2, 1.14), (-0.42, 0.46, 0.22), (-0.04, 0.24, 0.56)
    upper = skin(((tack, tack), (peak, belly), (clew, clew)), paint)
    foot = skin(((tack, tack), (belly, clew)), p.PLAYER if paint == p.WHITE else p.WHITE)
    yard = spar((0.54, 0.01, 0.2), (-0.44, -0.22, 1.22), 0.03, p.TIMBER).detail()
    set_sail = ((upper + foot).vital() + yard).scaled(height).turned(-10 + 2 * (BREATH + stride()))
    return spar((0, 0, 0), (0, -0.1 * height, 0.9 * height), 0.03, p.TIMBER) + set_sail


def bowsprit(x: float, z: float, foremast: tuple[float, float]) -> Shape:
    """A spar from the bow, with a jib that runs up to the foremast at this x and z."""
    jib = sheet(((x + 0.17, z + 0.1), foremast, (x - 0.14, z + 0.1)), p.WHITE)
    return spar((x - 0.14, 0, z - 0.04), (x + 0.22, 0, z + 0.11), 0.026, p.TIMBER) + jib


def ram(x: float, paint: Paint = p.BRONZE) -> Shape:
    return rod((x - 0.16, 0, 0.04), (x + 0.16, 0, 0.03), 0.07, paint, 0)


def curled_post(x: float, z: float, height: float, paint: Paint) -> Shape:
    """A carved end of a hull, which leans out and then curls back."""
    out = 0.07 if x > 0 else -0.07
    bend = (x + out, 0, z + height * 0.65)
    return rod((x - out, 0, z - 0.04), bend, 0.04, paint, 0.8, 3) + spar(bend, (x - out, 0, z + height), 0.036, paint)


def castle(length: float, width: float, height: float, paint: Paint) -> Shape:
    """A raised deck with a rail in the player's colour."""
    rail = box(length + 0.03, width + 0.03, 0.045, p.PLAYER).at(z=height - 0.04)
    return (
        box(length, width, height - 0.02, paint) + rail + patch(length - 0.04, width - 0.04, p.WOOD).at(z=height + 0.01)
    )


def along_sides(fitting: Shape, count: int, apart: float, y: float, z: float) -> Shape:
    """Rows of a fitting that faces forwards, turned to face out from both sides."""
    return fitting.turned(90).row(count, x=apart).at(0, y, z).paired()


def hatch(length: float, width: float) -> Shape:
    bars = patch(0.012, width, p.SAND).row(3, x=length / 3.6).at(z=0.034)
    return (box(length, width, 0.03, p.TIMBER) + bars).detail()


def broadside(count: int, apart: float, y: float, z: float) -> Shape:
    band = along_sides(panel(count * apart, 0.06, p.STRAW), 1, 0, y, z - 0.03)
    muzzle = spar((0.085, 0, 0), (-0.06, 0, 0), 0.026, p.BLACK).at(-0.05 * RECOIL)
    return band + along_sides(muzzle, count, apart, y, z).detail()


def barrels(count: int, length: float, radius: float, elevation: float, paint: Paint = p.IRON) -> Shape:
    tube = rod((0, 0, 0), (length, 0, 0), radius, paint, 0.8, 3).or_plainly(
        spar((0, 0, 0), (length, 0, 0), radius, paint)
    )
    return tube.at(-0.3 * length * RECOIL).pitched(-elevation).row(count, y=2.8 * radius)


def turret(size: float, guns: int, elevation: float = 10, paint: Paint = p.IRON) -> Shape:
    house = box(size * 1.15, size, size * 0.42, p.PLAYER, (0.72, 0.78)).vital()
    tubes = barrels(guns, size * 1.25, max(size * 0.1, 0.026), elevation, paint).at(size * 0.3, 0, size * 0.22)
    return (house + tubes.detail()).turned(5 * BREATH)


def funnel(radius: float, height: float, paint: Paint) -> Shape:
    lower = cylinder(radius, height * 0.7, paint, 5)
    band = cylinder(radius, height * 0.3, p.PLAYER, 5).at(z=height * 0.7)
    soot = patch(radius * 1.1, radius * 1.1, p.BLACK).at(z=height + 0.004)
    return (lower + band + soot).or_plainly(cylinder(radius, height, p.IRON, 3)).pitched(-7)


def bridge(length: float, width: float, height: float, paint: Paint, glass: Paint = p.BLACK) -> Shape:
    """A deckhouse with a strip of windows."""
    front = panel(width * 0.86, 0.04, glass).at(length / 2 + 0.004, 0, height - 0.065)
    sides = along_sides(panel(length * 0.8, 0.04, glass), 1, 0, width / 2 + 0.004, height - 0.065)
    return box(length, width, height, paint) + (front + sides).detail()


def aerial(height: float) -> Shape:
    return (mast(height, p.IRON) + patch(0.02, height * 0.6, p.IRON).at(z=height * 0.75)).detail()
