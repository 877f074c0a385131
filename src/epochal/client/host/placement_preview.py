"""Where a building would stand, for its preview."""

import numpy as np

from epochal.client.host.messages import Plot, Survey
from epochal.client.host.production_options import reason_against
from epochal.client.host.scene_builder import Sights
from epochal.sim.commands.construction import buildable, corners_for
from epochal.sim.commands.schema import Build
from epochal.sim.coordinates import footprint_corner, point_in_steps
from epochal.sim.rejection import RejectedError
from epochal.sim.state import State


def plot_for(state: State, player: int, sights: Sights, survey: Survey) -> Plot | None:
    if survey.type is None:
        return None
    kind = state.rules.buildings[survey.type]
    command = Build(do="build", units=[], type=survey.type, at=[*survey.at], to=survey.to and [*survey.to])
    corners = [footprint_corner(*point_in_steps(survey.at, state.size), kind.footprint_tiles, state.size)]
    try:
        check_explored(sights, command)
        corners = corners_for(state, command, player, kind)
        price = np.multiply(list(state.stats(player, survey.type).cost), len(corners))
        reason = reason_against(state, player, price.tolist(), buildable, survey.type)
    except RejectedError as rejection:
        reason = str(rejection)
    half_tiles = kind.footprint_tiles / 2
    return Plot([(column + half_tiles, row + half_tiles) for column, row in corners], reason)


def check_explored(sights: Sights, command: Build) -> None:
    """Or else a preview would tell what lies in the dark."""
    if not all(map(sights.is_explored, filter(None, (command.at, command.to)))):
        raise RejectedError("the ground there is not explored")
