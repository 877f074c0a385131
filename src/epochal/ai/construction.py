"""Putting buildings up, and keeping them up."""

from collections.abc import Callable

from epochal.ai.budget import Wish, affordable
from epochal.ai.building_placement import find_plot
from epochal.ai.geometry import Place, Things, at, place_of, point
from epochal.ai.perception import Ground, find_reach, footprint, mark_foundation
from epochal.ai.turn import Turn, among, ids
from epochal.sim.commands.schema import Build, Plain
from epochal.sim.kernel.enums import Role


def wish_to_build(turn: Turn, number: int, near: Place, tiles_max: int | None = None, count: int = 1) -> Wish:
    def buy(most: int) -> int:
        return _repeat(most, lambda: _has_hands(turn) and lay(turn, number, find_plot(turn, number, near, tiles_max)))

    return Wish(turn.catalogue.price(number), buy, count, count)


def wish_for_each(turn: Turn, number: int, places: list[Place], planned: int) -> Wish:
    """For farms and pieces of wall, whose places are settled."""
    return Wish(
        turn.catalogue.price(number),
        lambda most: sum(lay(turn, number, place) for place in places[:most]),
        len(places),
        planned,
        is_steady=True,
    )


def lay(turn: Turn, number: int, place: Place | None) -> bool:
    if place is None or not len(builders := turn.take_nearest(place, _crew_size(turn, number))):
        return False
    is_even = turn.catalogue.side_tiles(number) % 2 == 0
    centre = [float(each) for each in place] if is_even else point(place)
    if is_laid := turn.send(Build(do="build", units=ids(builders), type=turn.catalogue.names[number], at=centre)):
        mark_foundation(turn, number, place)
        turn.foundations_laid += 1
    else:
        # The ground is not as it was last seen.
        turn.memory.ground[footprint(place, turn.catalogue.side_tiles(number))] = Ground.UNKNOWN
        find_reach(turn)
    return is_laid


def tend_buildings(turn: Turn) -> None:
    """Sends citizens to a foundation that has lost its builders, or else to something damaged."""
    buildings = turn.buildings
    is_hurt = buildings["hp"] < buildings["max_hp"] // 100 * turn.ai.town.repair_below_percent
    wanting = buildings.compress((buildings["finished"] == 0) | is_hurt)
    wanting = turn.unshunned(turn.safe(wanting.compress(~among(wanting["id"], turn.citizens["target"]))))
    stock = turn.view.stock()
    for building in wanting.take(wanting["finished"].argsort(kind="stable")):
        if not building["finished"] or affordable(stock, turn.catalogue.price(building["type"]), 1):
            _mend(turn, building)
            return


def _mend(turn: Turn, building: Things) -> None:
    crew = turn.take_nearest(place_of(building), _crew_size(turn, int(building["type"])))
    if not len(crew) or turn.work("repair", crew, int(building["id"])):
        return
    if building["finished"] or not at(turn.memory.reach, crew).all():
        turn.shun(int(building["id"]))
    else:
        turn.send(Plain(do="delete", units=int(building["id"])))


def _repeat(most: int, attempt: Callable[[], bool]) -> int:
    return next((done for done in range(most) if not attempt()), most)


def _has_hands(turn: Turn) -> bool:
    if turn.foundations_laid >= turn.ai.town.foundations_per_turn:
        return False
    foundations = turn.buildings.compress(turn.buildings["finished"] == 0)
    roles = turn.catalogue.role[turn.safe(foundations)["type"]]
    under_way = int(((roles != Role.WALL) & (roles != Role.FARM)).sum()) + turn.foundations_laid
    return under_way <= len(turn.citizens) // turn.ai.town.citizens_per_foundation


def _crew_size(turn: Turn, number: int) -> int:
    return max(min(turn.catalogue.time_s(number) // turn.ai.town.work_per_builder_s, len(turn.citizens) // 2), 1)
