"""`lastro engine`."""

from pathlib import Path

import click

from lastro.cli.common.options import scenarios_argument
from lastro.cli.common.output import json_option, print_json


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
    from lastro.lab import protocol_server

    protocol_server.serve(name)


@engine.command()
@click.argument("name")
@scenarios_argument
@json_option
def check(name: str, scenarios: tuple[Path, ...], as_json: bool) -> int:
    """Test that an engine keeps to the protocol, and say what to mend.

    With no scenario named, it runs a few of the workspace's.

    \b
    Example:
      lastro engine check NAME scenarios/small.json
    """
    from lastro.cli.common.progress import show_progress
    from lastro.core.workspace import find_workspace
    from lastro.lab.conformance.runner import check_engine

    with show_progress() as report:
        conformance = check_engine(name, scenarios, find_workspace(), report)
    if as_json:
        print_json(conformance.to_json())
    else:
        from lastro.cli.engine_output import print_checks

        print_checks(conformance)
    return conformance.verdict.exit_status
