"""Builds the model of a unit or animal from its look."""

from collections.abc import Callable
from dataclasses import replace
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

import numpy as np

from epochal.client.art.looks import UnitLook
from epochal.client.art.model import Mesh, Missile, Model
from epochal.client.art.modelling import palette as p
from epochal.client.art.modelling.animation import (
    BOUNCE,
    CLIPS,
    FALL,
    SWING,
    afloat,
    airborne,
    flight_clips,
    keeled,
    wrecked,
)
from epochal.client.art.modelling.meshing import TriangleBudget, bake, build_model
from epochal.client.art.modelling.shapes import Paint, Shape, box, cylinder, lathe
from epochal.client.art.units import cavalry, mechs, people, siege_engines, vehicles
from epochal.client.art.units.aircraft import birds, hovering
from epochal.client.art.units.aircraft.bodies import AIRCRAFT
from epochal.client.art.units.animals import ANIMALS, AnimalSpec, animal_shape
from epochal.client.art.units.ships.bodies import SHIPS
from epochal.client.art.units.weapons import WEAPONS
from epochal.client.world.scene import EntityAction

BUDGET = TriangleBudget(near=400, middle=90, far=12)
SHIP_DURATIONS_S = {EntityAction.IDLE: 3.6, EntityAction.WORK: 3.0, EntityAction.DIE: 2.0}


class Silhouette(Enum):
    """The length, width and height of a far level of detail. Bodies with the same silhouette share that mesh."""

    PERSON = (0.22, 0.28, 0.6)
    DOG = (0.4, 0.16, 0.28)
    RIDER = (0.7, 0.3, 0.66)
    ENGINE = (0.72, 0.42, 0.4)
    TANK = (0.86, 0.58, 0.4)
    GIANT = (0.7, 0.56, 0.9)
    GAME = (0.5, 0.24, 0.38)
    BOAT = (1.0, 0.44, 0.24)
    SHIP = (1.7, 0.6, 0.4)
    CAPITAL_SHIP = (3.0, 0.86, 0.4)
    PLANE = (0.9, 0.9, 0.16)
    BOMBER = (1.5, 1.6, 0.24)
    BIRD = (0.4, 0.7, 0.1)


SHIP_SILHOUETTES = Silhouette.BOAT, Silhouette.SHIP, Silhouette.CAPITAL_SHIP
AIR_SILHOUETTES = Silhouette.PLANE, Silhouette.BOMBER


class Motion(Enum):
    """How a body moves, which decides the timing of its clips."""

    WALKS = auto()
    SAILS = auto()
    FLIES = auto()


class BodyType(NamedTuple):
    """How a kind of body is built and animated."""

    build: Callable[[UnitLook], Shape]
    silhouette: Silhouette | tuple[Silhouette, ...]
    """Of several, the nearest in length is used."""
    stride_s: float = CLIPS[EntityAction.WALK].duration_s
    missile: Missile | None = None
    """If None, the missile is that of the weapon."""
    motion: Motion = Motion.WALKS


def _machine(build: Callable[[UnitLook], Shape], silhouette: Silhouette, missile: Missile = Missile.SHELL) -> BodyType:
    return BodyType(lambda look: wrecked(build(look)), silhouette, 1.6, missile)


def _animal(kind: AnimalSpec) -> BodyType:
    silhouette = Silhouette.DOG if kind is ANIMALS["dog"] else Silhouette.GAME
    return BodyType(lambda _: keeled(animal_shape(kind), kind.girth), silhouette, stride_s=0.25 + 1.5 * kind.spine)


def _ship(build: Callable[[Paint], Shape], missile: Missile) -> BodyType:
    return BodyType(lambda look: afloat(build(p.PAINTS[look.paint])), SHIP_SILHOUETTES, 1.8, missile, Motion.SAILS)


def _flier(build: Callable[[Paint], Shape], missile: Missile, cycle_s: float = 0.3) -> BodyType:
    return BodyType(lambda look: airborne(build(p.PAINTS[look.paint])), AIR_SILHOUETTES, cycle_s, missile, Motion.FLIES)


BODIES = {
    "foot": BodyType(people.on_foot, Silhouette.PERSON),
    "horse": BodyType(cavalry.cavalry, Silhouette.RIDER),
    "barded_horse": BodyType(cavalry.barded_cavalry, Silhouette.RIDER),
    "chariot": BodyType(cavalry.chariot, Silhouette.RIDER),
    "elephant": BodyType(cavalry.elephant, Silhouette.GIANT, 1.3),
    "log_ram": _machine(siege_engines.log_ram, Silhouette.ENGINE, Missile.STONE),
    "ram": _machine(siege_engines.ram, Silhouette.ENGINE, Missile.STONE),
    "siege_tower": _machine(siege_engines.siege_tower, Silhouette.GIANT, Missile.ARROW),
    "heavy_siege_tower": _machine(siege_engines.heavy_siege_tower, Silhouette.GIANT, Missile.ARROW),
    "catapult": _machine(siege_engines.catapult, Silhouette.ENGINE, Missile.STONE),
    "trebuchet": _machine(siege_engines.trebuchet, Silhouette.GIANT, Missile.STONE),
    "ballista": _machine(siege_engines.ballista, Silhouette.ENGINE, Missile.SPEAR),
    "cannon": _machine(siege_engines.cannon, Silhouette.ENGINE),
    "siege_cannon": _machine(siege_engines.siege_cannon, Silhouette.ENGINE),
    "bombard": _machine(siege_engines.bombard, Silhouette.ENGINE),
    "anti_tank_gun": _machine(siege_engines.anti_tank_gun, Silhouette.ENGINE),
    "howitzer": _machine(siege_engines.howitzer, Silhouette.ENGINE),
    "artillery": _machine(siege_engines.artillery, Silhouette.ENGINE),
    "halftrack": _machine(vehicles.halftrack, Silhouette.ENGINE, Missile.BULLET),
    "missile_carrier": _machine(vehicles.missile_carrier, Silhouette.ENGINE, Missile.ROCKET),
    "rail_gun": _machine(vehicles.rail_gun, Silhouette.ENGINE, Missile.BEAM),
    "mobile_gun": _machine(vehicles.mobile_gun, Silhouette.TANK),
    "lozenge_tank": _machine(vehicles.lozenge_tank, Silhouette.TANK),
    "box_tank": _machine(vehicles.box_tank, Silhouette.TANK),
    "round_tank": _machine(vehicles.round_tank, Silhouette.TANK),
    "square_tank": _machine(vehicles.square_tank, Silhouette.TANK),
    "battle_tank": _machine(vehicles.battle_tank, Silhouette.TANK),
    "hover_tank": _machine(vehicles.hover_tank, Silhouette.TANK),
    "strider": BodyType(mechs.strider, Silhouette.GIANT, 0.9, Missile.BEAM),
    "horned_mech": BodyType(mechs.horned_mech, Silhouette.GIANT, 0.9, Missile.ROCKET),
    "blade_mech": BodyType(mechs.blade_mech, Silhouette.GIANT, 0.8, Missile.BEAM),
    "titan": BodyType(mechs.titan, Silhouette.GIANT, 1.1, Missile.ROCKET),
    "shrouded_mech": BodyType(mechs.shrouded_mech, Silhouette.GIANT, 0.9, Missile.BEAM),
    "trident_mech": BodyType(mechs.trident_mech, Silhouette.GIANT, 0.9, Missile.BEAM),
    "gun_crawler": BodyType(mechs.gun_crawler, Silhouette.TANK, 0.6, Missile.BULLET),
    "bomb_crawler": BodyType(mechs.bomb_crawler, Silhouette.ENGINE, 0.4, Missile.FLAME),
    "hot_air_balloon": _flier(hovering.hot_air_balloon, Missile.STONE, 4)._replace(silhouette=Silhouette.GIANT),
    "kite_balloon": _flier(hovering.kite_balloon, Missile.STONE, 4)._replace(silhouette=Silhouette.GIANT),
    "eagle": _flier(birds.eagle, Missile.STONE, 1.1)._replace(silhouette=Silhouette.BIRD),
    **{name: _ship(*ship) for name, ship in SHIPS.items()},
    **{name: _flier(*aircraft) for name, aircraft in AIRCRAFT.items()},
    **{name: _animal(kind) for name, kind in ANIMALS.items()},
}


@cache
def unit_model(look: UnitLook, works: bool) -> Model:
    body = BODIES[look.body]
    shape = body.build(look).scaled(look.size)
    far = _far(_nearest(body.silhouette, shape))
    if body.motion is Motion.FLIES:
        frames, clips = flight_clips(body.stride_s)
        return build_model(shape.in_frames(frames), BUDGET, far, clips)
    clips = {action: clip for action, clip in CLIPS.items() if works or action is not EntityAction.WORK}
    durations_s = {EntityAction.WALK: body.stride_s} | (SHIP_DURATIONS_S if body.motion is Motion.SAILS else {})
    clips = {
        action: replace(clip, duration_s=durations_s.get(action, clip.duration_s)) for action, clip in clips.items()
    }
    return build_model(shape, BUDGET, far, clips)


def missile_of(look: UnitLook) -> Missile:
    return BODIES[look.body].missile or WEAPONS[look.weapon].missile


def _nearest(choice: Silhouette | tuple[Silhouette, ...], shape: Shape) -> Silhouette:
    if isinstance(choice, Silhouette):
        return choice
    length = np.ptp(shape.bounds()[:, 0])
    return min(choice, key=lambda silhouette: abs(silhouette.value[0] - length))


@cache
def _far(silhouette: Silhouette) -> Mesh:
    if silhouette is Silhouette.PERSON:
        shape = lathe(((0, -0.1), (0.75, 0.62), (0, 1)), p.PLAYER, 4)
    elif silhouette in SHIP_SILHOUETTES:
        shape = lathe(((0.56, 0), (0.25, 1)), p.PLAYER, 4).turned(45)
    elif silhouette in (*AIR_SILHOUETTES, Silhouette.BIRD):
        shape = cylinder(0.58, 1, p.HAIR if silhouette is Silhouette.BIRD else p.PLAYER, 3, 0).turned(-60)
    else:
        shape = box(1, 1, 1, p.FUR if silhouette is Silhouette.GAME else p.PLAYER, (0.5, 0.65))
    moving = shape.scaled(*silhouette.value).scaled(1, 1, 1 - 0.75 * FALL).at(0.05 * SWING, 0, 0.03 * BOUNCE)
    return bake(moving, BUDGET.far, CLIPS, plain=True)
