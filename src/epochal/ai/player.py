"""A computer player, and the order of its priorities."""

from collections.abc import Iterator

from epochal.ai import scouting
from epochal.ai.budget import Wish, spend
from epochal.ai.catalogue import Catalogue
from epochal.ai.construction import tend_buildings
from epochal.ai.economy import expansion, research
from epochal.ai.economy.gathering import employ_citizens
from epochal.ai.memory import Memory
from epochal.ai.military import attack, defence, staging, wall_building
from epochal.ai.military.recruiting import Recruiter
from epochal.ai.perception import observe
from epochal.ai.turn import Send, Turn
from epochal.data.ai import Ai
from epochal.sim.kernel.constants import PLAYERS_MAX, TICKS_PER_S
from epochal.sim.view import View


class ComputerPlayer:
    def __init__(self, ai: Ai, level: str, number: int, size: list[int]) -> None:
        self.number = number
        self.memory = Memory.blank(size)
        self._ai = ai
        self._level = ai.level(level)
        self._attacks = level != "builder"
        self._catalogue: Catalogue | None = None

    def is_due(self, tick: int) -> bool:
        """No two players think in the same tick."""
        return tick % (self._level.think_s * TICKS_PER_S) == (self.number - 1) * (TICKS_PER_S // PLAYERS_MAX)

    def think(self, view: View, send: Send) -> None:
        if self._catalogue is None or self._catalogue.basis != (view.epoch, view.researched):
            self._catalogue = Catalogue(view, self._ai.recruiting)
        turn = Turn(view, send, self.memory, self._catalogue, self._ai, self._level)
        if not len(turn.own):
            return
        observe(turn)
        recruiter = Recruiter(turn)
        is_outmatched = self._fight(turn, recruiter)
        scouting.send_scouts(turn)
        wall_building.plan_wall(turn)
        tend_buildings(turn)
        spend(turn, list(_wishes(turn, recruiter, is_outmatched)))
        employ_citizens(turn)

    def _fight(self, turn: Turn, recruiter: Recruiter) -> bool:
        """Returns whether a raid is too strong for the soldiers at home."""
        raid, reserve = defence.raiders(turn), staging.reserve_of(turn)
        is_outmatched = len(raid) > 0 and turn.odds_percent(reserve, raid) < turn.ai.fighting.safe_odds_percent
        if is_outmatched:
            attack.recall_waves(turn)
            reserve = staging.reserve_of(turn)
        if len(raid):
            reserve = defence.defend(turn, raid, reserve)
        else:
            defence.stand_down(turn)
        if len(reserve) and turn.is_due(turn.ai.fighting.orders_s):
            gathered = staging.muster(turn, reserve)
            if self._attacks and turn.view.has_enemies and not is_outmatched:
                staging.launch(turn, gathered, recruiter)
        attack.lead_waves(turn)
        return is_outmatched


def _wishes(turn: Turn, recruiter: Recruiter, is_outmatched: bool) -> Iterator[Wish]:
    yield from expansion.wish_for_capital(turn)
    if is_outmatched:
        yield from expansion.wish_for_last_citizen(turn)
        yield from recruiter.wish_for_soldiers(urgent=True)
    else:
        yield from scouting.wish_for_scouts(turn)
    yield from expansion.wish_for_farms(turn)
    is_arming = turn.view.has_enemies and (turn.notes.provoked or len(turn.citizens) >= turn.ai.town.fortify_citizens)
    yield from _wishes_to_grow(turn, recruiter, is_arming)
    yield from wall_building.wish_for_wall(turn)
    if is_arming:
        yield from defence.wish_for_house(turn)
        yield from recruiter.wish_for_soldiers(len(turn.citizens) * turn.level.army_percent // 100)
    yield from research.wish_for_researches(turn, recruiter.favourites if is_arming else [])
    if turn.view.has_enemies:
        yield from wall_building.wish_for_towers(turn)
        yield from recruiter.wish_for_workshops()
        yield from recruiter.wish_for_soldiers()


def _wishes_to_grow(turn: Turn, recruiter: Recruiter, is_arming: bool) -> Iterator[Wish]:
    """The first advance is cheap, and one in a famine cannot wait, so those come before more citizens."""
    is_first, last_food = research.is_first_advance(turn), research.food_for_farming(turn)
    workshop = list(recruiter.wish_for_first_workshop()) if is_arming else []
    advance = list(research.wish_to_advance(turn, [] if is_first else workshop, is_urgent=last_food is not None))
    settlement = list(expansion.wish_for_settlement(turn))
    sooner, later = (advance, settlement) if is_first or last_food else (settlement, advance)
    yield from sooner
    yield from [last_food] if last_food and len(turn.citizens) > turn.ai.fighting.last_citizens else []
    yield from expansion.wish_for_citizens(turn)
    if is_arming:
        yield from defence.wish_for_tower(turn)
        yield from recruiter.wish_for_guard()
        yield from recruiter.wish_for_siege_workshop()
    yield from expansion.wish_for_seed_corn(turn)
    yield from later
    yield from expansion.wish_for_town(turn, is_saving=bool(advance))
    yield from [] if advance else workshop
