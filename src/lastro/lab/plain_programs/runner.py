"""Runs a plain program once, in a private folder, and collects its output."""

import os
import shutil
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, NamedTuple

from lastro.core.errors import EngineError
from lastro.core.processes.child import OUTPUT_DRAIN_S, READ_BYTES, Child, StartError, start_child
from lastro.core.workspace import EngineEntry, Workspace
from lastro.lab.plain_programs.background_processes import POLL_S, BackgroundMonitor
from lastro.lab.plain_programs.environment import STARTS_WINE, PathRewriter
from lastro.lab.plain_programs.folder_contents import FolderContents, list_contents
from lastro.lab.plain_programs.run_folder import INPUT, RunFolder, open_run_folder
from lastro.lab.program_output import ProgramOutput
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
PIPE_S = 2
FREE_BYTES_MIN = 2**16
LEFTOVERS_MAX = 10
"""The most files that are each tested with a run of their own, to see whether they are leftovers."""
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


def run_instrumented(
    workspace: Workspace, engine: str, given: ProgramInput, instrument: Callable[[Launch], Launch]
) -> ProgramOutput:
    """Runs the program once, with the command and variables that `instrument` returns."""
    return _run_once(workspace, engine, given, instrument).output


def run_program(workspace: Workspace, engine: str, given: ProgramInput) -> ProgramResult:
    """Runs the program, and marks the written files that are only leftovers of an earlier run.

    A file that has the same bytes after the run as before may only have been touched. To find out, the program is run
    again with that file emptied.
    """
    finished = _run_once(workspace, engine, given)
    files = dict(finished.output.files)

    def not_made_again(names: Sequence[str]) -> list[str]:
        emptied = replace(given, files={**given.files, **dict.fromkeys(names, b"")})
        with suppress(EngineError):
            made = _run_once(workspace, engine, emptied).output.files
            return [name for name in names if name not in made or made[name].content != files[name].content]
        return list(names)

    older = [name for name, each in files.items() if not (each.is_new or name in given.files)]
    same = [name for name in older if files[name].has_same_content_as(workspace.root / name)]
    kept = not_made_again(same) if same else []
    if len(same) > 1 and len(kept) <= LEFTOVERS_MAX:
        # Emptying a file that the program needs may have stopped it before it wrote the others.
        kept = [name for name in kept if not_made_again([name])]
    files |= {name: replace(files[name], is_kept=True) for name in kept}
    return replace(finished, output=replace(finished.output, files=files))


def _run_once(
    workspace: Workspace, engine: str, given: ProgramInput, instrument: Callable[[Launch], Launch] | None = None
) -> ProgramResult:
    entry = workspace.plain_program(engine)
    assert entry and entry.run
    words = [*entry.run, *given.arguments]
    mentions = _mentions(workspace, entry)
    contents = _contents(workspace, engine, entry, given.arguments, mentions)
    elsewhere = _stamps_elsewhere(workspace, words)
    try:
        with open_run_folder(contents, engine) as folder:
            folder.fill({INPUT: given.stdin, **{contents.key(name): content for name, content in given.files.items()}})
            rewriter = PathRewriter(folder)
            variables = rewriter.environment(entry.env, uses_wine=bool(STARTS_WINE.search(mentions)))
            launch, timeout_s = Launch(entry.run, variables, folder.current), entry.timeout_s
            if instrument:
                launch, timeout_s = instrument(launch), timeout_s * INSTRUMENTED_SLOWDOWN
            expanded = [rewriter.expand(word) for word in (*launch.command, *given.arguments)]
            output = _execute(expanded, launch.variables, folder, timeout_s)
            folder.is_reusable = not output.left_running
            _check_disk(folder.top, output)
            changes = folder.finish()
    except StartError as error:
        raise StartError(error.problem, ("engines", engine, "run"), workspace.file) from None
    except OSError as error:
        problem = f"the run's private folder cannot be written ({error.strerror}: {error.filename})"
        raise EngineError(f"{problem}; check the free space and the permissions there") from None
    for path in (path for path, stamp in _stamps_elsewhere(workspace, words).items() if stamp != elsewhere[path]):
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
    return ProgramResult(output, changes.read if folder.tracks_reads else None, contents)


def _mentions(workspace: Workspace, entry: EngineEntry) -> bytes:
    """The text to search for names that the program uses: its command, its variables, and the start of its scripts."""
    scripts = [workspace.root / name for name in files_named_by_engine(workspace, entry, outside=True)]
    command = os.fsencode(" ".join([*(entry.run or ()), *entry.env.values()]))
    return b" ".join([command, *(read_start(path) for path in scripts if is_code(path))])


def _contents(
    workspace: Workspace, engine: str, entry: EngineEntry, arguments: Sequence[str], mentions: bytes
) -> FolderContents:
    # A scenario's arguments are part of both commands.
    named = files_named_in_command(workspace, ["", *arguments], outside=True)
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


class _PipeReader:
    """Reads a pipe to its end. Unlike a file, a pipe cannot be cut short by a full disk."""

    def __init__(self, stack: ExitStack) -> None:
        reading, writing = os.pipe()
        self.sink = stack.enter_context(os.fdopen(writing, "wb"))
        self.content = bytearray()
        self.thread = threading.Thread(target=self._read, args=(os.fdopen(reading, "rb", 0),), daemon=True)
        self.thread.start()

    @property
    def is_full(self) -> bool:
        return len(self.content) > PRINTED_BYTES_MAX

    def _read(self, pipe: IO[bytes]) -> None:
        with pipe:
            while not self.is_full and (chunk := pipe.read(READ_BYTES)):
                self.content += chunk


def _execute(words: Sequence[str], variables: Mapping[str, str], folder: RunFolder, timeout_s: float) -> ProgramOutput:
    with ExitStack() as stack:
        source = stack.enter_context((folder.top / INPUT).open("rb", 0))
        stdout, stderr = readers = _PipeReader(stack), _PipeReader(stack)
        streams = {"source": source, "sink": stdout.sink, "error_sink": stderr.sink}
        background = BackgroundMonitor(variables)
        with start_child(words, "run", cwd=folder.current, env=variables, umask=0o022, **streams) as child:
            for each in readers:
                each.sink.close()
            status = _wait(child, timeout_s, readers)
            left_running = background.wait(child)
        for each in readers:
            # A process that stays holds the pipe open, so its end would never come.
            each.thread.join(OUTPUT_DRAIN_S if left_running or background.has_wine_server else PIPE_S)
            left_running |= each.thread.is_alive() and not background.has_wine_server
            if each.is_full:
                raise _output_limit_error()
        return ProgramOutput(status, bytes(stdout.content), bytes(stderr.content), {}, left_running, not source.tell())


def _wait(child: Child, timeout_s: float, readers: Sequence[_PipeReader]) -> int:
    deadline_s = time.monotonic() + timeout_s
    while (status := child.wait(POLL_S)) is None and not any(each.is_full for each in readers):
        if time.monotonic() > deadline_s:
            raise EngineError(f"the program had not ended after {timeout_s:g} s; raise its timeout_s")
    if status is None or any(each.is_full for each in readers):
        raise _output_limit_error()
    return status


def _output_limit_error() -> EngineError:
    return EngineError(f"the program printed more than {PRINTED_BYTES_MAX // 2**20} MiB; give it a smaller input")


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
