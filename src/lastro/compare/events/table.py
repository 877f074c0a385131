"""Collects a trace's events as arrays, a few bytes for each field, and gives several traces' values the same codes."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import TYPE_CHECKING, Any, TypeAlias

from lastro.compare.events.rules import TIME, EventRules, SelectionTolerance
from lastro.compare.inputs.common_terms import CommonTerms
from lastro.compare.inputs.normalise import EventColumns
from lastro.compare.inputs.record_index import canonical_number
from lastro.compare.inputs.subject_index import SubjectIndex
from lastro.compare.inputs.tracks import Flags, Floats
from lastro.core.lazy_imports import np
from lastro.lab.expressions.aggregates import Aggregate
from lastro.lab.trace.file import TraceEnd

if TYPE_CHECKING:
    from numpy.typing import NDArray

Column: TypeAlias = "NDArray[Any]"
EXACT_FLOAT_MAX = 2**53
_PLAIN_NUMBERS = {int, float, type(None)}


@dataclass(frozen=True)
class EventTable:
    """One trace's events of one kind."""

    times_s: Floats
    columns: Mapping[str, Column]
    """By field: numbers, with NaN for null, or indices into the field's labels."""
    labels: Mapping[str, Sequence[Hashable]]
    """The values of each field that is not a number. A subject is its key as text, or None if it is not known."""
    earlier: Mapping[str, Column]
    """For a field with an id that was given to a new subject in the event's own tick: the subjects before that."""
    selected: Mapping[Aggregate, Flags]
    """The events in each of the rules' selections."""
    end: TraceEnd
    is_only_setup: bool

    def __len__(self) -> int:
        return len(self.times_s)

    def flags(self, limit: SelectionTolerance) -> Flags:
        """The events that a tolerance is for."""
        return self.selected[limit.selection] if limit.selection else np.ones(len(self), bool)

    def allowed(self, name: str, rules: EventRules) -> Floats:
        """For each event, how far another's value of this field may be from its own."""
        sizes, allowed = np.abs(np.nan_to_num(self.columns[name])), np.zeros(len(self))
        for limit in rules.limits.get(name, ()):
            amount = limit.tolerance.amount * (sizes / 100 if limit.tolerance.is_percentage else 1)
            allowed = np.maximum(allowed, amount * self.flags(limit))
        return allowed

    def event(self, row: int) -> dict[str, Any]:
        event = {TIME: _plain(round(float(self.times_s[row]), 6))}
        for name, column in self.columns.items():
            event[name] = self.labels[name][column[row]] if name in self.labels else _plain(float(column[row]))
        return event


class EventCollector:
    """Builds a table for each kind of event from one trace."""

    def __init__(self, rules: Mapping[str, EventRules], terms: CommonTerms) -> None:
        self._rules = {kind: each for kind, each in rules.items() if each.is_judged}
        self._subjects = SubjectIndex(terms)
        self._parts: dict[tuple[str, str | Aggregate], list[Column]] = defaultdict(list)
        """By kind, and then by field or by selection."""
        self._codes: dict[tuple[str, str], dict[Hashable, int]] = defaultdict(dict)
        self._after_setup: set[str] = set()

    def add(self, chunk: EventColumns) -> None:
        kind, subjects = chunk.kind, self._subjects
        if kind in subjects.introducers:
            subjects.introduce(chunk, subjects.number(chunk[subjects.declared.id]))
        if not (rules := self._rules.get(kind)):
            return
        if kind not in self._after_setup and any(chunk["tick"]):
            self._after_setup.add(kind)
        self._parts[kind, TIME].append(np.array(chunk[TIME], float))
        for name, field in rules.fields.items():
            if name in rules.ids:
                part = subjects.number(chunk[name])
            elif field.kind in ("number", "decimal"):
                part = _numbers(chunk[name], is_exact=name not in rules.limits)
            else:
                part = _encode(chunk[name], self._codes[kind, name])
            self._parts[kind, name].append(part)
        for aggregate in rules.selections:
            flags = np.zeros(chunk.count, bool)
            flags[list(aggregate.rows(chunk.as_events()))] = True
            self._parts[kind, aggregate].append(flags)

    def tables(self, end: TraceEnd) -> dict[str, EventTable]:
        keys = [None, *map(str, self._subjects.keys())]
        return {kind: self._table(rules, keys, end) for kind, rules in self._rules.items()}

    def _table(self, rules: EventRules, keys: Sequence[str | None], end: TraceEnd) -> EventTable:
        kind, times_s = rules.kind, self._take(rules.kind, TIME, float)
        columns, earlier, labels = {}, {}, dict[str, Sequence[Hashable]]()
        for name, field in rules.fields.items():
            if name in rules.ids:
                numbers = self._take(kind, name, np.int64)
                columns[name], labels[name] = self._subjects.identify(numbers, times_s) + 1, keys
                before = self._subjects.identify(numbers, times_s, "left") + 1
                is_introduction = name == rules.subject and kind in self._subjects.introducers
                if not is_introduction and ((before > 0) & (before != columns[name])).any():
                    earlier[name] = np.where(before > 0, before, columns[name])
            elif field.kind in ("number", "decimal"):
                columns[name] = self._take(kind, name, float)
            else:
                columns[name], labels[name] = self._take(kind, name, np.int32), list(self._codes[kind, name])
        selected = {each: self._take(kind, each, bool) for each in rules.selections}
        return EventTable(times_s, columns, labels, earlier, selected, end, kind not in self._after_setup)

    def _take(self, kind: str, name: str | Aggregate, dtype: type) -> Column:
        return np.concatenate([np.zeros(0, dtype), *self._parts.pop((kind, name), ())])


def with_common_labels(tables: Sequence[EventTable]) -> list[EventTable]:
    """The tables of one kind with the same sorted labels, so that equal codes are equal values."""
    for name in tables[0].columns:
        if any(each.columns[name].dtype == object for each in tables):
            tables = [_as_labels(each, name) for each in tables]
        if name in tables[0].labels:
            values = {label for each in tables for label in each.labels[name]}
            common = {
                label: code for code, label in enumerate(sorted(values, key=lambda each: (each is not None, each)))
            }
            tables = [_recoded(each, name, common) for each in tables]
    return list(tables)


def _recoded(table: EventTable, name: str, common: Mapping[Hashable, int]) -> EventTable:
    codes = np.array([common[label] for label in table.labels[name]], np.int32)
    return replace(
        table,
        columns={**table.columns, name: codes[table.columns[name]]},
        labels={**table.labels, name: list(common)},
        earlier={key: codes[column] if key == name else column for key, column in table.earlier.items()},
    )


def _as_labels(table: EventTable, name: str) -> EventTable:
    """A column with numbers that a float cannot hold, such as a hash of 64 bits, is compared by their digits."""
    codes: dict[Hashable, int] = {}
    values = (
        None if each is None or each != each else canonical_number(repr(each)) for each in table.columns[name].tolist()
    )
    columns = {**table.columns, name: _encode(values, codes)}
    return replace(table, columns=columns, labels={**table.labels, name: list(codes)})


def _encode(values: Iterable[Hashable], codes: dict[Hashable, int]) -> Column:
    return np.array([codes.setdefault(value, len(codes)) for value in values], np.int32)


def _numbers(values: list[Any], *, is_exact: bool) -> Column:
    with suppress(OverflowError):
        numbers: Floats = np.array(values, float) + 0.0
        if not is_exact or (set(map(type, values)) <= _PLAIN_NUMBERS and not (abs(numbers) >= EXACT_FLOAT_MAX).any()):
            return numbers
    if is_exact:
        return np.array(values, object)
    return np.array([None if each is None else float(Decimal(each)) for each in values], float)


def _plain(number: float) -> int | float | None:
    return None if np.isnan(number) else int(number) if number.is_integer() else number
