"""The setups of the games on a generated map: a skirmish, and the showcase behind the menu."""

import random

from epochal.client.host.skirmish_settings import (
    NO_CIVILISATION,
    PLAYER_NAMES,
    RANDOM_CIVILISATION,
    Seat,
    Skirmish,
    upgrades_up_to,
)
from epochal.data.load import load_rules
from epochal.match.definition import GameDefinition, define_game
from epochal.sim.setup import GameSetup

SHOWCASE_EPOCH = 5
SHOWCASE_TICKS = 6000


def open_skirmish(chosen: Skirmish) -> GameDefinition:
    rules = load_rules(chosen.tuning, {"advancing.last_epoch": chosen.last_epoch})
    start = {"epoch": chosen.first_epoch, "researched": upgrades_up_to(rules, chosen.first_epoch)}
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
    rules = load_rules("tournament", {"advancing.last_epoch": SHOWCASE_EPOCH})
    builder = {"epoch": SHOWCASE_EPOCH, "researched": upgrades_up_to(rules, SHOWCASE_EPOCH), "ai": "builder"}
    setup = {
        "map": {"generate": "plains", "size": [80, 80], "starting_stock": "deathmatch", "citizens": 30},
        "unit_limit": 200,
        "players": dict.fromkeys(PLAYER_NAMES[:2], builder),
    }
    return define_game(GameSetup.model_validate(setup), rules, "tournament", 3)
