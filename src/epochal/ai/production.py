"""Purchase requests for units and researches. Queues are kept short, so that resources are never tied up in them."""

import numpy as np

from epochal.ai.budget import PurchaseRequest
from epochal.ai.geometry import Records
from epochal.ai.turn import Turn, ids
from epochal.sim.commands.schema import ChoiceCommand, TrainCommand

RESEARCH_QUEUE_LIMIT = 2
"""A research joins a queue shorter than this. It may wait behind a unit, or a busy town would never start one."""


def queued_count(turn: Turn, types: list[int]) -> int:
    names = {turn.catalogue.names[number] for number in types}
    return sum(item.name in names for items in turn.queues.values() for item in items)


def population_room(turn: Turn) -> int | None:
    """The population that still fits under the unit limit, counting queued units. None if there is no limit."""
    if (limit := turn.view.population_limit) is None:
        return None
    units = turn.view.rules.units
    coming = sum(units[item.name].population for items in turn.queues.values() for item in items if item.kind == "unit")
    return max(limit - turn.view.population - coming, 0)


def producers_of(turn: Turn, unit: int) -> Records:
    return turn.finished_of(tuple(turn.catalogue.producers(unit)))


def request_units(turn: Turn, unit: int, wanted: int) -> PurchaseRequest:
    catalogue, producers = turn.catalogue, producers_of(turn, unit)

    def fitting(count: int) -> int:
        left = population_room(turn)
        return count if left is None else min(count, left // max(int(catalogue.stats["population"][unit]), 1))

    def buy(most: int) -> int:
        idle = turn.with_queue_below(producers, 1)[: fitting(most)]
        if not len(idle) or not turn.send(
            TrainCommand(do="train", units=ids(idle), type=catalogue.names[unit], count=len(idle))
        ):
            return 0
        turn.queues = turn.view.queues()
        return len(idle)

    wanted = fitting(wanted)
    planned = min(wanted, len(producers) * turn.ai.economy.horizon_s // catalogue.time_s(unit))
    return PurchaseRequest(
        catalogue.price(unit), buy, min(wanted, len(turn.with_queue_below(producers, 1))), planned, is_steady=True
    )


def request_research(turn: Turn, name: str) -> list[PurchaseRequest]:
    research = turn.view.rules.researches[name]
    producers = turn.finished_of(tuple(turn.catalogue.numbers[each] for each in research.researched_at))
    if not len(producers) or not turn.view.may_research(name):
        return []

    def buy(_: int) -> int:
        ready = turn.with_queue_below(producers, RESEARCH_QUEUE_LIMIT)
        is_bought = len(ready) > 0 and turn.send(ChoiceCommand(do="research", units=ids(ready), type=name))
        turn.queues = turn.view.queues()
        return int(is_bought)

    return [PurchaseRequest(np.array(research.cost.amounts()), buy)]


def is_advancing(turn: Turn) -> bool:
    return any(item.kind == "epoch" for items in turn.queues.values() for item in items)
