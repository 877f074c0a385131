"""The reserve: where soldiers gather at home, and when there are enough of them to attack."""

from math import isqrt

from epochal.ai.geometry import Position, Records, distances, marked_tiles, position_of, towards, values_at, window
from epochal.ai.memory import AttackWave
from epochal.ai.military.recruiting import Recruiter, opposition, revenge_soldiers
from epochal.ai.perception import HOPEFUL_GROUND
from epochal.ai.scouting import enemy_direction
from epochal.ai.turn import Turn, ids, is_in
from epochal.sim.kernel.enums import Task
from epochal.sim.kernel.traits import are_in
from epochal.sim.maps.grids import label_components

CAPITAL_RADIUS_TILES = 2
"""The distance from the middle of a capital to the ground round it."""


def reserve_of(turn: Turn) -> Records:
    """The soldiers who are in no wave."""
    away = [unit for wave in turn.notes.waves for unit in wave.units]
    return turn.soldiers.compress(~is_in(turn.soldiers["id"], away))


def crowd_tiles(turn: Turn, soldiers: Records) -> int:
    """The radius that they fill when gathered."""
    return turn.ai.fighting.crowd_tiles + isqrt(len(soldiers)) * 2 // 3


def muster(turn: Turn, reserve: Records) -> Records:
    """Call idle soldiers to the gathering point, and return those who are there."""
    position = _muster_position(turn, reserve)
    is_there = distances(reserve, position) <= crowd_tiles(turn, reserve)
    turn.go(
        "attack_move", reserve.compress(~is_there & (reserve["task"] == Task.IDLE) & (reserve["foe"] == 0)), position
    )
    return reserve.compress(is_there)


def launch_wave(turn: Turn, gathered: Records, recruiter: Recruiter) -> None:
    notes, settings = turn.notes, turn.ai.fighting
    if not (len(gathered) and _is_ready(turn, gathered, recruiter)):
        return
    notes.attacks, notes.attack_tick = notes.attacks + 1, turn.tick
    attacking = [wave for wave in notes.waves if wave.phase != "retreat"]
    if len(attacking) < settings.waves_max:
        notes.waves.append(AttackWave(units=ids(gathered), phase_tick=turn.tick))
    else:
        attacking[-1].units += ids(gathered)


def _is_ready(turn: Turn, army: Records, recruiter: Recruiter) -> bool:
    level, notes, settings, limit = turn.level, turn.notes, turn.ai.fighting, turn.view.population_limit
    is_full = limit is not None and turn.view.population * 100 >= limit * settings.full_percent
    is_all = len(army) * 100 >= len(turn.soldiers) * settings.gathered_percent
    # With no citizens, the army will never be larger.
    if (is_full or not len(turn.citizens)) and is_all:
        return True
    fewest = max(
        revenge_soldiers(turn) or level.wave_soldiers, recruiter.military_building_count() * settings.wave_per_workshop
    )
    # Where soldiers are expensive, the usual number may take hours to pay for.
    is_overdue = turn.seconds_since(notes.attack_tick) >= level.first_attack_s + settings.patience_s
    if len(army) * 100 * (1 + is_overdue) < fewest * (100 + notes.retreats * settings.wave_growth_percent):
        return False
    is_time = notes.provoked or turn.seconds_since(0) >= level.first_attack_s or fewest > level.wave_soldiers
    if not is_time or turn.odds_percent(turn.soldiers, opposition(turn)) < level.attack_odds_percent:
        return False
    has_siege = int(turn.catalogue.is_siege[army["type"]].sum()) >= turn.ai.recruiting.wall_siege_units
    return has_siege or not (recruiter.knows_walls and recruiter.can_besiege) or _may_walk_to_enemy(turn)


def _may_walk_to_enemy(turn: Turn) -> bool:
    """Whether the ground that it has seen leaves a path to the nearest enemy capital."""
    labels = label_components(are_in(turn.memory.ground, HOPEFUL_GROUND))
    ours, theirs = (set(labels[window(each, CAPITAL_RADIUS_TILES)].flat) for each in (turn.home, enemy_direction(turn)))
    return bool(ours & theirs - {0})


def _muster_position(turn: Turn, reserve: Records) -> Position:
    """The gathering point: on the enemy's side of the town, and behind the wall while the soldiers fit there."""
    settings, memory = turn.ai.fighting, turn.memory
    tiles = settings.muster_tiles + crowd_tiles(turn, reserve) - settings.crowd_tiles
    ideal = towards(turn.home, enemy_direction(turn), tiles)
    area = window(ideal, tiles)
    positions = marked_tiles(memory.reach[area], area)
    inside = positions.compress(values_at(memory.inside, positions))
    positions = inside if len(inside) > len(reserve) else positions
    return position_of(positions[distances(positions, ideal).argmin()]) if len(positions) else turn.home
