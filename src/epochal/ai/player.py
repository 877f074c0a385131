"""A computer player, and the steps of its turn."""

from epochal.ai import scouting
from epochal.ai.budget import spend
from epochal.ai.catalogue import TypeCatalogue, catalogue_basis
from epochal.ai.construction import repair_buildings
from epochal.ai.economy.fishing import employ_fishers
from epochal.ai.economy.gathering import employ_citizens
from epochal.ai.hidden_towers import send_lookout
from epochal.ai.memory import AiMemory
from epochal.ai.military.air_force import command_planes, hunt_last_aircraft
from epochal.ai.military.army.enemy_army import update_estimate
from epochal.ai.military.army.specialists import use_abilities
from epochal.ai.military.battle.shooters import set_formation
from epochal.ai.military.defence import raids, wall_building
from epochal.ai.military.defence.intruders import clear_town
from epochal.ai.military.navy import command_fleet, update_crossing_need
from epochal.ai.openings import update_opening
from epochal.ai.perception import observe
from epochal.ai.resigning import resign_if_lost
from epochal.ai.strategy import Strategy
from epochal.ai.turn import Send, Turn, ids
from epochal.data.ai import AiLevel, AiRules
from epochal.sim.commands.schema import ChoiceCommand, DiplomacyCommand
from epochal.sim.kernel.enums import Stance
from epochal.sim.view import PlayerView, is_turn_tick


class ComputerPlayer:
    """One computer player, with its memory and its level of difficulty."""

    def __init__(self, ai: AiRules, level: AiLevel, number: int, size: list[int], strategy: Strategy) -> None:
        self.number = number
        self.memory = AiMemory.blank(size)
        self._ai = ai
        self._level = level
        self._strategy = strategy
        self._catalogue: TypeCatalogue | None = None

    def is_due(self, tick: int) -> bool:
        """Whether it takes a turn in this tick."""
        return is_turn_tick(tick, self.number, self._level.think_s)

    def think(self, view: PlayerView, send: Send) -> None:
        if self._catalogue is None or self._catalogue.basis != catalogue_basis(view):
            self._catalogue = TypeCatalogue(view, self._ai.recruiting)
        turn = Turn(view, send, self.memory, self._catalogue, self._ai, self._level)
        if not len(turn.own):
            return
        observe(turn)
        update_estimate(turn)
        update_crossing_need(turn)
        _answer_diplomacy(turn)
        _set_stances(turn)
        is_outmatched = self._fight(turn)
        scouting.send_scouts(turn)
        if turn.is_due(turn.ai.economy.purchase_s) or turn.seconds_since(0) < turn.level.think_s:
            update_opening(turn)
            self._strategy.choose_types(turn)
            wall_building.plan_wall(turn)
            repair_buildings(turn)
            spend(turn, list(self._strategy.purchases(turn, is_outmatched=is_outmatched)))
        employ_citizens(turn)
        employ_fishers(turn)
        resign_if_lost(turn)

    def _fight(self, turn: Turn) -> bool:
        """Give all fighters their orders. Returns whether a raid is too strong for the soldiers at home."""
        set_formation(turn)
        reserve, is_outmatched = raids.defend(turn, raids.raiders(turn))
        reserve = send_lookout(turn, clear_town(turn, reserve))
        reserve = hunt_last_aircraft(turn, reserve)
        raids.stand_down(turn)
        self._strategy.attack(turn, reserve, is_outmatched=is_outmatched)
        use_abilities(turn)
        command_planes(turn)
        command_fleet(turn)
        return is_outmatched


def _answer_diplomacy(turn: Turn) -> None:
    """It fights whoever turns on it, and makes peace only with its own team."""
    view = turn.view
    answers = {"enemy": view.allies - view.allied_by, "ally": (view.team & view.allied_by) - view.allies}
    for relation, others in answers.items():
        for name in (view.names[other] for other in sorted(others)):
            turn.send(DiplomacyCommand(do="diplomacy", player=view.names[view.player], to=name, type=relation))


def _set_stances(turn: Turn) -> None:
    """Its citizens defend themselves and do not run off on their own, as its plans for raids assume."""
    if len(timid := turn.citizens.compress(turn.citizens["stance"] == Stance.SCOUT.value)):
        turn.send(ChoiceCommand(do="stance", units=ids(timid), type="fight_back"))
