"""The cache of the engine programs that this process has started, so that loading one again reuses its process."""

import os
from pathlib import Path

from lastro.core.engine_settings import EngineEntry
from lastro.core.errors import BadInputError
from lastro.lab.builds import finished_builds
from lastro.lab.protocol.client import ProgramEngine
from lastro.lab.protocol.connection import LaunchSettings

ANCESTORS_VARIABLE = "LASTRO_STARTED_AS"
"""Lists the engines that a process descends from, one a line, so that an engine that starts itself is detected."""

_running: dict[tuple[Path, str], ProgramEngine] = {}


def get_or_start_program(root: Path, name: str, entry: EngineEntry) -> ProgramEngine:
    assert entry.command
    if (root, name) not in _running:
        _running[root, name] = ProgramEngine(
            LaunchSettings(entry.command, root, entry.timeout_s, {**_environment(root, name), **entry.env})
        )
    return _running[root, name]


def close_programs() -> None:
    """Closes every program and clears the builds, so that the next load builds and starts each engine again."""
    finished_builds.clear()
    while _running:
        _running.popitem()[1].close()


def _environment(root: Path, name: str) -> dict[str, str]:
    lineage, this = os.environ.get(ANCESTORS_VARIABLE, "").splitlines(), f"{name} of {root}"
    if this in lineage:
        raise BadInputError(f"it serves {name!r}, and so starts itself without end; rename this engine", ("command",))
    return {**os.environ, ANCESTORS_VARIABLE: "\n".join([*lineage, this])}
