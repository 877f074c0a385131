"""The problems that the lint finds. One that appears on many screens or at many sizes is reported once."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

ProblemKind = Literal[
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
class LintProblem:
    """One fault in one control or form."""

    kind: ProblemKind
    control: str
    """`form/name`, or the name of a form."""
    detail: str
    """A description of its first occurrence."""
    screens: list[str] = field(default_factory=list)
    sizes: list[str] = field(default_factory=list)


class ProblemList:
    """The problems found so far, merged by kind and control."""

    def __init__(self) -> None:
        self.problems: dict[tuple[ProblemKind, str], LintProblem] = {}

    def add(self, problems: Iterable[LintProblem], screen: str, size: str) -> None:
        for problem in problems:
            kept = self.problems.setdefault((problem.kind, problem.control), problem)
            kept.screens += [screen] * (screen not in kept.screens)
            kept.sizes += [size] * (size not in kept.sizes)
