"""The base of the league's opponents."""

from typing import ClassVar

from epochal.ai.player import ComputerPlayer
from epochal.ai.strategy import Strategy
from epochal.ai.turn import Send, Turn
from epochal.data.ai import AiOpening
from epochal.sim.view import PlayerView


class Opponent(Strategy):
    """A player with one fixed plan, written for the public interface.

    It gathers, builds, scouts and defends its town with `hard`'s code, so that it differs by its plan.
    """

    level: ClassVar[dict[str, int]] = {}
    """The values that replace those of `ai.hard`."""
    opening = AiOpening(barracks_citizens=10, soldiers=4, town_percent=100, saving_percent=100)
    counters = False
    """Whether it changes its types to beat those that it sees."""

    def __init__(self) -> None:
        super().__init__()
        self._player: ComputerPlayer | None = None

    def think(self, view: PlayerView, send: Send) -> None:
        if self._player is None:
            self._player = self._create_player(view)
        if self._player.is_due(view.tick):
            self._player.think(view, send)

    def pick(self, turn: Turn, types: list[int]) -> list[int]:
        """The types to train, of those that it can. They come best first."""
        return turn.notes.favourites

    def choose_types(self, turn: Turn) -> None:
        super().choose_types(turn)
        if turn.notes.ranking:
            turn.notes.favourites = self.pick(turn, turn.notes.ranking) or turn.notes.ranking[:1]

    def _create_player(self, view: PlayerView) -> ComputerPlayer:
        ai = view.rules.ai
        assert ai
        fixed = {
            "openings": ["balanced"],
            "expected_percent": 0,
            "patrol_s": 0,
            "raid_soldiers": 0,
            "unseen_percent": 0,
            "home_towers": 3,
            "home_guns": 0,
            "withdraw_percent": 0,
            "formation_soldiers": 0,
            "fast_percent": 0,
            "rear_weight": 0,
            "battle_orders": 1,
            "stepping_shooters": 0,
            "specialist_soldiers": 0,
            "limit_citizens_percent": 0,
        }
        level = ai.hard.model_copy(update=fixed | ({} if self.counters else {"counter_percent": 0}) | self.level)
        ai = ai.model_copy(update={"openings": ai.openings.model_copy(update={"balanced": self.opening})})
        return ComputerPlayer(ai, level, view.player, view.size, self)


class StandIn(Opponent):
    """`hard` itself, as an outside player."""

    def _create_player(self, view: PlayerView) -> ComputerPlayer:
        assert view.rules.ai
        return ComputerPlayer(view.rules.ai, view.rules.ai.hard, view.player, view.size, Strategy())


def trained_at_cheapest(turn: Turn, types: list[int]) -> list[int]:
    """Those of the types whose building costs least."""
    catalogue = turn.catalogue
    costs = [catalogue.work_s(catalogue.price(catalogue.producers(each)[0])) for each in types]
    return [each for each, cost in zip(types, costs, strict=True) if cost == min(costs)]
