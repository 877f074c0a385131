"""The workspace: a folder with a `lastro.toml`, which names a project's engines and folders."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, TypeAdapter, ValidationError, model_validator

from lastro.core.documents import Document, StrictModel, WholeNumber
from lastro.core.errors import BadInputError, in_file
from lastro.core.names import find_name, match_name, quote
from lastro.core.processes.command_line import split_command
from lastro.core.validation import explain
from lastro.core.workspace_root import WORKSPACE_FILE, find_root

TIMEOUT_S_DEFAULT = 60
FRESH_CASES = 24
ALL_SCENARIOS = "*"
LCOV_WORD = "{lcov}"
_SHELL_OPERATORS = ("&&", "||", "|", ";", "&", "<", ">", ">>", "2>", "2>&1")


def _split(command: object) -> object:
    """Split text into words. No shell runs the command, so shell operators are refused."""
    if not isinstance(command, str):
        return command
    try:
        words = split_command(command)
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
    """Parse a command that was given as the value of a command-line option."""
    try:
        return TypeAdapter[list[str]](Command).validate_python(text)
    except ValidationError as error:
        raise BadInputError(explain(error, Command).problem, file=option) from None


class BatchInput(StrictModel):
    """How a scenario's commands become the lines that a plain program reads."""

    fields: dict[str, dict[str, Any]] = Field(min_length=1, description="A JSON Schema for each.")
    line: str | None = Field(None, description="A format with the fields in braces. By default, a line of JSON.")


class BatchOutput(StrictModel):
    """The layout of what a plain program prints: how its lines become records, and which differences do not count."""

    record: str = Field("row", pattern=r"^[A-Za-z_]\w*$")
    fields: dict[str, Literal["text", "decimal", "date"]] = {}
    key: list[str] = Field([], description="By default, records are matched by position.")
    ordered: bool | None = Field(None, description="Whether order is compared. By default, only without a key.")
    ignore: list[str] = Field([], description="Fields that are not compared. In JSON, also paths such as `meta.at`.")
    trim: bool = Field(False, description="Whether the spaces and quotes around a cell are left out.")
    format: Literal["csv", "json"] = "csv"
    delimiter: str = Field(",", min_length=1, max_length=1)
    heading: bool = Field(False, description="Whether the first line names the columns, and so is no record.")
    pattern: str | None = Field(None, description="In place of a format, a regular expression with named groups.")

    @property
    def is_ordered(self) -> bool:
        return not self.key if self.ordered is None else self.ordered


class FileLayout(BatchOutput):
    """The layout of a file that a plain program writes."""

    encoding: str | None = Field(None, description="By default, the engine's.")


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _check_mask(pattern: str) -> str:
    try:
        re.compile(pattern)
    except (re.error, RecursionError, OverflowError) as error:
        raise ValueError(f"{quote(pattern)} is not a regular expression ({error})") from None
    return pattern


def _check_variables(variables: dict[str, str]) -> dict[str, str]:
    for name, value in variables.items():
        if not name or "=" in name or "\0" in name + value:
            raise ValueError(f"{quote(name)} cannot be set in an environment; remove any '=' or NUL character")
    return variables


Paths = Annotated[list[str], BeforeValidator(_as_list)]
"""Files and folders, relative to the workspace."""
Masks = Annotated[list[Annotated[str, AfterValidator(_check_mask)]], BeforeValidator(_as_list)]
Ignored = Annotated[
    list[Literal["stderr", "line_ends", "permissions", "times", "existing_files", "background"]],
    BeforeValidator(_as_list),
]

LOOSENING_LISTS = ("mask", "ignore", "ignore_files")
"""The keys of a plain program in which each item leaves something out of a comparison."""
COMPARISON_KEYS = (*LOOSENING_LISTS, "input", "output", "files", "encoding", "like", "uses")
"""The keys of a plain program that say what it is given and what is compared, as opposed to how it starts."""
_SHARED_VALUES = ("input", "output", "encoding", "tuning")
_SHARED_TABLES = ("env", "files")
_SHARED_LISTS = (*LOOSENING_LISTS, "exclude")
_ONLY_FOR_PLAIN = {"input", "output", "encoding", "like", "files", "uses", "coverage", *_SHARED_LISTS}


class EngineEntry(StrictModel):
    """An `[engines.NAME]` table: a Python class, a program that speaks the protocol, or a plain program."""

    python: str | None = Field(None, description="`module:Class`, or `file.py:Class` relative to the workspace.")
    command: Command | None = Field(None, description="A program that speaks the protocol, run in the workspace.")
    run: Command | None = Field(None, description="A plain program, run in a private copy of the workspace.")
    env: Annotated[dict[str, str], AfterValidator(_check_variables)] = Field({}, description="For its command.")
    input: BatchInput | None = None
    output: BatchOutput | None = None
    files: dict[str, FileLayout] = Field({}, description="Layouts of written files, by name or glob pattern.")
    mask: Masks = Field([], description="Regular expressions. Text that matches is not compared.")
    ignore: Ignored = Field([], description="What is not compared.")
    ignore_files: Paths = Field([], description="Written files that are not compared: names, folders or patterns.")
    encoding: str = Field("utf-8", description="Of a plain program's input and output.")
    like: str | None = Field(None, description="Another plain program, whose settings this one shares.")
    sources: Paths = Field([], description="An original's files and folders, besides those that its commands name.")
    uses: Paths = Field([], description="Files of the original, or recordings, that the remake is given after all.")
    exclude: Paths = Field([], description="Files and folders that are not copied into a run's folder.")
    build: Command | None = Field(None, description="Run in the workspace, once, before the engine is first used.")
    coverage: Command | None = Field(None, description="Runs in place of `run`, and writes LCOV to `{lcov}`.")
    built: list[str] = Field([], description="The files that a run hashes. By default, those that `command` names.")
    timeout_s: float = Field(TIMEOUT_S_DEFAULT, gt=0, description="How long the program may take over one answer.")
    tuning: str | None = Field(None, description="The one tuning of an engine that declares none itself.")

    @model_validator(mode="after")
    def _check_sort(self) -> Self:
        if [self.python, self.command, self.run].count(None) != 2:
            raise ValueError("an engine is either a program or a class; give one of 'command' and 'python', or 'run'")
        if self.run is None and (keys := self.model_fields_set & _ONLY_FOR_PLAIN):
            raise ValueError(f"{min(keys)!r} is for a plain program; remove it, or start the program with 'run'")
        if self.python is not None and (keys := self.model_fields_set & {"timeout_s", "env"}):
            raise ValueError(f"{min(keys)!r} has no effect on an engine in Python; remove it")
        if self.coverage and not any(LCOV_WORD in word for word in self.coverage):
            raise ValueError(f"'coverage' must say where it writes its LCOV file; put {LCOV_WORD} in the command")
        return self

    def sharing(self, model: "EngineEntry") -> "EngineEntry":
        """This entry with the settings of the one that it is `like`. Its own take precedence."""
        shared = {key: getattr(model, key) for key in _SHARED_VALUES if key not in self.model_fields_set}
        shared |= {key: getattr(model, key) | getattr(self, key) for key in _SHARED_TABLES}
        shared |= {key: list(dict.fromkeys(getattr(model, key) + getattr(self, key))) for key in _SHARED_LISTS}
        return self.model_copy(update=shared)


class PipelineEntry(StrictModel):
    """A `[pipelines.NAME]` table, for scripts. In a command, `{input}` is the file and `{out}` an empty folder."""

    patterns: list[str] = Field(min_length=1, description="The names of its files, such as `*.rec`.")
    validate_: Command | None = Field(None, alias="validate", description="Exits with 0 if the file is valid.")
    export: Command | None = None
    suite: str = "workspace"
    timeout_s: float = Field(TIMEOUT_S_DEFAULT, gt=0, description="How long a command may take over one file.")

    @model_validator(mode="after")
    def _check_commands(self) -> Self:
        if not (self.validate_ or self.export):
            raise ValueError("a pipeline needs a command; give 'validate', 'export' or both")
        return self


class AcceptedDifference(StrictModel):
    """A deliberate difference. It says what each side gives, so that it cannot hide a later change in either."""

    scenario: str = Field(ALL_SCENARIOS, description="A file or a folder. By default all scenarios, and the fuzzer.")
    what: str = Field(description="A measure, a timeline or a record, named as the comparison names it.")
    reason: str = Field(pattern=r"\S")
    original: Any = None
    remake: Any = None
    gap: float | None = Field(None, description="For a timeline, in place of `original` and `remake`.")
    digest: str | None = Field(None, description="For a field of many records, of all its differences.")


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
        return bool(name and engines[name].run)

    def plain_program(self, engine: str) -> EngineEntry | None:
        """The entry of the plain program of this name, with what it shares through `like`."""
        engines = self.settings.engines
        name = find_name(engine, engines)
        if name is None or not (entry := engines[name]).run:
            return None
        if not entry.like:
            return entry
        models = [other for other, each in engines.items() if each.run and not each.like]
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


def workspace_at(root: Path) -> Workspace:
    """The workspace in this folder, with default settings if it has no workspace file."""
    return read_workspace(root) if (root / WORKSPACE_FILE).is_file() else Workspace(root, Settings.model_validate({}))


def require_workspace() -> Workspace:
    if workspace := find_workspace():
        return workspace
    raise BadInputError(f"there is no {WORKSPACE_FILE} here or above; run `lastro init`")
