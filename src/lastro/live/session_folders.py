"""The private folders in which daemons keep their addresses, locks and traces."""

import os
import re
import sys
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout
from platformdirs import user_state_path

from lastro.core.errors import BadInputError
from lastro.core.names import quote

FOLDER_VARIABLE = "LASTRO_LIVE"
DEFAULT_SESSION = "main"


def live_folder() -> Path:
    folder = Path(os.environ.get(FOLDER_VARIABLE) or user_state_path("lastro", appauthor=False) / "live").absolute()
    remedy = f"set {FOLDER_VARIABLE} to a folder of your own"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if sys.platform != "win32" and folder.stat().st_uid != os.getuid():
            raise BadInputError(f"belongs to another user; {remedy}", file=folder)
    except OSError as error:
        raise BadInputError(f"cannot be used ({error.strerror}); {remedy}", file=folder) from None
    return folder


def session_folder(name: str) -> Path:
    """A session's folder. Only its owner can enter it, as it contains the daemon's key."""
    if not re.fullmatch(r"\w[\w-]{0,39}", name, re.ASCII):
        raise BadInputError(f"{quote(name)} cannot name a session; use up to 40 letters, digits and hyphens")
    folder = live_folder() / name.lower()
    folder.mkdir(mode=0o700, exist_ok=True)
    folder.chmod(0o700)
    return folder


def try_lock(path: Path, patience_s: float = 0) -> BaseFileLock | None:
    """A file lock, or None if it is taken. The system releases it when its holder dies."""
    lock = FileLock(path, thread_local=False)
    try:
        lock.acquire(timeout=patience_s)
    except Timeout:
        return None
    return lock
