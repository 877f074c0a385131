"""The daemon's main loop: open the program, run commands one at a time, and clean up."""

import _thread
import json
import os
import queue
import secrets
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing import AuthenticationError
from multiprocessing.connection import Listener
from pathlib import Path
from typing import Any

from lastro.core.atomic import write_json
from lastro.core.errors import EngineError, LastroError
from lastro.core.plugins import catch_plugin_errors
from lastro.live.daemon import ADDRESS, ENDING, LOCK
from lastro.live.daemon.commands import Answer, CommandHandlers
from lastro.live.daemon.lease import LEASE_S, Lease
from lastro.live.daemon.session_trace import SessionTrace
from lastro.live.errors import SessionEndedError, TickTimeoutError
from lastro.live.outcomes import capture_outcome
from lastro.live.profile.loader import unpack
from lastro.live.session.launch_and_attach import attach, launch
from lastro.live.session.session import Session
from lastro.live.session_folders import try_lock

POLL_S = 0.05
IDLE_S_MAX = 4 * 3600
"""A session with no command for this long is taken to be forgotten, and is ended."""
FIRST_CLIENT_S_MAX = 60
STATUS_S_MAX = 5
"""How long a status waits for its turn."""
GRACE_S = 1
REQUEST_BYTES_MAX = 64 * 2**20
_UNRECORDED = ("png", "profile", "edited_profile", "digests", "usage", "changes")


@dataclass
class _Job:
    request: dict[str, Any]
    outcome: Mapping[str, Any] = field(default_factory=dict)
    is_done: threading.Event = field(default_factory=threading.Event)
    is_answered: threading.Event = field(default_factory=threading.Event)
    is_abandoned: bool = False

    @property
    def do(self) -> str:
        return str(self.request["do"])


def serve_session(handshake: Path) -> None:
    """Run until the session ends. The client that started this process reads its address from `handshake`."""
    lock = try_lock(handshake.parent / LOCK, patience_s=1)
    if not lock:
        write_json(handshake, {"is_taken": True})
        return
    key = secrets.token_bytes(32)
    # On POSIX the socket lies in a new folder that only this user can enter.
    with Listener(authkey=key, backlog=16) as listener:
        address = {"address": listener.address, "key": key.hex(), "pid": os.getpid()}
        daemon = _Daemon(handshake.parent, address)
        threading.Thread(target=daemon.accept, args=(listener,), daemon=True).start()
        write_json(handshake, address)
        daemon.run(lock.release)


class _Daemon:
    def __init__(self, folder: Path, address: Mapping[str, Any]) -> None:
        self._folder = folder
        self._address = address
        self._jobs: queue.SimpleQueue[_Job] = queue.SimpleQueue()
        self._running: _Job | None = None
        self._interrupt = threading.Event()
        self._lease = Lease()
        self._queue_lock = threading.Lock()
        self._session: Session | None = None
        self._commands: CommandHandlers | None = None
        self._trace = SessionTrace(folder)
        self._end_reason: str | None = None
        self._is_stopping = False
        self._is_end_reported = False
        """The end was requested, or the start failed and said so. Later clients need not be told."""

    def run(self, unlock: Callable[[], None]) -> None:
        job = None
        try:
            while not self._end_reason and (job := self._next_job()):
                job.outcome = capture_outcome(self._perform)
                if not self._end_reason:
                    job.is_done.set()
        finally:
            self._clean_up()
            unlock()
        # The last answer waits until the program is gone and the session's name is free.
        if job:
            job.is_done.set()
            job.is_answered.wait(FIRST_CLIENT_S_MAX)

    def accept(self, listener: Listener) -> None:
        while True:
            with suppress(AuthenticationError, EOFError, ConnectionError):
                threading.Thread(target=self._handle_client, args=(listener.accept(),), daemon=True).start()

    def _handle_client(self, connection: Any) -> None:
        with connection, suppress(EOFError, OSError):
            job = _Job(json.loads(connection.recv_bytes(REQUEST_BYTES_MAX)))
            try:
                outcome = capture_outcome(lambda: self._await(job, connection))
                connection.send_bytes(json.dumps(outcome if "error" in outcome else job.outcome).encode())
            finally:
                job.is_answered.set()

    def _await(self, job: _Job, connection: Any) -> Answer:
        """Wait until the job has its outcome. Raises if the job is refused."""
        self._admit(job)
        began_s, has_forced = time.monotonic(), False
        while not job.is_done.wait(POLL_S):
            if connection.poll():
                self._abandon(job)
            other, waited_s = self._running, time.monotonic() - began_s
            if other is None or other is job or self._end_reason or not self._session:
                continue
            if job.do == "status" and other.do != "status" and waited_s > STATUS_S_MAX:
                self._abandon(job)
                busy = f"{self._session.profile.name} is busy with `{other.do}` for {other.request['agent']}"
                raise EngineError(f"{busy}; ask again later, or see `lastro live trace`")
            if job.do == "stop" and waited_s > self._session.link.timeout_s + GRACE_S and not has_forced:
                # An expression or a script that never accesses the program does not notice an interrupt.
                has_forced = True
                _thread.interrupt_main()
        return {}

    def _admit(self, job: _Job) -> None:
        """Check the lease before queueing, so that a refusal is prompt and a stop can cancel the jobs ahead of it."""
        with self._queue_lock:
            if self._running and self._running.do != "status":
                self._lease.renew()
            if job.do != "status":
                self._lease.take(job.request)
            if job.do == "stop":
                self._is_stopping = True
                self._interrupt.set()
            self._jobs.put(job)

    def _abandon(self, job: _Job) -> None:
        with self._queue_lock:
            job.is_abandoned = True
            if job is self._running:
                self._interrupt.set()

    def _next_job(self) -> _Job | None:
        deadline_s = time.monotonic() + (IDLE_S_MAX if self._session else FIRST_CLIENT_S_MAX)
        self._running = None
        while time.monotonic() < deadline_s:
            with suppress(queue.Empty):
                job = self._jobs.get(timeout=POLL_S * 4)
                with self._queue_lock:
                    self._running = job
                    if job.is_abandoned or self._is_stopping:
                        self._interrupt.set()
                    else:
                        self._interrupt.clear()
                return job
            if self._session and self._session.link.ended:
                self._end_reason = str(self._session.explain(SessionEndedError(self._session.link.ended)))
                return None
        self._end_reason = f"nobody gave a command for {IDLE_S_MAX // 3600} hours"
        return None

    def _perform(self) -> Answer:
        assert self._running
        request = self._running.request
        try:
            with catch_plugin_errors("daemon", EngineError):
                answer = self._dispatch(request) if self._commands else self._open(request)
                self._trace.write(request["do"], request=_recorded(request), answer=_recorded(answer))
        except LastroError as error:
            if not (self._commands and self._session):
                self._end_reason, self._is_end_reported = str(error), True
                raise
            self._trace.write(request["do"], request=_recorded(request), error=str(error))
            if self._session.link.ended:
                self._end_reason = str(self._session.explain(SessionEndedError(self._session.link.ended)))
                raise SessionEndedError(f"{self._end_reason}\nThe trace so far is in {self._trace.path}") from None
            if isinstance(error, TickTimeoutError):
                remedy = "close the screen and try again, or end it with `lastro live stop`"
                raise TickTimeoutError(
                    f"{error}. It is still running, as process {self._session.pid}; {remedy}"
                ) from None
            raise
        finally:
            if request["do"] != "status":
                self._lease.renew()
        return {**answer, "trace": str(self._trace.path)}

    def _dispatch(self, request: dict[str, Any]) -> Answer:
        assert self._commands and self._session
        if bundle := request.get("edited_profile"):
            self._commands.reload(unpack(bundle, self._folder / "profile"))
        match request["do"]:
            case "stop":
                self._end_reason, self._is_end_reported = "stopped", True
                return {"verdict": "pass", "profile": self._session.profile.name, "pid": self._session.pid}
            case "release":
                self._lease.release()
                return {"verdict": "pass", "profile": self._session.profile.name}
            case "status":
                return self._status(self._commands)
        return self._commands.perform(request)

    def _status(self, commands: CommandHandlers) -> Answer:
        return {**commands.perform({"do": "status"}), "holder": self._lease.holder}

    def _open(self, request: dict[str, Any]) -> Answer:
        # Only now may others find the daemon, or one of them could get in before the client that started it.
        write_json(self._folder / ADDRESS, self._address)
        (self._folder / ENDING).unlink(missing_ok=True)
        profile = unpack(request["profile"], self._folder / "profile")
        if request["do"] == "attach":
            self._session = attach(profile, request["pid"], interrupt=self._interrupt)
        else:
            choices = request.get("program"), request.get("settings"), request.get("display") or "auto"
            self._session = launch(profile, *choices, interrupt=self._interrupt)
        self._lease.length_s = request.get("lease_s") or LEASE_S
        self._trace.begin(**self._session.identity(), settings=self._session.settings)
        commands = CommandHandlers(self._session, self._trace)
        answer = self._status(commands)
        self._commands = commands
        return answer

    def _clean_up(self) -> None:
        if self._session:
            self._session.close()
            reason = self._end_reason or "its daemon was told to end"
            self._trace.write("end", reason=reason)
            ending = {"reason": None if self._is_end_reported else reason, "trace": str(self._trace.path)}
            write_json(self._folder / ENDING, ending)
        # Last, so that a client which finds no address finds the reason.
        (self._folder / ADDRESS).unlink(missing_ok=True)


def _recorded(message: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in message.items() if key not in _UNRECORDED}
