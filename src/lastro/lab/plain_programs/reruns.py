"""Runs a plain program again from other starting states, to see what one run cannot show.

One run does not tell what the next would do with its files, a written file from one that was only touched,
or what the program would do to the files that its folder lacks.
"""

import os
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from lastro.core.names import counted
from lastro.core.workspace import Workspace
from lastro.lab.plain_programs.conditions import Conditions
from lastro.lab.plain_programs.environment import INPUT_WORD
from lastro.lab.plain_programs.file_attributes import is_harmed_by_replacing
from lastro.lab.plain_programs.first_run import FirstRun
from lastro.lab.plain_programs.inconclusive_runs import InconclusiveChecks
from lastro.lab.plain_programs.missing_files import run_watching_lookups
from lastro.lab.plain_programs.outside_files import changed_since
from lastro.lab.plain_programs.process import EARLIER_CONTENT
from lastro.lab.plain_programs.repeats import USES_HASH_ORDER, find_variant
from lastro.lab.plain_programs.run_folder import HOME, SHOWN_TOP
from lastro.lab.plain_programs.runner import ProgramInput, ProgramResult, ProgramRunner, reads_change_times
from lastro.lab.program_output import (
    FOLDER_PERMISSIONS,
    IF_ABSENT,
    IF_BESIDE,
    IF_GROWN,
    IF_LINKED,
    IF_PRESENT,
    IF_SAME,
    IF_SAME_SIZE,
    RUNS_MAX,
    WITH_UMASK,
    ProgramOutput,
    WrittenFile,
)
from lastro.lab.provenance.engine_files import files_named_in_command, files_withheld_from, read_start
from lastro.lab.trace.file import TRACE_FILE

LEFTOVERS_MAX = 10
"""The most files that are each tested with a run of their own, to see whether they are leftovers."""
PLACEHOLDERS_MAX = 1_000
QUICK_S = 5
SMALL_BYTES = 2**20
"""A program that writes more than this gets fewer runs."""
RERUN_BYTES_MAX = 256 * 2**20
"""One that writes more than this is run once, as two copies would take too much memory."""
MANY_RUNS = 2_000
SOURCES_MAX = 100
"""Of the files that a run read, the most that are searched for the source of a copy."""
UNUSUAL_RUN_S = 3 * QUICK_S
"""The timeout of a quick program's runs in unusual states, in which it may wait for ever."""
_TIME_IN_NAME = re.compile(r"(?:\d\D?){6}")
_USES_STREAMS_AS_FILES = re.compile(
    rb"/dev/(std(in|out|err)|fd/[012])|/proc/self/fd|\b([fl]?seek|rewind|fstat|f?truncate|f?tell|mmap)\w*\s*[(\0]"
    rb"|\bread(Sync)?\s*\(\s*(0\b|STDIN|sys\.stdin)"
)
_GLOB = re.compile(rb"[\w.-]*\*[\w.*-]*")
REMOVES_FILES = re.compile(
    rb"(?i)(?<![a-z])(rm(dir|tree|sync)?|unlink(at|sync)?|remove(all|dirs)?|delete\w*|erase|shred|clean"
    rb"|mv|move|rename(at2?|sync)?|truncate|os\.replace)(?![a-z])"
)
"""The words with which code removes or moves files."""

Files = Mapping[str, WrittenFile]


def run_program(workspace: Workspace, engine: str, given: ProgramInput) -> ProgramResult:
    """Runs the program, with any further runs that are needed to describe its files."""
    with ProgramRunner(workspace, engine) as runner:
        return _run_with_reruns(runner, given)


def _run_with_reruns(runner: ProgramRunner, given: ProgramInput) -> ProgramResult:
    started_ns, first = time.time_ns(), run_watching_lookups(runner, given)
    size = sum(len(each.content) for each in first.output.files.values())
    if runner.entry.is_service or size > RERUN_BYTES_MAX:
        return first
    # More than two runs are not worth the wait for a slow program.
    is_quick = first.duration_s < QUICK_S
    missing, first = first.output.doubts or {}, replace(first, output=replace(first.output, doubts=None))
    first_run = FirstRun(runner, given, first)
    if not runner.orders_change_times and reads_change_times(first_run.code):
        # Only the run has shown which modules the program loads.
        runner.orders_change_times = True
        return _run_with_reruns(runner, given)
    reruns, files = _Reruns(first_run), dict(first.output.files)
    outside = changed_since(runner.workspace, first_run.code, started_ns)
    files |= {name: replace(files[name], is_kept=True) for name in reruns.find_leftovers()}
    files = {**reruns.find_changes_to_missing_files(), **files}
    is_small = size <= SMALL_BYTES
    for name, fate in reruns.find_fate_without_leftovers().items() if is_quick else ():
        files[name] = replace(files[name], attributes={**files[name].attributes, IF_ABSENT: fate})
    output = reruns.add_later_runs(first.output, first.output.files, 1, RUNS_MAX if is_quick and is_small else 2)
    second = output.again or replace(output, files={})
    if is_quick and output.has_run_again and second.status == output.status:
        steady = [
            name
            for name, file in first.output.files.items()
            if name not in second.files or second.files[name].content == 2 * file.content
        ]
        for name, attributes in reruns.find_fates(steady, is_thorough=is_small).items():
            files[name] = replace(files[name], attributes={**files[name].attributes, **attributes})
    output = replace(output, depends_on_redirection=reruns.depends_on_redirection())
    if is_quick and is_small:
        runner.limits = runner.limits._replace(timeout_s=min(runner.limits.timeout_s, UNUSUAL_RUN_S))
        for name, attribute, value in reruns.find_other_attributes(second):
            files[name] = replace(files[name], attributes={**files[name].attributes, attribute: value})
    if is_quick:
        conditions = Conditions(first_run)
        found = conditions.find_outputs()
        output = replace(output, conditions=found, optional_reads=conditions.find_optional_reads())
        missing = {**missing, **conditions.doubts}
        if runner.engine == runner.workspace.remake:
            variant = find_variant(first_run, has_varied=bool(found)) if is_small else None
            output = replace(output, variant=variant or conditions.variant)
    doubts = {**missing, **InconclusiveChecks(first_run).find(outside)}
    output = replace(output, sources_read=_sources_read(first_run))
    return replace(first, output=replace(output, files=files, written_outside=outside, doubts=doubts or None))


def _sources_read(first: FirstRun) -> list[str] | None:
    """A user's input is not in those files, so a program may open one only if it is told to."""
    given, words = first.given, [*first.runner.entry.program, *first.given.arguments, *first.runner.entry.env.values()]
    if first.result.read is None:
        return None
    read = [name for name in given.sources if name in first.result.read]
    named = files_named_in_command(first.runner.workspace, words) if read else []
    return [
        name for name in read if name not in named and not (name == given.input_name and INPUT_WORD in " ".join(words))
    ]


def _state(file: WrittenFile | None) -> object:
    return file and (file.kind, file.content, file.permissions)


def _new_folders(files: Files) -> Files:
    """The folders that a run made for its files, if their permissions are not those that a copy gives them."""
    return {
        folder.as_posix(): WrittenFile("folder", permissions=permissions)
        for name, file in files.items()
        for folder, permissions in zip(
            Path(name).parents, reversed(file.attributes.get(FOLDER_PERMISSIONS, "755").split(", ")), strict=False
        )
        if permissions != "755"
    }


def _with_other_byte(content: bytes) -> bytes:
    at = len(content) // 2
    return content[:at] + (b"1" if content[at : at + 1] == b"0" else b"0") + content[at + 1 :]


def _fate(earlier: bytes, now: bytes, other_files: Sequence[bytes]) -> str:
    if EARLIER_CONTENT not in now:
        return "backed up" if earlier in other_files else "overwritten"
    return "kept" if now.startswith(earlier) else "kept, but after the new"


class _Reruns:
    def __init__(self, first: FirstRun) -> None:
        self._runner, self._given, self._first, self._code = first.runner, first.given, first.result, first.code
        self._workspace, self._files = first.runner.workspace, first.result.output.files
        self._run_in_whole_folder, self._run_with_used_files = first.run_again, first.run_with_used_files
        self._second: ProgramOutput | None = None
        """The second run in a row, with all the files that it wrote."""

    def depends_on_redirection(self) -> bool:
        """Seeking fails on a pipe, and opening `/dev/stdout` empties a file. Only code that may do either is tested."""
        other = (
            self._run(replace(self._given, is_redirected=True)) if _USES_STREAMS_AS_FILES.search(self._code) else None
        )
        if other is None:
            return False
        first = self._first.output
        streams = (first.stdout, other.stdout), (first.stderr, other.stderr)
        if other.status != first.status or not all(
            file.startswith(EARLIER_CONTENT) and file.count(b"\n") == piped.count(b"\n") + 1 for piped, file in streams
        ):
            return True
        if other.stdout == EARLIER_CONTENT + first.stdout or USES_HASH_ORDER.search(self._code):
            return False
        # Text that varies from run to run, such as the time, says nothing about redirection.
        repeated = self._run(self._given)
        return repeated is not None and repeated.stdout == first.stdout

    def find_leftovers(self) -> list[str]:
        """A file that has the same bytes after the run as before may only have been touched, so it is emptied first."""
        files = self._files

        def not_made_again(names: Sequence[str]) -> list[str]:
            made = self._files_written_with(dict.fromkeys(names, b""))
            return [name for name in names if name not in made or made[name].content != files[name].content]

        older = [name for name, each in files.items() if not (each.is_new or name in self._given.files)]
        same = [name for name in older if files[name].has_same_content_as(self._workspace.root / name)]
        kept = not_made_again(same) if same else []
        if len(same) > 1 and len(kept) <= LEFTOVERS_MAX:
            # Emptying a file that the program needs may have stopped it before it wrote the others.
            kept = [name for name in kept if not_made_again([name])]
        return kept

    def find_fate_without_leftovers(self) -> dict[str, str]:
        """An earlier run by hand may have left the output, with the folder and the permissions that it gave it."""
        root, files = self._workspace.root, self._files
        older = [name for name, each in files.items() if not (each.is_new or name in self._given.files)]
        same = [name for name in older if files[name].has_same_content_as(root / name)]
        folders = {Path(name).parent for name in same} - {Path()}
        own = [
            each for each in folders if all((each / inner.name).as_posix() in same for inner in (root / each).iterdir())
        ]
        absent = dict.fromkeys([*same, *(each.as_posix() for each in own)], WrittenFile("removed"))
        if not (same and (run := self._run(replace(self._given, left=absent)))):
            return {}
        return {
            name: f"a file of mode {run.files[name].permissions}" if name in run.files else "nothing" for name in same
        }

    def add_later_runs(self, last: ProgramOutput, state: Files, count: int, runs_max: int) -> ProgramOutput:
        """Adds the runs after the `count`th, as a user would start them. `state` is what the runs so far have left.

        They end when one is like the last, or after the third when no file is new. Removed files are back, since they
        may be input.
        """
        left = {name: each for name, each in state.items() if each.kind in ("file", "folder", "link")}
        left = {**_new_folders(self._files), **left}
        if not (left and count < runs_max and (later := self._run(replace(self._given, left=left)))):
            return last
        later, self._second = replace(later, input_unread=last.input_unread), self._second or later
        changed = {name: each for name, each in later.files.items() if _state(each) != _state(state.get(name))}
        if not changed and replace(later, files={}) == replace(last, files={}):
            return replace(last, has_run_again=True)
        later, new = replace(later, files=changed), changed.keys() - state.keys()
        if (count == 1 or new) and not any(map(_TIME_IN_NAME.search, new)):
            later = self.add_later_runs(later, {**state, **changed}, count + 1, runs_max)
        return replace(last, has_run_again=True, again=later)

    def find_fates(self, names: Sequence[str], *, is_thorough: bool) -> dict[str, dict[str, str]]:
        """For files that a second run left the same or doubled: what becomes of other content in and beside them."""
        files = {
            name: file
            for name in names
            if (file := self._files[name]).kind == "file"
            and name not in self._given.files
            and (file.is_new or not file.has_same_content_as(self._workspace.root / name))
        }
        fates = {name: {IF_PRESENT: fate} for name, fate in self._fate_of_longer_content(files).items()}
        if is_thorough and fates:
            overwritten = [name for name in fates if fates[name][IF_PRESENT] == "overwritten" and files[name].content]
            for name, found in self._fate_of_similar_files({name: files[name] for name in fates}, overwritten).items():
                fates[name] |= found
        return fates

    def _fate_of_similar_files(self, files: Files, overwritten: Sequence[str]) -> dict[str, dict[str, str]]:
        """Puts a copy beside each file, and changes one byte of those that are `overwritten`."""
        copies = {name: "".join((*name.rpartition("/")[:2], "earlier-", name.rpartition("/")[2])) for name in files}
        changed = {name: replace(files[name], content=_with_other_byte(files[name].content)) for name in overwritten}
        left = {**files, **changed, **{copy: files[name] for name, copy in copies.items()}}
        run = self._run(replace(self._given, left=left))
        if not run or run.status != self._first.output.status:
            return {}
        found = {
            name: {IF_BESIDE: "removed" if run.files.get(copy, files[name]).kind == "removed" else "kept"}
            for name, copy in copies.items()
        }
        for name, file in changed.items():
            found[name][IF_SAME_SIZE] = "kept" if run.files.get(name, file).content == file.content else "overwritten"
        return found

    def _fate_of_longer_content(self, files: Files) -> dict[str, str]:
        given = self._given
        longer = {name: replace(file, content=file.content + EARLIER_CONTENT) for name, file in files.items()}
        third = self._run(replace(given, left=longer)) if longer else None
        if not third or third.status != self._first.output.status:
            return {}
        others = [each.content for name, each in third.files.items() if name not in longer]
        # A program that puts the time in a name may or may not meet that name again.
        known = {
            name: file
            for name, file in longer.items()
            if name in third.files or third.files.keys() <= self._files.keys()
        }
        return {name: _fate(file.content, third.files.get(name, file).content, others) for name, file in known.items()}

    def find_other_attributes(self, second: ProgramOutput) -> Iterator[tuple[str, str, str]]:
        """Yields a written file's name, an attribute and its value. `second` has the changes of the second run."""
        files = {name: each for name, each in self._files.items() if each.kind == "file"}
        if self._second and self._second.status == self._first.output.status:
            # A program that puts the time in a name may or may not meet that name again.
            for name in (name for name in files if not _TIME_IN_NAME.search(name)):
                yield name, IF_SAME, "written again" if name in self._second.files else "left alone"
        yield from self._permissions_under_other_umask()
        yield from self._fate_of_links(files)
        yield from self._fate_of_many_runs(files, second.files)

    def _permissions_under_other_umask(self) -> Iterator[tuple[str, str, str]]:
        """A copy of a file is left out, as the usual ways to make one disagree on whether the umask applies."""
        sources = [self._workspace.root / name for name in (self._first.read or ())[:SOURCES_MAX]]
        names = [
            name
            for name, file in list(self._files.items())[:PLACEHOLDERS_MAX]
            if file.permissions
            and file.content not in filter(None, self._given.files.values())
            and not any(map(file.has_same_content_as, sources))
        ]
        run = self._run(replace(self._given, umask=0o077)) if names else None
        for name in names if run and run.status == self._first.output.status else ():
            # A file that one side finds in the workspace keeps its permissions.
            if run and (file := run.files.get(name)) and file.is_new and file.permissions:
                folders = file.attributes.get(FOLDER_PERMISSIONS, "700").split(", ")
                unusual = "".join(f", in a folder of {each}" for each in folders if each != "700")
                yield name, WITH_UMASK, file.permissions + unusual

    def _fate_of_links(self, files: Files) -> Iterator[tuple[str, str, str]]:
        """Puts a link in the place of each file that a replacement would harm, to see whether it stays."""
        root, left = self._workspace.root, dict[str, WrittenFile]()
        older = [name for name, each in files.items() if not (each.is_new or name in self._given.files)]
        names = [name for name in older if is_harmed_by_replacing(root / name, root)][:LEFTOVERS_MAX]
        for at, name in enumerate(names):
            left[f"~/linked-{at}"] = WrittenFile("file", read_start(root / name))
            left[name] = WrittenFile("link", b"%s/%s/linked-%d" % (SHOWN_TOP, HOME.encode(), at))
        run = self._run(replace(self._given, left=left)) if names else None
        for name in names if run and run.status == self._first.output.status else ():
            yield name, IF_LINKED, "replaced" if run and name in run.files else "written to"

    def _fate_of_many_runs(self, files: Files, later: Files) -> Iterator[tuple[str, str, str]]:
        """Repeats what the second run added to each file, since a program may cut or rotate a long one."""
        grown: dict[str, WrittenFile] = {}
        for name, file in files.items():
            if name in later and file.content.endswith(b"\n") and later[name].content.startswith(file.content):
                added = later[name].content.removeprefix(file.content)
                if added and len(grown) < LEFTOVERS_MAX:
                    times = min(MANY_RUNS, 2 * SMALL_BYTES // len(added))
                    grown[name] = replace(file, content=file.content + added * times)
        run = self._run(replace(self._given, left={**files, **grown})) if grown else None
        if run and run.status == self._first.output.status:
            for name, file in grown.items():
                now = run.files.get(name, file).content
                is_kept = now.startswith(file.content)
                yield name, IF_GROWN, "kept" if is_kept else "cut to " + counted(now.count(b"\n"), "line")

    def find_changes_to_missing_files(self) -> Files:
        """What the program does to empty files in the place of the original's files, the recordings and `.git`.

        This doubles its time, so it is run only if its code names one of them, or seems to remove files.
        """
        workspace, runner, first = self._workspace, self._runner, self._first
        folders = [
            workspace.name_of(Path(each.recordings)) for each in workspace.settings.comparisons if each.recordings
        ]
        withheld = files_withheld_from(workspace, runner.engine)
        text = self._code
        named = (os.fsencode(Path(name).name) in text for name in (*folders, *withheld[:PLACEHOLDERS_MAX]))
        globs = [os.fsdecode(each) for each in set(_GLOB.findall(text))] if b"\0" not in text else []
        matched = (
            fnmatchcase(Path(name).name, each)
            for name in withheld[:10]
            for each in globs
            if each != "*" or b" in *" in text
        )
        if not (REMOVES_FILES.search(text) or any(named) or any(matched)):
            return {}
        names = [".git/HEAD", *(f"{each}/{TRACE_FILE}" for each in folders), *withheld[:PLACEHOLDERS_MAX]]
        missing = [
            name for name in names if not (name in self._given.files or (first.contents and first.contents.has(name)))
        ]
        placeholders = {name: b"" for name in missing if not name.startswith("../")}
        return {name: each for name, each in self._files_written_with(placeholders).items() if name in placeholders}

    def _files_written_with(self, files: Mapping[str, bytes]) -> Files:
        output = self._run(replace(self._given, files={**self._given.files, **files}))
        return output.files if output else {}

    def _run(self, given: ProgramInput) -> ProgramOutput | None:
        """None if the program exceeds a limit."""
        if quick := self._run_with_used_files(given):
            output = quick.output
            is_alike = replace(output, files={}) == replace(self._first.output, files={})
            if is_alike and all(name in output.files for name, each in self._files.items() if each.content):
                return output
        result = self._run_in_whole_folder(given)
        return result.output if result else None
