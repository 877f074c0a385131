"""The stream that a layout writes to, and the errors of writing.

Construct writes the content of a sized field from position 0, though it reads it at its position in the file. Here both
count alike, so `Tell`, `Seek` and `Pointer` mean the same in both directions.
"""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from construct import Construct, ConstructError, StopFieldError

from lastro.core.errors import BadInputError
from lastro.pipelines.entries import FILE_BYTES_MAX


class OutputStream(io.BytesIO):
    """The bytes of a file, or of a field that starts at position `start`."""

    def __init__(self, start: int, size: int | None) -> None:
        super().__init__()
        self._start, self._size = start, size
        self._is_pointed_at = bytearray()
        self._reach = 0
        """The furthest that was written before a jump, from `start`."""
        self._is_misplaced = False
        """Whether the latest jump was to a position before the unknown end."""
        self._tail_bytes = 0
        """How far from the end a jump has asked to land, while the size is unknown."""
        self.is_filled = False
        """Whether it has a field that takes all the bytes that are left."""

    def tell(self) -> int:
        return super().tell() + self._start

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return super().seek(offset - self._start * (whence == io.SEEK_SET), whence) + self._start

    def truncate(self, size: int | None = None) -> int:
        del self._is_pointed_at[size:]
        return super().truncate(size)

    def jump(self, offset: int, whence: int) -> None:
        """Go on writing elsewhere, as `Seek` does."""
        self._reach = self._reach if self._is_misplaced else max(self._reach, super().tell())
        if whence != io.SEEK_CUR:
            self._is_misplaced = whence == io.SEEK_END and self._size is None and offset < 0
        self._go_to(offset, whence)

    @contextmanager
    def pointing_at(self, offset: int, whence: int) -> Iterator[None]:
        """Write elsewhere and come back, as `Pointer` does."""
        back, was_filled = self.tell(), self.is_filled
        self._go_to(offset, whence)
        start = super().tell()
        try:
            yield
            end = max(super().tell(), start)
        finally:
            self.seek(back)
        if whence == io.SEEK_END:
            self.is_filled = was_filled
        if whence != io.SEEK_END or self._size is not None:
            self._is_pointed_at.extend(bytes(max(end - len(self._is_pointed_at), 0)))
            self._is_pointed_at[start:end] = b"\1" * (end - start)

    def _go_to(self, offset: int, whence: int) -> None:
        """Before an end that is not known yet, it lands at the start, and `needed_size` asks for a second pass."""
        if whence == io.SEEK_END and self._size is None:
            self._tail_bytes = max(self._tail_bytes, -offset)
            self.seek(self._start if offset else self._start + self._reach)
            return
        position = offset + (0, self.tell(), self._start + (self._size or 0))[whence]
        if not self._start <= position <= self._start + FILE_BYTES_MAX:
            raise BadInputError(f"cannot be written: offset {position:,} is out of range")
        self.seek(position)

    def needed_size(self) -> int | None:
        """The size with which to write it again, if a position that counts from its end needs one."""
        if not self._tail_bytes:
            return None
        size = max(self._reach, len(self._is_pointed_at), 0 if self._is_misplaced else super().tell())
        return size if self.is_filled else size + self._tail_bytes

    def write_opaque(self, data: bytes) -> None:
        """Write bytes that may hold a stale copy of a pointer's target, which would undo a change to it."""
        start = super().tell()
        if 1 in (mask := self._is_pointed_at[start : start + len(data)]):
            merged = np.frombuffer(data, np.uint8).copy()
            np.copyto(
                merged[: len(mask)], np.frombuffer(self.read(len(mask)), np.uint8), where=np.frombuffer(mask, bool)
            )
            super().seek(start)
            data = merged.tobytes()
        self.write(data)


def build_at(start: int, layout: Construct, value: Any, context: Any, size: int | None = None) -> tuple[bytes, Any]:
    """The bytes of a value that will lie at this position, and the value with what was computed while writing."""
    stream = OutputStream(start, size)
    built = layout._build(value, stream, context, "")
    if (needed := stream.needed_size()) is not None:
        return build_at(start, layout, value, context, needed)
    return stream.getvalue(), built


def mark_filled(stream: Any) -> None:
    if isinstance(stream, OutputStream):
        stream.is_filled = True


@contextmanager
def explaining_errors(name: str) -> Iterator[None]:
    """Turn Construct's errors into ours, and add this field's name to their place."""
    try:
        yield
    except StopFieldError:
        raise
    except ConstructError as error:
        raise BadInputError(f"cannot be written: {str(error).splitlines()[-1]}", [name] if name else []) from None
    except BadInputError as error:
        raise BadInputError(error.problem, [name, *error.place] if name else error.place) from None
