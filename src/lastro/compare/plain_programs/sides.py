"""The two sides of a comparison of plain programs, and the settings that exclude parts of their output."""

import codecs
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from lastro.compare.inputs.recorded_trace import RecordedTrace
from lastro.core.engine_settings import EngineEntry
from lastro.core.layout_settings import BatchOutput, RecordFormat, TableLayout
from lastro.core.names import abridge, find_name
from lastro.lab.plain_programs.output_events import OutputReader
from lastro.lab.plain_programs.output_layout import FAILURE
from lastro.lab.program_output import ProgramOutput

_IGNORED = {
    "stderr": "stderr is not compared",
    "line_ends": "line ends and a byte-order mark are not compared",
    "permissions": "the permissions of written files are not compared",
    "times": "the times of written files are not compared",
    "existing_files": "what a second run does with the files of the first is not compared",
    "background": "the work of processes that are left running is not compared",
    "umask": "the permissions that files get under another umask are not compared",
    "owners": "the owners of written files are not compared",
    "terminal": "what is printed on a terminal is not compared",
    "time_zone": "the output in another time zone is not compared",
    "original_files": "what the remake does when it finds the original's files is not compared",
    "xdg_folders": "the output with other XDG folders is not compared",
    "hidden_files": "what is done with the files in folders such as .git is not compared",
    "links": "what is done with links that lead out of the workspace is not compared",
    "optional_files": "what is done with absent settings, or with files that only the user has, is not compared",
    "schema": "column types, constraints, indices, triggers and views are not compared",
    "used_database": "what a second run does with the database of the first is not compared",
}


@dataclass(frozen=True)
class ProgramSide:
    """One side of a comparison in which at least one side is a plain program."""

    recorded: RecordedTrace | None
    """None for a generated case, which has only its output."""
    reader: OutputReader
    """Its own layouts, or else the other side's."""
    output: ProgramOutput | None
    """Its raw output. None if its trace contains only events."""

    @cached_property
    def _events(self) -> dict[str, list[dict[str, Any]]]:
        events: dict[str, list[dict[str, Any]]] = defaultdict(list)
        for kind, lines in self.recorded.trace.chunks() if self.recorded else ():
            events[kind] += lines
        return events

    def events(self, kind: str) -> list[dict[str, Any]]:
        return self._events.get(find_name(kind, self._events) or kind, [])

    def has_recorded(self, kind: str) -> bool:
        kinds = self.recorded and self.recorded.header.kinds
        return self.output is not None or find_name(kind, kinds or ()) is not None

    @property
    def ending(self) -> ProgramOutput:
        """Its output, or if it has none, an `ProgramOutput` with only the exit status."""
        return self.output or ProgramOutput(next((each.get("status", 0) for each in self.events(FAILURE)), 0))


@dataclass(frozen=True)
class Loosenings:
    """The settings of both sides' engines that exclude something from the comparison."""

    entries: Sequence[EngineEntry]

    def listed(self, key: str) -> list[str]:
        return list(dict.fromkeys(item for entry in self.entries for item in getattr(entry, key)))

    @cached_property
    def masks(self) -> list[re.Pattern[str]]:
        return [re.compile(pattern, re.MULTILINE) for pattern in self.listed("mask")]

    def sentences(self) -> list[str]:
        entries = self.entries
        found = [f"text that matches '{pattern}' is not compared" for pattern in self.listed("mask")]
        found += [_IGNORED[what] for what in self.listed("ignore")]
        found += [f"written files that match '{pattern}' are not compared" for pattern in self.listed("ignore_files")]
        found += [f"the header {name} is not compared" for name in self.listed("ignore_headers")]
        found += [f"the table {name} is not compared" for name in self.listed("ignore_tables")]
        found += [f"{name} is generated, and is matched by its role" for name in self.listed("generated")]
        found += [each for entry in entries for name, table in entry.tables.items() for each in _of_table(name, table)]
        found += [f"the remake is given {path}" for path in entries[1].uses]
        if not is_same_encoding(entries[0].encoding, entries[1].encoding):
            found.append(
                f"text is compared, not bytes: the encodings are {entries[0].encoding} and {entries[1].encoding}"
            )
        for entry in entries:
            for name, layout in {"stdout": entry.output, **entry.files}.items():
                found += (f"{name}: {sentence}" for sentence in _of_layout(layout))
        layouts = [{"stdout": entry.output, **entry.files} for entry in entries]
        for name in (name for name in layouts[0] if not is_same_layout(layouts[0][name], layouts[1].get(name))):
            found.append(f"{name}: each side is read by its own layout, so only the fields' values are compared")
        return list(dict.fromkeys(found))


def is_same_encoding(one: str, other: str) -> bool:
    return codecs.lookup(one).name == codecs.lookup(other).name


def is_same_layout(one: BatchOutput | None, other: BatchOutput | None) -> bool:
    """Whether both write the same record in the same way. A side without a layout takes the other's."""
    if not (one and other and (one.fields or one.copybook) and (other.fields or other.copybook)):
        return True
    if one.copybook or other.copybook:
        return all(getattr(one, key) == getattr(other, key) for key in RecordFormat.model_fields)
    forms = [(each.format, each.delimiter, each.pattern, list(each.fields.items())) for each in (one, other)]
    return forms[0] == forms[1]


def _of_table(name: str, table: TableLayout) -> Iterator[str]:
    yield from [f"{name} is a query, and the tables that it reads are compared only through it"] * bool(table.query)
    yield from (f"{name}.{column} is not compared" for column in table.ignore)
    yield from (f"{name}.{column} is compared by value" for column, kind in table.fields.items() if kind != "text")


def _of_layout(layout: BatchOutput | None) -> Iterator[str]:
    if layout is None:
        return
    if by_value := [name for name, kind in layout.fields.items() if kind != "text" and name not in layout.ignore]:
        yield f"{abridge(by_value, shown=20)} {'is' if len(by_value) == 1 else 'are'} compared by value"
    if not layout.is_ordered:
        yield f"{'records' if layout.fields or layout.copybook else 'lines'} may come in any order"
    yield from (f"the field {name} is not compared" for name in layout.ignore)
    if layout.trim:
        yield "the spaces and quotes around a cell are not compared"
    if layout.format == "json":
        yield "JSON is compared as values, so the order of keys, escapes and the spaces between tokens are not"
