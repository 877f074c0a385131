"""How a diagnosis writes numbers."""

from collections.abc import Iterable

from lastro.core.names import quote
from lastro.core.names import some as some
from lastro.lab.expressions.evaluator import UNKNOWN

DIGITS = 6
TINY_SHARE = 1e-5
"""A difference smaller than this is given as an amount, since a percentage would say nothing."""
NEVER = "never happens in the remake"
ONLY = "happens only in the remake"


def show(value: object, digits: int = DIGITS) -> str:
    """A float to so many digits, but never short of its whole part or, if it is large, its cents."""
    if isinstance(value, float):
        return f"{value + 0:.{digits}g}" if abs(value) < 10 ** (digits - 2) else f"{value:.2f}".removesuffix(".00")
    return "nothing" if value is UNKNOWN else quote(value)


def show_point(values: Iterable[float], decimals: int = 2) -> str:
    parts = [show(round(float(value), decimals)) for value in values]
    return parts[0] if len(parts) == 1 else f"({', '.join(parts)})"


def percent(share: float) -> str:
    size = abs(share) * 100
    return f"{size:.1f}%" if size >= 0.1 or size == 0 else f"{size:.1g}%"
