"""`hard` against an aircraft that comes before it has any gun, with the menu's defaults."""

from collections import Counter
from pathlib import Path

from epochal.client.host.skirmish_settings import upgrades_up_to
from epochal.data.load import load_rules
from epochal.match.definition import define_game
from epochal.match.match import Match
from epochal.match.outside_players import create_players
from epochal.sim.kernel.constants import TICKS_PER_S
from epochal.sim.kernel.enums import EventKind
from epochal.sim.setup import GameSetup


def test_it_keeps_most_of_its_citizens_from_an_early_ares_and_shoots_back():
    rules = load_rules("tournament")
    start = {"epoch": 13, "researched": upgrades_up_to(rules, 13)}
    setup = {
        "map": {"generate": "plains", "size": [96, 96], "starting_stock": "standard_low"},
        "unit_limit": 1200,
        "players": {"P1": start | {"ai": "hard"}, "P2": start | {"ai": "air_raiders"}},
    }
    definition = define_game(GameSetup.model_validate(setup), rules, "tournament", 7002)
    match, counts = Match.begin(definition, (), [EventKind.DAMAGE, EventKind.DIED]), Counter()
    match.outside_players = create_players(definition, Path())
    for _ in range(1000 * TICKS_PER_S):
        match.step()
        for events in match.state.events:
            counts.update(
                (kind, player, match.state.type_names[number])
                for kind, player, number in events[["kind", "player", "type"]].tolist()
            )
    assert 0 < counts[EventKind.DIED, 1, "Citizen"] <= 12
    assert counts[EventKind.DAMAGE, 2, "Ares II"] > 0
