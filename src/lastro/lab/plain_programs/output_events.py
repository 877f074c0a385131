"""Parses a plain program's output into events, for measures and assertions.

A line that is not a record is an event too.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from lastro.core.code_pages import check_encoding
from lastro.core.engine_settings import EngineEntry
from lastro.core.errors import BadInputError, in_file
from lastro.core.layout_settings import BatchOutput
from lastro.lab.engine import Field
from lastro.lab.plain_programs.crashes import EXIT_STATUS
from lastro.lab.plain_programs.output_layout import FAILURE, LINE, POSITION, RESPONSE, OutputLayout
from lastro.lab.program_output import ProgramOutput
from lastro.lab.provenance.engine_files import matches_any
from lastro.lab.trace.declarations import Declarations
from lastro.lab.trace.file import BLOCK_LINES, Trace, TraceEnd

if TYPE_CHECKING:
    from lastro.lab.plain_programs.copybook_layout import CopybookLayout

Row = dict[str, Any]


class OutputReader:
    """Parses a plain program's output with its declared layouts.

    Creating it raises `BadInputError` if a layout is invalid, with a path relative to the engine's entry.
    """

    def __init__(self, entry: EngineEntry, root: Path = Path()) -> None:
        """`root` is the workspace's, from which copybooks are named."""
        self.entry, self.root = entry, root
        check_encoding(entry.encoding)
        with in_file(None, ("output",)):
            self.stdout = self._layout(_as_json(entry.output) if entry.is_service else entry.output)
        self.stdout_encoding = (entry.output and entry.output.encoding) or entry.encoding
        self._files: dict[str, OutputLayout] = {}
        number = Field("number")
        self.events: dict[str, dict[str, Field]] = {}
        self.keys: dict[str, tuple[str, ...]] = {}
        self._declare(self.stdout)
        for name, declared in entry.files.items():
            with in_file(None, ("files", name)):
                self._files[name] = self._layout(declared)
                if _makes_events(declared):
                    self._declare(self._files[name])
        self.events |= {LINE: {POSITION: number, "text": Field("text")}, FAILURE: {"status": number}}
        self.keys |= {LINE: (POSITION,), FAILURE: ("status",)}
        if entry.is_service:
            texts = dict.fromkeys(("method", "path", "body"), Field("text"))
            self.events[RESPONSE], self.keys[RESPONSE] = {POSITION: number, "status": number, **texts}, (POSITION,)

    def of_file(self, name: str) -> tuple[OutputLayout, str]:
        """The layout and the encoding of the file of this name."""
        pattern = (
            name if name in self._files else next((each for each in self._files if matches_any(name, [each])), None)
        )
        if pattern is None:
            return OutputLayout(None), self.entry.encoding
        return self._files[pattern], self.entry.files[pattern].encoding or self.entry.encoding

    def copybook_of(self, name: str) -> "CopybookLayout | None":
        layout = self.of_file(name)[0]
        return cast("CopybookLayout", layout) if layout.declared.copybook else None

    def read(self, output: ProgramOutput) -> dict[str, list[Row]]:
        """The output's rows, by kind of event."""
        rows: dict[str, list[Row]] = {kind: [] for kind in self.events}
        found = list(_rows(self.stdout, output.stdout, self.stdout_encoding))
        for name, file in output.files.items():
            layout, encoding = self.of_file(name)
            if file.kind == "file" and _makes_events(layout.declared):
                found += [(kind, row) for kind, row in _rows(layout, file.content, encoding) if kind != LINE]
        for response in output.responses or () if RESPONSE in rows else ():
            method, _, path = response.request.partition(" ")
            body = response.body.decode(errors="backslashreplace")
            found.append((RESPONSE, {"status": response.status, "method": method, "path": path, "body": body}))
        for kind, row in found:
            rows[kind].append({POSITION: len(rows[kind]) + 1, **row})
        if output.status:
            rows[FAILURE].append({"status": output.status})
        return rows

    def _layout(self, declared: BatchOutput | None) -> OutputLayout:
        encoding = (declared and declared.encoding) or self.entry.encoding
        check_encoding(encoding)
        if not (declared and declared.copybook):
            return OutputLayout(declared)
        from lastro.lab.plain_programs.copybook_layout import CopybookLayout

        return CopybookLayout(declared, self.root, encoding)

    def _declare(self, layout: OutputLayout) -> None:
        declared = layout.declared
        if not layout.fields:
            return
        if declared.record in self.events:
            raise BadInputError(f"another layout has records named {declared.record!r}; rename one", ("record",))
        fields = {name: Field("decimal" if kind == "zoned" else kind) for name, kind in layout.fields.items()}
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


def _as_json(declared: BatchOutput | None) -> BatchOutput:
    """A service's `output` is the layout of its bodies of JSON."""
    return (declared or BatchOutput.model_validate({})).model_copy(update={"format": "json"})


def _makes_events(file: BatchOutput) -> bool:
    """A file's records are events only if they are given a name."""
    return "record" in file.model_fields_set


def _rows(layout: OutputLayout, content: bytes, encoding: str) -> Iterator[tuple[str, Row]]:
    for row in layout.rows(content, encoding):
        yield (LINE, {"text": row}) if isinstance(row, str) else (layout.declared.record, row)
