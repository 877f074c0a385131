"""Applies a player's effects to the base values of stats."""

from collections import defaultdict
from collections.abc import Sequence

from epochal.data.effects import Effect, Stat
from epochal.data.schema import GameRules

PLAYER = ""
"""Stands for a type in an effect on the player itself."""


class Effects:
    """All the effects that one player has, by type."""

    def __init__(self, rules: GameRules, researched: Sequence[str]) -> None:
        self._by_type: dict[str, list[Effect]] = defaultdict(list)
        for effect in (effect for name in researched for effect in rules.researches[name].effects.values()):
            for name in {each for group in effect.applies_to for each in rules.members[group]} or [PLAYER]:
                self._by_type[name].append(effect)

    def apply(self, type_name: str, stat: Stat, base: float, job: str | None = None) -> float:
        """The value with the effects applied. It is never negative."""
        percent = added = 0.0
        for effect in self._by_type.get(type_name, ()):
            if effect.stat != stat or effect.job not in (None, job):
                continue
            if effect.operation == "set":
                base = effect.value
            elif effect.operation == "add":
                added += effect.value
            else:
                percent += effect.value
        return max(base * (1 + percent / 100) + added, 0)

    def types_differing_from(self, other: "Effects") -> set[str]:
        names = {*self._by_type, *other._by_type}
        return {name for name in names if self._by_type.get(name) != other._by_type.get(name)}
