"""Runs a scenario on a service: starts it on a free loopback port, sends the requests, and ends it."""

import json
import os
import signal
import socket
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from lastro.core.engine_settings import PORT_WORD, EngineEntry
from lastro.core.errors import EngineError
from lastro.core.processes.child import Child, describe_exit, describe_tail, start_child
from lastro.lab.program_output import NO_ANSWER, Response
from lastro.lab.run_limits import LimitError, RunLimits
from lastro.lab.services.client import ServiceClient, send_all
from lastro.lab.services.credentials import Concealer
from lastro.lab.services.requests import ServiceRequest, read_request, references_in

POLL_S = 0.01
SHUTDOWN_S = 2
"""How long a service has to end by itself, and to finish writing its files."""
DYING_S = 0.3
"""How long to wait after a failed request, to tell a service that has died from one that dropped a connection."""
_LOOPBACK = {"127.0.0.1": "127.0.0.1", "::1": "[::1]"}


class Conversation(NamedTuple):
    """What a service answered, and the secrets to conceal in whatever else it wrote."""

    responses: Sequence[Response]
    concealer: Concealer


class ServiceLaunch(NamedTuple):
    """How a service is started."""

    words: Sequence[str]
    variables: Mapping[str, str]
    folder: Path
    is_instrumented: bool


def call_service(entry: EngineEntry, requests: bytes, limits: RunLimits) -> Conversation:
    """For a service that is already running."""
    assert entry.url
    variables = {**os.environ, **entry.env}
    client = ServiceClient(entry.url, variables, limits)
    responses = send_all(client, _read_requests(requests, variables))
    return Conversation(list(client.normalise(responses)), client.concealer)


def run_service(entry: EngineEntry, launch: ServiceLaunch, requests: bytes, limits: RunLimits) -> Conversation:
    """Raises `EngineError`, with the end of the service's output, if it does not start, hangs or dies."""
    port, commands = _free_port(), _read_requests(requests, launch.variables)
    words = [word.replace(PORT_WORD, str(port)) for word in launch.words]
    variables = {name: value.replace(PORT_WORD, str(port)) for name, value in launch.variables.items()}
    # What it prints is only shown, and is lost in a buffer if it is killed.
    variables |= {"PORT": str(port), "PYTHONUNBUFFERED": "1"}
    with start_child(words, "serve", cwd=launch.folder, env=variables, umask=0o022) as child:
        deadline_s = time.monotonic() + max(entry.timeout_s, limits.timeout_s)
        with _explained(child, None):
            client = ServiceClient(_wait_for_port(child, port, deadline_s), variables, limits)
            while entry.ready and not client.is_ready(entry.ready):
                _wait_to_retry(child, deadline_s, f"answer {entry.ready}")
        with _explained(child, client):
            responses = send_all(client, commands)
            has_dropped = bool(responses) and responses[-1].status == NO_ANSWER
            if child.wait(DYING_S if has_dropped else 0) is not None:
                raise EngineError("the service did not last to the end of the scenario")
        _shut_down(child, signal.SIGINT if launch.is_instrumented else signal.SIGTERM)
    return Conversation(list(client.normalise(responses)), client.concealer)


def _read_requests(lines: bytes, variables: Mapping[str, str]) -> list[ServiceRequest]:
    commands = list(map(json.loads, lines.splitlines()))
    needed = {
        each["name"]
        for command in commands
        for each in references_in(command)
        if not (each["path"] or each["optional"])
    }
    if missing := sorted(needed - variables.keys()):
        raise EngineError(f"the scenario needs the environment variable {' and '.join(missing)}; set that")
    return list(map(read_request, commands))


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def _wait_for_port(child: Child, port: int, deadline_s: float) -> str:
    """The service's URL. One that listens on `localhost` may have taken only the IPv6 address."""
    while True:
        for address, host in _LOOPBACK.items():
            with suppress(OSError), socket.create_connection((address, port), timeout=1) as connection:
                # A connection to a free port of this machine can end up connected to itself.
                if connection.getsockname()[1] != port:
                    return f"http://{host}:{port}"
        _wait_to_retry(child, deadline_s, f"listen on the port that {PORT_WORD} and $PORT give it")


def _wait_to_retry(child: Child, deadline_s: float, what: str) -> None:
    if (status := child.wait(POLL_S)) is not None:
        raise EngineError("the service did not start" + ", or left the foreground" * (status == 0))
    if time.monotonic() > deadline_s:
        raise LimitError(f"the service did not {what} within its timeout_s")


@contextmanager
def _explained(child: Child, client: ServiceClient | None) -> Iterator[None]:
    try:
        yield
    except EngineError as error:
        status = child.wait(0 if isinstance(error, LimitError) else DYING_S)
        message = f"{error}{'' if status is None else f': it ended with {describe_exit(status)}'}"
        message += describe_tail(child, "output")
        raise type(error)(client.concealer.conceal_text(message) if client else message) from None


def _shut_down(child: Child, how: signal.Signals) -> None:
    """An interpreter writes its coverage after an interrupt, but not after SIGTERM. Closing the child ends the rest."""
    if sys.platform == "win32":
        return
    with suppress(OSError):
        os.killpg(child.pid, how)
    deadline_s = time.monotonic() + SHUTDOWN_S
    child.wait(SHUTDOWN_S)
    while child.has_living_members() and time.monotonic() < deadline_s:
        time.sleep(POLL_S)
