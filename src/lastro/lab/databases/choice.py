"""Chooses the kind of database by its URL."""

from pathlib import Path

from lastro.core.engine_settings import SQLITE_PREFIX, EngineEntry
from lastro.core.errors import BadInputError
from lastro.lab.databases.interface import Database


def open_database(entry: EngineEntry, root: Path) -> Database:
    if str(entry.database).startswith(SQLITE_PREFIX):
        from lastro.lab.databases.sqlite import SqliteDatabase

        return SqliteDatabase(entry, root)
    try:
        from lastro.lab.databases.postgres import PostgresDatabase
    except ImportError:
        remedy = "run `pip install -e '.[postgres]'` in the Lastro checkout"
        raise BadInputError(f"a PostgreSQL database needs the package psycopg; {remedy}") from None
    return PostgresDatabase(entry, root)
