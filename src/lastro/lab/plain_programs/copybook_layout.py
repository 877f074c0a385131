"""The layout of a stream or a file that a copybook describes."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import Any

from lastro.core.errors import BadInputError, in_file
from lastro.core.layout_settings import BatchOutput, FieldKind
from lastro.core.names import field_name, quote, unknown
from lastro.lab.engine import LAB_FIELDS
from lastro.lab.generators.fields import Record
from lastro.lab.generators.record_files import parse_records
from lastro.lab.plain_programs.output_layout import POSITION, OutputLayout, check_record_name
from lastro.records.building import build_record
from lastro.records.field_formats import BinaryFormat, NumberFormat, PackedFormat, as_hex, from_hex
from lastro.records.framing import FramingError, choose_framing, join_records, padded
from lastro.records.layout import RecordLayout
from lastro.records.record_file import RecordFile

FLOAT_DIGITS_MAX = 16
"""With the point."""


class CopybookLayout(OutputLayout):
    """Its `fields` and its key have the names that events have, such as `acct_id` for `ACCT-ID`."""

    def __init__(self, declared: BatchOutput, root: Path, encoding: str) -> None:
        """Raises `BadInputError` if the layout is invalid."""
        super().__init__(None)
        for key in sorted(declared.model_fields_set & {"format", "delimiter", "heading", "pattern", "trim"}):
            raise BadInputError("has no effect with a copybook; remove it", (key,))
        check_record_name(declared)
        self.records = records = RecordLayout(declared, root, encoding)
        self.key_names = self._find(declared.key, "key")
        """As the copybook writes them."""
        self.ignored = {*self._find(declared.ignore, "ignore")}
        self.by_value = {*self._find([name for name, kind in declared.fields.items() if kind != "text"], "fields")}
        for name in self.ignored.intersection(self.key_names):
            raise BadInputError(f"{name!r} is part of the key, which names the record; remove it from one", ("ignore",))
        self.declared = declared.model_copy(update={"key": [event_name(records, each) for each in self.key_names]})
        self.fields = dict[str, FieldKind]()
        for name, item in records.columns.items():
            self.fields[event_name(records, name)] = (
                "decimal" if isinstance(records.formats[item], NumberFormat) else "text"
            )

    @property
    def ignored_fields(self) -> Sequence[str]:
        return [event_name(self.records, each) for each in self.ignored]

    def find_misfit(self, content: bytes) -> str | None:
        return RecordFile(self.records, content).find_problem() if content else None

    def count_lines(self, content: bytes) -> int:
        return len(content) // self.records.length

    def rows(self, content: bytes, encoding: str) -> Iterator[dict[str, Any] | str]:
        """An invalid number is null, as a measure cannot use its bytes."""
        file = RecordFile(self.records, content)
        with suppress(FramingError):
            for frame in file.frames():
                cells = self.cells_of(padded(self.records, frame.body, file.framing))
                yield {
                    name: None if self.fields.get(name) == "decimal" and from_hex(value or "") else value
                    for name, value in cells.items()
                }

    def cells_of(self, record: bytes, *, translates: bool = False) -> dict[str, str | None]:
        return read_cells(self.records, record, translates=translates)

    def write(self, records: Sequence[Mapping[str, Any]], *, is_lenient: bool = False) -> bytes:
        """A file with these values. Raises `BadInputError` with the record's index as its path."""
        built = []
        for index, values in enumerate(records):
            with in_file(None, (index,)):
                texts = dict(text for name, value in values.items() for text in _flatten(name, value))
                built.append(build_record(self.records, texts, is_lenient=is_lenient))
        return join_records(self.records, built, choose_framing(self.records, b"\n"))

    def parse(self, name: str, content: bytes) -> list[Record]:
        """The file's records, for the generators. Raises `BadInputError` if it does not fit."""
        with in_file(name):
            return parse_records(name, self.records, RecordFile(self.records, content).records())

    def readable(self, records: Sequence[Mapping[str, Any]]) -> list[dict[str, str]]:
        """The records as a scenario may give them, once a count or a choosing field has been changed."""
        file = RecordFile(self.records, self.write(records, is_lenient=True))
        read = (
            self.records.read(padded(self.records, each.body, file.framing), is_exact=True) for each in file.frames()
        )
        return [{name: value for name, value in each.items() if value or "FILLER" not in name} for each in read]

    def _find(self, names: Sequence[str], key: str) -> list[str]:
        """The fields of these names. A group stands for all its fields, and a table for all its occurrences."""
        found = []
        for name in names:
            records, wanted = self.records, field_name(name)
            matches = [column for column in records.columns if records.key_of(column) == records.key_of(name)] or [
                column
                for column, item in records.columns.items()
                if wanted in map(field_name, [item.name, *map(records.name_of, item.ancestors())])
            ]
            if not matches:
                raise BadInputError(unknown("field", name, records.columns), (key,))
            if not any(records.is_reachable(records.columns[each]) for each in matches):
                remedy = "give it a rule, or choose it always with `redefines.NAME = {}`"
                raise BadInputError(f"{name!r} is in a REDEFINES that no rule chooses; {remedy}", (key,))
            found += matches
        return found


def event_name(layout: RecordLayout, name: str) -> str:
    """A field's name in events and expressions. One that the lab reserves gets an underscore."""
    name = layout.key_of(name)
    return name + "_" * (name in (*LAB_FIELDS, POSITION))


def read_cells(layout: RecordLayout, record: bytes, *, translates: bool = False) -> dict[str, str | None]:
    """The values by their names in events. Blank text is None, and a blank filler is left out.

    With `translates`, invalid text and zoned numbers are their characters, which are the same in another code page.
    """
    cells = {}
    for slot in layout.slots(record):
        raw = slot.cut(record)
        if slot.is_filler and not raw.strip(b"\0" + layout.space):
            continue
        value = slot.format.decode(raw)
        if (
            value is None
            and translates
            and raw.strip(b"\xff")
            and not isinstance(slot.format, PackedFormat | BinaryFormat)
        ):
            value = repr(raw.decode(layout.encoding, "backslashreplace"))
        cells[event_name(layout, slot.name)] = (as_hex(raw) if value is None else value) or None
    return cells


def _flatten(name: str, value: Any) -> Iterator[tuple[str, str]]:
    """A list gives the occurrences of a field or a group, and an object the fields of a group."""
    if isinstance(value, list):
        for index, each in enumerate(value, 1):
            yield from _flatten(f"{name}[{index}]", each)
    elif isinstance(value, dict):
        for inner, each in value.items():
            yield from _flatten(inner + "".join(name.partition("[")[1:]), each)
    elif type(value) is float and len(repr(value).strip("-0.")) > FLOAT_DIGITS_MAX:
        raise BadInputError(f"{value} has more digits than a JSON number keeps; put it in quotes", (name,))
    elif type(value) in (str, int, float):
        yield name, f"{Decimal(repr(value)):f}" if type(value) is float else str(value)
    else:
        raise BadInputError(f"{quote(value)} is not a field's value; write text or a number", (name,))
