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
"""A spreadsheet saves at least so many digits of a long number."""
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
            raise BadInputError(f"{quote(cell)} is not a number; write one with no separator of thousands")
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
    is_long = digits >= ROUNDED_DIGITS_MIN and "." in match[0]
    return (is_long or bool(match["exponent"])) and float(f"{was:.{max(digits, ROUNDED_DIGITS_MIN)}g}") == float(
        match[0]
    )


def read_sheet(path: Path, first_heading: str) -> Sheet:
    """The delimiter is whatever follows the first heading."""
    if path.stat().st_size > SHEET_BYTES_MAX:
        raise BadInputError(f"is larger than the limit of {SHEET_BYTES_MAX >> 20} MiB")
    try:
        text = path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise BadInputError("is not UTF-8 text; save it as 'CSV UTF-8'") from None
    start = re.match(rf'(?:sep=.\r?\n)?(?P<headings>"?{first_heading}"?(?P<delimiter>[,;\t]))', text, re.IGNORECASE)
    if not start:
        raise BadInputError(f"does not start with the heading {first_heading!r}; keep an export's first row and column")
    reader = csv.reader(
        io.StringIO(text[start.start("headings") :], newline=""), delimiter=start["delimiter"], strict=True
    )
    try:
        headings, *lines = (line for line in reader if any(line))
    except csv.Error as error:
        raise BadInputError(f"line {reader.line_num} is not CSV: {error}") from None
    return Sheet(
        _by_heading([each.strip().lower() for each in headings], lines), "," if start["delimiter"] == ";" else "."
    )


def _by_heading(headings: list[str], lines: list[list[str]]) -> list[dict[str, str]]:
    if twice := next((each for each in headings if each and headings.count(each) > 1), None):
        raise BadInputError(f"has two columns headed {quote(twice)}; keep one")
    used = len(",".join("x" if each else "" for each in headings).rstrip(",").split(","))
    for number, line in enumerate(lines, 2):
        if len(line) < used or any(line[used:]):
            raise BadInputError(
                f"row {number} has {len(line)} cells under {used} headings; is a decimal comma not in quotes?"
            )
    return [{heading: cell for heading, cell in zip(headings, line, strict=False) if heading} for line in lines]
