"""Parses a plain program's output into events, for measures and assertions.

A line that is not a record is an event too.
"""

from collections.abc import Iterator
from typing import Any

from lastro.core.errors import BadInputError, in_file
from lastro.core.names import quote
from lastro.core.workspace import BatchOutput, EngineEntry
from lastro.lab.engine import Field
from lastro.lab.plain_programs.crashes import EXIT_STATUS
from lastro.lab.plain_programs.output_layout import BYTE_ORDER_MARK, FAILURE, LINE, POSITION, OutputLayout
from lastro.lab.program_output import ProgramOutput
from lastro.lab.provenance.engine_files import matches_any
from lastro.lab.trace.declarations import Declarations
from lastro.lab.trace.file import BLOCK_LINES, Trace, TraceEnd

Row = dict[str, Any]


class OutputReader:
    """Parses a plain program's output with its declared layouts.

    Creating it raises `BadInputError` if a layout is invalid, with a path relative to the engine's entry.
    """

    def __init__(self, entry: EngineEntry) -> None:
        self.entry = entry
        _check_encoding(entry.encoding)
        with in_file(None, ("output",)):
            self.stdout = OutputLayout(entry.output)
        self._files: dict[str, OutputLayout] = {}
        number = Field("number")
        self.events: dict[str, dict[str, Field]] = {}
        self.keys: dict[str, tuple[str, ...]] = {}
        self._declare(self.stdout.declared)
        for name, declared in entry.files.items():
            with in_file(None, ("files", name)):
                _check_encoding(declared.encoding or entry.encoding)
                self._files[name] = OutputLayout(declared)
                if _makes_events(declared):
                    self._declare(declared)
        self.events |= {LINE: {POSITION: number, "text": Field("text")}, FAILURE: {"status": number}}
        self.keys |= {LINE: (POSITION,), FAILURE: ("status",)}

    def of_file(self, name: str) -> tuple[OutputLayout, str]:
        """The layout and the encoding of the file of this name."""
        pattern = (
            name if name in self._files else next((each for each in self._files if matches_any(name, [each])), None)
        )
        if pattern is None:
            return OutputLayout(None), self.entry.encoding
        return self._files[pattern], self.entry.files[pattern].encoding or self.entry.encoding

    def read(self, output: ProgramOutput) -> dict[str, list[Row]]:
        """The output's rows, by kind of event."""
        rows: dict[str, list[Row]] = {kind: [] for kind in self.events}
        found = list(_rows(self.stdout, output.stdout, self.entry.encoding))
        for name, file in output.files.items():
            layout, encoding = self.of_file(name)
            if file.kind == "file" and _makes_events(layout.declared):
                found += [(kind, row) for kind, row in _rows(layout, file.content, encoding) if kind != LINE]
        for kind, row in found:
            rows[kind].append({POSITION: len(rows[kind]) + 1, **row})
        if output.status:
            rows[FAILURE].append({"status": output.status})
        return rows

    def _declare(self, declared: BatchOutput) -> None:
        if not declared.fields:
            return
        if declared.record in self.events:
            raise BadInputError(f"another layout has records named {declared.record!r}; rename one", ("record",))
        fields = {name: Field(kind) for name, kind in declared.fields.items()}
        self.events[declared.record] = fields if declared.key else {POSITION: Field("number"), **fields}
        self.keys[declared.record] = tuple(declared.key or [POSITION])


class RereadTrace(Trace):
    """A plain program's trace whose events are parsed again from its stored output, with the current layouts."""

    def __init__(self, trace: Trace, end: TraceEnd, reader: OutputReader, *, with_events: bool = True) -> None:
        declared = Declarations(reader.events, {EXIT_STATUS: Field("number")}, records=reader.keys)
        self.path, self.end, self._reader, self._with_events = trace.path, end, reader, with_events
        self.header = {**trace.header, "kinds": list(reader.events), "declares": declared.to_json()}

    def read_end(self) -> TraceEnd | None:
        return self.end

    def _blocks(self) -> Iterator[list[Row]]:
        assert self.end and self.end.output
        for kind, rows in self._reader.read(self.end.output).items() if self._with_events else ():
            for start in range(0, len(rows), BLOCK_LINES):
                moment = {"event": kind, "tick": self.end.tick, "t": self.end.t}
                yield [moment | row for row in rows[start : start + BLOCK_LINES]]


def _makes_events(file: BatchOutput) -> bool:
    """A file's records are events only if they are given a name."""
    return "record" in file.model_fields_set


def _rows(layout: OutputLayout, content: bytes, encoding: str) -> Iterator[tuple[str, Row]]:
    for line in layout.split(content.decode(encoding, "backslashreplace").removeprefix(BYTE_ORDER_MARK)):
        yield (layout.declared.record, layout.read(line.text) or {}) if line.is_record else (LINE, {"text": line.text})


def _check_encoding(encoding: str) -> None:
    try:
        b"\0".decode(encoding, "backslashreplace")
    except (LookupError, ValueError):
        raise BadInputError(f"{quote(encoding)} is not an encoding; write one such as cp1252", ("encoding",)) from None
