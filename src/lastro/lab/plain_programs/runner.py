"""Runs a plain program in a private folder, and collects its output."""

import os
import shutil
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, Self

from lastro.core.errors import EngineError
from lastro.core.processes.child import StartError
from lastro.core.workspace import EngineEntry, Workspace
from lastro.lab.plain_programs.environment import STARTS_WINE, PathRewriter
from lastro.lab.plain_programs.folder_contents import FolderContents, list_contents
from lastro.lab.plain_programs.process import RunLimits, execute, execute_redirected
from lastro.lab.plain_programs.run_folder import FolderChanges, RunFolder, open_run_folder
from lastro.lab.program_output import ProgramOutput, WrittenFile
from lastro.lab.provenance.engine_files import (
    expand_command_words,
    files_in,
    files_named_by_engine,
    files_named_in_command,
    files_withheld_from,
    is_code,
    read_start,
)

PRINTED_BYTES_MAX = 256 * 2**20
FREE_BYTES_MIN = 2**16
INSTRUMENTED_SLOWDOWN = 20
"""How many times its `timeout_s` an instrumented program may take."""
_WRITE_FAILED = (b"No space left on device", b"Disk quota exceeded")


@dataclass(frozen=True)
class ProgramInput:
    """The input that a scenario gives a program."""

    stdin: bytes = b""
    arguments: Sequence[str] = ()
    files: Mapping[str, bytes] = field(default_factory=dict)
    """By name in the run's folder."""
    modes: Mapping[str, int] = field(default_factory=dict)
    """The mode of each file's source, where it has one."""
    left: Mapping[str, WrittenFile] = field(default_factory=dict)
    """What an earlier run has written."""
    is_redirected: bool = False
    """Whether stdin is a pipe, and stdout and stderr are files, which is the reverse of the usual."""


@dataclass(frozen=True)
class ProgramResult:
    """The result of one run of a program: its output, and which of the workspace's files it read."""

    output: ProgramOutput
    read: Sequence[str] | None
    """The workspace's files and folders that it read, or None if the file system does not tell."""
    contents: FolderContents


class Launch(NamedTuple):
    """How a program is about to be started. The scenario's arguments follow the command."""

    command: Sequence[str]
    variables: Mapping[str, str]
    folder: Path
    """The workspace's private copy."""


Instrument = Callable[[Launch], Launch]
"""Changes how a program is started, so that its coverage is measured."""


class ProgramRunner:
    """Runs one plain program, and a context manager that removes its folder.

    The folder is restored between runs, and does not follow edits of the workspace. `contents` replaces its files.
    """

    def __init__(self, workspace: Workspace, engine: str, contents: FolderContents | None = None) -> None:
        entry = workspace.plain_program(engine)
        assert entry and entry.run
        self.workspace, self.engine, self.entry, self._command = workspace, engine, entry, entry.run
        self.mentions, self._contents = _mentions(workspace, entry), contents
        self.limits = RunLimits(entry.timeout_s, PRINTED_BYTES_MAX)
        self._stack, self._variables = ExitStack(), dict[str, str]()
        self._open: tuple[list[str], RunFolder, PathRewriter] | None = None
        """The files that the last run's arguments named, which decide what its folder contains, and that folder."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._open = None
        self._stack.close()

    def run(self, given: ProgramInput, instrument: Instrument | None = None) -> ProgramResult:
        words = [*self._command, *given.arguments]
        elsewhere = _stamps_elsewhere(self.workspace, words)
        try:
            folder, rewriter = self._folder_for(given.arguments)
            folder.is_reusable = False
            output, changes = self._run_in(folder, rewriter, given, instrument)
            folder.is_reusable = not output.left_running
        except StartError as error:
            raise StartError(error.problem, ("engines", self.engine, "run"), self.workspace.file) from None
        except OSError as error:
            problem = f"the run's private folder cannot be written ({error.strerror}: {error.filename})"
            raise EngineError(f"{problem}; check the free space and the permissions there") from None
        now = _stamps_elsewhere(self.workspace, words)
        for path in (path for path, stamp in now.items() if stamp != elsewhere[path]):
            raise EngineError(f"the program wrote {path}, outside its own folder; give it a relative path instead")
        has_input = bool(given.stdin or given.files)
        output = replace(
            output,
            stdout=rewriter.normalise_output(output.stdout),
            stderr=rewriter.normalise_output(output.stderr),
            files={
                name: replace(each, content=rewriter.normalise_output(each.content))
                for name, each in changes.written.items()
            },
            input_unread=has_input and output.input_unread and folder.tracks_reads and not changes.has_read_given,
        )
        return ProgramResult(output, changes.read if folder.tracks_reads else None, folder.contents)

    def _folder_for(self, arguments: Sequence[str]) -> tuple[RunFolder, PathRewriter]:
        named = files_named_in_command(self.workspace, ["", *arguments], outside=True) if arguments else []
        if not (self._open and self._open[0] == named and self._open[1].is_reusable):
            self.close()
            contents = self._contents or _contents(self.workspace, self.engine, self.entry, named, self.mentions)
            folder = self._stack.enter_context(open_run_folder(contents, self.engine))
            rewriter = PathRewriter(folder)
            self._variables = rewriter.environment(self.entry.env, uses_wine=bool(STARTS_WINE.search(self.mentions)))
            self._open = named, folder, rewriter
        return self._open[1:]

    def _run_in(
        self, folder: RunFolder, rewriter: PathRewriter, given: ProgramInput, instrument: Instrument | None
    ) -> tuple[ProgramOutput, FolderChanges]:
        folder.fill(given.stdin, given.files, given.modes, given.left)
        launch, limits = Launch(self._command, self._variables, folder.current), self.limits
        if instrument:
            launch, limits = instrument(launch), limits._replace(timeout_s=limits.timeout_s * INSTRUMENTED_SLOWDOWN)
        expanded = [rewriter.expand(word) for word in (*launch.command, *given.arguments)]
        output = (execute_redirected if given.is_redirected else execute)(expanded, launch.variables, folder, limits)
        _check_disk(folder.top, output)
        return output, folder.finish()


def _mentions(workspace: Workspace, entry: EngineEntry) -> bytes:
    """The text to search for names that the program uses: its command, its variables, and the start of its scripts."""
    scripts = [workspace.root / name for name in files_named_by_engine(workspace, entry, outside=True)]
    command = os.fsencode(" ".join([*(entry.run or ()), *entry.env.values()]))
    return b" ".join([command, *(read_start(path) for path in scripts if is_code(path))])


def _contents(
    workspace: Workspace, engine: str, entry: EngineEntry, named: Sequence[str], mentions: bytes
) -> FolderContents:
    """`named` are the files that a scenario's arguments name. Those are part of both commands."""
    shared = {name for name in named if not is_code(workspace.root / name)}
    own = files_named_by_engine(workspace, entry, outside=True)
    listed = files_in(
        workspace, [place for place in (*entry.sources, *entry.uses) if place.startswith("..")], outside=True
    )
    return list_contents(
        workspace,
        withheld=[name for name in files_withheld_from(workspace, engine) if name not in shared],
        excluded=entry.exclude,
        used=entry.uses,
        outside=[name for name in (*own, *named, *listed) if name.startswith("../")],
        mentions=mentions,
    )


def _stamps_elsewhere(workspace: Workspace, words: Sequence[str]) -> dict[Path, tuple[int, int] | None]:
    """The stamps of the files that the command names by an absolute path outside the workspace.

    These are not copied.
    """
    stamps: dict[Path, tuple[int, int] | None] = {}
    for path in (Path(word) for word in expand_command_words(words)):
        if path.is_absolute() and not workspace.lies_in(path, ["."]) and path.parts[1:2] not in (("dev",), ("proc",)):
            stamps[path] = None
            with suppress(OSError):
                stamps[path] = (path.stat().st_size, path.stat().st_mtime_ns) if path.is_file() else None
    return stamps


def _check_disk(top: Path, output: ProgramOutput) -> None:
    """Many programs go on after a write has failed, and end as if all were well."""
    if shutil.disk_usage(top).free < FREE_BYTES_MIN or any(message in output.stderr for message in _WRITE_FAILED):
        raise EngineError(
            f"the disk of {top.parents[1]} is full, so the program's files may be cut short; free some space"
        )
    if sys.platform == "win32":
        return
    import resource

    limit = resource.getrlimit(resource.RLIMIT_FSIZE)[0]
    if limit != resource.RLIM_INFINITY and any(each.lstat().st_size >= limit for each in top.rglob("*")):
        raise EngineError(
            "a file of the program's reached the limit on file size, and may be cut short; raise ulimit -f"
        )
