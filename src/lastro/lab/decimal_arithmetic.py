"""Exact arithmetic on numbers in their decimal form, so that three times 0.1 is 0.3."""

from decimal import Decimal
from fractions import Fraction
from typing import TypeGuard

from lastro.core.long_decimals import LongDecimal

Number = int | float
DECIMAL_PLACES_MAX = 9
"""A result with more decimal places is not an amount that anybody wrote, and is rounded to a float."""
_FLOAT_SUFFICES_BELOW = 10**5
"""Below this magnitude, a float can represent every number with that many decimal places."""


def is_number(value: object) -> TypeGuard[Number]:
    return type(value) in (int, float, LongDecimal)


def to_fraction(number: Number | Decimal) -> Fraction:
    """The decimal that a float prints as, rather than the binary fraction nearest to it."""
    return Fraction(Decimal(repr(number)) if isinstance(number, float) else number)


def to_number(number: Fraction | Number) -> Number:
    """Converts back from a fraction.

    The result is an integer if the number is whole and fits in 64 bits. Otherwise it is a float, or a `LongDecimal` if
    a float would lose some of its decimal digits.
    """
    if isinstance(number, LongDecimal):
        number = to_fraction(number)
    if -(2**63) < number < 2**63 and number == int(number):
        return int(number)
    if isinstance(number, float):
        return number
    nearest = float(number)
    if (
        abs(nearest) < _FLOAT_SUFFICES_BELOW
        or 10**DECIMAL_PLACES_MAX % number.denominator
        or to_fraction(nearest) == number
    ):
        return nearest
    whole, part = divmod(abs(int(number * 10**DECIMAL_PLACES_MAX)), 10**DECIMAL_PLACES_MAX)
    return LongDecimal(f"{'-' * (number < 0)}{whole}.{part:0{DECIMAL_PLACES_MAX}}".rstrip("0").removesuffix("."))


def read_decimal(text: str | Number) -> Number:
    """Parses the value of a decimal field as a number, without losing digits."""
    if not isinstance(text, str) or len(text) <= 15:
        return float(text)
    nearest = float(text)
    return to_number(Fraction(Decimal(text))) if _FLOAT_SUFFICES_BELOW <= abs(nearest) < 1e100 else nearest
