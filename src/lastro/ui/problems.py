"""What the lint finds. One fault is seen on many screens and at many sizes, and is reported once."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

Kind = Literal[
    "missing",
    "extra",
    "kind",
    "parent",
    "text",
    "hotkey",
    "misplaced",
    "overlap",
    "clipped",
    "off_screen",
    "dead",
    "dead_hotkey",
]


@dataclass
class Problem:
    kind: Kind
    control: str
    """`form/name`, or the name of a form."""
    detail: str
    """As it was first seen."""
    screens: list[str] = field(default_factory=list)
    sizes: list[str] = field(default_factory=list)


class Ledger:
    def __init__(self) -> None:
        self.problems: dict[tuple[Kind, str], Problem] = {}

    def add(self, problems: Iterable[Problem], screen: str, size: str) -> None:
        for problem in problems:
            kept = self.problems.setdefault((problem.kind, problem.control), problem)
            kept.screens += [screen] * (screen not in kept.screens)
            kept.sizes += [size] * (size not in kept.sizes)
