"""The names that every profile's expressions can use without declaring them."""

import math
from typing import Any, get_args

from lastro.live.profile.model import NumberType

RANGE_MAX = 10_000_000


def _range(*bounds: int) -> range:
    if len(numbers := range(*bounds)) > RANGE_MAX:
        raise ValueError(f"a range has at most {RANGE_MAX:,} numbers")
    return numbers


def signed(value: int, bits: int = 32) -> int:
    """The low bits of a register, as a signed number."""
    if not 1 <= bits <= 64:
        raise ValueError("a number has 1 to 64 bits")
    half = 1 << bits - 1
    return (value + half) % (2 * half) - half


_PLAIN_FUNCTIONS: list[Any] = [abs, all, any, bool, dict, enumerate, float, hex, int, len, list, max, min, round, set]
_PLAIN_FUNCTIONS += [sorted, str, sum, zip, math.ceil, math.floor, math.hypot]
GENERAL_FUNCTIONS = {function.__name__: function for function in _PLAIN_FUNCTIONS}
GENERAL_FUNCTIONS |= {"range": _range, "first": lambda items: next(iter(items), None)}
BUILT_IN = (
    *GENERAL_FUNCTIONS,
    *get_args(NumberType),
    "text",
    "array",
    "linked",
    "write",
    "allocate",
    "function",
    "step",
    "base",
)
REPLACEABLE = ("key", "click", "move_mouse", "imported", "exported", "address", "ticks_run", "signed")
"""These are built in too, but a profile may use them as names of its own."""
