"""The scenarios to try an engine on when the user names none."""

from contextlib import suppress
from pathlib import Path

from lastro.core.errors import BadInputError
from lastro.core.workspace import Workspace
from lastro.lab.registry import LoadedEngine, find_demo
from lastro.lab.run.experiment import Experiment, RunOptions, load_experiment
from lastro.lab.run.scenario_discovery import find_scenarios


def default_experiments(engine: LoadedEngine, options: RunOptions) -> list[Experiment]:
    """The workspace's scenarios, or else the demo, without those that the engine refuses."""
    experiments = []
    for path in _default_scenarios(options.workspace):
        with suppress(BadInputError):  # It may be meant for another of the workspace's engines.
            experiments.append(load_experiment(path, engine, options))
    return experiments


def _default_scenarios(workspace: Workspace | None) -> list[Path]:
    if workspace and workspace.scenarios.is_dir():
        return find_scenarios([workspace.scenarios], workspace)
    with suppress(BadInputError):
        return [find_demo()[1]]
    return []
