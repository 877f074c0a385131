"""Soldiers at home: where they gather, and when there are enough to attack."""

from math import isqrt

from epochal.ai.memory import Wave
from epochal.ai.places import Place, Things, at, distances, place_of, spots, towards, window
from epochal.ai.recruiting import Recruiter, opposition, revenge_soldiers
from epochal.ai.scouting import enemy_direction
from epochal.ai.turn import Turn, among, ids
from epochal.sim.kernel.codes import Task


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
    notes.attacks += 1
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
    if len(army) * 100 < fewest * (100 + notes.retreats * numbers.wave_growth_percent):
        return False
    siege = int(turn.catalogue.is_siege[army["type"]].sum())
    if recruiter.knows_walls and recruiter.can_besiege and siege < turn.ai.recruiting.wall_siege_units:
        return False
    is_time = notes.provoked or turn.seconds_since(0) >= level.first_attack_s or fewest > level.wave_soldiers
    return is_time and turn.odds_percent(turn.soldiers, opposition(turn)) >= level.attack_odds_percent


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
