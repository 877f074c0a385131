"""Records for a plain program that declares its `input`. Each field's schema bounds the values that it can take."""

import json
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import datetime
from string import Formatter
from typing import Any

from lastro.core.errors import BadInputError
from lastro.core.layout_settings import BatchInput
from lastro.lab.generators.fields import Record, declared_field

_DATE_CODES = {"%Y": r"\d{4}", "%j": r"\d{3}"} | dict.fromkeys(("%y", "%m", "%d"), r"\d\d")


class DeclaredInput:
    """Makes records of commands, and of the lines that are some command's text."""

    def __init__(self, declared: BatchInput, write_line: Callable[[Mapping[str, Any]], str]) -> None:
        self._declared, self._write_line = declared, write_line
        pieces = list(Formatter().parse(declared.line or ""))
        self._formats = [(name, style or "") for _, name, style, _ in pieces if name]
        groups = iter(f"(?P<_{index}>{self._pattern(*each)})" for index, each in enumerate(self._formats))
        self._line: re.Pattern[str] | None = None
        with suppress(re.error):  # A field's own pattern may not work inside another.
            self._line = re.compile(
                "".join(re.escape(text) + (next(groups) if name else "") for text, name, *_ in pieces)
            )

    def of_command(self, command: Mapping[str, Any]) -> Record:
        fields = self._declared.fields.items()
        parts = (
            declared_field(name, command.get(name, each.get("default")), json.dumps(each)) for name, each in fields
        )
        return Record(tuple(parts), is_command=True)

    def of_line(self, line: str) -> Record:
        """Any other line has no fields, since no change to it would be within the schema."""
        with suppress(ValueError, BadInputError, RecursionError, ArithmeticError):
            command = json.loads(line) if self._declared.line is None else self._read(line.removesuffix("\n"))
            if isinstance(command, dict):
                written = self._write_line(command)
                if self._declared.line is None or written == line.removesuffix("\n"):
                    return self.of_command(command)
        return Record((line,), is_fixed=True)

    def _pattern(self, name: str, style: str) -> str:
        schema = self._declared.fields[name]
        if schema.get("format") == "date":
            return re.sub("%[a-zA-Z]", lambda code: _DATE_CODES.get(code[0], ".+?"), re.escape(style or "%Y-%m-%d"))
        if width := re.match(r"(?:.?[<>=^])?[-+ ]?0?([1-9]\d*)", style):
            return f".{{{width[1]},}}?"
        if "enum" in schema:
            return "|".join(re.escape(str(each)) for each in schema["enum"])
        return str(schema.get("pattern", ".*?")).removeprefix("^").removesuffix("$")

    def _read(self, line: str) -> dict[str, Any] | None:
        found = self._line and self._line.fullmatch(line)
        if not found:
            return None
        command: dict[str, Any] = {}
        for index, (name, style) in enumerate(self._formats):
            schema, text = self._declared.fields[name], found[f"_{index}"].strip()
            if schema.get("format") == "date":
                command[name] = str(datetime.strptime(text, style or "%Y-%m-%d").date())
            elif schema.get("type") in ("integer", "number"):
                command[name] = (int if schema["type"] == "integer" else float)(text.replace(",", ""))
            else:
                command[name] = next((each for each in schema.get("enum", ()) if str(each) == text), text)
        return command
