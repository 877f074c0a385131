import json
import re
import shutil

import pytest
from games import ROOT, demo

from epochal.bench.targets import Figure
from epochal.lab.events import EVENTS
from epochal.lab.gauges import BY_PLAYER
from epochal.sim.commands.execute import HANDLERS


def answer(done, status=0):
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return json.loads(done.stdout)


def test_a_game_saved_half_way_ends_with_the_labs_hash(command, write):
    late = {"t": 50, "do": "move", "units": "reds", "to": [5, 5]}
    scenario = write(demo() | {"stop_when": "t >= 60", "assert": [], "commands": [*demo()["commands"], late]})
    expected = answer(command("lastro", "lab", "run", scenario, "--json"))["state_hash"]
    answer(command("epochal", "save", scenario, "--t", 35, "--out", "half.epochal", "--json"))
    assert (
        answer(command("epochal", "save", "half.epochal", "--t", 60, "--out", "end.epochal", "--json"))["state_hash"]
        == expected
    )
    assert answer(command("epochal", "replay", "end.epochal", "--json"))["verdict"] == "pass"


def test_two_saves_that_diverge_say_where(command, write):
    command("epochal", "save", write(demo()), "--t", 40, "--out", "one.epochal")
    command("epochal", "save", "scenario.json", "--t", 40, "--out", "two.epochal", "--set", "units.clubman.attack_hp=9")
    divergence = answer(command("epochal", "replay", "one.epochal", "--against", "two.epochal", "--json"), 1)[
        "divergence"
    ]
    assert (divergence["field"], divergence["first"], divergence["second"]) == ("hp", 79, 78)


def test_rules_prints_paths_that_set_takes(command):
    values = answer(command("epochal", "rules", "ADVANCING", "--tuning", "standard", "--json"))
    assert values["advancing.cost_factor"] == 2.64


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["bench", "batle"], "did you mean 'battle'"),
        (["rules", "units.Clubmen"], "did you mean 'Clubman'"),
        (["rules", "--tuning", "standrd"], "did you mean 'standard'"),
        (["replay", "scenario.json"], "not an Epochal save"),
        (["save", "scenario.json", "--t", "nan", "--out", "a"], "--t"),
        (["save", "scenario.json", "--t", "1", "--out", "scenario.json/a"], "cannot be written"),
    ],
)
def test_bad_input_gets_one_message(command, write, arguments, message):
    write(demo())
    assert message in answer(command("epochal", *arguments, "--json"), 2)["error"]["message"]


def test_bench_reports_a_case(command):
    done = command("epochal", "bench", "economy", "--json")
    figures = {figure["name"]: figure["value"] for figure in json.loads(done.stdout)["cases"]["economy"]}
    assert figures["still gathering at the end"] == 5000
    assert figures["trees felled"] > 1000


def test_a_figure_can_fail_or_go_unmeasured():
    assert [Figure("", value, "<", 5).holds for value in (4, 5, None)] == [True, False, None]


def test_the_manuals_examples_run(command, tmp_path):
    def example(page, language):
        return re.search(f"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL)[1]

    shutil.copytree(ROOT / "scenarios", tmp_path / "scenarios")
    for page in ("epochal/reference/scenarios.md", "epochal/concepts/maps.md", "epochal/concepts/ai.md"):
        (tmp_path / "example.json").write_text(example(page, "json"))
        answer(command("lastro", "lab", "run", "example.json", "--json"))
    (tmp_path / "mine.toml").write_text(example("epochal/concepts/rules.md", "toml"))
    assert (
        answer(command("epochal", "rules", "jobs.wood", "--tuning", "mine.toml", "--json"))["jobs.wood.rate_per_s"]
        == 0.3
    )
    for line in example("epochal/how-to/saves.md", "sh").splitlines():
        answer(command(*line.split(), "--json"))


def test_the_manual_lists_every_command_event_and_gauge():
    pages = "epochal/reference/scenarios.md", "epochal/how-to/fuzzing.md", "lastro/how-to/fuzz.md"
    page = "".join((ROOT / "docs" / name).read_text(encoding="utf-8") for name in pages)
    for name in [*HANDLERS, *EVENTS, *(f"{gauge}.PLAYER" for gauge in BY_PLAYER)]:
        assert f"`{name}`" in page


def test_no_input_or_other_file_is_overwritten(command, write, tmp_path):
    write(demo())
    (tmp_path / "lastro.toml").write_text("format = 1\n")
    (tmp_path / "link.png").symlink_to("lastro.toml")
    for _ in range(2):
        assert command("epochal", "save", "scenario.json", "--t", 0, "--out", "game").returncode == 0
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for words, said in (
        (["save", "scenario.json", "--out", "new/../scenario.json"], "is an input"),
        (["save", "game", "--out", "game"], "is an input"),
        (["save", "game", "--out", "lastro.toml"], "is not a .epochal file"),
        (["screenshot", "game", "--out", "link.png"], "is not a .png file"),
    ):
        done = command("epochal", *words, "--t", 1)
        assert (done.returncode, said in done.stderr) == (2, True)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
