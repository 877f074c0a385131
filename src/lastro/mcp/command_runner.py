"""Runs one command in a process of its own, and reads its answer.

So engines, builds and the workspace's Python are loaded anew for each call, and nothing that they print or do can
reach the server.
"""

import json
import os
import re
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import anyio

from lastro.core.errors import EngineError
from lastro.core.processes.child import LASTRO, Child, describe_exit, ending
from lastro.mcp.tool import ToolCall

Document = dict[str, Any]
Report = Callable[[float, str], Awaitable[None]]
"""Takes the seconds so far, and the last line of progress."""

POLL_S = 0.02
REPORT_S = 1
PRINTED_BYTES_MAX = 256 * 2**20
_VERDICTS = {1: "fail", 2: "bad_input", 3: "inconclusive"}
_DOCUMENT_START = re.compile(r'\{\r?\n  "')
_WARNING = re.compile(r"(?m)^lastro: warning: (.*?)\r?$")


async def run(call: ToolCall, root: Path, report: Report) -> tuple[int, Document]:
    """The exit status and the answer. Raises `EngineError` if there is none. It leaves no process, however it ends."""
    environment = {
        **os.environ,
        "LASTRO_AGENT_PID": str(os.getpid()),  # A live lease ends with the server.
        # Python would miss an edit that keeps a file's size, within a second of the one that it cached.
        "PYTHONDONTWRITEBYTECODE": "1",
    }
    with TemporaryFile() as sink:
        try:
            child = Child([*LASTRO, *call.words], cwd=root, env=environment, sink=sink)
        except OSError as error:
            raise EngineError(f"lastro cannot be started ({error.strerror}); start the server again") from None
        try:
            status = await _wait(child, sink, call.wait_s, report)
        finally:
            with anyio.CancelScope(shield=True):
                await anyio.to_thread.run_sync(child.close)
        return status, await anyio.to_thread.run_sync(_answer, child, sink, status)


async def _wait(child: Child, sink: IO[bytes], wait_s: float, report: Report) -> int:
    started_s, reported_s = time.monotonic(), 0.0
    while True:
        status, spent_s = child.poll(), time.monotonic() - started_s
        if os.fstat(sink.fileno()).st_size > PRINTED_BYTES_MAX:
            raise EngineError(f"the command printed more than {PRINTED_BYTES_MAX // 2**20} MiB; ask for less")
        if status is not None:
            return status
        if spent_s > wait_s:
            raise EngineError(f"given up after {wait_s:g} s; ask for less, or raise wait_s{ending(child, 'output')}")
        if spent_s - reported_s >= REPORT_S:
            reported_s = spent_s
            await report(spent_s, child.tail().rpartition("\n")[2])
        await anyio.sleep(POLL_S)


def _answer(child: Child, sink: IO[bytes], status: int) -> Document:
    """With what a terminal would have shown besides: the exit status as a verdict, and the warnings."""
    sink.seek(0)
    document = _find_document(sink.read().decode(errors="replace")) if status in (0, *_VERDICTS) else None
    if document is None:
        raise EngineError(f"the command ended without an answer ({describe_exit(status)}){ending(child, 'output')}")
    if status:
        document = {"verdict": _VERDICTS[status], **document}
    if warnings := _WARNING.findall(child.tail()):
        document.setdefault("warnings", warnings)
    return document


def _find_document(text: str) -> Document | None:
    """An engine's compiled code may have printed before it and after it. JSON has no NaN, so that becomes text."""
    decoder = json.JSONDecoder(parse_constant=str)
    starts = [match.start() for match in _DOCUMENT_START.finditer(text)]
    for start in reversed(starts or [0]):
        with suppress(ValueError, RecursionError):
            document = decoder.raw_decode(text, start)[0]
            if isinstance(document, dict):
                return document
    return None
