"""A user's own computer players, and the league's opponents."""

import json

import pytest
from click.testing import CliRunner
from games import start_match

from epochal.cli import epochal
from epochal.data.errors import GameError
from epochal.data.opponents import OPPONENTS
from epochal.match import saves
from epochal.match.outside_players import create_players, create_stand_ins
from epochal.match.replay import check_replay
from epochal.players import PlayerView
from epochal.sim.kernel.constants import TICKS_PER_S
from lastro.lab import BadInputError, run_scenario
from lastro.lab.run.experiment import RunOptions
from lastro.lab.sweep.runner import SweepRequest, run_sweeps

PLAYER = """from pathlib import Path

Path("ran").touch()


class Mine:
    def think(self, view, send):
        own, _ = view.things()
        {}
"""
LINE = 9
TRAINS = 'send({"do": "train", "units": int(own["id"][0]), "type": "citizen"})'
SETUP = {
    "map": {"size": [32, 32]},
    "players": {"red": {"ai": "mine.py:Mine", "stock": {"food": 120}}, "blue": {}},
    "units": [
        {"player": "red", "type": "Capitol", "at": [8, 8]},
        {"tag": "theirs", "player": "blue", "type": "Citizen", "at": [28, 28]},
    ],
}
SCENARIO = {
    "tuning": "tournament",
    "setup": SETUP,
    "stop_when": "t >= 60",
    "measure": {"citizens": "count('trained', type='Citizen')"},
    "assert": ["citizens == 2", "count('violated') == 0"],
}


@pytest.fixture
def player(tmp_path, monkeypatch):
    """Writes a player whose turn ends with the given line, and which leaves a file named `ran` when it is run."""
    monkeypatch.chdir(tmp_path)
    return lambda line: (tmp_path / "mine.py").write_text(PLAYER.format(line), encoding="utf-8")


def play(folder, seconds):
    match = start_match(SETUP)
    match.outside_players = create_players(match.definition, folder)
    match.run_to(seconds * TICKS_PER_S, checkpoint_ticks=100)
    return match


def test_it_plays_with_dicts_and_keeps_every_invariant(player, write, tmp_path):
    player(TRAINS)
    assert run_scenario(write(SCENARIO), out=tmp_path / "out", engine="epochal").to_json()["verdict"] == "pass"


def test_it_cannot_order_an_enemy(player, tmp_path):
    player('assert not send({"do": "delete", "units": 2})')
    assert play(tmp_path, 2).state.world.players[2].units == 1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("raise SystemExit(0)", "SystemExit"),
        ("if", "SyntaxError"),
        ('send({"do": "trian", "units": 1, "type": "Citizen"})', "trian"),
        ('send({"do": "train", "units": 1, "type": "Citzen"})', "did you mean 'Citizen'"),
        ('send({"do": "move", "units": 1})', "to"),
        ('send({"do": "move", "units": 1, "to": [900, 1]})', "map"),
        ('send("stop")', "a command must be a dict"),
    ],
)
def test_a_failure_names_its_line(line, message, player, tmp_path):
    player(line)
    with pytest.raises(GameError, match=f"mine.py:Mine failed at line {LINE}: .*{message}"):
        play(tmp_path, 1)


def test_a_missing_file_or_class_is_named(player, write, tmp_path):
    with pytest.raises(BadInputError, match=r"mine\.py cannot be read"):
        run_scenario(write(SCENARIO), out=tmp_path / "out", engine="epochal")
    (tmp_path / "mine.py").write_text("class Other: ...\n", encoding="utf-8")
    with pytest.raises(GameError, match="has no class Mine"):
        play(tmp_path, 1)


def test_its_save_replays_and_goes_on_without_running_the_file(player, tmp_path):
    player(TRAINS)
    match = play(tmp_path, 40)
    saves.save(match, tmp_path / "game.epochal")
    (tmp_path / "ran").unlink()
    loaded = saves.load(tmp_path / "game.epochal")
    assert (loaded.state_hash(), loaded.state.world.players[1].units) == (match.state_hash(), 1)
    assert len(loaded.checkpoints) == 8
    assert check_replay(loaded).first_differing_tick is None
    for words in (["save", "game.epochal", "--t", "70", "--out", "later.epochal"], ["replay", "later.epochal"]):
        done = CliRunner().invoke(epochal, [*words, "--json"], catch_exceptions=False)
        assert done.exit_code == 0
    assert json.loads(done.stdout)["verdict"] == "pass"
    assert not (tmp_path / "ran").exists()


def test_a_sweep_plays_again_once_its_file_is_edited(player, write, tmp_path):
    def sweep():
        (result,) = run_sweeps([SweepRequest(path, [1], [{}], tmp_path / "out")], RunOptions(None, "epochal"))
        return result.resumed, result.cells[0].runs[1]["measures"]["citizens"]

    path = write(SCENARIO)
    player(TRAINS)
    assert [sweep(), sweep()] == [(0, 2), (1, 2)]
    player("pass")
    assert sweep() == (0, 0)


def test_a_sweep_plays_again_once_a_package_that_it_imports_is_edited(player, write, tmp_path, monkeypatch):
    def resumed():
        (result,) = run_sweeps([SweepRequest(path, [1], [{}], tmp_path / "out")], RunOptions(None, "epochal"))
        return result.resumed

    (tmp_path / "installed").mkdir()
    (tmp_path / "installed/my_plans.py").write_text("import my_numbers")
    (tmp_path / "installed/my_numbers.py").write_text("CITIZENS = 1")
    monkeypatch.syspath_prepend(tmp_path / "installed")
    path = write(SCENARIO)
    player("import my_plans")
    assert [resumed(), resumed()] == [0, 1]
    (tmp_path / "installed/my_numbers.py").write_text("CITIZENS = 2")
    assert resumed() == 0


def test_its_view_answers_for_every_type_and_in_the_last_epoch():
    view = PlayerView(start_match(SETUP | {"players": {"red": {"epoch": 13}, "blue": {}}}).state, 1)

    offered = {name for name, kind in view.rules.types.items() if view.may_make(name, kind)}

    assert {"Citizen", "Settlement"} <= offered
    assert offered.isdisjoint({"Town Center", "Naval Mine", "Tree", "Hippopotamus"})
    assert view.advance_price() == [0] * 5


@pytest.mark.parametrize("name", OPPONENTS)
def test_each_opponent_of_the_league_plays(name):
    epoch = (0, 5, 10, 13)[list(OPPONENTS).index(name) % 4]
    match = start_match(
        {
            "map": {"size": [48, 48], "generate": "plains", "starting_stock": "standard_high"},
            "players": {"red": {"ai": name, "epoch": epoch}, "blue": {}},
        }
    )
    match.outside_players = create_stand_ins(match.definition)
    match.run_to(180 * TICKS_PER_S)
    assert {"gather", "train"} <= {each.command.do for each in match.scheduled_commands}
