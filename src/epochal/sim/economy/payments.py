"""Payments and refunds from a player's stock of resources."""

from collections.abc import Sequence

from epochal.data.fields import RESOURCES
from epochal.sim.kernel.enums import ResourceFlow
from epochal.sim.kernel.resource_ledger import record_flow
from epochal.sim.rejection import RejectedError
from epochal.sim.state import GameState


def pay(state: GameState, player: int, price: Sequence[int]) -> None:
    """Pay the whole price, or reject the command. So this must be a command's last check and its first change."""
    check_price(state, player, price)
    refund(state, player, [-amount for amount in price])


def check_price(state: GameState, player: int, price: Sequence[int]) -> None:
    stock = state.world.players[player].stock
    lacking = [
        f"{RESOURCES[index]} (it costs {amount}, and there is {stock[index]})"
        for index, amount in enumerate(price)
        if stock[index] < amount
    ]
    if lacking:
        raise RejectedError(f"not enough {' or '.join(lacking)}")


def times_affordable(state: GameState, player: int, price: Sequence[int], most: int) -> int:
    stock = state.world.players[player].stock
    return min([most, *(stock[index] // amount for index, amount in enumerate(price) if amount)])


def refund(state: GameState, player: int, paid: Sequence[int]) -> None:
    for index, amount in enumerate(paid):
        state.world.players[player].stock[index] += amount


def write_off(state: GameState, flow: ResourceFlow, paid: Sequence[int]) -> None:
    """Record in the ledger that a payment cannot be refunded any more."""
    for index, amount in enumerate(paid):
        record_flow(state.world, flow, index, amount)
