"""The opponents who rely on priests or on bombers."""

from collections.abc import Iterator
from typing import ClassVar

from epochal.ai.budget import PurchaseRequest
from epochal.ai.construction import request_trained
from epochal.ai.economy import expansion
from epochal.ai.military.air_force import best_bomber
from epochal.ai.production import owned_count, request_research
from epochal.ai.turn import Turn
from epochal.data.ai import AiOpening
from epochal.league.opponent import Opponent


class Priests(Opponent):
    """Keeps a priest for every two soldiers, and buys what makes priests better."""

    level: ClassVar[dict[str, int]] = {
        "citizens": 55,
        "towns": 2,
        "army_percent": 40,
        "wave_soldiers": 8,
        "attack_odds_percent": 70,
    }
    RESEARCH_PRIESTS = 4

    def purchases(self, turn: Turn, *, is_outmatched: bool) -> Iterator[PurchaseRequest]:
        catalogue = turn.catalogue
        is_priest = catalogue.is_support & (catalogue.stats["conversion"] != 0)
        priest, owned = next(iter(catalogue.offered(is_priest)), 0), owned_count(turn, is_priest)
        yield from expansion.request_capital(turn)
        if len(turn.citizens) >= turn.ai.economy.settled_citizens and len(turn.soldiers) >= 2:
            yield from request_trained(turn, priest, len(turn.soldiers) // 2 + 1 - owned)
        for name, types in catalogue.affected.items():
            if owned >= self.RESEARCH_PRIESTS and priest in types:
                yield from request_research(turn, name)
        yield from super().purchases(turn, is_outmatched=is_outmatched)


class Bombers(Opponent):
    """Keeps a guard at home, advances until it has bombers, and spends what it can on them."""

    level: ClassVar[dict[str, int]] = {
        "citizens": 60,
        "army_percent": 15,
        "guard_percent": 70,
        "wave_soldiers": 30,
        "epoch_s": 120,
    }
    opening = AiOpening(barracks_citizens=12, soldiers=2, town_percent=100, saving_percent=160)
    CITIZENS_PER_BOMBER = 7
    CITIZENS_MIN = 20

    def purchases(self, turn: Turn, *, is_outmatched: bool) -> Iterator[PurchaseRequest]:
        catalogue, citizens = turn.catalogue, len(turn.citizens)
        if (bomber := best_bomber(turn)) and citizens >= self.CITIZENS_MIN and not is_outmatched:
            yield from expansion.request_citizens(turn)
            lacking = citizens // self.CITIZENS_PER_BOMBER - owned_count(turn, catalogue.is_plane)
            yield from request_trained(turn, bomber, lacking)
        yield from super().purchases(turn, is_outmatched=is_outmatched)
