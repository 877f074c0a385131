"""What is checked and worked out before the game starts. None of it needs the game."""

import json
from dataclasses import replace

import jsonschema
import pytest

from epochal.lab import EpochalEngine
from lastro.lab import BadInputError, load_request
from lastro.originals.zero_ad import ZeroAd, messages
from lastro.originals.zero_ad.catalogue import CATALOGUE

SPEAR = {"tag": "spear", "player": "red", "type": "Spearman", "at": [10, 10]}
OAK = {"tag": "oak", "type": "Tree", "at": [20, 20]}
MOVE = {"do": "move", "units": "spear", "to": [12, 12]}


def plan(path):
    return load_request(path, "zero-ad").plan


def test_it_declares_what_epochal_does():
    ours, theirs = ZeroAd().describe(), EpochalEngine().describe()
    assert set(ours.events) - set(theirs.events) == {"captured"}
    for kind in set(ours.events) - {"captured"}:
        assert ours.events[kind] == theirs.events[kind]
    assert ours.timelines == theirs.timelines
    assert replace(theirs.subjects, introduced_by=("spawned",)) == ours.subjects


def test_its_names_and_gauges_are_among_epochals(save):
    path = save([SPEAR, OAK])
    ours, theirs = plan(path), load_request(path, "epochal", tuning="scenario").plan
    assert ours.gauges.items() <= theirs.gauges.items()
    for vocabulary, names in ours.vocabularies.items():
        assert set(names) <= set(theirs.vocabularies[vocabulary])


@pytest.mark.parametrize(
    "group",
    [
        *({"type": name, "at": [10.3, 20.8]} for name in CATALOGUE.types),
        *({"type": "Spearman", "count": count, "at": [30, 30]} for count in (2, 7, 30)),
        *({"type": "Horseman", "count": count, "area": [5, 8.5, 6, 9]} for count in (1, 7, 30, 500)),
        {"type": "Spearman", "count": 5, "area": [5, 5, 40, 0.5]},
        {"type": "Tree", "count": 7, "area": [5.5, 8, 4, 5]},
        {"type": "Settlement", "count": 3, "area": [4, 4, 9, 5]},
    ],
    ids=str,
)
def test_things_start_where_they_do_in_epochal(save, group):
    path = save([group])
    steps = load_request(path, "epochal", tuning="scenario").plan.definition.layout.positions[0]
    spots = [entity.spot for entity in plan(path).roster.entities.values()]
    assert spots == [pytest.approx(tuple(place / 65_536), abs=0.001) for place in steps]


@pytest.mark.parametrize(
    ("selector", "ids"),
    [
        ("SPEAR", [1, 4, 5]),
        (["oak", "spear"], [1, 2, 4, 5]),
        (3, [3]),
        ([5, 2, 99], [2, 5]),
        ({"player": "Blue"}, [3, 4, 5]),
        ({"player": "blue", "type": "spearman"}, [4, 5]),
    ],
)
def test_selectors(save, selector, ids):
    units = [SPEAR, OAK, {"player": "blue", "type": "Citizen", "at": [1, 1]}, SPEAR | {"player": "blue", "count": 2}]
    assert plan(save(units, [MOVE | {"units": selector}])).orders[0]["units"] == ids


@pytest.mark.parametrize(
    ("keys", "place", "words"),
    [
        ({"units": [SPEAR | {"type": "Knight"}]}, "setup.units[0].type", "'Knight' is not mapped to 0 A.D."),
        ({"units": [SPEAR | {"type": "Spearmen"}]}, "setup.units[0].type", "did you mean 'Spearman'"),
        ({"units": [SPEAR | {"player": "green"}]}, "setup.units[0].player", "unknown player"),
        ({"units": [SPEAR | {"at": [65, 1]}]}, "setup.units[0].at", "off the map"),
        ({"units": [SPEAR | {"at": [0, 0], "count": 9}]}, "setup.units[0].at", "blocked or off the map"),
        ({"units": [SPEAR | {"area": [1, 1, 2, 2]}]}, "setup.units[0]", "either `at` or `area`"),
        ({"units": [SPEAR | {"amount": 5}]}, "setup.units[0].amount", "has no `amount`"),
        ({"units": [SPEAR | {"count": 6000, "at": [32, 32]}] * 2}, "setup.units[1]", "more than 10,000"),
        ({"units": [OAK | {"player": "red"}]}, "setup.units[0].player", "has no `player`"),
        ({"units": [OAK | {"count": 2}]}, "setup.units[0].at", "need an `area`"),
        ({"units": [{"type": "Tree", "count": 5, "area": [1, 1, 2, 2]}]}, "setup.units[0].area", "room for 4"),
        ({"setup": {"map": {"blocked": [[9, 9, 2, 2]]}}}, "setup.units[0].at", "blocked"),
        ({"setup": {"map": {"blocked": [[60, 0, 9, 1]]}}}, "setup.map.blocked[0]", "reaches off the map"),
        ({"setup": {"map": {"hills": []}}}, "setup.map", "`hills` is not mapped"),
        ({"setup": {"unit_limit": 9}}, "setup", "`unit_limit` is not mapped"),
        ({"setup": {"players": {"red": {"ai": "hard"}}}}, "setup.players.red", "`ai` is not mapped"),
        ({"setup": {"players": {"red": {"stock": {"iron": 1}}}}}, "setup.players.red.stock.iron", "unknown resource"),
        ({"setup": {"players": {"red": {}, "RED": {}}}}, "setup.players.RED", "'red' again"),
        ({"setup": {"players": {"r.ed": {}}}}, "setup.players.r.ed", "cannot contain a dot"),
        ({"commands": [MOVE, {"do": "Train", "units": "spear"}]}, "commands[1]", "`train` is not mapped"),
        ({"commands": [MOVE | {"do": "mvoe"}]}, "commands[0].do", "did you mean 'move'"),
        ({"commands": [MOVE | {"to": [1, -1]}]}, "commands[0].to", "off the map"),
        ({"commands": [MOVE | {"units": "speer"}]}, "commands[0].units", "did you mean 'spear'"),
        ({"commands": [MOVE | {"units": {}}]}, "commands[0].units", "give a `player`"),
        ({"commands": [{"do": "stop", "units": "spear", "queue": True}]}, "commands[0].queue", "cannot be queued"),
        ({"commands": [{"do": "stance", "units": "spear", "type": "bold"}]}, "commands[0].type", "unknown stance"),
        ({"set": {"units.Spearman.hp": 1}}, "units.Spearman.hp", "cannot be tuned"),
    ],
)
def test_refusals_name_the_place_and_the_remedy(save, keys, place, words):
    with pytest.raises(BadInputError) as refusal:
        plan(save(**{"units": [SPEAR], **keys}))
    assert f"{place}: " in str(refusal.value)
    assert words in refusal.value.problem


def test_the_hash_follows_what_decides_the_run(save, monkeypatch):
    def hash_of(unit, command):
        return load_request(save([unit], [command]), "zero-ad").scenario_hash

    plain = hash_of(SPEAR, MOVE)
    retyped = SPEAR | {"tag": "Spear", "player": "RED", "type": "spearman", "count": 1.0, "at": [10.0, 10]}
    assert hash_of(retyped, MOVE | {"do": "Move", "queue": False}) == plain
    assert hash_of(SPEAR | {"at": [10, 10.01]}, MOVE) != plain
    assert hash_of(SPEAR, MOVE | {"to": [12, 13]}) != plain
    monkeypatch.setitem(CATALOGUE.types, "Spearman", CATALOGUE.types["Pikeman"])
    assert hash_of(SPEAR, MOVE) != plain


def test_no_name_from_a_scenario_reaches_the_game(save):
    name = "`${evil}`"
    units = [SPEAR | {"tag": name, "player": name}]
    planned = plan(save(units, [MOVE | {"units": name}], {"players": {name: {"team": name}}}))
    sent = json.dumps([messages.new_game_attributes(planned.roster, 1, ["moved"]), planned.orders])
    assert "infantry_spearman" in sent
    assert "evil" not in sent


def test_its_schemas_tell_a_good_scenario_from_a_bad_one():
    schemas = ZeroAd().schemas()
    jsonschema.validate({"units": [SPEAR, OAK]}, schemas.setup)
    jsonschema.validate(MOVE, schemas.command)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"do": "move", "units": "spear"}, schemas.command)
