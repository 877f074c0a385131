"""Decides which groups have a flow field, and when each field is rebuilt.

`pathfinding/__init__.py` has the overview.
"""

import numpy as np
from numpy.typing import NDArray

from epochal.sim.kernel.access import find_entity
from epochal.sim.kernel.constants import FLOW_FIELD_SLOTS, GRID_TILES, SLOTS, TICKS_PER_S
from epochal.sim.kernel.enums import Formation, Route
from epochal.sim.kernel.records import Integers, as_array
from epochal.sim.kernel.tiles import can_reach
from epochal.sim.kernel.traits import TRAVELLING_ROUTES, are_in
from epochal.sim.orders.assign import request_individual_paths
from epochal.sim.orders.destinations import destinations, nearest_open_position
from epochal.sim.orders.reachability import regions_at
from epochal.sim.pathfinding.budget import charge_long_search, end_pause, may_start_long_search
from epochal.sim.pathfinding.flow_field import begin_flow_field, continue_flow_field
from epochal.sim.pathfinding.paused_search import is_search_paused
from epochal.sim.state import GameState

MEMBERS_MIN = 6
"""The members of a smaller group each use A*, which is cheaper and gives straighter paths."""
CROWD_MIN = 100
"""A group of this size obstructs itself, so its field is rebuilt to steer round its traffic jams."""
REBUILD_TICKS = TICKS_PER_S
JAM_REBUILD_TICKS = 4 * TICKS_PER_S


def update_flow_fields(state: GameState) -> None:
    counters = state.counters
    if state.world.long_search.task.group:
        _continue_build(state)
    is_due = counters.tick % 2 == 0 if counters.field_wanted else counters.tick % TICKS_PER_S == 0
    if not is_due:
        return
    fields = as_array(state.world.fields)
    if not (counters.field_wanted or fields["group"].any()):
        return
    travellers = _travellers(state)
    groups, routes = state.column("goal_group", travellers), state.column("route", travellers)
    waiting = _nearest_first(state, travellers[routes == Route.NEEDS_FIELD])
    served = np.unique(groups[(routes == Route.NEEDS_FIELD) | (routes == Route.FIELD)]).tolist()
    fields["group"][~np.isin(fields["group"], served)] = 0
    oldest_first = fields["group"][np.argsort(fields["built_tick"], kind="stable")].tolist()
    counters.field_wanted = False
    for group in dict.fromkeys([*waiting, *filter(None, oldest_first)]):
        is_served = _update_group(state, group, travellers[groups == group], group in waiting)
        counters.field_wanted |= group in waiting and not is_served


def _travellers(state: GameState) -> Integers:
    used = state.used
    return state.ids_where((used["goal_group"] != 0) & are_in(used["route"], TRAVELLING_ROUTES))


def _slot_for(state: GameState, group: int) -> int:
    """The slot of the group's field, or else a free one, or else 0."""
    held = [field.group for field in state.world.fields]
    return next((each for wanted in (group, 0) for each in range(1, FLOW_FIELD_SLOTS) if held[each] == wanted), 0)


def _nearest_first(state: GameState, travellers: Integers) -> dict[int, None]:
    """The travellers' groups, nearest to its goal first.

    A short path needs only a small field, which should not wait for the large ones.
    """
    distances = abs(_goals(state, travellers) - state.positions(travellers)).sum(axis=1)
    return dict.fromkeys(state.column("goal_group", travellers[np.argsort(distances, kind="stable")]).tolist())


def _update_group(state: GameState, group: int, members: Integers, is_waiting: bool) -> bool:
    """Build or rebuild a group's field, or make its members use A*. Returns False if the group has to wait."""
    number = _slot_for(state, group)
    field = state.world.fields[number]
    if number == 0 or (field.group == 0 and len(members) < MEMBERS_MIN):
        state.batch["id"][: len(members)] = members
        request_individual_paths(state.world, len(members))
        return True
    player = find_entity(state.world, int(members[0])).player
    if is_search_paused(state.world) or not may_start_long_search(state.world, player):
        return False
    if field.group == group:
        age = state.counters.tick - field.built_tick
        is_stale = age >= REBUILD_TICKS and (is_waiting or field.map_version != state.counters.map_version)
        is_jammed = age >= JAM_REBUILD_TICKS and state.column("slowed", members).sum() >= CROWD_MIN // 4
        if not (is_stale or (is_jammed and len(members) >= CROWD_MIN)):
            return False
    _begin_build(state, group, members, player)
    return True


def _begin_build(state: GameState, group: int, members: Integers, player: int) -> None:
    world, task = state.world, state.world.long_search.task
    world.path_work = 0
    state.entities["route"][_redirect_stranded(state, members) % SLOTS] = Route.NEEDS_FIELD
    state.batch["id"][: len(members)] = members
    task.player, task.map_version = player, state.counters.map_version
    if begin_flow_field(world, len(members)):
        _hand_out(state, group, members)
    else:
        task.group = group
    charge_long_search(world, player)


def _continue_build(state: GameState) -> None:
    world, task = state.world, state.world.long_search.task
    world.path_work = 0
    if continue_flow_field(world):
        travellers = _travellers(state)
        _hand_out(state, task.group, travellers[state.column("goal_group", travellers) == task.group])
        end_pause(world)
    charge_long_search(world, task.player)


def _hand_out(state: GameState, group: int, members: Integers) -> None:
    """Copy the finished field to the group's slot, and set the members who wait for it going."""
    if not (len(members) and (number := _slot_for(state, group))):
        return
    world, map_version = state.world, state.world.long_search.task.map_version
    state.grid(world.flow_vectors, number).view(np.int16)[:] = state.grid(world.flow_vectors).view(np.int16)
    field = world.fields[number]
    field.group, field.built_tick, field.map_version = group, state.counters.tick, map_version
    followers = members[state.column("route", members) == Route.NEEDS_FIELD] % SLOTS
    state.entities["route"][followers] = Route.FIELD
    state.entities["field"][followers] = number
    state.entities["map_version"][followers] = map_version


def _redirect_stranded(state: GameState, members: Integers) -> Integers:
    """Send members whose goals are unreachable to the nearest reachable positions.

    Returns the members whose paths have a new end, including those whose goals have become reachable again.
    """
    mover = int(state.column("mover", members[:1])[0])
    here = regions_at(state, members)
    reaches_goal = _reaches_goal(state, members, here)
    was_cut_off = state.column("cut_off", members) != 0
    reopened = was_cut_off & reaches_goal
    _set_ends(state, members[reopened], _goals(state, members[reopened]), cut_off=False)
    is_stranded = ~reaches_goal & ~(was_cut_off & (regions_at(state, members, "end_x", "end_y") == here))
    # In the order of the members, because nothing may depend on the values of the labels.
    for region in dict.fromkeys(here[is_stranded].tolist()):
        stranded = members[is_stranded & (here == region)]
        nearest = nearest_open_position(
            state, mover, _goals(state, stranded).sum(axis=0) // len(stranded), region=region % GRID_TILES
        )
        _set_ends(
            state,
            stranded,
            destinations(state, stranded, state.positions(stranded), nearest, Formation.NONE),
            cut_off=True,
        )
    return np.asarray(members[reopened | is_stranded])


def _reaches_goal(state: GameState, members: Integers, here: Integers) -> NDArray[np.bool_]:
    world = state.world
    reaches: NDArray[np.bool_] = regions_at(state, members, "goal_x", "goal_y") == here
    squares = np.flatnonzero(state.column("goal_side_tiles", members))
    pairs = np.column_stack([here[squares], state.column("goal_id", members[squares])])
    _, firsts, same = np.unique(pairs, axis=0, return_index=True, return_inverse=True)
    units = [find_entity(world, member) for member in members[squares[firsts]].tolist()]
    reaches[squares] = np.array([can_reach(world, unit, find_entity(world, unit.goal_id)) for unit in units], bool)[
        same
    ]
    return reaches


def _goals(state: GameState, members: Integers) -> Integers:
    return np.column_stack([state.column("goal_x", members), state.column("goal_y", members)])


def _set_ends(state: GameState, members: Integers, ends: Integers, *, cut_off: bool) -> None:
    slots = members % SLOTS
    state.entities["end_x"][slots], state.entities["end_y"][slots] = ends.T
    state.entities["cut_off"][slots] = cut_off
