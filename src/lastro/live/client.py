"""The client behind `lastro live`: it sends a request to this machine or another, and stores proofs on this one."""

from __future__ import annotations

import getpass
import socket
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lastro.core.errors import BadInputError
from lastro.core.workspace_root import find_root

if TYPE_CHECKING:
    from lastro.live.remote import RemoteHost


@dataclass(frozen=True)
class LiveClient:
    """Who makes requests, and to which host and session."""

    host: RemoteHost | None = None
    session: str | None = None
    agent: str | None = None
    """By default the user, the machine and the workspace."""
    agent_pid: int | None = None
    """The lease ends with this process."""

    def request(self, do: str, **keys: Any) -> dict[str, Any]:
        """Perform the command `do`. A `profile` among the keys is a name or a file."""
        if keys.get("profile"):
            keys["profile"] = _pack(keys["profile"])
        elif do == "attach":
            keys["profile"] = self._choose_profile(keys["pid"])
        answer = self._perform({"do": do, **keys})
        if do == "prove" or answer.get("digests"):
            from lastro.live.proofs.store import proof_status, record_proofs

            if do == "prove":
                answer["record"] = str(record_proofs(answer))
            else:
                answer |= proof_status(answer)
        answer.pop("digests", None)
        return answer

    def _choose_profile(self, pid: int) -> dict[str, Any]:
        from lastro.live.profile.discovery import profile_names

        bundles = []
        for name in profile_names():
            with suppress(BadInputError):
                bundles.append(_pack(name))
        return bundles[int(self._perform({"do": "identify", "pid": pid, "profiles": bundles})["index"])]

    def _perform(self, request: dict[str, Any]) -> dict[str, Any]:
        machine = socket.gethostname()
        agent = self.agent or f"{getpass.getuser()}@{machine}:{find_root() or Path.cwd()}"
        request |= {"agent": agent, "agent_pid": self.agent_pid, "machine": machine, "session": self.session}
        if self.host:
            from lastro.live.remote.client import perform_on

            return perform_on(self.host, request)
        from lastro.live.requests import perform

        return perform(request)


def _pack(profile: str) -> dict[str, Any]:
    from lastro.live.profile.loader import find_profile, pack

    return pack(find_profile(profile))
