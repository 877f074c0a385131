"""The cache of analyses: SQLite files keyed by the hash of the executable and of this package's source.

Any part of the cache may be deleted at any time.
"""

import hashlib
import os
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

from lastro.core.atomic import atomic_write
from lastro.core.errors import BadInputError

FOLDER_VARIABLE = "LASTRO_CACHE"

Database = sqlite3.Connection


def cache_folder(sha256: str) -> Path:
    return Path(os.environ.get(FOLDER_VARIABLE) or user_cache_path("lastro", appauthor=False)) / "binary" / sha256


def open_stage(sha256: str, stage: str, fill: Callable[[Database], None], *, rebuild: bool = False) -> Database:
    """Opens a cached stage of the analysis, or computes it with `fill` and saves it.

    If the cache cannot be written, the result stays in memory for this command only.
    """
    path = cache_folder(sha256) / f"{stage}-{_code_hash()}.sqlite"
    with suppress(OSError, sqlite3.OperationalError):
        if path.is_file() and not rebuild:
            return _with_named_columns(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True))
    database = sqlite3.connect(":memory:")
    with database:
        fill(database)
    with suppress(BadInputError, OSError, sqlite3.OperationalError):
        _save(database, path, stage)
    return _with_named_columns(database)


def _save(database: Database, path: Path, stage: str) -> None:
    with atomic_write(path) as file:
        # SQLite accepts an existing file if it is empty. `serialize` would need a second copy in memory.
        database.execute("VACUUM INTO ?", (file.name,))
    for outdated in set(path.parent.glob(f"{stage}-*.sqlite")) - {path}:
        outdated.unlink()


def _with_named_columns(database: Database) -> Database:
    database.row_factory = sqlite3.Row
    return database


@cache
def _code_hash() -> str:
    sources = sorted(Path(__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(each.read_bytes() for each in sources)).hexdigest()[:12]
