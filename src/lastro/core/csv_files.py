"""Reading and writing CSV. Every CSV file that a user or a compared program supplies is parsed here.

There are two ways to read it:

- `CsvTable` reads a user's file. How it was saved must not matter, so it detects the delimiter and skips blank rows.
- `record_pattern` matches the output of a compared program. That is evidence, so nothing is skipped or repaired, and
  each cell's position in the text is kept.

`as_csv` writes CSV that is safe to open in a spreadsheet: no cell can run as a formula (CSV injection).
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from lastro.core.errors import BadInputError

DELIMITERS = ",;\t|"
_DELIMITER_LINE = re.compile(r'"?sep=(.)"?[\r\n]+', re.IGNORECASE)
"""The optional first line in which a spreadsheet names the delimiter."""
_ESCAPED_PREFIXES = ("=", "+", "-", "@", "'")
"""The characters that start a formula, and the escape character itself, so that escaping can be undone."""


class CsvTable:
    """A user's CSV file with a row of headings. Iterating yields each row's line number and its cells by column name.

    `column_name` turns a heading into the name of its column. Columns without a heading are left out.
    With `trim`, the spaces around each cell are dropped. With `allow_notes`, a column without a heading may have
    values. `shape_advice` ends the message about a row that does not fit the headings.

    The lines must have their line ends, as from a file opened with `newline=""`. They are read once, as needed.
    """

    def __init__(
        self,
        lines: Iterable[str],
        column_name: Callable[[str], str],
        *,
        shape_advice: str,
        trim: bool = False,
        allow_notes: bool = False,
    ) -> None:
        self._shape_advice, self._allow_notes = shape_advice, allow_notes
        remaining = iter(lines)
        blank_lines, first = next(((index, line) for index, line in enumerate(remaining) if line.strip()), (0, ""))
        named = _DELIMITER_LINE.fullmatch(first)
        self.delimiter = named[1] if named else detect_delimiter(first)
        body = chain(["\n"] * blank_lines, ["\n" if named else first], remaining)
        self._rows = (row for row in read_rows(body, self.delimiter, trim=trim) if "".join(row[1]).strip())
        number, headings = next(self._rows, (0, []))
        self.names = column_names(headings, column_name, number)
        self._named_width = max((index for index, name in enumerate(self.names, 1) if name), default=0)

    def __iter__(self) -> Iterator[tuple[int, dict[str, str]]]:
        has_unnamed = "" in self.names
        for number, cells in self._rows:
            if has_unnamed or len(cells) != len(self.names):
                self._check_shape(cells, number)
            row = dict(zip(self.names, cells, strict=False))
            row.pop("", None)
            yield number, row

    def _check_shape(self, cells: Sequence[str], number: int) -> None:
        names, width = self.names, self._named_width
        # When a spreadsheet saves a column of notes, it pads the headings and every row to the same length.
        has_misaligned_notes = self._allow_notes and any(cells[width:]) and len(cells) != len(names)
        if len(cells) < width or any(cells[len(names) :]) or has_misaligned_notes:
            raise BadInputError(f"line {number} has {len(cells)} cells under {width} headings; {self._shape_advice}")
        if not self._allow_notes and any(cell for name, cell in zip(names, cells, strict=False) if not name):
            raise BadInputError(f"line {number} has a value in a column with no heading; {self._shape_advice}")


def detect_delimiter(heading_line: str) -> str:
    """The delimiter that occurs most often outside quotes, or a comma if none occurs."""
    return max(DELIMITERS, key=re.sub(r'"[^"]*"', "", heading_line).count)


def read_rows(lines: Iterable[str], delimiter: str, *, trim: bool = False) -> Iterator[tuple[int, list[str]]]:
    """Yields the cells of every row, with the number of the row's last line."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=trim, strict=True)
    try:
        for cells in reader:
            yield reader.line_num, [cell.strip() for cell in cells] if trim else cells
    except csv.Error as error:
        raise BadInputError(f"line {reader.line_num} is not CSV ({error}); check its quotes") from None


def column_names(headings: Sequence[str], column_name: Callable[[str], str], line_number: int) -> list[str]:
    """The name of each column. Raises `BadInputError` if two have the same name."""
    names = [column_name(heading) for heading in headings]
    if len(set(names)) < len(names) and (
        repeated := [name for name, uses in Counter(names).items() if name and uses > 1]
    ):
        raise BadInputError(
            f"line {line_number} names the column {repeated[0]!r} twice; give the two columns different names"
        )
    return names


def record_pattern(delimiter: str, columns: int) -> re.Pattern[str]:
    """Matches a record of exactly this many cells, up to its line end. Each cell, with its quotes, is one group."""
    escaped = re.escape(delimiter)
    cell = rf'("(?:[^"]++|"")*+"|(?!")[^{escaped}\r\n]*+)'
    return re.compile(escaped.join([cell] * columns) + r"(?=[\r\n]|\Z)")


def unquote_cell(cell: str) -> str:
    """The value of a cell that `record_pattern` matched."""
    return cell[1:-1].replace('""', '"') if cell.startswith('"') else cell


def as_csv(rows: Iterable[Sequence[Any]]) -> bytes:
    """The rows as a CSV file in UTF-8, with the byte-order mark by which Excel recognises that encoding."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [escape_formula(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return text.getvalue().encode("utf-8-sig", errors="backslashreplace")


def escape_formula(text: str) -> str:
    """Puts an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if text.lstrip().startswith(_ESCAPED_PREFIXES) else text


def unescape_formula(cell: str) -> str:
    """Removes the apostrophe that `escape_formula` added. Some spreadsheets save it and some do not."""
    return cell[1:] if cell.startswith("'") and cell[1:].lstrip().startswith(_ESCAPED_PREFIXES) else cell
