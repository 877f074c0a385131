"""The opponents whose plan is when to attack, and with how many."""

from collections.abc import Iterator
from typing import ClassVar

from epochal.ai.budget import PurchaseRequest
from epochal.ai.construction import request_trained
from epochal.ai.economy import expansion
from epochal.ai.geometry import Records
from epochal.ai.memory import AttackWave
from epochal.ai.military.army.recruiting import Recruiter
from epochal.ai.military.defence import fortifying
from epochal.ai.military.offence import attack
from epochal.ai.military.offence.targets import side_approach
from epochal.ai.production import owned_count
from epochal.ai.turn import Turn, ids, without
from epochal.data.ai import AiOpening
from epochal.league.opponent import Opponent, trained_at_cheapest

NEVER_RETREATS = {"attack_odds_percent": 0, "retreat_odds_percent": 0}


class EarlyRush(Opponent):
    """Stops at a few citizens, and spends all else on soldiers for the first minutes."""

    level: ClassVar[dict[str, int]] = {
        "citizens": 45,
        "towns": 1,
        "army_percent": 100,
        "first_attack_s": 0,
        "wave_soldiers": 5,
        "attack_odds_percent": 90,
        "raid_soldiers": 4,
        "home_towers": 2,
    }
    opening = AiOpening(barracks_citizens=0, soldiers=10, town_percent=130, saving_percent=60)
    CITIZENS = 12
    RUSH_S = 720

    def pick(self, turn: Turn, types: list[int]) -> list[int]:
        return trained_at_cheapest(turn, types)[:1]

    def purchases(self, turn: Turn, *, is_outmatched: bool) -> Iterator[PurchaseRequest]:
        if turn.seconds_since(0) >= self.RUSH_S:
            yield from super().purchases(turn, is_outmatched=is_outmatched)
            return
        recruiter = Recruiter(turn)
        yield from recruiter.request_first_military_building()
        yield from expansion.request_citizens(turn) if len(turn.citizens) < self.CITIZENS else ()
        yield from recruiter.request_soldiers()
        yield from expansion.request_citizens(turn)


class LoneRaiders(EarlyRush):
    """Gets a fast shooter as early as it can, and sends each one round the side at the gatherers."""

    level: ClassVar[dict[str, int]] = EarlyRush.level | {
        "home_towers": 3,
        "towns": 2,
        "raid_soldiers": 0,
        "wave_soldiers": 20,
        "retreat_odds_percent": 60,
    }
    CITIZENS = 15
    RUSH_S = 900

    def pick(self, turn: Turn, types: list[int]) -> list[int]:
        return [each for each in types if turn.catalogue.is_fast[each] and turn.catalogue.is_shooter[each]][:1]

    def purchases(self, turn: Turn, *, is_outmatched: bool) -> Iterator[PurchaseRequest]:
        yield from fortifying.request_tower(turn)
        if not len(turn.soldiers):
            yield from request_trained(
                turn, next(iter(turn.notes.favourites), 0), 1 - owned_count(turn, turn.catalogue.is_soldier)
            )
        yield from super().purchases(turn, is_outmatched=is_outmatched)

    def attack(self, turn: Turn, reserve: Records, *, is_outmatched: bool) -> None:
        fast = turn.of(reserve, turn.catalogue.is_fast)
        if len(fast) and turn.seconds_since(0) < self.RUSH_S and not is_outmatched:
            turn.notes.raids += 1
            via = side_approach(turn, turn.notes.raids)
            turn.notes.waves.append(AttackWave(units=ids(fast), role="raid", phase_tick=turn.tick, via=via))
            reserve = without(reserve, fast)
        super().attack(turn, reserve, is_outmatched=is_outmatched)


class Trickle(Opponent):
    """Sends every three soldiers at the enemy's town, and never calls them back."""

    level: ClassVar[dict[str, int]] = NEVER_RETREATS | {
        "citizens": 36,
        "towns": 1,
        "army_percent": 200,
        "wave_soldiers": 3,
    }
    opening = AiOpening(barracks_citizens=6, soldiers=6, town_percent=100, saving_percent=60)

    def pick(self, turn: Turn, types: list[int]) -> list[int]:
        return trained_at_cheapest(turn, types)[:1]

    def attack(self, turn: Turn, reserve: Records, *, is_outmatched: bool) -> None:
        if len(reserve) >= turn.level.wave_soldiers:
            turn.notes.waves.append(AttackWave(units=ids(reserve), phase_tick=turn.tick))
        attack.update_waves(turn)


class Raider(Opponent):
    """Hunts gatherers with small packs of its fastest good soldiers, and runs from a fair fight."""

    level: ClassVar[dict[str, int]] = {
        "citizens": 60,
        "army_percent": 60,
        "retreat_odds_percent": 100,
        "wave_soldiers": 30,
    }
    opening = AiOpening(barracks_citizens=7, soldiers=6, town_percent=110, saving_percent=100)
    PACK = 4
    PACKS = 3

    def pick(self, turn: Turn, types: list[int]) -> list[int]:
        return [max(types[:3], key=lambda each: turn.catalogue.stats["speed"][each])]

    def attack(self, turn: Turn, reserve: Records, *, is_outmatched: bool) -> None:
        notes = turn.notes
        if len(reserve) >= self.PACK and len(notes.waves) < self.PACKS and not is_outmatched:
            notes.raids += 1
            pack, reserve = reserve[: self.PACK], reserve[self.PACK :]
            via = side_approach(turn, notes.raids)
            notes.waves.append(AttackWave(units=ids(pack), role="raid", phase_tick=turn.tick, via=via))
        super().attack(turn, reserve, is_outmatched=is_outmatched)


class OneType(Opponent):
    """Masses and improves one of the three best types, which the seed picks."""

    level: ClassVar[dict[str, int]] = {
        "citizens": 55,
        "towns": 2,
        "army_percent": 80,
        "wave_soldiers": 20,
        "attack_odds_percent": 90,
    }

    def __init__(self) -> None:
        super().__init__()
        self._type = 0

    def pick(self, turn: Turn, types: list[int]) -> list[int]:
        if self._type not in types:
            self._type = types[turn.view.random_below(min(len(types), 3), 1)]
        return [self._type]


class Turtle(Opponent):
    """Stays behind walls and towers until it has a large army."""

    level: ClassVar[dict[str, int]] = {
        "citizens": 70,
        "home_towers": 5,
        "wall_towers": 4,
        "wall_citizens": 15,
        "wall_pieces_max": 110,
        "army_percent": 20,
        "wave_soldiers": 50,
        "first_attack_s": 1500,
    }
    opening = AiOpening(barracks_citizens=14, soldiers=2, town_percent=100, saving_percent=120)
    counters = True


class Boom(Opponent):
    """Trains only citizens behind three towers unless it is attacked, and then outnumbers its enemy."""

    level: ClassVar[dict[str, int]] = {
        "citizens": 80,
        "army_percent": 0,
        "guard_percent": 60,
        "wave_soldiers": 35,
        "wall_pieces_max": 0,
    }
    opening = AiOpening(barracks_citizens=45, soldiers=0, town_percent=70, saving_percent=100)
    counters = True
