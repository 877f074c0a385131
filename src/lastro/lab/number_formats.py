"""Learns from a column's cells whether it holds decimals, dates or text, and how they are written."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache, partial
from typing import Literal

from lastro.core.errors import BadInputError
from lastro.core.names import quote
from lastro.lab.json_values import Number

PATIENCE_CELLS = 20
"""A notation is given up once it has missed this many more cells than it has read."""


@dataclass(frozen=True)
class Notation:
    kind: Literal["decimal", "date", "text"]
    option: str
    """What a user passes to choose it."""
    read: Callable[[str], str | None]
    """The cell as a trace writes it, or None if it is not in this notation."""


def _decimal_reader(mark: str, separators: str) -> Callable[[str], str | None]:
    # Leading zeros stay as they are, so a code such as 007 is still itself if the remake takes it for text.
    grouped = rf"[1-9][0-9]{{0,2}}([{separators}])[0-9]{{3}}(?:\2[0-9]{{3}})*"
    digits = re.compile(rf"({grouped}|[0-9]+|)(?:[{mark}]([0-9]+))?([eE][-+]?[0-9]{{1,3}})?")

    def read(cell: str) -> str | None:
        if isinstance(cell, Number) or (cell.isascii() and cell.isdigit()):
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


def notations(decimal: str | None, date_form: str | None) -> list[Notation]:
    """Those to consider, given what the user has said."""
    decimals = [DECIMALS[decimal]] if decimal else list(DECIMALS.values())
    return [*decimals, *([_dates(date_form), ISO_DATES] if date_form else _USUAL_DATES)]


@dataclass
class _Tally:
    notation: Notation
    hits: int = 0
    misses: int = 0
    rewrites: bool = False
    first_miss: tuple[int, str] | None = None


class Survey:
    """How well each notation reads the cells of a column so far."""

    def __init__(self, candidates: Collection[Notation]) -> None:
        self._tallies = [_Tally(notation) for notation in candidates]
        self._two_faced: str | None = None
        """A cell that those without a miss read differently."""
        self._currencies: set[str] = set()
        self._maybe_code: str | None = None
        """A cell that is a number only if its points or spaces group its digits, or its E is an exponent."""
        self._has_amount = False
        """Whether a cell has a decimal part or a currency, which no code has."""
        self._are_addresses = True

    @property
    def is_plainly_typed(self) -> bool:
        return self._has_amount or not self._maybe_code

    @property
    def candidates(self) -> list[Notation]:
        return [tally.notation for tally in self._tallies if tally.hits and not tally.misses]

    def see(self, cell: str, line: int) -> None:
        readings = set()
        if any(tally.notation.kind == "decimal" for tally in self._tallies) and not cell.isdigit():
            self._see_number(cell)
        for tally in self._tallies:
            if reading := tally.notation.read(cell):
                tally.hits, tally.rewrites = tally.hits + 1, tally.rewrites or reading != cell
                readings.add(None if tally.misses else reading)
            else:
                tally.misses, tally.first_miss = tally.misses + 1, tally.first_miss or (line, cell)
                if tally.misses > tally.hits + PATIENCE_CELLS:
                    self._tallies = [each for each in self._tallies if each is not tally]
        if len(readings) > 1 + (None in readings):
            self._two_faced = self._two_faced or cell

    def _see_number(self, cell: str) -> None:
        self._currencies.update(currency_of(cell))
        if _LIKE_A_CODE.fullmatch(cell) and not isinstance(cell, Number):
            self._maybe_code = self._maybe_code or cell
            self._are_addresses &= _ADDRESS.fullmatch(cell) is not None
        else:
            self._has_amount |= bool(currency_of(cell) or re.search(r"[.,][0-9]{1,2}\b", cell))

    def choose(self, name: str, usual: Collection[Notation], *, is_told: bool) -> Notation:
        """`usual` are those that other columns of the file leave no doubt about, and then any default.

        `is_told` says that the user has named the decimal mark.
        """
        if len(self._currencies) > 1 or (self._maybe_code and self._are_addresses and not self._has_amount):
            return TEXT
        # A date without separators is a number too, and is a date only if the user gave its form.
        self._check_strays(name, [tally for tally in self._tallies if tally.notation.kind == "date"])
        candidates = [each for each in self.candidates if each.kind == "date"] or self.candidates
        if not candidates:
            self._check_strays(name, self._tallies)
            return TEXT
        if candidates[0].kind == "decimal" and not (self.is_plainly_typed or is_told):
            options = f"{candidates[0].option} if it is a number, or --text {name}"
            raise BadInputError(f"in the column {name!r}, {quote(self._maybe_code)} could be a code; pass {options}")
        if self._two_faced is None or len(candidates) == 1:
            return candidates[0]
        if chosen := next((each for each in usual if each in candidates), None):
            return chosen
        readings = " or ".join(str(each.read(self._two_faced)) for each in candidates)
        options = " or ".join(each.option for each in candidates)
        raise BadInputError(f"in the column {name!r}, {quote(self._two_faced)} could be {readings}; pass {options}")

    def _check_strays(self, name: str, tallies: Collection[_Tally]) -> None:
        """One odd cell must not leave all the others unconverted."""
        best = max(tallies, key=lambda tally: tally.hits, default=None)
        if best and best.first_miss and best.rewrites and best.hits > best.misses:
            line, cell = best.first_miss
            raise BadInputError(
                f"line {line} has {quote(cell)} in the column {name!r}, where most cells are {best.notation.kind}s; "
                f"mend it, or pass --null {quote(cell)} if it means nothing, or --text {name} to keep all as they are"
            )
