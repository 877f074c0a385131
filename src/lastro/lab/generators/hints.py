"""Example values that an engine is known to accept. A schema says that a key takes text, but seldom which text."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from lastro.lab.trace.declarations import Declarations


class Hints:
    """The values seen in a scenario's setup and commands, and the engine's vocabularies, by key."""

    def __init__(self) -> None:
        self.values: dict[str, list[Any]] = defaultdict(list)
        """By key, what has been seen there, whole."""
        self.numbers: dict[str, list[float]] = defaultdict(list)
        """By key, the numbers that have been seen there, also inside lists."""
        self.names: dict[str, Sequence[str]] = {}
        """By the name of a key, the vocabulary that it seems to take."""
        self.vocabularies: list[Sequence[str]] = []
        self._mentions: Counter[str] = Counter()

    def learn(self, value: Any, key: str = "") -> None:
        if isinstance(value, Mapping):
            for inner_key, inner in value.items():
                self.values[inner_key].append(inner)
                self._mentions[inner_key] += 1
                self.learn(inner, inner_key)
        elif isinstance(value, list):
            for inner in value:
                self.learn(inner, key)
        elif isinstance(value, str):
            self._mentions[value] += 1
        elif type(value) in (int, float):
            self.numbers[key].append(value)

    def is_label(self, key: str) -> bool:
        """Whether the key's text is a unique label, such as an order number, so that a new command needs a new one."""
        seen = self.values.get(key, ())
        is_unique = all(isinstance(value, str) and self._mentions[value] == 1 for value in seen)
        return bool(seen) and is_unique and key not in self.names

    def learn_names(self, declared: Declarations) -> None:
        """A key `pump` is taken to mean a vocabulary `pump` or `pumps`, or that of an event's field `pump`."""
        vocabularies = {key: names for key, names in declared.vocabularies.items() if names}
        self.vocabularies = list(vocabularies.values())
        for fields in declared.events.values():
            self.names |= {
                name: vocabularies[each.vocabulary] for name, each in fields.items() if each.vocabulary in vocabularies
            }
        for key, names in vocabularies.items():
            self.names |= dict.fromkeys((key, key.removesuffix("s")), names)
