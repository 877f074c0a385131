"""The pipeline for record files that a copybook describes."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from lastro.core.errors import in_file
from lastro.core.layout_settings import Framing
from lastro.core.names import counted
from lastro.core.workspace import PipelineEntry
from lastro.core.workspace_root import WORKSPACE_FILE
from lastro.pipelines.export_folder import Output
from lastro.pipelines.fields import Field
from lastro.pipelines.pipeline import File, Parsed, Pipeline
from lastro.records.building import build_record
from lastro.records.field_formats import NumberFormat
from lastro.records.framing import PREFIX_BYTES, Frame, join_records, padded
from lastro.records.layout import RecordLayout
from lastro.records.record_file import RecordFile


class ParsedRecord(NamedTuple):
    """A record's values, and what a line has besides them."""

    values: Mapping[str, str]
    length: int
    line_end: bytes


@dataclass(frozen=True)
class ParsedRecords:
    """A file's records. They are parsed each time that they are read, as a file may have millions."""

    file: RecordFile

    @property
    def framing(self) -> Framing:
        return self.file.framing

    def __iter__(self) -> Iterator[ParsedRecord]:
        for frame in self.file.frames():
            yield ParsedRecord(self.file.layout.read(self.record(frame), is_exact=True), len(frame.body), frame.end)

    def record(self, frame: Frame) -> bytes:
        return padded(self.file.layout, frame.body, self.framing)

    def fields(self) -> Iterator[Field]:
        for index, frame in enumerate(self.file.frames()):
            record, start = self.record(frame), frame.start + PREFIX_BYTES * (self.framing in ("rdw", "gnucobol"))
            children = []
            for slot in self.file.layout.slots(record):
                raw = slot.cut(record)
                is_opaque = slot.is_filler or slot.format.decode(raw) is None
                size = len(slot.cut(frame.body))
                children.append(Field(slot.name, start + slot.offset, size, slot.format.show(raw), [], is_opaque))
            size = start - frame.start + len(frame.body) + len(frame.end)
            yield Field(f"[{index}]", frame.start, size, children=children)


class _FileField(Field):
    def parts(self) -> Iterator[Field]:
        return self.value.fields()  # type: ignore[no-any-return]

    def opaque_bytes(self) -> int:
        return sum(each.opaque_bytes() for each in self.parts())


class CopybookPipeline(Pipeline):
    """The pipeline for a `[pipelines.NAME]` table that has a `copybook`."""

    def __init__(self, name: str, entry: PipelineEntry, root: Path) -> None:
        self.name, self.patterns, self.suite = name, entry.patterns, entry.suite
        self.entry, self._root = entry, root

    @property
    def summary(self) -> str:
        return f"Records of the copybook {self.entry.copybook}."

    @cached_property
    def _layout(self) -> RecordLayout:
        with in_file(self._root / WORKSPACE_FILE, ("pipelines", self.name)):
            return RecordLayout(self.entry, self._root, self.entry.encoding or "utf-8")

    def own_files(self) -> list[Path]:
        return self._layout.files

    def parse(self, file: File) -> Parsed:
        records = ParsedRecords(RecordFile(self._layout, file.data))
        records.file.check()
        return Parsed(records, _FileField("", 0, len(file.data), records))

    def write(self, value: ParsedRecords) -> bytes:
        if value.framing != "lines":
            return join_records(self._layout, (self._build(each) for each in value), value.framing)
        return b"".join(self._build(each) + each.line_end for each in value)

    def _build(self, record: ParsedRecord) -> bytes:
        """A short record has its last fields cut short, or left out."""
        values = {name: each for name, each in record.values.items() if each != "x''"}
        return build_record(self._layout, values, is_lenient=True, length=record.length)

    def validate(self, file: File) -> Iterable[str]:
        invalid = (
            f"record {number:,}, at offset {field.offset:,}: {field.name} is {field.value}"
            for number, record in enumerate(file.value.fields(), 1)
            for field in record.children
            if field.is_opaque and not field.name.startswith("FILLER")
        )
        if first := next(invalid, None):
            yield f"{first}, which is not valid ({counted(1 + sum(1 for _ in invalid), 'such field')})"

    def count(self, file: File) -> Mapping[str, int]:
        return {"records": sum(1 for _ in file.value.file.frames())}

    def export(self, file: File, out: Output) -> None:
        """One column for each field. A number is no text, so that a minus sign is not escaped as a formula."""
        layout, records = self._layout, file.value
        names = [name for name in layout.columns if not name.startswith("FILLER")]

        def row(record: bytes) -> list[object]:
            cells: dict[str, object] = {}
            for slot in layout.slots(record):
                value = slot.format.decode(slot.cut(record))
                is_number = value is not None and isinstance(slot.format, NumberFormat)
                cells[slot.name] = _Number(value) if is_number else slot.format.show(slot.cut(record))
            return [cells.get(name, "") for name in names]

        out.csv(".csv", chain([names], (row(records.record(frame)) for frame in records.file.frames())))


@dataclass(frozen=True)
class _Number:
    text: str | None

    def __str__(self) -> str:
        return str(self.text)
