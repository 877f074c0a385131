"""Purchase requests for what defends a town: towers, houses for morale, and anti-aircraft guns."""

from collections.abc import Iterator

import numpy as np

from epochal.ai.budget import PurchaseRequest, affordable
from epochal.ai.construction import producer_count, request_building, request_trained
from epochal.ai.economy.resource_sites import FOOD, gatherers
from epochal.ai.geometry import (
    Position,
    Records,
    beyond,
    distance,
    distances,
    distances_to_nearest,
    goals_of,
    marked_tiles,
    middle,
    nearest,
    on_map,
    position_of,
    towards,
    window,
    within,
)
from epochal.ai.ground import SITES
from epochal.ai.production import owned_count, producers_of
from epochal.ai.scouting import enemy_direction
from epochal.ai.turn import Turn, ids
from epochal.sim.commands.schema import CancelCommand
from epochal.sim.kernel.enums import EntityKind, EntityRole, Job
from epochal.sim.kernel.traits import Trait, are_in
from epochal.sim.maps.grids import Mask

FIRST_TOWERS = 3
"""These are built at once, as an enemy's first citizens could be building beside its town within two minutes."""


def request_tower(turn: Turn) -> Iterator[PurchaseRequest]:
    """Request the next tower by its first town. Until the town is large, it uses only the stone in stock."""
    catalogue, level = turn.catalogue, turn.level
    towers = within(turn.of(turn.buildings, catalogue.is_tower), turn.home, turn.ai.fighting.town_tiles)
    wanted = (
        level.home_towers
        if turn.notes.provoked
        else min(level.home_towers, max(len(turn.citizens) // max(turn.ai.town.fortify_citizens, 1), FIRST_TOWERS))
    )
    if (
        (number := catalogue.building(EntityRole.TOWER))
        and len(towers) < wanted
        and (towers["finished"].all() or not turn.notes.provoked)
        and _may_spend_stone(turn, number)
    ):
        yield request_building(turn, number, _tower_position(turn, towers, number), turn.ai.fighting.crowd_tiles)


def request_house(turn: Turn) -> Iterator[PurchaseRequest]:
    """Request a house, which gives morale to the defenders near a town."""
    number, tiles = turn.catalogue.building(EntityRole.HOUSE), turn.ai.fighting.refuge_tiles
    wanted = min(turn.ai.town.houses, turn.catalogue.army_size(turn.soldiers) // turn.ai.town.soldiers_per_house)
    if (
        number
        and len(within(turn.of_role(turn.buildings, EntityRole.HOUSE), turn.home, tiles)) < wanted
        and _may_spend_stone(turn, number)
    ):
        yield request_building(turn, number, turn.home, tiles)


def request_anti_air(turn: Turn) -> Iterator[PurchaseRequest]:
    """Request guns by its gatherers, and units to go with the army, once it has seen enemy aircraft or their base.

    One aircraft kills a town's citizens sooner than a gun can be paid for, so the first guns do not wait for that.
    """
    catalogue, seen = turn.catalogue, turn.notes.aircraft_seen
    flying = catalogue.offered(catalogue.is_aircraft & catalogue.is_armed)
    is_base = are_in(Trait.AIR_BASE, catalogue.stats["traits"])
    is_base[[each for number in flying for each in catalogue.producers(number)]] = True
    has_base = is_base[turn.enemies["type"]].any()
    wanted = -(-max(seen, int(has_base)) * turn.ai.recruiting.anti_air_percent // 100)
    is_gun = catalogue.is_anti_air & (catalogue.stats["kind"] == EntityKind.BUILDING.value)
    offered = [each for each in catalogue.buildable if is_gun[each]]
    usual = min(turn.level.home_guns, len(turn.citizens) // turn.ai.town.citizens_per_gun)
    guns_wanted = max(wanted // 2 + (wanted > 0), usual)
    is_mobile = _is_mobile_anti_air(turn)
    if seen and (best := _best_anti_air_unit(turn)):
        if not (owned_count(turn, is_mobile) or len(turn.of(turn.buildings, is_gun))):
            _cancel_training(turn)
        yield from request_trained(turn, best, min(wanted, len(turn.citizens) // 3) - owned_count(turn, is_mobile))
    if offered and len(guns := turn.of(turn.buildings, is_gun)) < guns_wanted and guns["finished"].all():
        yield request_building(turn, offered[0], _gun_position(turn, guns), turn.ai.fighting.town_tiles)


def reserve_for_anti_air(turn: Turn) -> Iterator[PurchaseRequest]:
    """Keep the price of one anti-aircraft unit, but for its food, until it knows what the enemy trains.

    An aircraft that hovers over its town stops all gathering, so it could not earn the price afterwards.
    """
    catalogue, notes = turn.catalogue, turn.notes
    is_unknown = len(turn.soldiers) > 0 and not (notes.enemy_types or notes.aircraft_seen or notes.is_cut_off)
    has_gun = len(turn.of(turn.own, catalogue.is_anti_air)) > 0
    if not (turn.level.home_guns and is_unknown) or has_gun:
        return
    if catalogue.offered(catalogue.is_soldier & catalogue.is_aircraft) and (best := _best_anti_air_unit(turn)):
        price = catalogue.price(best).copy()
        price[FOOD] = 0
        yield PurchaseRequest(price, lambda _: 0, is_steady=True, is_saved_for=True)


def _is_mobile_anti_air(turn: Turn) -> Mask:
    catalogue = turn.catalogue
    is_unit = catalogue.stats["kind"] == EntityKind.UNIT.value
    return np.asarray(catalogue.is_anti_air & is_unit & ~catalogue.is_armed & ~catalogue.is_ship)


def _best_anti_air_unit(turn: Turn) -> int:
    """One that it has the building for, if it can. It is 0 if none is offered."""
    units = turn.catalogue.offered(_is_mobile_anti_air(turn))
    return min(units, key=lambda each: (not producer_count(turn, [each]), turn.catalogue.is_plane[each]), default=0)


def _cancel_training(turn: Turn) -> None:
    """Free the buildings and the resources for something that cannot wait."""
    for number in (*turn.catalogue.soldiers, *turn.catalogue.citizens):
        if turn.queued[name := turn.catalogue.names[number]]:
            turn.enqueue(CancelCommand(do="cancel", units=ids(producers_of(turn, number)), type=name))


def request_temple(turn: Turn) -> Iterator[PurchaseRequest]:
    """Request a building that keeps calamities from its town, once it has seen one, or a caster or its building."""
    catalogue, buildings = turn.catalogue, turn.view.rules.buildings
    protecting = [
        each
        for each in catalogue.buildable
        if any(aura.effect == "no_calamities" for aura in buildings[catalogue.names[each]].auras.values())
    ]
    is_sign = catalogue.is_caster & catalogue.is_support & (catalogue.stats["conversion"] == 0)
    is_sign[protecting] = True
    is_feared = turn.hazards or is_sign[turn.enemies["type"]].any() or is_sign[[*turn.notes.enemy_types]].any()
    if protecting and is_feared and turn.level.counter_percent and not len(turn.of_types(turn.buildings, protecting)):
        yield request_building(turn, protecting[0], turn.home)


def _gun_position(turn: Turn, guns: Records) -> Position:
    """The first stands among its gatherers, and each later one by those who are farthest from a gun."""
    sites = within(goals_of(gatherers(turn, turn.citizens)), turn.home, 2 * turn.ai.fighting.town_tiles)
    if not len(sites):
        return turn.home
    if not len(guns):
        return int(sites["x"].sum()) // len(sites), int(sites["y"].sum()) // len(sites)
    return position_of(sites[distances_to_nearest(sites, guns).argmax()])


def _may_spend_stone(turn: Turn, number: int) -> bool:
    is_large = len(turn.citizens) >= max(turn.level.wall_citizens, turn.ai.economy.settled_citizens)
    return is_large or affordable(turn.view.stock(), turn.catalogue.price(number), 1) > 0


def _morale_tiles(turn: Turn) -> int:
    """The distance from a town within which a tower takes less damage."""
    auras = [aura for kind in turn.view.rules.buildings.values() if kind.advances for aura in kind.auras.values()]
    return int(max((aura.radius_tiles for aura in auras), default=turn.ai.fighting.town_tiles))


def _tower_position(turn: Turn, towers: Records, number: int) -> Position:
    """The first stand by its food, by its army's mine and facing the enemy. Later ones cover other gatherers."""
    tiles = turn.ai.fighting.crowd_tiles - 1
    for site in _vital_sites(turn):
        if not len(within(towers, site, turn.ai.fighting.crowd_tiles)) and not turn.tower_cover[site[::-1]]:
            # On the far side, it leaves an enemy no place for a tower that reaches the site.
            # An only tower must cover the town too.
            tiles = min(distance(site, turn.home) + (2 if turn.level.home_towers > 1 else -2), _morale_tiles(turn))
            return on_map(beyond(turn.home, site, -tiles), turn.view.size)
    ahead = towards(turn.home, enemy_direction(turn), turn.ai.fighting.crowd_tiles)
    if not len(within(towers, ahead, turn.ai.fighting.crowd_tiles)) and not turn.tower_cover[ahead[::-1]]:
        return ahead
    working = gatherers(turn, turn.citizens)
    reach = int(turn.catalogue.range_tiles[number])
    sites = within(goals_of(working.compress(working["job"] != Job.HUNT.value)), turn.home, turn.ai.fighting.town_tiles)
    if not len(towers):
        return turn.home
    if len(sites := sites.compress(distances_to_nearest(sites, towers) > reach // 2 + 1)):
        # Raiders come first to the work that is farthest out.
        farthest = position_of(sites[distances(sites, turn.home).argmax()])
        return towards(turn.home, farthest, min(turn.ai.fighting.refuge_tiles, distance(turn.home, farthest) - 1))
    return on_map(beyond(turn.home, middle(towers), tiles), turn.view.size)


def _vital_sites(turn: Turn) -> Iterator[Position]:
    """The nearest forage, and the nearest mine of each kind that its best soldiers need, if they are in its town."""
    area, price = (
        window(turn.home, turn.ai.fighting.town_tiles),
        turn.catalogue.stats["cost"][turn.notes.favourites[:1]],
    )
    for job in (Job.FORAGE, Job.GOLD, Job.IRON):
        is_needed = job == Job.FORAGE or price[:, turn.catalogue.resource_of_job[job]].any()
        sites = within(
            marked_tiles(turn.memory.ground[area] == SITES[job].value, area), turn.home, turn.ai.fighting.town_tiles
        )
        if is_needed and len(sites):
            yield middle(within(sites, position_of(nearest(sites, turn.home)[0]), 2))
