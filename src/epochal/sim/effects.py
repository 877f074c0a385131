"""Collects a player's effects, and applies them to the base values of stats."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from epochal.data.effects import VALUE_MAX, Effect, Stat
from epochal.data.schema import GameRules
from epochal.sim.python_state import PlayerInfo

PLAYER = ""
"""Stands for a type in an effect on the player itself."""


class Effects:
    """All the effects that one player has, by type."""

    def __init__(self, rules: GameRules, effects: Iterable[Effect] = ()) -> None:
        self._by_type: dict[str, list[Effect]] = defaultdict(list)
        for effect in effects:
            for name in {each for group in effect.applies_to for each in rules.members[group]} or [PLAYER]:
                self._by_type[name].append(effect)

    def apply(self, type_name: str, stat: Stat, base: float, only: str | None = None) -> float:
        """The value with the effects applied. It is never negative. `only` is a job or a weapon class."""
        if not (effects := self._by_type.get(type_name)):
            return base
        return _applied(
            base, [each for each in effects if each.stat == stat and (each.job or each.weapon) in (None, only)]
        )

    def sight_gain(self, type_name: str, base_range: float) -> float:
        """What effects on the type's range add to its sight."""
        effects = [each for each in self._by_type.get(type_name, ()) if each.stat == "range" and each.raises_sight]
        return _applied(base_range, effects) - base_range if base_range else 0

    def types_differing_from(self, other: "Effects") -> set[str]:
        names = {*self._by_type, *other._by_type}
        return {name for name in names if self._by_type.get(name) != other._by_type.get(name)}


def effects_of(rules: GameRules, player: PlayerInfo, epoch: int, hostile: Iterable[PlayerInfo]) -> Effects:
    """The effects that a player has in this epoch. `hostile` are the players who call it an enemy."""
    sources = [
        rules.effects,
        *(rules.bonuses[name].effects for name in player.bonuses),
        *(rules.researches[name].effects for name in player.researched),
        *(rules.buildings[name].effects for name in sorted({*player.wonders})),
    ]
    effects = [each for source in sources for each in source.values() if each.players == "owner"]
    for name in sorted({name for other in hostile for name in other.wonders}):
        effects += [each for each in rules.buildings[name].effects.values() if each.players == "enemies"]
    return Effects(rules, [*(_in_epoch(each, epoch) for each in effects), *_improvements(rules, player)])


def _in_epoch(effect: Effect, epoch: int) -> Effect:
    if not effect.per_epoch or epoch <= effect.from_epoch:
        return effect
    return effect.model_copy(update={"value": effect.value + effect.per_epoch * (epoch - effect.from_epoch)})


def _improvements(rules: GameRules, player: PlayerInfo) -> Iterator[Effect]:
    for name, offered in rules.improvements.items() if player.improved else ():
        for attribute, level in player.improved.get(rules.line_of[name], {}).items():
            if improvement := offered.get(attribute):
                stat, _, weapon = attribute.partition("_") if attribute.startswith("armor") else (attribute, "", "")
                gain = improvement.gain * min(level, improvement.levels)
                fields = {"applies_to": [name], "stat": stat, "weapon": weapon or None, "raises_sight": True}
                yield Effect.model_validate(fields | {"operation": "add", "value": min(gain, VALUE_MAX)})


def _applied(base: float, effects: list[Effect]) -> float:
    base = next((each.value for each in reversed(effects) if each.operation == "set"), base)
    percent = added = 0.0
    for effect in effects:
        if effect.operation == "add":
            added += effect.value
        elif effect.operation == "add_percent" and 0 <= base * effect.value / 100 < effect.least_gain:
            added += effect.least_gain
        elif effect.operation == "add_percent":
            percent += effect.value
    return max(base * (1 + percent / 100) + added, 0)
