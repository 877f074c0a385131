"""Gives each member of a group that is sent to one point a destination of its own."""

import numpy as np

from epochal.sim.kernel.constants import RATIO_ONE, STRIDE, TILE
from epochal.sim.kernel.enums import Formation, MovementClass, Rank
from epochal.sim.kernel.records import Integers, as_array
from epochal.sim.kernel.tiles import centre_x, centre_y, is_open, tile_at
from epochal.sim.orders.formations import (
    assign_positions,
    crowd_positions,
    direction,
    formation_offsets,
    rotate,
    square_side,
)
from epochal.sim.pathfinding.flow_field import flood_fill
from epochal.sim.pathfinding.regions import find_open_tile
from epochal.sim.rulebook import to_ratio
from epochal.sim.state import GameState

RANKS = (Rank.MELEE, Rank.RANGED, Rank.SIEGE)
"""From front to back."""


def destinations(
    state: GameState,
    units: Integers,
    starts: Integers,
    goal: Integers,
    formation: Formation,
    facing: Integers | None = None,
) -> Integers:
    """A destination near `goal` for each of `units`, which belong to one player and set out from `starts`.

    With no `facing`, the group faces the way that it came.
    """
    if len(units) == 1:
        return goal[None]
    spacing = spacing_of(state, units, formation)
    towards = goal - starts.sum(axis=0) // len(units)
    if towards @ towards < TILE * TILE:
        towards = np.array([state.column("heading_x", units).sum(), state.column("heading_y", units).sum()])
    forward = direction(towards if facing is None else facing)
    mover = most_common(state.column("mover", units))
    if not is_open(state.world, tile_at(*goal.tolist()), mover):
        goal = nearest_open_position(state, mover, goal, region=0)
    ranks = state.stat("rank", units)
    by_rank = [members for rank in RANKS if len(members := np.flatnonzero(ranks == rank))]
    counts = list(map(len, by_rank))
    if formation == Formation.NONE:
        positions = crowd_round(state, mover, goal, len(units), spacing)
        positions, per_row = positions[np.argsort(-(positions @ forward), kind="stable")], square_side(len(units))
    else:
        offsets = formation_offsets(formation, counts, spacing, state.rules.formations.line_width_per_depth)
        per_row = max(int(np.unique(offsets[:, 1], return_counts=True)[1].max()), square_side(len(units)))
        positions = np.clip(goal + rotate(offsets, forward), TILE // 4, np.array(state.size) * TILE - TILE // 4)
    shared = np.empty_like(positions)
    for members, own in zip(by_rank, np.split(positions, np.cumsum(counts)[:-1]), strict=True):
        shared[members] = assign_positions(own, starts[members], forward, per_row)
    return shared


def most_common(values: Integers) -> int:
    return int(np.bincount(values).argmax())


def nearest_open_position(state: GameState, mover: int, goal: Integers, *, region: int) -> Integers:
    """The centre of the open tile nearest to `goal` in a region, or in any region if that is 0."""
    tile = find_open_tile(state.world, int(goal[0]), int(goal[1]), 0, mover, region)
    return np.array([centre_x(tile), centre_y(tile)]) if tile else goal


def spacing_of(state: GameState, units: Integers, formation: Formation) -> int:
    rules = state.rules.formations
    percent = {Formation.NONE: rules.crowd_spacing_percent, Formation.LOOSE: rules.loose_spacing_percent}.get(
        formation, rules.close_spacing_percent
    )
    if state.stat("movement", units[:1])[0] == MovementClass.SEA:
        percent = max(percent, rules.ship_spacing_percent)
    radii = state.column("radius", units)
    # One elephant should not spread a whole crowd out, but a formation must have room for it in any position.
    radius = int(radii.sum()) // len(radii) if formation == Formation.NONE else int(radii.max())
    return 2 * radius * to_ratio(percent) // RATIO_ONE


def crowd_round(state: GameState, mover: int, centre: Integers, count: int, spacing: int) -> Integers:
    """Positions round a centre, on the nearest ground connected to it, so that a crowd does not straddle a wall."""
    tiles_needed = count * spacing * spacing * 5 // (4 * TILE * TILE) + 9
    found = flood_fill(state.world, int(centre[0]), int(centre[1]), mover, min(tiles_needed, STRIDE * STRIDE))
    rows, columns = np.divmod(as_array(state.world.tile_scratch)[:found], STRIDE)
    ground = np.zeros((rows.max(), columns.max()), bool)
    ground[rows - 1, columns - 1] = True
    # Where there is too little room, some units share a position, and collision separates them.
    return np.resize(crowd_positions(ground, centre, count, spacing), (count, 2))
