"""Parallel systems: the threads share the work, and the game does not depend on them."""

import threading

import numpy as np
import pytest
from games import start_match

from epochal.bench import workloads
from epochal.data.errors import GameError
from epochal.sim.behaviour.unit_update import update_units
from epochal.sim.kernel.constants import ENTRIES_PER_BODY, TILE
from epochal.sim.kernel.records import as_array
from epochal.sim.kernel.runtime import threads
from epochal.sim.kernel.runtime.threads import POOL, default_thread_count


def events_and_hash(workload, ticks):
    match, events = start_match(*workload), []
    for _ in range(ticks):
        match.step()
        events += [each[["kind", "unit", "x", "y"]].tolist() for each in match.state.events]
    return events, match.state_hash()


@pytest.mark.parametrize("game", [workloads.combined_battle, workloads.battle_with_casters])
def test_a_battle_large_enough_for_threads_to_race_has_the_same_events_and_state(game, monkeypatch):
    workload = game(12_000)
    monkeypatch.setattr(POOL, "thread_count", 1)
    alone = events_and_hash(workload, 90)
    monkeypatch.setattr(POOL, "thread_count", 4)
    assert events_and_hash(workload, 90) == alone
    with POOL.checking(8):
        assert events_and_hash(workload, 90) == alone


@pytest.mark.parametrize(("units", "is_shared"), [(200, False), (5000, True)])
def test_only_a_large_game_wakes_other_threads(units, is_shared, monkeypatch):
    match, run, is_helped = start_match(*workloads.battle(units)), update_units.run, threading.Event()

    def watched(*arguments):
        if threading.current_thread().name.startswith("simulation"):
            is_helped.set()
        return run(*arguments)

    monkeypatch.setattr(POOL, "thread_count", 2)
    monkeypatch.setattr(update_units, "run", watched)
    match.run_to(5)
    assert is_helped.wait(30 if is_shared else 0.1) == is_shared


@pytest.mark.parametrize("height", [15, 16, 17, 512])
def test_the_index_has_every_body_once_in_order_whatever_the_height_of_the_map(height):
    units = [{"player": "red", "type": "Spearman", "count": 3000, "area": [0, 0, 200, height]}]
    match = start_match({"map": {"size": [200, height]}, "players": {"red": {}}, "units": units})
    match.step()
    bodies = as_array(match.state.world.bodies)[: match.state.world.body_count]
    places = np.column_stack([bodies["y"] // TILE, bodies["x"] // TILE, bodies["slot"]]).tolist()
    assert places == sorted(places)
    assert sorted(bodies["slot"].tolist()) == list(range(1, 3001))
    assert as_array(match.state.world.row_buffers)["first"].max() <= 3000 * ENTRIES_PER_BODY


@pytest.mark.parametrize(("cores", "expected"), [(1, 1), (2, 1), (8, 7), (128, threads.DEFAULT_THREADS_MAX)])
def test_the_default_leaves_a_core_to_the_window(cores, expected, monkeypatch):
    monkeypatch.delenv("EPOCHAL_THREADS", raising=False)
    monkeypatch.setattr(threads, "usable_cores", lambda: cores)
    assert default_thread_count() == expected
    monkeypatch.setenv("EPOCHAL_THREADS", " 5 ")
    assert default_thread_count() == 5


@pytest.mark.parametrize("text", ["0", "-1", "65", "two", "1.5", "9" * 5000])
def test_a_wrong_number_of_threads_is_refused(text, monkeypatch):
    monkeypatch.setenv("EPOCHAL_THREADS", text)
    with pytest.raises(GameError, match="EPOCHAL_THREADS must be a whole number from 1 to 64"):
        default_thread_count()
