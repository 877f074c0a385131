"""The reserve: where soldiers gather at home, and when there are enough of them to raid, attack or reinforce."""

import numpy as np

from epochal.ai.construction import producer_count
from epochal.ai.economy.resource_sites import gatherers
from epochal.ai.geometry import (
    Position,
    Records,
    distance,
    distances,
    distances_to_nearest,
    goals_of,
    marked_tiles,
    nearest,
    position_of,
    towards,
    values_at,
    window,
    within,
)
from epochal.ai.ground import HOPEFUL_GROUND
from epochal.ai.memory import AttackWave
from epochal.ai.military.army.enemy_army import estimated_odds, opposition
from epochal.ai.military.army.unit_choice import best_siege
from epochal.ai.military.offence.landings import free_ferries
from epochal.ai.military.offence.targets import side_approach
from epochal.ai.scouting import enemy_direction
from epochal.ai.turn import Turn, crowd_tiles, ids, in_cells, is_in, joined, without
from epochal.sim.kernel.constants import TILE
from epochal.sim.kernel.enums import EntityKind, Task
from epochal.sim.kernel.traits import are_in
from epochal.sim.maps.grids import dilated, label_components

ALLIED_ATTACKERS_MIN = 4
SPARE_RATIO = 3
PATROL_SOLDIERS_MIN = 3
"""With no more than this many, it sends a patrol only if that is likely to come back."""
RETREATS_COUNTED = 10
SOLDIERS_PER_RAIDER = 7
MUSTER_CHOICES = 100
SIEGELESS_RATIO = 4
"""An army this many times the least size breaks a wall by itself."""
CAPITAL_RADIUS_TILES = 2
"""The distance from the middle of a capital to the ground round it."""


def muster(turn: Turn, reserve: Records) -> Records:
    """Call idle and strayed soldiers to the gathering point. Returns those who are there."""
    position = muster_position(turn, reserve)
    is_there = distances(reserve, position) <= crowd_tiles(turn, reserve) + 1
    is_astray = (
        (values_at(turn.tower_cover, reserve) | is_in(reserve["foe"], turn.enemy_towers["id"]))
        if turn.has_cover
        else np.zeros(len(reserve), bool)
    )
    is_astray |= (
        (reserve["foe"] != 0)
        & (distances(reserve, position) > 2 * turn.ai.fighting.town_tiles)
        & (reserve["attacker"] == 0)
    )
    turn.direct("move", reserve.compress(is_astray), position)
    is_called = ~is_there & ~is_astray & (reserve["foe"] == 0)
    is_called &= (reserve["task"] == Task.IDLE.value) | (
        distances(goals_of(reserve), position) > 2 * crowd_tiles(turn, reserve)
    )
    if is_called.any() and reserve["formation"].any():
        # Only a group that is ordered together spreads out.
        is_called |= is_there & (reserve["foe"] == 0)
    turn.go("attack_move", reserve.compress(is_called), position)
    return reserve.compress(is_there)


def launch_waves(turn: Turn, gathered: Records) -> None:
    notes, settings = turn.notes, turn.ai.fighting
    soldiers = turn.of(gathered, turn.catalogue.is_soldier)
    attacking = [wave for wave in notes.waves if wave.phase != "retreat"]
    if not len(soldiers) or len(attacking) >= settings.waves_max:
        return
    if notes.is_cut_off and not len(free_ferries(turn)):
        return
    odds = estimated_odds(turn, joined(turn.soldiers, _allied_attackers(turn)))
    away = sum(len(wave.units) for wave in attacking if wave.role != "raid")
    is_reinforcement = (
        away
        and len(soldiers) >= away * settings.reinforce_percent // 100
        and turn.catalogue.army_size(soldiers) >= turn.level.wave_soldiers // 2
    )
    if (is_reinforcement and turn.level.raid_soldiers and odds >= settings.engage_odds_percent) or _is_ready(
        turn, soldiers, odds
    ):
        notes.attacks, notes.attack_tick = notes.attacks + 1, turn.tick
        _attack(turn, gathered, is_divided=not away and odds >= settings.flank_odds_percent)
    elif not attacking and _may_raid(turn, soldiers, odds):
        notes.raids, notes.raid_tick = notes.raids + 1, turn.tick
        raiders = turn.of(soldiers, ~turn.catalogue.is_siege)
        raiders = raiders.take(
            np.argsort(-turn.catalogue.stats["speed"][raiders["type"]], kind="stable")[
                : max(turn.level.raid_soldiers, len(raiders) // SOLDIERS_PER_RAIDER)
            ]
        )
        notes.waves.append(
            AttackWave(units=ids(raiders), role="raid", phase_tick=turn.tick, via=side_approach(turn, notes.raids))
        )
    elif not attacking and len(patrol := _patrol(turn, soldiers, odds)):
        notes.patrol_tick = turn.tick
        notes.waves.append(AttackWave(units=ids(patrol), role="raid", phase_tick=turn.tick))


def _attack(turn: Turn, army: Records, *, is_divided: bool) -> None:
    """Send the army as one wave, as two from different sides, or as several abreast if it is very large."""
    notes, settings = turn.notes, turn.ai.fighting
    flankers = turn.of(army, turn.catalogue.is_soldier & ~turn.catalogue.is_siege)[
        : len(army) * settings.flank_percent // 100
    ]
    is_divided &= (
        turn.level.raid_soldiers > 0 and turn.level.wave_soldiers // 2 < len(flankers) <= settings.wave_soldiers_max
    )
    if is_divided and len(turn.citizens) and (via := side_approach(turn, -notes.attacks)):
        notes.waves.append(AttackWave(units=ids(flankers), role="flank", phase_tick=turn.tick, via=via))
        army = without(army, flankers)
    (x, y), (home_x, home_y) = enemy_direction(turn), turn.home
    abreast = army.take(np.argsort(army["x"] * (y - home_y) - army["y"] * (x - home_x), kind="stable"))
    count = max(min(-(-len(army) // settings.wave_soldiers_max), settings.waves_max), 1)
    notes.waves += [AttackWave(units=ids(part), phase_tick=turn.tick) for part in np.array_split(abreast, count)]


def _may_raid(turn: Turn, soldiers: Records, odds: int) -> bool:
    level, notes = turn.level, turn.notes
    is_time = turn.seconds_since(0) >= level.first_attack_s and (
        not notes.raids or turn.seconds_since(notes.raid_tick) >= turn.ai.fighting.raid_s
    )
    # A few who can be spared also find out whether the enemy has an army at all.
    if len(soldiers) >= SPARE_RATIO * level.raid_soldiers and not len(opposition(turn)):
        odds = level.attack_odds_percent
    is_enough = 0 < level.raid_soldiers < len(soldiers) and odds >= level.attack_odds_percent
    is_calm = not turn.was_raided_within(turn.ai.fighting.raid_s)
    return is_time and is_enough and is_calm and not notes.is_cut_off


def _patrol(turn: Turn, soldiers: Records, odds: int) -> Records:
    """The soldiers who go to see what the enemy trains, if it is time. Towers kill a scout before it sees anything."""
    notes, period_s = turn.notes, turn.level.patrol_s
    last_tick = max(notes.patrol_tick, notes.raid_tick, int(turn.enemy_soldiers["tick"].max(initial=0)))
    if not period_s or notes.is_cut_off or turn.seconds_since(last_tick) < period_s or not len(turn.citizens):
        return soldiers[:0]
    soldiers = turn.of(soldiers, ~turn.catalogue.is_siege)
    catalogue = turn.catalogue
    fast = turn.of(soldiers, catalogue.is_fast)
    tower_tiles = catalogue.tower_range_tiles
    sees_towers = catalogue.stats["sight"][fast["type"]] >= tower_tiles * TILE
    if (
        len(soldiers) > PATROL_SOLDIERS_MIN
        or odds >= turn.level.attack_odds_percent
        or (sees_towers.any() and not notes.enemy_types)
    ):
        # A slow one may not get away, so it needs another to tell what killed it.
        return fast[:1] if len(fast) else soldiers[: 2 * (len(soldiers) > PATROL_SOLDIERS_MIN and not notes.scouts)]
    return soldiers[:0]


def _is_ready(turn: Turn, army: Records, odds: int) -> bool:
    level, notes, settings, limit = turn.level, turn.notes, turn.ai.fighting, turn.view.population_limit
    is_full = limit is not None and turn.view.population * 100 >= limit * settings.full_percent
    is_late = any(turn.view.enemies >> each & 1 for each in turn.view.counting_down)
    # With no citizens the army will never be larger, and against a wonder there is no time.
    if not len(turn.citizens) or ((is_full or is_late) and len(army) >= level.wave_soldiers):
        return True
    is_owed = notes.provoked and not notes.attacks
    fewest = level.wave_soldiers * (settings.revenge_percent if is_owed or len(_allied_attackers(turn)) else 100) // 100
    fewest = max(fewest, producer_count(turn, notes.ranking) * settings.wave_per_workshop)
    # Where soldiers are expensive, the usual number may take hours to pay for.
    is_overdue = turn.seconds_since(notes.attack_tick) >= level.first_attack_s + settings.patience_s
    if turn.catalogue.army_size(army) * 100 * (1 + is_overdue) < fewest * (
        100 + min(notes.retreats, RETREATS_COUNTED) * settings.wave_growth_percent
    ):
        return False
    if len(army) < SIEGELESS_RATIO * fewest and _needs_siege(turn, army):
        return False
    is_time = notes.provoked or turn.seconds_since(0) >= level.first_attack_s or fewest > level.wave_soldiers
    return is_time and (odds >= level.attack_odds_percent or (is_overdue and odds >= level.retreat_odds_percent))


def _needs_siege(turn: Turn, army: Records) -> bool:
    """Whether a wall leaves no way to the enemy's town, and the army lacks the siege weapons that it could have."""
    catalogue = turn.catalogue
    has_siege = int(catalogue.is_siege[army["type"]].sum()) >= turn.ai.recruiting.wall_siege_units
    if has_siege or not catalogue.is_wall[turn.enemies["type"]].any() or not best_siege(turn):
        return False
    labels = label_components(are_in(turn.memory.ground, HOPEFUL_GROUND))
    ours, theirs = (set(labels[window(each, CAPITAL_RADIUS_TILES)].flat) for each in (turn.home, enemy_direction(turn)))
    return not ours & theirs - {0}


def _allied_attackers(turn: Turn) -> Records:
    """The soldiers of its allies who have left their towns, if they are enough to be an attack."""
    soldiers = turn.of(turn.allied, turn.catalogue.is_soldier)
    if not len(soldiers):
        return soldiers
    buildings = joined(turn.allied.compress(turn.allied["kind"] == EntityKind.BUILDING.value), turn.buildings)
    away = soldiers.compress(~in_cells(turn.cells_near(buildings, turn.ai.fighting.town_tiles), soldiers))
    return away if len(away) >= ALLIED_ATTACKERS_MIN else away[:0]


def muster_position(turn: Turn, reserve: Records) -> Position:
    """The gathering point: on the enemy's side of the town, and behind the wall while the soldiers fit there."""
    settings, memory = turn.ai.fighting, turn.memory
    tiles = settings.muster_tiles + (crowd_tiles(turn, reserve) - settings.crowd_tiles) * (
        1 + (len(reserve) > turn.level.formation_soldiers)
    )
    enemy, sites = enemy_direction(turn), goals_of(gatherers(turn, turn.citizens))
    if len(reserve) >= turn.opening.soldiers and len(
        near := within(sites, turn.home, settings.town_tiles - settings.crowd_tiles)
    ):
        # Once they can hold their own, they stand before the gatherers whom an attack would reach first.
        ahead_tiles = distance(turn.home, enemy) - int(distances(near, enemy).min())
        tiles = max(tiles, min(ahead_tiles + settings.crowd_tiles, settings.town_tiles - settings.crowd_tiles - 1))
    ideal = towards(turn.home, enemy, min(tiles, max(distance(turn.home, enemy) // 4, settings.muster_tiles)))
    area = window(ideal, max(tiles, settings.crowd_tiles, 2 * settings.town_tiles * turn.has_cover))
    is_open = (
        memory.reach[area] & ~dilated(turn.tower_cover[area], settings.crowd_tiles)
        if turn.has_cover
        else memory.reach[area]
    )
    positions = marked_tiles(is_open, area)
    inside = positions.compress(values_at(memory.inside, positions))
    positions = inside if len(inside) > len(reserve) else positions
    positions = nearest(positions, ideal, MUSTER_CHOICES)
    if not (len(positions) and len(sites)):
        return position_of(positions[0]) if len(positions) else turn.home
    # Shots at the soldiers would hit gatherers beside them.
    crowding = (settings.crowd_tiles - distances_to_nearest(positions, sites)).clip(0)
    return position_of(positions[(distances(positions, ideal) + 2 * crowding).argmin()])
