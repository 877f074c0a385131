"""Handlers of the commands train, research, improve, advance, cancel and rally. Each gets one player's selected ids."""

import heapq
from typing import cast

import numpy as np

from epochal.data.customisation import ATTRIBUTES, Attribute
from epochal.sim.commands.construction import delete
from epochal.sim.commands.schema import CancelCommand, ChoiceCommand, RallyCommand, SimpleCommand, TrainCommand
from epochal.sim.commands.selection import filter_or_reject, owner_of, select
from epochal.sim.coordinates import point_in_steps, squared_distances
from epochal.sim.economy.availability import (
    advance_price,
    check_advance,
    check_research,
    check_type,
    epoch_name,
    has_room_for,
    queued_items,
)
from epochal.sim.economy.improvements import enqueue_improvement, next_level, queued_improvements
from epochal.sim.economy.payments import pay, times_affordable
from epochal.sim.economy.production import cancel_item, enqueue, queue_of, unit_item
from epochal.sim.economy.rally_points import military_buildings, of_same_kind, share_rally
from epochal.sim.kernel.access import find_entity
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import EntityRole
from epochal.sim.kernel.records import Integers
from epochal.sim.kernel.traits import Trait
from epochal.sim.orders.destinations import most_common
from epochal.sim.python_state import ProductionItem, ProductionQueue, RallyPoint
from epochal.sim.rejection import WORLD_FULL, RejectedError
from epochal.sim.rulebook import research_time_us
from epochal.sim.state import GameState

QUEUE_MAX = 1000


def train(state: GameState, command: TrainCommand, selected: Integers) -> None:
    name, player, count = command.type, owner_of(state, selected), command.count
    producers = trainers_of(state, selected, name, 1 if command.partial else count)
    is_hero, item = state.rules.units[name].role == "hero", unit_item(state, player, name)
    if command.partial:
        most = 1 if is_hero else min(count, _queue_room(state, producers))
        # If not even one can be paid for, paying for one gives the reason.
        count = max(times_affordable(state, player, item.paid, most), 1)
    if is_hero and _hero_count(state, player) + count > 1:
        raise RejectedError("a player has one hero at a time")
    if not has_room_for(state, player, name):
        limit = state.population_limit(player)
        raise RejectedError(f"the unit limit of {limit} is reached" if state.free_slots else WORLD_FULL)
    pay(state, player, [amount * count for amount in item.paid])
    item.tag = state.add_tag(command.tag)
    _enqueue_all(state, producers, item, count)


def trainers_of(state: GameState, selected: Integers, name: str, count: int) -> Integers:
    """Those of the selection that may train a type now. Their queues must have room for `count` in all."""
    unit = state.rules.units.get(name)
    if unit is None or not unit.trained_at:
        raise RejectedError(f"{name} cannot be trained")
    producers = _producers(state, selected, unit.trained_at, f"{name} is trained", count)
    check_type(state, owner_of(state, selected), name, unit)
    return producers


def research(state: GameState, command: ChoiceCommand, selected: Integers) -> None:
    name, player = command.type, owner_of(state, selected)
    wanted = state.rules.researches[name]
    producers = _producers(state, selected, wanted.researched_at, f"{name} is researched", 1)
    check_research(state, player, name)
    pay(state, player, wanted.cost.amounts())
    time_us = research_time_us(state.rules, wanted.time_s)
    _enqueue_all(
        state, producers, ProductionItem(kind="research", name=name, paid=wanted.cost.amounts(), time_us=time_us), 1
    )


def improve(state: GameState, command: ChoiceCommand, selected: Integers) -> None:
    """Of a mixed selection, the type of most of those that offer the attribute is improved."""
    player, attribute, types = owner_of(state, selected), cast(Attribute, command.type), state.column("type", selected)
    offering = [state.type_numbers[name] for name, each in state.rules.improvements.items() if attribute in each]
    is_offered = np.isin(types, offering)
    name = state.type_names[most_common(types[is_offered] if is_offered.any() else types)]
    item = next_level(state, player, name, attribute)
    pay(state, player, item.paid)
    enqueue_improvement(state, player, name, item)


def advance(state: GameState, command: SimpleCommand, selected: Integers) -> None:
    player = owner_of(state, selected)
    towns = [name for name, building in state.rules.buildings.items() if building.advances]
    producers = _producers(state, selected, towns, "an epoch is researched", 1)
    check_advance(state, player)
    pay(state, player, paid := advance_price(state, player))
    name = epoch_name(state, state.world.players[player].epoch + 1)
    time_us = research_time_us(state.rules, state.rules.epochs[name].time_s)
    _enqueue_all(state, producers, ProductionItem(kind="epoch", name=name, paid=paid, time_us=time_us), 1)


def cancel(state: GameState, command: CancelCommand, selected: Integers) -> None:
    foundations = selected[state.column("finished", selected) == 0]
    if command.type:
        foundations = foundations[state.column("type", foundations) == state.type_numbers.get(command.type, 0)]
    names = (command.type, state.rules.unlocked_by.get(command.type or ""))
    cancelled = len(foundations)
    queues = [state.python_state.production_queues.get(each) for each in selected.tolist()]
    if not (command.type or cancelled or any(queue and queue.items for queue in queues)) or command.type in ATTRIBUTES:
        lines = {state.rules.line_of[state.type_names[each]] for each in np.unique(state.column("type", selected))}
        queues = [queued_improvements(state, owner_of(state, selected), line) for line in sorted(lines)]
    for queue in filter(None, queues):
        positions = [index for index, item in enumerate(queue.items) if not command.type or item.name in names]
        cancelled += _cancel_items(state, queue, positions[-command.count :])
    if not cancelled:
        raise RejectedError(f"no {command.type} is queued" if command.type else "nothing is queued")
    delete(state, command, foundations)


def _cancel_items(state: GameState, queue: ProductionQueue, positions: list[int]) -> int:
    """A type whose last item is cancelled is no longer repeated, or it would be back in the queue at once."""
    names = {queue.items[position].name for position in positions}
    for position in reversed(positions):
        cancel_item(state, queue, position)
    gone = {state.rules.line_of.get(name) for name in names - {item.name for item in queue.items}}
    queue.repeated = [name for name in queue.repeated if state.rules.line_of[name] not in gone]
    return len(positions)


def set_rally(state: GameState, command: RallyCommand, selected: Integers) -> None:
    trainers = {state.type_numbers[name] for unit in state.rules.units.values() for name in unit.trained_at}
    producers = filter_or_reject(
        selected, np.isin(state.column("type", selected), list(trainers)), "none of them trains units"
    )
    plane = state.rules.units.get(command.type or "")
    if command.type:
        if not (plane and plane.flight):
            raise RejectedError(f"only planes have rally points of their own, and {command.type} is not one")
        producers = filter_or_reject(producers, state.have_trait(producers, Trait.AIR_BASE), "none is an air base")
    targets = select(state, command.target or [])
    if not (command.to or len(targets)):
        raise RejectedError("the target does not exist")
    positions = np.array([point_in_steps(command.to, state.size)]) if command.to else state.positions(targets)
    buildings = [find_entity(state.world, each) for each in producers.tolist()]

    def rally_for(building: Entity) -> RallyPoint:
        nearest = squared_distances(positions, (building.x, building.y)).argmin()
        x, y = positions[nearest].tolist()
        return RallyPoint(x=x, y=y, target=0 if command.to else int(targets[nearest]))

    if command.shared:
        names = of_same_kind(state.rules, {state.type_names[each.type] for each in buildings})
        names = military_buildings(state.rules) if command.shared == "military" else names
        share_rally(state, buildings[0].player, names, rally_for(buildings[0]))
        return
    for building in buildings:
        queue = queue_of(state, building)
        if plane:
            queue.plane_rallies[plane.family] = rally_for(building)
        else:
            queue.rally, queue.plane_rallies = rally_for(building), {}


def _producers(state: GameState, selected: Integers, types: list[str], what: str, count: int) -> Integers:
    numbers = [state.type_numbers[name] for name in types]
    producers = filter_or_reject(
        selected, np.isin(state.column("type", selected), numbers), f"{what} at a {' or '.join(types)}"
    )
    producers = filter_or_reject(producers, state.column("finished", producers) != 0, "the building is not finished")
    if _queue_room(state, producers) < count:
        raise RejectedError(f"a building queues at most {QUEUE_MAX:,} items")
    return producers


def _queue_room(state: GameState, producers: Integers) -> int:
    return sum(QUEUE_MAX - _queue_length(state, producer) for producer in producers.tolist())


def _queue_length(state: GameState, building: int) -> int:
    return (
        len(state.python_state.production_queues[building].items)
        if building in state.python_state.production_queues
        else 0
    )


def _enqueue_all(state: GameState, producers: Integers, item: ProductionItem, count: int) -> None:
    """Add `count` copies of the item, each to the queue that is then the shortest."""
    queues = sorted((_queue_length(state, producer), producer) for producer in producers.tolist())
    for _ in range(count):
        length, producer = queues[0]
        enqueue(state, queue_of(state, find_entity(state.world, producer)), item)
        heapq.heapreplace(queues, (length + 1, producer))


def _hero_count(state: GameState, player: int) -> int:
    living = state.stat("role", state.ids_where(state.used["player"] == player)) == EntityRole.HERO
    queued = [item for item in queued_items(state, player) if item.kind == "unit"]
    return int(living.sum()) + sum(state.rules.units[item.name].role == "hero" for item in queued)
