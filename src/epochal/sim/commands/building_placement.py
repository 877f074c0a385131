"""Where a building may be placed: the top-left tiles of its footprints. Each method may raise `RejectedError`."""

from typing import NamedTuple

import numpy as np

from epochal.data.objects import Building
from epochal.sim.coordinates import footprint_corner, squared_distances
from epochal.sim.derived_state import finished_buildings
from epochal.sim.economy.foundations import is_own_wall
from epochal.sim.ground_rules import WALKABLE, WET, terrain_for, touches
from epochal.sim.kernel.access import find_entity, has_bit
from epochal.sim.kernel.constants import GRID_TILES, HALF_TILE, OWNERS, TILE
from epochal.sim.kernel.enums import EntityRole
from epochal.sim.kernel.geometry import clamp
from epochal.sim.kernel.tiles import tile_of
from epochal.sim.kernel.traits import is_in
from epochal.sim.rejection import RejectedError
from epochal.sim.state import GameState
from epochal.sim.visibility import Visibility

Corner = tuple[int, int]
Position = tuple[int, int]
TAKEN = "the ground there is blocked or taken"


class GateSpan(NamedTuple):
    """The pieces of wall that a gate replaces."""

    middle: Corner
    before: int
    after: int
    runs_down: bool


class Placement:
    """The placing of one type of building by one player.

    With a `visibility`, the ground must be explored, and a building that the player does not know of is no obstacle.
    The builder finds that out when it arrives.
    """

    def __init__(self, state: GameState, player: int, kind: Building, visibility: Visibility | None) -> None:
        self._state, self._player, self._kind, self._visibility = state, player, kind, visibility
        self._side = kind.footprint_tiles
        self._terrain = state.grid(state.world.terrain)
        self._planners = [each for each in range(OWNERS) if has_bit(state.world.players[player].sees_with, each)]

    def corners(self, at: Position, to: Position | None) -> list[Corner]:
        for x, y in filter(None, (at, to)):
            if not self._is_explored((x // TILE, y // TILE)):
                raise RejectedError("the ground there is not explored")
        if self._kind.role == "wall":
            return self._wall_line(at, to or at)
        if to:
            raise RejectedError("only a wall is built in a line; leave `to` out")
        if self._kind.role == "farm":
            return [self._farm_plot(at)]
        if self._kind.role == "gate":
            return [self.gate_span(at).middle]
        corner = footprint_corner(*at, self._side, self._state.size)
        if not self._is_free(corner):
            raise RejectedError(TAKEN)
        if self._kind.on_shore and not all(
            touches(self._terrain, corner, self._side, each) for each in (WET, WALKABLE)
        ):
            raise RejectedError("it goes on a shore, where it touches both land and water")
        return [corner]

    def gate_span(self, at: Position) -> GateSpan:
        """The longest straight run through the piece at a position, up to a gate's length and centred if possible."""
        column, row = at[0] // TILE, at[1] // TILE
        if self._side != 1 or not self._is_own_wall(column, row):
            raise RejectedError("a gate goes on a finished piece of the player's own wall, one tile wide")
        most, spans = self._state.rules.construction.gate_run_tiles, []
        for across, down in ((1, 0), (0, 1)):
            back, on = (self._run_length(column, row, across * way, down * way, most - 1) for way in (-1, 1))
            length = min(back + on + 1, most)
            before = length // 2
            shift = clamp(0, before - back, on - (length - 1 - before))
            spans.append(
                GateSpan((column + across * shift, row + down * shift), before, length - 1 - before, bool(down))
            )
        return max(spans, key=lambda each: each.before + each.after)

    def _run_length(self, column: int, row: int, across: int, down: int, most: int) -> int:
        steps = range(1, most + 1)
        return next(
            (step - 1 for step in steps if not self._is_own_wall(column + across * step, row + down * step)), most
        )

    def _wall_line(self, start: Position, end: Position) -> list[Corner]:
        """The footprints of a line of wall, without those that are occupied or blocked.

        On a diagonal the pieces touch only at their corners, which is enough because nothing passes between corners.
        """
        side = self._side
        (column, row), (last_column, last_row) = (
            footprint_corner(*position, side, self._state.size) for position in (start, end)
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
        if free := [corner for corner in dict.fromkeys(line) if self._is_free(corner) and self._is_explored(corner)]:
            return free
        raise RejectedError(TAKEN)

    def _farm_plot(self, at: Position) -> Corner:
        """The free farm plot nearest to a position, of the eight round each granary that the position is near."""
        state, side = self._state, self._side
        owned = finished_buildings(state)
        is_granary = (state.stat("role", owned) == EntityRole.GRANARY) & (state.column("player", owned) == self._player)
        plots: list[Corner] = []
        for granary in (find_entity(state.world, each) for each in owned[is_granary].tolist()):
            if max(abs(granary.x - at[0]), abs(granary.y - at[1])) <= granary.radius + side * TILE:
                column, row = (granary.x - granary.radius) // TILE, (granary.y - granary.radius) // TILE
                offsets = (-side, 0, 2 * granary.radius // TILE)
                plots += [(column + across, row + down) for down in offsets for across in offsets]
        if not plots:
            raise RejectedError("a farm goes on one of the eight plots round a finished Granary")
        if free := [plot for plot in plots if self._is_free(plot)]:
            return free[int(squared_distances(np.array(free) * TILE + side * HALF_TILE, at).argmin())]
        raise RejectedError("the Granary has no free plot")

    def _is_explored(self, corner: Corner) -> bool:
        return not self._visibility or bool(self._visibility.has_explored(*np.array([corner]).T)[0])

    def _is_planned(self, tile: int) -> bool:
        return any(self._state.world.plans[each * GRID_TILES + tile] for each in self._planners)

    def _is_own_wall(self, column: int, row: int) -> bool:
        state, tile = self._state, tile_of(column, row)
        if not (0 <= column < state.size[0] and 0 <= row < state.size[1]) or self._is_planned(tile):
            return False
        piece = find_entity(state.world, state.world.occupant[tile])
        return is_own_wall(state, self._player, piece) and piece.radius == HALF_TILE

    def _is_free(self, corner: Corner) -> bool:
        world, side = self._state.world, self._side
        (column, row), (width, height) = corner, self._state.size
        if not (0 <= column <= width - side and 0 <= row <= height - side):
            return False
        tiles = [tile_of(column + across, row + down) for across in range(side) for down in range(side)]
        if not all(
            is_in(world.terrain[tile], terrain_for(self._kind)) and not self._is_planned(tile) for tile in tiles
        ):
            return False
        occupants = np.array([world.occupant[tile] for tile in tiles if world.occupant[tile]], np.int64)
        return not len(occupants) or bool(self._visibility and not self._visibility.knows(occupants).any())
