"""How a command is split, and how its program is found on Windows. These run on any system."""

import sys

import pytest

from lastro.core.engine_settings import EngineEntry, read_command
from lastro.core.processes.command_line import split_command, windows_command_line


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (r"C:\Legacy\UB410.exe /q", [r"C:\Legacy\UB410.exe", "/q"]),
        (
            r'"C:\Program Files\a.exe" "D:\out\" \\server\share',
            [r"C:\Program Files\a.exe", "D:\\out\\", r"\\server\share"],
        ),
        ("""py -c 'print("#1")'""", ["py", "-c", 'print("#1")']),
    ],
)
def test_windows_keeps_backslashes_in_every_command(text, words, monkeypatch):
    with monkeypatch.context() as patch:
        read_command("true", "--agent")  # So that nothing is first imported under a false platform.
        patch.setattr(sys, "platform", "win32")
        plain, speaking = EngineEntry(run=text, build=text), EngineEntry(command=text)
        assert plain.run == plain.build == speaking.command == read_command(text, "--agent") == words


def test_elsewhere_a_backslash_escapes(monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    assert split_command(r"./a\ b 'c\d' #e") == ["./a b", r"c\d", "#e"]


@pytest.fixture
def command_line(tmp_path):
    (tmp_path / "npm").mkdir()
    for name in ("npm/agent", "npm/agent.js", "npm/agent.cmd", "npm/tool.exe", "npm/tool.cmd", "build.bat"):
        (tmp_path / name).touch()
    environment = {"Path": f"{tmp_path}/none;{tmp_path}/npm", "PATHEXT": ".JS;.EXE;.BAT;.CMD", "KEY": "1"}
    return lambda *words: windows_command_line(words, tmp_path, environment).replace(f"{tmp_path}/", "")


def test_a_program_is_found_by_its_extension(command_line):
    assert command_line("tool", "a b") == 'npm/tool.exe "a b"'
    assert command_line("agent", "-p") == 'cmd.exe /d /v:off /s /c "npm/agent.cmd -p"'
    assert command_line("./build") == 'cmd.exe /d /v:off /s /c "build.bat"'
    assert command_line("missing", "x") == "missing x"


def test_a_batch_files_arguments_are_not_commands(command_line):
    line = command_line("agent", "a&b", 'say "x"', "", "5% of 9%", "d e\\")
    assert line.endswith('"npm/agent.cmd "a&b" "say ""x""" "" "5% of 9%" "d e\\\\""')


@pytest.mark.parametrize("word", ["two\nlines", "%key%", "%KEY:1=2%"])
def test_an_argument_that_cmd_would_change_is_refused(command_line, word):
    with pytest.raises(OSError, match="cannot contain"):
        command_line("agent", word)
