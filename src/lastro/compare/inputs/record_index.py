"""An index of one side's records, by key. Each is stored as a line of JSON, which takes a fifth of a tuple's memory."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from itertools import filterfalse, islice
from operator import ne
from typing import Any

from lastro.compare.inputs.normalise import EventColumns
from lastro.core import fast_json
from lastro.core.names import find_name
from lastro.lab.engine import Field

KEY_DIGITS_MAX = 100
BLOCK_RECORDS = 1_000


class RecordIndex:
    """One side's records of one kind, by key."""

    def __init__(self, fields: Mapping[str, Field], key: Sequence[str]) -> None:
        """If `key` is empty, all the fields are the key."""
        self.fields = fields
        self.key = [find_name(name, fields) or name for name in key or fields]
        self.others = [name for name in fields if name not in self.key]
        self.rows: dict[str, str] = {}
        self.repeats: dict[str, list[str]] = defaultdict(list)
        """The second and later records with one key."""
        self.count = 0

    def add(self, chunk: EventColumns) -> None:
        keys = _lines([self._key_column(chunk, name) for name in self.key], chunk.count)
        rows = _lines([chunk.as_written(name) for name in self.others], chunk.count)
        for key, row in zip(keys, rows, strict=True):
            if key in self.rows:
                self.repeats[key].append(row)
            else:
                self.rows[key] = row
        self.count += chunk.count

    def all_rows(self, key: str) -> list[str]:
        return [self.rows[key], *self.repeats.get(key, ())] if key in self.rows else []

    def keys_that_may_differ(self, other: "RecordIndex") -> Iterator[str]:
        """The keys whose records may differ. This is a fast first pass, by blocks and columns."""
        repeated, keys = self.repeats.keys() | other.repeats.keys(), iter(self.rows)
        while block := list(islice(keys, BLOCK_RECORDS)):
            ours, theirs = (list(map(side.rows.get, block)) for side in (self, other))
            may_differ = list(map(ne, ours, theirs))
            if any(may_differ) and None not in theirs:
                may_differ = self._differ(ours, theirs)
            yield from (
                key for key, is_candidate in zip(block, may_differ, strict=True) if is_candidate or key in repeated
            )
        yield from filterfalse(self.rows.__contains__, other.rows)

    def _differ(self, ours: list[Any], theirs: list[Any]) -> list[bool]:
        """For each pair of rows, whether they differ in more than the spelling of a decimal."""
        sides = (zip(*fast_json.loads(f"[{','.join(rows)}]"), strict=True) for rows in (ours, theirs))
        differences = []
        for name, left, right in zip(self.others, *sides, strict=True):
            if left != right and self.fields[name].kind in ("number", "decimal"):
                with suppress(InvalidOperation):
                    differences.append(list(map(ne, map(Decimal, map(str, left)), map(Decimal, map(str, right)))))
                    continue
            differences.append(list(map(ne, left, right)))
        return list(map(any, zip(*differences, strict=True)))

    def _key_column(self, chunk: EventColumns, name: str) -> list[Any]:
        values = chunk.as_written(name)
        if name not in self.fields or self.fields[name].kind not in ("number", "decimal"):
            return [value or None for value in values]
        return [str(value) if type(value) is int else canonical_number(value) for value in values]


def canonical_number(value: Any) -> Any:
    """A number's canonical text, so that 7, "7.0" and "007" are one key. Other values are unchanged."""
    if type(value) is str and value.isdecimal() and value[0] != "0":
        return value
    try:
        number = Decimal(str(value))
    except InvalidOperation:
        return value
    if not number.is_finite() or abs(number.adjusted()) > KEY_DIGITS_MAX:
        return value
    text = f"{number or 0:f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def _lines(columns: list[list[Any]], count: int) -> list[str]:
    return list(map(bytes.decode, map(fast_json.dumps, zip(*columns, strict=True)))) if columns else ["[]"] * count
