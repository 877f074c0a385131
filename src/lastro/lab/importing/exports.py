"""Reads a system's export, CSV or JSON lines, as rows of text."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from lastro.core.csv_files import CsvTable, column_names
from lastro.core.errors import BadInputError, in_file
from lastro.core.file_reading import unreadable_error
from lastro.core.names import field_name, quote
from lastro.lab.json_values import DECODER, json_cell
from lastro.lab.trace.events import flatten

if TYPE_CHECKING:
    from lastro.records.layout import RecordLayout

LINE_CHARACTERS_MAX = 2**20
COLUMNS_MAX = 1_000
RECORD_FILE_BYTES_MAX = 2**30
JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_SHAPE_ADVICE = "give each value one heading, or pass --skip-lines if the headings are not on the first line"
AS_WRITTEN, AS_JSON, AS_BYTES = "as written", "as json", "as bytes"
"""Extra keys of an imported record: the original text of the converted cells, the original line of JSON, and a record
file's bytes after the signature of their layout."""

Row = dict[str, str | None]


@dataclass(frozen=True)
class ExportFile:
    """An exported file, with the options for reading it."""

    path: Path
    encoding: str = "utf-8-sig"
    skipped_lines: int = 0
    layout: "RecordLayout | None" = None
    """That of a record file."""

    @property
    def is_json(self) -> bool:
        return not self.layout and self.path.suffix.lower() in JSON_SUFFIXES

    def rows(self) -> Iterator[tuple[int, Row]]:
        """Yields each row's line number and its cells by field name. An empty cell is None."""
        with in_file(self.path):
            try:
                if self.layout:
                    yield from _record_rows(self.layout, self.path)
                    return
                with self.path.open(encoding=self.encoding, newline="") as file:
                    lines = ("\n" if at < self.skipped_lines else line for at, line in enumerate(_lines(file)))
                    yield from _json_rows(lines) if self.is_json else _csv_rows(lines)
            except OSError as error:
                raise unreadable_error(self.path, error) from None
            except UnicodeError:
                raise BadInputError(_wrong_encoding(self.encoding)) from None
            except LookupError:
                raise BadInputError(
                    f"{quote(self.encoding)} is not an encoding; try cp1252", file="--encoding"
                ) from None


def _wrong_encoding(encoding: str) -> str:
    name = "UTF-8" if encoding == ExportFile.encoding else encoding
    return f"is not {name} text; name its encoding, such as --encoding cp1252 or --encoding utf-16"


def _lines(file: TextIO) -> Iterator[str]:
    while line := file.readline(LINE_CHARACTERS_MAX + 1):
        if len(line) > LINE_CHARACTERS_MAX:
            raise BadInputError(f"a line is longer than {LINE_CHARACTERS_MAX:,} characters; put one record on each")
        if "\0" in line:
            raise BadInputError("has a NUL character; remove it, or name its encoding, such as --encoding utf-16-le")
        yield line


def _check_width(columns: int, where: str) -> None:
    if columns > COLUMNS_MAX:
        raise BadInputError(f"{where} has more than {COLUMNS_MAX:,} columns; export fewer")


def _json_rows(lines: Iterator[str]) -> Iterator[tuple[int, Row]]:
    for number, line in enumerate(lines, 1):
        if line.isspace():
            continue
        try:
            record = DECODER.decode(line)
            cells = flatten(record)
            texts = list(map(json_cell, cells.values()))
        except (ValueError, AttributeError, RecursionError):
            raise BadInputError(f"line {number} is not a JSON object; put one whole object on each line") from None

        _check_width(len(cells), f"line {number}")
        row = dict(zip(column_names(list(cells), field_name, number), texts, strict=True))
        yield number, {**row, AS_JSON: line.strip()}


def _record_rows(layout: "RecordLayout", path: Path) -> Iterator[tuple[int, Row]]:
    from lastro.lab.plain_programs.copybook_layout import read_cells
    from lastro.records.record_file import RecordFile

    if path.stat().st_size > RECORD_FILE_BYTES_MAX:
        raise BadInputError(f"is larger than the limit of {RECORD_FILE_BYTES_MAX // 2**30} GiB; split it")
    for number, record in enumerate(RecordFile(layout, path.read_bytes()).records(), 1):
        yield number, {**read_cells(layout, record), AS_BYTES: f"{layout.signature} {record.hex()}"}


def _csv_rows(lines: Iterator[str]) -> Iterator[tuple[int, Row]]:
    table = CsvTable(lines, field_name, shape_advice=_SHAPE_ADVICE, trim=True)
    _check_width(len(table.names), "the line of headings")
    for number, cells in table:
        yield number, {name: cell or None for name, cell in cells.items()}
