"""From the game's reports to events and gauges."""

import pytest

from lastro.lab.trace.events import Events
from lastro.originals.zero_ad.declarations import EVENTS
from lastro.originals.zero_ad.roster import Roster
from lastro.originals.zero_ad.schema import ZeroAdSetup
from lastro.originals.zero_ad.translation import ReportTranslator

SPEAR, SWORD, HOUSE, MINE, WORKER = range(1, 6)
UNITS = [
    {"tag": "army", "player": "red", "type": "Spearman", "at": [1, 1]},
    {"tag": "army", "player": "blue", "type": "Short Sword", "at": [2, 1]},
    {"player": "blue", "type": "House", "at": [9, 9]},
    {"tag": "mine", "type": "Gold Mine", "at": [20, 20]},
    {"player": "green", "type": "Citizen", "at": [19, 20]},
]
STOCKS = [{"food": 0, "wood": 0, "stone": 0, "metal": metal} for metal in (0, 10, 20, 30)]


def translator(kinds=EVENTS, **teams):
    players = {name: {"team": teams.get(name)} for name in ("red", "blue", "green")}
    return ReportTranslator(Roster(ZeroAdSetup.model_validate({"players": players, "units": UNITS})), kinds)


def events_of(translating, *happenings):
    batches = translating.translate(happenings, STOCKS)
    return {batch.kind: Events.from_batch(batch, EVENTS[batch.kind], 0, 0).columns for batch in batches}


def death(unit):
    return {"kind": "died", "unit": unit, "x": 20, "y": 20}


def test_a_fatal_blow_names_both_sides_and_comes_before_the_death():
    damage_event = {"kind": "damage", "unit": SWORD, "source": SPEAR, "amount": 3.2476950001, "hp": 0}
    events = events_of(translator(), damage_event, death(SWORD))
    assert list(events) == ["damage", "died"]
    assert {field: values[0] for field, values in events["damage"].items()} == {
        **{"unit": 2, "type": "Short Sword", "player": "blue", "tag": "army", "amount": 3.2477, "hp": 0},
        **{"source": 1, "source_type": "Spearman", "source_player": "red", "source_tag": "army"},
    }


def test_what_is_not_known_is_null():
    arrivals = [{"kind": "spawned", "unit": unit, "x": 0, "y": 0, "hp": hp} for unit, hp in ((SWORD, 9), (MINE, None))]
    events = events_of(translator(), *arrivals, {"kind": "damage", "unit": SPEAR, "amount": 1, "hp": 1})
    spawned = events["spawned"]
    assert (spawned["hp"], spawned["player"], spawned["index"]) == ([9, None], ["blue", None], [1, 0])
    assert (events["damage"]["source"], events["damage"]["source_type"]) == ([None], [None])


def test_metal_is_gold():
    translating = translator()
    events = events_of(translating, {"kind": "deposited", "unit": WORKER, "resource": "metal", "amount": 10})
    assert events["deposited"]["resource"] == ["gold"]
    assert translating.gauge("stock.blue.gold") == 20


def test_a_death_counts_even_when_its_event_is_not_wanted():
    translating = translator(kinds=["moved"])
    assert events_of(translating, death(SWORD)) == {}
    assert [translating.gauge(f"alive.{player}") for player in ("red", "blue")] == [1, 0]


@pytest.mark.parametrize(
    ("teams", "dead", "winner"),
    [
        ({}, [SWORD, WORKER], None),
        ({}, [SWORD, WORKER, HOUSE], "red"),
        ({}, [SWORD, WORKER, HOUSE, SPEAR], None),
        ({"red": "allies", "green": "Allies"}, [SWORD, HOUSE, SPEAR], "allies"),
        ({"red": 2}, [SWORD, WORKER, HOUSE], "red"),
        ({"red": 1, "blue": 1, "green": 1}, [], None),
    ],
)
def test_the_winner_is_the_last_side_with_units_or_buildings(teams, dead, winner):
    translating = translator(**teams)
    events_of(translating, *map(death, dead))
    assert translating.gauge("winner") == winner


def test_a_captured_building_counts_for_its_new_owner():
    translating = translator()
    events = events_of(translating, death(SWORD), death(WORKER), {"kind": "captured", "unit": HOUSE, "owner": 1})
    assert (events["captured"]["player"], translating.gauge("winner")) == (["red"], "red")
