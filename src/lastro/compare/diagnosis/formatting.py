"""Formats values for the sentences of a diagnosis."""

import operator
from collections.abc import Iterable, Sequence
from itertools import compress, count
from typing import Any

from lastro.core.file_tree import digest_of
from lastro.core.long_decimals import LongDecimal
from lastro.core.names import QUOTED_CHARACTERS_MAX, printable, quote
from lastro.lab.expressions.evaluator import UNKNOWN

DIGITS = 6
LEAD_CHARACTERS = 20
LISTED_CHARACTERS_MAX = 2_000
TINY_SHARE = 1e-5
"""A difference smaller than this is given as an amount, since a percentage would say nothing."""


def show(value: object, digits: int = DIGITS) -> str:
    """A value for a message. A float gets `digits` significant digits, and a large one all its digits to the cent."""
    if isinstance(value, LongDecimal):
        return repr(value)
    if isinstance(value, float):
        return f"{value + 0:.{digits}g}" if abs(value) < 10 ** (digits - 2) else f"{value:.2f}".removesuffix(".00")
    return "nothing" if value is UNKNOWN else quote(value)


class Verbatim(str):
    """Text that a diagnosis shows without quotes, such as a JSON value."""

    def __repr__(self) -> str:
        return printable(self)


def show_both(original: object, remake: object) -> str:
    """`A in the original and B in the remake`. Long texts are shown from just before their first difference."""
    where = ""
    if isinstance(original, str) and isinstance(remake, str):
        shared = common_prefix_length(original, remake)
        characters = original[shared : shared + 1], remake[shared : shared + 1]
        if shared > LEAD_CHARACTERS and max(len(repr(original)), len(repr(remake))) > QUOTED_CHARACTERS_MAX:
            original, remake = (type(text)(f"...{text[shared - LEAD_CHARACTERS :]}") for text in (original, remake))
            where = f", first differing at character {shared + 1:,}"
        # Letters of two scripts, or an accent in two forms, may look alike.
        if not "".join(characters).isascii():
            where += f" ({' against '.join(f'U+{ord(each):04X}' if each else 'nothing' for each in characters)})"
    return f"{quote(original)} in the original and {quote(remake)} in the remake{where}"


def common_prefix_length(one: Sequence[object], other: Sequence[object]) -> int:
    """The length of the common prefix."""
    return next(compress(count(), map(operator.ne, one, other)), min(len(one), len(other)))


def shortened(value: Any) -> Any:
    """A long text as its start and a digest, so that different texts stay different. Other values are unchanged."""
    if not isinstance(value, str) or len(value) <= LISTED_CHARACTERS_MAX:
        return value
    digest = digest_of(value.encode(errors="backslashreplace"))
    return type(value)(f"{value[:LISTED_CHARACTERS_MAX]}... ({len(value):,} characters, digest {digest})")


def show_point(values: Iterable[float], decimals: int = 2) -> str:
    parts = [show(round(float(value), decimals)) for value in values]
    return parts[0] if len(parts) == 1 else f"({', '.join(parts)})"


def percent(share: float) -> str:
    size = abs(share) * 100
    return f"{size:.1f}%" if size >= 0.1 or size == 0 else f"{size:.1g}%"
