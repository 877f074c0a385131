"""Builds a record's bytes from the values of its fields."""

from collections.abc import Mapping, Sequence

from lastro.core.errors import BadInputError
from lastro.core.names import quote, unknown
from lastro.records.copybook import Item
from lastro.records.field_formats import NumberFormat, as_hex, from_hex
from lastro.records.layout import Indices, RecordLayout, Slot


def build_record(
    layout: RecordLayout, values: Mapping[str, str], *, is_lenient: bool = False, length: int | None = None
) -> bytes:
    """A field that has no value gets its `VALUE`, or else zero or spaces. The record is not padded to its length.

    A count or a choosing field that has no value follows from the other fields. With `is_lenient`, values that such a
    field leaves no place for are dropped. `length` cuts the record short, even within a field.
    Raises `BadInputError` with the field's name as its path.
    """
    return _RecordBuilder(layout, values, is_lenient, length).build()[:length]


class _RecordBuilder:
    def __init__(self, layout: RecordLayout, values: Mapping[str, str], is_lenient: bool, length: int | None) -> None:
        self._layout, self._is_lenient, self._length = layout, is_lenient, length
        self._key, self._group_starts = layout.key_of, dict[Item, int]()
        self._given = {self._key(name): value for name, value in values.items()}
        self._written_names = {self._key(name): name for name in values}
        self._implied: dict[str, str] = {}

    def build(self) -> bytes:
        layout = self._layout
        slots = layout.place(self._count, self._choose, 0)
        for slot in reversed(slots) if any(each.values and each.children for each in layout.root.walk()) else ():
            self._group_starts |= dict.fromkeys(slot.item.ancestors() if slot.item else (), slot.offset)
        record = b"".join(map(self._encode, slots))
        names, end = {self._key(slot.name) for slot in slots}, f"filler_at_{len(record)}"
        rest = self._given.get(end, "") if end not in names else ""
        for name in () if self._is_lenient else sorted(self._given.keys() - names - {end}):
            is_known = name in map(self._key, layout.columns)
            problem = "has no place in this record, given its counts and the fields that choose a REDEFINES"
            name = self._written_names[name]
            raise BadInputError(problem if is_known else unknown("field", name, layout.columns), (name,))
        record += from_hex(rest) or rest.encode(layout.encoding, "replace")
        return record.ljust(self._length or 0, layout.space)

    def _value(self, slot: Slot) -> str:
        name = self._key(slot.name)
        if name in self._given or name in self._implied:
            return self._given.get(name, self._implied.get(name, ""))
        if slot.item and slot.item.values:
            return self._layout.value_of(slot.item.values[0][0], slot.item)
        return self._group_value(slot) or slot.format.blank

    def _group_value(self, slot: Slot) -> str | None:
        """The field's part of a group's `VALUE`."""
        group = next((each for each in slot.item.ancestors() if each.values), None) if slot.item else None
        if not group:
            return None
        literal, at = group.values[0][0], slot.offset - self._group_starts.get(group, slot.offset)
        raw, stop = (
            from_hex(literal.text) or literal.text.encode(self._layout.encoding, "replace"),
            at + slot.format.size,
        )
        return as_hex((raw * stop if literal.fills else raw).ljust(stop, self._layout.space)[at:stop])

    def _encode(self, slot: Slot) -> bytes:
        value, form = self._value(slot), slot.format
        if (raw := form.encode(value)) is not None:
            return raw
        if (raw := from_hex(value)) is not None and slot.offset + len(raw) == self._length:
            return raw
        if raw is not None:
            wanted = f"{form.size} bytes"
        elif isinstance(form, NumberFormat):
            wanted = f"a number from {-form.largest if form.picture.is_signed else 0} to {form.largest}"
        else:
            wanted = f"up to {form.size} characters of {form.encoding}"
        raise BadInputError(f"{quote(value)} does not fit; write {wanted}", (slot.name,))

    def _has_values(self, item: Item, indices: Indices) -> bool:
        """Whether a field in this occurrence of the item has a value."""
        names = (self._key(self._layout.name_of(each, indices)) for each in item.walk() if each.picture)
        tables = any(each.occurs for each in item.walk() if each is not item or not indices)
        return any(
            name in self._given or (tables and any(each.startswith(f"{name}_") for each in self._given))
            for name in names
        )

    def _count(self, table: Item, indices: Indices, seen: Mapping[Item, Slot]) -> int:
        assert table.occurs
        counter = seen.get(self._layout.counters[table])
        if counter is None:
            return 0
        if self._key(counter.name) not in self._given:
            used = (index for index in range(table.occurs[-1], 0, -1) if self._has_values(table, (*indices, index)))
            self._implied.setdefault(self._key(counter.name), str(max(next(used, 0), table.occurs[0])))
        value = counter.format.decode(self._encode(counter))
        is_valid = value is not None and 0 <= int(value) < table.occurs.stop
        if not is_valid and from_hex(self._value(counter)) is None:
            raise BadInputError(f"{table.name} occurs at most {table.occurs[-1]} times", (counter.name,))
        return int(value or 0) if is_valid else 0

    def _choose(self, options: Sequence[Item], indices: Indices, seen: Mapping[Item, Slot]) -> Item:
        layout = self._layout

        def slot(item: Item) -> Slot:
            return seen.get(item) or Slot(layout.name_of(item), 0, layout.formats[item], item)

        def read(item: Item) -> bytes:
            return self._encode(slot(item)) if self._key(slot(item).name) in self._given else b""

        # Where a rule's fields are given, they alone decide.
        undecided = [each for each in options if not all(read(rule.item) for rule in layout.rules.get(each, ()))]
        candidates = (each for each in options if each in undecided or each not in layout.rules)
        chosen = layout.choose(options, read) or next(
            (each for each in candidates if self._has_values(each, indices)), layout.other(options)
        )
        for rule in layout.rules.get(chosen, ()):
            self._implied[self._key(slot(rule.item).name)] = rule.ranges[0][0]
        return chosen
