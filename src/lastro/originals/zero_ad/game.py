"""One headless game, driven through the HTTP interface that 0 A.D. offers for machine learning.

    POST /reset   the attributes of a new game, as JSON
    POST /step    one `PLAYER;JSON` line for each command; plays one turn

The mod answers both with its own report. The interface can also run scripts, and asks for no password, so it listens
on loopback only.
"""

import http.client
import socket
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, NamedTuple

from lastro.core import fast_json
from lastro.core.errors import EngineError
from lastro.core.names import quote
from lastro.core.processes.child import Child, describe_exit, ending
from lastro.originals.zero_ad.declarations import VERSION
from lastro.originals.zero_ad.installation import REMEDY, find_program, furnish, launch
from lastro.originals.zero_ad.messages import Message

LOOPBACK = "127.0.0.1"
ANSWER_LIMIT_S = 120.0
"""A turn of a battle of thousands takes seconds."""
POLL_S = 0.05
DYING_S = 1.0
"""A game that is ending drops its connections, and counts as dead, a moment before its last thread has gone."""
ARGUMENTS = (
    "-mod=public",
    "-mod=lastro",
    "-quickstart",
    # The interface opens only once some game is running. /reset replaces this one.
    "-autostart=random/flat",
    "-autostart-size=64",
    "-autostart-victory=endless",
    "-autostart-nonvisual",
    "-autostart-disable-replay",
)


class Report(NamedTuple):
    happenings: list[dict[str, Any]]
    stocks: list[dict[str, float]]


class Game:
    """Raises `EngineError` if the game is missing, crashes, hangs or answers with rubbish."""

    def __init__(self, barriers: Sequence[Message]) -> None:
        program = find_program()
        if program is None:
            raise EngineError(f"0 A.D. was not found; on Linux, {REMEDY}")
        with ExitStack() as stack:
            home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="lastro-zero-ad-")))
            furnish(home, barriers)
            _check_version(program, home)
            self.port = _reserve_port(stack.enter_context(socket.socket()))
            arguments = [*ARGUMENTS, f"--rl-interface={LOOPBACK}:{self.port}"]
            self.child = launch(program, arguments, home)
            stack.callback(self.child.wait, DYING_S)
            stack.push(self.child)
            self._wait_until_listening()
            self._held = stack.pop_all()

    def begin(self, attributes: Message) -> Report:
        return self._post("/reset", fast_json.dumps(attributes))

    def play_turn(self, orders: Sequence[Message]) -> Report:
        """Nature sends every order, and the mod passes it on in the name of each unit's owner."""
        return self._post("/step", b"\n".join(b"0;" + fast_json.dumps({"type": "lastro", **each}) for each in orders))

    def read_template(self, name: str, paths: Sequence[str]) -> list[float]:
        """Figures of a template, such as `UnitMotion/WalkSpeed`, as they hold for the first player. Takes a turn."""
        report = self.play_turn([{"type": "lastro-template", "name": name, "paths": paths}])
        return next(list(each["figures"]) for each in report.happenings if each["kind"] == "template")

    def close(self) -> None:
        self._held.close()

    def _wait_until_listening(self) -> None:
        deadline_s = time.monotonic() + ANSWER_LIMIT_S
        while self.child.wait(POLL_S) is None and time.monotonic() < deadline_s:
            with socket.socket() as probe:
                if probe.connect_ex((LOOPBACK, self.port)) == 0:
                    return
        raise _breakdown(self.child, f"did not start within {ANSWER_LIMIT_S:g} s")

    def _post(self, path: str, body: bytes) -> Report:
        try:
            with closing(http.client.HTTPConnection(LOOPBACK, self.port, timeout=ANSWER_LIMIT_S)) as connection:
                connection.request("POST", path, body)
                answer = connection.getresponse().read()
        except TimeoutError:
            raise _breakdown(self.child, f"did not answer within {ANSWER_LIMIT_S:g} s") from None
        except (OSError, http.client.HTTPException) as error:
            raise _breakdown(self.child, f"broke the connection ({error})") from None
        # The game carries on after an error in a script, but what it reports from then on cannot be trusted.
        if "ERROR: " in self.child.tail():
            raise _breakdown(self.child, "logged an error")
        try:
            return Report(**fast_json.loads(answer))
        except (*fast_json.DECODE_ERRORS, TypeError):
            raise _breakdown(self.child, f"answered {quote(answer.decode(errors='replace'))}, not a report") from None


def _check_version(program: str, home: Path) -> None:
    with launch(program, ["-version"], home) as child:
        if child.wait(ANSWER_LIMIT_S) != 0:
            raise _breakdown(child, f"did not tell its version within {ANSWER_LIMIT_S:g} s")
        if VERSION not in child.tail().split():
            raise EngineError(f"{program} is another version, {quote(child.tail())}; {REMEDY}")


def _reserve_port(holder: socket.socket) -> int:
    """The holder stays bound without listening. The game can then share the port, but no other run is offered it."""
    holder.bind((LOOPBACK, 0))
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    return int(holder.getsockname()[1])


def _breakdown(child: Child, symptom: str) -> EngineError:
    status = child.wait(DYING_S)
    cause = symptom if status is None else f"ended with {describe_exit(status)}"
    return EngineError(f"0 A.D. {cause}{ending(child, 'output')}")
