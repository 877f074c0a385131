"""Which soldiers to train, and in how many buildings."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from epochal.ai.budget import Wish, affordable
from epochal.ai.construction import wish_to_build
from epochal.ai.geometry import Things, nearest, root
from epochal.ai.production import makers_of, queued, room, wish_to_train
from epochal.ai.turn import Turn
from epochal.sim.kernel.constants import ENTITIES_MAX, WHOLE
from epochal.sim.kernel.enums import Role
from epochal.sim.kernel.records import Integers
from epochal.sim.view import SEEN

MIX = 1000
"""The weights of an enemy's types add up to this."""


def opposition(turn: Turn) -> Things:
    """The soldiers and towers of the nearest enemy."""
    armed = turn.armed_enemies
    armed = armed.compress(turn.catalogue.role[armed["type"]] != Role.CITIZEN)
    return armed.compress(armed["player"] == nearest(armed, turn.home)["player"]) if len(armed) else armed


def revenge_soldiers(turn: Turn) -> int:
    """An early raid leaves its sender weak, so a small army strikes back. 0 if that is not the case."""
    is_owed = turn.notes.provoked and not turn.notes.attacks
    return is_owed * turn.level.wave_soldiers * turn.ai.fighting.revenge_percent // 100


class Recruiter:
    def __init__(self, turn: Turn) -> None:
        self._turn = turn
        catalogue = turn.catalogue
        sources = {*catalogue.buildable, *turn.finished["type"].tolist()}
        offered = [each for each in catalogue.soldiers if not sources.isdisjoint(catalogue.makers(each))]
        self._fighters = _by_worth(turn, [each for each in offered if not catalogue.is_siege[each]])
        self._siege = max((each for each in offered if catalogue.is_siege[each]), key=self._siege_worth, default=0)
        best = max(self._fighters.values(), default=0)
        good = [
            each for each, worth in self._fighters.items() if worth * 100 >= best * turn.ai.recruiting.choice_percent
        ]
        by_maker = {catalogue.makers(each)[0]: each for each in reversed(good)}
        self.favourites = [each for each in good if each in by_maker.values()]
        """Best first, and one for each kind of building."""
        self.knows_walls = bool(catalogue.is_wall[turn.enemies["type"]].any())
        self.can_besiege = self._siege != 0
        self._soldiers = len(turn.soldiers) + queued(turn, offered)
        self._wished_size = 0
        self._siege_count = int(catalogue.is_siege[turn.soldiers["type"]].sum()) + queued(turn, [self._siege])

    def wish_for_soldiers(self, army_size: int = ENTITIES_MAX, *, urgent: bool = False) -> Iterator[Wish]:
        """Up to an army of this size. When it is urgent, any soldier that it can pay for now will do."""
        turn, lacking = self._turn, army_size - max(self._soldiers, self._wished_size)
        is_first, self._wished_size = self._wished_size == 0, max(army_size * (not urgent), self._wished_size)
        if is_first and not urgent and (siege := self._siege_lacking()) > 0:
            yield replace(wish_to_train(turn, self._siege, siege), is_steady=not self._is_held_up())
        ready = [each for each in self._fighters if len(makers_of(turn, each))]
        chosen = [each for each in self.favourites if each in ready] or ready[:1]
        if lacking <= 0:
            return
        stock = turn.view.stock()
        yield from (wish_to_train(turn, each, -(-lacking // len(chosen))) for each in chosen)
        # Stock that its favourites have no use for is better spent than kept.
        plenty = 1 if urgent else turn.ai.town.soldiers_per_workshop
        if not urgent and any(affordable(stock, turn.catalogue.price(each), 1) for each in chosen):
            return
        for other in ready:
            if other not in chosen and affordable(stock, turn.catalogue.price(other), plenty) == plenty:
                yield replace(wish_to_train(turn, other, lacking), planned=0)

    def wish_for_guard(self) -> Iterator[Wish]:
        """An army to match the one that it knows of, and the buildings to train it in time."""
        turn = self._turn
        size = min(max(self._matching_size(), revenge_soldiers(turn)), len(turn.citizens))
        yield from self.wish_for_soldiers(size)
        workshops = self._makers(self.favourites)
        if size - self._soldiers > workshops * turn.ai.town.soldiers_per_workshop and workshops < self._workshops_fed():
            yield from self._wish_for_maker(self.favourites[:1], 1)

    def _matching_size(self) -> int:
        turn, theirs = self._turn, opposition(self._turn)
        theirs = theirs.compress(turn.catalogue.is_soldier[theirs["type"]])
        if not (len(theirs) and self.favourites):
            return 0
        as_many, best = np.zeros(len(theirs), SEEN), self.favourites[0]
        as_many[["type", "hp", "finished"]] = best, turn.catalogue.stats["max_hp"][best], 1
        return len(theirs) * turn.level.guard_percent // max(turn.odds_percent(as_many, theirs), 1)

    def _workshops_fed(self) -> int:
        return min(
            max(len(self._turn.citizens) // self._turn.ai.town.citizens_per_workshop, 1), self._turn.level.workshops_max
        )

    def wish_for_first_workshop(self) -> Iterator[Wish]:
        if not self.workshops():
            yield from self._wish_for_maker(self.favourites[:1], 1)

    def wish_for_siege_workshop(self) -> Iterator[Wish]:
        if self._is_held_up():
            yield from self._wish_for_siege_maker()

    def _is_held_up(self) -> bool:
        """Whether it has an army that may be waiting for siege."""
        is_short = self._siege_count < self._turn.ai.recruiting.wall_siege_units
        return self.knows_walls and is_short and self._soldiers >= self._turn.level.wave_soldiers // 2

    def _wish_for_siege_maker(self) -> Iterator[Wish]:
        if self._siege_lacking() > 0 and not self._makers([self._siege]):
            yield from self._wish_for_maker([self._siege], 1)

    def wish_for_workshops(self) -> Iterator[Wish]:
        turn, town = self._turn, self._turn.ai.town
        if not self.favourites:
            return
        if not self._is_held_up():
            yield from self._wish_for_siege_maker()
        left = ENTITIES_MAX if (fitting := room(turn)) is None else fitting
        paid_for = max(affordable(turn.view.stock(), turn.catalogue.price(each), left) for each in self.favourites)
        wanted = self._workshops_fed() + paid_for // town.soldiers_per_workshop
        lacking = min(wanted, left, turn.level.workshops_max) - self._makers(self.favourites)
        if lacking > 0 or not self._makers(self.favourites):
            yield from self._wish_for_maker(
                sorted(self.favourites, key=lambda each: self._makers([each]))[:1], max(lacking, 1)
            )

    def workshops(self) -> int:
        return self._makers(list(self._fighters))

    def _makers(self, units: list[int]) -> int:
        types = [maker for each in units for maker in self._turn.catalogue.makers(each)]
        return len(self._turn.of_types(self._turn.buildings, types))

    def _wish_for_maker(self, units: list[int], count: int) -> Iterator[Wish]:
        turn = self._turn
        makers = [maker for each in units for maker in turn.catalogue.makers(each) if maker in turn.catalogue.buildable]
        yield from (wish_to_build(turn, maker, turn.home, count=count) for maker in makers[:1])

    def _siege_lacking(self) -> int:
        numbers = self._turn.ai.recruiting
        wanted = self._soldiers * (numbers.wall_siege_percent if self.knows_walls else numbers.siege_percent) // 100
        return self.can_besiege * (max(wanted, numbers.wall_siege_units * self.knows_walls) - self._siege_count)

    def _siege_worth(self, number: int) -> int:
        catalogue = self._turn.catalogue
        damage = int(catalogue.damage_per_s[number, catalogue.is_wall].max(initial=0))
        return (
            damage
            * int(catalogue.edge_percent[number])
            * WHOLE
            // max(int(catalogue.price(number) @ catalogue.work_ms), 1)
        )


def _by_worth(turn: Turn, types: list[int]) -> dict[int, int]:
    """Best first: the odds of one against one of the enemy, for the work that it costs, once it is fully upgraded."""
    if not types:
        return {}
    catalogue = turn.catalogue
    best = [catalogue.upgraded[each] for each in types]
    mix = _enemy_mix(turn, best)
    foes = np.flatnonzero(mix)
    hp, damage, edge = catalogue.stats["max_hp"].astype(np.int64), catalogue.damage_per_s, catalogue.edge_percent
    ours = root(hp[best] * (damage[best][:, foes] @ mix[foes] // MIX)) * edge[best]
    theirs = mix[foes] @ (root(hp[foes, None] * damage[foes][:, best]) * edge[foes, None]) // MIX
    # A type that the enemy cannot harm at all is good, but not without limit.
    odds = WHOLE * ours // np.maximum(theirs, ours // 100 + 1)
    worth = odds * WHOLE * WHOLE // (catalogue.stats["cost"][types] @ catalogue.work_ms).clip(1)
    return {types[index]: int(worth[index]) for index in np.argsort(-worth, kind="stable")}


def _enemy_mix(turn: Turn, usual: list[int]) -> Integers:
    """What it has seen, blended with a bit of everything that it could train itself."""
    catalogue = turn.catalogue
    seen = catalogue.tally(turn.enemies) * catalogue.is_soldier
    weight = MIX * turn.level.counter_percent // 100 * int(seen.any())
    guessed = np.bincount(usual, minlength=len(seen))
    return np.asarray(seen * weight // max(seen.sum(), 1) + guessed * (MIX - weight) // len(usual))
