"""Records what a run of the original depended on, and finds what has changed since, which makes a recording stale.

For a plain program these are its command and settings, the files that they name, its `sources`, and the files that the
run read. Where the file system does not tell what was read, and for other engines, the code is searched for the names
of files and modules instead. What a build makes is left out, since another machine builds other bytes from one source.
"""

import hashlib
import os
import posixpath
import re
import shlex
import shutil
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import pydantic

from lastro.core.engine_settings import EngineEntry
from lastro.core.file_tree import (
    DIGEST_DIGITS,
    TOOL_CACHE_NAMES,
    digest_of,
    digest_of_file,
    is_binary,
    is_existing_file,
)
from lastro.core.workspace import Workspace
from lastro.lab.program_output import WrittenFile
from lastro.lab.provenance.engine_files import (
    SEARCHED_BYTES_MAX,
    commands_of,
    database_files,
    expand_command_words,
    files_in,
    files_mentioned_by,
    files_mentioned_in,
    files_named_by_engine,
    files_named_in_command,
    is_code,
    is_compiled,
    is_installed,
    read_start,
    remake_files,
)

_INTERPRETER = re.compile(
    r"(python|pypy|py|node|perl|ruby|php|lua|java|dotnet|Rscript|wine|uv|ssh|env|make|.{0,3}sh|.?awk)[\d.]*"
)
_ON_PATH = "program "
_PROSE = (".md", ".rst", ".adoc")
_FOLDER = re.compile(rb"(?<![\w/-])(?:\./)?((?:\w[\w-]{0,80}/){1,8})(?![\w.-]+[\s\"'])|[\"'](\w[\w-]{0,80})[\"']")


class Dependencies(pydantic.BaseModel, frozen=True):
    """What a recording depends on, as its trace stores it. The digests of text files ignore the kind of line end."""

    settings: dict[str, str] = {}
    """Its commands, and digests of the other settings that decide a run."""
    program: str | None = None
    """The original's main file. If it is missing, the original is taken not to be on this machine."""
    files: dict[str, str] = {}
    optional: list[str] = []
    """Files that may be missing: those that it writes, and those that its build may make."""
    guessed: list[str] = []
    """Sources that only a search of the build's own files has found."""
    built: dict[str, str] = {}
    folders: dict[str, str] = {}
    """The folders that it listed, or in which its code may look for a file, each with a digest of its names."""
    links: dict[str, str] = {}
    """The symbolic links that lead to what it used, each with its target."""
    mentioned: list[str] = []
    """Other files and folders that its code names, and that were there or that it wrote."""
    crlf: dict[str, int] = {}
    """For each file of data, the number of its lines that ended in CRLF."""
    is_crlf_checkout: bool = False
    parts: dict[str, str] = {}
    """What an installed engine says that it depends on."""
    events: str | None = None
    """A digest of an imported recording's own events, since it has no bytes with a checksum."""


@dataclass
class Drift:
    """How an original differs from what a recording was made with."""

    changed: list[str] = field(default_factory=list)
    other_line_ends: list[str] = field(default_factory=list)
    """The data files that differ only in their line ends."""
    is_absent: bool = False


def find_dependencies(
    workspace: Workspace,
    engine: str,
    *,
    read: Sequence[str] | None = None,
    written: Mapping[str, WrittenFile] | None = None,
    arguments: Sequence[str] = (),
    inputs: Collection[str] = (),
    stdin: bytes = b"",
    links: Collection[str] = (),
) -> Dependencies:
    """Collects the dependencies of one run.

    `read` lists the files that it read, or is None if that is not known. `inputs` are the scenario's own files, and
    `links` are the workspace's symbolic links.
    """
    entry, root, written = _entry(workspace, engine), workspace.root, written or {}
    named = [
        *files_named_by_engine(workspace, entry, outside=True),
        *files_named_in_command(workspace, ["", *arguments], outside=True),
        *database_files(workspace, entry),
    ]
    declared = list(dict.fromkeys([*named, *files_in(workspace, entry.sources, outside=True)]))
    mentioned = _mentioned(workspace, entry, [*declared, *(read or ())])
    used = [name for name in (mentioned if read is None else read) if (root / name).is_file()]
    # A program may ask for a file's size or date without reading it.
    looked_at = [
        *mentioned,
        *sorted(files_mentioned_in(workspace, stdin[:SEARCHED_BYTES_MAX]) - remake_files(workspace)),
    ]
    used += [name for name in looked_at if not is_code(root / name) and Path(name).suffix.lower() not in _PROSE]
    used += [name for name in written if (root / name).is_file()]
    searched = _folders_mentioned(workspace, [*declared, *used])
    names = [name for name in dict.fromkeys([*declared, *used]) if not is_installed(name)]
    # What an earlier run left in the workspace is no input.
    names = [name for name in names if name not in written or not _is_leftover(root / name, written[name])]
    products = _build_products(workspace, entry, names)
    sources = [name for name in names if name not in products]
    guessed = _guess_sources(workspace, entry, products) if entry.build and not entry.sources else []
    guessed = [name for name in guessed if name not in sources]
    files = {name: _digest(root / name) for name in (*sources, *guessed)} | _installed_programs(workspace, entry)
    folders = [
        *_listed_folders(workspace, read or (), sources),
        *(each for each in searched if not _contains_any(each, written)),
    ]
    data = [name for name in (*inputs, *sources) if not is_code(root / name)]
    return Dependencies(
        settings=_settings(entry),
        program=next((name for name in files if is_code(_resolve(root, name))), next(iter(files), None)),
        files={name: digest for name, digest in files.items() if digest},
        optional=[
            name
            for name in sources
            if name in written or (entry.build and name in _files_in_run_commands(workspace, entry))
        ],
        guessed=guessed,
        built={name: digest_of_file(root / name) or "" for name in products} if guessed or not sources else {},
        folders={name: _listing_digest(root / name) for name in folders},
        links={name: _target(workspace, name) for name in links if _leads_to(workspace, name, [*names, *folders])},
        mentioned=sorted({*mentioned, *searched, *written, *map(posixpath.dirname, written)} - {*files, *folders, ""}),
        crlf={name: _count_crlf(root / name) for name in data},
        is_crlf_checkout=_count_crlf(workspace.file) > 0,
    )


def find_drift(recorded: Dependencies, workspace: Workspace, engine: str) -> Drift:
    """Compares the dependencies stored in a recording with the workspace as it is."""
    entry, root, drift = _entry(workspace, engine), workspace.root, Drift()
    settings = _settings(entry)
    drift.changed += [
        f"its {key}" for key in {**recorded.settings, **settings} if settings.get(key) != recorded.settings.get(key)
    ]
    drift.is_absent = is_absent(recorded, workspace)
    for name, digest in recorded.files.items():
        now = _digest(_resolve(root, name))
        if now != digest and (now or not (drift.is_absent or name in recorded.optional)):
            drift.changed.append(name.removeprefix(_ON_PATH))
    drift.other_line_ends = [
        name
        for name, count in recorded.crlf.items()
        if name not in drift.changed and (root / name).is_file() and _count_crlf(root / name) != count
    ]
    if not drift.is_absent:
        drift.changed += [
            f"the link {name}" for name, target in recorded.links.items() if _target(workspace, name) != target
        ]
        drift.changed += _additions(recorded, workspace, entry)
    return drift


def is_absent(recorded: Dependencies, workspace: Workspace) -> bool:
    """Whether the original is not on this machine."""
    return recorded.program is not None and not _resolve(workspace.root, recorded.program).is_file()


def is_interpreter(program: Path) -> bool:
    """Whether the program's name is that of an interpreter or a launcher, which runs other code."""
    return bool(_INTERPRETER.fullmatch(program.stem))


def input_dependencies(workspace: Workspace, names: Collection[str]) -> Dependencies:
    """For an imported recording, which depends on nothing here but its scenario's files."""
    return Dependencies(files={name: digest for name in names if (digest := _digest(workspace.root / name))})


def changed_inputs(recorded: Dependencies, workspace: Workspace) -> list[str]:
    return [name for name, digest in recorded.files.items() if _digest(workspace.root / name) != digest]


def is_built_the_same(recorded: Dependencies, workspace: Workspace) -> bool:
    """Whether the build's products are byte for byte those that were recorded."""
    return bool(recorded.built) and all(
        digest_of_file(workspace.root / name) == each for name, each in recorded.built.items()
    )


def _additions(recorded: Dependencies, workspace: Workspace, entry: EngineEntry) -> Iterator[str]:
    """Describes the files that the original would use, and that did not exist when it was recorded."""
    root, known = workspace.root, {*recorded.files, *recorded.mentioned, *recorded.built, *recorded.folders}
    listed = files_in(workspace, entry.sources, outside=True)
    named = [*_mentioned(workspace, entry, recorded.files), *_folders_mentioned(workspace, recorded.files)]
    new = [name for name in (*listed, *named) if name not in known and not is_installed(name)]
    products = _build_products(workspace, entry, new)
    yield from (f"{name}, which is new" for name in dict.fromkeys(new) if name not in products)
    yield from (
        f"the folder {name}" for name, digest in recorded.folders.items() if _listing_digest(root / name) != digest
    )


def _entry(workspace: Workspace, engine: str) -> EngineEntry:
    return workspace.plain_program(engine) or workspace.settings.engines[engine]


def _settings(entry: EngineEntry) -> dict[str, str]:
    """A variable's value may be a secret, so only a digest is kept."""
    commands = {"command": entry.program or entry.command or [entry.python or entry.url or ""], "build": entry.build}
    others: dict[str, Any] = {"env": sorted(entry.env.items()), "exclude": sorted(entry.exclude)}
    queries = sorted((name, each.query) for name, each in entry.tables.items() if each.query)
    # Where a PostgreSQL server listens differs from machine to machine.
    database = entry.database and re.sub(r"(?<=://)[^/]+|\?.*", "", entry.database)
    others |= {"database": database, "seed": entry.seed, "queries": queries, "ignore_tables": entry.ignore_tables}
    return {key: shlex.join(words) for key, words in commands.items() if words} | {
        key: digest_of(repr(value).encode()) for key, value in others.items() if value
    }


def _mentioned(workspace: Workspace, entry: EngineEntry, files: Collection[str]) -> list[str]:
    """The files that the running program's code names.

    Build files name the remake's sources too, so they are searched separately.
    """
    code = [name for name in files if not is_installed(name) and Path(name).name.lower() != "makefile"]
    code = [name for name in code if not (entry.build and is_compiled(workspace.root / name))]
    commands = [words for words in commands_of(entry) if words is not entry.build]
    return sorted(files_mentioned_by(workspace, commands, code) - remake_files(workspace) - {workspace.file.name})


def _files_in_run_commands(workspace: Workspace, entry: EngineEntry) -> list[str]:
    return [
        name
        for words in commands_of(entry)
        if words is not entry.build
        for name in files_named_in_command(workspace, words)
    ]


def _build_products(workspace: Workspace, entry: EngineEntry, names: Collection[str]) -> set[str]:
    """Those of these files that the engine's build makes."""
    if not entry.build:
        return set()
    return {name for name in names if name in entry.built or is_compiled(workspace.root / name)}


def _guess_sources(workspace: Workspace, entry: EngineEntry, products: Collection[str]) -> list[str]:
    assert entry.build
    scripts = [name for name in files_named_in_command(workspace, entry.build) if name not in products]
    found = files_mentioned_by(workspace, [entry.build], scripts) - remake_files(workspace)
    return sorted(found - _build_products(workspace, entry, found))


def _installed_programs(workspace: Workspace, entry: EngineEntry) -> dict[str, str | None]:
    """Code outside the workspace. Interpreters and the system's own tools differ on every machine, and are left out."""
    words = list(expand_command_words(entry.program or entry.command or ()))
    if not words or Path(words[0]).stem == "ssh":
        return {}
    paths = {word: Path(word) for word in words if Path(word).is_absolute() and not workspace.lies_in(word, ["."])}
    if "/" not in words[0] and (found := shutil.which(words[0])):
        paths[_ON_PATH + words[0]] = Path(found)
    system = {Path(folder).resolve() for folder in os.defpath.split(os.pathsep)}
    return {
        name: _digest(path)
        for name, path in paths.items()
        if is_existing_file(path) and path.parent.resolve() not in system and not is_interpreter(path)
    }


def _resolve(root: Path, name: str) -> Path:
    return Path(shutil.which(name.removeprefix(_ON_PATH)) or root / name) if name.startswith(_ON_PATH) else root / name


def _listed_folders(workspace: Workspace, read: Sequence[str], files: Collection[str]) -> list[str]:
    """The folders that the run listed.

    Those with its code do not count, since an interpreter lists them for modules.
    """
    code = {parent.as_posix() for name in files if is_code(workspace.root / name) for parent in Path(name).parents}
    folders = (name for name in read if (workspace.root / name).is_dir() and not is_installed(f"{name}/"))
    return [name for name in folders if name not in code]


def _folders_mentioned(workspace: Workspace, files: Collection[str]) -> list[str]:
    """The folders of data that the code names as the start of a path, or in quotes."""
    root, settings, found = workspace.root, workspace.settings, set()
    for name in (name for name in files if is_code(root / name) and not is_installed(name)):
        words = {os.fsdecode(first or second) for first, second in _FOLDER.findall(read_start(root / name))}
        for path in (posixpath.join(base, word) for word in words for base in {"", posixpath.dirname(name)}):
            if os.path.isdir(root / path):  # noqa: PTH112
                found.add(posixpath.normpath(path))
    own = [
        settings.scenarios,
        "knowledge",
        "runs",
        *(each.recordings for each in settings.comparisons if each.recordings),
    ]
    code = [name for name in (*files, *remake_files(workspace)) if is_code(root / name)]
    return sorted(
        name
        for name in found
        if not (_contains_any(name, code) or workspace.lies_in(name, own) or is_installed(f"{name}/"))
    )


def _contains_any(folder: str, names: Collection[str]) -> bool:
    return any(f"{name}/".startswith(f"{folder}/") for name in names)


def _target(workspace: Workspace, link: str) -> str:
    return os.path.relpath((workspace.root / link).resolve(), workspace.root.resolve()).replace(os.sep, "/")


def _leads_to(workspace: Workspace, link: str, names: Collection[str]) -> bool:
    return _contains_any(_target(workspace, link), names)


def _listing_digest(folder: Path) -> str:
    names = (
        sorted(each.name for each in folder.iterdir() if each.name not in TOOL_CACHE_NAMES) if folder.is_dir() else []
    )
    return digest_of(os.fsencode("/".join(names)))


def _is_leftover(path: Path, written: WrittenFile) -> bool:
    return written.kind == "file" and digest_of_file(path) == digest_of(written.content)


def _digest(path: Path) -> str | None:
    return _digest_and_crlf_count(path)[0]


def _count_crlf(path: Path) -> int:
    return _digest_and_crlf_count(path)[1]


def _digest_and_crlf_count(path: Path) -> tuple[str | None, int]:
    try:
        status = path.stat()
    except OSError:
        return None, 0
    return _scan_file(path.absolute(), status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@lru_cache(maxsize=2**16)
def _scan_file(path: Path, *_stamp: int) -> tuple[str | None, int]:
    """The digest, and the number of CRLF line ends. Many recordings share the same files."""
    if is_binary(path):
        return digest_of_file(path), 0
    digest, count = hashlib.sha256(), 0
    try:
        with path.open("rb") as file:
            while block := file.read(2**20) + file.readline():
                digest.update(block.replace(b"\r\n", b"\n"))
                count += block.count(b"\r\n")
    except OSError:
        return None, 0
    return digest.hexdigest()[:DIGEST_DIGITS], count
