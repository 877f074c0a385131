"""The minimum cut, against trying every set of tiles."""

from itertools import combinations

import numpy as np
import pytest
from scipy import ndimage

from epochal.ai.military.defence.min_cut import minimum_cut

SHAPE = 4, 5


def ends():
    sources, sinks = np.zeros(SHAPE, bool), np.zeros(SHAPE, bool)
    sources[:, 0] = sinks[:, -1] = True
    return sources, sinks


def are_separated(passable, sources, sinks):
    labels, _ = ndimage.label(passable)
    return not set(labels[sources & passable]) & set(labels[sinks & passable])


def cheapest_by_trying(passable, costs, sources, sinks):
    tiles = np.flatnonzero(passable & (costs > 0) & ~sources & ~sinks)
    choices = (list(chosen) for count in range(len(tiles) + 1) for chosen in combinations(tiles, count))
    for chosen in sorted(choices, key=lambda each: costs.flat[each].sum()):
        left = passable.copy()
        left.flat[chosen] = False
        if are_separated(left, sources, sinks):
            return costs.flat[chosen].sum()
    return None


@pytest.mark.parametrize("seed", range(30))
def test_the_cut_separates_the_two_and_none_is_cheaper(seed):
    generator = np.random.default_rng(seed)
    passable, costs = generator.random(SHAPE) > 0.2, generator.integers(0, 4, SHAPE)
    cut = minimum_cut(passable, costs, *ends())
    assert (None if cut is None else costs[cut].sum()) == cheapest_by_trying(passable, costs, *ends())
    assert cut is None or are_separated(passable & ~cut, *ends())


def test_there_is_no_cut_through_ground_that_may_not_be_cut():
    costs = np.ones(SHAPE, int)
    costs[2] = 0
    assert minimum_cut(np.ones(SHAPE, bool), costs, *ends()) is None
