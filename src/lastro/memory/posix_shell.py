"""Runs a POSIX shell command on any platform. On Windows, `sh` comes from Git for Windows."""

import errno
import re
import shlex
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

from lastro.core.processes.child import Child

_COMMAND_VARIABLE = "LASTRO_SHELL_COMMAND"
_SIMPLE_COMMAND = re.compile(r"""(?:[\w \t./:=,+@%-]|'[^']*'|"[^"$`\\]*")+""")
"""A program and its arguments, with no shell syntax but quotes."""


def find_sh() -> str | None:
    """The program to start for a POSIX shell, or None on a Windows that has none."""
    if sys.platform != "win32":
        return "sh"
    # The installer puts only Git's `cmd` folder on PATH. Its `bin/sh.exe` adds the folder with `grep` and the rest.
    git = shutil.which("git")
    beside_git = (folder / "bin" / "sh.exe" for folder in (Path(git).parents[:3] if git else ()))
    return next((str(path) for path in beside_git if path.is_file()), None) or shutil.which("sh")


def start_shell_command(command: str, folder: Path, environment: Mapping[str, str]) -> Child:
    """Starts the command in `folder`, or raises `OSError`. Without a shell, only a simple command can be started."""
    if sh := find_sh():
        # As an argument, the command would lose quotes and backslashes to the quoting of a Windows command line.
        variables = {**environment, _COMMAND_VARIABLE: command}
        return Child([sh, "-c", f'eval "${_COMMAND_VARIABLE}"'], cwd=folder, env=variables)
    if not _SIMPLE_COMMAND.fullmatch(command.strip()):
        raise OSError(errno.ENOENT, "it needs a POSIX shell, and none was found; install Git for Windows")
    name, *arguments = shlex.split(command)
    # Windows would search this process's PATH and folder, and not the child's.
    program = shutil.which(str(folder / name) if "/" in name else name, path=environment.get("PATH"))
    if not program:
        raise OSError(errno.ENOENT, f"the program {name!r} was not found; install it, or install Git for Windows")
    return Child([program, *arguments], cwd=folder, env=environment)
