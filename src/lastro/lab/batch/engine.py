"""The engine's side of a plain program. It has no ticks: the whole input is given at once, in the first step."""

import hashlib
import sys
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from lastro.core.errors import BadInputError, in_file
from lastro.core.names import match_name, printable, quote
from lastro.core.places import WORKSPACE_FILE
from lastro.core.workspace import Workspace
from lastro.lab.batch.reading import FAILURE, Reader, Row
from lastro.lab.batch.running import Printed, run_program
from lastro.lab.batch.writing import Setup, Writer, lines_like, read_input_file, read_setup
from lastro.lab.engine import (
    Advice,
    Batch,
    Description,
    Field,
    Frame,
    GaugeValue,
    ReportProgress,
    Request,
    Schemas,
    Tuning,
)

TUNING = "production"
SHRUNK_LINES_MAX = 10_000
WARNINGS_MAX = 3
"""For one program in one process. A fuzzer may have it fail thousands of times."""


class BatchEngine:
    def __init__(self, name: str, workspace: Workspace) -> None:
        self.name, self.root = name, workspace.root
        engines = workspace.settings.engines
        self.entry = model = engines[name]
        if model.like:
            others = [other for other, entry in engines.items() if entry.run and not entry.like]
            model = engines[match_name("plain program", model.like, others, ("like",))]
        self.tuning = self.entry.tuning or model.tuning or TUNING
        self.writer, self.reader = Writer(self.entry.input or model.input), Reader(self.entry.output or model.output)
        try:
            b"\0".decode(self.entry.encoding, "backslashreplace")
        except (LookupError, ValueError):
            problem = f"{quote(self.entry.encoding)} is not an encoding; write one such as cp1252"
            raise BadInputError(problem, ("encoding",)) from None
        self._warnings: set[str] = set()

    def describe(self) -> Description:
        tunings, reader = [Tuning(self.tuning, real=True)], self.reader
        return Description(self.name, "", Frame(None), tunings, reader.events, ends_by_itself=True, records=reader.keys)

    def schemas(self) -> Schemas:
        return Schemas(Setup.model_json_schema(), self.writer.schema)

    def plan(self, request: Request) -> "_Plan":
        for path in request.overrides:
            raise BadInputError("a plain program has nothing to tune; remove this", ("overrides", path))
        return _Plan(self, request)

    def prepare(self, report: ReportProgress) -> None:
        """It was built when it was loaded."""

    def warn(self, printed: Printed) -> None:
        """Of a failure. A status alone, beside records, is a batch program's usual way to report rejects."""
        last_words = printable(printed.complaint.rpartition("\n")[2]) or "no message"
        warning = f"lastro: warning: {self.name} ended with status {printed.status}: {last_words}"
        is_news = warning not in self._warnings and len(self._warnings) < WARNINGS_MAX
        if is_news and (printed.complaint or not printed.lines):
            self._warnings.add(warning)
            print(warning, file=sys.stderr)

    def encode(self, text: str) -> bytes:
        try:
            return text.encode(self.entry.encoding)
        except UnicodeEncodeError as error:
            raise BadInputError(f"{quote(text[error.start])} cannot be written in {self.entry.encoding}") from None


class _Plan:
    gauges = {"exit_status": Field("number")}
    vocabularies: dict[str, Sequence[str]] = {}

    def __init__(self, engine: BatchEngine, request: Request) -> None:
        self._engine, self.canonical = engine, request
        self._setup = read_setup(request.setup)
        self._opening = b""
        if self._setup.input_file:
            self._opening = read_input_file(engine.root, self._setup.input_file)
            # An edit of the file must spoil its recordings. A checkout that changes its line ends must not.
            digest = hashlib.sha256(self._opening.replace(b"\r\n", b"\n")).hexdigest()
            self.canonical = replace(request, setup={**request.setup, "input_file": digest})
        self._given = self._join(request.commands)

    def advise(self) -> Advice:
        """Where no fields are declared, the input's own lines are all that says what a line looks like."""
        engine = self._engine
        command = None if engine.writer.is_declared else lines_like(self._given.decode(engine.entry.encoding, "ignore"))
        return Advice(command, setup=self._setup_in_lines(), takes_seed=False)

    def _setup_in_lines(self) -> dict[str, Any] | None:
        """So that lines can be taken out one by one. None if they would not give the program the very same bytes."""
        given = self._join(())
        lines = given.decode(self._engine.entry.encoding, "ignore").split("\n")[:-1]
        if len(lines) > SHRUNK_LINES_MAX or self._engine.encode("".join(f"{line}\n" for line in lines)) != given:
            return None
        return {key: value for key, value in (("arguments", self._setup.arguments), ("input", lines)) if value}

    def _join(self, commands: Sequence[Mapping[str, Any]]) -> bytes:
        """A byte-order mark comes only at the start, and not every encoding ends a line with the byte 10."""
        encode, text = self._engine.encode, self._engine.writer.text(self._setup, commands)
        if not (self._opening and text):
            return self._opening or encode(text)
        mark = encode("")
        is_open = not self._opening.endswith(encode("\n").removeprefix(mark))
        return self._opening + encode("\n" * is_open + text).removeprefix(mark)

    def start(self, kinds: Collection[str]) -> "_Run":
        return _Run(self._engine, self._setup.arguments, self._given, kinds)


class _Run:
    def __init__(self, engine: BatchEngine, arguments: Sequence[str], given: bytes, kinds: Collection[str]) -> None:
        self._engine, self._arguments, self._given, self._kinds = engine, arguments, given, kinds
        self._status: int | None = None
        self._batches: list[Batch] = []

    @property
    def finished(self) -> bool:
        return self._status is not None

    def step(self, commands: Sequence[int]) -> None:
        engine, entry = self._engine, self._engine.entry
        with in_file(engine.root / WORKSPACE_FILE, ("engines", engine.name)):
            words = [*(entry.run or ()), *self._arguments]
            printed = run_program(words, engine.root, self._given, entry.encoding, entry.timeout_s)
        self._status, rows = printed.status, engine.reader.read(printed.lines)
        if printed.status:
            rows[FAILURE].append({"status": printed.status})
            engine.warn(printed)
        self._batches = [self._batch(kind, found) for kind, found in rows.items() if found and kind in self._kinds]

    def take_events(self) -> Sequence[Batch]:
        batches, self._batches = self._batches, []
        return batches

    def read_gauges(self, names: Sequence[str]) -> Sequence[GaugeValue]:
        return [self._status for _ in names]

    def state_hash(self) -> None:
        """Its records are all that it leaves."""

    def close(self) -> None:
        """The program has ended by now."""

    def _batch(self, kind: str, rows: Sequence[Row]) -> Batch:
        fields = self._engine.reader.events[kind]
        types = {name: int if field.kind == "number" else object for name, field in fields.items()}
        return Batch(kind, {name: np.array([row.get(name) for row in rows], types[name]) for name in fields})
