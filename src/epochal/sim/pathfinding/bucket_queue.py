"""A wave that spreads over the tiles at nearly even speed. It crosses whole maps, so it touches little memory.

Its front is a ring of buckets, one for each band of cost. Tiles within a band come out in any order, and none may be
added that costs a whole ring more than the last one taken. Each bucket is a chain of links in `World.heap`.
"""

from epochal.sim.kernel.constants import STRIDE, WAVE_BUCKETS
from epochal.sim.kernel.world import World
from epochal.sim.pathfinding.heap import TILE_BITS

BAND_BITS = 3
UNSETTLED = 1 << 30
"""Added to the cost of a tile on the front, so that any settled tile is cheaper."""
UNTOUCHED = 2 * UNSETTLED - 1


def begin_wave(world: World) -> None:
    wave = world.wave
    wave.band = wave.count = wave.links_used = wave.free_link = 0
    for bucket in range(WAVE_BUCKETS):
        wave.buckets[bucket] = 0
    for tile in range((world.counters.height_tiles + 2) * STRIDE):
        wave.costs[tile] = UNTOUCHED
        wave.crowds[tile] = 0


def offer_to_wave(world: World, cost: int, tile: int) -> None:
    """Put the tile on the front, unless it is settled or is there already at no more cost."""
    wave = world.wave
    if UNSETTLED + cost >= wave.costs[tile]:
        return
    wave.costs[tile] = UNSETTLED + cost
    link = wave.free_link
    if link == 0:
        wave.links_used += 1
        link = wave.links_used
    else:
        wave.free_link = world.heap[link]
    bucket = max(cost >> BAND_BITS, wave.band) & (WAVE_BUCKETS - 1)
    world.heap[link] = (wave.buckets[bucket] << TILE_BITS) | tile
    wave.buckets[bucket] = link
    wave.count += 1


def advance_wave(world: World) -> int:
    """Settle the next tile, or return 0 when there is none."""
    wave = world.wave
    while wave.count > 0:
        bucket = wave.band & (WAVE_BUCKETS - 1)
        link = wave.buckets[bucket]
        if link == 0:
            wave.band += 1
            continue
        tile = world.heap[link] & ((1 << TILE_BITS) - 1)
        wave.buckets[bucket] = world.heap[link] >> TILE_BITS
        world.heap[link] = wave.free_link
        wave.free_link = link
        wave.count -= 1
        if wave.costs[tile] >= UNSETTLED:
            wave.costs[tile] -= UNSETTLED
            return tile
    return 0
