"""The workspace: a folder with a `lastro.toml`, which names a project's engines and folders."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from pydantic import Field, model_validator

from lastro.core.documents import Document, StrictModel, WholeNumber
from lastro.core.engine_settings import TIMEOUT_S_DEFAULT, Command, EngineEntry, Paths
from lastro.core.errors import BadInputError, in_file
from lastro.core.layout_settings import RecordFormat
from lastro.core.names import find_name, match_name
from lastro.core.workspace_root import WORKSPACE_FILE, find_root

FRESH_CASES = 24
ALL_SCENARIOS = "*"


class PipelineEntry(RecordFormat):
    """A `[pipelines.NAME]` table, for a copybook or scripts. `{input}` is the file and `{out}` an empty folder."""

    patterns: list[str] = Field(min_length=1, description="The names of its files, such as `*.rec`.")
    validate_: Command | None = Field(None, alias="validate", description="Exits with 0 if the file is valid.")
    export: Command | None = None
    suite: str = "workspace"
    timeout_s: float = Field(TIMEOUT_S_DEFAULT, gt=0, description="How long a command may take over one file.")

    @model_validator(mode="after")
    def _check_commands(self) -> Self:
        has_command = bool(self.validate_ or self.export)
        if not (has_command or self.copybook):
            raise ValueError("a pipeline needs a command; give 'validate', 'export' or both, or a 'copybook'")
        if has_command and (keys := self.model_fields_set & RecordFormat.model_fields.keys()):
            raise ValueError(f"{min(keys)!r} is for a pipeline without commands; remove one or the other")
        return self


class AcceptedDifference(StrictModel):
    """A deliberate difference. It says what each side gives, so that it cannot hide a later change in either."""

    scenario: str = Field(ALL_SCENARIOS, description="A file or a folder. By default all scenarios, and the fuzzer.")
    what: str = Field(description="A measure, a timeline, a kind of event or a record, as the comparison names it.")
    reason: str = Field(pattern=r"\S")
    original: Any = None
    remake: Any = None
    gap: float | None = Field(None, description="For a timeline, in place of `original` and `remake`.")
    digest: str | None = Field(None, description="For events, or a field of many records: of all the differences.")


class ComparisonEntry(StrictModel):
    """A `[[comparisons]]` table: scenarios on which the remake is compared with an original."""

    scenarios: Paths = Field(min_length=1)
    recordings: str | None = Field(None, description="A folder. Without it, the original runs each time.")
    original: str | None = Field(None, description="The engine. With `recordings`, it runs only to make them.")
    tuning: str | None = Field(None, description="The remake's, in place of the scenario's.")
    open: Paths = Field([], description="Those whose gaps are work to do. They are measured, and do not fail the gate.")
    fresh: WholeNumber = Field(FRESH_CASES, ge=0, le=100_000, description="How many fresh cases the gate tries.")

    @model_validator(mode="after")
    def _check_source(self) -> Self:
        if not (self.recordings or self.original):
            raise ValueError("a comparison needs an original; give 'recordings', 'original' or both")
        return self


class Goal(StrictModel):
    """A `[[goals]]` table: a piece of work, and the scenarios that show that it is done."""

    title: str = Field(pattern=r"\S")
    priority: WholeNumber = Field(1, ge=1, description="1 comes first.")
    scenarios: Paths = Field([], description="The goal is met when these pass, and match the original.")
    topic: str | None = Field(None, description="Of its canon, its questions and its fixes.")


class Settings(Document):
    """The contents of `lastro.toml`."""

    remake: str | None = Field(None, description="The engine that runs a scenario unless another is asked for.")
    scenarios: str = "scenarios"
    tunings: str = "tunings"
    engines: dict[str, EngineEntry] = Field(default_factory=dict)
    pipelines: dict[str, PipelineEntry] = Field(default_factory=dict)
    accept: list[AcceptedDifference] = []
    comparisons: list[ComparisonEntry] = []
    goals: list[Goal] = []
    folders: Paths = Field([], description="Outside the workspace, what `lastro mcp` may be given paths in.")


@dataclass(frozen=True)
class Workspace:
    """A project's root folder and its settings."""

    root: Path
    settings: Settings

    @property
    def file(self) -> Path:
        return self.root / WORKSPACE_FILE

    @property
    def scenarios(self) -> Path:
        return self.root / self.settings.scenarios

    @property
    def tunings(self) -> Path:
        return self.root / self.settings.tunings

    def is_plain_program(self, engine: str | None) -> bool:
        """Whether this engine, or the default one, is a plain program. It is not loaded, as that would build it."""
        engines = self.settings.engines
        name = find_name(engine or self.settings.remake or next(iter(engines), ""), engines)
        return bool(name and engines[name].is_plain)

    def plain_program(self, engine: str) -> EngineEntry | None:
        """The entry of the plain program of this name, with what it shares through `like`."""
        engines = self.settings.engines
        name = find_name(engine, engines)
        if name is None or not (entry := engines[name]).is_plain:
            return None
        if not entry.like:
            return entry
        models = [other for other, each in engines.items() if each.is_plain and not each.like]
        with in_file(self.file, ("engines", name)):
            return entry.sharing(engines[match_name("plain program", entry.like, models, ("like",))])

    @property
    def remake(self) -> str | None:
        """The default engine's name, or None if that is left to what is installed."""
        engines = self.settings.engines
        named = self.settings.remake and (find_name(self.settings.remake, engines) or self.settings.remake)
        return named or (next(iter(engines)) if len(engines) == 1 else None)

    @property
    def originals(self) -> set[str]:
        """The engines that comparisons name as original or that the remake is `like`, or else the other of two."""
        engines, remake = self.settings.engines, self.remake
        named = {
            find_name(each.original, engines) or each.original for each in self.settings.comparisons if each.original
        }
        if remake in engines and (model := find_name(engines[remake].like or "", engines)):
            named.add(model)
        return named or (engines.keys() - {remake} if remake in engines and len(engines) == 2 else set())

    def name_of(self, path: Path) -> str:
        """The normalised path relative to the root, with forward slashes."""
        return os.path.relpath(self.root / path, self.root).replace(os.sep, "/")

    def lies_in(self, path: Path | str, places: Iterable[str]) -> bool:
        """Whether it is one of these files, or inside one of these folders."""
        whole = _as_prefix(self.root, path)
        return any(whole.startswith(_as_prefix(self.root, place)) for place in places)


@lru_cache(maxsize=4096)
def _as_prefix(root: Path, path: Path | str) -> str:
    """The normalised path and a final separator. Each run asks about the same few, and `pathlib` is slow."""
    return os.path.normcase(os.path.normpath(root / path)).rstrip(os.sep) + os.sep


def find_workspace() -> Workspace | None:
    """The nearest workspace at or above the current folder, or None."""
    root = find_root()
    return read_workspace(root) if root else None


def read_workspace(root: Path) -> Workspace:
    return Workspace(root, Settings.read(root / WORKSPACE_FILE))


def workspace_at(root: Path) -> Workspace:
    """The workspace in this folder, with default settings if it has no workspace file."""
    return read_workspace(root) if (root / WORKSPACE_FILE).is_file() else Workspace(root, Settings.model_validate({}))


def require_workspace() -> Workspace:
    if workspace := find_workspace():
        return workspace
    raise BadInputError(f"there is no {WORKSPACE_FILE} here or above; run `lastro init`")
