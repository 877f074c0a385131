"""The files by which a workspace's remake is measured, as opposed to the remake's own. Names are from the root."""

import shlex
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from lastro.compare.declared import find_declared
from lastro.core.errors import BadInputError
from lastro.core.places import WORKSPACE_FILE
from lastro.core.workspace import EngineEntry, Workspace
from lastro.lab.protocol.builds import named_files
from lastro.lab.scenario import Scenario
from lastro.lab.trace import TRACE_FILE
from lastro.loop.surveying import regression_scenarios
from lastro.memory.rules import read_rules
from lastro.memory.store import Knowledge
from lastro.memory.trees import own_files


def yardsticks(workspace: Workspace) -> list[str]:
    parts = scenario_files, recorded_files, original_files, input_files, _rule_files
    return list(dict.fromkeys([WORKSPACE_FILE, *(name for part in parts for name in part(workspace))]))


def originals(workspace: Workspace) -> set[str]:
    """The engines' names."""
    return {entry.original for entry in workspace.settings.comparisons if entry.original}


def scenario_files(workspace: Workspace) -> list[str]:
    return _files(workspace, [*regression_scenarios(workspace), *find_declared(workspace)])


def recorded_files(workspace: Workspace) -> list[str]:
    """A recording that only a claim names is one too, so any trace that git would keep counts."""
    kept = [name for name in own_files(workspace.root) if Path(name).name == TRACE_FILE]
    return _files(
        workspace, [*kept, *(entry.recordings for entry in workspace.settings.comparisons if entry.recordings)]
    )


def original_files(workspace: Workspace) -> list[str]:
    """What an original's `sources` name, and what its commands name that no other engine's do."""
    engines, own = workspace.settings.engines, originals(workspace)
    theirs = {name for key in engines if key not in own for name in _named_by(workspace, engines[key])}
    named = [name for key in engines if key in own for name in _named_by(workspace, engines[key]) if name not in theirs]
    return _files(workspace, [*named, *(path for key in engines if key in own for path in engines[key].sources)])


def input_files(workspace: Workspace) -> list[str]:
    scenarios = filter(None, (read_scenario(workspace, name) for name in scenario_files(workspace)))
    return _files(workspace, [name for each in scenarios if isinstance(name := each.setup.get("input_file"), str)])


def read_scenario(workspace: Workspace, name: str) -> Scenario | None:
    with suppress(BadInputError):
        return Scenario.read(workspace.root / name)
    return None


def _rule_files(workspace: Workspace) -> list[str]:
    """The rules, and the scripts that their checks run from the knowledge's folder."""
    knowledge = Knowledge(workspace.root)
    names = [knowledge.relative(knowledge.rules)]
    for rule in read_rules(knowledge)[0].values():
        with suppress(ValueError):
            files = named_files(shlex.split(rule.check), workspace.root)
            names += [workspace.name_of(file) for file in files if file.is_relative_to(knowledge.folder)]
    return _files(workspace, names)


def _named_by(workspace: Workspace, entry: EngineEntry) -> list[str]:
    commands = [[entry.python.rpartition(":")[0]] if entry.python else None, entry.command, entry.run, entry.build]
    return [workspace.name_of(file) for words in filter(None, commands) for file in named_files(words, workspace.root)]


def _files(workspace: Workspace, places: Iterable[str]) -> list[str]:
    """Those inside the workspace."""
    paths = [workspace.root / place for place in places if workspace.lies_in(place, ["."])]
    found = (file for path in paths for file in (sorted(path.rglob("*")) if path.is_dir() else [path]))
    return list(dict.fromkeys(workspace.name_of(file) for file in found if file.is_file()))
