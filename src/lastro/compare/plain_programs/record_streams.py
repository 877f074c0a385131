"""One side's record file as a stream of records, read by its copybook."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any

from lastro.compare.diagnosis.formatting import Verbatim
from lastro.compare.plain_programs.streams import IgnoreRules, OutputStream
from lastro.compare.plain_programs.values import Leaf, Tree, key_of
from lastro.core.file_tree import digest_of
from lastro.lab.importing.exports import AS_BYTES
from lastro.lab.plain_programs.copybook_layout import CopybookLayout
from lastro.lab.plain_programs.output_layout import OutputLayout, OutputLine
from lastro.records.field_formats import NumberFormat, as_hex
from lastro.records.framing import FramingError, padded
from lastro.records.layout import Slot
from lastro.records.record_file import RecordFile

SHOWN_BYTES = 64


class RecordStream(OutputStream):
    """A record's text is its bytes as Latin-1. Bytes that are no whole record are one other line."""

    def __init__(self, content: bytes, layout: OutputLayout, rules: IgnoreRules) -> None:
        super().__init__(layout, rules)
        assert isinstance(layout, CopybookLayout)
        file = RecordFile(layout.records, content)
        self._layout, self._framing = layout, file.framing
        self.has_raw_text = not rules.by_value
        try:
            for frame in file.frames():
                end = "" if rules.by_value or rules.ignores_line_ends else frame.end.decode("latin-1")
                self.records.append(OutputLine(frame.body.decode("latin-1"), end, frame.start, True))
        except FramingError as error:
            rest = file.content[error.offset :]
            more = f" and more, digest {digest_of(rest)}" * (len(rest) > SHOWN_BYTES)
            self.lines.append(OutputLine(as_hex(rest[:SHOWN_BYTES]) + more, "", error.offset, False))

    def use_records(self, records: Iterable[bytes]) -> None:
        """For a comparison with an import, which has whole records and no line ends."""
        self.records = [OutputLine(each.decode("latin-1"), "", index, True) for index, each in enumerate(records)]

    def text(self, line: OutputLine) -> str:
        return line.text

    def shown(self, line: OutputLine) -> str:
        if not line.is_record:
            return line.text
        record = self._padded(line)
        slots = (each for each in self._layout.records.slots(record) if each.name not in self._layout.ignored)
        return ",".join(self.rules.mask(slot.format.show(slot.cut(record))) for slot in slots)

    def record(self, line: OutputLine) -> Tree:
        if self.rules.by_value:
            return self._values(self._layout.cells_of(self._padded(line), translates=self.rules.copybooks == 2), {})
        return self._leaves(line, self._layout.records.slots(self._padded(line)))

    def key(self, line: OutputLine, names: Sequence[str]) -> tuple[str | None, ...]:
        if self.rules.by_value:
            return super().key(line, names)
        names = self._layout.key_names
        slots = [each for each in self._layout.records.slots(self._padded(line)) if each.name in names]
        return key_of(self._leaves(line, slots), names)

    def differing_parts(self, line: OutputLine, other: OutputStream, theirs: OutputLine) -> tuple[Tree, Tree]:
        slots = self._layout.records.slots(self._padded(line))
        if not isinstance(other, RecordStream) or slots != other._layout.records.slots(other._padded(theirs)):
            return super().differing_parts(line, other, theirs)
        records = line.text.encode("latin-1"), theirs.text.encode("latin-1")
        slots = [slot for slot in slots if slot.cut(records[0]) != slot.cut(records[1])]
        return self._leaves(line, slots), other._leaves(theirs, slots)

    def _padded(self, line: OutputLine) -> bytes:
        return padded(self._layout.records, line.text.encode("latin-1"), self._framing)

    def _leaves(self, line: OutputLine, slots: Sequence[Slot]) -> Tree:
        """A field is compared by its bytes, which are shown where two forms have the same value."""
        stored, record, leaves = line.text.encode("latin-1"), self._padded(line), dict[str, Tree]()
        for slot in (each for each in slots if each.name not in self._layout.ignored):
            raw, value = slot.cut(stored), slot.format.decode(slot.cut(record))
            is_number, written = isinstance(slot.format, NumberFormat), Verbatim(as_hex(raw))
            shown = written if value is None else self.rules.mask(value)
            compared: Hashable = raw
            if value is not None and shown != value:
                compared = shown
            elif value is not None and slot.name in self._layout.by_value:
                compared = Decimal(value) if is_number else value
            leaves[Verbatim(slot.name)] = Leaf(compared, "decimal" if is_number else "text", shown, written)
        return leaves


def streams_of_import(
    content: bytes, rows: Sequence[Mapping[str, Any]], layout: OutputLayout, rules: IgnoreRules
) -> list[OutputStream] | None:
    """A program's records and the imported ones. None unless the import has their bytes, in the same layout."""
    assert isinstance(layout, CopybookLayout)
    stored = [str(row.get(AS_BYTES, "")).partition(" ") for row in rows]
    if not stored or any(signature != layout.records.signature for signature, _, _ in stored):
        return None
    own, imported = RecordStream(content, layout, rules), RecordStream(b"", layout, rules)
    own.use_records(list(map(own._padded, own.records)))
    imported.use_records(bytes.fromhex(digits) for _, _, digits in stored)
    return [own, imported]
