"""Draws text that matches a regular expression, as a JSON Schema's `pattern` asks.

It walks the tree that Python's own parser makes. The libraries for this do the same, but their text varies with the
hashing of sets or holds line breaks, and one seed must give one stream. Anchors and lookarounds are ignored.
"""

import re
import string
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from random import Random
from typing import Any

EXTRA_REPEATS_MAX = 4
LONG_REPEATS_MAX = 300
LONG_SHARE = 0.25
CHARACTERS_MAX = 10_000
_PLAIN = f"{string.ascii_letters}{string.digits} .,-_/"
_CATEGORIES = {"DIGIT": r"\d", "SPACE": r"\s", "WORD": r"\w", "NOT_DIGIT": r"\D", "NOT_SPACE": r"\S", "NOT_WORD": r"\W"}
_RANGE_MAX = 256

Nodes = Iterable[tuple[Any, Any]]


def draw_matching(pattern: str, random: Random, length_max: int = CHARACTERS_MAX) -> str | None:
    """None for a pattern that Python cannot read, such as one with `\\p{L}`. The text may exceed `length_max`."""
    if (nodes := _parse(pattern)) is None:
        return None
    text = _TextGenerator(random, min(length_max, LONG_REPEATS_MAX)).generate(nodes)
    return text if len(text) <= length_max else _TextGenerator(random, 0).generate(nodes)


@cache
def _parse(pattern: str) -> Nodes | None:
    try:
        return list(import_module("re._parser").parse(pattern))
    except re.error:
        return None


class _TextGenerator:
    def __init__(self, random: Random, repeats_max: int) -> None:
        self._random, self._repeats_max, self._left = random, repeats_max, CHARACTERS_MAX
        self._groups: dict[int, str] = {}

    def generate(self, nodes: Nodes) -> str:
        return "".join(self._node(str(opcode), value) for opcode, value in nodes)

    def _node(self, opcode: str, value: Any) -> str:
        self._left -= 1
        match opcode:
            case "LITERAL":
                return chr(value)
            case "ANY" | "NOT_LITERAL":
                return self._random.choice(_PLAIN.replace(chr(value), "") if value else _PLAIN)
            case "IN":
                return self._random.choice(_members(value) or _PLAIN)
            case "BRANCH":
                return self.generate(self._random.choice(value[1]))
            case "SUBPATTERN":
                self._groups[value[0]] = text = self.generate(value[-1])
                return text
            case "GROUPREF":
                return self._groups.get(value, "")
            case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
                least, most, nodes = value
                times = self._repeats(least, min(most, max(self._repeats_max, least + EXTRA_REPEATS_MAX)))
                return "".join(self.generate(nodes) for _ in range(min(times, self._left)))
        return ""

    def _repeats(self, least: int, most: int) -> int:
        """Mostly a few. Otherwise any number, or the most that is allowed, as text is often cut or overflows."""
        if most > least + EXTRA_REPEATS_MAX and self._random.random() < LONG_SHARE:
            return self._random.choice([most, self._random.randint(least, most)])
        return self._random.randint(least, min(most, least + EXTRA_REPEATS_MAX))


def _members(nodes: Nodes) -> str:
    """The characters of a character class."""
    members, is_negated = "", False
    for opcode, value in nodes:
        match str(opcode):
            case "NEGATE":
                is_negated = True
            case "LITERAL":
                members += chr(value)
            case "RANGE":
                members += "".join(map(chr, range(value[0], value[1] + 1)[:_RANGE_MAX]))
            case "CATEGORY":
                members += "".join(re.findall(_CATEGORIES[str(value).removeprefix("CATEGORY_")], _PLAIN))
    return "".join(each for each in _PLAIN if each not in members) if is_negated else members
