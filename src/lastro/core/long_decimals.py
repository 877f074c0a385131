"""Decimals with more digits than a float holds, such as a total past 2^53 cents, and JSON that keeps those digits."""

import json
import operator
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any, Self


def _comparison(compare: Callable[[Decimal, Decimal], bool]) -> Callable[["LongDecimal", object], bool]:
    def method(self: "LongDecimal", other: object) -> bool:
        if not isinstance(other, int | float):
            return NotImplemented  # type: ignore[no-any-return]
        return compare(Decimal(repr(self)), Decimal(repr(other)) if isinstance(other, float) else Decimal(other))

    return method


class LongDecimal(float):
    """A float that prints and compares with all its decimal digits. In arithmetic it is the nearest float."""

    _digits: str

    def __new__(cls, digits: str) -> Self:
        made = super().__new__(cls, digits)
        made._digits = digits
        return made

    def __repr__(self) -> str:
        return self._digits

    def __getnewargs__(self) -> tuple[str]:  # type: ignore[override]
        return (self._digits,)

    def __hash__(self) -> int:
        return hash(Decimal(self._digits))

    def __pos__(self) -> Self:
        return self

    def __neg__(self) -> "LongDecimal":
        return LongDecimal(self._digits[1:] if self._digits[0] == "-" else f"-{self._digits}")

    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)


def read_float(text: str) -> float:
    """A float, or a `LongDecimal` if a float would lose digits. For a parser's `parse_float`."""
    nearest = float(text)
    return (
        nearest
        if len(text) <= 15 or "e" in text.lower() or Decimal(repr(nearest)) == Decimal(text)
        else LongDecimal(text)
    )


_MARK = "\ud800"
"""A lone surrogate, which no valid text contains."""


def dump_json(document: object, indent: int | None = None) -> str:
    """As `json.dumps`, which would write each `LongDecimal` as a float."""
    return re.sub(r'"\\ud800(-?[0-9.]+)"', r"\1", json.dumps(_marked(document), indent=indent))


def _marked(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _marked(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_marked(each) for each in value]
    return _MARK + repr(value) if isinstance(value, LongDecimal) else value
