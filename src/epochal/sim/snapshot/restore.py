"""Rebuilds a state from saved arrays."""

from collections.abc import Callable, Mapping

import numpy as np

from epochal.data.schema import GameRules
from epochal.sim.derived_state import refresh_derived_state, set_terrain
from epochal.sim.kernel.constants import SLOTS
from epochal.sim.kernel.fog import EXPLORED
from epochal.sim.kernel.records import as_array
from epochal.sim.pathfinding.flow_field import restore_flow_field
from epochal.sim.pathfinding.planner import repeat_path_search
from epochal.sim.python_state import PythonState
from epochal.sim.snapshot.arrays import arrays_of, copy_fields, search_task_of
from epochal.sim.snapshot.checks import check_counters, check_names, check_state
from epochal.sim.spawning import register_all
from epochal.sim.state import Columns, GameState


def restore(
    rules: GameRules, python_state: PythonState, saved: Mapping[str, Columns], prepare: Callable[[], None]
) -> GameState:
    """Raises `ValueError` for a state that the simulation could not have made. Otherwise calls `prepare`."""
    check_names(python_state, rules)
    state = GameState(rules, python_state)
    copy_fields(arrays_of(state)["counters"], saved["counters"])
    if "search" in saved:
        copy_fields(search_task_of(state), saved["search"])
    check_counters(state)
    copy_fields(arrays_of(state)["fields"], saved["fields"])
    for name, array in arrays_of(state).items():
        copy_fields(array, saved[name])
    for player in range(len(python_state.players)):
        state.update_effects(player)
    check_state(state)
    prepare()
    _rebuild(state)
    return state


def _rebuild(state: GameState) -> None:
    """Work out all that can be derived, and trust no saved copy of it."""
    world, counters = state.world, state.counters
    set_terrain(state, state.grid(world.terrain).astype(np.int64))
    for player in range(1, len(state.python_state.players)):
        state.grid(world.sight, player)[:] &= EXPLORED
    for field in ("units", "population", "holdings"):
        as_array(world.players)[field] = 0
    map_version, counters.wall_count = counters.map_version, 0
    register_all(world)
    counters.map_version = map_version
    shots, column = as_array(world.shots)[: counters.shot_count], state.used_column
    _sum_into(state, "workers", column("claim"), np.ones_like(column("claim")))
    _sum_into(state, "places_used", column("carrier"), column("places"))
    _sum_into(state, "incoming", shots["target"], shots["expected"])
    refresh_derived_state(state)
    if world.long_search.task.group:
        restore_flow_field(world)
    elif world.long_search.task.unit:
        repeat_path_search(world)


def _sum_into(state: GameState, field: str, ids: Columns, amounts: Columns) -> None:
    exists = (state.column("id", ids) == ids) & (ids != 0)
    totals = state.used_column(field)
    totals[:] = 0
    np.add.at(totals, ids[exists] % SLOTS, amounts[exists])
