"""Where a program can show its window: this login's desktop, or a virtual display (Xvfb) of its own."""

import ctypes
import importlib.util
import os
import re
import secrets
import select
import shutil
import socket
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from lastro.core.errors import BadInputError, EngineError
from lastro.core.processes.child import Child, describe_tail
from lastro.live.screenshots.window_info import CaptureError

INSTALL_XVFB = "install Xvfb (on Debian: apt-get install xvfb), or use a desktop with --display desktop"
SIDE_PIXELS_MAX = 16_384
STARTING_S_MAX = 60
STARTS_MAX = 3
"""Another server may take a number between our choosing it and Xvfb's claiming it."""

# Xvfb's own search starts at 0, and would replace the socket of a desktop that is only mounted here, as in a container.
_NUMBERS = range(1_000, 30_000)
_FAMILY_LOCAL = 256
_UOI_FLAGS = 1
_WSF_VISIBLE = 1


def has_desktop() -> bool:
    """Whether a program started from here can open a window. One started over SSH usually cannot."""
    if sys.platform == "win32":
        flags = (ctypes.c_uint32 * 3)()
        user32 = ctypes.WinDLL("user32")
        user32.GetProcessWindowStation.restype = ctypes.c_void_p
        station = ctypes.c_void_p(user32.GetProcessWindowStation())
        is_known = user32.GetUserObjectInformationW(station, _UOI_FLAGS, flags, ctypes.sizeof(flags), None)
        return bool(is_known and flags[2] & _WSF_VISIBLE)
    if sys.platform == "darwin":
        return subprocess.run(["/bin/launchctl", "managername"], capture_output=True).stdout.strip() == b"Aqua"
    name = os.environ.get("DISPLAY", "")
    if local := re.fullmatch(r"(?:unix)?:(\d+)(?:\.\d+)?", name):
        # A shell in tmux or screen keeps the name of a display that has long gone.
        return _is_listening(_socket_path(int(local[1])))
    return bool(name or os.environ.get("WAYLAND_DISPLAY"))


def x11_client_environment(program: Mapping[str, str]) -> dict[str, str]:
    """The environment for a child that connects to the display of a program, which has this environment."""
    if not program.get("DISPLAY"):
        raise CaptureError("the program has no X display, and so no window; start it with --display virtual")
    if not importlib.util.find_spec("Xlib"):
        raise CaptureError("screenshots and input need python-xlib; run `pip install python-xlib`")
    return {**os.environ, "XAUTHORITY": x11_key_file(program)}


def x11_key_file(environment: Mapping[str, str]) -> str:
    return environment.get("XAUTHORITY") or f"{environment.get('HOME') or Path.home()}/.Xauthority"


def can_make_virtual_display() -> bool:
    return sys.platform.startswith("linux") and shutil.which("Xvfb") is not None


@contextmanager
def virtual_display(size: tuple[int, int]) -> Iterator[dict[str, str]]:
    """Run Xvfb, and yield the environment variables that select it. Only its owner's key can connect."""
    if not can_make_virtual_display():
        raise BadInputError(f"a virtual display needs Linux and Xvfb; {INSTALL_XVFB}")
    width, height = size
    if not (0 < width <= SIDE_PIXELS_MAX and 0 < height <= SIDE_PIXELS_MAX):
        raise BadInputError(f"a display cannot be {width}x{height}; give sides from 1 to {SIDE_PIXELS_MAX} pixels")
    with tempfile.TemporaryDirectory(prefix="lastro-display-") as folder:
        key = Path(folder) / "Xauthority"
        for _ in range(STARTS_MAX):
            number = _free_number()
            _write_key(key, number)
            # Without -noreset, it drops whoever is connecting at the moment when its last client leaves.
            # Without -r, a key that is down would repeat for as long as the program is held.
            options = ["-displayfd", "1", "-noreset", "-r", "-nolisten", "tcp", "-screen", "0", f"{width}x{height}x24"]
            with Child(["Xvfb", f":{number}", "-auth", str(key), *options], pipes=True) as server:
                if _wait_until_ready(server):
                    # On a Wayland desktop, toolkits would prefer that. An empty name is one that they cannot reach.
                    wayland = {"WAYLAND_DISPLAY": ""} if os.environ.get("WAYLAND_DISPLAY") else {}
                    yield {"DISPLAY": f":{number}", "XAUTHORITY": str(key), **wayland}
                    return
        raise EngineError(f"Xvfb ended as it started, {STARTS_MAX} times.{describe_tail(server, 'output')}")


def _wait_until_ready(server: Child) -> bool:
    assert server.stdout
    said = b""
    # The number and the newline are written apart, and Xvfb ends if nobody takes the second.
    while not said.endswith(b"\n"):
        if not select.select([server.stdout], [], [], STARTING_S_MAX)[0]:
            raise EngineError(f"Xvfb was not ready after {STARTING_S_MAX} s.{describe_tail(server, 'output')}")
        if not (more := server.stdout.read(16)):
            return False
        said += more
    return True


def _free_number() -> int:
    while True:
        number = secrets.choice(_NUMBERS)
        if not (Path(_socket_path(number)).exists() or Path(f"/tmp/.X{number}-lock").exists()):
            return number


def _write_key(path: Path, number: int) -> None:
    """One entry of an Xauthority file: a family, then the host, display, scheme and secret, each after its length."""
    fields = socket.gethostname().encode(), str(number).encode(), b"MIT-MAGIC-COOKIE-1", secrets.token_bytes(16)
    path.touch(mode=0o600)
    path.write_bytes(
        struct.pack(">H", _FAMILY_LOCAL) + b"".join(struct.pack(">H", len(each)) + each for each in fields)
    )


def _socket_path(number: int) -> str:
    return f"/tmp/.X11-unix/X{number}"


def _is_listening(path: str) -> bool:
    """At that path, or at the abstract address of the same name."""
    for address in (path, f"\0{path}"):
        with socket.socket(socket.AF_UNIX) as probe:
            probe.settimeout(1)
            if probe.connect_ex(address) == 0:
                return True
    return False
