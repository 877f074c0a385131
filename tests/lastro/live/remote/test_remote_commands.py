"""`lastro live --host` as a user runs it, with a real sshd and a real program."""

import json
import shlex
import subprocess

import psutil
import pytest
from live_workspace import wait_until


@pytest.fixture
def remote(example_game, remote_machine):
    """The ferry's workspace, with every command sent to a machine that has its own folder and no workspace."""
    lastro = remote_machine.install(
        f'LASTRO_LIVE={example_game.root}/live exec {shlex.join(example_game.command())} "$@"', "far lastro"
    )
    example_game.environment |= {
        "LASTRO_LIVE": str(example_game.root / "unused"),
        "LASTRO_HOST_LASTRO": lastro,
        "LASTRO_SSH_CONFIG": str(remote_machine.ssh_config),
        "LASTRO_HOST": "far",
    }
    yield example_game
    # This machine keeps only a note of the profile that it sent.
    assert not [each for each in example_game.root.glob("unused/*/*") if not each.name.startswith("profile-")]


def in_background(remote, *arguments):
    command = remote.command("live", *arguments, "--json")
    return subprocess.Popen(command, env=remote.environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


def test_the_commands_work_there_and_arguments_stay_text(remote):
    started = remote.live("start", "ferry", "--program", remote.program, "--host", "far")
    assert "SSH_CONNECTION" in psutil.Process(started["pid"]).environ()
    before = remote.live("scan", "boats[0]")["value"]
    remote.live("inject", "sail", before["id"], 90)
    assert remote.live("step", 5)["tick"] == started["tick"] + 5
    assert remote.live("call", "boat_by_id", before["id"])["value"]["x"] > before["x"]
    for text in ("$(id) `id`; 'é", '"%OS%" &\n\\'):
        assert remote.live("inject", "rename", text)["value"] == text
    assert "did you mean 'sail'" in remote.error("inject", "sale", status=2)
    assert "is driving this program" in remote.error("step", "--as", "another", status=3)
    remote.live("stop")
    remote.wait_until_none_is_left()


def test_a_proof_made_there_is_recorded_here(remote):
    assert remote.live("prove", "ferry", "sail", "--program", remote.program)["proved"] == ["sail"]
    assert (remote.root / "knowledge" / "proofs" / "ferry.json").exists()
    remote.wait_until_none_is_left()


def test_a_link_that_freezes_in_a_watch_leaves_the_program_held(remote, remote_machine):
    started = remote.live("start", "ferry", "--program", remote.program)
    (trace,) = remote.root.glob("live/main/trace-*.jsonl")
    # The steps inside the expression make it endless on any machine.
    endless = "[u32(base + AT_ticks), step(1000)][0]"
    with in_background(remote, "watch", endless, "--ticks", 100_000, "--host-timeout", 3) as command:
        wait_until(lambda: "watched" in trace.read_text())
        remote_machine.ssh(psutil.Process(command.pid)).suspend()
        assert "the link to far was silent for 3 s" in json.load(command.stdout)["error"]["message"]
    assert command.returncode == 3
    held = remote.live("status")
    assert (held["pid"], held["tick"] > started["tick"]) == (started["pid"], True)
    assert remote.live("step", 5)["tick"] == held["tick"] + 5
    assert "watched" in remote.live("trace")["text"]
    remote.live("stop")
    remote.wait_until_none_is_left()


def drop_the_link_in_a_launch(remote, remote_machine, verb):
    """The program is not ready until the file that this returns exists."""
    gate = remote.root / "ready"
    (remote.root / "profiles/gate.py").write_text(
        f'import os\n__all__ = ["is_open"]\nis_open = lambda _: os.path.exists("{gate}")\n'
    )
    profile = remote.extend('script = "gate.py"\nguards = { ready = "is_open()" }\nlaunch = { timeout_s = 600 }')
    with in_background(remote, verb, profile, "--program", remote.program) as command:
        wait_until(lambda: list(remote.root.glob("live/process-*.lock")))
        remote_machine.ssh(psutil.Process(command.pid)).kill()
        assert "the link to far was closed" in json.load(command.stdout)["error"]["message"]
    return gate


def test_a_link_that_drops_in_a_start_leaves_the_program_held(remote, remote_machine):
    drop_the_link_in_a_launch(remote, remote_machine, "start").touch()
    held = remote.live("status")
    assert remote.live("step", 5)["tick"] == held["tick"] + 5
    remote.live("stop")
    remote.wait_until_none_is_left()


def test_a_link_that_drops_in_a_proof_ends_the_program_that_it_launched(remote, remote_machine):
    drop_the_link_in_a_launch(remote, remote_machine, "prove")
    remote.wait_until_none_is_left()
