"""Performs one `lastro live` command on this machine. Requests and answers are JSON, so they can come from another.

A request has `do`, the command; `agent`, who asks; `session`; and the command's own keys. A `profile` is as `pack`
gives it.
"""

import tempfile
import threading
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from lastro.core.errors import BadInputError
from lastro.live.daemon.client import ask_keeper, read_trace, start_keeper
from lastro.live.errors import EndedError


def perform(request: Mapping[str, Any], stop: threading.Event | None = None) -> dict[str, Any]:
    """Gives up once `stop` is set."""
    stop = stop or threading.Event()
    request = {"agent": "anonymous", **request}
    match request["do"]:
        case "start" | "attach":
            return start_keeper(request, stop)
        case "trace":
            return read_trace(request)
        case "identify":
            return _identify(request)
        case "doctor" | "prove" if request["do"] == "doctor" or request.get("profile"):
            with tempfile.TemporaryDirectory(prefix="lastro-") as folder:
                return _perform_alone(request, Path(folder), stop)
        case "stop":
            try:
                return ask_keeper(request, stop)
            except EndedError as error:
                return {"verdict": "pass", "ended": str(error)}
    return ask_keeper(request, stop)


def _perform_alone(request: Mapping[str, Any], folder: Path, stop: threading.Event) -> dict[str, Any]:
    from lastro.live.attaching import launch
    from lastro.live.profile_loader import unpack
    from lastro.live.proofs.proving import prove

    profile = unpack(request["profile"], folder) if request.get("profile") else None
    choices = request.get("program"), request.get("settings")
    if request["do"] == "doctor":
        from lastro.live.doctor import doctor

        return doctor(profile, *choices, request.get("display") or "auto", interrupt=stop)
    assert profile
    display = request.get("display") or ("none" if profile.launch.headless else "auto")
    opener = partial(launch, profile, *choices, display, interrupt=stop)
    return prove(profile, opener, request.get("commands", ()), "fresh")


def _identify(request: Mapping[str, Any]) -> dict[str, Any]:
    """Which of these profiles knows the program that a process runs."""
    from lastro.live.attaching import program_of
    from lastro.live.profile.builds import identify
    from lastro.live.profile_loader import unpack

    program = program_of(request["pid"])
    for index, bundle in enumerate(request["profiles"]):
        with tempfile.TemporaryDirectory(prefix="lastro-") as folder, suppress(BadInputError):
            identify(unpack(bundle, Path(folder)), program)
            return {"verdict": "pass", "index": index}
    raise BadInputError("is no build that any profile knows; pass --profile to see why, or write one", file=program)
