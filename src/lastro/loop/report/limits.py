"""How much the page shows. Every list is cut, and says how much of it is left out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from markupsafe import Markup

from lastro.compare.report.page import picture
from lastro.compare.timelines import TimelineGap

GOALS_MAX = 20
GAPS_MAX = 30
COMPARISONS_MAX = 100
REGRESSIONS_MAX = 300
FINDINGS_MAX = 300
CHAINS_MAX = 30
QUESTIONS_MAX = 100
FIXES_MAX = 50
LISTED_MAX = 100
"""Of rules, pipelines, commands and broken files."""
LINES_MAX = 12
"""Of each list or table inside an entry."""
PLOTS_MAX = 60
PLOTS_BYTES_MAX = 4 * 2**20

Source = TypeVar("Source")
Shown = TypeVar("Shown")


@dataclass(frozen=True)
class Some(Generic[Shown]):
    shown: Sequence[Shown]
    total: int

    @property
    def left_out(self) -> int:
        return self.total - len(self.shown)

    def __iter__(self) -> Iterator[Shown]:
        return iter(self.shown)

    def __bool__(self) -> bool:
        return self.total > 0


def first(everything: Sequence[Shown], most: int) -> Some[Shown]:
    return Some(everything[:most], len(everything))


def describe_first(everything: Sequence[Source], most: int, describe: Callable[[Source], Shown]) -> Some[Shown]:
    return Some([describe(each) for each in everything[:most]], len(everything))


@dataclass
class Gallery:
    """Draws timelines until their number or their size is spent."""

    drawn: int = 0
    left_out: int = 0
    size_bytes: int = 0

    def picture(self, timeline: TimelineGap) -> Markup | None:
        if self.drawn < PLOTS_MAX and self.size_bytes < PLOTS_BYTES_MAX:
            address = picture(timeline)
            self.size_bytes += len(address)
            if self.size_bytes <= PLOTS_BYTES_MAX:
                self.drawn += 1
                return Markup(address)
        self.left_out += 1
        return None
