"""A game that is missing or will not start, played by a shell script."""

import os
import sys
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from lastro.core.processes.tree import is_alive
from lastro.originals.zero_ad import game, network_namespace
from lastro.originals.zero_ad.installation import PROGRAM_VARIABLE

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="the adapter starts the game only on Linux")


SERVER = r"""exec perl -MIO::Socket::INET -e '
$server = IO::Socket::INET->new(LocalAddr => $ARGV[-1] =~ s/.*=//r, Listen => 5) or die;
while ($client = $server->accept) {
    while (<$client>) { last if /^\r$/ }
    print $client "HTTP/1.0 200 OK\r\n\r\n", qq({"happenings": [{"user": $<}], "stocks": []}) if $_;
    close $client;
}' -- "$@"
"""


@pytest.fixture
def install(public_folder, scratch, monkeypatch):
    """Makes a program with this script the game."""

    def write(script, version="0.0.26"):
        program = public_folder / "pyrogenesis"
        program.write_text(f'#!/bin/sh\n[ "$1" = -version ] && exec echo Pyrogenesis {version}\n{script}\n')
        program.chmod(0o755)
        monkeypatch.setenv(PROGRAM_VARIABLE, str(program))

    return write


@pytest.fixture
def problem_with(install, scratch, save, play):
    """Runs a scenario on a program with this script, and gives the reason that the run proves nothing."""

    def run(script, version="0.0.26"):
        install(script, version)
        result, _ = play(save())
        assert result.verdict == "inconclusive"
        assert not list(scratch.iterdir())
        return result.problem

    return run


def test_without_the_game_it_says_what_to_install(save, play, monkeypatch, tmp_path):
    monkeypatch.setenv(PROGRAM_VARIABLE, str(tmp_path / "absent"))
    result, _ = play(save())
    assert result.verdict == "inconclusive"
    assert "apt-get install --no-install-recommends 0ad 0ad-data" in result.problem


@linux_only
def test_another_version_is_refused(problem_with):
    assert "another version, 'Pyrogenesis 0.27.0'" in problem_with("", version="0.27.0")


@linux_only
def test_a_crash_shows_the_end_of_the_output(problem_with):
    problem = problem_with("echo no data found >&2; exit 7")
    assert "exit status 7" in problem
    assert problem.endswith("no data found")


@linux_only
def test_a_game_that_never_listens_is_ended(problem_with, monkeypatch):
    monkeypatch.setattr(game, "ANSWER_LIMIT_S", 2)
    problem = problem_with("echo $$; exec sleep 600")
    assert "did not start within 2 s" in problem
    assert not psutil.pid_exists(int(problem.split()[-1]))


@linux_only
def test_it_runs_as_an_ordinary_user_with_a_home_of_its_own(problem_with, scratch, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", "/the/users/own")
    problem = problem_with('touch ~/.config/0ad/log && echo "$(id -u) $HOME ${XDG_CONFIG_HOME:-unset}"; exit 1')
    user, home, settings = problem.split()[-3:]
    assert int(user) == (os.geteuid() or 65534)
    assert home.startswith(str(scratch))
    assert settings == "unset"


@linux_only
@pytest.mark.parametrize("is_privileged", [True, False])
def test_the_interface_listens_only_in_a_namespace_of_its_own(install, need, monkeypatch, is_privileged):
    need("perl")
    if not is_privileged and os.geteuid() == 0:
        without = need("setpriv"), "--bounding-set=-sys_admin", "--inh-caps=-sys_admin"
        monkeypatch.setattr(network_namespace, "LAUNCHER", (*without, *network_namespace.LAUNCHER))
    install(SERVER)
    with closing(game.HeadlessGame([])) as running:
        assert running.play_turn([]).happenings == [{"user": os.geteuid() or 65534}]
        process = Path(f"/proc/{running.child.pid}")
        (listener,) = [row for row in map(str.split, (process / "net/tcp").read_text().splitlines()) if row[3] == "0A"]
        assert listener[9] not in Path("/proc/self/net/tcp").read_text().split(), "its socket is not in our namespace"
        assert "CapEff:\t0000000000000000" in (process / "status").read_text()
        members = psutil.Process(running.child.pid).children()
    assert members
    assert not [each for each in members if is_alive(each)]


@linux_only
def test_without_a_namespace_the_game_is_not_started(problem_with, need, monkeypatch):
    # A user who has no id in a user namespace can make no namespace there.
    monkeypatch.setattr(network_namespace, "LAUNCHER", (need("unshare"), "--user", *network_namespace.LAUNCHER))
    problem = problem_with("echo playing")
    assert "cannot have a network namespace (Operation not permitted)" in problem
    assert "playing" not in problem
