"""Atomic file writes: a file appears complete or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from lastro.core.errors import BadInputError
from lastro.core.long_decimals import dump_json


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """Write under a temporary name, which becomes `path` only if the block ends without an exception."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as file:
            yield file
        partial.replace(path)
    except OSError as error:
        raise BadInputError(
            f"cannot be written ({error.strerror}); check that its folder is writable, or choose another path",
            file=path,
        ) from None
    finally:
        with suppress(OSError):
            partial.unlink()


def write_json(path: Path, document: object) -> None:
    with atomic_write(path) as file:
        file.write(dump_json(document, indent=2).encode() + b"\n")


def discard_partial_files(folder: Path, process_id: int) -> None:
    """Remove what a process was writing when it was killed."""
    for partial in folder.glob(f".*.{process_id}.partial"):
        partial.unlink(missing_ok=True)
