"""Converts an engine's events to the scenario's units and coordinates, which measures and comparisons use."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from lastro.lab.decimal_arithmetic import read_decimal
from lastro.lab.engine import Field, Frame
from lastro.lab.trace.events import Events

POSITION_DECIMALS = 9
"""Enough for any engine, and few enough to drop the rounding error of the conversion."""
Convert = Callable[[Any], Any]


class LazyColumns(Mapping[str, list[Any]]):
    """Columns that are converted when they are first read, since most are never read."""

    def __init__(self, columns: Mapping[str, list[Any]], conversions: Mapping[str, Convert]) -> None:
        self._columns, self._conversions = columns, conversions
        self._done: dict[str, list[Any]] = {}

    def __getitem__(self, name: str) -> list[Any]:
        if name not in self._conversions:
            return self._columns[name]
        if name not in self._done:
            convert = self._conversions[name]
            self._done[name] = [None if value is None else convert(value) for value in self._columns[name]]
        return self._done[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)


class EventConverter:
    """Converts events: positions to the scenario's coordinates, and decimal text to numbers."""

    def __init__(self, frame: Frame, declared: Mapping[str, Mapping[str, Field]]) -> None:
        self.by_kind = {
            kind: {name: convert for name, field in fields.items() if (convert := field_converter(frame, field))}
            for kind, fields in declared.items()
        }

    def __call__(self, events: Events) -> Events:
        conversions = self.by_kind.get(events.kind)
        return replace(events, columns=LazyColumns(events.columns, conversions)) if conversions else events


def field_converter(frame: Frame, field: Field) -> Convert | None:
    """The function that converts this field's values, or None if they need no conversion."""
    if field.kind == "decimal":
        return read_decimal
    if field.axis is None or (frame.origin[field.axis], frame.scale[field.axis]) == (0, 1):
        return None
    return partial(_to_scenario, frame.origin[field.axis], frame.scale[field.axis])


def _to_scenario(origin: float, scale: float, position: float) -> float:
    # Adding 0 turns the -0.0 of a flipped axis into 0.
    return round((position - origin) / scale, POSITION_DECIMALS) + 0
