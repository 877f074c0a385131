"""The profile on the real game."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import psutil
import pytest
from live_workspace import run_live_command

from lastro.core.errors import BadInputError
from lastro.lab import run_scenario
from lastro.live import launch

ROOT = Path(__file__).parents[4]
SCENARIOS = {path.stem: path for path in (ROOT / "scenarios/seven-kingdoms").rglob("*.json")}
NAME = "seven-kingdoms"

pytestmark = pytest.mark.skipif(
    not (Path("/usr/games/7kaa").exists() and find_spec("frida")),
    reason="needs 7kaa; see docs/case-studies/seven-kingdoms.md",
)


@pytest.fixture
def lastro(tmp_path, monkeypatch):
    """The command line, in a workspace of its own. It gives the JSON answer."""
    (tmp_path / "lastro.toml").write_text("format = 1\n")
    monkeypatch.setenv("LASTRO_LIVE", str(tmp_path / "live"))

    def run(*arguments, status=0, folder=tmp_path):
        if arguments[0] == "live":
            return run_live_command(arguments[1:], folder, {}, status)
        command = [sys.executable, "-c", "from lastro.cli import main; main()", *map(str, arguments), "--json"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)
        assert status is None or done.returncode == status, done.stdout + done.stderr
        return json.loads(done.stdout)

    yield run
    if any(tmp_path.glob("live/*/daemon.json")):
        run("live", "stop", status=None)


def events_in(folder):
    return [json.loads(line) for line in (folder / "events.jsonl").read_text(encoding="utf-8").splitlines()[1:]]


def play(tmp_path, units, commands, **keys):
    setup = {"players": {"red": {}, "blue": {}}, "units": units, **keys.pop("setup", {})}
    path = tmp_path / "scenario.json"
    path.write_text(json.dumps({"tuning": NAME, "setup": setup, "commands": commands, **keys}))
    return run_scenario(path, out=tmp_path / "out", engine=NAME)


def soldier(tag, player, at, **keys):
    return {"tag": tag, "player": player, "type": "Composite Bow", "at": at, **keys}


def test_the_known_result():
    with launch(NAME, display="none") as game:
        assert (game.ticks, game.evaluate("random_state"), game.tuning) == (1, 1321612568, NAME)
        assert (game.guard("modal"), game.guard("online")) == (False, False)
        assert [game.inject("spawn", 1, *place) for place in [(58, 178), (57, 180), (71, 178, 2)]] == [4, 5, 6]
        game.step(10)
        for unit, goal in {4: (62, 178), 5: (57, 184)}.items():
            game.inject("select", unit)
            game.inject("move", *goal)
        places = "[[each.x, each.y] for each in units if each.id in [4, 5]]"
        game.step(1)
        assert game.evaluate(places) == [[58 * 32 + 4, 178 * 32], [57 * 32, 180 * 32 + 4]]
        game.step(31)
        assert (game.ticks, game.evaluate(places)) == (43, [[62 * 32, 178 * 32], [57 * 32, 184 * 32]])
        game.step(28)
        game.inject("select", 4)
        game.inject("attack", 6)
        game.step(600)
        fighters = game.evaluate("[[each.x, each.hp] for each in units if each.id in [4, 6]]")
        assert (game.ticks, fighters) == (671, [[2080, 138.5], [2272, 133.75]])


def test_a_scenario_gives_the_known_result_from_its_damage_events(tmp_path):
    units = [soldier("a", "red", [58, 178]), soldier("b", "red", [57, 180]), soldier("foe", "blue", [71, 178])]
    commands = [
        {"t": 9.5 / 12, "do": "move", "units": "a", "to": [62, 178]},
        {"t": 9.5 / 12, "do": "move", "units": "b", "to": [57, 184]},
        {"t": 69.5 / 12, "do": "attack", "units": "a", "target": "foe"},
    ]
    measure = {tag: f"last('damage.hp', tag='{tag}')" for tag in ("a", "foe")}
    result = play(tmp_path, units, commands, seed=12345, stop_when="t >= 669.5 / 12", measure=measure)
    assert result.measures == {"a": 138.5, "foe": 133.75}


def test_two_runs_give_the_recorded_trace_and_another_seed_does_not(tmp_path):
    def trace(folder, **options):
        run_scenario(SCENARIOS["club-against-sword"], out=tmp_path / folder, engine=NAME, **options)
        return events_in(tmp_path / folder)

    recorded = events_in(ROOT / "recordings" / NAME / "club-against-sword")
    assert trace("first") == trace("again") == recorded != trace("other", seed=2)
    assert sum(event["event"] == "damage" for event in recorded) == 70


def test_groups_of_two_nations_move_stop_and_are_deleted(tmp_path):
    units = [soldier("reds", "red", [5, 5], count=4), soldier("blues", "blue", [5, 15], count=2)]
    commands = [
        {"t": 0, "do": "move", "units": ["reds", "blues"], "to": [30, 10]},
        {"t": 3, "do": "stop", "units": ["reds", "blues"]},
        {"t": 6, "do": "delete", "units": "blues"},
        {"t": 7, "do": "stop", "units": "blues"},
    ]
    assertions = [
        "count('moved', t=2) == 6 and last('moved') <= 4",
        "count('died', tag='blues') == 2 and alive.red == 4 and alive.blue == 0",
        "count('rejected') == 1",
        "winner == 'red'",
    ]
    keys = {"setup": {"map": {"size": [32, 32]}}, "stop_when": "t >= 8", "assert": assertions}
    result = play(tmp_path, units, commands, **keys)
    assert result.verdict == "pass", result.to_json()["assertions"]


def test_arguments_that_would_harm_the_game_are_refused():
    refusals = {
        "move(1, 1)": "no unit is selected",
        "select(9)": "none of the units has the id 9",
        "select(1)": "inside a building",
        "spawn(99, 58, 178)": "the type must be",
        "spawn(1, 5, 5)": "water or taken",
        "spawn(1, 58, 178, 7)": "none of the nations",
        "[spawn(1, 58, 178), spawn(1, 58, 178)]": "water or taken",
        "[spawn(1, 59, 178, 2), select(4, 5)]": "one nation",
        "[select(4), move(200, 1)]": "x is 200",
        "attack(2)": "inside a building",
        "build(77, 54, 174)": "type is 77",
        "tax(999)": "none of the towns",
        "sell(999)": "none of the buildings",
        "speed(0)": "rate is 0",
        "level([65, 8])": "from 1 to 64",
    }
    with launch(NAME, display="none") as game:
        for expression, words in refusals.items():
            with pytest.raises(BadInputError, match=words):
                game.evaluate(expression)
        game.step(5)
        assert game.ticks == 6


def test_every_message_command_is_proved_as_the_committed_record_says(lastro):
    answer = lastro("live", "prove", NAME)
    committed = json.loads((ROOT / "knowledge/proofs/seven-kingdoms.json").read_text(encoding="utf-8"))
    assert len(answer["proved"]) == 17
    assert not {"spawn", "select"} & set(answer["proved"])
    recorded = committed["builds"][answer["sha256"]]["commands"]
    assert {name: (each["verdict"], each["digest"]) for name, each in recorded.items()} == {
        name: ("proved", each["digest"]) for name, each in answer["commands"].items()
    }


@pytest.mark.skipif(not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool")
def test_the_menu_makes_a_command_inconclusive_until_it_is_closed(lastro):
    started = lastro("live", "start", NAME, "--display", "virtual")
    display = {**os.environ, **psutil.Process(started["pid"]).environ()}

    def press(*actions, until_modal):
        subprocess.run(["xdotool", *map(str, actions)], env=display, check=True)
        deadline_s = time.monotonic() + 30
        while lastro("live", "status", status=None)["modal"] != until_modal:
            assert time.monotonic() < deadline_s
            time.sleep(0.1)

    press("mousemove", 752, 26, "sleep", 0.5, "mousedown", 1, "sleep", 0.2, "mouseup", 1, until_modal=True)
    frozen = lastro("live", "prove", "--held", "move", status=3)["commands"]["move"]
    assert frozen["verdict"] == "inconclusive"
    assert "modal screen" in frozen["reason"]
    lastro("live", "inject", "move", 62, 178, status=3)
    assert lastro("live", "step", 20, status=3)["time_s"] == 0
    press("key", "Escape", until_modal=False)
    assert lastro("live", "prove", "--held", "waypoint")["proved"] == ["waypoint"]


def test_the_tuning_walks_and_strikes_within_two_percent_of_a_live_run(lastro):
    scenarios = [SCENARIOS[stem] for stem in ("three-walk-other-ways", "other-pairs-fight")]
    answer = lastro("compare", *scenarios, "--original", NAME, folder=ROOT)
    figures = [
        (measure["remake"], measure["original"])
        for result in answer["results"]
        for name, measure in result["measures"].items()
        if name.endswith(("_speed", "_cadence_s"))
    ]
    assert len(figures) == 7
    assert all(remake == pytest.approx(original, rel=0.02) for remake, original in figures)


def test_the_manuals_walk_through(lastro):
    block = re.search(
        r"```sh\n(.*?)```", (ROOT / "docs/case-studies/seven-kingdoms.md").read_text(encoding="utf-8"), re.DOTALL
    )[1]
    commands = [shlex.split(line, comments=True)[1:] for line in block.splitlines()]
    answers = {command[-1]: lastro(*command) for command in commands}
    assert [(unit["id"], unit["x"]) for unit in answers["selected"]["value"]] == [(4, 1984)]
    assert [unit["id"] for unit in answers["units"]["value"]] == [1, 2, 3, 4]
    assert not psutil.pid_exists(answers["none"]["pid"])
