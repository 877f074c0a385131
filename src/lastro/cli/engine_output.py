"""Prints what `lastro engine check` found."""

from rich.text import Text

from lastro.cli.common.console import make_console, table, tally, text, verdict_text
from lastro.lab.conformance.runner import Conformance


def print_checks(conformance: Conformance) -> None:
    console = make_console()
    console.print(text(conformance.engine, "bold"))
    if conformance.scenarios:
        console.print(text(f"  on {', '.join(path.name for path in conformance.scenarios)}"))
    rows = [
        (text(each.name), verdict_text(each.verdict), Text("\n").join(map(text, each.detail.splitlines())))
        for each in conformance.checks
    ]
    console.print(table(("check", "verdict", "detail"), rows))
    console.print(tally([each.verdict for each in conformance.checks]))
