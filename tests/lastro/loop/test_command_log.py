"""The log of commands holds their shapes, and no value."""

import subprocess
import sys

import pytest

from lastro.loop.command_log import log_own_command, log_shell_command


def logged(root):
    path = root / ".lastro/commands.log"
    return path.read_text().splitlines() if path.exists() else []


@pytest.mark.parametrize(
    ("text", "shapes"),
    [
        ("tool --key 'first\nsecret one\nlast' a.dat", ["tool --key ... *.dat"]),
        ('tool --key="a\nsecret \\" b\nsecret"\nxxd a.bin', ["tool --key", "xxd *.bin"]),
        ("tool 'it'\\''s\nsecret'", ["tool ..."]),
        ("tool ';' secret '|' secret \\; secret", ["tool ..."]),
        ("tool \\\n  secret \\\r\n  secret", ["tool ..."]),
        ("tool <<EOF\nsecret\nEOF", ["tool ..."]),
        ("tool <<< secret", ["tool ..."]),
        ("tool 'a << b'; xxd", ["tool ...", "xxd"]),
        ("tool $(secret) secret", ["tool ..."]),
        ('tool "$(cat "a\nsecret\n")"', ["tool ..."]),
        ("tool `a; secret`", ["tool ..."]),
        ("tool <(a) secret", ["tool ..."]),
        ("tool ${KEY:-a;secret}", ["tool ..."]),
        ("tool $'a\\'\nsecret\n\\''", ["tool ..."]),
        ("tool @'\nit's\nsecret\nit's\n'@", ["tool ..."]),
        ('tool "${HOME}/a" $USER; xxd', ["tool ...", "xxd"]),
        ("mysql -pSECRET --password=secret --tokenSECRET", ["mysql -p --password ..."]),
        ("tool '--secret' -- --secret", ["tool ..."]),
        ("KEY=secret MORE+='a\nsecret' tool NAME=secret", ["tool ..."]),
        ("KEY=$(a) secret", []),
        ("keys=(secret\nsecret)", []),
        ("tool 'it's\nsecret\n'", []),
        ('tool "open\nsecret', []),
        ("tool # it's; secret\nxxd a#b", ["tool", "xxd ..."]),
        ("tool >| secret &> secret >& secret 2>&1", ["tool ..."]),
        ("case $1 in\nsecret) tool;;\nesac", []),
        ("if [[ a && secret ]]; then tool; fi", []),
        ("'secret' | tool", ["tool"]),
        (r'tool "a\" "b;secret;c" "d\"', ["tool ..."]),
        ("tool @{ a = 1; secret = 2 }", ["tool ..."]),
        ("tool <# a\nsecret #>", ["tool ..."]),
        ("Get-Content a.bin | xxd", ["xxd"]),
        ("tool my.secr secret.sh", ["tool ..."]),
        ("(cd a && python3 decode.py 'a b.CSV')", ["python3 decode.py *.csv"]),
        ("uv run real.py real.ssa", ["uv ... real.py *.ssa"]),
    ],
)
def test_only_shapes_are_logged(tmp_path, text, shapes):
    for name in ("real.py", "real.ssa"):
        (tmp_path / name).touch()
    log_shell_command(tmp_path, text)
    assert logged(tmp_path) == shapes


def test_lastros_own_commands_are_logged_without_values(tmp_path):
    (tmp_path / "lastro.toml").touch()
    log_own_command(tmp_path, ["live", "inject", "--secret words\nsecret", "-s\nsecret", "--as=secret"])
    for words in (["live", "secret"], ["binary", "strings", "a.exe", "secret"]):
        subprocess.run([sys.executable, "-m", "lastro", *words], cwd=tmp_path, capture_output=True)
    assert logged(tmp_path) == ["lastro live inject ... --as", "lastro binary strings *.exe ..."]
