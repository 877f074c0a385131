"""Buildings' queues. Items are paid for when queued, and whatever is not delivered is refunded as it was paid."""

import numpy as np

from epochal.sim.economy.availability import has_room_for, latest_type
from epochal.sim.economy.payments import refund, write_off
from epochal.sim.kernel.access import draw, find, stats_of
from epochal.sim.kernel.constants import HALF_TILE, NATURE, TICK_US, TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import Flow, Happening, Role, Task
from epochal.sim.kernel.records import view
from epochal.sim.kernel.tiles import centre_x, centre_y, is_open, tile_of
from epochal.sim.orders.group_orders import send_to_place, send_to_targets
from epochal.sim.orders.reachability import reachable_sites
from epochal.sim.pathfinding.regions import find_open_tile
from epochal.sim.python_state import Item, Rally, Workshop
from epochal.sim.rulebook import write_player_rules
from epochal.sim.spawning import create_entries, refit_all
from epochal.sim.state import State

NEVER_US = 2**62


def workshop_of(state: State, building: Entity) -> Workshop:
    return state.books.workshops.setdefault(building.id, Workshop(player=building.player))


def enqueue(state: State, building: Entity, item: Item) -> None:
    workshop = workshop_of(state, building)
    workshop.items.append(item)
    if len(workshop.items) == 1:
        _start_next(state, workshop, state.now_us)


def withdraw(state: State, workshop: Workshop, position: int) -> None:
    refund(state, workshop.player, workshop.items.pop(position).paid)
    if position == 0:
        _start_next(state, workshop, state.now_us)


def close_lost_buildings(state: State) -> None:
    """However a building went, by a blow, a delete or a gate built over it, its queue is refunded here."""
    world = state.world
    if not world.lost_building_count:
        return
    for building in view(world.lost_buildings)[: world.lost_building_count].tolist():
        write_off(state, Flow.LOST, state.books.foundations_paid.pop(building, ()))
        if workshop := state.books.workshops.pop(building, None):
            for item in workshop.items:
                refund(state, workshop.player, item.paid)
    world.lost_building_count = 0


def produce(state: State) -> None:
    if state.now_us < state.next_due_us:
        return
    for building, workshop in state.books.workshops.items():
        while workshop.items and workshop.due_us <= state.now_us and _deliver(state, building, workshop):
            write_off(state, Flow.SPENT, workshop.items.pop(0).paid)
            # The next item starts when this one was due, so the remainder carries; but not the time it was held up.
            was_held = workshop.due_us <= state.now_us - TICK_US
            _start_next(state, workshop, state.now_us if was_held else workshop.due_us)
    state.next_due_us = min((each.due_us for each in state.books.workshops.values() if each.items), default=NEVER_US)


def _start_next(state: State, workshop: Workshop, start_us: int) -> None:
    if workshop.items:
        workshop.due_us = start_us + workshop.items[0].time_us
        state.next_due_us = min(state.next_due_us, workshop.due_us)


def _deliver(state: State, building: int, workshop: Workshop) -> bool:
    """Returns False if the first item has to wait."""
    item, player = workshop.items[0], workshop.player
    books = state.books.players[player]
    if item.kind == "unit":
        return _train(state, find(state.world, building), item, workshop.rally)
    if item.kind == "research":
        _learn(state, player, item.name)
        state.announce("researched", player=books.name, name=item.name)
    else:
        books.advances += 1
        state.world.players[player].epoch += 1
        state.announce("epoch", player=books.name, epoch=state.world.players[player].epoch)
    return True


def _learn(state: State, player: int, name: str) -> None:
    researched = state.books.players[player].researched
    researched.append(name)
    write_player_rules(state.world.rules[player], state.rules, researched)
    for old in state.rules.researches[name].upgrades or [""]:
        refit_all(state.world, player, state.type_numbers[old], state.type_numbers[latest_type(state, player, old)])
        state.collect_events()
    state.world.towns_fresh = False


def _train(state: State, building: Entity, item: Item, rally: Rally | None) -> bool:
    world = state.world
    name = latest_type(state, building.player, item.name)
    if not has_room_for(state, building.player, name) or not (door := _door(state, building, rally)):
        return False
    entry = world.entries[0]
    entry.type, entry.player, entry.tag = state.type_numbers[name], building.player, item.tag
    entry.x = centre_x(door) + draw(world, HALF_TILE) - HALF_TILE // 2
    entry.y = centre_y(door) + draw(world, HALF_TILE) - HALF_TILE // 2
    create_entries(world, 1, Happening.TRAINED)
    if rally:
        _send_to_rally(state, find(world, entry.id), rally)
    return True


def _door(state: State, building: Entity, rally: Rally | None) -> int:
    """The open tile beside the building that is nearest to its rally point; failing that, the nearest open one."""
    x, y = (rally.x, rally.y) if rally else (building.x, building.y + building.radius + TILE)
    column, row = (building.x - building.radius) // TILE, (building.y - building.radius) // TILE
    side = 2 * building.radius // TILE
    beside = [tile_of(column + along, row + off) for along in range(side) for off in (-1, side)]
    beside += [tile_of(column + off, row + along) for along in range(side) for off in (-1, side)]
    doors = [tile for tile in beside if is_open(state.world, tile, building.player)]
    if not doors:
        return find_open_tile(state.world, building.x, building.y, building.radius, building.player, 0)
    return min(doors, key=lambda tile: (centre_x(tile) - x) ** 2 + (centre_y(tile) - y) ** 2)


def _send_to_rally(state: State, unit: Entity, rally: Rally) -> None:
    """A citizen sets to work on a rally target that it can work. Anybody else walks there."""
    units, target = np.array([unit.id]), find(state.world, rally.target)
    task = None
    if stats_of(state.world, unit).role == Role.CITIZEN and target.player in (NATURE, unit.player):
        task = Task.BUILD if target.id and not target.finished else Task.GATHER if target.amount else None
    if task and len(targets := reachable_sites(state, units, np.array([target.id]))):
        send_to_targets(state, units, task, targets, queue=False)
    else:
        goal = (target.x, target.y) if target.id else (rally.x, rally.y)
        send_to_place(state, units, Task.MOVE, np.array(goal), queue=False)
