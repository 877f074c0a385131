"""Handlers of the commands that go on acting by themselves: repeat, stop_repeating and find_work."""

from collections import Counter
from math import gcd

from epochal.sim.commands.production import trainers_of
from epochal.sim.commands.schema import FindWorkCommand, RepeatCommand, SimpleCommand
from epochal.sim.commands.selection import filter_or_reject, owner_of
from epochal.sim.economy.availability import latest_type
from epochal.sim.economy.production import queue_of, refill_queues
from epochal.sim.kernel.access import find_entity
from epochal.sim.kernel.records import Integers
from epochal.sim.kernel.traits import Trait
from epochal.sim.python_state import ProductionQueue
from epochal.sim.rejection import RejectedError
from epochal.sim.state import GameState

REPEATED_MAX = 20
"""A longer queue is shortened to about this many, in the same proportions."""


def repeat(state: GameState, command: RepeatCommand, selected: Integers) -> None:
    """With no `type`, each building repeats all that it can of what the selection has queued."""
    if command.type:
        selected, names = trainers_of(state, selected, command.type, 0), [command.type]
    else:
        items = (item for queue in _queues(state, selected) for item in queue.items if item.kind == "unit")
        player = owner_of(state, selected)
        names = [latest_type(state, player, name) for name in _shortened([item.name for item in items])]
    if not names:
        raise RejectedError("no unit is queued, so there is nothing to repeat")
    if not (names := [name for name in names if state.rules.units[name].role != "hero"]):
        raise RejectedError("a player has one hero at a time")
    for building in (find_entity(state.world, each) for each in selected.tolist()):
        own = [name for name in names if state.type_names[building.type] in state.rules.units[name].trained_at]
        if own and building.finished:
            queue_of(state, building).repeated = own
    refill_queues(state, owner_of(state, selected))


def stop_repeating(state: GameState, _: SimpleCommand, selected: Integers) -> None:
    producers = filter_or_reject(selected, state.have_trait(selected, Trait.PRODUCES), "none of them has a queue")
    for queue in _queues(state, producers):
        queue.repeated = []


def find_work(state: GameState, command: FindWorkCommand, player: int) -> None:
    state.python_state.players[player].finds_work = command.on


def _queues(state: GameState, selected: Integers) -> list[ProductionQueue]:
    queues = state.python_state.production_queues
    return [queues[each] for each in selected.tolist() if each in queues]


def _shortened(names: list[str]) -> list[str]:
    counts = Counter(names)
    divisor = max(gcd(*counts.values()), -(-len(names) // REPEATED_MAX))
    return [name for name, count in counts.items() for _ in range(max(count // divisor, 1))]
