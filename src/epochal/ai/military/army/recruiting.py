"""Purchase requests for soldiers, siege weapons, and the buildings that train them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from epochal.ai.budget import PurchaseRequest, affordable
from epochal.ai.catalogue import MILLISECONDS
from epochal.ai.construction import producer_count, request_producer, request_trained
from epochal.ai.military.army.enemy_army import opposition
from epochal.ai.military.army.unit_choice import best_siege
from epochal.ai.military.battle.sieges import outranging
from epochal.ai.military.defence.intruders import intruding
from epochal.ai.production import owned_count, population_room, producers_of, queued_count, request_units
from epochal.ai.turn import Turn, ids
from epochal.sim.kernel.constants import ENTITIES_MAX
from epochal.sim.view import SEEN

SOLDIERS_PER_SIEGE_BUILDING = 60
BUSY_PERCENT = 75
"""With this share of its military buildings at work, another is of use."""


class Recruiter:
    """Makes one turn's purchase requests for the army. It counts what its earlier requests have asked for."""

    def __init__(self, turn: Turn) -> None:
        self._turn = turn
        self.size = owned_count(turn, turn.catalogue.is_soldier)
        """Its soldiers, with those in the queues."""
        self._requested_size = 0

    def request_soldiers(self, army_size: int = ENTITIES_MAX, *, urgent: bool = False) -> Iterator[PurchaseRequest]:
        """Request soldiers up to an army of this size. If `urgent`, any type that it can afford will do."""
        turn, notes, lacking = self._turn, self._turn.notes, army_size - max(self.size, self._requested_size)
        if lacking <= 0:
            return
        self._requested_size = max(army_size * (not urgent), self._requested_size)
        ready = [each for each in notes.ranking if len(producers_of(turn, each))]
        chosen = [each for each in notes.favourites if each in ready] or ready[:1]
        yield from (request_units(turn, each, -(-lacking // len(chosen))) for each in chosen)
        # Resources that the favourite types do not use are better spent on other types than kept.
        stock, plenty = turn.view.stock(), 1 if urgent else turn.ai.town.soldiers_per_workshop
        if not urgent and any(affordable(stock, turn.catalogue.price(each), 1) for each in chosen):
            return
        if all(self._is_out_of_reach(each) for each in chosen):
            plenty = 1
        for other in ready:
            if other not in chosen and affordable(stock, turn.catalogue.price(other), plenty) == plenty:
                yield replace(request_units(turn, other, lacking), planned=0)

    def request_first_raider(self) -> Iterator[PurchaseRequest]:
        """Request its first soldier early if that is a fast shooter, as one can ruin a town that has only towers."""
        turn, catalogue = self._turn, self._turn.catalogue
        if not (turn.level.fast_percent and turn.notes.favourites) or self.size or turn.notes.patrol_tick:
            return
        best = turn.notes.favourites[0]
        if catalogue.is_fast[best] and catalogue.is_shooter[best] and producer_count(turn, [best]):
            yield replace(request_units(turn, best, 1), planned=1)

    def request_guard(self, size: int) -> Iterator[PurchaseRequest]:
        """Request an army of this size, and the buildings to train it in time."""
        turn = self._turn
        yield from self.request_soldiers(size)
        if not (favourites := turn.notes.favourites):
            return
        buildings = producer_count(turn, favourites)
        lacking = [each for each in favourites if not producer_count(turn, [each])]
        is_slow = size - self.size > buildings * turn.ai.town.soldiers_per_workshop // 3
        if (
            lacking
            and len(turn.citizens) >= turn.ai.economy.citizens_per_town * (favourites.index(lacking[0]) + 2) // 2
        ):
            yield from request_producer(turn, lacking[0])
        elif is_slow and 0 < buildings < self._supportable_buildings() and (busy := self._busy(favourites)):
            yield from request_producer(turn, busy[0])
        elif is_slow:
            yield from self._request_building_for_unused_stock()

    def request_capacity(self, *, is_behind: bool) -> Iterator[PurchaseRequest]:
        """Request the buildings that it would need to turn much of its income into soldiers, were it attacked.

        While it is behind, soldiers come first, so it does that only if those that it has are busy.
        """
        turn, catalogue, favourites = self._turn, self._turn.catalogue, self._turn.notes.favourites
        if not favourites or (is_behind and not self._busy(favourites)):
            return
        # A building that is never idle spends what this many citizens gather.
        spending = {
            each: catalogue.work_s(catalogue.price(each)) * MILLISECONDS // catalogue.time_ms(each)
            for each in favourites
        }
        fed = sum(producer_count(turn, [each]) * spending[each] for each in favourites)
        best = min(favourites, key=lambda each: producer_count(turn, [each]))
        is_lacking = (2 * fed + spending[best]) * 100 <= 2 * len(turn.citizens) * turn.level.capacity_percent
        if is_lacking and producer_count(turn, turn.notes.ranking) < turn.level.workshops_max:
            yield from request_producer(turn, best)

    def request_counter_building(self) -> Iterator[PurchaseRequest]:
        """Request the building for the best type, if it has none. Against some enemies no other is of any use."""
        turn, best = self._turn, self._turn.notes.favourites[:1]
        if best and turn.level.counter_percent and not producer_count(turn, best):
            yield from request_producer(turn, best[0])

    def matching_size(self) -> int:
        """The soldiers that it needs against the enemy's known army."""
        turn = self._turn
        theirs = turn.of(opposition(turn), ~turn.catalogue.is_aircraft)
        if not (len(theirs) and turn.notes.favourites):
            return 0
        as_many, best = np.zeros(len(theirs), SEEN), turn.notes.favourites[0]
        as_many[["type", "hp", "finished"]] = best, turn.catalogue.stats["max_hp"][best], 1
        return min(
            len(theirs) * turn.level.guard_percent // max(turn.odds_percent(as_many, theirs), 1), 2 * len(theirs)
        )

    def expected_size(self) -> int:
        """The soldiers that it needs against the enemy's estimated army."""
        turn = self._turn
        if not turn.notes.favourites:
            return 0
        price_s = turn.catalogue.work_s(turn.catalogue.price(turn.notes.favourites[0]))
        return turn.notes.enemy_work_s * turn.level.expected_percent // (100 * price_s)

    def request_first_military_building(self) -> Iterator[PurchaseRequest]:
        turn = self._turn
        if turn.notes.favourites and not producer_count(turn, turn.notes.ranking):
            yield from request_producer(turn, turn.notes.favourites[0])

    def request_military_buildings(self) -> Iterator[PurchaseRequest]:
        turn, favourites = self._turn, self._turn.notes.favourites
        if not favourites:
            return
        left = ENTITIES_MAX if (fitting := population_room(turn)) is None else fitting
        paid_for = max(affordable(turn.view.stock(), turn.catalogue.price(each), left) for each in favourites)
        wanted = self._supportable_buildings() + 2 * paid_for // turn.ai.town.soldiers_per_workshop
        lacking = min(wanted, left, turn.level.workshops_max) - producer_count(turn, favourites)
        # Each change of type would otherwise bring a whole new set of buildings.
        lacking = min(lacking, wanted * 3 // 2 - producer_count(turn, turn.notes.ranking))
        short_of = self._busy(favourites) if lacking > 0 else []
        if short_of or not producer_count(turn, favourites):
            short_of += [each for each in favourites if not producer_count(turn, [each])]
            fewest = min(short_of, key=lambda each: producer_count(turn, [each]))
            yield from request_producer(turn, fewest, min(max(lacking, 1), turn.ai.town.foundations_per_turn))

    def request_siege(self) -> Iterator[PurchaseRequest]:
        """Request siege weapons for an army that will meet walls or towers."""
        turn, settings = self._turn, self._turn.ai.recruiting
        is_fortified = bool((turn.catalogue.is_wall | turn.catalogue.is_tower)[turn.enemies["type"]].any())
        knows_walls = bool(turn.catalogue.is_wall[turn.enemies["type"]].any())
        wanted = (
            self.size * (settings.wall_siege_percent if knows_walls else settings.siege_percent * is_fortified) // 100
        )
        if knows_walls and self.size >= turn.level.wave_soldiers:
            wanted = max(wanted, settings.wall_siege_units)
        if (lacking := wanted - owned_count(turn, turn.catalogue.is_siege)) > 0 and (siege := best_siege(turn)):
            yield from (replace(each, is_steady=True) for each in request_trained(turn, siege, lacking))
            if (
                0
                < producer_count(turn, [siege])
                < min(lacking, self.size // SOLDIERS_PER_SIEGE_BUILDING, self._supportable_buildings() // 4)
            ):
                yield from request_producer(turn, siege)

    def request_siege_for_home(self) -> Iterator[PurchaseRequest]:
        """Request siege weapons against enemy towers in its town."""
        turn = self._turn
        lacking = turn.ai.recruiting.wall_siege_units - owned_count(turn, turn.catalogue.is_siege)
        towers = intruding(turn, turn.enemy_towers)
        if lacking > 0 and len(towers) and not len(outranging(turn, turn.soldiers, towers)):
            yield from request_trained(turn, best_siege(turn), lacking)

    def _request_building_for_unused_stock(self) -> Iterator[PurchaseRequest]:
        """While its favourite types wait for a scarce resource, build for the best type that the others pay for."""
        turn, stock = self._turn, self._turn.view.stock()
        for number in turn.notes.ranking:
            buildings = producer_count(turn, [number])
            plenty = turn.ai.town.soldiers_per_workshop * (buildings + 1) // 2
            if affordable(stock, turn.catalogue.price(number), plenty) == plenty:
                if 0 < buildings < self._supportable_buildings() and self._busy([number]):
                    yield from request_producer(turn, number)
                return

    def _busy(self, types: list[int]) -> list[int]:
        """The types whose buildings are at work, so that another would be of use."""
        turn, busy = self._turn, []
        for number in types:
            producers = ids(turn.finished_of(tuple(turn.catalogue.producers(number))))
            if (
                len(producers)
                and sum(each in turn.queued_ms for each in producers) * 100 >= len(producers) * BUSY_PERCENT
            ):
                busy.append(number)
        return busy

    def _is_out_of_reach(self, number: int) -> bool:
        """Whether the type costs a resource that it has run out of and has nowhere to gather."""
        turn = self._turn
        return bool((turn.catalogue.price(number) > turn.view.stock())[turn.notes.missing].any())

    def _supportable_buildings(self) -> int:
        """As many as the citizens keep busy whom the training of more citizens does not."""
        turn, per_building = self._turn, self._turn.ai.town.citizens_per_workshop
        return min(
            max(len(turn.citizens) // per_building - queued_count(turn, turn.catalogue.citizens) // 2, 1),
            turn.level.workshops_max,
        )
