"""Events compared one by one, from the command line, on two engines that report what a test gives them."""

import html
import json
import random
import shutil
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from lastro.cli import lastro

WORKSPACE = """\
remake = "new"
engines.old.python = "engines.py:Old"
engines.new.python = "engines.py:New"

[[comparisons]]
scenarios = "scenarios"
original = "old"
"""
SCENARIO = "scenarios/volley.json"
COUNT = {"shots": "count('shot')"}
SHIPS = [{"event": "spawned", "t": 0, "id": 1 + index, "tag": "ship", "index": index} for index in range(2)]


def shot(t, ship=1, **fields):
    values = {"direction": 1, "speed": 10, "x": 4, "sound": "pop", "target": 3 - ship, "target_tag": "ship"}
    return {"event": "shot", "t": t, "id": ship, "tag": "ship", **values, **fields}


VOLLEY = [shot(t, ship, direction=ship * t) for t in (1, 2, 3, 4) for ship in (1, 2)]


@pytest.fixture(autouse=True)
def workspace(in_an_empty_folder):
    shutil.copy(Path(__file__).with_name("mock_scripted_engine.py"), "engines.py")
    Path("lastro.toml").write_text(WORKSPACE)
    Path("scenarios").mkdir()
    write("old", VOLLEY)
    write("new", VOLLEY)
    write_scenario()


def write(side, *runs, ships=SHIPS, **options):
    Path(f"{side}.json").write_text(json.dumps({"runs": [[*ships, *run] for run in runs], **options}))


def write_scenario(**keys):
    Path(SCENARIO).write_text(json.dumps({"stop_when": "t >= 10", "measure": COUNT, **keys}))


def call(*words):
    done = CliRunner().invoke(lastro, list(map(str, words)), standalone_mode=False, catch_exceptions=False)
    return done.return_value or 0, done.stdout


def compare(remake=None, *options, **keys):
    if remake is not None:
        write("new", remake)
    write_scenario(**keys)
    return json.loads(call("compare", SCENARIO, "--json", *options)[1])


def changed(events, **changes):
    return [each | {name: change(each[name]) for name, change in changes.items()} for each in events]


def counts(document):
    return [document["events"]["shot"]["counts"][sort] for sort in ("missing", "extra", "changed")]


BACKWARDS = changed(VOLLEY, direction=lambda each: -each)


@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"measure": {}, "record": ["shot"]},
        {"tolerance": {"shots": 2}},
        {"tolerance": {"shots": "50%"}},
        {"measure": {**COUNT, "aim": "mean('shot.direction')"}, "tolerance": {"aim": "any"}},
        {"measure": {"speed": "mean('shot.speed')"}, "tolerance": {"speed": 100}},
        {"tolerance": {"event.shot.t": "any", "event.shot.speed": "any"}},
    ],
)
def test_a_remake_that_fires_every_shot_the_wrong_way_fails(keys):
    assert compare(VOLLEY, **keys)["verdict"] == "pass"
    document = compare(BACKWARDS, **keys)
    assert (document["verdict"], document["events"]["shot"]["fields"]) == ("fail", {"direction": 8})
    assert document["diagnosis"][-1] == (
        "the first to differ is the 'shot' of ship[0] at 1 s: direction is 1 in the original and -1 in the remake"
    )


def test_the_first_difference_is_shown_among_its_neighbours():
    sound = "<b>[red]</b>\x1b"
    document = compare([*VOLLEY[:4], VOLLEY[4] | {"sound": sound}, *VOLLEY[5:]])
    first = document["events"]["shot"]["first_difference"]
    assert (first["sort"], first["t"], first["subject"], first["fields"]) == ("changed", 3, "ship[0]", ["sound"])
    assert [[each["t"] for each in first["remake"][part]] for part in ("before", "after")] == [[1, 2], [4]]
    status, printed = call("compare", SCENARIO, "--html", "page.html")
    marked = [line for line in printed.splitlines() if line.split()[0] in ("original", "remake") and "GAP" in line]
    assert (status, ["'pop'" in line for line in marked]) == (1, [True, False])
    page = Path("page.html").read_text()
    assert "<b>[red]" not in page
    assert "\x1b" not in printed
    assert f"<td>{sound!r}</td>" in html.unescape(page)


def test_a_missing_event_counts_once():
    document = compare([VOLLEY[0], *VOLLEY[2:]], measure={}, record=["shot"])
    assert counts(document) == [1, 0, 0]
    assert document["diagnosis"][-1].endswith("ship[1] at 1 s: only the original has it")
    assert counts(compare([*VOLLEY, VOLLEY[0]])) == [0, 1, 0]


def test_other_ids_order_frame_and_tick_change_nothing():
    def renumber(events):
        return [each | {key: 90 - each[key] for key in ("id", "target") if key in each} for each in events]

    shots = changed(renumber(VOLLEY[::-1]), x=lambda x: x * 3, t=lambda t: t - 0.3)
    write("new", shots, ships=renumber(SHIPS)[::-1], scale=3, tick_s=0.1)
    assert compare()["verdict"] == "pass"
    write("new", changed(shots, t=lambda t: t - 0.3), ships=renumber(SHIPS), scale=3, tick_s=0.1)
    assert compare()["events"]["shot"]["fields"] == {"t": 8}


@pytest.mark.parametrize(
    "changes",
    [
        {"t": lambda t: t + 0.5},
        {"id": lambda id_: 3 - id_},
        {"target": lambda _: 1},
        {"x": lambda x: x + 1e-6},
        {"speed": lambda _: None},
    ],
)
def test_each_part_of_an_event_is_compared(changes):
    document = compare(changed(VOLLEY, **changes))
    assert document["verdict"] == "fail", document["diagnosis"]


def test_an_id_that_is_reused_within_the_tick_may_be_either_subjects():
    heir = {**SHIPS[0], "t": 2, "index": 2}
    write("old", [shot(2), heir, shot(3)])
    assert compare([shot(2), heir | {"id": 7}, shot(3, id=7)])["verdict"] == "pass"
    assert compare([shot(2), heir | {"id": 7}, shot(3)])["verdict"] == "fail"


@pytest.mark.parametrize(
    ("name", "original", "same", "other"),
    [
        ("speed", 2**63 - 1, 2**63 - 1, 2**63 - 2),
        ("speed", 0, -0.0, 1e-300),
        ("price", "12345678901234567.10", "12345678901234567.1", "12345678901234567.11"),
    ],
)
def test_numbers_are_compared_with_all_their_digits(name, original, same, other):
    write("old", [shot(1, **{name: original})])
    assert [compare([shot(1, **{name: each})])["verdict"] for each in (same, other)] == ["pass", "fail"]


def test_a_field_that_only_one_side_has():
    aimless = [{name: value for name, value in each.items() if name != "direction"} for each in VOLLEY]
    assert "the remake's 'shot' events have no field direction, and the original's do" in compare(aimless)["diagnosis"]
    document = compare(tolerance={"Event.Shot.Direction": "any"})
    assert (document["verdict"], document["loosenings"]) == ("pass", ["event.shot.direction has the tolerance any"])
    write("old", aimless)
    document = compare(VOLLEY)
    assert document["verdict"] == "pass"
    assert "the original's 'shot' events have no direction" in document["notes"][0]


def test_a_timeline_judges_only_its_own_fields_and_the_rate():
    write("old", [shot(t) for t in (1, 2, 3, 4)], has_path=True)
    keys = {"measure": {}, "record": ["shot"]}
    assert compare([shot(t, x=4.2) for t in (1.5, 3)], **keys)["events"]["shot"]["within"]
    for shots in ([shot(1), shot(2, direction=5)], [shot(1), shot(2.5, direction=5), shot(3)]):
        assert not compare(shots, **keys)["events"]["shot"]["within"]


FASTER, LATER = changed(VOLLEY, speed=lambda each: each + 0.1), changed(VOLLEY, t=lambda t: t + 1)
SPEED = {"speed": "mean('shot.speed')"}


@pytest.mark.parametrize(
    ("remake", "measure", "tolerance", "verdict"),
    [
        (FASTER, COUNT, {"event.shot.speed": 0.1}, "pass"),
        (FASTER, COUNT, {"event.shot.speed": "0.9%"}, "fail"),
        (FASTER, SPEED, {"speed": "1%"}, "pass"),
        (FASTER, SPEED, {"speed": "1%", "event.shot.speed": 0}, "fail"),
        ([VOLLEY[0] | {"speed": 5}, VOLLEY[1] | {"speed": 15}, *VOLLEY[2:]], SPEED, {"speed": "1%"}, "fail"),
        (FASTER, {"speed": "mean('shot.speed', direction=8)"}, {"speed": 1}, "fail"),
        (LATER, COUNT, {"event.shot.t": 1}, "pass"),
        (LATER, COUNT, {"event.shot.t": 0.5}, "fail"),
        (LATER, {"start": "first('shot')"}, {"start": 1}, "pass"),
        (LATER, COUNT, {"event.shot.t": "any"}, "pass"),
        (changed(VOLLEY, t=lambda t: 5 - t), COUNT, {"event.shot.t": "any"}, "fail"),
        (VOLLEY[1:], COUNT, {"shots": 1}, "pass"),
        ([*VOLLEY[2:], shot(7), shot(8)], COUNT, {"shots": 1}, "fail"),
        (VOLLEY[1:], {"shots": "count('shot', direction=8)"}, {"shots": 1}, "fail"),
        (BACKWARDS, COUNT, {"event.shot": "any"}, "pass"),
        (BACKWARDS, {}, {"event.shot": "any"}, "inconclusive"),
    ],
)
def test_a_tolerance_allows_what_it_says_and_no_more(remake, measure, tolerance, verdict):
    document = compare(remake, measure=measure, tolerance=tolerance, record=["shot"])
    assert document["verdict"] == verdict
    assert verdict != "pass" or document["loosenings"] or document["events"]["shot"]["allowed"]


def test_events_within_their_tolerances_are_paired_in_any_order():
    draw = random.Random(1)
    crowd = [shot(1, x=index // 9, speed=index % 9) for index in range(81)]
    write("old", crowd)
    jittered = changed(
        crowd, x=lambda x: x + draw.uniform(-0.4, 0.4), speed=lambda each: each + draw.uniform(-0.4, 0.4)
    )
    assert compare(jittered, tolerance={"event.shot.x": 0.4, "event.shot.speed": 0.4})["verdict"] == "pass"


def test_an_event_gives_up_the_partner_that_another_needs():
    write("old", [shot(1, speed=2), shot(2, speed=0)])
    tolerance = {"event.shot.t": 1, "event.shot.speed": 1}
    assert compare([shot(1, speed=1), shot(2, speed=3)], tolerance=tolerance)["verdict"] == "pass"


@pytest.mark.parametrize(
    ("tolerance", "cause"),
    [
        ({"event.shoot": "any"}, "did you mean 'shot'"),
        ({"event.shot.sped": 1}, "did you mean 'speed'"),
        ({"event.shot": 1}, "name a field"),
        ({"event.shot.sound": 1}, "not a quantity"),
        ({"event.shot.target": 1}, "not a quantity"),
    ],
)
def test_a_tolerance_without_effect_is_refused(tolerance, cause):
    error = compare(tolerance=tolerance)["error"]
    assert cause in error["message"]
    assert error["file"].endswith("volley.json")


class TestSeeds:
    def runs(self, source, **changes):
        """Five runs in which the times and the speeds are random, and the directions are not."""
        draw = random.Random(source)
        times = (sorted(draw.sample(range(1, 19), 12)) for _ in range(5))
        return [changed([shot(t / 2, speed=draw.randint(5, 15)) for t in each], **changes) for each in times]

    def judge(self, runs):
        write("old", *self.runs(0))
        write("new", *runs)
        return compare(None, "--seeds", 5)

    @pytest.mark.parametrize("source", range(1, 6))
    def test_a_remake_with_draws_of_its_own_passes(self, source):
        document = self.judge(self.runs(source))
        assert (document["verdict"], sorted(document["events"]["shot"]["noise"])) == ("pass", ["speed", "t"])

    @pytest.mark.parametrize("changes", [{"direction": lambda each: -each}, {"speed": lambda each: each + 6}])
    def test_noise_excuses_neither_another_field_nor_another_distribution(self, changes):
        assert (
            f"the original's seeds do, in {next(iter(changes))}" in self.judge(self.runs(1, **changes))["diagnosis"][1]
        )

    def test_one_wrong_event_on_one_seed_is_found(self):
        runs = self.runs(1)
        runs[3][5]["direction"] = 2
        assert self.judge(runs)["verdict"] == "fail"

    def test_a_remake_that_makes_the_same_draws_is_compared_exactly(self):
        assert self.judge(self.runs(0, speed=lambda each: 20 - each))["verdict"] == "fail"


def test_a_recording_identifies_its_subjects_and_must_have_every_kind():
    Path("lastro.toml").write_text(WORKSPACE + 'recordings = "recordings"\n')
    hit = {"event": "hit", "t": 5, "id": 1}
    write("old", [*VOLLEY, hit])
    assert call("lab", "record")[0] == 0
    document = compare([*changed(VOLLEY, id=lambda id_: 3 - id_), hit])
    assert document["verdict"] == "fail", document["diagnosis"]
    document = compare([*VOLLEY, hit | {"t": 6}], record=["hit"])
    assert document["verdict"] == "inconclusive"
    assert "the scenario records hit, and a trace does not" in document["diagnosis"][0]


def test_an_accepted_difference_holds_only_while_it_is_the_same():
    entry = f'{WORKSPACE}[[accept]]\nscenario = "{SCENARIO}"\nwhat = "event.shot"\nreason = "mirrored"\n'
    Path("lastro.toml").write_text(f"{entry}original = 8\nremake = 8\n")
    document = compare(BACKWARDS)
    assert document["verdict"] == "fail"
    Path("lastro.toml").write_text(entry + document["diagnosis"][0].partition("write ")[2])
    assert compare(BACKWARDS[::-1])["verdict"] == "pass"
    assert compare([*BACKWARDS[:7], BACKWARDS[7] | {"speed": 9}])["verdict"] == "fail"
    assert "remove the entry" in compare(VOLLEY)["diagnosis"][0]


def test_a_fit_names_the_events_that_still_differ():
    write_scenario(measure=SPEED, tolerance={"speed": "1%"})
    words = "fit", SCENARIO, "--original", "old", "--vary", "boost=1:4", "--trials", 10, "--out", "found.toml"
    write("new", changed(BACKWARDS, speed=lambda each: each / 2))
    document = json.loads(call(*words, "--json")[1])
    assert (document["verdict"], [each["fields"] for each in document["events"]]) == ("pass", [{"direction": 8}])
    assert "the events of volley still differ" in call(*words)[1]


class TestGate:
    @pytest.fixture(autouse=True)
    def committed(self, workspace, need):
        write("new", changed(BACKWARDS, speed=lambda each: each + 4))
        identity = "-c", "user.name=test", "-c", "user.email=test@example.org"
        for words in (["init"], ["add", "."], ["commit", "-m", "Start"]):
            subprocess.run([need("git"), *identity, *words], check=True, capture_output=True)

    @pytest.mark.parametrize(
        ("remake", "verdict"),
        [
            (changed(BACKWARDS, speed=lambda each: each + 1), "accepted"),
            (changed(VOLLEY, t=lambda t: t + 0.5), "rejected"),
        ],
    )
    def test_a_fix_must_bring_a_field_closer_and_break_none(self, remake, verdict):
        write("new", remake)
        assert json.loads(call("fix", SCENARIO, "--json")[1])["verdict"] == verdict

    @pytest.mark.parametrize(
        ("keys", "move"),
        [
            ({"tolerance": {"event.shot.direction": "any"}}, "event.shot.direction is loosened from none to any"),
            ({"measure": COUNT | SPEED, "tolerance": {"speed": 4}}, "also loosens the comparison of each shot event"),
        ],
    )
    def test_a_loosening_is_a_moved_goalpost(self, keys, move):
        write_scenario(**keys)
        status, printed = call("check", "--since", "HEAD", "--only", "goalpost")
        assert (status, move in " ".join(printed.split())) == (1, True)
