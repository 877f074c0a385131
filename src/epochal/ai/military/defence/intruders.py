"""Removes what an enemy builds in its town: the builders, their foundations, towers and walls."""

import numpy as np

from epochal.ai.catalogue import MILLISECONDS, SHOOTER_RANGE_TILES
from epochal.ai.geometry import (
    Position,
    Records,
    distances,
    distances_to_nearest,
    marked_tiles,
    middle,
    nearest,
    position_of,
    window,
    within,
)
from epochal.ai.ground import SITES
from epochal.ai.military.battle.contact import covering
from epochal.ai.military.battle.sieges import bombard, outranging
from epochal.ai.military.defence.raids import fight_as_militia
from epochal.ai.sightings import TOWER_CREW
from epochal.ai.turn import TOWER_MARGIN_TILES, Turn, is_in, joined, without
from epochal.sim.kernel.constants import TICKS_PER_S, TILE
from epochal.sim.kernel.enums import EntityKind
from epochal.sim.kernel.traits import are_in, set_of

CITIZENS_PER_BUILDER = 2
CREW_MIN = 3
SURE_RATIO = 2
KILL_MS = 1500
"""What each builder adds to the time that citizens need, as the work slows with each death."""


def intruding(turn: Turn, records: Records) -> Records:
    """The records that are in its town, and nearer to that than to any of the enemy's."""
    towns = within(turn.towns, turn.home, turn.ai.fighting.town_tiles)
    if not (len(records) and len(towns)):
        return records[:0]
    gaps = distances_to_nearest(records, towns)
    is_inside = gaps <= turn.ai.fighting.town_tiles
    if is_inside.any() and len(theirs := turn.of(turn.enemies, turn.catalogue.advances)):
        is_inside &= gaps < distances_to_nearest(records, theirs)
    return records.compress(is_inside)


def clear_town(turn: Turn, reserve: Records) -> Records:
    """Attack the intruders that it can. Returns the soldiers who were not needed."""
    catalogue, enemies = turn.catalogue, turn.enemies
    is_builder = catalogue.is_citizen[enemies["type"]] & (
        turn.tick - enemies["tick"] <= turn.ai.fighting.orders_s * TICKS_PER_S
    )
    found = intruding(
        turn, turn.without_ignored(enemies.compress(is_builder | (enemies["kind"] == EntityKind.BUILDING.value)))
    )
    if not len(found):
        return reserve
    turn.notes.provoked = True
    towers = turn.enemy_towers.compress(is_in(turn.enemy_towers["id"], found["id"]))
    if len(towers) and _pull_down(turn, reserve, towers):
        return reserve[:0]
    if not len(soft := turn.safe(without(found, towers))):
        return reserve
    builders, buildings = turn.of(soft, catalogue.is_citizen), turn.of(soft, ~catalogue.is_citizen)
    front, wanted = position_of(nearest(soft, turn.home)[0]), max(CITIZENS_PER_BUILDER * len(builders) + 1, CREW_MIN)
    turn.notes.has_met_builders |= len(builders) > 0
    soldiers = nearest(turn.of(reserve, catalogue.is_soldier), front, wanted if len(builders) else len(reserve))
    if len(builders):
        turn.direct("attack_move", soldiers, position_of(nearest(builders, front)[0]))
    elif len(urgent := buildings if _is_shut_in(turn) else turn.of(buildings, ~catalogue.is_wall)):
        _attack_weakest(turn, soldiers, urgent)
    else:
        soldiers = soldiers[:0]
    if len(soldiers) * CITIZENS_PER_BUILDER < wanted:
        _use_militia(turn, builders, buildings, wanted)
    return without(reserve, soldiers)


def _use_militia(turn: Turn, builders: Records, buildings: Records, wanted: int) -> None:
    """Citizens leave their work only to stop a tower, to meet those who come close, or to break out of a wall."""
    catalogue, able = turn.catalogue, turn.citizens.compress(~is_in(turn.citizens["id"], turn.taken))
    if len(able) <= len(builders):
        return
    towers = turn.of(buildings, catalogue.is_tower)
    # Another tower may already stand in the fog behind the builders, and one shot kills several citizens in a crowd.
    is_left_to_towers = len(turn.own_towers) > 1 and not catalogue.is_wall[buildings["type"]].any()
    if is_left_to_towers or any(_is_too_late(turn, tower, builders, able) for tower in towers):
        return
    if len(builders):
        is_close = distances_to_nearest(builders, able) <= turn.ai.fighting.crowd_tiles
        is_close |= len(builders) >= CREW_MIN and distances(builders, turn.home) <= turn.ai.fighting.danger_tiles
        is_close |= len(towers) > 0 and distances_to_nearest(builders, towers) <= 2
        builders = builders.compress(is_close)
    if len(builders):
        front = position_of(nearest(builders, turn.home)[0])
        fight_as_militia(turn, turn.take(nearest(able, front, wanted)), builders, front)
    elif len(walls := turn.of(buildings, catalogue.is_wall)) and _is_shut_in(turn):
        weakest = walls.compress(walls["hp"] == walls["hp"].min())
        _attack_weakest(turn, turn.take(nearest(able, position_of(weakest[0]), len(able) // 2)), weakest)


def _is_too_late(turn: Turn, tower: Records, builders: Records, citizens: Records) -> bool:
    """Whether the tower would be finished before citizens had walked there and killed its builders."""
    catalogue, position = turn.catalogue, position_of(tower)
    # Some of its builders may be out of sight.
    crew = max(len(within(builders, position, 2)), TOWER_CREW)
    left_ms = catalogue.building_left_ms(tower) // crew
    step = int(catalogue.stats["speed"][citizens["type"][0]]) * TICKS_PER_S
    tiles = int(distances(nearest(citizens, position, crew), position).max()) - SHOOTER_RANGE_TILES
    return left_ms < MILLISECONDS * tiles * TILE // max(step, 1) + crew * KILL_MS


def _pull_down(turn: Turn, reserve: Records, towers: Records) -> bool:
    """Out-range the nearest tower, or storm it with soldiers and citizens. Returns whether it does either."""
    target = nearest(towers, turn.home)
    position = position_of(target[0])
    guards = covering(turn, turn.enemy_towers, [position], 1)
    if len(gunners := outranging(turn, reserve, guards)):
        bombard(turn, reserve, gunners, towers)
        return True
    foes = joined(guards, within(turn.threats, position, turn.ai.fighting.danger_tiles))
    citizens = within(turn.citizens, position, 2 * turn.ai.fighting.town_tiles)
    is_begun = bool(is_in(np.concatenate([reserve["target"], citizens["target"]]), target["id"]).any())
    # A storm costs more than the tower did, so it waits for a sure one unless the tower does it great harm.
    settings = turn.ai.fighting
    is_pressing = len(covering(turn, target, [turn.home, *_denied_sites(turn)], TOWER_MARGIN_TILES - 1)) > 0
    if is_pressing:
        attempts = [(citizens[:0], settings.tower_odds_percent), (citizens, settings.militia_odds_percent)]
    else:
        attempts = [(citizens[:0], settings.tower_odds_percent * SURE_RATIO)]
    for helpers, needed in attempts:
        if turn.odds_percent(joined(reserve, helpers), foes) >= (100 if is_begun else needed):
            _attack_weakest(turn, reserve, target)
            _attack_weakest(turn, turn.take(helpers), target)
            return True
    return False


def _denied_sites(turn: Turn) -> list[Position]:
    """The forage and the mines in its town of the resources that it has nowhere to gather."""
    area = window(turn.home, turn.ai.fighting.town_tiles)
    kinds = [kind for job, kind in SITES.items() if turn.catalogue.resource_of_job[job] in turn.notes.missing]
    return list(marked_tiles(are_in(turn.memory.ground[area], set_of(*kinds)), area).tolist())


def _attack_weakest(turn: Turn, units: Records, targets: Records) -> None:
    """Keep to a target that has been begun. One that cannot be attacked is ignored from then on."""
    if not len(units):
        return
    begun = targets.compress(is_in(targets["id"], units["target"]))
    choices = begun if len(begun) else nearest(targets, middle(units), CREW_MIN)
    target = int(choices["id"][choices["hp"].argmin()])
    if (
        len(others := units.compress(units["target"] != target))
        and not turn.work("attack", others, target)
        and not len(begun)
    ):
        turn.ignore(target)


def _is_shut_in(turn: Turn) -> bool:
    """Whether its citizens cannot walk out of the town, or back to its middle."""
    x, y = turn.home
    reach, tiles = turn.memory.reach, turn.ai.fighting.town_tiles
    return not reach[window((x, y), 2)].any() or int(reach.sum()) == int(reach[window((x, y), tiles)].sum())
