"""`lastro live` on a real process, as a user runs it."""

import json
import os
import signal
import stat
import subprocess
import sys
from contextlib import ExitStack
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client
from pathlib import Path
from unittest import mock

import psutil
import pytest
from live_workspace import wait_until

from lastro.core.processes.tree import is_alive
from lastro.live.requests import perform
from lastro.live.session.launch_and_attach import attach

QUICK = "clock.timeout_s = 1\n"


def trace_of(example_game):
    return [json.loads(line) for line in example_game.live("trace")["text"].splitlines()]


def daemon_of(example_game):
    return json.loads((example_game.root / "live/main/daemon.json").read_text())


def test_a_program_is_paused_read_called_and_ordered(example_game):
    started = example_game.live("start", "ferry", "--set", "SEED=0x10")
    assert (started["tick"], started["build"], started["tuning"]) == (0, "1.0", "retail")
    assert example_game.live("scan", "u32(base + AT_seed)")["value"] == 16
    assert example_game.live("inject", "sail", 1, 30)["unproved"] == ["sail"]
    assert example_game.live("step", 10)["time_s"] == 0.5
    assert [boat["x"] for boat in example_game.live("scan", "boats")["value"]] == [10]
    assert example_game.live("call", "boat_by_id", "boats[0].id")["value"]["hull"] == 30
    assert example_game.live("call", "scale", 1.5, -(2**40))["value"] == -1.5 * 2**40
    changes = example_game.live("watch", "boats[0].x // 2", "--ticks", 4)["changes"]
    assert [(each["tick"], each["value"]) for each in changes] == [(10, 5), (12, 6), (14, 7)]
    assert example_game.live("inject", "rename", "$(x) 'é'")["value"] == "$(x) 'é'"
    assert "tuning retail; tick 14" in example_game.lastro("live", "status").stdout
    assert "already" in example_game.error("start", "ferry", status=2)
    example_game.live("stop")
    example_game.wait_until_none_is_left()
    header, *_, end = trace_of(example_game)
    assert (header["tuning"], header["sha256"], end["reason"]) == ("retail", started["sha256"], "stopped")
    assert "has no program" in example_game.error("step", status=2)


def test_mistakes_leave_the_program_paused(example_game):
    example_game.live("start", "ferry")
    assert "did you mean 'sail'" in example_game.error("inject", "sial", status=2)
    assert "sail BOAT X" in example_game.error("inject", "sail", 1, status=2)
    assert "did you mean 'boats'" in example_game.error("scan", "boatss", status=2)
    assert "nothing can be read at 0x8" in example_game.error("scan", "u32(8)", status=3)
    assert "nobody has looked" in example_game.error("scan", "tide", status=3)
    assert "does not fit" in example_game.error("call", "boat_by_id", 2**40, status=2)
    assert "without a display" in example_game.error("screenshot", status=3)
    assert "division by zero" in example_game.error("scan", "(1 / each for each in [0])", status=2)
    assert "cannot be written as JSON" in example_game.error("scan", "(-1) ** 0.5", status=2)
    assert "limit" in example_game.error("scan", "10**4000 * 10**4000", status=3)
    assert example_game.lastro("live", "scan", "{'this': 'text'}").stdout.split()[:2] == ["this", "text"]
    assert "was for i32" in example_game.lastro("live", "find", 123456, "--within", "boats[0]", "--size", 40).stdout
    assert example_game.live("step")["tick"] == 1


def test_find_within_a_record_reads_no_other_value(example_game):
    example_game.live("start", example_game.extend('values.onward = "step(1)"'))
    assert example_game.live("find", 7000, "--within", "boats[0]")["tick"] == 0


def test_find_discovers_a_field_that_the_profile_lacks(example_game):
    example_game.live("start", "ferry")
    assert example_game.live("find")["count"] > 100_000
    example_game.live("inject", "sail", 1, 30)
    example_game.live("step", 2)
    example_game.live("find", "--decreased")
    example_game.live("step", 2)
    places = [each["place"] for each in example_game.live("find", 6988)["candidates"]]
    assert "boats[0] + 0x1c" in places and len(places) <= 2
    within = example_game.live("find", 4.01, "--type", "f32", "--tolerance", 0.02, "--within", "boats[0]", "--size", 40)
    assert [each["place"] for each in within["candidates"]] == ["this + 0xc"]
    assert example_game.live("find", "--changed", status=1)["count"] == 0


def test_an_attached_program_runs_on_afterwards(example_game):
    with subprocess.Popen([example_game.program, "slowly"]) as program:
        try:
            paused = example_game.live("attach", program.pid)
            assert (paused["profile"], example_game.live("status")["tick"]) == ("ferry", paused["tick"])
            assert "driven already" in example_game.error("attach", program.pid, "--session", "second", status=3)
            example_game.live("stop")
            assert example_game.live("attach", program.pid)["tick"] > paused["tick"]
            example_game.live("stop")
            assert program.poll() is None
        finally:
            program.kill()


def test_frida_has_left_a_program_by_the_time_that_it_is_let_go(example_game):
    """Lastro may exit at once, and the program would crash if Frida were still tracing it."""
    with subprocess.Popen([example_game.program, "slowly"]) as program:
        try:
            maps = Path(f"/proc/{program.pid}/maps")
            with attach("ferry", program.pid):
                assert "frida-agent" in maps.read_text()
            assert "frida-agent" not in maps.read_text() and program.poll() is None
        finally:
            program.kill()


def test_an_unknown_build_is_refused(example_game):
    with example_game.program.open("ab") as file:
        file.write(b"patched")
    assert "is not a build that the profile 'ferry' knows" in example_game.error("start", "ferry", status=2)
    example_game.wait_until_none_is_left()


def test_a_networked_session_is_refused(example_game):
    example_game.live("start", "ferry")
    example_game.live("scan", "write('u8', base + AT_is_online, 1)")
    assert "networked" in example_game.error("inject", "sail", 1, 5, status=2)


@pytest.mark.parametrize("function, words", [("crash", "the hull gave way"), ("hang", "has not returned after 1 s")])
def test_a_breakdown_is_reported_and_keeps_the_trace(example_game, function, words):
    example_game.live("start", example_game.extend(QUICK))
    example_game.live("step", 3)
    assert words in example_game.error("call", function, status=3)
    example_game.wait_until_none_is_left()
    assert [each["event"] for each in trace_of(example_game)] == ["header", "start", "step", "call", "end"]
    assert words in example_game.error("status", status=3)


@pytest.mark.parametrize("victim, words", [("program", "crashed or quit"), ("daemon", "daemon was killed")])
def test_a_kill_between_commands_leaves_nothing_behind(example_game, victim, words):
    pid = example_game.live("start", "ferry")["pid"]
    os.kill(pid if victim == "program" else daemon_of(example_game)["pid"], signal.SIGKILL)
    example_game.wait_until_none_is_left()
    assert words in example_game.error("step", status=3)
    assert example_game.live("start", "ferry")["tick"] == 0


def test_a_long_command_ends_with_its_client_or_with_a_stop(example_game):
    example_game.live("start", example_game.extend('launch.arguments = ["slowly"]'))
    for ending in ("interrupt", "stop"):
        count = len(trace_of(example_game))
        with subprocess.Popen(
            example_game.command("live", "watch", "u32(base + AT_ticks)", "--ticks", 100_000)
        ) as client:
            wait_until(lambda count=count: len(trace_of(example_game)) > count + 2)
            if ending == "interrupt":
                client.kill()
                assert 0 < example_game.live("status")["tick"] < 100_000
            else:
                example_game.live("stop")
                assert client.wait(60) == 3
    example_game.wait_until_none_is_left()


def test_a_stop_overtakes_the_commands_that_wait_their_turn(example_game):
    example_game.live("start", example_game.extend('launch.arguments = ["slowly"]'))
    daemon = daemon_of(example_game)
    request = {"do": "step", "ticks": 1_000_000, "agent": example_game.live("status")["holder"]}
    with ExitStack() as stack:
        clients = [stack.enter_context(Client(daemon["address"], authkey=bytes.fromhex(daemon["key"]))) for _ in "ab"]
        for client in clients:
            client.send_bytes(json.dumps(request).encode())
        assert "is busy with `step` for" in example_game.error("status", "--as", "another", status=3)
        example_game.live("stop")
        assert [json.loads(client.recv_bytes())["error"]["message"] for client in clients] == ["interrupted"] * 2


def test_a_stop_ends_an_expression_that_never_accesses_the_program(example_game):
    example_game.live("start", example_game.extend(QUICK))
    endless = "sum(1 for a in range(10**6) for b in range(10**6)) if u32(base + AT_ticks) else 0"
    with subprocess.Popen(example_game.command("live", "watch", endless)) as client:
        wait_until(lambda: trace_of(example_game)[-1]["event"] == "watched")
        example_game.live("stop")
        assert client.wait(60) == 3
    example_game.wait_until_none_is_left()


def test_a_start_that_is_interrupted_at_once_leaves_the_session_free(example_game):
    with mock.patch("lastro.live.daemon.client._read", side_effect=KeyboardInterrupt), pytest.raises(KeyboardInterrupt):
        perform({"do": "start"})
    assert (example_game.processes(), list(example_game.root.glob("live/main/*.json"))) == ([], [])


@pytest.mark.parametrize(
    "changes, status, words",
    [
        ("clock.hook = 16", 2, "clock: no code lies at 0x10"),
        ("clock.hook = 1.5", 2, "must give an address"),
        ('clock.ticks = "boats"', 2, "clock.ticks: must give a number"),
        ('clock.time_s = "u32(8)"', 3, "clock.time_s: nothing can be read"),
    ],
)
def test_a_start_that_fails_names_the_key_and_leaves_no_session(example_game, changes, status, words):
    assert words in example_game.error("start", example_game.extend(changes), status=status)
    assert "has no program" in example_game.error("status", status=2)
    example_game.wait_until_none_is_left()


def test_a_lease_keeps_out_others_until_it_is_released_or_its_holder_dies(example_game):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as agent:
        example_game.live("start", "ferry", "--as", "first", "--while", agent.pid)
        for command in ("step", "stop"):
            assert "first is driving" in example_game.error(command, "--as", "second", status=3)
        assert example_game.live("status", "--as", "second")["holder"] == "first"
        agent.kill()
    assert example_game.live("step", "--as", "second")["tick"] == 1
    example_game.error("step", "--as", "first", status=3)
    example_game.live("release", "--as", "second")
    example_game.live("stop", "--as", "first")


def test_a_quiet_holder_loses_the_lease(example_game):
    example_game.live("start", "ferry", "--as", "first", "--lease", 0.2)
    wait_until(lambda: example_game.live("status")["holder"] is None)
    example_game.live("stop", "--as", "second")


def test_only_the_owner_can_reach_the_daemon(example_game):
    example_game.live("start", "ferry")
    daemon = daemon_of(example_game)
    for folder in (example_game.root / "live/main", Path(daemon["address"]).parent):
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    assert psutil.Process(daemon["pid"]).net_connections("inet") == []
    with pytest.raises(AuthenticationError):
        Client(daemon["address"], authkey=b"a guess")
    assert is_alive(psutil.Process(example_game.live("status")["pid"]))


def test_a_proof_counts_until_its_command_is_edited(example_game):
    assert example_game.live("prove", "ferry")["proved"] == ["sail", "tow"]
    profile = example_game.root / "profiles/ferry.toml"
    profile.write_text(profile.read_text().replace("after > before", "after >= before + 2"))
    status = example_game.live("start", "ferry")
    assert (status["proved"], status["unproved"]) == (["tow"], ["sail"])
    assert example_game.live("prove", "--held", "sail")["control"] == "same"
    assert example_game.live("status")["unproved"] == []
    example_game.live("stop")
    layouts = example_game.root / "profiles/ferry-messages.json"
    layouts.write_text(layouts.read_text().replace("f32", "i32"))
    assert example_game.live("start", "ferry")["proved"] == []


def test_a_paused_program_proves_nothing_for_a_script_that_it_has_not_loaded(example_game):
    example_game.live("prove", "ferry", "sail")
    example_game.live("start", "ferry")
    script = example_game.root / "profiles/ferry_script.py"
    script.write_text(script.read_text().replace("15", "14"))
    assert "start or attach again" in example_game.live("prove", "--held", "sail", status=2)["error"]["message"]
    example_game.live("stop")
    assert "has changed" in example_game.live("start", "ferry")["stale"]["sail"]
