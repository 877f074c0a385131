"""`lastro live` on a 32-bit Windows program, through a workspace's profile and recovered layouts."""

import hashlib
import json
import struct
from pathlib import Path

import psutil
import pytest
from live_workspace import wait_until
from windows_game_workspace import WindowsGameWorkspace

from lastro.core.processes.child import Child
from lastro.core.processes.tree import is_alive
from lastro.live.process.wine import find_wine_program
from lastro.live.process.wine_prefix import wine_environment

IMPATIENT = "[clock]\ntimeout_s = 3"


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    return WindowsGameWorkspace(tmp_path_factory.mktemp("harbour"))


@pytest.fixture
def windows_game(workspace):
    yield workspace
    workspace.live("stop", status=None)


@pytest.fixture(scope="module")
def paused(tmp_path_factory):
    """One launch for several tests. Each has a boat of its own, or changes nothing."""
    windows_game = WindowsGameWorkspace(tmp_path_factory.mktemp("held"))
    windows_game.started = windows_game.live("start", "harbour")
    yield windows_game
    windows_game.live("stop")


def scan(windows_game, expression):
    return windows_game.live("scan", expression)["value"]


def start(windows_game, profile):
    """Gives the program, its daemon and whatever else that has started."""
    daemon = psutil.Process(windows_game.live("start", profile)["pid"]).parent()
    return [daemon, *daemon.children(recursive=True)]


def wait_until_gone(processes):
    wait_until(lambda: not any(map(is_alive, processes)))


def trace_of(windows_game):
    return [json.loads(line) for line in Path(windows_game.live("trace")["trace"]).read_text().splitlines()]


def test_it_is_paused_before_its_first_tick_and_states_its_build(paused):
    started = paused.started
    assert (started["tick"], started["time_s"], started["modal"]) == (0, 0, False)
    assert (started["build"], started["tuning"]) == ("tested", "plain")
    assert started["sha256"] == hashlib.sha256(paused.program.read_bytes()).hexdigest()


def test_an_order_waits_in_the_queue_and_reaches_only_the_selection(paused):
    paused.live("inject", "select", 4)
    paused.live("inject", "sail", 12, 6)
    assert scan(paused, "[queued, boats[0].goal]") == [2, [10, 5]]
    paused.live("step", 4)
    places, selected, sent = scan(paused, "[[[each.id, each.x, each.y] for each in boats[:2]], selected, sent]")
    assert (places, selected) == ([[4, 12, 6], [7, 20, 5]], [4])
    # The program's own serialiser has run on the object that was built from the recovered layout.
    assert bytes(sent) == struct.pack("<BBhh", 0x22, 1, 6, 12)


def test_a_message_that_does_not_fit_its_object_is_not_sent(paused):
    assert "does not fit" in paused.error("inject", "select", *range(9), status=2)
    assert scan(paused, "queued") == 0


@pytest.mark.parametrize(
    ("call", "value"),
    [("fare 2 -3", 11), ("toll 5 2", 33), ("berth 1 2 3", 123), ("crossing_s 7.5 2", 3.75)],
    ids=["cdecl", "stdcall", "fastcall", "floats"],
)
def test_a_call_keeps_its_convention(paused, call, value):
    assert paused.live("call", *call.split())["value"] == value


def test_a_thiscall_looks_up_by_id(paused):
    boat = paused.live("call", "find_boat", "HARBOUR", 7)["value"]
    assert (boat["id"], boat["x"], boat["cargo_tons"]) == (7, 20, 0)
    assert paused.live("call", "find_boat", "HARBOUR", 8)["value"] is None


def test_the_program_handles_its_own_faults_and_never_sees_a_bad_read(paused):
    before = scan(paused, "faults_handled")
    paused.live("step", 10)
    assert "nothing can be read at 0x0" in paused.error("scan", "u32(0)", status=3)
    assert paused.live("call", "survive_fault")["value"] == before + 11


def test_a_field_that_the_profile_lacks_is_found_and_watched(paused):
    paused.live("inject", "select", 9)
    paused.live("inject", "sail", 33, 5)
    assert paused.live("find", 70000, "--tolerance", 100, "--new")["count"] >= 3
    paused.live("step", 2)
    paused.live("find", "--decreased")
    found = paused.live("find", 70007)
    assert [each["place"] for each in found["candidates"]] == ["boats[2] + 0x1c"]
    changes = paused.live("watch", "i32(boats[2] + 0x1c)", "--ticks", 10)["changes"]
    assert [each["value"] for each in changes] == [70007, 70006, 70005, 70004, 70003]


def test_prove_tells_an_obeyed_command_from_an_ignored_one(windows_game):
    answer = windows_game.live("prove", "harbour", status=1)
    assert answer["proved"] == ["select", "sail", "anchor", "load"]
    assert answer["commands"]["scuttle"]["verdict"] == "failed"
    load = answer["commands"]["load"]
    assert (load["before"], load["after"], load["control"]["after"]) == (0, 25, 0)


def test_under_a_modal_screen_ticks_rise_and_nothing_is_called_failed(windows_game):
    assert windows_game.live("start", "harbour", "--set", "modal=1")["modal"]
    stepped = windows_game.live("step", 20, status=3)
    assert (stepped["tick"], stepped["time_s"]) == (20, 0) and "modal" in stepped["reason"]
    assert "nothing was sent" in windows_game.error("inject", "select", 4, status=3)
    commands = windows_game.live("prove", "--held", "load", "scuttle", status=3)["commands"]
    assert [(each["verdict"], "modal" in each["reason"]) for each in commands.values()] == [("inconclusive", True)] * 2


def test_a_modal_screen_that_the_guard_misses_shows_in_the_programs_time(windows_game):
    blind = windows_game.extend('[guards]\nmodal = "False"', "blind")
    load = windows_game.live("prove", blind, "load", "--set", "modal=1", status=3)["commands"]["load"]
    assert load["verdict"] == "inconclusive" and "time stands still" in load["reason"]


def test_a_running_program_is_attached_to_and_runs_on_afterwards(windows_game):
    with Child(["wine", windows_game.program], env=wine_environment(windows_game.environment)) as child:
        wait_until(lambda: find_wine_program(child.pid) == windows_game.program)
        first = windows_game.live("attach", child.pid)
        assert first["program"] == str(windows_game.program)
        windows_game.live("inject", "select", 7)
        windows_game.live("inject", "load", 5)
        assert windows_game.live("step", 1)["tick"] == first["tick"] + 1
        windows_game.live("stop")
        again = windows_game.live("attach", child.pid, "--profile", "harbour")
        assert again["tick"] > first["tick"] + 1
        assert scan(windows_game, "[boats[1].cargo_tons, faults_handled]") == [5, again["tick"]]
        windows_game.live("stop")
        assert child.poll() is None


def test_an_unknown_build_is_refused(windows_game):
    other = windows_game.program.with_name("patched.exe")
    other.write_bytes(windows_game.built.data + b"\0")
    sha256 = hashlib.sha256(other.read_bytes()).hexdigest()
    assert sha256 in windows_game.error("start", "harbour", "--program", other, status=2)
    with Child(["wine", other], env=wine_environment(windows_game.environment)) as child:
        wait_until(lambda: find_wine_program(child.pid) == other)
        assert sha256 in windows_game.error("attach", child.pid, "--profile", "harbour", status=2)


def test_a_crash_in_a_tick_is_reported_with_its_address_and_keeps_the_trace(windows_game):
    processes = start(windows_game, "harbour")
    windows_game.live("inject", "trouble", 1)
    message = windows_game.error("watch", "queued", status=3)
    assert "crashed" in message and "page fault" in message
    assert f"at address {windows_game.built.address('crash') >> 4:07X}" in message
    assert [line["event"] for line in trace_of(windows_game)] == [
        "header",
        "start",
        "inject",
        "watched",
        "watch",
        "end",
    ]
    wait_until_gone(processes)


@pytest.mark.parametrize(("function", "words"), [("crash", "crashed"), ("hang", "has not returned after 3 s")])
def test_a_call_that_crashes_or_hangs_ends_the_session(windows_game, function, words):
    processes = start(windows_game, windows_game.extend(IMPATIENT, "impatient"))
    assert words in windows_game.error("call", function, status=3)
    *_, call, end = trace_of(windows_game)
    assert call["request"]["function"] == function and words in end["reason"]
    wait_until_gone(processes)


def test_a_tick_that_hangs_is_reported_and_can_be_stopped(windows_game):
    processes = start(windows_game, windows_game.extend(IMPATIENT, "impatient"))
    windows_game.live("inject", "trouble", 2)
    message = windows_game.error("step", status=3)
    assert "has not reached its tick hook for 3 s" in message and "`lastro live stop`" in message
    windows_game.live("stop")
    wait_until_gone(processes)


def test_a_hook_at_the_entry_point_is_refused_with_the_remedy(windows_game):
    early = windows_game.extend(f"[[launch.hooks]]\naddress = {windows_game.built.address('start')}", "early")
    assert "launch.hooks[0]: under Wine the entry point cannot be hooked" in windows_game.error(
        "start", early, status=2
    )


def test_a_killed_daemon_leaves_no_program_behind(windows_game):
    daemon, *others = start(windows_game, "harbour")
    assert any("harbour.exe" in each.name() for each in others)
    daemon.kill()
    wait_until_gone(others)
