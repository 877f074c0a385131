"""Finished games give their memory back, even in a process that seldom looks for cycles."""

import gc

import pytest
from games import ROOT

from epochal.sim.kernel.world import WORLDS_UNCOLLECTED_MAX, new_world, reserved
from lastro.lab import run_scenario


@pytest.fixture(autouse=True)
def without_collections():
    gc.collect()
    gc.disable()
    yield
    gc.enable()


def test_a_run_with_a_rejected_command_is_freed_at_once(tmp_path):
    before = len(reserved)
    run_scenario(ROOT / "scenarios/economy/farms.json", out=tmp_path, engine="epochal")
    assert '"rejected"' in (tmp_path / "events.jsonl").read_text() and len(reserved) == before


def test_worlds_that_cycles_hold_do_not_pile_up():
    before = len(reserved)
    for _ in range(3 * WORLDS_UNCOLLECTED_MAX):
        world = new_world()
        world.rules[1] = world.rules[2]  # ctypes makes a cycle of this, which outlives even the record.
    assert len(reserved) <= before + WORLDS_UNCOLLECTED_MAX
