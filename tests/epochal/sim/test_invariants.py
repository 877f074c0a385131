"""Whatever is commanded, the state stays consistent and every order ends or makes progress."""

import numpy as np
import pytest
from games import SIDE, random_command_match

from epochal.lab.audit.state_checks import check_cargo, check_ground, check_ranges
from epochal.sim.commands.execute import HANDLERS, execute
from epochal.sim.derived_state import refresh_derived_state
from epochal.sim.kernel.constants import STRIDE, TILE
from epochal.sim.kernel.enums import EventKind, Job, Layer, Posture, Task
from epochal.sim.kernel.fog import EXPLORED

PROGRESS = (EventKind.FIRED, EventKind.GATHERED, EventKind.ARRIVED)


def check_consistent(state):
    assert [*check_ground(state), *check_cargo(state), *check_ranges(state)] == []
    for number in (1, 2):
        own = state.used[state.used["player"] == number]
        assert (state.grid(state.world.sight, number) % EXPLORED == sight_from_scratch(own)).all()


def sight_from_scratch(entities):
    rows, columns = np.mgrid[:SIDE, :SIDE]
    counts = np.zeros((SIDE, SIDE), int)
    for entity in entities[entities["finished"] & (entities["layer"] != Layer.OFF_MAP)]:
        radius = int(entity["seen_tiles"])
        counts += (columns - entity["x"] // TILE) ** 2 + (rows - entity["y"] // TILE) ** 2 <= radius * (radius + 1)
    return counts


def check_regions(state):
    """Labels that were updated in place, as trees fell, divide the map as a fresh labelling does."""
    refresh_derived_state(state)
    patched = [state.grid(state.world.regions, state.world.region_layer[player]).copy() for player in (1, 2)]
    state.world.fresh_layers = 0
    refresh_derived_state(state)
    for player, old in zip((1, 2), patched, strict=True):
        new = state.grid(state.world.regions, state.world.region_layer[player])
        pairs = np.unique(old.astype(np.int64) * STRIDE**2 + new)
        assert len(pairs) == len(np.unique(old)) == len(np.unique(new))


@pytest.mark.parametrize("seed", range(12))
def test_arbitrary_commands_keep_the_state_consistent(seed):
    match = random_command_match(seed, seconds=90)
    for second in range(1, 91):
        match.run_to(20 * second)
        check_consistent(match.state)
        check_regions(match.state)


def with_finite_orders(state):
    """A patrol goes on for ever, and so may the wait for a turn at a farm, and a plane's flights to a rally point."""
    task = state.used["order"]["task"]
    endless = (task == Task.PATROL) | (task == Task.GATHER) & (state.used_column("job") == Job.FARM)
    endless |= state.used["posture"] == Posture.FLYING
    return set(state.ids_where((task != Task.IDLE) & ~endless).tolist())


# The later seeds each once left a unit going round in circles.
@pytest.mark.parametrize("seed", [*range(6), 162, 167, 250, 257, 263, 270, 291, 297, 304, 310, 792, 835, 940])
def test_every_order_ends_or_makes_progress(seed):
    match = random_command_match(seed, seconds=40)
    match.run_to(20 * 600)
    stuck = with_finite_orders(match.state)
    while stuck and match.tick < 20 * 1500:
        match.step()
        for events in match.state.events:
            stuck -= set(events["unit"][np.isin(events["kind"], PROGRESS)].tolist())
    assert stuck & with_finite_orders(match.state) == set()


def test_a_rejected_command_changes_nothing_and_every_command_is_sometimes_accepted():
    accepted, rejected = set(), 0
    for seed in range(6):
        schedule = random_command_match(seed, seconds=60).scheduled_commands
        match = random_command_match(seed, seconds=0)
        for scheduled in schedule:
            match.run_to(scheduled.tick)
            before = match.state_hash()
            if execute(match.state, scheduled.command):
                rejected += 1
                assert match.state_hash() == before, scheduled
            else:
                accepted.add(scheduled.command.do)
    assert accepted == set(HANDLERS)
    assert rejected > 100
