"""Keeps the last coverage in `.lastro/`, and returns it only while all that it came from is unchanged."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from lastro.compare.declared import find_declared
from lastro.core.atomic import write_json
from lastro.core.errors import BadInputError
from lastro.core.file_tree import digest_of, digest_of_file
from lastro.core.names import find_name
from lastro.core.workspace import Workspace
from lastro.coverage.model import Coverage
from lastro.lab.provenance.dependencies import Dependencies, find_drift
from lastro.lab.provenance.engine_files import files_named_in_command
from lastro.lab.scenario.model import Scenario
from lastro.memory.store import KnowledgeStore

NOT_MEASURED, OUT_OF_DATE = "not measured; run `lastro coverage`", "out of date; run `lastro coverage`"


class _Stored(BaseModel):
    """A measurement, with what it came from."""

    coverage: Coverage
    sources: dict[str, str | None]
    counted: dict[str, str | None]
    """Digests of the counted files. The dependencies lack those that no scenario ran, and the system's tools."""
    dependencies: list[Dependencies]


def scenarios_by_original(workspace: Workspace) -> dict[str, list[str]]:
    """The compared scenarios. An original that has only recordings goes by the name of their folder."""
    found = defaultdict(list)
    for name, declared in find_declared(workspace).items():
        original = declared.entry.original or str(declared.entry.recordings)
        found[find_name(original, workspace.settings.engines) or original].append(name)
    return dict(found)


def not_plain(workspace: Workspace, original: str) -> Coverage | None:
    """The result for an original that cannot be measured because it is not a plain program."""
    if (entry := workspace.plain_program(original)) and entry.program:
        return None
    return Coverage(original=original, problem="cannot be measured: it is not a plain program that can run here")


def source_digests(workspace: Workspace, original: str, scenarios: Sequence[str]) -> dict[str, str | None]:
    """Digests of the engine's table, the scenarios, their input files, and the files of the `coverage` command."""
    entry = workspace.plain_program(original)
    assert entry
    names = [*scenarios, *files_named_in_command(workspace, entry.coverage or (), outside=True)]
    for scenario in scenarios:
        with suppress(BadInputError):
            names += Scenario.read(workspace.root / scenario).input_files
    settings = digest_of(entry.model_dump_json().encode())
    return {"": settings} | {name: digest_of_file(workspace.root / name) for name in names}


def save_coverage(
    workspace: Workspace, coverage: Coverage, sources: dict[str, str | None], dependencies: Sequence[Dependencies]
) -> None:
    """`sources` must have been taken before the measurement. A workspace that cannot be written keeps nothing."""
    brief = coverage.model_copy(
        update={"tally": coverage.tally and coverage.tally.model_copy(update={"unreached": []})}
    )
    distinct = {each.model_dump_json(): each for each in dependencies}
    stored = _Stored(
        coverage=brief, sources=sources, counted=_counted(workspace, brief), dependencies=list(distinct.values())
    )
    with suppress(OSError, BadInputError):
        KnowledgeStore(workspace.root).cache()
        write_json(_file(workspace, coverage.original), stored.model_dump())


def known_coverage(workspace: Workspace) -> list[Coverage]:
    """For each original, its stored coverage, or why there is none. Nothing is built or run."""
    with suppress(BadInputError):  # The gate's own checks report what is wrong with the workspace.
        scenarios = scenarios_by_original(workspace)
        return [not_plain(workspace, name) or _load(workspace, name, scenarios[name]) for name in scenarios]
    return []


def _load(workspace: Workspace, original: str, scenarios: Sequence[str]) -> Coverage:
    try:
        stored = _Stored.model_validate_json(_file(workspace, original).read_bytes())
    except (OSError, ValidationError):
        return Coverage(original=original, problem=NOT_MEASURED)
    drifts = (find_drift(each, workspace, original) for each in stored.dependencies)
    if (
        stored.sources != source_digests(workspace, original, scenarios)
        or stored.counted != _counted(workspace, stored.coverage)
        or any(drift.changed or drift.other_line_ends or drift.is_absent for drift in drifts)
    ):
        return Coverage(original=original, problem=OUT_OF_DATE)
    return stored.coverage


def _counted(workspace: Workspace, coverage: Coverage) -> dict[str, str | None]:
    files = coverage.tally.files if coverage.tally else []
    return {name: digest_of_file(workspace.root / name) for name in files}


def _file(workspace: Workspace, original: str) -> Path:
    return workspace.root / ".lastro" / f"coverage-{digest_of(original.encode())}.json"
