"""`Case`, all the input of one run of a plain program, and its conversion from and to a scenario."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

from lastro.core.atomic import atomic_write
from lastro.core.file_tree import digest_of
from lastro.core.names import quote
from lastro.lab.databases.interface import SQLITE_SIGNATURE
from lastro.lab.generators.declared_input import DeclaredInput
from lastro.lab.generators.fields import Record
from lastro.lab.generators.parsing import parse_argument, parse_text
from lastro.lab.generators.record_files import values_of
from lastro.lab.generators.requests import parse_request, request_of
from lastro.lab.generators.totals import update_totals
from lastro.lab.plain_programs.engine import PlainProgramEngine, PlainProgramPlan
from lastro.lab.plain_programs.environment import INPUT_WORD
from lastro.lab.plain_programs.runner import ProgramInput
from lastro.lab.plain_programs.scenario_input import ProgramSetup, read_input_file, read_setup
from lastro.lab.provenance.engine_files import files_named_in_command, files_used_by, is_code, read_start
from lastro.lab.run.experiment import make_request
from lastro.lab.scenario.formatting import format_scenario
from lastro.lab.scenario.model import Scenario
from lastro.lab.services.requests import without_dangling

ARGUMENTS, STDIN = "/arguments", "/input"
"""The sources that are not files. No file's name starts with a slash."""
PARSED_CHARACTERS_MAX = 50_000
"""Of each source. A longer one is cut to its first lines and its last."""
VARIED_REQUESTS_MAX = 200
INLINE_CHARACTERS_MAX = 20_000
INPUT_SUFFIX = ".input"
"""For a written case's files, so that one of JSON is not taken for a scenario."""
_RAW = "surrogateescape"


class Case(NamedTuple):
    """The records of the arguments, of stdin, and of each input file by its name."""

    sources: Mapping[str, tuple[Record, ...]]

    def with_source(self, name: str, records: Sequence[Record]) -> "Case":
        return Case({**self.sources, name: tuple(records)})

    def with_record(self, name: str, index: int, record: Record) -> "Case":
        records = self.sources[name]
        return self.with_source(name, (*records[:index], record, *records[index + 1 :]))

    @property
    def file_names(self) -> list[str]:
        return [name for name in self.sources if name not in (ARGUMENTS, STDIN)]

    def records(self) -> Iterator[Record]:
        return (record for records in self.sources.values() for record in records)

    def body(self, name: str) -> list[Record]:
        """The records of a source, without its heading and its trailer."""
        return [record for record in self.sources[name] if not record.is_fixed]

    def with_body(self, name: str, body: Sequence[Record]) -> "Case":
        records = self.sources[name]
        heading = list(takewhile(lambda record: record.is_fixed, records))
        trailer = list(takewhile(lambda record: record.is_fixed, reversed(records[len(heading) :])))
        return self.with_source(name, [*heading, *body, *reversed(trailer)])

    @property
    def texts(self) -> tuple[tuple[str, ...], ...]:
        """Equal for cases that give a program the same input."""
        return tuple((name, *(record.text for record in records)) for name, records in self.sources.items())

    @property
    def text(self) -> str:
        """All its input, to search for what a program has only repeated."""
        parts = (
            (" " * (name == ARGUMENTS)).join(each.text for each in records) for name, records in self.sources.items()
        )
        return "\n".join(parts)

    @property
    def size(self) -> int:
        return sum(len(record.text) + 1 for record in self.records())

    def summary(self) -> str:
        """The start of its input, for a message."""
        arguments = " ".join(record.text for record in self.sources[ARGUMENTS])
        body = [record for name in self.sources if name != ARGUMENTS for record in self.body(name)]
        lines = "".join(f"{json.dumps(each.command)}\n" if each.is_command else each.text for each in body[:20])
        return " and ".join(
            f"{label} {quote(text)}" for label, text in (("the arguments", arguments), ("the input", lines)) if text
        )


class CaseConverter:
    """Converts the cases of an original and its remake."""

    def __init__(self, original: PlainProgramEngine, remake: PlainProgramEngine) -> None:
        self._original, self._remake, self._workspace = original, remake, original.workspace
        declared = original.entry.input
        self._declared = DeclaredInput(declared, original.writer.line) if declared else None
        self._encoding = original.entry.encoding

    def from_scenario(self, scenario: Scenario, *, is_input_unread: bool = False) -> Case:
        """Its files are those of `setup.files`, and the data that its arguments or both commands name.

        If the original gets no input in those ways, they are the data files that the code of both names.
        """
        request = make_request(scenario, 0, "", {})
        setup, root = read_setup(request.setup), self._workspace.root
        given = PlainProgramPlan(self._original, request).program_input
        data = self._data_files(setup.arguments)
        data += [name for name in self._original.entry.files if self._is_record_file(name) and name not in given.files]
        if not (data or given.files or setup.arguments) and (is_input_unread or not given.stdin):
            data = self._mentioned_data_files()
        data = [name for name in data if not read_start(root / name).startswith(SQLITE_SIGNATURE)]
        files = {name: read_input_file(root, name, ("arguments",)) for name in data} | dict(given.files)
        arguments = [
            Record((word,))
            if word.rpartition("=")[2] in files or _exists(root, word)
            else parse_argument(position, word)
            for position, word in enumerate(setup.arguments, 1)
        ]
        sources = {ARGUMENTS: tuple(arguments), STDIN: self._parse_stdin(given.stdin, request.commands)}
        return Case(sources | {name: self._parse_file(name, content) for name, content in files.items()})

    def to_input(self, case: Case, engine: PlainProgramEngine) -> ProgramInput:
        """Raises `BadInputError` if the engine cannot be given it."""
        text, commands = self._stdin(case)
        if engine.reader.copybook_of(INPUT_WORD):
            stdin = self._content(INPUT_WORD, case.sources[STDIN], engine)
        else:
            text = engine.writer.text(ProgramSetup.model_construct(input=text), commands)
            stdin = engine.encode(text, _RAW) if text else b""
        files = {name: self._content(name, case.sources[name], engine) for name in case.file_names}
        return ProgramInput(stdin, [record.text for record in case.sources[ARGUMENTS]], files)

    def write(self, case: Case, folder: Path, prefix: str, description: str) -> Path:
        """Writes a scenario and its input files into a folder of the workspace. The name has a digest of the case."""
        path = folder / f"{prefix}-{digest_of(ascii(case.texts).encode())[:6]}.json"
        text, commands = self._stdin(case)

        def stored(name: str, content: bytes) -> str:
            file = path.with_name(f"{path.stem}.{name.replace('/', '.')}{INPUT_SUFFIX}")
            with atomic_write(file) as target:
                target.write(content)
            return self._workspace.name_of(file)

        setup: dict[str, Any] = {"arguments": [record.text for record in case.sources[ARGUMENTS]]}
        if layout := self._original.reader.copybook_of(INPUT_WORD):
            setup["input"] = layout.readable(values_of(case.sources[STDIN]))
        elif len(text) > INLINE_CHARACTERS_MAX or re.search("[\0\ud800-\udfff]", text):
            setup["input_file"] = stored("stdin", self._original.encode(text, _RAW))
        else:
            setup["input"] = text.split("\n")[:-1] if text.endswith("\n") else text
        setup["files"] = {
            name: layout.readable(values_of(case.sources[name]))
            if (layout := self._original.reader.copybook_of(name))
            else stored(name, self._content(name, case.sources[name], self._original))
            for name in case.file_names
        }
        with atomic_write(path) as file:
            file.write(format_scenario(description, {key: each for key, each in setup.items() if each}, commands))
        return path

    def _data_files(self, arguments: Sequence[str]) -> list[str]:
        commands = (each.entry.program for each in (self._original, self._remake))
        named = [files_named_in_command(self._workspace, [*command, *arguments]) for command in commands]
        return [name for name in named[0] if name in named[1] and not is_code(self._workspace.root / name)]

    def _mentioned_data_files(self) -> list[str]:
        """One that only the original names may be a table of its own, which the remake need not read."""
        root = self._workspace.root
        names = [files_used_by(self._workspace, each.entry) for each in (self._original, self._remake)]
        return [
            name
            for name in sorted(names[0] & names[1])
            if not (is_code(root / name) or name.startswith("../") or name.endswith(".md"))
        ]

    def _decode(self, content: bytes) -> str:
        """Bytes that are not text in the encoding come back unchanged."""
        text = content[: 4 * PARSED_CHARACTERS_MAX].decode(self._encoding, _RAW)
        if len(text) <= PARSED_CHARACTERS_MAX:
            return text
        end = content[-PARSED_CHARACTERS_MAX:].decode(self._encoding, _RAW)
        start = text[: text.rfind("\n", 0, PARSED_CHARACTERS_MAX) + 1]
        last_line = end[end.rfind("\n", 0, -1) + 1 :]
        return start + last_line if start else content.decode(self._encoding, _RAW)

    def _parse_stdin(self, stdin: bytes, commands: Sequence[Mapping[str, Any]]) -> tuple[Record, ...]:
        if self._original.reader.copybook_of(INPUT_WORD):
            return self._parse_file(INPUT_WORD, stdin)
        if self._original.entry.is_service:
            return tuple(map(parse_request, commands[:VARIED_REQUESTS_MAX]))
        text = self._decode(stdin)
        if not self._declared:
            return tuple(parse_text("input", text))
        lines = re.findall(r"[^\n]*\n|[^\n]+", text)
        if self._original.entry.input == self._remake.entry.input:
            return tuple(map(self._declared.of_line, lines))
        # Each program writes a command in its own way, but both get the other lines as they are.
        others = [Record((line,), is_fixed=True) for line in lines[: max(len(lines) - len(commands), 0)]]
        return (*others, *map(self._declared.of_command, commands))

    def _stdin(self, case: Case) -> tuple[str, list[dict[str, Any]]]:
        """The text, and the commands that follow it."""
        if self._original.entry.is_service:
            return "", without_dangling(list(filter(None, map(request_of, case.sources[STDIN]))))
        records, line = update_totals(case.sources[STDIN]), self._original.writer.line
        count = len(list(takewhile(lambda record: record.is_command, reversed(records))))
        leading, commands = records[: len(records) - count], records[len(records) - count :]
        text = "".join(f"{line(each.command)}\n" if each.is_command else each.text for each in leading)
        return text, [each.command for each in commands]

    def _is_record_file(self, name: str) -> bool:
        return bool(self._original.reader.copybook_of(name)) and (self._workspace.root / name).is_file()

    def _parse_file(self, name: str, content: bytes) -> tuple[Record, ...]:
        if content.startswith(SQLITE_SIGNATURE):
            return (Record((content.decode(self._encoding, _RAW),), is_fixed=True, is_bounded=True),)
        if not (layout := self._original.reader.copybook_of(name)):
            return tuple(parse_text(name, self._decode(content)))
        return tuple(layout.parse(name, content))

    def _content(self, name: str, records: Sequence[Record], engine: PlainProgramEngine) -> bytes:
        """Each program gets a record file in its own layout."""
        if layout := self._original.reader.copybook_of(name):
            return (engine.reader.copybook_of(name) or layout).write(values_of(records), is_lenient=True)
        return self._original.encode("".join(each.text for each in update_totals(records)), _RAW)


def _exists(root: Path, word: str) -> bool:
    with suppress(OSError):
        return bool(word) and (root / word.rpartition("=")[2]).exists()
    return False
