"""Runs a plain program again from other starting states, to see what one run cannot show.

One run does not tell appending from overwriting if the file was absent, a written file from one that was only touched,
or what the program would do to the files that its folder lacks.
"""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from lastro.core.errors import EngineError, LastroError
from lastro.core.workspace import Workspace
from lastro.lab.plain_programs.runner import ProgramInput, ProgramResult, ProgramRunner
from lastro.lab.program_output import IF_PRESENT, WrittenFile
from lastro.lab.provenance.engine_files import code_files_of, files_withheld_from, is_code, is_installed, read_start
from lastro.lab.trace.file import TRACE_FILE

LEFTOVERS_MAX = 10
"""The most files that are each tested with a run of their own, to see whether they are leftovers."""
PLACEHOLDERS_MAX = 1_000
QUICK_ENTRIES_MAX = 2_000
_EARLIER_CONTENT = b"earlier\n"
REMOVES_FILES = re.compile(
    rb"(?i)(?<![a-z])(rm(dir|tree|sync)?|unlink(at|sync)?|remove(all|dirs)?|delete\w*|erase|shred|clean"
    rb"|mv|move|rename(at2?|sync)?|truncate|os\.replace)(?![a-z])"
)
"""The words with which code removes or moves files."""

Files = Mapping[str, WrittenFile]


def run_program(workspace: Workspace, engine: str, given: ProgramInput) -> ProgramResult:
    """Runs the program, with any further runs that are needed to describe its files."""
    with ProgramRunner(workspace, engine) as runner:
        return run_fully(runner, given)


def run_fully(runner: ProgramRunner, given: ProgramInput) -> ProgramResult:
    """As `run_program`, with a runner that is open."""
    first = runner.run(given)
    reruns, files = _Reruns(runner, given, first), dict(first.output.files)
    files |= {name: replace(files[name], is_kept=True) for name in reruns.find_leftovers()}
    for name, treatment in reruns.find_treatments().items():
        files[name] = replace(files[name], attributes={**files[name].attributes, IF_PRESENT: treatment})
    return replace(first, output=replace(first.output, files={**reruns.find_changes_to_missing_files(), **files}))


class _Reruns:
    def __init__(self, runner: ProgramRunner, given: ProgramInput, first: ProgramResult) -> None:
        self._runner, self._given, self._first = runner, given, first
        self._workspace, self._files = runner.workspace, first.output.files

    def find_leftovers(self) -> list[str]:
        """A file that has the same bytes after the run as before may only have been touched, so it is emptied first."""
        files = self._files

        def not_made_again(names: Sequence[str]) -> list[str]:
            made = self._run_with(dict.fromkeys(names, b"")) or {}
            return [name for name in names if name not in made or made[name].content != files[name].content]

        older = [name for name, each in files.items() if not (each.is_new or name in self._given.files)]
        same = [name for name in older if files[name].has_same_content_as(self._workspace.root / name)]
        kept = not_made_again(same) if same else []
        if len(same) > 1 and len(kept) <= LEFTOVERS_MAX:
            # Emptying a file that the program needs may have stopped it before it wrote the others.
            kept = [name for name in kept if not_made_again([name])]
        return kept

    def find_treatments(self) -> dict[str, str]:
        """What the program does with each written file that began absent or empty, when it starts with that file."""
        earlier = {
            name: each.content or _EARLIER_CONTENT
            for name, each in self._files.items()
            if each.kind == "file" and (each.is_new or self._was_empty(name))
        }
        again = self._run_with(earlier) if earlier else None
        if again is None:
            return {}
        others = {each.content for name, each in again.items() if name not in self._files and each.kind == "file"}
        # A program that puts the time in a file's name may or may not meet that name again.
        known = [name for name in earlier if name in again or not others]
        return {name: _treatment(earlier[name], again.get(name), earlier[name] in others) for name in known}

    def find_changes_to_missing_files(self) -> Files:
        """What the program does to empty files in the place of the original's files, the recordings and `.git`.

        This doubles its time, so it is run only if its code names one of them, or seems to remove files.
        """
        workspace, runner, first = self._workspace, self._runner, self._first
        folders = [
            workspace.name_of(Path(each.recordings)) for each in workspace.settings.comparisons if each.recordings
        ]
        withheld = files_withheld_from(workspace, runner.engine)
        read = code_files_of(workspace, runner.entry) if first.read is None else first.read
        code = [workspace.root / name for name in read if not is_installed(name) and is_code(workspace.root / name)]
        text = b" ".join([runner.mentions, *map(read_start, code)])
        named = (os.fsencode(Path(name).name) in text for name in (*folders, *withheld[:PLACEHOLDERS_MAX]))
        if not (REMOVES_FILES.search(text) or any(named)):
            return {}
        names = [".git/HEAD", *(f"{each}/{TRACE_FILE}" for each in folders), *withheld[:PLACEHOLDERS_MAX]]
        missing = [name for name in names if not (name in self._given.files or first.contents.has(name))]
        placeholders = {name: b"" for name in missing if not name.startswith("../")}
        return {name: each for name, each in (self._run_with(placeholders) or {}).items() if name in placeholders}

    def _was_empty(self, name: str) -> bool:
        source, given = self._workspace.root / name, self._given.files
        return not given[name] if name in given else source.is_file() and not source.stat().st_size

    def _run_with(self, files: Mapping[str, bytes]) -> Files | None:
        """What the program writes if it starts with these files too. None if it then exceeds a limit.

        A large folder is slow to scan, so one with only the files that the first run used is tried first.
        """
        given, first = replace(self._given, files={**self._given.files, **files}), self._first
        with suppress(LastroError):
            if first.read is not None and len(first.contents.stamps) > QUICK_ENTRIES_MAX:
                used = first.contents.limited_to([*first.read, *self._files])
                with ProgramRunner(self._workspace, self._runner.engine, used) as runner:
                    output = runner.run(given).output
                is_alike = replace(output, files={}) == replace(first.output, files={})
                if is_alike and all(name in output.files for name, each in self._files.items() if each.content):
                    return output.files
        with suppress(EngineError):
            return self._runner.run(given).output.files
        return None


def _treatment(earlier: bytes, now: WrittenFile | None, is_backed_up: bool) -> str:
    if now is None or now.content == earlier == _EARLIER_CONTENT:
        return "left as it is"
    if len(now.content) > len(earlier) and (now.content.startswith(earlier) or now.content.endswith(earlier)):
        return "added to"
    return "backed up and replaced" if is_backed_up else "replaced"
