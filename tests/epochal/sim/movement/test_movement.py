"""Walking speed, and collision between units."""

import math

import numpy as np
import pytest
from games import army_setup, positions_in_tiles, start_match

from epochal.sim.kernel.enums import Task


def least_distance(points):
    distances = np.hypot(*(points[:, None] - points[None]).transpose(2, 0, 1))
    return distances[np.triu_indices(len(points), 1)].min()


@pytest.mark.parametrize(("kind", "speed"), [("Catapult", 0.4), ("Spearman", 0.6), ("Tempest", 0.95)])
def test_speed_holds_in_every_direction(kind, speed):
    for degrees in range(0, 360, 17):
        goal = [32 + 30 * math.cos(math.radians(degrees)), 32 + 30 * math.sin(math.radians(degrees))]
        match = start_match(army_setup(1, kind, at=[32, 32]), [{"do": "move", "units": "army", "to": goal}])
        match.run_to(400)
        assert math.dist(positions_in_tiles(match)[0], (32, 32)) / 20 == pytest.approx(speed, rel=0.001)


@pytest.mark.parametrize("together", [True, False])
def test_units_sent_to_one_point_end_apart_and_at_rest(together):
    selectors = ["army"] if together else range(1, 101)
    match = start_match(
        army_setup(100, at=[10, 10]), [{"do": "move", "units": each, "to": [40, 40]} for each in selectors]
    )
    match.run_to(20 * 150)
    settled = positions_in_tiles(match)
    match.run_to(20 * 155)
    assert (positions_in_tiles(match) == settled).all()
    assert (match.state.used["order"]["task"] == Task.IDLE).all()
    assert least_distance(settled) > 0.48
    assert np.hypot(*(settled - 40).T).max() < 5


def test_a_heap_spreads_out():
    match = start_match(army_setup(60, area=[30, 30, 1, 1]))
    match.run_to(20 * 60)
    assert least_distance(positions_in_tiles(match)) > 0.48
