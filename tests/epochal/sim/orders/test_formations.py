"""The geometry of crowds and formations."""

import tracemalloc

import numpy as np

from epochal.sim.kernel.constants import TILE
from epochal.sim.orders.formations import crowd_positions


def test_a_crowd_in_a_pocket_costs_no_more_in_the_far_corner_of_a_large_map():
    ground = np.zeros((512, 512), bool)
    ground[500, 500] = True
    tracemalloc.start()
    positions = crowd_positions(ground, np.array([500 * TILE + TILE // 2] * 2), 50, TILE // 3)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (len(positions), peak_bytes < 100_000) == (9, True)
