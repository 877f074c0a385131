"""Wishes for what buildings make. Queues are kept short, so that resources are never tied up in them."""

import numpy as np

from epochal.ai.budget import Wish
from epochal.ai.geometry import Things
from epochal.ai.turn import Turn, ids
from epochal.sim.commands.schema import Choose, Train

BEHIND_ONE = 2
"""A research may wait behind a unit, or a town that always trains would never start one."""


def queued(turn: Turn, types: list[int]) -> int:
    names = {turn.catalogue.names[number] for number in types}
    return sum(item.name in names for items in turn.queues.values() for item in items)


def room(turn: Turn) -> int | None:
    """Under the unit limit, counting what is queued."""
    if (limit := turn.view.population_limit) is None:
        return None
    units = turn.view.rules.units
    coming = sum(units[item.name].population for items in turn.queues.values() for item in items if item.kind == "unit")
    return max(limit - turn.view.population - coming, 0)


def makers_of(turn: Turn, unit: int) -> Things:
    return turn.finished_of(tuple(turn.catalogue.makers(unit)))


def wish_to_train(turn: Turn, unit: int, wanted: int) -> Wish:
    catalogue, makers = turn.catalogue, makers_of(turn, unit)

    def fitting(count: int) -> int:
        left = room(turn)
        return count if left is None else min(count, left // max(int(catalogue.stats["population"][unit]), 1))

    def buy(most: int) -> int:
        idle = turn.with_queue_below(makers, 1)[: fitting(most)]
        if not len(idle) or not turn.send(
            Train(do="train", units=ids(idle), type=catalogue.names[unit], count=len(idle))
        ):
            return 0
        turn.queues = turn.view.queues()
        return len(idle)

    wanted = fitting(wanted)
    planned = min(wanted, len(makers) * turn.ai.economy.horizon_s // catalogue.time_s(unit))
    return Wish(catalogue.price(unit), buy, min(wanted, len(turn.with_queue_below(makers, 1))), planned, is_steady=True)


def wish_to_research(turn: Turn, name: str) -> list[Wish]:
    research = turn.view.rules.researches[name]
    makers = turn.finished_of(tuple(turn.catalogue.numbers[each] for each in research.researched_at))
    if not len(makers) or not turn.view.may_research(name):
        return []

    def buy(_: int) -> int:
        ready = turn.with_queue_below(makers, BEHIND_ONE)
        is_bought = len(ready) > 0 and turn.send(Choose(do="research", units=ids(ready), type=name))
        turn.queues = turn.view.queues()
        return int(is_bought)

    return [Wish(np.array(research.cost.amounts()), buy)]


def is_advancing(turn: Turn) -> bool:
    return any(item.kind == "epoch" for items in turn.queues.values() for item in items)
