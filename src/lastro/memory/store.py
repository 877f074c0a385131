"""Locates a project's `knowledge/` folder, and reads, writes and locks its files."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from lastro.core.atomic import atomic_write
from lastro.core.errors import BadInputError
from lastro.core.file_reading import read_utf8
from lastro.core.workspace_root import WORKSPACE_FILE, find_root
from lastro.memory.notes.identifiers import FINDING, FIX, QUESTION, slug

FILE_BYTES_MAX = 2**20
FOLDERS = {FINDING: "findings", QUESTION: "questions", FIX: "fixes"}


class FileProblem(NamedTuple):
    """Something wrong in a file. `path` is relative to the project's root."""

    path: str
    message: str
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.path}{f':{self.line}' if self.line else ''}: {self.message}"


class KnowledgeStore(NamedTuple):
    """The folders of a project's knowledge and cache, below the project's `root`."""

    root: Path

    @classmethod
    def find(cls) -> "KnowledgeStore":
        """The knowledge of the nearest workspace, or else of the current folder."""
        root = find_root()
        for folder in () if root or Path("knowledge").is_dir() else Path.cwd().parents:
            if (folder / "knowledge" / FOLDERS[FINDING]).is_dir():
                remedy = f"go there, or put an empty {WORKSPACE_FILE} there"
                print(f"lastro: warning: the knowledge in {folder} is not used from here; {remedy}", file=sys.stderr)
        return cls(root or Path.cwd())

    @property
    def folder(self) -> Path:
        return self.root / "knowledge"

    @property
    def canon(self) -> Path:
        return self.folder / "canon"

    @property
    def rules(self) -> Path:
        return self.folder / "rules"

    def cache(self) -> Path:
        """A folder that git ignores, and that can be deleted. Raises `OSError` if it cannot be made."""
        folder = self.root / ".lastro"
        folder.mkdir(exist_ok=True)
        if not (folder / ".gitignore").exists():
            (folder / ".gitignore").write_text("*\n")
        return folder

    def relative(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def inside(self, path: Path) -> str:
        """A user's path, relative to the root. It is refused if it is outside the project, where others lack it."""
        try:
            return path.resolve().relative_to(self.root.resolve()).as_posix()
        except ValueError:
            raise BadInputError(
                f"this is outside {self.root}; move it into the project, so that others have it", file=path
            ) from None

    def path_for(self, id_: str, title: str) -> Path:
        return self.folder / FOLDERS[id_[0]] / f"{'-'.join(filter(None, (id_, slug(title))))}.md"

    @contextmanager
    def lock(self) -> Iterator[None]:
        """A lock to hold from reading a file until writing it again. The system frees it if the process is killed."""
        from filelock import FileLock

        try:
            lock = FileLock(self.cache() / "knowledge.lock")
            lock.acquire()
        except OSError as error:
            raise BadInputError(
                f"cannot be written ({error.strerror}); check its permissions", file=self.root
            ) from None
        try:
            yield
        finally:
            lock.release()


def read_text(path: Path, bytes_max: int = FILE_BYTES_MAX) -> str:
    """The file's text with LF line ends. The caller adds the file's name to any error."""
    return read_utf8(path, bytes_max).replace("\r\n", "\n").replace("\r", "\n")


def write_text(path: Path, text: str) -> None:
    content = text.encode(errors="backslashreplace")
    if len(content) > FILE_BYTES_MAX:
        raise BadInputError(f"it would be larger than the limit of {FILE_BYTES_MAX // 2**20} MiB; split it")
    with atomic_write(path) as file:
        file.write(content)
