"""Purchase requests for what defends a town: towers, houses for morale, and anti-aircraft guns."""

from collections.abc import Iterator

from epochal.ai.budget import PurchaseRequest, affordable
from epochal.ai.construction import producer_count, request_building, request_trained
from epochal.ai.economy.resource_sites import gatherers
from epochal.ai.geometry import (
    Position,
    Records,
    beyond,
    distance,
    distances,
    distances_to_nearest,
    goals_of,
    middle,
    on_map,
    position_of,
    towards,
    within,
)
from epochal.ai.production import owned_count
from epochal.ai.scouting import enemy_direction
from epochal.ai.turn import Turn
from epochal.sim.kernel.enums import EntityKind, EntityRole, Job
from epochal.sim.kernel.traits import Trait, are_in


def request_tower(turn: Turn) -> Iterator[PurchaseRequest]:
    """Request the next tower by its first town. Until the town is large, it uses only the stone in stock."""
    catalogue, level = turn.catalogue, turn.level
    towers = within(turn.of(turn.buildings, catalogue.is_tower), turn.home, turn.ai.fighting.town_tiles)
    wanted = (
        level.home_towers
        if turn.notes.provoked
        else min(level.home_towers, max(len(turn.citizens) // max(turn.ai.town.fortify_citizens, 1), 1))
    )
    if (
        (number := catalogue.building(EntityRole.TOWER))
        and len(towers) < wanted
        and towers["finished"].all()
        and _may_spend_stone(turn, number)
    ):
        yield request_building(turn, number, _tower_position(turn, towers, number), turn.ai.fighting.refuge_tiles)


def request_house(turn: Turn) -> Iterator[PurchaseRequest]:
    """Request a house, which gives morale to the defenders near a town."""
    number, tiles = turn.catalogue.building(EntityRole.HOUSE), turn.ai.fighting.refuge_tiles
    wanted = min(turn.ai.town.houses, len(turn.soldiers) // turn.ai.town.soldiers_per_house)
    if (
        number
        and len(within(turn.of_role(turn.buildings, EntityRole.HOUSE), turn.home, tiles)) < wanted
        and _may_spend_stone(turn, number)
    ):
        yield request_building(turn, number, turn.home, tiles)


def request_anti_air(turn: Turn) -> Iterator[PurchaseRequest]:
    """Request guns by its towns, and units to go with the army, once it has seen enemy aircraft or their base."""
    catalogue = turn.catalogue
    has_base = are_in(Trait.AIR_BASE, catalogue.stats["traits"][turn.enemies["type"]]).any()
    if not (aircraft := max(turn.notes.aircraft_seen, int(has_base))):
        return
    wanted = -(-aircraft * turn.ai.recruiting.anti_air_percent // 100)
    is_gun = catalogue.is_anti_air & (catalogue.stats["kind"] == EntityKind.BUILDING.value)
    guns, offered = turn.of(turn.buildings, is_gun), [each for each in catalogue.buildable if is_gun[each]]
    if offered and len(turn.towns) and len(guns) <= wanted // 2 and guns["finished"].all():
        gaps = distances_to_nearest(turn.towns, guns) if len(guns) else -distances(turn.towns, turn.home)
        yield request_building(turn, offered[0], position_of(turn.towns[gaps.argmax()]), turn.ai.fighting.refuge_tiles)
    is_mobile = catalogue.is_anti_air & ~catalogue.is_armed & ~catalogue.is_ship
    if turn.notes.aircraft_seen and (units := catalogue.offered(is_mobile)):
        best = min(units, key=lambda each: (not producer_count(turn, [each]), catalogue.is_plane[each]))
        yield from request_trained(turn, best, min(wanted, len(turn.soldiers) // 2) - owned_count(turn, is_mobile))


def _may_spend_stone(turn: Turn, number: int) -> bool:
    is_large = len(turn.citizens) >= max(turn.level.wall_citizens, turn.ai.economy.settled_citizens)
    return is_large or affordable(turn.view.stock(), turn.catalogue.price(number), 1) > 0


def _tower_position(turn: Turn, towers: Records, number: int) -> Position:
    """The first faces the enemy. Each later one covers gatherers whom the others do not."""
    tiles = turn.ai.fighting.crowd_tiles - 1
    if not len(towers):
        return towards(turn.home, enemy_direction(turn), tiles)
    working = gatherers(turn, turn.citizens)
    reach = int(turn.catalogue.range_tiles[number])
    sites = within(goals_of(working.compress(working["job"] != Job.HUNT.value)), turn.home, turn.ai.fighting.town_tiles)
    if len(sites := sites.compress(distances_to_nearest(sites, towers) > reach // 2 + 1)):
        # Raiders come first to the work that is farthest out.
        farthest = position_of(sites[distances(sites, turn.home).argmax()])
        return towards(turn.home, farthest, min(turn.ai.fighting.refuge_tiles, distance(turn.home, farthest) - 1))
    return on_map(beyond(turn.home, middle(towers), tiles), turn.view.size)
