"""Chooses how to measure an original's coverage."""

import re
import shutil
import sys
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Protocol

from lastro.core.engine_settings import EngineEntry
from lastro.core.file_tree import is_existing_file
from lastro.core.workspace import Workspace
from lastro.coverage.model import NoCoverageError, Tally
from lastro.coverage.source_lines import LcovCommand, PythonTracer
from lastro.coverage.valgrind import Valgrind
from lastro.lab.plain_programs.runner import Launch
from lastro.lab.provenance.dependencies import is_interpreter
from lastro.lab.provenance.engine_files import (
    expand_command_words,
    files_in,
    files_mentioned_by,
    files_named_in_command,
    is_code,
    is_installed,
    read_start,
    remake_files,
)

_PYTHON = re.compile(r"(python|pypy|py)[\d.]*")
_PYTHON_SCRIPT = re.compile(rb"#![^\n]*\b(python|pypy)")
_X86_ELF = re.compile(rb"\x7fELF.{12}[\x02\x03]\0[\x03\x3e]\0", re.DOTALL)
"""An executable or a shared library, for i386 or x86-64."""


class Instrumenter(Protocol):
    """Records which code each run executes, and adds the runs up."""

    advice: str
    """What to tell the user if a run leaves no data."""

    def instrument(self, launch: Launch, scratch: Path) -> Launch:
        """How to start the program so that it leaves its data in the empty folder `scratch`."""

    def executed(self, scratch: Path, run_folder: Path) -> dict[str, set[int]]:
        """By file, the lines or addresses that one run executed."""

    def collect(self, scratch: Path, run_folder: Path) -> bool: ...

    def tally(self) -> Tally: ...

    def uncounted(self, code: Collection[str]) -> list[str]:
        """Those of the original's files of code that the tally leaves out."""


def choose_instrumenter(workspace: Workspace, entry: EngineEntry) -> Instrumenter:
    """The original must have been built. A script that only starts a program is looked through."""
    assert entry.program
    if entry.coverage:
        return LcovCommand(workspace, entry.coverage)
    executables, scripts = own_executables(workspace, entry), python_files(workspace, entry)
    starts_python = any(_PYTHON.fullmatch(Path(word).name) for word in expand_command_words(entry.program))
    if not started_executable(workspace, entry) and (starts_python or scripts):
        return PythonTracer(workspace, scripts)
    if executables and sys.platform == "linux":
        return Valgrind(workspace, executables)
    raise NoCoverageError(
        "it is not Python, and does not start with an x86 executable on Linux, or name one in the workspace; "
        "give the engine a `coverage` command that writes LCOV"
    )


def python_files(workspace: Workspace, entry: EngineEntry) -> list[str]:
    files = code_files(workspace, entry)
    return [name for name in files if name.endswith(".py") or _PYTHON_SCRIPT.match(read_start(workspace.root / name))]


def own_executables(workspace: Workspace, entry: EngineEntry) -> list[str]:
    """The program's x86 executables and libraries: paths from the workspace's root, or absolute if installed."""
    names = [*code_files(workspace, entry), *filter(None, [_installed_program(workspace, entry)])]
    return [name for name in names if _X86_ELF.match(read_start(workspace.root / name))]


def started_executable(workspace: Workspace, entry: EngineEntry) -> str | None:
    """The one of its own executables that is the first word of its command, if any."""
    assert entry.program
    started = Path(entry.program[0]).as_posix(), _installed_program(workspace, entry)
    return next((name for name in own_executables(workspace, entry) if name in started), None)


def _installed_program(workspace: Workspace, entry: EngineEntry) -> str | None:
    assert entry.program
    program = Path(entry.program[0])
    is_own = is_existing_file(workspace.root / program) and not program.is_absolute()
    installed = None if is_own or is_interpreter(program) else shutil.which(program)
    return installed if installed and not workspace.lies_in(installed, ["."]) else None


def code_files(workspace: Workspace, entry: EngineEntry, used: Collection[str] = ()) -> Sequence[str]:
    """The code that the command or its scripts name, that in `sources`, and that among the `used` files."""
    assert entry.program
    named = files_named_in_command(workspace, entry.program, outside=True)
    scripts = [name for name in named if not _X86_ELF.match(read_start(workspace.root / name))]
    mentioned = files_mentioned_by(workspace, [entry.program], scripts) - remake_files(workspace)
    names = dict.fromkeys([*named, *sorted(mentioned), *files_in(workspace, entry.sources, outside=True), *used])
    return [name for name in names if is_code(workspace.root / name) and not _is_part_of_a_tool(workspace, name)]


def _is_part_of_a_tool(workspace: Workspace, name: str) -> bool:
    """Whether it is an installed library, or an interpreter such as that of a virtual environment."""
    path = workspace.root / name
    return is_installed(name) or (is_interpreter(path) and not path.suffix.strip(".0123456789"))
