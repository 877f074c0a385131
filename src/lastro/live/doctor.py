"""`lastro live doctor`: checks whether this machine can drive a program, and gives a remedy for each problem."""

import os
import re
import sys
import threading
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from lastro.core.errors import BadInputError, LastroError
from lastro.lab.run.result import Verdict
from lastro.live.process.agent_link import import_frida
from lastro.live.process.windows_desktop import LOG_IN, is_elevated
from lastro.live.profile.builds import find_program, identify
from lastro.live.profile.model import Profile
from lastro.live.screenshots.displays import can_make_virtual_display, has_desktop
from lastro.live.session.launch_and_attach import launch
from lastro.live.session.session import Session

PTRACE_SCOPE = Path("/proc/sys/kernel/yama/ptrace_scope")
OWN_STATUS = Path("/proc/self/status")
DRAWING_TICKS = 5
"""A program that is paused at its first tick may not have drawn yet."""

_CAP_SYS_PTRACE = 19
_ALLOW_TRACING = "run `sudo sysctl kernel.yama.ptrace_scope=0`"
_READ_THE_ERROR = "check that the program starts by itself on this machine, and then the profile's launch and clock"


@dataclass(frozen=True)
class DoctorCheck:
    """The result of one check."""

    name: str
    verdict: Verdict
    saw: str
    remedy: str | None = None
    """One that passes has a remedy too, if some use is still not possible."""


def doctor(
    profile: Profile | None,
    program: str | None = None,
    settings: Mapping[str, Any] | None = None,
    display: str = "auto",
    *,
    interrupt: threading.Event | None = None,
) -> dict[str, Any]:
    """Without a profile, only the machine is checked. With one, the program is launched, and ended again."""
    if program and not profile:
        raise BadInputError("--program needs a profile to check it against; name one, as in `live doctor PROFILE`")
    needs_window = display != "none" and (profile is None or profile.launch.window is not None)
    frida = _check_frida()
    checks = [frida, _check_desktop(needs_window=needs_window), _check_privileges()]
    if profile:
        checks.append(build := _check_build(profile, program))
        if obstacle := next((each for each in (frida, build) if each.verdict != Verdict.PASS), None):
            checks.append(_skipped("launch", obstacle.name))
        else:
            checks += _check_running(profile, program, settings, display, interrupt, needs_window=needs_window)
        if needs_window and checks[-1].name == "launch":
            checks.append(_skipped("screenshot", obstacle.name if obstacle else "launch"))
    return _report(checks)


def diagnose_without_desktop(reason: str) -> dict[str, Any]:
    """The checks that an SSH login on Windows can make when the doctor could not be started in the desktop."""
    desktop = _failed("desktop", reason, LOG_IN)
    return _report([_check_frida(), desktop, _check_privileges(), _skipped("launch", desktop.name)])


def _report(checks: list[DoctorCheck]) -> dict[str, Any]:
    return {"verdict": Verdict.worst(check.verdict for check in checks), "checks": list(map(asdict, checks))}


def _check_frida() -> DoctorCheck:
    try:
        return DoctorCheck("frida", Verdict.PASS, f"Frida {import_frida().__version__}")
    except BadInputError as error:
        return _failed("frida", str(error), "install it")


def _check_desktop(*, needs_window: bool) -> DoctorCheck:
    if has_desktop():
        return DoctorCheck("desktop", Verdict.PASS, "a program can open its window on this desktop")
    if can_make_virtual_display():
        return DoctorCheck("desktop", Verdict.PASS, "there is none, so a program gets a virtual display (Xvfb)")
    remedy = {"win32": LOG_IN, "darwin": "run Lastro in a terminal at that machine's screen"}.get(
        sys.platform, "install Xvfb (on Debian: apt-get install xvfb), or set DISPLAY to a desktop's"
    )
    if needs_window:
        return DoctorCheck("desktop", Verdict.FAIL, "there is nowhere for a program to open its window", remedy)
    return DoctorCheck("desktop", Verdict.PASS, "there is none, and the program needs none")


def _check_privileges() -> DoctorCheck:
    if sys.platform == "win32":
        if is_elevated():
            return DoctorCheck("privileges", Verdict.PASS, "Lastro has an administrator's privileges")
        remedy = "for a program that runs as administrator, run Lastro as one too"
        return DoctorCheck("privileges", Verdict.PASS, "Lastro has an ordinary user's privileges", remedy)
    if sys.platform == "darwin":
        if os.geteuid() == 0:
            return DoctorCheck("privileges", Verdict.PASS, "Lastro runs as root")
        saw = "macOS may ask at its screen before a program is hooked"
        return DoctorCheck("privileges", Verdict.INCONCLUSIVE, saw, "allow it there, or run Lastro with sudo")
    return _check_tracing()


def _check_tracing() -> DoctorCheck:
    """The scopes are those of the kernel's Documentation/admin-guide/LSM/Yama.rst."""
    scope = int(PTRACE_SCOPE.read_text()) if PTRACE_SCOPE.exists() else 0
    capabilities = re.search(r"^CapEff:\s*(\w+)", OWN_STATUS.read_text(errors="replace"), re.MULTILINE)
    is_privileged = bool(capabilities and int(capabilities[1], 16) >> _CAP_SYS_PTRACE & 1)
    if scope >= 3:
        remedy = "set kernel.yama.ptrace_scope = 0 in /etc/sysctl.d, and restart the machine"
        return DoctorCheck("privileges", Verdict.FAIL, "ptrace_scope is 3, so no process can be hooked", remedy)
    if scope == 0 or is_privileged:
        return DoctorCheck("privileges", Verdict.PASS, "your own processes can be hooked")
    if scope == 1:
        saw = "ptrace_scope is 1, so only a program that Lastro starts can be hooked"
        return DoctorCheck("privileges", Verdict.PASS, saw, f"for `attach`, or a program under Wine, {_ALLOW_TRACING}")
    return DoctorCheck("privileges", Verdict.FAIL, "ptrace_scope is 2, so only root can hook a process", _ALLOW_TRACING)


def _check_build(profile: Profile, program: str | None) -> DoctorCheck:
    try:
        build = identify(profile, find_program(profile, program))
    except BadInputError as error:
        return _failed("build", str(error), "pass the program's own executable with --program")
    return DoctorCheck("build", Verdict.PASS, f"{build.program} is the build {build.name!r}, sha256 {build.sha256}")


def _check_running(
    profile: Profile,
    program: str | None,
    settings: Mapping[str, Any] | None,
    display: str,
    interrupt: threading.Event | None,
    *,
    needs_window: bool,
) -> Iterator[DoctorCheck]:
    name = "launch"
    try:
        with launch(profile, program, settings, display, interrupt=interrupt) as session:
            session.step(DRAWING_TICKS)
            tuning = f"the tuning {session.tuning!r}" if session.tuning else "none of the profile's tunings"
            yield DoctorCheck(
                name, Verdict.PASS, f"it was started, stepped and paused at tick {session.ticks}, with {tuning}"
            )
            name = "screenshot"
            if needs_window:
                yield _check_screenshot(session)
    except LastroError as error:
        yield _failed(name, str(error), _READ_THE_ERROR)


def _check_screenshot(session: Session) -> DoctorCheck:
    shot = session.screenshot()
    if shot.problem or not shot.size:
        return _failed("screenshot", shot.problem or "there is no picture", "give the program a display")
    return DoctorCheck("screenshot", Verdict.PASS, f"a verified picture of {shot.size[0]}x{shot.size[1]} pixels")


def _failed(name: str, message: str, remedy: str) -> DoctorCheck:
    """Lastro's messages end their first line with "; " and a remedy. `remedy` is for one that does not."""
    line, newline, output = message.partition("\n")
    saw, _, own_remedy = line.partition("; ")
    # The usual remedy is to run this very command.
    if "live doctor" in own_remedy:
        own_remedy = f"follow any remedy for privileges; if there is none, {remedy}"
    return DoctorCheck(name, Verdict.FAIL, saw + newline + output, own_remedy or remedy)


def _skipped(name: str, obstacle: str) -> DoctorCheck:
    return DoctorCheck(name, Verdict.INCONCLUSIVE, "not tried", f"fix the check {obstacle!r} first")
