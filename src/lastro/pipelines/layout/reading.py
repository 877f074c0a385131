"""The state of one parse: the tree of fields so far, which bytes have been read, and where each stream came from.

Construct gives the content of a sized or transformed field a stream of its own, so this state cannot be kept in the
stream. It is in a context variable.
"""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from fractions import Fraction
from math import ceil, floor
from typing import Any, NamedTuple

from construct import (
    CancelParsing,
    Construct,
    ConstructError,
    Container,
    ExplicitError,
    StopFieldError,
    StreamError,
)
from construct.lib import RestreamedBytesIO

from lastro.core.names import counted
from lastro.pipelines.entries import FILE_BYTES_MAX
from lastro.pipelines.fields import Field, FormatError, join_names

FIELDS_MAX = 2_000_000
NESTING_MAX = 64
Stream = Any
"""The file's stream, or one that Construct made of a part of it."""


class FatalFormatError(ExplicitError):
    """Carries an error past `Select`, `GreedyRange` and `Peek`, which take any other to mean "try something else"."""

    def __init__(self, error: FormatError) -> None:
        super().__init__(str(error))
        self.error = error


class StreamOrigin(NamedTuple):
    """Where a transformed stream's positions lie in the stream that it was made from."""

    stream: Stream
    start: int
    """The position there of its first byte, or if `step` is negative, the one after that."""
    step: Fraction
    """How far one of its bytes reaches there. Construct holds each bit of a bit field in a byte."""


class _Run(NamedTuple):
    """A range that was read. A seek is stored as a run from where it lands to where it left."""

    stream: Stream
    start: int
    end: int


def bytes_left(stream: Stream) -> int:
    if isinstance(stream, RestreamedBytesIO):
        # It decodes on demand, so only its end can be told.
        return sys.maxsize if bytes_left(stream.substream) else len(stream.rbuffer)
    position = stream.tell()
    end: int = stream.seek(0, io.SEEK_END)
    stream.seek(position)
    return max(end - int(position), 0)


class Reader:
    """Records fields while a layout parses, and makes errors that say where it stopped."""

    def __init__(self, file: Stream) -> None:
        self._file = file
        self._open_fields = [Field("", 0)]
        self._field_count = 0
        self._runs: list[_Run] = []
        self._origins: dict[Stream, StreamOrigin] = {}
        self._visit: tuple[Field, _Run] | None = None
        """The latest range that was read out of order, and the field that read it."""
        self._abandoned: tuple[int, FormatError] | None = None
        """The start and the error of the latest attempt that failed in the file's own stream."""
        self._extra_bytes_left = FILE_BYTES_MAX

    @classmethod
    def read_file(cls, layout: Construct, data: bytes, context: Any, *, is_whole: bool) -> tuple[Any, Field]:
        """An error has the fields that were read before it."""
        reader = cls(io.BytesIO(data))
        token = _ACTIVE.set(reader)
        try:
            return reader._read_root(layout, context, len(data) if is_whole else 0)
        except (FormatError, FatalFormatError) as raised:
            error = raised.error if isinstance(raised, FatalFormatError) else raised
            error.fields = reader._open_fields[0].children[0]
            raise error from None
        finally:
            _ACTIVE.reset(token)

    @property
    def field(self) -> Field:
        """The innermost field that is being parsed."""
        return self._open_fields[-1]

    def error(self, stream: Stream, expected: str, found: str, position: int | None = None) -> FormatError:
        position = stream.tell() if position is None else position
        offset, _, is_decoded = self._locate(stream, position, position + 1)
        name = join_names([each.name for each in self._open_fields])
        if is_decoded:
            name = f"{name}, at offset {offset} once decoded".removeprefix(", ")
            offset = next(each.offset for each in reversed(self._open_fields) if not each.is_decoded)
        return FormatError(offset, expected, found, name)

    def require(self, stream: Stream, size: int, what: str = "") -> None:
        if size < 0:
            raise self.error(stream, "a count of 0 or more", "a negative one")
        if size > (left := bytes_left(stream)):
            raise self.too_short(stream, what or counted(size, "byte"), left)

    def too_short(self, stream: Stream, expected: str, left: int, position: int | None = None) -> FormatError:
        end = "the end" if stream is self._file else "the end of the field that holds it"
        return self.error(stream, expected, f"only {counted(left, 'byte')} before {end}", position)

    def take(self, stream: Stream, size: int, what: str = "") -> bytes:
        if not 0 <= size <= FILE_BYTES_MAX:
            self.require(stream, size, what)
        data: bytes = stream.read(size)
        if len(data) < size:
            raise self.too_short(stream, what or counted(size, "byte"), len(data), stream.tell() - len(data))
        return data

    def parse_field(self, name: str, layout: Construct, stream: Stream, context: Any) -> Any:
        start = stream.tell()
        made = Field(name, start)
        if stream is not self._file:
            self._place(made, stream, start, start)
        self.field.children.append(made)
        self._open_fields.append(made)
        self._field_count += 1
        try:
            if self._field_count > FIELDS_MAX or len(self._open_fields) > NESTING_MAX:
                limit = f"at most {FIELDS_MAX:,} fields, nested {NESTING_MAX} deep"
                raise FatalFormatError(self.error(stream, limit, "more"))
            value = layout._parsereport(stream, context, "")
        except (StopFieldError, CancelParsing):
            self._close(made, stream, start)
            raise
        except (ConstructError, FormatError) as error:
            made.is_partial = True
            self._close(made, stream, start, end=None if made.children else start)
            raise self._explained(error, stream, start) from None
        finally:
            self._open_fields.pop()
        if isinstance(value, Container):
            # Construct stores the input stream in the value, and would use it in place of the output when writing.
            value.pop("_io", None)
        self._close(made, stream, start)
        made.value = None if made.children else value
        return value

    def parse_content(self, layout: Construct, stream: Stream, context: Any, origin: StreamOrigin | None) -> Any:
        """Parse a stream that Construct made for a field's content. What is left unread becomes the field's gaps."""
        if origin:
            self._origins[stream] = origin
        start, first_run = stream.tell(), len(self._runs)
        try:
            value = layout._parsereport(stream, context, "")
            if isinstance(stream, io.BytesIO):
                end = self._add_gaps(self.field, _Run(stream, start, stream.tell()), first_run)
                self.skip(stream, end, stream.seek(0, io.SEEK_END))
            return value
        finally:
            self._origins.pop(stream, None)

    def visit(self, layout: Construct, stream: Stream, context: Any) -> Any:
        """Parse out of order, at the stream's position. The caller puts that position back."""
        start = stream.tell()
        self._mark_scattered()
        self._visit = self.field, _Run(stream, start, start)
        try:
            value = layout._parsereport(stream, context, "")
        except ConstructError as error:
            raise self._explained(error, stream, start) from None
        self._runs.append(run := _Run(stream, start, stream.tell()))
        self._visit = self.field, run
        self.spend(stream, max(run.end - start, 0))
        return value

    def seek(self, stream: Stream, position: int) -> None:
        self._mark_scattered()
        self._runs.append(_Run(stream, position, stream.tell()))
        stream.seek(position)

    def skip(self, stream: Stream, start: int, end: int) -> None:
        """Note that the layout passed over these bytes."""
        if start < end:
            self.field.gaps += (self._gap(stream, start, end),)

    @property
    def extra_bytes_left(self) -> int:
        """How much more may be unpacked, or read through pointers, of which any number can share one target."""
        return self._extra_bytes_left

    def spend(self, stream: Stream, size: int) -> None:
        self._extra_bytes_left -= size
        if self._extra_bytes_left < 0:
            limit = f"at most {FILE_BYTES_MAX:,} bytes to unpack or to read through pointers"
            raise FatalFormatError(self.error(stream, limit, "more"))

    @contextmanager
    def attempt(self, stream: Stream) -> Iterator[None]:
        """Forget what was recorded inside, if it fails."""
        field, start, run_count, visit = self.field, stream.tell(), len(self._runs), self._visit
        child_count, before = len(field.children), (field.gaps, field.is_opaque, field.decoded_size)
        try:
            yield
        except (ExplicitError, StopFieldError):
            raise
        except Exception as error:
            del field.children[child_count:], self._runs[run_count:]
            (field.gaps, field.is_opaque, field.decoded_size), self._visit = before, visit
            if isinstance(error, FormatError) and stream is self._file:
                self._abandoned = start, error
            raise

    def _read_root(self, layout: Construct, context: Any, size: int) -> tuple[Any, Field]:
        try:
            value = self.parse_field("", layout, self._file, context)
        except (StopFieldError, CancelParsing):
            raise self.error(self._file, "a value", "that the layout stopped the parse") from None
        (root,) = self.field.children
        end = self._add_gaps(root, _Run(self._file, 0, self._file.tell()), 0)
        if root.children or root.gaps:
            root.offset, root.size = 0, end
        if end < size:
            why = f", which fail {self._abandoned[1]}" if self._abandoned and self._abandoned[0] == end else ""
            raise FormatError(end, "the end of the file", counted(size - end, "more byte") + why)
        return value, root

    def _add_gaps(self, field: Field, whole: _Run, first_run: int) -> int:
        """Give the field the ranges between the runs in a stream, and return the end of the last."""
        stream, recent = whole.stream, self._runs[first_run:]
        self._runs[first_run:] = (each for each in recent if each.stream is not stream)
        runs = [whole, *(each for each in recent if each.stream is stream)]
        # It does not matter which start belongs to which end: a byte is unread if as many runs have ended as begun.
        starts, ends = sorted(each.start for each in runs), sorted(each.end for each in runs)
        unread = zip([whole.start, *ends], starts, strict=False)
        field.gaps += tuple(self._gap(stream, start, end) for start, end in unread if start < end)
        return ends[-1]

    def _gap(self, stream: Stream, start: int, end: int) -> Field:
        gap = Field("gap", start, is_opaque=True)
        self._place(gap, stream, start, end)
        return gap

    def _close(self, field: Field, stream: Stream, start: int, end: int | None = None) -> None:
        end = stream.tell() if end is None else end
        if end == start and self._visit and self._visit[0] is field:
            self._place(field, *self._visit[1])
        elif stream is self._file:
            field.size = max(end - start, 0)
        else:
            self._place(field, stream, start, max(end, start))

    def _place(self, field: Field, stream: Stream, start: int, end: int) -> None:
        field.offset, end, field.is_decoded = self._locate(stream, start, end)
        field.size = max(end - field.offset, 0)

    def _locate(self, stream: Stream, start: int, end: int) -> tuple[int, int, bool]:
        """The range in the file, or else in decoded data, and whether it is the latter."""
        while stream is not self._file:
            if origin := self._origins.get(stream):
                low, high = sorted(origin.start + each * origin.step for each in (start, end))
                stream, start, end = origin.stream, floor(low), ceil(high) if end > start else floor(low)
            elif hasattr(stream, "parent_stream"):
                # Construct's stream for a sized field counts as its parent does.
                stream = stream.parent_stream
            else:
                return start, end, True
        return start, end, False

    def _mark_scattered(self) -> None:
        for each in self._open_fields:
            each.is_scattered = True

    def _explained(self, error: Exception, stream: Stream, start: int) -> Exception:
        """One of Construct's errors as a `FormatError`, at the start of what failed."""
        if isinstance(error, FormatError | FatalFormatError | StopFieldError | CancelParsing):
            return error
        if isinstance(error, StreamError):
            return self.error(stream, "more bytes", f"the end after {max(stream.tell() - start, 0):,}", start)
        explained = self.error(stream, "a valid value", f"that {str(error).splitlines()[-1]}", start)
        return FatalFormatError(explained) if isinstance(error, ExplicitError) else explained


_ACTIVE: ContextVar[Reader | None] = ContextVar("reader", default=None)


def reader_of(stream: Stream) -> Reader:
    """The reader of the parse that is running. Under Construct's own `parse` there is none, and nothing is kept."""
    return _ACTIVE.get() or Reader(stream)
