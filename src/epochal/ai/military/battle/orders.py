"""The orders for an army in a battle. Waves and defenders both fight by these."""

import numpy as np

from epochal.ai.geometry import (
    Records,
    beyond,
    distance,
    distances,
    distances_to_nearest,
    middle,
    nearest,
    position_of,
    sample,
    within,
)
from epochal.ai.military.battle.contact import UNITS_SAMPLED, Battle
from epochal.ai.military.battle.shooters import focus_fire, step_while_reloading
from epochal.ai.turn import Turn, crowd_tiles, is_in, joined, without
from epochal.sim.kernel.constants import MAP_TILES_MAX
from epochal.sim.kernel.enums import Task
from epochal.sim.kernel.traits import ABILITY_TASKS, are_in

REAR_TILES = 3
"""Siege weapons and priests stay this far behind the soldiers."""
BLOCK_TILES = 16
BLOCKS_MAX = 6
"""In a wide battle, the idle soldiers of this many blocks are sent on in a turn."""


def fight(turn: Turn, army: Records, battle: Battle) -> None:
    """Fight, once enough of the army is there. Until then its first soldiers fall back on the rest."""
    catalogue, settings = turn.catalogue, turn.ai.fighting
    tiles = settings.battle_tiles + crowd_tiles(turn, army) - settings.crowd_tiles
    near = within(army, battle.contact, tiles)
    is_early = len(near) * 100 < len(army) * settings.gathered_percent and len(army) <= settings.wave_soldiers_max // 10
    if is_early and turn.odds_percent(joined(near, battle.helpers), battle.opponents) < min(
        settings.engage_odds_percent, turn.level.attack_odds_percent
    ):
        rest = without(army, near)
        meeting = position_of(nearest(rest, battle.contact, len(rest))[len(rest) // 2])
        # They must not walk through the enemy to meet the rest.
        if not len(near) or distance(middle(near), meeting) < distance(battle.contact, meeting):
            turn.direct("move", near, meeting)
            turn.direct("attack_move", rest, meeting)
            return
    is_rear = (catalogue.is_siege | (catalogue.is_support & ~catalogue.is_anti_air))[army["type"]]
    line, rear = (army, army[:0]) if is_rear.all() else (army.compress(~is_rear), army.compress(is_rear))
    _keep_behind(turn, rear, line, battle)
    line = without(line, _withdraw_wounded(turn, line, battle))
    line = without(line, step_while_reloading(turn, line, battle))
    line = without(line, focus_fire(turn, line, battle))
    # Whoever was given a target would follow it anywhere.
    turn.go(
        "attack_move",
        line.compress((line["task"] == Task.ATTACK.value) & is_in(line["target"], battle.foes["id"])),
        battle.contact,
    )
    _close_in(turn, line.compress(line["task"] != Task.ATTACK.value), battle)


def _withdraw_wounded(turn: Turn, line: Records, battle: Battle) -> Records:
    """Step back with the badly wounded who are being hit, so that the enemy turns on others. Returns them."""
    if not (percent := turn.level.withdraw_percent) or not len(foes := sample(battle.foes, UNITS_SAMPLED)):
        return line[:0]
    is_hurt = line["hp"] < line["max_hp"] // 100 * percent
    hurt = line.compress(is_hurt & is_in(line["attacker"], foes["id"]))
    if not len(hurt) or is_hurt.sum() * 2 > len(line):
        return line[:0]
    hurt = hurt.compress(distances_to_nearest(hurt, foes) <= turn.catalogue.range_tiles[hurt["attacker_type"]] + 1)
    hurt = hurt[: turn.level.battle_orders]
    for index, unit in enumerate(hurt):
        here = position_of(unit)
        turn.go("move", hurt[index : index + 1], beyond(here, position_of(nearest(foes, here)[0]), REAR_TILES))
    return hurt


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
