"""Opens a session: launches a program or attaches to one, sets the hooks, and waits until it is paused and ready."""

import os
import tempfile
import threading
import time
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any

import psutil

from lastro.core.errors import BadInputError, EngineError, in_file
from lastro.core.names import match_name, quote
from lastro.live.errors import FrozenError, MemoryAccessError, SessionEndedError
from lastro.live.process.agent_link import AgentLink, HookCall, import_frida
from lastro.live.process.launching import needs_wine, start_suspended
from lastro.live.process.stopped_threads import threads_stopped
from lastro.live.profile.arguments import number, whole_number
from lastro.live.profile.builds import ProgramBuild, find_program, identify
from lastro.live.profile.loader import find_profile
from lastro.live.profile.model import HookSpec, LaunchOptions, Profile
from lastro.live.screenshots.displays import can_make_virtual_display, has_desktop, virtual_display, x11_key_file
from lastro.live.session.session import Session
from lastro.live.session_folders import live_folder, try_lock

DISPLAYS = ("auto", "desktop", "virtual", "none")
DISPLAY_SIZE = (1280, 1024)


def launch(
    profile: Profile | Path | str,
    program: Path | str | None = None,
    settings: Mapping[str, Any] | None = None,
    display: str = "auto",
    *,
    interrupt: threading.Event | None = None,
) -> Session:
    """Start the program, paused. Setting `interrupt` makes whatever the session is waiting for raise `EngineError`."""
    profile = find_profile(profile)
    chosen = choose_settings(profile, settings or {})
    build = identify(profile, find_program(profile, program))
    import_frida()
    with ExitStack() as resources:
        scratch = Path(
            resources.enter_context(tempfile.TemporaryDirectory(prefix="lastro-", ignore_cleanup_errors=True))
        )
        (scratch / "own").mkdir()
        display = _choose_display(profile, display)
        arguments, environment = _command_line(profile, {**chosen, "scratch": scratch / "own"}, display)
        environment |= _open_display(profile, build, display, resources)
        started = start_suspended(build, arguments, environment, scratch)
        # The program ends before the link does, or it would run free in between.
        link_closing = resources.enter_context(ExitStack())
        resources.callback(started.close)
        session = _connect(profile, build, started.pid, chosen, link_closing, interrupt)
        session.environment, session.output = None if display == "none" else environment, started.tail
        if profile.clock.virtual_time:
            seed = chosen.get("seed")
            session.imports.use_virtual_time(profile.clock.tick_s, seed if isinstance(seed, int) else 0)
        for index, hook in enumerate(profile.launch.hooks):
            with in_file(None, ("launch", "hooks", index)):
                session.listen(hook.address, hook.convention, partial(_run_hook, session, hook))
        _pause_at_ticks(session, is_loading=True)
        started.resume()
        _wait_until_ready(session)
        session.resources = resources.pop_all()
    return session


def attach(profile: Profile | Path | str, pid: int, *, interrupt: threading.Event | None = None) -> Session:
    """Pause a program that is already running. It runs on when the session is closed."""
    profile = find_profile(profile)
    build = identify(profile, executable_of(pid))
    # Before the agent adds its own.
    threads = [thread.id for thread in psutil.Process(pid).threads()]
    with ExitStack() as resources:
        # Wine raises exceptions through signals, and one that passed through Frida's handler as it left would crash.
        session = _connect(
            profile, build, pid, profile.settings, resources, interrupt, handles_faults=not needs_wine(build)
        )
        session.environment = os.environ
        with suppress(psutil.Error):
            session.environment = psutil.Process(pid).environ()
        patched = [address for addresses in session.clock_addresses.values() for address in addresses]
        with threads_stopped(threads, patched):
            _pause_at_ticks(session, is_loading=False)
        _wait_until_ready(session)
        session.resources = resources.pop_all()
    return session


def executable_of(pid: int) -> Path:
    from lastro.live.process.wine import find_wine_program

    try:
        return find_wine_program(pid) or Path(psutil.Process(pid).exe())
    except psutil.AccessDenied:
        raise BadInputError(f"process {pid} is another user's; attach only to your own") from None
    except (psutil.Error, ValueError, OverflowError):
        raise BadInputError(f"no process has the id {pid}; give that of the running program") from None


def choose_settings(profile: Profile, given: Mapping[str, Any]) -> dict[str, Any]:
    chosen = dict(profile.settings)
    for spelling, value in given.items():
        name = match_name("setting", spelling, profile.settings)
        usual = profile.settings[name]
        try:
            chosen[name] = (
                str(value) if isinstance(usual, str) else (whole_number if isinstance(usual, int) else number)(value)
            )
        except (ValueError, TypeError):
            raise BadInputError(f"the setting {name} is a number, such as {usual}, but got {quote(value)}") from None
    return chosen


def _choose_display(profile: Profile, display: str) -> str:
    display = match_name("display", display, DISPLAYS)
    if (display := profile.launch.display if display == "auto" else display) != "auto":
        return display
    if has_desktop():
        return "desktop"
    return "virtual" if profile.launch.window and can_make_virtual_display() else "none"


def _open_display(profile: Profile, build: ProgramBuild, display: str, resources: ExitStack) -> Mapping[str, str]:
    if display == "desktop" and not has_desktop():
        raise BadInputError("there is no desktop here; pass --display virtual, or none")
    # Wine's programs share one desktop, and one without a display would stop the others from opening windows.
    if display != "virtual" and not (display == "none" and needs_wine(build) and can_make_virtual_display()):
        return {}
    width, height = (profile.launch.window and profile.launch.window.size) or DISPLAY_SIZE
    return resources.enter_context(virtual_display((width, height)))


def _command_line(profile: Profile, names: Mapping[str, Any], display: str) -> tuple[list[str], dict[str, str]]:
    usual = profile.launch
    more = (usual.headless if display == "none" else None) or LaunchOptions()
    arguments = [each.format_map(names) for each in (*usual.arguments, *more.arguments)]
    variables = {name: value.format_map(names) for name, value in (usual.environment | more.environment).items()}
    if "HOME" in variables and "DISPLAY" in os.environ:
        variables.setdefault("XAUTHORITY", x11_key_file(os.environ))
    return arguments, {**os.environ, **variables}


def _connect(
    profile: Profile,
    build: ProgramBuild,
    pid: int,
    settings: Mapping[str, Any],
    resources: ExitStack,
    interrupt: threading.Event | None,
    *,
    handles_faults: bool = True,
) -> Session:
    if build.image.pointer_bytes != profile.pointer_bytes:
        raise BadInputError(
            f"has pointers of {build.image.pointer_bytes} bytes; correct the profile's pointer_bytes",
            file=build.program,
        )
    lock_file = live_folder() / f"process-{pid}.lock"
    if not (lock := try_lock(lock_file)):
        raise EngineError(f"process {pid} is being driven already; `lastro live status` says by whom")
    resources.callback(lock.release)
    resources.callback(partial(_remove, lock_file))
    link = AgentLink(pid, profile.clock.timeout_s, interrupt or threading.Event(), handles_faults=handles_faults)
    resources.callback(link.close)
    return Session(profile, build, pid, link, _load_address(build, pid, link) - build.image.base, settings)


def _pause_at_ticks(session: Session, *, is_loading: bool) -> None:
    addresses = {kind: [*map(hex, each)] for kind, each in session.clock_addresses.items()}
    with in_file(None, ("clock",)):
        session.link.set_hook("hold", **addresses, hold=session.profile.clock.hold, is_loading=is_loading)


def _remove(lock_file: Path) -> None:
    with suppress(OSError):
        lock_file.unlink()


def _load_address(build: ProgramBuild, pid: int, link: AgentLink) -> int:
    if needs_wine(build):
        from lastro.live.process.wine import load_address

        return load_address(pid, build.program)
    return int(link.agent_request("describe")["base"], 16)


def _run_hook(session: Session, hook: HookSpec, call: HookCall) -> dict[str, int]:
    names = dict(call.names)
    session.scope.run(hook.do, names)
    session.keep({name: session.scope.evaluate(code, names) for name, code in hook.keep.items()})
    mask = 2 ** (8 * session.profile.pointer_bytes) - 1
    return {index: int(session.scope.evaluate(code, names)) & mask for index, code in hook.set_arguments.items()}


def _wait_until_ready(session: Session) -> None:
    limit_s = session.profile.launch.timeout_s
    deadline_s, session.link.timeout_s = time.monotonic() + limit_s, limit_s
    late = f"after {limit_s:g} s; check the profile's clock.hook and guards.ready, or raise launch.timeout_s"
    try:
        session.step(0)
        while not _is_ready(session):
            if time.monotonic() > deadline_s:
                raise EngineError(f"the program is not ready {late}")
            session.step(1)
    except FrozenError:
        raise session.explain(EngineError(f"the program has not reached its tick hook {late}")) from None
    except SessionEndedError as error:
        raise session.explain(error) from None
    session.link.timeout_s = session.profile.clock.timeout_s
    session.refuse_if_online()


def _is_ready(session: Session) -> bool:
    try:
        return session.guard("ready") is not False
    except MemoryAccessError:
        return False
