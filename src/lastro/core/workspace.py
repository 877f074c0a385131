"""The workspace: a folder with a `lastro.toml`, which names a project's engines and folders."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import Field

from lastro.core.documents import Document, Model

WORKSPACE_FILE = "lastro.toml"


class EngineEntry(Model):
    python: str = Field(description="`module:Class`, or `file.py:Class` relative to the workspace.")
    tuning: str | None = Field(None, description="The one tuning of an engine that declares none itself.")


class AcceptedDifference(Model):
    """A deliberate difference. It says what each side gives, so that it cannot hide a later change in either."""

    scenario: str = Field(description="The scenario's file, relative to the workspace.")
    what: str = Field(description="A measure, a timeline or a record, named as the comparison names it.")
    reason: str = Field(pattern=r"\S")
    original: Any = None
    remake: Any = None
    gap: float | None = Field(None, description="For a timeline, in place of `original` and `remake`.")


class Settings(Document):
    remake: str | None = Field(None, description="The engine that runs a scenario unless another is asked for.")
    scenarios: str = "scenarios"
    tunings: str = "tunings"
    engines: dict[str, EngineEntry] = Field(default_factory=dict)
    accept: list[AcceptedDifference] = []


@dataclass(frozen=True)
class Workspace:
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


def find_workspace() -> Workspace | None:
    """The nearest workspace at or above the current folder, or None."""
    here = Path.cwd()
    for folder in (here, *here.parents):
        if (folder / WORKSPACE_FILE).is_file():
            return Workspace(folder, Settings.read(folder / WORKSPACE_FILE))
    return None
