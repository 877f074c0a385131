"""The trial run of `lastro init`: runs the original once, to choose a first input and infer its output's layout."""

import io
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from lastro.core.csv_files import column_names, detect_delimiter, read_rows
from lastro.core.errors import BadInputError, EngineError
from lastro.core.layout_settings import BatchOutput
from lastro.core.names import field_name
from lastro.core.workspace import Workspace
from lastro.lab.json_values import JsonNumber
from lastro.lab.plain_programs.crashes import last_line
from lastro.lab.plain_programs.output_layout import BYTE_ORDER_MARK, OutputLayout, is_valid_field_name, parse_json
from lastro.lab.plain_programs.reruns import run_program
from lastro.lab.plain_programs.runner import ProgramInput, ProgramResult
from lastro.lab.plain_programs.scenario_input import RequestWriter, read_input_file, read_setup
from lastro.lab.program_output import ProgramOutput
from lastro.loop.setup.service_trials import FIRST_REQUESTS

SAMPLE_LINES = ["3", "1", "2"]
SAMPLED_CHARACTERS_MAX = 2**20
LAYOUTS_MAX = 20
_REMEDY = "put a real input into the first scenario, and run `lastro lab record`"


@dataclass(frozen=True)
class TrialRun:
    """One run of the original: the scenario's setup, the input made from it, and the result."""

    setup: dict[str, Any]
    given: ProgramInput
    finished: ProgramResult
    warning: str | None
    taken_s: float = field(default_factory=time.monotonic)


def run_trial(workspace: Workspace, input_file: str | None, arguments: Sequence[str]) -> TrialRun:
    """Runs the original on the input file and the arguments. Without either, tries three numbers, and then no input."""
    own = {key: value for key, value in {"arguments": arguments, "input_file": input_file}.items() if value}
    setups: list[dict[str, Any]] = [own] if own else [{"input": SAMPLE_LINES}, {"input": []}]
    samples = []
    for setup in setups:
        lines = "".join(f"{line}\n" for line in setup.get("input", ())).encode()
        given = ProgramInput(
            read_input_file(workspace.root, input_file, ("input_file",)) if input_file else lines, arguments
        )
        finished = _run(workspace, given)
        output = finished.output
        # A batch program often prints its records and uses its exit status to report rejected input.
        if (output.stdout or output.files) and (own or not output.status):
            return TrialRun(setup, given, finished, None if own else _no_input_warning(setup["input"]))
        samples.append((setup, given, finished))
    if output.status and not (output.stdout or output.files):
        # Refused, because a remake that also fails to start would match this result.
        error_line = last_line(output.stderr) or "no message"
        remedy = "fix the command" if own else "fix the command, or give it a real input with --input or --arguments"
        problem = f"it printed nothing and ended with status {output.status} ({error_line}); {remedy}"
        raise BadInputError(problem, file="--original")
    how = f"ended with status {output.status}" if output.status else "printed nothing"
    return TrialRun(*samples[0], f"the original {how}, so the first comparison shows little; {_REMEDY}")


def run_service_trial(
    workspace: Workspace, requests: Sequence[Mapping[str, Any]], arguments: Sequence[str]
) -> TrialRun:
    setup = {"arguments": arguments} if arguments else {}
    text = RequestWriter(workspace.settings.engines["original"]).text(read_setup(setup), requests)
    given = ProgramInput(text.encode(), arguments)
    remedy = "add requests to the scenario, or make more with `lastro lab scenarios FILE`"
    warning = f"without --input, both services get only GET /; {remedy}" if requests == FIRST_REQUESTS else None
    return TrialRun(setup, given, _run(workspace, given), warning)


def _no_input_warning(lines: Sequence[str]) -> str:
    given = f"only the lines {', '.join(lines)}" if lines else "empty input, so a pass proves little"
    return f"without --input, both programs get {given}; {_REMEDY}"


def _run(workspace: Workspace, given: ProgramInput) -> ProgramResult:
    try:
        return run_program(workspace, "original", given)
    except (BadInputError, EngineError) as error:
        raise BadInputError(getattr(error, "problem", str(error)), file="--original") from None


def declare_layouts(output: ProgramOutput) -> dict[str, Any]:
    """Infers the engine's `output` and `files` settings from what it printed and wrote.

    They name keys and fields. The only differences that they hide are in the formatting of JSON.
    """
    found = {name: _infer_layout(each.content) for name, each in output.files.items() if each.kind == "file"}
    files = {name: layout for name, layout in found.items() if layout and not set(name) & set("*?[")}
    layouts = {"output": _infer_layout(output.stdout), "files": files if len(files) <= LAYOUTS_MAX else None}
    return {key: value for key, value in layouts.items() if value}


def _infer_layout(content: bytes) -> dict[str, Any] | None:
    text = content.decode(errors="replace").removeprefix(BYTE_ORDER_MARK)
    lines = [
        line.text
        for line in OutputLayout(BatchOutput.model_validate({"format": "json"})).split(text)
        if line.text.strip()
    ]
    values = [value for line in lines if (value := parse_json(line)) is not None]
    if 2 * len(values) <= len(lines):
        rows, layout = _csv_rows(text[:SAMPLED_CHARACTERS_MAX])
        return _with_fields(layout, rows) if rows else None
    objects = [each for each in values if isinstance(each, dict)]
    # Differences in one document are best reported by path, and those in a list of objects by key.
    is_list = all("\n" not in line for line in lines) and len(objects) == len(values)
    return (_with_fields({"format": "json"}, objects) if is_list else None) or {"format": "json"}


def _with_fields(layout: dict[str, Any], rows: Sequence[Mapping[str, Any]]) -> dict[str, Any] | None:
    """Adds the fields and the key.

    Every field is text, since only a person can say that 2.5 is as good as 2.50, or that order does not matter.
    """
    names = list(dict.fromkeys(name for row in rows for name in row))
    if not (names and all(map(is_valid_field_name, names))):
        return None
    firsts = [row.get(names[0]) for row in rows]
    # One number is more likely a result than a name.
    are_names = all(isinstance(each, str) for each in firsts) and not (
        len(rows) == 1 and isinstance(firsts[0], JsonNumber)
    )
    is_key = len(names) > 1 and are_names and len(set(firsts)) == len(rows)
    return {**layout, **({"key": names[:1], "ordered": True} if is_key else {}), "fields": dict.fromkeys(names, "text")}


def _csv_rows(text: str) -> tuple[list[dict[str, str]], dict[str, Any]]:
    """The rows and the layout of text that is CSV with a line of headings. Other text has no rows.

    The rows are read with that layout, exactly as a comparison will read them.
    """
    delimiter = detect_delimiter(text.partition("\n")[0])
    declared = {"format": "csv", **({"delimiter": delimiter} if delimiter != "," else {}), "heading": True}
    try:
        _, headings = next(read_rows(io.StringIO(text, newline=""), delimiter), (0, []))
        fields = dict.fromkeys(column_names(headings, field_name, 1), "text")
        layout = OutputLayout(BatchOutput.model_validate({**declared, "fields": fields}))
    except BadInputError:
        return [], {}
    lines = [line.text for line in layout.split(text) if line.text][1:]
    rows = [{name: cell or "" for name, cell in row.items()} for line in lines if (row := layout.read(line))]
    is_table = len(fields) > 1 and 2 * len(rows) > len(lines)
    return rows if is_table else [], declared
