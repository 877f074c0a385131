"""Walking distances over a whole map, by the simulation's rule: eight directions, and no corner is cut."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from epochal.sim.kernel.records import Integers
from epochal.sim.maps.grids import DIAGONAL_TENTHS, TENTHS, Cell, Mask

UNREACHED = 2**30


def walking_distances(is_open: Mask, origins: Sequence[Sequence[Cell]]) -> tuple[Integers, Integers]:
    """For each tile, the walking distance in tenths to the nearest of several origins, and that origin's index.

    The first origin wins a tie. One run of Dijkstra's algorithm finds both: every step costs a multiple of the number
    of origins, and each origin starts from its index, which is then the remainder. SciPy's floats represent these whole
    numbers exactly.
    """
    count, root = len(origins), is_open.size
    tiles = np.arange(root).reshape(is_open.shape)
    links = [(first, second, tenths * count) for first, second, tenths in _steps(is_open, tiles)]
    # SciPy takes an edge of cost 0 as no edge, so every edge from the root has an extra cost.
    head_start = 2 * DIAGONAL_TENTHS * count
    for index, cells in enumerate(origins):
        links.append((np.full(len(cells), root), np.array([tiles[cell] for cell in cells]), head_start + index))
    firsts, seconds, costs = zip(*links, strict=True)
    weights = np.repeat(costs, [len(each) for each in firsts])
    ends = np.concatenate(firsts).astype(np.int32), np.concatenate(seconds).astype(np.int32)
    found = dijkstra(csr_array((weights, ends), shape=(root + 1, root + 1)), directed=False, indices=root)[:root]
    totals = np.minimum(found - head_start, UNREACHED * count).astype(np.int64).reshape(is_open.shape)
    return totals // count, totals % count


def _steps(is_open: Mask, tiles: Integers) -> list[tuple[Integers, Integers, int]]:
    across = is_open[:, :-1] & is_open[:, 1:]
    down = is_open[:-1] & is_open[1:]
    square = across[:-1] & across[1:]
    return [
        (tiles[:, :-1][across], tiles[:, 1:][across], TENTHS),
        (tiles[:-1][down], tiles[1:][down], TENTHS),
        (tiles[:-1, :-1][square], tiles[1:, 1:][square], DIAGONAL_TENTHS),
        (tiles[:-1, 1:][square], tiles[1:, :-1][square], DIAGONAL_TENTHS),
    ]
