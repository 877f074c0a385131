"""`lastro mcp`."""

import signal

import click

from lastro.cli.common.output import json_option
from lastro.core.errors import BadInputError


@click.command()
@json_option
def mcp(as_json: bool) -> None:
    """Offer the loop to an agent as tools, on stdin and stdout. It prints JSON lines, with or without --json.

    An agent's client starts it, from the entry that `lastro init` writes.
    """
    try:
        from lastro.mcp.server import serve
    except ImportError as error:
        if (error.name or "").partition(".")[0] not in ("anyio", "mcp"):
            raise
        raise BadInputError("serving tools needs the MCP SDK; run `pip install 'lastro[mcp]'`") from None
    # The SDK's read of stdin cannot be interrupted, so an exception would hang. The watcher ends what is running.
    for each in (signal.SIGINT, signal.SIGTERM):
        signal.signal(each, signal.SIG_DFL)
    serve()
