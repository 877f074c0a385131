"""Prints what became of a suite. User text goes through `_text`, so it is never read as markup."""

from collections import Counter
from collections.abc import Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from lastro.core.names import printable, quote
from lastro.lab.result import Result, Verdict
from lastro.lab.suite import Suite

PIPE_COLUMNS = 200
OVERRIDES_SHOWN_MAX = 5
_STYLES = {Verdict.PASS: "green", Verdict.FAIL: "red", Verdict.INCONCLUSIVE: "yellow", Verdict.BAD_INPUT: "red"}


def print_tables(suite: Suite) -> None:
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = PIPE_COLUMNS
    for outcome in suite.outcomes:
        if isinstance(outcome.answer, Result):
            _print_result(console, outcome.answer)
            console.print(_text(f"  written to {outcome.out}", "dim"), soft_wrap=True)
        elif not suite.is_single:
            console.print(_verdict(outcome.verdict), _text(str(outcome.path), "bold"), soft_wrap=True)
        if not suite.is_single:
            console.print()
    if not suite.is_single:
        counts = Counter(outcome.verdict for outcome in suite.outcomes)
        tally = ", ".join(f"{counts[verdict]} {_word(verdict)}" for verdict in reversed(Verdict) if counts[verdict])
        console.print(_verdict(suite.verdict), _text(tally))


def _print_result(console: Console, result: Result) -> None:
    console.print(_verdict(result.verdict), _text(result.name, "bold"), _text(f"({result.path})"), soft_wrap=True)
    length = f"{result.end.t:g} game seconds in {result.end.tick:,} ticks"
    console.print(_text(f"  {result.identity['engine']}, seed {result.identity['seed']}, {length}"), soft_wrap=True)
    console.print(_text(f"  {_describe_tuning(result)}"), soft_wrap=True)
    if result.problem:
        console.print(_text(f"  {result.problem}", "yellow"), soft_wrap=True)
    if result.measures:
        rows = [(_text(name), _text(quote(value))) for name, value in result.measures.items()]
        console.print(_table(("measure", "value"), rows))
    if result.assertions:
        tested = [(_text(each.expression), _verdict(each.verdict), _text(each.evidence)) for each in result.assertions]
        console.print(_table(("assertion", "verdict", "values"), tested))


def _describe_tuning(result: Result) -> str:
    identity = result.identity
    changes = [f"{path}={quote(value)}" for path, value in identity["overrides"].items()]
    if len(changes) > OVERRIDES_SHOWN_MAX:
        changes[OVERRIDES_SHOWN_MAX:] = [f"and {len(changes) - OVERRIDES_SHOWN_MAX} more"]
    use = "used by the real program" if identity["tuning_is_real"] else "not used by the real program"
    return f"tuning {identity['tuning']}{' with ' if changes else ''}{', '.join(changes)} ({use})"


def _table(headings: tuple[str, ...], rows: Sequence[Sequence[Text]]) -> Table:
    table = Table(box=None, padding=(0, 0, 0, 2), header_style="dim")
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(*row)
    return table


def _word(verdict: Verdict) -> str:
    return verdict.value.replace("_", " ")


def _verdict(verdict: Verdict) -> Text:
    return Text(_word(verdict).upper(), _STYLES[verdict])


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)
