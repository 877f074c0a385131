"""Lays foundations, and sends citizens to finish and repair buildings."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from epochal.ai.budget import PurchaseRequest, affordable
from epochal.ai.building_placement import find_plot
from epochal.ai.catalogue import MILLISECONDS
from epochal.ai.geometry import Position, Records, beyond, on_map, position_of, tile_centre, values_at
from epochal.ai.ground import GroundKind, footprint
from epochal.ai.perception import mark_foundation, update_reach
from epochal.ai.production import request_units, usable
from epochal.ai.scouting import enemy_direction
from epochal.ai.turn import Turn, ids, is_in
from epochal.sim.commands.schema import BuildCommand, SimpleCommand
from epochal.sim.kernel.enums import EntityRole


def request_building(
    turn: Turn, number: int, near: Position, tiles_max: int | None = None, count: int = 1
) -> PurchaseRequest:
    def buy(most: int) -> int:
        return _repeat(
            most,
            lambda: (
                _may_lay_foundation(turn) and lay_foundation(turn, number, find_plot(turn, number, near, tiles_max))
            ),
        )

    return PurchaseRequest(turn.catalogue.price(number), buy, count, count)


def request_trained(turn: Turn, unit: int, count: int) -> Iterator[PurchaseRequest]:
    """Request units, or first the building that trains them."""
    if not unit or count <= 0:
        return
    if producer_count(turn, [unit]):
        yield replace(request_units(turn, unit, count), is_steady=False)
    else:
        yield from request_producer(turn, unit)


def request_producer(turn: Turn, unit: int, count: int = 1) -> Iterator[PurchaseRequest]:
    producers = [each for each in turn.catalogue.producers(unit) if each in turn.catalogue.buildable]
    # A foundation falls to one shot, so it goes on the side away from the enemy.
    near = on_map(beyond(turn.home, enemy_direction(turn), 2), turn.view.size)
    yield from (request_building(turn, each, near, count=count) for each in producers[:1])


def producer_count(turn: Turn, units: list[int]) -> int:
    """Its usable buildings that train any of these types, unfinished ones too."""
    types = [producer for each in units for producer in turn.catalogue.producers(each)]
    return len(usable(turn, turn.of_types(turn.buildings, types)))


def request_buildings_at(turn: Turn, number: int, positions: list[Position], planned: int) -> PurchaseRequest:
    """A request to build at given positions, as for farms and pieces of wall."""
    return PurchaseRequest(
        turn.catalogue.price(number),
        lambda most: sum(lay_foundation(turn, number, position) for position in positions[:most]),
        len(positions),
        planned,
        is_steady=True,
    )


def lay_foundation(turn: Turn, number: int, position: Position | None) -> bool:
    """Lay a foundation with the nearest free citizens. Returns whether the command was accepted."""
    if position is None or not len(builders := turn.take_nearest(position, _crew_size(turn, number))):
        return False
    is_even = turn.catalogue.side_tiles(number) % 2 == 0
    centre = [float(each) for each in position] if is_even else tile_centre(position)
    if is_laid := turn.send(
        BuildCommand(do="build", units=ids(builders), type=turn.catalogue.names[number], at=centre)
    ):
        mark_foundation(turn, number, position)
        turn.foundations_laid += 1
    else:
        # The ground has changed since it was last seen.
        turn.memory.ground[footprint(position, turn.catalogue.side_tiles(number))] = GroundKind.UNKNOWN
        update_reach(turn)
    return is_laid


def repair_buildings(turn: Turn) -> None:
    """Send citizens to a foundation that has lost its builders, or else to a damaged building."""
    buildings = turn.buildings
    is_hurt = buildings["hp"] < buildings["max_hp"] // 100 * turn.ai.town.repair_below_percent
    in_need = buildings.compress((buildings["finished"] == 0) | is_hurt)
    in_need = turn.without_ignored(turn.safe(in_need.compress(~is_in(in_need["id"], turn.citizens["target"]))))
    stock = turn.view.stock()
    for building in in_need.take(in_need["finished"].argsort(kind="stable")):
        if not building["finished"] or affordable(stock, turn.catalogue.price(building["type"]), 1):
            _repair(turn, building)
            return


def _repair(turn: Turn, building: Records) -> None:
    crew = turn.take_nearest(position_of(building), _crew_size(turn, int(building["type"])))
    if not len(crew) or turn.work("repair", crew, int(building["id"])):
        return
    if building["finished"] or not values_at(turn.memory.reach, crew).all():
        turn.ignore(int(building["id"]))
    else:
        turn.send(SimpleCommand(do="delete", units=int(building["id"])))


def _repeat(most: int, attempt: Callable[[], bool]) -> int:
    return next((done for done in range(most) if not attempt()), most)


def _may_lay_foundation(turn: Turn) -> bool:
    if turn.foundations_laid >= turn.ai.town.foundations_per_turn:
        return False
    foundations = turn.buildings.compress(turn.buildings["finished"] == 0)
    roles = turn.catalogue.role[turn.safe(foundations)["type"]]
    under_way = int(((roles != EntityRole.WALL) & (roles != EntityRole.FARM)).sum()) + turn.foundations_laid
    return under_way <= len(turn.citizens) // turn.ai.town.citizens_per_foundation


def _crew_size(turn: Turn, number: int) -> int:
    town = turn.ai.town
    return max(
        min(turn.catalogue.time_ms(number) // MILLISECONDS // town.work_per_builder_s, len(turn.citizens) * 3 // 5), 1
    )
