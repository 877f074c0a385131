"""Soldiers at home: where they gather, and when there are enough to attack."""

from math import isqrt

from epochal.ai.geometry import Place, Things, at, distances, place_of, spots, towards, window
from epochal.ai.memory import Wave
from epochal.ai.military.recruiting import Recruiter, opposition, revenge_soldiers
from epochal.ai.perception import Ground
from epochal.ai.scouting import enemy_direction
from epochal.ai.turn import Turn, among, ids
from epochal.sim.kernel.enums import Task
from epochal.sim.maps.grids import patches

DOORSTEP_TILES = 2
"""From the middle of a capital to the ground round it."""


def reserve_of(turn: Turn) -> Things:
    """The soldiers who are in no wave."""
    away = [unit for wave in turn.notes.waves for unit in wave.units]
    return turn.soldiers.compress(~among(turn.soldiers["id"], away))


def crowd_tiles(turn: Turn, soldiers: Things) -> int:
    """The radius that they fill when gathered."""
    return turn.ai.fighting.crowd_tiles + isqrt(len(soldiers)) * 2 // 3


def muster(turn: Turn, reserve: Things) -> Things:
    """Calls the stragglers in, and returns those who are there."""
    place = _muster_place(turn, reserve)
    is_there = distances(reserve, place) <= crowd_tiles(turn, reserve)
    turn.go("attack_move", reserve.compress(~is_there & (reserve["task"] == Task.IDLE) & (reserve["foe"] == 0)), place)
    return reserve.compress(is_there)


def launch(turn: Turn, gathered: Things, recruiter: Recruiter) -> None:
    notes, numbers = turn.notes, turn.ai.fighting
    if not (len(gathered) and _is_ready(turn, gathered, recruiter)):
        return
    notes.attacks, notes.attack_tick = notes.attacks + 1, turn.tick
    attacking = [wave for wave in notes.waves if wave.phase != "retreat"]
    if len(attacking) < numbers.waves_max:
        notes.waves.append(Wave(units=ids(gathered), phase_tick=turn.tick))
    else:
        attacking[-1].units += ids(gathered)


def _is_ready(turn: Turn, army: Things, recruiter: Recruiter) -> bool:
    level, notes, numbers, limit = turn.level, turn.notes, turn.ai.fighting, turn.view.population_limit
    is_full = limit is not None and turn.view.population * 100 >= limit * numbers.full_percent
    is_all = len(army) * 100 >= len(turn.soldiers) * numbers.gathered_percent
    # With no citizens, the army will never be larger.
    if (is_full or not len(turn.citizens)) and is_all:
        return True
    fewest = max(revenge_soldiers(turn) or level.wave_soldiers, recruiter.workshops() * numbers.wave_per_workshop)
    # Where soldiers are dear, the usual number may take hours to pay for.
    is_overdue = turn.seconds_since(notes.attack_tick) >= level.first_attack_s + numbers.patience_s
    if len(army) * 100 * (1 + is_overdue) < fewest * (100 + notes.retreats * numbers.wave_growth_percent):
        return False
    is_time = notes.provoked or turn.seconds_since(0) >= level.first_attack_s or fewest > level.wave_soldiers
    if not is_time or turn.odds_percent(turn.soldiers, opposition(turn)) < level.attack_odds_percent:
        return False
    has_siege = int(turn.catalogue.is_siege[army["type"]].sum()) >= turn.ai.recruiting.wall_siege_units
    return has_siege or not (recruiter.knows_walls and recruiter.can_besiege) or _may_walk_to_enemy(turn)


def _may_walk_to_enemy(turn: Turn) -> bool:
    """Whether what it has seen leaves a way to the nearest capital."""
    labels = patches(turn.memory.ground <= Ground.GATE.value)
    ours, theirs = (set(labels[window(each, DOORSTEP_TILES)].flat) for each in (turn.home, enemy_direction(turn)))
    return bool(ours & theirs - {0})


def _muster_place(turn: Turn, reserve: Things) -> Place:
    """On the enemy's side of the town, and behind the wall while they fit there."""
    numbers, memory = turn.ai.fighting, turn.memory
    tiles = numbers.muster_tiles + crowd_tiles(turn, reserve) - numbers.crowd_tiles
    ideal = towards(turn.home, enemy_direction(turn), tiles)
    area = window(ideal, tiles)
    places = spots(memory.reach[area], area)
    inside = places.compress(at(memory.inside, places))
    places = inside if len(inside) > len(reserve) else places
    return place_of(places[distances(places, ideal).argmin()]) if len(places) else turn.home
