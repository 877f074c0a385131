"""Weapons and their attack animations. Each is modelled with its grip at the origin, and then posed in the hands."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from epochal.client.art.model import Missile
from epochal.client.art.modelling import palette as p
from epochal.client.art.modelling.animation import (
    ATTACKING,
    LOADED,
    RECOIL,
    SWING,
    TENSION,
    WALKING,
    stride,
    swung,
    track,
)
from epochal.client.art.modelling.shapes import (
    NOTHING,
    Amount,
    Paint,
    Position,
    Shape,
    bipyramid,
    box,
    cylinder,
    join,
    lump,
    rod,
    sheet,
    slab,
    spar,
)

WEAPON_SCALE = 1.2
"""Weapons are larger than life, because they are what tells one soldier from another."""
FREE_HAND: Position = (0.03 + 0.07 * stride(), -0.15, 0.25)


class WeaponPose(NamedTuple):
    """An animated weapon, with the hand positions and body movement that go with it."""

    shape: Shape
    right_hand: Position
    left_hand: Position = FREE_HAND
    twist: Amount = 0
    """The rotation of the body above the hips."""
    lean: Amount = 0


def swing(item: Shape) -> WeaponPose:
    """Brought down from over the shoulder. The item points up."""
    hand = (swung(-0.02, 0.1, 0.19) - 0.04 * stride(), swung(0.16, 0.18, 0.07), swung(0.57, 0.3, 0.3))
    placed = item.scaled(WEAPON_SCALE).rolled(swung(10, 24, -5)).pitched(swung(-55, 14, 100)).at(*hand)
    return WeaponPose(placed, hand, twist=-22 * SWING, lean=swung(-7, 0, 16))


def thrust(item: Shape) -> WeaponPose:
    """Carried upright, and levelled to strike."""
    hand = (swung(-0.08, 0.05, 0.22), 0.18, 0.31)
    return WeaponPose(
        item.scaled(WEAPON_SCALE, WEAPON_SCALE, 1).pitched(track(4, walk=14, attack=88)).at(*hand),
        hand,
        twist=-14 * SWING,
        lean=9 * SWING,
    )


def throw(item: Shape) -> WeaponPose:
    hand = (swung(-0.12, 0.07, 0.2), 0.19, track(0.33, attack=(0.46, 0.36, 0.3, 0.34, 0.46, 0.52, 0.54, 0.54)))
    return WeaponPose(
        item.scaled(WEAPON_SCALE * LOADED).pitched(track(-8, attack=72)).at(*hand),
        hand,
        twist=-28 * SWING,
        lean=12 * SWING,
    )


def invoke(head: Shape, paint: Paint) -> WeaponPose:
    """A staff, which is carried upright. To call on the gods, both arms are raised and sway."""
    sway = track(attack=np.sin(np.linspace(0, 2 * np.pi, 8, endpoint=False)))
    hand = (0.09 + 0.03 * stride(), 0.17 + 0.04 * ATTACKING, 0.33 + 0.2 * ATTACKING + 0.03 * sway)
    free_hand = (0.03 + 0.07 * stride() + 0.06 * ATTACKING, -0.15 - 0.07 * ATTACKING, 0.25 + 0.33 * ATTACKING)
    staff = rod((0, 0, -0.32), (0, 0, 0.36), 0.016, paint, sides=3).vital() + head.at(z=0.4)
    return WeaponPose(
        staff.pitched(6 * WALKING).rolled(12 * sway).at(*hand), hand, free_hand, 10 * sway, -9 * ATTACKING
    )


def aim(gun: Shape) -> WeaponPose:
    """Carried across the chest, and raised to fire. The gun points forwards."""
    x, y, z = 0.1 - 0.05 * RECOIL, 0.07, track(0.3, attack=0.41)
    rise, across = np.radians(track(32, attack=0) + 9 * RECOIL), np.radians(track(-48, attack=-12))
    fore = 0.12 * np.cos(rise)
    left_hand = (x + fore * np.cos(across), y + fore * np.sin(across), z + 0.12 * np.sin(rise) - 0.02)
    placed = gun.pitched(-np.degrees(rise)).turned(np.degrees(across)).at(x, y, z)
    return WeaponPose(placed, (x, y, z - 0.02), left_hand, twist=12 * ATTACKING, lean=-7 * RECOIL)


def level(gun: Shape, height: float) -> WeaponPose:
    """Too heavy to wave about: kept level at the hip or on the shoulder."""
    x = 0.05 - 0.05 * RECOIL
    placed = gun.pitched(track(-12, attack=0)).at(x, 0.125, height)
    return WeaponPose(placed, (x, 0.15, height - 0.05), (x + 0.12, 0.08, height - 0.03), lean=-8 * RECOIL)


def bow(reach: float, paint: Paint) -> WeaponPose:
    grip = (track(0.12, attack=0.23), track(-0.13, attack=-0.03), track(0.31, attack=0.42))
    nock = -0.08 - 0.13 * TENSION * ATTACKING
    limb = rod((0, 0, 0), (-0.015, 0, reach / 2), 0.022, paint, sides=3)
    limb += rod((-0.015, 0, reach / 2), (-0.08, 0, reach), 0.022, paint, 0.5, 3)
    limb = limb.or_plainly(rod((0, 0, 0), (-0.07, 0, reach), 0.026, paint, 0))
    limb += rod((nock, 0, 0), (-0.08, 0, reach), 0.005, p.LINEN, 0, 3).detail()
    arrow = rod((0, 0, 0), (0.3, 0, 0), 0.01, p.LINEN, 0, 3).scaled(LOADED * ATTACKING).at(nock).detail()
    string_hand = (np.where(ATTACKING, grip[0] + nock, 0.03), track(0.15, attack=0.03), track(0.25, attack=0.42))
    return WeaponPose((limb + limb.scaled(1, 1, -1) + arrow).at(*grip), string_hand, grip, twist=8 * ATTACKING)


def mortar(length: float) -> WeaponPose:
    """Set on the ground to fire, and lifted to walk."""
    tube = rod((0, 0, 0), (0.45 * length, 0, length), 0.05, p.IRON, sides=6).vital().scaled(1 - 0.15 * RECOIL)
    stand = (
        box(0.14, 0.14, 0.02, p.BLACK) + rod((0.2, 0.09, 0), (0.3 * length, 0, 0.7 * length), 0.012, p.BLACK).paired()
    )
    hand = (0.17, 0.1, swung(0.5, 0.3, 0.4))
    return WeaponPose((tube + stand).at(0.15, 0.04, 0.12 * WALKING), hand, (0.17, -0.04, 0.26), lean=-6 * RECOIL)


def tool(head: Shape) -> WeaponPose:
    """A citizen works with the tool and hunts with a spear."""
    working, hunting = swing((_haft(0.25) + head.at(z=0.21)).scaled(1 - ATTACKING)), throw(_spear(0.28, p.ROCK))
    x, y, z = (np.where(ATTACKING, *either) for either in zip(hunting.right_hand, working.right_hand, strict=True))
    return working._replace(shape=working.shape + hunting.shape.scaled(ATTACKING).detail(), right_hand=(x, y, z))


def _haft(length: float, butt: float = 0.05) -> Shape:
    return rod((0, 0, -butt), (0, 0, length), 0.014, p.WOOD).or_plainly(
        rod((0, 0, -butt), (0, 0, length + 0.1), 0.024, p.WOOD, 0)
    )


def _spear(length: float, paint: Paint) -> Shape:
    return _haft(length, 0.26) + bipyramid(0.034, paint).scaled(1, 0.6, 2.2).at(z=length + 0.04).detail()


def _sword(length: float, paint: Paint) -> Shape:
    blade = bipyramid(1, paint).scaled(0.042, 0.02, length / 2).at(z=length / 2)
    guard = box(0.1, 0.026, 0.022, p.GOLD).at(z=0.03)
    return (blade + guard).or_plainly(rod((0, 0, 0), (0, 0, length), 0.032, paint, 0))


def _axe_head(paint: Paint, size: float = 1) -> Shape:
    return slab(((-0.03, -0.02), (0.09, -0.05), (0.09, 0.05), (-0.03, 0.025)), 0.024, paint).scaled(size)


def _gun(length: float, stock: Paint = p.TIMBER, bore: float = 0.015) -> Shape:
    butt = slab(((-0.12, -0.045), (0.55 * length, -0.012), (0.55 * length, 0.01), (-0.12, 0.015)), 0.036, stock)
    barrel = rod((0, 0, 0.015), (length, 0, 0.015), bore, p.IRON)
    return (butt + barrel).or_plainly(rod((-0.12, 0, 0), (length + 0.05, 0, 0), bore + 0.02, stock, 0))


def _tube(paint: Paint, radius: float) -> Shape:
    warhead = bipyramid(radius * 1.5, p.RED).scaled(1, 1, 1.6).pitched(90).at(0.25)
    return rod((-0.24, 0, 0), (0.24, 0, 0), radius, paint, sides=6).vital() + warhead


def _crossbow() -> Shape:
    return _gun(0.2, p.WOOD) + rod((0.2, 0, 0.02), (0.13, 0.16, 0.02), 0.02, p.STEEL, 0.4).paired()


def _pennant() -> Shape:
    return sheet(((0, 0), (0, 0.11), (-0.2, 0.055)), p.PLAYER).at(z=0.44)


def _ray_gun(length: float) -> Shape:
    return _gun(length, p.ALLOY, 0.026) + bipyramid(0.035, p.GLOW).scaled(2.2, 1, 1).at(length, 0, 0.015)


def _scope() -> Shape:
    return rod((0, 0, 0.05), (0.12, 0, 0.05), 0.017, p.BLACK).detail()


def _pick_head() -> Shape:
    return bipyramid(0.03, p.STEEL).scaled(4.5, 0.8, 1).at(z=0.02)


def _sun_disc(paint: Paint) -> Shape:
    rays = sheet(((-0.03, 0.04), (0.03, 0.04), (0, 0.115)), paint)
    disc = bipyramid(0.062, paint, 8).scaled(1, 1, 0.4).pitched(90).vital()
    return disc + join(rays.pitched(angle) for angle in range(0, 360, 45)).turned(90).detail()


def _crook() -> Shape:
    bends = ((0, 0, -0.05), (0.02, 0, 0.07), (0.1, 0, 0.09), (0.13, 0, 0.01), (0.07, 0, -0.02))
    return join(rod(*ends, 0.02, p.GOLD, sides=3) for ends in pairwise(bends))


def _orb(paint: Paint) -> Shape:
    return (
        bipyramid(0.06, paint).scaled(1, 1, 1.4).vital()
        + spar((0, 0, -0.1), (0.08, 0, 0.04), 0.02, p.TIMBER).around(3).detail()
    )


def _medicine_bag() -> Shape:
    return box(0.12, 0.06, 0.09, p.WHITE).at(z=-0.11).pitched(-28)


class WeaponModel(NamedTuple):
    """A weapon's pose and the missile that it fires."""

    pose: Callable[[], WeaponPose]
    missile: Missile = Missile.SPEAR


WEAPONS: dict[str, WeaponModel] = {
    "none": WeaponModel(lambda: swing(NOTHING)),
    "stone_axe": WeaponModel(lambda: tool(_axe_head(p.ROCK))),
    "bronze_axe": WeaponModel(lambda: tool(_axe_head(p.BRONZE))),
    "steel_axe": WeaponModel(lambda: tool(_axe_head(p.STEEL))),
    "pick": WeaponModel(lambda: tool(_pick_head())),
    "cutter": WeaponModel(lambda: tool(_axe_head(p.GLOW))),
    "club": WeaponModel(lambda: swing(rod((0, 0, -0.04), (0, 0, 0.28), 0.018, p.TIMBER, 2.9, 5).vital())),
    "mace": WeaponModel(lambda: swing(_haft(0.22) + lump(0.055, p.BRONZE).at(z=0.24))),
    "short_sword": WeaponModel(lambda: swing(_sword(0.28, p.STEEL))),
    "long_sword": WeaponModel(lambda: swing(_sword(0.42, p.STEEL))),
    "battle_axe": WeaponModel(lambda: swing(_haft(0.32) + _axe_head(p.STEEL, 1.5).at(z=0.26))),
    "stone_spear": WeaponModel(lambda: thrust(_spear(0.42, p.ROCK))),
    "spear": WeaponModel(lambda: thrust(_spear(0.5, p.BRONZE))),
    "pike": WeaponModel(lambda: thrust(_spear(0.72, p.STEEL))),
    "halberd": WeaponModel(lambda: thrust(_spear(0.56, p.STEEL) + _axe_head(p.STEEL, 1.3).at(z=0.48))),
    "lance": WeaponModel(lambda: thrust(rod((0, 0, -0.15), (0, 0, 0.75), 0.032, p.LINEN, 0).vital() + _pennant())),
    "javelin": WeaponModel(lambda: throw(_spear(0.24, p.STEEL))),
    "rock": WeaponModel(lambda: throw(lump(0.065, p.STONE).at(z=0.04)), Missile.STONE),
    "sling": WeaponModel(
        lambda: throw((_haft(0.15, 0) + bipyramid(0.045, p.STONE).at(z=0.17)).pitched(170)), Missile.STONE
    ),
    "bow": WeaponModel(lambda: bow(0.21, p.WOOD), Missile.ARROW),
    "horn_bow": WeaponModel(lambda: bow(0.19, p.LINEN), Missile.ARROW),
    "long_bow": WeaponModel(lambda: bow(0.3, p.STRAW), Missile.ARROW),
    "crossbow": WeaponModel(lambda: aim(_crossbow()), Missile.ARROW),
    "pistol": WeaponModel(lambda: aim(_gun(0.2).scaled(0.6, 1, 1).at(0.08)), Missile.BULLET),
    "carbine": WeaponModel(lambda: aim(_gun(0.27)), Missile.BULLET),
    "musket": WeaponModel(lambda: aim(_gun(0.4)), Missile.BULLET),
    "rifle": WeaponModel(lambda: aim(_gun(0.32, p.LEATHER)), Missile.BULLET),
    "long_rifle": WeaponModel(lambda: aim(_gun(0.46) + _scope()), Missile.BULLET),
    "grenade_gun": WeaponModel(lambda: aim(_gun(0.25, p.BLACK, 0.042)), Missile.SHELL),
    "ray_gun": WeaponModel(lambda: aim(_ray_gun(0.27)), Missile.BEAM),
    "heavy_ray_gun": WeaponModel(lambda: level(_ray_gun(0.25).scaled(1.4), 0.31), Missile.BEAM),
    "hand_cannon": WeaponModel(lambda: level(_gun(0.3, p.WOOD, 0.05), 0.31), Missile.SHELL),
    "machine_gun": WeaponModel(
        lambda: level(_gun(0.38, p.BLACK, 0.03) + cylinder(0.06, 0.035, p.BRONZE).at(0.12, 0, 0.04), 0.3),
        Missile.BULLET,
    ),
    "flame_gun": WeaponModel(
        lambda: level(_gun(0.26, p.BLACK) + bipyramid(0.035, p.FIRE).scaled(2, 1, 1).at(0.31, 0, 0.015), 0.3),
        Missile.FLAME,
    ),
    "bazooka": WeaponModel(lambda: level(_tube(p.OLIVE, 0.036), 0.47), Missile.ROCKET),
    "stinger": WeaponModel(lambda: level(_tube(p.KHAKI, 0.042).pitched(-20), 0.48), Missile.ROCKET),
    "mortar": WeaponModel(lambda: mortar(0.28), Missile.SHELL),
    "heavy_mortar": WeaponModel(lambda: mortar(0.4), Missile.SHELL),
    "skull_staff": WeaponModel(lambda: invoke(lump(0.06, p.WHITE), p.WOOD)),
    "sun_staff": WeaponModel(lambda: invoke(_sun_disc(p.GOLD), p.GOLD)),
    "crozier": WeaponModel(lambda: invoke(_crook(), p.GOLD)),
    "light_staff": WeaponModel(lambda: invoke(_sun_disc(p.GLOW), p.ALLOY)),
    "fire_staff": WeaponModel(lambda: invoke(_orb(p.FIRE), p.TIMBER)),
    "crystal_staff": WeaponModel(lambda: invoke(_orb(p.VIOLET), p.SLATE)),
    "medicine": WeaponModel(lambda: swing(_medicine_bag())),
}
