"""Chooses each model's level of detail (LOD), so that a frame stays within its triangle and draw-call budgets.

All instances of a model share a level. Depth varies little across the view, so this costs few triangles, and a model
then changes level only with the zoom, never as it walks or as the view pans.
"""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from epochal.client.render.model_table import LEVELS, ModelTable
from epochal.client.render.quality import Quality

Integers = NDArray[np.int64]

TRIANGLES_MAX = 1_500_000
DRAW_CALLS_MAX = 200
AS_IMPOSTOR = LEVELS
NO_SHADOW = -1
IMPOSTOR_TRIANGLES = 2
SHADOW_FROM_PIXELS = 7
COARSER = [1.15**step for step in range(64)]
"""The scale factors that are tried. Each treats every model as this many times smaller than it is."""


@dataclass(frozen=True)
class LodPlan:
    """The level of detail of each model, in the main pass and in the shadow pass."""

    levels: Integers
    """By model id: a level, or `AS_IMPOSTOR`."""
    shadow_levels: Integers
    """By model id: a level, or `NO_SHADOW`."""


def choose_levels(
    model_table: ModelTable,
    counts: Integers,
    pixels_per_tile: float,
    quality: Quality,
    *,
    triangles: int,
    draw_calls: int,
) -> LodPlan:
    """Returns the most detailed plan within the budgets. `counts` is indexed by instance group and model id."""
    totals, batches = counts.sum(axis=0), np.count_nonzero(counts, axis=0)
    sizes = model_table.impostors["size"] * pixels_per_tile
    costs = np.column_stack([model_table.triangles, np.full(len(sizes), IMPOSTOR_TRIANGLES), np.zeros(len(sizes), int)])
    every = np.arange(len(sizes))

    def fits(coarser: float) -> bool:
        tried = _by_size(model_table, sizes / coarser, quality)
        return bool(totals @ (costs[every, tried.levels] + costs[every, tried.shadow_levels]) <= triangles)

    step = 0 if fits(COARSER[0]) else bisect_left(COARSER, True, hi=len(COARSER) - 1, key=fits)
    chosen = _by_size(model_table, sizes / COARSER[step], quality)
    _limit_draw_calls(chosen, batches, totals * sizes**2, draw_calls)
    return chosen


def _by_size(model_table: ModelTable, sizes: NDArray[np.float64], quality: Quality) -> LodPlan:
    afforded = sizes**2 / quality.pixels_per_triangle
    levels = (model_table.triangles[:, :-1] > afforded[:, None]).sum(axis=1)
    # The plainest level of a building is a mere block, whose shadow would not fit it.
    plainer = np.maximum(levels, np.minimum(levels + 1, np.where(model_table.is_animated, 2, 1)))
    shadow_levels = levels if quality.is_fine else plainer
    return LodPlan(
        np.where(sizes < quality.impostor_under_pixels, AS_IMPOSTOR, levels),
        np.where(sizes < SHADOW_FROM_PIXELS, NO_SHADOW, shadow_levels),
    )


def _limit_draw_calls(chosen: LodPlan, batches: Integers, areas: NDArray[np.float64], draw_calls: int) -> None:
    """The models that cover least of the picture lose their shadows, and if need be become impostors."""
    if batches @ (chosen.levels != AS_IMPOSTOR) + batches @ (chosen.shadow_levels != NO_SHADOW) <= draw_calls:
        return
    largest_first = np.argsort(-areas, kind="stable")
    for levels, omitted in ((chosen.levels, AS_IMPOSTOR), (chosen.shadow_levels, NO_SHADOW)):
        calls = (batches * (levels != omitted))[largest_first]
        levels[largest_first[calls.cumsum() > draw_calls]] = omitted
        chosen.shadow_levels[chosen.levels == AS_IMPOSTOR] = NO_SHADOW
        draw_calls -= int(batches @ (levels != omitted))
