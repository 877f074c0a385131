"""A `PICTURE` string, and the editing of a number by one such as `$$,$$9.99CR`."""

import re
from dataclasses import dataclass
from functools import cached_property

from lastro.core.names import quote

RECORD_BYTES_MAX = 2**20
DIGITS_MAX = 38
_SYMBOL = re.compile(r"(CR|DB|[^()])(?:\((\d{1,9})\))?")
_NUMERIC = re.compile(r"S?(?:9*V?9*|V?P+9+|9+P+V?)")
_EDITED = re.compile(r"[-+9Z*$,./B0V]+(?:CR|DB)?")


@dataclass(frozen=True)
class Picture:
    """A picture with its repeat counts written out."""

    symbols: str

    @classmethod
    def parse(cls, written: str) -> "Picture":
        """Raises `ValueError` with the cause."""
        parts = [(found[1], int(found[2] or 1)) for found in _SYMBOL.finditer(written.upper())]
        if _SYMBOL.sub("", written.upper()) or not all(count for _, count in parts):
            raise ValueError(f"{quote(written)} is not a picture; write one such as X(10) or S9(7)V99")
        if sum(count for _, count in parts) > RECORD_BYTES_MAX:
            raise ValueError(f"PIC {written} is longer than the limit of {RECORD_BYTES_MAX:,} bytes for a record")
        picture = cls("".join(symbol * count for symbol, count in parts))
        if not (picture.is_text or ((picture.is_numeric or _EDITED.fullmatch(picture.symbols)) and picture.digits)):
            raise ValueError(f"PIC {written} is not supported; if its bytes need no decoding, declare them as PIC X")
        if not picture.is_text and picture.digits + picture.symbols.count("P") > DIGITS_MAX:
            raise ValueError(f"PIC {written} has more than {DIGITS_MAX} digits")
        return picture

    @cached_property
    def is_text(self) -> bool:
        return bool({*self.symbols} & {*"AX"}) and {*self.symbols} <= {*"AX9B0/"}

    @cached_property
    def is_numeric(self) -> bool:
        """Whether it is a number without editing."""
        return {*self.symbols} <= {*"S9VP"} and len(self.symbols) < 99 and bool(_NUMERIC.fullmatch(self.symbols))

    @cached_property
    def is_signed(self) -> bool:
        return bool(re.search("[-+S]|CR|DB", self.symbols))

    @property
    def size(self) -> int:
        """In characters."""
        return len(self.symbols) - sum(map(self.symbols.count, "SVP"))

    @cached_property
    def digits(self) -> int:
        return len(self._digit_positions)

    @cached_property
    def scale(self) -> int:
        """The number of decimal places. It is negative where `P` stands for zeros before the point."""
        symbols = self.symbols.removeprefix("S")
        if "P" in symbols:
            return symbols.count("P") + self.digits if symbols[0] in "VP" else -symbols.count("P")
        return sum(at > self._point for at in self._digit_positions)

    @cached_property
    def _point(self) -> int:
        """`DECIMAL-POINT IS COMMA` is in the program, so it is known only from a picture that needs it."""
        symbols = self.symbols
        marks = [at for at, each in enumerate(symbols) if each in ".,"]
        if "V" in symbols or not marks or symbols.count(symbols[marks[-1]]) > 1:
            return symbols.index("V") if "V" in symbols else len(symbols)
        is_grouping = (
            symbols[marks[-1]] == "," and not marks[1:] and sum(at > marks[-1] for at in self._digit_positions) == 3
        )
        return len(symbols) if is_grouping else marks[-1]

    @cached_property
    def _floating(self) -> str:
        """The sign that moves up to the first digit, if any."""
        return next((sign for sign in "$+-" if self.symbols.count(sign) > 1), "")

    @cached_property
    def _digit_positions(self) -> list[int]:
        first = self.symbols.find(self._floating) if self._floating else -1
        return [at for at, symbol in enumerate(self.symbols) if symbol in f"9Z*{self._floating}" and at != first]

    def edit(self, digits: str, *, is_negative: bool) -> str:
        """The text that a `MOVE` gives. `digits` has one for each digit position."""
        symbols, fill = self.symbols, "*" if "*" in self.symbols else " "
        placed = dict(zip(self._digit_positions, digits, strict=True))
        if "9" not in symbols and not digits.strip("0"):
            return "".join(
                each if fill == "*" and at == self._point else fill for at, each in enumerate(symbols) if each != "V"
            )
        start = min(self._point, *(at for at in placed if symbols[at] == "9" or placed[at] != "0"))
        signs = {"$": "$", "+": "-" if is_negative else "+", "-": "-" if is_negative else " ", "B": " ", "V": ""}
        text = [placed.get(at) or signs.get(symbol, symbol) for at, symbol in enumerate(symbols)]
        suppressed = re.search(f"[Z*{re.escape(self._floating)}]", symbols)
        if suppressed and suppressed.start() < start:
            text[suppressed.start() : start] = fill * (start - suppressed.start())
            text[start - 1] = signs[self._floating] if self._floating else text[start - 1]
        if symbols.endswith(("CR", "DB")):
            text[-2:] = symbols[-2:] if is_negative else "  "
        return "".join(text)

    def read_edited(self, text: str) -> tuple[str, bool]:
        """The digits, and whether the number is negative. The text may not be one that `edit` gives."""
        shifted = self.symbols.find("V") if "V" in self.symbols else len(text)
        characters = (text[at - (at > shifted)] for at in self._digit_positions)
        digits = "".join(each if each in "0123456789" else "0" for each in characters)
        return digits, "-" in text or text.endswith(("CR", "DB"))
