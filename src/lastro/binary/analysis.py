"""Opens an executable, and runs each stage of its analysis when it is first needed."""

import hashlib
import sqlite3
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from lastro.binary import stages
from lastro.binary.cache import Database, open_stage
from lastro.binary.data_types import TypeLayout
from lastro.binary.image import FILE_BYTES_MAX, Image
from lastro.binary.labels import Labels, labels_path, read_labels
from lastro.core.errors import BadInputError, in_file
from lastro.core.file_reading import unreadable_error
from lastro.core.names import quote

HASH_DIGITS_MIN = 8
Result = TypeVar("Result")


class Binary:
    """An executable with its cached analysis: `structure` has the classes, and `code` the cross-references."""

    def __init__(
        self, path: Path, data: bytes, exit_stack: ExitStack, report: Callable[[str], None], *, rebuild: bool = False
    ) -> None:
        self.path, self.sha256 = path, hashlib.sha256(data).hexdigest()
        self._data, self._exit_stack, self._report, self._afresh = data, exit_stack, report, rebuild

    @cached_property
    def structure(self) -> Database:
        return self._stage("structure", lambda database: stages.store_structure(database, self._data))

    @cached_property
    def code(self) -> Database:
        def fill(database: Database) -> None:
            image = self.image
            self._report(f"indexing the code of {self.path.name}; later commands will use the cached index")
            stages.store_code(database, image, self.structure)

        return self._stage("code", fill)

    @cached_property
    def image(self) -> Image:
        return stages.read_image(self.structure)

    @cached_property
    def image_alone(self) -> Image:
        """The same image, for a caller that needs no classes. It is cached too, since LIEF is slow to import."""
        return stages.read_image(self._stage("image", lambda database: stages.store_image(database, self._data)))

    @cached_property
    def outline(self) -> Image:
        """The image without its bytes, which is all that most queries need."""
        return stages.read_image(self.structure, without_bytes=True)

    @cached_property
    def labels(self) -> Labels:
        """The user's names, types and comments."""
        return read_labels(self.sha256)

    @cached_property
    def types(self) -> TypeLayout:
        with in_file(labels_path(self.sha256)):
            return self.labels.layout(self.outline.pointer_bytes)

    def _stage(self, name: str, fill: Callable[[Database], None]) -> Database:
        try:
            return self._exit_stack.enter_context(closing(open_stage(self.sha256, name, fill, rebuild=self._afresh)))
        except OverflowError:
            raise BadInputError(
                "has addresses from 2**63 up, as a kernel has; only programs and libraries are read"
            ) from None


def with_binary(
    path: Path,
    use: Callable[[Binary], Result],
    *,
    sha256: str | None = None,
    report: Callable[[str], None] = lambda _: None,
) -> Result:
    """Opens the file and returns `use(binary)`. A damaged cache is rebuilt, and `use` is called again.

    `sha256` is the hash that the file must have, or a prefix of it.
    """
    with in_file(path):
        data = _read(path)

    def attempt(*, rebuild: bool) -> Result:
        with ExitStack() as exit_stack, in_file(path):
            binary = Binary(path, data, exit_stack, report, rebuild=rebuild)
            _check_hash(binary.sha256, sha256)
            return use(binary)

    try:
        return attempt(rebuild=False)
    except sqlite3.DatabaseError:
        return attempt(rebuild=True)


def _read(path: Path) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise BadInputError("is not a file; name an executable or a library")
        if path.stat().st_size > FILE_BYTES_MAX:
            raise BadInputError(f"is larger than the limit of {FILE_BYTES_MAX >> 20} MiB; strip it, if it has symbols")
        return path.read_bytes()
    except OSError as error:
        raise unreadable_error(path, error) from None


def _check_hash(actual: str, expected: str | None) -> None:
    if expected is not None and len(expected) < HASH_DIGITS_MIN:
        raise BadInputError(f"{quote(expected)} is too short for a hash; give at least {HASH_DIGITS_MIN} digits")
    if expected and not actual.startswith(expected.lower()):
        problem = f"has the hash {actual}, not {quote(expected)}, so it is another build with other addresses"
        raise BadInputError(f"{problem}; give the file that has the expected hash")
