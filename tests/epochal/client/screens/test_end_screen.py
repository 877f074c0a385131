"""How each way of ending a game is announced."""

import pytest
from client_driver import ClientDriver
from games import start_match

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
