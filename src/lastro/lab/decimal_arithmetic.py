"""Arithmetic on numbers as they are written, so that three times 0.1 is 0.3."""

from decimal import Decimal
from fractions import Fraction
from typing import TypeGuard

from lastro.core.long_decimals import LongDecimal

Number = int | float
PLACES_MAX = 9
"""A result with more decimal places is no amount that anybody wrote, and becomes a float."""
_SHORT = 10**5
"""Below this, a float holds every number with that many places."""


def is_number(value: object) -> TypeGuard[Number]:
    return type(value) in (int, float, LongDecimal)


def exact(number: Number | Decimal) -> Fraction:
    """The decimal that a float prints as, rather than the binary fraction nearest to it."""
    return Fraction(Decimal(repr(number)) if isinstance(number, float) else number)


def plain(number: Fraction | Number) -> Number:
    """An integer if it is one and fits in JSON's 64 bits, else a float, which prints as it if its digits end."""
    if isinstance(number, LongDecimal):
        number = exact(number)
    if -(2**63) < number < 2**63 and number == int(number):
        return int(number)
    if isinstance(number, float):
        return number
    nearest = float(number)
    if abs(nearest) < _SHORT or 10**PLACES_MAX % number.denominator or exact(nearest) == number:
        return nearest
    whole, part = divmod(abs(int(number * 10**PLACES_MAX)), 10**PLACES_MAX)
    return LongDecimal(f"{'-' * (number < 0)}{whole}.{part:0{PLACES_MAX}}".rstrip("0").removesuffix("."))


def read_decimal(text: str | Number) -> Number:
    """A decimal field's value, for computing with."""
    if not isinstance(text, str) or len(text) <= 15:
        return float(text)
    nearest = float(text)
    return plain(Fraction(Decimal(text))) if _SHORT <= abs(nearest) < 1e100 else nearest
