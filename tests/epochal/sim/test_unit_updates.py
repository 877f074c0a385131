"""A system that updates units writes only to the unit in hand, and reads nothing that it writes of another."""

from functools import partial

import numpy as np
import pytest
from games import random_command_match

from epochal.sim import tick
from epochal.sim.behaviour.planes import update_plane
from epochal.sim.behaviour.unit_update import update_unit
from epochal.sim.behaviour.workers import update_worker

SYSTEMS = {
    "update_units": (update_unit, lambda world: [world.bodies[index].slot for index in range(world.body_count)]),
    "update_workers": (update_worker, lambda world: world.workers[: world.worker_count]),
    "update_planes": (update_plane, lambda world: world.planes[: world.plane_count]),
}


def tables_of(state):
    """Each slot's bytes in the entities and the side tables."""
    count = state.counters.slots_used + 1
    tables = (state.entities, *state.side_tables.values())
    return np.hstack([each[:count].view(np.uint8).reshape(count, -1) for each in tables])


@pytest.mark.parametrize("name", SYSTEMS)
def test_the_order_of_the_units_does_not_matter(name, monkeypatch):
    update, slots_of = SYSTEMS[name]
    updates = 0

    def checked(world, *_, is_reversed):
        nonlocal updates
        slots = slots_of(world)
        world.is_buffering = False
        for slot in reversed(slots) if is_reversed else slots:
            before, players = tables_of(match.state), bytes(world.players)
            update(world, world.entities[slot])
            assert set(np.flatnonzero((tables_of(match.state) != before).any(axis=1)).tolist()) <= {slot}
            assert bytes(world.players) == players
            updates += 1
        results.append(tables_of(match.state))
        raise InterruptedError

    for seed, last_tick in ((1, 150), (2, 333), (3, 500), (4, 777)):
        results = []
        for is_reversed in (False, True):
            match = random_command_match(seed, seconds=40)
            match.run_to(last_tick)
            with monkeypatch.context() as patch, pytest.raises(InterruptedError):
                patch.setattr(getattr(tick, name), "run", partial(checked, is_reversed=is_reversed))
                match.step()
        assert (results[0] == results[1]).all()
    assert updates
