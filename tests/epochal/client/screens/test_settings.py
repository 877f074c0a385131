"""Settings, keys of one's own, and the file that keeps them."""

import pygame
import pytest
from client_driver import ClientDriver

from epochal.client.audio.sounds import SilentAudio
from epochal.client.common.key_bindings import ACTIONS, KeyBindings
from epochal.client.common.keys import normalise_chord
from epochal.client.preferences.preferences import Preferences
from epochal.client.world.player_colors import PALETTES
from epochal.sim.kernel.enums import Formation

CAPITOL = ("blue", "Capitol", [20, 20])


def playing(folder, *units, **options):
    return ClientDriver.with_entities(folder, CAPITOL, *units, preferences=Preferences(folder), **options)


def choose_action(client, label):
    page = next(each.page for each in ACTIONS.values() if each.label == label)
    client.press(next(each.name for each in client.app.hud.drawn() if each.text == page))
    client.key(*["Down"] * [left for left, _ in client.control("list").state.content.texts].index(label))


def scrolled_tiles(client, key):
    client.session.camera.focus = 32, 32
    client.hold(key)
    client.wait(0.05)
    client.release(key)
    return abs(client.session.camera.focus[0] - 32)


def test_no_two_default_keys_conflict_and_each_could_be_typed():
    keys = KeyBindings()
    assert not [name for name in ACTIONS if keys.conflicts(name)]
    assert all(normalise_chord(each.default.lower()) == each.default for each in ACTIONS.values())


def test_settings_apply_in_a_game_and_last(tmp_path):
    client = playing(tmp_path, audio=(audio := SilentAudio()))
    usual = scrolled_tiles(client, "Left")
    client.key("F10")
    client.press("settings")
    for name in ("palette", "full_screen", "scroll_percent", "scroll_percent"):
        client.press(name)
    client.press("volume_percent", button=3)
    client.key("Enter", "Escape")
    assert scrolled_tiles(client, "Left") == pytest.approx(1.5 * usual, rel=0.05) and audio.volume == 0.9
    again = playing(tmp_path)
    assert again.app.preferences.settings == client.app.preferences.settings and again.forms != {"notice"}
    assert again.session.colors[2] == PALETTES["colour-blind"]["red"] and again.app.preferences.settings.full_screen
    assert [each.name for each in tmp_path.iterdir()] == ["settings.toml"]


def test_a_larger_interface_is_clicked_where_it_is_drawn_and_never_outgrows_the_window(tmp_path):
    (tmp_path / "settings.toml").write_text("interface_percent = 150")
    client = playing(tmp_path, size=(1920, 1080))
    client.click(20, 20)
    assert len(client.session.selected) == 1 and client.app.hud.picture().size == (1920, 1080)
    point = tuple(1.5 * each for each in client.point_in("options"))
    client.drag(point, point)
    assert client.forms == {"options"}
    client.app.resize((1280, 720))
    assert client.app.hud.size == (1067, 600)


def test_a_taken_key_names_its_owner_and_changes_hands_only_if_confirmed(tmp_path):
    client = playing(tmp_path)
    client.key("F10")
    client.press("settings")
    client.press("keys")
    choose_action(client, "Scroll left")
    client.key("Enter", "5")
    assert "control groups" in client.control("note").text
    client.key("H")
    assert "Next town" in client.control("message").text
    client.key("Escape")
    assert not client.app.preferences.settings.keys
    client.key("Enter", "H", "Enter")
    choose_action(client, "Next town")
    client.key("Enter", "Ctrl+Shift+Home")
    assert Preferences(tmp_path).settings.keys == {"scroll_left": "H", "go_to_town": "Ctrl+Shift+Home"}
    client.key("Escape", "Escape", "Escape")
    assert scrolled_tiles(client, "H") > 0 == scrolled_tiles(client, "Left") and not len(client.session.selected)
    client.key("Ctrl+Shift+Home")
    assert len(client.session.selected) == 1


@pytest.mark.parametrize(
    ("content", "says", "volume"),
    [
        (b"volume_percent = 30\nscroll_percent = 'fast'", "scroll_percent = 'fast': should be a valid integer", 30),
        (b"volume_percent = 30\n[keys]\nstpo = 'Q'", "did you mean stop?", 30),
        (b"volume_percent = 30\n[keys]\npatrol = 'p'", "keys.patrol and keys.stop are both P", 30),
        (b"volume_percent = 30\nkeys = 4", "keys = 4", 30),
        (b"volume_percent = 30\nfull_screen = yes", "line 2", 100),
        (b"format = 2\nvolume_percent = 30", "format 2", 100),
        (b"\xff\x00", "not valid TOML", 100),
        (b"# Quiet, for the train.\nvolume_percent = 30", None, 30),
    ],
)
def test_an_edited_file_is_explained_and_never_lost(tmp_path, content, says, volume):
    (file := tmp_path / "settings.toml").write_bytes(content)
    client = ClientDriver(tmp_path, preferences=Preferences(tmp_path))
    if says:
        assert says in client.control("message").text and not client.control("message").is_clipped
        client.key("Enter")
    assert client.app.preferences.settings.volume_percent == volume and file.read_bytes() == content
    client.press("settings")
    client.press("palette")
    client.press("edge_scrolling")
    assert [each.read_bytes() for each in tmp_path.glob("*.bak")] == [content]
    assert Preferences(tmp_path).settings == client.app.preferences.settings


def test_a_setting_that_cannot_be_kept_says_so_and_still_applies(tmp_path):
    (tmp_path / "file").touch()
    client = ClientDriver(tmp_path, preferences=Preferences(tmp_path / "file"))
    client.key("Alt+Enter")
    assert "cannot be written" in client.control("message").text and client.app.preferences.settings.full_screen


def test_the_default_keys_find_buildings_extend_groups_and_follow(tmp_path):
    client = playing(tmp_path, ("blue", "Stable", [40, 12]), ("blue", "Spearman", [24, 24], 2))
    client.key("Ctrl+S", "Ctrl+1")
    assert client.session.camera.focus == pytest.approx(client.positions("Stable")[0])
    client.key("Ctrl+B", "Ctrl+E", "Shift+1", "M")
    assert "You have no Barracks" in client.messages and len(client.session.groups[1]) == 3
    client.click(28, 24, button=3)
    client.send(pygame.WINDOWLEAVE)
    client.key("Period")
    client.wait(2)
    assert client.session.hud_state.formation == Formation.LINE
    assert client.session.camera.focus == pytest.approx(client.positions("Spearman")[0], abs=0.1)
    client.key("Delete", "Delete")
    client.wait(0.2)
    assert (client.entities("Spearman")["hp"] > 0).sum() == 1


def test_the_quick_save_is_loaded_with_shift(tmp_path):
    client = playing(tmp_path)
    client.key("Shift+F4")
    assert client.messages == ["There is no quick save yet"]
    client.key("F4")
    client.wait(1)
    client.key("Shift+F4")
    assert client.match.tick == 0
