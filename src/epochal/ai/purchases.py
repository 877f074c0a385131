"""What a computer player buys, most important first."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from epochal.ai import scouting
from epochal.ai.budget import PurchaseRequest
from epochal.ai.construction import request_building
from epochal.ai.economy import expansion, research
from epochal.ai.economy.fishing import request_fishers
from epochal.ai.economy.wonders import request_wonder
from epochal.ai.military.air_force import request_bombers
from epochal.ai.military.army.enemy_army import estimated_odds
from epochal.ai.military.army.improving import request_improvements
from epochal.ai.military.army.recruiting import Recruiter
from epochal.ai.military.army.specialists import request_specialists
from epochal.ai.military.defence import fortifying, wall_building
from epochal.ai.military.navy import request_fleet
from epochal.ai.turn import Turn
from epochal.sim.kernel.enums import EntityRole

READY_PERCENT = 85
BEHIND_PERCENT = 70
"""With less than this share of the soldiers that it needs, they come before citizens."""


@dataclass(frozen=True)
class _ArmyNeeds:
    """How many soldiers it wants before it spends on growth."""

    recruiter: Recruiter
    is_arming: bool
    matching: int
    """Against the enemy's army that it knows of."""
    expected: int
    """Against the one that it estimates."""
    guard: int
    """The larger of those, or the usual number for its economy."""
    exposure_percent: int
    """How much more careful it is because its towers protect little."""

    @classmethod
    def of(cls, turn: Turn) -> "_ArmyNeeds":
        recruiter, citizens = Recruiter(turn), len(turn.citizens)
        is_arming = turn.view.has_enemies and (turn.notes.provoked or citizens >= turn.opening.barracks_citizens)
        exposure_percent = turn.ai.recruiting.outranged_percent * _are_towers_outranged(turn)
        usual = max(citizens * turn.level.army_percent // 100, turn.opening.soldiers) * (100 + exposure_percent) // 100
        matching = min(recruiter.matching_size(), max(citizens, recruiter.size))
        expected = min(recruiter.expected_size(), citizens)
        return cls(
            recruiter, is_arming, matching, expected, max(matching, usual, expected) * is_arming, exposure_percent
        )

    @property
    def is_exposed(self) -> bool:
        """Whether an attack could come that it would not survive, so that this is no time for a large purchase."""
        return self.recruiter.size * 100 < self.expected * READY_PERCENT

    def is_behind(self, soldiers: int) -> bool:
        return self.recruiter.size * 100 < soldiers * BEHIND_PERCENT


def purchase_requests(
    turn: Turn, *, is_outmatched: bool, first: Literal["wall", "advance"] | None = None
) -> Iterator[PurchaseRequest]:
    """`first` puts that purchase before all others."""
    army, citizens = _ArmyNeeds.of(turn), len(turn.citizens)
    recruiter, has_towns = army.recruiter, len(turn.of(turn.towns, turn.catalogue.advances)) > 1
    food_reserve = research.reserve_food_for_farming(turn)
    barracks = list(recruiter.request_first_military_building()) if army.is_arming else []
    useful = [] if first == "advance" else barracks
    advance = list(research.request_advance(turn, useful, is_urgent=food_reserve is not None or first == "advance"))
    wall = list(wall_building.request_wall(turn))
    if first == "advance":
        yield from advance
        advance = []
    elif first == "wall":
        yield from wall
        wall = []
    is_advance_urgent = food_reserve is not None or (has_towns and _is_advance_a_bargain(turn, army))
    is_advance_first = is_advance_urgent or research.is_first_advance(turn)
    anti_air = list(fortifying.request_anti_air(turn)) if turn.view.has_enemies else []
    settlement = list(_request_urgent_settlement(turn))

    # What it cannot go on without.
    yield from expansion.request_capital(turn)
    yield from anti_air if turn.notes.aircraft_seen else ()
    if is_outmatched:
        yield from expansion.reserve_for_last_citizen(turn)
        yield from recruiter.request_counter_building()
        yield from recruiter.request_soldiers(urgent=True)
    yield from fortifying.request_temple(turn)
    yield from expansion.request_farms(turn)
    yield from advance if is_advance_urgent else ()
    yield from [food_reserve] if food_reserve and citizens > turn.ai.fighting.last_citizens else []

    # What does more than the same spent on soldiers or citizens.
    yield from fortifying.reserve_for_anti_air(turn)
    yield from research.request_upgrades(turn)
    yield from request_improvements(turn) if army.is_arming else ()
    yield from settlement

    # Its first town pays for itself soon, so it stops only for an army that has been seen.
    if (
        army.is_behind(army.guard if has_towns else min(army.guard, army.matching))
        and citizens >= turn.ai.economy.settled_citizens
    ):
        yield from recruiter.request_guard(army.guard)
    yield from recruiter.request_first_raider() if army.is_arming else ()
    yield from [] if is_outmatched else scouting.request_scouts(turn)
    is_growth_paused = _is_growth_paused(turn, army)
    if not (is_growth_paused or (is_outmatched and expansion.is_town_besieged(turn))):
        yield from expansion.request_citizens(turn)
    if turn.view.has_enemies:
        yield from fortifying.request_tower(turn)
        yield from [] if advance and food_reserve else barracks
        yield from () if turn.notes.aircraft_seen else anti_air
    if army.is_arming:
        yield from recruiter.request_guard(army.guard)
        yield from recruiter.request_siege_for_home()
        yield from fortifying.request_house(turn)
        yield from recruiter.request_capacity(is_behind=army.is_behind(army.guard))

    # Growth.
    yield from expansion.reserve_for_citizens(turn)
    yield from advance if is_advance_first and not is_advance_urgent else []
    yield from () if settlement else expansion.request_settlement(turn)
    yield from request_fishers(turn)
    is_too_soon = has_towns and army.expected > 0 and (army.is_exposed or citizens < turn.ai.economy.armed_citizens)
    if _may_found_town(turn, army) and not (is_growth_paused or is_too_soon):
        yield from expansion.request_town(turn, is_saving=bool(advance) and is_advance_first)
    yield from research.request_researches(turn)
    yield from _requests_with_the_rest(turn, army, wall if is_advance_first else advance + wall)
    if is_growth_paused:
        yield from (
            replace(each, planned=0)
            for each in expansion.request_citizens(turn)
            if research.has_to_spare(turn, 2 * each.price)
        )


def _requests_with_the_rest(
    turn: Turn, army: _ArmyNeeds, advance_and_wall: list[PurchaseRequest]
) -> Iterator[PurchaseRequest]:
    recruiter = army.recruiter
    is_grown = len(turn.citizens) * 100 >= expansion.citizens_wanted(turn) * turn.ai.economy.grown_percent
    if army.is_arming:
        yield from request_fleet(turn)
        yield from recruiter.request_military_buildings() if is_grown else ()
        yield from request_specialists(turn)
    yield from advance_and_wall
    if army.is_arming:
        yield from () if is_grown else recruiter.request_military_buildings()
        yield from _requests_for_large_army(turn, recruiter)


def _is_growth_paused(turn: Turn, army: _ArmyNeeds) -> bool:
    """A citizen repays its price only after minutes, which a stronger enemy does not leave it.

    With its usual number of citizens, it turns its lead into soldiers before it grows further.
    """
    citizens = len(turn.citizens)
    if turn.level.expected_percent and citizens >= turn.level.citizens and army.recruiter.size < army.guard:
        return True
    return citizens >= turn.ai.economy.armed_citizens and (army.is_exposed or army.is_behind(army.matching))


def _is_advance_a_bargain(turn: Turn, army: _ArmyNeeds) -> bool:
    """Whether it is cheap and improves the army, and either there is time for it or the enemy has it already."""
    if not (research.is_advance_cheap(turn) and _gains_by_advance(turn)):
        return False
    is_calm = not turn.was_raided_within(turn.ai.fighting.raid_s) and army.recruiter.size >= army.matching
    return turn.view.epoch < turn.view.enemy_epoch or (
        is_calm and estimated_odds(turn, turn.soldiers) >= BEHIND_PERCENT
    )


def _may_found_town(turn: Turn, army: _ArmyNeeds) -> bool:
    citizens_min = turn.ai.economy.citizens_per_town * (100 + 2 * army.exposure_percent) // 100
    return not army.is_behind(army.guard) and (not army.exposure_percent or len(turn.citizens) >= citizens_min)


def _requests_for_large_army(turn: Turn, recruiter: Recruiter) -> Iterator[PurchaseRequest]:
    yield from recruiter.request_siege()
    yield from request_wonder(turn)
    yield from request_bombers(turn)
    yield from wall_building.request_wall_towers(turn)
    yield from recruiter.request_soldiers()


def _are_towers_outranged(turn: Turn) -> bool:
    """Whether the best soldiers of this epoch shoot farther than a tower, which then protects little."""
    tiles = turn.catalogue.range_tiles
    return bool((tiles[turn.notes.ranking[:2]] > turn.catalogue.tower_range_tiles).any())


def _gains_by_advance(turn: Turn) -> bool:
    """Whether the next epoch upgrades a type that it trains."""
    names, coming = {turn.catalogue.names[each] for each in turn.notes.ranking[:3]}, turn.view.epoch + 1
    return any(
        each.first_epoch == coming and not names.isdisjoint(each.upgrades)
        for each in turn.view.rules.researches.values()
    )


def _request_urgent_settlement(turn: Turn) -> Iterator[PurchaseRequest]:
    """Request a drop-off for a large crowd that works far from any."""
    economy, number = turn.ai.economy, turn.catalogue.building(EntityRole.TOWN)
    if number and (position := expansion.remote_work_position(turn, 3 * economy.settlement_workers // 2 + 1)):
        yield request_building(turn, number, position, economy.haul_tiles // 2)
