"""A workspace with the test program `example_game.c` and its profile, and `lastro live` as a user runs it there."""

import hashlib
import io
import json
import os
import shutil
import subprocess
import sys
import time
import tomllib
from contextlib import chdir, redirect_stdout
from pathlib import Path
from unittest import mock

import psutil
import pytest
import tomli_w

from lastro.cli.live.commands import live
from lastro.core.errors import BadInputError, LastroError
from lastro.core.processes.tree import is_alive

HERE = Path(__file__).parent
FIELDS = {"kind": "i32", "boat": "i32", "x": "f32"}
LAYOUTS = {"messages": {"Order": {"fields": [{"name": name, "type": kind} for name, kind in FIELDS.items()]}}}
SCRIPT = '__all__ = ["latin"]\n\n\ndef latin(session, text):\n    return [*text.encode("latin-1")[:15], 0]\n'


def build_example_game(profiles):
    if sys.platform != "linux" or not (shutil.which("cc") and shutil.which("nm")):
        pytest.skip("needs Linux and a C compiler")
    pytest.importorskip("frida")
    program = profiles / "ferry"
    subprocess.run(["cc", "-O0", "-o", program, HERE / "example_game.c"], check=True)
    symbols = [line.split() for line in subprocess.check_output(["nm", program], text=True).splitlines()]
    content = tomllib.loads((HERE / "example_game.toml").read_text())
    content["constants"] = {f"AT_{each[2]}": int(each[0], 16) for each in symbols if each[1] in ("T", "B", "D")}
    content["builds"] = {"1.0": {"sha256": hashlib.sha256(program.read_bytes()).hexdigest()}}
    (profiles / "ferry.toml").write_text(tomli_w.dumps(content))
    (profiles / "ferry-messages.json").write_text(json.dumps(LAYOUTS))
    (profiles / "ferry_script.py").write_text(SCRIPT)


def run_live_command(arguments, folder, environment, status=0):
    """The JSON answer of `lastro live`. Only the daemon is another process, which saves starting Python each time."""
    with chdir(folder), mock.patch.dict(os.environ, environment), redirect_stdout(io.StringIO()) as output:
        try:
            code = live.main([*map(str, arguments), "--json"], standalone_mode=False)
            answer = json.loads(output.getvalue())
        except LastroError as error:
            code, answer = 2 if isinstance(error, BadInputError) else 3, {"error": error.to_json()}
    assert status in (None, code), answer
    return answer


class ExampleGameWorkspace:
    """A workspace whose profile `ferry` describes the example game."""

    def __init__(self, root):
        self.root = root
        self.program = root / "profiles" / "ferry"
        self.environment = {**os.environ, "LASTRO_LIVE": str(root / "live")}

    def command(self, *arguments):
        return [sys.executable, "-c", "from lastro.cli import main; main()", *map(str, arguments)]

    def lastro(self, *arguments):
        options = {"cwd": self.root, "env": self.environment, "capture_output": True, "text": True}
        return subprocess.run(self.command(*arguments), **options, timeout=180)

    def live(self, *arguments, status=0):
        return run_live_command(arguments, self.root, self.environment, status)

    def error(self, *arguments, status):
        return self.live(*arguments, status=status)["error"]["message"]

    def extend(self, text, name="variant"):
        (self.root / "profiles" / f"{name}.toml").write_text(f'extends = "ferry"\n{text}')
        return name

    def processes(self):
        """The programs and daemons of this workspace."""
        return [
            each
            for each in psutil.process_iter(["cmdline"])
            if str(self.root) in " ".join(each.info["cmdline"] or ()) and is_alive(each)
        ]

    def wait_until_none_is_left(self):
        wait_until(lambda: not self.processes())


def wait_until(condition, limit_s=60):
    deadline_s = time.monotonic() + limit_s
    while not condition():
        assert time.monotonic() < deadline_s, "it did not come about"
        time.sleep(0.05)
