"""Turns a scenario into what a plain program is given: its arguments and its input."""

import json
from collections.abc import Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from string import Formatter
from typing import Any

import jsonschema
import pydantic

from lastro.core.documents import SIZE_BYTES_MAX, Model
from lastro.core.errors import BadInputError, in_file
from lastro.core.names import quote, unknown
from lastro.core.validation import explain
from lastro.core.workspace import BatchInput

_ANY_LINE = BatchInput(fields={"line": {"type": "string"}}, line="{line}")


class Setup(Model):
    arguments: list[str] = pydantic.Field([], description="Added to the program's command.")
    input_file: str | None = pydantic.Field(None, description="From the workspace's root. Its bytes come first.")
    input: str | list[str] = pydantic.Field([], description="Text, or lines. Each command adds a line after them.")


def read_setup(given: Mapping[str, Any]) -> Setup:
    try:
        setup = Setup.model_validate(given)
    except pydantic.ValidationError as error:
        raise explain(error, Setup, ("setup",)) from None
    if "\0" in "".join(setup.arguments):
        raise BadInputError("an argument cannot hold a NUL character", ("setup", "arguments"))
    return setup


def read_input_file(root: Path, name: str) -> bytes:
    with in_file(None, ("setup", "input_file")):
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


class Writer:
    def __init__(self, declared: BatchInput | None) -> None:
        self._input = declared or _ANY_LINE
        fields = self._input.fields
        required = [name for name, schema in fields.items() if "default" not in schema]
        self.schema = {"type": "object", "properties": fields, "required": required, "additionalProperties": False}
        try:
            jsonschema.Draft202012Validator.check_schema(self.schema)
            names = [name for _, name, _, _ in Formatter().parse(self._input.line or "") if name is not None]
        except (jsonschema.SchemaError, ValueError) as error:
            raise BadInputError(str(getattr(error, "message", error)), ("input",)) from None
        for name in (name for name in names if name not in fields):
            raise BadInputError(unknown("field", name, fields), ("input", "line"))
        self._validator = jsonschema.Draft202012Validator(self.schema, format_checker=jsonschema.FormatChecker())

    def text(self, setup: Setup, commands: Sequence[Mapping[str, Any]]) -> str:
        opening = setup.input if isinstance(setup.input, str) else "".join(f"{line}\n" for line in setup.input)
        lines = ["\n"] if commands and opening and not opening.endswith("\n") else []
        for index, command in enumerate(commands):
            with in_file(None, ("commands", index)):
                lines.append(f"{self._line(command)}\n")
        return opening + "".join(lines)

    def _line(self, command: Mapping[str, Any]) -> str:
        fields = self._input.fields
        for name in (name for name in command if name not in fields):
            raise BadInputError(unknown("key", name, fields), (name,))
        if error := jsonschema.exceptions.best_match(self._validator.iter_errors(command)):
            raise BadInputError(error.message[:300], tuple(error.absolute_path))
        values = {name: command.get(name, schema.get("default")) for name, schema in fields.items()}
        if self._input.line is None:
            return json.dumps(values, ensure_ascii=False)
        try:
            line = self._input.line.format_map({name: _exact(value, fields[name]) for name, value in values.items()})
        except (ValueError, TypeError) as problem:
            raise BadInputError(f"does not fit the engine's input.line ({problem})") from None
        if "\n" in line or "\r" in line:
            raise BadInputError("a command is one line, and this holds a line break; split it")
        return line


def _exact(value: Any, schema: Mapping[str, Any]) -> Any:
    """A number is written with the digits that the scenario has, and 42.0 is a whole number."""
    if not isinstance(value, float):
        return value
    return int(value) if schema.get("type") == "integer" else Decimal(repr(value))
