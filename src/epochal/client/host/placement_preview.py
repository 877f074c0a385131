"""Works out where a building would stand, for the preview that follows the pointer."""

import numpy as np

from epochal.client.host.messages import PlacementPreview, PreviewPlacement
from epochal.client.host.production_options import rejection_reason
from epochal.client.host.scene_builder import SceneBuilder
from epochal.sim.commands.construction import buildable, corners_for
from epochal.sim.commands.schema import BuildCommand
from epochal.sim.coordinates import footprint_corner, point_in_steps
from epochal.sim.rejection import RejectedError
from epochal.sim.state import GameState


def preview_placement(
    state: GameState, player: int, scene_builder: SceneBuilder, preview_request: PreviewPlacement
) -> PlacementPreview | None:
    if preview_request.type is None:
        return None
    kind = state.rules.buildings[preview_request.type]
    command = BuildCommand(
        do="build",
        units=[],
        type=preview_request.type,
        at=[*preview_request.at],
        to=preview_request.to and [*preview_request.to],
    )
    corners = [footprint_corner(*point_in_steps(preview_request.at, state.size), kind.footprint_tiles, state.size)]
    try:
        check_explored(scene_builder, command)
        corners = corners_for(state, command, player, kind)
        price = np.multiply(list(state.stats(player, preview_request.type).cost), len(corners))
        reason = rejection_reason(state, player, price.tolist(), buildable, preview_request.type)
    except RejectedError as rejection:
        reason = str(rejection)
    half_tiles = kind.footprint_tiles / 2
    return PlacementPreview([(column + half_tiles, row + half_tiles) for column, row in corners], reason)


def check_explored(scene_builder: SceneBuilder, command: BuildCommand) -> None:
    """Rejects building on unexplored ground, where a preview would reveal what is there."""
    if not all(map(scene_builder.is_explored, filter(None, (command.at, command.to)))):
        raise RejectedError("the ground there is not explored")
