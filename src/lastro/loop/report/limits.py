"""Limits on how much the report shows. Every list is truncated, and says how much is left out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from markupsafe import Markup

from lastro.compare.gaps.timelines import TimelineGap
from lastro.compare.report.page import picture

GOALS_MAX = 20
GAPS_MAX = 30
COMPARISONS_MAX = 100
REGRESSIONS_MAX = 300
FINDINGS_MAX = 300
CHAINS_MAX = 30
QUESTIONS_MAX = 100
FIXES_MAX = 50
LISTED_MAX = 100
"""For rules, pipelines, commands and broken files."""
LINES_MAX = 12
"""For each list or table inside an entry."""
PLOTS_MAX = 60
PLOTS_BYTES_MAX = 4 * 2**20

Source = TypeVar("Source")
Shown = TypeVar("Shown")


@dataclass(frozen=True)
class TruncatedList(Generic[Shown]):
    """The items of a list that are shown, and the length of the whole list."""

    shown: Sequence[Shown]
    total: int

    @property
    def left_out(self) -> int:
        return self.total - len(self.shown)

    def __iter__(self) -> Iterator[Shown]:
        return iter(self.shown)

    def __bool__(self) -> bool:
        return self.total > 0


def truncate(everything: Sequence[Shown], most: int) -> TruncatedList[Shown]:
    return TruncatedList(everything[:most], len(everything))


def describe_truncated(
    everything: Sequence[Source], most: int, describe: Callable[[Source], Shown]
) -> TruncatedList[Shown]:
    return TruncatedList([describe(each) for each in everything[:most]], len(everything))


@dataclass
class PlotBudget:
    """Draws plots of timelines until their number or their total size reaches the limit."""

    drawn: int = 0
    left_out: int = 0
    size_bytes: int = 0

    def picture(self, timeline: TimelineGap) -> Markup | None:
        """The plot as a data URL, or None past the limit."""
        if self.drawn < PLOTS_MAX and self.size_bytes < PLOTS_BYTES_MAX:
            address = picture(timeline)
            self.size_bytes += len(address)
            if self.size_bytes <= PLOTS_BYTES_MAX:
                self.drawn += 1
                return Markup(address)
        self.left_out += 1
        return None
