"""The `Engine` that runs a plain program. It has no ticks: the whole input is given at once, in the first step."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from random import Random
from typing import Any

from lastro.core.errors import BadInputError, KeyPath, in_file
from lastro.core.lazy_imports import np
from lastro.core.names import quote
from lastro.core.workspace import Workspace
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
from lastro.lab.generators.similar_lines import similar_lines, varied_text
from lastro.lab.plain_programs.crashes import EXIT_STATUS
from lastro.lab.plain_programs.environment import INPUT_WORD
from lastro.lab.plain_programs.output_events import OutputReader, Row
from lastro.lab.plain_programs.reruns import run_program
from lastro.lab.plain_programs.runner import ProgramInput, ProgramResult
from lastro.lab.plain_programs.scenario_input import (
    InputWriter,
    ProgramSetup,
    Records,
    RequestWriter,
    read_input_file,
    read_setup,
    schema_of_lines,
)
from lastro.lab.program_output import ProgramOutput
from lastro.lab.provenance.dependencies import Dependencies, find_dependencies

TUNING = "production"
SHRUNK_LINES_MAX = 10_000
PARSED_BYTES_MAX = 4 * 2**20
REQUESTS_FUZZED_MAX, DOCUMENTED_REQUESTS = 20, 1_000


class PlainProgramEngine:
    """An engine that a workspace declares with `run`."""

    def __init__(self, name: str, workspace: Workspace) -> None:
        entry = workspace.plain_program(name)
        assert entry
        self.name, self.workspace, self.entry = name, workspace, entry
        self.writer = RequestWriter(entry) if entry.is_service else InputWriter(entry.input)
        self.reader = OutputReader(entry, workspace.root)
        self.input_root = workspace.root
        """The folder from which scenarios name their input files."""

    def describe(self) -> Description:
        tunings, reader = [Tuning(self.entry.tuning or TUNING, real=True)], self.reader
        return Description(self.name, "", Frame(None), tunings, reader.events, ends_by_itself=True, records=reader.keys)

    def schemas(self) -> Schemas:
        return Schemas(ProgramSetup.model_json_schema(), self.writer.schema)

    def plan(self, request: Request) -> "PlainProgramPlan":
        for path in request.overrides:
            raise BadInputError("a plain program has nothing to tune; remove this", ("overrides", path))
        return PlainProgramPlan(self, request)

    def prepare(self, report: ReportProgress) -> None:
        """There is nothing to do, since the program was built when the engine was loaded."""

    @cached_property
    def documented_requests(self) -> list[dict[str, Any]]:
        """Requests drawn from the service's OpenAPI document, if it names one."""
        if not self.entry.openapi:
            return []
        from lastro.lab.services.openapi import OpenApi

        document, random = OpenApi.read(self.workspace.root / self.entry.openapi), Random("requests")
        return document.draw_requests(random, DOCUMENTED_REQUESTS)

    def draw_request(self, examples: Sequence[Mapping[str, Any]], random: Random) -> Any:
        from lastro.lab.generators.requests import imitate_request, with_headers_of

        if self.documented_requests and (not examples or random.random() < 0.6):
            return with_headers_of(examples, random.choice(self.documented_requests))
        return imitate_request(examples, random) if examples else None

    def encode(self, text: str, errors: str = "strict") -> bytes:
        try:
            return text.encode(self.entry.encoding, errors)
        except UnicodeEncodeError as error:
            raise BadInputError(f"{quote(text[error.start])} cannot be written in {self.entry.encoding}") from None


class PlainProgramPlan:
    """A scenario's input for a plain program, validated and encoded."""

    gauges = {EXIT_STATUS: Field("number")}
    vocabularies: dict[str, Sequence[str]] = {}

    def __init__(self, engine: PlainProgramEngine, request: Request) -> None:
        self._engine, self._seed, root = engine, request.seed, engine.input_root
        self._setup = setup = read_setup(request.setup)
        self._file_content = read_input_file(root, setup.input_file, ("input_file",)) if setup.input_file else b""
        self._files = {name: self._read_file(name, source) for name, source in setup.files.items()}
        sources = {name: source for name, source in setup.files.items() if isinstance(source, str)}
        self._modes = {name: (root / source).stat().st_mode & ~0o111 for name, source in sources.items()}
        digests: dict[str, Any] = {"input_file": _digest(self._file_content)} if setup.input_file else {}
        digests |= {"files": {name: _digest(content) for name, content in self._files.items()}} if setup.files else {}
        if isinstance(setup.input, list) and any(isinstance(each, dict) for each in setup.input):
            self._file_content += self._write_records(INPUT_WORD, setup.input, ("input",))
            self._setup, digests["input"] = setup.model_copy(update={"input": []}), _digest(self._file_content)
        self.canonical = replace(request, setup={**request.setup, **digests})
        self._input = self._encode_input(request.commands)

    def _read_file(self, name: str, source: str | Records) -> bytes:
        if isinstance(source, str):
            return read_input_file(self._engine.input_root, source, ("files", name))
        return self._write_records(name, source, ("files", name))

    def _write_records(self, name: str, records: Sequence[Any], place: KeyPath) -> bytes:
        with in_file(None, ("setup", *place)):
            if layout := self._engine.reader.copybook_of(name):
                return layout.write(records)
            raise BadInputError(f'records need a layout; give the engine a table files."{name}" with a `copybook`')

    def _vary_record_files(self) -> dict[str, Any] | None:
        """The setup with other values in each record file, if it has any."""
        contents = {**self._files, INPUT_WORD: self._input}
        layouts = {name: layout for name in contents if (layout := self._engine.reader.copybook_of(name))}
        if not layouts:
            return None
        from lastro.lab.generators.record_files import values_of, vary_records

        parsed = {name: layout.parse(name, contents[name]) for name, layout in layouts.items()}
        varied = vary_records(parsed, Random(f"records {self._seed}"))
        files = {name: layouts[name].readable(values_of(records)) for name, records in varied.items()}
        setup = self._setup.model_dump(exclude_defaults=True)
        if INPUT_WORD in files:
            setup.pop("input_file", None)
            setup["input"] = files.pop(INPUT_WORD)
        return setup | {"files": self._setup.files | files}

    def advise(self) -> Advice:
        """If no input fields are declared, the fuzzer is advised to imitate the lines of the scenario's input.

        Added lines cannot test the first line or the end of the input. So of every four seeds, two change the
        scenario's own values, and one of those adds nothing.
        """
        if self._engine.entry.is_service:
            return Advice(takes_seed=False, commands_max=REQUESTS_FUZZED_MAX)
        if varied := self._vary_record_files():
            return Advice(commands_max=0, setup=varied, takes_seed=False)
        is_declared, setup, turn = self._engine.writer.is_declared, self._setup_in_lines(), self._seed % 4
        command = None if is_declared else schema_of_lines(*similar_lines(self.input_text, self._seed))
        is_text = self._engine.encode(self.input_text) == self._input
        if turn >= 2 and is_text and not is_declared and not self.canonical.commands:
            text = varied_text(self.input_text, self._seed)
            lines = text.split("\n")[:-1] if text.endswith("\n") else text
            setup = {**self._setup.model_dump(include={"arguments", "files"}, exclude_defaults=True), "input": lines}
        advice = Advice(command, setup=setup, takes_seed=False)
        return replace(advice, commands_max=0) if turn == 3 and self._input else advice

    def _setup_in_lines(self) -> dict[str, Any] | None:
        """The setup with its input as a list of lines, which the shrinker can remove one by one.

        None if those lines would not give the program exactly the same bytes.
        """
        given = self._encode_input(())
        lines = given.decode(self._engine.entry.encoding, "ignore").split("\n")[:-1]
        if len(lines) > SHRUNK_LINES_MAX or self._engine.encode("".join(f"{line}\n" for line in lines)) != given:
            return None
        parts = {"arguments": self._setup.arguments, "files": self._setup.files, "input": lines}
        return {key: value for key, value in parts.items() if value}

    def _encode_input(self, commands: Sequence[Mapping[str, Any]]) -> bytes:
        """Joins the input file, the input text and the commands.

        A byte-order mark may come only at the start, and not every encoding ends a line with the byte 10.
        """
        encode, text = self._engine.encode, self._engine.writer.text(self._setup, commands)
        if not (self._file_content and text):
            return self._file_content or encode(text)
        mark = encode("")
        lacks_line_end = not self._file_content.endswith(encode("\n").removeprefix(mark))
        return self._file_content + encode("\n" * lacks_line_end + text).removeprefix(mark)

    @property
    def input_text(self) -> str:
        return self._input.decode(self._engine.entry.encoding, "ignore")

    @property
    def program_input(self) -> ProgramInput:
        is_one_file = self._setup.input_file and self._input == self._file_content
        name = self._engine.workspace.name_of(Path(str(self._setup.input_file))) if is_one_file else None
        sources = [self._engine.workspace.name_of(Path(each)) for each in self._setup.sources]
        return ProgramInput(
            self._input, self._setup.arguments, self._files, self._modes, input_name=name, sources=sources
        )

    def start(self, kinds: Collection[str]) -> "_Run":
        return _Run(self._engine, self.program_input, self._setup.sources, kinds)


def _digest(content: bytes) -> str:
    """The same for either kind of line end, which git may convert. A recording's dependencies tell those apart."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


class _Run:
    def __init__(
        self, engine: PlainProgramEngine, given: ProgramInput, inputs: Sequence[str], kinds: Collection[str]
    ) -> None:
        self._engine, self._input, self._inputs, self._kinds = engine, given, inputs, kinds
        self._result: ProgramResult | None = None
        self._batches: list[Batch] = []
        self._are_required = True

    @property
    def finished(self) -> bool:
        return self._result is not None

    def require_events(self, kinds: Collection[str]) -> None:
        self._are_required = bool(kinds)

    def step(self, commands: Sequence[int]) -> None:
        engine = self._engine
        self._result = run_program(engine.workspace, engine.name, self._input)
        is_large = sum(map(len, self._result.output.contents)) > PARSED_BYTES_MAX
        rows = engine.reader.read(self._result.output) if self._kinds and (self._are_required or not is_large) else {}
        self._batches = [self._batch(kind, found) for kind, found in rows.items() if found and kind in self._kinds]

    def output(self) -> ProgramOutput | None:
        return self._result.output if self._result else None

    def dependencies(self) -> Dependencies:
        assert self._result
        engine, read, written = self._engine, self._result.read, self._result.output.files
        return find_dependencies(
            engine.workspace,
            engine.name,
            read=read,
            written=written,
            arguments=self._input.arguments,
            inputs=self._inputs,
            stdin=self._input.stdin,
            links=self._result.contents.links() if self._result.contents else (),
        )

    def take_events(self) -> Sequence[Batch]:
        batches, self._batches = self._batches, []
        return batches

    def read_gauges(self, names: Sequence[str]) -> Sequence[GaugeValue]:
        return [self._result.output.status if self._result else None for _ in names]

    def state_hash(self) -> None:
        """A plain program has no state besides its output."""

    def close(self) -> None:
        """The program has ended by now."""

    def _batch(self, kind: str, rows: Sequence[Row]) -> Batch:
        fields = self._engine.reader.events[kind]
        types = {name: int if field.kind == "number" else object for name, field in fields.items()}
        return Batch(kind, {name: np.array([row.get(name) for row in rows], types[name]) for name in fields})
