"""What a computer player may know and spend, and that its games can be saved and replayed.

What it does is in `scenarios/ai/`, and `epochal league` and `benchmarks/ai/` measure how well.
"""

import re

import pytest
from games import ROOT, start_match

from epochal.data.load import load_rules
from epochal.data.overrides import leaves
from epochal.match import computer_players, saves
from epochal.match.divergence import run_side_by_side
from epochal.match.replay import check_replay
from epochal.sim.kernel.constants import TICKS_PER_S
from lastro.compare.fit.fitting import fit_tuning
from lastro.core.workspace import find_workspace
from lastro.lab import run_scenario
from lastro.lab.run.experiment import RunOptions

DUEL = {
    "map": {"size": [48, 48], "generate": "plains", "starting_stock": "standard_high"},
    "players": {"red": {"ai": "hard", "epoch": 2}, "blue": {"ai": "normal", "epoch": 2}},
}
TOWN = [
    {"player": "red", "type": "Capitol", "at": [10, 10]},
    {"player": "red", "type": "Citizen", "count": 12, "at": [13, 13]},
    {"type": "Forage Patch", "count": 3, "at": [10, 15]},
    {"type": "Tree", "count": 30, "area": [3, 4, 2, 15]},
]


@pytest.fixture
def commands_beside(monkeypatch):
    """All that red sends in three minutes, with these things added to its map."""
    execute = computer_players.execute

    def play(entities, blue_stock=0):
        sent = []

        def noting(state, command, sender):
            sent.append((state.counters.tick, command.model_dump()))
            return execute(state, command, sender)

        monkeypatch.setattr(computer_players, "execute", noting)
        stock = dict.fromkeys(("food", "wood", "gold", "iron"), 2000)
        players = {"red": {"ai": "hard", "epoch": 1, "stock": stock}, "blue": {"stock": {"food": blue_stock}}}
        start_match({"map": {"size": [400, 400]}, "players": players, "units": TOWN + entities}).run_to(
            180 * TICKS_PER_S
        )
        return sent

    return play


def test_what_is_out_of_sight_changes_no_command_and_what_is_in_sight_does(commands_beside):
    def army(kind, place):
        return {"player": "blue", "type": kind, "count": 20, "at": place}

    # As many things in each, so that red's own get the same ids.
    first = commands_beside([army("Clubman", [390, 390]), {"type": "Gold Mine", "at": [10, 390]}])
    second = commands_beside([army("Slinger", [390, 10]), {"type": "Iron Ore", "at": [300, 300]}], blue_stock=9000)
    near = commands_beside([army("Slinger", [20, 20]), {"type": "Iron Ore", "at": [300, 300]}])
    assert len(first) > 20
    assert first == second != near


def test_a_game_of_computer_players_keeps_every_invariant(write, tmp_path):
    """Conservation is among them, so nothing was had for less than its price."""
    asserted = ["count('violated') == 0", "count('trained') > 20", "count('built') > 4"]
    scenario = {"tuning": "tournament", "setup": DUEL, "stop_when": "t >= 400", "assert": asserted}
    assert run_scenario(write(scenario), out=tmp_path, engine="epochal").to_json()["verdict"] == "pass"


@pytest.mark.parametrize("saved_s", [0, 45, 170])
def test_a_loaded_game_goes_on_as_an_unbroken_one_and_replays(saved_s, tmp_path):
    unbroken = start_match(DUEL, quick=True)
    unbroken.run_to(saved_s * TICKS_PER_S + 3, checkpoint_ticks=200)
    saves.save(unbroken, tmp_path / "game.epochal")
    loaded = saves.load(tmp_path / "game.epochal")
    assert check_replay(loaded).first_differing_tick is None
    for match in (unbroken, loaded):
        match.run_to(match.tick + 60 * TICKS_PER_S)
    assert loaded.state_hash() == unbroken.state_hash()


def test_a_difference_in_what_it_remembers_is_named():
    first, second = start_match(DUEL), start_match(DUEL)
    second.computers.players["blue"].memory.notes.provoked = True
    assert "computer player's memory: the checksum of ai_2_notes" in str(run_side_by_side(first, second, 10))


@pytest.mark.parametrize(
    "entities",
    [
        [],
        [{"player": "red", "type": "Barracks", "at": [2, 2]}],
        [{"player": "red", "type": "Citizen", "at": [0.5, 0.5]}],
        [{"player": "red", "type": "Wall - Copper", "at": [0.5, 3.5]}],
    ],
)
def test_it_makes_do_with_whatever_it_has(entities):
    match = start_match({"map": {"size": [4, 4]}, "players": {"red": {"ai": "hard"}, "blue": {}}, "units": entities})
    match.run_to(60 * TICKS_PER_S)
    assert match.state.world.players[1].holdings <= len(entities)


def test_every_number_in_its_table_is_read():
    source = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "src" / "epochal" / "ai").rglob("*.py"))
    names = {path[-1] for path, _ in leaves(load_rules().ai.model_dump())}
    assert len(names) > 80
    assert names - set(re.findall(r"\.(\w+)", source)) == set()


def test_a_fit_can_move_its_numbers(write, tmp_path, monkeypatch):
    scenario = {
        "tuning": "scenario",
        "setup": {
            "map": {"size": [24, 24]},
            "unit_limit": 100,
            "players": {"red": {"ai": "easy", "stock": {"food": 9000}}},
            "units": TOWN,
        },
        "stop_when": "t >= 200",
        "measure": {"citizens": "count('trained', type='Citizen')"},
        "tolerance": {"citizens": 0},
    }
    path, old = write(scenario), tmp_path / "old"
    run_scenario(path, out=old / "scenario", engine="epochal", overrides={"ai.easy.citizens": 14})
    monkeypatch.chdir(tmp_path)
    options = RunOptions(find_workspace())
    found = fit_tuning([path], str(old), "epochal", options, ["ai.easy.citizens=12:17"], tmp_path / "found.toml")
    assert (found.verdict, found.values) == ("pass", {"ai.easy.citizens": 14})
