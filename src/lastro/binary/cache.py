"""Where analyses are kept: by the file's hash, and that of the code that made them. Any of it may be deleted."""

import hashlib
import os
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

FOLDER_VARIABLE = "LASTRO_CACHE"

Database = sqlite3.Connection


def cache_folder(sha256: str) -> Path:
    return Path(os.environ.get(FOLDER_VARIABLE) or user_cache_path("lastro", appauthor=False)) / "binary" / sha256


def cached(sha256: str, stage: str, fill: Callable[[Database], None], *, afresh: bool = False) -> Database:
    """A stage of the analysis, filled in if need be. Where it cannot be kept, it lasts for this command."""
    path = cache_folder(sha256) / f"{stage}-{_code_hash()}.sqlite"
    with suppress(OSError, sqlite3.OperationalError):
        if path.is_file() and not afresh:
            return _named(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True))
    database = sqlite3.connect(":memory:")
    with database:
        fill(database)
    with suppress(OSError, sqlite3.OperationalError):
        _keep(database, path, stage)
    return _named(database)


def _keep(database: Database, path: Path, stage: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{stage}.{os.getpid()}.partial")
    try:
        partial.unlink(missing_ok=True)
        database.execute("VACUUM INTO ?", (os.fspath(partial),))
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    for outdated in set(path.parent.glob(f"{stage}-*.sqlite")) - {path}:
        outdated.unlink()


def _named(database: Database) -> Database:
    database.row_factory = sqlite3.Row
    return database


@cache
def _code_hash() -> str:
    sources = sorted(Path(__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(each.read_bytes() for each in sources)).hexdigest()[:12]
