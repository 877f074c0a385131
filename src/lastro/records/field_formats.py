"""How one field's value is stored: as text, or as a zoned, packed, binary or edited number.

A value is always text: a number is an exact decimal such as `-12.50`. Bytes that are not valid for the field are
written as `x'4040'`, so they are never taken for 0.
"""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from lastro.records.overpunch import DIGITS, GNUCOBOL_NEGATIVE, NEGATIVE, POSITIVE, read_zoned
from lastro.records.pictures import Picture

_HEX = re.compile(r"[xX]'((?:[0-9A-Fa-f]{2})*)'")
_DECIMAL = re.compile(r"([-+]?)(?=\.?[0-9])([0-9]*)(?:\.([0-9]*))?")


def as_hex(raw: bytes) -> str:
    return f"x'{raw.hex().upper()}'"


def from_hex(value: str) -> bytes | None:
    return bytes.fromhex(found[1]) if (found := _HEX.fullmatch(value)) else None


def is_ebcdic(encoding: str) -> bool:
    return "0".encode(encoding) == b"\xf0"


@dataclass(frozen=True)
class FieldFormat(ABC):
    """The base of the formats."""

    picture: Picture
    encoding: str

    @property
    def size(self) -> int:
        return self.picture.size

    @property
    @abstractmethod
    def blank(self) -> str:
        """The value of a field that is given none."""

    @property
    @abstractmethod
    def extremes(self) -> list[str | Decimal]:
        """The values at the edges of what it can hold."""

    @abstractmethod
    def _decode(self, raw: bytes) -> str | None: ...

    @abstractmethod
    def _encode(self, value: str) -> bytes | None: ...

    def decode(self, raw: bytes) -> str | None:
        """None if the bytes are not valid."""
        return self._decode(raw) if len(raw) == self.size else None

    def show(self, raw: bytes) -> str:
        value = self.decode(raw)
        return as_hex(raw) if value is None else value

    def show_exactly(self, raw: bytes) -> str:
        """A value from which `encode` gives these very bytes, even if their sign is not the usual one."""
        value = self.show(raw)
        return value if self.encode(value) == raw else as_hex(raw)

    def encode(self, value: str) -> bytes | None:
        """None if the value does not fit. Nothing is cut off or rounded."""
        raw = from_hex(value)
        raw = self._encode(value) if raw is None else raw
        return raw if raw is not None and len(raw) == self.size else None


@dataclass(frozen=True)
class TextFormat(FieldFormat):
    """Text that is padded with spaces."""

    is_justified: bool = False

    @property
    def blank(self) -> str:
        return ""

    @property
    def extremes(self) -> list[str | Decimal]:
        return ["", "W" * self.size]

    def _decode(self, raw: bytes) -> str | None:
        text = raw.decode(self.encoding, "replace")
        if "\ufffd" in text or not text.isprintable() or _HEX.fullmatch(text.strip()):
            return None
        return text.lstrip(" ") if self.is_justified else text.rstrip(" ")

    def _encode(self, value: str) -> bytes | None:
        try:
            raw, space = value.encode(self.encoding), " ".encode(self.encoding)
        except UnicodeEncodeError:
            return None
        return raw.rjust(self.size, space) if self.is_justified else raw.ljust(self.size, space)


@dataclass(frozen=True)
class NumberFormat(FieldFormat):
    """The base of the formats of numbers, which deal in a sign and digits without a point."""

    @property
    def blank(self) -> str:
        return "0"

    @property
    def largest(self) -> Decimal:
        return Decimal(self._with_point("9" * self.picture.digits))

    @property
    def extremes(self) -> list[str | Decimal]:
        return [self.largest, self.largest.copy_negate(), Decimal(self._with_point("1"))]

    @property
    def _digits_max(self) -> int:
        return self.picture.digits

    @abstractmethod
    def _read(self, raw: bytes) -> tuple[str, bool] | None: ...

    @abstractmethod
    def _write(self, digits: str, is_negative: bool) -> bytes | None: ...

    def _decode(self, raw: bytes) -> str | None:
        found = self._read(raw)
        if found is None or (found[1] and not self.picture.is_signed):
            return None
        return "-" * found[1] + self._with_point(found[0])

    def _with_point(self, digits: str) -> str:
        scale = self.picture.scale
        if scale <= 0:
            return (digits + "0" * -scale).lstrip("0") or "0"
        digits = digits.lstrip("0").zfill(scale + 1)
        return f"{digits[:-scale]}.{digits[-scale:]}"

    def _encode(self, value: str) -> bytes | None:
        found, scale = _DECIMAL.fullmatch(value.strip()), self.picture.scale
        if not found or (found[1] == "-" and not self.picture.is_signed):
            return None
        fraction = (found[3] or "").ljust(scale, "0")
        written, stop = found[2] + fraction, max(len(found[2]) + scale, 0)
        digits = written[:stop].lstrip("0").zfill(self.picture.digits)
        if written[stop:].strip("0") or len(digits) > self._digits_max:
            return None
        return self._write(digits, found[1] == "-")


@dataclass(frozen=True)
class ZonedFormat(NumberFormat):
    """One character for each digit. The sign is overpunched on the first or the last, or is a character of its own."""

    is_leading: bool = False
    is_separate: bool = False
    writes_letters: bool = True
    """Whether ASCII has the letters that EBCDIC's signs convert to. GnuCOBOL has `p` to `y` for minus instead."""

    @property
    def size(self) -> int:
        return self.picture.size + (self.is_separate and self.picture.is_signed)

    @property
    def _code_page(self) -> str:
        """The bytes of the signs are the same in every EBCDIC code page, although their letters are not."""
        return "cp037" if is_ebcdic(self.encoding) else "latin-1"

    def _read(self, raw: bytes) -> tuple[str, bool] | None:
        text = raw.decode(self._code_page)
        if self.size > self.picture.size:
            sign, digits = (text[0], text[1:]) if self.is_leading else (text[-1], text[:-1])
            return (digits, sign == "-") if sign in "+-" and not digits.strip(DIGITS) else None
        if not self.picture.is_signed:
            return None if text.strip(DIGITS) else (text, False)
        return read_zoned(text, is_leading=self.is_leading, allows_lower_case=self._code_page != "cp037")

    def _write(self, digits: str, is_negative: bool) -> bytes:
        if self.picture.is_signed and self.is_separate:
            sign = "-" if is_negative else "+"
            digits = sign + digits if self.is_leading else digits + sign
        elif self.picture.is_signed:
            has_letters = self.writes_letters or self._code_page == "cp037"
            letters = ((DIGITS, GNUCOBOL_NEGATIVE), (POSITIVE, NEGATIVE))[has_letters][is_negative]
            at = 0 if self.is_leading else len(digits) - 1
            digits = digits[:at] + letters[int(digits[at])] + digits[at + 1 :]
        return digits.encode(self._code_page)


@dataclass(frozen=True)
class PackedFormat(NumberFormat):
    """`COMP-3`: two digits in a byte, and the sign in the last half-byte."""

    @property
    def size(self) -> int:
        return self.picture.digits // 2 + 1

    def _read(self, raw: bytes) -> tuple[str, bool] | None:
        halves = raw.hex()
        return (halves[:-1], halves[-1] in "bd") if halves[:-1].isdigit() and halves[-1] in "abcdef" else None

    def _write(self, digits: str, is_negative: bool) -> bytes:
        sign = "d" if is_negative else "c" if self.picture.is_signed else "f"
        return bytes.fromhex((digits + sign).zfill(2 * self.size))


@dataclass(frozen=True)
class BinaryFormat(NumberFormat):
    """`COMP`: a two's complement integer. It may hold more digits than its picture has."""

    byte_order: Literal["big", "little"] = "big"
    has_one_byte_size: bool = False

    @property
    def size(self) -> int:
        sizes = [*[(2, 1)] * self.has_one_byte_size, (4, 2), (9, 4), (18, 8)]
        return next((size for digits, size in sizes if self.picture.digits <= digits), 16)

    @property
    def _digits_max(self) -> int:
        return 3 * self.size

    def _read(self, raw: bytes) -> tuple[str, bool]:
        number = int.from_bytes(raw, self.byte_order, signed=self.picture.is_signed)
        return str(abs(number)), number < 0

    def _write(self, digits: str, is_negative: bool) -> bytes | None:
        try:
            number = -int(digits) if is_negative else int(digits)
            return number.to_bytes(self.size, self.byte_order, signed=self.picture.is_signed)
        except OverflowError:
            return None


@dataclass(frozen=True)
class EditedFormat(NumberFormat):
    """A number as it is printed. Only text that its picture can produce is valid."""

    is_blank_when_zero: bool = False

    def _read(self, raw: bytes) -> tuple[str, bool] | None:
        found = self.picture.read_edited(raw.decode(self.encoding, "replace").ljust(self.size))
        return found if self._write(*found) == raw else None

    def _write(self, digits: str, is_negative: bool) -> bytes:
        is_blank = self.is_blank_when_zero and not digits.strip("0")
        text = " " * self.size if is_blank else self.picture.edit(digits, is_negative=is_negative)
        return text.encode(self.encoding)
