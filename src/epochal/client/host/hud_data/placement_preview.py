"""Works out where a building would stand, for the preview that follows the pointer."""

import numpy as np

from epochal.client.host.hud_data.production_options import rejection_reason
from epochal.client.host.messages import PlacementPreview, PreviewPlacement
from epochal.client.world.gates import GateShape
from epochal.sim.commands.building_placement import Placement
from epochal.sim.commands.construction import buildable
from epochal.sim.coordinates import footprint_corner, point_in_steps
from epochal.sim.rejection import RejectedError
from epochal.sim.state import GameState
from epochal.sim.visibility import Visibility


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
        if kind.role == "gate":
            span = placement.gate_span(at)
            gate_links = GateShape(span.before, span.after, span.runs_down).links
        price = np.multiply(list(state.stats(player, preview_request.type).cost), len(corners))
        reason = rejection_reason(state, player, price.tolist(), buildable, preview_request.type)
    except RejectedError as rejection:
        reason = str(rejection)
    half_tiles = kind.footprint_tiles / 2
    return PlacementPreview([(column + half_tiles, row + half_tiles) for column, row in corners], reason, gate_links)
