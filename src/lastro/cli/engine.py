"""`lastro engine`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from lastro.cli.output import json_option, print_json

if TYPE_CHECKING:
    from lastro.lab.protocol.conformance import Conformance


@click.group()
def engine() -> None:
    """Offer an engine to other programs, or test one."""


@engine.command()
@click.argument("name")
@json_option
def serve(name: str, as_json: bool) -> None:
    """Offer an engine over the protocol, on stdin and stdout. It prints JSON lines, with or without --json.

    \b
    Example:
      echo '{"ask": "describe"}' | lastro engine serve NAME
    """
    from lastro.lab.protocol import server

    server.serve(name)


@engine.command()
@click.argument("name")
@click.argument("scenarios", metavar="[SCENARIO...]", nargs=-1, type=click.Path(path_type=Path, readable=False))
@json_option
def check(name: str, scenarios: tuple[Path, ...], as_json: bool) -> int:
    """Test that an engine keeps to the protocol, and say what to mend.

    With no scenario named, it runs a few of the workspace's.

    \b
    Example:
      lastro engine check NAME scenarios/small.json
    """
    from lastro.cli.progress import show_progress
    from lastro.core.workspace import find_workspace
    from lastro.lab.protocol.conformance import check_engine

    with show_progress() as report:
        conformance = check_engine(name, scenarios, find_workspace(), report)
    if as_json:
        print_json(conformance.to_json())
    else:
        _print_checks(conformance)
    return conformance.verdict.exit_status


def _print_checks(conformance: Conformance) -> None:
    from rich.text import Text

    from lastro.cli.console import make_console, table, tally, text, verdict_text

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
