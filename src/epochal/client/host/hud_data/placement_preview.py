"""Works out where a building would stand, for the preview that follows the pointer, and a granary's free plots."""

from contextlib import suppress
from itertools import product

import numpy as np

from epochal.client.host.hud_data.production_options import rejection_reason
from epochal.client.host.messages import Ids, PlacementPreview, Position, PreviewPlacement
from epochal.client.world.gates import GateShape
from epochal.data.objects import Building
from epochal.sim.commands.building_placement import Corner, Placement
from epochal.sim.commands.construction import buildable
from epochal.sim.coordinates import footprint_corner, point_in_steps
from epochal.sim.kernel.constants import TILE
from epochal.sim.kernel.enums import EntityRole
from epochal.sim.kernel.geometry import clamp
from epochal.sim.kernel.tiles import tile_at
from epochal.sim.rejection import RejectedError
from epochal.sim.state import GameState
from epochal.sim.visibility import Visibility

GRANARIES_MAX = 4


def preview_placement(state: GameState, player: int, preview_request: PreviewPlacement) -> PlacementPreview | None:
    if preview_request.type is None:
        return None
    kind = state.rules.buildings[preview_request.type]
    at, to = (point_in_steps(each, state.size) if each else None for each in (preview_request.at, preview_request.to))
    assert at
    corners, gate_links = [footprint_corner(*at, kind.footprint_tiles, state.size)], 0
    try:
        placement = Placement(state, player, kind, Visibility(state, player))
        corners = placement.corners(at, to)
        if kind.role == "farm" and len(granary := _granary_at(state, at)):
            corners = _free_plots(state, player, granary) or corners
        if kind.role == "gate":
            span = placement.gate_span(at)
            gate_links = GateShape(span.before, span.after, span.runs_down).links
        price = np.multiply(list(state.stats(player, preview_request.type).cost), len(corners))
        reason = rejection_reason(state, player, price.tolist(), buildable, preview_request.type)
    except RejectedError as rejection:
        reason = str(rejection)
    half_tiles = kind.footprint_tiles / 2
    return PlacementPreview([(column + half_tiles, row + half_tiles) for column, row in corners], reason, gate_links)


def free_farm_plots(state: GameState, player: int, granaries: Ids) -> tuple[Position, ...]:
    """Returns the centres of the free plots round the first few of a player's finished granaries."""
    corners = _free_plots(state, player, granaries[:GRANARIES_MAX]) if len(granaries) else []
    half_tiles = _farm(state).footprint_tiles / 2 if corners else 0
    return tuple((column + half_tiles, row + half_tiles) for column, row in corners)


def _granary_at(state: GameState, at: tuple[int, int]) -> Ids:
    occupant = state.living(np.array([state.world.occupant[tile_at(*at)]]))
    return np.asarray(occupant[state.stat("role", occupant) == EntityRole.GRANARY])


def _farm(state: GameState) -> Building:
    return next(each for each in state.rules.buildings.values() if each.role == "farm")


def _free_plots(state: GameState, player: int, granaries: Ids) -> list[Corner]:
    """Asks where a farm would go on each side. Plots of neighbouring granaries may overlap, and the first is kept."""
    farm, plots = _farm(state), list[Corner]()
    placement, side = Placement(state, player, farm, Visibility(state, player)), farm.footprint_tiles
    for (x, y), radius in zip(
        state.positions(granaries).tolist(), state.column("radius", granaries).tolist(), strict=True
    ):
        reach = radius + side * TILE // 2
        for down, across in product((-reach, 0, reach), repeat=2):
            with suppress(RejectedError):
                at = clamp(x + across, 0, state.size[0] * TILE - 1), clamp(y + down, 0, state.size[1] * TILE - 1)
                [(column, row)] = placement.corners(at, None)
                if all(max(abs(column - left), abs(row - top)) >= side for left, top in plots):
                    plots.append((column, row))
    return plots
