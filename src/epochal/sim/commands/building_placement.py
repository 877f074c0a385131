"""Where a building may be placed. Each function returns the top-left tiles of footprints, or raises `RejectedError`."""

import numpy as np

from epochal.sim.coordinates import footprint_corner
from epochal.sim.derived_state import finished_buildings
from epochal.sim.kernel.access import find_entity, stats_of
from epochal.sim.kernel.constants import HALF_TILE, TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import EntityRole
from epochal.sim.kernel.tiles import tile_of
from epochal.sim.rejection import RejectedError
from epochal.sim.state import GameState

Corner = tuple[int, int]
Position = tuple[int, int]


def open_plot(state: GameState, at: Position, side: int) -> Corner:
    corner = footprint_corner(*at, side, state.size)
    if not _is_free(state, corner, side):
        raise RejectedError("the ground there is blocked or taken")
    return corner


def wall_line(state: GameState, start: Position, end: Position, side: int) -> list[Corner]:
    """The footprints of a line of wall, without those that are occupied or blocked.

    On a diagonal the pieces touch only at their corners, which is enough because nothing passes between corners.
    """
    (column, row), (last_column, last_row) = (
        footprint_corner(*position, side, state.size) for position in (start, end)
    )
    across, down = (last_column - column) // side, (last_row - row) // side
    pieces = max(abs(across), abs(down), 1)
    line = [
        (
            column + (2 * across * piece + pieces) // (2 * pieces) * side,
            row + (2 * down * piece + pieces) // (2 * pieces) * side,
        )
        for piece in range(pieces + 1)
    ]
    if free := [corner for corner in dict.fromkeys(line) if _is_free(state, corner, side)]:
        return free
    raise RejectedError("the ground there is blocked or taken")


def farm_plot(state: GameState, player: int, at: Position, side: int) -> Corner:
    """The free farm plot nearest to a position, of the eight round each granary that the position is near."""
    owned = finished_buildings(state)
    granaries = owned[(state.stat("role", owned) == EntityRole.GRANARY) & (state.column("player", owned) == player)]
    plots: list[Corner] = []
    for granary in (find_entity(state.world, each) for each in granaries.tolist()):
        if max(abs(granary.x - at[0]), abs(granary.y - at[1])) <= granary.radius + side * TILE:
            column, row = (granary.x - granary.radius) // TILE, (granary.y - granary.radius) // TILE
            offsets = (-side, 0, 2 * granary.radius // TILE)
            plots += [(column + across, row + down) for down in offsets for across in offsets]
    if not plots:
        raise RejectedError("a farm goes on one of the eight plots round a finished Granary")
    if free := [plot for plot in plots if _is_free(state, plot, side)]:
        return free[int(((np.array(free) * TILE + side * HALF_TILE - at) ** 2).sum(axis=1).argmin())]
    raise RejectedError("the Granary has no free plot")


def gate_plot(state: GameState, player: int, at: Position) -> Entity:
    """The wall piece that the gate replaces."""
    column, row = at[0] // TILE, at[1] // TILE
    needed = state.rules.construction.gate_run_tiles
    run = range(-(needed // 2), needed - needed // 2)
    for across, down in ((1, 0), (0, 1)):
        if all(_is_own_wall(state, player, column + across * step, row + down * step) for step in run):
            return _occupant(state, column, row)
    raise RejectedError(
        f"a gate goes in the middle of {needed} finished pieces of the player's own wall in a straight run"
    )


def _occupant(state: GameState, column: int, row: int) -> Entity:
    is_on_map = 0 <= column < state.size[0] and 0 <= row < state.size[1]
    return find_entity(state.world, state.world.occupant[tile_of(column, row)] if is_on_map else 0)


def _is_own_wall(state: GameState, player: int, column: int, row: int) -> bool:
    piece = _occupant(state, column, row)
    return piece.player == player and piece.finished and stats_of(state.world, piece).role == EntityRole.WALL


def _is_free(state: GameState, corner: Corner, side: int) -> bool:
    (column, row), (width, height) = corner, state.size
    if not (0 <= column <= width - side and 0 <= row <= height - side):
        return False
    tiles = [tile_of(column + across, row + down) for across in range(side) for down in range(side)]
    return all(state.world.open_to[tile] & 1 and not state.world.occupant[tile] for tile in tiles)
