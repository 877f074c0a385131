"""The lease that lets one agent at a time drive a program."""

import socket
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import psutil

from lastro.core.errors import BadInputError, EngineError
from lastro.core.processes.tree import is_alive

LEASE_S = 600


@dataclass
class Lease:
    """The first agent to send a command has it, until that agent releases it, dies or is idle for `length_s`."""

    length_s: float = LEASE_S
    _agent: str | None = None
    _process: psutil.Process | None = None
    _used_at_s: float = 0

    @property
    def holder(self) -> str | None:
        is_dead = self._process is not None and not is_alive(self._process)
        return None if is_dead or self._quiet_s > self.length_s else self._agent

    @property
    def _quiet_s(self) -> float:
        return time.monotonic() - self._used_at_s

    def take(self, request: Mapping[str, Any]) -> None:
        holder = self.holder
        if holder not in (None, request["agent"]):
            raise EngineError(
                f"{holder} is driving this program. It is free once they run `lastro live release`, or die, or in "
                f"{self.length_s - self._quiet_s:.0f} s if they send no command; or start your own with --session NAME"
            )
        self._process = _holding_process(request) or (self._process if holder else None)
        self._agent = request["agent"]
        self.renew()

    def renew(self) -> None:
        self._used_at_s = time.monotonic()

    def release(self) -> None:
        self._agent = self._process = None


def _holding_process(request: Mapping[str, Any]) -> psutil.Process | None:
    """A process on another machine cannot be watched, so its lease ends only by release or by timing out."""
    if not request.get("agent_pid") or request.get("machine", socket.gethostname()) != socket.gethostname():
        return None
    with suppress(psutil.Error, OverflowError):
        return psutil.Process(request["agent_pid"])
    raise BadInputError(f"no process has the id {request['agent_pid']}; give the agent's own, or leave --while out")
