"""Confirmations, warnings and edit boxes, and what a loaded game remembers of the window."""

import pytest
from click.testing import CliRunner
from client_driver import ClientDriver
from games import start_match

from epochal.cli import epochal
from epochal.client.host.messages import LoadGame, LoadingProgress, SaveGame, SimulationReady, StartGame
from epochal.client.host.skirmish_settings import Seat, Skirmish, offered_rules
from epochal.client.preferences.preferences import Preferences

PLAYERS = {"blue": {"team": 1}, "green": {"team": 1}, "red": {}}
HOUSES = [{"player": name, "type": "House", "at": [9 + 20 * index, 9]} for index, name in enumerate(PLAYERS)]


def play(folder, *commands):
    return ClientDriver(folder, start_match({"players": PLAYERS, "units": HOUSES}, commands))


def test_ending_an_alliance_takes_a_second_click_soon_after_the_first(tmp_path):
    client = play(tmp_path)
    client.key("F6", "F3")
    client.press("yours_2")
    assert client.control("yours_2").text == "War?"
    assert "alliance with green" in client.app.hud.surfaces["diplomacy"].drawn["note"].text
    client.app.update(5)
    assert client.control("yours_2").text == "Ally"
    client.press("yours_2")
    assert not client.match.scheduled_commands
    client.press("yours_2")
    client.wait(0.1)
    assert client.control("yours_2").text == "Enemy"


@pytest.mark.parametrize(("name", "is_warned"), [("small_islands", True), ("mediterranean", False), ("plains", False)])
def test_the_set_up_warns_of_a_map_on_which_no_computer_can_walk_to_the_player(tmp_path, name, is_warned):
    preferences = Preferences(tmp_path)
    preferences.remember(Skirmish(map=name, side_tiles=72))
    client = ClientDriver(tmp_path, preferences=preferences)
    client.key("S")
    assert client.control("start").enabled and ("no enemy can" in client.control("warning").text) == is_warned


def test_a_loaded_game_has_the_camera_speed_and_pause_that_it_was_saved_with(tmp_path):
    client = play(tmp_path)
    before = client.session
    before.camera.focus, before.camera.distance, before.camera.yaw = (40, 30), 12, 1
    client.key("Plus", "F3", "F4", "Shift+F4")
    client.wait(0.2)
    after = client.session
    assert after is not before and after.camera.view_key == before.camera.view_key
    assert (after.speed, after.is_paused, client.match.tick) == (2, True, 0)


def test_a_civilisation_of_ones_own_keeps_its_name_in_a_save_and_a_replay(tmp_path):
    bonus = next(iter(offered_rules().civilisations.values())).bonuses[0]
    seats = (Seat(color="blue", civilisation="Vét's Army", bonuses=(bonus,)), Seat(color="red"))
    client, path = ClientDriver(tmp_path), tmp_path / "Quick save.epochal"
    for request in (StartGame(Skirmish(side_tiles=72, seats=seats)), LoadGame(path), LoadGame(path, as_replay=True)):
        client.connection.send(request)
        client.app.update(0)
        client.key("F4", "F6")
        assert [client.control(f"civilisation_{row}").text for row in (1, 2)] == ["Vét's Army", "None"]


def test_the_player_is_not_told_of_a_scenarios_rejected_order(tmp_path):
    client = play(tmp_path, {"do": "train", "units": {"player": "red"}, "type": "Citizen"})
    client.wait(0.05)
    assert client.match.rejections and client.messages == ["You are allied with green"]


def test_ctrl_a_selects_the_text_of_every_edit_box(tmp_path):
    game, menu, other_menu = play(tmp_path), ClientDriver(tmp_path), ClientDriver(tmp_path)
    for client, keys, box in ((game, ("F10", "S"), "name"), (menu, "S", "seed"), (other_menu, "CB", "name")):
        client.key(*keys)
        client.type("12")
        client.key("Ctrl+A")
        client.type("34")
        assert client.control(box).text == "34"
        client.key("Ctrl+A", "Delete")
        assert not client.control(box).text


def test_commands_find_the_windows_saves_by_name(tmp_path, monkeypatch):
    monkeypatch.setenv("EPOCHAL_SAVES", str(tmp_path))
    play(tmp_path).connection.send(SaveGame(tmp_path / "team.epochal"))
    later = ["save", "team", "--t", "0.1", "--out", str(tmp_path / "later.epochal")]
    for arguments in (later, ["replay", "team"], ["replay", "later", "--against", "team"]):
        done = CliRunner().invoke(epochal, arguments)
        assert done.exit_code == 0, done.output


def test_the_menus_work_during_the_first_compile_and_a_game_waits_for_it(tmp_path):
    client = ClientDriver(tmp_path)
    sent = []
    client.app.menus._send = sent.append
    client.connection._inbox.append(LoadingProgress("Compiling", 0.4))
    client.app.update(0)
    assert (client.control("motto").text, client.control("bar").state.share) == ("Compiling", 0.4)
    client.press("first_game")
    assert (sent, client.control("what").text) == ([StartGame("first game")], "Compiling")
    client.connection._inbox.append(SimulationReady())
    client.app.update(0)
    assert client.control("what").text == "Generating the map"
