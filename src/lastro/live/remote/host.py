"""A remote machine, and the one command line that is ever run on it."""

import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil
from pathlib import Path, PureWindowsPath

from lastro.core.errors import BadInputError

SILENCE_S = 15.0
SILENCE_S_MIN, SILENCE_S_MAX = 1, 3600
RELAY = ("live", "relay")

_PLAIN_IN_CMD = re.compile(r"[\w.:\\-]+", re.ASCII)
# PowerShell takes the typographic single quotes for the plain one.
_QUOTE_IN_POWERSHELL = re.compile("['\u2018-\u201b]")


def _for_cmd(program: str) -> str:
    """Windows' sshd runs `cmd.exe /c "LINE"`, and cmd takes that outer pair of quotes off."""
    if '"' in program or "%" in program:
        remedy = "install Lastro under a path without them, or put its folder on PATH there"
        raise BadInputError(f'cmd.exe cannot quote the " or % in {program!r}; {remedy}', ("--host-lastro",))
    program = program.replace("/", "\\")
    return program if _PLAIN_IN_CMD.fullmatch(program) else f'"{program}"'


def _for_powershell(program: str) -> str:
    return "& '" + _QUOTE_IN_POWERSHELL.sub(r"\g<0>\g<0>", program) + "'"


def _for_sh(program: str) -> str:
    return f"~/{shlex.quote(program[2:])}" if program.startswith("~/") else shlex.quote(program)


SHELLS: dict[str, Callable[[str], str]] = {"sh": _for_sh, "cmd": _for_cmd, "powershell": _for_powershell}
"""For each, how a program's path is written as the first word of a command."""


@dataclass(frozen=True)
class RemoteHost:
    """How to reach a machine over SSH, and how to start Lastro there."""

    destination: str
    """As `ssh` takes it: a name from its settings, `user@machine` or `ssh://user@machine:port`."""
    lastro: str = "lastro"
    """The program there. This bare name means the same to every shell."""
    shell: str | None = None
    """The login's shell. By default cmd for a path with a drive, and otherwise sh."""
    ssh_config: Path | None = None
    silence_s: float = SILENCE_S
    """After this long without a byte from the other end, each end takes the link for dropped."""

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[^\s-]\S*", self.destination) or not self.destination.isprintable():
            problem = f"{self.destination!r} is not a machine; write it as for ssh, such as me@gamebox"
            raise BadInputError(problem, ("--host",))
        if not self.lastro or not self.lastro.isprintable():
            raise BadInputError(f"{self.lastro!r} is not a path; give that of `lastro` there", ("--host-lastro",))
        if self.shell not in (None, *SHELLS):
            raise BadInputError(f"{self.shell!r} is not one of {', '.join(SHELLS)}", ("--host-shell",))
        if not SILENCE_S_MIN <= self.silence_s <= SILENCE_S_MAX:
            problem = f"{self.silence_s:g} is not from {SILENCE_S_MIN} to {SILENCE_S_MAX} seconds"
            raise BadInputError(problem, ("--host-timeout",))

    def command_line(self) -> str:
        """The command that starts the relay. It contains nothing of a request, so no shell ever sees an argument."""
        shell = self.shell or ("cmd" if PureWindowsPath(self.lastro).drive else "sh")
        return " ".join([SHELLS[shell](self.lastro), *RELAY])

    def ssh_arguments(self) -> Sequence[str]:
        # There is no terminal to ask for a password on, and one at the far end would echo and alter the lines.
        options = ["BatchMode=yes", f"ConnectTimeout={ceil(self.silence_s)}", "RemoteCommand=none"]
        config = ["-F", str(self.ssh_config)] if self.ssh_config else []
        return [*config, "-T", *(f"-o{option}" for option in options), "--", self.destination, self.command_line()]
