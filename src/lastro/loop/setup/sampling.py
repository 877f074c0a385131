"""Runs the original once, to find a first input for it and to see what its output looks like."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lastro.core.errors import BadInputError, EngineError
from lastro.core.workspace import TIMEOUT_S_DEFAULT
from lastro.lab.batch.reading import is_free_field, json_cells
from lastro.lab.batch.running import Printed, run_program
from lastro.lab.batch.writing import read_input_file
from lastro.lab.importing.exports import DELIMITERS, field_name
from lastro.lab.importing.notation import DECIMALS, ISO_DATES

SAMPLE_LINES = ["3", "1", "2"]
_REMEDY = "put a real input into the first scenario, and run `lastro lab record`"
_MADE_UP = f"without --input, both programs get only the lines {', '.join(SAMPLE_LINES)}; {_REMEDY}"


@dataclass(frozen=True)
class Sample:
    setup: dict[str, Any]
    output: dict[str, Any] | None
    """As `lastro.toml` declares it. None if the lines are compared as they are."""
    warning: str | None


def take_sample(root: Path, words: Sequence[str], input_file: str | None) -> Sample:
    """With no file, it is given three numbers, and then nothing if it cannot read those."""
    setups: list[dict[str, Any]] = (
        [{"input_file": input_file}] if input_file else [{"input": SAMPLE_LINES}, {"input": []}]
    )
    for setup in setups:
        lines = "".join(f"{line}\n" for line in setup.get("input", ())).encode()
        printed = _run(root, words, read_input_file(root, input_file) if input_file else lines)
        # Beside records, a status is a batch program's usual way to report the rejects of a real input.
        if printed.lines and (input_file or not printed.status):
            return Sample(setup, _declare(printed.lines), _MADE_UP if setup.get("input") else None)
    if printed.status and not printed.lines:
        # A remake that cannot start either would match it.
        last_words = printed.complaint.rpartition("\n")[2] or "no message"
        remedy = "mend the command" if input_file else "mend the command, or give it a real input with --input"
        problem = f"it printed nothing and ended with status {printed.status} ({last_words}); {remedy}"
        raise BadInputError(problem, file="--original")
    how = f"ended with status {printed.status}" if printed.status else "printed nothing"
    return Sample(setups[0], None, f"the original {how}, so the first comparison shows little; {_REMEDY}")


def _run(root: Path, words: Sequence[str], given: bytes) -> Printed:
    try:
        return run_program(words, root, given, "utf-8", TIMEOUT_S_DEFAULT)
    except (BadInputError, EngineError) as error:
        raise BadInputError(getattr(error, "problem", str(error)), file="--original") from None


def _declare(lines: Sequence[str]) -> dict[str, Any] | None:
    lines = [line for line in lines if line.strip()]
    rows, layout = [cells for line in lines if (cells := json_cells(line))], {"format": "json"}
    if 2 * len(rows) <= len(lines):
        rows, layout = _csv_rows(lines)
    names = list(dict.fromkeys(name for row in rows for name in row))
    if not (names and all(map(is_free_field, names))):
        return None
    # The first column names the record, if it can. It is text, so that 007 is not 7.
    key = names[:1] if len(names) > 1 and len({row.get(names[0]) for row in rows}) == len(rows) else []
    fields = {name: "text" if name in key else _kind([row.get(name) for row in rows]) for name in names}
    return {**layout, **({"key": key} if key else {}), "fields": fields}


def _csv_rows(lines: Sequence[str]) -> tuple[list[dict[str, str | None]], dict[str, str]]:
    """Only under a line of headings, which is what gives the fields their names."""
    delimiter = max(DELIMITERS, key="".join(lines[:1]).count)
    try:
        headings, *table = csv.reader(lines, delimiter=delimiter)
    except (csv.Error, ValueError):
        return [], {}
    names = list(map(field_name, headings))
    rows: list[dict[str, str | None]] = [
        dict(zip(names, map(str.strip, cells), strict=True)) for cells in table if len(cells) == len(names)
    ]
    is_table = len(set(names)) == len(names) > 1 and 2 * len(rows) > len(table)
    return rows if is_table else [], {"format": "csv", **({"delimiter": delimiter} if delimiter != "," else {})}


def _kind(column: Sequence[str | None]) -> str:
    cells = [cell for cell in column if cell]
    notations = (each for each in (ISO_DATES, DECIMALS["point"]) if cells and all(map(each.read, cells)))
    return next((each.kind for each in notations), "text")
