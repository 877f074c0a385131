"""Purchase requests for the economy: citizens, towns to train them, drop-offs near their work, and farms."""

from collections.abc import Iterator

from epochal.ai.budget import PurchaseRequest, affordable
from epochal.ai.building_placement import farm_plots, find_plot, safe_ground
from epochal.ai.construction import request_building, request_buildings_at
from epochal.ai.economy.gathering import wanted_gatherers
from epochal.ai.economy.resource_sites import FOOD, gatherers
from epochal.ai.geometry import (
    Position,
    Records,
    adjacent_to,
    distances_to_nearest,
    goals_of,
    largest_crowd,
    marked_tiles,
    middle,
    nearest,
    position_of,
    window,
    within,
)
from epochal.ai.ground import GroundKind
from epochal.ai.production import producers_of, queued_count, request_units
from epochal.ai.turn import Turn, ids, without
from epochal.sim.commands.schema import CancelCommand
from epochal.sim.kernel.constants import ENTITIES_MAX, RATIO_ONE
from epochal.sim.kernel.enums import EntityRole, Job, Task
from epochal.sim.kernel.traits import MINING_JOBS, are_in


def citizens_wanted(turn: Turn) -> int:
    level, economy = turn.level, turn.ai.economy
    limit = ENTITIES_MAX if turn.view.population_limit is None else turn.view.population_limit
    share = level.limit_citizens_percent
    most = economy.citizens_max * share // max(turn.ai.hard.limit_citizens_percent, share, 1)
    wanted = max(level.citizens, min(limit * share // 100, most))
    return min(wanted, limit * economy.citizens_max_percent // 100)


def request_capital(turn: Turn) -> Iterator[PurchaseRequest]:
    """Request a building that trains citizens if it has none, and move a town that enemy towers have made useless."""
    catalogue, towns = turn.catalogue, turn.towns
    capitals = turn.of(towns, catalogue.advances)
    if not len(capitals):
        choices = [each for each in catalogue.buildable if catalogue.advances[each]]
        yield from (request_building(turn, each, safe_ground(turn, turn.home)) for each in choices[:1])
    elif not len(turn.beyond_towers(towns)) and (number := catalogue.building(EntityRole.TOWN)):
        yield request_building(turn, number, safe_ground(turn, remote_work_position(turn, 1) or turn.home))
    elif not len(turn.beyond_towers(capitals)) and len(turn.citizens) >= turn.ai.economy.settlers_min:
        _populate(turn, turn.safe(towns.compress(towns["finished"])))


def request_citizens(turn: Turn) -> Iterator[PurchaseRequest]:
    types = turn.catalogue.citizens
    if types and (lacking := citizens_wanted(turn) - len(turn.citizens) - queued_count(turn, types)) > 0:
        yield request_units(turn, types[0], lacking)


def is_town_besieged(turn: Turn) -> bool:
    """Whether a new citizen would come out under an enemy's fire, wherever it was trained."""
    return not len(turn.safe(turn.of(turn.finished, turn.catalogue.advances)))


def reserve_for_citizens(turn: Turn) -> Iterator[PurchaseRequest]:
    """Reserve food for new citizens until there are enough to keep the town busy."""
    lacking = min(turn.ai.economy.settled_citizens, citizens_wanted(turn)) - len(turn.citizens)
    if turn.catalogue.citizens and lacking > 0:
        yield PurchaseRequest(
            turn.catalogue.price(turn.catalogue.citizens[0]) * lacking, lambda _: 0, is_saved_for=True
        )


def reserve_for_last_citizen(turn: Turn) -> Iterator[PurchaseRequest]:
    """Reserve one citizen's price while a raid kills the last few.

    With no citizens and no food, it could not recover.
    """
    types = turn.catalogue.citizens
    if not types or len(turn.citizens) > turn.ai.fighting.last_citizens:
        return
    price = turn.catalogue.price(types[0])
    if queued_count(turn, types[:1]) and not affordable(turn.view.stock(), price, 1):
        turn.enqueue(
            CancelCommand(do="cancel", units=ids(producers_of(turn, types[0])), type=turn.catalogue.names[types[0]])
        )
    yield PurchaseRequest(price, lambda _: 0, is_saved_for=True)


def request_farms(turn: Turn) -> Iterator[PurchaseRequest]:
    catalogue = turn.catalogue
    farm, granary = catalogue.building(EntityRole.FARM), catalogue.building(EntityRole.GRANARY)
    wanted = int(wanted_gatherers(turn)[FOOD]) // RATIO_ONE - len(turn.of_role(turn.buildings, EntityRole.FARM))
    wanted -= int((gatherers(turn, turn.citizens)["job"] == Job.HUNT.value).sum())
    if not (farm and granary and wanted > 0):
        return
    if (lacking := wanted - _room_at_forage(turn)) <= 0:
        return
    granaries = turn.of_role(turn.buildings, EntityRole.GRANARY)
    plots = farm_plots(turn, turn.safe(granaries.compress(granaries["finished"])))
    if not plots and granaries["finished"].all():
        yield request_building(turn, granary, turn.home)
    yield request_buildings_at(turn, farm, plots[:lacking], lacking)


def _room_at_forage(turn: Turn) -> int:
    """The gatherers that the forage near its town has room for. A raid passes, so only towers rule a patch out."""
    area, stats = window(turn.home, turn.ai.economy.farm_tiles), turn.catalogue.stats
    is_patch = (turn.memory.ground[area] == GroundKind.FORAGE.value) & adjacent_to(turn.memory.reach[area])
    return len(turn.beyond_towers(marked_tiles(is_patch, area))) * int(
        stats["workers_max"][stats["job"] == Job.FORAGE.value].max(initial=0)
    )


def request_settlement(turn: Turn) -> Iterator[PurchaseRequest]:
    # Those whom a raid has driven off will soon be back.
    if turn.was_raided_within(turn.ai.economy.hurry_s):
        return
    if (number := turn.catalogue.building(EntityRole.TOWN)) and (
        position := remote_work_position(turn, turn.ai.economy.settlement_workers)
    ):
        yield request_building(turn, number, position, turn.ai.economy.haul_tiles // 2)


def remote_work_position(turn: Turn, workers_min: int) -> Position | None:
    """The position where the most citizens work far from a drop-off, if a new drop-off fits there."""
    depots, haul_tiles = turn.beyond_towers(turn.towns), turn.ai.economy.haul_tiles
    working = gatherers(turn, turn.citizens)
    sites = goals_of(working.compress((working["job"] != Job.FARM) & (working["job"] != Job.HUNT)))
    remote = turn.safe(sites.compress(distances_to_nearest(sites, depots) > haul_tiles) if len(depots) else sites)
    while len(remote) >= workers_min:
        crowd = largest_crowd(remote, haul_tiles // 2)
        if crowd.sum() < workers_min:
            break
        position = middle(remote.compress(crowd))
        if find_plot(turn, turn.catalogue.building(EntityRole.TOWN), position, haul_tiles // 2):
            return position
        remote = remote.compress(~crowd)
    return None


def request_town(turn: Turn, *, is_saving: bool) -> Iterator[PurchaseRequest]:
    """Add a building that trains citizens, by building a Settlement and then populating it."""
    towns, wanted = turn.towns, citizens_wanted(turn)
    capitals = int(turn.catalogue.advances[towns["type"]].sum())
    per_town = max(turn.ai.economy.citizens_per_town * turn.opening.town_percent // 100, 1)
    is_wanted = capitals < turn.level.towns * max(wanted // max(turn.level.citizens, 1), 1)
    # Each town needs this many citizens to gather its food, unless there is food in stock.
    types, citizens = turn.catalogue.citizens, len(turn.citizens)
    paid_for = affordable(turn.view.stock(), turn.catalogue.price(types[0]), wanted) if types else 0
    is_fed = capitals * per_town <= citizens * (not is_saving) + paid_for * (
        citizens >= capitals + turn.ai.economy.settlers_min
    )
    if not (is_wanted and is_fed and citizens <= wanted - per_town):
        return
    settlements = towns.compress(~turn.catalogue.advances[towns["type"]])
    if len(settlements):
        _populate(turn, turn.safe(settlements.compress(settlements["finished"])))
    elif number := turn.catalogue.building(EntityRole.TOWN):
        yield request_building(turn, number, remote_work_position(turn, 1) or turn.home)


def _populate(turn: Turn, settlements: Records) -> None:
    settlements = turn.without_ignored(settlements)
    if not len(settlements) or (turn.citizens["task"] == Task.POPULATE).any():
        return
    # Citizens who populate it add a bonus to the loads from nearby mines.
    miners = turn.citizens.compress(are_in(turn.citizens["job"], MINING_JOBS))
    settlement = max(
        nearest(settlements, turn.home, len(settlements)),
        key=lambda each: (each["populated"], len(within(miners, position_of(each), turn.ai.economy.haul_tiles))),
    )
    lacking = int(turn.catalogue.stats["populated_max"][settlement["type"]] - settlement["populated"])
    settlers = turn.take_nearest(position_of(settlement), lacking)
    # They will vanish, and must not be taken for killed.
    turn.memory.civilians = without(turn.memory.civilians, settlers)
    if len(settlers) and not turn.work("populate", settlers, int(settlement["id"])):
        turn.ignore(int(settlement["id"]))
