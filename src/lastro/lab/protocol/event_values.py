"""Validates the events and gauges that an engine prints against its declarations, and converts them for the lab."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import Any

from lastro.core.lazy_imports import np
from lastro.core.names import quote, suggest, unknown
from lastro.lab.engine import Batch, Field, GaugeValue
from lastro.lab.protocol.lines import ProtocolLine
from lastro.lab.protocol.messages import GaugesAnswer
from lastro.lab.trace.events import Events

BATCH_EVENTS_MAX = 10_000
_DECIMAL = re.compile(r" *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]{1,2})? *")
_DATE = re.compile("[0-9]{4}-[0-9]{2}-[0-9]{2}")

ValueReader = Callable[[Any], GaugeValue]
"""Converts a value that is not null, or raises `ValueError` with what is wrong."""


class EventReader:
    """Collects event lines into batches. Only consecutive events of one kind share a batch, so order is kept."""

    def __init__(self, declared: Mapping[str, Mapping[str, Field]], vocabularies: Mapping[str, Sequence[str]]) -> None:
        self._declared = declared
        self._readers = {
            kind: {name: _reader(field, vocabularies) for name, field in fields.items()}
            for kind, fields in declared.items()
        }
        self._batches: list[Batch] = []
        self._kind = ""
        self._rows: list[list[GaugeValue]] = []

    def add(self, line: ProtocolLine) -> None:
        kind = line.content.pop("event")
        if not isinstance(kind, str) or kind not in self._declared:
            raise line.error(f"the event {quote(kind)} is not declared; {suggest(str(kind), self._declared)}")
        readers = self._readers[kind]
        if not line.content.keys() <= readers.keys():
            name = next(name for name in line.content if name not in readers)
            if name in ("t", "tick"):
                raise line.error(f"the lab adds {name!r} to each event; leave it out")
            raise line.error(f"the field {quote(name)} is not declared for {kind!r}; {suggest(name, readers)}")
        row = _read_all(line, line.content, readers.items())
        # A batch without columns counts as one event.
        if kind != self._kind or not row or len(self._rows) >= BATCH_EVENTS_MAX:
            self._close_batch()
            self._kind = kind
        self._rows.append(row)

    def take(self) -> list[Batch]:
        self._close_batch()
        batches, self._batches = self._batches, []
        return batches

    def _close_batch(self) -> None:
        if self._rows:
            columns = zip(self._declared[self._kind].items(), zip(*self._rows, strict=True), strict=True)
            self._batches.append(Batch(self._kind, {name: _array(field, values) for (name, field), values in columns}))
            self._rows = []


class GaugeReader:
    """Validates an engine's answer to `gauges`."""

    def __init__(self, declared: Mapping[str, Field], vocabularies: Mapping[str, Sequence[str]]) -> None:
        self._readers = {name: _reader(field, vocabularies) for name, field in declared.items()}

    def read(self, names: Sequence[str], line: ProtocolLine) -> list[GaugeValue]:
        """An engine may give more of its gauges than were asked for."""
        readings = line.read_as(GaugesAnswer).gauges
        for name in readings:
            if name not in self._readers:
                raise line.error(f"the gauge {quote(name)} is not declared; {suggest(name, self._readers)}")
        for name in names:
            if name not in readings:
                raise line.error(f'the gauge {name!r} is missing; answer {{"gauges": {{"{name}": VALUE, ...}}}}')
        return _read_all(line, readings, [(name, self._readers[name]) for name in names])


def as_lines(batch: Batch, declared: Iterable[str] = ()) -> Iterator[dict[str, Any]]:
    """The inverse of `EventReader`. A declared field must have a column, and any other column is passed on too."""
    columns = Events.from_batch(batch, dict.fromkeys([*declared, *batch.columns]), tick=0, t=0).columns
    for row in zip(*columns.values(), strict=True) if columns else [()]:
        yield {"event": batch.kind, **dict(zip(columns, row, strict=True))}


def _read_all(
    line: ProtocolLine, values: Mapping[str, Any], readers: Iterable[tuple[str, ValueReader]]
) -> list[GaugeValue]:
    row = []
    for name, reader in readers:
        if reader is _read_decimal and type(values.get(name)) in (int, float):
            value = line.with_digits()[name]
        else:
            value = values.get(name)
        try:
            row.append(None if value is None else reader(value))
        except ValueError as error:
            raise line.error(f"{name}: {error}") from None
    return row


def _array(field: Field, values: Sequence[GaugeValue]) -> Any:
    if field.kind != "number":
        return np.array(values, object)
    array = np.array(values, float if None in values else None)
    # Among nulls or fractions a long whole number, such as an account's, would be rounded.
    is_rounded = array.dtype.kind == "f" and any(type(value) is int and abs(value) > 2**53 for value in values)
    return np.array(values, object) if is_rounded else array


def _reader(field: Field, vocabularies: Mapping[str, Sequence[str]]) -> ValueReader:
    if field.vocabulary is None:
        return _READERS[field.kind]
    names = dict.fromkeys(vocabularies[field.vocabulary])

    def read_name(value: Any) -> str:
        if (name := _read_text(value)) not in names:
            raise ValueError(unknown(f"name in the vocabulary {field.vocabulary!r},", name, names))
        return name

    return read_name


def _read_number(value: Any) -> float:
    if type(value) is not int and type(value) is not float:
        raise ValueError(f"{quote(value)} is not a number; print it without quotes, or declare another kind")
    if abs(value) > sys.float_info.max:
        raise ValueError(f"{quote(value)} is too large for a number; declare it as a decimal")
    return value


def _read_text(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError(f"{quote(value)} is not text; print it in quotes, or declare another kind")
    return value


def _read_decimal(value: Any) -> str:
    """Padding and a plus sign, as in COBOL's "+0012.50", are dropped. The digits after the point are kept."""
    if not isinstance(value, str) or not _DECIMAL.fullmatch(value):
        raise ValueError(f'{quote(value)} is not a decimal; print one like "-1234.50", with or without the quotes')
    return f"{Decimal(value):f}"


def _read_date(value: Any) -> str:
    if isinstance(value, str) and _DATE.fullmatch(value):
        with suppress(ValueError):
            return date.fromisoformat(value).isoformat()
    raise ValueError(f'{quote(value)} is not a date; print one like "2024-02-29"')


_READERS: dict[str, ValueReader] = {
    "number": _read_number,
    "text": _read_text,
    "decimal": _read_decimal,
    "date": _read_date,
}
