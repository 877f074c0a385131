"""A SQLite database. Each run's folder gets a copy of its file."""

import json
import math
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from lastro.core.engine_settings import SQLITE_PREFIX
from lastro.core.errors import BadInputError, EngineError
from lastro.lab.databases.interface import Database, DatabaseCopy, Rows
from lastro.lab.databases.sqlite_schema import describe_schema, quoted

FILE_BYTES_MAX = 2**30
_JOURNALS = ("-wal", "-journal")


class SqliteDatabase(Database):
    """The seed is the `seed` script, or else the workspace's file. With neither, the program makes its own."""

    @cached_property
    def name(self) -> str:
        return Path(str(self.entry.database).removeprefix(SQLITE_PREFIX)).as_posix()

    def files(self) -> Mapping[str, bytes]:
        return self._files

    @cached_property
    def _files(self) -> dict[str, bytes]:
        """The workspace's file is read as bytes, since even opening it to read can leave a journal beside it."""
        if (script := self.seed_script()) is not None:
            return {self.name: self._build(script), **{self.name + each: b"" for each in _JOURNALS}}
        paths = {self.name + suffix: self.root / (self.name + suffix) for suffix in ("", *_JOURNALS)}
        if sum(path.stat().st_size for path in paths.values() if path.is_file()) > FILE_BYTES_MAX:
            raise BadInputError(f"is larger than the limit of {FILE_BYTES_MAX // 2**30} GiB", file=paths[self.name])
        return {name: path.read_bytes() for name, path in paths.items() if path.is_file()}

    def _build(self, script: str) -> bytes:
        with TemporaryDirectory(prefix="lastro-seed-") as scratch:
            try:
                with closing(sqlite3.connect(Path(scratch, "seed.db"))) as connection:
                    connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
                    connection.executescript(f"PRAGMA synchronous = OFF; {script}")
            except (sqlite3.Error, ValueError) as error:
                raise BadInputError(f"SQLite cannot run it: {error}", file=self.root / str(self.entry.seed)) from None
            return Path(scratch, "seed.db").read_bytes()

    def owns(self, name: str) -> bool:
        return name in (self.name + suffix for suffix in ("", "-shm", *_JOURNALS))

    @contextmanager
    def copy(self, folder: Path) -> Iterator[DatabaseCopy]:
        yield _SqliteCopy(folder, self.name)


class _SqliteCopy(DatabaseCopy):
    def __init__(self, folder: Path, name: str) -> None:
        self._folder, self._name, self._path = folder, name, folder / name
        self.url, self.location = f"{SQLITE_PREFIX}{self._path.as_posix()}", str(self._path)

    def table_names(self) -> list[str]:
        query = r"SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite\_%' ESCAPE '\'"
        if not self._path.exists():
            return []
        # A virtual table, such as a full-text index, keeps its storage in shadow tables.
        shadows = {name for _, name, kind, *_ in self._fetch("PRAGMA table_list") if kind == "shadow"}
        return sorted({name for (name,) in self._fetch(query)} - shadows)

    def read_table(self, name: str) -> Rows:
        table = quoted(name)
        ranks = {column: rank for _, column, _, _, _, rank in self._fetch(f"PRAGMA table_info({table})") if rank}
        return self.read_query(f"SELECT * FROM {table}")._replace(key=sorted(ranks, key=ranks.__getitem__))

    def read_schema(self) -> Mapping[str, Mapping[str, str]]:
        if not self._path.exists():
            return {}
        with self._connect() as connection:
            return describe_schema(lambda query: connection.execute(query).fetchall(), self.table_names())

    def read_query(self, query: str) -> Rows:
        with self._connect() as connection:
            columns = [each[0] for each in connection.execute(query).description or ()]
        if len({*columns}) < len(columns) or not columns:
            raise EngineError("it must select columns that have different names")
        lines = (_as_json(dict(zip(columns, row, strict=True))) for row in self._fetch(query))
        return Rows(columns, (), lines)

    def _fetch(self, query: str) -> Iterator[tuple[Any, ...]]:
        with self._connect() as connection:
            yield from connection.execute(query)

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        """It is opened for writing, so that the journal of a program that was killed is applied."""
        if not (self._path.is_file() and self._path.resolve().is_relative_to(self._folder.resolve())):
            raise EngineError(f"the run's folder has no database {self._name}")
        try:
            with closing(sqlite3.connect(self._path)) as connection:
                connection.text_factory = lambda raw: raw.decode(errors="surrogateescape")
                connection.execute("PRAGMA query_only = ON")
                yield connection
        except (sqlite3.Error, sqlite3.Warning) as error:
            raise EngineError(f"SQLite cannot read {self._name}: {error}") from None


def _as_json(row: dict[str, object]) -> bytes:
    """A blob is written as PostgreSQL writes one, and a real number with every digit that tells it from the next."""
    for name, value in row.items():
        if isinstance(value, bytes):
            row[name] = f"\\x{value.hex()}"
        elif isinstance(value, float) and math.isinf(value):
            row[name] = json.dumps(value)
    return json.dumps(row, ensure_ascii=False, separators=(",", ":")).encode(errors="backslashreplace")
