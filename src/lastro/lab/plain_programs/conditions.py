"""Runs a plain program under conditions that its users have and its private folder lacks, such as a terminal.

Terminals, time zones and the original's files are tried for every program, several in one run. Any other condition is
tried only if the code of the program or of its counterpart suggests that it matters. Otherwise the program is taken to
do what it did in its first run.
"""

import os
import posixpath
import re
import stat
import sys
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from lastro.core.file_tree import VIRTUALENV_MARKER
from lastro.core.names import abridge
from lastro.lab.plain_programs.environment import STARTS_WINE
from lastro.lab.plain_programs.first_run import FirstRun
from lastro.lab.plain_programs.folder_contents import LISTS_FOLDERS, FolderContents
from lastro.lab.plain_programs.process import EARLIER_CONTENT, TerminalSize
from lastro.lab.plain_programs.repeats import HASH_SEEDS
from lastro.lab.plain_programs.run_folder import HOME, SHOWN_TOP, XDG_FOLDERS
from lastro.lab.plain_programs.runner import ProgramInput, ProgramResult, code_of_counterparts
from lastro.lab.program_output import (
    EASTERN_TIME_ZONE,
    HIDDEN_FILES,
    LINKS,
    NARROW_TERMINAL,
    ORIGINAL_FILES,
    OTHER_TIME_ZONE,
    OTHER_XDG_FOLDERS,
    TERMINAL,
    USED_DATABASE,
    ProgramOutput,
    WrittenFile,
)
from lastro.lab.provenance.engine_files import (
    files_named_by_engine,
    files_withheld_from,
    is_code,
    is_installed,
    matches_any,
    read_start,
)

STAND_INS_MAX = 20
LINKED_FILES_MAX = 200
SAMPLE_BYTES_MAX = 2**16
WITHHELD_MAX = 1_000
TIME_ZONES = {OTHER_TIME_ZONE: "America/St_Johns", EASTERN_TIME_ZONE: "Pacific/Chatham"}
"""Each is no whole number of hours from UTC, and has summer time."""
_ZONE_FILES = Path("/usr/share/zoneinfo")
TERMINALS = {TERMINAL: TerminalSize(50, 132), NARROW_TERMINAL: TerminalSize(15, 50)}
"""One on each side of the size that programs assume without a terminal."""
_OVERRIDE_TERMINAL = ("COLUMNS", "LINES", "NO_COLOR", "NODE_DISABLE_COLORS", "CLICOLOR", "COLORTERM", "CI")
"""With one of these variables, a program may not ask what its terminal can do."""
_TRIED_TOGETHER = (TERMINAL, OTHER_TIME_ZONE, ORIGINAL_FILES), (NARROW_TERMINAL, EASTERN_TIME_ZONE)
_USES_HOME = rb"HOME\b|~[/\"']|home\(|homedir|HomeDir|home_dir"
_SETTINGS_SUFFIX = rb"\.conf\b|\.cfg\b|\.ini\b|\.toml\b|\.ya?ml\b|\.env\b|\.\w{1,40}rc\b"
_NAME_IN_HOME = re.compile(
    rb"(?:~|\$HOME|\$\{HOME\})\"?/(\w[\w./-]{0,80})|(?<![\w)\]*])[\"'}]?(?:(?<=[\"'])|/)(\.[a-z][\w./-]{2,80})"
    rb"|(?:HOME|%s)/(\.[a-z][\w./-]{2,80})"
)
_JOINED_PATH = re.compile(rb"\.[a-z]\w{2,40}(?:[\"'] *[,/] *[\"']\w[\w.-]{0,40}){1,5}|\.config}\"?/")
"""A path in parts, such as `".config", "app", "rc"`."""
_NAME_OF_SETTINGS = re.compile(
    rb"(?:[\s\"'\0]|(?<![\w.])\./)(\w[\w-]{0,40}\.(?:conf|cfg|ini|toml|ya?ml)|\.\w{1,40}rc|\.env)(?=[\s\"';\0])"
)
_READ_BY_INTERPRETERS = {"pyvenv.cfg", "pyproject.toml", "Cargo.toml"}
_HIDDEN_FOLDERS = (".git", ".hg", ".svn", ".venv", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache")
_USUAL_FILES = {".git": ("HEAD", "config", "hooks/pre-commit.sample", "objects/pack/earlier.pack")}
_IN_ENVIRONMENT = (VIRTUALENV_MARKER, "lib/site-packages/earlier.py")
_HIDDEN_FILE = ".DS_Store"
_FOLDER_IN_GIT = re.compile(rb"\.git[\"', /]{1,5}(hooks|info)\b")


class Conditions:
    """The runs under other conditions for one input."""

    def __init__(self, first: FirstRun) -> None:
        self._runner, self._given, self._first, self._run = first.runner, first.given, first.result, first.run_again
        self._first_run, others = first, code_of_counterparts(first.runner.workspace, first.runner.engine)
        self._code = b" ".join([first.code, others])
        # On a terminal, Wine draws a console of its own.
        self._has_terminal = sys.platform != "win32" and not any(map(STARTS_WINE.search, (first.code, others)))
        self._withheld = self._withheld_files()
        self.variant: ProgramOutput | None = None
        """After `find_outputs`: an output that was not the first run's, and that no condition explains."""
        self.doubts: dict[str, str] = {}
        """After `find_outputs`: as those of `ProgramOutput`."""

    def find_outputs(self) -> dict[str, ProgramOutput | None]:
        """By condition, the output if it is not that of the first run, or None if it is not known."""
        first = self._first.output.without_details()
        found: dict[str, ProgramOutput | None] = {}
        for conditions in _TRIED_TOGETHER:
            found |= self._try_together([each for each in conditions if self._applies(each)])
        for condition, given in self._inputs():
            result = self._run(given)
            output = result.output.without_details() if result else None
            if result and output and condition == USED_DATABASE:
                output = replace(output, files={}, database=result.output.database)
            if output != first:
                found[condition] = output
        return found

    def _applies(self, condition: str) -> bool:
        if condition in TIME_ZONES:
            return "TZ" not in self._runner.entry.env and (_ZONE_FILES / TIME_ZONES[condition]).is_file()
        return self._has_terminal if condition in TERMINALS else bool(self._withheld)

    def _under(self, conditions: Collection[str]) -> ProgramInput:
        given = self._given
        for condition in conditions:
            if condition in TERMINALS:
                given = replace(given, terminal=TERMINALS[condition], unset=_OVERRIDE_TERMINAL)
            elif condition in TIME_ZONES:
                given = replace(given, variables={"TZ": TIME_ZONES[condition]})
            else:
                stand_ins = dict.fromkeys(self._withheld, EARLIER_CONTENT)
                given = replace(given, files=stand_ins | {**given.files}, modes=self._withheld | {**given.modes})
        return given

    def _try_together(self, conditions: Collection[str]) -> dict[str, ProgramOutput | None]:
        """Most programs depend on none of the conditions, which one run shows. Others get a run for each."""
        given = self._under(conditions)
        given = replace(given, unset=(*given.unset, *HASH_SEEDS))
        if self._is_unaffected(self._first_run.run_with_used_files(given)):
            return {}
        if self._is_unaffected(together := self._run_beside_withheld(given)):
            return {}
        found: dict[str, ProgramOutput | None] = {}
        for condition in conditions:
            result = self._run_beside_withheld(self._under([condition]))
            if read := self._withheld_read_by(result):
                # Their content is made up, so the output proves nothing.
                remedy = f'list it in `uses`, or add `ignore = ["{ORIGINAL_FILES}"]`'
                self.doubts[ORIGINAL_FILES] = (
                    f"would read the original's {abridge(read)}, which its copy lacks; {remedy}"
                )
            elif not self._first_run.is_repeated_by(result):
                found[condition] = result.output.without_details() if result else None
        if together and not (found or self._withheld_read_by(together)):
            self.variant = together.output.without_details()
        return found

    def _is_unaffected(self, result: ProgramResult | None) -> bool:
        return self._first_run.is_repeated_by(result) and not self._withheld_read_by(result)

    def _withheld_read_by(self, result: ProgramResult | None) -> list[str]:
        return [name for name in result.read_given if name in self._withheld] if result else []

    def _run_beside_withheld(self, given: ProgramInput) -> ProgramResult | None:
        """What it does to the original's files is left out, as the first run's output is given that elsewhere."""
        if not (result := self._run(given)):
            return None
        added = {each.as_posix() for name in self._withheld for each in (Path(name), *Path(name).parents)}
        added -= self._first.output.files.keys()
        files = {name: each for name, each in result.output.files.items() if name not in added}
        return replace(result, output=replace(result.output, files=files))

    def _withheld_files(self) -> dict[str, int]:
        """The mode of each file of the original's that this program's users have, and its copy lacks."""
        runner, contents, taken = self._runner, self._first.contents, {*self._given.files, *self._first.output.files}
        names = [
            name
            for name in files_withheld_from(runner.workspace, runner.engine)[:WITHHELD_MAX]
            if contents and not (contents.has(name) or name in taken or name.startswith("../"))
        ]
        root = runner.workspace.root
        return {name: (root / name).stat().st_mode for name in names if not matches_any(name, runner.entry.exclude)}

    def find_optional_reads(self) -> dict[str, bool]:
        """For each absent file of settings that the code seems to name, whether the program reads it if it is there.

        Those in the home folder have a run of their own, as one in the current folder may take precedence.
        """
        found: dict[str, bool] = {}
        for names in filter(None, (self._names_in_home(), self._names_of_settings())):
            given = replace(self._given, files={**self._given.files, **dict.fromkeys(names, b"\n")})
            if self._first.read is not None and (result := self._run(given)):
                # A program that refuses the first file has not come to the others.
                is_complete = result.output.status == self._first.output.status
                found |= {name: name in result.read_given for name in names if is_complete or name in result.read_given}
        return found

    def _inputs(self) -> Iterator[tuple[str, ProgramInput]]:
        given, code, declared = self._given, self._code, self._runner.entry.env
        folders = {name: f"~/{name.lower()}" for name in XDG_FOLDERS if name.encode() in code and name not in declared}
        if folders and "HOME" not in declared:
            made = dict.fromkeys(folders.values(), WrittenFile("folder"))
            yield OTHER_XDG_FOLDERS, replace(given, variables=folders, left=made)
        if links := self._links():
            yield LINKS, replace(given, left=links)
        in_git = {f".git/{each.decode()}/earlier": EARLIER_CONTENT for each in _FOLDER_IN_GIT.findall(code)}
        if stand_ins := self._hidden_files() | in_git:
            yield HIDDEN_FILES, replace(given, files={**stand_ins, **given.files})
        if database := self._first.database_files:
            yield USED_DATABASE, replace(given, files={**given.files, **database})

    def _links(self) -> dict[str, WrittenFile]:
        """Links again, to copies in the home folder, for those that lead out of the workspace."""
        contents, workspace = self._first.contents, self._runner.workspace
        if not (contents and contents.followed_links):
            return {}
        links, root = [name for name in contents.followed_links if not is_installed(f"{name}/")], workspace.root
        outer = [name for name in links if contents.has(name) and set(links).isdisjoint(map(str, Path(name).parents))]
        # A script may find its modules from its link's target, beside which they would be missing.
        named = {
            name for each in workspace.settings.engines.values() for name in files_named_by_engine(workspace, each)
        }
        # Each side would name a file that it writes there differently.
        kept = {*self._first.output.files, *self._given.files, *(name for name in named if is_code(root / name))}
        left: dict[str, WrittenFile] = {}
        for name in outer[:STAND_INS_MAX]:
            inner = [name, *sorted(map(contents.name, contents.stamps.below(contents.key(name))))]
            # Of a part, the two sides may each miss another file.
            if len(inner) > LINKED_FILES_MAX or not kept.isdisjoint(inner):
                continue
            for each in inner:
                mode = "755" if contents.stamps[contents.key(each)][0] & stat.S_IXUSR else None
                left[f"~/linked/{each}"] = WrittenFile(
                    "folder" if (root / each).is_dir() else "file", read_start(root / each), mode
                )
            left[name] = WrittenFile("link", b"%s/%s/linked/%s" % (SHOWN_TOP, HOME.encode(), os.fsencode(name)))
        return left

    def _hidden_files(self) -> dict[str, bytes]:
        """Files for the folders that a copy lacks, if the run would have met them or the code names them.

        They are not the user's own, since those of `.git` change with each commit and a recording must stay valid.
        """
        code, first, contents = self._code, self._first, self._first.contents
        if not contents:
            return {}
        may_list = _has_any(LISTS_FOLDERS, code)
        # Python lists its script's folder in every run.
        is_python = b"python" in self._runner.mentions.partition(b" ")[0]
        has_listed_root = may_list if first.read is None else first.has_listed_root and (may_list or not is_python)
        listed = {*(first.read or ()), *[""] * has_listed_root}
        environments = [name for name in contents.environments if posixpath.dirname(name) in listed]
        named = [each for each in _HIDDEN_FOLDERS if may_list and re.search(re.escape(each).encode() + rb"\b", code)]
        paths = re.findall(rb"(?<![\w/$}])(?:\w[\w-]*/)+__pycache__", code)[:STAND_INS_MAX] if may_list else []
        folders = {*named, *map(os.fsdecode, paths), *environments, *[".git"] * has_listed_root}
        samples, files = self._sample_files(contents) if folders else {}, dict[str, bytes]()
        for folder in sorted(folders):
            usual = _IN_ENVIRONMENT if folder in environments else _USUAL_FILES.get(folder, ())
            files |= {
                f"{folder}/{name}": each for name, each in (samples | dict.fromkeys(usual, EARLIER_CONTENT)).items()
            }
        return files | ({_HIDDEN_FILE: EARLIER_CONTENT} if may_list and _HIDDEN_FILE.encode() in code else {})

    def _sample_files(self, contents: FolderContents) -> dict[str, bytes]:
        """Files like those that a listing may select: the data that the run printed, and one for each suffix.

        Both sides must get the same, so they do not depend on what either has read.
        """
        root, withheld = self._runner.workspace.root, files_withheld_from(self._runner.workspace, self._runner.engine)
        words = {
            os.fsdecode(each) for each in re.findall(rb"[\w./-]{1,200}", self._first.output.stdout[:SAMPLE_BYTES_MAX])
        }
        data = [
            name
            for name in sorted(words)
            if contents.has(name) and (root / name).is_file() and not is_code(root / name)
        ]
        suffixes = sorted({posixpath.splitext(name)[1] for name in (*contents.stamps, *withheld)})[: 5 * STAND_INS_MAX]
        samples = {
            posixpath.basename(name): read_start(root / name)[:SAMPLE_BYTES_MAX] for name in data[:STAND_INS_MAX]
        }
        taken = {"hooks", "info", "objects", "lib", VIRTUALENV_MARKER}
        return {f"earlier{each}": EARLIER_CONTENT for each in ("", *suffixes)} | {
            name: each for name, each in samples.items() if name not in taken
        }

    def _names_in_home(self) -> list[str]:
        if "HOME" in self._runner.entry.env or not _has_any(_USES_HOME, self._code):
            return []
        names = _paths_in_home(self._code)
        written, folders = self._first.output.files, [f"~/{each.partition('/')[2]}/" for each in XDG_FOLDERS.values()]
        others = [*names, *written, *self._given.files, *folders]
        files = (name for name in names if not any(each.startswith(f"{name}/") for each in others))
        taken = {*written, *self._given.files}
        return sorted(name for name in files if name not in taken and ".." not in name)[:STAND_INS_MAX]

    def _names_of_settings(self) -> list[str]:
        names = _settings_files(self._code)
        absent = (name for name in names if not os.path.lexists(self._runner.workspace.root / name))
        return sorted({*absent} - {*self._first.output.files, *self._given.files})[:STAND_INS_MAX]


@lru_cache(2)
def _paths_in_home(code: bytes) -> frozenset[str]:
    joined = _JOINED_PATH.sub(lambda found: re.sub(rb"[\"'] *[,/] *[\"']|}\"?/", b"/", found[0]), code)
    return frozenset(f"~/{posixpath.normpath(b''.join(each).decode())}" for each in _NAME_IN_HOME.findall(joined))


@lru_cache(2)
def _settings_files(code: bytes) -> frozenset[str]:
    found = _NAME_OF_SETTINGS.findall(code) if _has_any(_SETTINGS_SUFFIX, code) else []
    return frozenset(each.decode() for each in found) - _READ_BY_INTERPRETERS


def _has_any(alternatives: bytes, code: bytes) -> bool:
    """In a large executable, a search for each by its first letters is many times quicker than one for all."""
    return any(re.search(each, code) for each in alternatives.split(b"|"))
