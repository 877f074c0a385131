"""Arithmetic on numbers as they are written, so that three times 0.1 is 0.3."""

from decimal import Decimal
from fractions import Fraction

Number = int | float


def exact(number: Number | Decimal) -> Fraction:
    """The decimal that a float prints as, rather than the binary fraction nearest to it."""
    return Fraction(Decimal(repr(number)) if isinstance(number, float) else number)


def plain(number: Fraction | Number) -> Number:
    """An integer if that is what it is and it fits in JSON's 64 bits, else the nearest float."""
    return int(number) if -(2**63) < number < 2**63 and number == int(number) else float(number)
