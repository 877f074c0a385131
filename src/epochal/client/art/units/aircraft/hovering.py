"""Helicopters, balloons and the flying mechs."""

from epochal.client.art.modelling import palette as p
from epochal.client.art.modelling.animation import stride
from epochal.client.art.modelling.shapes import (
    Paint,
    Shape,
    ball,
    bipyramid,
    box,
    cylinder,
    join,
    lathe,
    panel,
    plate,
    rod,
    sheet,
    spar,
)
from epochal.client.art.units.aircraft.parts import bomb, canopy, exhaust, fin, propeller, rocket, rotor, tapered, tube


def _cabin(width: float, height: float, paint: Paint, glass: Paint = p.GLASS) -> Shape:
    body = tube(((0, -0.3), (1, -0.08), (1, 0.2)), p.PLAYER)
    nose = tube(((1, 0.2), (0.7, 0.34), (0, 0.42)), paint)
    engine = box(0.26, width * 1.1, 0.06, paint, (0.8, 0.8)).at(0, 0, height * 0.75)
    return (
        (body + nose).scaled(1, width, height).vital() + engine + canopy(0.25, height * 0.3, 0.12, width * 0.72, glass)
    )


def _boom(paint: Paint) -> Shape:
    boom = rod((-0.15, 0, 0.02), (-0.58, 0, 0.05), 0.05, paint, 0.4).vital()
    stabiliser = tapered((-0.42, -0.5), (-0.45, -0.5), 0.12, p.PLAYER).at(z=0.045)
    tail_rotor = propeller(0.09, 2).turned(90).at(-0.6, 0.02, 0.15).detail()
    return boom + stabiliser + fin(-0.59, 0.12, 0.17, 0.04).at(z=0.03) + tail_rotor


def _skids(y: float, z: float) -> Shape:
    legs = sheet(((-0.012, 0), (0.012, 0), (0.012, 0.08), (-0.012, 0.08)), p.IRON).rolled(-25).row(2, x=0.2)
    return (rod((-0.18, 0, 0), (0.22, 0, 0), 0.013, p.IRON, sides=3) + legs).at(0.06, y, z).paired().detail()


def _stub_wings(paint: Paint, load: Shape) -> Shape:
    return tapered((0.12, -0.04), (0.08, -0.02), 0.26, paint) + load.at(0.08, 0.22, -0.02).paired()


def _missiles() -> Shape:
    return rocket().row(2, y=0.06).row(2, z=0.05).or_plainly(spar((-0.1, 0, 0), (0.16, 0, 0), 0.05, p.WHITE))


def _gun_pod(barrel: Paint = p.BLACK) -> Shape:
    return rod((-0.08, 0, 0), (0.08, 0, 0), 0.04, p.IRON) + spar((0.08, 0, 0), (0.3, 0, 0), 0.022, barrel)


def gunship(paint: Paint) -> Shape:
    body = _cabin(0.11, 0.11, paint) + _boom(paint) + _skids(0.11, -0.15)
    return body + _stub_wings(paint, _gun_pod()) + rotor(0.5, 2).at(0.02, 0, 0.2)


def anti_tank_helicopter(paint: Paint) -> Shape:
    sight = bipyramid(0.045, paint).at(0.02, 0, 0.25).detail()
    return (
        _cabin(0.08, 0.11, paint)
        + _boom(paint)
        + _stub_wings(paint, _missiles())
        + rotor(0.48).at(0.02, 0, 0.2)
        + sight
    )


def _floats(paint: Paint) -> Shape:
    return (tube(((0, -0.16), (0.05, -0.06), (0.05, 0.08), (0, 0.16)), paint, 4).at(0.04, 0.18, -0.08)).paired()


def naval_helicopter(paint: Paint) -> Shape:
    load = _floats(p.FIRE) + bomb(0.3).at(0.05, 0, -0.14).detail()
    return _cabin(0.125, 0.13, paint) + _boom(paint) + load + rotor(0.5, 5).at(0.02, 0, 0.22)


def tandem_helicopter(paint: Paint) -> Shape:
    body = tube(((0, -0.52), (0.14, -0.36), (0.14, 0.32)), p.PLAYER) + tube(
        ((0.14, 0.32), (0.1, 0.44), (0, 0.5)), p.GLASS
    )
    pylons = box(0.22, 0.1, 0.17, paint, (0.6, 0.7)).at(-0.34, 0, 0.08) + box(0.2, 0.1, 0.08, paint, (0.6, 0.7)).at(
        0.28, 0, 0.1
    )
    tanks = box(0.56, 0.07, 0.09, paint, (0.9, 0.7)).at(0, 0.14, -0.1).paired()
    portholes = panel(0.05, 0.045, p.BLACK).turned(90).row(4, x=0.13).at(0, 0.124, 0.01).paired().detail()
    rotors = rotor(0.42, 3).at(0.28, 0, 0.22) + rotor(0.42, 3).scaled(1, -1, 1).at(-0.34, 0, 0.3)
    return body.vital() + pylons + tanks + portholes + rotors


def _ducted_fan(radius: float, paint: Paint) -> Shape:
    duct = cylinder(radius, 0.05, paint, 8).at(z=-0.025)
    inside = cylinder(radius * 0.8, 0.004, p.BLACK, 8, 0).at(z=0.026)
    near = duct + inside + rotor(radius * 0.78, 3, p.GLOW).at(z=0.036)
    return near.or_plainly(cylinder(radius, 0.03, paint, 6, 0) + rotor(radius, 2, p.GLOW).at(z=0.036).scaled(0.9))


def _fan_craft(paint: Paint, width: float, load: Shape) -> Shape:
    fans = _ducted_fan(0.18, paint).at(-0.02, width + 0.17, 0.06).paired()
    boom = spar((-0.15, 0, 0.02), (-0.6, 0, 0.06), 0.06, paint).vital()
    fins = fin(-0.54, 0.16, 0.17, 0.06).rolled(45).at(z=0.04).paired()
    return _cabin(width, 0.1, paint, p.GOLD) + fans + boom + fins + load


def fan_gunship(paint: Paint) -> Shape:
    return _fan_craft(paint, 0.11, _gun_pod(p.GLOW).at(0.26, 0.14, -0.04).paired())


def fan_anti_tank(paint: Paint) -> Shape:
    return _fan_craft(paint, 0.085, rocket().row(2, y=0.06).at(0.26, 0.16, -0.02).paired())


def fan_naval(paint: Paint) -> Shape:
    return _fan_craft(paint, 0.125, _floats(p.FIRE).at(0.2))


def fan_transport(paint: Paint) -> Shape:
    body = tube(((0, -0.54), (0.15, -0.32), (0.15, 0.26)), p.PLAYER) + tube(
        ((0.15, 0.26), (0.1, 0.42), (0, 0.5)), paint
    )
    fans = _ducted_fan(0.14, paint).row(2, x=0.48).at(-0.04, 0.26, 0.08).paired()
    return (
        body.scaled(1, 1, 0.8).vital()
        + fans
        + canopy(0.34, 0.04, 0.1, 0.07, p.GOLD)
        + fin(-0.46, 0.2, 0.24, 0.05, paint)
    )


def _flying_body(paint: Paint) -> Shape:
    """A mech's chest and head, on legs that end in jets."""
    chest = box(0.16, 0.18, 0.26, p.PLAYER, (1.6, 1.9)).vital() + bipyramid(0.05, p.GLOW).at(0.12, 0, 0.17).detail()
    head = box(0.13, 0.12, 0.1, paint, (0.8, 0.8)).vital() + box(0.03, 0.09, 0.03, p.GLOW).at(0.055, 0, 0.04).detail()
    leg = rod((0, 0.07, 0.02), (-0.06, 0.1, -0.26), 0.055, paint, 0.8) + exhaust(0.04, p.GLOW).pitched(-78).at(
        -0.06, 0.1, -0.26
    )
    return chest + head.at(0.03, 0, 0.26) + leg.paired()


def sun_mech(paint: Paint) -> Shape:
    """It has a golden sunburst in place of wings, and a light in each hand."""
    ray = sheet(((-0.075, 0), (0.075, 0), (0, 0.46)), p.GOLD)
    sunburst = join(ray.pitched(angle) for angle in range(-125, 126, 25)).turned(90).pitched(-25).at(-0.12, 0, 0.24)
    arm = rod((0, 0.18, 0.22), (0.14, 0.28, 0.08), 0.045, paint) + bipyramid(0.07, p.GLOW).at(0.17, 0.3, 0.06)
    return (_flying_body(paint) + sunburst + arm.paired()).pitched(6)


def flying_mech(paint: Paint) -> Shape:
    arm = rod((0, 0.2, 0.22), (0.04, 0.24, 0.06), 0.045, p.IRON).detail() + _gun_pod(p.GLOW).pitched(-10).at(
        0.1, 0.24, 0.05
    )
    wing = (
        plate(((0.06, 0.08), (0, 0.4), (-0.24, 0.6), (-0.16, 0.08)), 0.025, p.PLAYER_DARK)
        .rolled(-22)
        .at(-0.1, 0, 0.2)
        .vital()
    )
    spine = rod((0.06, 0.08, 0.02), (0, 0.5, 0.02), 0.04, paint, 0.3).rolled(-22).at(-0.1, 0, 0.2)
    return (_flying_body(paint) + (arm + wing + spine).paired()).pitched(12)


def _basket(top: float, spread: float) -> Shape:
    ropes = spar((0.06, 0.06, 0.1), (spread, spread, top), 0.012, p.TIMBER).around(4).detail()
    return box(0.13, 0.13, 0.11, p.WOOD, (1.15, 1.15)).vital() + ropes


def _swaying(shape: Shape, pivot: float) -> Shape:
    return shape.at(z=-pivot).pitched(2.5 * stride()).rolled(2.5 * stride(0.25)).at(z=pivot)


def hot_air_balloon(paint: Paint) -> Shape:
    skirt = lathe(((0.09, 0.28), (0.34, 0.56)), p.PLAYER, 10)
    girdle = lathe(((0.34, 0.56), (0.42, 0.74)), paint, 10)
    crown = lathe(((0.42, 0.74), (0.41, 0.92), (0.28, 1.1)), p.PLAYER, 10) + cylinder(0.28, 0.07, paint, 10, 0).at(
        z=1.1
    )
    plain = lathe(((0, 0.22), (0.4, 0.64), (0.4, 0.96), (0, 1.18)), p.PLAYER, 7).unsimplified()
    burner = cylinder(0.04, 0.13, p.FIRE, 4, 0).at(z=0.14).detail()
    return _swaying((skirt + girdle + crown).or_plainly(plain) + burner + _basket(0.42, 0.13), 0.8)


def kite_balloon(paint: Paint) -> Shape:
    nose = tube(((0.24, 0.2), (0.17, 0.42), (0, 0.54)), paint, 8)
    band = tube(((0.23, -0.12), (0.24, 0.2)), p.PLAYER, 8)
    rear = tube(((0, -0.58), (0.13, -0.4), (0.23, -0.12)), paint, 8)
    lobe = ball(1, p.PLAYER, 5).scaled(0.17, 0.06, 0.15).at(-0.42, 0, 0.17)
    envelope = (nose + band + rear).vital() + lobe + lobe.rolled(115).paired()
    return _swaying(envelope.pitched(-7).at(z=0.56) + _basket(0.42, 0.15), 0.56)
