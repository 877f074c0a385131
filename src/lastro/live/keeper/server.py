"""The keeper's life: open the program, carry out commands one at a time, and leave nothing behind."""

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
from lastro.core.errors import BadInputError, EngineError, LastroError
from lastro.core.plugins import guard
from lastro.live.errors import EndedError, FrozenError
from lastro.live.keeper import ADDRESS, ENDING, LOCK
from lastro.live.keeper.commands import Answer, Commands
from lastro.live.keeper.journal import Journal
from lastro.live.keeper.lease import LEASE_S, Lease
from lastro.live.opening import attach, launch
from lastro.live.outcomes import outcome_of
from lastro.live.places import try_lock
from lastro.live.profiles import unpack
from lastro.live.session import Session

POLL_S = 0.05
IDLE_S_MAX = 4 * 3600
"""A program that nobody has asked about for so long has been forgotten."""
FIRST_CLIENT_S_MAX = 60
REQUEST_BYTES_MAX = 64 * 2**20
_UNRECORDED = ("png", "profile", "digests", "usage", "changes")


@dataclass
class _Job:
    request: dict[str, Any]
    outcome: Mapping[str, Any] = field(default_factory=dict)
    is_done: threading.Event = field(default_factory=threading.Event)
    is_answered: threading.Event = field(default_factory=threading.Event)
    is_abandoned: bool = False


def keep(greeting: Path) -> None:
    """`greeting` is where the client that started this process waits for its address."""
    lock = try_lock(greeting.parent / LOCK, patience_s=1)
    if not lock:
        write_json(greeting, {"is_taken": True})
        return
    key = secrets.token_bytes(32)
    # On POSIX the socket lies in a new folder that only this user can enter.
    with Listener(authkey=key, backlog=16) as listener:
        keeper = _Keeper(greeting.parent)
        address = {"address": listener.address, "key": key.hex(), "pid": os.getpid()}
        threading.Thread(target=keeper.accept, args=(listener,), daemon=True).start()
        for file in (greeting.parent / ADDRESS, greeting):
            write_json(file, address)
        keeper.run(lock.release)


class _Keeper:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._jobs: queue.SimpleQueue[_Job] = queue.SimpleQueue()
        self._running: _Job | None = None
        self._interrupt = threading.Event()
        self._lease = Lease()
        self._turn = threading.Lock()
        self._session: Session | None = None
        self._commands: Commands | None = None
        self._journal = Journal(folder)
        self._ending: str | None = None
        self._was_stopped = False

    def run(self, unlock: Callable[[], None]) -> None:
        job = None
        try:
            while not self._ending and (job := self._next_job()):
                job.outcome = outcome_of(self._perform)
                if not self._ending:
                    job.is_done.set()
        finally:
            self._clear_up()
            unlock()
        # The last answer waits until the program is gone and the session's name is free.
        if job:
            job.is_done.set()
            job.is_answered.wait(FIRST_CLIENT_S_MAX)

    def accept(self, listener: Listener) -> None:
        while True:
            with suppress(AuthenticationError, EOFError, ConnectionError):
                threading.Thread(target=self._converse, args=(listener.accept(),), daemon=True).start()

    def _converse(self, connection: Any) -> None:
        with connection, suppress(EOFError, OSError):
            job = _Job(json.loads(connection.recv_bytes(REQUEST_BYTES_MAX)))
            try:
                job.outcome = outcome_of(lambda: self._admit(job))
                if "error" in job.outcome:
                    job.is_done.set()
                else:
                    self._jobs.put(job)
                while not job.is_done.wait(POLL_S):
                    if connection.poll():
                        self._abandon(job)
                connection.send_bytes(json.dumps(job.outcome).encode())
            finally:
                job.is_answered.set()

    def _admit(self, job: _Job) -> Answer:
        """Before it waits its turn, so that a refusal is prompt and a stop can end a long command."""
        with self._turn:
            if self._running:
                self._lease.renew()
            if job.request["do"] != "status":
                self._lease.take(job.request)
            if job.request["do"] == "stop":
                self._interrupt.set()
        return {}

    def _abandon(self, job: _Job) -> None:
        with self._turn:
            job.is_abandoned = True
            if job is self._running:
                self._interrupt.set()

    def _next_job(self) -> _Job | None:
        deadline_s = time.monotonic() + (IDLE_S_MAX if self._session else FIRST_CLIENT_S_MAX)
        self._running = None
        while time.monotonic() < deadline_s:
            with suppress(queue.Empty):
                job = self._jobs.get(timeout=POLL_S * 4)
                with self._turn:
                    self._running = job
                    (self._interrupt.set if job.is_abandoned else self._interrupt.clear)()
                return job
            if self._session and self._session.link.ended:
                self._ending = str(self._session.explain(EndedError(self._session.link.ended)))
                return None
        self._ending = f"nobody gave a command for {IDLE_S_MAX // 3600} hours"
        return None

    def _perform(self) -> Answer:
        assert self._running
        request = self._running.request
        try:
            with guard("keeper", EngineError):
                answer = self._carry_out(request)
        except LastroError as error:
            if not self._session:
                self._ending, self._was_stopped = str(error), True
                raise
            self._journal.write(request["do"], request=_recorded(request), error=str(error))
            if self._session.link.ended:
                self._ending = str(self._session.explain(EndedError(self._session.link.ended)))
                raise EndedError(f"{self._ending}\nThe trace so far is in {self._journal.path}") from None
            raise
        finally:
            if request["do"] != "status":
                self._lease.renew()
        self._journal.write(request["do"], request=_recorded(request), answer=_recorded(answer))
        return {**answer, "trace": str(self._journal.path)}

    def _carry_out(self, request: dict[str, Any]) -> Answer:
        if not self._commands:
            self._open(request)
            request = {"do": "status"}
        assert self._commands and self._session
        match request["do"]:
            case "stop":
                self._ending, self._was_stopped = "stopped", True
                return {"verdict": "pass", "profile": self._session.profile.name, "pid": self._session.pid}
            case "release":
                self._lease.release()
                return {"verdict": "pass", "profile": self._session.profile.name}
            case "status":
                return {**self._status(self._commands, self._session), "holder": self._lease.holder}
        return self._commands.perform(request)

    def _status(self, commands: Commands, session: Session) -> Answer:
        try:
            return commands.perform({"do": "status"})
        except FrozenError as error:
            raise FrozenError(f"{session.profile.name} is held as process {session.pid}, but {error}") from None

    def _open(self, request: dict[str, Any]) -> None:
        if request["do"] not in ("start", "attach"):
            raise BadInputError("no program is held yet; run `lastro live start PROFILE`")
        (self._folder / ENDING).unlink(missing_ok=True)
        profile = unpack(request["profile"], self._folder / "profile")
        if request["do"] == "attach":
            self._session = attach(profile, request["pid"], interrupt=self._interrupt)
        else:
            choices = request.get("program"), request.get("settings"), request.get("display") or "auto"
            self._session = launch(profile, *choices, interrupt=self._interrupt)
        self._lease.length_s = request.get("lease_s") or LEASE_S
        self._journal.begin(**self._session.identity(), settings=self._session.settings)
        self._commands = Commands(self._session, self._journal)

    def _clear_up(self) -> None:
        (self._folder / ADDRESS).unlink(missing_ok=True)
        if self._session:
            self._session.close()
            reason = self._ending or "its keeper was told to end"
            self._journal.write("end", reason=reason)
            ending = {"reason": None if self._was_stopped else reason, "trace": str(self._journal.path)}
            write_json(self._folder / ENDING, ending)


def _recorded(message: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in message.items() if key not in _UNRECORDED}
