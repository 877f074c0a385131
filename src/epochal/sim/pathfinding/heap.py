"""The open set of A*: a binary min-heap of cost and tile, packed into one integer."""

from epochal.sim.kernel.world import SearchNode, World

TILE_BITS = 19
UNREACHED = 1 << 30


def begin_search(world: World) -> None:
    world.visit_stamp += 1
    world.heap_count = 0


def node_at(world: World, tile: int) -> SearchNode:
    """The tile's node in the current search. It is reset when first used, so a new search need not clear the grid."""
    node = world.search_nodes[tile]
    if node.stamp != world.visit_stamp:
        node.stamp = world.visit_stamp
        node.cost = UNREACHED
        node.parent = 0
        node.settled = False
    return node


def push(world: World, cost: int, tile: int) -> None:
    key = (cost << TILE_BITS) | tile
    index = world.heap_count
    world.heap_count += 1
    while index > 0 and world.heap[(index - 1) >> 1] > key:
        world.heap[index] = world.heap[(index - 1) >> 1]
        index = (index - 1) >> 1
    world.heap[index] = key


def settle_next(world: World) -> int:
    """Take the cheapest tile that is not yet settled, or 0 when there is none."""
    while world.heap_count > 0:
        tile = _pop(world) & ((1 << TILE_BITS) - 1)
        node = world.search_nodes[tile]
        if not node.settled:
            node.settled = True
            return tile
    return 0


def _pop(world: World) -> int:
    cheapest = world.heap[0]
    world.heap_count -= 1
    count = world.heap_count
    key = world.heap[count]
    index = 0
    while 2 * index + 1 < count:
        child = 2 * index + 1
        # The slot after the last child contains `key` itself, so looking at it is harmless.
        child += world.heap[child + 1] < world.heap[child]
        if world.heap[child] >= key:
            break
        world.heap[index] = world.heap[child]
        index = child
    world.heap[index] = key
    return cheapest
