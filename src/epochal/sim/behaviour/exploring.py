"""The order to explore: a unit goes to one unexplored place after another, the near ones first."""

from epochal.sim.kernel.access import is_think_tick, random_below, stats_of
from epochal.sim.kernel.constants import MAP_TILES_MAX, TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import Route
from epochal.sim.kernel.fog import is_explored
from epochal.sim.kernel.orders import finish_order
from epochal.sim.kernel.tiles import centre_x, centre_y, region_of, tile_at
from epochal.sim.kernel.world import World

SAMPLES = 256
"""Places are drawn at random, so that a search costs little however large the map, and explorers spread out."""

GROWTH_PERCENT = 103
"""Each is drawn from a square this much wider than the last, up to the whole map."""


def keep_exploring(world: World, unit: Entity) -> bool:
    """See that the order's position is unexplored. Returns False, and ends the order, if none is found."""
    order = unit.order
    is_reached = unit.route == Route.ENDED or is_explored(world, unit.player, tile_at(order.x, order.y))
    if not (is_reached and is_think_tick(world, unit)):
        return True
    region = region_of(world, tile_at(unit.x, unit.y), unit.mover)
    reach = stats_of(world, unit).sight + TILE
    for sample in range(SAMPLES):
        x = _draw_near(world, unit, 2 * sample, unit.x, reach, world.counters.width_tiles * TILE)
        y = _draw_near(world, unit, 2 * sample + 1, unit.y, reach, world.counters.height_tiles * TILE)
        tile = tile_at(x, y)
        if not is_explored(world, unit.player, tile) and region_of(world, tile, unit.mover) == region:
            order.x = centre_x(tile)
            order.y = centre_y(tile)
            return True
        reach = min(reach * GROWTH_PERCENT // 100, MAP_TILES_MAX * TILE)
    finish_order(world, unit)
    return False


def _draw_near(world: World, unit: Entity, draw: int, centre: int, reach: int, end: int) -> int:
    least = max(centre - reach, 0)
    return least + random_below(world, unit.id, draw, min(centre + reach, end) - least)
