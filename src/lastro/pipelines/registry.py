"""Finds pipelines: the workspace's own first, then the installed suites."""

import importlib.metadata
import inspect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from lastro.core.errors import BadInputError
from lastro.core.names import match_name
from lastro.core.plugins import describe_exception, entry_points, import_file
from lastro.core.workspace import Workspace
from lastro.pipelines.pipeline import Pipeline, Product, Suite
from lastro.pipelines.scripts import declared_pipeline

SUITES_GROUP = "lastro.suites"
PIPELINES_FOLDER = "pipelines"


@dataclass(frozen=True)
class PipelineRegistry:
    """The available pipelines and products, and which of them the user chose."""

    steps: Sequence[Pipeline | Product]
    suites: dict[str, Suite]
    """The installed suites, by name."""
    chosen: set[str]
    """The steps whose files are to be worked on. The others still open archives, and parse related files."""

    @property
    def has_all(self) -> bool:
        return len(self.chosen) == len(self.steps)


def find_pipelines(workspace: Workspace | None, chosen: Sequence[str] = ()) -> PipelineRegistry:
    """`chosen` names pipelines and suites, or is empty for all."""
    steps = [*_own_steps(workspace)] if workspace else []
    suites: dict[str, Suite] = {entry.name: entry.load() for entry in installed_suites()}
    for name, suite in suites.items():
        for step in suite.steps:
            step.suite = name
        # The workspace may replace an installed pipeline with its own of that name.
        steps += [step for step in suite.steps if all(step.name != each.name for each in steps)]
    known = dict.fromkeys(name for step in steps for name in (step.suite, step.name))
    names = {match_name("pipeline or suite", name, known) for name in chosen}
    return PipelineRegistry(
        steps, suites, {step.name for step in steps if not names or {step.name, step.suite} & names}
    )


def installed_suites() -> list[importlib.metadata.EntryPoint]:
    """The entry points of the installed suites, sorted by name and not yet loaded."""
    return sorted(entry_points(SUITES_GROUP), key=lambda entry: entry.name)


def write_sample(name: str, out: Path, *, is_full: bool) -> None:
    suites = {each: suite.write_sample for each, suite in find_pipelines(None).suites.items() if suite.write_sample}
    write = suites[match_name("suite", name, suites)]
    if out.is_file() or (out.is_dir() and any(out.iterdir())):
        raise BadInputError("is not empty; name a new folder", file=out)
    write(out, is_full)


def own_files(workspace: Workspace) -> list[Path]:
    """The Python files in the workspace's `pipelines` folder, except tests."""
    files = sorted((workspace.root / PIPELINES_FOLDER).glob("*.py"))
    return [file for file in files if not file.name.startswith(("test_", "conftest", "."))]


def _own_steps(workspace: Workspace) -> Iterator[Pipeline | Product]:
    steps: list[Pipeline | Product] = [
        declared_pipeline(*each, workspace.root) for each in workspace.settings.pipelines.items()
    ]
    for file in own_files(workspace):
        for step in steps_in(file):
            if any(step.name == each.name for each in steps):
                raise BadInputError(f"another pipeline is already named {step.name!r}; rename one", file=file)
            steps.append(step)
    yield from steps


def steps_in(file: Path) -> list[Pipeline | Product]:
    try:
        module = import_file(file)
        kinds = [kind for _, kind in inspect.getmembers(module, inspect.isclass) if kind.__module__ == module.__name__]
        return [kind() for kind in kinds if issubclass(kind, Pipeline | Product) and "name" in vars(kind)]
    except (Exception, SystemExit) as error:
        raise BadInputError(f"cannot be loaded: {describe_exception(error)}", file=file) from None
