"""The setups of the games that the menu starts: a skirmish, the huge battle, and the showcase behind the menu."""

import random
from itertools import product
from typing import Any

from epochal.client.host.skirmish_settings import NO_CIVILISATION, PLAYER_NAMES, RANDOM_CIVILISATION, Seat, Skirmish
from epochal.data.load import load_rules
from epochal.data.schema import GameRules
from epochal.match.definition import GameDefinition, ScheduledCommand, define_game
from epochal.sim.commands.schema import MoveCommand
from epochal.sim.setup import GameSetup

BATTLE_MAP_TILES = 320
BATTLE_EPOCH = 5
REGIMENT_SOLDIERS = 250
REGIMENTS_ABREAST = 14
RANKS = ("Pikeman", "Long Sword", "Long Bow", "Knight", "Long Sword", "Long Bow", "Cavalry Archer", "Pikeman")
"""The unit type of each rank of regiments, from the front."""
BATTLE_SOLDIERS = 50_000
REGIMENT_DEPTH_TILES, REGIMENT_WIDTH_TILES = 10, 15
AISLE_TILES = 3
FRONT_GAP_TILES = 16
GROVES = 46
SHOWCASE_TICKS = 6000


def open_skirmish(chosen: Skirmish) -> GameDefinition:
    rules = load_rules(chosen.tuning, {"advancing.last_epoch": chosen.last_epoch})
    start = {"epoch": chosen.first_epoch, "researched": _upgrades_up_to(rules, chosen.first_epoch)}
    suited = [
        name for name, each in rules.civilisations.items() if each.first_epoch <= chosen.first_epoch <= each.last_epoch
    ]
    rng = random.Random(chosen.seed)
    players = {
        seat.name: start
        | {
            "team": f"Team {seat.team}" if seat.team else None,
            "ai": seat.level if index else None,
            "civilisation": _civilisation_of(seat, rng.choice(suited or list(rules.civilisations))),
        }
        for index, seat in enumerate(chosen.seats)
    }
    setup = {
        "map": {"generate": chosen.map, "size": [chosen.side_tiles] * 2, "starting_stock": chosen.starting_stock},
        "unit_limit": chosen.unit_limit or None,
        "wonders_to_win": chosen.wonders_to_win,
        "players": players,
    }
    return define_game(GameSetup.model_validate(setup), rules, chosen.tuning, chosen.seed)


def _civilisation_of(seat: Seat, drawn: str) -> str | list[str] | None:
    if seat.bonuses is not None:
        return list(seat.bonuses) or None
    return {NO_CIVILISATION: None, RANDOM_CIVILISATION: drawn}.get(seat.civilisation, seat.civilisation)


def open_showcase() -> GameDefinition:
    """Returns the game that runs behind the main menu. It is shown from `SHOWCASE_TICKS` on."""
    rules = load_rules("tournament", {"advancing.last_epoch": BATTLE_EPOCH})
    builder = {"epoch": BATTLE_EPOCH, "researched": _upgrades_up_to(rules, BATTLE_EPOCH), "ai": "builder"}
    setup = {
        "map": {"generate": "plains", "size": [80, 80], "starting_stock": "deathmatch", "citizens": 30},
        "unit_limit": 200,
        "players": dict.fromkeys(PLAYER_NAMES[:2], builder),
    }
    return define_game(GameSetup.model_validate(setup), rules, "tournament", 3)


def open_huge_battle() -> tuple[GameDefinition, list[ScheduledCommand]]:
    """Returns two armies of regiments, and the commands that send each regiment straight at the enemy."""
    middle, regiments, cues = BATTLE_MAP_TILES / 2, [], []
    pitch_tiles = REGIMENT_WIDTH_TILES + AISLE_TILES
    for (side, player), number in product(zip((1, -1), PLAYER_NAMES, strict=False), range(_regiments_each())):
        rank, file = divmod(number, REGIMENTS_ABREAST)
        abreast = min(_regiments_each() - rank * REGIMENTS_ABREAST, REGIMENTS_ABREAST)
        back_tiles = (FRONT_GAP_TILES + REGIMENT_DEPTH_TILES) / 2 + rank * (REGIMENT_DEPTH_TILES + AISLE_TILES)
        x, y = middle + side * back_tiles, middle + (file - (abreast - 1) / 2) * pitch_tiles
        area = [x - REGIMENT_DEPTH_TILES / 2, y - REGIMENT_WIDTH_TILES / 2, REGIMENT_DEPTH_TILES, REGIMENT_WIDTH_TILES]
        tag = f"{player} {number + 1}"
        regiments.append({"player": player, "type": RANKS[rank], "count": REGIMENT_SOLDIERS, "area": area, "tag": tag})
        cues.append(
            ScheduledCommand(0, MoveCommand(do="attack_move", units=tag, to=[middle - side * 2 * FRONT_GAP_TILES, y]))
        )
    setup = {
        "map": {"size": [BATTLE_MAP_TILES] * 2},
        "players": {name: {"epoch": BATTLE_EPOCH} for name in PLAYER_NAMES[:2]},
        "units": regiments + _border_woods(),
    }
    return define_game(GameSetup.model_validate(setup), load_rules("tournament"), "tournament", 1), cues


def _regiments_each() -> int:
    return BATTLE_SOLDIERS // 2 // REGIMENT_SOLDIERS


def _border_woods() -> list[dict[str, Any]]:
    rng, woods = random.Random(1), []
    for number in range(GROVES):
        along = 12 + (BATTLE_MAP_TILES - 24) * number / GROVES
        woods += [
            {"type": "Tree", "count": rng.randint(25, 90), "at": [along, edge + rng.uniform(-8, 8)]}
            for edge in (16, BATTLE_MAP_TILES - 16)
        ]
    return woods


def _upgrades_up_to(rules: GameRules, epoch: int) -> list[str]:
    """Returns the upgrades that a player who starts in this epoch already has."""
    upgrades = [(each.first_epoch, name) for name, each in rules.researches.items() if each.upgrades]
    return [name for first_epoch, name in sorted(upgrades) if 0 < first_epoch <= epoch]
