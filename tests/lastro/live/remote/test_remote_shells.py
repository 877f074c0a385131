"""The one command line, as each shell reads it, and the options that make it."""

import os
import shutil
import subprocess
from pathlib import Path

import click
import pytest
from click.testing import CliRunner
from executable_builder import build_pe
from wine_support import needs_wine

from lastro.cli.live.remote import host_options
from lastro.core.errors import BadInputError
from lastro.live.remote import RemoteHost
from lastro.live.remote.client import perform_on

HERE = Path(__file__).parent


@pytest.mark.parametrize(
    ("lastro", "shell", "first_word"),
    [
        ("lastro", None, "lastro"),
        ("~/my tools/lastro", None, "~/'my tools/lastro'"),
        ("C:/lab/lastro.exe", None, r"C:\lab\lastro.exe"),
        (r"C:\Program Files (x86)\lastro.exe", None, r'"C:\Program Files (x86)\lastro.exe"'),
        ("C:\\O'Neil\u2019s $lab\\lastro.exe", "powershell", "& 'C:\\O''Neil\u2019\u2019s $lab\\lastro.exe'"),
    ],
)
def test_the_command_line(lastro, shell, first_word):
    assert RemoteHost("box", lastro, shell).command_line() == f"{first_word} live relay"


def test_wines_cmd_runs_the_line_as_the_sshd_of_windows_hands_it_over(tmp_path):
    environment = {**os.environ, **needs_wine(), "WINEDEBUG": "-all"}
    calls = "kernel32.dll GetEnvironmentVariableA@12 CreateProcessA@40 WaitForSingleObject@8"
    sshd = build_pe((HERE / "run_like_sshd.cpp",), imports=(calls,)).path
    program = build_pe(
        (HERE / "print_command_line.cpp",), imports=("kernel32.dll GetCommandLineA@0", "msvcrt.dll _write")
    ).path
    for name in ("plain", "Program Files (x86)", "R&D, it's; a=b"):
        (tmp_path / name).mkdir()
        shutil.copy(program, tmp_path / name / "lastro.exe")
        line = RemoteHost("box", f"Z:{tmp_path}/{name}/lastro.exe").command_line()
        environment["LINE"] = f'"c:\\windows\\system32\\cmd.exe" /c "{line}"'
        with (tmp_path / "said").open("w") as said:  # Wine's services would keep a pipe open.
            subprocess.run(["wine", sshd], env=environment, stdout=said, stderr=said, timeout=120, check=True)
        assert f"ran {line}" in " ".join((tmp_path / "said").read_text().split())


@pytest.mark.excused
def test_a_request_passes_through_powershell(remote_machine, need):
    inner = remote_machine.mock_relay("O'Neil\u2019s $lab `x (1)", shell="powershell")
    (remote_machine.folder / "line").write_text(inner.command_line())
    quiet = "POWERSHELL_TELEMETRY_OPTOUT=1 POWERSHELL_UPDATECHECK=Off DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1"
    login = remote_machine.install(
        f'LANG=C.UTF-8 {quiet} exec {need("pwsh")} -NoProfile -c "$(cat {remote_machine.folder}/line)"'
    )
    request = {"arguments": ["$x", "é城", "'\""], "wait_s": 0.6}
    assert perform_on(remote_machine.host(login), request) == {"echo": request, "arguments": ["live", "relay"]}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"destination": "-v"}, "--host: '-v' is not a machine"),
        ({"destination": "me@box -p 2"}, "is not a machine"),
        ({"destination": ""}, "is not a machine"),
        ({"lastro": "a\nb"}, "--host-lastro: .* is not a path"),
        ({"lastro": r"C:\100%\lastro.exe"}, "cmd.exe cannot quote"),
        ({"shell": "fish"}, "not one of sh, cmd, powershell"),
        ({"silence_s": 0}, "--host-timeout: 0 is not from 1 to 3600 seconds"),
        ({"silence_s": float("nan")}, "is not from 1 to 3600"),
    ],
)
def test_a_bad_host_is_refused(options, message):
    with pytest.raises(BadInputError, match=message):
        RemoteHost(**{"destination": "box", **options}).command_line()


def test_the_options_become_one_host():
    @click.command()
    @click.argument("word")
    @host_options
    def command(word, host):
        return word, host

    def run(*arguments, **variables):
        return CliRunner().invoke(command, ["w", *arguments], env=variables, standalone_mode=False)

    assert run(LASTRO_HOST_SHELL="cmd").return_value == ("w", None)
    given = run("--host-lastro", "l", "--host-timeout", "3", LASTRO_HOST="box", LASTRO_HOST_SHELL="cmd")
    assert given.return_value == ("w", RemoteHost("box", "l", "cmd", silence_s=3))
    assert str(run("--host-shell", "cmd").exception) == "--host-shell has no effect without --host"
