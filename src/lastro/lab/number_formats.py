"""Type inference for a column of text: whether it contains decimals, dates or plain text, and in which notation."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache, partial
from typing import Literal

from lastro.core.errors import BadInputError
from lastro.core.names import quote
from lastro.lab.json_values import JsonNumber
from lastro.records.overpunch import read_zoned

EXCESS_MISSES_MAX = 20
"""A notation is ruled out once it has failed on this many more cells than it has parsed."""


@dataclass(frozen=True)
class Notation:
    """One way to write values, such as decimals with a comma or dates with the day first."""

    kind: Literal["decimal", "date", "text"]
    option: str
    """The command-line option that selects it."""
    read: Callable[[str], str | None]
    """Converts a cell to the form that a trace uses. Returns None if the cell is not in this notation."""


def _decimal_reader(mark: str, separators: str) -> Callable[[str], str | None]:
    # Leading zeros stay as they are, so a code such as 007 is still itself if the remake takes it for text.
    grouped = rf"[1-9][0-9]{{0,2}}([{separators}])[0-9]{{3}}(?:\2[0-9]{{3}})*"
    digits = re.compile(rf"({grouped}|[0-9]+|)(?:[{mark}]([0-9]+))?([eE][-+]?[0-9]{{1,3}})?")

    def read(cell: str) -> str | None:
        if isinstance(cell, JsonNumber) or (cell.isascii() and cell.isdigit()):
            return str(cell)
        if mark == "." and _PLAIN_DECIMAL.fullmatch(cell):
            return cell
        sign, unsigned = _split_sign(cell.strip(_CURRENCIES) or cell)
        found = digits.fullmatch(unsigned.strip(_CURRENCIES))
        if not found or not (found[1] or found[3]):
            return None
        whole = found[1].replace(found[2], "") if found[2] else found[1] or "0"
        return sign + whole + (f".{found[3]}" if found[3] else "") + (found[4] or "")

    return read


def _split_sign(cell: str) -> tuple[str, str]:
    """Ledgers also write a debit as (12.50) or 12.50-."""
    if cell[0] in "-\N{MINUS SIGN}":
        return "-", cell[1:]
    if cell[-1] == "-":
        return "-", cell[:-1]
    return ("-", cell[1:-1]) if cell[0] + cell[-1] == "()" else ("", cell)


@lru_cache(maxsize=2**14)
def _read_date(form: str | None, cell: str) -> str | None:
    try:
        if form is None and not re.match(r"[0-9]{4}-[0-9]{2}-", cell):
            return None
        moment = datetime.fromisoformat(cell) if form is None else datetime.strptime(cell, form)
    except (ValueError, re.error):
        return None
    return moment.isoformat().removesuffix("T00:00:00")


def _dates(form: str | None) -> Notation:
    return Notation("date", f"--date-format {form}", partial(_read_date, form))


_PLAIN_DECIMAL = re.compile(r"-?[0-9]+\.[0-9]+")
_CURRENCIES = "$€£¥ "
_SPACES = " '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}"
DECIMALS = {
    "point": Notation("decimal", "--decimal point", _decimal_reader(".", f",{_SPACES}")),
    "comma": Notation("decimal", "--decimal comma", _decimal_reader(",", f".{_SPACES}")),
}


def _read_zoned(cell: str) -> str | None:
    """The other side may write a plain decimal."""
    found = read_zoned(cell)
    return "-" * found[1] + (found[0].lstrip("0") or "0") if found else DECIMALS["point"].read(cell)


ZONED = Notation("decimal", "", _read_zoned)
_LIKE_A_CODE = re.compile(r"[0-9]{1,3}(\.[0-9]{3}){2,}|[0-9]{1,3}( [0-9]{3}){2,}|[0-9]+[eE][0-9]+")
_ADDRESS = re.compile(r"[0-9]{1,3}(\.(1[0-9]{2}|2[0-4][0-9]|25[0-5])){3}")
TEXT = Notation("text", "", str)
ISO_DATES = _dates(None)
_USUAL_DATES = [
    ISO_DATES,
    *map(_dates, ("%Y/%m/%d", "%d %b %Y", "%d-%b-%Y")),
    *(_dates(mark.join((*order, "%Y"))) for mark in "/.-" for order in (("%d", "%m"), ("%m", "%d"))),
]


def currency_of(cell: str) -> str:
    """The currency signs in a decimal."""
    return "".join(sign for sign in _CURRENCIES.strip() if sign in cell) if not cell.isascii() or "$" in cell else ""


def candidate_notations(decimal: str | None, date_form: str | None) -> list[Notation]:
    """The notations to try, given the user's `--decimal` and `--date-format`."""
    decimals = [DECIMALS[decimal]] if decimal else list(DECIMALS.values())
    return [*decimals, *([_dates(date_form), ISO_DATES] if date_form else _USUAL_DATES)]


@dataclass
class _NotationScore:
    notation: Notation
    hits: int = 0
    misses: int = 0
    rewrites: bool = False
    first_miss: tuple[int, str] | None = None


class NotationDetector:
    """Detects a column's notation, by counting the cells that each candidate can parse."""

    def __init__(self, candidates: Collection[Notation]) -> None:
        self._scores = [_NotationScore(notation) for notation in candidates]
        self._ambiguous_cell: str | None = None
        """The first cell on which the notations that have never failed disagree."""
        self._currencies: set[str] = set()
        self._maybe_code: str | None = None
        """A cell that may be a code: it is a number only if its points or spaces group digits, or E is an exponent."""
        self._has_amount = False
        """Whether a cell has a decimal part or a currency, which no code has."""
        self._are_addresses = True

    @property
    def cannot_be_codes(self) -> bool:
        return self._has_amount or not self._maybe_code

    @property
    def candidates(self) -> list[Notation]:
        return [score.notation for score in self._scores if score.hits and not score.misses]

    def add(self, cell: str, line: int) -> None:
        readings = set()
        if any(score.notation.kind == "decimal" for score in self._scores) and not cell.isdigit():
            self._inspect_number(cell)
        for score in self._scores:
            if reading := score.notation.read(cell):
                score.hits, score.rewrites = score.hits + 1, score.rewrites or reading != cell
                readings.add(None if score.misses else reading)
            else:
                score.misses, score.first_miss = score.misses + 1, score.first_miss or (line, cell)
                if score.misses > score.hits + EXCESS_MISSES_MAX:
                    self._scores = [each for each in self._scores if each is not score]
        if len(readings) > 1 + (None in readings):
            self._ambiguous_cell = self._ambiguous_cell or cell

    def _inspect_number(self, cell: str) -> None:
        self._currencies.update(currency_of(cell))
        if _LIKE_A_CODE.fullmatch(cell) and not isinstance(cell, JsonNumber):
            self._maybe_code = self._maybe_code or cell
            self._are_addresses &= _ADDRESS.fullmatch(cell) is not None
        else:
            self._has_amount |= bool(currency_of(cell) or re.search(r"[.,][0-9]{1,2}\b", cell))

    def choose(self, name: str, usual: Collection[Notation], *, has_decimal_option: bool) -> Notation:
        """Returns the column's notation, or raises `BadInputError` if it is ambiguous.

        `usual` breaks ties. It lists the notations that are certain in the file's other columns, and then any default.
        """
        if len(self._currencies) > 1 or (self._maybe_code and self._are_addresses and not self._has_amount):
            return TEXT
        # A date without separators is a number too, and is a date only if the user gave its form.
        self._check_outliers(name, [score for score in self._scores if score.notation.kind == "date"])
        candidates = [each for each in self.candidates if each.kind == "date"] or self.candidates
        if not candidates:
            self._check_outliers(name, self._scores)
            return TEXT
        if candidates[0].kind == "decimal" and not (self.cannot_be_codes or has_decimal_option):
            options = f"{candidates[0].option} if it is a number, or --text {name}"
            raise BadInputError(f"in the column {name!r}, {quote(self._maybe_code)} could be a code; pass {options}")
        if self._ambiguous_cell is None or len(candidates) == 1:
            return candidates[0]
        if chosen := next((each for each in usual if each in candidates), None):
            return chosen
        readings = " or ".join(str(each.read(self._ambiguous_cell)) for each in candidates)
        options = " or ".join(each.option for each in candidates)
        raise BadInputError(
            f"in the column {name!r}, {quote(self._ambiguous_cell)} could be {readings}; pass {options}"
        )

    def _check_outliers(self, name: str, scores: Collection[_NotationScore]) -> None:
        """Refuses a column in which a few odd cells would leave all the others unconverted."""
        best = max(scores, key=lambda score: score.hits, default=None)
        if best and best.first_miss and best.rewrites and best.hits > best.misses:
            line, cell = best.first_miss
            raise BadInputError(
                f"line {line} has {quote(cell)} in the column {name!r}, where most cells are {best.notation.kind}s; "
                f"correct it, or pass --null {quote(cell)} if it means no value, or --text {name} to convert no cell"
            )
