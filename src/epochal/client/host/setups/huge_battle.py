"""The setup of the huge battle: two equal armies in ranks of regiments, on a map that fits them."""

import random
from collections.abc import Iterator
from math import ceil, isqrt
from typing import Any, NamedTuple

from epochal.client.host.battle_settings import HugeBattle
from epochal.client.host.skirmish_settings import PLAYER_NAMES, SIDE_TILES_MAX
from epochal.data.load import load_rules
from epochal.data.schema import GameRules
from epochal.match.definition import GameDefinition, ScheduledCommand, define_game
from epochal.sim.commands.schema import MoveCommand
from epochal.sim.setup import GameSetup

TUNING = "tournament"
REGIMENT_SOLDIERS = 250
REGIMENT_DEPTH_TILES, REGIMENT_WIDTH_TILES = 10, 15
"""A regiment of wide units is deeper."""
AISLE_TILES = 3
FRONT_GAP_TILES = 16
FLANK_TILES, REAR_TILES = 34, 8
"""The ground beside the armies, which has the woods, and the least that is behind them."""
GROVE_EVERY_TILES = 7


class Regiment(NamedTuple):
    """A block of one type. `back_tiles` is from the map's middle to its centre, and `across_tiles` along the front."""

    type: str
    soldiers: int
    depth_tiles: int
    back_tiles: float = 0
    across_tiles: float = 0


def open_huge_battle(chosen: HugeBattle) -> tuple[GameDefinition, list[ScheduledCommand]]:
    """Returns the game, and the commands that send the person's regiments straight at the computer player's."""
    rules = load_rules(TUNING)
    army = list(_in_ranks(_regiments(rules, chosen)))
    half_depth = max(each.back_tiles + each.depth_tiles / 2 for each in army) + REAR_TILES
    half_width = max(each.across_tiles for each in army) + REGIMENT_WIDTH_TILES / 2 + FLANK_TILES
    middle = min(ceil(max(half_depth, half_width)), SIDE_TILES_MAX // 2)
    (person, computer), units, cues = PLAYER_NAMES[:2], [], []
    for player, side in ((person, 1), (computer, -1)):
        for number, each in enumerate(army, 1):
            x, y, tag = middle + side * each.back_tiles, middle + each.across_tiles, f"{player} {number}"
            area = [x - each.depth_tiles / 2, y - REGIMENT_WIDTH_TILES / 2, each.depth_tiles, REGIMENT_WIDTH_TILES]
            units.append({"player": player, "type": each.type, "count": each.soldiers, "area": area, "tag": tag})
            if player == person:
                march = MoveCommand(do="attack_move", units=tag, to=[middle - 2 * FRONT_GAP_TILES, y])
                cues.append(ScheduledCommand(0, march))
    setup = {
        "map": {"size": [2 * middle] * 2},
        "players": {person: {"epoch": chosen.epoch}, computer: {"epoch": chosen.epoch, "ai": "hard"}},
        "units": units + _border_woods(2 * middle),
    }
    return define_game(GameSetup.model_validate(setup), rules, TUNING, 1), cues


def _regiments(rules: GameRules, chosen: HugeBattle) -> list[Regiment]:
    """Returns one army's regiments, those with the shortest range first."""
    regiments = []
    for (name, _), count in zip(chosen.mix, chosen.counts(), strict=True):
        needed_tiles = ceil(REGIMENT_SOLDIERS * rules.width_of(rules.units[name]) ** 2 / REGIMENT_WIDTH_TILES)
        sizes = (min(left, REGIMENT_SOLDIERS) for left in range(count, 0, -REGIMENT_SOLDIERS))
        regiments += [Regiment(name, size, max(needed_tiles, REGIMENT_DEPTH_TILES)) for size in sizes]
    return sorted(regiments, key=lambda each: rules.units[each.type].range_tiles)


def _in_ranks(regiments: list[Regiment]) -> Iterator[Regiment]:
    """Places an army about twice as many regiments wide as deep, so that the two make a square."""
    abreast, front_tiles = isqrt(2 * len(regiments)), FRONT_GAP_TILES / 2
    for rank in (regiments[first : first + abreast] for first in range(0, len(regiments), abreast)):
        for file, each in enumerate(rank):
            across_tiles = (file - (len(rank) - 1) / 2) * (REGIMENT_WIDTH_TILES + AISLE_TILES)
            yield each._replace(back_tiles=front_tiles + each.depth_tiles / 2, across_tiles=across_tiles)
        front_tiles += max(each.depth_tiles for each in rank) + AISLE_TILES


def _border_woods(side_tiles: int) -> list[dict[str, Any]]:
    rng = random.Random(1)
    return [
        {"type": "Tree", "count": rng.randint(25, 90), "at": [along, edge + rng.uniform(-8, 8)]}
        for along in range(12, side_tiles - 12, GROVE_EVERY_TILES)
        for edge in (16, side_tiles - 16)
    ]
