"""Every command on the mock game. This shows that the profile does what is published, and nothing about the game."""

import json
from contextlib import nullcontext

import pytest

from lastro.core.errors import BadInputError, EngineError
from lastro.live import launch
from lastro.live.profile.loader import find_profile
from lastro.live.proofs.proving import prove
from lastro.live.structures import to_json_value
from lastro.originals.empire_earth.live import PROFILE

SHIPPED = find_profile(PROFILE)
COMMANDS = SHIPPED.provable
MOCK_TICKS = 120
"""Its rules run quickly, so a control need not wait as long as the game's would."""
CITIZEN = 0x1000002


class RunningGame:
    def __init__(self, workspace, session):
        self.workspace, self.session = workspace, session

    def click(self, name, *arguments):
        self.session.function(self.workspace.game.address(name), "cdecl", "void", *["i32"] * len(arguments))(*arguments)

    def reloaded(self):
        self.click("load_game")
        return self.session

    def prove(self, *commands):
        return prove(self.session.profile, lambda: nullcontext(self.reloaded()), commands, "fresh")["commands"]


def _start(workspace):
    slow = [name for name in COMMANDS if SHIPPED.commands[name].proof.ticks > MOCK_TICKS]
    shortened = {name: {"proof": {"ticks": MOCK_TICKS}} for name in slow}
    with launch(workspace.fill_gaps(commands=shortened)) as session:
        yield RunningGame(workspace, session)


@pytest.fixture(scope="module")
def base_game(new_workspace):
    yield from _start(new_workspace("base_game"))


@pytest.fixture(scope="module")
def expansion(new_workspace):
    yield from _start(new_workspace("expansion"))


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_has_its_effect_and_the_control_has_none(base_game, command):
    outcome = base_game.prove(command)[command]
    assert outcome["verdict"] == "proved", outcome


def test_the_expansion_obeys_at_its_own_addresses(expansion):
    outcomes = expansion.prove("select", "gather", "research", "repair", "game_speed", "next_epoch", "diplomacy")
    assert {outcome["verdict"] for outcome in outcomes.values()} == {"proved"}, outcomes
    assert expansion.session.evaluate("find_first_unit()") == {"0x44c": 2}


@pytest.mark.parametrize("edition", ["base_game", "expansion"])
def test_the_state_is_read_as_the_program_keeps_it(request, edition):
    session = request.getfixturevalue(edition).reloaded()
    session.step(44)
    assert (session.ticks, session.time_s, session.tuning) == (44, 1.496, "tournament")
    assert session.evaluate("[speed, round(step_ms, 1), paused, unit_limit, map_side]") == [1.5, 34.1, False, 300, 64]
    stocks = session.evaluate(
        "[[each.index, each.food, each.wood, each.stone, each.gold, each.iron] for each in players]"
    )
    assert stocks == [[0, 0, 1, 2, 3, 4], [1, 100, 101, 102, 103, 104], [2, 200, 201, 202, 203, 204]]
    citizen = to_json_value(session.evaluate("thing(id)", id=CITIZEN))
    expected = {"owner": 1, "kind": 32, "name": "Citizen", "x": 58, "y": 4, "hp": 65, "producing": -1}
    assert citizen.items() >= (expected | dict.fromkeys(("idle", "finished", "mobile", "on_map"), True)).items()
    kind = to_json_value(session.evaluate("Type(ptr(type_table + 4 * 32))"))
    assert kind.items() >= {"id": 32, "tech": 1101, "hp": 65, "attack": 5, "reload_ms": 340}.items()
    stats = to_json_value(session.evaluate("thing(id)._stats", id=CITIZEN))
    assert stats.items() >= {"hp": 65, "attack": 5, "reload_ms": 340, "reach": 1, "top_speed": 4}.items()
    trees = session.evaluate("[[each.id, each.x, each.y, each.resource, each.amount] for each in sites]")
    assert sorted(trees) == [[1, 60.5, 60.5, 3, 500], [2, 62.5, 60.5, 3, 500]]


def test_a_dialog_makes_a_proof_inconclusive(base_game):
    session = base_game.reloaded()
    base_game.click("show_dialog", 1)
    outcome = prove(session.profile, lambda: nullcontext(session), ["game_speed"], "same")["commands"]["game_speed"]
    assert outcome["verdict"] == "inconclusive"
    assert "modal" in outcome["reason"]
    with pytest.raises(EngineError, match="did not appear"):
        session.evaluate("stage('Citizen', 0, 0)")


def test_a_second_human_seat_is_refused(base_game):
    session = base_game.reloaded()
    session.evaluate("write('i32', match_setup + 2 * 0x38, 1)")
    with pytest.raises(BadInputError, match="networked"):
        session.inject("game_speed", 2)


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        ("select(0x1000002, 0x2000001)", "not one player's"),
        ("select(4)", "not one player's"),
        ("stop(5)", "no player 5"),
        ("spawn(32, 1, 1, 5)", "no player 5"),
        ("spawn(9999, 1, 1, 1)", "no type with the object id 9999"),
        ("spawn(32, 64, 1, 1)", "off the map"),
        ("move(-1, 1)", "off the map"),
        ("tribute(5)", "no player 5"),
        ("add_resource(0, 1)", "no resource 0"),
        ("build(33, 1, 1)", "no type with the object id 33"),
        ("object_id('Citzen')", "Citizen"),
        ("set_stock(1, {'wod': 1})", "wood"),
        ("set_stock(1, {'wood': -1})", "whole amount"),
        ("reach_epoch(1, 14)", "up to 13"),
        ("require_map([65, 65])", "64 tiles"),
    ],
)
def test_bad_input_does_not_reach_the_game(base_game, expression, words):
    with pytest.raises(BadInputError, match=words):
        base_game.reloaded().evaluate(expression)


SCENARIO = {
    "format": 1,
    "name": "a little of everything",
    "tuning": "tournament",
    "setup": {
        "map": {"size": [48, 48]},
        "players": {"red": {"epoch": 1, "stock": {"food": 200, "wood": 300}}, "blue": {}},
        "units": [
            {"tag": "barracks", "player": "red", "type": "Barracks", "at": [10, 10]},
            {"tag": "cutter", "player": "red", "type": "Citizen", "at": [14, 10]},
            {"tag": "mason", "player": "red", "type": "Citizen", "at": [14, 14]},
            {"tag": "reds", "player": "red", "type": "Clubman", "count": 2, "at": [20, 20]},
            {"tag": "victim", "player": "blue", "type": "Citizen", "at": [24, 20], "hp": 40},
            {"tag": "runner", "player": "blue", "type": "Citizen", "at": [30, 30]},
            {"tag": "oak", "type": "Tree", "at": [15.5, 10.5], "amount": 3},
        ],
    },
    "commands": [
        {"t": 0, "do": "gather", "units": "cutter", "target": "oak"},
        {"t": 0, "do": "attack", "units": "reds", "target": "victim"},
        {"t": 0, "do": "move", "units": "runner", "to": [34, 33]},
        {"t": 0, "do": "build", "units": "mason", "type": "House", "at": [16, 16], "tag": "home"},
        {"t": 0, "do": "train", "units": "barracks", "type": "Clubman", "tag": "recruit"},
    ],
    "stop_when": "t >= 4",
    "assert": [
        "count('spawned') == 8",
        "first('damage.hp', tag='victim') == 31",
        "first('died.tag') == 'victim'",
        "first('arrived.x', tag='runner') == 34 and count('arrived', tag='cutter') == 0",
        "abs(interval('drained', tag='oak') - 0.341) < 0.001",
        "first('depleted.tag') == 'oak'",
        "first('built.tag') == 'home'",
        "first('trained.tag') == 'recruit'",
        "last('moved.x', tag='runner') == 34 and last('moved.y', tag='runner') == 33",
        "alive.red == 5 and alive.blue == 1 and buildings.red == 2",
        "stock.red.wood == 303 and stock.red.food == 150 and stock.blue.gold == 0",
        "epoch.red == 1 and epoch.blue == 0",
    ],
}
OTHER_VERBS = {
    **SCENARIO,
    "setup": {
        "players": {"red": {"epoch": 2, "stock": {"food": 500}, "team": 1}, "blue": {"team": 1}},
        "units": [
            {"tag": tag, "player": "red", "type": kind, "at": [10, 4 + 4 * row]}
            for row, (tag, kind) in enumerate(
                [("town", "Capitol"), ("temple", "Temple"), ("barracks", "Barracks")]
                + [(tag, "Citizen") for tag in ("settler", "mason", "waller", "doomed")]
            )
        ]
        + [
            {"tag": "ruin", "player": "red", "type": "House", "at": [12, 20], "hp": 10},
            {"tag": "squad", "player": "red", "type": "Clubman", "count": 2, "at": [30, 10]},
            {"tag": "sentry", "player": "red", "type": "Clubman", "at": [30, 20]},
            {"tag": "raider", "player": "red", "type": "Clubman", "at": [30, 30]},
            {"tag": "friend", "player": "blue", "type": "House", "at": [32, 31]},
        ],
    },
    "commands": [
        {"t": 0, "do": "advance", "units": "town"},
        {"t": 0, "do": "research", "units": "temple", "type": "Hafted Tools"},
        {"t": 0, "do": "rally", "units": "barracks", "to": [14, 12]},
        {"t": 0, "do": "train", "units": "barracks", "type": "Clubman", "tag": "recruit"},
        {"t": 0, "do": "populate", "units": "settler", "target": "town"},
        {"t": 0, "do": "repair", "units": "mason", "target": "ruin"},
        {"t": 0, "do": "build", "units": "waller", "type": "Wall - Copper", "at": [20, 40], "to": [24, 40]},
        {"t": 0, "do": "delete", "units": "doomed"},
        {"t": 0, "do": "formation", "units": "squad", "type": "line", "to": [34, 10]},
        {"t": 0, "do": "patrol", "units": "sentry", "to": [33, 20]},
        {"t": 0, "do": "stance", "units": "raider", "type": "aggressive"},
        {"t": 0, "do": "attack_move", "units": "raider", "to": [34, 30]},
        {"t": 3, "do": "stop", "units": "sentry"},
    ],
    "stop_when": "t >= 6",
    "assert": [
        "epoch.red == 3 and stock.red.food == 350",
        "last('moved.x', tag='recruit') == 14",
        "count('died', tag='settler') == 1 and count('died', tag='doomed') == 1",
        "last('moved.x', tag='mason') > 10.5",
        "last('moved.x', tag='squad') == 34",
        "count('moved', tag='sentry') >= 3 and idle.red == 7",
        "last('moved.x', tag='raider') == 34 and count('damage') == 0",
    ],
}
DUEL = {
    **SCENARIO,
    "setup": SCENARIO["setup"] | {"units": SCENARIO["setup"]["units"][3:5]},
    "commands": [{"t": 0, "do": "attack", "units": "reds", "target": "victim"}],
    "stop_when": "winner == 'red' or t >= 4",
    "assert": ["winner == 'red' and 0 < t < 4"],
}


@pytest.mark.parametrize("scenario", [SCENARIO, OTHER_VERBS, DUEL], ids=["common verbs", "other verbs", "a winner"])
def test_a_scenario_is_set_up_by_the_spawn_message_and_run(new_workspace, scenario):
    workspace = new_workspace()
    workspace.fill_gaps()
    (workspace.root / "scenario.json").write_text(json.dumps(scenario))
    result = workspace.run("lab", "run", "scenario.json", "--engine", "empire-earth")
    assert result["verdict"] == "pass"
