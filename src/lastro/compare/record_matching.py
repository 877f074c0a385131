"""Matches two traces' records by key, so that two errors that cancel in a total both show."""

from collections import Counter
from datetime import datetime
from decimal import Decimal, InvalidOperation
from itertools import zip_longest
from typing import Any

from lastro.compare.inputs.record_index import Ledger
from lastro.compare.record_differences import EXTRA, MISSING, Audit, Change
from lastro.core import fast_json
from lastro.lab.engine import Field


class RecordMatcher:
    def __init__(self, audit: Audit, original: Ledger, remake: Ledger, *, empty_is_null: bool) -> None:
        self._audit, self._original, self._remake = audit, original, remake
        self._fields = [original.fields[name] for name in original.others]
        self._nothing = ("", None) if empty_is_null else (None,)

    def match(self) -> None:
        self._audit.begin(self._original.count, self._remake.count)
        for key in self._original.doubtful_keys(self._remake):
            self._compare_key(key, self._original.all_rows(key), self._remake.all_rows(key))

    def _compare_key(self, key: str, originals: list[str], remakes: list[str]) -> None:
        if len(originals) > 1 or len(remakes) > 1:
            originals, remakes = self._unlike(originals, remakes), self._unlike(remakes, originals)
        named = dict(zip(self._original.key, fast_json.loads(key), strict=True))
        for original, remake in zip_longest(originals, remakes):
            if original is None or remake is None:
                self._audit.note_lone(EXTRA if original is None else MISSING, named, original or remake)
            elif changes := self._changes(original, remake):
                self._audit.note_changed(named, changes)

    def _changes(self, original: str, remake: str) -> list[Change]:
        columns = zip(
            self._original.others, self._fields, fast_json.loads(original), fast_json.loads(remake), strict=True
        )
        return [
            Change(name, ours, theirs, declared.kind in ("number", "decimal"))
            for name, declared, ours, theirs in columns
            if ours != theirs and self._meaning(ours, declared) != self._meaning(theirs, declared)
        ]

    def _unlike(self, rows: list[str], others: list[str]) -> list[str]:
        """Of the records with one key, those that the other side has no equal of."""

        def meaning(row: str) -> tuple[Any, ...]:
            return tuple(map(self._meaning, fast_json.loads(row), self._fields))

        spare = Counter(map(meaning, others))
        unlike = []
        for row in rows:
            spare[key := meaning(row)] -= 1
            if spare[key] < 0:
                unlike.append(row)
        return unlike

    def _meaning(self, value: Any, declared: Field) -> Any:
        """12.5 is "12.50", and a date is that day at midnight. What cannot be read stands as its text."""
        if value in self._nothing:
            return None
        try:
            if declared.kind in ("number", "decimal"):
                return number if (number := Decimal(str(value))).is_finite() else value
            return datetime.fromisoformat(value) if declared.kind == "date" else value
        except (InvalidOperation, ValueError):
            return str(value)
