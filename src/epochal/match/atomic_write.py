"""Lastro's atomic write, with its error turned into Epochal's."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from epochal.data.errors import GameError
from lastro.core.atomic import atomic_write
from lastro.core.errors import BadInputError


@contextmanager
def write_atomically(path: Path) -> Iterator[BinaryIO]:
    """Open a file that replaces `path` only if the block ends without an exception."""
    try:
        with atomic_write(path) as file:
            yield file
            # A save replaces the only copy of a game, so it must be on disk before the old one goes.
            file.flush()
            os.fsync(file.fileno())
    except BadInputError as error:
        raise GameError(error.problem, (str(path),)) from None
