"""The state hashes of played games. A refactoring must not change them.

A release that does must raise `SIMULATION_VERSION`.
"""

import pytest
from games import start_match

from epochal.bench import workloads
from epochal.sim.kernel.constants import TICKS_PER_S


def computer_game(terrain, levels):
    players = {name: {"ai": level} for name, level in zip("abcd", levels, strict=False)}
    return {"map": {"size": [96, 96], "generate": terrain, "starting_stock": "deathmatch"}, "players": players}, []


GAMES = {
    "battle": (workloads.battle(1000), 60, "fed8ecfee3c38f0e"),
    "combined battle": (workloads.combined_battle(1000), 60, "f0e1771231228767"),
    "economy": (workloads.economy(300), 240, "c2704abd076f6d17"),
    "march": (workloads.march(500), 240, "056c3bd0a217da1b"),
    "two computer players": (computer_game("plains", ["hard", "easy"]), 1200, "a7b4051d6a67f1f1"),
    "four computer players": (
        computer_game("highlands", ["hard", "normal", "easy", "builder"]),
        900,
        "014c6538a907b70f",
    ),
}


@pytest.mark.parametrize("name", GAMES)
def test_a_game_ends_in_its_pinned_state(name):
    (setup, commands), seconds, pinned = GAMES[name]
    match = start_match(setup, commands)
    match.run_to(seconds * TICKS_PER_S)
    assert match.state_hash() == pinned
