"""Armies in the field. A wave marches, waits near its goal for stragglers, and assaults until it wins or runs."""

from typing import Literal

import numpy as np

from epochal.ai.geometry import Place, Things, distance, distances, middle, nearest, place_of, within
from epochal.ai.memory import Wave
from epochal.ai.military.staging import crowd_tiles
from epochal.ai.scouting import likely_starts, stalest_place
from epochal.ai.turn import Turn, among, ids
from epochal.sim.kernel.enums import Kind, Role, Task


def lead_waves(turn: Turn) -> None:
    turn.notes.waves = [wave for wave in turn.notes.waves if _lead(turn, wave)]


def recall_waves(turn: Turn) -> None:
    """Those that have not reached the enemy yet join the reserve again."""
    turn.notes.waves = [wave for wave in turn.notes.waves if wave.phase == "assault"]


def _lead(turn: Turn, wave: Wave) -> bool:
    """Returns False when the wave is over, which puts its survivors back in the reserve."""
    army = turn.soldiers.compress(among(turn.soldiers["id"], wave.units))
    wave.units = ids(army)
    if not len(army) or not turn.view.has_enemies:
        return False
    if wave.phase == "retreat":
        return int((army["task"] == Task.MOVE).sum()) * 2 > len(army)
    if _is_losing(turn, army):
        turn.notes.retreats += 1
        _enter(turn, wave, "retreat")
        return turn.go("move", army, turn.home)
    if turn.seconds_since(wave.ordered_tick) >= turn.ai.fighting.orders_s or wave.goal is None:
        wave.ordered_tick = turn.tick
        _give_orders(turn, wave, army)
    return True


def _enter(turn: Turn, wave: Wave, phase: Literal["march", "stage", "assault", "retreat"]) -> None:
    wave.phase, wave.phase_tick = phase, turn.tick


def _is_losing(turn: Turn, army: Things) -> bool:
    fighting = army.compress(army["foe"] != 0)
    if not len(fighting) or not len(turn.citizens):
        return False
    front, tiles = middle(fighting), turn.ai.fighting.battle_tiles
    foes, friends = within(turn.threats, front, tiles), within(turn.soldiers, front, tiles)
    # At home there is nowhere to run to.
    if not len(foes) or distance(front, turn.home) <= tiles:
        return False
    ours = np.concatenate([army, friends.compress(~among(friends["id"], army["id"]))])
    return turn.odds_percent(ours, foes) < turn.level.retreat_odds_percent


def _give_orders(turn: Turn, wave: Wave, army: Things) -> None:
    target = _target(turn, middle(army))
    goal = place_of(target[0]) if len(target) else next(iter(likely_starts(turn)), None)
    if goal is None:
        _enter(turn, wave, "assault")
        wave.goal = middle(army)
        _search(turn, army)
    elif wave.phase == "stage":
        _stage(turn, wave, army, goal)
    elif wave.phase == "march" and distances(army, goal).min() <= turn.ai.fighting.staging_tiles:
        _enter(turn, wave, "stage")
        wave.goal = place_of(nearest(army, goal)[0])
        turn.go("attack_move", army.compress(army["foe"] == 0), wave.goal)
    elif goal == wave.goal and _is_stuck(army):
        _break_in(turn, wave, army, target)
    else:
        _press_on(turn, wave, army, goal)


def _target(turn: Turn, place: Place) -> Things:
    """The nearest of what keeps an enemy in the game: a building, or failing that a unit in sight."""
    enemies, roles = turn.unshunned(turn.enemies), turn.catalogue.role
    is_held = ~turn.catalogue.is_wall[enemies["type"]] & (roles[enemies["type"]] != Role.FARM)
    buildings = enemies.compress((enemies["kind"] == Kind.BUILDING) & is_held)
    units = enemies.compress((enemies["kind"] == Kind.UNIT) & (enemies["tick"] == turn.tick))
    return nearest(buildings if len(buildings) else units, place)


def _stage(turn: Turn, wave: Wave, army: Things, goal: Place) -> None:
    numbers = turn.ai.fighting
    gathered = len(within(army, wave.goal or goal, crowd_tiles(turn, army)))
    is_met = int((army["foe"] != 0).sum()) * 100 > len(army) * (100 - numbers.gathered_percent)
    is_late = turn.seconds_since(wave.phase_tick) >= numbers.staging_s
    if is_met or is_late or gathered * 100 >= len(army) * numbers.gathered_percent:
        _enter(turn, wave, "assault")
        _press_on(turn, wave, army, goal)


def _is_stuck(army: Things) -> bool:
    return not army["foe"].any() and int((army["task"] == Task.IDLE).sum()) * 2 > len(army)


def _break_in(turn: Turn, wave: Wave, army: Things, target: Things) -> None:
    """The army has come as near as it can. Soldiers find a wall by themselves only if it is close."""
    walls = turn.unshunned(turn.enemies.compress(turn.catalogue.is_wall[turn.enemies["type"]]))
    if len(wall := nearest(walls, middle(army))):
        # If this one cannot be reached either, the next is tried.
        turn.shun(int(wall["id"][0]))
        turn.go("attack_move", army, place_of(wall[0]))
        turn.work("attack", army, int(wall["id"][0]))
    elif len(target):
        turn.shun(int(target["id"][0]))
    else:
        _search(turn, army)
    _enter(turn, wave, "assault")


def _press_on(turn: Turn, wave: Wave, army: Things, goal: Place) -> None:
    is_new = wave.goal is None or distance(goal, wave.goal) > turn.ai.fighting.crowd_tiles
    wave.goal = goal
    army = army.compress(~among(army["id"], _besiege(turn, army)["id"]))
    is_free = (army["foe"] == 0) & (is_new | (army["task"] == Task.IDLE))
    turn.go("attack_move", army.compress(is_free), goal)


def _besiege(turn: Turn, army: Things) -> Things:
    """Siege joins on one piece of the wall that holds the army up, or else on the nearest tower. Returns who does."""
    siege = army.compress(turn.catalogue.is_siege[army["type"]])
    if not len(siege):
        return siege
    seen = turn.enemies.compress(turn.enemies["tick"] == turn.tick)
    walls = seen.compress(turn.catalogue.is_wall[seen["type"]] & among(seen["id"], army["foe"]))
    towers = nearest(
        within(turn.of_role(seen, Role.TOWER), middle(siege), turn.ai.fighting.battle_tiles), middle(siege)
    )
    targets = walls.take(walls["hp"].argsort(kind="stable")) if len(walls) else towers
    if not len(targets):
        return siege[:0]
    turn.work("attack", siege.compress(siege["target"] != targets["id"][0]), int(targets["id"][0]))
    return siege


def _search(turn: Turn, army: Things) -> None:
    """Nothing of the enemy is known, and yet it is not beaten."""
    idle = army.compress((army["task"] == Task.IDLE) & (army["foe"] == 0))
    party_size = -(-len(army) // turn.ai.fighting.search_parties)
    while len(idle):
        party = nearest(idle, place_of(idle[0]), party_size)
        if place := stalest_place(turn, place_of(party[0]), safe=False):
            turn.go("attack_move", party, place)
        idle = idle.compress(~among(idle["id"], party["id"]))
