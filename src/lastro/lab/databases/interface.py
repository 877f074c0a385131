"""What the two kinds of database have in common, and the dump of a copy's tables before and after a run."""

import hashlib
import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

from lastro.core.engine_settings import EngineEntry
from lastro.core.errors import EngineError, in_file
from lastro.core.file_reading import read_utf8
from lastro.lab.program_output import DatabaseState, Table
from lastro.lab.provenance.engine_files import matches_any

SQLITE_SIGNATURE = b"SQLite format 3\0"
TABLE_ROWS_MAX = 1_000_000
DUMPED_BYTES_MAX = 256 * 2**20
"""Of all tables together, as JSON."""
SEED_BYTES_MAX = 256 * 2**20
_SMALLER = "seed it with less, leave the table out with `ignore_tables`, or give it a `query`"


class Rows(NamedTuple):
    """A table or the result of a query."""

    columns: Sequence[str]
    key: Sequence[str]
    lines: Iterable[bytes]
    """Each row as an object of JSON."""


class DatabaseCopy(ABC):
    """One run's own database."""

    url: str
    location: str
    """What `{database}` stands for."""
    variables: Mapping[str, str] = {}

    @abstractmethod
    def table_names(self) -> list[str]: ...

    @abstractmethod
    def read_table(self, name: str) -> Rows: ...

    @abstractmethod
    def read_query(self, query: str) -> Rows: ...

    def read_schema(self) -> Mapping[str, Mapping[str, str]] | None:
        """None if it cannot be described."""
        return None

    def was_opened(self) -> bool | None:
        """Whether the program has connected to it. None if that cannot be told."""
        return None


class Database(ABC):
    """The database that an engine declares. It is only ever read, to make copies."""

    def __init__(self, entry: EngineEntry, root: Path) -> None:
        self.entry, self.root = entry, root
        self._seeded: dict[str, Rows] | None = None
        self._was_own = False

    @abstractmethod
    def copy(self, folder: Path) -> AbstractContextManager[DatabaseCopy]:
        """A new copy for the run in this folder. Errors of the database are raised as `EngineError`."""

    def files(self) -> Mapping[str, bytes]:
        """The files that each run's folder needs."""
        return {}

    def owns(self, name: str) -> bool:
        """Whether a file in a run's folder is part of the database, and so is not compared as bytes."""
        return False

    def seed_script(self) -> str | None:
        if not self.entry.seed:
            return None
        with in_file(self.root / self.entry.seed):
            return read_utf8(self.root / self.entry.seed, SEED_BYTES_MAX)

    def note_seed(self, copy: DatabaseCopy, *, is_own: bool) -> None:
        """Call it before the run. `is_own` says that the scenario has brought its own database."""
        if self._seeded is None or is_own or self._was_own:
            self._seeded, self._was_own = self._dump(copy, is_seed=True), is_own

    def read_state(self, copy: DatabaseCopy) -> DatabaseState:
        assert self._seeded is not None
        was_opened, tables, digest = copy.was_opened(), {}, hashlib.sha256()
        for name, rows in self._dump(copy, is_seed=False).items():
            before = Counter(self._seeded[name].lines if name in self._seeded else ())
            unchanged, added = list[bytes](), list[bytes]()
            for line in rows.lines:
                (unchanged if before[line] else added).append(line)
                before[line] = max(before[line] - 1, 0)
            parts = (b"".join(line + b"\n" for line in each) for each in (unchanged, added, before.elements()))
            tables[name] = Table(tuple(rows.columns), tuple(rows.key), *parts)
        for name, rows in sorted(self._seeded.items()):
            digest.update(b"\n".join([name.encode(), *rows.lines]))
        return DatabaseState(tables, digest.hexdigest(), was_opened, copy.read_schema())

    def _dump(self, copy: DatabaseCopy, *, is_seed: bool) -> dict[str, Rows]:
        dumped, size = {}, 0
        for name, rows in self._sources(copy, is_seed=is_seed):
            lines = []
            for line in rows.lines:
                lines.append(line)
                size += len(line)
                if len(lines) > TABLE_ROWS_MAX:
                    raise EngineError(f"the table {name} has over {TABLE_ROWS_MAX:,} rows; {_SMALLER}")
                if size > DUMPED_BYTES_MAX:
                    raise EngineError(f"with {name}, the tables are over {DUMPED_BYTES_MAX // 2**20} MiB; {_SMALLER}")
            dumped[name] = rows._replace(lines=sorted(lines, key=_natural_order))
        return dumped

    def _sources(self, copy: DatabaseCopy, *, is_seed: bool) -> Iterator[tuple[str, Rows]]:
        """A table that a query reads is compared only through that query."""
        queries = {name: each.query for name, each in self.entry.tables.items() if each.query}
        read = set(
            re.findall(r'(?i)(?:\bfrom|\bjoin|,)\s+["`\[]?([\w.]+)(?![\w.(])', " ".join(queries.values()).lower())
        )
        for name in copy.table_names():
            if not (name in queries or name.lower() in read or matches_any(name, self.entry.ignore_tables)):
                yield name, copy.read_table(name)
        for name, query in queries.items():
            try:
                yield name, copy.read_query(query)
            except EngineError as error:
                # A query may need tables that only the program makes.
                if not is_seed:
                    raise EngineError(f"the query of tables.{name} failed: {error}") from None


def _natural_order(line: bytes) -> tuple[int, bytes]:
    """Rows that start with a serial number come in the order in which they were added."""
    return line.find(b","), line
