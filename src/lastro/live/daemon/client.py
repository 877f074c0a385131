"""Starts a session's keeper, and talks to it. It imports little, as every command pays for that."""

import json
import subprocess
import threading
import time
import uuid
from collections.abc import Mapping
from contextlib import suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client
from pathlib import Path
from typing import Any

from lastro.core.errors import BadInputError, EngineError, LastroError
from lastro.live.daemon import ADDRESS, ENDING
from lastro.live.errors import EndedError, GivenUpError
from lastro.live.outcomes import answer_in
from lastro.live.session_folders import DEFAULT_SESSION, session_folder

STARTING_S_MAX = 60
POLL_S = 0.02
LOG = "keeper.log"


def start_keeper(request: Mapping[str, Any], stop: threading.Event) -> dict[str, Any]:
    folder = _folder(request)
    greeting = folder / f"greeting-{uuid.uuid4().hex}.json"
    process = _spawn(greeting, folder / LOG)
    try:
        address = _await_greeting(greeting, process)
    except BaseException:
        # It has started nothing yet, and would keep the session's name while it waited for this client.
        if process:
            process.kill()
            process.wait()
        raise
    finally:
        greeting.unlink(missing_ok=True)
    if address.get("is_taken"):
        remedy = "run `lastro live stop` first, or hold another with --session NAME"
        raise BadInputError(f"the session {folder.name!r} holds a program already; {remedy}")
    return _exchange(address, request, stop, folder)


def ask_keeper(request: Mapping[str, Any], stop: threading.Event) -> dict[str, Any]:
    folder = _folder(request)
    if address := _read(folder / ADDRESS):
        return _exchange(address, request, stop, folder)
    raise _absence(folder)


def read_trace(request: Mapping[str, Any]) -> dict[str, Any]:
    """Of the present program, or else of the last."""
    traces = sorted(_folder(request).glob("trace-*.jsonl"))
    if not traces:
        raise BadInputError("this session has held no program yet; run `lastro live start PROFILE`")
    return {"verdict": "pass", "trace": str(traces[-1]), "text": traces[-1].read_text("utf-8")}


def _folder(request: Mapping[str, Any]) -> Path:
    return session_folder(request.get("session") or DEFAULT_SESSION)


def _spawn(greeting: Path, log: Path) -> subprocess.Popen[bytes] | None:
    """Apart from this process and its terminal, which it outlives."""
    from lastro.core.processes.child import PYTHON, start_daemon
    from lastro.live.process.windows_desktop import needs_desktop_start, start_in_desktop

    command = [*PYTHON, "-m", "lastro.live.daemon", str(greeting)]
    if needs_desktop_start():
        start_in_desktop(command)
        return None
    with log.open("ab") as output:
        process = start_daemon(command, output)
    threading.Thread(target=process.wait, daemon=True).start()
    return process


def _await_greeting(greeting: Path, process: subprocess.Popen[bytes] | None) -> Any:
    """It does not heed `stop`: a relay must learn whether the session is an earlier one, which it may not end."""
    deadline_s = time.monotonic() + STARTING_S_MAX
    while not (address := _read(greeting)):
        if time.monotonic() > deadline_s or (process and process.poll() is not None and not greeting.exists()):
            raise EngineError(f"the keeper did not start; see {greeting.with_name(LOG)}")
        time.sleep(POLL_S)
    return address


def _exchange(
    address: Mapping[str, Any], request: Mapping[str, Any], stop: threading.Event, folder: Path
) -> dict[str, Any]:
    try:
        with Client(address["address"], authkey=bytes.fromhex(address["key"])) as connection:
            connection.send_bytes(json.dumps(request).encode())
            while not connection.poll(POLL_S * 5):
                if stop.is_set():
                    raise GivenUpError
            outcome = json.loads(connection.recv_bytes())
    except (OSError, EOFError, AuthenticationError):
        raise _absence(folder) from None
    return answer_in(outcome)


def _absence(folder: Path) -> LastroError:
    ending = _read(folder / ENDING)
    if not ending and (folder / ADDRESS).exists():
        ending = {"reason": "its keeper was killed", "trace": max(folder.glob("trace-*.jsonl"), default=folder)}
    if ending and ending["reason"]:
        return EndedError(f"the session is over: {ending['reason']}\nThe trace so far is in {ending['trace']}")
    return BadInputError(f"the session {folder.name!r} holds no program; run `lastro live start PROFILE`")


def _read(file: Path) -> Any:
    with suppress(FileNotFoundError):
        return json.loads(file.read_bytes())
    return None
