"""Refuses an output that would replace a command's input, a scenario, a file of an engine or an original's recording.

A command makes these checks before it runs or writes anything. Files are compared by identity, so links, `..` and
letter case make no difference.
"""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

from lastro.core.documents import read_document
from lastro.core.errors import BadInputError
from lastro.core.names import find_name
from lastro.core.workspace import ComparisonEntry, Workspace, read_workspace
from lastro.core.workspace_root import WORKSPACE_FILE, find_root
from lastro.lab.execution.suite import DEFAULT_OUT
from lastro.lab.registry import find_engine_name, load_engine
from lastro.lab.run.result import RESULT_FILE, is_result_file
from lastro.lab.run.scenario_discovery import find_scenarios
from lastro.lab.scenario.tunings import SUFFIXES
from lastro.lab.trace.file import TRACE_FILE, Trace

SIGNATURE_BYTES = 1024
_INPUT = "an input of this command"
_WORD = re.compile(r"""[^\s=:;&|<>()'"]+""")
_FUZZ_FAILURE = re.compile(r"[a-z0-9-]+-([0-9]+)\.json", re.IGNORECASE)


@dataclass(frozen=True)
class FileKind:
    """A kind of file that a command writes. It may replace a file that has its suffix, or its signature."""

    name: str
    suffixes: tuple[str, ...]
    signature: bytes

    def matches(self, path: Path) -> bool:
        with suppress(OSError), path.open("rb") as file:
            return _real(path).suffix.lower() in self.suffixes or self.signature in file.read(SIGNATURE_BYTES)
        return False


JUNIT = FileKind("a JUnit report", (".xml",), b"<testsuite")
PAGE = FileKind("an HTML page", (".html", ".htm"), b"<html")
PICTURE = FileKind("a PNG picture", (".png",), b"\x89PNG")
BASELINE = FileKind("a screenshot that Lastro took", (), b"Xtlastro\0")
"""Known by a PNG text chunk named `lastro`. Any other picture may be the only copy of one from the original."""


class OverwriteGuard:
    """Checks the outputs of one command, which reads the files and folders `inputs` and the files `scenarios`."""

    def __init__(self, inputs: Iterable[Path | None] = (), scenarios: Sequence[Path] = ()) -> None:
        self._inputs = [*filter(None, inputs), *scenarios]
        self._scenarios = scenarios
        self._workspaces: dict[Path, Workspace | None] = {}

    def check_file(self, path: Path, option: str = "--out", kind: FileKind | None = None) -> None:
        """For one file. Without a `kind`, the command itself decides whether an unprotected file may be replaced."""
        if not {path.name.casefold(), _real(path).name.casefold()}.isdisjoint((WORKSPACE_FILE, TRACE_FILE)):
            raise _refusal(path, "has a name that is reserved for a workspace's file or a trace", option)
        if not _identity(path):
            return
        if role := self._role_of(path):
            raise _refusal(path, f"is {role}, and must not be overwritten", option)
        if kind and path.stat().st_size and not kind.matches(path):
            raise _refusal(path, f"is not {kind.name}, and would be lost", option)

    def check_run(self, folder: Path, engine: str, scenario: Path | None = None, *, is_default: bool = False) -> None:
        """For a folder into which `engine` writes a trace and a result. In a default one, any trace may be replaced."""
        trace = self._check_run_files(folder)
        for workspace, entries in self._comparisons_recorded_in(folder, is_default=is_default):
            if os.path.lexists(trace):
                remedy = "to renew it, run `lastro lab record --again`; otherwise choose another --out"
                raise BadInputError(f"is a recording of the original; {remedy}", file=trace)
            own = [each for each in entries if scenario and workspace.lies_in(_real(scenario), each.scenarios)]
            originals = [each.original for each in own or entries]
            if all(originals) and not find_name(engine, list(map(str, originals))):
                problem = f"is for recordings of {originals[0]!r}, and this run is on {engine!r}"
                raise BadInputError(f"{problem}; run `lastro lab record`, or choose another --out", file=folder)
        if not is_default and (header := _trace_header(trace)):
            maker = str(header.get("engine", "unnamed"))
            remakes = filter(None, map(_remake_of, self._workspaces_around(trace)))
            if header.get("imported") or not find_name(maker, [engine, *remakes]):
                made = "was imported" if header.get("imported") else f"was recorded from the engine {maker!r}"
                raise _refusal(trace, f"{made}, and would be lost", can_remove=True)

    def check_import(self, folder: Path) -> None:
        """For a folder into which an imported recording is written."""
        trace = self._check_run_files(folder)
        if (header := _trace_header(trace)) and not header.get("imported"):
            problem = f"was recorded from the engine {header.get('engine', 'unnamed')!r}, and would be lost"
            raise _refusal(trace, problem, can_remove=True)

    def check_fixed_names(self, folder: Path, names: Iterable[str], marker: str) -> None:
        """For files with fixed names. They count as an earlier run's output only if `marker` is beside them."""
        for path in (folder / name for name in names):
            self.check_file(path)
            if _identity(path) and not _identity(folder / marker):
                raise _refusal(path, "was not written by this command, and would be lost", can_remove=True)

    def check_failures(self, folder: Path, seeds: range) -> None:
        """For the fuzzer's folder. A failure's file is named FAULT-SEED.json, and the faults are not known yet."""
        for name in next(os.walk(folder), ("", [], []))[2]:
            if (match := _FUZZ_FAILURE.fullmatch(name)) and (seed := int(match[1])) in seeds:
                role = self._role_of(folder / name)
                if role or not str(_document(folder / name).get("name")).endswith(f", seed {seed}"):
                    problem = f"is {role or 'not from the fuzzer'}, and a failure with seed {seed} could replace it"
                    raise _refusal(folder / name, problem, "--out or --seed")

    def _role_of(self, path: Path) -> str | None:
        """Why this file is protected, as a phrase for a message, or None if it is not."""
        if not path.is_file():
            return "not a regular file"
        if self._is_input(path):
            return _INPUT
        identity, ancestry = _identity(path), _Ancestry.of(path)
        for workspace in self._workspaces_around(path):
            for role, files in _protected_files(workspace, self._scenarios):
                if identity in map(_identity, files):
                    return role
            for name, entry in workspace.settings.engines.items():
                # Sources such as "." contain the outputs too.
                sources = (workspace.root / each for each in entry.sources if not workspace.lies_in(".", [each]))
                if ancestry.includes_any(sources):
                    return f"among the sources of the engine {name!r}"
        return None

    def _check_run_files(self, folder: Path) -> Path:
        trace, result = folder / TRACE_FILE, folder / RESULT_FILE
        for path in filter(self._is_input, (trace, result)):
            raise _refusal(path, f"is {_INPUT}, and must not be overwritten")
        with suppress(OSError):
            if result.is_file() and result.stat().st_size and not is_result_file(result):
                raise _refusal(result, "is not the result of a run, and would be lost")
        return trace

    def _is_input(self, path: Path) -> bool:
        return bool(_identity(path) and _Ancestry.of(path).identities & self._input_identities)

    @cached_property
    def _input_identities(self) -> set[tuple[int, int]]:
        return set(filter(None, map(_identity, self._inputs)))

    def _comparisons_recorded_in(
        self, folder: Path, *, is_default: bool
    ) -> Iterator[tuple[Workspace, list[ComparisonEntry]]]:
        ancestry = _Ancestry.of(folder / TRACE_FILE)
        for workspace in self._workspaces_around(folder / TRACE_FILE):
            entries = []
            for entry in workspace.settings.comparisons:
                recordings = workspace.root / (entry.recordings or "")
                # A folder of recordings such as "." contains runs/ too, which must stay writable.
                if entry.recordings and (not is_default or _real(recordings).is_relative_to(_real(DEFAULT_OUT))):
                    entries += [entry] * ancestry.includes_any([recordings, *_links_in(recordings)])
            if entries:
                yield workspace, entries

    def _workspaces_around(self, path: Path) -> Iterator[Workspace]:
        """The current workspace, and those that contain the path. One that cannot be read protects nothing."""
        above = (folder for folder in _real(path).parents if os.path.isfile(folder / WORKSPACE_FILE))  # noqa: PTH113
        for root in dict.fromkeys(filter(None, [find_root(), *above])):
            if root not in self._workspaces:
                self._workspaces[root] = None
                with suppress(BadInputError):
                    self._workspaces[root] = read_workspace(root)
            yield from filter(None, [self._workspaces[root]])


@dataclass(frozen=True)
class _Ancestry:
    """A path and the folders above it, both as it is spelt and with its links followed."""

    paths: frozenset[Path]
    """For the folders that do not exist yet."""
    identities: frozenset[tuple[int, int]]

    @classmethod
    def of(cls, path: Path) -> "_Ancestry":
        spellings = (_real(path), Path(os.path.abspath(path)))  # noqa: PTH100 (Path.resolve follows links)
        paths = frozenset(each for spelling in spellings for each in (spelling, *spelling.parents))
        return cls(paths, frozenset(filter(None, map(_identity, paths))))

    def includes_any(self, paths: Iterable[Path]) -> bool:
        return any(_identity(path) in self.identities or _real(path) in self.paths for path in paths)


def engine_name(asked: str | None, workspace: Workspace | None) -> str:
    """The name of the engine that a command will run. A workspace's engine is not loaded, as that would build it."""
    name = asked or (workspace and _remake_of(workspace))
    return (name and find_engine_name(name, workspace)) or load_engine(asked, workspace).description.name


def tuning_files(tuning: str | None, scenarios: Sequence[Path], workspace: Workspace | None) -> set[Path]:
    """The files that `tuning` may stand for, or else the scenarios' own tunings, with those of their bases."""
    named = list(workspace.tunings.glob("*")) if workspace else []
    waiting = [(tuning, Path())] if tuning else [(_document(each).get("tuning"), each.parent) for each in scenarios]
    found: set[Path] = set()
    while waiting:
        name, folder = waiting.pop()
        if isinstance(name, str):
            files = [folder / name, *(each for each in named if find_name(name, (each.stem, each.name)))]
            new = {_real(each) for each in files if each.suffix.lower() in SUFFIXES and _identity(each)} - found
            waiting += [(_document(each).get("base"), each.parent) for each in new]
            found |= new
    return found


def _remake_of(workspace: Workspace) -> str | None:
    engines = list(workspace.settings.engines)
    return workspace.settings.remake or (engines[0] if len(engines) == 1 else None)


def _protected_files(workspace: Workspace, own_scenarios: Sequence[Path]) -> Iterator[tuple[str, Iterable[Path]]]:
    """Each role, with the paths that have it. Some of the paths are words that name no file."""
    settings, root = workspace.settings, workspace.root
    named = chain(*(each.scenarios for each in settings.comparisons), *(each.scenarios for each in settings.goals))
    scenarios = find_scenarios([workspace.scenarios, *(root / each for each in named)], workspace)
    yield "the workspace's file", [workspace.file]
    yield "a scenario", scenarios
    for sort, entries in (("engine", settings.engines), ("pipeline", settings.pipelines)):
        for name, entry in entries.items():
            yield f"a file of the {sort} {name!r}", _paths_named_in(entry.model_dump(), root)
    # Deeper than this, a setup contains an engine's own data, which can be large.
    setups = (_document(scenario).get("setup") for scenario in chain(own_scenarios, scenarios))
    yield "an input of a scenario", (path for setup in setups for path in _paths_named_in(setup, root, depth=2))


def _paths_named_in(value: Any, root: Path, depth: int = 4) -> Iterator[Path]:
    """Each text and each word of it as a path, which covers `sh -c '...'`, `--data=FILE` and `FILE:Class`."""
    if isinstance(value, str):
        yield from (root / word for word in {value, *_WORD.findall(value)})
    elif isinstance(value, dict | list) and depth:
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _paths_named_in(inner, root, depth - 1)


def _links_in(folder: Path) -> list[Path]:
    with suppress(OSError), os.scandir(folder) as entries:
        return [Path(each) for each in entries if each.is_symlink()]
    return []


def _trace_header(trace: Path) -> dict[str, Any] | None:
    """None if the file is missing or empty, so that there is nothing to lose."""
    if not (_identity(trace) and trace.stat().st_size):
        return None
    with suppress(BadInputError):
        if trace.is_file():
            return Trace(trace).header
    raise _refusal(trace, "is not a trace that this Lastro can read, and would be lost", can_remove=True)


def _document(path: Path) -> dict[str, Any]:
    with suppress(BadInputError):
        return read_document(path) if path.is_file() else {}
    return {}


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino


def _real(path: Path) -> Path:
    """`Path.resolve` raises on a loop of symbolic links."""
    return Path(os.path.realpath(path))


def _refusal(path: Path, problem: str, option: str = "--out", *, can_remove: bool = False) -> BadInputError:
    return BadInputError(f"{problem}; {'remove it, or ' * can_remove}choose another {option}", file=path)
