"""Chooses how finely each look is drawn, so that a frame keeps within its triangles and draw calls.

All things of one look share a level. The view's depth varies little, so this costs few triangles; and a model then
changes only with the zoom, never as it walks or as the view pans.
"""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from epochal.client.render.model_table import LEVELS, Looks
from epochal.client.render.quality import Quality

Integers = NDArray[np.int64]

TRIANGLES_MAX = 1_500_000
DRAW_CALLS_MAX = 200
AS_SPECK = LEVELS
NO_SHADOW = -1
SPECK_TRIANGLES = 2
SHADOW_FROM_PIXELS = 7
COARSER = [1.15**step for step in range(64)]
"""Each plan that is tried takes everything to be this many times smaller than it is."""


@dataclass(frozen=True)
class Plan:
    levels: Integers
    """By look: a level of its model, or `AS_SPECK`."""
    shadow_levels: Integers
    """By look: a level, or `NO_SHADOW`."""


def plan(
    looks: Looks, counts: Integers, pixels_per_tile: float, quality: Quality, *, triangles: int, draw_calls: int
) -> Plan:
    """The finest plan that fits, where `counts` is by crowd and look."""
    totals, batches = counts.sum(axis=0), np.count_nonzero(counts, axis=0)
    sizes = looks.specks["size"] * pixels_per_tile
    costs = np.column_stack([looks.triangles, np.full(len(sizes), SPECK_TRIANGLES), np.zeros(len(sizes), int)])
    every = np.arange(len(sizes))

    def fits(coarser: float) -> bool:
        tried = _by_size(looks, sizes / coarser, quality)
        return bool(totals @ (costs[every, tried.levels] + costs[every, tried.shadow_levels]) <= triangles)

    step = 0 if fits(COARSER[0]) else bisect_left(COARSER, True, hi=len(COARSER) - 1, key=fits)
    chosen = _by_size(looks, sizes / COARSER[step], quality)
    _save_calls(chosen, batches, totals * sizes**2, draw_calls)
    return chosen


def _by_size(looks: Looks, sizes: NDArray[np.float64], quality: Quality) -> Plan:
    afforded = sizes**2 / quality.pixels_per_triangle
    levels = (looks.triangles[:, :-1] > afforded[:, None]).sum(axis=1)
    # The plainest level of a building is a mere block, whose shadow would not fit it.
    plainer = np.maximum(levels, np.minimum(levels + 1, np.where(looks.is_animated, 2, 1)))
    shadow_levels = levels if quality.is_fine else plainer
    return Plan(
        np.where(sizes < quality.speck_under_pixels, AS_SPECK, levels),
        np.where(sizes < SHADOW_FROM_PIXELS, NO_SHADOW, shadow_levels),
    )


def _save_calls(chosen: Plan, batches: Integers, areas: NDArray[np.float64], draw_calls: int) -> None:
    """The looks that cover least of the picture lose their shadows, and if that is not enough become specks."""
    if batches @ (chosen.levels != AS_SPECK) + batches @ (chosen.shadow_levels != NO_SHADOW) <= draw_calls:
        return
    largest_first = np.argsort(-areas, kind="stable")
    for levels, omitted in ((chosen.levels, AS_SPECK), (chosen.shadow_levels, NO_SHADOW)):
        calls = (batches * (levels != omitted))[largest_first]
        levels[largest_first[calls.cumsum() > draw_calls]] = omitted
        chosen.shadow_levels[chosen.levels == AS_SPECK] = NO_SHADOW
        draw_calls -= int(batches @ (levels != omitted))
