"""The human figure, on foot or in the saddle."""

from epochal.client.art.looks import UnitLook
from epochal.client.art.modelling import palette as p
from epochal.client.art.modelling.animation import ATTACKING, BOUNCE, BREATH, stride, toppled, track
from epochal.client.art.modelling.shapes import (
    NOTHING,
    Position,
    Shape,
    bipyramid,
    box,
    cylinder,
    join,
    lathe,
    panel,
    rod,
)
from epochal.client.art.units.clothes import GEAR, HATS, OUTFITS, SHIELDS, Outfit
from epochal.client.art.units.weapons import WEAPONS

HIPS, WAIST, SHOULDERS, CHIN, BROW = 0.22, 0.27, 0.41, 0.435, 0.545
STEP = 0.11
SHIELD_HAND: Position = (0.11, -0.12, 0.3)
DEPTH_TO_WIDTH = 0.74


def on_foot(look: UnitLook) -> Shape:
    outfit = OUTFITS[look.outfit]
    length = outfit.skirt_length
    skirt = cylinder(0.1 + 0.25 * length, length, outfit.skirt, top=0.092 / (0.1 + 0.25 * length))
    body = _upper_body(look) + skirt.scaled(0.85, 1, 1).at(z=WAIST - length)
    return toppled(_leg(outfit, 1) + _leg(outfit, -1) + body.at(z=0.018 * BOUNCE), 0.08)


def astride(look: UnitLook, spread: float) -> Shape:
    """With the seat at the origin, and the feet this far to each side."""
    leg = rod((0, 0.05, 0.03), (0.07, spread, -0.17), 0.048, OUTFITS[look.outfit].legs, 0.7)
    return leg.paired().detail() + _upper_body(look).at(z=-HIPS)


def _leg(outfit: Outfit, side: int) -> Shape:
    ahead = side * (STEP * stride() - 0.05 * ATTACKING)
    lift = 0.05 * (side * stride(-0.25)).clip(0)
    hip, y = (0, side * 0.048, HIPS + 0.03), side * 0.058
    leg = rod(hip, (ahead, y, lift + 0.05), 0.052, outfit.legs, 0.7)
    boot = box(0.105, 0.066, 0.07, outfit.boots, (0.6, 0.9)).at(ahead + 0.012, y, lift)
    return (leg + boot).or_plainly(rod(hip, (ahead, y, lift - 0.03), 0.065, outfit.legs, 0))


def _upper_body(look: UnitLook) -> Shape:
    outfit, pose = OUTFITS[look.outfit], WEAPONS[look.weapon].pose()
    trunk = lathe(((0.088, HIPS), (0.125, SHOULDERS - 0.01), (0.07, CHIN + 0.01)), outfit.chest)
    walks = look.body == "foot"  # A rider leaves some of the triangles to the mount.
    belt = cylinder(0.106, 0.028, outfit.belt).at(z=WAIST - 0.005).detail() if walks else NOTHING
    torso = trunk.or_plainly(box(0.18, 0.17, CHIN - HIPS, outfit.chest, (1, 1.45)).at(z=HIPS)) + belt
    left_hand = pose.left_hand if look.shield == "none" else SHIELD_HAND
    arms = _arm(outfit, 1, pose.right_hand, walks) + _arm(outfit, -1, left_hand, walks)
    shield = SHIELDS[look.shield].at(0.03).pitched(-12).turned(-14).at(*SHIELD_HAND)
    gear = [GEAR[name] for name in look.gear]
    whole = join([torso.scaled(DEPTH_TO_WIDTH, 1, 1), _head(look), arms, pose.shape, shield, *gear])
    return whole.at(z=-HIPS).turned(pose.twist + 3 * BREATH).pitched(pose.lean + track(walk=5)).at(z=HIPS)


def _arm(outfit: Outfit, side: int, hand: Position, seen_from_afar: bool) -> Shape:
    shoulder = (0, side * 0.105, SHOULDERS)
    arm = rod(shoulder, hand, 0.043, outfit.sleeves, 0.7) + bipyramid(0.04, p.SKIN).at(*hand)
    return arm.or_plainly(rod(shoulder, hand, 0.055, outfit.sleeves, 0)) if seen_from_afar else arm.detail()


def _head(look: UnitLook) -> Shape:
    skull = lathe(((0.05, CHIN), (0.076, CHIN + 0.045), (0.074, BROW + 0.015)), p.SKIN)
    eyes = panel(0.015, 0.024, p.BLACK).at(0.068, 0.022, BROW - 0.045).paired()
    head = (skull + eyes).or_plainly(cylinder(0.078, BROW - CHIN, p.SKIN, 4).at(z=CHIN))
    return head + HATS[look.hat].at(z=BROW)
