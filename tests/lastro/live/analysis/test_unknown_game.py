"""From a program with no profile to proved commands and events."""

import json
import os
import shutil
import subprocess
from contextlib import chdir
from pathlib import Path

import pytest
from live_workspace import ExampleGameWorkspace

from lastro.cli.binary import binary
from lastro.core.errors import BadInputError
from lastro.core.processes.child import Child
from lastro.lab import run_scenario
from lastro.live import attach, launch
from lastro.live.analysis.frame_imports import suggest_clock
from lastro.live.analysis.places import read_place
from lastro.live.engine.description import ProfileEngine
from lastro.live.errors import UnknownValueError
from lastro.live.profile.loader import find_profile
from lastro.live.screenshots.displays import virtual_display

TO_PLAY = """["step(20)", "key('enter')", "step(5)"]"""
ADDED = f"""
[commands.slide]
do = "key('right', 3)"
proof = {{ given = {TO_PLAY}, observe = "gun.x", effect = "after > before", ticks = 4 }}

[commands.shoot]
do = "fire(5)"
proof = {{ given = {TO_PLAY}, observe = "gun.shots", effect = "after > before", ticks = 4 }}

[commands.cheat]
do = "write('i32', gun + 8, 7)"
proof = {{ observe = "gun.shots", effect = "after > before", ticks = 2 }}

[commands.dawdle]
do = "step(5)"
proof = {{ given = {TO_PLAY}, observe = "played_ms", effect = "after > before + 30", ticks = 2 }}

[engine]
given = {TO_PLAY}
subjects = "[gun]"
commands.press = {{ do = "key('shift+space')" }}
commands.shoot = {{ do = "shoot()" }}

[engine.events.shot]
on = "call"
at = "return"
address = "launch_shot"
subject = "Gun(argument[0]).id"
fields = {{ speed = "float_argument[0]", shots = "now.shots" }}

[engine.events.fired]
on = "call"
address = "fire"
fields = {{ speed = "argument[0]" }}

[engine.events]
noted = {{ on = "call", address = "note", fields = {{ share = "double_argument[0]" }} }}
met = {{ on = "appeared" }}
counted = {{ on = "call", address = "note" }}
"""


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    """The workspace after a first start, with that session held, and the addresses that a user would have to find."""
    if not (shutil.which("Xvfb") and shutil.which("cc") and Path("/usr/include/X11/Xlib.h").exists()):
        pytest.skip("needs Xvfb, a C compiler and Xlib's headers")
    pytest.importorskip("frida")
    root = tmp_path_factory.mktemp("unknown")
    program = root / "Gun Game"
    subprocess.run(["cc", "-O0", "-o", program, Path(__file__).parents[1] / "unknown_game.c", "-lX11"], check=True)
    symbols = [line.split() for line in subprocess.check_output(["nm", program], text=True).splitlines()]
    subprocess.run(["strip", program], check=True)
    (root / "lastro.toml").write_text("format = 1\n")
    workspace = ExampleGameWorkspace(root)
    workspace.program, workspace.at = program, {each[2]: int(each[0], 16) for each in symbols if len(each) == 3}
    with pytest.MonkeyPatch.context() as patch, chdir(root):
        patch.setenv("LASTRO_LIVE", str(root / "live"))
        patch.setenv("LASTRO_CACHE", str(root / "cache"))
        workspace.first = workspace.live("start", "./Gun Game")
        try:
            workspace.title = [workspace.live("step", 30, status=None), workspace.live("scan", "u8(base)")]
            workspace.live("key", "Return")
            name_things(workspace)
            path = root / "profiles" / "gun-game.toml"
            path.write_text(path.read_text() + ADDED)
            yield workspace
        finally:
            workspace.live("stop")


def name(workspace, symbol, *options):
    binary.main(["name", str(workspace.program), hex(workspace.at[symbol]), symbol, *options], standalone_mode=False)


def name_things(workspace):
    binary.main(["struct", str(workspace.program), "Gun", "id:i32", "x:f32", "shots:i32"], standalone_mode=False)
    for symbol, kind in {"gun": "Gun", "clicked": "i32[3]", "luck": "i32", "played_ms": "i32"}.items():
        name(workspace, symbol, "--type", kind)
    name(workspace, "fire", "--signature", "i32 (i32 speed)")
    name(workspace, "launch_shot")
    name(workspace, "note")
    name(workspace, "message")


def test_a_first_profile_holds_it_and_it_can_be_read_while_it_waits_for_input(prepared):
    assert Path(prepared.first["wrote"]).name == "gun-game.toml"
    assert find_profile("gun-game").clock.tick_s == 0.01
    stepped, read = prepared.title
    assert (stepped["tick"], read["value"]) == (20, 0x7F)


def test_keys_and_clicks_arrive_for_as_many_ticks_as_asked(prepared):
    x = prepared.live("scan", "gun.x")["value"]
    prepared.live("key", "RIGHT", "--ticks", 7)
    prepared.live("step", 5)
    prepared.live("click", 12, 34, "--button", "right")
    assert prepared.live("scan", "[gun.x, clicked]")["value"] == [x + 14, [12, 34, 3]]
    assert "did you mean 'right'" in prepared.error("key", "right", "rihgt", status=2)
    assert "320x200" in prepared.error("click", 320, 5, status=2)
    assert prepared.live("scan", "gun.x")["value"] == x + 14
    assert prepared.live("screenshot", "--out", "now.png")["size"] == [320, 200]


def test_a_value_is_found_by_pages_and_its_writers_by_watching(prepared):
    first = prepared.live("find", "--globals", "--type", "f32", "--aligned", "--limit", 3)
    second = prepared.live("find", "--skip", 2, "--limit", 2)
    assert (second["scans"], second["candidates"][0]) == (1, first["candidates"][2])
    prepared.live("key", "right")
    prepared.live("find", "--increased")
    prepared.live("step")
    (place,) = (each["place"] for each in prepared.live("find", "--unchanged")["candidates"])
    assert place == f"base + {prepared.at['gun'] + 4:#x}"
    assert prepared.live("writes", f"f32({place})", "--ticks", 3, status=1)["writers"] == []
    (writer,) = prepared.live("writes", f"f32({place})", "--ticks", 3, "--key", "right")["writers"]
    assert (writer["count"], writer["value"]) == (3, prepared.live("scan", "gun.x")["value"])
    assert prepared.at["run_frame"] < writer["address"] < prepared.at["main"] and writer["text"].startswith("movss")
    writer, *_ = prepared.live("writes", "message", "--ticks", 3, "--key", "space")["writers"]
    assert writer["is_in_library"] and writer["name"].startswith("fire+")


def test_a_field_or_an_element_is_watched_where_it_is_kept_however_often(prepared):
    for _ in range(25):
        assert prepared.live("writes", "gun.x", "--ticks", 1, "--key", "right")["type"] == "f32"
    with launch("gun-game") as session:
        assert read_place(session, "clicked[-1]", None) == (session.evaluate("address('clicked') + 8"), "i32")
        assert read_place(session, "gun + 4", "u8") == (session.evaluate("address('gun') + 4"), "u8")
        with pytest.raises(BadInputError, match="is computed"):
            read_place(session, "[gun.x + 1][0]", None)


def test_a_step_says_when_the_ticks_take_longer_than_the_profile_says(prepared):
    (prepared.root / "profiles" / "hasty.toml").write_text('extends = "gun-game"\nclock.tick_s = 0.002')
    prepared.live("start", "hasty", "--session", "hasty")
    answer = prepared.live("step", 15, "--session", "hasty")
    prepared.live("stop", "--session", "hasty")
    assert answer["pace_s"] == 0.01 and "pace_s" not in prepared.live("step", 15)


def test_a_hook_keeps_a_record_for_later_expressions(prepared):
    hook = '{ address = "launch_shot", keep = { shooter = "Gun(argument[0])" } }'
    (prepared.root / "profiles" / "keeper.toml").write_text(f'extends = "gun-game"\nlaunch.hooks = [{hook}]')
    with launch("keeper") as session:
        with pytest.raises(UnknownValueError, match="not reached the hook"):
            session.evaluate("shooter")
        session.call("fire", 1)
        assert session.evaluate("shooter.shots") == 1


def test_the_main_loop_and_the_tick_function_are_suggested(prepared):
    answer = prepared.live("calls", "--ticks", 5)
    assert {"XSync", "usleep"} <= {each["name"] for each in answer["imports"] if each["is_once"]}
    assert [row["callers"][0]["function"] for row in answer["imports"] if row["name"] == "XSync"] == [
        prepared.at["draw"]
    ]
    suggested = [answer["suggestion"][key]["address"] for key in ("loop", "tick")]
    assert suggested == [prepared.at["main"], prepared.at["run_frame"]]


def test_a_name_is_a_value_or_a_function_and_never_an_address_by_mistake(prepared):
    shots = prepared.live("scan", "gun.shots")["value"]
    assert prepared.live("call", "fire", 1)["value"] == shots + 1
    assert "has no type" in prepared.error("scan", "message > 0", status=2)
    assert prepared.live("scan", "text(address('message'))")["value"] in ("bang", "boom")
    assert "has no signature" in prepared.error("scan", "launch_shot(gun)", status=2)


def test_an_edit_reaches_the_held_session_or_is_said_not_to(prepared):
    path = prepared.root / "profiles" / "gun-game.toml"
    text = path.read_text()
    try:
        path.write_text(text + "[values]\nanswer = 4 +\n")
        assert "line" in prepared.error("step", status=2)
        path.write_text(text.replace("tick_s = 0.01", "tick_s = 0.5") + "[values]\nanswer = 42\n")
        answer = prepared.live("scan", "answer")
        assert (answer["value"], answer["outdated"]) == (42, ["clock"])
    finally:
        path.write_text(text)
    assert "outdated" not in prepared.live("status")


def test_a_second_start_finds_the_profile_and_the_seed_alone_decides_the_run(prepared):
    assert "wrote" not in (again := prepared.live("start", prepared.program, "--session", "again"))
    seen = prepared.live("scan", "luck", "--session", "again")["value"]
    prepared.live("stop", "--session", "again")
    with launch("gun-game", settings={"seed": 1}) as session:
        assert session.evaluate("luck") != seen == prepared.live("scan", "luck")["value"]
    assert again["profile"] == "gun-game"


def test_it_runs_on_after_being_attached_to_while_it_waits_for_input(prepared):
    with virtual_display((400, 300)) as display, Child([prepared.program], env=os.environ | display) as child:
        for key in ("a", "b", "enter", "right"):
            with attach("gun-game", child.pid) as session:
                session.step(25)
                session.key(key)
                session.step(5)
                x = session.evaluate("gun.x")
        assert x > 100 and child.poll() is None


def test_keys_and_calls_are_proved_but_not_what_lastro_does_itself(prepared):
    outcomes = prepared.live("prove", "gun-game", "slide", "shoot")["commands"]
    assert [each["verdict"] for each in outcomes.values()] == ["proved", "proved"]
    outcomes = prepared.live("prove", "--held", "cheat", "dawdle", status=3)["commands"]
    assert "writes to memory" in outcomes["cheat"]["reason"] and "steps the program" in outcomes["dawdle"]["reason"]

    needed = ProfileEngine(find_profile("gun-game")).dependencies()
    name(prepared, "is_moving", "--type", "i32")
    assert prepared.live("status")["proved"] == ["slide", "shoot"]
    assert ProfileEngine(find_profile("gun-game")).dependencies() == needed
    name(prepared, "fire", "--signature", "i32 (u32 speed)")
    assert list(prepared.live("status")["stale"]) == ["shoot"]
    assert ProfileEngine(find_profile("gun-game")).dependencies() != needed


def run(prepared, engine):
    commands = [{"t": 0, "do": "press"}, {"t": 0.05, "do": "shoot"}]
    scenario = {
        "tuning": "retail",
        "commands": commands,
        "record": ["shot", "fired", "noted", "counted", "met"],
        "stop_when": "t >= 0.1",
    }
    (path := prepared.root / "shots.json").write_text(json.dumps(scenario))
    run_scenario(path, out=prepared.root / "run", engine=engine)
    return [json.loads(line) for line in (prepared.root / "run/events.jsonl").read_text().splitlines()]


def test_events_come_from_a_subject_that_was_there_before_and_from_inside_a_command(prepared):
    events = run(prepared, "gun-game")
    shots = [(each["tick"], each["id"], each["speed"], each["shots"]) for each in events if each["event"] == "shot"]
    assert shots == [(1, 1, 9, 1), (6, 1, 5, 2)]
    assert [each["speed"] for each in events if each["event"] == "fired"] == [9, 5]
    assert [each["share"] for each in events if each["event"] == "noted"] == [0.1, 1e-9] * 10
    assert sum(each["event"] == "counted" for each in events) == 20
    assert [(each["tick"], each["index"]) for each in events if each["event"] == "met"] == [(0, 0)]


def test_a_call_about_an_unknown_subject_is_not_dropped(prepared):
    (prepared.root / "profiles" / "lost.toml").write_text('extends = "gun-game"\nengine.events.shot.subject = "77"')
    with pytest.raises(BadInputError, match="the id 77"):
        run(prepared, "lost")


@pytest.mark.parametrize(
    ("given", "words"), [("./lastro.toml.sh", "is a script"), ("sh", "give its path"), ("./absent", "not found")]
)
def test_what_is_not_a_program_is_refused(prepared, given, words):
    (prepared.root / "lastro.toml.sh").write_text("#!/bin/sh\n")
    assert words in prepared.error("start", given, "--session", "other", status=2)


def test_a_program_that_only_waits_for_events_ticks_at_each():
    hook = ["imported('GetMessageA')"]
    assert suggest_clock({"GetMessageA", "BitBlt"}) == {"hook": hook, "waits": hook}
    assert not suggest_clock({"printf"})["hook"]
