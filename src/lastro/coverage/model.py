"""The result of measuring one original's coverage."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

from pydantic import BaseModel

from lastro.core.names import abridge, counted, printable

Unit = Literal["line", "block"]
SOURCE_LINES_SHOWN = 4
SOURCE_COLUMNS_MAX = 160


class UnreachedLines(BaseModel):
    """Consecutive lines of a source file that no scenario executed."""

    file: str
    size: int
    """The number of those lines that have code."""
    first_line: int
    last_line: int
    source: list[str]
    """The start of their text."""
    after: str | None
    """The executed line above them that is indented less, which is often the condition that leads there."""

    def lines(self) -> Iterator[str]:
        span = f"{self.first_line}-{self.last_line}" if self.last_line > self.first_line else self.first_line
        yield f"{self.file}:{span}, {counted(self.size, 'line')}"
        yield from [f"  after: {printable(self.after)}"] if self.after else []
        yield from (f"  | {printable(line)}" for line in self.source)


class UnreachedBlocks(BaseModel):
    """Consecutive basic blocks of one function that no scenario executed."""

    file: str
    size: int
    address: int
    end: int
    function: int
    strings: list[str]
    """Those that the blocks refer to, and the executed code that branches to them."""
    constants: list[int]
    """The numbers that the same code compares with."""
    calls: list[str]
    """The named functions that the blocks call."""

    def lines(self) -> Iterator[str]:
        where = "a whole function" if self.address == self.function else f"in the function at {self.function:#x}"
        yield f"{self.file} {self.address:#x} to {self.end:#x}, {counted(self.size, 'block')}, {where}"
        hints: dict[str, Sequence[object]] = {
            "strings": list(map(repr, self.strings)),
            "compares with": self.constants,
            "calls": self.calls,
        }
        yield from (f"  {title}: {abridge(each, shown=8)}" for title, each in hints.items() if each)


class Tally(BaseModel):
    """What an instrumenter has counted over all scenarios."""

    unit: Unit
    reached: int
    total: int
    files: list[str]
    """The files whose code is counted."""
    unreached: list[UnreachedLines | UnreachedBlocks]


class Coverage(BaseModel):
    """One original's coverage, or the reason why there is none."""

    original: str
    tally: Tally | None = None
    problem: str | None = None
    scenarios: int = 0
    """The number of scenarios that were counted."""
    uncounted: list[str] = []
    """Files with code of the original that the instrumenter cannot measure, such as those in a second language."""
    notes: list[str] = []

    @property
    def sentence(self) -> str:
        if not (tally := self.tally):
            return f"coverage of {self.original}: {self.problem}"
        # Rounded down, so that 100% means that nothing is missed.
        percent = tally.reached * 1000 // tally.total / 10
        share = f"{percent:g}%, {tally.reached:,} of {counted(tally.total, tally.unit)}"
        uncounted = f"; not counted: {abridge(self.uncounted)}" if self.uncounted else ""
        return f"coverage of {self.original}: {share}, by {counted(self.scenarios, 'scenario')}{uncounted}"

    def to_json(self) -> dict[str, Any]:
        """Everything but the list of unreached code."""
        counts = {key: getattr(self.tally, key, None) for key in ("unit", "reached", "total", "files")}
        return self.model_dump(exclude={"tally"}) | counts | {"summary": self.sentence}


class NoCoverageError(Exception):
    """Coverage cannot be measured. The message says why, and what to do."""
