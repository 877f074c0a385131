"""Tables and verdicts on the terminal. User text goes through `text`, so it is never read as markup."""

from collections import Counter
from collections.abc import Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from lastro.core.names import printable
from lastro.lab.run.result import Verdict

PIPE_COLUMNS = 200
_STYLES = {Verdict.PASS: "green", Verdict.FAIL: "red", Verdict.INCONCLUSIVE: "yellow", Verdict.BAD_INPUT: "red"}


def make_console() -> Console:
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = PIPE_COLUMNS
    return console


def tally(verdicts: Sequence[Verdict]) -> Text:
    counts = Counter(verdicts)
    parts = (f"{counts[verdict]} {verdict.label.lower()}" for verdict in reversed(Verdict) if counts[verdict])
    return Text.assemble(verdict_text(Verdict.worst(verdicts)), " ", ", ".join(parts))


def table(headings: Sequence[str], rows: Sequence[Sequence[Text]]) -> Table:
    made = Table(box=None, padding=(0, 0, 0, 2), header_style="dim")
    for heading in headings:
        made.add_column(text(heading), overflow="fold")
    for row in rows:
        made.add_row(*row)
    return made


def verdict_text(verdict: Verdict) -> Text:
    return Text(verdict.label, _STYLES[verdict])


def text(words: str, style: str = "") -> Text:
    return Text(printable(words), style)
