"""The state hashes of played games. A refactoring must not change them.

A release that does must raise `SIMULATION_VERSION`.
"""

import pytest
from games import start_match

from epochal.bench import workloads
from epochal.sim.kernel.constants import TICKS_PER_S
from epochal.sim.kernel.runtime.threads import POOL


def computer_game(terrain, levels):
    players = {name: {"ai": level} for name, level in zip("abcd", levels, strict=False)}
    return {"map": {"size": [96, 96], "generate": terrain, "starting_stock": "deathmatch"}, "players": players}, []


GAMES = {
    "battle": (workloads.battle(1000), 60, "14965c4f08d2b1c6"),
    "combined battle": (workloads.combined_battle(1000), 60, "3d756e200ca800d7"),
    "economy": (workloads.economy(300), 240, "4cd5e8877b49f3fb"),
    "march": (workloads.march(500), 240, "a23a33928909a738"),
    "two computer players": (computer_game("plains", ["hard", "easy"]), 1200, "5007d4f5a2590909"),
    "four computer players": (
        computer_game("highlands", ["hard", "normal", "easy", "builder"]),
        900,
        "321ec51c2e353072",
    ),
}


@pytest.mark.parametrize("threads", [1, 2, 3, 8])
@pytest.mark.parametrize("name", GAMES)
def test_a_game_ends_in_its_pinned_state_on_any_number_of_threads(name, threads, monkeypatch):
    (setup, commands), seconds, pinned = GAMES[name]
    monkeypatch.setattr("epochal.sim.kernel.runtime.threads.BODIES_PER_THREAD", 1)
    monkeypatch.setattr(POOL, "thread_count", threads)
    match = start_match(setup, commands)
    match.run_to(seconds * TICKS_PER_S)
    assert match.state_hash() == pinned
