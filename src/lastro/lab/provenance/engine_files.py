"""Works out which of a workspace's files belong to which engine. Names are paths from the workspace's root."""

import os
import re
import shlex
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import pairwise
from pathlib import Path, PurePosixPath

from lastro.core.engine_settings import SQLITE_PREFIX, EngineEntry
from lastro.core.file_tree import is_binary, is_executable_program, is_existing_file, scan
from lastro.core.names import abridge
from lastro.core.workspace import Workspace
from lastro.lab.builds import named_files

CODE_SUFFIXES = frozenset(
    [
        ".py",
        ".pyc",
        ".sh",
        ".bash",
        ".zsh",
        ".ksh",
        ".awk",
        ".sed",
        ".pl",
        ".pm",
        ".rb",
        ".js",
        ".mjs",
        ".cjs",
        ".ts",
        ".php",
        ".lua",
        ".tcl",
        ".r",
        ".ps1",
        ".bat",
        ".cmd",
        ".mk",
        ".c",
        ".h",
        ".cc",
        ".cpp",
        ".hpp",
        ".rs",
        ".go",
        ".java",
        ".cs",
        ".cbl",
        ".cob",
        ".cpy",
        ".pas",
        ".f",
        ".f90",
        ".class",
        ".jar",
        ".so",
        ".dll",
        ".dylib",
        ".exe",
    ]
)
TRANSPILED_SUFFIXES = (".js", ".mjs", ".cjs")
SEARCHED_BYTES_MAX = 8 * 2**20
OWN_FILES_MAX = 200
_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
_BUILD_SUFFIXES = ".c .h .cc .cpp .hpp .rs .go .java .cs .cbl .cob .cpy .pas .f .f90 .mk".split()  # noqa: SIM905
_MISSING_FILE = re.compile(r"(?i)no such|not ?found|no module|can(no|.)t (open|find|locate|load|read)|not exist")
_MODULE = re.compile(r"\w+(\.\w+)*")
_GLOB = re.compile(r"([\w-]+/)*[\w-]*\*[\w-]*\.\w+")
_WORD = re.compile(rb"[\w./*\x80-\xff-]{2,200}")


def commands_of(entry: EngineEntry) -> list[list[str]]:
    """The engine's commands. A Python class counts as a command that names its file or module."""
    location = (entry.python or "").rpartition(":")[0]
    of_class = [location] if location.endswith(".py") else ["-m", location] * bool(location)
    return [words for words in (of_class, entry.command, entry.program, entry.build) if words]


def files_named_in_command(workspace: Workspace, command: Sequence[str], *, outside: bool = False) -> list[str]:
    """The files that a command names, also in the script of `sh -c`, after `--option=`, and as a module after `-m`.

    With `outside`, also those that a relative path names outside the workspace.
    """
    words = list(expand_command_words(command))
    modules = [word.replace(".", "/") for option, word in pairwise(words) if option == "-m" and _MODULE.fullmatch(word)]
    locations = [
        location for module in modules for base in (module, f"src/{module}") for location in (f"{base}.py", base)
    ]
    for file in named_files(words, workspace.root) if words else ():
        if workspace.lies_in(file, ["."]) or (outside and file.is_relative_to(workspace.root)):
            locations.append(workspace.name_of(file))
    return files_in(workspace, locations, outside=outside)


def files_named_by_engine(workspace: Workspace, entry: EngineEntry, *, outside: bool = False) -> list[str]:
    """The files that an engine's commands name."""
    named = (name for words in commands_of(entry) for name in files_named_in_command(workspace, words, outside=outside))
    return list(dict.fromkeys(named))


def database_files(workspace: Workspace, entry: EngineEntry) -> list[str]:
    """The files from which each run's database is made."""
    name = (entry.database or "").partition(SQLITE_PREFIX)[2]
    return files_in(workspace, [entry.seed] if entry.seed else [name, f"{name}-wal"] * bool(name))


def original_entries(workspace: Workspace) -> list[EngineEntry]:
    return [entry for name, entry in workspace.settings.engines.items() if name in workspace.originals]


def remake_files(workspace: Workspace) -> set[str]:
    """The files named by the commands of the engines that are not originals."""
    entries = [entry for name, entry in workspace.settings.engines.items() if name not in workspace.originals]
    return {name for entry in entries for name in files_named_by_engine(workspace, entry)}


def original_files(workspace: Workspace) -> list[str]:
    """The files in an original's `sources`, and those that only an original's commands name."""
    entries, theirs = original_entries(workspace), remake_files(workspace)
    named = [name for entry in entries for name in files_named_by_engine(workspace, entry) if name not in theirs]
    return list(dict.fromkeys([*named, *files_in(workspace, [path for entry in entries for path in entry.sources])]))


def original_programs(workspace: Workspace) -> list[str]:
    """The first of its own files that each command of an original names. A later one may be data that both read."""
    theirs = remake_files(workspace)
    commands = [words for entry in original_entries(workspace) for words in commands_of(entry)]
    own = ([name for name in files_named_in_command(workspace, words) if name not in theirs] for words in commands)
    return [names[0] for names in own if names]


def files_withheld_from(workspace: Workspace, engine: str) -> list[str]:
    """The originals' files that are left out of this engine's run folder, so that a remake cannot use them."""
    entry = workspace.settings.engines[engine]
    if engine in workspace.originals:
        return []
    names = [
        name
        for each in original_entries(workspace)
        for name in (*files_named_by_engine(workspace, each), *files_in(workspace, [*each.sources, *each.built]))
    ]
    own = set(files_named_by_engine(workspace, entry))
    return [name for name in dict.fromkeys(names) if name not in own and not matches_any(name, entry.uses)]


def describe_withheld(withheld: Sequence[str], errors: str) -> list[str]:
    """A hint, if a remake's error messages say that it lacks one of the original's files."""
    words = set(re.findall(r"[\w-]+", errors)) if _MISSING_FILE.search(errors) else set()
    wanted = [name for name in withheld if PurePosixPath(name).stem in words]
    remedy = "if the remake may have it, list it in the remake's `uses`"
    return [f"the remake's folder lacks {abridge(wanted)}, which is the original's; {remedy}"] * bool(wanted)


def files_in(workspace: Workspace, locations: Iterable[str], *, outside: bool = False) -> list[str]:
    """The files at these paths, below them, or matching them as glob patterns."""
    names: list[str] = []
    for location in (location for location in locations if outside or workspace.lies_in(location, ["."])):
        is_pattern = "*" in location and not Path(location).is_absolute()
        for path in sorted(workspace.root.glob(location)) if is_pattern else [workspace.root / location]:
            name = workspace.name_of(path)
            is_folder = os.path.isdir(path)  # noqa: PTH112 - `Path.is_dir` raises for a name that is too long.
            names += sorted(scan(path, "" if name == "." else f"{name}/")) if is_folder else [name]
    return [name for name in dict.fromkeys(names) if is_existing_file(workspace.root / name)]


def matches_any(name: str, patterns: Iterable[str]) -> bool:
    """Whether the file is one of these, lies in one of these folders, or matches one of these glob patterns."""
    for written in patterns:
        pattern = PurePosixPath(written).as_posix()
        if pattern in (name, ".") or name.startswith(f"{pattern}/"):
            return True
        if fnmatchcase(name, pattern) or fnmatchcase(name, f"{pattern}/*"):
            return True
    return False


def is_code(path: Path) -> bool:
    return path.suffix.lower() in CODE_SUFFIXES or path.name in _MAKEFILES or is_executable_program(path)


def is_installed(name: str) -> bool:
    """Whether the file belongs to a library that a package manager has put into the workspace."""
    return re.search(r"(^|/)(node_modules/|site-packages/|pyvenv\.cfg$)", name) is not None


def is_source_of_a_build(name: str) -> bool:
    """Whether the file is in a compiled language or directs a build, and so never runs itself."""
    return Path(name).suffix.lower() in _BUILD_SUFFIXES or Path(name).name in _MAKEFILES


def is_compiled(path: Path) -> bool:
    return is_code(path) and is_binary(path)


def files_mentioned_by(workspace: Workspace, commands: Iterable[Sequence[str]], files: Iterable[str]) -> set[str]:
    """The files whose names or module names occur in these commands and files, and so on through code.

    It is a search of the text, for where nothing better can tell what a program reads.
    """
    found: set[str] = set()
    waiting = [name for name in files if is_code(workspace.root / name)]
    texts = [(" ".join(words).encode(errors="replace"), PurePosixPath("command")) for words in commands]
    texts += [(" ".join(_MAKEFILES).encode(), PurePosixPath("command")) for words in commands if words[0] == "make"]
    searched = set(waiting)
    while texts or waiting:
        text, location = (
            texts.pop() if texts else (read_start(workspace.root / waiting[-1]), PurePosixPath(waiting.pop()))
        )
        for name in _mentions(workspace, text, location):
            found.add(name)
            if name not in searched and is_code(workspace.root / name):
                searched.add(name)
                waiting.append(name)
    return found


def files_mentioned_in(workspace: Workspace, text: bytes) -> set[str]:
    """The files whose names occur in a program's input."""
    entries = _entries(workspace.root) - {".."}
    words = (os.fsdecode(word).removeprefix("./") for word in set(_WORD.findall(text)))
    return {word for word in words if word.partition("/")[0] in entries and is_existing_file(workspace.root / word)}


def files_used_by(workspace: Workspace, entry: EngineEntry) -> set[str]:
    """The files that an engine's commands name, and that its code mentions."""
    named = files_named_by_engine(workspace, entry)
    return {
        *named,
        *files_mentioned_by(workspace, commands_of(entry), [name for name in named if not is_installed(name)]),
    }


def code_files_of(workspace: Workspace, entry: EngineEntry) -> list[str]:
    return sorted(name for name in files_used_by(workspace, entry) if is_code(workspace.root / name))


def own_text(workspace: Workspace, engine: str, *, binaries: bool = True) -> str:
    """The text of a plain program's command, and of the code and data that it names, to search for its words."""
    entry = workspace.plain_program(engine)
    assert entry
    names = {
        *files_used_by(workspace, entry),
        *files_in(workspace, [*entry.sources, *filter(None, [entry.openapi])]),
    } - {*files_withheld_from(workspace, engine)}
    paths = [workspace.root / name for name in sorted(names) if not is_installed(name)][:OWN_FILES_MAX]
    # An installed tool is the original itself, but an interpreter is not.
    if not paths and entry.run and (installed := shutil.which(entry.run[0])) and len(entry.run[-1].split()) == 1:
        paths.append(Path(installed))
    contents = (read_start(path)[: SEARCHED_BYTES_MAX // 8] for path in paths if binaries or not is_binary(path))
    return "\n".join([*entry.program[1:], *(content.decode(errors="replace") for content in contents)])


def read_start(path: Path) -> bytes:
    with suppress(OSError), path.open("rb") as file:
        return file.read(SEARCHED_BYTES_MAX)
    return b""


def _mentions(workspace: Workspace, text: bytes, location: PurePosixPath) -> Iterator[str]:
    listings = {folder: _entries(workspace.root / folder) for folder in {PurePosixPath(), location.parent}}
    by_first_part, patterns = _possible_paths(text, location.suffix)
    for folder, entries in listings.items():
        # Most words name nothing, and a look at the folder's entries is quicker than one at the disk.
        paths = (path for entry in by_first_part.keys() & entries for path in by_first_part[entry])
        files = [path for path in paths if is_existing_file(workspace.root / folder / path)]
        yield from files_in(workspace, [str(folder / each) for each in (*files, *patterns)])


@lru_cache(maxsize=16)
def _possible_paths(text: bytes, suffix: str) -> tuple[dict[str, list[str]], list[str]]:
    """The paths that the words of some code could stand for, by their first part, and its glob patterns."""
    paths: set[str] = set()
    for word in (os.fsdecode(word).removeprefix("./") for word in set(_WORD.findall(text))):
        module = word.strip(".").replace(".", "/")
        paths.update([word, word.lstrip("/")], [module + suffix] * bool(suffix))
        paths.update([f"{module}/__init__.py"] * (suffix == ".py"))
    by_first_part: dict[str, list[str]] = {}
    for path in paths:
        by_first_part.setdefault(path.partition("/")[0], []).append(path)
    return by_first_part, [path for path in paths if "*" in path and _GLOB.fullmatch(path)]


def _entries(folder: Path) -> set[str]:
    with suppress(OSError):
        return {"..", *(each.name for each in folder.iterdir())}
    return set()


def expand_command_words(command: Sequence[str]) -> Iterator[str]:
    """A command's words, with the script of `sh -c` split into words, and the value of each `option=value` added."""
    for option, word in pairwise(["", *command]):
        for part in split_script(word) if re.fullmatch(r"-[a-z]{0,3}c", option) else [word]:
            yield part
            if re.match(r"-{0,2}\w[\w-]*=.", part):
                yield part.partition("=")[2]


@lru_cache(maxsize=256)
def split_script(script: str) -> tuple[str, ...]:
    lexer = shlex.shlex(script, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    with suppress(ValueError):
        return tuple(lexer)
    return ()
