"""The real window under Xvfb, driven from outside by mouse and keys. It is watched through the screen and its saves."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import ImageGrab

from epochal.client.app import App
from epochal.client.host.connections import LocalConnection
from epochal.client.host.game import HostedGame
from epochal.client.hud.hud import Hud
from epochal.client.screens.minimap import Minimap
from epochal.match import saves
from epochal.match.match import Match
from epochal.match.replay import check_replay
from epochal.sim.kernel.constants import TILE
from epochal.sim.kernel.enums import EventKind
from epochal.sim.kernel.records import as_array

SIZE = (800, 600)
PATIENCE_S = 180
EPOCHAL = str(Path(sys.executable).with_name("epochal"))
BLUE, RED = 1, 2
LANDMARKS = {"guide": "title", "menu": "quit", "setup": "back", "files": "back", "options": "load", "clock": "options"}

pytestmark = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool, which are not installed"
)


def start_screen(*options):
    server = subprocess.Popen(
        ["Xvfb", "-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", "1024x768x24", *options],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )
    return server, f":{int(server.stdout.readline())}"


class XdotoolPlayer:
    def __init__(self, display, folder):
        self.display, self.folder, self.size = display, folder, SIZE
        self.environment = os.environ | {"DISPLAY": display, "EPOCHAL_SAVES": str(folder), "SDL_VIDEODRIVER": "x11"}
        self.environment["LP_NUM_THREADS"] = "0"  # Mesa would draw on every core, as often as it can.
        self.game = subprocess.Popen([EPOCHAL, "--size", "800x600"], env=self.environment, stderr=subprocess.PIPE)
        self.window = None

    def focus_window(self):
        self.window = self.xdotool("search", "--sync", "--onlyvisible", "--class", "epochal").split()[0]
        self.xdotool("windowmove", "--sync", self.window, 0, 0, "windowfocus", "--sync", self.window)

    def xdotool(self, *words):
        command = ["xdotool", *map(str, words)]
        return subprocess.run(
            command, env=self.environment, check=True, capture_output=True, timeout=60
        ).stdout.decode()

    def until(self, holds, what):
        deadline_s = time.monotonic() + PATIENCE_S
        while not (found := holds()):
            assert self.game.poll() is None, self.game.stderr.read().decode()
            assert time.monotonic() < deadline_s, f"waited in vain for {what}"
            time.sleep(0.1)
        return found

    def rectangle(self, form, name):
        table = Hud(self.size).forms[form]
        return next(each for each in table.controls if each.name == name).rectangle(table.rectangle((0, 0, *self.size)))

    def wait_for_form(self, form):
        """Waits until one of the form's controls is on the screen."""
        self.xdotool("mousemove", self.size[0] // 2, 100)
        hud = Hud(self.size)
        hud.show({form: {}}, None)
        x, y, width, height = self.rectangle(form, LANDMARKS[form])
        box = (x + 4, y + 4, x + width - 4, y + height - 4)
        expected = np.asarray(hud.picture().crop(box).convert("RGB"), int)
        self.until(lambda: abs(np.asarray(ImageGrab.grab(box, xdisplay=self.display)) - expected).max() < 20, form)

    def click(self, point, button=1):
        self.xdotool("mousemove", *map(round, point), "click", button)

    def press(self, form, name, relative_point=(0.5, 0.5), button=1):
        x, y, width, height = self.rectangle(form, name)
        self.click((x + width * relative_point[0], y + height * relative_point[1]), button)

    def drag(self, start, end):
        self.xdotool("mousemove", *start, "mousedown", 1, "mousemove", *end, "mouseup", 1)

    def saved(self):
        file = self.folder / "Quick save.epochal"
        file.unlink(missing_ok=True)
        self.xdotool("key", "F4")
        self.until(file.exists, "the quick save")
        return saves.load(file)

    def settle(self):
        """Two round trips to the simulation, after which the HUD knows of all that went before."""
        self.saved()
        return self.saved()

    def plays_until(self, holds, what):
        return self.until(lambda: holds(match := self.saved()) and match, what)


@pytest.fixture
def player(tmp_path):
    server, display = start_screen()
    try:
        player = XdotoolPlayer(display, tmp_path)
        try:
            yield player
        finally:
            player.game.kill()
            player.game.communicate()
    finally:
        server.terminate()
        server.communicate()


def entities(match, player, type_name):
    used = match.state.used
    return used[(used["player"] == player) & (used["type"] == match.state.type_numbers[type_name]) & used["finished"]]


def replayed_events(saved, from_tick=0):
    match = Match.begin(saved.definition, saved.scheduled_commands, [EventKind.DAMAGE, EventKind.DEPOSITED])
    events = [np.zeros(0, as_array(match.state.world.events).dtype)]
    match.run_to(from_tick)
    while match.tick < saved.tick:
        match.step()
        events += match.state.events
    return np.concatenate(events)


def attack_ticks(match):
    return [cue.tick for cue in match.scheduled_commands if cue.command.do == "attack_move"]


def has_hurt_red(match):
    """Since the order to attack, for a scout may have strayed by before it."""
    events = replayed_events(match, min(attack_ticks(match), default=match.tick))
    blows = events[events["kind"] == EventKind.DAMAGE]
    return ((blows["source_player"] == BLUE) & (blows["player"] == RED)).any()


def start_skirmish(player):
    player.focus_window()
    player.wait_for_form("guide")
    player.xdotool("key", "Return")
    player.wait_for_form("menu")
    player.press("menu", "skirmish")
    player.wait_for_form("setup")
    player.xdotool("type", "7")
    player.press("setup", "side_tiles", (0.02, 0.5))
    player.press("setup", "starting_stock")
    player.press("setup", "starting_stock")
    player.press("setup", "start")
    player.wait_for_form("clock")
    player.xdotool("key", "F3")


def test_a_person_gathers_builds_trains_fights_saves_and_loads(player):
    start_skirmish(player)
    start = player.settle()
    chosen = start.definition.layout.setup.map
    assert (start.definition.seed, chosen.size, chosen.starting_stock) == (7, [72, 72], "deathmatch")
    local_app = App(LocalConnection(HostedGame(start, "Blue")), SIZE, player.folder)
    home = np.array(local_app.session.camera.focus)

    player.drag((20, 60), (780, 560))
    player.settle()
    player.xdotool("key", "b")
    player.click(local_app.point_of(*(home - 3)))
    sites = local_app.session.scene.sites
    site = sites[np.hypot(sites["x"] - home[0], sites["y"] - home[1]).argmin()]
    player.xdotool("key", "F2", "keydown", "shift")
    local_app.game_screen.camera_controller.toggle_whole_map()
    player.click(local_app.point_of(site["x"], site["y"]), button=3)
    player.xdotool("keyup", "shift", "key", "F2")
    local_app.game_screen.camera_controller.toggle_whole_map()
    player.xdotool("key", "F3", *["plus"] * 5)
    player.plays_until(lambda match: len(entities(match, BLUE, "Barracks")), "the barracks")

    player.click(local_app.point_of(*(home - 3)))
    player.settle()
    player.xdotool("key", "shift+s")
    trained = player.plays_until(lambda match: len(entities(match, BLUE, "Clubman")) == 5, "five clubmen")
    events = replayed_events(trained)
    assert events["amount"][(events["kind"] == EventKind.DEPOSITED) & (events["player"] == BLUE)].sum() > 0

    player.xdotool("key", "F10")
    player.wait_for_form("options")
    player.press("options", "save")
    player.wait_for_form("files")
    player.xdotool("type", "Before the war")
    player.xdotool("key", "Return")
    player.until((player.folder / "Before the war.epochal").exists, "the named save")
    before = saves.load(player.folder / "Before the war.epochal")

    foe = entities(trained, RED, "Capitol")[0]
    player.xdotool("key", "ctrl+e", "keydown", "ctrl")
    player.press("map", "minimap", Minimap(local_app.session).to_relative((foe["x"] / TILE, foe["y"] / TILE)), button=3)
    player.xdotool("keyup", "ctrl")
    after = player.plays_until(has_hurt_red, "a blow at the enemy")
    assert check_replay(after).first_differing_tick is None

    player.xdotool("windowsize", "--sync", player.window, 1000, 700)
    player.size = (1000, 700)
    player.wait_for_form("clock")
    (player.folder / "Before the war.epochal").touch()
    player.xdotool("key", "F10", "l")
    player.wait_for_form("files")
    player.press("files", "use")
    player.wait_for_form("clock")
    loaded = player.plays_until(lambda match: match.tick > before.tick, "the loaded game to go on")
    assert loaded.scheduled_commands == before.scheduled_commands and not attack_ticks(loaded)

    player.xdotool("key", "F9")
    player.until(lambda: list(player.folder.glob("screenshots/*.png")), "the screenshot")

    player.xdotool("key", "F10", "m")
    player.wait_for_form("menu")
    player.xdotool("key", "alt+Return")
    player.until((player.folder / "settings.toml").exists, "full screen")
    player.xdotool("windowfocus", "--sync", player.window, "key", "q")
    assert player.game.wait(60) == 0
    assert player.game.stderr.read() == b""
    assert saves.load(player.folder / "Autosave - plains 7.epochal").tick >= after.tick
    assert saves.load(player.folder / "Autosave - plains 7 (2).epochal").tick >= loaded.tick


def test_a_screen_without_opengl_gets_a_message(tmp_path):
    server, display = start_screen("-extension", "GLX")
    try:
        environment = os.environ | {"DISPLAY": display, "EPOCHAL_SAVES": str(tmp_path), "SDL_VIDEODRIVER": "x11"}
        done = subprocess.run([EPOCHAL], env=environment, capture_output=True, text=True, timeout=60)
    finally:
        server.terminate()
        server.communicate()
    assert done.returncode == 2
    assert "OpenGL 3.3" in done.stderr and "driver" in done.stderr and "Traceback" not in done.stderr
