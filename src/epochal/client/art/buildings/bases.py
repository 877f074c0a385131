"""The layouts of the dock, naval yard, airport and fortress. They use the same plot as those in `plans`.

A shore building's origin is at the waterline. The water may lie on any side, so it stands on a raised deck all round.
"""

from epochal.client.art.buildings import props
from epochal.client.art.buildings.era_styles import ANCIENT, ATOMIC, DIGITAL, IMPERIAL, MEDIEVAL, Era
from epochal.client.art.buildings.parts import FOUNDATION_DEPTH, WALL_OFFSET, doorway, footed
from epochal.client.art.modelling import palette as p
from epochal.client.art.modelling.shapes import (
    Paint,
    Shape,
    box,
    cylinder,
    dome,
    join,
    panel,
    patch,
    rod,
    slab,
    spar,
)
from epochal.client.art.units.aircraft import jets, propeller_planes
from epochal.client.art.units.ships.parts import hull, turret

QUAY = 0.19
"""The height of the deck, which clears the land beside the water."""
PAVING = 0.026


def _pier(length: float, width: float, era: Era) -> Shape:
    """Planks on piles, or from the Imperial Age a solid quay."""
    if era.first_epoch >= IMPERIAL.first_epoch:
        paving = patch(length - 0.1, width - 0.1, era.ground).at(z=QUAY + 0.005)
        wall = footed(length, width, QUAY, p.STONE if era is IMPERIAL else era.wall)
        post = cylinder(0.04, 0.3, p.BLACK, 4).at(z=QUAY - 0.23).detail()
        deck = (wall + paving).vital()
    else:
        count = round(length / 0.13)
        seams = patch(0.014, width, p.TIMBER).row(count - 1, x=length / count).at(z=QUAY + 0.004).detail()
        post = rod((0, 0, -FOUNDATION_DEPTH), (0, 0, QUAY + 0.07), 0.048, p.TIMBER)
        deck = box(length, width, 0.045, p.WOOD).at(z=QUAY - 0.045).vital() + seams
    count = round(length / 0.55) + 1
    return deck + post.row(count, x=(length - 0.04) / (count - 1)).row(2, y=width - 0.02)


def _lighthouse(era: Era) -> Shape:
    if era.first_epoch < ANCIENT.first_epoch:
        return props.flag(0.8)
    if era.first_epoch < IMPERIAL.first_epoch:
        return era.tower(0.17, 0.72)
    shaft = join(
        cylinder(0.16 - 0.02 * tier, 0.24, p.PLAYER if tier == 1 else p.WHITE, 6, 0.87).at(z=0.24 * tier)
        for tier in range(3)
    )
    lamp = cylinder(0.08, 0.1, p.GLOW if era is DIGITAL else p.GOLD) + cylinder(0.14, 0.12, p.PLAYER, top=0).at(z=0.1)
    return (shaft + lamp.at(z=0.72)).vital()


def _moored_boat(era: Era) -> Shape:
    paint = p.WHITE if era.first_epoch >= ATOMIC.first_epoch else p.TIMBER
    thwarts = patch(0.05, 0.24, p.TIMBER).row(2, x=0.22).at(-0.04, 0, 0.155).detail()
    return hull(0.8, 0.32, 0.15, paint, p.SAND, 0.04) + thwarts


def dock(era: Era) -> list[Shape]:
    piers = _pier(1.86, 0.94, era).at(0, -0.46) + _pier(0.92, 0.46, era).turned(90).at(-0.7, 0.47)
    jetty = _pier(0.92, 0.32, era).turned(90).at(0.77, 0.47)
    crane = props.crane(era.frame if era.first_epoch < ATOMIC.first_epoch else p.GOLD, 0.72).scaled(0.9).turned(125)
    standing = (
        era.hall(0.95, 0.66, 0.36).at(-0.32, -0.5),
        _lighthouse(era).at(0.68, -0.68),
        crane.at(0.62, -0.14),
        props.crates().at(-0.72, 0.3),
        props.barrel(era.frame).row(2, y=0.15).at(-0.7, 0.72),
    )
    return [piers, jetty, _moored_boat(era).turned(90).at(0.08, 0.52), *(part.at(z=QUAY) for part in standing)]


def _vault(length: float, width: float, height: float, paint: Paint) -> Shape:
    """A shed with a round roof in the player's colour, open at the front."""
    arc = ((-0.5, 0), (0.5, 0), (0.47, 0.55), (0.24, 1), (-0.24, 1), (-0.47, 0.55))
    ends = slab(arc, 0.07, paint).scaled(1.06, 1, 1.06).row(2, y=length - 0.05)
    shed = (slab(arc, length, p.PLAYER_ROOF) + ends).scaled(width, 1, height).turned(90)
    return (shed + panel(width * 0.66, height * 0.68, p.SHADOW).at(length / 2 + 0.01 + WALL_OFFSET)).vital()


def naval_yard(era: Era) -> list[Shape]:
    quays = _pier(1.86, 0.66, era).at(0, -0.6) + _pier(1.86, 0.28, era).at(0, 0.79)
    pen = footed(0.6, 0.95, QUAY, era.wall).at(-0.63, 0.19) + _vault(0.58, 1.06, 0.5, era.wall).at(-0.62, 0.2, QUAY)
    ship = hull(1.25, 0.46, 0.24, p.RUST, p.GREY) + (
        turret(0.2, 2).at(0.2) + box(0.26, 0.2, 0.16, p.STEEL).at(-0.16)
    ).at(z=0.24)
    steel = p.ALLOY if era is DIGITAL else p.GOLD
    legs = box(0.2, 0.07, 0.72, steel, (0.4, 1)).row(2, y=1.12)
    hoist = box(0.16, 0.18, 0.12, p.PLAYER).at(z=0.68) + spar((0, 0, 0.7), (0, 0, 0.4), 0.02, p.BLACK)
    gantry = (legs + box(0.1, 1.26, 0.08, steel).at(z=0.7)).vital() + hoist
    standing = gantry.at(0.3, 0.21) + era.hall(0.8, 0.46, 0.3).at(0.2, -0.66) + era.tower(0.17, 0.8).at(-0.64, -0.66)
    return [quays, pen, ship.at(0.3, 0.19), standing.at(z=QUAY)]


def airport(era: Era) -> list[Shape]:
    paint = p.GLOW if era is DIGITAL else p.WHITE
    markings = patch(0.17, 0.035, paint).row(4, x=0.3) + patch(0.16, 0.05, paint).row(4, y=0.12).row(2, x=1.5)
    runway = patch(1.8, 0.62, p.BLACK).vital() + markings.at(z=0.004)
    plane = jets.forward_swept_fighter(p.ALLOY) if era is DIGITAL else propeller_planes.square_winged_fighter(p.STEEL)
    windsock = spar((0, 0, 0), (0, 0, 0.5), 0.018, p.WHITE) + rod((0, 0, 0.42), (0.1, 0.18, 0.38), 0.045, p.FIRE, 0.4)
    return [
        runway.at(0, 0.52, PAVING),
        _vault(0.72, 0.86, 0.46, era.wall).turned(90).at(-0.42, -0.52),
        era.tower(0.22, 0.92).at(0.55, -0.62),
        box(0.56, 0.44, 0.2, era.wall).at(0.55, -0.62).vital(),
        plane.still().scaled(0.7, 0.7, 0.56).at(-0.2, 0.5, 0.12).detail(),
        windsock.at(0.8, -0.1),
        patch(0.6, 0.4, p.CONCRETE).at(-0.42, 0.02, PAVING),
        props.barrel(p.RUST).row(3, x=0.15).at(0.35, -0.2),
    ]


def _rampart(era: Era, paint: Paint) -> Shape:
    """One side of the fortress, along y."""
    if era.first_epoch >= ATOMIC.first_epoch:
        slit = panel(0.8, 0.04, _slit_paint(era)).pitched(-11).at(0.118, 0, 0.24)
        return box(0.32, 1.3, 0.36, paint, (0.55, 1)).vital() + slit + patch(0.1, 1.2, p.PLAYER).at(z=0.365)
    merlons = box(0.06, 0.11, 0.08, paint).row(4, y=0.22).at(0.07, 0, 0.42).detail()
    banners = panel(0.12, 0.2, p.PLAYER).row(2, y=0.62).at(0.1 + WALL_OFFSET, 0, 0.18)
    return box(0.2, 1.3, 0.42, paint).vital() + merlons + banners


def _bastion(era: Era) -> Shape:
    if era in (ANCIENT, MEDIEVAL):
        return era.tower(0.22, 0.6)
    band = cylinder(0.235, 0.045, _slit_paint(era)).at(z=0.36).detail()
    return (cylinder(0.28, 0.48, era.wall, top=0.76) + dome(0.19, 0.13, p.PLAYER).at(z=0.48)).vital() + band


def _slit_paint(era: Era) -> Paint:
    return p.GLOW if era is DIGITAL else p.SHADOW


def _keep(era: Era, paint: Paint) -> Shape:
    if era.first_epoch >= ATOMIC.first_epoch:
        bunker = cylinder(0.5, 0.52, paint, 8, 0.86) + cylinder(0.4, 0.07, _slit_paint(era), 8).at(z=0.52)
        roof = cylinder(0.47, 0.07, paint, 8, 0.9) + dome(0.36, 0.2, p.PLAYER_ROOF, 8).at(z=0.07)
        return (bunker + roof.at(z=0.59)).vital() + (props.dish() if era is DIGITAL else props.flag(0.36)).at(z=0.84)
    roof = box(0.74, 0.74, 0.07, era.trim).at(z=0.72) + box(0.6, 0.6, 0.16, p.PLAYER_ROOF, (0.3, 0.3)).at(z=0.79)
    slits = panel(0.06, 0.12, p.SHADOW).row(3, y=0.19).at(0.33 + WALL_OFFSET, 0, 0.52).around(4)
    return (box(0.66, 0.66, 0.72, paint) + roof).vital() + slits + props.flag(0.36).at(z=0.92)


def fortress(era: Era) -> list[Shape]:
    paint = p.SAND if era is ANCIENT else era.wall
    gate = box(0.36, 0.4, 0.5, paint).vital() + doorway(0.22, 0.3, era.trim, era.frame).at(0.18)
    lid = box(0.4, 0.44, 0.05, p.PLAYER, (0.8, 0.8)).at(z=0.5)
    walls = _rampart(era, paint).at(0.68) + _bastion(era).at(0.68, 0.68)
    return [walls.around(4), (gate + lid).at(0.7), _keep(era, paint)]
