"""`RecordLayout`, which finds the fields in a record's bytes."""

import codecs
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import NamedTuple, TypeVar

from lastro.core.code_pages import check_encoding
from lastro.core.errors import BadInputError, in_file
from lastro.core.file_tree import digest_of
from lastro.core.layout_settings import RecordFormat
from lastro.core.names import field_name, quote, unknown
from lastro.records.copybook import BINARY, FILLER, NATIVE, PACKED, Item, Literal, read_copybook
from lastro.records.field_formats import (
    BinaryFormat,
    EditedFormat,
    FieldFormat,
    NumberFormat,
    PackedFormat,
    TextFormat,
    ZonedFormat,
    as_hex,
    from_hex,
    is_ebcdic,
)
from lastro.records.pictures import RECORD_BYTES_MAX, Picture

FIELDS_MAX = 100_000
"""Of a record, counting each occurrence."""
CACHED_FORMS_MAX = 1_000
QUALIFIERS_MAX = 5
Indices = tuple[int, ...]
Found = TypeVar("Found")


class Slot(NamedTuple):
    """Where one field lies in a record."""

    name: str
    offset: int
    format: FieldFormat
    item: Item | None
    """None for bytes that the copybook gives no field."""

    @property
    def is_filler(self) -> bool:
        return not self.item or self.item.name == FILLER

    def cut(self, record: bytes) -> bytes:
        return record[self.offset : self.offset + self.format.size]


@dataclass(frozen=True)
class Rule:
    """A test of one field, by which a `REDEFINES` is chosen."""

    item: Item
    format: FieldFormat
    ranges: Sequence[tuple[str, str]]

    def holds(self, raw: bytes) -> bool:
        value = self.format.decode(raw)
        for low, high in self.ranges:
            ends = self.format.encode(low), self.format.encode(high)
            if raw in ends:
                return True
            if isinstance(self.format, NumberFormat) and from_hex(low) is None:
                if value is not None and Decimal(low) <= Decimal(value) <= Decimal(high):
                    return True
            elif ends[0] and ends[1] and ends[0] <= raw <= ends[1]:
                return True
        return False


class RecordLayout:
    """A copybook with its encoding, its dialect, and the rules that choose between its redefinitions."""

    def __init__(self, settings: RecordFormat, root: Path, encoding: str) -> None:
        """Raises `BadInputError`, with a path relative to the settings or with the copybook's line."""
        assert settings.copybook
        check_encoding(encoding)
        self.settings, self.encoding, self.space = settings, encoding, " ".encode(encoding)
        if len(self.space) != 1:
            raise BadInputError(f"{encoding} is not a code page; write one such as cp037 or cp1252", ("encoding",))
        self.is_ebcdic = is_ebcdic(encoding)
        self._is_ibm = self.is_ebcdic if settings.dialect is None else settings.dialect == "ibm"
        self.root, self.files = read_copybook(root / settings.copybook)
        items = list(self.root.walk())
        self.formats = {item: self._format(item, item.picture) for item in items if item.picture}
        self._sizes: dict[Item, int] = {}
        self._offsets: dict[Item, int] = {}
        """Of the fields that are in the same place in every record."""
        self.length = self._measure(self.root, 0)
        if (settings.length or self.length) < self.length:
            raise BadInputError(f"is less than the {self.length:,} bytes that the copybook has", ("length",))
        self.length = settings.length or self.length
        self._names = _unique_names(items)
        self.counters = {item: self._find_counter(item) for item in items if item.depending_on}
        self.rules: dict[Item, list[Rule]] = {}
        for name, tests in settings.redefines.items():
            with in_file(None, ("redefines", name)):
                alternative = self._find_alternative(name)
                self.rules[alternative] = self._read_rule(alternative, tests)
        self._forms: dict[tuple[object, ...], list[Slot]] = {}

    @cached_property
    def has_binary_fields(self) -> bool:
        return any(isinstance(each, PackedFormat | BinaryFormat) for each in self.formats.values())

    @cached_property
    def columns(self) -> dict[str, Item]:
        """Every field that a record may have, by name."""
        return {
            self.name_of(item, indices): item
            for item in self.formats
            for indices in product(*(range(1, each.occurs.stop) for each in [*item.ancestors()][::-1] if each.occurs))
        }

    def key_of(self, name: str) -> str:
        """A name as one word in lower case, however it is written. `AMT[1]` is `amt__1` only if `AMT-1` exists too."""
        return self._keys.get(name) or self._keys.get(name.upper()) or field_name(name.replace("@", " at "))

    @cached_property
    def _keys(self) -> dict[str, str]:
        keys, taken = {}, set()
        for name in sorted(self.columns, key=lambda each: "[" in each or "#" in each):
            key = field_name(name)
            while key in taken:
                key = "__".join(key.rsplit("_", 1)) if "_" in key else f"{key}_"
            keys[name] = keys[name.upper()] = key
            taken.add(key)
        return keys

    @cached_property
    def signature(self) -> str:
        """Equal for layouts that store the same fields in the same way."""
        parts = [(self.key_of(name), self.formats[item]) for name, item in self.columns.items()]
        return digest_of(repr(parts).replace(repr(self.encoding), codecs.lookup(self.encoding).name).encode())

    def is_deciding(self, item: Item) -> bool:
        """Whether the field is a count, or chooses a redefinition."""
        return item in self._deciding_items

    @cached_property
    def _deciding_items(self) -> list[Item]:
        return [*self.counters.values(), *(rule.item for rules in self.rules.values() for rule in rules)]

    def is_reachable(self, item: Item) -> bool:
        """False for a field in a redefinition that no rule chooses."""
        groups = ((each, options) for each in item.ancestors() if each.parent for options in alternatives(each.parent))
        return all(each in self.rules or each is self.other(options) for each, options in groups if each in options)

    def name_of(self, item: Item, indices: Indices = ()) -> str:
        return self._names[item] + "".join(f"[{index}]" for index in indices)

    def slots(self, record: bytes) -> list[Slot]:
        """The fields of this record. Together they cover each of its bytes once."""
        deciding = self._deciding_slots
        key = (len(record), *(slot.cut(record) for slot in deciding or ()))
        if deciding is not None and key in self._forms:
            return self._forms[key]

        def read(item: Item, seen: Mapping[Item, Slot]) -> bytes:
            return (seen.get(item) or Slot("", self._offsets[item], self.formats[item], item)).cut(record)

        def count(item: Item, _indices: Indices, seen: Mapping[Item, Slot]) -> int:
            counter = self.counters[item]
            value = self.formats[counter].decode(read(counter, seen)) if counter in seen else None
            assert item.occurs
            return int(value) if value is not None and 0 <= int(value) < item.occurs.stop else 0

        def choose(options: Sequence[Item], _indices: Indices, seen: Mapping[Item, Slot]) -> Item:
            known = seen.keys() | self._offsets.keys()
            return self.choose(options, lambda item: read(item, seen) if item in known else b"") or self.other(options)

        found = self.place(count, choose, len(record))
        if deciding is not None and len(self._forms) < CACHED_FORMS_MAX:
            self._forms[key] = found
        return found

    def read(self, record: bytes, *, is_exact: bool = False) -> dict[str, str]:
        """The values by name. With `is_exact`, building a record from them gives the same bytes."""
        if is_exact:
            return {slot.name: slot.format.show_exactly(slot.cut(record)) for slot in self.slots(record)}
        return {slot.name: slot.format.show(slot.cut(record)) for slot in self.slots(record)}

    def choose(self, options: Sequence[Item], read: Callable[[Item], bytes]) -> Item | None:
        """The first of these redefinitions whose rule holds."""
        ruled = (each for each in options if each in self.rules)
        return next((each for each in ruled if all(rule.holds(read(rule.item)) for rule in self.rules[each])), None)

    def other(self, options: Sequence[Item]) -> Item:
        """The redefinition that applies where no rule holds."""
        return next((each for each in options if each not in self.rules), options[0])

    def place(
        self,
        count: Callable[[Item, Indices, Mapping[Item, Slot]], int],
        choose: Callable[[Sequence[Item], Indices, Mapping[Item, Slot]], Item],
        length: int,
    ) -> list[Slot]:
        """Lays out one record of at least this length. The two functions are given the fields so far."""
        slots, seen, end = list[Slot](), dict[Item, Slot](), 0

        def fill_to(stop: int) -> None:
            nonlocal end
            if stop > end:
                unused = TextFormat(Picture("X" * (stop - end)), self.encoding)
                slots.append(Slot(f"{FILLER}@{end}", end, unused, None))
                end = stop

        def add(item: Item, indices: Indices) -> None:
            nonlocal end
            if item.picture:
                slots.append(Slot(self.name_of(item, indices), end, self.formats[item], item))
                seen[item], end = slots[-1], end + self.formats[item].size
            for options in alternatives(item):
                start, chosen = end, choose(options, indices, seen) if options[1:] else options[0]
                times = count(chosen, indices, seen) if chosen.depending_on else chosen.occurs and chosen.occurs[-1]
                for index in range(1, times + 1) if isinstance(times, int) else [0]:
                    add(chosen, (*indices, index) if index else indices)
                if options[1:] and chosen.level > 1:
                    fill_to(start + max(self._sizes[each] for each in options))

        add(self.root, ())
        fill_to(length)
        return slots

    def value_of(self, literal: Literal, item: Item) -> str:
        """A copybook's literal as a value of this field."""
        form, raw = self.formats[item], from_hex(literal.text)
        if not literal.fills or (isinstance(form, NumberFormat) and literal.text == "0"):
            return literal.text
        raw = raw or literal.text.encode(self.encoding, "replace")
        return form.show((raw * form.size)[: form.size]) if raw else as_hex(raw)

    def named_values(self, item: Item) -> list[str]:
        """The values in the field's level 88 items."""
        return [self.value_of(end, item) for each in item.conditions for ends in each.values for end in ends]

    @cached_property
    def _deciding_slots(self) -> list[Slot] | None:
        """The fields on which a record's form depends. None if their own place does."""
        items = self._deciding_items
        if not all(item in self._offsets for item in items):
            return None
        return [Slot("", self._offsets[item], self.formats[item], item) for item in dict.fromkeys(items)]

    def _format(self, item: Item, picture: Picture) -> FieldFormat:
        encoding, is_ibm = self.encoding, self._is_ibm
        if picture.is_text:
            return TextFormat(picture, encoding, item.is_justified)
        if item.usage == PACKED:
            return PackedFormat(picture, encoding)
        if item.usage in (BINARY, NATIVE):
            return BinaryFormat(picture, encoding, "big" if is_ibm or item.usage == BINARY else "little", not is_ibm)
        if item.is_blank_when_zero or not picture.is_numeric:
            if {*picture.symbols} & {*"SP"}:
                raise item.token.error(f"BLANK WHEN ZERO of {item.name} is not supported with S or P in its picture")
            return EditedFormat(picture, encoding, item.is_blank_when_zero)
        return ZonedFormat(picture, encoding, item.sign == "LEADING", item.is_sign_separate, is_ibm)

    def _measure(self, item: Item, offset: int | None) -> int:
        """The item's greatest size, with all its occurrences. `offset` is None where it varies."""
        offset, size = None if item.occurs else offset, 0
        if item.picture:
            size = self.formats[item].size
            self._offsets |= {} if offset is None else {item: offset}
        for options in alternatives(item):
            sizes = [self._measure(each, None if offset is None else offset + size) for each in options]
            size += max(sizes)
            if varying := [inner for each in options for inner in each.walk() if inner.depending_on]:
                offset = None
                if options[1:] and options[0].level > 1:
                    raise varying[0].token.error(f"DEPENDING ON of {varying[0].name} is not supported in a REDEFINES")
        self._sizes[item] = size = size * (item.occurs[-1] if item.occurs else 1)
        if size > RECORD_BYTES_MAX or (not item.level and _count_fields(item) > FIELDS_MAX):
            limits = f"{RECORD_BYTES_MAX:,} bytes and {FIELDS_MAX:,} fields"
            raise item.token.error(f"{item.name or 'the record'} is larger than the limit of {limits}")
        return size

    def _find_counter(self, table: Item) -> Item:
        name, *groups = table.depending_on
        earlier = [*self.root.walk()]
        for item in reversed(earlier[: earlier.index(table)]):
            is_named = item.name.upper() == name and {*groups} <= {each.name.upper() for each in item.ancestors()}
            if is_named and item.picture and item.picture.is_numeric and item.picture.scale == 0:
                return item
        raise table.token.error(f"{table.name} depends on {name}, which is no whole number before it in the record")

    def _find_alternative(self, name: str) -> Item:
        groups = (options for item in self.root.walk() for options in alternatives(item) if options[1:])
        return _find("redefinition", name, {self._names[each]: each for options in groups for each in options})

    def _read_rule(self, alternative: Item, tests: str | Mapping[str, Sequence[str]]) -> list[Rule]:
        if isinstance(tests, str):
            conditions = {each.name: (item, each) for item in self.formats for each in item.conditions}
            item, condition = _find("level 88 name", tests, conditions)
            ranges = {item: [(self.value_of(low, item), self.value_of(high, item)) for low, high in condition.values]}
        else:
            # Each of several records may have a field of the same name.
            fields = {self._names[item]: item for item in self.formats}
            fields |= {item.name: item for item in alternative.walk() if item.picture}
            ranges = {_find("field", name, fields): [(each, each) for each in values] for name, values in tests.items()}
        for item, pairs in ranges.items():
            for value in (end for ends in pairs for end in ends if self.formats[item].encode(end) is None):
                raise BadInputError(f"{quote(value)} does not fit {item.name}")
        return [Rule(item, self.formats[item], pairs) for item, pairs in ranges.items()]


def alternatives(group: Item) -> Iterator[list[Item]]:
    """The group's children, each together with those that redefine it."""
    options: list[Item] = []
    for child in group.children:
        if options and not child.redefines:
            yield options
            options = []
        options.append(child)
    yield from [options] * bool(options)


def _find(what: str, name: str, choices: Mapping[str, Found]) -> Found:
    for choice, found in choices.items():
        if field_name(choice) == field_name(name):
            return found
    raise BadInputError(unknown(what, name, choices))


def _count_fields(item: Item) -> int:
    return (sum(map(_count_fields, item.children)) or 1) * (item.occurs[-1] if item.occurs else 1)


def _unique_names(items: Sequence[Item]) -> dict[Item, str]:
    """A repeated name is qualified by its groups, as in COBOL. Fillers, and names that still repeat, are numbered."""
    names = {item: item.name for item in items}
    for depth in range(2, QUALIFIERS_MAX + 2):
        uses = Counter(map(field_name, names.values()))
        for item in [item for item in items if item.name not in ("", FILLER) and uses[field_name(names[item])] > 1]:
            names[item] = " OF ".join([each.name for each in item.ancestors() if each.name not in ("", FILLER)][:depth])
    uses, numbers = Counter(map(field_name, names.values())), Counter[str]()
    for item in [item for item in items if item.name == FILLER or uses[field_name(names[item])] > 1]:
        numbers[field_name(names[item])] += 1
        names[item] += f"#{numbers[field_name(names[item])]}"
    return names
