"""A computer player: the steps of its turn, and the priorities of its purchases."""

from collections.abc import Iterator

from epochal.ai import scouting
from epochal.ai.budget import PurchaseRequest, spend
from epochal.ai.catalogue import TypeCatalogue
from epochal.ai.construction import repair_buildings
from epochal.ai.economy import expansion, research
from epochal.ai.economy.gathering import employ_citizens
from epochal.ai.memory import AiMemory
from epochal.ai.military import attack, defence, staging, wall_building
from epochal.ai.military.recruiting import Recruiter
from epochal.ai.perception import observe
from epochal.ai.turn import Send, Turn, ids
from epochal.data.ai import AiRules
from epochal.sim.commands.schema import ChoiceCommand, DiplomacyCommand
from epochal.sim.kernel.constants import PLAYERS_MAX, TICKS_PER_S
from epochal.sim.kernel.enums import Stance
from epochal.sim.view import PlayerView


class ComputerPlayer:
    """One computer player, with its memory and its level of difficulty."""

    def __init__(self, ai: AiRules, level: str, number: int, size: list[int]) -> None:
        self.number = number
        self.memory = AiMemory.blank(size)
        self._ai = ai
        self._level = ai.level(level)
        self._attacks = level != "builder"
        self._catalogue: TypeCatalogue | None = None

    def is_due(self, tick: int) -> bool:
        """Whether it takes a turn in this tick. No two players take one in the same tick."""
        return tick % (self._level.think_s * TICKS_PER_S) == (self.number - 1) * (TICKS_PER_S // PLAYERS_MAX)

    def think(self, view: PlayerView, send: Send) -> None:
        if self._catalogue is None or self._catalogue.basis != (view.epoch, view.researched):
            self._catalogue = TypeCatalogue(view, self._ai.recruiting)
        turn = Turn(view, send, self.memory, self._catalogue, self._ai, self._level)
        if not len(turn.own):
            return
        observe(turn)
        _answer_diplomacy(turn)
        _make_citizens_fight_back(turn)
        recruiter = Recruiter(turn)
        is_outmatched = self._fight(turn, recruiter)
        scouting.send_scouts(turn)
        wall_building.plan_wall(turn)
        repair_buildings(turn)
        spend(turn, list(_purchase_requests(turn, recruiter, is_outmatched)))
        employ_citizens(turn)

    def _fight(self, turn: Turn, recruiter: Recruiter) -> bool:
        """Give the army its orders. Returns whether a raid is too strong for the soldiers at home."""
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
                staging.launch_wave(turn, gathered, recruiter)
        attack.update_waves(turn)
        return is_outmatched


def _answer_diplomacy(turn: Turn) -> None:
    """It fights whoever turns on it, and makes peace only with its own team."""
    view = turn.view
    answers = {"enemy": view.allies - view.allied_by, "ally": (view.team & view.allied_by) - view.allies}
    for relation, others in answers.items():
        for name in (view.names[other] for other in sorted(others)):
            turn.send(DiplomacyCommand(do="diplomacy", player=view.names[view.player], to=name, type=relation))


def _make_citizens_fight_back(turn: Turn) -> None:
    """Its citizens defend themselves, as its plans for raids assume."""
    if len(timid := turn.citizens.compress(turn.citizens["stance"] == Stance.SCOUT.value)):
        turn.send(ChoiceCommand(do="stance", units=ids(timid), type="fight_back"))


def _purchase_requests(turn: Turn, recruiter: Recruiter, is_outmatched: bool) -> Iterator[PurchaseRequest]:
    """The purchase requests of this turn, most important first."""
    yield from expansion.request_capital(turn)
    if is_outmatched:
        yield from expansion.reserve_for_last_citizen(turn)
        yield from recruiter.request_soldiers(urgent=True)
    else:
        yield from scouting.request_scouts(turn)
    yield from expansion.request_farms(turn)
    is_arming = turn.view.has_enemies and (turn.notes.provoked or len(turn.citizens) >= turn.ai.town.fortify_citizens)
    yield from _growth_requests(turn, recruiter, is_arming)
    yield from wall_building.request_wall(turn)
    if is_arming:
        yield from defence.request_house(turn)
        yield from recruiter.request_soldiers(len(turn.citizens) * turn.level.army_percent // 100)
    yield from research.request_researches(turn, recruiter.favourites if is_arming else [])
    if turn.view.has_enemies:
        yield from wall_building.request_wall_towers(turn)
        yield from recruiter.request_military_buildings()
        yield from recruiter.request_soldiers()


def _growth_requests(turn: Turn, recruiter: Recruiter, is_arming: bool) -> Iterator[PurchaseRequest]:
    """Requests for the economy's growth.

    The first advance is cheap, and an advance cannot wait when food is running out, so those come before more citizens.
    """
    is_first, food_reserve = research.is_first_advance(turn), research.reserve_food_for_farming(turn)
    barracks = list(recruiter.request_first_military_building()) if is_arming else []
    advance = list(research.request_advance(turn, [] if is_first else barracks, is_urgent=food_reserve is not None))
    settlement = list(expansion.request_settlement(turn))
    sooner, later = (advance, settlement) if is_first or food_reserve else (settlement, advance)
    yield from sooner
    yield from [food_reserve] if food_reserve and len(turn.citizens) > turn.ai.fighting.last_citizens else []
    yield from expansion.request_citizens(turn)
    if is_arming:
        yield from defence.request_tower(turn)
        yield from recruiter.request_guard()
        yield from recruiter.request_siege_building()
    yield from expansion.reserve_for_citizens(turn)
    yield from later
    yield from expansion.request_town(turn, is_saving=bool(advance))
    yield from [] if advance else barracks
