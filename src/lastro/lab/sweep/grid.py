"""Parses the `--grid` option into the points of a sweep."""

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import product
from typing import Any

from lastro.core.errors import BadInputError
from lastro.core.names import find_name, quote
from lastro.lab.decimal_arithmetic import to_fraction, to_number
from lastro.lab.scenario.tunings import parse_settings

GRID_OPTION = "--grid"
POINTS_MAX = 1_000
GridPoint = dict[str, Any]


def read_grid(written: Sequence[str]) -> list[GridPoint]:
    """Every combination of each `PATH=A,B,C` or `PATH=FIRST:LAST:COUNT`, with the last path changing fastest."""
    axes: dict[str, list[Any]] = {}
    for text in written:
        path, _, values = (part.strip() for part in text.partition("="))
        if not path or not values or find_name(path, axes):
            remedy = "write PATH=A,B,C or PATH=FIRST:LAST:COUNT, once for each path"
            raise BadInputError(f"{quote(text)} is not an axis; {remedy}", file=GRID_OPTION)
        axes[path] = _steps(values) if ":" in values and "," not in values else _listed(values)
    if math.prod(map(len, axes.values())) > POINTS_MAX:
        raise BadInputError(f"this is more than {POINTS_MAX:,} points; sweep fewer values", file=GRID_OPTION)
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


def _listed(text: str) -> list[Any]:
    values = [parse_settings([f"value={part}"])["value"] for part in text.split(",") if part.strip()]
    if not values or any(isinstance(value, list | dict) for value in values):
        raise BadInputError(f"{quote(text)} is not a list of plain values; write A,B,C", file=GRID_OPTION)
    return list(dict.fromkeys(values))


def _steps(text: str) -> list[Any]:
    try:
        first, last, count = (to_fraction(float(part)) for part in text.split(":"))
    except (ValueError, OverflowError):
        count = Fraction(0)
    if count.denominator != 1 or not 2 <= count <= POINTS_MAX:
        remedy = f"write FIRST:LAST:COUNT, with a count from 2 to {POINTS_MAX:,}"
        raise BadInputError(f"{quote(text)} is not a range; {remedy}", file=GRID_OPTION)
    return list(dict.fromkeys(to_number(first + (last - first) * step / (count - 1)) for step in range(int(count))))
