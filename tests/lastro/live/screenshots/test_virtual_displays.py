import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from lastro.core.errors import BadInputError, EngineError
from lastro.core.processes.child import Child
from lastro.core.processes.tree import is_alive
from lastro.live.screenshots.displays import can_make_virtual_display, has_desktop, virtual_display

pytestmark = pytest.mark.skipif(not can_make_virtual_display(), reason="needs Xvfb on Linux")

MEASURE = "from Xlib.display import Display; s = Display().screen(); print(s.width_in_pixels, s.height_in_pixels)"
HOLD = """
import time
from lastro.live.screenshots.displays import virtual_display
with virtual_display((64, 64)) as display:
    print(display["DISPLAY"], flush=True)
    time.sleep(600)
"""


def measure(display):
    return subprocess.run([sys.executable, "-c", MEASURE], env=os.environ | display, capture_output=True, text=True)


def server_of(name, parent=None):
    return next(child for child in psutil.Process(parent).children() if child.cmdline()[:2] == ["Xvfb", name])


def test_only_the_holder_of_its_key_can_connect_and_nothing_is_left():
    with virtual_display((320, 200)) as display, virtual_display((64, 48)) as other:
        assert (measure(display).stdout, measure(other).stdout) == ("320 200\n", "64 48\n")
        assert "Authorization required" in measure(display | {"XAUTHORITY": other["XAUTHORITY"]}).stderr
        key, server = Path(display["XAUTHORITY"]), server_of(display["DISPLAY"])
        assert key.stat().st_mode & 0o077 == key.parent.stat().st_mode & 0o077 == 0
        assert server.net_connections("inet") == []
    assert not server.is_running()
    assert not key.parent.exists()


def test_it_ends_when_its_owner_is_killed(tmp_path):
    with Child([sys.executable, "-c", HOLD], env=os.environ | {"TMPDIR": str(tmp_path)}, pipes=True) as owner:
        server = server_of(owner.stdout.readline().decode().strip(), owner.pid)
        os.kill(owner.pid, signal.SIGKILL)
        deadline_s = time.monotonic() + 60
        while is_alive(server) and time.monotonic() < deadline_s:
            time.sleep(0.02)
        assert not is_alive(server)


def test_a_desktop_is_one_that_is_running(monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    assert not has_desktop()
    with virtual_display((64, 64)) as display:
        monkeypatch.setenv("DISPLAY", display["DISPLAY"])
        assert has_desktop()
    assert not has_desktop()


def test_an_impossible_size_is_refused():
    with pytest.raises(BadInputError, match="cannot be 0x600"), virtual_display((0, 600)):
        pass


def test_a_missing_or_broken_xvfb_is_explained(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(BadInputError, match="apt-get install xvfb"), virtual_display((64, 64)):
        pass
    (tmp_path / "Xvfb").write_text("#!/bin/sh\necho no keymap >&2\nexit 1\n")
    (tmp_path / "Xvfb").chmod(0o755)
    with pytest.raises(EngineError, match="no keymap"), virtual_display((64, 64)):
        pass
