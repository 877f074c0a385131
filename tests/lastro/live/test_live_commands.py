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
from ferry_support import wait_until

from lastro.core.processes.tree import is_alive
from lastro.live.attaching import attach
from lastro.live.requests import perform

QUICK = "clock.timeout_s = 1\n"


def trace_of(ferry):
    return [json.loads(line) for line in ferry.live("trace")["text"].splitlines()]


def keeper_of(ferry):
    return json.loads((ferry.root / "live/main/keeper.json").read_text())


def test_a_program_is_held_read_called_and_ordered(ferry):
    started = ferry.live("start", "ferry", "--set", "SEED=0x10")
    assert (started["tick"], started["build"], started["tuning"]) == (0, "1.0", "retail")
    assert ferry.live("scan", "u32(base + AT_seed)")["value"] == 16
    assert ferry.live("inject", "sail", 1, 30)["unproved"] == ["sail"]
    assert ferry.live("step", 10)["time_s"] == 0.5
    assert [boat["x"] for boat in ferry.live("scan", "boats")["value"]] == [10]
    assert ferry.live("call", "boat_by_id", "boats[0].id")["value"]["hull"] == 30
    assert ferry.live("call", "scale", 1.5, -(2**40))["value"] == -1.5 * 2**40
    changes = ferry.live("watch", "boats[0].x // 2", "--ticks", 4)["changes"]
    assert [(each["tick"], each["value"]) for each in changes] == [(10, 5), (12, 6), (14, 7)]
    assert ferry.live("inject", "rename", "$(x) 'é'")["value"] == "$(x) 'é'"
    assert "tuning retail; tick 14" in ferry.lastro("live", "status").stdout
    assert "already" in ferry.error("start", "ferry", status=2)
    ferry.live("stop")
    ferry.wait_until_none_is_left()
    header, *_, end = trace_of(ferry)
    assert (header["tuning"], header["sha256"], end["reason"]) == ("retail", started["sha256"], "stopped")
    assert "holds no program" in ferry.error("step", status=2)


def test_mistakes_leave_the_program_held(ferry):
    ferry.live("start", "ferry")
    assert "did you mean 'sail'" in ferry.error("inject", "sial", status=2)
    assert "sail BOAT X" in ferry.error("inject", "sail", 1, status=2)
    assert "did you mean 'boats'" in ferry.error("scan", "boatss", status=2)
    assert "nothing can be read at 0x8" in ferry.error("scan", "u32(8)", status=3)
    assert "nobody has looked" in ferry.error("scan", "tide", status=3)
    assert "does not fit" in ferry.error("call", "boat_by_id", 2**40, status=2)
    assert "without a display" in ferry.error("screenshot", status=3)
    assert "division by zero" in ferry.error("scan", "(1 / each for each in [0])", status=2)
    assert "cannot be written down" in ferry.error("scan", "(-1) ** 0.5", status=2)
    assert "limit" in ferry.error("scan", "10**4000 * 10**4000", status=3)
    assert ferry.lastro("live", "scan", "{'this': 'text'}").stdout.split()[:2] == ["this", "text"]
    assert "was for i32" in ferry.lastro("live", "find", 123456, "--within", "boats[0]", "--size", 40).stdout
    assert ferry.live("step")["tick"] == 1


def test_find_within_a_record_reads_no_other_value(ferry):
    ferry.live("start", ferry.extend('values.onward = "step(1)"'))
    assert ferry.live("find", 7000, "--within", "boats[0]")["tick"] == 0


def test_find_discovers_a_field_that_the_profile_lacks(ferry):
    ferry.live("start", "ferry")
    assert ferry.live("find")["count"] > 100_000
    ferry.live("inject", "sail", 1, 30)
    ferry.live("step", 2)
    ferry.live("find", "--decreased")
    ferry.live("step", 2)
    places = [each["place"] for each in ferry.live("find", 6988)["candidates"]]
    assert "boats[0] + 0x1c" in places and len(places) <= 2
    within = ferry.live("find", 4.01, "--type", "f32", "--tolerance", 0.02, "--within", "boats[0]", "--size", 40)
    assert [each["place"] for each in within["candidates"]] == ["this + 0xc"]
    assert ferry.live("find", "--changed", status=1)["count"] == 0


def test_an_attached_program_runs_on_afterwards(ferry):
    with subprocess.Popen([ferry.program, "slowly"]) as program:
        try:
            held = ferry.live("attach", program.pid)
            assert (held["profile"], ferry.live("status")["tick"]) == ("ferry", held["tick"])
            assert "driven already" in ferry.error("attach", program.pid, "--session", "second", status=3)
            ferry.live("stop")
            assert ferry.live("attach", program.pid)["tick"] > held["tick"]
            ferry.live("stop")
            assert program.poll() is None
        finally:
            program.kill()


def test_frida_has_left_a_program_by_the_time_that_it_is_let_go(ferry):
    """Lastro may exit at once, and the program would crash if Frida were still tracing it."""
    with subprocess.Popen([ferry.program, "slowly"]) as program:
        try:
            maps = Path(f"/proc/{program.pid}/maps")
            with attach("ferry", program.pid):
                assert "frida-agent" in maps.read_text()
            assert "frida-agent" not in maps.read_text() and program.poll() is None
        finally:
            program.kill()


def test_an_unknown_build_is_refused(ferry):
    with ferry.program.open("ab") as file:
        file.write(b"patched")
    assert "is no build that the profile 'ferry' knows" in ferry.error("start", "ferry", status=2)
    ferry.wait_until_none_is_left()


def test_a_networked_session_is_refused(ferry):
    ferry.live("start", "ferry")
    ferry.live("scan", "write('u8', base + AT_is_online, 1)")
    assert "networked" in ferry.error("inject", "sail", 1, 5, status=2)


@pytest.mark.parametrize("function, words", [("crash", "the hull gave way"), ("hang", "has not returned after 1 s")])
def test_a_breakdown_is_reported_and_keeps_the_trace(ferry, function, words):
    ferry.live("start", ferry.extend(QUICK))
    ferry.live("step", 3)
    assert words in ferry.error("call", function, status=3)
    ferry.wait_until_none_is_left()
    assert [each["event"] for each in trace_of(ferry)] == ["header", "start", "step", "call", "end"]
    assert words in ferry.error("status", status=3)


@pytest.mark.parametrize("victim, words", [("program", "crashed or quit"), ("keeper", "keeper was killed")])
def test_a_kill_between_commands_leaves_nothing_behind(ferry, victim, words):
    pid = ferry.live("start", "ferry")["pid"]
    os.kill(pid if victim == "program" else keeper_of(ferry)["pid"], signal.SIGKILL)
    ferry.wait_until_none_is_left()
    assert words in ferry.error("step", status=3)
    assert ferry.live("start", "ferry")["tick"] == 0


def test_a_long_command_ends_with_its_client_or_with_a_stop(ferry):
    ferry.live("start", ferry.extend('launch.arguments = ["slowly"]'))
    for ending in ("interrupt", "stop"):
        count = len(trace_of(ferry))
        with subprocess.Popen(ferry.command("live", "watch", "u32(base + AT_ticks)", "--ticks", 100_000)) as client:
            wait_until(lambda count=count: len(trace_of(ferry)) > count + 2)
            if ending == "interrupt":
                client.kill()
                assert 0 < ferry.live("status")["tick"] < 100_000
            else:
                ferry.live("stop")
                assert client.wait(60) == 3
    ferry.wait_until_none_is_left()


def test_a_stop_overtakes_the_commands_that_wait_their_turn(ferry):
    ferry.live("start", ferry.extend('launch.arguments = ["slowly"]'))
    keeper = keeper_of(ferry)
    request = {"do": "step", "ticks": 1_000_000, "agent": ferry.live("status")["holder"]}
    with ExitStack() as stack:
        clients = [stack.enter_context(Client(keeper["address"], authkey=bytes.fromhex(keeper["key"]))) for _ in "ab"]
        for client in clients:
            client.send_bytes(json.dumps(request).encode())
        assert "is busy with `step` for" in ferry.error("status", "--as", "another", status=3)
        ferry.live("stop")
        assert [json.loads(client.recv_bytes())["error"]["message"] for client in clients] == ["interrupted"] * 2


def test_a_stop_ends_an_expression_that_never_turns_to_the_program(ferry):
    ferry.live("start", ferry.extend(QUICK))
    endless = "sum(1 for a in range(10**6) for b in range(10**6)) if u32(base + AT_ticks) else 0"
    with subprocess.Popen(ferry.command("live", "watch", endless)) as client:
        wait_until(lambda: trace_of(ferry)[-1]["event"] == "watched")
        ferry.live("stop")
        assert client.wait(60) == 3
    ferry.wait_until_none_is_left()


def test_a_start_that_is_interrupted_at_once_leaves_the_session_free(ferry):
    with mock.patch("lastro.live.daemon.client._read", side_effect=KeyboardInterrupt), pytest.raises(KeyboardInterrupt):
        perform({"do": "start"})
    assert (ferry.processes(), list(ferry.root.glob("live/main/*.json"))) == ([], [])


@pytest.mark.parametrize(
    "changes, status, words",
    [
        ("clock.hook = 16", 2, "clock: no code lies at 0x10"),
        ("clock.hook = 1.5", 2, "must give an address"),
        ('clock.ticks = "boats"', 2, "clock.ticks: must give a number"),
        ('clock.time_s = "u32(8)"', 3, "clock.time_s: nothing can be read"),
    ],
)
def test_a_start_that_fails_names_the_key_and_holds_nothing(ferry, changes, status, words):
    assert words in ferry.error("start", ferry.extend(changes), status=status)
    assert "holds no program" in ferry.error("status", status=2)
    ferry.wait_until_none_is_left()


def test_a_lease_keeps_out_others_until_it_is_released_or_its_holder_dies(ferry):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as agent:
        ferry.live("start", "ferry", "--as", "first", "--while", agent.pid)
        for command in ("step", "stop"):
            assert "first is driving" in ferry.error(command, "--as", "second", status=3)
        assert ferry.live("status", "--as", "second")["holder"] == "first"
        agent.kill()
    assert ferry.live("step", "--as", "second")["tick"] == 1
    ferry.error("step", "--as", "first", status=3)
    ferry.live("release", "--as", "second")
    ferry.live("stop", "--as", "first")


def test_a_quiet_holder_loses_the_lease(ferry):
    ferry.live("start", "ferry", "--as", "first", "--lease", 0.2)
    wait_until(lambda: ferry.live("status")["holder"] is None)
    ferry.live("stop", "--as", "second")


def test_only_the_owner_can_reach_the_keeper(ferry):
    ferry.live("start", "ferry")
    keeper = keeper_of(ferry)
    for folder in (ferry.root / "live/main", Path(keeper["address"]).parent):
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    assert psutil.Process(keeper["pid"]).net_connections("inet") == []
    with pytest.raises(AuthenticationError):
        Client(keeper["address"], authkey=b"a guess")
    assert is_alive(psutil.Process(ferry.live("status")["pid"]))


def test_a_proof_counts_until_its_command_is_edited(ferry):
    assert ferry.live("prove", "ferry")["proved"] == ["sail", "tow"]
    profile = ferry.root / "profiles/ferry.toml"
    profile.write_text(profile.read_text().replace("after > before", "after >= before + 2"))
    status = ferry.live("start", "ferry")
    assert (status["proved"], status["unproved"]) == (["tow"], ["sail"])
    assert ferry.live("prove", "--held", "sail")["control"] == "same"
    assert ferry.live("status")["unproved"] == []
    ferry.live("stop")
    layouts = ferry.root / "profiles/ferry-messages.json"
    layouts.write_text(layouts.read_text().replace("f32", "i32"))
    assert ferry.live("start", "ferry")["proved"] == []


def test_a_held_program_proves_nothing_for_a_script_that_it_has_not_loaded(ferry):
    ferry.live("prove", "ferry", "sail")
    ferry.live("start", "ferry")
    script = ferry.root / "profiles/ferry_script.py"
    script.write_text(script.read_text().replace("15", "14"))
    assert "start or attach again" in ferry.live("prove", "--held", "sail", status=2)["error"]["message"]
    ferry.live("stop")
    assert "has changed" in ferry.live("start", "ferry")["stale"]["sail"]
