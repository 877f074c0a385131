"""The remote end of `--host`: reads one request from stdin, performs it, and answers on stdout.

A paused program outlives the link that started it, as each command has a link of its own. It may have taken hours to
bring to its state, so a link that drops in the middle of a command only cancels the command, as Ctrl-C does. Cancelling
a launch would end the program, so that goes on until the program is held.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version

from lastro.core.errors import BadInputError
from lastro.core.gc_tuning import collect_rarely
from lastro.core.processes.child import PYTHON, take_stdout
from lastro.live.outcomes import Message, capture_outcome
from lastro.live.remote.connection import LinkLostError, RelayConnection
from lastro.live.remote.desktop_request import perform_with_desktop
from lastro.live.remote.host import SILENCE_S

Performer = Callable[[Message, threading.Event], Message]

CANCELLING_S_MAX = 30
"""Then the relay ends by force, and the watcher of `lastro.core.processes.child` ends what it started."""
_OPENING = ("start", "attach")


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
    stop, is_answered = threading.Event(), threading.Event()
    # A launch has time limits of its own.
    after_loss = is_answered if request.get("do") in _OPENING else None
    threading.Thread(target=_listen, args=(link, silence_s, stop, after_loss), daemon=True).start()
    link.send(capture_outcome(lambda: perform(request, stop)))
    is_answered.set()
    stop.wait()


def _listen(link: RelayConnection, silence_s: float, stop: threading.Event, after_loss: threading.Event | None) -> None:
    """A receipt, a cancellation or the loss of the link ends the command. A loss first waits for `after_loss`."""
    try:
        link.receive(silence_s)
    except LinkLostError:
        if after_loss:
            after_loss.wait()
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
