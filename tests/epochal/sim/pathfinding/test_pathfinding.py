"""A*, flow fields, the pathfinding budget and the labels of regions."""

import random

import numpy as np
import pytest
from games import army_setup, positions_in_tiles, random_command_match, start_match

from epochal.sim.derived_state import refresh_derived_state
from epochal.sim.kernel.constants import TILE
from epochal.sim.kernel.enums import EventKind


@pytest.mark.parametrize("seed", range(8))
def test_all_who_can_reach_the_goal_of_a_random_maze_do(seed):
    generator = random.Random(seed)
    blocked = [[generator.randrange(8, 48), generator.randrange(56), *generator.sample([1, 8], 2)] for _ in range(70)]
    setup = army_setup(40, area=[0, 0, 6, 64]) | {"map": {"blocked": blocked}}
    selectors = ["army"] if seed % 2 else range(1, 41)
    match = start_match(setup, [{"do": "move", "units": each, "to": [60, 32]} for each in selectors])
    match.run_to(20 * 400)
    regions = match.state.grid(match.state.world.regions)
    assert regions[32, 60] == regions[32, 0], "this maze has no way through"
    assert np.hypot(*(positions_in_tiles(match) - (60, 32)).T).max() < 4


def test_more_groups_than_flow_fields_all_arrive():
    setup = army_setup(400, area=[2, 2, 20, 60]) | {"map": {"blocked": [[30, 6, 2, 58]]}}
    groups = np.arange(1, 401).reshape(50, 8).tolist()
    match = start_match(
        setup, [{"do": "move", "units": ids, "to": [50, 10 + index]} for index, ids in enumerate(groups)]
    )
    arrivals = []
    while match.tick < 20 * 300:
        match.step()
        arrivals += [x for events in match.state.events for x in events["x"][events["kind"] == EventKind.ARRIVED]]
    assert len(arrivals) == 400
    assert np.abs(np.array(arrivals) / TILE - 50).max() < 1


def start_ticks(setup, commands, ticks):
    """By slot, the tick at which each unit first moved."""
    match = start_match(setup, commands)
    before, started = positions_in_tiles(match), np.full(match.state.counters.slots_used, np.inf)
    while match.tick < ticks:
        match.step()
        started[np.isinf(started) & (positions_in_tiles(match) != before).any(axis=1)] = match.tick
    return started


def behind_a_long_cliff(count, area):
    return army_setup(count, area=area) | {"map": {"size": [512, 512], "blocked": [[250, 0, 2, 500], [400, 300, 1, 6]]}}


def test_cheap_plans_and_other_players_do_not_wait_behind_long_searches():
    setup = behind_a_long_cliff(300, [0, 0, 240, 400])
    setup["units"] += [
        {"player": "red", "type": "Spearman", "at": [300, 450]},
        {"player": "red", "type": "Spearman", "at": [398, 303]},
        {"player": "blue", "type": "Spearman", "at": [300, 20]},
    ]
    goals = [[300 + 37 * each % 200, 53 * each % 280] for each in range(300)] + [[310, 450], [403, 303], [200, 20]]
    commands = [{"do": "move", "units": each + 1, "to": goal} for each, goal in enumerate(goals)]
    straight, round_a_rock, other_players = start_ticks(setup, commands, 60)[-3:]
    assert straight <= 2
    assert round_a_rock <= 40
    assert other_players <= 50


@pytest.mark.parametrize("squad", [1, 10])
def test_those_sent_separately_on_one_long_trip_share_the_search(squad):
    squads = np.arange(1, 1001).reshape(-1, squad).tolist()
    commands = [{"do": "move", "units": ids, "to": [400, 40 + index % 20]} for index, ids in enumerate(squads)]
    assert start_ticks(behind_a_long_cliff(1000, [60, 20, 40, 40]), commands, 20 * 15).max() < 20 * 15


@pytest.mark.parametrize("seed", range(3))
def test_regions_that_are_updated_in_place_agree_with_a_fresh_labelling(seed):
    match = random_command_match(seed, seconds=60)
    state = match.state
    for tick in range(10, 1200, 10):
        match.run_to(tick)
        layers = sorted(set(state.world.region_layer))
        kept = [state.grid(state.world.regions, layer).copy() for layer in layers]
        state.world.fresh_layers = 0
        refresh_derived_state(state)
        for before, layer in zip(kept, layers, strict=True):
            after = state.grid(state.world.regions, layer)
            assert ((before == 0) == (after == 0)).all()
            assert len(set(zip(before.flat, after.flat, strict=True))) == len(set(before.flat)) == len(set(after.flat))
