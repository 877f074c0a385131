"""What the panels of the game screen say, and what their buttons do."""

import pytest
from client_driver import ClientDriver
from games import start_match

from epochal.client.host.hud_data.counters import Counters
from epochal.client.host.hud_data.type_profiles import TypeProfiles
from epochal.client.hud.control_state import Tooltip
from epochal.client.screens.panels.help_panel import help_form
from epochal.client.screens.panels.stat_text import profile_lines
from epochal.sim.kernel.constants import HP
from epochal.sim.kernel.enums import Task

CAPITOL = ("blue", "Capitol", [20, 20])
SPEARMEN = ("blue", "Spearman", [21, 18], 4)


def texts(client, prefix):
    return [each.text for each in client.app.hud.drawn() if each.name.startswith(prefix)]


@pytest.mark.parametrize(
    ("winner", "loser", "epoch"),
    [
        ("Spearman", "Clubman", 1),
        ("Clubman", "Slinger", 1),
        ("Slinger", "Spearman", 1),
        ("Galley - Bronze", "Battleship - Bronze", 3),
        ("Battleship - Bronze", "Frigate - Bronze", 3),
        ("Frigate - Bronze", "Galley - Bronze", 3),
        ("57mm AT Gun", "A7V Tank (AP)", 9),
    ],
)
def test_the_counters_are_those_of_the_originals_chart(winner, loser, epoch):
    counters = Counters(start_match({"players": {"blue": {}}}).state)
    assert loser in [each.name for each in counters.of(winner, epoch)[0]]
    assert winner in [each.name for each in counters.of(loser, epoch)[1]]


@pytest.mark.parametrize(("loser", "winner", "epoch"), [("Sniper", "Marine", 10), ("Minotaur II", "Guardian", 13)])
def test_a_type_that_loses_at_equal_price_is_no_counter(loser, winner, epoch):
    counters = Counters(start_match({"players": {"blue": {}}}).state)
    assert winner not in [each.name for each in counters.of(loser, epoch)[0]]
    assert loser not in [each.name for each in counters.of(winner, epoch)[1]]


def test_a_selected_type_shows_its_figures_and_the_damage_that_it_really_deals(tmp_path):
    client = ClientDriver.with_entities(tmp_path, CAPITOL, (*SPEARMEN[:3], 1), ("red", "Clubman", [22.5, 18]), epoch=1)
    client.press("army")
    shown = " ".join(texts(client, "stat_") + texts(client, "improve_"))
    assert all(each in shown for each in ("Pierce attack 15", "Range: melee", "Shock armour 2"))
    assert "Clubman" in texts(client, "prey_") and "Slinger" in texts(client, "threat_")
    [matchup] = [each for each in client.session.hud_state.profile.strong if each.name == "Clubman"]
    client.hover("Clubman")
    assert "Spearman hits it for 22.5" in client.control("text").text
    while (clubman := client.entities("Clubman")[0])["hp"] == clubman["max_hp"]:
        client.wait(0.05)
    assert clubman["max_hp"] - clubman["hp"] == matchup.dealt_hp * HP


def test_every_training_tooltip_has_room_for_the_counters(tmp_path):
    client = ClientDriver.with_entities(tmp_path, ("blue", "Barracks", [20, 20]), epoch=1)
    client.click(20, 20)
    client.hover("Spearman")
    assert "Weak against: Slinger" in client.control("text").text
    profiles, rules = TypeProfiles(client.match.state, 1), client.session.rules
    for name in list(rules.units)[::5]:
        lines = profile_lines(rules, profiles.of(name, 1))
        tooltip = Tooltip(name, "\n".join(["Takes 9 s.", *lines]), reason="not enough food")
        [states] = help_form(client.session, tooltip, None).values()
        assert states["text"].text.endswith(lines[-1])


def test_every_icon_has_a_tooltip(tmp_path):
    client = ClientDriver.with_entities(tmp_path, CAPITOL, SPEARMEN)
    for keys in (("H", "C"), ("Ctrl+E", "Ctrl+1")):
        client.key(*keys)
        client.wait(0.1)
        icons = [each for each in client.app.hud.drawn() if each.state.icon]
        assert len(icons) > 10 and all(each.state.tooltip for each in icons)


def test_gatherers_are_counted_and_selected_and_raise_the_score(tmp_path):
    client = ClientDriver.with_entities(
        tmp_path, CAPITOL, ("blue", "Citizen", [22, 22], 3), (None, "Tree", [23.5, 18.5])
    )
    score = client.session.hud_state.standings[0].score
    client.key("Tab")
    client.click(23.5, 18.5, button=3)
    client.key("H")
    client.match.run_to(500)
    client.wait(0.05)
    assert texts(client, "gatherers_")[:2] == ["0 on food", "1 on wood"]
    client.press("gatherers_2")
    assert client.control("name").text == "Citizen"
    own, enemy = client.session.hud_state.standings
    assert own.score > score and client.control("score").text == f"Score {own.score:,}" and enemy.score is None


def test_the_bar_of_groups_assigns_and_recalls(tmp_path):
    client = ClientDriver.with_entities(tmp_path, CAPITOL, SPEARMEN)
    assert not client.control("Group 2").enabled
    client.press("army")
    client.press("Group 2")
    client.key("H")
    assert client.control("Group 2").text == "4"
    client.press("Group 2")
    assert len(client.session.selected) == 4 and client.control("Group 2").state.checked


def test_production_and_an_advance_are_shown_whatever_is_selected(tmp_path):
    client = ClientDriver.with_entities(tmp_path, CAPITOL, ("blue", "Barracks", [24, 20]), ("blue", "Temple", [20, 24]))
    client.key("H", "A", "C", "C", "Escape")
    client.wait(1.5)
    assert client.control("next").text == "Bronze Age in 0:02" and client.control("advance").state.share > 0.4
    assert client.control("item_2").text == "2"
    client.press("item_2")
    assert client.control("name").text == "Capitol"
    client.wait(2)
    assert "arrival" in client.forms and "Siege Factory" in client.control("news").text
    client.wait(6)
    assert {"arrival", "production"}.isdisjoint(client.forms)


@pytest.mark.parametrize("is_from_granary", [True, False])
def test_one_click_plants_every_free_plot(tmp_path, is_from_granary):
    client = ClientDriver.with_entities(
        tmp_path, ("blue", "Granary", [20, 20]), ("blue", "Citizen", [24.5, 19], 3), (None, "Tree", [18.5, 18.5])
    )
    if is_from_granary:
        client.click(20, 20)
        client.press("All farms")
    else:
        client.key("Shift+Tab")
        client.press("Farm")
        client.hover_over(20, 20)
        assert len(client.app.overlay().ghost.centres) == 7
        client.click(20, 20)
    client.wait(0.1)
    assert len(client.entities("Farm")) == 7 and client.session.hud_state.stock[1] == 5000 - 7 * 50
    assert set(client.entities("Citizen")["order"]["task"]) == {Task.BUILD} and not client.messages
