"""The MCP server, on stdin and stdout.

It uses the SDK's low-level API, since the high-level one ignores an argument that it does not know.
"""

import base64
import importlib.metadata
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import anyio
import click
from anyio.to_thread import run_sync
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from lastro.core.errors import BadInputError, LastroError
from lastro.core.names import abridge, match_name
from lastro.mcp import command_runner
from lastro.mcp.answers import MORE_TOOL, MoreArguments, encode_within_limit, read_more
from lastro.mcp.command_tools import derive_tools
from lastro.mcp.screenshots import read_picture
from lastro.mcp.tool import McpTool
from lastro.mcp.workspace_paths import PathGuard, choose_workspace, served_workspace, worktrees_of

INSTRUCTIONS = """\
Lastro proves a rewrite (the remake) against a legacy system (the original). A scenario is a JSON file that an engine \
runs; its measures are numbers from that run.

One lap: `next` says what to do. Look the facts up with `recall`, and never build from your own memory. If a fact is \
missing, ask the original (`lab` record, `pipeline`, `binary`, `live`); if it cannot tell, file a question (`remember` \
ask) and stop. Measure with `compare` or `lab` run, change the remake, and let `fix` judge the change. End with a \
finding (`remember` add). Turn a costly mistake into a rule (`rules` add). `check` must pass before you stop. Never \
loosen a tolerance, remove an assertion or record the original again to make it pass.

Every answer is JSON. Read its `verdict`: `fail` is a measurement, and `inconclusive` proves nothing either way. Only \
`bad_input` is a tool error. A long answer is cut, and its `left_out` says how to read on with `more`.

Each call runs the `lastro` command on the files as they are now, so nothing needs a restart after an edit. Where a \
message names `--some-option`, the argument is `some_option`. Paths are from the workspace's root, and stay inside it \
or the `folders` of its lastro.toml.

The server does not follow you into another git worktree. There, pass your folder as `workspace` in every call. Each \
answer's `workspace` is the folder that was used."""
WORKTREES_NAMED_MAX = 5


def all_tools(commands: click.Group) -> dict[str, McpTool]:
    return {**derive_tools(commands), MORE_TOOL.entry.name: MORE_TOOL}


def serve(commands: click.Group) -> None:
    anyio.run(_serve, all_tools(commands))


async def _serve(tools: Mapping[str, McpTool]) -> None:
    version = importlib.metadata.version("lastro")
    server = Server(
        "lastro",
        version=version,
        instructions=INSTRUCTIONS,
        on_list_tools=partial(_list, tools),
        on_call_tool=partial(_call, tools),
    )
    async with stdio_server() as (requests, answers):
        await server.run(requests, answers, server.create_initialization_options())


async def _list(
    tools: Mapping[str, McpTool], _context: ServerRequestContext[Any], _page: object
) -> types.ListToolsResult:
    return types.ListToolsResult(tools=[_describe(tool) for tool in tools.values()])


def _describe(tool: McpTool) -> types.Tool:
    hints = types.ToolAnnotations(read_only_hint=tool.entry.is_read_only)
    return types.Tool(name=tool.entry.name, description=tool.description, input_schema=tool.schema, annotations=hints)


async def _call(
    tools: Mapping[str, McpTool], context: ServerRequestContext[Any], request: types.CallToolRequestParams
) -> types.CallToolResult:
    async def report(spent_s: float, line: str) -> None:
        await context.session.report_progress(round(spent_s, 1), message=line or None)

    root, location = None, {}
    try:
        tool, arguments = tools[match_name("tool", request.name, tools)], request.arguments or {}
        served = served_workspace()
        worktrees = await run_sync(worktrees_of, served.root)
        guard = PathGuard(choose_workspace(served, arguments.get("workspace"), worktrees), worktrees)
        root = guard.root
        location = {"workspace": str(root)}
        if guard.other_worktrees and not arguments.get("workspace"):
            others = abridge(guard.other_worktrees, shown=WORKTREES_NAMED_MAX)
            location["other_worktrees"] = f"If you work in one of these, pass it as `workspace`: {others}"
        if tool is MORE_TOOL:
            _, more = tool.validate(arguments, guard)
            assert isinstance(more, MoreArguments)
            return _result(await run_sync(read_more, more, root))
        return await _run(tool, arguments, guard, location, report)
    except LastroError as error:
        is_bad = isinstance(error, BadInputError)
        document = {"verdict": "bad_input" if is_bad else "inconclusive", "error": error.to_json(), **location}
        return _result(encode_within_limit(document, root), is_error=is_bad)


async def _run(
    tool: McpTool,
    arguments: Mapping[str, Any],
    guard: PathGuard,
    location: Mapping[str, str],
    report: command_runner.ReportWaiting,
) -> types.CallToolResult:
    with TemporaryDirectory(prefix="lastro-mcp-") as scratch:
        call = await run_sync(tool.prepare, arguments, guard, Path(scratch))
        status, document = await command_runner.run(call, guard.root, report)
    # An agent may save a schema as it is, so no key is added to one.
    document = document if call.offer.is_indivisible and not status else {**location, **document}
    text = await run_sync(lambda: encode_within_limit(document, guard.root, is_indivisible=call.offer.is_indivisible))
    result = _result(text, is_error=status == 2)
    if call.offer.has_picture and document.get("file"):
        with suppress(OSError):  # The answer still names the file.
            picture, kind = await run_sync(read_picture, guard.root / document["file"])
            result.content.append(types.ImageContent(data=base64.b64encode(picture).decode(), mime_type=kind))
    return result


def _result(text: str, *, is_error: bool = False) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=is_error)
