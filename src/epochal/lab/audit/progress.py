"""No unit stays in a state that makes no progress, and all work comes to an end.

Progress is any effect on the world, such as a blow or a grain of wood, or else a situation that the unit has not been in
since its last effect. There are only so many situations, so one that stands still, paces or goes round in circles runs
out of them, however long its round.
"""

from collections.abc import Hashable, Iterator

import numpy as np
from numpy.typing import NDArray

from epochal.lab.audit.naming import describe
from epochal.sim.availability import has_room_for, latest_type
from epochal.sim.books import Workshop
from epochal.sim.kernel.access import find
from epochal.sim.kernel.codes import Kind, Route, Task
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.geometry import gap_between
from epochal.sim.kernel.scales import HALF_TILE, SECOND_US, TICKS_PER_S, TILE
from epochal.sim.state import State

STALL_S = 30
AT_WORK_GAP = 2 * TILE


class Watchdog:
    def __init__(self, state: State) -> None:
        self._state = state
        self._histories: dict[int, _History] = {}

    def start_afresh(self) -> None:
        """A command may well send a unit back to where it has been."""
        self._histories.clear()

    def check(self) -> Iterator[str]:
        state = self._state
        active = state.ids_where(_is_active(state)).tolist()
        self._histories = {each: self._histories.get(each) or _History() for each in active}
        for unit in (find(state.world, each) for each in active):
            if self._histories[unit.id].stalled_ticks(state, unit) >= STALL_S * TICKS_PER_S:
                doing = f"order {Task(unit.order.task).name.lower()}, route {Route(unit.route).name.lower()}"
                yield f"{describe(state, unit.id)} has made no progress for {STALL_S} s ({doing})"
        for building, workshop in state.books.workshops.items():
            if _is_running(state, workshop) and state.now_us - workshop.due_us > SECOND_US:
                yield f"{describe(state, building)} has not delivered its {workshop.items[0].name}, which is due"


def count_busy(state: State) -> int:
    """The units and buildings whose work has yet to end. A patrol never does, and nor need a fight with one."""
    units = (find(state.world, each) for each in state.ids_where(_is_active(state)).tolist())
    working = sum(not _may_go_on(state, unit) for unit in units)
    return working + sum(_is_running(state, workshop) for workshop in state.books.workshops.values())


class _History:
    def __init__(self) -> None:
        self._effect: Hashable = None
        self._situations: set[Hashable] = set()
        self._progress_tick = 0

    def stalled_ticks(self, state: State, unit: Entity) -> int:
        effect, order = _effect(state, unit), unit.order
        if effect != self._effect or unit.cooldown_us > 0:
            self._effect = effect
            self._situations.clear()
        situation = (unit.x // HALF_TILE, unit.y // HALF_TILE, order.task, order.target, unit.queued_count, unit.foe)
        if situation not in self._situations or _is_excused(state, unit):
            self._situations.add(situation)
            self._progress_tick = state.counters.tick
        return state.counters.tick - self._progress_tick


def _effect(state: State, unit: Entity) -> Hashable:
    """What changes while a citizen works, or waits at a site that others work."""
    if unit.order.task < Task.GATHER:
        return None
    target = find(state.world, unit.order.target)
    is_there = target.id != 0 and gap_between(unit, target) <= state.world.constants.work_reach + AT_WORK_GAP
    return unit.load, unit.gather_progress, is_there and (target.amount, target.built_us)


def _is_excused(state: State, unit: Entity) -> bool:
    """A patrol is meant to go over old ground, and so is whoever chases one."""
    is_walking_a_beat = unit.order.task == Task.PATROL and (unit.foe == 0 or unit.route == Route.STILL)
    return (is_walking_a_beat and unit.queued_count == 0) or find(state.world, unit.foe).order.task == Task.PATROL


def _is_active(state: State) -> NDArray[np.bool_]:
    """An animal's stroll is no work."""
    used = state.used
    is_walking = (used["kind"] == Kind.UNIT) & (used["route"] != Route.STILL)
    return np.asarray((used["order"]["task"] != Task.IDLE) | (used["foe"] != 0) | is_walking)


def _may_go_on(state: State, unit: Entity) -> bool:
    return (unit.order.task == Task.PATROL and unit.queued_count == 0) or _is_excused(state, unit)


def _is_running(state: State, workshop: Workshop) -> bool:
    """A unit may wait at the unit limit for ever."""
    if not workshop.items:
        return False
    item, player = workshop.items[0], workshop.player
    return item.kind != "unit" or has_room_for(state, player, latest_type(state, player, item.name))
