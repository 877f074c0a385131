"""Matches two traces' records by key, so that two errors that cancel in a total both show."""

from collections import Counter
from datetime import datetime
from decimal import Decimal, InvalidOperation
from itertools import zip_longest
from typing import Any

from lastro.compare.gaps.record_differences import EXTRA, MISSING, DifferenceCollector, FieldChange
from lastro.compare.inputs.record_index import RecordIndex
from lastro.core import fast_json
from lastro.lab.engine import Field


class RecordMatcher:
    """Compares two indexes of records, and notes each difference in a collector."""

    def __init__(
        self, collector: DifferenceCollector, original: RecordIndex, remake: RecordIndex, *, empty_is_null: bool
    ) -> None:
        self._collector, self._original, self._remake = collector, original, remake
        self._fields = [original.fields[name] for name in original.others]
        self._null_values = ("", None) if empty_is_null else (None,)

    def match(self) -> None:
        self._collector.begin(self._original.count, self._remake.count)
        for key in self._original.keys_that_may_differ(self._remake):
            self._compare_key(key, self._original.all_rows(key), self._remake.all_rows(key))

    def _compare_key(self, key: str, originals: list[str], remakes: list[str]) -> None:
        if len(originals) > 1 or len(remakes) > 1:
            originals, remakes = self._without_equals(originals, remakes), self._without_equals(remakes, originals)
        named = dict(zip(self._original.key, fast_json.loads(key), strict=True))
        for original, remake in zip_longest(originals, remakes):
            if original is None or remake is None:
                self._collector.note_unmatched(EXTRA if original is None else MISSING, named, original or remake)
            elif changes := self._changes(original, remake):
                self._collector.note_changed(named, changes)

    def _changes(self, original: str, remake: str) -> list[FieldChange]:
        columns = zip(
            self._original.others, self._fields, fast_json.loads(original), fast_json.loads(remake), strict=True
        )
        return [
            FieldChange(name, ours, theirs, declared.kind in ("number", "decimal"))
            for name, declared, ours, theirs in columns
            if ours != theirs and self._comparable(ours, declared) != self._comparable(theirs, declared)
        ]

    def _without_equals(self, rows: list[str], others: list[str]) -> list[str]:
        """Of the records with one key, those that have no equal on the other side."""

        def comparable(row: str) -> tuple[Any, ...]:
            return tuple(map(self._comparable, fast_json.loads(row), self._fields))

        spare = Counter(map(comparable, others))
        unmatched = []
        for row in rows:
            spare[key := comparable(row)] -= 1
            if spare[key] < 0:
                unmatched.append(row)
        return unmatched

    def _comparable(self, value: Any, declared: Field) -> Any:
        """The value to compare: 12.5 equals "12.50", and a date is its midnight. What cannot be parsed stays text."""
        if value in self._null_values:
            return None
        try:
            if declared.kind in ("number", "decimal"):
                return number if (number := Decimal(str(value))).is_finite() else value
            return datetime.fromisoformat(value) if declared.kind == "date" else value
        except (InvalidOperation, ValueError):
            return str(value)
