"""A profile as an engine."""

import json

import pytest

from lastro.lab import BadInputError, load_request, run_scenario

SETUP = {
    "sides": {"north": {}, "south": {}},
    "fleet": [
        {"tag": "skiffs", "type": "skiff", "side": "North", "count": 2, "at": [2, 5]},
        {"tag": "barge", "type": "Barge", "side": "south", "at": [46, 0]},
    ],
}


def write(example_game, **keys):
    path = example_game.root / "crossing.json"
    path.write_text(json.dumps({"name": "crossing", "tuning": "retail", "setup": SETUP, "stop_when": "t >= 2"} | keys))
    return path


def run(example_game, **keys):
    result = run_scenario(write(example_game, **keys), out=example_game.root / "run", engine="ferry")
    example_game.wait_until_none_is_left()
    return result, [json.loads(line) for line in (example_game.root / "run/events.jsonl").read_text().splitlines()]


def test_readings_become_events(example_game):
    commands = [
        {"t": 0, "do": "move", "boats": {"side": "south"}, "to": [60, 0]},
        {"t": 0.5, "do": "tow", "boats": "skiffs", "tag": "towed"},
        {"t": 1.5, "do": "move", "boats": "barge", "to": [60, 0]},
    ]
    measure = {
        "skiff_x": "mean('launched.x', tag='skiffs')",
        "x": "first('moved.x', type='Barge')",
        "lost": "total('scraped.lost', side='south')",
        "hull": "last('scraped.hull')",
        "sank_s": "first('sank', tag='barge')",
        "towed": "count('joined', tag='towed')",
        "rejected": "count('rejected')",
        "afloat": "afloat.north * 10 + afloat.south",
    }
    result, (header, *_) = run(example_game, commands=commands, measure=measure)
    expected = {"skiff_x": 2, "x": 50, "lost": 30, "hull": 0, "sank_s": 1.1, "towed": 1, "rejected": 1, "afloat": 40}
    assert result.measures == expected
    assert (header["tuning"], len(header["build_hash"])) == ("retail", 64)


def test_what_is_given_is_seen_throughout_and_a_gauge_may_be_a_name(example_game):
    changes = """
    engine.given = "lead = 70"
    engine.setup.fleet.do = "launch_boat(type, side, at[0] + lead, at[1])"
    engine.gauges.lead = "lead"
    engine.gauges.last = { vocabulary = "side", value = "numbers.side[-1]" }
    engine.gauges.nobody = { vocabulary = "side", value = "None" }
    """
    measure = {"x": "mean('launched.x', tag='skiffs')"}
    result = run_scenario(
        write(example_game, measure=measure), out=example_game.root / "run", engine=example_game.extend(changes)
    )
    gauges = json.loads((example_game.root / "run/events.jsonl").read_text().splitlines()[-1])["gauges"]
    assert (result.measures["x"], gauges["lead"], gauges["last"], gauges["nobody"]) == (9, 70, "south", None)


def test_a_call_about_a_half_built_subject_changes_no_other_event(example_game):
    changes = """
    engine.events.launching = { on = "call", address = "base + AT_launch_boat", subject = "len(boats) + 1" }
    engine.events.joined.fields = { x = "now.x", below = "signed(2 ** 32 - 5)" }
    """
    commands = [{"t": 0.5, "do": "tow", "boats": "barge", "tag": "towed"}]
    path = write(example_game, commands=commands, record=["launching", "joined"])
    run_scenario(path, out=example_game.root / "run", engine=example_game.extend(changes))
    header, *events = map(json.loads, (example_game.root / "run/events.jsonl").read_text().splitlines())
    found = {each["event"]: each for each in events}
    assert [found[kind][name] for kind in ("launching", "joined") for name in ("type", "tag")] == ["Barge", "towed"] * 2
    assert (found["joined"]["x"], found["joined"]["below"]) == (460, -5)
    assert '["launched", "joined"]' in json.dumps(header)


def test_a_recording_compares_with_the_live_program(example_game):
    run(example_game, commands=[{"t": 0, "do": "move", "boats": "skiffs", "to": [9, 5]}], record=["launched", "moved"])
    done = example_game.lastro("compare", "crossing.json", "--original", "run", "--remake", "ferry")
    assert done.returncode == 0, done.stdout + done.stderr
    profile = example_game.root / "profiles/ferry.toml"
    profile.write_text(profile.read_text().replace("AT_scrape =", "AT_graze ="))
    done = example_game.lastro("compare", "crossing.json", "--original", "run", "--remake", "run")
    assert "unknown name 'AT_scrape'" in done.stdout + done.stderr


@pytest.mark.parametrize(
    "keys, words",
    [
        ({"tuning": "cheap"}, "the program is running retail"),
        ({"commands": [{"t": 1, "do": "ask"}]}, "modal screen"),
        ({"setup": SETUP | {"fleet": [SETUP["fleet"][1] | {"at": [95, 0]}]}}, "the hull gave way"),
    ],
)
def test_a_run_that_proves_nothing_says_why(example_game, keys, words):
    result, events = run(example_game, **keys)
    assert result.verdict == "inconclusive" and words in result.problem
    assert events[0]["event"] == "header" and events[-1]["event"] != "end"


@pytest.mark.parametrize(
    "keys, words",
    [
        ({"setup": {"flet": []}}, "did you mean 'fleet'"),
        ({"setup": SETUP | {"sides": {"a": {}, "b": {}, "c": {}}}}, "room for 2"),
        ({"setup": SETUP | {"fleet": [{"type": "Skif", "side": "north", "at": [0, 0]}]}}, r"fleet\[0\].type.*'Skiff'"),
        ({"setup": SETUP | {"fleet": [{"type": "Skiff", "side": "north"}]}}, "one of 'at' and 'area'"),
        ({"commands": [{"t": 0, "do": "move", "boats": "skifs", "to": [1, 1]}]}, r"commands\[0\].boats.*'skiffs'"),
        ({"commands": [{"t": 0, "do": "mov"}]}, "did you mean 'move'"),
    ],
)
def test_a_mistake_is_found_without_the_program(example_game, keys, words):
    example_game.program.unlink()
    with pytest.raises(BadInputError, match=words):
        load_request(write(example_game, **keys), "ferry")
