"""The client behind `lastro live`: it sends a request to this machine or another, and stores proofs on this one."""

from __future__ import annotations

import getpass
import socket
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lastro.core.errors import BadInputError
from lastro.core.workspace_root import find_root
from lastro.live.profile_watch import ProfileWatch

if TYPE_CHECKING:
    from lastro.live.remote import RemoteHost

_WITHOUT_PROFILE = ("stop", "release", "trace", "doctor")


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
        watch, held = ProfileWatch(self.host.destination if self.host else "", self.session), None
        if do == "attach" and not keys.get("profile"):
            keys["profile"] = self._profile_of_process(keys["pid"])
        if keys.get("profile"):
            keys["profile"] = _pack(keys["profile"])
            held = keys["profile"] if do in ("start", "attach") else None
        elif do not in _WITHOUT_PROFILE and (edited := watch.edited_profile()):
            held = keys["edited_profile"] = _pack(edited)
        answer = self._perform({"do": do, **keys})
        if held:
            sources = held["profile"]["sources"]
            watch.note(sources[0], [*sources, *held["files"]])
        elif do == "stop":
            watch.forget()
        if do == "prove" or answer.get("digests"):
            from lastro.live.proofs.store import proof_status, record_proofs

            if do == "prove":
                answer["record"] = str(record_proofs(answer))
            else:
                answer |= proof_status(answer)
        answer.pop("digests", None)
        return answer

    def profile_of_program(
        self, program: str, arguments: Sequence[str], display: str | None
    ) -> tuple[str, Path | None]:
        """The profile that knows this program. If none does, a first one is written, and its file is returned too."""
        if name := self._identify(program=program)[0]:
            if arguments:
                raise BadInputError(f"the profile {name!r} describes this program; set the arguments in its `launch`")
            return name, None
        from lastro.live.profile.discovery import add_profile

        draft = self._perform({"do": "draft", "program": program, "arguments": arguments, "display": display})
        path = add_profile(draft["name"], draft["text"])
        if draft["problem"]:
            raise BadInputError(f"was written, but cannot hold the program yet: {draft['problem']}", file=path)
        return path.stem, path

    def _profile_of_process(self, pid: int) -> str:
        name, program = self._identify(pid=pid)
        if not name:
            remedy = "pass --profile to see why, or have `lastro live start` with this path write one"
            raise BadInputError(f"is not a build that any profile knows; {remedy}", file=program)
        return name

    def _identify(self, **target: Any) -> tuple[str | None, str | None]:
        from lastro.live.profile.discovery import profile_names

        bundles, mistakes = {}, []
        for name in profile_names():
            try:
                bundles[name] = _pack(name)
            except BadInputError as error:
                mistakes.append(error)
        answer = self._perform({"do": "identify", **target, "profiles": list(bundles.values())})
        if answer["index"] is not None:
            return list(bundles)[answer["index"]], None
        # The profile that cannot be read may be this program's.
        if mistakes:
            raise mistakes[0]
        return None, answer["program"]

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
