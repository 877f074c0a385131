"""Walking distances from one tile to all that are near it, by Dijkstra's algorithm."""

from epochal.sim.kernel.constants import TILE
from epochal.sim.kernel.world import World
from epochal.sim.pathfinding.astar import STRAIGHT_COST, expand
from epochal.sim.pathfinding.heap import UNREACHED, begin_search, settle_next

EVERYWHERE = 1 << 40
"""Half the side of a goal so large that A* has no heuristic."""


def start_walk(world: World, tile: int) -> None:
    begin_search(world.search, tile)


def walk_on(world: World, mover: int) -> int:
    """Returns the nearest tile that the walk has not yet reached, or 0."""
    tile = settle_next(world.search)
    if tile != 0:
        world.path_work += 1
        expand(world, world.search, tile, mover, 0, 0, EVERYWHERE)
    return tile


def distance_walked(world: World, tile: int) -> int:
    """In steps, or `UNREACHED` if the walk has not come to the tile."""
    node = world.search.nodes[tile]
    return node.cost * TILE // STRAIGHT_COST if node.stamp == world.search.stamp and node.settled else UNREACHED
