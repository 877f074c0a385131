"""A battle: who is in it, and the orders within it. Waves and defenders both fight by these."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from epochal.ai.geometry import (
    Position,
    Records,
    as_records,
    beyond,
    distances,
    distances_to_nearest,
    middle,
    nearest,
    position_of,
    sample,
    squared_gaps,
    values_at,
    within,
)
from epochal.ai.turn import TOWER_MARGIN_TILES, Turn, crowd_tiles, ids, is_in, joined, without
from epochal.sim.commands.schema import FormationCommand
from epochal.sim.kernel.constants import INT32_MAX, MAP_TILES_MAX
from epochal.sim.kernel.enums import Formation, Task
from epochal.sim.kernel.records import Integers
from epochal.sim.kernel.traits import ABILITY_TASKS, are_in

UNITS_SAMPLED = 48
TARGETS_MAX = 24
FOCUS_COMMANDS_MAX = 6
REAR_TILES = 3
"""Siege weapons and priests stay this far behind the soldiers."""
BLOCK_TILES = 16
BLOCKS_MAX = 6
"""In a wide battle, the idle soldiers of this many blocks are sent on in a turn."""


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
    threats, towers = turn.of(turn.threats, ~catalogue.is_plane & ~catalogue.is_ship), turn.enemy_towers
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
        within(threats, contact, tiles),
        covering(turn, towers, [front, contact], TOWER_MARGIN_TILES + 1),
        joined(friends, covering(turn, turn.own_towers, [contact], 1)),
    )


def covering(turn: Turn, towers: Records, positions: list[Position], margin_tiles: int) -> Records:
    """The towers that have any of the positions in range."""
    reach = turn.catalogue.range_tiles[towers["type"]] + margin_tiles
    return towers.compress(distances_to_nearest(towers, as_records(positions)) <= reach)


def is_engaged(army: Records) -> bool:
    """Whether so many are under fire that to walk away would cost lives."""
    return int(np.count_nonzero(army["attacker"])) * 3 >= len(army)


def fight(turn: Turn, army: Records, battle: Battle) -> None:
    """Fight, once enough of the army is there. Until then its first soldiers fall back on the rest."""
    catalogue, settings = turn.catalogue, turn.ai.fighting
    tiles = settings.battle_tiles + crowd_tiles(turn, army) - settings.crowd_tiles
    near = within(army, battle.contact, tiles)
    is_early = len(near) * 100 < len(army) * settings.gathered_percent and len(army) <= settings.wave_soldiers_max // 10
    if is_early and turn.odds_percent(joined(near, battle.helpers), battle.opponents) < turn.level.retreat_odds_percent:
        rest = without(army, near)
        meeting = position_of(nearest(rest, battle.contact, len(rest))[len(rest) // 2])
        turn.direct("move", near, meeting)
        turn.direct("attack_move", rest, meeting)
        return
    is_rear = (catalogue.is_siege | (catalogue.is_support & ~catalogue.is_anti_air))[army["type"]]
    line, rear = (army, army[:0]) if is_rear.all() else (army.compress(~is_rear), army.compress(is_rear))
    _keep_behind(turn, rear, line, battle)
    line = without(line, focus_fire(turn, line, battle))
    # Whoever was given a target would follow it anywhere.
    turn.go(
        "attack_move",
        line.compress((line["task"] == Task.ATTACK.value) & is_in(line["target"], battle.foes["id"])),
        battle.contact,
    )
    _close_in(turn, line.compress(line["task"] != Task.ATTACK.value), battle)


def focus_fire(turn: Turn, army: Records, battle: Battle) -> Records:
    """Aim shooters at those in range whose deaths help most, and at each only as many as kill it. Returns them."""
    catalogue = turn.catalogue
    if not turn.level.focus_shooters:
        return army[:0]
    free = turn.of(army, catalogue.is_shooter)
    free = nearest(free.compress(~are_in(free["task"], ABILITY_TASKS)), battle.contact, turn.level.focus_shooters)
    targets = nearest(battle.opponents.compress(battle.opponents["tick"] == turn.tick), battle.front, TARGETS_MAX)
    if not (len(free) and len(targets)):
        return army[:0]
    in_range = squared_gaps(free, targets) <= catalogue.range_tiles[free["type"], None] ** 2
    damage = catalogue.damage_per_s[np.ix_(free["type"], targets["type"])] * turn.level.think_s
    harm = catalogue.damage_per_s[np.ix_(targets["type"], free["type"])].sum(axis=1) + 1
    damage *= in_range
    # The harm that is ended for each second of fire, with the most shooters able to join in first.
    worth = harm * np.minimum(damage.sum(axis=0), targets["hp"]) // targets["hp"].clip(1)
    is_aimed = np.zeros(len(free), bool)
    for index in np.lexsort((targets["hp"], -worth))[:FOCUS_COMMANDS_MAX].tolist():
        target = targets[index]
        able = np.flatnonzero((damage[:, index] > 0) & ~is_aimed)
        able = able[np.argsort(free["foe"][able] != target["id"], kind="stable")]
        chosen = able[: damage[able, index].cumsum().searchsorted(target["hp"]) + 1]
        is_aimed[chosen] = True
        shooters = free.take(chosen)
        turn.work("attack", shooters.compress(shooters["foe"] != target["id"]), int(target["id"]))
    return free.compress(is_aimed)


def outranging(turn: Turn, army: Records, towers: Records) -> Records:
    """The soldiers who can shoot at these towers from beyond their range."""
    catalogue = turn.catalogue
    is_able = (catalogue.range_tiles > catalogue.range_tiles[towers["type"]].max()) & catalogue.damage_per_s[
        :, towers["type"]
    ].all(axis=1)
    return turn.of(army, is_able)


def bombard(turn: Turn, army: Records, gunners: Records, towers: Records) -> None:
    """Shoot at the nearest tower from beyond its range, while the rest of the army waits behind the gunners."""
    tower = nearest(towers, middle(gunners))[0]
    turn.work("attack", gunners.compress(gunners["target"] != tower["id"]), int(tower["id"]))
    if len(escort := without(army, gunners)):
        tiles = int(turn.catalogue.range_tiles[tower["type"]]) + TOWER_MARGIN_TILES + crowd_tiles(turn, escort)
        post = beyond(position_of(tower), middle(gunners), -tiles)
        is_drawn_in = values_at(turn.tower_cover, escort) | is_in(escort["foe"], towers["id"])
        turn.direct("move", escort.compress(is_drawn_in | (escort["foe"] == 0)), post)


def leave_towers(turn: Turn, army: Records, towers: Records) -> Records:
    """Call back those who are in range of the towers, or on their way to attack one. Returns them."""
    exposed = army.compress(values_at(turn.tower_cover, army) | is_in(army["foe"], towers["id"]))
    if len(exposed):
        tower, clear = nearest(towers, middle(exposed))[0], without(army, exposed)
        tiles = int(turn.catalogue.range_tiles[tower["type"]]) + TOWER_MARGIN_TILES + crowd_tiles(turn, exposed)
        turn.direct("move", exposed, beyond(position_of(tower), middle(clear if len(clear) else exposed), -tiles))
    return exposed


def _keep_behind(turn: Turn, rear: Records, line: Records, battle: Battle) -> None:
    """Pull back those who are nearer to the enemy than the soldiers are, and aim siege weapons at towers."""
    if not len(rear := rear.compress(~are_in(rear["task"], ABILITY_TASKS))):
        return
    centre = middle(line)
    if len(battle.foes):
        gaps = distances_to_nearest(rear, sample(battle.foes, UNITS_SAMPLED))
        least = (
            int(distances_to_nearest(sample(line, UNITS_SAMPLED), sample(battle.foes, UNITS_SAMPLED)).min())
            + REAR_TILES // 2
        )
        is_exposed = gaps < min(least, turn.ai.fighting.danger_tiles)
        turn.go(
            "move",
            rear.compress(is_exposed & (rear["task"] != Task.MOVE.value)),
            beyond(centre, battle.contact, REAR_TILES),
        )
        rear = rear.compress(~is_exposed)
    siege = turn.of(rear, turn.catalogue.is_siege)
    if len(siege) and len(battle.towers):
        tower = int(nearest(battle.towers, middle(siege))["id"][0])
        turn.work("attack", siege.compress(siege["target"] != tower), tower)
        rear = without(rear, siege)
    turn.direct("attack_move", rear, beyond(centre, battle.contact, REAR_TILES))


def _close_in(turn: Turn, line: Records, battle: Battle) -> None:
    """Send those who are not fighting at the enemy. On a wide front each block goes for the enemy nearest to it."""
    if len(line) <= 2 * UNITS_SAMPLED:
        turn.direct("attack_move", line, battle.contact)
        return
    idle = line.compress((line["foe"] == 0) & (line["task"] != Task.ATTACK_MOVE.value))
    blocks = idle["y"] // BLOCK_TILES * MAP_TILES_MAX + idle["x"] // BLOCK_TILES
    numbers, counts = np.unique(blocks, return_counts=True)
    enemies = sample(battle.opponents, 8 * UNITS_SAMPLED)
    for number in numbers[np.argsort(-counts, kind="stable")[:BLOCKS_MAX]].tolist():
        group = idle.compress(blocks == number)
        turn.go("attack_move", group, position_of(enemies[distances(enemies, position_of(group[0])).argmin()]))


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


def set_formation(turn: Turn) -> None:
    """Spread out while the enemy has, or is likely to have, weapons with splash."""
    if not turn.level.loose_soldiers:
        return
    has_splash = turn.catalogue.stats["splash"][[*turn.notes.enemy_types] or turn.notes.ranking[:2]].any()
    formation = Formation.LOOSE if has_splash and len(turn.army) <= turn.level.loose_soldiers else Formation.NONE
    if len(others := turn.army.compress((turn.army["formation"] != formation.value) & (turn.army["foe"] == 0))):
        # Those who are idle form up where they stand, so each building's recruits are told by themselves.
        near = (
            others
            if formation == Formation.NONE
            else within(others, position_of(others[0]), turn.ai.fighting.battle_tiles)
        )
        turn.send(FormationCommand(do="formation", units=ids(near), type=formation.name.lower()))
