"""The `progress` invariant: no unit is stuck, and all work comes to an end.

Progress is any effect on the world, such as a hit or gathered wood, or a situation that is new to the unit since its
last effect. Situations are finite, so a unit that stands still, paces or circles runs out of them, however long its
loop.
"""

from collections import Counter
from collections.abc import Hashable, Iterator

import numpy as np
from numpy.typing import NDArray

from epochal.lab.audit.descriptions import describe
from epochal.sim.economy.production import can_train_now
from epochal.sim.kernel.access import cargo_of, caster_of, find_entity, flight_of, site_of, slot_of, stats_of, work_of
from epochal.sim.kernel.constants import HALF_TILE, SECOND_US, SLOTS, TICKS_PER_S, TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import EntityKind, Job, Posture, Route, Task
from epochal.sim.kernel.geometry import gap_between
from epochal.sim.kernel.traits import WORK_TASKS, is_in
from epochal.sim.state import Columns, GameState
from epochal.sim.transport.boarding import is_expected, is_ferrying

STALL_S = 30
VISITS_MAX = 2
"""A unit that makes a detour and gives up may legitimately walk the same way again."""
WAITING_GAP = 2 * TILE


class ProgressWatchdog:
    """Reports units that have stalled, and production queues that are overdue."""

    def __init__(self, state: GameState) -> None:
        self._state = state
        self._histories: dict[int, _History] = {}

    def reset(self) -> None:
        """Forgets all history, because a command may send a unit back to where it has been."""
        self._histories.clear()

    def check(self) -> Iterator[str]:
        state = self._state
        active = state.ids_where(_is_active(state)).tolist()
        self._histories = {each: self._histories.get(each) or _History() for each in active}
        for unit in (find_entity(state.world, each) for each in active):
            if self._histories[unit.id].stalled_ticks(state, unit) >= STALL_S * TICKS_PER_S:
                doing = f"order {Task(unit.order.task).name.lower()}, route {Route(unit.route).name.lower()}"
                yield f"{describe(state, unit.id)} has made no progress for {STALL_S} s ({doing})"
        for building, workshop in state.python_state.production_queues.items():
            if state.now_us - workshop.due_us > SECOND_US and _is_running(state, building):
                yield f"{describe(state, building)} has not delivered its {workshop.items[0].name}, which is due"


class BusyCounter:
    """Counts the units and buildings with unfinished work, for the `busy` gauge.

    Work that may never end is not counted: a patrol, a plane with a rally point, a fight with either, a fight
    with a foe that has been hit and then healed fully, and a hunt while animals can breed.
    """

    def __init__(self, state: GameState) -> None:
        self._state = state
        self._counted_tick, self._count = -1, 0

    def count(self) -> int:
        state = self._state
        if self._counted_tick != state.counters.tick:
            used = state.used
            patrols = (used["order"]["task"] == Task.PATROL.value) & (used["queued_count"] == 0)
            endless_foes = (used["grudge_until_tick"] > 0) & (used["hp"] == used["max_hp"])
            queues = state.python_state.production_queues.items()
            bases = [base for base, queue in queues if queue.rally or queue.plane_rallies]
            if state.world.air_base_count:
                patrols |= (used["posture"] == Posture.FLYING.value) & np.isin(state.used_column("carrier"), bases)
            endless_foes |= patrols
            hunters = (used["order"]["task"] == Task.GATHER.value) & (state.used_column("job") == Job.HUNT.value)
            if np.count_nonzero(used["kind"] == EntityKind.ANIMAL.value) >= state.rules.wildlife.herd_min:
                patrols |= hunters
            working = np.count_nonzero(_is_active(state) & ~patrols & ~endless_foes[_opponents(state) % SLOTS])
            running = sum(_is_running(state, building) for building in state.python_state.production_queues)
            running += len(state.python_state.active_abilities)
            running += sum(bool(each.items) for info in state.python_state.players for each in info.improving.values())
            self._counted_tick, self._count = state.counters.tick, int(working) + running
        return self._count


class _History:
    def __init__(self) -> None:
        self._readings: dict[int, Hashable] = {}
        self._situations: Counter[Hashable] = Counter()
        self._progress_tick = 0

    def stalled_ticks(self, state: GameState, unit: Entity) -> int:
        readings, order = _readings(state, unit), unit.order
        if unit.cooldown_us > 0 or not readings.items() <= self._readings.items():
            self._readings |= readings
            self._situations.clear()
        situation = (unit.x // HALF_TILE, unit.y // HALF_TILE, order.task, order.target, unit.queued_count, unit.foe)
        self._situations[situation] += 1
        if self._situations[situation] <= VISITS_MAX or _is_patrol_related(state, unit):
            self._progress_tick = state.counters.tick
        return state.counters.tick - self._progress_tick


def _readings(state: GameState, unit: Entity) -> dict[int, Hashable]:
    """Returns, by entity id, the values that change while the unit works, fights or waits behind others that do.

    A change to the map or a death counts too, since the same route may then lead somewhere new.
    """
    world = state.world
    target = find_entity(world, unit.foe or unit.order.target * is_in(unit.order.task, WORK_TASKS))
    reach = stats_of(world, unit).range if unit.foe else world.constants.work_reach
    is_there = target.id != 0 and gap_between(unit, target) <= reach + WAITING_GAP
    work, site, counters = work_of(world, unit), site_of(world, target), state.counters
    own: dict[int, Hashable] = {unit.id: (work.load, work.gather_progress, counters.map_version, counters.free_count)}
    if unit.posture == Posture.FLYING:
        base = find_entity(world, cargo_of(world, unit).carrier)
        return {unit.id: (flight_of(world, unit).fuel_ticks, cargo_of(world, base).waits_until_tick, base.x, base.y)}
    caster = caster_of(world, unit)
    if stats_of(world, unit).abilities:
        own[-unit.id] = (caster.power, caster.chant_tick, caster.ready_tick)
    # A transport and its passengers wait for each other, and each of them is watched on its own way.
    is_awaited = is_ferrying(target) and (target.route != Route.ENDED or not is_expected(unit, target))
    if unit.order.task == Task.MEET or (unit.order.task == Task.BOARD and is_awaited):
        return {unit.id: counters.tick}
    return own | ({target.id: (site.amount, site.built_us, target.hp)} if is_there else {})


def _is_patrol_related(state: GameState, unit: Entity) -> bool:
    """Whether the unit patrols, or follows a patrol or a plane, and so is meant to cover the same ground again."""
    is_patrolling = unit.order.task == Task.PATROL and (unit.foe == 0 or unit.route == Route.STILL)
    foe = find_entity(state.world, int(_opponents(state)[slot_of(unit.id)]) or work_of(state.world, unit).patient)
    return (is_patrolling and unit.queued_count == 0) or foe.order.task == Task.PATROL or foe.posture == Posture.FLYING


def _opponents(state: GameState) -> Columns:
    """Returns, for each slot, the id of the entity that it fights, converts or casts at, or 0."""
    used = state.used
    targets = used["order"]["target"] * (used["order"]["task"] == Task.CAST.value)
    return np.asarray(np.where(used["foe"], used["foe"], np.where(targets, targets, state.used_column("subject"))))


def _is_active(state: GameState) -> NDArray[np.bool_]:
    """Returns a mask of the entities that have work. An animal that wanders has none."""
    used = state.used
    # This runs on every tick, and NumPy is slow to compare with a member of an enumeration.
    is_walking = (used["kind"] == EntityKind.UNIT.value) & (used["route"] != Route.STILL.value)
    return np.asarray((used["order"]["task"] != Task.IDLE.value) | (used["foe"] != 0) | is_walking)


def _is_running(state: GameState, building: int) -> bool:
    """Returns whether a queue should be advancing. A unit may wait for room for ever."""
    queue = state.python_state.production_queues[building]
    if not queue.items or queue.items[0].kind != "unit" or queue.due_us > state.now_us:
        return bool(queue.items)
    return can_train_now(state, find_entity(state.world, building), queue.items[0])
