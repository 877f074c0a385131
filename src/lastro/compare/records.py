"""Compares records one by one, by key, so that two errors that cancel in a total both show."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal, InvalidOperation
from hashlib import sha256
from itertools import zip_longest
from typing import Any

import orjson

from lastro.compare.aspects import Aspect, is_pinned
from lastro.compare.ledger import Ledger
from lastro.compare.wording import contrast
from lastro.core.names import some
from lastro.core.workspace import AcceptedDifference
from lastro.lab.checks import RECORD
from lastro.lab.engine import Field

LISTED_MAX = 1_000
"""Of each sort of difference. The rest are counted."""
TOLD_MAX = 5
MISSING, EXTRA, CHANGED = "missing", "extra", "changed"
PRESENT, ABSENT = "present", "absent"


@dataclass(frozen=True)
class Difference:
    sort: str
    record: str
    """Such as `invoice[1042]`."""
    key: dict[str, Any]
    field: str | None
    original: Any
    remake: Any

    @property
    def what(self) -> str:
        return f"{self.record}.{self.field}" if self.field else self.record


@dataclass(kw_only=True)
class RecordsGap(Aspect):
    """Over several seeds, the sum of the differences on each."""

    original: int = 0
    remake: int = 0
    counts: Counter[str] = field(default_factory=Counter)
    """Records, by sort of difference."""
    by_field: Counter[str] = field(default_factory=Counter)
    listed: dict[str, list[Difference]] = field(default_factory=lambda: {MISSING: [], EXTRA: [], CHANGED: []})
    excused: int = 0
    """The differences that entries name, and that are neither counted nor listed."""
    reasons: list[str] = field(default_factory=list)

    def pins(self) -> dict[str, Any]:
        return {}

    def matches(self, entry: AcceptedDifference) -> bool:
        """Records are accepted one by one, or field by field."""
        return False

    def to_json(self) -> dict[str, Any]:
        listed = {
            sort: [{"what": each.what, **vars(each)} for each in differences]
            for sort, differences in self.listed.items()
        }
        counts = {
            "original": self.original,
            "remake": self.remake,
            "accepted": self.excused,
            **{sort: self.counts[sort] for sort in listed},
        }
        return {**super().to_json(), "accepted": [*self.accepted, *self.reasons], "counts": counts, **listed}


class Audit:
    """Gathers one kind's differences, seed by seed, less those that the workspace accepts."""

    def __init__(self, kind: str, entries: Sequence[AcceptedDifference], *, empty_is_null: bool) -> None:
        self._kind = kind
        self._nothing = ("", None) if empty_is_null else (None,)
        self._entries: dict[str, list[AcceptedDifference]] = defaultdict(list)
        for entry in entries:
            self._entries[entry.what.casefold()].append(entry)
        self._has_single_entries = any(what.startswith(f"{kind}[".casefold()) for what in self._entries)
        self._gap = RecordsGap(what=RECORD + kind, within=None)
        self._set_aside: Counter[str] = Counter()
        """For each field that an entry names as a whole, the sum of its changes' hashes, which no order alters."""
        self.matched: list[AcceptedDifference] = []

    def add(self, original: Ledger, remake: Ledger) -> None:
        self._gap.original += original.count
        self._gap.remake += remake.count
        for key in original.doubtful_keys(remake):
            self._compare_key(original, key, original.all_rows(key), remake.all_rows(key))

    def finish(self, *, is_judged: bool) -> RecordsGap:
        gap = self._gap
        for what, digest in self.digests().items():
            self.matched += [entry for entry in self._entries[what] if entry.digest == digest]
        gap.reasons = list(dict.fromkeys(entry.reason for entry in self.matched))
        gap.within = not gap.counts if is_judged else None
        gap.is_evidence = bool(gap.original or gap.remake)
        gap.diagnosis = list(self._sentences())
        return gap

    def digests(self) -> dict[str, str]:
        """By `what`."""
        return {f"{self._kind}.{name}".casefold(): f"{total:x}"[-12:] for name, total in self._set_aside.items()}

    def _compare_key(self, ledger: Ledger, key: str, originals: list[str], remakes: list[str]) -> None:
        if len(originals) > 1 or len(remakes) > 1:
            originals, remakes = self._unlike(ledger, originals, remakes), self._unlike(ledger, remakes, originals)
        for original, remake in zip_longest(originals, remakes):
            if original is None or remake is None:
                sides = (ABSENT, PRESENT) if original is None else (PRESENT, ABSENT)
                self._note(ledger, key, EXTRA if original is None else MISSING, [(None, *sides)])
            elif changes := self._changes(ledger, original, remake):
                self._note(ledger, key, CHANGED, changes)

    def _changes(self, ledger: Ledger, original: str, remake: str) -> list[tuple[str | None, Any, Any]]:
        return [
            (name, ours, theirs)
            for name, ours, theirs in zip(ledger.others, orjson.loads(original), orjson.loads(remake), strict=True)
            if ours != theirs and self._meaning(ours, ledger.fields[name]) != self._meaning(theirs, ledger.fields[name])
        ]

    def _unlike(self, ledger: Ledger, rows: list[str], others: list[str]) -> list[str]:
        """Of the records with one key, those that the other side has no equal of."""
        fields = [ledger.fields[name] for name in ledger.others]

        def meaning(row: str) -> tuple[Any, ...]:
            return tuple(map(self._meaning, orjson.loads(row), fields))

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

    def _note(self, ledger: Ledger, key: str, sort: str, changes: list[tuple[str | None, Any, Any]]) -> None:
        gap, counted = self._gap, False
        for name, original, remake in changes:
            if self._entries and name and f"{self._kind}.{name}".casefold() in self._entries:
                self._set_aside[name] += int.from_bytes(sha256(orjson.dumps([key, original, remake])).digest())
                gap.excused += 1
                continue
            if self._has_single_entries or len(gap.listed[sort]) < LISTED_MAX:
                parts = orjson.loads(key)
                record = f"{self._kind}[{', '.join(map(str, parts))}]"
                difference = Difference(sort, record, dict(zip(ledger.key, parts, strict=True)), name, original, remake)
                if self._accepts(difference):
                    gap.excused += 1
                    continue
                if len(gap.listed[sort]) < LISTED_MAX:
                    gap.listed[sort].append(difference)
            counted = True
            if name:
                gap.by_field[name] += 1
        if counted:
            gap.counts[sort] += 1

    def _accepts(self, difference: Difference) -> bool:
        pins = {"original": difference.original, "remake": difference.remake}
        entries = [entry for entry in self._entries.get(difference.what.casefold(), ()) if is_pinned(entry, pins)]
        self.matched += entries
        return bool(entries)

    def _sentences(self) -> Iterator[str]:
        gap, kind = self._gap, self._kind
        for sort, where in ((MISSING, "missing from the remake"), (EXTRA, "extra in the remake")):
            if count := gap.counts[sort]:
                yield f"{kind}: {count:,} {where}: {some([each.record for each in gap.listed[sort]], count, TOLD_MAX)}"
        if gap.counts[CHANGED]:
            fields = [f"{name} in {count:,}" for name, count in gap.by_field.most_common()]
            yield f"{kind}: {gap.counts[CHANGED]:,} of {gap.original:,} changed ({some(fields, shown=TOLD_MAX)})"
        for each in gap.listed[CHANGED][:TOLD_MAX]:
            yield f"{each.what} is {contrast(each.original, each.remake)}"
