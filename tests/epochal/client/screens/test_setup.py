"""Teams, colours and civilisations: from the set-up screen, the builder and the command line into a game."""

import numpy as np
import pytest
from client_driver import ClientDriver
from games import start_match

from epochal.cli import epochal
from epochal.client import window
from epochal.client.host.setups.map_preview import preview_map
from epochal.client.host.setups.skirmish import open_skirmish
from epochal.client.host.skirmish_settings import Seat, Skirmish, offered_rules
from epochal.client.preferences.preferences import Preferences
from epochal.client.screens.civilisations.bonus_text import describe_bonus
from epochal.client.world.player_colors import PALETTES
from epochal.data.errors import GameError


def at_menu(folder):
    return ClientDriver(folder, size=(800, 600), preferences=Preferences(folder))


def show_row(client, name, text):
    rows = [left for left, _ in client.control(name).state.content.texts]
    client.key("PageUp", "PageUp", *["Down"] * rows.index(text))


def toggle(client, bonus):
    show_row(client, "categories", bonus.partition(":")[0])
    client.press(next(each.name for each in client.app.hud.drawn() if each.state.payload == bonus))


def test_teams_colours_and_the_victory_reach_the_game_and_are_remembered(tmp_path):
    client = at_menu(tmp_path)
    client.key("S")
    for name in ("seat_team_1", "seat_team_2"):
        client.press(name)
    assert "nobody to fight" in client.control("summary").text and not client.control("start").enabled
    for name in ("opponents", "seat_color_1", "seat_level_3", "wonders_to_win", "seat_civilisation_3"):
        client.press(name)
    client.key("Enter")
    setup = client.match.definition.layout.setup
    players = [(name, each.team, each.ai) for name, each in setup.players.items()]
    assert players == [("Red", "Team 1", None), ("Blue", "Team 1", "easy"), ("Yellow", None, "normal")]
    assert offered_rules().civilisations[setup.players["Yellow"].civilisation].first_epoch == 0
    assert (setup.wonders_to_win, client.session.speed) == (1, 1.5)
    assert client.session.colors[client.session.player] == PALETTES["standard"]["red"]
    again = at_menu(tmp_path)
    again.key("S")
    shown = [again.control(name).text for name in ("seat_color_1", "level", "seat_civilisation_3")]
    assert shown == ["Red", "Mixed", "Random"]


def test_the_preview_is_the_map_that_is_played():
    seats = (Seat(color="green", team=2, civilisation="Spain"), Seat(color="red", level="hard"))
    chosen = Skirmish(map="highlands", side_tiles=72, seed=4, first_epoch=6, tuning="standard", seats=seats)
    picture = preview_map(chosen.map_only(), "standard").picture
    assert np.array_equal(picture, preview_map(chosen, "standard").picture)
    assert all((picture[..., :3] == PALETTES["standard"][name]).all(axis=-1).any() for name in ("green", "red"))


def test_a_scenarios_red_player_is_red(tmp_path):
    units = [{"player": name, "type": "House", "at": [9 + 9 * index, 9]} for index, name in enumerate(("red", "me"))]
    client = ClientDriver(tmp_path, start_match({"players": {"red": {}, "me": {}}, "units": units}), player="me")
    assert client.session.colors[1:3] == (PALETTES["standard"]["red"], PALETTES["standard"]["blue"])


def test_a_civilisation_is_built_within_its_points_kept_and_played(tmp_path):
    client = at_menu(tmp_path)
    client.key("C", "B")
    client.type("Farmers")
    bonuses = [f"Economy:{job}_time" for job in ("wood", "gold", "farm", "stone")]
    for bonus in bonuses:
        toggle(client, bonus)
    assert client.control("points").text == f"{100 - (13 + 11 + 9 + 9) - (6 + 12 + 18)} of 100 points left"
    assert client.control("price_1").text == "35 points" and not client.control("bonus_1").enabled
    client.key("Escape", "Escape", "Enter")
    again = at_menu(tmp_path)
    again.key("S")
    again.press("seat_browse_1")
    again.key("Enter", "Enter")
    assert again.match.state.python_state.players[1].bonuses == sorted(bonuses)


def test_a_copy_must_be_trimmed_and_can_be_renamed_and_deleted(tmp_path):
    client = at_menu(tmp_path)
    client.key("C")
    show_row(client, "list", "Carthage")
    assert ("Cavalry - Sword", "Hit points +20%") in client.control("bonuses").state.content.texts
    client.press("edit")
    assert client.control("points").text == "9 over the limit" and not client.control("save").enabled
    toggle(client, "Citizens and Fishing Boats:cost")
    client.key("Enter")
    client.press("edit")
    client.type("spain")
    assert "has that name" in client.control("note").text
    client.type(" again")
    client.key("Enter")
    assert [each.name for each in (tmp_path / "civilisations").iterdir()] == ["spain again.toml"]
    client.press("delete")
    client.key("Enter")
    assert not Preferences(tmp_path).civilisations.bonuses


def test_every_bonus_is_on_sale_and_every_civilisation_is_shown_whole(tmp_path):
    client, rules, offered = at_menu(tmp_path), offered_rules(), set()
    client.key("C")
    for civilisation in rules.civilisations.values():
        assert len(client.control("bonuses").state.content.texts) == len(civilisation.bonuses)
        assert not [each.name for each in client.app.hud.drawn() if each.is_clipped]
        client.key("Down")
    client.key("B")
    for _ in rules.bonus_categories:
        offered |= {each.state.payload for each in client.app.hud.drawn() if each.name.startswith("bonus_")}
        client.key("Down")
    assert offered == set(rules.bonuses)
    assert describe_bonus(rules, "General:conversion_chance") == "Chance of being converted −50%"


def test_an_edited_civilisation_is_explained_and_held_to_the_limit(tmp_path):
    (tmp_path / "civilisations").mkdir()
    bonuses = [*offered_rules().civilisations["Carthage"].bonuses, "Tanks:hpp"]
    (tmp_path / "civilisations" / "Greedy.toml").write_text(f"bonuses = {bonuses}")
    (tmp_path / "skirmish.toml").write_text("seats = [{color = 'red', civilisation = 'Greedy'}, {color = 'blue'}]")
    client = at_menu(tmp_path)
    client.key("S")
    client.wait(0.1)
    assert "did you mean 'Tanks:hp'?" in client.control("message").text
    client.key("Enter")
    assert "worth 109 points" in client.control("summary").text and not client.control("start").enabled


@pytest.fixture
def play(tmp_path, monkeypatch):
    """Runs `epochal play`, and returns the game that its window would open."""
    opened = []
    monkeypatch.setenv("EPOCHAL_SAVES", str(tmp_path))
    monkeypatch.setattr(window, "play", lambda *arguments: opened.append(arguments[-1]))
    return lambda line: epochal.main(["play", *line.split()], standalone_mode=False) or opened[-1].game


def test_the_command_line_starts_a_team_game(play):
    players = "--player Green,team=1,civilisation=babylon --player cyan,team=1 --player red,level=hard"
    setup = open_skirmish(play(f"--seed 3 --wonders 2 {players}")).layout.setup
    assert [(name, each.team, each.ai, each.civilisation) for name, each in setup.players.items()] == [
        ("Green", "Team 1", None, "Babylon"),
        ("Cyan", "Team 1", "easy", None),
        ("Red", None, "hard", None),
    ]
    assert setup.wonders_to_win == 2


def test_the_epic_game_is_a_preset_that_options_change(play):
    epic = play("--epic")
    assert (epic.tuning, epic.side_tiles, epic.unit_limit, epic.opponents, epic.level) == ("epic", 320, 0, 5, "normal")
    small = play("--epic --map-size 96 --map highlands")
    assert (small.tuning, small.map, small.opponents) == ("epic", "highlands", 3)


def test_the_epic_game_leaves_the_last_skirmish_alone(tmp_path):
    client = ClientDriver(tmp_path)
    client.press("epic")
    assert [client.control(name).text for name in ("title", "tuning", "unit_limit")] == ["Epic game", "Epic", "None"]
    client.press("side_tiles", button=3)
    client.key("Enter")
    assert (client.match.definition.tuning, client.match.state.size) == ("epic", [192, 192])
    client.key("F10", "M", "S")
    assert client.control("tuning").text == "Tournament" and client.app.menus.preferences.skirmish == Skirmish()


def test_the_command_line_starts_a_huge_battle(play):
    assert play("--huge-battle").soldiers == 50_000
    battle = play("--soldiers 1000 --epoch 10 --mix marine=4,Bazooka")
    assert (battle.mix, battle.counts()) == ((("Marine", 4), ("Bazooka", 1)), [400, 100])


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("--soldiers 5", "--soldiers: should be greater than or equal to 100"),
        ("--epoch 14", "--epoch: should be less than or equal to 13"),
        ("--mix Marine", "--mix: epoch 5 has no Marine; it has Ballista"),
        ("--mix Knigt", "did you mean 'Knight'"),
        ("--mix Knight=0", "--mix: should be greater than or equal to 1"),
        ("--wonders 7", "--wonders: should be less than or equal to 6"),
        ("--map moon", "--map: should be one of"),
        ("--player blue", "each opponent too"),
        ("--player blue --player blue", "same colour"),
        ("--player blue --player red,team=9", "team should be less"),
        ("--player blue,civilisation=Spane --player red", "did you mean 'Spain'"),
        ("--first-epoch 5 --last-epoch 2", "later than the last"),
    ],
)
def test_a_bad_option_is_named(play, line, says):
    with pytest.raises(GameError, match=says):
        play(line)
