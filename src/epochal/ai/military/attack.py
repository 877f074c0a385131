"""Attack waves. A wave marches, waits near its goal for stragglers, and assaults until it wins or retreats."""

from typing import Literal

import numpy as np

from epochal.ai.geometry import Position, Records, distance, distances, middle, nearest, position_of, within
from epochal.ai.memory import AttackWave
from epochal.ai.military.staging import crowd_tiles
from epochal.ai.scouting import likely_starts, stalest_position
from epochal.ai.turn import Turn, ids, is_in
from epochal.sim.kernel.enums import EntityKind, EntityRole, Task


def update_waves(turn: Turn) -> None:
    turn.notes.waves = [wave for wave in turn.notes.waves if _update_wave(turn, wave)]


def recall_waves(turn: Turn) -> None:
    """Return the waves that have not reached the enemy yet to the reserve."""
    turn.notes.waves = [wave for wave in turn.notes.waves if wave.phase == "assault"]


def _update_wave(turn: Turn, wave: AttackWave) -> bool:
    """Update one wave. Returns False when it is over, which puts its survivors back in the reserve."""
    army = turn.soldiers.compress(is_in(turn.soldiers["id"], wave.units))
    wave.units = ids(army)
    if not len(army) or not turn.view.has_enemies:
        return False
    if wave.phase == "retreat":
        return int((army["task"] == Task.MOVE).sum()) * 2 > len(army)
    if _is_losing(turn, army):
        turn.notes.retreats += 1
        _set_phase(turn, wave, "retreat")
        return turn.go("move", army, turn.home)
    if turn.seconds_since(wave.ordered_tick) >= turn.ai.fighting.orders_s or wave.goal is None:
        wave.ordered_tick = turn.tick
        _give_orders(turn, wave, army)
    return True


def _set_phase(turn: Turn, wave: AttackWave, phase: Literal["march", "stage", "assault", "retreat"]) -> None:
    wave.phase, wave.phase_tick = phase, turn.tick


def _is_losing(turn: Turn, army: Records) -> bool:
    fighting = army.compress(army["foe"] != 0)
    if not len(fighting) or not len(turn.citizens):
        return False
    front, tiles = middle(fighting), turn.ai.fighting.battle_tiles
    foes, friends = within(turn.threats, front, tiles), within(turn.soldiers, front, tiles)
    # At home there is nowhere to run to.
    if not len(foes) or distance(front, turn.home) <= tiles:
        return False
    ours = np.concatenate([army, friends.compress(~is_in(friends["id"], army["id"]))])
    return turn.odds_percent(ours, foes) < turn.level.retreat_odds_percent


def _give_orders(turn: Turn, wave: AttackWave, army: Records) -> None:
    target = _target(turn, middle(army))
    goal = position_of(target[0]) if len(target) else next(iter(likely_starts(turn)), None)
    if goal is None:
        _set_phase(turn, wave, "assault")
        wave.goal = middle(army)
        _search(turn, army)
    elif wave.phase == "stage":
        _stage(turn, wave, army, goal)
    elif wave.phase == "march" and distances(army, goal).min() <= turn.ai.fighting.staging_tiles:
        _set_phase(turn, wave, "stage")
        wave.goal = position_of(nearest(army, goal)[0])
        turn.go("attack_move", army.compress(army["foe"] == 0), wave.goal)
    elif goal == wave.goal and _is_stuck(army):
        _break_in(turn, wave, army, target)
    else:
        _advance(turn, wave, army, goal)


def _target(turn: Turn, position: Position) -> Records:
    """The nearest entity that keeps an enemy in the game: a building, or else a unit in sight."""
    enemies, roles = turn.without_ignored(turn.enemies), turn.catalogue.role
    counts_for_victory = ~turn.catalogue.is_wall[enemies["type"]] & (roles[enemies["type"]] != EntityRole.FARM)
    buildings = enemies.compress((enemies["kind"] == EntityKind.BUILDING) & counts_for_victory)
    units = enemies.compress((enemies["kind"] == EntityKind.UNIT) & (enemies["tick"] == turn.tick))
    return nearest(buildings if len(buildings) else units, position)


def _stage(turn: Turn, wave: AttackWave, army: Records, goal: Position) -> None:
    settings = turn.ai.fighting
    gathered = len(within(army, wave.goal or goal, crowd_tiles(turn, army)))
    is_engaged = int((army["foe"] != 0).sum()) * 100 > len(army) * (100 - settings.gathered_percent)
    is_late = turn.seconds_since(wave.phase_tick) >= settings.staging_s
    if is_engaged or is_late or gathered * 100 >= len(army) * settings.gathered_percent:
        _set_phase(turn, wave, "assault")
        _advance(turn, wave, army, goal)


def _is_stuck(army: Records) -> bool:
    return not army["foe"].any() and int((army["task"] == Task.IDLE).sum()) * 2 > len(army)


def _break_in(turn: Turn, wave: AttackWave, army: Records, target: Records) -> None:
    """Make an army that can get no nearer attack a wall. Soldiers find a wall by themselves only if it is close."""
    walls = turn.without_ignored(turn.enemies.compress(turn.catalogue.is_wall[turn.enemies["type"]]))
    if len(wall := nearest(walls, middle(army))):
        # If this one cannot be reached either, the next is tried.
        turn.ignore(int(wall["id"][0]))
        turn.go("attack_move", army, position_of(wall[0]))
        turn.work("attack", army, int(wall["id"][0]))
    elif len(target):
        turn.ignore(int(target["id"][0]))
    else:
        _search(turn, army)
    _set_phase(turn, wave, "assault")


def _advance(turn: Turn, wave: AttackWave, army: Records, goal: Position) -> None:
    is_new = wave.goal is None or distance(goal, wave.goal) > turn.ai.fighting.crowd_tiles
    wave.goal = goal
    army = army.compress(~is_in(army["id"], _besiege(turn, army)["id"]))
    is_free = (army["foe"] == 0) & (is_new | (army["task"] == Task.IDLE))
    turn.go("attack_move", army.compress(is_free), goal)


def _besiege(turn: Turn, army: Records) -> Records:
    """Focus siege units on one piece of the wall that blocks the army, or else on the nearest tower.

    Returns those units.
    """
    siege = army.compress(turn.catalogue.is_siege[army["type"]])
    if not len(siege):
        return siege
    seen = turn.enemies.compress(turn.enemies["tick"] == turn.tick)
    walls = seen.compress(turn.catalogue.is_wall[seen["type"]] & is_in(seen["id"], army["foe"]))
    towers = nearest(
        within(turn.of_role(seen, EntityRole.TOWER), middle(siege), turn.ai.fighting.battle_tiles), middle(siege)
    )
    targets = walls.take(walls["hp"].argsort(kind="stable")) if len(walls) else towers
    if not len(targets):
        return siege[:0]
    turn.work("attack", siege.compress(siege["target"] != targets["id"][0]), int(targets["id"][0]))
    return siege


def _search(turn: Turn, army: Records) -> None:
    """Split the army into search parties, when an enemy is undefeated but none of its entities is known."""
    idle = army.compress((army["task"] == Task.IDLE) & (army["foe"] == 0))
    party_size = -(-len(army) // turn.ai.fighting.search_parties)
    while len(idle):
        party = nearest(idle, position_of(idle[0]), party_size)
        if position := stalest_position(turn, position_of(party[0]), safe=False):
            turn.go("attack_move", party, position)
        idle = idle.compress(~is_in(idle["id"], party["id"]))
