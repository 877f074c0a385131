"""How each way of ending a game is announced."""

import pytest
from client_driver import ClientDriver
from games import army_setup, start_match

from epochal.client.world.scene import IN_SIGHT, UNEXPLORED
from epochal.sim.commands.schema import ResignCommand, SimpleCommand

TEAMS = {"blue": {"team": "North"}, "cyan": {"team": "North"}, "red": {}}


def team_game(folder, player, *units, **setup):
    houses = [{"player": name, "type": "House", "at": [9 + 9 * index, 9]} for index, name in enumerate(TEAMS)]
    return ClientDriver(folder, start_match({"players": TEAMS, "units": [*houses, *units], **setup}), player=player)


def ending(client):
    client.wait(1.5)
    return client.control("title").text, client.control("reason").text


@pytest.mark.parametrize(
    ("player", "expected"),
    [
        ("cyan", ("Victory", "You and blue won by conquest.")),
        ("red", ("Defeat", "Blue and cyan won by conquest.")),
        (None, ("North wins", "Blue and cyan won by conquest.")),
    ],
)
def test_a_team_wins_together(tmp_path, player, expected):
    client = team_game(tmp_path, player)
    client.match.submit(SimpleCommand(do="delete", units=client.entities("House", "red")["id"].tolist()))
    assert ending(client) == expected


def test_a_wonder_that_stands_long_enough_wins(tmp_path):
    client = team_game(tmp_path, "blue", {"player": "red", "type": "Coliseum", "at": [40, 40]}, wonders_to_win=1)
    client.wait(1.5)
    client.match.state.python_state.players[3].wonder_due_tick = client.match.tick + 1
    assert ending(client) == ("Defeat", "Red won by keeping a wonder standing.")


def test_resigning_is_a_command_and_ends_the_game_for_that_player_though_an_ally_is_left(tmp_path):
    client = team_game(tmp_path, "blue")
    client.key("F10")
    client.press("resign")
    client.press("resign")
    assert ending(client) == ("Defeat", "You resigned.")
    assert [each.command.do for each in client.match.scheduled_commands] == ["resign"]


def test_the_last_enemy_resigning_is_a_victory(tmp_path):
    client = team_game(tmp_path, "blue")
    client.match.submit(ResignCommand(do="resign", player="red"), "red")
    assert ending(client) == ("Victory", "You and cyan won when red resigned.")


def resign(client):
    client.key("F10")
    client.press("resign")
    client.press("resign")
    client.wait(0.1)


def table(client):
    client.press("series_7")
    return [[int(client.control(f"total_{row + column}").text) for column in range(1, 6)] for row in (0, 5)]


def test_the_fog_lifts_when_the_game_is_over(tmp_path):
    client = team_game(tmp_path, "blue", {"player": "red", "type": "Citizen", "at": [55, 55]})
    assert client.session.scene.fog.min() == UNEXPLORED
    resign(client)
    client.press("look")
    assert client.session.scene.fog.min() == IN_SIGHT and client.session.scene.entities["x"].max() > 50


def test_totals_are_counted_and_kept_in_a_save(tmp_path):
    weak = [
        {"player": "red", "type": kind, "at": at, "hp": 1} for kind, at in (("Citizen", [21, 20]), ("House", [20, 22]))
    ]
    units = [
        {"player": "blue", "type": "Spearman", "at": [20, 20], "count": 3, "tag": "army"},
        {"player": "blue", "type": "Settlement", "at": [9, 9]},
        {"player": "blue", "type": "Citizen", "at": [11, 9], "tag": "worker"},
        {"type": "Tree", "at": [12.5, 9.5], "tag": "tree"},
        {"player": "red", "type": "House", "at": [60, 60]},
    ]
    commands = [
        {"do": "gather", "units": "worker", "target": "tree"},
        {"do": "attack", "units": "army", "target": {"player": "red"}},
    ]
    match = start_match({"players": {"blue": {}, "red": {}}, "units": units + weak}, commands, quick=True)
    match.state.world.wanted_events = 0
    client = ClientDriver(tmp_path, match)
    for _ in range(240):
        client.connection.host.step()
    client.key("F4", "Shift+F4")
    resign(client)
    wood = sum(client.match.state.world.players[1].stock)
    assert wood > 0 and client.match is not match
    assert table(client) == [[1, 0, 1, 0, wood], [0, 1, 0, 1, 0]]
    assert "totals_note" not in {each.name for each in client.app.hud.drawn()}


def test_totals_say_how_much_of_the_game_they_miss(tmp_path):
    match = start_match(army_setup(1, at=[9, 9]))
    match.run_to(40)
    client = ClientDriver(tmp_path, match)
    client.wait(0.1)
    client.press("series_7")
    assert "0:02" in client.control("totals_note").text
