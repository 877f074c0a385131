"""Purchase requests for units and researches. Queues are kept short, so that resources are never tied up in them."""

from functools import partial

import numpy as np

from epochal.ai.budget import PurchaseRequest
from epochal.ai.catalogue import MILLISECONDS
from epochal.ai.geometry import Records, values_at
from epochal.ai.turn import Turn, ids
from epochal.sim.commands.schema import COUNT_MAX, ChoiceCommand, TrainCommand
from epochal.sim.maps.grids import Mask

RESEARCH_QUEUE_LIMIT = 2
"""A research joins a queue shorter than this. It may wait behind a unit, or a busy town would never start one."""


def queued_count(turn: Turn, types: list[int]) -> int:
    return sum(turn.queued[turn.catalogue.names[number]] for number in types)


def owned_count(turn: Turn, is_chosen: Mask) -> int:
    """Its units of the types that a mask chooses, with passengers and those in the queues."""
    on_map, inside = (int(is_chosen[each["type"]].sum()) for each in (turn.own, turn.passengers))
    numbers = turn.catalogue.numbers
    return (
        on_map
        + inside
        + sum(count for name, count in turn.queued.items() if name in numbers and is_chosen[numbers[name]])
    )


def population_room(turn: Turn) -> int | None:
    """The population that still fits under the unit limit, counting queued units. None if there is no limit."""
    if (limit := turn.view.population_limit) is None:
        return None
    units = turn.view.rules.units
    coming = sum(units[name].population * count for name, count in turn.queued.items() if name in units)
    return max(limit - turn.view.population - coming, 0)


def producers_of(turn: Turn, unit: int) -> Records:
    return usable(turn, turn.finished_of(turn.catalogue.producers(unit)))


def usable(turn: Turn, buildings: Records) -> Records:
    """Those that no tower is shooting at. A unit trained at one of the others would be its next victim."""
    if not turn.has_cover:
        return buildings
    return buildings.compress(~values_at(turn.tower_cover, buildings) | (buildings["hp"] == buildings["max_hp"]))


def request_units(turn: Turn, unit: int, wanted: int) -> PurchaseRequest:
    """A request for as many as keep the producers busy until its next purchases."""
    catalogue, producers = turn.catalogue, producers_of(turn, unit)
    time_ms, period_ms = catalogue.time_ms(unit), (turn.ai.economy.purchase_s + turn.level.think_s) * MILLISECONDS

    def fitting(count: int) -> int:
        left = population_room(turn)
        return count if left is None else min(count, left // max(int(catalogue.stats["population"][unit]), 1))

    def places() -> list[int]:
        return [max(-((turn.queued_ms.get(each, 0) - period_ms) // time_ms), 0) for each in ids(producers)]

    def buy(most: int) -> int:
        free = places()
        count = min(fitting(most), sum(free), COUNT_MAX)
        command = partial(TrainCommand, do="train", units=ids(producers.compress(free)), type=catalogue.names[unit])
        return count * (count > 0 and turn.enqueue(command(count=count)))

    wanted = max(fitting(wanted), 0)
    planned = min(wanted, -(-len(producers) * turn.ai.economy.horizon_s * MILLISECONDS // time_ms))
    return PurchaseRequest(catalogue.price(unit), buy, min(wanted, sum(places())), planned, is_steady=True)


def request_research(turn: Turn, name: str) -> list[PurchaseRequest]:
    research = turn.view.rules.researches[name]
    producers = turn.finished_of(tuple(turn.catalogue.numbers[each] for each in research.researched_at))
    if not len(producers) or turn.queued[name]:
        return []

    def buy(_: int) -> int:
        ready = turn.with_queue_below(producers, RESEARCH_QUEUE_LIMIT)
        return int(len(ready) > 0 and turn.enqueue(ChoiceCommand(do="research", units=ids(ready), type=name)))

    return [PurchaseRequest(np.array(research.cost.amounts()), buy)]


def is_advancing(turn: Turn) -> bool:
    return any(item.kind == "epoch" for items in turn.queues.values() for item in items)
