"""The finished runs of a sweep, one a line, written as they come so that an interrupted sweep can go on."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import orjson
from filelock import FileLock, Timeout

from lastro.core.errors import BadInputError

JOURNAL_FILE = "journal.jsonl"
JOURNAL_FORMAT = 1
Entry = dict[str, Any]


class Journal:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.entries: dict[str, Entry] = {}
        """By a digest of all that decides the run and its measures."""
        file.seek(0)
        line = b"\n"
        for line in file:
            # A line that a kill cut short is a run to do again.
            with suppress(orjson.JSONDecodeError, KeyError, TypeError):
                entry = orjson.loads(line)
                if entry["format"] == JOURNAL_FORMAT:
                    self.entries[entry["key"]] = entry["run"]
        file.write(b"" if line.endswith(b"\n") else b"\n")

    def add(self, key: str, run: Entry) -> None:
        self.entries[key] = run
        self._file.write(orjson.dumps({"format": JOURNAL_FORMAT, "key": key, "run": run}) + b"\n")
        self._file.flush()


@contextmanager
def open_journal(out: Path) -> Iterator[Journal]:
    try:
        out.mkdir(parents=True, exist_ok=True)
        lock = FileLock(out / ".lock").acquire(blocking=False)
        file = (out / JOURNAL_FILE).open("a+b")
    except Timeout:
        raise BadInputError("another sweep is writing here; wait for it, or choose another --out", file=out) from None
    except OSError as error:
        raise BadInputError(f"cannot be written ({error.strerror}); choose another place", file=out) from None
    with lock, file:
        yield Journal(file)
