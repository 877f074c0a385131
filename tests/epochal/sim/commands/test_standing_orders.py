"""Repeating queues, shared rally points and citizens who find work, where a scenario's measures cannot show them."""

from collections import Counter

import pytest
from games import start_match

from epochal.match import saves
from epochal.sim.kernel.enums import Task

RICH = dict.fromkeys(("food", "wood", "stone", "gold", "iron"), 5000)
RED = {"player": "red"}


def match_of(units, commands, stock=RICH, epoch=1):
    """Each of `units` is a type and a position, and may add a count. Sites and animals are nature's."""
    placed = [dict(zip(("type", "at", "count"), each, strict=False)) for each in units]
    owned = [each if each["type"] in ("Gold Mine", "Hippopotamus", "Tree") else each | RED for each in placed]
    players = {"red": {"epoch": epoch, "stock": stock}, "blue": {"stock": RICH}}
    return start_match({"players": players, "units": owned}, commands, quick=True)


def count_of(match, name):
    return int(((match.state.used["type"] == match.state.type_numbers[name]) & (match.state.used["id"] != 0)).sum())


def test_a_loaded_game_goes_on_with_all_three(tmp_path):
    match = match_of(
        [("Capitol", [10, 10]), ("Barracks", [20, 10]), ("Gold Mine", [10.5, 14.5])],
        [
            {"do": "repeat", "units": RED, "type": "Citizen"},
            {"do": "rally", "units": RED, "to": [30, 30], "shared": "military"},
            {"do": "find_work", **RED},
        ],
    )
    match.run_to(30)
    saves.save(match, tmp_path / "game.epochal")
    loaded = saves.load(tmp_path / "game.epochal")
    for each in (match, loaded):
        each.run_to(200)
    assert loaded.state_hash() == match.state_hash() and count_of(loaded, "Citizen") == 8
    assert "Barracks" in loaded.state.python_state.players[1].shared_rallies
    assert (loaded.state.used["order"]["task"] == Task.GATHER).sum() == 6


def test_a_repeating_queue_follows_an_upgrade():
    commands = [
        {"do": "repeat", "units": RED, "type": "Clubman"},
        {"do": "research", "units": RED, "type": "Maceman"},
    ]
    match = match_of([("Barracks", [10, 10])], commands, epoch=2)
    match.run_to(200)
    assert match.state.python_state.production_queues[1].repeated == ["Maceman"] and count_of(match, "Maceman") > 4


def test_cancelling_the_last_of_a_type_stops_repeating_it():
    commands = [
        {"do": "repeat", "units": RED, "type": "Clubman"},
        {"t": 0.5, "do": "cancel", "units": RED, "type": "Clubman"},
    ]
    match = match_of([("Barracks", [10, 10])], commands)
    match.run_to(100)
    assert count_of(match, "Clubman") == 0 and match.state.world.players[1].stock[0] == RICH["food"]


def test_a_cheap_unit_does_not_take_all_of_a_small_income():
    tributes = [
        {"t": 5 * each, "do": "tribute", "player": "blue", "to": "red", "resource": "food", "amount": 100}
        for each in range(1, 6)
    ]
    commands = [{"do": "repeat", "units": RED, "type": name} for name in ("Spearman", "Horseman")]
    buildings = [*(("Barracks", [10 + 5 * each, 10]) for each in range(4)), ("Stable", [10, 20])]
    match = match_of(buildings, commands + tributes, RICH | {"food": 0}, epoch=2)
    match.run_to(600)
    assert 0 < count_of(match, "Horseman") < count_of(match, "Spearman")


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ({"do": "repeat"}, "no unit is queued"),
        ({"do": "repeat", "type": "Sargon of Akkad"}, "one hero at a time"),
        ({"do": "repeat", "type": "Clubman"}, "trained at a Barracks"),
    ],
)
def test_what_cannot_be_repeated_is_rejected(command, reason):
    match = match_of([("Capitol", [10, 10])], [command | {"units": RED}], epoch=2)
    match.run_to(1)
    assert reason in match.rejections[0][1]


def test_citizens_fill_the_sites_and_leave_dangerous_animals_alone():
    units = [("Gold Mine", [10.5, 14.5]), ("Tree", [14.5, 10.5]), ("Hippopotamus", [7, 10])]
    match = match_of([*units, ("Capitol", [10, 10]), ("Citizen", [13, 13], 14)], [{"do": "find_work", **RED}])
    match.run_to(50)
    orders = match.state.used["order"]
    assert Counter(orders["target"][orders["task"] == Task.GATHER].tolist()) == {1: 6, 2: 4}


def test_hundreds_come_to_rest_round_one_rally_point():
    commands = [
        {"do": "rally", "units": RED, "to": [30, 28], "shared": "kind"},
        {"do": "train", "units": RED, "type": "Clubman", "count": 600},
    ]
    barracks = [("Barracks", [6 + 5 * each, 10]) for each in range(10)]
    match = match_of(barracks, commands, dict.fromkeys(RICH, 20_000))
    match.run_to(2800)
    assert count_of(match, "Clubman") == 600 and (match.state.used["order"]["task"] == Task.IDLE).all()
