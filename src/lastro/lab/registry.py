"""Finds and loads engines by name: in the workspace first, then among the installed entry points."""

import dataclasses
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from lastro.core.engine_settings import EngineEntry
from lastro.core.errors import BadInputError, EngineError, in_file
from lastro.core.names import find_name, match_name, suggest
from lastro.core.plugins import catch_plugin_errors, entry_points, import_class
from lastro.core.workspace import Workspace
from lastro.lab.engine import Description, Engine, Presenter, ReportProgress, Schemas, Tuning
from lastro.lab.ui_model import Interface

ENGINES_GROUP = "lastro.engines"
FINDERS_GROUP = "lastro.engine_finders"
"""Entry points that discover engines at run time. Each is a function that returns engine factories by name."""
DEMOS_GROUP = "lastro.demos"


def engine_guard() -> AbstractContextManager[None]:
    """A context in which an unexpected exception from an engine's code becomes an `EngineError`."""
    return catch_plugin_errors("engine", EngineError)


@dataclass(frozen=True)
class LoadedEngine:
    """An engine together with its description."""

    engine: Engine
    description: Description

    def prepare(self, report: ReportProgress) -> None:
        with engine_guard():
            self.engine.prepare(report)

    @cached_property
    def schemas(self) -> Schemas:
        with engine_guard():
            return self.engine.schemas()

    @cached_property
    def interface(self) -> Interface | None:
        with engine_guard():
            return self.engine.interface() if isinstance(self.engine, Presenter) else None


def load_engine(engine: Engine | str | None, workspace: Workspace | None, *, source: str = "--engine") -> LoadedEngine:
    """The given engine, the one of that name, or else the default one. `source` is where the user wrote the name."""
    if engine is not None and not isinstance(engine, str):
        with engine_guard():
            return LoadedEngine(engine, engine.describe())
    own = workspace.settings.engines if workspace else {}
    name = _choose_name(engine, workspace, source)
    with engine_guard():
        if workspace and name in own:
            return _load_from_workspace(name, workspace)
        installed = entry_points(ENGINES_GROUP)
        made = installed[name].load()() if name in installed.names else _discover_engines()[name]()
        return LoadedEngine(made, dataclasses.replace(made.describe(), name=name))


def engine_names(workspace: Workspace | None) -> list[str]:
    installed = entry_points(ENGINES_GROUP)
    own = workspace.settings.engines if workspace else {}
    return list(dict.fromkeys([*own, *sorted({*installed.names, *_discover_engines()})]))


def suggested_engine_names(workspace: Workspace | None) -> list[str]:
    """The names to suggest in a message: the workspace's own engines if it has any, or else the installed ones."""
    return list(workspace.settings.engines) if workspace and workspace.settings.engines else engine_names(workspace)


def find_engine_name(asked: str, workspace: Workspace | None) -> str | None:
    """Installed engines are looked for only if the workspace has none of that name."""
    own = workspace.settings.engines if workspace else {}
    return find_name(asked, own) or find_name(asked, engine_names(workspace))


def _discover_engines() -> dict[str, Callable[[], Engine]]:
    finders = entry_points(FINDERS_GROUP)
    return {name: make for finder in finders for name, make in finder.load()().items()}


def find_demo() -> tuple[str, Path]:
    """The name of the engine that provides a demo, and the demo's scenario."""
    demos = sorted(entry_points(DEMOS_GROUP), key=lambda entry: entry.name)
    if not demos:
        raise BadInputError("no installed package provides a demo; install Lastro again")
    with engine_guard():
        return demos[0].name, demos[0].load()()


def _match_engine(asked: str, workspace: Workspace | None) -> str:
    return find_engine_name(asked, workspace) or match_name("engine", asked, suggested_engine_names(workspace))


def _choose_name(asked: str | None, workspace: Workspace | None, source: str) -> str:
    if asked is not None:
        with in_file(source):
            return _match_engine(asked, workspace)
    if workspace and workspace.settings.remake is not None:
        with in_file(workspace.file, ("remake",)):
            return _match_engine(workspace.settings.remake, workspace)
    own, names = workspace.settings.engines if workspace else {}, suggested_engine_names(workspace)
    with_demos = entry_points(DEMOS_GROUP).names.intersection(names)
    candidates = list(own or with_demos or names)
    if len(candidates) != 1:
        raise BadInputError(
            f"no engine is the default; set `remake` in lastro.toml or pass --engine: {suggest('', names)}"
        )
    return candidates[0]


def _load_from_workspace(name: str, workspace: Workspace) -> LoadedEngine:
    entry = workspace.settings.engines[name]
    with in_file(workspace.file, ("engines", name)):
        engine, build_hash = _create_engine(name, entry, workspace)
        described = engine.describe()
        description = dataclasses.replace(described, name=name, build_hash=build_hash or described.build_hash)
        if entry.is_plain:
            return LoadedEngine(engine, description)
        if entry.tuning is None:
            if not description.tunings:
                raise BadInputError('the engine declares no tuning; name its one here, as in tuning = "production"')
            return LoadedEngine(engine, description)
        if description.tunings:
            raise BadInputError(f"{entry.tuning!r} has no effect, as the engine has tunings; remove it", ("tuning",))
        return LoadedEngine(engine, dataclasses.replace(description, tunings=[Tuning(entry.tuning, real=True)]))


def _create_engine(name: str, entry: EngineEntry, workspace: Workspace) -> tuple[Engine, str | None]:
    """Returns the engine and its build hash. The imports are local so that only the kind of engine in use is loaded."""
    from lastro.lab.builds import build_once

    root = workspace.root
    build_hash = build_once(root, name, entry)
    if entry.is_plain:
        from lastro.lab.plain_programs.engine import PlainProgramEngine

        return PlainProgramEngine(name, workspace), build_hash
    if entry.python is not None:
        return import_class(entry.python, root)(), build_hash

    from lastro.lab.protocol.running_engines import get_or_start_program

    return get_or_start_program(root, name, entry), build_hash
