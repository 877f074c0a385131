"""The `conservation` invariant: the resources in the game equal those at the start, plus the ledger's flows since.

The totals are recounted from the state, independently of the code that moves resources. So a load that is delivered
twice, a forgotten refund, or a price that is booked but not paid each leave a difference.
"""

from collections.abc import Iterator

import numpy as np

from epochal.data.fields import RESOURCES
from epochal.sim.kernel.constants import NATURE
from epochal.sim.kernel.enums import ResourceFlow
from epochal.sim.kernel.records import Integers, as_array
from epochal.sim.state import GameState

_SIGNS = np.array([-1 if flow in (ResourceFlow.SPENT, ResourceFlow.LOST) else 1 for flow in ResourceFlow])


class ConservationCheck:
    """Compares the resources in sites, loads, stocks, queues and buildings with the ledger."""

    def __init__(self, state: GameState) -> None:
        self._state = state
        self._ledger = as_array(state.world.ledger).reshape(len(ResourceFlow), len(RESOURCES))
        self._declared_at_first, self._declared = self._ledger.copy(), self._ledger.copy()
        self._resource_of_job = as_array(state.world.constants.jobs)["resource"]
        self._resource_of_type = self._resource_of_job[state.type_stats["job"][NATURE]]
        self._stocks = as_array(state.world.players)["stock"]
        self._at_first = sum(self._totals().values())

    def check(self) -> Iterator[str]:
        for flow, resource in np.argwhere(self._ledger < self._declared).tolist():
            yield f"a negative amount of {RESOURCES[resource]} was declared {ResourceFlow(flow).name.lower()}"
        self._declared[:] = self._ledger
        totals, flows = self._totals(), self._ledger - self._declared_at_first
        surplus = sum(totals.values()) - self._at_first - _SIGNS @ flows
        for resource in np.flatnonzero(surplus).tolist():
            parts = {**totals, **{flow.name.lower(): flows[flow] for flow in ResourceFlow}}
            listed = ", ".join(f"{name} {amounts[resource]}" for name, amounts in parts.items())
            fate = "appeared from nowhere" if surplus[resource] > 0 else "vanished"
            yield f"{abs(surplus[resource])} {RESOURCES[resource]} {fate} ({listed})"

    def _totals(self) -> dict[str, Integers]:
        column, books = self._state.used_column, self._state.python_state
        queues = [
            *books.production_queues.values(),
            *(each for info in books.players for each in info.improving.values()),
        ]
        queued = [item.paid for queue in queues for item in queue.items]
        return {
            "sites": _by_resource(self._resource_of_type[column("type")], column("amount")),
            "loads": _by_resource(self._resource_of_job[column("load_job")], column("load")),
            "stocks": self._stocks.sum(axis=0),
            "queues": _summed(queued),
            "buildings": _summed(list(books.foundations_paid.values())),
        }


def _by_resource(resources: Integers, amounts: Integers) -> Integers:
    totals = np.zeros(len(RESOURCES), np.int64)
    np.add.at(totals, resources, amounts)
    return totals


def _summed(prices: list[list[int]]) -> Integers:
    return np.asarray(np.array(prices, np.int64).reshape(-1, len(RESOURCES)).sum(axis=0))
