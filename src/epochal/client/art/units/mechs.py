"""Walking machines."""

from epochal.client.art.looks import UnitLook
from epochal.client.art.modelling import palette as p
from epochal.client.art.modelling.animation import ATTACKING, BOUNCE, BREATH, RECOIL, stride, swung, toppled, wrecked
from epochal.client.art.modelling.shapes import Paint, Shape, ball, bipyramid, box, dome, join, rod, sheet, spar
from epochal.client.art.units.siege_engines import gun_barrel
from epochal.client.art.units.vehicles import missile_rack

HIPS = 0.5


def _leg(paint: Paint, side: int, knee_ahead: float) -> Shape:
    ahead, lift, y = side * 0.17 * stride(), 0.09 * (side * stride(-0.25)).clip(0), side * 0.16
    hip, knee = (0, side * 0.12, HIPS), (ahead / 2 + knee_ahead, y, 0.28 + lift)
    limb = rod(hip, knee, 0.06, p.IRON) + rod(knee, (ahead, y, lift + 0.03), 0.085, paint, 0.65)
    foot = box(0.24, 0.13, 0.06, p.SLATE, (0.6, 0.8)).at(ahead + 0.02, y, lift)
    return (limb + foot + bipyramid(0.085, p.PLAYER).at(*knee)).or_plainly(rod(hip, (ahead, y, lift), 0.075, paint))


def _biped(look: UnitLook, body: Shape, knee_ahead: float = 0.09) -> Shape:
    paint = p.PAINTS[look.paint]
    pelvis = box(0.16, 0.26, 0.1, p.IRON).at(z=-0.06).detail()
    upper = (pelvis + body.turned(4 * BREATH + 5 * stride()).pitched(-6 * RECOIL)).at(z=HIPS + 0.025 * BOUNCE)
    return toppled(_leg(paint, 1, knee_ahead) + _leg(paint, -1, knee_ahead) + upper, 0.15)


def _torso(paint: Paint) -> Shape:
    chest = box(0.18, 0.2, 0.3, p.PLAYER, (1.5, 1.9)).vital() + bipyramid(0.05, p.GLOW).at(0.12, 0, 0.2).detail()
    head = box(0.14, 0.13, 0.11, paint, (0.8, 0.8)).vital() + box(0.03, 0.1, 0.03, p.GLOW).at(0.06, 0, 0.045).detail()
    shoulders = dome(0.12, 0.12, paint, 5).rolled(25).at(0, 0.22, 0.24).paired()
    return chest + head.at(0.03, 0, 0.3) + shoulders


def _gun_arms(radius: float) -> Shape:
    upper_arm = rod((0, 0.25, 0.26), (-0.03, 0.28, 0.08), 0.045, p.IRON).detail()
    return (upper_arm + gun_barrel(0.4, radius, p.SLATE).at(-0.08, 0.28, 0.08)).paired()


def strider(look: UnitLook) -> Shape:
    """A cockpit on a bird's legs."""
    cockpit = ball(0.2, p.PLAYER).scaled(1.3, 1, 0.85).vital() + bipyramid(0.1, p.GLOW).at(0.18, 0, 0.04)
    guns = gun_barrel(0.4, 0.04, p.PAINTS[look.paint]).at(-0.08, 0.22).paired()
    return _biped(look, (cockpit + guns).at(z=0.17), -0.14)


def horned_mech(look: UnitLook) -> Shape:
    horns = rod((0.03, 0.05, 0.37), (0.12, 0.19, 0.54), 0.04, p.GOLD, 0).paired()
    return _biped(look, _torso(p.PAINTS[look.paint]) + horns + _gun_arms(0.06))


def blade_mech(look: UnitLook) -> Shape:
    forearm = rod((0, 0, 0), (0.16, 0, -0.14), 0.05, p.IRON) + rod((0.14, 0, -0.14), (0.56, 0, -0.06), 0.055, p.GLOW, 0)
    arms = forearm.vital().pitched(swung(-95, 0, 20)).at(0, 0.25, 0.24).paired()
    return _biped(look, _torso(p.PAINTS[look.paint]) + arms)


def titan(look: UnitLook) -> Shape:
    return _biped(
        look, _torso(p.PAINTS[look.paint]) + _gun_arms(0.05) + missile_rack().scaled(0.8, 1.3, 0.8).at(-0.14, 0, 0.26)
    )


def _raised_arms(hand: Shape) -> Shape:
    """Arms that hang at rest, and are lifted to use a power."""
    arm = rod((0, 0, 0), (0.08, 0.04, -0.24), 0.045, p.IRON) + hand.at(0.09, 0.04, -0.27)
    return arm.pitched(-80 * ATTACKING - 12 * RECOIL + 10 * stride()).at(0, 0.25, 0.26).paired()


def shrouded_mech(look: UnitLook) -> Shape:
    """It has a spiked cowl, a cloak, and a violet light in each hand."""
    cloak = box(0.05, 0.56, 0.62, p.PLAYER_DARK, (1, 0.7)).pitched(14).at(-0.27, 0, -0.3).vital()
    spikes = (
        spar((0, 0.05, 0.38), (-0.06, 0.1, 0.66), 0.04, p.VIOLET)
        + spar((0, 0.24, 0.3), (-0.04, 0.38, 0.54), 0.05, p.BLACK)
    ).paired()
    return _biped(look, _torso(p.PAINTS[look.paint]) + cloak + spikes + _raised_arms(bipyramid(0.085, p.VIOLET)), -0.12)


def trident_mech(look: UnitLook) -> Shape:
    fin = sheet(((0.08, 0.4), (-0.02, 0.6), (-0.3, 0.42), (-0.14, 0.1)), p.PLAYER)
    prongs = spar((0, 0, 0), (0, 0, 0.24), 0.032, p.GLOW).row(3, y=0.1) + box(0.04, 0.25, 0.04, p.GOLD)
    trident = rod((0, 0, -0.42), (0, 0, 0.42), 0.022, p.GOLD, sides=3).vital() + prongs.at(z=0.42)
    arms = rod((0, 0.25, 0.26), (0.12, 0.31, 0.06), 0.05, p.IRON).paired()
    held = trident.pitched(6 + 60 * ATTACKING + 12 * RECOIL).at(0.14, 0.32, 0.08)
    return _biped(look, _torso(p.PAINTS[look.paint]) + fin + arms + held)


def _crawler(look: UnitLook, body: Shape) -> Shape:
    def leg(bearing: int, lag: float) -> Shape:
        knee, foot = (0.3, 0, 0.42), (0.44, 0, 0.06 * stride(lag - 0.25).clip(0))
        limb = rod((0.08, 0, 0.3), knee, 0.04, p.IRON) + rod(knee, foot, 0.06, p.PAINTS[look.paint], 0.2)
        swing = -14 * stride(lag) * (1 if bearing > 0 else -1)
        return limb.or_plainly(rod((0.12, 0, 0.36), foot, 0.07, p.PAINTS[look.paint], 0)).turned(bearing + swing)

    legs = join(leg(*each) for each in ((45, 0), (135, 0.5), (-135, 0), (-45, 0.5)))
    return wrecked(legs + body.at(-0.04 * RECOIL, 0, 0.36 + 0.012 * BREATH))


def gun_crawler(look: UnitLook) -> Shape:
    shell = ball(0.24, p.PLAYER).scaled(1, 1, 0.65).vital() + bipyramid(0.06, p.FIRE).at(0.2).detail()
    turret = (
        box(0.2, 0.18, 0.1, p.PAINTS[look.paint], (0.7, 0.8))
        + gun_barrel(0.36, 0.028, p.IRON).at(0, 0.045, 0.05).paired()
    )
    return _crawler(look, shell + turret.at(z=0.13))


def bomb_crawler(look: UnitLook) -> Shape:
    spikes = rod((0.14, 0, 0.08), (0.28, 0, 0.22), 0.045, p.FIRE, 0).around(5)
    return _crawler(look, (ball(0.22, p.PLAYER).vital() + spikes).scaled(swung(0.9, 1, 1.25)).at(z=0.04))
