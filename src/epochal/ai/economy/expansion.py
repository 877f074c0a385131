"""The economy's wishes: citizens, towns to train them, drop-offs near their work, and farms."""

from collections.abc import Iterator

import numpy as np

from epochal.ai.budget import Wish, affordable
from epochal.ai.building_placement import farm_plots, find_plot
from epochal.ai.construction import wish_for_each, wish_to_build
from epochal.ai.economy.gathering import wanted_gatherers
from epochal.ai.economy.resource_sites import FOOD, fixed_sites, gatherers
from epochal.ai.geometry import Place, Things, distances_to_nearest, goals_of, middle, nearest, place_of, window, within
from epochal.ai.production import is_advancing, makers_of, queued, wish_to_train
from epochal.ai.turn import Turn, ids
from epochal.sim.commands.schema import Cancel
from epochal.sim.kernel.constants import WHOLE
from epochal.sim.kernel.enums import Job, Role, Task


def citizens_wanted(turn: Turn) -> int:
    level, economy, limit = turn.level, turn.ai.economy, turn.view.population_limit
    if limit is None:
        return level.citizens
    wanted = max(level.citizens, min(limit * level.limit_citizens_percent // 100, economy.citizens_max))
    return min(wanted, limit * economy.citizens_max_percent // 100)


def wish_for_capital(turn: Turn) -> Iterator[Wish]:
    """With nowhere to train citizens, nothing else matters."""
    catalogue = turn.catalogue
    if not catalogue.advances[turn.buildings["type"]].any():
        capitals = [each for each in catalogue.buildable if catalogue.advances[each]]
        yield from (wish_to_build(turn, each, turn.home) for each in capitals[:1])


def wish_for_citizens(turn: Turn) -> Iterator[Wish]:
    types = turn.catalogue.citizens
    if types and (lacking := citizens_wanted(turn) - len(turn.citizens) - queued(turn, types)) > 0:
        yield wish_to_train(turn, types[0], lacking)


def wish_for_seed_corn(turn: Turn) -> Iterator[Wish]:
    """A people too small to keep its town training keeps the price of the citizens who will make it large enough."""
    lacking = min(turn.ai.economy.settled_citizens, citizens_wanted(turn)) - len(turn.citizens)
    if turn.catalogue.citizens and lacking > 0:
        yield Wish(turn.catalogue.price(turn.catalogue.citizens[0]) * lacking, lambda _: 0, is_saved_for=True)


def wish_for_last_citizen(turn: Turn) -> Iterator[Wish]:
    """A town with no citizens and no food is dead, so in a massacre one citizen's price is kept until it is over."""
    types = turn.catalogue.citizens
    if not types or len(turn.citizens) > turn.ai.fighting.last_citizens:
        return
    price = turn.catalogue.price(types[0])
    if queued(turn, types[:1]) and not affordable(turn.view.stock(), price, 1):
        turn.send(Cancel(do="cancel", units=ids(makers_of(turn, types[0])), type=turn.catalogue.names[types[0]]))
    yield Wish(price, lambda _: 0, is_saved_for=True)


def wish_for_farms(turn: Turn) -> Iterator[Wish]:
    catalogue = turn.catalogue
    farm, granary = catalogue.building(Role.FARM), catalogue.building(Role.GRANARY)
    wanted = int(wanted_gatherers(turn)[FOOD]) // WHOLE - len(turn.of_role(turn.buildings, Role.FARM))
    if not (farm and granary and wanted > 0):
        return
    wild = fixed_sites(turn, Job.FORAGE, [window(turn.home, turn.ai.economy.farm_tiles)])
    if (lacking := wanted - int(wild["room"].sum())) <= 0:
        return
    granaries = turn.of_role(turn.buildings, Role.GRANARY)
    plots = farm_plots(turn, turn.safe(granaries.compress(granaries["finished"])))
    if not plots and granaries["finished"].all():
        yield wish_to_build(turn, granary, turn.home)
    yield wish_for_each(turn, farm, plots[:lacking], lacking)


def wish_for_settlement(turn: Turn) -> Iterator[Wish]:
    if (number := turn.catalogue.building(Role.TOWN)) and (
        place := remote_work(turn, turn.ai.economy.settlement_workers)
    ):
        yield wish_to_build(turn, number, place, turn.ai.economy.haul_tiles // 2)


def remote_work(turn: Turn, workers_min: int) -> Place | None:
    """Where the most citizens have a long haul, if a drop-off fits there."""
    depots, haul_tiles = turn.of_role(turn.buildings, Role.TOWN), turn.ai.economy.haul_tiles
    working = gatherers(turn, turn.citizens)
    sites = goals_of(working.compress((working["job"] != Job.FARM) & (working["job"] != Job.HUNT)))
    if not len(depots):
        return None
    remote = turn.safe(sites.compress(distances_to_nearest(sites, depots) > haul_tiles))
    while len(remote) >= workers_min:
        is_near = sum((remote[axis][:, None] - remote[axis]) ** 2 for axis in "xy") <= (haul_tiles // 2) ** 2
        crowd = np.asarray(is_near)[np.sum(is_near, axis=1).argmax()]
        if crowd.sum() < workers_min:
            break
        place = middle(remote.compress(crowd))
        if find_plot(turn, turn.catalogue.building(Role.TOWN), place, haul_tiles // 2):
            return place
        remote = remote.compress(~crowd)
    return None


def wish_for_town(turn: Turn, *, is_saving: bool) -> Iterator[Wish]:
    """Another place to train citizens is a Settlement that some of them have moved into."""
    towns, wanted = turn.of_role(turn.buildings, Role.TOWN), citizens_wanted(turn)
    capitals = int(turn.catalogue.advances[towns["type"]].sum())
    per_town = turn.ai.economy.citizens_per_town
    is_wanted = capitals < turn.level.towns * max(wanted // max(turn.level.citizens, 1), 1)
    # Each town takes the food of so many citizens, unless there is food in store.
    types, citizens = turn.catalogue.citizens, len(turn.citizens)
    paid_for = affordable(turn.view.stock(), turn.catalogue.price(types[0]), wanted) if types else 0
    is_fed = capitals * per_town <= citizens * (not is_saving) + paid_for * (
        citizens >= capitals + turn.ai.economy.settlers_min
    )
    if not (is_wanted and is_fed and citizens <= wanted - per_town):
        return
    settlements = towns.compress(~turn.catalogue.advances[towns["type"]])
    if len(settlements):
        # One that is new may be needed for the next epoch, and a Town Center does not count.
        is_spare = (settlements["built_in_epoch"] < turn.view.epoch) | is_advancing(turn) | (paid_for >= per_town)
        _populate(turn, turn.safe(settlements.compress(is_spare & (settlements["finished"] != 0))))
    elif number := turn.catalogue.building(Role.TOWN):
        yield wish_to_build(turn, number, remote_work(turn, 1) or turn.home)


def _populate(turn: Turn, settlements: Things) -> None:
    settlements = turn.unshunned(settlements)
    if not len(settlements) or (turn.citizens["task"] == Task.POPULATE).any():
        return
    # Those who move in add to the loads from mines nearby.
    miners = turn.citizens.compress(turn.citizens["job"] >= Job.STONE)
    settlement = max(
        nearest(settlements, turn.home, len(settlements)),
        key=lambda each: (each["populated"], len(within(miners, place_of(each), turn.ai.economy.haul_tiles))),
    )
    lacking = int(turn.catalogue.stats["populated_max"][settlement["type"]] - settlement["populated"])
    settlers = turn.take_nearest(place_of(settlement), lacking)
    if len(settlers) and not turn.work("populate", settlers, int(settlement["id"])):
        turn.shun(int(settlement["id"]))
