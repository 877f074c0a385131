"""Chooses where a building goes. Each has a lane of open ground all round it, so buildings can never block a path."""

import numpy as np
from scipy import ndimage

from epochal.ai.geometry import (
    GridWindow,
    Position,
    Records,
    adjacent_to,
    distances,
    mark_disc,
    marked_tiles,
    nearest,
    position_of,
    sample,
    values_at,
    window,
)
from epochal.ai.ground import SEA_GROUND, GroundKind, footprint, is_walkable
from epochal.ai.turn import TOWER_MARGIN_TILES, Turn
from epochal.sim.kernel.constants import TICKS_PER_S
from epochal.sim.kernel.enums import EntityRole
from epochal.sim.kernel.traits import are_in
from epochal.sim.maps.grids import Mask, dilated, label_components


def find_plot(turn: Turn, number: int, near: Position, tiles_max: int | None = None) -> Position | None:
    """The free plot nearest to a position, within `tiles_max` if that is given, and otherwise preferably inside the
    wall.
    """
    town = turn.ai.town
    if turn.catalogue.on_shore[number]:
        return _shore_plot(turn, number, near)
    tiles = tiles_max or town.search_tiles
    while not len(found := _plots(turn, number, near, tiles)):
        if tiles_max or tiles > max(turn.view.size):
            return None
        tiles *= 2
    prefers_inside = tiles_max is None or turn.catalogue.role[number] == EntityRole.TOWER
    costs = distances(found, near) + town.outside_wall_tiles * prefers_inside * ~values_at(turn.memory.inside, found)
    return position_of(found[costs.argmin()])


def farm_plots(turn: Turn, granaries: Records) -> list[Position]:
    """The free farm plots round these granaries."""
    side = turn.catalogue.side_tiles(turn.catalogue.building(EntityRole.FARM))
    (width, height), steps = turn.view.size, (-side, 0, side)
    plots = [(x + across, y + down) for x, y in map(position_of, granaries) for down in steps for across in steps]
    plots = [(x, y) for x, y in plots if side // 2 <= x <= width - side // 2 and side // 2 <= y <= height - side // 2]
    return [plot for plot in plots if (turn.memory.ground[footprint(plot, side)] == GroundKind.OPEN.value).all()]


def _plots(turn: Turn, number: int, near: Position, tiles: int) -> Records:
    catalogue, lane = turn.catalogue, turn.ai.town.lane_tiles
    is_granary = catalogue.role[number] == EntityRole.GRANARY
    # Farms can be walked over, so a granary's farms serve as its lane.
    side = _farmland_tiles(turn) if is_granary else catalogue.side_tiles(number)
    area = window(near, tiles + side + lane)
    ground = turn.memory.ground[area]
    lanes = is_walkable(ground) & turn.memory.reach[area] & ~_footprint_mask(area, ground, turn.notes.wall, 1)
    granaries = [position_of(each) for each in turn.of_role(turn.buildings, EntityRole.GRANARY)]
    free = lanes & (ground == GroundKind.OPEN.value) & ~_footprint_mask(area, ground, granaries, _farmland_tiles(turn))
    if catalogue.role[number] not in (EntityRole.TOWER, EntityRole.TOWN):
        free &= ~_footprint_mask(area, ground, [turn.home], 2 * turn.ai.town.plaza_tiles)
    if turn.has_cover:
        # A tower hits a building of which any tile is in its range.
        free &= ~turn.tower_cover[area]
    if turn.notes.has_met_builders and not catalogue.is_tower[number]:
        free &= ~_covered_by_builders(turn)[area]
    fits = _fits(free, side) if is_granary else _fits(free, side) & _fits(lanes, side + 2 * lane)
    found = marked_tiles(fits, area)
    return turn.safe(found.compress(distances(found, near) <= tiles))


def _covered_by_builders(turn: Turn) -> Mask:
    """The tiles that a tower would reach if it stood where an enemy's citizens were lately seen."""
    covered, citizens = np.zeros_like(turn.memory.reach), turn.of(turn.enemies, turn.catalogue.is_citizen)
    tiles = turn.catalogue.tower_range_tiles + TOWER_MARGIN_TILES
    for each in sample(citizens.compress(turn.tick - citizens["tick"] <= turn.ai.fighting.raid_s * TICKS_PER_S), 8):
        mark_disc(covered, position_of(each), tiles)
    return covered


def _shore_plot(turn: Turn, number: int, near: Position) -> Position | None:
    """The nearest plot on land beside the largest water that it knows."""
    ground, side = turn.memory.ground, turn.catalogue.side_tiles(number)
    waters = label_components(are_in(ground, SEA_GROUND))
    if not waters.any():
        return None
    beside_sea = adjacent_to(waters == np.bincount(waters.ravel())[1:].argmax() + 1)
    fits = _fits((ground == GroundKind.OPEN.value) & turn.memory.reach, side)
    is_clear = _fits(ground != GroundKind.BUILDING.value, side + 2 * turn.ai.town.lane_tiles)
    found = turn.safe(marked_tiles(fits & is_clear & ~_fits(~beside_sea, side)))
    return position_of(nearest(found, near)[0]) if len(found) else None


def _farmland_tiles(turn: Turn) -> int:
    catalogue = turn.catalogue
    return catalogue.side_tiles(catalogue.building(EntityRole.GRANARY)) + 2 * catalogue.side_tiles(
        catalogue.building(EntityRole.FARM)
    )


def _fits(mask: Mask, side: int) -> Mask:
    """Where a square of this side, placed as `footprint` places it, lies wholly on the mask."""
    return np.asarray(ndimage.minimum_filter(mask, side, mode="constant"))


def _footprint_mask(area: GridWindow, like: Records, positions: list[Position], side: int) -> Mask:
    mask = np.zeros(like.shape, bool)
    for x, y in positions:
        position = x - area[1].start, y - area[0].start
        if min(position) + side - side // 2 > 0:
            mask[footprint(position, side)] = True
    return mask


def safe_ground(turn: Turn, near: Position) -> Position:
    """The nearest tile that its citizens can reach, and that is well clear of enemy towers and soldiers."""
    area = window(near, 2 * turn.ai.fighting.town_tiles)
    is_clear = ~dilated(turn.tower_cover[area], turn.ai.fighting.crowd_tiles)
    tiles = turn.safe(marked_tiles(turn.memory.reach[area] & is_clear, area))
    return position_of(tiles[distances(tiles, near).argmin()]) if len(tiles) else near
