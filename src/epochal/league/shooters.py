"""The opponents who shoot and step back."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from epochal.ai.budget import PurchaseRequest
from epochal.ai.construction import request_trained
from epochal.ai.geometry import Records, beyond, middle, nearest, position_of, sample, squared_gaps
from epochal.ai.production import owned_count
from epochal.ai.turn import Turn
from epochal.data.ai import AiOpening
from epochal.league.opponent import Opponent


class Kiter(Opponent):
    """Trains its fastest shooters, and steps back with each one that an enemy is about to reach."""

    level: ClassVar[dict[str, int]] = {
        "think_s": 1,
        "stepping_shooters": 80,
        "citizens": 50,
        "towns": 2,
        "army_percent": 70,
        "wave_soldiers": 8,
        "attack_odds_percent": 70,
        "retreat_odds_percent": 50,
    }
    opening = AiOpening(barracks_citizens=8, soldiers=8, town_percent=110, saving_percent=100)
    STEP_TILES = 3

    def pick(self, turn: Turn, types: list[int]) -> list[int]:
        catalogue = turn.catalogue
        shooters = [each for each in types if catalogue.is_shooter[each]][:4]
        return [max(shooters, key=lambda each: catalogue.stats["speed"][each])] if shooters else []

    def attack(self, turn: Turn, reserve: Records, *, is_outmatched: bool) -> None:
        super().attack(turn, reserve, is_outmatched=is_outmatched)
        catalogue = turn.catalogue
        shooters = turn.of(turn.soldiers, catalogue.is_shooter)
        foes = sample(turn.threats.compress(turn.threats["tick"] == turn.tick), 64)
        if not (len(shooters) and len(foes)):
            return
        # To step back from an enemy with the same range only gives it free shots.
        theirs, ours = catalogue.range_tiles[foes["type"]], catalogue.range_tiles[shooters["type"], None]
        is_pressed = (squared_gaps(shooters, foes) <= np.minimum(theirs + 2, ours - 1) ** 2) & (theirs < ours)
        if len(pressed := shooters.compress(is_pressed.any(axis=1) & (shooters["foe"] != 0))):
            centre = middle(pressed)
            turn.go("move", pressed, beyond(centre, position_of(nearest(foes, centre)[0]), self.STEP_TILES))


class OutRanger(Kiter):
    """Shoots from beyond its enemy's range with snipers, archers or artillery, behind a screen of other soldiers."""

    level: ClassVar[dict[str, int]] = Kiter.level | {"citizens": 60, "wave_soldiers": 10}
    opening = AiOpening(barracks_citizens=9, soldiers=5, town_percent=100, saving_percent=120)

    def pick(self, turn: Turn, types: list[int]) -> list[int]:
        longest = sorted(types, key=lambda each: -turn.catalogue.range_tiles[each])[:2]
        chosen = longest[turn.view.random_below(len(longest), 1) * bool(turn.catalogue.is_shooter[longest].all())]
        return list(dict.fromkeys([chosen, types[0]]))

    def purchases(self, turn: Turn, *, is_outmatched: bool) -> Iterator[PurchaseRequest]:
        catalogue = turn.catalogue
        artillery = sorted(
            catalogue.offered(catalogue.is_siege & catalogue.is_shooter), key=lambda each: catalogue.range_tiles[each]
        )
        for index, request in enumerate(super().purchases(turn, is_outmatched=is_outmatched)):
            yield request
            if index == 1 and artillery:
                yield from request_trained(
                    turn, artillery[-1], len(turn.soldiers) // 8 - owned_count(turn, catalogue.is_siege)
                )


class Snipers(Kiter):
    """Trains only the type that sees and shoots farthest, and sends the first two out."""

    level: ClassVar[dict[str, int]] = Kiter.level | {"wave_soldiers": 2, "first_attack_s": 0}
    opening = AiOpening(barracks_citizens=6, soldiers=4, town_percent=120, saving_percent=100)

    def pick(self, turn: Turn, types: list[int]) -> list[int]:
        return [max(types, key=lambda each: turn.catalogue.reach_tiles[each])]
