"""The opponents who rely on priests, prophets or aircraft."""

from collections.abc import Iterator
from typing import ClassVar

from epochal.ai.budget import PurchaseRequest
from epochal.ai.construction import request_trained
from epochal.ai.economy import expansion
from epochal.ai.geometry import Records, tile_centre, towards
from epochal.ai.memory import AttackWave
from epochal.ai.military.air_force import best_bomber
from epochal.ai.military.defence import fortifying
from epochal.ai.military.offence.targets import side_approach
from epochal.ai.production import owned_count, request_research
from epochal.ai.scouting import enemy_direction
from epochal.ai.turn import Turn, ids, without
from epochal.data.ai import AiOpening
from epochal.league.opponent import Opponent
from epochal.sim.commands.schema import CastCommand
from epochal.sim.kernel.enums import Task
from epochal.sim.kernel.traits import are_in
from epochal.sim.maps.grids import Mask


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


class Gunships(Opponent):
    """Goes straight for helicopters and sends them at the gatherers. In an epoch without them it plays as usual."""

    level: ClassVar[dict[str, int]] = {"citizens": 50, "towns": 2, "first_attack_s": 0, "wave_soldiers": 12}
    CITIZENS_MIN = 10

    def purchases(self, turn: Turn, *, is_outmatched: bool) -> Iterator[PurchaseRequest]:
        catalogue = turn.catalogue
        offered = catalogue.offered(catalogue.is_soldier & catalogue.is_aircraft)
        if not (offered and catalogue.citizens) or is_outmatched:
            yield from super().purchases(turn, is_outmatched=is_outmatched)
            return
        best = min(offered, key=lambda each: catalogue.work_s(catalogue.price(each)))
        yield from expansion.request_capital(turn)
        yield from expansion.request_citizens(turn) if len(turn.citizens) < self.CITIZENS_MIN else ()
        yield from request_trained(turn, best, 2)
        yield from expansion.request_citizens(turn)
        yield from fortifying.request_tower(turn)
        yield from expansion.request_settlement(turn)

    def attack(self, turn: Turn, reserve: Records, *, is_outmatched: bool) -> None:
        if len(gunships := turn.of(reserve, turn.catalogue.is_aircraft)):
            turn.notes.waves.append(AttackWave(units=ids(gunships), role="raid", phase_tick=turn.tick))
        super().attack(turn, without(reserve, gunships), is_outmatched=is_outmatched)


class Prophets(Opponent):
    """Trains prophets first, and raises volcanoes beside the enemy's town."""

    level: ClassVar[dict[str, int]] = {"citizens": 55, "towns": 2, "wave_soldiers": 12}
    opening = AiOpening(barracks_citizens=18, soldiers=4, town_percent=100, saving_percent=100)
    ABILITY = "Volcano"
    CITIZENS_PER_PROPHET = 12
    AIM_TILES = 6

    def purchases(self, turn: Turn, *, is_outmatched: bool) -> Iterator[PurchaseRequest]:
        is_prophet = self._is_prophet(turn)
        lacking = min(len(turn.citizens) // self.CITIZENS_PER_PROPHET, 2) - owned_count(turn, is_prophet)
        if not is_outmatched:
            yield from request_trained(turn, next(iter(turn.catalogue.offered(is_prophet)), 0), lacking)
        yield from super().purchases(turn, is_outmatched=is_outmatched)

    def attack(self, turn: Turn, reserve: Records, *, is_outmatched: bool) -> None:
        prophets = turn.of(turn.army, self._is_prophet(turn))
        super().attack(turn, without(reserve, prophets), is_outmatched=is_outmatched)
        ready = prophets.compress(
            (prophets["power"] >= turn.view.rules.abilities[self.ABILITY].power) & (prophets["task"] != Task.CAST.value)
        )
        if len(ready):
            town = enemy_direction(turn)
            aim = towards(town, side_approach(turn, turn.tick) or turn.home, self.AIM_TILES)
            turn.send(CastCommand(do="cast", units=ids(ready), type=self.ABILITY, to=tile_centre(aim)))

    def _is_prophet(self, turn: Turn) -> Mask:
        number = list(turn.view.rules.abilities).index(self.ABILITY) + 1
        return are_in(number, turn.catalogue.stats["abilities"])
