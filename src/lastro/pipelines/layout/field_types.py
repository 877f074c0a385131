"""The kinds of field that Lastro adds to Construct's.

A count or a size is a number, or a function of the record so far, such as `construct.this.count`.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from construct import Construct, Int32ul, SizeofError, Subconstruct
from numpy.typing import DTypeLike

from lastro.core.errors import BadInputError
from lastro.pipelines.layout.reading import Stream, bytes_left, reader_of
from lastro.pipelines.layout.writing import OutputStream, mark_filled

Count = int | Callable[[Any], Any]


def _evaluate(count: Count, context: Any) -> int:
    return int(count(context) if callable(count) else count)


def _known(count: Count | None, context: Any) -> int:
    """A count for `sizeof`, which may be asked before there is any record."""
    try:
        if count is not None:
            return _evaluate(count, context)
    except (KeyError, AttributeError):
        pass
    raise SizeofError("its size depends on the data")


class Repeated(Subconstruct):
    """A list of `count` values, or with None, of values until the data ends. Each takes at least `least_bytes`."""

    def __init__(self, count: Count | None, layout: Construct, least_bytes: int = 1) -> None:
        super().__init__(layout)
        self.flagbuildnone = False
        self._count, self._least_bytes = count, least_bytes

    def has_more(self, stream: Stream) -> bool:
        """Whether a list with no count goes on."""
        return bytes_left(stream) > 0

    def _parse(self, stream: Stream, context: Any, path: str) -> list[Any]:
        if self._count is None:
            return self._parse_while(stream, context, lambda _: self.has_more(stream))
        return self._parse_count(stream, context, _evaluate(self._count, context))

    def _parse_count(self, stream: Stream, context: Any, count: int) -> list[Any]:
        expected = f"{count:,} of at least {self._least_bytes:,} bytes each"
        reader_of(stream).require(stream, count * self._least_bytes, expected)
        return self._parse_while(stream, context, lambda index: index < count)

    def _parse_while(self, stream: Stream, context: Any, has_item: Callable[[int], bool]) -> list[Any]:
        reader, values = reader_of(stream), list[Any]()
        while has_item(len(values)):
            context._index = len(values)
            values.append(reader.parse_field(f"[{len(values)}]", self.subcon, stream, context))
        return values

    def _build(self, values: list[Any], stream: Stream, context: Any, path: str) -> list[Any]:
        if self._count is None:
            mark_filled(stream)
        elif len(values) != (count := _evaluate(self._count, context)):
            raise BadInputError(f"cannot be written: there must be {count:,}, and there are {len(values):,}")
        return self._build_each(values, stream, context, path)

    def _build_each(self, values: list[Any], stream: Stream, context: Any, path: str) -> list[Any]:
        for context._index, value in enumerate(values):
            self.subcon._build(value, stream, context, path)
        return values

    def _sizeof(self, context: Any, path: str) -> int:
        return _known(self._count, context) * int(self.subcon._sizeof(context, path))


class Counted(Repeated):
    """A list that is preceded by its count."""

    def __init__(self, layout: Construct, least_bytes: int = 1, count: Construct = Int32ul) -> None:
        super().__init__(None, layout, least_bytes)
        self._count_layout = count

    def _parse(self, stream: Stream, context: Any, path: str) -> list[Any]:
        count = reader_of(stream).parse_field("count", self._count_layout, stream, context)
        return self._parse_count(stream, context, count)

    def _build(self, values: list[Any], stream: Stream, context: Any, path: str) -> list[Any]:
        self._count_layout._build(len(values), stream, context, path)
        return self._build_each(values, stream, context, path)


class Filling(Repeated):
    """A list that fills exactly `size` bytes."""

    def __init__(self, size: Count, layout: Construct) -> None:
        super().__init__(None, layout)
        self._size = size

    def _parse(self, stream: Stream, context: Any, path: str) -> list[Any]:
        reader = reader_of(stream)
        reader.require(stream, size := _evaluate(self._size, context))
        end = stream.tell() + size
        values = self._parse_while(stream, context, lambda _: stream.tell() < end)
        if stream.tell() != end:
            found = f"that its last item runs on to offset {stream.tell()}"
            raise reader.error(stream, "the end of the list", found, end)
        return values

    def _build(self, values: list[Any], stream: Stream, context: Any, path: str) -> list[Any]:
        return self._build_each(values, stream, context, path)

    def _sizeof(self, context: Any, path: str) -> int:
        return _known(self._size, context)


class Numbers(Construct):
    """A NumPy array, with no dimensions if no shape is given. Use it for every float, as Python's can alter a NaN."""

    def __init__(self, kind: DTypeLike, *shape: Count) -> None:
        super().__init__()
        self._kind, self._shape = np.dtype(kind), shape

    @property
    def has_parts(self) -> bool:
        return bool(self._shape or self._kind.names)

    def _parse(self, stream: Stream, context: Any, path: str) -> np.ndarray:
        shape = [_evaluate(each, context) for each in self._shape]
        size = -1 if min(shape, default=0) < 0 else math.prod(shape) * self._kind.itemsize
        expected = (
            f"{math.prod(shape):,} records of {self._kind.itemsize:,} bytes" if shape and self._kind.names else ""
        )
        return np.frombuffer(bytearray(reader_of(stream).take(stream, size, expected)), self._kind).reshape(shape)

    def _build(self, value: Any, stream: Stream, context: Any, path: str) -> np.ndarray:
        array, shape = np.asarray(value, self._kind), tuple(_evaluate(each, context) for each in self._shape)
        if array.shape != shape and (array.size or math.prod(shape)):
            raise BadInputError(f"cannot be written: its shape must be {shape}, and is {array.shape}")
        stream.write(array.tobytes())
        return array

    def _sizeof(self, context: Any, path: str) -> int:
        return math.prod(_known(each, context) for each in self._shape) * self._kind.itemsize


class Opaque(Construct):
    """Bytes of unknown meaning: `size` of them, all the rest if it is None, or a value read with another layout."""

    def __init__(self, size: Count | Construct | None = None) -> None:
        super().__init__()
        self._size = size

    def _parse(self, stream: Stream, context: Any, path: str) -> Any:
        reader = reader_of(stream)
        reader.field.is_opaque = True
        if isinstance(self._size, Construct):
            return self._size._parsereport(stream, context, path)
        return stream.read() if self._size is None else reader.take(stream, _evaluate(self._size, context))

    def _build(self, value: Any, stream: Stream, context: Any, path: str) -> Any:
        if isinstance(self._size, Construct):
            return self._size._build(value, stream, context, path)
        if self._size is None:
            mark_filled(stream)
        (stream.write_opaque if isinstance(stream, OutputStream) else stream.write)(value)
        return value

    def _sizeof(self, context: Any, path: str) -> int:
        if isinstance(self._size, Construct):
            return int(self._size._sizeof(context, path))
        return _known(self._size, context)


class Text(Construct):
    """Bytes that are preceded by their count. With `ending`, the count includes it and the value does not."""

    def __init__(self, ending: bytes = b"", count: Construct = Int32ul) -> None:
        super().__init__()
        self._ending, self._count = ending, count

    def _parse(self, stream: Stream, context: Any, path: str) -> bytes:
        reader = reader_of(stream)
        text = reader.take(stream, self._count._parsereport(stream, context, path))
        if not text.endswith(self._ending):
            expected = f"text that ends with {self._ending!r}"
            raise reader.error(stream, expected, repr(text[-16:]), stream.tell() - len(text))
        return text.removesuffix(self._ending)

    def _build(self, value: bytes, stream: Stream, context: Any, path: str) -> bytes:
        self._count._build(len(value) + len(self._ending), stream, context, path)
        stream.write(value + self._ending)
        return value


class Checked(Subconstruct):
    """A value for which `holds(value, record)` must be true. `expected` completes the words "expected ..."."""

    def __init__(self, layout: Construct, holds: Callable[[Any, Any], Any], expected: str) -> None:
        super().__init__(layout)
        self._holds, self._expected = holds, expected

    def _parse(self, stream: Stream, context: Any, path: str) -> Any:
        start, value = stream.tell(), self.subcon._parsereport(stream, context, path)
        if not self._holds(value, context):
            raise reader_of(stream).error(stream, self._expected, str(value)[:80], start)
        return value


class Constant(Construct):
    """Fixed bytes, such as a signature."""

    def __init__(self, value: bytes) -> None:
        super().__init__()
        self._value, self.flagbuildnone = value, True

    def _parse(self, stream: Stream, context: Any, path: str) -> bytes:
        start = stream.tell()
        if (found := stream.read(len(self._value))) != self._value:
            raise reader_of(stream).error(stream, repr(self._value), repr(found) if found else "the end", start)
        return self._value

    def _build(self, value: bytes | None, stream: Stream, context: Any, path: str) -> bytes:
        # `Select` tells its alternatives apart by this.
        if value not in (None, self._value):
            raise BadInputError(f"cannot be written: it must be {self._value!r}")
        stream.write(self._value)
        return self._value

    def _sizeof(self, context: Any, path: str) -> int:
        return len(self._value)
