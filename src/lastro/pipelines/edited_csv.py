"""Reads an exported CSV again, after a spreadsheet has saved it in its own way."""

import csv
import io
import math
import re
from dataclasses import dataclass
from pathlib import Path

from lastro.core.errors import BadInputError
from lastro.core.names import quote

SHEET_BYTES_MAX = 2**28
ROUNDED_DIGITS_MIN = 6
SCIENTIFIC_DIGITS_MIN = 3
"""A spreadsheet saves at least so many digits of a long number, and of one with an exponent."""
_NUMBER = re.compile(r"[+-]?(?:(?P<digits>\d+\.?\d*|\.\d+)(?P<exponent>e[+-]?\d+)?|nan|inf)", re.IGNORECASE | re.ASCII)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,]\d{3})+")


@dataclass(frozen=True)
class Sheet:
    rows: list[dict[str, str]]
    """By heading."""
    decimal_mark: str = "."
    """What the delimiter suggests. Either mark is read where it cannot be a separator of thousands."""

    def number(self, cell: str, was: float) -> float:
        """It is `was` itself if the cell only shows that as a spreadsheet would."""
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


def read_sheet(path: Path, key_heading: str) -> Sheet:
    """The delimiter is the one beside the heading that every such sheet has."""
    if path.stat().st_size > SHEET_BYTES_MAX:
        raise BadInputError(f"is larger than the limit of {SHEET_BYTES_MAX >> 20} MiB")
    try:
        text = re.sub(r"\Asep=.\r?\n", "", path.read_bytes().decode("utf-8-sig")).lstrip("\r\n")
    except UnicodeDecodeError:
        raise BadInputError("is not UTF-8 text; save it as 'CSV UTF-8'") from None
    first_line = re.split(r"[\r\n]", text, maxsplit=1)[0].lower()
    delimiters = [each for each in ",;\t" if key_heading in (cell.strip(' "') for cell in first_line.split(each))]
    if not delimiters:
        raise BadInputError(f"has no column headed {key_heading!r}; keep an export's first row and column")
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiters[0], strict=True)
    try:
        headings, *lines = (line for line in reader if "".join(line).strip())
    except csv.Error as error:
        raise BadInputError(f"line {reader.line_num} is not CSV: {error}") from None
    rows = _by_heading([each.strip().lower() for each in headings], lines)
    return Sheet(rows, "," if delimiters[0] == ";" else ".")


def _by_heading(headings: list[str], lines: list[list[str]]) -> list[dict[str, str]]:
    if twice := next((each for each in headings if each and headings.count(each) > 1), None):
        raise BadInputError(f"has two columns headed {quote(twice)}; keep one")
    used = max(index for index, heading in enumerate(headings, 1) if heading)
    for number, line in enumerate(lines, 2):
        # Under a column of notes with no heading, a spreadsheet makes every row as long as the first.
        if len(line) < used or (any(line[used:]) and len(line) != len(headings)):
            raise BadInputError(
                f"row {number} has {len(line)} cells under {used} headings; is a decimal comma not in quotes?"
            )
    return [{heading: cell for heading, cell in zip(headings, line, strict=False) if heading} for line in lines]
