"""The open set of A*: a binary min-heap of cost and tile, packed into one integer."""

from epochal.sim.kernel.world import Search, SearchNode

TILE_BITS = 19
UNREACHED = 1 << 30


def begin_search(search: Search, start: int) -> None:
    search.stamp += 1
    search.heap_count = 0
    node_at(search, start).cost = 0
    push(search, 0, start)


def node_at(search: Search, tile: int) -> SearchNode:
    """The tile's node in the current search. It is reset when first used, so a new search need not clear the grid."""
    node = search.nodes[tile]
    if node.stamp != search.stamp:
        node.stamp = search.stamp
        node.cost = UNREACHED
        node.parent = 0
        node.settled = False
    return node


def push(search: Search, cost: int, tile: int) -> None:
    key = (cost << TILE_BITS) | tile
    index = search.heap_count
    search.heap_count += 1
    while index > 0 and search.heap[(index - 1) >> 1] > key:
        search.heap[index] = search.heap[(index - 1) >> 1]
        index = (index - 1) >> 1
    search.heap[index] = key


def settle_next(search: Search) -> int:
    """Take the cheapest tile that is not yet settled, or 0 when there is none."""
    while search.heap_count > 0:
        tile = _pop(search) & ((1 << TILE_BITS) - 1)
        node = search.nodes[tile]
        if not node.settled:
            node.settled = True
            return tile
    return 0


def _pop(search: Search) -> int:
    cheapest = search.heap[0]
    search.heap_count -= 1
    count = search.heap_count
    key = search.heap[count]
    index = 0
    while 2 * index + 1 < count:
        child = 2 * index + 1
        # The slot after the last child contains `key` itself, so looking at it is harmless.
        child += search.heap[child + 1] < search.heap[child]
        if search.heap[child] >= key:
            break
        search.heap[index] = search.heap[child]
        index = child
    search.heap[index] = key
    return cheapest
