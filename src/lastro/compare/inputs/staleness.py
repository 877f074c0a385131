"""Detects stale recordings: those that the current original did not make."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import pydantic

from lastro.compare.inputs.recorded_trace import InconclusiveError, RecordedTrace
from lastro.core.errors import LastroError
from lastro.core.names import abridge, find_name
from lastro.core.workspace import ComparisonEntry, Workspace
from lastro.lab.builds import build_once, named_files
from lastro.lab.engine import Dependent, Tuning
from lastro.lab.provenance.dependencies import Dependencies, changed_inputs, find_drift, is_built_the_same
from lastro.lab.provenance.engine_files import CODE_SUFFIXES
from lastro.lab.registry import engine_guard, find_engine_name, load_engine
from lastro.lab.scenario.model import Scenario
from lastro.lab.scenario.tunings import TuningFinder
from lastro.lab.trace.events import flatten
from lastro.lab.trace.file import digest_of_events

_RENEW = "run `lastro lab record`"


class StaleError(InconclusiveError):
    """The original has changed since it made a recording."""

    def __init__(self, recording: Path, changes: list[str]) -> None:
        self.reason = f"the original has changed ({abridge(changes)})"
        super().__init__(f"{recording} is stale: {self.reason} since it was recorded; {_RENEW}")


def check_provenance(recorded: RecordedTrace, scenario: Scenario, path: Path, workspace: Workspace | None) -> list[str]:
    """Raise `InconclusiveError` if the current original did not make the recording. Return notes on what is unknown."""
    header, dependencies = recorded.header, read_dependencies(recorded)
    if header.imported:
        if dependencies and dependencies.events and dependencies.events != digest_of_events(recorded.path):
            raise InconclusiveError(f"{recorded.path} was edited or damaged; restore it, or import it again")
        if changed := changed_inputs(dependencies, workspace) if dependencies and workspace else []:
            problem = (
                f"{abridge(changed)} has changed since it was imported; import it again if the export is still valid"
            )
            raise InconclusiveError(f"{recorded.path} is stale: {problem}")
        return []
    entry = _declaring_entry(recorded, path, workspace) if workspace else None
    if entry and entry.original:
        if header.engine.casefold() != entry.original.casefold():
            maker = f"was made by {header.engine}, and the original is {entry.original}"
            raise InconclusiveError(f"{recorded.path} {maker}; {_RENEW}")
        assert workspace
        _check_overrides(recorded, scenario, path, workspace)
    if removed := [name for name in header.set if not find_name(name, flatten(scenario.overrides))]:
        problem = f"was recorded with {abridge(removed)} in the scenario's set, which no longer has it"
        raise InconclusiveError(f"{recorded.path} {problem}; record it again")
    return list(_check_engine(recorded, dependencies, workspace))


def read_dependencies(recorded: RecordedTrace) -> Dependencies | None:
    if not (recorded.end and recorded.end.dependencies is not None):
        return None
    try:
        return Dependencies.model_validate(recorded.end.dependencies)
    except pydantic.ValidationError:
        raise InconclusiveError(f"{recorded.path} has a damaged list of dependencies; record it again") from None


def _declaring_entry(recorded: RecordedTrace, scenario: Path, workspace: Workspace) -> ComparisonEntry | None:
    """The `[[comparisons]]` entry whose recordings folder contains this recording."""
    containing = [
        each
        for each in workspace.settings.comparisons
        if each.recordings and recorded.path.resolve().is_relative_to((workspace.root / each.recordings).resolve())
    ]
    own = (each for each in containing if workspace.lies_in(scenario.absolute(), each.scenarios))
    return next(own, next(iter(containing), None))


def _check_overrides(recorded: RecordedTrace, scenario: Scenario, path: Path, workspace: Workspace) -> None:
    """Raise unless the recording was made with the scenario's tuning values and no others."""
    header = recorded.header
    base = header.tuning_base or header.tuning or ""
    wanted = flatten(scenario.overrides)
    if header.tuning != base:
        with suppress(LastroError):
            finder = TuningFinder({base: Tuning(base, real=True)}, workspace.tunings)
            wanted = finder.resolve(scenario.tuning, path.parent).overridden(scenario.overrides, path).overrides
    sides = [{name.casefold(): value for name, value in each.items()} for each in (header.overrides or {}, wanted)]
    if differing := sorted(name for name in {*sides[0], *sides[1]} if sides[0].get(name) != sides[1].get(name)):
        raise InconclusiveError(f"{recorded.path} was recorded with another value of {abridge(differing)}; {_RENEW}")


def _check_engine(
    recorded: RecordedTrace, recorded_with: Dependencies | None, workspace: Workspace | None
) -> Iterator[str]:
    name = find_name(recorded.header.engine, workspace.settings.engines if workspace else ())
    absent = f"the original, {recorded.header.engine}, is not here, so its recordings are taken as they are"
    if workspace and name and recorded_with and not recorded_with.parts:
        drift = find_drift(recorded_with, workspace, name)
        if drift.changed and not _is_rebuilt_the_same(recorded_with, drift.changed, workspace, name):
            raise StaleError(recorded.path, drift.changed)
        if drift.other_line_ends and not (recorded_with.is_crlf_checkout or _has_crlf(recorded.path)):
            raise StaleError(recorded.path, [f"the line ends of {each}" for each in drift.other_line_ends])
        for each in drift.other_line_ends:
            yield f"git has changed the line ends of {each} since it was recorded; add `{each} -text` to .gitattributes"
        yield from [absent] * drift.is_absent
    elif recorded_with and recorded_with.parts:
        current = _engine_dependencies(recorded.header.engine, workspace)
        if current is None:
            yield absent
        elif changed := [
            part for part in {**recorded_with.parts, **current} if recorded_with.parts.get(part) != current.get(part)
        ]:
            raise StaleError(recorded.path, changed)
    elif recorded_with:
        yield absent
    elif workspace and name and name != workspace.remake:
        _check_build_hash(recorded, workspace, name)
        yield _unknown_dependencies_note(name)
    elif not name and _engine_dependencies(recorded.header.engine, workspace) is not None:
        yield _unknown_dependencies_note(recorded.header.engine)


def _unknown_dependencies_note(engine: str) -> str:
    renew = "`lastro lab record --again` renews it"
    return f"the recording does not say what it depends on, so a change to {engine} may go unnoticed; {renew}"


def _is_rebuilt_the_same(recorded_with: Dependencies, changed: list[str], workspace: Workspace, name: str) -> bool:
    """Whether only guessed sources have changed, and a rebuild gives the same program.

    A file that was guessed to be a source may belong to the remake, as when one Makefile builds both.
    """
    if not set(changed) <= set(recorded_with.guessed):
        return False
    with suppress(LastroError):
        build_once(workspace.root, name, workspace.settings.engines[name])
        return is_built_the_same(recorded_with, workspace)
    return False


def _engine_dependencies(engine: str, workspace: Workspace | None) -> dict[str, str] | None:
    """The dependencies that the engine reports. None if it is not installed, or reports none."""
    with suppress(LastroError):
        if find_engine_name(engine, workspace):
            made = load_engine(engine, workspace).engine
            with engine_guard():
                return dict(made.dependencies()) if isinstance(made, Dependent) else None
    return None


def _check_build_hash(recorded: RecordedTrace, workspace: Workspace, name: str) -> None:
    """For a recording without dependencies, check the hash of the files that the program's command names."""
    entry = workspace.settings.engines[name]
    files = named_files(entry.run, workspace.root) if entry.run and not (entry.build or entry.built) else []
    is_absent = any(
        Path(word).suffix in CODE_SUFFIXES and not (workspace.root / word).exists() for word in entry.run or ()
    )
    if is_absent or not (recorded.header.build_hash and files):
        return
    contents = [file.read_bytes() for file in files]
    unix = [each.replace(b"\r\n", b"\n") for each in contents]
    spellings = (contents, unix, [each.replace(b"\n", b"\r\n") for each in unix])
    if all(hashlib.sha256(b"".join(each)).hexdigest() != recorded.header.build_hash for each in spellings):
        raise StaleError(recorded.path, [workspace.name_of(file) for file in files])


def _has_crlf(trace: Path) -> bool:
    """Whether git converted the checkout's line ends. Lastro itself never writes CRLF in a trace."""
    with trace.open("rb") as file:
        return file.readline().endswith(b"\r\n")
