"""From the menu to the end screen, and the files on the way."""

import json
from dataclasses import replace

import numpy as np
import pygame
import pytest
from client_driver import Seat
from PIL import Image

from epochal.client.host.connections import ProcessLink
from epochal.client.host.host import Host
from epochal.client.host.messages import Failed, Leave, Load, Opened, Pace, Ready, Start
from epochal.client.host.skirmish import Skirmish, open_huge_battle, open_skirmish
from epochal.client.hud.tables import load_forms
from epochal.client.screens.setup_dialog import LEAST_SIDE_TILES
from epochal.client.world.scene import Scene
from epochal.match import saves
from epochal.match.match import Match
from epochal.sim.commands.schema import Plain

CAPITOL = ("blue", "Capitol", [20, 20])


def test_the_setup_screen_decides_the_game(tmp_path):
    seat = Seat(tmp_path)
    seat.press("skirmish")
    seat.type("4x2")
    for name in ("map", "opponents", "level", "first_epoch", "first_epoch", "first_epoch", "tuning", "unit_limit"):
        seat.press(name)
    seat.press("last_epoch")
    assert seat.control("first_epoch").text == seat.control("last_epoch").text == "Prehistoric Age"
    for _ in range(3):
        seat.press("first_epoch")
    seat.key("Enter")
    opening = seat.match.opening
    setup = opening.layout.setup
    assert (opening.seed, opening.tuning, setup.map.generate, setup.unit_limit) == (42, "standard", "highlands", 5000)
    assert [(each.ai, each.epoch) for each in setup.players.values()] == [(None, 3), ("normal", 3), ("normal", 3)]
    seat.key("H")
    assert "advance" not in {each.verb for each in seat.session.desk.offers}


@pytest.mark.parametrize("map_type", ["plains", "highlands"])
@pytest.mark.parametrize(("players", "side_tiles"), LEAST_SIDE_TILES.items())
def test_the_most_crowded_choices_make_a_map(map_type, players, side_tiles):
    opening = open_skirmish(Skirmish(map_type, side_tiles, 5, players - 1, first_epoch=13, unit_limit=200))
    assert len(opening.layout.country.towns) == players


def test_the_huge_battle_has_fifty_thousand_on_the_march():
    match = Match.begin(*open_huge_battle())
    match.step()
    assert [each.units for each in match.state.world.players][1:3] == [25_000, 25_000] and not match.refusals


def test_a_victory_ends_the_game_with_graphs(tmp_path):
    seat = Seat.among(tmp_path, ("blue", "Spearman", [57, 57], 12))
    seat.key("Ctrl+A")
    seat.click(60.5, 60.5, button=3)
    seat.wait(40)
    assert seat.control("title").text == "Victory" and not seat.link.host.is_running
    seat.press("series_3")
    lines = {name: values for name, _, values in seat.control("graph").look.content.lines}
    assert set(lines["blue"]) == {0} and (lines["red"][0], lines["red"][-1]) == (1, 0) and len(lines["red"]) > 2
    seat.key("Enter")
    assert seat.forms == {"menu"} and seat.link.host.game is None


def test_resigning_takes_two_presses(tmp_path):
    seat = Seat.among(tmp_path, CAPITOL)
    seat.key("Escape")
    seat.press("resign")
    assert seat.forms == {"options"}
    seat.press("resign")
    assert seat.control("title").text == "Defeat"


def test_pause_speed_and_any_dialog_set_the_pace(tmp_path):
    seat = Seat.among(tmp_path, CAPITOL)
    speeds = []
    for key in ("Plus", "F3", "F3", "F1", "Escape", "Minus"):
        seat.key(key)
        speeds.append(seat.link.host.speed)
    assert speeds == [1.5, 0, 1.5, 0, 1.5, 1]


def test_a_save_is_named_loaded_and_watched(tmp_path):
    seat = Seat.among(tmp_path, CAPITOL)
    seat.key("H", "C")
    seat.wait(3)
    state_hash = seat.match.state_hash()
    seat.key("F10", "S")
    seat.type("../out")
    assert not seat.control("use").enabled and "'/'" in seat.control("note").text
    seat.key("Enter", "Ctrl+Backspace")
    seat.type("Über 1.5")
    seat.key("Enter")
    assert [each.name for each in tmp_path.iterdir()] == ["Über 1.5.epochal"]
    seat.wait(1)
    seat.key("F10", "L", "Enter")
    assert seat.match.state_hash() == state_hash
    seat.key("F10", "M", "R", "Enter")
    assert seat.match.tick == 0 and "commands" not in seat.forms
    seat.wait(4)
    assert seat.match.state_hash() == state_hash and seat.control("title").text == "The replay ends here"


def damage(path):
    path.write_bytes(path.read_bytes()[:-200])


def make_newer(path):
    arrays = dict(np.load(path))
    header = json.loads(arrays["header"].tobytes()) | {"format": saves.FORMAT + 1}
    with path.open("wb") as file:
        np.savez(file, **arrays | {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)})


@pytest.mark.parametrize(("spoil", "reason"), [(damage, "is damaged"), (make_newer, "upgrade Epochal")])
def test_a_bad_save_is_refused_with_the_reason_and_the_game_goes_on(tmp_path, spoil, reason):
    seat = Seat.among(tmp_path, CAPITOL)
    match = seat.match
    seat.key("Ctrl+S")
    spoil(tmp_path / "Quick save.epochal")
    seat.key("F10", "L", "Enter")
    assert reason in seat.control("message").text and not seat.control("message").is_clipped
    seat.key("Enter", "Escape", "Escape")
    assert seat.match is match and seat.link.host.is_running


def test_a_long_list_of_saves_is_paged(tmp_path):
    for number in range(25):
        (tmp_path / f"{'long ' * 30}{number:02}.epochal").touch()
    seat = Seat(tmp_path)
    seat.key("L", *["Down"] * 12)
    seat.press("list", spot=(0.5, 0.05))
    assert seat.control("list").look.content.chosen == 10 and not seat.control("list").is_clipped


def test_a_dense_display_gets_more_pixels_in_the_same_places(tmp_path):
    seat = Seat.among(tmp_path, CAPITOL)
    seat.key("H")
    plain, places = seat.app.hud.picture(), [each.rectangle for each in seat.app.hud.drawn()]
    seat.app.resize((1280, 720), 2)
    dense = seat.app.hud.picture()
    assert dense.size == (2560, 1440) and [each.rectangle for each in seat.app.hud.drawn()] == places
    assert abs(np.asarray(dense.reduce(2), int) - np.asarray(plain)).mean() < 2


def test_a_repainted_control_leaves_no_trace_of_its_last_look(tmp_path):
    seat = Seat.among(tmp_path, CAPITOL, ("blue", "Citizen", [22, 22], 3))
    seat.key("H", "C", "Shift+Tab")
    seat.hover("House")
    seat.send(pygame.MOUSEMOTION, pos=(600, 300))
    patched = seat.app.hud.picture()
    seat.app.resize((1280, 720))
    assert patched == seat.app.hud.picture()


@pytest.mark.parametrize("epoch", range(14))
def test_every_offer_has_a_button_a_key_of_its_own_and_a_tip_that_fits(tmp_path, epoch):
    opening = open_skirmish(Skirmish(first_epoch=epoch))
    makers = {name for each in opening.rules.units.values() for name in each.trained_at}
    makers |= {name for each in opening.rules.researches.values() for name in each.researched_at}
    units = [("blue", name, [4 + 3 * index, 9]) for index, name in enumerate(["Citizen", *sorted(makers)])]
    seat = Seat.among(tmp_path, *units, epoch=epoch, stock={}, quick=False)
    seat.match.state.books.players[1].researched = opening.layout.setup.players["Blue"].researched
    for thing in seat.session.scene.things:
        seat.session.select(np.array([thing["id"]], np.int64))
        seat.app.update(0)
        slots = [each for each in seat.app.hud.drawn() if each.name.startswith("slot")]
        assert set(seat.session.desk.offers) <= {each.look.payload for each in slots}
        keys = [each.hotkey for each in slots if each.hotkey]
        assert len(keys) == len(set(keys)) and "H" not in keys
        for slot in slots:
            seat.hover(slot.name)
            assert not [(each.name, each.text) for each in seat.app.hud.drawn() if each.is_clipped]


def test_every_event_in_the_tables_has_an_action(tmp_path):
    seat = Seat.among(tmp_path, CAPITOL)
    known = set(seat.app.panels.actions)
    seat.key("F10", "S")
    known |= set(seat.app.menus.actions)
    seat.key("Escape")
    seat.press("resign")
    seat.press("resign")
    known |= set(seat.app.menus.actions)
    seat.key("Enter", "S")
    known |= set(seat.app.menus.actions)
    forms = load_forms().values()
    assert {action for form in forms for each in form.controls for action in each.events.values()} == known


def next_news(link, kind):
    while True:
        if isinstance(news := link._news.get(timeout=120), kind):
            return news


def test_the_hosts_process_plays_autosaves_on_leaving_and_is_missed_if_it_dies(tmp_path):
    link = ProcessLink(tmp_path)
    try:
        link.send(Start(replace(Skirmish(), seed=9)))
        opened = next_news(link, Opened)
        link.send(Pace(8))
        first = next_news(link, Scene)
        link.send(Ready())
        second = next_news(link, Scene)
        link.send(Leave())
    finally:
        link.close()
    assert second.from_s == first.time_s > 0 and first.sites is opened.scene.sites
    assert saves.load(tmp_path / "Autosave - plains 9.epochal").tick / 20 >= second.time_s
    assert next_news(link, Failed).is_fatal


def test_a_skirmish_shows_the_homeland_and_at_last_the_stragglers(tmp_path):
    seat = Seat(tmp_path)
    seat.key("S", "Enter")
    seat.wait(1)
    scene, names = seat.session.scene, seat.session.type_names
    assert {"Tree", "Forage Patch", "Gold Mine"} <= {names[each] for each in scene.sites["type"]}
    assert 2 not in scene.things["player"]
    seat.match.submit(Plain(do="delete", units=seat.things("Capitol", "Red")["id"].tolist()))
    seat.wait(1)
    assert 2 in seat.session.scene.things["player"] and "No enemy has a town" in seat.messages[0]


def test_no_sitting_overwrites_the_autosave_of_another(tmp_path):
    host = Host(lambda _: None, tmp_path)
    first = tmp_path / "Autosave - plains 1.epochal"
    for request, ticks in ((Start(Skirmish()), 30), (Start(Skirmish()), 2), (Load(first), 5), (Load(first), 7)):
        host.handle(request)
        for _ in range(ticks):
            host.step()
            host.autosave()
    assert sorted(saves.load(each).tick for each in tmp_path.iterdir()) == [2, 30, 35, 37]


@pytest.mark.parametrize("name", ["bad\udcff", "two\nlines"])
def test_an_odd_file_name_is_listed_and_refused_calmly(tmp_path, name):
    (tmp_path / f"{name}.epochal").touch()
    (tmp_path / "folder.epochal").mkdir()
    seat = Seat(tmp_path)
    seat.key("L")
    assert len(seat.control("list").look.content.texts) == 1
    seat.key("Enter")
    assert "is damaged" in seat.control("message").text


def test_a_screenshot_finds_a_save_by_name_and_needs_no_display(tmp_path, command, monkeypatch):
    monkeypatch.setenv("EPOCHAL_SAVES", str(tmp_path / "saves"))
    monkeypatch.delenv("DISPLAY", raising=False)
    Seat.among(tmp_path / "saves", CAPITOL).key("Ctrl+S")
    done = command("epochal", "screenshot", "Quick save", "--t", 1, "--at", 20, 20, "--out", "a.png", "--json")
    assert json.loads(done.stdout)["ticks"] == 20
    red, _, blue = np.asarray(Image.open(tmp_path / "a.png"), int).T
    assert (blue > red + 80).sum() > 50
    done = command("epochal", "screenshot", "Quick save", "--at", 999, 5, "--out", "b.png")
    assert done.returncode == 2 and "off the map" in done.stderr and not (tmp_path / "b.png").exists()
