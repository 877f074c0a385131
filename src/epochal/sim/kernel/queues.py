"""The queues through which a unit affects anything but itself.

A system that updates units writes only to the unit in hand, and adds to queues. What it reads of other units is not
written in that system. So the units can be updated in any order, or at once.

While a parallel system runs, the entries wait in a buffer for each row of the map, which only one thread uses at a
time. `merge_buffers` then adds them row by row, so every queue has the same order with any number of threads.
"""

from epochal.sim.kernel.access import slot_of
from epochal.sim.kernel.constants import SHOTS_MAX, SLOTS
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import Queue, SearchEffort
from epochal.sim.kernel.events import emit
from epochal.sim.kernel.runtime.compiler import system
from epochal.sim.kernel.world import World


def enqueue(world: World, unit: Entity, queue: int, value: int) -> None:
    if not world.is_buffering:
        _append(world, unit.id, queue, value)
        return
    buffer = world.row_buffers[world.indexed_row[slot_of(unit.id)]]
    entry = world.buffered[buffer.end]
    buffer.end += 1
    entry.unit = unit.id
    entry.queue = queue
    entry.value = value


def queue_action(world: World, unit: Entity, kind: int) -> None:
    """`behaviour/apply_actions.py` carries the actions out, one by one."""
    enqueue(world, unit, Queue.ACTIONS, kind)


def begin_buffering(world: World) -> None:
    world.is_buffering = True


@system
def merge_buffers(world: World) -> None:
    """Empty the buffers into the queues, and stop buffering."""
    for row in range(world.counters.height_tiles):
        buffer = world.row_buffers[row]
        for index in range(buffer.first, buffer.end):
            entry = world.buffered[index]
            _append(world, entry.unit, entry.queue, entry.value)
        buffer.end = buffer.first
    world.is_buffering = False


def _append(world: World, unit_id: int, queue: int, value: int) -> None:
    slot = slot_of(unit_id)
    if queue == Queue.SHOTS:
        _append_shot(world, unit_id, value)
    elif queue == Queue.PATH_REQUESTS:
        _append_request(world, unit_id)
    elif queue == Queue.ACTIONS:
        world.actions[world.action_count].unit = unit_id
        world.actions[world.action_count].kind = value
        world.action_count += 1
    elif queue == Queue.WORKERS:
        world.workers[world.worker_count] = slot
        world.worker_count += 1
    elif queue == Queue.PLANES:
        world.planes[world.plane_count] = slot
        world.plane_count += 1
    elif queue == Queue.SIGHT_CHANGES:
        world.sight_changes[world.sight_change_count] = slot
        world.sight_change_count += 1
    elif queue == Queue.EVENTS:
        emit(world, value, world.entities[slot])
    else:
        world.queued[value].next = world.counters.queued_free
        world.counters.queued_free = value
        world.counters.queued_count -= 1


def _append_shot(world: World, unit_id: int, target_id: int) -> None:
    """If the queue is full, the unit tries again in the next tick."""
    if world.counters.shot_count == SHOTS_MAX:
        world.entities[slot_of(unit_id)].cooldown_us = 0
        return
    world.shots[world.counters.shot_count].source = unit_id
    world.shots[world.counters.shot_count].target = target_id
    world.counters.shot_count += 1


def _append_request(world: World, unit_id: int) -> None:
    if world.counters.request_count == 2 * SLOTS:
        world.entities[slot_of(unit_id)].awaited_effort = SearchEffort.NONE
        return
    world.path_requests[world.counters.request_count] = unit_id
    world.counters.request_count += 1
