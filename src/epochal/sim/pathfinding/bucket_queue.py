"""The priority queue for building flow fields: a bucket queue, as in Dial's algorithm.

The search may cross the whole map, so the queue is designed to touch little memory. It is a ring of buckets, one for
each band of cost. Tiles within a band come out in any order. No tile may be added that costs a whole ring more than the
last one taken. Each bucket is a linked list in `BucketQueue.links`.
"""

from epochal.sim.kernel.constants import QUEUE_BUCKETS, STRIDE
from epochal.sim.kernel.world import World
from epochal.sim.pathfinding.heap import TILE_BITS

BAND_BITS = 3
UNSETTLED = 1 << 30
"""Added to the cost of a tile while it is in the queue, so that any settled tile is cheaper."""
UNTOUCHED = 2 * UNSETTLED - 1


def clear_queue(world: World) -> None:
    queue = world.bucket_queue
    queue.band = queue.count = queue.links_used = queue.free_link = 0
    for bucket in range(QUEUE_BUCKETS):
        queue.buckets[bucket] = 0
    for tile in range((world.counters.height_tiles + 2) * STRIDE):
        queue.costs[tile] = UNTOUCHED


def push_tile(world: World, cost: int, tile: int) -> None:
    """Add the tile to the queue, unless it is settled or is already queued at the same or a lower cost."""
    queue = world.bucket_queue
    if UNSETTLED + cost >= queue.costs[tile]:
        return
    queue.costs[tile] = UNSETTLED + cost
    link = queue.free_link
    if link == 0:
        queue.links_used += 1
        link = queue.links_used
    else:
        queue.free_link = queue.links[link]
    bucket = max(cost >> BAND_BITS, queue.band) & (QUEUE_BUCKETS - 1)
    queue.links[link] = (queue.buckets[bucket] << TILE_BITS) | tile
    queue.buckets[bucket] = link
    queue.count += 1


def pop_tile(world: World) -> int:
    """Take the next tile from the queue and mark it as settled. Returns 0 when the queue is empty."""
    queue = world.bucket_queue
    while queue.count > 0:
        bucket = queue.band & (QUEUE_BUCKETS - 1)
        link = queue.buckets[bucket]
        if link == 0:
            queue.band += 1
            continue
        tile = queue.links[link] & ((1 << TILE_BITS) - 1)
        queue.buckets[bucket] = queue.links[link] >> TILE_BITS
        queue.links[link] = queue.free_link
        queue.free_link = link
        queue.count -= 1
        if queue.costs[tile] >= UNSETTLED:
            queue.costs[tile] -= UNSETTLED
            return tile
    return 0
