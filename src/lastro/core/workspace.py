"""The workspace: a folder with a `lastro.toml`, which names a project's engines and folders."""

import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from lastro.core.documents import Document, Model
from lastro.core.names import quote
from lastro.core.places import WORKSPACE_FILE, find_root

TIMEOUT_S_DEFAULT = 60
_SHELL_OPERATORS = ("&&", "||", "|", ";", "&", "<", ">", ">>", "2>", "2>&1")


def _split(command: object) -> object:
    """Text becomes words as a shell would split it, but no shell runs, so its operators are refused."""
    if not isinstance(command, str):
        return command
    try:
        words = shlex.split(command)
    except ValueError:
        raise ValueError(f"{quote(command)} leaves a quote or a backslash open; close it, or write a list") from None
    if operator := next((word for word in words if word in _SHELL_OPERATORS), None):
        raise ValueError(f'{operator!r} needs a shell, and none is run; write ["sh", "-c", "..."], or use a script')
    return words


def _check_words(words: list[str]) -> list[str]:
    if not words or not words[0] or "\0" in "".join(words):
        raise ValueError(f"{quote(words)} is not a command; name a program, and then its arguments")
    return words


Command = Annotated[list[str], BeforeValidator(_split), AfterValidator(_check_words)]


class EngineEntry(Model):
    python: str | None = Field(None, description="`module:Class`, or `file.py:Class` relative to the workspace.")
    command: Command | None = Field(None, description="A program that speaks the protocol, run in the workspace.")
    build: Command | None = Field(None, description="Run in the workspace, once, before the engine is first used.")
    built: list[str] = Field([], description="The files that a run hashes. By default, those that `command` names.")
    timeout_s: float = Field(TIMEOUT_S_DEFAULT, gt=0, description="How long the program may take over one answer.")
    tuning: str | None = Field(None, description="The one tuning of an engine that declares none itself.")

    @model_validator(mode="after")
    def _check_sort(self) -> Self:
        if (self.python is None) == (self.command is None):
            raise ValueError("an engine is either a program or a class; give one of 'command' and 'python'")
        if self.python is not None and "timeout_s" in self.model_fields_set:
            raise ValueError("'timeout_s' has no effect on an engine in Python; remove it")
        return self


class PipelineEntry(Model):
    """An existing script. `{input}` in a command is the file, and `{out}` an empty folder for what it makes."""

    patterns: list[str] = Field(min_length=1, description="The names of its files, such as `*.rec`.")
    validate_: Command | None = Field(None, alias="validate", description="Exits with 0 if the file is sound.")
    export: Command | None = None
    suite: str = "workspace"
    timeout_s: float = Field(TIMEOUT_S_DEFAULT, gt=0, description="How long a command may take over one file.")

    @model_validator(mode="after")
    def _check_commands(self) -> Self:
        if not (self.validate_ or self.export):
            raise ValueError("a pipeline needs a command; give 'validate', 'export' or both")
        return self


class AcceptedDifference(Model):
    """A deliberate difference. It says what each side gives, so that it cannot hide a later change in either."""

    scenario: str = Field(description="The scenario's file, relative to the workspace.")
    what: str = Field(description="A measure, a timeline or a record, named as the comparison names it.")
    reason: str = Field(pattern=r"\S")
    original: Any = None
    remake: Any = None
    gap: float | None = Field(None, description="For a timeline, in place of `original` and `remake`.")
    digest: str | None = Field(None, description="For a field of many records, of all its differences.")


class Settings(Document):
    remake: str | None = Field(None, description="The engine that runs a scenario unless another is asked for.")
    scenarios: str = "scenarios"
    tunings: str = "tunings"
    engines: dict[str, EngineEntry] = Field(default_factory=dict)
    pipelines: dict[str, PipelineEntry] = Field(default_factory=dict)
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
    root = find_root()
    return Workspace(root, Settings.read(root / WORKSPACE_FILE)) if root else None
