"""`lastro engine`."""

import click

from lastro.cli.output import json_option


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
