"""Chooses which soldiers to train, and how many military buildings to train them in."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from epochal.ai.budget import PurchaseRequest, affordable
from epochal.ai.construction import request_building
from epochal.ai.geometry import Records, integer_sqrt, nearest
from epochal.ai.production import population_room, producers_of, queued_count, request_units
from epochal.ai.turn import Turn
from epochal.sim.kernel.constants import ENTITIES_MAX, RATIO_ONE
from epochal.sim.kernel.enums import EntityRole
from epochal.sim.kernel.records import Integers
from epochal.sim.view import SEEN

MIX = 1000
"""The weights of an enemy's types add up to this."""


def opposition(turn: Turn) -> Records:
    """The soldiers and towers of the nearest enemy."""
    armed = turn.armed_enemies
    armed = armed.compress(turn.catalogue.role[armed["type"]] != EntityRole.CITIZEN)
    return armed.compress(armed["player"] == nearest(armed, turn.home)["player"]) if len(armed) else armed


def revenge_soldiers(turn: Turn) -> int:
    """The size of a small army to strike back after an early raid, which leaves its sender weak; otherwise 0."""
    is_owed = turn.notes.provoked and not turn.notes.attacks
    return is_owed * turn.level.wave_soldiers * turn.ai.fighting.revenge_percent // 100


class Recruiter:
    """Ranks the soldier types for one turn, and makes the purchase requests for soldiers and military buildings."""

    def __init__(self, turn: Turn) -> None:
        self._turn = turn
        catalogue = turn.catalogue
        sources = {*catalogue.buildable, *turn.finished["type"].tolist()}
        offered = [each for each in catalogue.soldiers if not sources.isdisjoint(catalogue.producers(each))]
        self._fighters = _by_worth(turn, [each for each in offered if not catalogue.is_siege[each]])
        self._siege = max((each for each in offered if catalogue.is_siege[each]), key=self._siege_worth, default=0)
        best = max(self._fighters.values(), default=0)
        good = [
            each for each, worth in self._fighters.items() if worth * 100 >= best * turn.ai.recruiting.choice_percent
        ]
        by_producer = {catalogue.producers(each)[0]: each for each in reversed(good)}
        self.favourites = [each for each in good if each in by_producer.values()]
        """The types to train, best first: one for each kind of building."""
        self.knows_walls = bool(catalogue.is_wall[turn.enemies["type"]].any())
        self.can_besiege = self._siege != 0
        self._soldiers = len(turn.soldiers) + queued_count(turn, offered)
        self._requested_size = 0
        self._siege_count = int(catalogue.is_siege[turn.soldiers["type"]].sum()) + queued_count(turn, [self._siege])

    def request_soldiers(self, army_size: int = ENTITIES_MAX, *, urgent: bool = False) -> Iterator[PurchaseRequest]:
        """Request soldiers up to an army of this size. If `urgent`, any type that it can afford will do."""
        turn, lacking = self._turn, army_size - max(self._soldiers, self._requested_size)
        is_first, self._requested_size = self._requested_size == 0, max(army_size * (not urgent), self._requested_size)
        if is_first and not urgent and (siege := self._siege_lacking()) > 0:
            yield replace(request_units(turn, self._siege, siege), is_steady=not self._is_waiting_for_siege())
        ready = [each for each in self._fighters if len(producers_of(turn, each))]
        chosen = [each for each in self.favourites if each in ready] or ready[:1]
        if lacking <= 0:
            return
        stock = turn.view.stock()
        yield from (request_units(turn, each, -(-lacking // len(chosen))) for each in chosen)
        # Resources that the favourite types do not use are better spent on other types than kept.
        plenty = 1 if urgent else turn.ai.town.soldiers_per_workshop
        if not urgent and any(affordable(stock, turn.catalogue.price(each), 1) for each in chosen):
            return
        for other in ready:
            if other not in chosen and affordable(stock, turn.catalogue.price(other), plenty) == plenty:
                yield replace(request_units(turn, other, lacking), planned=0)

    def request_guard(self) -> Iterator[PurchaseRequest]:
        """Request an army to match the enemy's known one, and the buildings to train it in time."""
        turn = self._turn
        size = min(max(self._matching_size(), revenge_soldiers(turn)), len(turn.citizens))
        yield from self.request_soldiers(size)
        buildings = self._producer_count(self.favourites)
        if (
            size - self._soldiers > buildings * turn.ai.town.soldiers_per_workshop
            and buildings < self._supportable_buildings()
        ):
            yield from self._request_producer(self.favourites[:1], 1)

    def _matching_size(self) -> int:
        turn, theirs = self._turn, opposition(self._turn)
        theirs = theirs.compress(turn.catalogue.is_soldier[theirs["type"]])
        if not (len(theirs) and self.favourites):
            return 0
        as_many, best = np.zeros(len(theirs), SEEN), self.favourites[0]
        as_many[["type", "hp", "finished"]] = best, turn.catalogue.stats["max_hp"][best], 1
        return len(theirs) * turn.level.guard_percent // max(turn.odds_percent(as_many, theirs), 1)

    def _supportable_buildings(self) -> int:
        return min(
            max(len(self._turn.citizens) // self._turn.ai.town.citizens_per_workshop, 1), self._turn.level.workshops_max
        )

    def request_first_military_building(self) -> Iterator[PurchaseRequest]:
        if not self.military_building_count():
            yield from self._request_producer(self.favourites[:1], 1)

    def request_siege_building(self) -> Iterator[PurchaseRequest]:
        if self._is_waiting_for_siege():
            yield from self._request_siege_producer()

    def _is_waiting_for_siege(self) -> bool:
        """Whether it has an army that may be waiting for siege units."""
        is_short = self._siege_count < self._turn.ai.recruiting.wall_siege_units
        return self.knows_walls and is_short and self._soldiers >= self._turn.level.wave_soldiers // 2

    def _request_siege_producer(self) -> Iterator[PurchaseRequest]:
        if self._siege_lacking() > 0 and not self._producer_count([self._siege]):
            yield from self._request_producer([self._siege], 1)

    def request_military_buildings(self) -> Iterator[PurchaseRequest]:
        turn, town = self._turn, self._turn.ai.town
        if not self.favourites:
            return
        if not self._is_waiting_for_siege():
            yield from self._request_siege_producer()
        left = ENTITIES_MAX if (fitting := population_room(turn)) is None else fitting
        paid_for = max(affordable(turn.view.stock(), turn.catalogue.price(each), left) for each in self.favourites)
        wanted = self._supportable_buildings() + paid_for // town.soldiers_per_workshop
        lacking = min(wanted, left, turn.level.workshops_max) - self._producer_count(self.favourites)
        if lacking > 0 or not self._producer_count(self.favourites):
            yield from self._request_producer(
                sorted(self.favourites, key=lambda each: self._producer_count([each]))[:1], max(lacking, 1)
            )

    def military_building_count(self) -> int:
        return self._producer_count(list(self._fighters))

    def _producer_count(self, units: list[int]) -> int:
        types = [producer for each in units for producer in self._turn.catalogue.producers(each)]
        return len(self._turn.of_types(self._turn.buildings, types))

    def _request_producer(self, units: list[int], count: int) -> Iterator[PurchaseRequest]:
        turn = self._turn
        producers = [
            producer
            for each in units
            for producer in turn.catalogue.producers(each)
            if producer in turn.catalogue.buildable
        ]
        yield from (request_building(turn, producer, turn.home, count=count) for producer in producers[:1])

    def _siege_lacking(self) -> int:
        settings = self._turn.ai.recruiting
        wanted = self._soldiers * (settings.wall_siege_percent if self.knows_walls else settings.siege_percent) // 100
        return self.can_besiege * (max(wanted, settings.wall_siege_units * self.knows_walls) - self._siege_count)

    def _siege_worth(self, number: int) -> int:
        catalogue = self._turn.catalogue
        damage = int(catalogue.damage_per_s[number, catalogue.is_wall].max(initial=0))
        return (
            damage
            * int(catalogue.bonus_percent[number])
            * RATIO_ONE
            // max(int(catalogue.price(number) @ catalogue.work_ms), 1)
        )


def _by_worth(turn: Turn, types: list[int]) -> dict[int, int]:
    """The worth of each type once it is fully upgraded, best first.

    Worth is its odds, one to one against the enemy's mix of types, divided by the work that its price takes.
    """
    if not types:
        return {}
    catalogue = turn.catalogue
    best = [catalogue.upgraded[each] for each in types]
    mix = _enemy_mix(turn, best)
    foes = np.flatnonzero(mix)
    hp, damage, edge = catalogue.stats["max_hp"].astype(np.int64), catalogue.damage_per_s, catalogue.bonus_percent
    ours = integer_sqrt(hp[best] * (damage[best][:, foes] @ mix[foes] // MIX)) * edge[best]
    theirs = mix[foes] @ (integer_sqrt(hp[foes, None] * damage[foes][:, best]) * edge[foes, None]) // MIX
    # A type that the enemy cannot harm at all is good, but not without limit.
    odds = RATIO_ONE * ours // np.maximum(theirs, ours // 100 + 1)
    worth = odds * RATIO_ONE * RATIO_ONE // (catalogue.stats["cost"][types] @ catalogue.work_ms).clip(1)
    return {types[index]: int(worth[index]) for index in np.argsort(-worth, kind="stable")}


def _enemy_mix(turn: Turn, usual: list[int]) -> Integers:
    """The weights of the enemy's types: those that it has seen, blended with those that it could train itself."""
    catalogue = turn.catalogue
    seen = catalogue.count_by_type(turn.enemies) * catalogue.is_soldier
    weight = MIX * turn.level.counter_percent // 100 * int(seen.any())
    guessed = np.bincount(usual, minlength=len(seen))
    return np.asarray(seen * weight // max(seen.sum(), 1) + guessed * (MIX - weight) // len(usual))
