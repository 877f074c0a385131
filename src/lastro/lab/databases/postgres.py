"""A PostgreSQL database. Each run gets a new database on the same server, which is dropped afterwards."""

import os
import re
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

import psycopg
from psycopg import sql
from psycopg.conninfo import conninfo_to_dict

from lastro.core.errors import BadInputError, EngineError
from lastro.lab.databases.interface import Database, DatabaseCopy, Rows

COPY_PREFIX = "lastro_run_"
CONNECT_S, DISCONNECT_S = 10, 2
FETCHED_ROWS = 5_000
COUNTS_SESSIONS_SINCE = 150_000
"""The first version whose count of a database's sessions is up to date once they have ended."""
_VARIABLES = {"host": "PGHOST", "port": "PGPORT", "user": "PGUSER", "password": "PGPASSWORD", "dbname": "PGDATABASE"}
_SETTINGS = "SET timezone = 'UTC'; SET extra_float_digits = 1; SET bytea_output = 'hex'; SET intervalstyle = 'postgres'"
_OUTSIDE_THE_COPY = re.compile(r"(?im)(?:^|;)\s*((?:ALTER|DROP|CREATE|COMMENT ON)\s+(?:DATABASE|SYSTEM))\b")
_TABLES = """
SELECT c.oid::regclass::text FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p', 'm') AND c.relispopulated
AND NOT c.relispartition AND n.nspname !~ '^pg_|^information_schema$' ORDER BY 1
"""
_KEY = """
SELECT a.attname FROM pg_index i JOIN pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = ANY(i.indkey)
WHERE i.indrelid = %s::regclass AND i.indisprimary ORDER BY array_position(i.indkey::int2[], a.attnum)
"""


class PostgresDatabase(Database):
    """The seed is the `seed` script, or else the database that the URL names, as a template."""

    @contextmanager
    def copy(self, folder: Path) -> Iterator[DatabaseCopy]:
        url, name, script = self._url(), COPY_PREFIX + secrets.token_hex(8), self.seed_script()
        template = "template0" if script is not None else unquote(urlsplit(url).path[1:])
        if not template:
            raise BadInputError("names no database to copy; end it with one's name, or give a `seed`", ("database",))
        with _connect(_with_name(url, "template1" if template == "postgres" else "postgres")) as server:
            server.execute(sql.SQL("CREATE DATABASE {} TEMPLATE {}").format(*map(sql.Identifier, (name, template))))
            try:
                copy = _PostgresCopy(server, _with_name(url, name), name)
                if script is not None:
                    copy.seed(script, self.root / str(self.entry.seed))
                yield copy
            finally:
                server.execute(sql.SQL("DROP DATABASE {} WITH (FORCE)").format(sql.Identifier(name)))

    def _url(self) -> str:
        def value(found: re.Match[str]) -> str:
            if found[1] not in os.environ:
                raise EngineError(f"the `database` needs the environment variable {found[1]}; set it")
            return quote(os.environ[found[1]], safe="")

        return re.sub(r"\$\{(\w+)\}", value, str(self.entry.database))


def _with_name(url: str, name: str) -> str:
    """A `dbname` in the query would take precedence over the path."""
    parts = urlsplit(url)
    query = "&".join(each for each in parts.query.split("&") if each and not each.startswith("dbname="))
    return f"{parts.scheme}://{parts.netloc}/{name}{'?' * bool(query)}{query}"


@contextmanager
def _connect(url: str) -> Iterator[psycopg.Connection[Any]]:
    try:
        with psycopg.connect(url, autocommit=True, connect_timeout=CONNECT_S, client_encoding="utf8") as connection:
            yield connection
    except psycopg.Error as error:
        message, password = " ".join(str(error).split()), urlsplit(url).password
        raise EngineError(f"PostgreSQL: {message.replace(password, '***') if password else message}") from None


class _PostgresCopy(DatabaseCopy):
    def __init__(self, server: psycopg.Connection[Any], url: str, name: str) -> None:
        self._server, self._name, self._own_sessions = server, name, 0
        self.url = self.location = url
        self.variables = {
            _VARIABLES[key]: str(each) for key, each in conninfo_to_dict(url).items() if key in _VARIABLES
        }

    def seed(self, script: str, path: Path) -> None:
        if found := _OUTSIDE_THE_COPY.search(script):
            raise BadInputError(f"{found[1]} would act outside the run's own database; remove it", file=path)
        script = re.sub(r"(?m)^\\(un)?restrict \w+\s*$", "", script)  # `pg_dump` writes these for `psql`.
        try:
            with self._session() as connection:
                connection.execute(script.encode())
        except EngineError as error:
            hint = "; make a dump with `pg_dump --inserts`, without lines that start with \\" * ("\n\\" in script)
            raise BadInputError(f"{error}{hint}", file=path) from None

    def table_names(self) -> list[str]:
        with self._session() as connection:
            return [name for (name,) in connection.execute(_TABLES)]

    def read_table(self, name: str) -> Rows:
        """The server has quoted the name."""
        with self._session() as connection:
            key = [column for (column,) in connection.execute(_KEY, [name])]
        return self.read_query(f"SELECT * FROM {name}")._replace(key=key)

    def read_query(self, query: str) -> Rows:
        source = f"FROM (\n{query.strip().rstrip(';')}\n) AS lastro_row"
        with self._session() as connection:
            columns = [
                each.name for each in connection.execute(f"SELECT * {source} LIMIT 0".encode()).description or ()
            ]
        return Rows(columns, (), self._lines(source))

    def was_opened(self) -> bool | None:
        if self._server.info.server_version < COUNTS_SESSIONS_SINCE:
            return None
        deadline_s = time.monotonic() + DISCONNECT_S
        while self._ask("SELECT count(*) FROM pg_stat_activity WHERE datname = %s"):
            if time.monotonic() > deadline_s:
                return True
            time.sleep(0.01)
        return self._ask("SELECT sessions FROM pg_stat_database WHERE datname = %s") > self._own_sessions

    def _ask(self, query: str) -> int:
        return int(self._server.execute(query.encode(), [self._name]).fetchall()[0][0])

    def _lines(self, source: str) -> Iterator[bytes]:
        """The server writes the JSON, so that a decimal keeps every digit."""
        with self._session() as connection, connection.transaction(), connection.cursor("rows") as cursor:
            connection.execute(_SETTINGS)
            cursor.itersize = FETCHED_ROWS
            for (line,) in cursor.execute(f"SELECT row_to_json(lastro_row)::text {source}".encode()):
                yield line.replace("\n", " ").replace("\r", " ").encode()

    @contextmanager
    def _session(self) -> Iterator[psycopg.Connection[Any]]:
        with _connect(self.url) as connection:
            self._own_sessions += 1
            yield connection
