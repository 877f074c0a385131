"""A search across a large maze is spread over ticks, and survives a save and a change of orders."""

import numpy as np
import pytest
from games import COMMANDS, start_match

from epochal.data.errors import GameError
from epochal.match import saves
from epochal.sim.kernel.enums import Route
from epochal.sim.pathfinding.budget import LONG_TILES_PER_TICK
from epochal.sim.pathfinding.paused_search import is_search_paused

SIDE = 512
WALLS = [[x, 2 * (x // 16 % 2), 1, SIDE - 2] for x in range(16, SIDE, 16)]
EITHER = pytest.mark.parametrize(("count", "route"), [(1, Route.LEGS), (8, Route.FIELD)])


def paused_match(count, blue_too=False):
    armies = [("red", count, 2), *[("blue", 1, 400)] * blue_too]
    setup = {
        "map": {"size": [SIDE, SIDE], "blocked": WALLS},
        "players": {"red": {}, "blue": {}},
        "units": [
            {"player": player, "type": "Spearman", "count": number, "area": [2, y, 8, 8]}
            for player, number, y in armies
        ],
    }
    setup["units"].append({"player": "red", "type": "House", "at": [248.5, 300.5]})
    match = start_match(setup, [{"do": "move", "units": {"player": "red", "type": "Spearman"}, "to": [506, 250]}])
    while not is_search_paused(match.state.world):
        match.step()
        assert match.tick < 5
    return match


@EITHER
def test_no_tick_searches_more_than_its_budget_and_the_path_is_found(count, route):
    match = paused_match(count)
    task, done = match.state.world.long_search.task, [0]
    while is_search_paused(match.state.world):
        done.append(task.tiles_done)
        match.step()
    assert done[-1] > 4 * LONG_TILES_PER_TICK
    assert np.diff([*done, task.tiles_done]).max() == LONG_TILES_PER_TICK
    assert (match.state.used["route"][1 : count + 1] == route).all()


@EITHER
def test_a_game_saved_during_the_search_goes_on_as_an_unbroken_one(count, route, tmp_path):
    unbroken = paused_match(count)
    # The map changes ahead of the search.
    unbroken.submit(*COMMANDS.validate_python([{"do": "delete", "units": {"type": "House"}}]))
    unbroken.run_to(unbroken.tick + 2)
    assert is_search_paused(unbroken.state.world)
    saves.save(unbroken, tmp_path / "game.epochal")
    loaded = saves.load(tmp_path / "game.epochal")
    for _ in range(12):
        assert loaded.state_hash() == unbroken.state_hash()
        loaded.step()
        unbroken.step()
    assert (loaded.state.used["route"][1 : count + 1] == route).all()


@pytest.mark.parametrize("count", [1, 8])
def test_units_that_are_sent_elsewhere_meanwhile_do_not_take_the_old_path(count):
    match = paused_match(count)
    match.submit(
        *COMMANDS.validate_python([{"do": "move", "units": {"player": "red", "type": "Spearman"}, "to": [8, 60]}])
    )
    match.run_to(match.tick + 12)
    assert not is_search_paused(match.state.world)
    assert (match.state.used["route"][1 : count + 1] == Route.DIRECT).all()


def test_another_player_has_its_turn_between_two_searches_of_one():
    match = paused_match(3, blue_too=True)
    far = [{"do": "move", "units": each, "to": [506, 150 * each]} for each in (2, 3)]
    for command in COMMANDS.validate_python([*far, {"do": "move", "units": 4, "to": [40, 400]}]):
        match.submit(command)
    match.run_to(match.tick + 9)
    assert match.state.used["route"][[1, 2, 3, 4]].tolist() == [
        Route.LEGS,
        Route.UNPLANNED,
        Route.UNPLANNED,
        Route.LEGS,
    ]


@pytest.mark.parametrize(
    ("field", "value"), [("player", 9), ("tiles_done", -1), ("source_count", 2**20), ("goal_x", -5), ("group", 7)]
)
def test_a_save_with_an_impossible_search_is_refused(field, value, tmp_path):
    contents = saves.snapshot(paused_match(1))
    contents["search"][field] = value
    saves.write(contents, tmp_path / "game.epochal")
    with pytest.raises(GameError, match="search"):
        saves.load(tmp_path / "game.epochal")
