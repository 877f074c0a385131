"""Applies an edited CSV or JSON export to a table. A cell that still has the table's value changes no byte."""

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import numpy as np

from lastro.core.csv_files import escape_formula, unescape_formula
from lastro.core.documents import check_format, read_document
from lastro.core.names import quote, unknown
from lastro.originals.empire_earth.tables.exports import POSITION, READ_ONLY, exported_columns, headings_of
from lastro.originals.empire_earth.tables.schemas import NUMBER_TYPES, ROW_COUNTS, Column
from lastro.originals.empire_earth.tables.table import DataTable
from lastro.pipelines import BadInputError, File
from lastro.pipelines.edited_csv import EditedSheet, read_sheet
from lastro.pipelines.json_values import shortest_floats, to_json_value, to_nul

_APPEND_ONLY = "links are row positions, so rows may only be added at the end"
SIMILARITY_MIN, MISSING_SIMILARITY_MIN = 0.85, 0.7
"""How similar a heading must be to count as a misspelling: of any column, and of one that the sheet lacks."""
_NUMBERS = re.compile(r"[-+0-9.,eE\[\] ]+|nan|-?inf")


def take_edits(file: File, edited: Path) -> list[str]:
    """Applies the edits to `file.value`. Returns a warning for each column that is ignored."""
    table: DataTable = file.value
    sheet = _read_json(edited, table) if edited.suffix.lower() == ".json" else read_sheet(edited, POSITION)
    _check_positions(sheet, table)
    _check_identities(sheet, file)
    known = [heading for column in exported_columns(table) for heading in headings_of(column)]
    known += filter(None, [table.list_name])
    notes, taken = _note_columns(sheet, known, table.name), set(known)
    count_before = len(table.rows)
    table.grow(len(sheet.rows) - count_before)
    editor = _Editor(file, sheet)
    for position, row in enumerate(sheet.rows):
        for heading, cell in row.items():
            if heading in taken and (cell or position < count_before):
                editor.set_cell(position, heading, cell)
    return [f"{table.name} has no column {quote(heading)}, so it is treated as notes and ignored" for heading in notes]


def _note_columns(sheet: EditedSheet, known: Sequence[str], table_name: str) -> list[str]:
    """The headings that the table lacks. One that may be a misspelt column is refused, or its edits would be lost."""
    given = dict.fromkeys(heading for row in sheet.rows for heading in row)
    missing = [heading for heading in known if heading not in given]
    others = [each for each in given if each != POSITION and each not in known and not each.endswith(READ_ONLY)]
    for heading in others:
        folded = heading.casefold()
        meant = get_close_matches(folded, missing, 1, MISSING_SIMILARITY_MIN) or get_close_matches(
            folded, known, 1, SIMILARITY_MIN
        )
        # An export fills every cell of a column of numbers, and notes are seldom such a column.
        is_renamed = missing and all(_NUMBERS.fullmatch(row.get(heading, "")) for row in sheet.rows)
        if meant or is_renamed:
            problem = unknown(f"column of {table_name}", heading, meant or missing)
            raise BadInputError(f"{problem} (to keep it as a column of your own, end it in {READ_ONLY.strip()!r})")
    return others


def _read_json(path: Path, table: DataTable) -> EditedSheet:
    document = read_document(path)
    check_format(document)
    rows = document.get("rows")
    if (
        document.get("table") != table.name
        or not isinstance(rows, list)
        or not all(isinstance(each, dict) for each in rows)
    ):
        raise BadInputError(f"is not an export of {table.name}, with 'table' and 'rows'; edit the exported file")
    return EditedSheet([dict(_cells(row, table)) for row in rows])


def _cells(row: dict[str, Any], table: DataTable) -> Iterator[tuple[str, str]]:
    for name, value in row.items():
        if isinstance(value, list) and name != table.list_name and not name.endswith(READ_ONLY):
            yield from ((f"{name}[{index}]", str(each)) for index, each in enumerate(value))
        else:
            yield name, escape_formula(value) if isinstance(value, str) else json.dumps(value)


def _normalised_number(cell: str) -> str:
    """A cell as the export would spell it, if it is a number."""
    with suppress(ValueError):
        return f"{float(cell.replace(',', '.')):.12g}"
    return cell.strip()


def _check_positions(sheet: EditedSheet, table: DataTable) -> None:
    for position, row in enumerate(sheet.rows):
        if (stated := _normalised_number(row.get(POSITION, ""))) != str(position) and (
            stated or position < len(table.rows)
        ):
            raise BadInputError(f"the row in position {position} has the position {quote(stated)}; {_APPEND_ONLY}")
    if len(sheet.rows) < len(table.rows):
        raise BadInputError(f"has {len(sheet.rows):,} rows, and the table {len(table.rows):,}; {_APPEND_ONLY}")
    if table.name in ROW_COUNTS and len(sheet.rows) > len(table.rows):
        raise BadInputError(
            f"has {len(sheet.rows):,} rows, but the game reads only {len(table.rows):,}; fill in an unused row"
        )


def _check_identities(sheet: EditedSheet, file: File) -> None:
    """Refuses rows that were moved and then renumbered."""
    for name in filter(file.value.schema.has, ("index", "row_id")):
        before = [str(each) for each in to_json_value(file.value.rows[name], file.text)]
        cells = {position: _normalised_number(row[name]) for position, row in enumerate(sheet.rows) if row.get(name)}
        changed = {position: cell for position, cell in cells.items() if before[position : position + 1] != [cell]}
        vacated = {before[position] for position in changed if position < len(before)}
        for position, cell in changed.items():
            if cell not in (str(position), "-1") if name == "index" else cell in vacated - {"0", "-1"}:
                raise BadInputError(
                    f"the row in position {position} has another row's {name}, {quote(cell)}; {_APPEND_ONLY}"
                )


class _Editor:
    def __init__(self, file: File, sheet: EditedSheet) -> None:
        self._file = file
        self._table: DataTable = file.value
        self._sheet = sheet
        columns = exported_columns(self._table)
        self._columns_by_heading = {
            heading: (each, index) for each in columns for index, heading in enumerate(headings_of(each))
        }
        rows = self._table.rows
        self._numbers = {
            each.name: rows[each.name].reshape(len(rows), each.count) for each in columns if each.type in NUMBER_TYPES
        }
        self._shown = {
            name: (shortest_floats(each) if each.dtype.kind == "f" else each).tolist()
            for name, each in self._numbers.items()
        }

    def set_cell(self, position: int, heading: str, cell: str) -> None:
        try:
            if heading == self._table.list_name:
                self._table.lists[position] = _whole_numbers(cell)
            elif (target := self._columns_by_heading[heading])[0].type in NUMBER_TYPES:
                self._set_number(position, *target, cell)
            else:
                self._set_text(position, target[0], cell)
        except BadInputError as error:
            raise BadInputError(f"position {position}, {heading}: {error.problem}") from None

    def _set_number(self, position: int, column: Column, index: int, cell: str) -> None:
        was, numbers = self._shown[column.name][position][index], self._numbers[column.name]
        if cell == str(was) or (number := self._sheet.number(cell, was)) is was:
            return
        if column.type == "f32":
            if np.isfinite(number) and abs(number) > np.finfo(np.float32).max.item():
                raise BadInputError(f"{quote(cell)} is too large for a 32-bit number")
        else:
            _check_whole(number, numbers.dtype, cell)
        numbers[position, index] = number

    def _set_text(self, position: int, column: Column, cell: str) -> None:
        table, is_fixed = self._table, column.type == "text"
        stored = bytes(table.rows[column.name][position]) if is_fixed else table.texts[position][column.name]
        if self._is_unchanged(cell, self._file.text(to_nul(stored) if is_fixed else stored)):
            return
        text = self._file.encode(unescape_formula(cell))
        if not is_fixed:
            table.texts[position][column.name] = text
        elif len(text) >= column.count:
            raise BadInputError(f"{quote(cell)} has {len(text)} bytes, and at most {column.count - 1} fit; shorten it")
        else:
            # The junk after the NUL stays, like every other byte that was not edited.
            table.rows[column.name][position] = text + b"\0" + stored[len(text) + 1 :]

    def _is_unchanged(self, cell: str, text: str) -> bool:
        """Compares loosely, as editors change padding, line ends, the case of `true` and the form of numbers and
        accents.
        """
        cell, text = (unicodedata.normalize("NFC", each) for each in (cell, text))
        if text.splitlines() in (
            each.splitlines() for each in (cell, unescape_formula(cell), unescape_formula(cell.strip()))
        ):
            return True
        with suppress(ValueError):
            return float(cell.replace(",", ".")) == float(text)
        return text.upper() == cell and cell in ("TRUE", "FALSE")


def _whole_numbers(cell: str) -> list[int]:
    words = re.split(r"[\s,;]+", cell.strip().strip("[]").strip())
    if not all(re.fullmatch(r"-?[0-9]{1,10}|", word) for word in words):
        raise BadInputError(f"{quote(cell)} is not a list of whole numbers, such as [12 40]")
    return [_check_whole(int(word), np.dtype(np.int32), cell) for word in words if word]


def _check_whole(number: float, kind: np.dtype[Any], cell: str) -> int:
    limits = np.iinfo(kind)
    if not (limits.min <= number <= limits.max and number == int(number)):
        raise BadInputError(f"{quote(cell)} is not a whole number from {limits.min} to {limits.max}")
    return int(number)
