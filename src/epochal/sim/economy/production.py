"""The production queues of buildings and carriers.

An item is paid for when queued, and refunded at that price if it is never delivered. A repeating queue pays for
one unit at a time, whenever it is empty.
"""

from functools import cache, partial

import numpy as np

from epochal.sim.derived_state import refresh_derived_state, refresh_stats
from epochal.sim.economy.availability import has_room_for, latest_type
from epochal.sim.economy.payments import pay, refund, write_off
from epochal.sim.economy.rally_crowds import stop_in_crowds
from epochal.sim.economy.rally_points import shared_rally_of
from epochal.sim.kernel.access import find_entity, has_trait, random_below, site_of, stats_of
from epochal.sim.kernel.constants import HALF_TILE, NATURE, TICK_US, TICKS_PER_S, TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import EventKind, ResourceFlow, Task
from epochal.sim.kernel.lifecycle import use_movement_class
from epochal.sim.kernel.stats import TypeStats
from epochal.sim.kernel.terrain import mover_of
from epochal.sim.kernel.tiles import centre_x, centre_y, region_of
from epochal.sim.kernel.traits import Trait
from epochal.sim.orders.group_orders import give_same_order, send_to_position, send_to_targets
from epochal.sim.orders.reachability import reachable_sites
from epochal.sim.pathfinding.exits import find_exit
from epochal.sim.pathfinding.regions import find_open_tile
from epochal.sim.python_state import ProductionItem, ProductionQueue, RallyPoint
from epochal.sim.spawning import apply_research, spawn_batch
from epochal.sim.state import GameState
from epochal.sim.transport.boarding import has_places, park_new_plane

NEVER_US = 2**62


def queue_of(state: GameState, building: Entity) -> ProductionQueue:
    queues = state.python_state.production_queues
    if building.id not in queues:
        queues[building.id] = ProductionQueue(player=building.player, rally=shared_rally_of(state, building))
    return queues[building.id]


def unit_item(state: GameState, player: int, name: str) -> ProductionItem:
    stats = state.stats(player, name)
    return ProductionItem(kind="unit", name=name, paid=list(stats.cost), time_us=stats.build_us)


def enqueue(state: GameState, queue: ProductionQueue, item: ProductionItem) -> None:
    queue.items.append(item)
    if len(queue.items) == 1:
        _start_next(state, queue, state.now_us)


def cancel_item(state: GameState, queue: ProductionQueue, position: int) -> None:
    refund(state, queue.player, queue.items.pop(position).paid)
    if position == 0:
        _start_next(state, queue, state.now_us)


def refund_queue(state: GameState, producer: int) -> None:
    """Refund the queue of a building or a carrier that its player no longer has."""
    write_off(state, ResourceFlow.LOST, state.python_state.foundations_paid.pop(producer, ()))
    if queue := state.python_state.production_queues.pop(producer, None):
        for item in queue.items:
            refund(state, queue.player, item.paid)


def update_production(state: GameState) -> None:
    """A repeating queue is refilled as it runs out. If it has to wait, it is tried again each second."""
    players = _deliver_due(state) if state.now_us >= state.next_due_us else set()
    if state.counters.tick % TICKS_PER_S == 0:
        stop_in_crowds(state)
        players = {queue.player for queue in state.python_state.production_queues.values() if queue.repeated}
    for player in sorted(players):
        refill_queues(state, player)


def _deliver_due(state: GameState) -> set[int]:
    """Returns the players who have a repeating queue that has just run out."""
    queues, now_us, players = state.python_state.production_queues, state.now_us, set()
    for building, queue in queues.items():
        while queue.items and queue.due_us <= now_us and _deliver(state, building, queue):
            finish_first(state, queue)
            if queue.repeated and not queue.items:
                players.add(queue.player)
    state.next_due_us = min((each.due_us for each in queues.values() if each.items), default=NEVER_US)
    return players


def refill_queues(state: GameState, player: int) -> None:
    """Give each of the player's empty repeating queues its next unit. The one that has waited longest goes first.

    A resource that one of them lacks is kept from those after it. Otherwise cheap units would use up all the income.
    """
    queues = state.python_state.production_queues.values()
    waiting = [queue for queue in queues if queue.repeated and not queue.items and queue.player == player]
    stock, lacking = state.world.players[player].stock, set[int]()
    successor, has_room = cache(partial(_successor, state, player)), cache(partial(has_room_for, state, player))
    for queue in sorted(waiting, key=lambda each: each.due_us):
        queue.repeated = [name for name in map(successor, queue.repeated) if name]
        if not (queue.repeated and has_room(queue.repeated[0])):
            continue
        price = dict(enumerate(state.stats(player, queue.repeated[0]).cost))
        lacking |= {resource for resource, amount in price.items() if amount > stock[resource]}
        if not any(price[resource] for resource in lacking):
            item = unit_item(state, player, queue.repeated.pop(0))
            pay(state, player, item.paid)
            enqueue(state, queue, item)
            queue.repeated.append(item.name)


def _successor(state: GameState, player: int, name: str) -> str | None:
    """The type that a repeating queue now trains for this one, or None if the player's epoch no longer offers it."""
    name = latest_type(state, player, name)
    return name if state.world.players[player].epoch <= state.rules.units[name].last_epoch else None


def finish_first(state: GameState, queue: ProductionQueue) -> ProductionItem:
    """Take the first item off the queue as delivered, and start the next."""
    item = queue.items.pop(0)
    write_off(state, ResourceFlow.SPENT, item.paid)
    # The next item starts when this one was due, so that no part of a tick is lost. If this one had to wait for room,
    # the next starts at the current time.
    was_delayed = queue.due_us <= state.now_us - TICK_US
    _start_next(state, queue, state.now_us if was_delayed else queue.due_us)
    return item


def _start_next(state: GameState, queue: ProductionQueue, start_us: int) -> None:
    if queue.items:
        queue.due_us = start_us + queue.items[0].time_us
        state.next_due_us = min(state.next_due_us, queue.due_us)


def _deliver(state: GameState, building: int, queue: ProductionQueue) -> bool:
    """Deliver the first item of a queue. Returns False if it has to wait."""
    item, player = queue.items[0], queue.player
    info = state.python_state.players[player]
    if item.kind == "unit":
        return _train(state, find_entity(state.world, building), item, queue.rally)
    if item.kind == "research":
        _complete_research(state, player, item.name)
        state.emit_event("researched", player=info.name, name=item.name)
    else:
        info.advances += 1
        state.world.players[player].epoch += 1
        refresh_stats(state, player)
        state.emit_event("epoch", player=info.name, epoch=state.world.players[player].epoch)
    return True


def _complete_research(state: GameState, player: int, name: str) -> None:
    researched = state.python_state.players[player].researched
    researched.append(name)
    state.update_effects(player)
    for old in state.rules.researches[name].upgrades or [""]:
        apply_research(
            state.world, player, state.type_numbers[old], state.type_numbers[latest_type(state, player, old)]
        )
        state.collect_events()


def can_train_now(state: GameState, producer: Entity, item: ProductionItem) -> bool:
    """Whether the unit has room: under the unit limit, and in its base or on a tile beside its building."""
    name = latest_type(state, producer.player, item.name)
    stats = state.stats(producer.player, name)
    if not has_room_for(state, producer.player, name):
        return False
    if has_trait(stats, Trait.PLANE):
        return has_places(state.world, producer, stats)
    return _spawn_tile(state, producer, stats) != 0


def _train(state: GameState, producer: Entity, item: ProductionItem, rally: RallyPoint | None) -> bool:
    world, row = state.world, state.world.batch[0]
    if not can_train_now(state, producer, item):
        return False
    name = latest_type(state, producer.player, item.name)
    stats = state.stats(producer.player, name)
    row.type, row.player, row.tag = state.type_numbers[name], producer.player, item.tag
    row.x, row.y = producer.x, producer.y
    if not (is_plane := has_trait(stats, Trait.PLANE)):
        tile, draw = _spawn_tile(state, producer, stats), 2 * world.players[producer.player].units
        row.x = centre_x(tile) + random_below(world, producer.id, draw, HALF_TILE) - HALF_TILE // 2
        row.y = centre_y(tile) + random_below(world, producer.id, draw + 1, HALF_TILE) - HALF_TILE // 2
    spawn_batch(world, 1, EventKind.TRAINED)
    if is_plane:
        park_new_plane(world, row.id, producer.id)
    elif rally:
        _send_to_rally(state, find_entity(world, row.id), rally)
    return True


def _spawn_tile(state: GameState, building: Entity, stats: TypeStats) -> int:
    """The tile beside the building that best leads to its rally point, or 0 if none is open."""
    world, mover = state.world, mover_of(stats.movement, building.player)
    use_movement_class(world, stats.movement)
    refresh_derived_state(state)
    if not (rally := state.python_state.production_queues[building.id].rally):
        return find_exit(world, building.id, mover, building.x, building.y + building.radius + TILE, 0)
    region = region_of(world, find_open_tile(world, rally.x, rally.y, 0, mover, 0), mover)
    return find_exit(world, building.id, mover, rally.x, rally.y, region)


def _send_to_rally(state: GameState, unit: Entity, rally: RallyPoint) -> None:
    """Send a new unit to the rally point. A gatherer starts work on the rally target if it can."""
    units, target = np.array([unit.id]), find_entity(state.world, rally.target)
    stats, task = stats_of(state.world, unit), None
    if target.id and target.player in (NATURE, unit.player):
        if not target.finished and has_trait(stats, Trait.BUILDS):
            task = Task.BUILD
        elif site_of(state.world, target).amount and stats.gather_rate[stats_of(state.world, target).job]:
            task = Task.GATHER
    if target.player == unit.player and has_places(state.world, target, stats):
        give_same_order(state, units, Task.BOARD, np.array([unit.x, unit.y]), target.id, queue=False)
    elif task and len(targets := reachable_sites(state, units, np.array([target.id]))):
        send_to_targets(state, units, task, targets, queue=False)
    else:
        goal = (target.x, target.y) if target.id and target.player == unit.player else (rally.x, rally.y)
        send_to_position(state, units, Task.MOVE, np.array(goal), queue=False)
