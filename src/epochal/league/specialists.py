"""The opponents who rely on priests, prophets or aircraft."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from epochal.ai.budget import PurchaseRequest
from epochal.ai.construction import request_trained
from epochal.ai.economy import expansion
from epochal.ai.geometry import Records, nearest, position_of, tile_centre, towards
from epochal.ai.memory import AttackWave
from epochal.ai.military.air_force import best_bomber
from epochal.ai.military.defence import fortifying
from epochal.ai.military.offence.targets import known_targets, side_approach
from epochal.ai.production import owned_count, request_research
from epochal.ai.scouting import enemy_direction
from epochal.ai.turn import Turn, ids, is_in, without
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
    fortifies_first = False

    def choose_aircraft(self, turn: Turn, offered: list[int]) -> int:
        return min(offered, key=lambda each: turn.catalogue.work_s(turn.catalogue.price(each)))

    def purchases(self, turn: Turn, *, is_outmatched: bool) -> Iterator[PurchaseRequest]:
        catalogue = turn.catalogue
        offered = catalogue.offered(catalogue.is_soldier & catalogue.is_aircraft)
        if not (offered and catalogue.citizens) or is_outmatched:
            yield from super().purchases(turn, is_outmatched=is_outmatched)
            return
        best = self.choose_aircraft(turn, offered)
        yield from expansion.request_capital(turn)
        yield from fortifying.request_tower(turn) if self.fortifies_first else ()
        yield from expansion.request_citizens(turn) if len(turn.citizens) < self.CITIZENS_MIN else ()
        yield from request_trained(turn, best, 2)
        yield from expansion.request_citizens(turn)
        yield from fortifying.request_tower(turn)
        yield from expansion.request_settlement(turn)

    def attack(self, turn: Turn, reserve: Records, *, is_outmatched: bool) -> None:
        if len(gunships := turn.of(reserve, turn.catalogue.is_aircraft)):
            turn.notes.waves.append(AttackWave(units=ids(gunships), role="raid", phase_tick=turn.tick))
        super().attack(turn, without(reserve, gunships), is_outmatched=is_outmatched)


class AirRaiders(Gunships):
    """Hunts citizens with its toughest aircraft, and flies each one home to recover once it is half destroyed."""

    CITIZENS_MIN = 18
    fortifies_first = True

    def __init__(self) -> None:
        super().__init__()
        self._recovering: list[int] = []

    def choose_aircraft(self, turn: Turn, offered: list[int]) -> int:
        return max(offered, key=lambda each: turn.catalogue.stats[["regeneration", "max_hp"]][each].item())

    def attack(self, turn: Turn, reserve: Records, *, is_outmatched: bool) -> None:
        Opponent.attack(self, turn, turn.of(reserve, ~turn.catalogue.is_aircraft), is_outmatched=is_outmatched)
        aircraft = turn.of(turn.soldiers, turn.catalogue.is_aircraft)
        least = np.where(is_in(aircraft["id"], self._recovering), aircraft["max_hp"], aircraft["max_hp"] // 2)
        hurt = aircraft.compress(
            (aircraft["hp"] < least) & (turn.catalogue.stats["regeneration"][aircraft["type"]] > 0)
        )
        self._recovering = ids(hurt)
        turn.direct("move", hurt, turn.home)
        fit, targets = without(aircraft, hurt), known_targets(turn)
        citizens = turn.of(targets.compress(targets["tick"] == turn.tick), turn.catalogue.is_citizen)
        for index in np.flatnonzero(~is_in(fit["target"], citizens["id"]) | (fit["task"] != Task.ATTACK.value)):
            one = fit[index : index + 1]
            if len(prey := nearest(citizens, position_of(one[0]))):
                turn.work("attack", one, int(prey["id"][0]))
            elif one["task"][0] == Task.IDLE.value:
                self._search(turn, one)

    def _search(self, turn: Turn, aircraft: Records) -> None:
        """Fly to a random place round the enemy's town."""
        tiles, draw = turn.ai.fighting.town_tiles, turn.tick + int(aircraft["id"][0])
        x, y = (
            each + turn.view.random_below(2 * tiles, 2 * draw + axis) - tiles
            for axis, each in enumerate(enemy_direction(turn))
        )
        turn.go("attack_move" if len(turn.soldiers) > turn.level.wave_soldiers // 3 else "move", aircraft, (x, y))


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
