"""Finished games give their memory back, even in a process that seldom looks for cycles."""

import gc
import weakref

import pytest
from games import ROOT, begin

from epochal.sim import state
from lastro.lab import run_scenario


@pytest.fixture(autouse=True)
def without_collections():
    gc.collect()
    gc.disable()
    yield
    gc.enable()


def test_a_run_with_a_rejected_command_is_freed_at_once(tmp_path):
    before = len(state._living)
    run_scenario(ROOT / "scenarios/economy/farms.json", out=tmp_path, engine="epochal")
    assert '"rejected"' in (tmp_path / "events.jsonl").read_text() and len(state._living) == before


def test_games_that_cycles_hold_do_not_pile_up():
    games = []
    for _ in range(state.WORLDS_UNCOLLECTED_MAX + 2):
        cycle = [begin({"map": {"size": [12, 12]}, "players": {"red": {}}}).state]
        cycle.append(cycle)
        games.append(weakref.ref(cycle[0]))
    assert games[0]() is None
