"""An `[engines.NAME]` table of `lastro.toml`, and the commands and paths that it contains."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, TypeAdapter, ValidationError, model_validator

from lastro.core.documents import StrictModel
from lastro.core.errors import BadInputError
from lastro.core.layout_settings import BatchInput, BatchOutput, TableLayout
from lastro.core.names import quote
from lastro.core.processes.command_line import split_command
from lastro.core.validation import explain

TIMEOUT_S_DEFAULT = 60
LCOV_WORD, PORT_WORD, DATABASE_WORD = "{lcov}", "{port}", "{database}"
SQLITE_PREFIX = "sqlite:///"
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


def _check_url(url: str) -> str:
    if not re.fullmatch(r"https?://(?:[\w.-]+|\[[\da-fA-F:]+\])(?::\d{1,5})?(?:/[\w./~%-]*)?", url, re.ASCII):
        raise ValueError("is not a service's address; write one such as http://127.0.0.1:8000, with no password")
    return url


def _check_database(url: str) -> str:
    if url.startswith(SQLITE_PREFIX):
        if re.search(r"^/|^$|(^|/)\.\.(/|$)|[\\:?\0]", url.removeprefix(SQLITE_PREFIX)):
            raise ValueError("names no file inside the workspace; write a relative path, as in sqlite:///data/shop.db")
    elif not re.fullmatch(r"postgres(ql)?://[^\s#\[\]]*(\[[\da-fA-F:]+\])?[^\s#\[\]]*", url):
        raise ValueError("is not a database's URL; write sqlite:///shop.db, or postgresql://user@host/shop")
    return url


Paths = Annotated[list[str], BeforeValidator(_as_list)]
"""Files and folders, relative to the workspace."""
Masks = Annotated[list[Annotated[str, AfterValidator(_check_mask)]], BeforeValidator(_as_list)]
Ignored = Annotated[
    list[
        Literal[
            "stderr",
            "line_ends",
            "permissions",
            "umask",
            "owners",
            "times",
            "existing_files",
            "background",
            "terminal",
            "time_zone",
            "xdg_folders",
            "original_files",
            "hidden_files",
            "links",
            "optional_files",
            "schema",
            "used_database",
        ]
    ],
    BeforeValidator(_as_list),
]

LOOSENING_LISTS = ("mask", "ignore", "ignore_files", "ignore_headers", "ignore_tables", "generated")
"""The keys of a plain program in which each item leaves something out of a comparison."""
DATABASE_KEYS = ("database", "seed", "tables", "ignore_tables")
"""The keys that decide what a run's database contains, and what is read from it."""
COMPARISON_KEYS = (*LOOSENING_LISTS, "input", "output", "files", "encoding", "like", "uses", "tables", "openapi")
"""The keys of a plain program that say what it is given and what is compared, as opposed to how it starts."""
_SHARED_VALUES = ("input", "output", "encoding", "tuning", "database", "seed", "openapi", "ready")
_SHARED_TABLES = ("env", "files")
_SHARED_LISTS = (*LOOSENING_LISTS, "exclude")
_ONLY_FOR_PLAIN = {"input", "output", "encoding", "like", "files", "uses", "coverage", *_SHARED_LISTS, *DATABASE_KEYS}
_ONLY_FOR_SERVICES = {"openapi", "ready", "ignore_headers", "allow_changes"}


class EngineEntry(StrictModel):
    """An `[engines.NAME]` table: a Python class, a program that speaks the protocol, a plain program or a service."""

    python: str | None = Field(None, description="`module:Class`, or `file.py:Class` relative to the workspace.")
    command: Command | None = Field(None, description="A program that speaks the protocol, run in the workspace.")
    run: Command | None = Field(None, description="A plain program, run in a private copy of the workspace.")
    serve: Command | None = Field(None, description="A service, run like a plain program. It listens on `{port}`.")
    url: Annotated[str, AfterValidator(_check_url)] | None = Field(None, description="A service that is running.")
    allow_changes: bool = Field(False, description="Whether a request that changes data may go to the `url`.")
    ready: str | None = Field(None, pattern=r"^/[!-~]*$", description="A path that answers once the service is ready.")
    openapi: str | None = Field(None, description="The service's OpenAPI document, which guides generated requests.")
    database: Annotated[str, AfterValidator(_check_database)] | None = Field(None, description="Its URL.")
    seed: str | None = Field(None, description="A file of SQL that fills each run's empty database.")
    tables: dict[str, TableLayout] = Field({}, description="How tables are compared, by name.")
    generated: Paths = Field([], description="Keys, headers, cookies and columns whose values each side makes up.")
    ignore_headers: Paths = Field([], description="Headers of responses that are not compared.")
    ignore_tables: Paths = Field([], description="Tables that are not compared: names or patterns.")
    env: Annotated[dict[str, str], AfterValidator(_check_variables)] = Field({}, description="For its command.")
    input: BatchInput | None = None
    output: BatchOutput | None = None
    files: dict[str, BatchOutput] = Field({}, description="Layouts of files, by name or glob pattern.")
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
        if [self.python, self.command, self.run, self.serve, self.url].count(None) != 4:
            raise ValueError(
                "an engine is either a program or a class; give one of 'command' and 'python', or 'run', "
                "'serve' or 'url'"
            )
        self._check_service()
        if not self.is_plain and (keys := self.model_fields_set & _ONLY_FOR_PLAIN):
            raise ValueError(f"{min(keys)!r} is for a plain program; remove it, or start the program with 'run'")
        if self.python is not None and (keys := self.model_fields_set & {"timeout_s", "env"}):
            raise ValueError(f"{min(keys)!r} has no effect on an engine in Python; remove it")
        if self.coverage and not any(LCOV_WORD in word for word in self.coverage):
            raise ValueError(f"'coverage' must say where it writes its LCOV file; put {LCOV_WORD} in the command")
        return self

    def _check_service(self) -> None:
        given = self.model_fields_set
        if not self.is_service and (keys := given & _ONLY_FOR_SERVICES):
            raise ValueError(f"{min(keys)!r} is for a service; remove it, or start the program with 'serve'")
        if self.is_service and (keys := given & {"input", "allow_changes" if self.serve else "ready"}):
            raise ValueError(f"{min(keys)!r} has no effect on this service; remove it")
        if self.url and (keys := given & {*DATABASE_KEYS, "coverage", "files"}):
            raise ValueError(f"{min(keys)!r} needs a service that Lastro starts; use 'serve' in place of 'url'")
        if not (self.database or self.like) and (keys := given & {*DATABASE_KEYS}):
            raise ValueError(f"{min(keys)!r} has no effect without a 'database'; add one")

    @property
    def program(self) -> list[str]:
        """The command of a plain program or a service. Empty for any other engine, and for a `url`."""
        return self.run or self.serve or []

    @property
    def is_service(self) -> bool:
        return bool(self.serve or self.url)

    @property
    def is_plain(self) -> bool:
        """Whether it is a plain program or a service, which Lastro treats alike but for how it gets its input."""
        return bool(self.run) or self.is_service

    def sharing(self, model: "EngineEntry") -> "EngineEntry":
        """This entry with the settings of the one that it is `like`. Its own take precedence."""
        shared = {key: getattr(model, key) for key in _SHARED_VALUES if key not in self.model_fields_set}
        shared |= {key: getattr(model, key) | getattr(self, key) for key in _SHARED_TABLES}
        shared |= {key: list(dict.fromkeys(getattr(model, key) + getattr(self, key))) for key in _SHARED_LISTS}
        own = {name: each.over(model.tables.get(name, each)) for name, each in self.tables.items()}
        shared["tables"] = model.tables | own
        return self.model_copy(update=shared | ({"database": None} if self.url else {}))
