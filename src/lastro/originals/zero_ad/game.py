"""Runs one headless game, through the HTTP interface that 0 A.D. offers for machine learning.

    POST /reset   the attributes of a new game, as JSON
    POST /step    one `PLAYER;JSON` line for each command; plays one turn

The mod answers both with its own report. The interface can also run scripts, and asks for no password, so each game
has a network namespace of its own, which no other user can connect into.
"""

import http.client
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

from lastro.core import fast_json
from lastro.core.errors import EngineError
from lastro.core.names import quote
from lastro.core.processes.child import Child, describe_exit, describe_tail
from lastro.originals.zero_ad.declarations import VERSION
from lastro.originals.zero_ad.installation import INSTALL_ADVICE, find_program, launch, prepare_home
from lastro.originals.zero_ad.messages import Message
from lastro.originals.zero_ad.network_namespace import NAMESPACE_ADVICE, NetworkNamespace

LOOPBACK, PORT = "127.0.0.1", 6000
"""In the game's namespace, where every port is free."""
ANSWER_LIMIT_S = 120.0
"""A turn of a battle of thousands takes seconds."""
POLL_S = 0.05
EXIT_WAIT_S = 1.0
"""How long to wait for an exiting game. It drops its connections a moment before its last thread ends."""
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
    f"--rl-interface={LOOPBACK}:{PORT}",
)


class TurnReport(NamedTuple):
    """The mod's answer to a request: the events since the last one, and each player's stock."""

    happenings: list[dict[str, Any]]
    stocks: list[dict[str, float]]


class HeadlessGame:
    """A running 0 A.D. process. Raises `EngineError` if the game is missing, crashes, hangs or answers wrongly."""

    def __init__(self, barriers: Sequence[Message]) -> None:
        program = find_program()
        if program is None:
            raise EngineError(f"0 A.D. was not found; on Linux, {INSTALL_ADVICE}")
        with ExitStack() as stack:
            home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="lastro-zero-ad-")))
            prepare_home(home, barriers)
            _check_version(program, home)
            self._namespace = stack.enter_context(NetworkNamespace())
            self.child = launch(program, ARGUMENTS, home, self._namespace)
            stack.callback(self.child.wait, EXIT_WAIT_S)
            stack.push(self.child)
            if not self._namespace.wait_until_made(ANSWER_LIMIT_S):
                self.child.wait(EXIT_WAIT_S)
                problem = f"0 A.D. was not started, as it cannot have a network namespace ({self.child.tail()})"
                raise EngineError(f"{problem}. {NAMESPACE_ADVICE}")
            self._wait_until_listening()
            self._resources = stack.pop_all()

    def begin(self, attributes: Message) -> TurnReport:
        return self._post("/reset", fast_json.dumps(attributes))

    def play_turn(self, orders: Sequence[Message]) -> TurnReport:
        """Plays one turn. Every order is sent as player 0, and the mod passes it on for each unit's owner."""
        return self._post("/step", b"\n".join(b"0;" + fast_json.dumps({"type": "lastro", **each}) for each in orders))

    def read_template(self, name: str, paths: Sequence[str]) -> list[float]:
        """Reads figures of a template, such as `UnitMotion/WalkSpeed`, for the first player. This takes a turn."""
        report = self.play_turn([{"type": "lastro-template", "name": name, "paths": paths}])
        return next(list(each["figures"]) for each in report.happenings if each["kind"] == "template")

    def close(self) -> None:
        self._resources.close()

    def _wait_until_listening(self) -> None:
        deadline_s = time.monotonic() + ANSWER_LIMIT_S
        while self.child.wait(POLL_S) is None and time.monotonic() < deadline_s:
            with suppress(OSError), self._namespace.connect((LOOPBACK, PORT), ANSWER_LIMIT_S):
                return
        raise _engine_error(self.child, f"did not start within {ANSWER_LIMIT_S:g} s")

    def _post(self, path: str, body: bytes) -> TurnReport:
        try:
            with closing(http.client.HTTPConnection(LOOPBACK, PORT)) as connection:
                # Without this, it would connect to that port outside the namespace.
                connection.auto_open = False
                connection.sock = self._namespace.connect((LOOPBACK, PORT), ANSWER_LIMIT_S)
                connection.request("POST", path, body)
                answer = connection.getresponse().read()
        except TimeoutError:
            raise _engine_error(self.child, f"did not answer within {ANSWER_LIMIT_S:g} s") from None
        except (OSError, http.client.HTTPException) as error:
            raise _engine_error(self.child, f"broke the connection ({error})") from None
        # The game carries on after an error in a script, but what it reports from then on cannot be trusted.
        if "ERROR: " in self.child.tail():
            raise _engine_error(self.child, "logged an error")
        try:
            return TurnReport(**fast_json.loads(answer))
        except (*fast_json.DECODE_ERRORS, TypeError):
            raise _engine_error(
                self.child, f"answered {quote(answer.decode(errors='replace'))}, not a report"
            ) from None


def _check_version(program: str, home: Path) -> None:
    with launch(program, ["-version"], home) as child:
        if child.wait(ANSWER_LIMIT_S) != 0:
            raise _engine_error(child, f"did not print its version within {ANSWER_LIMIT_S:g} s")
        if VERSION not in child.tail().split():
            raise EngineError(f"{program} is another version, {quote(child.tail())}; {INSTALL_ADVICE}")


def _engine_error(child: Child, symptom: str) -> EngineError:
    status = child.wait(EXIT_WAIT_S)
    cause = symptom if status is None else f"ended with {describe_exit(status)}"
    return EngineError(f"0 A.D. {cause}{describe_tail(child, 'output')}")
