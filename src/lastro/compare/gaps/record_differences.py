"""Collects the differences between two sides' records of one kind, and leaves out those that lastro.toml accepts."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any, NamedTuple

from lastro.compare.diagnosis.formatting import LISTED_CHARACTERS_MAX, common_prefix_length, shortened, show_both
from lastro.compare.gaps.aspect import Aspect, entry_value_equals
from lastro.core import fast_json
from lastro.core.long_decimals import LongDecimal
from lastro.core.names import abridge, counted, quote
from lastro.core.workspace import AcceptedDifference
from lastro.lab.run.measures import RECORD

LISTED_MAX = 1_000
"""How many missing, extra and changed records are listed, of each. The rest are only counted."""
MISMATCHES_MAX = 100_000
FURTHEST = 2
"""The `distance` of a record that only one side has."""
NAMED_MAX = 5
MISSING, EXTRA, CHANGED = "missing", "extra", "changed"
PRESENT, ABSENT = "present", "absent"
MOVED = "position"
"""The name of the pseudo-field that reports a record as out of order."""
_NUMBER = re.compile(r"-?[0-9]{1,30}(?:\.[0-9]{1,30})?")


class FieldChange(NamedTuple):
    """A field that differs, in a record that both sides have."""

    field: str
    """Its name, or in JSON a path such as `items[2].price`."""
    original: Any
    remake: Any
    is_number: bool = False
    """Whether an `[[accept]]` entry is compared with it by value, so that 12.5 matches 12.50."""

    @property
    def top_field(self) -> str:
        return self.field.partition(".")[0].partition("[")[0] or self.field


@dataclass(frozen=True)
class RecordDifference:
    """A missing record, an extra record or a changed field. Its attributes are the keys that `--json` prints."""

    sort: str
    """`missing`, `extra` or `changed`."""
    record: str
    """Such as `invoice[1042]`."""
    key: dict[str, Any]
    field: str | None
    original: Any
    remake: Any
    text: str | None = None
    """The whole of a record that only one side has."""

    @property
    def what(self) -> str:
        return f"{self.record}{'' if self.field.startswith('[') else '.'}{self.field}" if self.field else self.record


@dataclass(kw_only=True)
class RecordsGap(Aspect):
    """The differences in one kind of record, summed over all seeds."""

    original: int = 0
    remake: int = 0
    counts: Counter[str] = field(default_factory=Counter)
    """How many records are missing, extra and changed."""
    by_field: Counter[str] = field(default_factory=Counter)
    listed: dict[str, list[RecordDifference]] = field(default_factory=lambda: {MISSING: [], EXTRA: [], CHANGED: []})
    excused: int = 0
    """How many differences `[[accept]]` entries excuse. They are not in `counts` or `listed`."""
    reasons: list[str] = field(default_factory=list)
    mismatches: dict[str, float] | None = field(default_factory=dict)
    """The `distance` of each difference, by a name that is stable between runs. None if there are too many."""
    unpinned: dict[str, str] = field(default_factory=dict)
    """The text of each record that an entry accepts as merely present or absent, whatever its values."""
    diff: Sequence[str] = ()
    """The lines of an aligned diff, for text."""

    def accept_values(self) -> dict[str, Any]:
        return {}

    def matches(self, entry: AcceptedDifference) -> bool:
        """Always false, since records are accepted one by one or field by field, never as a whole kind."""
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
        accepted = [*self.accepted, *self.reasons]
        return {**super().to_json(), "accepted": accepted, "counts": counts, **listed, "diff": list(self.diff)}


def fold_what(what: str) -> str:
    """The form in which names of differences are matched. A key, and a path in JSON, keep their letter case."""
    kind, bracket, rest = what.partition("[")
    return kind.casefold() + bracket + rest


class DifferenceCollector:
    """Collects the differences in one kind of record, seed by seed, into a `RecordsGap`."""

    def __init__(self, kind: str, entries: Sequence[AcceptedDifference], *, what: str = "", lines_of: str = "") -> None:
        """`lines_of` names the stream, if the records are its lines."""
        self.kind, self._lines_of = kind, lines_of
        self._entries: dict[str, list[AcceptedDifference]] = defaultdict(list)
        for entry in entries:
            self._entries[fold_what(entry.what)].append(entry)
        self._has_single_entries = any(what.startswith(fold_what(f"{kind}[")) for what in self._entries)
        self.gap = RecordsGap(what=what or RECORD + kind, within=None)
        self._field_hashes: Counter[str] = Counter()
        """For each field that an entry accepts as a whole, the sum of its changes' hashes, which ignores order."""
        self._used: set[int] = set()
        self.matched: list[AcceptedDifference] = []

    def begin(self, originals: int, remakes: int) -> None:
        """Start on one seed's records. Each entry can excuse one difference per seed."""
        self.gap.original += originals
        self.gap.remake += remakes
        self._used.clear()

    def note_unmatched(self, sort: str, key: dict[str, Any], text: str, size: float = FURTHEST) -> bool:
        """Note a missing or an extra record. Return False if an entry accepts it."""
        sides = (ABSENT, PRESENT) if sort == EXTRA else (PRESENT, ABSENT)
        if self._needs_name(sort):
            difference = RecordDifference(sort, self._name(key), key, None, *sides, shortened(text))
            if self._accepts_unmatched(difference):
                self.gap.excused += 1
                return False
            self._list(difference, size)
        self.gap.counts[sort] += 1
        return True

    def note_changed(self, key: dict[str, Any], changes: Sequence[FieldChange]) -> bool:
        """Note the changes in a record that both sides have. Return False if entries accept them all."""
        gap, counts = self.gap, False
        for change in changes:
            name = change.top_field
            if self._entries and f"{self.kind}.{name}".casefold() in self._entries:
                self._field_hashes[name] += _hash(key, change)
                gap.excused += 1
                continue
            if self._needs_name(CHANGED):
                values = shortened(change.original), shortened(change.remake)
                difference = RecordDifference(CHANGED, self._name(key), key, change.field, *values)
                if self._accepts_change(difference, by_value=change.is_number):
                    gap.excused += 1
                    continue
                self._list(difference, distance(change.original, change.remake))
            counts = True
            gap.by_field[name] += 1
        if counts:
            gap.counts[CHANGED] += 1
        return counts

    def finish(self, *, is_judged: bool = True) -> RecordsGap:
        gap = self.gap
        for what, digest in self.digests().items():
            self.matched += [entry for entry in self._entries[what] if entry.digest == digest]
        gap.reasons = list(dict.fromkeys(entry.reason for entry in self.matched))
        gap.within = not gap.counts if is_judged else None
        gap.is_evidence &= bool(gap.original or gap.remake)
        gap.diagnosis = [*gap.diagnosis, *self._sentences()] if gap.counts else []
        return gap

    def digests(self) -> dict[str, str]:
        """The digest of the changes in each field that is accepted as a whole, by the entry's `what`."""
        return {f"{self.kind}.{name}".casefold(): f"{total:x}"[-12:] for name, total in self._field_hashes.items()}

    def needs_key(self, sort: str) -> bool:
        """False once such a record is only counted, so that its key need not be worked out."""
        return bool(self._entries) or self._needs_name(sort)

    def _needs_name(self, sort: str) -> bool:
        gap = self.gap
        return self._has_single_entries or gap.mismatches is not None or len(gap.listed[sort]) < LISTED_MAX

    def _name(self, key: dict[str, Any]) -> str:
        return f"{self.kind}[{', '.join(map(str, key.values()))}]"

    def _list(self, difference: RecordDifference, size: float) -> None:
        gap = self.gap
        if len(gap.listed[difference.sort]) < LISTED_MAX:
            gap.listed[difference.sort].append(difference)
        # An extra line's position and the choice of which record has moved are arbitrary, so those are only counted.
        is_arbitrary = difference.field == MOVED or (difference.sort == EXTRA and MOVED in difference.key)
        if not is_arbitrary and gap.mismatches is not None:
            gap.mismatches[difference.what] = gap.mismatches.get(difference.what, 0) + size
            gap.mismatches = gap.mismatches if len(gap.mismatches) <= MISMATCHES_MAX else None

    def _candidates(self, difference: RecordDifference) -> Iterator[AcceptedDifference]:
        """The unused entries for this difference. A declared field's name matches in any letter case."""
        record, field_ = fold_what(difference.record), difference.what.removeprefix(difference.record)
        for spelling in dict.fromkeys((field_, field_.casefold()) if field_[1:].isidentifier() else (field_,)):
            yield from (each for each in self._entries.get(record + spelling, ()) if id(each) not in self._used)

    def _use(self, entry: AcceptedDifference | None) -> bool:
        if entry:
            self._used.add(id(entry))
            self.matched.append(entry)
        return entry is not None

    def _accepts_change(self, difference: RecordDifference, *, by_value: bool) -> bool:
        matching = (
            entry
            for entry in self._candidates(difference)
            if entry_value_equals(entry.original, difference.original, by_value=by_value)
            and entry_value_equals(entry.remake, difference.remake, by_value=by_value)
        )
        return self._use(next(matching, None))

    def _accepts_unmatched(self, difference: RecordDifference) -> bool:
        """Whether an entry accepts the record, by its exact text or as merely `present`."""
        for stated in (difference.text, PRESENT):
            sides = (ABSENT, stated) if difference.sort == EXTRA else (stated, ABSENT)
            if self._use(
                next((each for each in self._candidates(difference) if (each.original, each.remake) == sides), None)
            ):
                if stated == PRESENT:
                    self.gap.unpinned[difference.what] = str(difference.text)
                return True
        return False

    def _sentences(self) -> Iterator[str]:
        gap = self.gap
        for sort in (sort for sort in (MISSING, EXTRA) if gap.counts[sort]):
            count, listed = gap.counts[sort], gap.listed[sort]
            names = abridge([each.record for each in listed], count, NAMED_MAX)
            if not self._lines_of:
                yield f"{self.kind}: {count:,} {'missing from' if sort == MISSING else 'extra in'} the remake: {names}"
                continue
            (position,), text = listed[0].key.values(), quote(listed[0].text)
            extra = f"extra in the remake, {'starting ' * (count > 1)}at line {position}"
            how = "missing from the remake" if sort == MISSING else extra
            yield f"{self._lines_of}: {counted(count, 'line')} {how}: {names} ({text}{', ...' * (count > 1)})"
        if count := gap.counts[CHANGED]:
            fields = abridge([f"{name} in {times:,}" for name, times in gap.by_field.most_common()], shown=NAMED_MAX)
            whole = counted(gap.original, "line") if self._lines_of else f"{gap.original:,}"
            yield f"{self._lines_of or self.kind}: {count:,} of {whole} changed ({fields})"
        for each in gap.listed[CHANGED][:NAMED_MAX]:
            yield f"{each.what} is {show_both(each.original, each.remake)}"
        if (more := gap.by_field.total() - NAMED_MAX) > 0:
            yield f"{self._lines_of or self.kind}: and {counted(more, 'more changed value')}"


def distance(original: Any, remake: Any) -> float:
    """How wrong a value is, from 0 to 2: below 1 if only its numbers differ, and otherwise by its text."""
    texts = str(original), str(remake)
    if max(map(len, texts)) > LISTED_CHARACTERS_MAX or _NUMBER.sub("0", texts[0]) != _NUMBER.sub("0", texts[1]):
        start = common_prefix_length(*texts)
        alike = start + common_prefix_length(*(text[start:][::-1] for text in texts))
        return FURTHEST - alike / max(*map(len, texts), 1)
    wanted, found = ([float(each) for each in _NUMBER.findall(text)] for text in texts)
    off = sum(abs(one - other) for one, other in zip(wanted, found, strict=True))
    return off / (off + sum(map(abs, wanted)) + 1)


def _hash(key: dict[str, Any], change: FieldChange) -> int:
    parts = [
        fast_json.dumps([None if part is None else str(part) for part in key.values()]).decode(),
        *(str(each) if isinstance(each, LongDecimal) else each for each in (change.original, change.remake)),
    ]
    path = [change.field] * (change.field != change.top_field)
    return int.from_bytes(sha256(fast_json.canonical([*parts, *path])).digest())
