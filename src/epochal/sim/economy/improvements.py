"""Improvements. They are bought for a type, with no building, and pass down its line of upgrades."""

from typing import cast

from epochal.data.customisation import Attribute
from epochal.sim.derived_state import refresh_stats
from epochal.sim.economy.availability import latest_type
from epochal.sim.economy.production import enqueue, finish_first
from epochal.sim.kernel.constants import INT32_MAX
from epochal.sim.python_state import ProductionItem, ProductionQueue
from epochal.sim.rejection import RejectedError
from epochal.sim.rulebook import research_time_us, scaled_price
from epochal.sim.state import GameState
from epochal.sim.type_stats import PRICE_MAX


def level_of(state: GameState, player: int, type_name: str, attribute: Attribute) -> int:
    return state.python_state.players[player].improved.get(state.rules.line_of[type_name], {}).get(attribute, 0)


def queued_improvements(state: GameState, player: int, type_name: str) -> ProductionQueue | None:
    return state.python_state.players[player].improving.get(state.rules.line_of[type_name])


def points_left(state: GameState, player: int, type_name: str) -> int:
    """The queued improvements count as bought."""
    offered = state.rules.improvements.get(type_name, {})
    used = sum(each.points * _levels_bought(state, player, type_name, name) for name, each in offered.items())
    return state.rules.purchasing.improvement_points - used


def next_level(state: GameState, player: int, type_name: str, attribute: Attribute) -> ProductionItem:
    """The item that improves the attribute once more. Rejects the command if there is none."""
    offered = state.rules.improvements.get(type_name, {})
    if not (improvement := offered.get(attribute)):
        choice = f"it has {', '.join(offered)}" if offered else "it has none"
        raise RejectedError(f"{type_name} has no improvement of {attribute}; {choice}")
    level, rules = _levels_bought(state, player, type_name, attribute), state.rules.purchasing
    if level >= improvement.levels:
        raise RejectedError(f"the {attribute} of {type_name} cannot be improved further")
    if (left := points_left(state, player, type_name)) < improvement.points:
        raise RejectedError(f"that takes {improvement.points} points, and {type_name} has {max(left, 0)} left")
    factors = [improvement.price_factor, *[rules.level_price_factor] * level]
    paid = [min(each, PRICE_MAX) for each in scaled_price(state.stats(player, type_name).cost, *factors)]
    time_us = min(research_time_us(state.rules, improvement.time_s * rules.level_time_factor**level), INT32_MAX)
    return ProductionItem(kind="improvement", name=attribute, paid=paid, time_us=time_us)


def enqueue_improvement(state: GameState, player: int, type_name: str, item: ProductionItem) -> None:
    queues = state.python_state.players[player].improving
    enqueue(state, queues.setdefault(state.rules.line_of[type_name], ProductionQueue(player=player)), item)


def update_improvements(state: GameState) -> None:
    for player, info in enumerate(state.python_state.players):
        for line, queue in info.improving.items():
            while queue.items and queue.due_us <= state.now_us:
                _complete(state, player, line, finish_first(state, queue).name)


def _complete(state: GameState, player: int, line: str, name: str) -> None:
    info = state.python_state.players[player]
    levels, attribute = info.improved.setdefault(line, {}), cast(Attribute, name)
    levels[attribute] = levels.get(attribute, 0) + 1
    refresh_stats(state, player)
    type_name = latest_type(state, player, line)
    state.emit_event("improved", player=info.name, type=type_name, name=name, level=levels[attribute])


def _levels_bought(state: GameState, player: int, type_name: str, attribute: Attribute) -> int:
    queue = queued_improvements(state, player, type_name)
    queued = sum(item.name == attribute for item in queue.items) if queue else 0
    return level_of(state, player, type_name, attribute) + queued
