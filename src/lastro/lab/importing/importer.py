"""Writes exported rows as a trace's records. Each file is read twice: to infer its columns' types, then to convert."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lastro.core.errors import BadInputError, in_file
from lastro.core.layout_settings import RecordFormat
from lastro.core.names import field_name, match_name, quote, unknown
from lastro.core.workspace import find_workspace
from lastro.lab.engine import LAB_FIELDS, LAB_KINDS, Field
from lastro.lab.importing.exports import AS_BYTES, AS_JSON, AS_WRITTEN, COLUMNS_MAX, ExportFile, Row
from lastro.lab.json_values import DECODER, json_cell
from lastro.lab.number_formats import DECIMALS, TEXT, Notation, NotationDetector, candidate_notations
from lastro.lab.plain_programs.copybook_layout import event_name
from lastro.lab.provenance.dependencies import input_dependencies
from lastro.lab.run.experiment import hash_scenario, make_request
from lastro.lab.run.runner import new_trace
from lastro.lab.scenario.model import Scenario
from lastro.lab.trace.declarations import Declarations
from lastro.lab.trace.events import Events, flatten
from lastro.lab.trace.file import TraceEnd
from lastro.records.field_formats import from_hex
from lastro.records.layout import RecordLayout

KINDS_MAX = 100


@dataclass(frozen=True)
class ImportOptions:
    """The options of `lastro lab import`."""

    kinds: Sequence[str] = ()
    """One for each file. By default, a row's `event` column, or else the file's stem."""
    keys: Sequence[str] = ()
    """Each is `FIELD,FIELD`, or `KIND=FIELD,FIELD` for one kind."""
    renames: Sequence[str] = ()
    """Each is `COLUMN=FIELD`, or `COLUMN=` to leave the column out."""
    tuning: str | None = None
    encoding: str = ExportFile.encoding
    decimal: str | None = None
    date_form: str | None = None
    skipped_lines: int = 0
    nulls: Sequence[str] = ()
    """Cells that mean "no value", such as N/A."""
    texts: Sequence[str] = ()
    """Fields to keep as they are written."""
    record_format: RecordFormat | None = None
    """For record files."""


@dataclass(frozen=True)
class ImportSummary:
    """A summary of what was imported."""

    out: Path
    declared: Declarations
    counts: Mapping[str, int]
    examples: Mapping[str, Mapping[str, Any]]
    """By kind and field, the first cell that was converted."""

    def to_json(self) -> dict[str, Any]:
        records = {
            kind: {
                "count": self.counts[kind],
                "key": list(self.declared.records[kind]),
                "fields": {name: each.kind for name, each in fields.items()},
                "converted": dict(self.examples.get(kind, {})),
            }
            for kind, fields in self.declared.events.items()
        }
        return {"out": str(self.out), "records": records}


@dataclass
class _ImportedTable:
    export: ExportFile
    kind: str | None
    renames: Mapping[str, str]
    nulls: Collection[str]
    notations: dict[tuple[str, str], Notation] = field(default_factory=dict)
    headings: set[str] = field(default_factory=set)

    def records(self) -> Iterator[tuple[int, str, Row, dict[str, str | None]]]:
        """Each with its line's number, its kind, and the JSON or the bytes that it came from."""
        for number, written in self.export.rows():
            source, raw = written.pop(AS_JSON, None), written.pop(AS_BYTES, None)
            self.headings.update(written)
            row = self._renamed(written, number) if self.renames else written
            kind = self.kind or field_name(row.pop("event", None) or self.export.path.stem)
            if kind in LAB_KINDS or not kind:
                raise BadInputError(f"a record cannot be of the kind {kind!r}; choose another with --event")
            if own := next((name for name in LAB_FIELDS if name in row), None):
                raise BadInputError(f"a trace reserves the name {own!r}; pass --rename {own}=NAME, or {own}=")
            yield (
                number,
                kind,
                {name: None if cell in self.nulls else cell for name, cell in row.items()} if self.nulls else row,
                {AS_JSON: source and self._renamed_json(source), AS_BYTES: None if self.renames or self.nulls else raw},
            )

    def detect_notations(self, options: ImportOptions) -> None:
        if self.export.layout:
            self._take_notations(self.export.layout)
            return
        texts = set(map(field_name, options.texts))
        candidates = candidate_notations(options.decimal, options.date_form)
        detectors: dict[tuple[str, str], NotationDetector] = defaultdict(lambda: NotationDetector(candidates))
        for number, kind, row, _ in self.records():
            for name, cell in row.items():
                detector = detectors[kind, name]
                if cell is not None and name not in texts:
                    detector.add(cell, number)
            if len(detectors) > KINDS_MAX * COLUMNS_MAX:
                raise BadInputError("the records have too many different fields; import fewer kinds at a time")
        if not detectors:
            raise BadInputError("holds no record; name a file with a line of headings and a line for each record")
        usual = [
            each.candidates[0] for each in detectors.values() if len(each.candidates) == 1 and each.cannot_be_codes
        ]
        usual += [DECIMALS["point"]] if self.export.is_json else []
        self.notations = {
            column: detector.choose(column[1], usual, has_decimal_option=bool(options.decimal))
            for column, detector in detectors.items()
        }

    def _take_notations(self, layout: RecordLayout) -> None:
        """The copybook gives the types. A column with an invalid number is text, so that its bytes are kept."""
        numbers = {
            event_name(layout, name)
            for name, item in layout.columns.items()
            if item.picture and not item.picture.is_text
        }
        numbers = {self.renames.get(name, name) for name in numbers}
        for _, kind, row, _ in self.records():
            for name, cell in row.items():
                if name not in numbers or from_hex(cell or "") is not None:
                    self.notations[kind, name] = TEXT
                self.notations.setdefault((kind, name), DECIMALS["point"])
        if not self.notations:
            raise BadInputError("holds no record; name a file that has some")

    def _renamed_json(self, source: str) -> str:
        """Without the `event` that gives its kind."""
        renames = {**({} if self.kind else {"event": ""}), **self.renames}
        members = {renames.get(field_name(key), key): value for key, value in DECODER.decode(source).items()}
        dropped = any(not name for name in renames.values())
        kept = {key: None if value in self.nulls else value for key, value in members.items() if key or not dropped}
        return str(json_cell(kept))

    def _renamed(self, written: Row, number: int) -> Row:
        names = [self.renames.get(name, name) for name in written]
        row = {name: cell for name, cell in zip(names, written.values(), strict=True) if name}
        if len(row) < sum(map(bool, names)):
            raise BadInputError(f"line {number} has two columns of one name after --rename; choose another")
        return row


def import_recording(scenario_path: Path, files: Sequence[Path], out: Path, options: ImportOptions) -> ImportSummary:
    scenario = Scenario.read(scenario_path)
    tables = _read_tables(files, options)
    declared = _declare(tables, options.keys)
    counts: Counter[str] = Counter()
    examples: dict[str, dict[str, Any]] = defaultdict(dict)
    with new_trace(out, _header(scenario, declared, files, options)) as trace:
        for table in tables:
            for _, kind, row, sources in table.records():
                cells: dict[str, Any] = {
                    name: cell and table.notations[kind, name].read(cell) for name, cell in row.items()
                }
                written = {name: cell for name, cell in row.items() if cell != cells[name]}
                for name in written.keys() - examples[kind].keys():
                    examples[kind][name] = {"written": written[name], "read": cells[name]}
                cells |= {key: value for key, value in ((AS_WRITTEN, written), *sources.items()) if value}
                trace.write_events(Events(kind, 1, 0.0, 1, {name: [cell] for name, cell in cells.items()}))
                counts[kind] += 1
        trace.write_end(
            TraceEnd(1, 0.0, "finished", None, {}, dependencies=_inputs(scenario) | {"events": trace.digest_so_far()})
        )
    return ImportSummary(out, declared, counts, examples)


def _inputs(scenario: Scenario) -> dict[str, Any]:
    workspace = find_workspace()
    return input_dependencies(workspace, scenario.input_files).model_dump(exclude_defaults=True) if workspace else {}


def _read_tables(files: Sequence[Path], options: ImportOptions) -> list[_ImportedTable]:
    if len(options.kinds) not in (0, 1, len(files)):
        raise BadInputError("give one kind for all the files, or one for each", file="--event")
    kinds: list[str | None] = [field_name(kind) for kind in options.kinds] or [None]
    renames = dict(map(_read_rename, options.renames))
    encoding = "utf-8" if options.encoding == ExportFile.encoding else options.encoding
    layout = RecordLayout(options.record_format, Path(), encoding) if options.record_format else None
    exports = [ExportFile(file, options.encoding, options.skipped_lines, layout) for file in files]
    tables = [
        _ImportedTable(export, kinds[at % len(kinds)], renames, options.nulls) for at, export in enumerate(exports)
    ]
    for table in tables:
        with in_file(table.export.path):
            table.detect_notations(options)
    headings = sorted({heading for table in tables for heading in table.headings})
    for column in renames.keys() - set(headings):
        raise BadInputError(unknown("column", column, headings), file="--rename")
    return tables


def _read_rename(text: str) -> tuple[str, str]:
    column, equals, name = text.rpartition("=")
    if not equals:
        raise BadInputError(f"{quote(text)} renames nothing; write COLUMN=FIELD", file="--rename")
    return field_name(column), field_name(name)


def _declare(tables: Sequence[_ImportedTable], keys: Sequence[str]) -> Declarations:
    events: dict[str, dict[str, Field]] = defaultdict(dict)
    for table in tables:
        for (kind, name), notation in table.notations.items():
            found = Field(notation.kind)
            events[kind][name] = found if events[kind].get(name, found) == found else Field(TEXT.kind)
    if len(events) > KINDS_MAX:
        raise BadInputError(f"the records are of more than {KINDS_MAX} kinds; name their kind", file="--event")
    records: dict[str, tuple[str, ...]] = dict.fromkeys(events, ())
    with in_file("--key"):
        for text in keys:
            only, _, names = text.rpartition("=")
            for kind in [match_name("kind", field_name(only), events)] if only else events:
                records[kind] = tuple(match_name("field", field_name(name), events[kind]) for name in names.split(","))
    return Declarations(events=dict(events), records=records)


def _header(
    scenario: Scenario, declared: Declarations, files: Sequence[Path], options: ImportOptions
) -> dict[str, Any]:
    tuning, overrides = options.tuning or scenario.tuning, flatten(scenario.overrides)
    return {
        "engine": "imported",
        "imported": True,
        "files": [file.name for file in files],
        "tuning": tuning or None,
        "overrides": overrides,
        "seed": scenario.seed,
        "scenario_hash": hash_scenario(scenario, make_request(scenario, scenario.seed, tuning, overrides), None),
        "frame": {"tick_s": None, "scale": [1, 1], "origin": [0, 0]},
        "kinds": list(declared.events),
        "gauges": [],
        "declares": declared.to_json(),
    }
