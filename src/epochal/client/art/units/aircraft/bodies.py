"""The builder and the missile of each kind of aircraft, by the name that `looks.toml` gives it."""

from collections.abc import Callable

from epochal.client.art.model import Missile
from epochal.client.art.modelling.shapes import Paint, Shape
from epochal.client.art.units.aircraft import hovering, jets
from epochal.client.art.units.aircraft import propeller_planes as planes

_BY_MISSILE: dict[Missile, tuple[Callable[[Paint], Shape], ...]] = {
    Missile.BULLET: (
        *(planes.biplane, planes.triplane, planes.elliptical_fighter, planes.square_winged_fighter),
        *(planes.fighter_bomber, planes.gull_winged_fighter, jets.early_jet, jets.tank_hunter),
        *(hovering.gunship, hovering.fan_gunship, hovering.tandem_helicopter, hovering.fan_transport),
    ),
    Missile.SHELL: (
        *(planes.biplane_bomber, planes.twin_engined_bomber, planes.four_engined_bomber, planes.atomic_bomber),
        *(jets.flying_wing, jets.jet_atomic_bomber, jets.bat_winged_bomber, jets.delta_atomic_bomber),
        *(hovering.naval_helicopter, hovering.fan_naval),
    ),
    Missile.ROCKET: (
        *(planes.rocket_fighter, jets.jet_fighter, jets.swing_wing, jets.stealth_fighter),
        *(jets.forward_swept_fighter, jets.delta_fighter_bomber, jets.diamond_fighter),
        *(hovering.anti_tank_helicopter, hovering.fan_anti_tank),
    ),
    Missile.BEAM: (jets.crescent_fighter, jets.feathered_fighter_bomber, hovering.flying_mech, hovering.sun_mech),
}
AIRCRAFT = {build.__name__: (build, missile) for missile, builders in _BY_MISSILE.items() for build in builders}
