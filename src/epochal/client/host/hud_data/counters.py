"""Works out from the rules' damage which types a type is strong and weak against.

The measure is the share of its attack that each of two types deals to the other, after the counter bonus, the damage
matrix and armour. It leaves out health and price, so that a dear type does not count as strong against every cheap one.
A type that would lose a fight between forces of equal price is left out. Where the measure finds no unit, as between
ships, that fight alone decides.
"""

from collections.abc import Callable, Iterable, Iterator

from epochal.client.host.messages import Matchup
from epochal.data.objects import Building, Unit
from epochal.sim.combat.damage import level_damage
from epochal.sim.kernel.access import has_bit
from epochal.sim.kernel.constants import HP, NATURE, SECOND_US, TICKS_PER_S, TILE
from epochal.sim.kernel.enums import EntityRole
from epochal.sim.kernel.stats import TypeStats
from epochal.sim.state import GameState

LISTED_MAX = 3
ADVANTAGE_MIN = 1.3
SHARE_MIN = 0.9
"""A type whose hits lose more than this is not strong, however little it suffers in return."""
UNANSWERED_SHARE = 0.8
"""What a target that cannot hit back counts as dealing. At 0, every aircraft would outrank the real counters."""
FIGHT_RATIO_MIN = 0.7
"""The estimate of a fight is rough, so only a clear loss overrules the damage."""
SURVIVORS_MIN = 0.1
HIT_PER_SPLASH_TILE = 3
"""How many more of a close group are hit, for each tile of a weapon's splash."""
AT_SEA = ("sea", "underwater")


class Counters:
    """The matchups of each type, before any research. They are worked out once for each epoch."""

    def __init__(self, state: GameState) -> None:
        self._state, self._rules = state, state.rules
        self._found: dict[tuple[str, int], tuple[tuple[Matchup, ...], tuple[Matchup, ...]]] = {}

    def of(self, name: str, epoch: int) -> tuple[tuple[Matchup, ...], tuple[Matchup, ...]]:
        """Returns the types of about this epoch that it is strong against, and those that it is weak against."""
        key = name, max(epoch, getattr(self._rules.types[name], "first_epoch", 0))
        if key not in self._found:
            rivals = dict(self._rivals(*key))
            self._found[key] = self._best(name, rivals, is_attacker=True), self._best(name, rivals, is_attacker=False)
        return self._found[key]

    def _rivals(self, name: str, epoch: int) -> Iterator[tuple[str, bool]]:
        """Yields the soldiers and defences that it may meet, and whether each comes only with the next epoch."""
        rules, own = self._rules, self._rules.types[name]
        upgrades = (each.upgrades for each in rules.researches.values() if each.first_epoch <= epoch)
        outdated = {old for each in upgrades for old in each}
        for other, kind in rules.types.items():
            if isinstance(kind, Unit):
                is_met = bool(kind.role == "soldier" and kind.trained_at and kind.attack_hp and _can_meet(own, kind))
            elif isinstance(kind, Building):
                is_met = kind.role in ("tower", "wall") and not isinstance(own, Building)
            else:
                continue
            if is_met and other not in outdated and kind.first_epoch <= epoch + 1 and epoch <= kind.last_epoch:
                yield other, kind.first_epoch > epoch

    def _best(self, name: str, rivals: dict[str, bool], *, is_attacker: bool) -> tuple[Matchup, ...]:
        """Returns the clearest matchups, with at most one of a family."""
        own, others = self._state.stats(NATURE, name), {each: self._state.stats(NATURE, each) for each in rivals}

        def ranked(measure: Callable[[TypeStats, TypeStats], float], among: Iterable[str]) -> list[str]:
            found = {each: measure(own, others[each]) if is_attacker else measure(others[each], own) for each in among}
            clear = (each for each, advantage in found.items() if advantage >= ADVANTAGE_MIN)
            return sorted(clear, key=lambda each: (rivals[each], -found[each]))

        best = ranked(self._advantage_unless_beaten, rivals)
        peers = [each for each, is_later in rivals.items() if not is_later and each in self._rules.units]
        if set(best).isdisjoint(peers):
            present = sum(not rivals[each] for each in best)
            best[present:present] = ranked(
                self._advantage_for_price, (each for each in peers if others[each].family != own.family)
            )
        by_family: dict[int, Matchup] = {}
        for each in best:
            hits = self._damage(own, others[each]) / HP, self._damage(others[each], own) / HP
            by_family.setdefault(others[each].family, Matchup(each, *hits))
        return tuple(by_family.values())[:LISTED_MAX]

    def _advantage(self, attacker: TypeStats, target: TypeStats) -> float:
        share, answer = self._share(attacker, target), self._share(target, attacker)
        return share / max(answer or UNANSWERED_SHARE, UNANSWERED_SHARE / 2) if share >= SHARE_MIN else 0

    def _advantage_unless_beaten(self, attacker: TypeStats, target: TypeStats) -> float:
        advantage = self._advantage(attacker, target)
        is_fight = advantage and {attacker.role, target.role} == {EntityRole.SOLDIER}
        return 0 if is_fight and (self._fight_ratio(attacker, target) or 1) < FIGHT_RATIO_MIN else advantage

    def _advantage_for_price(self, attacker: TypeStats, target: TypeStats) -> float:
        if {attacker.role, target.role} != {EntityRole.SOLDIER} or self._advantage(target, attacker) >= ADVANTAGE_MIN:
            return 0
        ratio = self._fight_ratio(attacker, target)
        return ADVANTAGE_MIN * (self._share(attacker, target) >= SHARE_MIN) if ratio is None else ratio

    def _fight_ratio(self, attacker: TypeStats, target: TypeStats) -> float | None:
        """Returns the ratio of the strengths of two equally dear forces, by Lanchester's square law.

        The one with the shorter range first loses those who are shot on the way. None means that there is no answer.
        """
        own, theirs = self._losses_per_s(attacker, target), self._losses_per_s(target, attacker)
        if not theirs:
            return None
        gap = attacker.range - target.range
        closing_s = abs(gap) / max((target if gap > 0 else attacker).speed * TICKS_PER_S, 1)
        survivors = max(1 - closing_s * (own if gap > 0 else theirs), SURVIVORS_MIN)
        return float(own / theirs * survivors ** (-2 if gap > 0 else 2))

    def _losses_per_s(self, attacker: TypeStats, target: TypeStats) -> float:
        """Returns the share of a force that one of equal price destroys in a second."""
        hits = (1 + HIT_PER_SPLASH_TILE * attacker.splash / TILE) * SECOND_US / max(attacker.reload_us, 1)
        share = min(self._damage(attacker, target) / max(target.max_hp, 1), 1)
        return float(hits * share * max(sum(target.cost), 1) / max(sum(attacker.cost), 1))

    def _share(self, attacker: TypeStats, target: TypeStats) -> float:
        return self._damage(attacker, target) / max(attacker.attack, 1)

    def _damage(self, attacker: TypeStats, target: TypeStats) -> int:
        if not has_bit(attacker.harms, target.family):
            return 0
        world = self._state.world
        return max(level_damage(world, attacker, target), world.constants.least_damage)


def _can_meet(own: object, other: Unit) -> bool:
    """Returns False for a ship and a land unit, which fight only across a shore."""
    domains = (own.domain, other.domain) if isinstance(own, Unit) else ("air",)
    return "air" in domains or (domains[0] in AT_SEA) == (domains[-1] in AT_SEA)
