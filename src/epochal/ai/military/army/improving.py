"""Improvements. It buys one when that adds more to its army than soldiers for the same price would."""

from collections.abc import Iterator

import numpy as np

from epochal.ai.budget import PurchaseRequest
from epochal.ai.turn import Turn, ids
from epochal.data.customisation import Attribute
from epochal.sim.commands.schema import ChoiceCommand
from epochal.sim.kernel.enums import WeaponClass
from epochal.sim.rulebook import to_hundredths

SPEED_WORTH_PERCENT = 2
RANGE_WORTH_PERCENT = 12


def request_improvements(turn: Turn) -> Iterator[PurchaseRequest]:
    catalogue = turn.catalogue
    if not (turn.level.improvement_percent and len(turn.soldiers)):
        return
    counts = catalogue.count_by_type(turn.soldiers)
    for number in np.argsort(-counts, kind="stable")[:2].tolist():
        # Those that it has yet to train gain as well.
        users = int(counts[number]) + (len(turn.citizens) // 2 if number in turn.notes.favourites else 0)
        if catalogue.army_size(turn.of_types(turn.soldiers, [number])) < turn.ai.economy.research_users:
            break
        name, offers = catalogue.names[number], []
        for attribute, improvement in turn.view.rules.improvements.get(name, {}).items():
            if price := turn.view.improvement_price(name, attribute):
                gained_s = (
                    _gain_percent(turn, number, attribute, improvement.gain)
                    * users
                    * catalogue.work_s(catalogue.price(number))
                )
                offers.append(
                    (gained_s * turn.level.improvement_percent // catalogue.work_s(np.array(price)), attribute, price)
                )
        if offers and (best := max(offers))[0] >= 100 * 100:
            yield _request(turn, number, *best[1:])


def _request(turn: Turn, number: int, attribute: Attribute, price: list[int]) -> PurchaseRequest:
    command = ChoiceCommand(do="improve", units=ids(turn.of_types(turn.soldiers, [number])[:1]), type=attribute)
    return PurchaseRequest(np.array(price), lambda _: int(turn.send(command)))


def _gain_percent(turn: Turn, number: int, attribute: Attribute, gain: float) -> int:
    """What a level adds to a soldier's strength, which grows as the square root of its attack and its hit points."""
    catalogue, stats, amount = turn.catalogue, turn.catalogue.stats[number], to_hundredths(gain)
    if attribute in ("attack", "hp"):
        return 50 * amount // max(int(stats["attack" if attribute == "attack" else "max_hp"]), 1)
    if attribute == "range":
        tower_tiles = catalogue.range_tiles[turn.enemy_towers["type"]].max(initial=0)
        return RANGE_WORTH_PERCENT * (2 if 0 <= tower_tiles - catalogue.range_tiles[number] <= 1 else 1)
    if attribute.startswith("armor_") and len(
        foes := catalogue.stats[["weapon", "attack"]][turn.enemy_soldiers["type"]]
    ):
        attacks = foes["attack"][foes["weapon"] == WeaponClass[attribute.removeprefix("armor_").upper()].value]
        return 50 * amount * len(attacks) // max(int(foes["attack"].sum()), 1)
    return SPEED_WORTH_PERCENT * (attribute == "speed")
