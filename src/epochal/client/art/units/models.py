"""Models of everything that moves."""

from collections.abc import Callable
from dataclasses import replace
from enum import Enum
from functools import cache
from typing import NamedTuple

from epochal.client.art.looks import Look
from epochal.client.art.model import Mesh, Missile, Model
from epochal.client.art.modelling import palette as p
from epochal.client.art.modelling.animation import BOUNCE, CLIPS, FALL, SWING, keeled, wrecked
from epochal.client.art.modelling.meshing import Budget, bake, modelled
from epochal.client.art.modelling.shapes import Shape, box, lathe
from epochal.client.art.units import cavalry, mechs, people, siege_engines, vehicles
from epochal.client.art.units.animals import BEASTS, Beast, beast
from epochal.client.art.units.weapons import WEAPONS
from epochal.client.world.scene import Action

BUDGET = Budget(near=400, middle=90, far=12)


class Bulk(Enum):
    """What is left of a body from afar. All of one bulk share a mesh."""

    PERSON = (0.22, 0.28, 0.6)
    DOG = (0.4, 0.16, 0.28)
    RIDER = (0.7, 0.3, 0.66)
    ENGINE = (0.72, 0.42, 0.4)
    TANK = (0.86, 0.58, 0.4)
    GIANT = (0.7, 0.56, 0.9)
    GAME = (0.5, 0.24, 0.38)


class Body(NamedTuple):
    build: Callable[[Look], Shape]
    bulk: Bulk
    stride_s: float = CLIPS[Action.WALK].duration_s
    missile: Missile | None = None
    """Unless it is that of the weapon in its hand."""


def _machine(build: Callable[[Look], Shape], bulk: Bulk, missile: Missile = Missile.SHELL) -> Body:
    return Body(lambda look: wrecked(build(look)), bulk, 1.6, missile)


def _animal(kind: Beast) -> Body:
    bulk = Bulk.DOG if kind is BEASTS["dog"] else Bulk.GAME
    return Body(lambda _: keeled(beast(kind), kind.girth), bulk, stride_s=0.25 + 1.5 * kind.spine)


BODIES = {
    "foot": Body(people.on_foot, Bulk.PERSON),
    "horse": Body(cavalry.cavalry, Bulk.RIDER),
    "barded_horse": Body(cavalry.barded_cavalry, Bulk.RIDER),
    "chariot": Body(cavalry.chariot, Bulk.RIDER),
    "elephant": Body(cavalry.elephant, Bulk.GIANT, 1.3),
    "log_ram": _machine(siege_engines.log_ram, Bulk.ENGINE, Missile.STONE),
    "ram": _machine(siege_engines.ram, Bulk.ENGINE, Missile.STONE),
    "catapult": _machine(siege_engines.catapult, Bulk.ENGINE, Missile.STONE),
    "trebuchet": _machine(siege_engines.trebuchet, Bulk.GIANT, Missile.STONE),
    "ballista": _machine(siege_engines.ballista, Bulk.ENGINE, Missile.SPEAR),
    "cannon": _machine(siege_engines.cannon, Bulk.ENGINE),
    "siege_cannon": _machine(siege_engines.siege_cannon, Bulk.ENGINE),
    "bombard": _machine(siege_engines.bombard, Bulk.ENGINE),
    "anti_tank_gun": _machine(siege_engines.anti_tank_gun, Bulk.ENGINE),
    "howitzer": _machine(siege_engines.howitzer, Bulk.ENGINE),
    "artillery": _machine(siege_engines.artillery, Bulk.ENGINE),
    "halftrack": _machine(vehicles.halftrack, Bulk.ENGINE, Missile.BULLET),
    "missile_carrier": _machine(vehicles.missile_carrier, Bulk.ENGINE, Missile.ROCKET),
    "rail_gun": _machine(vehicles.rail_gun, Bulk.ENGINE, Missile.BEAM),
    "mobile_gun": _machine(vehicles.mobile_gun, Bulk.TANK),
    "lozenge_tank": _machine(vehicles.lozenge_tank, Bulk.TANK),
    "box_tank": _machine(vehicles.box_tank, Bulk.TANK),
    "round_tank": _machine(vehicles.round_tank, Bulk.TANK),
    "square_tank": _machine(vehicles.square_tank, Bulk.TANK),
    "battle_tank": _machine(vehicles.battle_tank, Bulk.TANK),
    "hover_tank": _machine(vehicles.hover_tank, Bulk.TANK),
    "strider": Body(mechs.strider, Bulk.GIANT, 0.9, Missile.BEAM),
    "horned_mech": Body(mechs.horned_mech, Bulk.GIANT, 0.9, Missile.ROCKET),
    "blade_mech": Body(mechs.blade_mech, Bulk.GIANT, 0.8, Missile.BEAM),
    "titan": Body(mechs.titan, Bulk.GIANT, 1.1, Missile.ROCKET),
    "gun_crawler": Body(mechs.gun_crawler, Bulk.TANK, 0.6, Missile.BULLET),
    "bomb_crawler": Body(mechs.bomb_crawler, Bulk.ENGINE, 0.4, Missile.FLAME),
    **{name: _animal(kind) for name, kind in BEASTS.items()},
}


@cache
def unit_model(look: Look, works: bool) -> Model:
    body = BODIES[look.body]
    clips = {action: clip for action, clip in CLIPS.items() if works or action is not Action.WORK}
    clips[Action.WALK] = replace(clips[Action.WALK], duration_s=body.stride_s)
    return modelled(body.build(look).sized(look.size), BUDGET, _far(body.bulk), clips)


def missile_of(look: Look) -> Missile:
    return BODIES[look.body].missile or WEAPONS[look.weapon].missile


@cache
def _far(bulk: Bulk) -> Mesh:
    if bulk is Bulk.PERSON:
        shape = lathe(((0, -0.1), (0.75, 0.62), (0, 1)), p.PLAYER, 4)
    else:
        shape = box(1, 1, 1, p.FUR if bulk is Bulk.GAME else p.PLAYER, (0.5, 0.65))
    moving = shape.sized(*bulk.value).sized(1, 1, 1 - 0.75 * FALL).at(0.05 * SWING, 0, 0.03 * BOUNCE)
    return bake(moving, BUDGET.far, CLIPS, plain=True)
