"""Reads an exported CSV file after the user has edited and saved it in a spreadsheet."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

from lastro.core.csv_files import CsvTable
from lastro.core.errors import BadInputError
from lastro.core.names import quote

SHEET_BYTES_MAX = 2**28
ROUNDED_DIGITS_MIN = 6
SCIENTIFIC_DIGITS_MIN = 3
"""The fewest significant digits that a spreadsheet saves of a long number, and of one with an exponent."""
_NUMBER = re.compile(r"[+-]?(?:(?P<digits>\d+\.?\d*|\.\d+)(?P<exponent>e[+-]?\d+)?|nan|inf)", re.IGNORECASE | re.ASCII)
_ADVICE = "is a decimal comma not in quotes?"
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,]\d{3})+")


@dataclass(frozen=True)
class EditedSheet:
    """The rows of an edited export, as text."""

    rows: list[dict[str, str]]
    """Each row's cells by heading, in lower case."""
    decimal_mark: str = "."
    """The mark that the delimiter suggests. Either mark is accepted where it cannot be a thousands separator."""

    def number(self, cell: str, was: float) -> float:
        """Parses a cell. `was` is the exported value, which is returned if the spreadsheet has only rounded it."""
        typed = cell.strip().removeprefix("'").replace("\N{MINUS SIGN}", "-")
        if not (match := _NUMBER.fullmatch(typed.replace(",", "."))):
            raise BadInputError(f"{quote(cell)} is not a number; write one such as 1200 or 0.5")
        number = float(match[0])
        if number == was or (math.isnan(number) and math.isnan(was)) or _is_rounded(match, was):
            return was
        if (grouped := _GROUPED.fullmatch(typed)) and not grouped[1].startswith(self.decimal_mark):
            meanings = f"{re.sub('[.,]', '', typed)} or {number:g}"
            raise BadInputError(
                f"{quote(cell)} could be {meanings}; write it with no separator of thousands, or add a 0"
            )
        return number


def _is_rounded(match: re.Match[str], was: float) -> bool:
    digits = len((match["digits"] or "").replace(".", "").lstrip("0"))
    if match["exponent"]:
        digits = max(digits, SCIENTIFIC_DIGITS_MIN)
    elif digits < ROUNDED_DIGITS_MIN or "." not in match[0]:
        return False
    return float(f"{was:.{digits}g}") == float(match[0])


def read_sheet(path: Path, key_heading: str) -> EditedSheet:
    """Reads the file, which must have a column headed `key_heading`. Cells keep their spaces, which may be data."""
    if path.stat().st_size > SHEET_BYTES_MAX:
        raise BadInputError(f"is larger than the limit of {SHEET_BYTES_MAX >> 20} MiB; remove unused columns")
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            table = CsvTable(file, lambda heading: heading.strip().lower(), shape_advice=_ADVICE, allow_notes=True)
            if key_heading not in table.names:
                raise BadInputError(f"has no column headed {key_heading!r}; keep an export's first row and column")
            rows = [row for _, row in table]
    except UnicodeDecodeError:
        raise BadInputError("is not UTF-8 text; save it as 'CSV UTF-8'") from None
    return EditedSheet(rows, "," if table.delimiter == ";" else ".")
