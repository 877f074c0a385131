"""Detects mistakes in the two programs' commands that would make a comparison pass without proving anything."""

import glob
import os
import re
import zipfile
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lastro.core.engine_settings import EngineEntry
from lastro.core.errors import BadInputError
from lastro.core.file_tree import VIRTUALENV_MARKER, digest_of_file, scan
from lastro.core.workspace import Workspace
from lastro.lab.plain_programs.crashes import describe_refusal, is_only_an_error
from lastro.lab.program_output import ProgramOutput
from lastro.lab.provenance.build_sources import TEST_NAME, built_programs, newer_than, with_included
from lastro.lab.provenance.engine_files import (
    TRANSPILED_SUFFIXES,
    code_files_of,
    files_in,
    files_named_by_engine,
    files_used_by,
    files_withheld_from,
    is_code,
    is_compiled,
    is_installed,
    is_source_of_a_build,
    matches_any,
    read_start,
)
from lastro.lab.run.scenario_discovery import find_scenarios
from lastro.lab.scenario.model import Scenario
from lastro.lab.trace.file import is_trace

_PYTHON_ARCHIVES = (".pyz", ".pyzw", ".pex", ".zip", ".whl", ".egg")
NAME_LENGTH_MAX = 200
_ORIGINAL = re.compile(r"(?i)legacy|orig|old")


@dataclass(frozen=True)
class CommandChecks:
    """Checks on the commands of the original and the remake. Each yields messages."""

    workspace: Workspace | None
    original: str
    remake: str
    """The engines' names."""

    def unread_input(self, scenario: Scenario, output: ProgramOutput | None) -> Iterator[str]:
        """Detect a command that names one scenario's input file, and so reads that file in every scenario."""
        workspace = self.workspace
        if not (workspace and output and output.input_unread):
            return
        named = self._named(self.original, code=False)
        if not named or any(workspace.name_of(Path(name)) in named for name in scenario.input_files):
            return
        paths = [workspace.root / path for each in workspace.settings.comparisons for path in each.scenarios]
        for file in find_scenarios([workspace.scenarios, *paths], workspace):
            with suppress(BadInputError):
                if fixed := [
                    name for name in Scenario.read(file).input_files if workspace.name_of(Path(name)) in named
                ]:
                    remedy = "write {input} in its place in both commands, or give the file in `setup.files`"
                    yield f"the original read {fixed[0]}, and never this scenario's input; {remedy}"
                    return

    def against_itself(self) -> Iterator[str]:
        if self.workspace and self.original == self.remake == self.workspace.remake:
            yield "the remake is on both sides, and matches itself; name the original's engine or its recordings"

    def linked_to_the_original(self) -> Iterator[str]:
        """Detect a remake whose command names a link to a file that its folder lacks."""
        workspace = self.workspace
        if not (workspace and (entry := workspace.plain_program(self.remake))):
            return
        for link in (word for word in entry.program if len(word) < NAME_LENGTH_MAX):
            if (workspace.root / link).is_symlink():
                target = workspace.name_of((workspace.root / link).resolve())
                if target in self._named(self.original, code=True) and not matches_any(target, entry.uses):
                    yield f"the remake's {link} is a link to the original's {target}; name a program of its own"

    def describe_triviality(self, scenario: Scenario, output: ProgramOutput | None) -> str | None:
        """Why a scenario that asserts nothing shows none of the original's work, if so."""
        if not (self.workspace and output) or scenario.assertions:
            return None
        if is_only_an_error(output):
            return f"the original only {describe_refusal(output)}"
        file = self.workspace.root / str(scenario.setup.get("input_file"))
        has_more = scenario.commands or any(scenario.setup.get(key) for key in ("input", "files", "arguments"))
        if output.has_read_stdin is not None and not has_more and file.is_file() and not file.stat().st_size:
            return f"{scenario.setup['input_file']} is empty"
        return None

    def same_code(self) -> Iterator[str]:
        """Detect a file of the remake that is a copy of the original's code, or of a recording."""
        workspace = self.workspace
        if not (workspace and self.original != self.remake and (entry := workspace.plain_program(self.remake))):
            return
        folders = [each.recordings for each in workspace.settings.comparisons if each.recordings]
        protected = [
            *self._named(self.original, code=True),
            *(name for name in self.withheld() if is_code(workspace.root / name)),
        ]
        used = [
            name
            for name in sorted(files_used_by(workspace, entry))
            if name not in protected and not workspace.lies_in(name, folders)
        ]
        named = self._named(self.original, code=True)
        if named and named == self._named(self.remake, code=True):
            yield f"both commands run {named[0]}, so the comparison proves nothing about another program"
        digests = {
            digest_of_file(workspace.root / name): name for name in protected if (workspace.root / name).stat().st_size
        }
        for name in used:
            if source := digests.get(digest_of_file(workspace.root / name)):
                yield f"the remake's {name} is the original's {source}, byte for byte"
            elif is_trace(workspace.root / name):
                yield f"the remake's {name} is a recording"

    def unbuilt_remake(self) -> Iterator[str]:
        """Detect a compiled remake that nothing builds, and that is older than its source."""
        workspace = self.workspace
        if not (workspace and (entry := workspace.plain_program(self.remake))) or entry.build:
            return
        theirs = [Path(name) for name in self.withheld()]
        used = [name for name in code_files_of(workspace, entry) if Path(name) not in theirs]
        for program in built_programs(workspace, used):
            newer = newer_than(program, self._sources_of(program))
            for source in [each for each in newer if all(each.stem != other.stem for other in theirs)][:1]:
                yield f"{workspace.name_of(source)} is newer than the remake; build that, or give it a `build`"
        for archive in (name for name in sorted(files_used_by(workspace, entry)) if name.endswith(_PYTHON_ARCHIVES)):
            for edited in [each for each in self._edited_members(archive) if each not in self.withheld()][:1]:
                yield f"{edited} is newer than its copy in {archive}; build that, or give the remake a `build`"

    def unbuilt_original(self) -> Iterator[str]:
        """Detect the same of an original, whose recordings then show what an earlier version did."""
        workspace = self.workspace
        if not (workspace and (entry := workspace.plain_program(self.original))) or entry.build:
            return
        used, remake = files_used_by(workspace, entry), workspace.plain_program(self.remake)
        if not (built_programs(workspace, used) or any(name.endswith(_PYTHON_ARCHIVES) for name in used)):
            return
        # A binary has many words, and one may be the name of a file of the other side.
        theirs = {*(files_used_by(workspace, remake) if remake else ())} - {*self.withheld()}
        programs = built_programs(workspace, sorted(used - theirs))
        archives = [name for name in sorted(used - theirs) if name.endswith(_PYTHON_ARCHIVES)]
        edited = {name: [each for each in self._edited_members(name) if each not in theirs] for name in archives}
        for program in programs:
            newer = newer_than(program, self._sources_of_original(program, entry, theirs))
            edited[workspace.name_of(program)] = [workspace.name_of(each) for each in newer]
        for name, sources in edited.items():
            remedy = "build that and record again, give the original a `build`, or `touch` it if it is the right one"
            yield from (f"{source} is newer than the original's {name}; {remedy}" for source in sources[:1])

    def _sources_of_original(self, program: Path, entry: EngineEntry, of_remake: Collection[str]) -> list[Path]:
        """Those that it lists, or else those that seem to be its own, with the files that they include.

        The remake's source is nearly always newer than the original, so it must not be taken for the original's.
        """
        assert self.workspace
        root, remake = self.workspace.root, self.workspace.plain_program(self.remake)
        theirs = {root / name for name in of_remake}
        if program.suffix in TRANSPILED_SUFFIXES:
            return [each for each in self._sources_of(program) if each not in theirs]
        sources = [root / name for name in files_in(self.workspace, entry.sources) if is_source_of_a_build(name)]
        code = [each for each in theirs if is_code(each)]
        folders = {each.parent for each in code} - {*program.parents}
        files = [each for each in self._files() if each not in theirs and folders.isdisjoint(each.parents)]
        if not sources:
            built = [each for each in code if is_compiled(each) or is_source_of_a_build(each.name)]
            is_script = bool(code and remake and not (remake.build or built))
            is_apart = program.parent != root and not any(program.parent in each.parents for each in code)
            own_folders = {*[program.parent] * (is_script or is_apart), *[root / "src"] * is_script}
            stems, content = {each.stem for each in built} - {program.stem}, read_start(program)
            # Unless it is stripped, a binary has the names of the files that it was compiled from.
            sources = [
                each
                for each in files
                if each.suffix
                and is_source_of_a_build(each.name)
                and each.stem not in stems
                and not TEST_NAME.search(each.stem)
                and (
                    each.stem == program.stem
                    or each.parent in own_folders
                    or any(start + os.fsencode(each.name) + b"\0" in content for start in (b"\0", b"/"))
                )
            ]
        return sorted(with_included(sources, files))

    def _edited_members(self, archive: str) -> Iterator[str]:
        """The newer sources of an archive's Python files, where no file of that name is still as it was packed."""
        assert self.workspace
        root = self.workspace.root
        with suppress(zipfile.BadZipFile, OSError), zipfile.ZipFile(root / archive) as packed:
            for member in (name for name in packed.namelist() if name.endswith(".py") and not name.startswith("/")):
                found = [each for at in ("", "*/", "src/*/") for each in root.glob(at + glob.escape(member))]
                if found and all(each.read_bytes() != packed.read(member) for each in found):
                    newer = (each for each in found if each.stat().st_mtime > (root / archive).stat().st_mtime)
                    yield from map(self.workspace.name_of, newer)

    def _sources_of(self, program: Path) -> list[Path]:
        """Those beside the program, in a `src` folder above it, or else in any folder that is not the original's.

        With them come the files that they include.
        """
        assert self.workspace
        root = self.workspace.root
        folders = [each for each in program.parents if each.is_relative_to(root)]
        nearby = {*program.parent.iterdir(), *(file for each in folders for file in each.glob("src/**/*"))}
        if program.suffix in TRANSPILED_SUFFIXES:
            return sorted(each for each in nearby if each.name in (f"{program.stem}.ts", f"{program.stem}.mts"))
        sources = [each for each in nearby if is_source_of_a_build(each.name)]
        sources = sources or [
            each
            for each in root.glob("*/*")
            if is_source_of_a_build(each.name) and not _ORIGINAL.search(each.parent.name)
        ]
        sources = [each for each in sources if each.is_file() and not TEST_NAME.search(each.stem)]
        files = self._files() if sources else []
        others = [each for each in files if not _ORIGINAL.search(each.parent.relative_to(root).as_posix())]
        return sorted(with_included(sources, others))

    def _files(self) -> list[Path]:
        """The workspace's files, without installed libraries."""
        assert self.workspace
        root = self.workspace.root
        names = scan(root, skip=lambda name: is_installed(f"{name}/") or (root / name / VIRTUALENV_MARKER).is_file())
        return [root / name for name in names]

    def withheld(self) -> list[str]:
        """The original's files that are kept out of the remake's folder."""
        workspace = self.workspace
        return (
            files_withheld_from(workspace, self.remake)
            if workspace and self.remake in workspace.settings.engines
            else []
        )

    def _named(self, engine: str, *, code: bool) -> list[str]:
        workspace = self.workspace
        if not (workspace and (entry := workspace.plain_program(engine))):
            return []
        return [name for name in files_named_by_engine(workspace, entry) if is_code(workspace.root / name) == code]
