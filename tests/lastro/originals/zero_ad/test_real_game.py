"""The adapter on the real game."""

import os
import signal
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from lastro.lab import EngineError, load_request
from lastro.originals.zero_ad import game
from lastro.originals.zero_ad.catalogue import CATALOGUE
from lastro.originals.zero_ad.installation import find_program

pytestmark = [
    pytest.mark.excused,
    pytest.mark.skipif(not find_program(), reason="needs 0 A.D.; see docs/case-studies/zero-ad.md"),
]


def unit_group(tag, player, type_name, at, **keys):
    return {"tag": tag, "player": player, "type": type_name, "at": at, **keys}


SPEAR = unit_group("spear", "red", "Spearman", [10, 10])


@pytest.fixture
def check_on_game(save, play):
    """Checks a scenario's assertions on the game, and gives its events."""

    def check(units, commands, until_s, *assertions, **keys):
        result, events = play(save(units, commands, stop_when=f"t >= {until_s}", **{"assert": assertions}, **keys))
        assert result.verdict == "pass", result.problem or result.to_json()["assertions"]
        return events

    return check


def start(path):
    return closing(load_request(path, "zero-ad").plan.start(["moved"]))


def test_every_type_can_be_placed_and_deleted(check_on_game):
    units = [
        unit_group(None, None if kind.kind == "site" else "red", name, [8 + index % 4 * 14, 8 + index // 4 * 14])
        for index, (name, kind) in enumerate(CATALOGUE.types.items())
    ]
    owned = sum(bool(unit["player"]) for unit in units)
    delete = {"do": "delete", "units": {"player": "red"}}
    check_on_game(
        units, [delete], 1, f"count('spawned') == {len(units)}", f"count('died') == {owned}", "alive.red == 0"
    )


def test_the_setup_reaches_the_game(check_on_game):
    units = [
        unit_group("crew", "red", "Citizen", [22.7, 16.5], hp=7),
        unit_group("oak", None, "Tree", [23.5, 16.5], amount=3),
    ]
    check_on_game(
        units,
        [{"do": "gather", "units": "crew", "target": "oak"}],
        8,
        "first('spawned.hp') == 7 and abs(first('spawned.x') - 22.7) < 0.001 and first('spawned.y') == 16.5",
        "total('gathered.amount') == 3 and first('depleted.tag') == 'oak' and count('died') == 0",
        "stock.red.gold == 5 and stock.red.food == 0 and count('tick_ms') == 40",
        setup={"players": {"red": {"stock": {"gold": 5}}}},
    )


def test_blocked_ground_is_walked_round_but_not_by_leaving_the_map(check_on_game):
    check_on_game(
        [unit_group("spear", "red", "Spearman", [4, 1])],
        [{"do": "move", "units": "spear", "to": [20, 1]}],
        20,
        "max('moved.y') > 9 and min('moved.y') > 0",
        "abs(last('moved.x') - 20) < 0.1",
        setup={"map": {"size": [24, 12], "blocked": [[11, 0, 2, 10]]}},
    )


def test_a_patrol_comes_back_and_stop_ends_it(check_on_game):
    commands = [{"do": "patrol", "units": "spear", "to": [19, 10]}, {"t": 8, "do": "stop", "units": "spear"}]
    check_on_game([SPEAR], commands, 12, "max('moved.x') > 18", "last('moved.x') < 15", "last('moved') <= 9")


def test_team_mates_keep_the_peace(check_on_game):
    units = [SPEAR, unit_group("friend", "blue", "Spearman", [11, 10])]
    commands = [{"do": "attack", "units": "spear", "target": "friend"}]
    setup = {"players": {"red": {"team": 1}, "blue": {"team": 1}}}
    check_on_game(units, commands, 4, "count('damage') == 0", "count('rejected') == 1", setup=setup)


def test_a_promoted_soldier_keeps_its_id_and_takes_orders(check_on_game):
    units = [
        SPEAR,
        unit_group("foes", "blue", "Simple Bowman", [11, 10]),
        unit_group("foes", "blue", "Citizen", [10, 9]),
    ]
    commands = [
        {"do": "stance", "units": "foes", "type": "stand ground"},
        {"do": "attack", "units": "spear", "target": "foes"},
        {"t": 20, "do": "move", "units": "spear", "to": [10, 14]},
    ]
    check_on_game(units, commands, 24, "first('upgraded', unit=1) < 20", "last('moved.y', unit=1) > 13.5")


def test_a_building_outside_its_owners_territory_is_lost(check_on_game):
    units = [unit_group("store", "red", "Settlement", [10, 10]), unit_group("far", "blue", "Citizen", [60, 60])]
    check_on_game(units, [], 60, "count('captured', tag='store', player=null) == 1", "winner == 'blue'")


def test_what_the_game_would_ignore_is_rejected(check_on_game):
    units = [SPEAR, unit_group("rider", "red", "Horseman", [12, 10]), unit_group("oak", None, "Tree", [20, 20])]
    commands = [
        {"do": "gather", "units": "rider", "target": "oak"},
        {"do": "attack", "units": "spear", "target": "oak"},
        {"do": "move", "units": "oak", "to": [1, 1]},
        {"do": "delete", "units": "rider"},
        {"do": "stop", "units": "rider"},
        {"do": "attack", "units": "spear", "target": "rider"},
    ]
    events = check_on_game(units, commands, 1, "count('moved') == 0", record=["rejected"])
    assert [event["reason"] for event in events if event["event"] == "rejected"] == [
        "none of them can gather the target",
        "none of them can attack the target",
        "nature takes no commands",
        "none of the units exists",
        "the target does not exist",
    ]


def test_the_seed_decides_where_arrows_fall(save, play):
    units = [
        unit_group("bows", "red", "Simple Bowman", [10, 10], count=4),
        unit_group("mark", "blue", "Spearman", [23, 10]),
    ]
    path = save(
        units, [{"do": "stance", "units": "mark", "type": "stand_ground"}], record=["damage"], stop_when="t > 8"
    )
    first, again, other = (play(path, seed=seed)[1] for seed in (1, 1, 2**63 - 1))
    assert first == again != other


def test_two_games_at_once_keep_apart_and_each_has_its_own_network(save, scratch):
    walk = save([SPEAR], [{"do": "move", "units": "spear", "to": [30, 10]}], name="walk")
    with start(walk) as walking, start(save([SPEAR])) as standing:
        for turn in range(5):
            walking.step([] if turn else [0])
            standing.step([])
        assert ([batch.kind for batch in walking.take_events()], standing.take_events()) == (["moved"], [])
        namespaces = {
            Path(f"/proc/{pid}/ns/net").readlink() for pid in ("self", walking.game.child.pid, standing.game.child.pid)
        }
        assert len(namespaces) == 3
    assert not list(scratch.iterdir())


@pytest.mark.parametrize(
    ("signal_name", "words"), [("SIGKILL", "ended with signal 9"), ("SIGSTOP", "did not answer within")]
)
def test_a_crash_or_a_hang_leaves_nothing_behind(save, scratch, monkeypatch, signal_name, words):
    with start(save([SPEAR])) as run:
        monkeypatch.setattr(game, "ANSWER_LIMIT_S", 1)
        os.kill(run.game.child.pid, getattr(signal, signal_name))
        with pytest.raises(EngineError, match=f"(?s){words}.*GAME STARTED"):
            run.step([])
    assert not psutil.pid_exists(run.game.child.pid)
    assert not list(scratch.iterdir())


def test_an_error_in_the_game_is_inconclusive(save, play, scratch, monkeypatch):
    missing = CATALOGUE.types["Spearman"].model_copy(update={"template": "units/no_such_template"})
    monkeypatch.setitem(CATALOGUE.types, "Spearman", missing)
    result, _ = play(save([SPEAR]))
    assert result.verdict == "inconclusive"
    assert "no_such_template" in result.problem
    assert not list(scratch.iterdir())


def test_a_templates_figures_include_what_it_inherits_and_its_civilisations_bonus(save):
    with start(save()) as run:
        # A storehouse inherits 800, and Athenians build 10% stronger.
        assert run.game.read_template("structures/athen/storehouse", ["Health/Max"]) == [pytest.approx(880)]
