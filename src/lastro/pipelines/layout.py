"""Binary layouts, declared once for both reading and writing. They extend `construct`, and mix with its classes.

They add what a pipeline needs: each field's offset, errors that give the position, a check of every count before memory
is allocated for it, and numbers that keep their exact bits. A count or a size is a number, or a function of the record
so far, such as `construct.this.count`.
"""

import io
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from construct import Construct, ConstructError, Container, Int32ul, Rebuild, Renamed, StreamError, Struct, Subconstruct
from numpy.typing import DTypeLike

from lastro.core.errors import BadInputError
from lastro.core.names import counted
from lastro.pipelines.fields import Field, FormatError, join_names

Count = int | Callable[[Any], Any]
FIELDS_MAX = 2_000_000
NESTING_MAX = 64


class _Source(io.BytesIO):
    """The stream being parsed, with the stack of fields that are still open."""

    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        self.data = data
        self.open_fields = [Field("", 0)]
        self._field_count = 0

    @property
    def left(self) -> int:
        return len(self.data) - self.tell()

    def error(self, expected: str, found: str, offset: int | None = None) -> FormatError:
        offset = self.tell() if offset is None else offset
        return FormatError(offset, expected, found, join_names([each.name for each in self.open_fields]))

    def require(self, size: int, what: str = "") -> None:
        if size < 0:
            raise self.error("a count of 0 or more", "a negative one")
        if size > self.left:
            raise self.error(what or counted(size, "byte"), f"only {counted(self.left, 'byte')} before the end")

    def take(self, size: int) -> bytes:
        self.require(size)
        return self.read(size)

    def parse(self, name: str, layout: Construct, context: Any) -> Any:
        made = Field(name, self.tell())
        self.open_fields[-1].children.append(made)
        self.open_fields.append(made)
        self._field_count += 1
        if self._field_count > FIELDS_MAX or len(self.open_fields) > NESTING_MAX:
            raise self.error(f"at most {FIELDS_MAX:,} fields, nested {NESTING_MAX} deep", "more")
        try:
            value = layout._parsereport(self, context, "")
        except StreamError:
            raise self.error("more bytes", f"the end after {len(self.data) - made.offset:,}", made.offset) from None
        except ConstructError as error:
            raise self.error("a valid value", f"that {str(error).splitlines()[-1]}", made.offset) from None
        finally:
            self.open_fields.pop()
        if isinstance(value, Container):
            # Construct stores the input stream in the value, and would use it in place of the output when writing.
            value.pop("_io", None)
        made.size, made.value = self.tell() - made.offset, None if made.children else value
        return value


def read(layout: Construct, data: bytes, **parameters: Any) -> tuple[Any, Field]:
    """Parse the data into its value and its fields.

    Every byte must be used, so end with `Opaque()` if more may follow.
    """
    value, fields = read_start(layout, data, **parameters)
    if left := len(data) - fields.size:
        raise FormatError(fields.size, "the end of the file", counted(left, "more byte"))
    return value, fields


def read_start(layout: Construct, data: bytes, **parameters: Any) -> tuple[Any, Field]:
    """Like `read`, but bytes may remain. Functions of the record find the parameters in its `_params`."""
    source = _Source(data)
    return _Named(layout, "").parse_stream(source, **parameters), source.open_fields[0].children[0]


def write(layout: Construct, value: Any, **parameters: Any) -> bytes:
    with _writing(""):
        return bytes(layout.build(value, **parameters))


def record(**fields: Construct) -> Construct:
    """A sequence of named fields. Its value is a dictionary whose keys are also attributes."""
    return Struct(*(_Named(layout, name) for name, layout in fields.items()))


def count_of(name: str, layout: Construct = Int32ul) -> Construct:
    """A count that is written from the length of another field of the record."""
    return Rebuild(layout, lambda context: len(context[name]))


@contextmanager
def _writing(name: str) -> Iterator[None]:
    try:
        yield
    except ConstructError as error:
        raise BadInputError(f"cannot be written: {str(error).splitlines()[-1]}", [name] if name else []) from None
    except BadInputError as error:
        raise BadInputError(error.problem, [name, *error.place] if name else error.place) from None


def _evaluate(count: Count, context: Any) -> int:
    return int(count(context) if callable(count) else count)


class _Named(Renamed):
    def _parse(self, stream: _Source, context: Any, path: str) -> Any:
        return stream.parse(self.name or "", self.subcon, context)

    def _build(self, value: Any, stream: io.BytesIO, context: Any, path: str) -> Any:
        with _writing(self.name):
            return self.subcon._build(value, stream, context, path)


class Repeated(Subconstruct):
    """A list of `count` values, or with None, of values until the data ends. Each takes at least `least_bytes`."""

    def __init__(self, count: Count | None, layout: Construct, least_bytes: int = 1) -> None:
        super().__init__(layout)
        self.flagbuildnone = False
        self._count, self._least_bytes = count, least_bytes

    def _parse(self, stream: _Source, context: Any, path: str) -> list[Any]:
        return self._parse_each(stream, context, None if self._count is None else _evaluate(self._count, context))

    def _parse_each(self, stream: _Source, context: Any, count: int | None) -> list[Any]:
        if count is not None:
            stream.require(count * self._least_bytes, f"{count:,} of at least {self._least_bytes:,} bytes each")
        values: list[Any] = []
        while stream.left if count is None else len(values) < count:
            context._index = len(values)
            values.append(stream.parse(f"[{len(values)}]", self.subcon, context))
        return values

    def _build(self, values: list[Any], stream: io.BytesIO, context: Any, path: str) -> list[Any]:
        if self._count is not None and len(values) != (count := _evaluate(self._count, context)):
            raise BadInputError(f"cannot be written: there must be {count:,}, and there are {len(values):,}")
        for context._index, value in enumerate(values):
            self.subcon._build(value, stream, context, path)
        return values


class Counted(Repeated):
    """A list that is preceded by its count."""

    def __init__(self, layout: Construct, least_bytes: int = 1, count: Construct = Int32ul) -> None:
        super().__init__(None, layout, least_bytes)
        self._count_layout = count

    def _parse(self, stream: _Source, context: Any, path: str) -> list[Any]:
        return self._parse_each(stream, context, stream.parse("count", self._count_layout, context))

    def _build(self, values: list[Any], stream: io.BytesIO, context: Any, path: str) -> list[Any]:
        self._count_layout._build(len(values), stream, context, path)
        return super()._build(values, stream, context, path)


class Filling(Repeated):
    """A list that fills exactly `size` bytes."""

    def __init__(self, size: Count, layout: Construct) -> None:
        super().__init__(None, layout)
        self._size = size

    def _parse(self, stream: _Source, context: Any, path: str) -> list[Any]:
        stream.require(size := _evaluate(self._size, context))
        end = stream.tell() + size
        values: list[Any] = []
        while stream.tell() < end:
            values.append(stream.parse(f"[{len(values)}]", self.subcon, context))
        if stream.tell() != end:
            raise stream.error("the end of the list", f"that its last item runs on to offset {stream.tell()}", end)
        return values


class Numbers(Construct):
    """A NumPy array, with no dimensions if no shape is given. Use it for every float, as Python's can alter a NaN."""

    def __init__(self, kind: DTypeLike, *shape: Count) -> None:
        super().__init__()
        self._kind, self._shape = np.dtype(kind), shape

    def _parse(self, stream: _Source, context: Any, path: str) -> np.ndarray:
        shape = [_evaluate(each, context) for each in self._shape]
        stream.require(min(shape, default=0) if min(shape, default=0) < 0 else 0)
        size = math.prod(shape) * self._kind.itemsize
        is_table = shape and self._kind.names
        stream.require(size, f"{math.prod(shape):,} records of {self._kind.itemsize:,} bytes" if is_table else "")
        data = stream.read(size)
        return np.frombuffer(bytearray(data), self._kind).reshape(shape)

    def _build(self, value: Any, stream: io.BytesIO, context: Any, path: str) -> np.ndarray:
        array, shape = np.asarray(value, self._kind), tuple(_evaluate(each, context) for each in self._shape)
        if array.shape != shape and (array.size or math.prod(shape)):
            raise BadInputError(f"cannot be written: its shape must be {shape}, and is {array.shape}")
        stream.write(array.tobytes())
        return array


class Opaque(Construct):
    """Bytes of unknown meaning: `size` of them, all the rest if it is None, or a value read with another layout."""

    def __init__(self, size: Count | Construct | None = None) -> None:
        super().__init__()
        self._size = size

    def _parse(self, stream: _Source, context: Any, path: str) -> Any:
        stream.open_fields[-1].is_opaque = True
        if isinstance(self._size, Construct):
            return self._size._parsereport(stream, context, path)
        return stream.take(stream.left if self._size is None else _evaluate(self._size, context))

    def _build(self, value: Any, stream: io.BytesIO, context: Any, path: str) -> Any:
        if isinstance(self._size, Construct):
            return self._size._build(value, stream, context, path)
        stream.write(value)
        return value


class Text(Construct):
    """Bytes that are preceded by their count. With `ending`, the count includes it and the value does not."""

    def __init__(self, ending: bytes = b"", count: Construct = Int32ul) -> None:
        super().__init__()
        self._ending, self._count = ending, count

    def _parse(self, stream: _Source, context: Any, path: str) -> bytes:
        text = stream.take(self._count._parsereport(stream, context, path))
        if not text.endswith(self._ending):
            raise stream.error(f"text that ends with {self._ending!r}", repr(text[-16:]), stream.tell() - len(text))
        return text.removesuffix(self._ending)

    def _build(self, value: bytes, stream: io.BytesIO, context: Any, path: str) -> bytes:
        self._count._build(len(value) + len(self._ending), stream, context, path)
        stream.write(value + self._ending)
        return value


class Checked(Subconstruct):
    """A value for which `holds(value, record)` must be true. `expected` completes the words "expected ..."."""

    def __init__(self, layout: Construct, holds: Callable[[Any, Any], Any], expected: str) -> None:
        super().__init__(layout)
        self._holds, self._expected = holds, expected

    def _parse(self, stream: _Source, context: Any, path: str) -> Any:
        offset, value = stream.tell(), self.subcon._parsereport(stream, context, path)
        if not self._holds(value, context):
            raise stream.error(self._expected, str(value)[:80], offset)
        return value


class Constant(Construct):
    """Fixed bytes, such as a signature."""

    def __init__(self, value: bytes) -> None:
        super().__init__()
        self._value, self.flagbuildnone = value, True

    def _parse(self, stream: _Source, context: Any, path: str) -> bytes:
        if (found := stream.read(len(self._value))) != self._value:
            raise stream.error(repr(self._value), repr(found) if found else "the end", stream.tell() - len(found))
        return found

    def _build(self, value: None, stream: io.BytesIO, context: Any, path: str) -> bytes:
        stream.write(self._value)
        return self._value
