"""Runs a plain program under conditions that its users have and its private folder lacks, such as a terminal.

A condition is tried only if the code of the program or of its counterpart suggests that it matters. Otherwise the
program is taken to do what it did in its first run, so that most programs need no further run.
"""

import os
import posixpath
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from lastro.lab.plain_programs.process import EARLIER_CONTENT
from lastro.lab.plain_programs.run_folder import XDG_FOLDERS
from lastro.lab.plain_programs.runner import ProgramInput, ProgramResult, ProgramRunner, code_of_counterparts
from lastro.lab.program_output import (
    HIDDEN_FILES,
    OTHER_TIME_ZONE,
    OTHER_XDG_FOLDERS,
    TERMINAL,
    USED_DATABASE,
    ProgramOutput,
    WrittenFile,
)
from lastro.lab.provenance.engine_files import is_code

STAND_INS_MAX = 20
TIME_ZONE = "America/St_Johns"
"""It is no whole number of hours from UTC, and has summer time."""
_ZONE_FILES = Path("/usr/share/zoneinfo")
_ASKS_FOR_TERMINAL = re.compile(rb"(?i)isatty|istty|is_?terminal|/dev/tty\b|(\[|test|if|unless) +-t +([12]\b|STD)")
_USES_TIME_ZONE = re.compile(
    rb"localtime|gmtime|mktime|timegm|fromtimestamp|astimezone|\.timestamp\(|\bdate +(-|['\"]?\+)"
    rb"|new Date\(|time\.Unix|ZoneId"
)
_USES_HOME = re.compile(rb"HOME\b|~/|(?i:home_?(dir)?\()")
_NAME_IN_HOME = re.compile(
    rb"(?:~|\$HOME|\$\{HOME\})\"?/(\w[\w./-]{0,80})|(?<![\w)\]*])[\"'}]?(?:(?<=[\"'])|/)(\.[a-z][\w./-]{2,80})"
    rb"|(?:HOME|%s)/(\.[a-z][\w./-]{2,80})"
)
_JOINED_PARTS = re.compile(rb"[\"'] */ *[\"']|(?<=[\"']\.config)[\"'], *[\"']")
_LISTS_FOLDERS = re.compile(rb"(?i)\bfind |walk|glob|(list|scan|read_?|iter)dir|\brm |rmtree|grep -\w*r")
_HIDDEN_FOLDERS = (".git", ".hg", ".svn", ".venv", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache")
_HIDDEN_FILE = ".DS_Store"


class Conditions:
    """The runs under other conditions for one input. `run` gives None if the program exceeds a limit."""

    def __init__(
        self,
        runner: ProgramRunner,
        given: ProgramInput,
        first: ProgramResult,
        code: bytes,
        run: Callable[[ProgramInput], ProgramResult | None],
    ) -> None:
        self._runner, self._given, self._first, self._run = runner, given, first, run
        self._code = b" ".join([code, code_of_counterparts(runner.workspace, runner.engine)])

    def find_outputs(self) -> dict[str, ProgramOutput | None]:
        """By condition, the output if it is not that of the first run, or None if it is not known."""
        first = self._first.output.without_details()
        found: dict[str, ProgramOutput | None] = {}
        for condition, given in self._inputs():
            result = self._run(given)
            output = result.output.without_details() if result else None
            if result and output and condition == USED_DATABASE:
                output = replace(output, files={}, database=result.output.database)
            if output != first:
                found[condition] = output
        return found

    def find_reads_in_home(self) -> dict[str, bool]:
        """For each file in the home folder that the code seems to name, whether the program reads it if it is there."""
        names = self._names_in_home() if _USES_HOME.search(self._code) and "HOME" not in self._runner.entry.env else []
        given = replace(self._given, files={**self._given.files, **dict.fromkeys(names, b"\n")})
        if not (names and self._first.read is not None and (result := self._run(given))):
            return {}
        # A program that refuses the first file has not come to the others.
        is_complete = result.output.status == self._first.output.status
        return {name: name in result.read_given for name in names if is_complete or name in result.read_given}

    def _inputs(self) -> Iterator[tuple[str, ProgramInput]]:
        given, code, declared = self._given, self._code, self._runner.entry.env
        if sys.platform != "win32" and _ASKS_FOR_TERMINAL.search(code):
            yield TERMINAL, replace(given, is_on_terminal=True)
        if "TZ" not in declared and _USES_TIME_ZONE.search(code) and (_ZONE_FILES / TIME_ZONE).is_file():
            yield OTHER_TIME_ZONE, replace(given, variables={"TZ": TIME_ZONE})
        folders = {name: f"~/{name.lower()}" for name in XDG_FOLDERS if name.encode() in code and name not in declared}
        if folders and "HOME" not in declared:
            made = dict.fromkeys(folders.values(), WrittenFile("folder"))
            yield OTHER_XDG_FOLDERS, replace(given, variables=folders, left=made)
        if stand_ins := self._hidden_files():
            yield HIDDEN_FILES, replace(given, files={**given.files, **dict.fromkeys(stand_ins, EARLIER_CONTENT)})
        if database := self._first.database_files:
            yield USED_DATABASE, replace(given, files={**given.files, **database})

    def _hidden_files(self) -> list[str]:
        """Files for the folders that a copy lacks and the code names. They are named like those that the run used."""
        code, first, root = self._code, self._first, self._runner.workspace.root
        folders = [each for each in _HIDDEN_FOLDERS if re.search(re.escape(each).encode() + rb"\b", code)]
        if not ((folders or _HIDDEN_FILE.encode() in code) and _LISTS_FOLDERS.search(code) and first.contents):
            return []
        words = {os.fsdecode(each) for each in re.findall(rb"[\w./-]{1,200}", first.output.stdout)}
        used = [name for name in sorted({*words, *(first.read or ())}) if first.contents.has(name)]
        data = [name for name in used if (root / name).is_file() and not is_code(root / name)]
        names = sorted({"earlier", *map(posixpath.basename, data[:STAND_INS_MAX])})
        paths = [os.fsdecode(each) for each in re.findall(rb"(?<![\w/$}])(?:\w[\w-]*/)+__pycache__", code)]
        files = [f"{folder}/{name}" for folder in (*folders, *paths[:STAND_INS_MAX]) for name in names]
        return files + [_HIDDEN_FILE] * (_HIDDEN_FILE.encode() in code)

    def _names_in_home(self) -> list[str]:
        found = _NAME_IN_HOME.findall(_JOINED_PARTS.sub(b"/", self._code))
        names = {f"~/{posixpath.normpath(b''.join(each).decode())}" for each in found}
        written, folders = self._first.output.files, [f"~/{each.partition('/')[2]}/" for each in XDG_FOLDERS.values()]
        others = [*names, *written, *self._given.files, *folders]
        files = (name for name in names if not any(each.startswith(f"{name}/") for each in others))
        taken = {*written, *self._given.files}
        return sorted(name for name in files if name not in taken and ".." not in name)[:STAND_INS_MAX]
