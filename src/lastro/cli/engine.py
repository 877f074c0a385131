"""`lastro engine`, which serves an engine over the protocol or tests its conformance."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from lastro.cli.common.console import make_console, multiline_text, table, tally, text, verdict_text
from lastro.cli.common.options import scenarios_argument
from lastro.cli.common.output import json_option, print_json
from lastro.cli.common.progress import show_progress

if TYPE_CHECKING:
    from lastro.lab.conformance.runner import ConformanceReport


@click.group()
def engine() -> None:
    """Serve an engine to other programs, or test that one follows the protocol."""


@engine.command()
@click.argument("name", help="The engine.")
@json_option
def serve(name: str, as_json: bool) -> None:
    """Serve an engine over the protocol, on stdin and stdout. It prints JSON lines, with or without --json.

    \b
    Example:
      echo '{"ask": "describe"}' | lastro engine serve NAME
    """
    from lastro.lab import protocol_server

    protocol_server.serve(name)


@engine.command()
@click.argument("name", help="The engine.")
@scenarios_argument
@json_option
def check(name: str, scenarios: tuple[Path, ...], as_json: bool) -> int:
    """Test that an engine follows the protocol, and say what to fix.

    With no scenario named, it runs a few of the workspace's.

    \b
    Example:
      lastro engine check NAME scenarios/small.json
    """
    from lastro.core.workspace import find_workspace
    from lastro.lab.conformance.runner import check_engine

    with show_progress() as report:
        conformance = check_engine(name, scenarios, find_workspace(), report)
    if as_json:
        print_json(conformance.to_json())
    else:
        _print_checks(conformance)
    return conformance.verdict.exit_status


def _print_checks(conformance: ConformanceReport) -> None:
    console = make_console()
    console.print(text(conformance.engine, "bold"))
    if conformance.scenarios:
        console.print(text(f"  on {', '.join(path.name for path in conformance.scenarios)}"))
    rows = [(text(each.name), verdict_text(each.verdict), multiline_text(each.detail)) for each in conformance.checks]
    console.print(table(("check", "verdict", "detail"), rows))
    console.print(tally([each.verdict for each in conformance.checks]))
