"""From the menu to the end screen, and the files on the way."""

import json

import numpy as np
import pygame
import pytest
from client_driver import ClientDriver
from PIL import Image

from epochal.client.host.connections import ProcessConnection
from epochal.client.host.host import GameHost
from epochal.client.host.messages import GameOpened, HostError, LeaveGame, LoadGame, SceneReceived, SetSpeed, StartGame
from epochal.client.host.setups.skirmish import open_skirmish
from epochal.client.host.skirmish_settings import LEAST_SIDE_TILES, Skirmish
from epochal.client.hud.tables import load_forms
from epochal.client.world.scene import Scene
from epochal.match import saves
from epochal.sim.commands.schema import SimpleCommand

CAPITOL = ("blue", "Capitol", [20, 20])


def test_the_setup_screen_decides_the_game(tmp_path):
    client = ClientDriver(tmp_path)
    client.press("skirmish")
    client.type("4x2")
    for name in ("map", "opponents", "level", "first_epoch", "first_epoch", "first_epoch", "tuning", "unit_limit"):
        client.press(name)
    client.press("last_epoch")
    assert client.control("first_epoch").text == client.control("last_epoch").text == "Prehistoric Age"
    for _ in range(3):
        client.press("first_epoch")
    client.key("Enter")
    definition = client.match.definition
    setup = definition.layout.setup
    assert (definition.seed, definition.tuning, setup.map.generate, setup.unit_limit) == (
        42,
        "standard",
        "highlands",
        5000,
    )
    assert [(each.ai, each.epoch) for each in setup.players.values()] == [(None, 3), ("normal", 3), ("normal", 3)]
    client.key("H")
    assert "advance" not in {each.verb for each in client.session.hud_state.options}


@pytest.mark.parametrize("map_type", ["plains", "highlands"])
@pytest.mark.parametrize(("players", "side_tiles"), LEAST_SIDE_TILES.items())
def test_the_most_crowded_choices_make_a_map(map_type, players, side_tiles):
    chosen = Skirmish(map=map_type, side_tiles=side_tiles, seed=5, first_epoch=13, unit_limit=200)
    definition = open_skirmish(chosen.with_choice("opponents", players - 1))
    assert len(definition.layout.generated_map.towns) == players


def test_a_victory_ends_the_game_with_graphs(tmp_path):
    client = ClientDriver.with_entities(tmp_path, ("blue", "Spearman", [57, 57], 12))
    client.key("Ctrl+E")
    client.click(60.5, 60.5, button=3)
    client.wait(40)
    assert client.control("title").text == "Victory" and not client.connection.host.is_running
    client.press("series_3")
    lines = {name: values for name, _, values in client.control("graph").state.content.lines}
    assert set(lines["blue"]) == {0} and (lines["red"][0], lines["red"][-1]) == (1, 0) and len(lines["red"]) > 2
    client.key("Enter")
    assert client.forms == {"menu"} and client.connection.host.game is None


def test_resigning_takes_two_presses(tmp_path):
    client = ClientDriver.with_entities(tmp_path, CAPITOL)
    client.key("Escape")
    client.press("resign")
    assert client.forms == {"options"}
    client.press("resign")
    assert client.control("title").text == "Defeat"


def test_pause_speed_and_any_dialog_set_the_pace(tmp_path):
    client = ClientDriver.with_entities(tmp_path, CAPITOL)
    speeds = []
    for key in ("Plus", "F3", "F3", "F1", "Escape", "Minus"):
        client.key(key)
        speeds.append(client.connection.host.speed)
    assert speeds == [2, 0, 2, 0, 2, 1.5]


def test_a_save_is_named_loaded_and_watched(tmp_path):
    client = ClientDriver.with_entities(tmp_path, CAPITOL)
    client.key("H", "C")
    client.wait(3)
    state_hash = client.match.state_hash()
    client.key("F10", "S")
    client.type("../out")
    assert not client.control("use").enabled and "'/'" in client.control("note").text
    client.key("Enter", "Ctrl+Backspace")
    client.type("Über 1.5")
    client.key("Enter")
    assert [each.name for each in tmp_path.iterdir()] == ["Über 1.5.epochal"]
    client.wait(1)
    client.key("F10", "L", "Enter")
    assert client.match.state_hash() == state_hash
    client.key("F10", "M", "R", "Enter")
    assert client.match.tick == 0 and "commands" not in client.forms
    client.wait(4)
    assert client.match.state_hash() == state_hash and client.control("title").text == "The replay ends here"


def truncate(path):
    path.write_bytes(path.read_bytes()[:-200])


def make_newer(path):
    arrays = dict(np.load(path))
    header = json.loads(arrays["header"].tobytes()) | {"format": saves.FORMAT + 1}
    with path.open("wb") as file:
        np.savez(file, **arrays | {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)})


@pytest.mark.parametrize(("spoil", "reason"), [(truncate, "is damaged"), (make_newer, "upgrade Epochal")])
def test_a_bad_save_is_refused_with_the_reason_and_the_game_goes_on(tmp_path, spoil, reason):
    client = ClientDriver.with_entities(tmp_path, CAPITOL)
    match = client.match
    client.key("F4")
    spoil(tmp_path / "Quick save.epochal")
    client.key("F10", "L", "Enter")
    assert reason in client.control("message").text and not client.control("message").is_clipped
    client.key("Enter", "Escape", "Escape")
    assert client.match is match and client.connection.host.is_running


def test_a_long_list_of_saves_is_paged(tmp_path):
    for number in range(25):
        (tmp_path / f"{'long ' * 30}{number:02}.epochal").touch()
    client = ClientDriver(tmp_path)
    client.key("L", *["Down"] * 12)
    client.press("list", relative_point=(0.5, 0.05))
    assert client.control("list").state.content.selected == 12 and not client.control("list").is_clipped


def test_a_dense_display_gets_more_pixels_in_the_same_places(tmp_path):
    client = ClientDriver.with_entities(tmp_path, CAPITOL)
    client.key("H")
    plain, positions = client.app.hud.picture(), [each.rectangle for each in client.app.hud.drawn()]
    client.app.resize((1280, 720), 2)
    dense = client.app.hud.picture()
    assert dense.size == (2560, 1440) and [each.rectangle for each in client.app.hud.drawn()] == positions
    assert abs(np.asarray(dense.reduce(2), int) - np.asarray(plain)).mean() < 2


def test_a_repainted_control_leaves_no_trace_of_its_last_look(tmp_path):
    client = ClientDriver.with_entities(tmp_path, CAPITOL, ("blue", "Citizen", [22, 22], 3))
    client.key("H", "C", "Shift+Tab")
    client.hover("House")
    client.send(pygame.MOUSEMOTION, pos=(600, 300))
    patched = client.app.hud.picture()
    client.app.resize((1280, 720))
    assert patched == client.app.hud.picture()


@pytest.mark.parametrize("epoch", range(14))
def test_every_option_has_a_button_a_key_of_its_own_and_a_tip_that_fits(tmp_path, epoch):
    definition = open_skirmish(Skirmish(first_epoch=epoch))
    makers = {name for each in definition.rules.units.values() for name in each.trained_at}
    makers |= {name for each in definition.rules.researches.values() for name in each.researched_at}
    at_sea = {"Dock", "Naval Yard", *(name for name in makers if name in definition.rules.units)}
    units = [
        ("blue", name, [4 + 3 * index, 13 if name in at_sea else 9])
        for index, name in enumerate(["Citizen", *sorted(makers)])
    ]
    sea = {"size": [80, 64], "water": [[0, 13, 80, 6]]}
    client = ClientDriver.with_entities(tmp_path, *units, epoch=epoch, stock={}, quick=False, ground=sea)
    client.match.state.python_state.players[1].researched = definition.layout.setup.players["Blue"].researched
    for entity in client.session.scene.entities:
        client.session.select(np.array([entity["id"]], np.int64))
        client.app.update(0)
        offered = set()
        for _ in range(3):
            slots = [each for each in client.app.hud.drawn() if each.name.startswith("slot")]
            offered |= {each.state.payload for each in slots}
            keys = [each.hotkey for each in slots]
            assert len(keys) == len(set(keys)) and not {"H", None} & set(keys)
            for slot in slots:
                client.hover(slot.name)
                assert not [(each.name, each.text) for each in client.app.hud.drawn() if each.is_clipped]
            if offered >= set(client.session.hud_state.options):
                break
            client.press(next(each.name for each in slots if each.state.payload == "next page"))
        assert offered >= set(client.session.hud_state.options)


def test_every_event_in_the_tables_has_an_action(tmp_path):
    client = ClientDriver.with_entities(tmp_path, CAPITOL)
    known = set(client.app.game_screen.actions)
    client.key("F4", "F10", "S")
    known |= set(client.app.menus.actions)
    client.key("Escape")
    client.press("resign")
    client.press("resign")
    known |= set(client.app.menus.actions)
    client.key("Enter")
    for name in (
        "settings",
        "keys",
        "close",
        "close",
        "load",
        "delete",
        "no",
        "back",
        "battle",
        "back",
        "skirmish",
        "seat_browse_1",
        "new",
    ):
        client.press(name)
        known |= set(client.app.menus.actions)
    forms = load_forms().values()
    assert {action for form in forms for each in form.controls for action in each.events.values()} == known


def next_message(connection, kind):
    while True:
        if isinstance(message := connection._inbox.get(timeout=120), kind):
            return message


def test_the_hosts_process_plays_autosaves_on_leaving_and_is_missed_if_it_dies(tmp_path):
    connection = ProcessConnection(tmp_path)
    try:
        connection.send(StartGame(Skirmish(seed=9)))
        opened = next_message(connection, GameOpened)
        connection.send(SetSpeed(8))
        first = next_message(connection, Scene)
        connection.send(SceneReceived())
        second = next_message(connection, Scene)
        connection.send(LeaveGame())
    finally:
        connection.close()
    assert second.from_s == first.time_s > 0 and first.sites is opened.scene.sites
    assert saves.load(tmp_path / "Autosave - plains 9.epochal").tick / 20 >= second.time_s
    assert next_message(connection, HostError).is_fatal


def test_a_skirmish_shows_the_home_area_and_reveals_the_map_when_no_enemy_town_is_left(tmp_path):
    client = ClientDriver(tmp_path)
    client.key("S", "Enter")
    client.wait(1)
    scene, names = client.session.scene, client.session.type_names
    assert {"Tree", "Forage Patch", "Gold Mine"} <= {names[each] for each in scene.sites["type"]}
    assert 2 not in scene.entities["player"]
    client.match.submit(SimpleCommand(do="delete", units=client.entities("Capitol", "Red")["id"].tolist()))
    client.wait(1)
    assert 2 in client.session.scene.entities["player"] and "No enemy has a town" in client.messages[0]


def test_each_opened_game_gets_its_own_autosave_file(tmp_path):
    host = GameHost(lambda _: None, tmp_path)
    first = tmp_path / "Autosave - plains 1.epochal"
    for request, ticks in (
        (StartGame(Skirmish()), 30),
        (StartGame(Skirmish()), 2),
        (LoadGame(first), 5),
        (LoadGame(first), 7),
    ):
        host.handle(request)
        for _ in range(ticks):
            host.step()
            host.autosave()
    assert sorted(saves.load(each).tick for each in tmp_path.iterdir()) == [2, 30, 35, 37]


@pytest.mark.parametrize("name", ["bad\udcff", "two\nlines"])
def test_an_odd_file_name_is_listed_and_refused_calmly(tmp_path, name):
    (tmp_path / f"{name}.epochal").touch()
    (tmp_path / "folder.epochal").mkdir()
    client = ClientDriver(tmp_path)
    client.key("L")
    assert len(client.control("list").state.content.texts) == 1
    client.key("Enter")
    assert "is damaged" in client.control("message").text


def test_a_screenshot_finds_a_save_by_name_and_needs_no_display(tmp_path, command, monkeypatch):
    monkeypatch.setenv("EPOCHAL_SAVES", str(tmp_path / "saves"))
    monkeypatch.delenv("DISPLAY", raising=False)
    ClientDriver.with_entities(tmp_path / "saves", CAPITOL).key("F4")
    done = command("epochal", "screenshot", "Quick save", "--t", 1, "--at", 20, 20, "--out", "a.png", "--json")
    assert json.loads(done.stdout)["ticks"] == 20
    red, _, blue = np.asarray(Image.open(tmp_path / "a.png"), int).T
    assert (blue > red + 80).sum() > 50
    done = command("epochal", "screenshot", "Quick save", "--at", 999, 5, "--out", "b.png")
    assert done.returncode == 2 and "off the map" in done.stderr and not (tmp_path / "b.png").exists()
