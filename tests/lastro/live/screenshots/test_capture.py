"""Real windows on a real X server, with and without a window manager. Those of this process state no process id."""

import io
import os
import shutil
import sys
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest
from executable_builder import build_pe
from live_workspace import wait_until
from PIL import Image
from wine_support import needs_wine

from lastro.core.processes.child import Child
from lastro.live.screenshots import capture as capture_module
from lastro.live.screenshots.capture import WindowCapture
from lastro.live.screenshots.displays import can_make_virtual_display, virtual_display

pytestmark = pytest.mark.skipif(not can_make_virtual_display(), reason="needs Xvfb on Linux")
X = pytest.importorskip("Xlib.X")
Display = pytest.importorskip("Xlib.display").Display

SIZE = 240, 160
SQUARE = 20, 30, 40, 40
WAIT_S = 60
WINDOW_IMPORTS = (
    "user32.dll RegisterClassA@4 AdjustWindowRect@12 CreateWindowExA@48 DefWindowProcA@16 GetMessageA@16 "
    "DispatchMessageA@4 BeginPaint@8 EndPaint@8 FillRect@12 CreateDesktopA@24 SetThreadDesktop@4",
    "gdi32.dll CreateSolidBrush@4",
)


class XClient:
    """A display, and a client that draws only when told to, like a program that is paused."""

    def __init__(self, environment):
        self.environment = environment
        self.display = Display(f"unix/{environment['DISPLAY']}")
        self.root = self.display.screen().root

    def open(self, title, x, y, size=SIZE, **options):
        window = self.root.create_window(x, y, *size, 0, X.CopyFromParent, **options)
        window.set_wm_name(title)
        window.set_wm_normal_hints(flags=1)  # The place is the user's choice, so a window manager keeps it.
        window.map()
        wait_until(lambda: window.get_attributes().map_state == X.IsViewable)
        return window

    def paint(self, window, *patches):
        for rectangle, colour in ((0, 0, 999, 999), 0xFFFFFF), (SQUARE, 0xFF0000), *patches:
            window.fill_rectangle(window.create_gc(foreground=colour), *rectangle)
        self.display.sync()

    def cover(self, x, y):
        window = self.open("Mail", x, y, (100, 60), override_redirect=True)
        self.paint(window, ((0, 0, 100, 20), 0x0000FF))
        return window

    def close(self, window):
        window.destroy()
        self.display.sync()

    def corner(self, window):
        place = self.root.translate_coords(window, 0, 0)
        return place.x, place.y


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def x_client(stack, monkeypatch):
    environment = stack.enter_context(virtual_display((800, 600)))
    with monkeypatch.context() as patch:
        patch.setenv("XAUTHORITY", environment["XAUTHORITY"])
        x_client = XClient(environment)
    stack.callback(x_client.display.close)
    return x_client


@pytest.fixture
def managed(x_client, stack, tmp_path):
    if not shutil.which("openbox"):
        pytest.skip("needs the window manager openbox")
    (tmp_path / "rc.xml").write_text(
        "<openbox_config><theme><animateIconify>no</animateIconify></theme></openbox_config>"
    )
    started = tmp_path / "started"
    command = ["openbox", "--sm-disable", "--config-file", tmp_path / "rc.xml", "--startup", f"touch {started}"]
    stack.enter_context(Child(command, env={"PATH": os.environ["PATH"], "HOME": str(tmp_path), **x_client.environment}))
    wait_until(started.exists)
    return x_client


@pytest.fixture(params=["x_client", "managed"])
def any_x_client(request):
    return request.getfixturevalue(request.param)


def find_seven_kingdoms():
    if not (game := shutil.which("7kaa", path=f"{os.environ['PATH']}:/usr/games")):
        pytest.skip("needs Seven Kingdoms (7kaa)")
    return game


def problem(capture, time_s=0):
    return capture.take(time_s, patience_s=0).problem


def assert_shows_the_square(shot):
    expected = Image.new("RGB", SIZE, "white")
    expected.paste("red", (20, 30, 60, 70))
    assert (shot.problem, shot.size) == (None, SIZE)
    assert Image.open(io.BytesIO(shot.png)).tobytes() == expected.tobytes()


def test_blank_then_exact_then_stale_then_fresh(any_x_client):
    capture = WindowCapture(os.getpid(), any_x_client.environment, SIZE, [[0, 0, 20, 10]])
    window = any_x_client.open("Program", 100, 100, background_pixel=0)
    assert "blank" in problem(capture)
    any_x_client.paint(window)
    assert_shows_the_square(capture.take(1))
    any_x_client.paint(window, ((0, 0, 20, 10), 0))
    assert "stale" in problem(capture, 2)
    any_x_client.paint(window, ((100, 100, 1, 1), 0))
    assert problem(capture, 2) is None


def test_covered_and_not_believed_until_drawn_again(any_x_client):
    capture = WindowCapture(os.getpid(), any_x_client.environment, SIZE, [])
    any_x_client.open("Beneath", 0, 0, (700, 500))
    window = any_x_client.open("Program", 100, 100)
    any_x_client.paint(window)
    assert_shows_the_square(capture.take(0))
    x, y = any_x_client.corner(window)
    mail = any_x_client.open("Mail", x + 120, y + 40, (100, 60))
    any_x_client.paint(mail)
    assert f"covered by the window 'Mail' of process {os.getpid()}" in problem(capture)
    any_x_client.close(mail)
    wait_until(lambda: "covered" not in (problem(capture) or ""))
    assert "has not drawn it again" in problem(capture)
    any_x_client.paint(window)
    assert_shows_the_square(capture.take(0))


def test_a_window_that_only_takes_input_covers_nothing(x_client):
    x_client.paint(x_client.open("Program", 100, 100))
    x_client.open("Guard", 0, 0, (800, 600), window_class=X.InputOnly)
    assert_shows_the_square(WindowCapture(os.getpid(), x_client.environment).take(0))


def test_the_wrong_size_and_off_screen_still_give_the_picture(x_client):
    x_client.paint(x_client.open("Program", -24, 100))
    assert "240x160 and not 800x600" in problem(WindowCapture(os.getpid(), x_client.environment, (800, 600)))
    shot = WindowCapture(os.getpid(), x_client.environment).take(0, patience_s=0)
    assert "10% of the window is off screen" in shot.problem
    picture = Image.open(io.BytesIO(shot.png))
    assert [picture.getpixel((x, 30)) for x in (23, 24, 60)] == [(0, 0, 0), (255, 0, 0), (255, 255, 255)]


def test_minimised(managed):
    window = managed.open("Program", 100, 100)
    managed.paint(window)
    message = pytest.importorskip("Xlib.protocol.event").ClientMessage
    iconify = message(
        window=window, client_type=managed.display.get_atom("WM_CHANGE_STATE"), data=(32, [3, 0, 0, 0, 0])
    )
    managed.root.send_event(iconify, X.SubstructureRedirectMask | X.SubstructureNotifyMask)
    wait_until(lambda: window.get_attributes().map_state != X.IsViewable)
    shot = WindowCapture(os.getpid(), managed.environment).take(0, patience_s=0)
    assert shot.png is None
    assert "minimised" in shot.problem


def test_another_processs_window_is_never_taken_for_its_own(x_client, stack):
    x_client.paint(x_client.open("Program", 100, 100))
    windowless = stack.enter_context(Child(["sleep", "600"]))
    shot = WindowCapture(windowless.pid, x_client.environment, SIZE).take(0, patience_s=0)
    assert shot.png is None
    assert "no window" in shot.problem


def test_a_display_that_is_absent_closed_to_us_or_hung(x_client, monkeypatch, capfd):
    assert "no X display" in problem(WindowCapture(os.getpid(), {}))
    assert "cannot be reached" in problem(WindowCapture(os.getpid(), x_client.environment | {"XAUTHORITY": os.devnull}))
    monkeypatch.setattr(capture_module, "CAPTURE_S_MAX", 1)
    x_client.display.grab_server()
    x_client.display.sync()
    assert "did not answer" in problem(WindowCapture(os.getpid(), x_client.environment))
    assert capfd.readouterr().out == ""


def test_macos_is_told_that_it_cannot_verify(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    assert "cannot verify" in problem(WindowCapture(os.getpid(), {}))


def test_a_windows_program_under_wine(any_x_client, stack):
    program = build_pe((Path(__file__).with_name("window.cpp"),), imports=WINDOW_IMPORTS).path
    environment = os.environ | needs_wine() | any_x_client.environment | {"WINEDEBUG": "-all"}
    wine = stack.enter_context(Child(["wine", program], env=environment))
    capture = WindowCapture(wine.pid, environment, SIZE)
    assert_shows_the_square(capture.take(0, patience_s=WAIT_S))
    any_x_client.cover(100, 100)
    assert "covered by the window 'Mail'" in problem(capture)


def test_seven_kingdoms(x_client, stack, tmp_path):
    quiet = {"SDL_AUDIODRIVER": "dummy", "ALSOFT_DRIVERS": "null", "SKCONFIG": str(tmp_path)}
    child = stack.enter_context(Child([find_seven_kingdoms(), "-demo", "-win"], env=x_client.environment | quiet))
    capture = WindowCapture(child.pid, x_client.environment, (800, 600))
    assert capture.take(0, patience_s=WAIT_S).problem is None
    assert capture.take(1, patience_s=WAIT_S).problem is None
    mail = x_client.cover(300, 300)
    assert f"1% of the window is covered by the window 'Mail' of process {os.getpid()}" in problem(capture, 2)
    x_client.close(mail)
    assert capture.take(3, patience_s=WAIT_S).problem is None
    psutil.Process(child.pid).suspend()
    stack.callback(psutil.Process(child.pid).resume)
    # It may have drawn once more before it stopped.
    assert any("stale" in (problem(capture, time_s) or "") for time_s in (4, 5, 6))


def test_the_command_is_inconclusive_while_the_paused_game_is_covered(example_game, x_client, stack, tmp_path):
    find_seven_kingdoms()
    example_game.environment |= x_client.environment
    example_game.live("start", "seven-kingdoms", "--display", "desktop")
    stack.callback(example_game.lastro, "live", "stop")
    example_game.live("step", 20)
    mail = x_client.cover(300, 300)
    assert "covered by the window 'Mail'" in example_game.live("screenshot", "--out", "shot.png", status=3)["reason"]
    assert [path.name for path in tmp_path.glob("*.png")] == ["shot.inconclusive.png"]
    x_client.close(mail)
    example_game.live("step", 20)
    assert example_game.live("screenshot", "--out", "shot.png")["size"] == [800, 600]
    blue = [
        Image.open(tmp_path / name).getpixel((350, 310)) == (0, 0, 255)
        for name in ("shot.inconclusive.png", "shot.png")
    ]
    assert blue == [True, False]
