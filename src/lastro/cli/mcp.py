"""`lastro mcp`, which starts the MCP server."""

import signal

import click

from lastro.cli.common.output import json_option
from lastro.core.errors import BadInputError


@click.command()
@json_option
def mcp(as_json: bool) -> None:
    """Serve Lastro's commands to an agent as MCP tools, on stdin and stdout.

    An agent's client starts it, from the entry that `lastro init` writes. It prints JSON lines, with or without --json.
    """
    try:
        from lastro.mcp.server import serve
    except ImportError as error:
        if (error.name or "").partition(".")[0] not in ("anyio", "mcp"):
            raise
        remedy = "run `pip install -e '.[mcp]'` in the Lastro checkout"
        raise BadInputError(f"the MCP server needs the MCP SDK, which is not installed; {remedy}") from None
    # The SDK's read of stdin cannot be interrupted, so an exception would hang. The watcher ends any running call.
    for each in (signal.SIGINT, signal.SIGTERM):
        signal.signal(each, signal.SIG_DFL)
    commands = click.get_current_context().find_root().command
    assert isinstance(commands, click.Group)
    serve(commands)
