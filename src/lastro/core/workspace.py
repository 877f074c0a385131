"""The workspace: a folder with a `lastro.toml`, which names a project's engines and folders."""

import os
import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, TypeAdapter, ValidationError, model_validator

from lastro.core.documents import Document, Model, WholeNumber
from lastro.core.errors import BadInputError
from lastro.core.names import find_name, quote
from lastro.core.places import WORKSPACE_FILE, find_root
from lastro.core.validation import explain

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
        raise ValueError(f"{operator!r} needs a shell, and none is run; write sh -c '...', or use a script")
    return words


def _check_words(words: list[str]) -> list[str]:
    if not words or not words[0] or "\0" in "".join(words):
        raise ValueError(f"{quote(words)} is not a command; name a program, and then its arguments")
    return words


Command = Annotated[list[str], BeforeValidator(_split), AfterValidator(_check_words)]


def read_command(text: str, option: str) -> list[str]:
    """One that is given on the command line."""
    try:
        return TypeAdapter[list[str]](Command).validate_python(text)
    except ValidationError as error:
        raise BadInputError(explain(error, Command).problem, file=option) from None


class BatchInput(Model):
    """How a scenario's commands become the lines that a plain program reads."""

    fields: dict[str, dict[str, Any]] = Field(min_length=1, description="A JSON Schema for each.")
    line: str | None = Field(None, description="A format with the fields in braces. By default, a line of JSON.")


class BatchOutput(Model):
    """How the lines that a plain program prints become records."""

    record: str = Field("row", pattern=r"^[A-Za-z_]\w*$")
    fields: dict[str, Literal["text", "decimal", "date"]] = Field(min_length=1)
    key: list[str] = Field([], description="By default, records are matched by position.")
    format: Literal["csv", "json"] = "csv"
    delimiter: str = Field(",", min_length=1, max_length=1)
    pattern: str | None = Field(None, description="In place of a format, a regular expression with named groups.")


class EngineEntry(Model):
    python: str | None = Field(None, description="`module:Class`, or `file.py:Class` relative to the workspace.")
    command: Command | None = Field(None, description="A program that speaks the protocol, run in the workspace.")
    run: Command | None = Field(None, description="A plain program, which reads input and prints records.")
    input: BatchInput | None = None
    output: BatchOutput | None = None
    encoding: str = Field("utf-8", description="Of a plain program's input and output.")
    like: str | None = Field(None, description="Another plain program, whose `input` and `output` this one shares.")
    sources: list[str] = Field([], description="An original's files and folders, which an agent must leave alone.")
    build: Command | None = Field(None, description="Run in the workspace, once, before the engine is first used.")
    built: list[str] = Field([], description="The files that a run hashes. By default, those that `command` names.")
    timeout_s: float = Field(TIMEOUT_S_DEFAULT, gt=0, description="How long the program may take over one answer.")
    tuning: str | None = Field(None, description="The one tuning of an engine that declares none itself.")

    @model_validator(mode="after")
    def _check_sort(self) -> Self:
        if [self.python, self.command, self.run].count(None) != 2:
            raise ValueError("an engine is either a program or a class; give one of 'command' and 'python', or 'run'")
        if self.run is None and (keys := self.model_fields_set & {"input", "output", "encoding", "like"}):
            raise ValueError(f"{min(keys)!r} is for a plain program; remove it, or start the program with 'run'")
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


Paths = Annotated[list[str], BeforeValidator(lambda paths: [paths] if isinstance(paths, str) else paths)]
"""Files and folders, relative to the workspace."""


class ComparisonEntry(Model):
    """Scenarios on which the remake is held against an original."""

    scenarios: Paths = Field(min_length=1)
    recordings: str | None = Field(None, description="A folder. Without it, the original runs each time.")
    original: str | None = Field(None, description="The engine. With `recordings`, it runs only to make them.")
    tuning: str | None = Field(None, description="The remake's, in place of the scenario's.")
    open: Paths = Field([], description="Those whose gaps are work to do. They are measured, and do not fail the gate.")

    @model_validator(mode="after")
    def _check_source(self) -> Self:
        if not (self.recordings or self.original):
            raise ValueError("a comparison needs an original; give 'recordings', 'original' or both")
        return self


class Goal(Model):
    title: str = Field(pattern=r"\S")
    priority: WholeNumber = Field(1, ge=1, description="1 comes first.")
    scenarios: Paths = Field([], description="The goal is met when these pass, and match the original.")
    topic: str | None = Field(None, description="Of its canon, its questions and its fixes.")


class Settings(Document):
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
        """None is the default engine. It is not loaded, as that would build it."""
        engines = self.settings.engines
        name = find_name(engine or self.settings.remake or next(iter(engines), ""), engines)
        return bool(name and engines[name].run)

    def name_of(self, path: Path) -> str:
        """A path from the root, spelt one way."""
        return Path(os.path.relpath(self.root / path, self.root)).as_posix()

    def lies_in(self, path: Path | str, places: Iterable[str]) -> bool:
        """Whether it is one of these files, or inside one of these folders."""
        whole = Path(os.path.normpath(self.root / path))
        return any(whole.is_relative_to(os.path.normpath(self.root / place)) for place in places)


def find_workspace() -> Workspace | None:
    """The nearest workspace at or above the current folder, or None."""
    root = find_root()
    return read_workspace(root) if root else None


def read_workspace(root: Path) -> Workspace:
    return Workspace(root, Settings.read(root / WORKSPACE_FILE))


def need_workspace() -> Workspace:
    if workspace := find_workspace():
        return workspace
    raise BadInputError(f"there is no {WORKSPACE_FILE} here or above; run `lastro init`")
