"""The set-up of the guided first game: a small town with all that it needs, and a camp that never attacks."""

from typing import Any

from epochal.client.host.game import GUIDED_TAG, HostedGame
from epochal.client.host.saved_client_data import ClientSaveState
from epochal.data.load import load_rules
from epochal.match.definition import define_game
from epochal.match.match import Match
from epochal.sim.setup import GameSetup

TUNING = "tournament"
SHORTER_WAITS = {"epochs.Stone Age.time_s": 45, "buildings.Barracks.time_s": 30, "units.Spearman.time_s": 12}
STOCK = {"food": 600, "wood": 450, "stone": 100, "gold": 100, "iron": 300}
"""It pays for every step, so that no lesson is a long wait for resources."""


def open_first_game() -> HostedGame:
    own: list[dict[str, Any]] = [
        {"type": "Capitol", "at": [24, 24], "tag": GUIDED_TAG},
        {"type": "Citizen", "count": 5, "at": [22.5, 26]},
    ]
    camp: list[dict[str, Any]] = [
        {"type": "Clubman", "count": 4, "at": [12, 12]},
        {"type": "Settlement", "at": [9, 10], "hp": 200},
    ]
    nature = [
        {"type": "Forage Patch", "count": 2, "at": [26, 21]},
        {"type": "Tree", "count": 25, "at": [17, 27]},
        {"type": "Tree", "count": 60, "at": [7, 25]},
        {"type": "Tree", "count": 60, "at": [25, 7]},
        {"type": "Iron Ore", "at": [30.5, 28.5]},
        {"type": "Gold Mine", "at": [23.5, 16.5]},
        {"type": "Stone Mine", "at": [27.5, 32.5]},
        {"type": "Deer", "count": 4, "at": [33, 19]},
    ]
    setup = {
        "map": {"size": [40, 40]},
        "unit_limit": 100,
        "players": {"Blue": {"stock": STOCK}, "Red": {}},
        "units": [*(each | {"player": "Blue"} for each in own), *(each | {"player": "Red"} for each in camp), *nature],
    }
    definition = define_game(GameSetup.model_validate(setup), load_rules(TUNING, SHORTER_WAITS), TUNING, 1)
    return HostedGame.resumed(Match.begin(definition), ClientSaveState(1, is_revealed=True))
