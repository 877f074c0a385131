"""Labels the map's connected regions, so that comparing two labels tells whether a goal is reachable."""

from epochal.sim.kernel.constants import GRID_TILES, STRIDE
from epochal.sim.kernel.runtime.compiler import system
from epochal.sim.kernel.tiles import is_open, nearest_open_tile, tile_of
from epochal.sim.kernel.world import World


@system
def label_regions(world: World, mover: int) -> None:
    """Label one mover's layer by union-find.

    Each run of open tiles in a row is a set, which is united with the runs above it.
    """
    layer = mover * GRID_TILES
    last_tile = tile_of(world.counters.width_tiles, world.counters.height_tiles - 1)
    for row in range(world.counters.height_tiles):
        run = 0
        joined = 0
        for tile in range(tile_of(0, row), tile_of(world.counters.width_tiles, row)):
            if not is_open(world, tile, mover):
                run = 0
            elif run == 0:
                run = world.tile_scratch[tile] = tile
                joined = 0
            world.regions[layer + tile] = run
            above = world.regions[layer + tile - STRIDE]
            if run != 0 and above != 0 and above != joined:
                joined = above
                world.tile_scratch[_root(world, run)] = _root(world, above)
    run = 0
    region = 0
    for tile in range(last_tile):
        if world.regions[layer + tile] != run:
            run = world.regions[layer + tile]
            region = _root(world, run) if run != 0 else 0
        world.regions[layer + tile] = region


@system
def find_open_tile(world: World, x: int, y: int, half: int, mover: int, region: int) -> int:
    return nearest_open_tile(world, x, y, half, mover, region)[0]


def _root(world: World, run: int) -> int:
    while world.tile_scratch[run] != run:
        world.tile_scratch[run] = world.tile_scratch[world.tile_scratch[run]]
        run = world.tile_scratch[run]
    return run
