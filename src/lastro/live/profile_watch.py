"""Notices when the files of a held session's profile have been edited. The note is kept on the client's machine."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from lastro.core.atomic import write_json
from lastro.core.workspace_root import find_root
from lastro.live.session_folders import DEFAULT_SESSION, session_folder


class ProfileWatch:
    """The profile that this workspace last sent to one session, and a digest of each of its files."""

    def __init__(self, host: str, session: str | None) -> None:
        client = hashlib.sha256(json.dumps([host, str(find_root() or Path.cwd())]).encode()).hexdigest()[:16]
        self._path = session_folder(session or DEFAULT_SESSION) / f"profile-{client}.json"

    def note(self, profile: str, files: Iterable[str]) -> None:
        write_json(self._path, {"profile": profile, "digests": {name: _digest(name) for name in files}})

    def forget(self) -> None:
        self._path.unlink(missing_ok=True)

    def edited_profile(self) -> str | None:
        """The profile's file, if it or another of its files has changed."""
        with suppress(FileNotFoundError):
            note = json.loads(self._path.read_bytes())
            if any(_digest(name) != digest for name, digest in note["digests"].items()):
                return str(note["profile"])
        return None


def _digest(name: str) -> str | None:
    with suppress(OSError):
        return hashlib.sha256(Path(name).read_bytes()).hexdigest()
    return None
