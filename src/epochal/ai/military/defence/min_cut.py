"""The cheapest set of tiles that separates two areas, by the max-flow min-cut theorem.

Each tile that may be cut is two nodes, joined by an edge with the tile's cost as its capacity. Each patch of ground
that may not be cut is one node. Neighbours are joined by edges too large to cut. Nothing passes between corners, so a
tile has four neighbours, and a wall may run diagonally.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, maximum_flow

from epochal.sim.kernel.records import Integers
from epochal.sim.maps.grids import Mask, label_components

SOURCE, SINK = 0, 1


def minimum_cut(passable: Mask, costs: Integers, sources: Mask, sinks: Mask) -> Mask | None:
    """The cheapest cut between the sources and the sinks, or None if none exists. A tile that costs 0 cannot be cut.

    Of equal cuts it is the one nearest the sources, which does not depend on the flow that the library finds.
    """
    cuttable = passable & (costs > 0) & ~sources & ~sinks
    labels = label_components(passable & ~cuttable)
    nodes = np.arange(labels.max() + 1) + SINK
    nodes[labels[sources & passable]] = SOURCE
    if (nodes[labels[sinks & passable]] == SOURCE).any():
        return None
    nodes[labels[sinks & passable]] = SINK
    rows, columns = np.nonzero(cuttable)
    entries = len(nodes) + SINK + np.arange(len(rows))
    exits, unlimited = entries + len(rows), int(costs[cuttable].sum()) + 1
    # With a border, so that every tile has four neighbours.
    entry_of = np.pad(np.where(labels, nodes[labels], -1), 1, constant_values=-1)
    entry_of[rows + 1, columns + 1] = entries
    links = _links(entry_of, rows + 1, columns + 1, entries, exits)
    ends = np.concatenate([links, np.column_stack([entries, exits])]).astype(np.int32)
    capacities = np.concatenate([np.full(len(links), unlimited), costs[cuttable]]).astype(np.int32)
    size = len(nodes) + SINK + 2 * len(rows)
    is_reached = _source_side(csr_array((capacities, (ends[:, 0], ends[:, 1])), shape=(size, size)))
    cut = np.zeros_like(passable)
    cut[rows, columns] = is_reached[entries] & ~is_reached[exits]
    return cut


def _links(entry_of: Integers, rows: Integers, columns: Integers, entries: Integers, exits: Integers) -> Integers:
    links = []
    for down, across in ((0, 1), (0, -1), (1, 0), (-1, 0)):
        neighbours = entry_of[rows + down, columns + across]
        is_patch = (neighbours >= 0) & (neighbours < entries.min(initial=np.iinfo(np.int64).max))
        links += [
            np.column_stack([exits, neighbours])[neighbours >= 0],
            np.column_stack([neighbours, entries])[is_patch],
        ]
    return np.concatenate(links)


def _source_side(graph: csr_array) -> Mask:
    residual = graph - maximum_flow(graph, SOURCE, SINK).flow
    residual.eliminate_zeros()
    is_reached = np.zeros(graph.shape[0], bool)
    is_reached[breadth_first_order(residual, SOURCE, return_predecessors=False)] = True
    return is_reached
