"""The plan of each kind of building, on a plot from -1 to 1, in any era's style.

The camera looks from +x and +y, so what is tall stands at the back and what is low in front.
"""

from epochal.client.art.buildings import props
from epochal.client.art.buildings.era_styles import (
    ANCIENT,
    ATOMIC,
    DIGITAL,
    IMPERIAL,
    MEDIEVAL,
    PREHISTORIC,
    STONE_AGE,
    Era,
)
from epochal.client.art.buildings.parts import WALL_OFFSET, arch, doorway, gable
from epochal.client.art.modelling import palette as p
from epochal.client.art.modelling.shapes import NOTHING, Shape, ball, bipyramid, box, cylinder, dome, join, rod
from epochal.client.art.units.animals import animal_shape, horse

TERRACE = 0.12
CROP_ROWS, CROP_ROWS_APART = 7, 0.25


def house(era: Era) -> list[Shape]:
    """Its plot is half the size, so it is drawn twice as large."""
    chimney = props.chimney(era.wall, 0.78).at(-0.2, -0.16) if era in (MEDIEVAL, IMPERIAL) else NOTHING
    home = era.hall(0.68, 0.62, 0.36).at(-0.06, -0.06)
    return [
        part.scaled(2)
        for part in (home, chimney, props.barrel(era.frame).at(0.35, 0.35), props.shrub(0.08).at(-0.25, 0.38))
    ]


def _meeting_place(era: Era) -> Shape:
    return (props.campfire() if era.first_epoch < ANCIENT.first_epoch else props.fountain(era.trim)).scaled(1.35)


def settlement(era: Era) -> list[Shape]:
    return [
        era.hall(1.1, 1, 0.4).at(-0.28, -0.32),
        _meeting_place(era).at(0.5, 0.5),
        props.logs().turned(90).at(0.66, -0.25),
        props.crates().at(-0.6, 0.48),
        props.barrel(era.frame).at(-0.25, 0.68),
        props.flag(0.85).at(0.66, -0.66),
    ]


def town_center(era: Era) -> list[Shape]:
    return [
        era.hall(1.1, 0.76, 0.5).at(0.15, -0.46),
        era.hall(0.95, 0.68, 0.4).turned(90).at(-0.5, 0.3),
        era.tower(0.28, 1.15).at(-0.55, -0.52),
        _meeting_place(era).at(0.45, 0.5),
        props.barrel(era.frame).row(2, x=0.15).at(0.05, 0.82),
    ]


def capitol(era: Era) -> list[Shape]:
    if era is PREHISTORIC:
        tusks = rod((0.62, 0.17, 0), (0.76, 0.07, 0.5), 0.05, p.WHITE, 0).paired()
        palace = era.hall(1.3, 1.3, 0.7) + tusks
    elif era is STONE_AGE:
        palace = era.hall(1.36, 0.8, 0.6) + era.hall(1.36, 0.7, 0.5).turned(90) + era.tower(0.26, 1.25)
    else:
        palace = era.hall(1.36, 0.68, 0.54) + era.hall(1.36, 0.64, 0.5).turned(90) + era.tower(0.32, 1.35)
    corner_towers = era.tower(0.17, 0.72).at(0.57, -0.57).around(2)
    brazier = cylinder(0.05, 0.16, p.GOLD, 4, 2) + cylinder(0.075, 0.17, p.FIRE, 4, 0).at(z=0.16)
    terrace = box(1.6, 1.6, TERRACE, era.trim).vital()
    stairs = props.steps(0.6, era.trim, TERRACE).at(0.8)
    standing = (palace + corner_towers + brazier.at(0.6, 0.6)).at(z=TERRACE)
    return [part.at(-0.1, -0.1).scaled(0.99) for part in (terrace, stairs, stairs.turned(90), standing)]


def barracks(era: Era) -> list[Shape]:
    if era.first_epoch < MEDIEVAL.first_epoch:
        wall = props.stockade(0.9, 0.34, 0.065)
    else:
        wall = box(0.9, 0.1, 0.22, era.wall) + box(0.9, 0.12, 0.03, p.PLAYER).at(z=0.22)
    return [
        era.hall(1.5, 0.76, 0.46).at(-0.05, -0.46),
        era.tower(0.19, 0.58).row(2, x=1.38).at(0, 0.68),
        wall.at(0, 0.76),
        wall.scaled(0.7, 1, 1).turned(90).at(-0.78, 0.2),
        props.weapon_rack(era.frame).scaled(1.2).at(-0.3, 0.28),
        props.crossed_swords().turned(45).at(0.1, -0.3, 1.02),
    ]


def archery_range(era: Era) -> list[Shape]:
    lanes = box(0.9, 0.2, 0.035, p.STRAW).row(2, y=0.46).at(0.35, 0.44)
    targets = props.target().scaled(1.3, 1.3, 1.1).vital().turned(15).row(2, y=0.46).at(-0.3, 0.44)
    bales = box(0.16, 0.92, 0.22, p.THATCH).at(-0.68, 0.44)
    return [era.hall(1.2, 0.72, 0.4).at(-0.2, -0.48), lanes, targets, bales, props.flag(0.75).at(0.66, -0.66)]


def stable(era: Era) -> list[Shape]:
    stalls = arch(0.22, 0.25, p.SHADOW).row(3, y=0.42).at(0.37 + 3 * WALL_OFFSET).turned(90)
    return [
        (era.hall(1.5, 0.74, 0.38) + stalls).at(-0.05, -0.48),
        props.fence(1.6, era.frame).at(0, 0.86),
        props.fence(0.8, era.frame).turned(90).at(0.8, 0.42),
        animal_shape(horse(p.LINEN)).still().scaled(0.9, 0.9, 0.75).turned(-25).at(0.15, 0.45, 0.02),
        props.haystack().scaled(1.3).at(-0.62, 0.4),
    ]


def temple(era: Era) -> list[Shape]:
    styles = {PREHISTORIC: _sacred_fire, STONE_AGE: _stone_circle, ANCIENT: _columned_temple, DIGITAL: _pyramid}
    return styles.get(era, _chapel)(era)


def _sacred_fire(era: Era) -> list[Shape]:
    tusk = rod((0.8, 0, 0), (0.78, 0, 0.34), 0.06, p.WHITE, 0.8) + rod(
        (0.78, 0, 0.32), (0.52, 0, 0.66), 0.05, p.WHITE, 0
    )
    hearth = cylinder(0.56, 0.05, p.PLAYER_DARK, 8) + props.campfire().scaled(2.4).at(z=0.05)
    return [tusk.turned(22.5).around(8).vital(), hearth.vital(), era.tower(0.3, 1.0).at(-0.62, -0.62)]


def _stone_circle(era: Era) -> list[Shape]:
    uprights = box(0.17, 0.19, 0.5, p.STONE, (0.8, 0.8)).row(2, y=0.34)
    lintel = box(0.19, 0.58, 0.11, p.STONE).at(z=0.5) + box(0.21, 0.18, 0.2, p.PLAYER).at(z=0.425)
    altar = cylinder(0.34, 0.1, p.PLAYER_DARK, 8) + props.campfire().scaled(1.6).at(z=0.1)
    return [(uprights + lintel).at(0.7).turned(9).around(5).vital(), altar]


def _columned_temple(era: Era) -> list[Shape]:
    height = 0.55
    flanks = props.colonnade(6, 1.25, height, p.WHITE).turned(90).at(y=0.42).paired()
    porch = props.colonnade(2, 0.3, height, p.WHITE).at(0.625)
    roof = box(1.42, 1, 0.07, p.WHITE) + gable(1.4, 0.98, 0.24, p.PLAYER_ROOF, p.GOLD, p.WHITE).at(z=0.07)
    shrine = (flanks + porch + box(1, 0.55, height, p.SAND)).vital() + roof.at(z=height)
    terrace = box(1.55, 1.2, TERRACE, p.LINEN).vital()
    return [(terrace + shrine.at(z=TERRACE)).at(-0.1), props.steps(0.7, p.LINEN, TERRACE).at(0.675)]


def _chapel(era: Era) -> list[Shape]:
    spire = box(0.44, 0.44, 0.65, p.PLAYER_ROOF, (0, 0)) + bipyramid(0.06, p.GOLD).at(z=0.67)
    steeple = (box(0.38, 0.38, 1.05, era.wall) + spire.at(z=1.05)).vital() + doorway(0.17, 0.3, era.trim).at(0.19)
    bells = arch(0.14, 0.2, p.SHADOW).at(0.19 + WALL_OFFSET, 0, 0.76).around(4)
    hedge = props.shrub(0.12).row(3, x=0.5).at(-0.1, 0.72)
    return [era.hall(1.2, 0.82, 0.52).at(-0.24), (steeple + bells).at(0.55), hedge]


def _pyramid(era: Era) -> list[Shape]:
    tiers = join(
        box(side, side, 0.22, p.ALLOY, (0.86, 0.86)).at(z=0.26 * tier)
        + box(side * 0.76, side * 0.76, 0.26, p.PLAYER).at(z=0.26 * tier)
        for tier, side in enumerate((1.3, 0.92, 0.56))
    )
    crystal = bipyramid(0.19, p.GOLD).scaled(1, 1, 1.5).at(z=1.12)
    return [(tiers + crystal).vital(), era.tower(0.13, 0.45).at(0.76, 0.76).around(4)]


def granary(era: Era) -> list[Shape]:
    return [
        props.silo(era, 0.32, 0.72).at(-0.52, -0.5),
        props.silo(era, 0.28, 0.52).at(-0.55, 0.22),
        era.hall(0.85, 0.74, 0.38).at(0.3, -0.42),
        props.sacks().scaled(1.3).at(0.6, 0.42),
        props.haystack().scaled(1.5, 1.5, 1.2).at(0.05, 0.58),
    ]


def hospital(era: Era) -> list[Shape]:
    bed = box(0.36, 0.18, 0.08, p.WHITE) + box(0.24, 0.19, 0.09, p.PLAYER_LIGHT).at(0.065)
    return [
        era.hall(1.45, 0.72, 0.52).at(-0.05, -0.48),
        era.hall(0.8, 0.64, 0.36).turned(90).at(-0.48, 0.3),
        props.healing_sign().scaled(1.4, 1.4, 1.2).pitched(-20).turned(45).at(0.1, -0.3, 1.1),
        bed.row(2, y=0.3).at(0.35, 0.46),
    ]


def university(era: Era) -> list[Shape]:
    telescope = rod((0, 0, 0.1), (0.42, 0, 0.4), 0.05, p.GOLD, 1.5, 6).turned(-20)
    cupola = cylinder(0.44, 0.05, era.trim, 8) + dome(0.39, 0.34, p.PLAYER_ROOF, 8) + telescope
    lights = arch(0.11, 0.2, p.SHADOW).at(0.37 + WALL_OFFSET, 0, 0.34).around(8)
    observatory = (cylinder(0.4, 0.68, era.wall, 8) + cupola.at(z=0.68)).vital() + lights
    globe = cylinder(0.1, 0.12, era.trim, 4, 0.6) + ball(0.12, p.GOLD).at(z=0.22)
    return [
        era.hall(1.4, 0.72, 0.5).turned(90).at(-0.48, 0),
        props.portico(era, 0.5, 0.34).at(0.03, 0.35),
        observatory.at(0.42, -0.45),
        globe.at(0.65, 0.6),
    ]


def farm(era: Era) -> list[Shape]:
    crop = {ANCIENT: p.LIME, ATOMIC: p.LEAF, DIGITAL: p.GREEN}.get(era, p.STRAW)

    def planted(row: int) -> Shape:
        plant = cylinder(0.115, 0.11 + 0.015 * (row % 2), p.shaded(crop, 1.16 - 0.06 * (row % 3)), 5, 0)
        return plant.turned(25 * row).row(11, x=0.152).at(0, (row - CROP_ROWS // 2) * CROP_ROWS_APART, 0.02)

    rows = box(1.72, 0.21, 0.09, crop, (0.97, 0)).row(CROP_ROWS, y=CROP_ROWS_APART).at(z=0.02)
    stakes = box(0.07, 0.07, 0.17, p.PLAYER).at(0.88, 0.88).around(4)
    return [join(planted(row) for row in range(CROP_ROWS)).or_plainly(rows), stakes]
