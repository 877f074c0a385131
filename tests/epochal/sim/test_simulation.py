"""What a scenario's measures cannot see."""

import ast
import ctypes
import math
import random
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from games import COMMANDS, begin, skirmish

from epochal.bench import workloads
from epochal.sim.commands.execute import execute
from epochal.sim.derived_state import refresh
from epochal.sim.kernel.compiler import SYSTEMS, _callees
from epochal.sim.kernel.constants import EVENT_SLOTS, SLOTS, TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import Happening, Task
from epochal.sim.kernel.geometry import length
from epochal.sim.orders.formations import crowd


def army(count, kind="Spearman", **place):
    return {
        "players": {"red": {}, "blue": {}},
        "units": [{"tag": "army", "player": "red", "type": kind, "count": count, **place}],
    }


def places(match):
    units = match.state.used[1:]
    return np.column_stack([units["x"], units["y"]]) / TILE


def least_distance(points):
    distances = np.hypot(*(points[:, None] - points[None]).transpose(2, 0, 1))
    return distances[np.triu_indices(len(points), 1)].min()


@pytest.mark.parametrize(("kind", "speed"), [("Catapult", 0.4), ("Spearman", 0.6), ("Tempest", 0.95)])
def test_speed_holds_in_every_direction(kind, speed):
    for degrees in range(0, 360, 17):
        goal = [32 + 30 * math.cos(math.radians(degrees)), 32 + 30 * math.sin(math.radians(degrees))]
        match = begin(army(1, kind, at=[32, 32]), [{"do": "move", "units": "army", "to": goal}])
        match.run_to(400)
        assert math.dist(places(match)[0], (32, 32)) / 20 == pytest.approx(speed, rel=0.001)


@pytest.mark.parametrize("together", [True, False])
def test_units_sent_to_one_point_end_apart_and_at_rest(together):
    selectors = ["army"] if together else range(1, 101)
    match = begin(army(100, at=[10, 10]), [{"do": "move", "units": each, "to": [40, 40]} for each in selectors])
    match.run_to(20 * 150)
    settled = places(match)
    match.run_to(20 * 155)
    assert (places(match) == settled).all()
    assert (match.state.used["order"]["task"] == Task.IDLE).all()
    assert least_distance(settled) > 0.48
    assert np.hypot(*(settled - 40).T).max() < 5


def test_a_heap_spreads_out():
    match = begin(army(60, area=[30, 30, 1, 1]))
    match.run_to(20 * 60)
    assert least_distance(places(match)) > 0.48


@pytest.mark.parametrize("seed", range(8))
def test_all_who_can_reach_the_goal_of_a_random_maze_do(seed):
    generator = random.Random(seed)
    blocked = [[generator.randrange(8, 48), generator.randrange(56), *generator.sample([1, 8], 2)] for _ in range(70)]
    setup = army(40, area=[0, 0, 6, 64]) | {"map": {"blocked": blocked}}
    selectors = ["army"] if seed % 2 else range(1, 41)
    match = begin(setup, [{"do": "move", "units": each, "to": [60, 32]} for each in selectors])
    match.run_to(20 * 400)
    regions = match.state.grid(match.state.world.regions)
    assert regions[32, 60] == regions[32, 0], "this maze has no way through"
    assert np.hypot(*(places(match) - (60, 32)).T).max() < 4


def test_more_groups_than_flow_fields_all_arrive():
    setup = army(400, area=[2, 2, 20, 60]) | {"map": {"blocked": [[30, 6, 2, 58]]}}
    groups = np.arange(1, 401).reshape(50, 8).tolist()
    match = begin(setup, [{"do": "move", "units": ids, "to": [50, 10 + index]} for index, ids in enumerate(groups)])
    arrivals = []
    while match.tick < 20 * 300:
        match.step()
        arrivals += [x for events in match.state.events for x in events["x"][events["happening"] == Happening.ARRIVED]]
    assert len(arrivals) == 400
    assert np.abs(np.array(arrivals) / TILE - 50).max() < 1


def start_ticks(setup, commands, ticks):
    """By slot, the tick at which each unit first moved."""
    match = begin(setup, commands)
    before, started = places(match), np.full(match.state.counters.slots_used, np.inf)
    while match.tick < ticks:
        match.step()
        started[np.isinf(started) & (places(match) != before).any(axis=1)] = match.tick
    return started


def behind_a_long_cliff(count, area):
    return army(count, area=area) | {"map": {"size": [512, 512], "blocked": [[250, 0, 2, 500], [400, 300, 1, 6]]}}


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


def test_a_sender_commands_only_its_own():
    match = begin(army(2, at=[5, 5]))
    (move,) = COMMANDS.validate_python([{"do": "move", "units": "army", "to": [9, 9]}])
    assert execute(match.state, move, "blue") == "none of the units is blue's"
    assert execute(match.state, move, "red") is None


def test_an_id_is_not_used_again():
    setup = army(1, "Barracks", at=[9, 9]) | {"players": {"red": {"stock": {"food": 60, "iron": 60}}}}
    train = {"do": "train", "units": "army", "type": "Clubman"}
    stale = {"t": 70, "do": "move", "units": 2, "to": [1, 1]}
    match = begin(setup, [train | {"count": 2}, {"t": 33, "do": "delete", "units": 2}, stale])
    match.run_to(20 * 70 + 1)
    assert match.state.used["id"].tolist() == [0, 1, 2 + SLOTS]
    assert match.state.announcements == [{"event": "rejected", "do": "move", "reason": "none of the units exists"}]


def test_eight_players_and_131072_entities():
    players = {f"player {number}": {} for number in range(8)}
    units = [
        {"player": name, "type": "Clubman", "count": 16_384, "area": [64 * index, 0, 64, 512]}
        for index, name in enumerate(players)
    ]
    match = begin({"map": {"size": [512, 512]}, "players": players, "units": units})
    match.run_to(60)
    assert [player.units for player in match.state.world.players][1:] == [16_384] * 8
    hurt = match.state.used[match.state.used["hp"] < match.state.used["max_hp"]]
    assert set(hurt["player"].tolist()) == set(range(1, 9))


def test_no_event_is_dropped_when_one_tick_overflows_the_buffer():
    guns, victims = 1100, 2000
    setup = army(victims, "Canine Scout", area=[20, 20, 24, 24])
    setup["units"].append({"tag": "guns", "player": "blue", "type": "Bombard", "count": guns, "area": [20, 47, 24, 16]})
    match = begin(setup, [{"do": "attack", "units": "guns", "target": 1}])
    for player in (1, 2):
        gun = match.state.stats(player, "Bombard")
        gun.splash, gun.range, gun.shot_speed, gun.attack = 40 * TILE, 60 * TILE, 0, 100
    match.state.used["hp"][1:] = 10**6
    match.step()
    blows = sum(np.count_nonzero(events["happening"] == Happening.DAMAGE) for events in match.state.events)
    assert blows == guns * victims > EVENT_SLOTS


def test_the_benchmark_battle_has_every_system_at_work():
    match = begin(*workloads.battle(2000))
    seen = set()
    for _ in range(200):
        match.step()
        seen |= {Happening(code) for events in match.state.events for code in events["happening"].tolist()}
    assert seen >= {Happening.MOVED, Happening.FIRED, Happening.DAMAGE, Happening.DIED}
    assert match.state.counters.shot_count > 0
    assert match.state.world.visit_stamp > 10


def test_length_is_the_exact_integer_root():
    generator = random.Random(0)
    for _ in range(5000):
        dx = generator.randrange(512 * TILE)
        dy = generator.choice([0, 1, math.isqrt(2 * dx), generator.randrange(512 * TILE)])
        assert length(dx, dy) == math.isqrt(dx * dx + dy * dy)


def test_an_entity_is_three_cache_lines():
    assert ctypes.sizeof(Entity) == 192


def test_compiled_code_has_no_true_division_and_no_decimals():
    modules = {each.function.__module__ for each in SYSTEMS}
    modules |= {callee.__module__ for each in SYSTEMS for callee in _callees(each.function)}
    sources = [Path(sys.modules[name].__file__) for name in modules]
    assert len(sources) > 30
    for path in sources:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            assert not isinstance(node, ast.Div), path
            assert not isinstance(getattr(node, "value", None), float), path


@pytest.mark.parametrize("seed", range(3))
def test_regions_that_are_mended_in_place_agree_with_a_fresh_labelling(seed):
    match = skirmish(seed, seconds=60)
    state = match.state
    for tick in range(10, 1200, 10):
        match.run_to(tick)
        layers = sorted(set(state.world.region_layer))
        kept = [state.grid(state.world.regions, layer).copy() for layer in layers]
        state.world.regions_fresh = False
        refresh(state)
        for before, layer in zip(kept, layers, strict=True):
            after = state.grid(state.world.regions, layer)
            assert ((before == 0) == (after == 0)).all()
            assert len(set(zip(before.flat, after.flat, strict=True))) == len(set(before.flat)) == len(set(after.flat))


def test_a_crowd_in_a_pocket_costs_no_more_in_the_far_corner_of_a_large_map():
    ground = np.zeros((512, 512), bool)
    ground[500, 500] = True
    tracemalloc.start()
    places = crowd(ground, np.array([500 * TILE + TILE // 2] * 2), 50, TILE // 3)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (len(places), peak_bytes < 100_000) == (9, True)
