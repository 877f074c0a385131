"""Normalises one side's events: coordinates, ticks, the letter case of names, and the types of values."""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from itertools import repeat
from typing import Any

from lastro.compare.inputs.common_terms import CommonTerms
from lastro.compare.inputs.recorded_trace import RecordedTrace
from lastro.core.errors import BadInputError
from lastro.core.names import find_name, quote
from lastro.lab.decimal_arithmetic import read_decimal, to_fraction, to_number
from lastro.lab.engine import Field, GaugeValue
from lastro.lab.importing.exports import AS_WRITTEN
from lastro.lab.trace.conversion import field_converter
from lastro.lab.trace.events import Events

_NUMBERS = {int, float, type(None)}
_TEXTS = {str, type(None)}


class Normaliser:
    """Converts one trace's events and gauges to the comparison's common terms."""

    def __init__(self, recorded: RecordedTrace, terms: CommonTerms) -> None:
        self._recorded = recorded
        self._declared = terms.declared
        own_tick_s = recorded.header.frame.tick_s
        self._ticks_per_tick = own_tick_s / terms.tick_s if own_tick_s and terms.tick_s else 1
        self._gauge_names = {name.casefold(): name for name in terms.declared.gauges}
        self._spell = cache(self._spell_once)

    def events(self, kind: str, lines: list[dict[str, Any]]) -> "EventColumns":
        return EventColumns(self, kind, lines)

    def kind(self, written: str) -> str:
        return find_name(written, self._declared.events) or written

    def gauges(self, written: Mapping[str, GaugeValue]) -> dict[str, GaugeValue]:
        named = {self._gauge_names.get(name.casefold()): value for name, value in written.items()}
        return {
            name: self._values([value], self._declared.gauges[name], name)[0] for name, value in named.items() if name
        }

    def column(self, kind: str, name: str, lines: list[dict[str, Any]], *, as_written: bool) -> list[Any]:
        """One field of these events. With `as_written`, a number that is not a coordinate keeps its spelling."""
        written = find_name(name, self._recorded.header.declares.events.get(lines[0]["event"], ())) or name
        values = list(map(dict.get, lines, repeat(written)))
        if name == "tick" and self._ticks_per_tick != 1:
            return [to_number(round(tick * self._ticks_per_tick, 6)) for tick in values]  # type: ignore[operator]
        field = self._declared.events.get(kind, {}).get(name)
        if field and field.kind == "text" and self._recorded.header.imported:
            # The import may have parsed a number or a date where the other side declares text.
            values = [line.get(AS_WRITTEN, {}).get(written, value) for line, value in zip(lines, values, strict=True)]
        if field is None or (as_written and field.kind in ("number", "decimal") and field.axis is None):
            return values
        return self._values(values, field, f"{kind}.{name}")

    def _values(self, values: list[Any], field: Field, what: str) -> list[Any]:
        types = set(map(type, values))
        if field.kind in ("text", "date"):
            texts = values if types <= _TEXTS else [None if value is None else str(value) for value in values]
            return list(map(self._spell, repeat(field.vocabulary), texts)) if field.vocabulary else texts
        numbers = values if types <= _NUMBERS else self._numbers(values, what)
        if field.axis is None:
            return numbers
        frame = self._recorded.header.frame
        if field.axis >= len(frame.scale):
            raise BadInputError(f"the frame has no axis for {what}; add one", ("frame",), self._recorded.path)
        convert = field_converter(frame, field)
        return [None if number is None else convert(number) for number in numbers] if convert else numbers

    def _numbers(self, values: list[Any], what: str) -> list[Any]:
        with suppress(TypeError, ValueError):
            if math.isfinite(sum(numbers := list(map(read_decimal, values)))):
                return numbers
        return [self._number(value, what) for value in values]

    def _number(self, value: Any, what: str) -> int | float | None:
        try:
            return None if value is None else to_number(to_fraction(read_decimal(value)))
        except (TypeError, ValueError, OverflowError):
            problem = f"{what} is declared as a number, but is {quote(value)}; correct the trace, or record it again"
            raise BadInputError(problem, file=self._recorded.path) from None

    def _spell_once(self, vocabulary: str, text: str | None) -> str | None:
        names = self._declared.vocabularies.get(vocabulary)
        return text and (text.casefold() if names is None else find_name(text, names) or text)


class EventColumns(Mapping[str, list[Any]]):
    """Events of one kind, as normalised columns. Each column is built on first use, since most are never read."""

    def __init__(self, normaliser: Normaliser, kind: str, lines: list[dict[str, Any]]) -> None:
        self.kind = normaliser.kind(kind)
        self.count = len(lines)
        self._normaliser, self._lines = normaliser, lines
        self._columns: dict[str, list[Any]] = {}

    def __getitem__(self, name: str) -> list[Any]:
        if name not in self._columns:
            self._columns[name] = self._normaliser.column(self.kind, name, self._lines, as_written=False)
        return self._columns[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)

    def as_written(self, name: str) -> list[Any]:
        return self._normaliser.column(self.kind, name, self._lines, as_written=True)

    def as_events(self) -> Events:
        return Events(self.kind, self._lines[0]["tick"], self._lines[0]["t"], self.count, self)
