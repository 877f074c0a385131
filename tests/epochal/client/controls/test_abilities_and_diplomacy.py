"""Conversions, abilities, improvements, diplomacy and wonders, through the real input path."""

import numpy as np
import pytest
from client_driver import RICH, ClientDriver
from games import start_match

from epochal.sim.kernel.constants import TILE
from epochal.sim.kernel.enums import Task

HOUSES = [{"player": name, "type": "House", "at": [60.5, y]} for name, y in (("red", 60.5), ("green", 4.5))]


def play(folder, *units, commands=(), epoch=2, **setup):
    """Blue and green are a team against red. Each of `units` is a player, a type, a position and other fields."""
    placed = [{"player": player, "type": kind, "at": at, **dict(*more)} for player, kind, at, *more in units]
    players = {
        name: {"epoch": epoch, "stock": RICH, "team": 1 if name == "red" else 2} for name in ("blue", "red", "green")
    }
    return ClientDriver(folder, start_match({"players": players, "units": placed + HOUSES, **setup}, commands))


def task_of(client, type_name):
    return client.entities(type_name)[0]["order"]["task"]


def test_a_right_drag_sets_the_facing(tmp_path):
    client = play(tmp_path, ("blue", "Spearman", [20, 20], {"count": 8}))
    client.press("army")
    client.press("Formation: line")
    client.drag(client.app.point_of(22, 18), client.app.point_of(20, 18), button=3)
    client.match.run_to(240)
    spearmen, (across, down) = client.entities("Spearman"), np.ptp(client.positions("Spearman"), axis=0)
    assert (spearmen["heading_x"] < -3 * abs(spearmen["heading_y"])).all() and down > across


@pytest.mark.parametrize("with_button", [False, True])
def test_a_priest_converts_at_a_right_click_or_by_its_button(tmp_path, with_button):
    client = play(tmp_path, ("blue", "Priest", [20, 20]), ("red", "Citizen", [22, 19]))
    client.press("army")
    assert client.control("power").state.share == 1
    if with_button:
        client.key("C")
    client.click(22, 19, button=1 if with_button else 3)
    for _ in range(60):
        client.wait(0.5 * (not len(client.entities("Citizen", "blue"))))
    assert "Converted to your side: Citizen" in client.messages and client.control("power").state.share < 1


def test_a_unit_lost_to_a_priest_is_reported(tmp_path):
    convert = {"do": "convert", "units": {"type": "Priest"}, "target": {"type": "Citizen"}}
    units = ("blue", "House", [50.5, 20.5]), ("blue", "Citizen", [20, 20]), ("red", "Priest", [22, 19])
    client = play(tmp_path, *units, commands=[convert])
    client.match.run_to(400)
    client.wait(0.1)
    assert "Lost to a conversion: Citizen" in client.messages


def test_in_an_army_the_priests_convert_and_the_rest_attack(tmp_path):
    client = play(tmp_path, ("blue", "Priest", [20, 20]), ("blue", "Spearman", [19, 21]), ("red", "Citizen", [22, 19]))
    client.press("army")
    client.click(22, 19, button=3)
    client.wait(0.1)
    assert (task_of(client, "Priest"), task_of(client, "Spearman")) == (Task.CONVERT, Task.ATTACK)


def test_a_calamity_is_aimed_and_uses_up_the_power(tmp_path):
    client = play(tmp_path, ("blue", "Prophet", [20, 20], {"power": 60}), ("red", "Barracks", [22, 18]))
    client.press("army")
    assert client.control("Plague").hotkey == "A" and client.control("Delete").hotkey == "Shift+Delete"
    assert not client.control("Plague").enabled
    client.key("E")
    client.hover_over(22, 18)
    assert client.app.overlay().markers[-1].radius == 7 and client.control("order").text == "Earthquake"
    client.click(22, 18)
    client.wait(2)
    assert [each.name for each in client.match.state.python_state.active_abilities] == ["Earthquake"]
    assert not client.control("Earthquake").enabled and "Power 10 / 100" in client.control("facts").text


def test_a_group_shows_each_casters_power_and_how_many_can_cast(tmp_path):
    prophets = (("blue", "Prophet", [20, 20 + index], {"power": power}) for index, power in enumerate((0, 60, 100)))
    client = play(tmp_path, *prophets, ("red", "Prophet", [22, 20], {"power": 100}))
    client.press("army")
    assert (client.control("Earthquake").text, client.control("Plague").text) == ("2", "1")
    assert client.session.scene.entities["power"][:4].tolist() == [1, 153, 255, 0]


def test_a_storm_is_steered_by_its_button_or_with_nothing_selected(tmp_path):
    client = play(tmp_path, ("blue", "Prophet", [20, 20], {"power": 100}), map={"water": [[22, 0, 20, 40]]})
    client.press("army")
    client.press("Hurricane")
    client.click(23, 20)
    client.wait(1)
    client.key("Escape")
    [storm] = client.match.state.python_state.active_abilities
    goals = []
    client.press("Steer the Hurricane")
    for position, button in (((24, 17), 1), ((30, 25), 3)):
        client.click(*position, button=button)
        client.wait(0.1)
        goals.append((storm.goal_x, storm.goal_y))
    assert np.divide(goals, TILE) == pytest.approx(np.array([(24, 17), (30, 25)]), abs=0.1)


def test_statuses_are_shown_on_the_selected_unit(tmp_path):
    client = play(
        tmp_path, ("blue", "Spearman", [20, 20]), ("green", "Gilgamesh", [22, 18]), ("blue", "Temple", [17, 17])
    )
    client.click(20, 20)
    client.wait(2)
    assert "Morale 5" in client.control("facts").text and client.control("Safe from calamities")
    assert "50% less damage" in client.control("Morale").state.tooltip.text
    client.click(22, 18)
    assert client.control("facts").text.startswith("green (ally)") and "You are allied with green" in client.messages


def test_an_improvement_is_bought_cancelled_and_completed(tmp_path):
    client = play(tmp_path, ("blue", "Spearman", [20, 20]))
    client.press("army")
    price = client.control("Improve attack").state.tooltip.price
    client.press("Improve attack")
    client.press("Improve attack")
    client.wait(1)
    assert (client.control("Improve attack").text, client.control("points").text) == ("Pierce attack 15 ◐◐", "6 points")
    assert client.control("improving").state.share > 0 and client.control("Spearman: attack").text == "2"
    client.press("Improve attack", button=3)
    client.wait(0.1)
    assert client.session.hud_state.stock == tuple(5000 - each for each in price)
    for _ in range(900):
        client.connection.host.step()
    client.wait(0.1)
    assert client.control("Improve attack").text == "Pierce attack 17.2 ●○"
    assert client.messages[-1] == "Spearman improved: attack, level 1"


def test_tribute_and_a_change_of_alliance(tmp_path):
    resign = {"t": 1, "do": "resign", "player": "green"}
    client = play(tmp_path, ("blue", "Spearman", [20, 20]), ("red", "House", [22.5, 17.5]), commands=[resign])
    client.key("F6")
    assert [client.control(each).text for each in ("yours_2", "yours_3", "score_2")] == ["Enemy", "Ally", "?"]
    client.press("give_12", held=["Shift"])
    client.press("yours_2")
    client.wait(1.2)
    assert client.session.hud_state.stock[1] == 5000 - 700
    assert [client.control(each).text for each in ("yours_2", "theirs_2", "epoch_3")] == ["Ally", "Enemy", "Defeated"]
    told = ["You have given 500 wood to green", "You have declared red an ally", "green has resigned"]
    assert client.messages[1:] == told
    client.key("Escape", "Ctrl+E")
    client.click(22.5, 17.5, button=3)
    client.wait(0.1)
    assert task_of(client, "Spearman") == Task.MOVE


def test_wonders_have_a_page_and_a_countdown(tmp_path):
    fall = {"t": 2, "do": "delete", "units": {"type": "Coliseum"}}
    client = play(
        tmp_path,
        ("blue", "Citizen", [20, 20]),
        ("red", "Coliseum", [40, 40]),
        commands=[fall],
        epoch=13,
        wonders_to_win=1,
    )
    client.key("Tab")
    client.press("More")
    assert client.control("Temple of Zeus").state.tooltip.price
    client.wait(1.1)
    lines = [each.text for each in client.app.hud.drawn() if each.form == "countdowns"]
    assert lines == ["red wins by wonders in 29:58"]
    client.wait(1.5)
    assert client.messages[-2:] == ["red has lost the Coliseum", "The wonder countdown has stopped for red"]


@pytest.mark.parametrize(
    ("caster", "ability", "target"),
    [
        ("Sargon of Akkad", "Battle Cry", ("red", "Citizen")),
        ("Apollo", "Diffraction Shield", ("green", "Citizen")),
        ("Hades", "Nano Virus", ("red", "Apollo")),
        ("Poseidon", "Assimilate", ("red", "Apollo")),
        ("Furies", "Self-Destruct", None),
    ],
)
def test_each_way_of_aiming_gives_the_order(tmp_path, caster, ability, target):
    units = [("blue", caster, [20, 20], {"power": 100} if target else {}), ("blue", "House", [24.5, 20.5])]
    client = play(tmp_path, *units, (*(target or ("green", "Citizen")), [22, 19]), epoch=13)
    client.press("army")
    client.press(ability)
    if target:
        client.click(22, 19)
    client.wait(1)
    assert client.match.state.python_state.casts == 1 or task_of(client, caster) == Task.CONVERT
