"""How a computer player chooses its opening, and the size of its economy."""

import pytest
from games import start_match

from epochal.ai.economy import expansion
from epochal.sim.kernel.constants import TICKS_PER_S

TOWN = [
    {"player": "red", "type": "Capitol", "at": [8, 12]},
    {"player": "red", "type": "Citizen", "count": 5, "at": [5, 12]},
    {"player": "blue", "type": "Capitol", "at": [56, 12]},
]
SCOUT = {"player": "red", "type": "Canine Scout", "at": [53, 15]}


def notes_after_a_turn(entities, seed=1, **setup):
    players = {"red": {"ai": "hard"}, "blue": {}}
    match = start_match({"map": {"size": [64, 24]}, "players": players, "units": TOWN + entities, **setup}, seed=seed)
    match.run_to(TICKS_PER_S)
    return match.computers.players["red"].memory.notes


def test_openings_differ_by_seed_and_a_seed_keeps_its_own():
    openings = [notes_after_a_turn([], seed).opening for seed in range(8)]
    assert len(set(openings)) >= 3
    assert notes_after_a_turn([], 5).opening == openings[5]


@pytest.mark.parametrize(
    ("seen", "answer"),
    [
        ({"type": "Clubman", "count": 5, "at": [53, 17]}, "defence"),
        ({"type": "Town Center", "at": [55, 18]}, "rush"),
        ({"type": "Wall - Copper", "count": 4, "area": [51, 14, 1, 4]}, "boom"),
    ],
)
def test_what_is_scouted_changes_the_opening(seen, answer):
    entities = [seen | {"player": "blue"}]
    seed = next(seed for seed in range(8) if notes_after_a_turn(entities, seed).opening != answer)
    assert notes_after_a_turn([*entities, SCOUT], seed).opening == answer


def test_no_unit_limit_gives_no_fewer_citizens_than_a_high_one(monkeypatch):
    citizens_wanted, wanted = expansion.citizens_wanted, []
    monkeypatch.setattr(expansion, "citizens_wanted", lambda turn: wanted.append(citizens_wanted(turn)) or wanted[-1])
    by_limit = {}
    for limit in (300, 50_000, None):
        notes_after_a_turn([], unit_limit=limit)
        by_limit[limit] = wanted.pop()
        wanted.clear()
    assert by_limit[None] >= by_limit[50_000] > by_limit[300]
