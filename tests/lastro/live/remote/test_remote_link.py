"""The link itself, through a real sshd, with a mock of the work at the remote end."""

import os
import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import psutil
import pytest

from lastro.core.errors import BadInputError, EngineError
from lastro.live.remote.client import perform_on

AWKWARD = ["a b", "", "'", '"', "$(exit 1)", "`x`", "%PATH%", "a&b|c>d;", "\\", "\n~.\n", "\r\n\0\x1a", "é城🏰", "007"]
STEP = {"do": "step", "agent": "ada", "session": "bay", "wait_s": 600}


def test_text_arrives_as_it_was_sent_whatever_the_login_prints(remote_machine):
    host = remote_machine.mock_relay(
        "it's my $HOME & lastro", before="echo Welcome; echo '{\"motd\": 1}'; printf 'no newline'"
    )
    request = {"do": "inject", "arguments": AWKWARD, "picture": "x" * 5_000_000}
    assert perform_on(host, request) == {"echo": request, "arguments": ["live", "relay"]}
    (note,) = remote_machine.notes()
    remote_machine.await_end(note["pid"])
    assert remote_machine.notes() == [note], "an answer that arrived is not followed by a stop"


def test_errors_keep_their_class_and_words(remote_machine):
    host = remote_machine.mock_relay()
    with pytest.raises(BadInputError) as bad:
        perform_on(host, {"fail": "bad_input"})
    assert str(bad.value) == "ferry.toml: commands[2]: is not a number; write 4"
    assert (bad.value.file, bad.value.place) == ("ferry.toml", ("commands", 2))
    with pytest.raises(EngineError, match=r"^it crashed\nThe end of its output: é$"):
        perform_on(host, {"fail": "engine"})
    with pytest.raises(EngineError, match=r"(?s)Lastro ended on far.*ZeroDivisionError: a bug"):
        perform_on(host, {"fail": "bug"})


def test_heartbeats_carry_a_command_that_outlasts_the_limit(remote_machine):
    assert perform_on(remote_machine.mock_relay(silence_s=2), {"wait_s": 3})["echo"] == {"wait_s": 3}
    assert len(remote_machine.notes()) == 1


@pytest.mark.parametrize(("fault", "how"), [("kill", "was closed"), ("suspend", "was silent for 2 s")])
def test_a_lost_link_is_reported_here_and_only_cancels_the_command_there(remote_machine, fault, how):
    with ThreadPoolExecutor() as pool:
        command = pool.submit(perform_on, remote_machine.mock_relay(silence_s=2), STEP)
        relay = remote_machine.await_relay()
        ssh = remote_machine.ssh()
        getattr(ssh, fault)()
        with pytest.raises(EngineError, match=f"the link to far {how}"):
            command.result()
    remote_machine.await_end(relay, ssh.pid)
    assert [note.get("stopped") for note in remote_machine.notes()] == [None, True]


@pytest.mark.parametrize("verb", ["start", "attach"])
def test_a_lost_link_does_not_cancel_a_launch(remote_machine, verb):
    with ThreadPoolExecutor() as pool:
        command = pool.submit(perform_on, remote_machine.mock_relay(), {"do": verb, "wait_s": 1})
        relay = remote_machine.await_relay()
        remote_machine.ssh().kill()
        assert "stays held" in str(command.exception())
    remote_machine.await_end(relay)
    assert [note.get("stopped") for note in remote_machine.notes()] == [None]


def test_ctrl_c_gives_the_command_up_and_keeps_the_session(remote_machine, request):
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)  # A job in the background ignores it.
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, usual))

    def interrupt():
        remote_machine.await_relay()
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        perform_on(remote_machine.mock_relay(), STEP)
    remote_machine.await_end(remote_machine.notes()[0]["pid"])
    assert [note.get("stopped") for note in remote_machine.notes()] == [None, True]


def test_a_relay_that_freezes_is_reported(remote_machine):
    with ThreadPoolExecutor() as pool:
        command = pool.submit(perform_on, remote_machine.mock_relay(silence_s=2), STEP)
        relay = psutil.Process(remote_machine.await_relay())
        relay.suspend()
        error = command.exception()
    relay.resume()
    assert "the link to far was silent for 2 s" in str(error)
    remote_machine.await_end(relay.pid)
    assert remote_machine.notes()[-1]["stopped"]


def test_a_missing_or_different_lastro_names_the_remedy(remote_machine):
    with pytest.raises(BadInputError, match=r"(?s)did not start on far \(exit status 127\).*--host-lastro.*absent"):
        perform_on(remote_machine.host(str(remote_machine.folder / "absent")), {})
    with pytest.raises(BadInputError, match=r"far has Lastro 0\.0\.0, .*install the same version"):
        perform_on(remote_machine.host(remote_machine.install("""echo '{"relay": "0.0.0"}'; cat >/dev/null""")), {})


def test_a_machine_that_cannot_be_reached_gives_the_reason_of_ssh(remote_machine):
    settings = remote_machine.folder / "settings"
    host = replace(remote_machine.mock_relay(), ssh_config=settings)
    settings.write_text(f"UserKnownHostsFile /dev/null\n{remote_machine.ssh_config.read_text()}")
    with pytest.raises(EngineError, match=r"(?s)far cannot be reached.*without a prompt.*Host key verification"):
        perform_on(host, {})
    with socket.create_server(("127.0.0.1", 0)) as mute:
        settings.write_text(f"Port {mute.getsockname()[1]}\n{remote_machine.ssh_config.read_text()}")
        with pytest.raises(EngineError, match=r"(?s)far cannot be reached.*timed out"):
            perform_on(replace(host, silence_s=1), {})
    assert not remote_machine.notes()


def test_a_missing_ssh_is_named(remote_machine, monkeypatch):
    monkeypatch.setenv("PATH", str(remote_machine.folder))
    with pytest.raises(BadInputError, match="install OpenSSH"):
        perform_on(remote_machine.mock_relay(), {})
