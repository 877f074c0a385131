"""The plan of each kind of building, on a plot from -1 to 1 (a house, half that), in any era's style.

The camera looks from +x and +y, so what is tall stands at the back and what is low in front.
"""

from collections.abc import Callable
from functools import cache

from epochal.client.art import architecture as styles
from epochal.client.art import palette as p
from epochal.client.art import props
from epochal.client.art.architecture import PROUD, Era, foundation
from epochal.client.art.baking import Budget, bake, modelled
from epochal.client.art.beasts import horse, standing
from epochal.client.art.model import Mesh, Model
from epochal.client.art.shapes import NOTHING, Shape, ball, box, dome, drum, gem, join, panel, rod, slab

Plan = Callable[[Era], Shape]

BUDGET = Budget(near=900, middle=250, far=30)
PLOT_SHARE = 0.97


def house(era: Era) -> Shape:
    has_hearth = era in (styles.MEDIEVAL, styles.IMPERIAL)
    chimney = props.chimney(era.wall, 0.76).at(-0.2, -0.14) if has_hearth else NOTHING
    return (
        era.hall(0.64, 0.58, 0.36).at(-0.06, -0.06)
        + chimney
        + props.barrel().at(0.34, 0.3)
        + props.shrub().sized(0.7).at(-0.25, 0.37)
    )


def settlement(era: Era) -> Shape:
    stores = props.logs().turned(90).at(0.55, -0.45) + props.crates().at(-0.5, 0.5) + props.barrel().at(-0.2, 0.7)
    return (
        era.hall(0.95, 0.85, 0.38).at(-0.3, -0.3)
        + stores
        + _meeting_place(era).at(0.45, 0.45)
        + props.flag(0.85).at(0.72, -0.78)
    )


def town_center(era: Era) -> Shape:
    halls = era.hall(1.05, 0.7, 0.5).at(0.12, -0.48) + era.hall(0.85, 0.6, 0.38).turned(90).at(-0.52, 0.3)
    yard = _meeting_place(era).at(0.4, 0.45) + props.flag(0.8).at(0.78, 0.15) + props.barrel().at(0.05, 0.78)
    return halls + era.tower(0.27, 1.1).at(-0.55, -0.52) + yard


def capitol(era: Era) -> Shape:
    terrace = 0.12
    podium = box(1.56, 1.56, terrace, era.trim).at(-0.14, -0.14).vital()
    stairs = props.steps(0.6, era.trim, terrace).at(0.64, -0.14)
    if era is styles.PREHISTORIC:
        palace = era.hall(1.3, 1.3, 0.62) + rod((0.62, 0.16, 0), (0.74, 0.06, 0.5), 0.04, p.WHITE, 0).paired()
        towers = era.tower(0.17, 0.62).at(0.58, -0.58).around(2)
    else:
        wings = era.hall(1.3, 0.66, 0.52) + era.hall(1.3, 0.6, 0.44).turned(90)
        palace = wings + era.tower(0.33, 1.2) + props.flag(0.7).at(0.24, 0.24, 1.15)
        towers = era.tower(0.16, 0.62).at(0.58, -0.58).around(2)
    flags = props.flag(0.7).at(0.55, 0.55)
    return (
        podium
        + stairs
        + stairs.at(0.14, 0.14).turned(90).at(-0.14, -0.14)
        + (palace + towers + flags).at(-0.14, -0.14, terrace)
    )


def _meeting_place(era: Era) -> Shape:
    return props.campfire() if era is styles.PREHISTORIC else props.fountain(era.trim)


def barracks(era: Era) -> Shape:
    if era.first_epoch < styles.IMPERIAL.first_epoch:
        wall = props.stockade(0.7, 0.3, 0.06)
    else:
        wall = box(0.7, 0.08, 0.17, era.wall) + box(0.72, 0.1, 0.03, p.PLAYER).at(z=0.17)
    yard = wall.at(-0.3, 0.86) + wall.turned(90).at(-0.86, 0.3) + props.weapon_rack(era.frame).turned(90).at(0.25, 0.15)
    blade = gem(1, p.STEEL).sized(0.02, 0.05, 0.27).at(z=0.06) + box(0.04, 0.16, 0.03, p.GOLD).at(z=-0.14)
    crossed_swords = (blade.rolled(38).paired().at(z=0.52) + drum(0.025, 0.5, era.frame, 4)).turned(45).vital()
    keep = era.hall(1.45, 0.75, 0.46).at(-0.05, -0.45) + era.tower(0.19, 0.6).at(-0.68, 0.68)
    return keep + yard + crossed_swords.at(0.62, 0.6)


def archery_range(era: Era) -> Shape:
    lanes = box(0.9, 0.2, 0.035, p.STRAW).row(2, y=0.45).at(0.3, 0.42)
    targets = props.target().sized(1.2).vital().turned(15).row(2, y=0.45).at(-0.35, 0.42)
    bales = box(0.14, 0.9, 0.2, p.THATCH).at(-0.68, 0.42)
    return (
        era.hall(1.1, 0.66, 0.4).at(-0.22, -0.5)
        + lanes
        + targets
        + bales
        + props.flag(0.75).at(0.7, -0.7)
        + props.barrel().at(0.72, -0.2)
    )


def stable(era: Era) -> Shape:
    stalls = styles.arch(0.2, 0.24, p.SHADOW).row(3, y=0.4).at(0.35 + 3 * PROUD).turned(90)
    barn = (era.hall(1.45, 0.7, 0.38) + stalls).at(-0.05, -0.48)
    paddock = props.fence(1.5, era.frame).at(0, 0.86) + props.fence(0.75, era.frame).turned(90).at(0.84, 0.42)
    return (
        barn
        + paddock
        + standing(horse(p.CHESTNUT)).sized(0.8).turned(-25).at(0.15, 0.45, 0.02)
        + props.haystack().at(-0.62, 0.4)
    )


def temple(era: Era) -> Shape:
    if era is styles.PREHISTORIC:
        uprights = box(0.15, 0.17, 0.55, p.STONE, (0.8, 0.8)).row(2, y=0.32)
        trilithon = uprights + box(0.17, 0.56, 0.11, p.STONE).at(z=0.55) + box(0.19, 0.16, 0.2, p.PLAYER).at(z=0.475)
        return (
            trilithon.at(0.68).turned(9).around(5).vital()
            + drum(0.34, 0.1, p.PLAYER_DARK, 8)
            + props.campfire().sized(1.5).at(z=0.1)
        )
    if era is styles.ANCIENT:
        columns = props.colonnade(6, 1.25, 0.55, p.WHITE).turned(90).at(y=0.42).paired() + props.colonnade(
            2, 0.3, 0.55, p.WHITE
        ).at(0.625)
        roof = box(1.42, 1, 0.07, p.WHITE) + styles.gable(1.4, 0.98, 0.26, p.PLAYER_ROOF, p.GOLD, p.WHITE).at(z=0.07)
        shrine = columns.vital() + box(1, 0.55, 0.55, p.SAND).vital() + roof.at(z=0.55)
        return (box(1.55, 1.2, 0.14, p.LINEN).vital() + shrine.at(z=0.14)).at(-0.1) + props.steps(
            0.7, p.LINEN, 0.14
        ).at(0.675)
    if era is styles.DIGITAL:
        pyramid = box(1.3, 1.3, 0.7, p.ALLOY, (0.42, 0.42)) + box(0.56, 0.56, 0.2, p.PLAYER, (0.6, 0.6)).at(z=0.7)
        return (pyramid + gem(0.17, p.GOLD).sized(1, 1, 1.8).at(z=1.25)).vital() + era.tower(0.13, 0.5).at(
            0.72, 0.72
        ).around(4)
    spire = box(0.44, 0.44, 0.7, p.PLAYER_ROOF, (0, 0)) + gem(0.06, p.GOLD).at(z=0.72)
    bells = styles.arch(0.14, 0.22, p.SHADOW).at(0.19 + PROUD, 0, 0.72).around(4)
    steeple = (
        (box(0.38, 0.38, 1.05, era.wall) + spire.at(z=1.05)).vital()
        + bells
        + styles.doorway(0.17, 0.3, era.trim).at(0.19)
    )
    nave = era.hall(1.15, 0.72, 0.52).at(-0.24) + steeple.at(0.52)
    return nave + props.shrub().row(3, x=0.5).at(-0.1, 0.72) + props.shrub().at(0.65, -0.65)


def granary(era: Era) -> Shape:
    silos = props.silo(era, 0.3, 0.8).at(-0.52, -0.5) + props.silo(era, 0.26, 0.6).at(-0.55, 0.2)
    harvest = props.sacks().at(0.55, 0.45) + props.haystack().sized(1.2).at(0, 0.6) + props.haystack().at(-0.4, 0.72)
    return silos + era.hall(0.8, 0.68, 0.38).at(0.3, -0.42) + harvest


def hospital(era: Era) -> Shape:
    wards = era.hall(1.4, 0.68, 0.52).at(-0.05, -0.48) + era.hall(0.72, 0.6, 0.36).turned(90).at(-0.48, 0.3)
    sign = drum(0.025, 0.42, p.WHITE, 4) + props.healing_sign().sized(1.25).turned(45).at(z=0.6)
    bed = box(0.3, 0.15, 0.08, p.WHITE) + box(0.2, 0.16, 0.09, p.PLAYER_LIGHT).at(0.055)
    return wards + sign.at(0.66, 0.2) + bed.row(2, y=0.26).at(0.2, 0.52)


def university(era: Era) -> Shape:
    telescope = rod((0, 0, 0.1), (0.42, 0, 0.4), 0.045, p.GOLD, 1.5, 6).turned(-20)
    observatory = drum(0.4, 0.62, era.wall, 8) + (
        drum(0.44, 0.05, era.trim, 8) + dome(0.39, 0.36, p.PLAYER_ROOF, 8) + telescope
    ).at(z=0.62)
    lights = styles.arch(0.11, 0.22, p.SHADOW).at(0.37 + PROUD, 0, 0.28).around(8)
    college = era.hall(1.3, 0.7, 0.5).turned(90).at(-0.48, 0) + props.portico(era, 0.5, 0.34).at(0.02, 0.35)
    globe = drum(0.09, 0.14, era.trim, 4, 0.6) + ball(0.1, p.GOLD).at(z=0.23)
    return college + (observatory.vital() + lights).at(0.42, -0.45) + globe.at(0.65, 0.62)


def siege_factory(era: Era) -> Shape:
    workshop = era.hall(0.95, 0.95, 0.5).at(-0.35, -0.35) + props.chimney(p.ROCK, 1.1, 0.09).at(-0.72, 0.3)
    wheel = drum(0.19, 0.05, p.TIMBER, 8) + drum(0.12, 0.08, p.WOOD, 8, 0.2)
    parts = (
        wheel.pitched(70).at(0.32, -0.68, 0.19)
        + props.logs().at(-0.3, 0.68)
        + ball(0.06, p.IRON, 4).at(0.07, 0, 0.07).around(3).at(0.62, 0.7)
    )
    return workshop + parts + props.crane(era.frame, 0.95).turned(105).at(0.7, -0.3)


def tank_factory(era: Era) -> Shape:
    tooth = slab(((-0.21, 0), (0.21, 0), (0.21, 0.2)), 1.2, p.PLAYER_ROOF).vital() + panel(1.08, 0.13, p.GLASS).at(
        0.21 + PROUD, 0, 0.04
    )
    glazing = panel(0.24, 0.14, p.GLASS).row(4, y=0.3).at(0.6 + PROUD, 0, 0.26).turned(90).paired()
    wall = p.BRICK if era is styles.ATOMIC else era.wall
    shed = box(1.26, 1.2, 0.52, wall).vital() + tooth.row(3, x=0.42).at(z=0.52) + glazing + _hangar_door().at(0.63)
    stacks = props.chimney(era.wall, 1.3, 0.11).vital().row(2, x=0.4).at(-0.4, -0.76)
    return (
        shed.at(-0.2, 0.05) + stacks + props.barrel(p.RED).row(3, x=0.15).at(-0.2, 0.8) + props.crates().at(0.68, -0.76)
    )


def _hangar_door() -> Shape:
    stripes = panel(0.06, 0.05, p.BLACK).row(5, y=0.14).at(2 * PROUD, 0, 0.4).detail()
    door = panel(0.76, 0.45, p.GOLD).at(PROUD) + panel(0.66, 0.39, p.SHADOW).at(2 * PROUD)
    return door.vital() + stripes + box(0.42, 0.66, 0.04, p.CONCRETE).at(0.21)


def cyber_factory(era: Era) -> Shape:
    vault = ((-0.62, 0), (0.62, 0), (0.58, 0.5), (0.3, 0.8), (-0.3, 0.8), (-0.58, 0.5))
    ribs = slab(vault, 0.16, p.PLAYER).sized(1.06).row(3, y=0.46)
    hangar = (slab(vault, 1.2, era.wall) + ribs).turned(90).vital() + _hangar_door().at(0.6)
    lamp = panel(0.4, 0.06, p.GLOW).at(0.6 + PROUD, 0, 0.58)
    return (hangar + lamp).at(-0.18, 0.15) + era.tower(0.17, 0.95).row(2, x=0.9).at(-0.15, -0.72)


def cyber_laboratory(era: Era) -> Shape:
    ring = drum(0.72, 0.24, era.wall, 8, 0.92) + drum(0.68, 0.08, p.PLAYER, 8, 0.9).at(z=0.24)
    buttresses = rod((0.8, 0, 0), (0.5, 0, 0.72), 0.075, p.PLAYER, 0.7) + rod(
        (0.51, 0, 0.7), (0.16, 0, 1.05), 0.05, era.wall, 0.3
    )
    core = dome(0.55, 0.42, p.GLASS, 8).at(z=0.32) + gem(0.12, p.GLOW).sized(1, 1, 1.6).at(z=1.02)
    return (ring + core + buttresses.around(4)).vital() + props.dish().at(0.68, 0.68) + props.dish().at(-0.68, -0.68)


def farm(era: Era) -> Shape:
    crop = {styles.ANCIENT: p.LIME, styles.ATOMIC: p.LEAF, styles.DIGITAL: p.GREEN}.get(era, p.STRAW)
    furrows = box(1.76, 0.2, 0.04, p.shaded(p.SOIL, 1.2), (0.98, 0.3)).row(7, y=0.25).at(z=0.015).detail()
    plants = join(
        drum(0.095, 0.13 + 0.02 * (row % 2), p.shaded(crop, 1.1 - 0.08 * (row % 3)), 4, 0)
        .turned(20 * row)
        .row(11, x=0.155)
        .at(0, (row - 3) * 0.25, 0.03)
        for row in range(7)
    )
    rows = box(1.72, 0.18, 0.11, crop, (0.97, 0)).row(7, y=0.25).at(z=0.02)
    stakes = box(0.07, 0.07, 0.2, p.PLAYER).at(0.88, 0.88).around(4)
    return furrows + plants.or_plainly(rows) + stakes


PLANS: dict[str, Plan] = {
    "House": house,
    "Settlement": settlement,
    "Town Center": town_center,
    "Capitol": capitol,
    "Barracks": barracks,
    "Archery Range": archery_range,
    "Stable": stable,
    "Temple": temple,
    "Granary": granary,
    "Hospital": hospital,
    "University": university,
    "Siege Factory": siege_factory,
    "Tank Factory": tank_factory,
    "Cyber Factory": cyber_factory,
    "Cyber Laboratory": cyber_laboratory,
    "Farm": farm,
}
PLANS_BY_ROLE: dict[str, Plan] = {
    "house": house,
    "town": town_center,
    "granary": granary,
    "farm": farm,
    "other": barracks,
}


@cache
def building_model(plan: Plan, era: Era, side_tiles: int) -> Model:
    built = plan(era).sized(side_tiles if plan is house else side_tiles / 2)
    ground = foundation(side_tiles * PLOT_SHARE, p.SOIL if plan is farm else era.ground)
    return modelled(ground + built, BUDGET, _far_field(side_tiles) if plan is farm else far_building(era, side_tiles))


@cache
def far_building(era: Era, side_tiles: int) -> Mesh:
    side, height = 0.75 * side_tiles, 0.25 * side_tiles + 0.1
    walls = box(side, side, height + styles.FOUNDATION_DEPTH, era.wall).at(z=-styles.FOUNDATION_DEPTH)
    return bake(walls + box(side * 1.1, side * 1.1, side * 0.35, p.PLAYER_ROOF, (0.6, 0)).at(z=height), BUDGET.far)


@cache
def _far_field(side_tiles: int) -> Mesh:
    return bake(foundation(side_tiles * PLOT_SHARE, p.THATCH, 0.06), BUDGET.far, plain=True)
