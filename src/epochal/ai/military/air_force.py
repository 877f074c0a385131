"""Planes. Bombers fly together against what anti-aircraft guns do not guard, and fighters meet enemy aircraft."""

from collections.abc import Iterator

import numpy as np

from epochal.ai.budget import PurchaseRequest
from epochal.ai.construction import request_trained
from epochal.ai.geometry import Records, middle, nearest, position_of, sample, squared_gaps
from epochal.ai.military.defence.raids import raiders
from epochal.ai.military.offence.targets import known_targets
from epochal.ai.production import owned_count
from epochal.ai.scouting import is_enemy_homeless
from epochal.ai.turn import Turn, is_in, without
from epochal.sim.kernel.constants import RATIO_ONE
from epochal.sim.kernel.enums import EntityKind, EntityRole, Task

SHARES_PER_BOMBER_FORCE = 2
"""It starts on bombers with an army this many times as large as one that gets a hero."""


def request_bombers(turn: Turn) -> Iterator[PurchaseRequest]:
    catalogue, step = turn.catalogue, turn.level.specialist_soldiers
    shares = len(turn.soldiers) // step if step else 0
    if shares >= SHARES_PER_BOMBER_FORCE and (bomber := best_bomber(turn)):
        wanted = min(shares, 2 * turn.ai.recruiting.specialists_max)
        yield from request_trained(turn, bomber, wanted - owned_count(turn, catalogue.is_plane & catalogue.is_armed))


def best_bomber(turn: Turn) -> int:
    """The plane that carries the most against a town for its price, or 0. Atomic bombers are left out."""
    catalogue, stats = turn.catalogue, turn.catalogue.stats
    town = catalogue.building(EntityRole.TOWN)
    offered = catalogue.offered(catalogue.is_plane & (stats["bombs"] > 0) & (stats["friendly_fire"] < RATIO_ONE))
    return max(
        (each for each in offered if not set(catalogue.producers(each)).isdisjoint(catalogue.buildable)),
        key=lambda each: (
            int(catalogue.damage_per_s[each, town] * stats["bombs"][each]) // catalogue.work_s(catalogue.price(each))
        ),
        default=0,
    )


def hunt_last_aircraft(turn: Turn, reserve: Records) -> Records:
    """Send anti-aircraft units after aircraft that are all that the enemy has left. Returns the rest of the reserve."""
    hunters = turn.of(reserve, turn.catalogue.is_anti_air)
    if not (
        len(hunters) and len(aircraft := turn.of(turn.enemies, turn.catalogue.is_aircraft)) and is_enemy_homeless(turn)
    ):
        return reserve
    if turn.is_due(turn.ai.fighting.orders_s):
        turn.direct("attack_move", hunters, position_of(aircraft[aircraft["tick"].argmax()]))
    return without(reserve, hunters)


def command_planes(turn: Turn) -> None:
    catalogue = turn.catalogue
    flying, parked = turn.of(turn.own, catalogue.is_plane), turn.of(turn.passengers, catalogue.is_plane)
    if not (len(flying) or len(parked)):
        return
    planes = np.concatenate([flying, parked.compress(parked["hp"] * 4 >= parked["max_hp"] * 3)])
    planes = planes.compress(planes["task"] == Task.IDLE.value)
    aircraft = turn.of(turn.recent_enemies, catalogue.is_aircraft & catalogue.is_armed)
    if len(aircraft) and len(fighters := turn.of(planes, catalogue.is_anti_air)):
        turn.go("attack_move", fighters, position_of(nearest(aircraft, turn.home)[0]))
        planes = without(planes, fighters)
    bombers = turn.of(planes, catalogue.is_armed)
    is_ready = len(bombers) * 2 >= int(catalogue.is_armed[np.concatenate([flying["type"], parked["type"]])].sum())
    if not is_ready:
        bombers = bombers.compress(is_in(bombers["id"], flying["id"]))
    if len(bombers) and len(target := _bombing_target(turn, bombers)):
        if target["kind"][0] == EntityKind.BUILDING.value:
            turn.work("attack", bombers, int(target["id"][0]))
        else:
            turn.go("attack_move", bombers, position_of(target[0]))


def _bombing_target(turn: Turn, bombers: Records) -> Records:
    """Raiders at home, or else a tower, a town or gatherers. It keeps away from as many guns as it has bombers."""
    catalogue = turn.catalogue
    if len(raid := raiders(turn)):
        return nearest(raid, turn.home)
    targets = turn.of(turn.without_ignored(turn.enemies), catalogue.is_tower | catalogue.qualifies | catalogue.advances)
    targets = targets if len(targets) else known_targets(turn)
    if len(guns := turn.of(turn.enemies, catalogue.is_anti_air)) and len(targets):
        guard = (squared_gaps(targets, sample(guns, 64)) <= turn.ai.fighting.battle_tiles**2).sum(axis=1)
        targets = targets.compress(guard < len(bombers))
    best = turn.of(targets, catalogue.is_tower | catalogue.advances)
    return nearest(best if len(best) else targets, middle(bombers))
