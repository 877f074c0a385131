"""Turns a scenario into a plain program's arguments and input."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from datetime import date
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from string import Formatter
from typing import Any

import pydantic

from lastro.core.documents import SIZE_BYTES_MAX, StrictModel
from lastro.core.engine_settings import EngineEntry
from lastro.core.errors import BadInputError, KeyPath, in_file
from lastro.core.layout_settings import BatchInput
from lastro.core.names import quote, unknown
from lastro.core.validation import explain
from lastro.lab.json_schema import best_error, check_schema, input_validator
from lastro.lab.services.requests import REQUESTS_MAX, ServiceRequest, read_request, references_in

OPTIONAL_SHARE = 0.75
"""How often the fuzzer sets a field that has a default. A default only saves typing, so the field still matters."""
UNUSUAL_SHARE = 0.05
"""How often the fuzzer gives a field a value such as empty text or a number that overflows."""
Records = list[dict[str, Any]]
_ANY_LINE = BatchInput(fields={"line": {"type": "string"}}, line="{line}")


class ProgramSetup(StrictModel):
    """The `setup` of a plain program's scenario."""

    arguments: list[str] = pydantic.Field([], description="Added to the program's command.")
    input_file: str | None = pydantic.Field(None, description="From the workspace's root. Its bytes come first.")
    input: str | list[str] | Records = pydantic.Field(
        [], description="Text, lines, or a copybook's records. Each command adds a line after them."
    )
    files: dict[str, str | Records] = pydantic.Field(
        {}, description="By name in the run's folder: a file in the workspace, or a copybook's records."
    )

    @property
    def sources(self) -> list[str]:
        """The workspace's files that it takes its input from."""
        return [each for each in (self.input_file, *self.files.values()) if each and isinstance(each, str)]


def read_setup(given: Mapping[str, Any]) -> ProgramSetup:
    try:
        setup = ProgramSetup.model_validate(given)
    except pydantic.ValidationError as error:
        raise explain(error, ProgramSetup, ("setup",)) from None
    if "\0" in "".join(setup.arguments):
        raise BadInputError("an argument cannot contain a NUL character; remove it", ("setup", "arguments"))
    for name in setup.files:
        parts = name.split("/")
        if {"", ".", ".."}.intersection(parts) or re.search(r"[\0\\:]", name):
            problem = "is not a name inside the run's folder; write a plain relative path, such as 'data/in.txt'"
            raise BadInputError(problem, ("setup", "files", name))
        if any("/".join(parts[:count]) in setup.files for count in range(1, len(parts))):
            raise BadInputError("lies inside another of these files; rename one", ("setup", "files", name))
    return setup


def read_input_file(root: Path, name: str, place: KeyPath) -> bytes:
    """Reads an input file of a scenario. `place` is the key path at which the setup names it."""
    with in_file(None, ("setup", *place)):
        try:
            if not (root / name).resolve().is_relative_to(root.resolve()):
                raise BadInputError(f"{quote(name)} lies outside the workspace; move it in, so that others have it")
            with (root / name).open("rb") as file:
                content = file.read(SIZE_BYTES_MAX + 1)
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", error)
            raise BadInputError(f"{quote(name)} cannot be read ({cause}); give its path from {root}") from None
        if len(content) > SIZE_BYTES_MAX:
            raise BadInputError(f"{quote(name)} is larger than {SIZE_BYTES_MAX // 2**20} MiB; split it")
    return content


def schema_of_lines(*groups: Sequence[str]) -> dict[str, Any] | None:
    """A schema of commands with these lines. Each group is drawn from far less often than the one before."""
    forms = [{"type": "string", "examples": lines, "weight": 0.1**at} for at, lines in enumerate(groups) if lines]
    return {"type": "object", "properties": {"line": {"anyOf": forms}}, "required": ["line"]} if forms else None


class InputWriter:
    """Validates a scenario's commands, and formats each as a line of the program's input."""

    def __init__(self, declared: BatchInput | None) -> None:
        self._input = declared or _ANY_LINE
        fields = self._input.fields
        required = [name for name, schema in fields.items() if "default" not in schema]
        self.is_declared = declared is not None
        self.schema = {"type": "object", "properties": fields, "required": required, "additionalProperties": False}
        self.schema |= {"optional_share": OPTIONAL_SHARE, "unusual_share": UNUSUAL_SHARE}
        for name, schema in fields.items() if declared else ():
            _check_field(name, schema)
        with in_file(None, ("input", "line")):
            _check_format(self._input.line or "", fields)

    @cached_property
    def _validator(self) -> Any:
        return input_validator(self.schema)

    def text(self, setup: ProgramSetup, commands: Sequence[Mapping[str, Any]]) -> str:
        leading_text = setup.input if isinstance(setup.input, str) else "".join(f"{line}\n" for line in setup.input)
        lines = ["\n"] if commands and leading_text and not leading_text.endswith("\n") else []
        for index, command in enumerate(commands):
            with in_file(None, ("commands", index)):
                lines.append(f"{self.line(command)}\n")
        return leading_text + "".join(lines)

    def line(self, command: Mapping[str, Any]) -> str:
        fields = self._input.fields
        for name in (name for name in command if name not in fields):
            raise BadInputError(unknown("key", name, fields), (name,))
        if error := best_error(self._validator, command):
            raise BadInputError(error.message[:300], tuple(error.absolute_path))
        values = {name: command.get(name, schema.get("default")) for name, schema in fields.items()}
        if self._input.line is None:
            return json.dumps(values, ensure_ascii=False)
        try:
            line = self._input.line.format_map(
                {name: _formattable(value, fields[name]) for name, value in values.items()}
            )
        except (ValueError, TypeError, OverflowError) as problem:
            raise BadInputError(f"does not fit the engine's input.line ({problem})") from None
        if "\n" in line or "\r" in line:
            raise BadInputError("a command is one line, and this contains a line break; split it")
        return line


class RequestWriter(InputWriter):
    """Validates a service's requests, and writes each as a line of JSON."""

    def __init__(self, entry: EngineEntry) -> None:
        super().__init__(None)
        self.is_declared, self.schema = True, ServiceRequest.model_json_schema()
        self._allows_changes = not entry.url or entry.allow_changes

    def text(self, setup: ProgramSetup, commands: Sequence[Mapping[str, Any]]) -> str:
        if setup.input or setup.input_file:
            raise BadInputError("a service has no input; give its requests as `commands`", ("setup",))
        if len(commands) > REQUESTS_MAX:
            raise BadInputError(f"a scenario has at most {REQUESTS_MAX:,} requests; split it", ("commands",))
        text, names = super().text(setup, commands), set()
        for index, command in enumerate(commands):
            for found in (each for each in references_in(command) if each["path"] and each["name"] not in names):
                problem = f'{found[0]} needs an earlier request with "name": "{found["name"]}"; add it'
                raise BadInputError(problem, ("commands", index))
            names.add(command.get("name"))
        return text

    def line(self, command: Mapping[str, Any]) -> str:
        request = read_request(command)
        if not (self._allows_changes or request.is_safe):
            remedy = "if that is meant, give the engine `allow_changes = true`"
            raise BadInputError(f"{request.method} may change the data of a service that is already running; {remedy}")
        return json.dumps(command)


def _check_field(name: str, schema: Mapping[str, Any]) -> None:
    from jsonschema import SchemaError

    if name == "t":
        raise BadInputError("'t' is reserved by the lab; rename it", ("input", "fields"))
    with in_file(None, ("input", "fields", name)):
        try:
            if re.search(r'"\$(ref|dynamicRef)":', json.dumps(schema)):
                raise BadInputError("a field's schema cannot use $ref; write out what it refers to")
            check_schema(schema)
        except TypeError:
            raise BadInputError("JSON has no dates or times; put this one in quotes") from None
        except SchemaError as error:
            raise BadInputError(error.message, tuple(error.absolute_path)) from None
        for mismatch in input_validator(schema).iter_errors(schema["default"]) if "default" in schema else ():
            raise BadInputError(mismatch.message, ("default",))


def _check_format(line: str, fields: Collection[str]) -> None:
    try:
        parts = [(name, style) for _, name, style, _ in Formatter().parse(line) if name is not None]
    except ValueError as error:
        raise BadInputError(f"is not a format ({error}); write {{{{ or }}}} for a brace itself") from None
    for name, style in parts:
        if name not in fields:
            raise BadInputError(unknown("field", name, fields))
        _check_format(style or "", fields)


class _Number(Decimal):
    def __format__(self, style: str, /, *_: Any) -> str:
        """Never with an exponent, unless the format asks for one."""
        return super().__format__(style if style[-1:].isalpha() or style.endswith("%") else f"{style}f")


def _formattable(value: Any, schema: Mapping[str, Any]) -> Any:
    """Prepares a value for `str.format`.

    A number keeps the digits that the scenario has, 42.0 counts as an integer, and a date accepts codes such as `%d`.
    """
    if schema.get("format") == "date" and isinstance(value, str):
        return date.fromisoformat(value)
    if not isinstance(value, float):
        return "" if value is None else value
    return int(value) if schema.get("type") == "integer" else _Number(repr(value))
