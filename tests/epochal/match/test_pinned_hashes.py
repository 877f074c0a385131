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
    "battle": (workloads.battle(1000), 60, "885822a5b3596c94"),
    "combined battle": (workloads.combined_battle(1000), 60, "60fae69eb143b538"),
    "economy": (workloads.economy(300), 240, "52df01b28926e733"),
    "march": (workloads.march(500), 240, "690facc634ca0611"),
    "two computer players": (computer_game("plains", ["hard", "easy"]), 1200, "1456de0f23fcc9e0"),
    "four computer players": (
        computer_game("highlands", ["hard", "normal", "easy", "builder"]),
        900,
        "57e8b69140fd7930",
    ),
}


@pytest.mark.parametrize("name", GAMES)
def test_a_game_ends_in_its_pinned_state(name):
    (setup, commands), seconds, pinned = GAMES[name]
    match = start_match(setup, commands)
    match.run_to(seconds * TICKS_PER_S)
    assert match.state_hash() == pinned
