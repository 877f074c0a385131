"""Runs a plain program in a private folder, and collects its output."""

import os
import re
import shutil
import sys
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, Self

from lastro.core.engine_settings import DATABASE_WORD, EngineEntry
from lastro.core.errors import EngineError
from lastro.core.processes.child import StartError
from lastro.core.workspace import Workspace
from lastro.lab.databases.choice import open_database
from lastro.lab.databases.interface import DatabaseCopy
from lastro.lab.plain_programs.background_processes import BackgroundMonitor
from lastro.lab.plain_programs.environment import INPUT_WORD, STARTS_WINE, PathRewriter
from lastro.lab.plain_programs.folder_contents import LISTS_FOLDERS, FolderContents, list_contents
from lastro.lab.plain_programs.lookups import Lookups, LookupWatch
from lastro.lab.plain_programs.outside_files import stamps_elsewhere
from lastro.lab.plain_programs.process import UMASK, TerminalSize, execute, execute_redirected
from lastro.lab.plain_programs.run_folder import HOME, FolderChanges, RunFolder, open_run_folder
from lastro.lab.program_output import ProgramOutput, WrittenFile
from lastro.lab.provenance.engine_files import (
    describe_withheld,
    files_in,
    files_named_by_engine,
    files_named_in_command,
    files_withheld_from,
    is_code,
    read_start,
)
from lastro.lab.run_limits import RunLimits

PRINTED_BYTES_MAX = 2**30
FREE_BYTES_MIN = 2**16
INSTRUMENTED_SLOWDOWN = 20
"""How many times its `timeout_s` an instrumented program may take."""
_READS_CHANGE_TIMES = re.compile(
    rb"getctime|st_ctime|ctimeMs|\.ctime\b(?!\()|birthtime|CreationTime| -c(newer|min|time) |stat .*%[ZW]|ls -\w*c"
)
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
    input_name: str | None = None
    """The file that `{input}` names, if the input is one of the workspace's. A program may use its name or folder."""
    is_redirected: bool = False
    """Whether stdin is a pipe, and stdout and stderr are files, which is the reverse of the usual."""
    terminal: TerminalSize | None = None
    umask: int = UMASK
    variables: Mapping[str, str] = field(default_factory=dict)
    """Added to the engine's. A value that starts with `~` is in the run's home folder."""
    unset: Collection[str] = ()
    """Variables that it does not get, unless the engine declares them."""
    sources: Sequence[str] = ()
    """The workspace's files from which the scenario takes stdin and `files`."""
    unwatched: Collection[str] | None = None
    """If given, the run's lookups of the user's files are watched, except for these names."""


@dataclass(frozen=True)
class ProgramResult:
    """The result of one run of a program: its output, and which of the workspace's files it read."""

    output: ProgramOutput
    read: Sequence[str] | None
    """The workspace's files and folders that it read, or None if the file system does not tell."""
    contents: FolderContents | None
    """None for a service that is already running."""
    read_given: Sequence[str] = ()
    """The files of its input that it read."""
    database_files: Mapping[str, bytes] = field(default_factory=dict)
    """Those of a declared database, if the run has changed it."""
    has_listed_root: bool = False
    lookups: Lookups = field(default_factory=Lookups)
    duration_s: float = 0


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
        assert entry
        self.workspace, self.engine, self.entry, self._command = workspace, engine, entry, entry.program
        self.mentions, self._contents = _mentions(workspace, entry), contents
        codes = self.mentions, code_of_counterparts(workspace, engine)
        self.orders_change_times = any(map(reads_change_times, codes))
        """Whether the copies' times of change get the real order, which takes time in each run."""
        self.limits = RunLimits(entry.timeout_s, PRINTED_BYTES_MAX)
        self._database = open_database(entry, workspace.root) if entry.database else None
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
        if self.entry.url:
            from lastro.lab.services.serving import call_service

            responses = call_service(self.entry, given.stdin, self.limits).responses
            return ProgramResult(ProgramOutput(0, responses=responses), [], None)
        words = [*self._command, *given.arguments]
        elsewhere, started_s = stamps_elsewhere(self.workspace, words), time.monotonic()
        try:
            folder, rewriter = self._folder_for(given.arguments)
            folder.is_reusable = False
            output, changes, lookups = self._run_in(folder, rewriter, given, instrument)
            folder.is_reusable = not output.left_running
        except StartError as error:
            raise StartError(error.problem, ("engines", self.engine, *error.place), self.workspace.file) from None
        except OSError as error:
            problem = f"the run's private folder cannot be written ({error.strerror}: {error.filename})"
            raise EngineError(f"{problem}; check the free space and the permissions there") from None
        now = stamps_elsewhere(self.workspace, words)
        for path in (path for path, stamp in now.items() if stamp != elsewhere.get(path)):
            raise EngineError(f"the program wrote {path}, outside its own folder; give it a relative path instead")
        has_input = bool(given.stdin or given.files)
        is_unread = has_input and output.input_unread and folder.tracks_reads and not changes.has_read_given
        output = replace(output, input_unread=is_unread).map_contents(rewriter.normalise_output)
        read = changes.read if folder.tracks_reads else None
        stored = {name: each.content for name, each in changes.written.items() if self._is_of_database(name)}
        return ProgramResult(
            output,
            read,
            folder.contents,
            changes.read_given,
            stored,
            changes.has_listed_root,
            lookups,
            time.monotonic() - started_s,
        )

    def _is_of_database(self, name: str) -> bool:
        return bool(self._database and self._database.owns(name))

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
    ) -> tuple[ProgramOutput, FolderChanges, Lookups]:
        database, files = self._database, dict(given.files)
        is_named = given.input_name and any(INPUT_WORD in word for word in (*self._command, *given.arguments))
        input_name = given.input_name if is_named else None
        if input_name and not folder.contents.has(input_name):
            files.setdefault(input_name, given.stdin)
        folder.fill(given.stdin, {**(database.files() if database else {}), **files}, given.modes, given.left)
        if self.orders_change_times:
            folder.order_change_times()
        watch = LookupWatch(folder, self.mentions, given.unwatched or (), has_own_home="HOME" not in self.entry.env)
        if given.unwatched is not None:
            watch.start()
        added = {
            name: str(folder.top / HOME) + value[1:] if value.startswith("~") else value
            for name, value in given.variables.items()
        }
        unset = {*given.unset} - self.entry.env.keys()
        kept = {name: value for name, value in self._variables.items() if name not in unset}
        launch, limits = Launch(self._command, kept | added, folder.current), self.limits
        if instrument:
            launch, limits = instrument(launch), limits._replace(timeout_s=limits.timeout_s * INSTRUMENTED_SLOWDOWN)
        launch = launch._replace(
            command=[rewriter.expand(word, input_name) for word in (*launch.command, *given.arguments)]
        )
        with database.copy(folder.plain_path) if database else nullcontext() as copy:
            if database and copy:
                database.note_seed(copy, is_own=any(map(database.owns, files)))
                launch = _with_database(launch, str(self.entry.database), copy)
            output, conceal = self._execute(launch, given, folder, limits, is_instrumented=bool(instrument))
            _check_disk(folder.top, output)
            output = replace(output, database=database.read_state(copy)) if database and copy else output
        lookups, changes = watch.finish(), folder.finish()
        if input_name:
            names = input_name, self.workspace.name_of((self.workspace.root / input_name).resolve())
            changes.has_read_given |= any(name in changes.read or name in changes.written for name in names)
        written = {name: each for name, each in changes.written.items() if not self._is_of_database(name)}
        return replace(output, files=written).map_contents(conceal), changes, lookups

    def _execute(
        self, launch: Launch, given: ProgramInput, folder: RunFolder, limits: RunLimits, *, is_instrumented: bool
    ) -> tuple[ProgramOutput, Callable[[bytes], bytes]]:
        """Also returns the function that conceals the run's secrets."""
        if not self.entry.serve:
            usual = partial(execute, umask=given.umask, terminal=given.terminal)
            run = execute_redirected if given.is_redirected else usual
            return run(launch.command, launch.variables, folder, limits), bytes
        from lastro.lab.services.serving import ServiceLaunch, run_service

        background = BackgroundMonitor(launch.variables)
        try:
            responses, concealer = run_service(self.entry, ServiceLaunch(*launch, is_instrumented), given.stdin, limits)
        except EngineError as error:
            hints = describe_withheld(files_withheld_from(self.workspace, self.engine), str(error))
            raise type(error)("\n".join([str(error), *hints])) from None
        finally:
            background.end_daemons()
        return ProgramOutput(0, responses=responses), concealer.conceal


def reads_change_times(code: bytes) -> bool:
    """Whether the code seems to ask when a file was made or its status changed. A binary does not tell."""
    return b"\0" not in code and bool(_READS_CHANGE_TIMES.search(code))


def _with_database(launch: Launch, declared: str, copy: DatabaseCopy) -> Launch:
    """The declared URL leads to the seed, so it is replaced wherever the program might find it."""

    def redirected(text: str) -> str:
        return re.sub(rf"{re.escape(declared)}(?![\w.-])", lambda _: copy.url, text).replace(
            DATABASE_WORD, copy.location
        )

    variables = {name: redirected(value) for name, value in launch.variables.items()}
    variables |= {"DATABASE_URL": copy.url, **copy.variables}
    return launch._replace(command=list(map(redirected, launch.command)), variables=variables)


def code_of_counterparts(workspace: Workspace, engine: str) -> bytes:
    """The commands and scripts of the plain programs with which this one is compared."""
    names = [workspace.remake] if engine in workspace.originals else sorted(workspace.originals)
    entries = (workspace.plain_program(name) for name in names if name in workspace.settings.engines)
    return b" ".join(_mentions(workspace, entry) for entry in entries if entry)


def _mentions(workspace: Workspace, entry: EngineEntry) -> bytes:
    """The text to search for names that the program uses: its command, its variables, and the start of its scripts."""
    scripts = [workspace.root / name for name in files_named_by_engine(workspace, entry, outside=True)]
    command = os.fsencode(" ".join([*entry.program, *entry.env.values()]))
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
        others_mention=lambda: code_of_counterparts(workspace, engine) * bool(re.search(LISTS_FOLDERS, mentions)),
    )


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
