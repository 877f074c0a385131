"""The remote end of `--host`: reads one request from stdin, performs it, and answers on stdout.

A paused program outlives the link that started it, as each command has a link of its own. But when a link drops in the
middle of a command, nobody knows how far the program got, and nobody may come back for it. So the command is cancelled
and the session is stopped, which keeps its trace. A command lasts until its answer is known to have arrived: otherwise
a `start` on a stalled link would leave a program running that its user was told had failed.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version

from lastro.core.errors import BadInputError, LastroError
from lastro.core.gc_tuning import collect_rarely
from lastro.core.processes.child import PYTHON, take_stdout
from lastro.live.outcomes import Message, capture_outcome
from lastro.live.remote.connection import LinkLostError, RelayConnection
from lastro.live.remote.desktop_request import launches_own_program, perform_with_desktop
from lastro.live.remote.host import SILENCE_S

Performer = Callable[[Message, threading.Event], Message]

CANCELLING_S_MAX = 30
"""Then the relay ends by force, and the watcher of `lastro.core.processes.child` ends what it started."""
_NOT_DRIVING = ("status", "trace", "identify", "release")
_SESSION_KEYS = ("agent", "session")


def main() -> int:
    if sys.stdin.isatty():
        raise BadInputError(
            "this is the remote end of --host, and not for a terminal; try `lastro live status --host H`"
        )
    if sys.platform == "win32":
        # There sshd ends a login's processes with it, all but those that break away. The relay must live to clean up.
        with suppress(PermissionError):
            command = [*PYTHON, "-m", "lastro.live.remote.relay"]
            flags = subprocess.CREATE_BREAKAWAY_FROM_JOB | subprocess.CREATE_NO_WINDOW
            return subprocess.call(command, stdin=sys.stdin, stdout=sys.stdout, stderr=sys.stderr, creationflags=flags)
    serve()
    return 0


def serve(perform: Performer = perform_with_desktop) -> None:
    with take_stdout() as output:
        link = RelayConnection(_take_stdin(), os.dup(output.fileno()))
    link.send({"relay": version("lastro")})
    with suppress(LinkLostError):
        message = link.receive(SILENCE_S)
        if "request" in message:
            _relay(perform, link, message["request"], message["silence_s"])


def _relay(perform: Performer, link: RelayConnection, request: Message, silence_s: float) -> None:
    stop, lost = threading.Event(), threading.Event()
    threading.Thread(target=_listen, args=(link, silence_s, stop, lost), daemon=True).start()
    outcome = capture_outcome(lambda: perform(request, stop))
    link.send(outcome)
    stop.wait()
    if lost.is_set() and _was_driving(request, outcome):
        with suppress(LastroError):
            perform({"do": "stop", **{key: request[key] for key in _SESSION_KEYS if key in request}}, threading.Event())


def _was_driving(request: Message, outcome: Message) -> bool:
    if request.get("do") in ("start", "attach"):
        # If it was refused, a session of that name is an earlier one.
        return bool(outcome.get("error", {}).get("kind") != "bad_input")
    return request.get("do") not in _NOT_DRIVING and not launches_own_program(request)


def _listen(link: RelayConnection, silence_s: float, stop: threading.Event, lost: threading.Event) -> None:
    """Whatever comes next, a receipt, a cancellation or the loss of the link, is the end of the command."""
    try:
        link.receive(silence_s)
    except LinkLostError:
        lost.set()
    stop.set()
    last_resort = threading.Timer(CANCELLING_S_MAX, os._exit, [3])
    last_resort.daemon = True
    last_resort.start()


def _take_stdin() -> int:
    """Reserve stdin, so that no child reads the link. Also, on Windows any use of a pipe waits for a pending read."""
    incoming = os.dup(sys.stdin.fileno())
    nothing = os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, sys.stdin.fileno())
    os.close(nothing)
    return incoming


if __name__ == "__main__":
    collect_rarely()
    serve()
