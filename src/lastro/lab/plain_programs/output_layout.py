"""Splits a program's output into records and other lines, by its declared layout. The text is never repaired."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from lastro.core.csv_files import record_pattern, unquote_cell
from lastro.core.errors import BadInputError
from lastro.core.layout_settings import BatchOutput, RecordFormat
from lastro.core.names import field_name, unknown
from lastro.lab.engine import LAB_FIELDS, LAB_KINDS
from lastro.lab.json_values import DECODER, JsonNumber, json_cell
from lastro.lab.number_formats import DECIMALS, ISO_DATES, ZONED

LINE, FAILURE, POSITION, RESPONSE = "line", "failure", "position", "response"
BYTE_ORDER_MARK = "\ufeff"
NOTATIONS = {"decimal": DECIMALS["point"], "date": ISO_DATES, "zoned": ZONED}
UNCLOSED_VALUES_MAX = 20
"""JSON values that span lines and never close. Each costs a pass over the rest of the text."""
_LINE = re.compile(r"([^\r\n]*)(\r\n|\r|\n|)")
"""Not `splitlines`, which would also split at the form feeds of a printed report."""
_REST_OF_LINE = re.compile(r"[ \t]*(\r\n|\r|\n|\Z)")
_JSON_START = re.compile(r"[ \t]*(?=[\[{])")

Span = tuple[int, int]


class OutputLine(NamedTuple):
    """One line, or several that are one record or one JSON value."""

    text: str
    end: str
    start: int
    is_record: bool


class OutputLayout:
    """A parser for one stream or file, as CSV, as JSON or by a regular expression."""

    def __init__(self, declared: BatchOutput | None) -> None:
        """Raises `BadInputError` if the layout is invalid, with a path relative to the layout."""
        self.declared = declared = declared or BatchOutput.model_validate({})
        _check_keys(declared)
        _check_names(declared)
        self.fields = declared.fields
        self.is_json = declared.format == "json"
        self._notations = {name: NOTATIONS[kind].read for name, kind in self.fields.items() if kind != "text"}
        self._pattern = _compile(declared) if declared.pattern else None
        self._csv = record_pattern(declared.delimiter, len(self.fields))

    @property
    def ignored_fields(self) -> Sequence[str]:
        return self.declared.ignore

    def find_misfit(self, content: bytes) -> str | None:
        """Why the layout as a whole does not suit the content. In text, a line that does not fit is only a line."""
        return None

    def count_lines(self, content: bytes) -> int:
        return content.count(b"\n")

    def rows(self, content: bytes, encoding: str) -> Iterator[dict[str, Any] | str]:
        """The values of each record, and the text of each other line."""
        for line in self.split(content.decode(encoding, "backslashreplace").removeprefix(BYTE_ORDER_MARK)):
            yield self.read(line.text) or {} if line.is_record else line.text

    def split(self, text: str, *, across_lines: bool = True) -> Iterator[OutputLine]:
        """Nothing is lost: the lines' texts and ends make up the text. A byte-order mark is a line with no end."""
        at, unclosed, is_heading = 0, 0, self.declared.heading
        if text.startswith(BYTE_ORDER_MARK):
            yield OutputLine(BYTE_ORDER_MARK, "", 0, False)
            at = 1
        while at < len(text):
            line, end = _LINE.match(text, at).groups()  # type: ignore[union-attr]
            if across_lines and end and unclosed < UNCLOSED_VALUES_MAX and self.may_continue(line):
                stop = self._end_of_value(text, at)
                unclosed += self.is_json and stop is None
                if stop is not None and stop > at + len(line):
                    line, end = text[at:stop], _LINE.match(text, stop)[2]  # type: ignore[index]
            yield OutputLine(line, end, at, not is_heading and self.read(line) is not None)
            at, is_heading = at + len(line) + len(end), False

    def read(self, line: str) -> dict[str, str | None] | None:
        """The values of a record, normalised as in a trace. None if the line is not a record."""
        cells = self.cells(line)
        if not cells or not cells.keys() <= self.fields.keys():
            return None
        for name, read in self._notations.items():
            if cell := cells.get(name):
                cells[name] = read(cell)
                if cells[name] is None:
                    return None
        return cells

    def cells(self, line: str, *, keeps_indent: bool = False) -> dict[str, str | None] | None:
        """By field, without quotes and the spaces around them. An empty cell is None."""
        if not self.fields or not line.strip():
            return None
        strip: Callable[[str], str] = str.rstrip if keeps_indent else str.strip
        if self.is_json:
            value = parse_json(line)
            with suppress(RecursionError):
                members = value.items() if isinstance(value, dict) else ()
                return {name: _trimmed(json_cell(each), strip) for name, each in members}
            return None
        if not self._pattern and '"' not in line:
            parts = line.split(self.declared.delimiter)
        else:
            parts = [self.unquote(line[start:stop]) for start, stop in self.spans(line)]
        if len(parts) != len(self.fields):
            return None
        return {name: strip(part) or None for name, part in zip(self.fields, parts, strict=True)}

    def is_heading(self, line: str) -> bool:
        """Whether the line names the fields, in their order."""
        cells = (self.cells(line) or {}).values()
        return bool(cells) and [field_name(each or "") for each in cells] == list(map(field_name, self.fields))

    def spans(self, line: str) -> Sequence[Span]:
        """Where each field lies in a line of CSV or of the pattern. Empty if the line is neither."""
        if self._pattern:
            found = self._pattern.fullmatch(line.rstrip()) or self._pattern.fullmatch(line)
            return [found.span(name) if found[name] is not None else (0, 0) for name in self.fields] if found else ()
        found = self._csv.fullmatch(line)
        return found.regs[1:] if found else ()

    def unquote(self, cell: str) -> str:
        return cell if self._pattern else unquote_cell(cell)

    def may_continue(self, line: str) -> bool:
        if not self.is_json:
            return '"' in line and bool(self.fields) and not self._pattern
        if not _JSON_START.match(line):
            return False
        try:
            DECODER.decode(line)
        except (ValueError, RecursionError) as error:
            return bool(getattr(error, "pos", 0) >= len(line.rstrip()))
        return False

    def _end_of_value(self, text: str, start: int) -> int | None:
        """Where the record or JSON value that starts here ends, if nothing else is on its last line."""
        if not self.is_json:
            found = self._csv.match(text, start)
            return found.end() if found else None
        with suppress(ValueError, RecursionError):
            stop = DECODER.raw_decode(text, _JSON_START.match(text, start).end())[1]  # type: ignore[union-attr]
            rest = _REST_OF_LINE.match(text, stop)
            return rest.start(1) if rest else None
        return None


def _trimmed(cell: str | None, strip: Callable[[str], str]) -> str | None:
    return cell if isinstance(cell, JsonNumber) else strip(cell or "") or None


def parse_json(line: str) -> dict[str, Any] | list[Any] | None:
    """The object or array that the line is, or None."""
    if _JSON_START.match(line):
        with suppress(ValueError, RecursionError):
            value: dict[str, Any] | list[Any] = DECODER.decode(line)
            return value
    return None


def is_valid_field_name(name: str) -> bool:
    """Whether a record's field may have this name: one word that the lab does not reserve."""
    return name.isidentifier() and name not in (*LAB_FIELDS, POSITION)


def _compile(output: BatchOutput) -> re.Pattern[str]:
    try:
        pattern = re.compile(output.pattern or "")
    except re.error as error:
        raise BadInputError(f"is not a regular expression ({error})", ("pattern",)) from None
    if odd := pattern.groupindex.keys() ^ output.fields.keys():
        problem = f"{min(odd)!r} is not both a group and a field; write (?P<name>...) for each field"
        raise BadInputError(problem, ("pattern",))
    return pattern


def _check_keys(output: BatchOutput) -> None:
    if output.delimiter in '\r\n"':
        raise BadInputError(f"{output.delimiter!r} cannot separate cells; use a pattern", ("delimiter",))
    for key in sorted(output.model_fields_set & RecordFormat.model_fields.keys() - {"encoding"}):
        raise BadInputError("has no effect without a `copybook`; remove it", (key,))
    if output.pattern:
        unused, reason = {"format", "delimiter"}, "with a pattern"
    elif output.format == "json":
        unused, reason = {"delimiter", "heading", "trim"}, "with JSON"
    else:
        unused, reason = set() if output.fields else {"format", "delimiter", "trim", "record"}, "without `fields`"
    for key in sorted(unused & output.model_fields_set):
        raise BadInputError(f"has no effect {reason}; remove it", (key,))


def check_record_name(output: BatchOutput) -> None:
    if output.record in (LINE, FAILURE, *LAB_KINDS):
        raise BadInputError(f"{output.record!r} is a name that the lab reserves; choose another", ("record",))


def _check_names(output: BatchOutput) -> None:
    check_record_name(output)
    for name in output.fields:
        if not is_valid_field_name(name):
            raise BadInputError(f"{name!r} is reserved by the lab, or is not one word; rename it", ("fields",))
    for key, names in (("key", output.key), ("ignore", [] if output.format == "json" else output.ignore)):
        for name in (name for name in names if name not in output.fields):
            raise BadInputError(unknown("field", name, output.fields), (key,))
    for name in (name for name in output.ignore if name in output.key):
        raise BadInputError(f"{name!r} is part of the key, which names the record; remove it from one", ("ignore",))
