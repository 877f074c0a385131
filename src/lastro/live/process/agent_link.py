"""The connection to the Frida agent in a program. `agent/requests.js` gives the messages. Every wait has a limit."""

import itertools
import queue
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from importlib import resources
from types import ModuleType
from typing import Any

from lastro.core.errors import BadInputError, EngineError
from lastro.live.errors import RequestCancelledError, SessionEndedError, TickTimeoutError

CLOCK = 0
AGENT_S_MAX = 10
"""The time limit for requests that the agent answers on its own thread."""
ATTACHING_S_MAX = 60
POLL_S = 0.1
AGENT_FILES = ("requests", "clock", "hooks", "imports", "virtual_time", "counting")

Reply = tuple[Any, bytes]


class AgentError(EngineError):
    """The agent could not carry out a request."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"the program refused: {reason}")
        self.reason = reason


@dataclass(frozen=True)
class HookCall:
    """A call of a hooked function, during which the program waits."""

    stop_id: int
    """The same at a function's entry and at its return."""
    moment: str
    names: dict[str, Any]
    """The arguments, as expressions see them."""


HookListener = Callable[[HookCall], Mapping[str, int]]
"""Returns the arguments to replace, by position."""


def import_frida() -> ModuleType:
    try:
        import frida
    except ImportError:
        raise BadInputError(
            "driving a live program needs Frida; run `pip install -e '.[live]'` in the Lastro checkout"
        ) from None
    return frida


def call_with_timeout(limit_s: float, work: Callable[[], Any]) -> Any:
    """Cancel the work after a time, as Frida's own calls can wait for ever on a process that is stopped."""
    with import_frida().Cancellable() as cancellable:
        timer = threading.Timer(limit_s, cancellable.cancel)
        timer.daemon = True
        timer.start()
        try:
            return work()
        finally:
            timer.cancel()


class AgentLink:
    """Injects the agent into a process, sends it requests, and runs the listeners of its hooks."""

    def __init__(self, pid: int, timeout_s: float, interrupt: threading.Event, *, handles_faults: bool = True) -> None:
        """Without `handles_faults`, Frida leaves the program's signal handlers alone, and cannot watch writes."""
        self.timeout_s = timeout_s
        self.handles_faults = handles_faults
        self.ended: str | None = None
        """Why the program cannot be driven any more."""
        self.ticks_run = 0
        """The ticks that the program had finished at its last answer."""
        self._interrupt = interrupt
        self._inbox: queue.SimpleQueue[tuple[dict[str, Any], bytes]] = queue.SimpleQueue()
        self._replies: dict[int, tuple[dict[str, Any], bytes]] = {}
        self._listeners: list[HookListener] = []
        self._hook_failure: Exception | None = None
        """Kept until the request under way has been withdrawn, or the program would carry on with it."""
        self._stop_id = CLOCK
        self._ids = itertools.count(1)
        self._manager = import_frida().DeviceManager()
        try:
            call_with_timeout(ATTACHING_S_MAX, lambda: self._attach(pid))
        except Exception as error:
            self.close()
            raise EngineError(f"process {pid} cannot be hooked ({error}); run `lastro live doctor`") from None

    @property
    def is_at_hook(self) -> bool:
        return self._stop_id != CLOCK

    def agent_request(self, operation: str, **fields: Any) -> Any:
        """A request that the agent answers on its own thread."""
        reply = self._wait(self._post(operation, fields), AGENT_S_MAX, can_interrupt=False)
        if reply is None:
            raise self._end(f"the program has not answered for {AGENT_S_MAX} s: it is suspended, or it hangs")
        return reply[0]

    def listen(self, address: int, convention: str, listener: HookListener, *, returns: bool, is_clock: bool) -> None:
        """`is_clock` says that the clock has a hook at this address too."""
        self._listeners.append(listener)
        number = len(self._listeners) - 1
        self.set_hook(
            "hook", hook=number, address=hex(address), convention=convention, returns=returns, is_clock=is_clock
        )

    def set_hook(self, operation: str, **fields: Any) -> Any:
        """An `agent_request` whose failure is a mistake in the profile."""
        try:
            return self.agent_request(operation, **fields)
        except AgentError as error:
            raise BadInputError(error.reason) from None

    def request(self, operation: str, data: bytes | None = None, **fields: Any) -> Reply:
        """A request that is carried out on the program's thread."""
        if self._interrupt.is_set():
            raise RequestCancelledError
        request_id, passes = self._post(operation, fields, data), None
        while (reply := self._wait(request_id, self.timeout_s / 2)) is None and not self._is_cancelled:
            # Many ticks may take long together. What counts is that the program keeps coming back.
            earlier, passes = passes, self.agent_request("progress")
            if passes == earlier:
                break
        try:
            reply = reply or self._withdraw(request_id)
        finally:
            failure, self._hook_failure = self._hook_failure, None
        if failure:
            raise failure
        return reply

    def close(self) -> None:
        self.ended = self.ended or "the session is closed"
        with suppress(Exception):
            call_with_timeout(AGENT_S_MAX / 2, self._session.detach)
        # Frida then traces the program once more, to free its loader. An exit in the middle of that would crash it.
        with suppress(Exception):
            call_with_timeout(AGENT_S_MAX / 2, self._manager.close)

    @property
    def _is_cancelled(self) -> bool:
        return self._interrupt.is_set() or self._hook_failure is not None

    def _attach(self, pid: int) -> None:
        self._session = self._manager.get_local_device().attach(
            pid, **({} if self.handles_faults else {"exceptor": "off"})
        )
        self._session.on("detached", self._on_detached)
        folder = resources.files(__package__) / "agent"
        self._script = self._session.create_script(
            "\n".join((folder / f"{name}.js").read_text("utf-8") for name in AGENT_FILES)
        )
        self._script.on("message", self._on_message)
        self._script.load()

    def _on_message(self, message: dict[str, Any], data: bytes | None) -> None:
        if message["type"] == "error":
            self._end(f"Lastro's agent inside the program failed ({message['description']})")
        else:
            self._inbox.put((message["payload"], data or b""))

    def _on_detached(self, reason: str, _crash: object = None) -> None:
        self._end("the program crashed or quit" if reason == "process-terminated" else f"the link dropped ({reason})")

    def _end(self, reason: str) -> SessionEndedError:
        self.ended = self.ended or reason
        self._inbox.put(({}, b""))
        return SessionEndedError(self.ended)

    def _post(self, operation: str, fields: Mapping[str, Any], data: bytes | None = None) -> int:
        if self.ended:
            raise SessionEndedError(self.ended)
        request_id = next(self._ids)
        self._script.post({"id": request_id, "op": operation, "stopId": self._stop_id, **fields}, data)
        return request_id

    def _wait(self, request_id: int, limit_s: float, *, can_interrupt: bool = True) -> Reply | None:
        deadline_s = time.monotonic() + limit_s
        while request_id not in self._replies:
            if self.ended:
                raise SessionEndedError(self.ended)
            if time.monotonic() > deadline_s or (can_interrupt and self._is_cancelled):
                return None
            with suppress(queue.Empty):
                message, data = self._inbox.get(timeout=POLL_S)
                if "hook" in message:
                    self._on_hook_call(message)
                elif "id" in message:
                    self._replies[message["id"]] = message, data
        message, data = self._replies.pop(request_id)
        if "error" in message:
            raise AgentError(message["error"])
        self.ticks_run = max(self.ticks_run, message["ticks"])
        return message["value"], data

    def _on_hook_call(self, message: Mapping[str, Any]) -> None:
        outer, self._stop_id = self._stop_id, message["stopId"]
        names = {"argument": [int(each, 16) for each in message["arguments"]], "float_argument": message["floats"]}
        names["double_argument"] = message["doubles"]
        call = HookCall(message["stopId"], message["moment"], names)
        replaced: Mapping[str, int] = {}
        try:
            if not self._hook_failure:
                replaced = self._listeners[message["hook"]](call)
        except Exception as error:
            self._hook_failure = error
        finally:
            with suppress(SessionEndedError):
                self._post("continue", {"replaced": {index: hex(value) for index, value in replaced.items()}})
            self._stop_id = outer

    def _withdraw(self, request_id: int) -> Reply:
        is_running = self.agent_request("withdraw", late=request_id)
        # A call that is under way when it is cancelled still gets its time.
        grace_s = self.timeout_s if is_running and self._is_cancelled else 0
        if reply := self._wait(request_id, grace_s, can_interrupt=False):
            return reply
        if is_running:
            raise self._end(f"a call has not returned after {self.timeout_s:g} s, so the program hangs")
        if self._is_cancelled:
            raise self._hook_failure or RequestCancelledError
        raise TickTimeoutError(
            f"the program has not reached its tick hook for {self.timeout_s:g} s: it shows a menu or a modal screen, "
            "or it hangs"
        )
