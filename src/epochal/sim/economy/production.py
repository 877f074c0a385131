"""Buildings' production queues.

An item is paid for when queued, and refunded at that price if it is never delivered.
"""

import numpy as np

from epochal.sim.economy.availability import has_room_for, latest_type
from epochal.sim.economy.payments import refund, write_off
from epochal.sim.kernel.access import find_entity, random_below, stats_of
from epochal.sim.kernel.constants import HALF_TILE, NATURE, TICK_US, TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import EntityRole, EventKind, ResourceFlow, Task
from epochal.sim.kernel.records import as_array
from epochal.sim.kernel.tiles import centre_x, centre_y, is_open, tile_of
from epochal.sim.orders.group_orders import send_to_position, send_to_targets
from epochal.sim.orders.reachability import reachable_sites
from epochal.sim.pathfinding.regions import find_open_tile
from epochal.sim.python_state import ProductionItem, ProductionQueue, RallyPoint
from epochal.sim.rulebook import write_player_rules
from epochal.sim.spawning import apply_research, spawn_batch
from epochal.sim.state import GameState

NEVER_US = 2**62


def queue_of(state: GameState, building: Entity) -> ProductionQueue:
    return state.python_state.production_queues.setdefault(building.id, ProductionQueue(player=building.player))


def enqueue(state: GameState, building: Entity, item: ProductionItem) -> None:
    queue = queue_of(state, building)
    queue.items.append(item)
    if len(queue.items) == 1:
        _start_next(state, queue, state.now_us)


def cancel_item(state: GameState, queue: ProductionQueue, position: int) -> None:
    refund(state, queue.player, queue.items.pop(position).paid)
    if position == 0:
        _start_next(state, queue, state.now_us)


def refund_lost_buildings(state: GameState) -> None:
    """Refund the queues of the buildings that were destroyed, deleted or replaced by a gate."""
    world = state.world
    if not world.lost_building_count:
        return
    for building in as_array(world.lost_buildings)[: world.lost_building_count].tolist():
        write_off(state, ResourceFlow.LOST, state.python_state.foundations_paid.pop(building, ()))
        if queue := state.python_state.production_queues.pop(building, None):
            for item in queue.items:
                refund(state, queue.player, item.paid)
    world.lost_building_count = 0


def update_production(state: GameState) -> None:
    if state.now_us < state.next_due_us:
        return
    for building, queue in state.python_state.production_queues.items():
        while queue.items and queue.due_us <= state.now_us and _deliver(state, building, queue):
            write_off(state, ResourceFlow.SPENT, queue.items.pop(0).paid)
            # The next item starts when this one was due, so that no part of a tick is lost. If this one had to wait for
            # room, the next starts at the current time.
            was_delayed = queue.due_us <= state.now_us - TICK_US
            _start_next(state, queue, state.now_us if was_delayed else queue.due_us)
    state.next_due_us = min(
        (each.due_us for each in state.python_state.production_queues.values() if each.items), default=NEVER_US
    )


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
        state.emit_event("epoch", player=info.name, epoch=state.world.players[player].epoch)
    return True


def _complete_research(state: GameState, player: int, name: str) -> None:
    researched = state.python_state.players[player].researched
    researched.append(name)
    write_player_rules(state.world.rules[player], state.rules, researched)
    for old in state.rules.researches[name].upgrades or [""]:
        apply_research(
            state.world, player, state.type_numbers[old], state.type_numbers[latest_type(state, player, old)]
        )
        state.collect_events()
    state.world.towns_fresh = False


def _train(state: GameState, building: Entity, item: ProductionItem, rally: RallyPoint | None) -> bool:
    world = state.world
    name = latest_type(state, building.player, item.name)
    if not has_room_for(state, building.player, name) or not (tile := _spawn_tile(state, building, rally)):
        return False
    row = world.batch[0]
    row.type, row.player, row.tag = state.type_numbers[name], building.player, item.tag
    row.x = centre_x(tile) + random_below(world, HALF_TILE) - HALF_TILE // 2
    row.y = centre_y(tile) + random_below(world, HALF_TILE) - HALF_TILE // 2
    spawn_batch(world, 1, EventKind.TRAINED)
    if rally:
        _send_to_rally(state, find_entity(world, row.id), rally)
    return True


def _spawn_tile(state: GameState, building: Entity, rally: RallyPoint | None) -> int:
    """The open tile beside the building that is nearest to its rally point, or else the nearest open tile anywhere."""
    x, y = (rally.x, rally.y) if rally else (building.x, building.y + building.radius + TILE)
    column, row = (building.x - building.radius) // TILE, (building.y - building.radius) // TILE
    side = 2 * building.radius // TILE
    beside = [tile_of(column + along, row + off) for along in range(side) for off in (-1, side)]
    beside += [tile_of(column + off, row + along) for along in range(side) for off in (-1, side)]
    open_tiles = [tile for tile in beside if is_open(state.world, tile, building.player)]
    if not open_tiles:
        return find_open_tile(state.world, building.x, building.y, building.radius, building.player, 0)
    return min(open_tiles, key=lambda tile: (centre_x(tile) - x) ** 2 + (centre_y(tile) - y) ** 2)


def _send_to_rally(state: GameState, unit: Entity, rally: RallyPoint) -> None:
    """Send a new unit to the rally point. A citizen starts work on the rally target if it can."""
    units, target = np.array([unit.id]), find_entity(state.world, rally.target)
    task = None
    if stats_of(state.world, unit).role == EntityRole.CITIZEN and target.player in (NATURE, unit.player):
        task = Task.BUILD if target.id and not target.finished else Task.GATHER if target.amount else None
    if task and len(targets := reachable_sites(state, units, np.array([target.id]))):
        send_to_targets(state, units, task, targets, queue=False)
    else:
        goal = (target.x, target.y) if target.id else (rally.x, rally.y)
        send_to_position(state, units, Task.MOVE, np.array(goal), queue=False)
