"""Coloured tables and verdicts for a terminal. A user's text goes through `text`, so it is never read as markup.

Rich is slow to import, and `lastro --help` imports every command. So each function imports it when it is called.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from lastro.core.names import printable

if TYPE_CHECKING:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from lastro.lab.run.result import AssertionResult, Verdict

PIPE_COLUMNS = 200
_VERDICT_STYLES = {"pass": "green", "fail": "red", "inconclusive": "yellow", "bad_input": "red"}


def make_console() -> Console:
    from rich.console import Console

    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = PIPE_COLUMNS
    return console


def text(words: str, style: str = "") -> Text:
    from rich.text import Text

    return Text(printable(words), style)


def multiline_text(lines: str) -> Text:
    from rich.text import Text

    return Text("\n").join(map(text, lines.splitlines()))


def verdict_text(verdict: Verdict) -> Text:
    return text(verdict.label, _VERDICT_STYLES[verdict])


def tally(verdicts: Sequence[Verdict]) -> Text:
    """The worst verdict, and how many there are of each."""
    from rich.text import Text

    from lastro.lab.run.result import Verdict

    counts = Counter(verdicts)
    parts = (f"{counts[verdict]} {verdict.label.lower()}" for verdict in reversed(Verdict) if counts[verdict])
    return Text.assemble(verdict_text(Verdict.worst(verdicts)), " ", ", ".join(parts))


def table(headings: Sequence[str], rows: Sequence[Sequence[Text]]) -> Table:
    from rich.table import Table

    made = Table(box=None, padding=(0, 0, 0, 2), header_style="dim")
    for heading in headings:
        made.add_column(text(heading), overflow="fold")
    for row in rows:
        made.add_row(*row)
    return made


def print_assertions(console: Console, assertions: Sequence[AssertionResult]) -> None:
    if assertions:
        rows = [(text(each.expression), verdict_text(each.verdict), text(each.evidence)) for each in assertions]
        console.print(table(("assertion", "verdict", "values"), rows))
