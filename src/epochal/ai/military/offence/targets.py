"""Chooses what an army attacks: the nearest thing worth destroying that it can get to past the enemy's towers."""

import numpy as np

from epochal.ai.geometry import (
    Position,
    Records,
    distances,
    marked_tiles,
    middle,
    nearest,
    on_map,
    points_between,
    position_of,
    squared_gaps,
    towards,
    window,
    within,
)
from epochal.ai.ground import HOPEFUL_GROUND
from epochal.ai.military.battle.sieges import outranging
from epochal.ai.scouting import enemy_direction, stalest_position
from epochal.ai.turn import LINE_SAMPLES, TOWER_MARGIN_TILES, Turn, joined
from epochal.sim.kernel.constants import MAP_TILES_MAX, TICKS_PER_S
from epochal.sim.kernel.enums import EntityKind, EntityRole
from epochal.sim.kernel.traits import are_in

CANDIDATES_MAX = 40
TOWERS_MAX = 40
CITIZEN_SEEN_S = 60
"""After this long, a citizen is no longer where it was seen."""
BONUS_TILES = {EntityRole.CITIZEN: 8, EntityRole.TOWN: 5, EntityRole.WONDER: 30, EntityRole.FARM: -10}
"""How much farther an army goes for a target with each role."""


def known_targets(turn: Turn) -> Records:
    """The enemy's buildings but walls, and the citizens that it has just seen. With neither, the units in sight."""
    enemies, catalogue = turn.without_ignored(turn.enemies), turn.catalogue
    citizens = turn.of(enemies, catalogue.is_citizen)
    citizens = citizens.compress(turn.tick - citizens["tick"] <= CITIZEN_SEEN_S * TICKS_PER_S)
    citizens = citizens.compress((citizens["tick"] == turn.tick) | ~turn.view.sees(citizens["x"], citizens["y"]))
    buildings = enemies.compress((enemies["kind"] == EntityKind.BUILDING.value) & ~catalogue.is_wall[enemies["type"]])
    if len(buildings) or len(citizens):
        return joined(buildings, citizens)
    return turn.of(turn.without_ignored(turn.recent_enemies), ~catalogue.is_plane & ~catalogue.is_ship)


def best_target(turn: Turn, army: Records, targets: Records, *, is_raid: bool) -> Records:
    """The best of the targets, or none if towers that the army cannot face guard them all."""
    catalogue, centre = turn.catalogue, middle(army)
    bonus = np.zeros(len(EntityRole), np.int64)
    bonus[list(BONUS_TILES)] = list(BONUS_TILES.values())
    bonus[EntityRole.CITIZEN] *= 1 + 2 * is_raid
    bonus[EntityRole.WONDER] *= 1 + MAP_TILES_MAX * any(
        turn.view.enemies >> each & 1 for each in turn.view.counting_down
    )
    # Far from any target, the enemy that its side has agreed on comes first.
    detour = np.minimum(distances(targets, enemy_direction(turn)), distances(targets, centre)) // 2
    costs = distances(targets, centre) + detour - bonus[catalogue.role[targets["type"]]]
    targets = targets.take(np.argsort(costs, kind="stable")[:CANDIDATES_MAX])
    return within_means(turn, army, targets)[:1]


def within_means(turn: Turn, army: Records, positions: Records) -> Records:
    """The positions to which the army can walk straight, as it can face the towers on the way."""
    catalogue, centre = turn.catalogue, middle(army)
    if not (len(turn.enemy_towers) and len(positions)):
        return positions
    towers = nearest(turn.enemy_towers, centre, TOWERS_MAX)
    if is_worth_bombarding(turn, outranging(turn, army, towers), towers):
        return positions
    reach = catalogue.range_tiles[towers["type"]] + TOWER_MARGIN_TILES + 1
    points = points_between(centre, positions, LINE_SAMPLES)
    is_covered = (squared_gaps(points.ravel(), towers) <= reach**2).reshape(*points.shape, -1).any(axis=0)
    guard = is_covered @ catalogue.strengths(towers, army)
    return positions.compress(guard * turn.ai.fighting.tower_odds_percent <= 100 * catalogue.strength(army, towers))


def is_worth_bombarding(turn: Turn, gunners: Records, towers: Records) -> bool:
    """Whether the gunners would bring a tower down before an army's patience runs out."""
    damage = int(turn.catalogue.damage_per_s[gunners["type"], towers["type"][0]].sum())
    return damage * turn.ai.fighting.staging_s * 4 >= int(towers["hp"].max())


def outskirts(turn: Turn, army: Records) -> Position | None:
    """A place round the enemy's town where gatherers may be, and that the army can get to."""
    centre, tiles = middle(army), turn.ai.fighting.town_tiles * 3 // 2

    def allowed(cells: Records) -> Records:
        return within_means(
            turn, army, nearest(within(cells, enemy_direction(turn), tiles), centre, 2 * CANDIDATES_MAX)
        )

    return stalest_position(turn, centre, allowed)


def side_approach(turn: Turn, draw: int) -> Position | None:
    """A position beside the enemy's town, to the left or the right as seen from home."""
    (x, y), (home_x, home_y) = enemy_direction(turn), turn.home
    side = 2 * turn.view.random_below(2, draw) - 1
    ahead = towards((x, y), turn.home, turn.ai.fighting.danger_tiles)
    ideal = on_map(
        towards(ahead, (x + side * (home_y - y), y + side * (x - home_x)), turn.ai.fighting.staging_tiles),
        turn.view.size,
    )
    area = window(ideal, turn.ai.fighting.danger_tiles)
    tiles = turn.beyond_towers(marked_tiles(are_in(turn.memory.ground[area], HOPEFUL_GROUND), area))
    return position_of(nearest(tiles, ideal)[0]) if len(tiles) and not turn.notes.is_cut_off else None
