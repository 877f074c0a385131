"""How a diagnosis writes values."""

import operator
from collections.abc import Iterable
from itertools import takewhile

from lastro.core.names import QUOTED_CHARACTERS_MAX, quote
from lastro.lab.expressions.evaluator import UNKNOWN

DIGITS = 6
LEAD_CHARACTERS = 20
TINY_SHARE = 1e-5
"""A difference smaller than this is given as an amount, since a percentage would say nothing."""
NEVER = "never happens in the remake"
ONLY = "happens only in the remake"


def show(value: object, digits: int = DIGITS) -> str:
    """A float to so many digits, but never short of its whole part or, if it is large, its cents."""
    if isinstance(value, float):
        return f"{value + 0:.{digits}g}" if abs(value) < 10 ** (digits - 2) else f"{value:.2f}".removesuffix(".00")
    return "nothing" if value is UNKNOWN else quote(value)


def contrast(original: object, remake: object) -> str:
    """Two values that differ. Long texts are shown from just before they part, or they would be cut off alike."""
    where = ""
    if isinstance(original, str) and isinstance(remake, str):
        shared = len(list(takewhile(bool, map(operator.eq, original, remake))))
        if shared > LEAD_CHARACTERS and max(len(repr(original)), len(repr(remake))) > QUOTED_CHARACTERS_MAX:
            original, remake = (f"...{text[shared - LEAD_CHARACTERS :]}" for text in (original, remake))
            where = f", parting at character {shared + 1:,}"
    return f"{quote(original)} in the original and {quote(remake)} in the remake{where}"


def show_point(values: Iterable[float], decimals: int = 2) -> str:
    parts = [show(round(float(value), decimals)) for value in values]
    return parts[0] if len(parts) == 1 else f"({', '.join(parts)})"


def percent(share: float) -> str:
    size = abs(share) * 100
    return f"{size:.1f}%" if size >= 0.1 or size == 0 else f"{size:.1g}%"
