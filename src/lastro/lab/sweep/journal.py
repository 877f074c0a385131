"""The log of a sweep's finished runs, one a line, appended as they finish so that an interrupted sweep can resume."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout

from lastro.core.errors import BadInputError
from lastro.core.long_decimals import dump_json, read_float

JOURNAL_FILE = "journal.jsonl"
JOURNAL_FORMAT = 1
RunSummary = dict[str, Any]


class SweepJournal:
    """An open journal: the runs that it already contains, and the file to append to."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.entries: dict[str, RunSummary] = {}
        """By a digest of everything that determines the run and its measures."""
        file.seek(0)
        line = b"\n"
        for line in file:
            # A line is incomplete if the process was killed while writing it. That run is repeated.
            with suppress(ValueError, KeyError, TypeError):
                entry = json.loads(line, parse_float=read_float)
                if entry["format"] == JOURNAL_FORMAT:
                    self.entries[entry["key"]] = entry["run"]
        file.write(b"" if line.endswith(b"\n") else b"\n")

    def add(self, key: str, run: RunSummary) -> None:
        self.entries[key] = run
        self._file.write(dump_json({"format": JOURNAL_FORMAT, "key": key, "run": run}).encode() + b"\n")
        self._file.flush()


@contextmanager
def open_journal(out: Path) -> Iterator[SweepJournal]:
    try:
        out.mkdir(parents=True, exist_ok=True)
        lock = FileLock(out / ".lock").acquire(blocking=False)
        file = (out / JOURNAL_FILE).open("a+b")
    except Timeout:
        raise BadInputError("another sweep is writing here; wait for it, or choose another --out", file=out) from None
    except OSError as error:
        raise BadInputError(f"cannot be written ({error.strerror}); choose another --out", file=out) from None
    with lock, file:
        yield SweepJournal(file)
