"""Wishes, in order of priority. They decide both what is bought now and what the citizens gather.

A wish that cannot be paid for yet keeps its price from those after it, so cheap things never starve a dear one.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from epochal.ai.catalogue import MILLISECONDS, no_price
from epochal.ai.turn import Turn
from epochal.sim.kernel.constants import WHOLE
from epochal.sim.kernel.records import Integers


@dataclass(frozen=True)
class Wish:
    price: Integers
    buy: Callable[[int], int]
    """Buys up to so many, and returns how many it did."""
    count: int = 1
    """How many could be started now."""
    planned: int = 1
    """How many it gathers for."""
    is_steady: bool = False
    """Whether those are spread over the horizon, and not wanted at once."""
    is_saved_for: bool = False
    """Whether the price is kept even while something else stands in the way."""


def affordable(stock: Integers, price: Integers, most: int) -> int:
    pairs = zip(stock.tolist(), price.tolist(), strict=True)
    return max(min(most, *(have // cost if cost else most for have, cost in pairs)), 0)


def spend(turn: Turn, wishes: Sequence[Wish]) -> None:
    purse, unpaid = turn.view.stock(), []
    for wish in wishes:
        count = affordable(purse, wish.price, wish.count)
        bought = wish.buy(count) if count else 0
        purse -= wish.price * (wish.count if wish.is_saved_for else bought + wish.count - count)
        unpaid.append(wish.price * max(wish.planned - bought, 0))
    _share_out_work(turn, wishes, unpaid)


def _share_out_work(turn: Turn, wishes: Sequence[Wish], unpaid: list[Integers]) -> None:
    """Fill the citizens' time over the horizon with what the first wishes lack."""
    economy, work_ms = turn.ai.economy, turn.catalogue.work_ms
    whole_ms = max(len(turn.citizens), 1) * economy.horizon_s * MILLISECONDS
    lacking, spare = _lacking(turn, wishes, unpaid)
    left_ms, shares_ms = whole_ms, no_price()
    for wish, amounts in zip(wishes, lacking, strict=True):
        if (total_ms := int(amounts @ work_ms)) > 0:
            needed_ms = total_ms if wish.is_steady else total_ms * economy.horizon_s // economy.hurry_s
            given_ms = min(needed_ms, left_ms * economy.wish_percent // 100)
            shares_ms += amounts * work_ms * WHOLE // total_ms * given_ms // WHOLE
            left_ms -= given_ms
    shares = shares_ms * WHOLE // whole_ms + _spare_shares(turn, spare) * left_ms // whole_ms
    weight = economy.smoothing_percent if any(turn.notes.shares) else 100
    turn.notes.shares = ((shares * weight + np.array(turn.notes.shares) * (100 - weight)) // 100).tolist()


def _lacking(turn: Turn, wishes: Sequence[Wish], unpaid: list[Integers]) -> tuple[list[Integers], Integers]:
    """For each wish, and the stock left over. A steady wish lives on its income, so the others have the stock first."""
    stock, lacking = turn.view.stock(), unpaid.copy()
    for index in sorted(range(len(wishes)), key=lambda index: wishes[index].is_steady):
        lacking[index], stock = np.maximum(unpaid[index] - stock, 0), np.maximum(stock - unpaid[index], 0)
        # Or the last few would get a fraction of a citizen, and take for ever.
        lacking[index] += turn.ai.economy.overshoot * (lacking[index] > 0)
    return lacking, stock


def _spare_shares(turn: Turn, spare: Integers) -> Integers:
    """The more of a resource is lying unused, the fewer gather it."""
    economy = turn.ai.economy
    spare_s = spare.clip(0, WHOLE**2) * turn.catalogue.work_ms // MILLISECONDS
    weights = np.array(economy.spare_shares) * WHOLE * economy.horizon_s // (economy.horizon_s + spare_s) + 1
    return np.asarray(weights * WHOLE // weights.sum())
