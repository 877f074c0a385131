"""Performs one `lastro live` command on this machine. Requests and answers are JSON, so they can come from another.

A request has `do` (the command), `agent` (who sends it), `session`, and the command's own keys. Its `profile` is in
the form that `pack` returns.
"""

import tempfile
import threading
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from lastro.core.errors import BadInputError
from lastro.live.daemon.client import read_trace, send_request, start_session
from lastro.live.errors import SessionEndedError


def perform(request: Mapping[str, Any], stop: threading.Event | None = None) -> dict[str, Any]:
    """The answer to a request. Setting `stop` cancels it."""
    stop = stop or threading.Event()
    request = {"agent": "anonymous", **request}
    match request["do"]:
        case "start" | "attach":
            return start_session(request, stop)
        case "trace":
            return read_trace(request)
        case "identify":
            return _identify(request)
        case "draft":
            from lastro.live.analysis.first_profile import draft_profile

            return draft_profile(request["program"], request.get("arguments", ()), request.get("display"), stop)
        case "doctor" | "prove" if request["do"] == "doctor" or request.get("profile"):
            with tempfile.TemporaryDirectory(prefix="lastro-") as folder:
                return _perform_without_daemon(request, Path(folder), stop)
        case "stop":
            try:
                return send_request(request, stop)
            except SessionEndedError as error:
                return {"verdict": "pass", "ended": str(error)}
    return send_request(request, stop)


def _perform_without_daemon(request: Mapping[str, Any], folder: Path, stop: threading.Event) -> dict[str, Any]:
    from lastro.live.profile.loader import unpack
    from lastro.live.proofs.proving import prove
    from lastro.live.session.launch_and_attach import launch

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
    """Which of these profiles knows the `program`, or the one that the process `pid` runs. None if none does."""
    from lastro.live.profile.builds import find_executable, identify
    from lastro.live.profile.loader import unpack
    from lastro.live.session.launch_and_attach import executable_of

    program = find_executable(request["program"]) if "program" in request else executable_of(request["pid"])
    for index, bundle in enumerate(request["profiles"]):
        with tempfile.TemporaryDirectory(prefix="lastro-") as folder, suppress(BadInputError):
            identify(unpack(bundle, Path(folder)), program)
            return {"verdict": "pass", "index": index}
    return {"verdict": "fail", "index": None, "program": str(program)}
