"""A volcano: it rises as an obstacle, throws rocks at random, and sinks again."""

import numpy as np

from epochal.data.abilities import Ability
from epochal.sim.coordinates import footprint_corner
from epochal.sim.derived_state import refresh_derived_state
from epochal.sim.kernel.access import random_below
from epochal.sim.kernel.constants import TICKS_PER_S, TILE
from epochal.sim.kernel.enums import TerrainKind
from epochal.sim.kernel.geometry import length
from epochal.sim.kernel.terrain import TERRAIN_OPEN_TO
from epochal.sim.kernel.tiles import clamp_to_map
from epochal.sim.python_state import ActiveAbility, Shell
from epochal.sim.rulebook import to_steps, to_ticks
from epochal.sim.spawning import move_aside
from epochal.sim.state import GameState

AIM_TRIES = 32


def update_volcano(state: GameState, active: ActiveAbility, *, throws: bool) -> list[Shell]:
    """Returns the rocks that land in this tick."""
    ability, tick = state.rules.abilities[active.name], state.counters.tick
    age, duration = tick - active.start_tick, to_ticks(ability.duration_s)
    if throws:
        _throw(state, active, ability)
    if age in (_rising_age(ability), duration):
        _update_terrain(state)
    landing = [shell for shell in active.shells if shell.lands_tick <= tick]
    if landing:
        active.shells = [shell for shell in active.shells if shell.lands_tick > tick]
    return landing


def _rising_age(ability: Ability) -> int:
    return max(to_ticks(ability.delay_s), 1)


def _throw(state: GameState, active: ActiveAbility, ability: Ability) -> None:
    world, tick = state.world, state.counters.tick
    least, most = to_steps(ability.min_radius_tiles), max(to_steps(ability.radius_tiles), 1)
    for attempt in range(AIM_TRIES):
        dx, dy = (random_below(world, -active.id, 2 * attempt + axis, 2 * most) - most for axis in (0, 1))
        if least <= length(dx, dy) <= most:
            x, y = clamp_to_map(world, active.x + dx, active.y + dy)
            flight_ticks = length(dx, dy) * TICKS_PER_S // max(to_steps(ability.speed_tiles_per_s), TILE // 100)
            active.shells.append(Shell(x=x, y=y, fired_tick=tick, lands_tick=tick + flight_ticks))
            return


def _update_terrain(state: GameState) -> None:
    """Block the bare land under the volcanoes that stand, and free the rest. Buildings and trees there stay."""
    world = state.world
    terrain = state.grid(world.terrain)
    is_covered = np.zeros(terrain.shape, bool)
    for active in state.python_state.active_abilities:
        ability, age = state.rules.abilities[active.name], state.counters.tick - active.start_tick
        if ability.kind == "volcano" and _rising_age(ability) <= age < to_ticks(ability.duration_s):
            side = min(ability.footprint_tiles, *state.size)
            column, row = footprint_corner(active.x, active.y, side, state.size)
            is_covered[row : row + side, column : column + side] = True
    is_bare = (terrain == TerrainKind.LAND) & (state.grid(world.occupant) == 0)
    for player in range(1, len(state.python_state.players)):
        is_bare &= state.grid(world.plans, player) == 0
    # Those who stand there need somewhere to go.
    rises = is_bare & is_covered & (is_bare & ~is_covered).any()
    for kind, tiles in (
        (TerrainKind.VOLCANO, rises),
        (TerrainKind.LAND, (terrain == TerrainKind.VOLCANO) & ~is_covered),
    ):
        terrain[tiles], state.grid(world.open_to)[tiles] = kind, TERRAIN_OPEN_TO[kind]
    world.fresh_layers = 0
    state.counters.map_version += 1
    refresh_derived_state(state)
    move_aside(world, 0)
