"""The frontier of a search over tiles: a binary heap of cost and tile, packed into one integer."""

from epochal.sim.kernel.world import Visit, World

TILE_BITS = 19
UNREACHED = 1 << 30


def begin_search(world: World) -> None:
    world.visit_stamp += 1
    world.heap_count = 0


def visit(world: World, tile: int) -> Visit:
    """The present search's notes on the tile."""
    notes = world.visits[tile]
    if notes.stamp != world.visit_stamp:
        notes.stamp = world.visit_stamp
        notes.cost = UNREACHED
        notes.parent = 0
        notes.settled = False
    return notes


def push(world: World, cost: int, tile: int) -> None:
    key = (cost << TILE_BITS) | tile
    place = world.heap_count
    world.heap_count += 1
    while place > 0 and world.heap[(place - 1) >> 1] > key:
        world.heap[place] = world.heap[(place - 1) >> 1]
        place = (place - 1) >> 1
    world.heap[place] = key


def settle_next(world: World) -> int:
    """Take the cheapest tile that is not yet settled, or 0 when there is none."""
    while world.heap_count > 0:
        tile = _pop(world) & ((1 << TILE_BITS) - 1)
        notes = world.visits[tile]
        if not notes.settled:
            notes.settled = True
            return tile
    return 0


def _pop(world: World) -> int:
    cheapest = world.heap[0]
    world.heap_count -= 1
    count = world.heap_count
    key = world.heap[count]
    place = 0
    while 2 * place + 1 < count:
        child = 2 * place + 1
        # The slot after the last child holds `key` itself, so looking at it is harmless.
        child += world.heap[child + 1] < world.heap[child]
        if world.heap[child] >= key:
            break
        world.heap[place] = world.heap[child]
        place = child
    world.heap[place] = key
    return cheapest
