"""Whole ticks at the simulation's limits."""

import numpy as np
from games import army_setup, start_match

from epochal.bench import workloads
from epochal.sim.kernel.constants import EVENT_SLOTS, TILE
from epochal.sim.kernel.enums import EventKind


def test_eight_players_and_131072_entities():
    players = {f"player {number}": {} for number in range(8)}
    units = [
        {"player": name, "type": "Clubman", "count": 16_384, "area": [64 * index, 0, 64, 512]}
        for index, name in enumerate(players)
    ]
    match = start_match({"map": {"size": [512, 512]}, "players": players, "units": units})
    match.run_to(60)
    assert [player.units for player in match.state.world.players][1:] == [16_384] * 8
    hurt = match.state.used[match.state.used["hp"] < match.state.used["max_hp"]]
    assert set(hurt["player"].tolist()) == set(range(1, 9))


def test_no_event_is_dropped_when_one_tick_overflows_the_buffer():
    guns, victims = 1100, 2000
    setup = army_setup(victims, "Canine Scout", area=[20, 20, 24, 24])
    setup["units"].append({"tag": "guns", "player": "blue", "type": "Bombard", "count": guns, "area": [20, 47, 24, 16]})
    match = start_match(setup, [{"do": "attack", "units": "guns", "target": 1}])
    for player in (1, 2):
        gun = match.state.stats(player, "Bombard")
        gun.friendly_fire = 0
        gun.splash, gun.range, gun.shot_speed, gun.attack = 40 * TILE, 60 * TILE, 0, 100
    match.state.used["hp"][1:] = 10**6
    match.step()
    blows = sum(np.count_nonzero(events["kind"] == EventKind.DAMAGE) for events in match.state.events)
    assert blows == guns * victims > EVENT_SLOTS


def test_the_benchmark_battle_has_every_system_at_work():
    match = start_match(*workloads.battle(2000))
    seen = set()
    for _ in range(200):
        match.step()
        seen |= {EventKind(code) for events in match.state.events for code in events["kind"].tolist()}
    assert seen >= {EventKind.MOVED, EventKind.FIRED, EventKind.DAMAGE, EventKind.DIED}
    assert match.state.counters.shot_count > 0
    assert match.state.world.search.stamp > 10
