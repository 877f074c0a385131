"""Runs one command in a child process, and returns its answer.

So engines, builds and the workspace's Python are loaded afresh for each call, and cannot harm the server. The answer
comes back on the child's private connection, so nothing that an engine prints can be mistaken for it.
"""

import json
import os
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import anyio
from anyio.to_thread import run_sync

from lastro.core.errors import EngineError
from lastro.core.processes.child import describe_exit, describe_tail
from lastro.core.processes.python_child import ChildDiedError, PythonChild
from lastro.mcp.tool import ToolCall

Document = dict[str, Any]
ReportWaiting = Callable[[float, str], Awaitable[None]]
"""Takes the seconds so far, and the last line that the command printed."""

POLL_S = 0.1
"""How long a cancellation may go unnoticed."""
REPORT_S = 1
DOCUMENT_BYTES_MAX = 256 * 2**20
_ENTRY_POINT = "lastro.cli:run_for_parent"
_VERDICTS = {1: "fail", 2: "bad_input", 3: "inconclusive"}
_WARNING_PREFIX = "lastro: warning: "


async def run(call: ToolCall, root: Path, report: ReportWaiting) -> tuple[int, Document]:
    """The exit status and the answer. Raises `EngineError` if there is none. It leaves no process, however it ends."""
    environment = {
        **os.environ,
        "LASTRO_AGENT_PID": str(os.getpid()),  # A live lease ends with the server.
        # Python would miss an edit that keeps a file's size, within a second of the one that it cached.
        "PYTHONDONTWRITEBYTECODE": "1",
    }
    try:
        child = PythonChild(cwd=root, env=environment)
    except OSError as error:
        raise EngineError(f"lastro cannot be started ({error.strerror}); start the server again") from None
    try:
        await run_sync(child.submit, _ENTRY_POINT, call.words)
        status, text = await _wait(child, call.wait_s, report)
    except ChildDiedError as error:
        raise _no_answer(error.cause, child) from None
    finally:
        with anyio.CancelScope(shield=True):
            await run_sync(child.close)
    return status, await run_sync(_read_answer, child, status, text)


async def _wait(child: PythonChild, wait_s: float, report: ReportWaiting) -> Any:
    started_s, reported_s = time.monotonic(), 0.0
    while (spent_s := time.monotonic() - started_s) < wait_s:
        if spent_s - reported_s >= REPORT_S:
            reported_s = spent_s
            await report(spent_s, child.process.tail().rpartition("\n")[2])
        with suppress(TimeoutError):
            return await run_sync(child.result, min(POLL_S, wait_s - spent_s))
    problem = f"the command did not finish in {wait_s:g} s; ask for less, or raise wait_s"
    raise EngineError(problem + describe_tail(child.process, "output"))


def _read_answer(child: PythonChild, status: int, text: str | None) -> Document:
    """The command's JSON, plus what a terminal would also have shown: the exit status as a verdict, and warnings."""
    if text is None or status not in (0, *_VERDICTS):
        raise _no_answer(describe_exit(status), child)
    if len(text) > DOCUMENT_BYTES_MAX:
        raise EngineError(f"the command's answer is larger than {DOCUMENT_BYTES_MAX // 2**20} MiB; ask for less")
    document: Document = json.loads(text, parse_constant=str)  # JSON has no NaN, so that becomes text.
    if status:
        document = {"verdict": _VERDICTS[status], **document}
    # The command's worker processes print warnings too, and stderr is all that they share with it.
    lines = child.process.tail().splitlines()
    if warnings := [line.removeprefix(_WARNING_PREFIX) for line in lines if line.startswith(_WARNING_PREFIX)]:
        document.setdefault("warnings", warnings)
    return document


def _no_answer(cause: str, child: PythonChild) -> EngineError:
    return EngineError(f"the command ended without an answer ({cause}){describe_tail(child.process, 'output')}")
