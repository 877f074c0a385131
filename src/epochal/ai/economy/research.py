"""Purchase requests for the next epoch, for the buildings that it requires, and for researches."""

from collections.abc import Iterator

import numpy as np

from epochal.ai.budget import PurchaseRequest, affordable
from epochal.ai.catalogue import MILLISECONDS, zero_price
from epochal.ai.construction import request_building
from epochal.ai.economy.expansion import citizens_wanted, remote_work_position
from epochal.ai.economy.resource_sites import FOOD, forage_at_home, gatherers
from epochal.ai.production import RESEARCH_QUEUE_LIMIT, is_advancing, request_research
from epochal.ai.turn import Turn, ids
from epochal.data.schema import Research
from epochal.sim.commands.schema import SimpleCommand
from epochal.sim.kernel.enums import EntityRole, Job
from epochal.sim.kernel.records import Integers


def is_first_advance(turn: Turn) -> bool:
    return turn.view.epoch == 0


def is_advance_cheap(turn: Turn) -> bool:
    """Whether the next epoch costs so little for its economy that it comes before the army."""
    if is_first_advance(turn) or _is_last_epoch(turn):
        return False
    price_s = turn.catalogue.work_s(np.array(turn.view.advance_price()))
    return price_s * 5 <= 2 * len(turn.citizens) * turn.ai.economy.saving_s


def _is_last_epoch(turn: Turn) -> bool:
    return turn.view.epoch >= turn.view.rules.advancing.last_epoch


def reserve_food_for_farming(turn: Turn) -> PurchaseRequest | None:
    """A request that reserves all food, if what is left may not pay for the advances up to the epoch of farms."""
    farms = [each.first_epoch for each in turn.view.rules.buildings.values() if each.role == "farm"]
    epochs = min(farms, default=0) - turn.view.epoch - is_advancing(turn)
    if epochs <= 0 or _is_last_epoch(turn) or turn.seconds_since(0) < turn.level.first_epoch_s:
        return None
    economy, patches, price = turn.ai.economy, forage_at_home(turn), zero_price()
    amounts = turn.view.amounts(patches["x"], patches["y"])
    left = int(np.where(amounts, amounts, economy.unseen_food).sum()) + turn.view.stock()[FOOD]
    price[FOOD] = turn.view.advance_price()[FOOD] * epochs * economy.famine_percent // 100
    # Its citizens eat the last of it soon, so it must start to save well before.
    left -= len(turn.citizens) * economy.horizon_s * MILLISECONDS // 2 // int(turn.catalogue.work_ms[FOOD])
    return PurchaseRequest(price, lambda _: 0, planned=0, is_saved_for=True) if left < price[FOOD] else None


def request_advance(turn: Turn, useful: list[PurchaseRequest], *, is_urgent: bool) -> Iterator[PurchaseRequest]:
    """Request the next epoch and the buildings that it requires.

    `useful` buildings are wanted anyway, so come first.
    """
    towns = turn.finished.compress(turn.catalogue.advances[turn.finished["type"]])
    if _is_last_epoch(turn) or not len(towns) or is_advancing(turn):
        return
    price = np.array(turn.view.advance_price())
    if not (is_urgent or _is_time_to_advance(turn, price, len(towns))):
        return
    if (lacking := _qualifying_lacking(turn, finished_only=False)) > 0:
        yield from useful or _request_qualifying_building(turn, lacking)

    def buy(_: int) -> int:
        ready = turn.with_queue_below(towns, RESEARCH_QUEUE_LIMIT)
        is_bought = (
            len(ready) > 0
            and _qualifying_lacking(turn, finished_only=True) <= 0
            and turn.enqueue(SimpleCommand(do="advance", units=ids(ready)))
        )
        return int(is_bought)

    yield PurchaseRequest(price, buy, is_saved_for=True)


def _request_qualifying_building(turn: Turn, lacking: int) -> Iterator[PurchaseRequest]:
    """Request the cheapest building that counts towards an advance."""
    catalogue = turn.catalogue
    if offered := [each for each in catalogue.buildable if catalogue.qualifies[each] and not catalogue.on_shore[each]]:
        cheapest = min(offered, key=lambda each: catalogue.work_s(catalogue.price(each)))
        near = remote_work_position(turn, 1) if catalogue.role[cheapest] == EntityRole.TOWN else None
        request = request_building(turn, cheapest, near or turn.home, near and turn.ai.economy.haul_tiles // 2)
        yield PurchaseRequest(request.price, request.buy, planned=lacking)


def request_upgrades(turn: Turn) -> Iterator[PurchaseRequest]:
    """Request the upgrades of the types that it has enough of, or trains."""
    catalogue, least = turn.catalogue, turn.ai.economy.research_users
    # One tower is reason enough, because the upgrades of walls require those of towers.
    is_dear = catalogue.is_tower | catalogue.is_ferry | catalogue.is_siege | (catalogue.role == EntityRole.HERO.value)
    users = catalogue.count_by_type(turn.own) * np.where(is_dear, least, 1)
    users[turn.notes.favourites] += least * turn.view.has_enemies
    for name, types in catalogue.affected.items():
        if turn.view.rules.researches[name].upgrades and users[types].sum() >= least:
            yield from request_research(turn, name)


def request_researches(turn: Turn) -> Iterator[PurchaseRequest]:
    """Request the researches that speed up gathering enough to repay their price, and others if it is rich."""
    catalogue = turn.catalogue
    by_type = catalogue.count_by_type(turn.own)
    by_job = np.bincount(gatherers(turn, turn.citizens)["job"], minlength=len(Job))
    for name, types in catalogue.affected.items():
        research = turn.view.rules.researches[name]
        if research.jobs:
            is_wanted = _saved_s(turn, research, by_job) >= catalogue.work_s(np.array(research.cost.amounts()))
        else:
            is_wanted = (
                not research.upgrades and bool(by_type[types].any()) and has_to_spare(turn, research.cost.amounts())
            )
        if is_wanted:
            yield from request_research(turn, name)


def _saved_s(turn: Turn, research: Research, by_job: Integers) -> int:
    """The work that a research saves its present gatherers within the payback time."""
    effects = [each for each in research.effects.values() if each.job]
    percent = sum(abs(int(each.value)) * int(by_job[Job[str(each.job).upper()]]) for each in effects)
    saved_s = percent * turn.ai.economy.payback_s // 100
    # While the town researches, it trains no citizen.
    citizens = turn.catalogue.citizens
    if (
        citizens
        and len(turn.citizens) < citizens_wanted(turn)
        and turn.catalogue.advances[turn.catalogue.numbers[research.researched_at[0]]]
    ):
        lost_s = turn.ai.economy.payback_s - turn.catalogue.work_s(turn.catalogue.price(citizens[0]))
        saved_s -= max(lost_s, 0) * int(research.time_s) * MILLISECONDS // turn.catalogue.time_ms(citizens[0])
    return saved_s


def has_to_spare(turn: Turn, price: Integers | list[int]) -> bool:
    return (
        affordable(turn.view.stock() * 100, np.array(price), percent := turn.ai.economy.spare_price_percent) == percent
    )


def _is_time_to_advance(turn: Turn, price: Integers, town_count: int) -> bool:
    economy, citizens = turn.ai.economy, len(turn.citizens)
    # An advance stops a town from training, which a small population with a single town cannot afford.
    if has_to_spare(turn, price) and (town_count > 1 or citizens >= economy.citizens_per_town):
        return True
    least_s = turn.level.first_epoch_s if is_first_advance(turn) else turn.level.epoch_s
    is_in_reach = turn.catalogue.work_s(price) * 100 <= citizens * economy.saving_s * turn.opening.saving_percent
    is_grown = citizens * 100 >= citizens_wanted(turn) * economy.grown_percent
    is_rested = turn.seconds_since(turn.notes.epoch_tick) >= least_s
    return (is_in_reach or is_grown) and is_rested and _is_worth_an_army(turn, price)


def _is_worth_an_army(turn: Turn, price: Integers) -> bool:
    """An epoch makes the soldiers that it has better, so with few the price is better spent on more."""
    catalogue = turn.catalogue
    if (
        is_first_advance(turn)
        or is_advance_cheap(turn)
        or turn.view.epoch < turn.view.enemy_epoch
        or not turn.view.has_enemies
    ):
        return True
    army_s = catalogue.army_work_s(turn.soldiers)
    return 100 * army_s >= turn.level.advance_army_percent * catalogue.work_s(price)


def _qualifying_lacking(turn: Turn, *, finished_only: bool) -> int:
    buildings = turn.finished if finished_only else turn.buildings
    is_new = (buildings["built_in_epoch"] == turn.view.epoch) | (buildings["finished"] == 0)
    return turn.view.rules.advancing.buildings_required - int(
        (turn.catalogue.qualifies[buildings["type"]] & is_new).sum()
    )
