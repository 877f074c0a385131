"""Turns what a plain program prints into records. A line that does not fit is kept as text, so all is judged."""

import csv
import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from lastro.core.errors import BadInputError
from lastro.core.names import unknown
from lastro.core.workspace import BatchOutput
from lastro.lab.engine import LAB_FIELDS, LAB_KINDS, Field
from lastro.lab.importing.exports import Number, json_cell
from lastro.lab.importing.notation import DECIMALS, ISO_DATES

LINE, FAILURE, POSITION = "line", "failure", "position"
_NOTATIONS = {"decimal": DECIMALS["point"], "date": ISO_DATES}

Row = dict[str, Any]


class Reader:
    def __init__(self, output: BatchOutput | None) -> None:
        self._output = output
        self._pattern = _compile(output) if output and output.pattern else None
        number = Field("number")
        self.events = {LINE: {POSITION: number, "text": Field("text")}, FAILURE: {"status": number}}
        self.keys: dict[str, tuple[str, ...]] = {LINE: (POSITION,), FAILURE: ("status",)}
        if output:
            _check_names(output)
            _check_layout(output)
            fields = {name: Field(kind) for name, kind in output.fields.items()}
            self.events = {output.record: fields if output.key else {POSITION: number, **fields}, **self.events}
            self.keys = {output.record: tuple(output.key or [POSITION]), **self.keys}

    def read(self, lines: Iterable[str]) -> dict[str, list[Row]]:
        rows: dict[str, list[Row]] = {kind: [] for kind in self.events}
        for line in lines:
            record = self._record(line)
            of_its_kind = rows[self._output.record if record and self._output else LINE]
            of_its_kind.append({POSITION: len(of_its_kind) + 1, **(record or {"text": line})})
        return rows

    def _record(self, line: str) -> Row | None:
        cells = self._cells(line) if self._output and line.strip() else None
        if not (self._output and cells and cells.keys() <= self._output.fields.keys()):
            return None
        record = {}
        for name, cell in cells.items():
            notation = _NOTATIONS.get(self._output.fields[name])
            record[name] = notation.read(cell) if notation and cell else cell
            if cell and record[name] is None:
                return None
        return record

    def _cells(self, line: str) -> Mapping[str, str | None] | None:
        assert self._output
        if self._pattern:
            found = self._pattern.fullmatch(line.rstrip())
            return found and {name: (cell or "").strip() or None for name, cell in found.groupdict().items()}
        if self._output.format == "json":
            return json_cells(line)
        with suppress(csv.Error, ValueError):
            cells = next(csv.reader([line], delimiter=self._output.delimiter, strict=True))
            return {name: cell.strip() or None for name, cell in zip(self._output.fields, cells, strict=True)}
        return None


def json_cells(line: str) -> dict[str, str | None] | None:
    with suppress(ValueError, AttributeError, RecursionError):
        members = json.loads(line, parse_float=Number, parse_int=Number, parse_constant=str).items()
        return {name: json_cell(value) for name, value in members}
    return None


def _compile(output: BatchOutput) -> re.Pattern[str]:
    try:
        pattern = re.compile(output.pattern or "")
    except re.error as error:
        raise BadInputError(f"is not a regular expression ({error})", ("output", "pattern")) from None
    if odd := pattern.groupindex.keys() ^ output.fields.keys():
        problem = f"{min(odd)!r} is not both a group and a field; write (?P<name>...) for each field"
        raise BadInputError(problem, ("output", "pattern"))
    return pattern


def is_free_field(name: str) -> bool:
    return name.isidentifier() and name not in (*LAB_FIELDS, POSITION)


def _check_layout(output: BatchOutput) -> None:
    if output.delimiter in '\r\n"':
        raise BadInputError(f"{output.delimiter!r} cannot part cells; use a pattern", ("output", "delimiter"))
    unused = {"format", "delimiter"} if output.pattern else {"delimiter"} if output.format == "json" else set()
    for key in sorted(unused & output.model_fields_set):
        beside = "a pattern" if output.pattern else "JSON"
        raise BadInputError(f"has no effect with {beside}; remove it", ("output", key))


def _check_names(output: BatchOutput) -> None:
    if output.record in (LINE, FAILURE, *LAB_KINDS):
        raise BadInputError(f"{output.record!r} is a name of the lab's; choose another", ("output", "record"))
    for name in output.fields:
        if not is_free_field(name):
            raise BadInputError(f"{name!r} is the lab's own, or is not one word; rename it", ("output", "fields"))
    for name in output.key:
        if name not in output.fields:
            raise BadInputError(unknown("field", name, output.fields), ("output", "key"))
