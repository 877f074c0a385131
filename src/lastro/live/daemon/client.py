"""Starts a session's daemon, and sends it requests. It imports little, so that every command starts quickly."""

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
from lastro.live.errors import RequestCancelledError, SessionEndedError
from lastro.live.outcomes import unwrap_outcome
from lastro.live.session_folders import DEFAULT_SESSION, session_folder

STARTING_S_MAX = 60
POLL_S = 0.02
LOG = "daemon.log"


def start_session(request: Mapping[str, Any], stop: threading.Event) -> dict[str, Any]:
    folder = _folder(request)
    handshake = folder / f"greeting-{uuid.uuid4().hex}.json"
    process = _spawn(handshake, folder / LOG)
    try:
        address = _await_address(handshake, process)
    except BaseException:
        # It has started nothing yet, and would keep the session's name while it waited for this client.
        if process:
            process.kill()
            process.wait()
        raise
    finally:
        handshake.unlink(missing_ok=True)
    if address.get("is_taken"):
        remedy = "run `lastro live stop` first, or start another with --session NAME"
        raise BadInputError(f"the session {folder.name!r} has a program already; {remedy}")
    return _exchange(address, request, stop, folder)


def send_request(request: Mapping[str, Any], stop: threading.Event) -> dict[str, Any]:
    folder = _folder(request)
    if address := _read(folder / ADDRESS):
        return _exchange(address, request, stop, folder)
    raise _no_session_error(folder)


def read_trace(request: Mapping[str, Any]) -> dict[str, Any]:
    """The trace of the session's current program, or else of its last."""
    traces = sorted(_folder(request).glob("trace-*.jsonl"))
    if not traces:
        raise BadInputError("this session has had no program yet; run `lastro live start PROFILE`")
    return {"verdict": "pass", "trace": str(traces[-1]), "text": traces[-1].read_text("utf-8")}


def _folder(request: Mapping[str, Any]) -> Path:
    return session_folder(request.get("session") or DEFAULT_SESSION)


def _spawn(handshake: Path, log: Path) -> subprocess.Popen[bytes] | None:
    """Start the daemon. None if the Task Scheduler started it."""
    from lastro.core.processes.child import PYTHON, start_daemon
    from lastro.live.process.windows_desktop import needs_desktop_start, start_in_desktop

    command = [*PYTHON, "-m", "lastro.live.daemon", str(handshake)]
    if needs_desktop_start():
        start_in_desktop(command)
        return None
    with log.open("ab") as output:
        process = start_daemon(command, output)
    threading.Thread(target=process.wait, daemon=True).start()
    return process


def _await_address(handshake: Path, process: subprocess.Popen[bytes] | None) -> Any:
    """This ignores `stop`: a relay must learn whether the session already existed, in which case it may not end it."""
    deadline_s = time.monotonic() + STARTING_S_MAX
    while not (address := _read(handshake)):
        if time.monotonic() > deadline_s or (process and process.poll() is not None and not handshake.exists()):
            raise EngineError(f"the daemon did not start; see {handshake.with_name(LOG)}")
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
                    raise RequestCancelledError
            outcome = json.loads(connection.recv_bytes())
    except (OSError, EOFError, AuthenticationError):
        raise _no_session_error(folder) from None
    return unwrap_outcome(outcome)


def _no_session_error(folder: Path) -> LastroError:
    ending = _read(folder / ENDING)
    if not ending and (folder / ADDRESS).exists():
        ending = {"reason": "its daemon was killed", "trace": max(folder.glob("trace-*.jsonl"), default=folder)}
    if ending and ending["reason"]:
        return SessionEndedError(f"the session is over: {ending['reason']}\nThe trace so far is in {ending['trace']}")
    return BadInputError(f"the session {folder.name!r} has no program; run `lastro live start PROFILE`")


def _read(file: Path) -> Any:
    with suppress(FileNotFoundError):
        return json.loads(file.read_bytes())
    return None
