"""The server. It uses the SDK's lower level, since the higher one ignores an argument that it does not know."""

import base64
import importlib.metadata
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import anyio
from anyio.to_thread import run_sync
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from lastro.core.errors import BadInputError, LastroError
from lastro.core.names import match_name, some
from lastro.mcp import command_runner
from lastro.mcp.answers import MORE, More, bounded, read_more
from lastro.mcp.pictures import read_picture
from lastro.mcp.tool import Tool
from lastro.mcp.tools import TOOLS
from lastro.mcp.workspace_paths import Bounds, choose_workspace, served_workspace, worktrees_of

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


def serve() -> None:
    anyio.run(_serve)


async def _serve() -> None:
    version = importlib.metadata.version("lastro")
    server = Server("lastro", version=version, instructions=INSTRUCTIONS, on_list_tools=_list, on_call_tool=_call)
    async with stdio_server() as (requests, answers):
        await server.run(requests, answers, server.create_initialization_options())


async def _list(_context: ServerRequestContext[Any], _page: object) -> types.ListToolsResult:
    return types.ListToolsResult(tools=[_describe(tool) for tool in TOOLS.values()])


def _describe(tool: Tool) -> types.Tool:
    hints = types.ToolAnnotations(read_only_hint=tool.is_read_only)
    return types.Tool(name=tool.name, description=tool.description, input_schema=tool.schema, annotations=hints)


async def _call(context: ServerRequestContext[Any], asked: types.CallToolRequestParams) -> types.CallToolResult:
    async def report(spent_s: float, line: str) -> None:
        await context.session.report_progress(round(spent_s, 1), message=line or None)

    root, place = None, {}
    try:
        tool, arguments = TOOLS[match_name("tool", asked.name, TOOLS)], asked.arguments or {}
        served = served_workspace()
        worktrees = await run_sync(worktrees_of, served.root)
        bounds = Bounds(choose_workspace(served, arguments.get("workspace"), worktrees), worktrees)
        root = bounds.root
        place = {"workspace": str(root)}
        if bounds.other_worktrees and not arguments.get("workspace"):
            others = some(bounds.other_worktrees, shown=WORKTREES_NAMED_MAX)
            place["other_worktrees"] = f"If you work in one of these, pass it as `workspace`: {others}"
        if tool is MORE:
            _, more = tool.read(arguments, bounds)
            assert isinstance(more, More)
            return _result(await run_sync(read_more, more, root))
        return await _run(tool, arguments, bounds, place, report)
    except LastroError as error:
        is_bad = isinstance(error, BadInputError)
        document = {"verdict": "bad_input" if is_bad else "inconclusive", "error": error.to_json(), **place}
        return _result(bounded(document, root), is_error=is_bad)


async def _run(
    tool: Tool, arguments: Mapping[str, Any], bounds: Bounds, place: Mapping[str, str], report: command_runner.Report
) -> types.CallToolResult:
    with TemporaryDirectory(prefix="lastro-mcp-") as scratch:
        call = await run_sync(tool.prepare, arguments, bounds, Path(scratch))
        status, document = await command_runner.run(call, bounds.root, report)
    # A schema is kept as a whole, so it gets no key that is not its own.
    document = document if call.action.is_indivisible and not status else {**place, **document}
    text = await run_sync(lambda: bounded(document, bounds.root, is_indivisible=call.action.is_indivisible))
    result = _result(text, is_error=status == 2)
    if call.action.has_picture and document.get("file"):
        with suppress(OSError):  # The answer still names the file.
            picture, kind = await run_sync(read_picture, bounds.root / document["file"])
            result.content.append(types.ImageContent(data=base64.b64encode(picture).decode(), mime_type=kind))
    return result


def _result(text: str, *, is_error: bool = False) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=is_error)
