"""The budget: pays for purchase requests in order of priority, and shares the gatherers out by what they still need.

A request that cannot be afforded yet reserves its price from later ones, so cheap purchases never starve an expensive
one.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from epochal.ai.catalogue import MILLISECONDS, zero_price
from epochal.ai.turn import Turn
from epochal.sim.kernel.constants import RATIO_ONE
from epochal.sim.kernel.records import Integers


@dataclass(frozen=True)
class PurchaseRequest:
    """A request to buy one or more of something."""

    price: Integers
    buy: Callable[[int], int]
    """Tries to buy the given number, and returns how many it bought."""
    count: int = 1
    """How many could be started now."""
    planned: int = 1
    """How many to gather resources for."""
    is_steady: bool = False
    """Whether those are needed gradually over the planning horizon, and not all at once."""
    is_saved_for: bool = False
    """Whether the price stays reserved even while something other than resources prevents the purchase."""


def affordable(stock: Integers, price: Integers, most: int) -> int:
    """How many the stock pays for at this price, up to `most`."""
    pairs = zip(stock.tolist(), price.tolist(), strict=True)
    return max(min(most, *(have // cost if cost else most for have, cost in pairs)), 0)


def spend(turn: Turn, requests: Sequence[PurchaseRequest]) -> None:
    stock, unpaid = turn.view.stock(), []
    for request in requests:
        count = affordable(stock, request.price, request.count)
        bought = request.buy(count) if count else 0
        stock -= request.price * (request.count if request.is_saved_for else bought + request.count - count)
        unpaid.append(request.price * max(request.planned - bought, 0))
    _update_gatherer_shares(turn, requests, unpaid)


def _update_gatherer_shares(turn: Turn, requests: Sequence[PurchaseRequest], unpaid: list[Integers]) -> None:
    """Update each resource's share of the gatherers, giving their time over the horizon to the first requests."""
    economy, work_ms = turn.ai.economy, turn.catalogue.work_ms
    whole_ms = max(len(turn.citizens), 1) * economy.horizon_s * MILLISECONDS
    lacking, spare = _shortfalls(turn, requests, unpaid)
    left_ms, shares_ms = whole_ms, zero_price()
    for request, amounts in zip(requests, lacking, strict=True):
        if (total_ms := int(amounts @ work_ms)) > 0:
            needed_ms = total_ms if request.is_steady else total_ms * economy.horizon_s // economy.hurry_s
            given_ms = min(needed_ms, left_ms * economy.wish_percent // 100)
            shares_ms += amounts * work_ms * RATIO_ONE // total_ms * given_ms // RATIO_ONE
            left_ms -= given_ms
    shares = shares_ms * RATIO_ONE // whole_ms + _spare_shares(turn, spare) * left_ms // whole_ms
    weight = economy.smoothing_percent if any(turn.notes.shares) else 100
    turn.notes.shares = ((shares * weight + np.array(turn.notes.shares) * (100 - weight)) // 100).tolist()


def _shortfalls(
    turn: Turn, requests: Sequence[PurchaseRequest], unpaid: list[Integers]
) -> tuple[list[Integers], Integers]:
    """The resources that each request lacks, and the stock left over.

    A steady request can be paid from income, so the others are given the stock first.
    """
    stock, lacking = turn.view.stock(), unpaid.copy()
    for index in sorted(range(len(requests)), key=lambda index: requests[index].is_steady):
        lacking[index], stock = np.maximum(unpaid[index] - stock, 0), np.maximum(stock - unpaid[index], 0)
        # Otherwise the last few resources would get a fraction of a citizen, and take for ever.
        lacking[index] += turn.ai.economy.overshoot * (lacking[index] > 0)
    return lacking, stock


def _spare_shares(turn: Turn, spare: Integers) -> Integers:
    """The shares for gatherers whom no request needs. The more of a resource lies unused, the fewer gather it."""
    economy = turn.ai.economy
    spare_s = spare.clip(0, RATIO_ONE**2) * turn.catalogue.work_ms // MILLISECONDS
    weights = np.array(economy.spare_shares) * RATIO_ONE * economy.horizon_s // (economy.horizon_s + spare_s) + 1
    return np.asarray(weights * RATIO_ONE // weights.sum())
