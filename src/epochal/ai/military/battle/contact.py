"""A battle: where an army has met the enemy, and who is in it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from epochal.ai.geometry import (
    Position,
    Records,
    as_records,
    distances_to_nearest,
    position_of,
    sample,
    squared_gaps,
    within,
)
from epochal.ai.turn import TOWER_MARGIN_TILES, Turn, crowd_tiles, joined, without
from epochal.sim.kernel.constants import INT32_MAX
from epochal.sim.kernel.enums import EntityRole
from epochal.sim.kernel.records import Integers

UNITS_SAMPLED = 48
HARMLESS_S = 120
"""An enemy who needs longer than this to kill one soldier is no danger to an army."""


@dataclass(frozen=True)
class Battle:
    """The enemies that an army has met."""

    front: Position
    """Its soldier who is nearest to them."""
    contact: Position
    """The enemy who is nearest to it."""
    foes: Records
    towers: Records
    """Those that can shoot at either position."""
    helpers: Records
    """The soldiers near who are not of this army, an ally's too, and its own towers that reach the enemy."""

    @cached_property
    def opponents(self) -> Records:
        return joined(self.foes, self.towers)


def find_battle(turn: Turn, army: Records) -> Battle | None:
    """The battle at the army's nearest enemies on land, if any are near."""
    catalogue, settings = turn.catalogue, turn.ai.fighting
    threats, towers = turn.land_threats, turn.enemy_towers
    if not catalogue.is_anti_air[army["type"]].any():
        threats = without_harmless_aircraft(turn, threats, army)
    if not (len(threats) or len(towers)):
        return None
    engaged = army.compress(army["attacker"] != 0)
    ours = np.concatenate([sample(engaged, UNITS_SAMPLED), sample(army, UNITS_SAMPLED)])
    theirs = sample(_in_box(threats, ours, settings.battle_tiles), 2 * UNITS_SAMPLED)
    if not (pair := _nearest_pair(ours, theirs, settings.battle_tiles)):
        reach = catalogue.range_tiles[towers["type"]] + TOWER_MARGIN_TILES + 1
        if not (pair := _nearest_pair(ours, towers, reach)):
            return None
    front, contact = pair
    tiles = settings.battle_tiles + crowd_tiles(turn, army) - settings.crowd_tiles
    friends = joined(
        without(within(turn.soldiers, front, tiles), army),
        within(turn.of(turn.allied, catalogue.is_soldier), front, tiles),
    )
    return Battle(
        front,
        contact,
        _with_town_morale(turn, within(threats, contact, tiles)),
        covering(turn, towers, [front, contact], TOWER_MARGIN_TILES + 1),
        joined(friends, covering(turn, turn.own_towers, [contact], 1)),
    )


def without_harmless_aircraft(turn: Turn, foes: Records, army: Records) -> Records:
    """The foes but those aircraft that can hardly harm this army. It does best to go for their town instead."""
    catalogue = turn.catalogue
    if not (len(army) and catalogue.is_aircraft[foes["type"]].any()):
        return foes
    commonest = catalogue.count_by_type(army).argmax()
    is_harmless = catalogue.damage_per_s[:, commonest] * HARMLESS_S < catalogue.stats["max_hp"][commonest]
    return turn.of(foes, ~(catalogue.is_aircraft & is_harmless))


def _with_town_morale(turn: Turn, foes: Records) -> Records:
    """The foes, with more hit points for those in a town of theirs that has houses."""
    towns = turn.of(turn.enemies, turn.catalogue.advances)
    if not (len(foes) and len(towns) and (houses := len(turn.of_role(turn.enemies, EntityRole.HOUSE)))):
        return foes
    percent = min(houses, turn.ai.town.houses) * int(turn.view.rules.combat.morale_percent_per_point)
    foes["hp"] += foes["hp"] // 100 * percent * (distances_to_nearest(foes, towns) <= turn.ai.fighting.town_tiles)
    return foes


def covering(turn: Turn, towers: Records, positions: list[Position], margin_tiles: int) -> Records:
    """The towers that have any of the positions in range."""
    reach = turn.catalogue.range_tiles[towers["type"]] + margin_tiles
    return towers.compress(distances_to_nearest(towers, as_records(positions)) <= reach)


def is_engaged(army: Records) -> bool:
    """Whether so many are under fire that to walk away would cost lives."""
    return int(np.count_nonzero(army["attacker"])) * 3 >= len(army)


def _in_box(records: Records, round_these: Records, tiles: int) -> Records:
    is_inside = np.ones(len(records), bool)
    for axis in "xy":
        is_inside &= (records[axis] >= round_these[axis].min() - tiles) & (
            records[axis] <= round_these[axis].max() + tiles
        )
    return records.compress(is_inside)


def _nearest_pair(ours: Records, theirs: Records, tiles: int | Integers) -> tuple[Position, Position] | None:
    """The positions of the two that are nearest to each other, of those within `tiles`."""
    gaps = squared_gaps(ours, theirs)
    if not (is_near := gaps <= tiles**2).any():
        return None
    own, other = divmod(int(np.where(is_near, gaps, INT32_MAX).argmin()), len(theirs))
    return position_of(ours[own]), position_of(theirs[other])
