"""The layouts of the buildings that make machines. They use the same plot as those in `plans`."""

from epochal.client.art.buildings import props
from epochal.client.art.buildings.era_styles import ATOMIC, DIGITAL, IMPERIAL, Era
from epochal.client.art.buildings.parts import WALL_OFFSET
from epochal.client.art.looks import UnitLook
from epochal.client.art.modelling import palette as p
from epochal.client.art.modelling.shapes import Shape, bipyramid, box, cylinder, dome, panel, rod, slab
from epochal.client.art.units import siege_engines


def siege_factory(era: Era) -> list[Shape]:
    product = {IMPERIAL: siege_engines.cannon, ATOMIC: siege_engines.howitzer, DIGITAL: siege_engines.howitzer}.get(
        era, siege_engines.catapult
    )
    return [
        era.hall(1.05, 0.95, 0.5).at(-0.3, -0.38),
        props.chimney(p.ROCK, 1.05, 0.1).at(-0.74, 0.32),
        props.crane(era.frame, 0.9).turned(100).at(0.72, -0.55),
        product(UnitLook(paint="iron")).still().scaled(0.9, 0.9, 0.75).at(0.25, 0.56, 0.02),
        props.logs().at(-0.55, 0.7),
    ]


def _hangar_door() -> Shape:
    hazard_stripes = panel(0.06, 0.05, p.BLACK).row(5, y=0.14).at(2 * WALL_OFFSET, 0, 0.4).detail()
    door = panel(0.76, 0.45, p.GOLD).at(WALL_OFFSET) + panel(0.66, 0.39, p.SHADOW).at(2 * WALL_OFFSET)
    apron = box(0.42, 0.66, 0.04, p.CONCRETE).at(0.21)
    return door.vital() + hazard_stripes + apron


def tank_factory(era: Era) -> list[Shape]:
    skylight = panel(1.08, 0.13, p.GLASS).at(0.21 + WALL_OFFSET, 0, 0.04)
    saw_tooth = slab(((-0.21, 0), (0.21, 0), (0.21, 0.2)), 1.2, p.PLAYER_ROOF).vital() + skylight
    glazing = panel(0.24, 0.14, p.GLASS).row(4, y=0.3).at(0.6 + WALL_OFFSET, 0, 0.26).turned(90).paired()
    walls = box(1.26, 1.2, 0.52, p.BRICK if era is ATOMIC else era.wall).vital()
    return [
        (walls + saw_tooth.row(3, x=0.42).at(z=0.52) + glazing + _hangar_door().at(0.63)).at(-0.2, 0.05),
        props.chimney(era.wall, 1.25, 0.12).vital().row(2, x=0.4).at(-0.4, -0.76),
        props.barrel(p.RUST).row(3, x=0.15).at(-0.2, 0.8),
        props.crates().at(0.68, -0.76),
    ]


def cyber_factory(era: Era) -> list[Shape]:
    vault = ((-0.62, 0), (0.62, 0), (0.58, 0.48), (0.3, 0.72), (-0.3, 0.72), (-0.58, 0.48))
    ribs = slab(vault, 0.14, p.PLAYER).scaled(1.06).row(3, y=0.48)
    hangar = (slab(vault, 1.2, p.SLATE) + ribs).turned(90).vital() + _hangar_door().at(0.6)
    lamp = panel(0.4, 0.06, p.GLOW).at(0.6 + WALL_OFFSET, 0, 0.54)
    return [(hangar + lamp).at(-0.18, 0.15), era.tower(0.17, 0.9).row(2, x=0.9).at(-0.15, -0.72)]


def cyber_laboratory(era: Era) -> list[Shape]:
    ring = cylinder(0.72, 0.24, era.wall, 8, 0.92) + cylinder(0.68, 0.08, p.PLAYER, 8, 0.9).at(z=0.24)
    buttress = rod((0.8, 0, 0), (0.5, 0, 0.72), 0.075, p.PLAYER, 0.7)
    prong = rod((0.51, 0, 0.7), (0.16, 0, 1.05), 0.05, era.wall, 0.3)
    core = dome(0.55, 0.42, p.GLASS, 8).at(z=0.32) + bipyramid(0.12, p.GLOW).scaled(1, 1, 1.6).at(z=1.02)
    return [(ring + core + (buttress + prong).around(4)).vital(), props.dish().at(0.66, -0.66).around(2)]
