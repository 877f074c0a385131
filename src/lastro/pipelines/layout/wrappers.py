"""The replacements for those of Construct's classes that name, size, transform, position or retry another field.

Each reads the same bytes to the same value as the class that it stands for. It also tells the `Reader` where they
were, and writes them back to where they were read.
"""

import hashlib
import io
import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from typing import Any

import construct
from construct import Construct, ConstructError, ExplicitError, Renamed, SizeofError, StreamError, Subconstruct
from construct.core import evaluate
from construct.lib import RestreamedBytesIO, bits2bytes, bytes2bits, swapbitsinbytes, swapbytes

from lastro.core.errors import BadInputError
from lastro.core.names import counted
from lastro.pipelines.fields import FormatError
from lastro.pipelines.layout.reading import Stream, StreamOrigin, bytes_left, reader_of
from lastro.pipelines.layout.writing import OutputStream, build_at, explaining_errors, mark_filled

COMPRESSED_FORMS = "_compressed_forms"
"""The key under which a parsed file keeps the stored bytes of its compressed fields."""
_STEPS = {bytes2bits: Fraction(1, 8), bits2bytes: Fraction(8), swapbitsinbytes: Fraction(1)}
"""For Construct's own decoders, how many stored bytes one decoded byte stands for."""


def copy_of(layout: Construct, **changes: Any) -> Construct:
    made = object.__new__(type(layout))
    vars(made).update(vars(layout) | changes)
    return made


class Tracked(Renamed):
    """A field in the tree. With no `label`, it is an item of a list."""

    def __init__(self, layout: Construct, label: str | None, name: str | None = None) -> None:
        super().__init__(layout)
        self.label, self.name, self.parsed = label, name, None

    def _parse(self, stream: Stream, context: Any, path: str) -> Any:
        return reader_of(stream).parse_field(self.label or f"[{context._index}]", self.subcon, stream, context)

    def _build(self, value: Any, stream: Stream, context: Any, path: str) -> Any:
        with explaining_errors(self.name or ""):
            return self.subcon._build(value, stream, context, path)


class Attempt(Subconstruct):
    """An alternative of `Select` or an item of `GreedyRange`, which leaves no fields behind if it fails."""

    def _parse(self, stream: Stream, context: Any, path: str) -> Any:
        with reader_of(stream).attempt(stream):
            return self.subcon._parsereport(stream, context, path)


class Visit(Subconstruct):
    """The first member of a `Union`, whose bytes count as read wherever the stream goes on."""

    def _parse(self, stream: Stream, context: Any, path: str) -> Any:
        return reader_of(stream).visit(self.subcon, stream, context)


class Replacement(Subconstruct):
    """Stands for `original`, whose content has been adapted to `subcon`."""

    def __init__(self, original: Construct, content: Construct) -> None:
        super().__init__(content)
        self.original, self.flagbuildnone, self.parsed = original, original.flagbuildnone, original.parsed

    def _sizeof(self, context: Any, path: str) -> int:
        return int(self.original._sizeof(context, path))


class _RawContent(Construct):
    """Takes the place of a wrapper's content, so that the wrapper only cuts out, decodes and encodes the bytes."""

    def _parse(self, stream: Stream, context: Any, path: str) -> Stream:
        return stream

    def _build(self, data: bytes, stream: Stream, context: Any, path: str) -> bytes:
        stream.write(data)
        return data


class Sized(Replacement):
    """A wrapper whose content has a stream of its own, with the file's positions: `FixedSized` and its kind."""

    def __init__(self, original: Construct, content: Construct) -> None:
        super().__init__(original, content)
        self._frame = copy_of(original, subcon=_RawContent())

    def _parse(self, stream: Stream, context: Any, path: str) -> Any:
        return reader_of(stream).parse_content(self.subcon, self._cut(stream, context), context, None)

    def _cut(self, stream: Stream, context: Any) -> Stream:
        start = stream.tell()
        try:
            return self._frame._parse(stream, context, "")
        except StreamError as error:
            reader = reader_of(stream)
            if sizes := re.search(r"expected (\d+), found (\d+)", str(error)):
                wanted, left = map(int, sizes.groups())
                if not isinstance(self.original, construct.NullTerminated):
                    raise reader.too_short(stream, counted(wanted, "byte"), left, stream.tell() - left) from None
                raise reader.error(stream, f"data that ends with {self.original.term!r}", "the end", start) from None
            raise reader.error(stream, "a size that fits the data", "one that does not", start) from None

    def _build(self, value: Any, stream: Stream, context: Any, path: str) -> Any:
        original = self.original
        size = evaluate(original.length, context) if isinstance(original, construct.FixedSized) else None
        data, built = build_at(stream.tell(), self.subcon, value, context, size)
        if isinstance(original, construct.NullTerminated) and (original.include or not original.consume):
            # The terminator is part of the value, or of the next field.
            stream.write(data)
        else:
            self._frame._build(data, stream, context, path)
        if isinstance(original, construct.ProcessXor | construct.NullStripped):
            mark_filled(stream)
        return built


class Prefixed(Sized):
    """Its content starts after its size."""

    def _build(self, value: Any, stream: Stream, context: Any, path: str) -> Any:
        prefix_size = 1
        with suppress(SizeofError):
            prefix_size = self.original.lengthfield._sizeof(context, path)
        # A prefix of variable size moves the content, whose size may depend on where it is.
        for _ in range(3):
            data, built = build_at(stream.tell() + prefix_size, self.subcon, value, context)
            framed = build_at(stream.tell(), self._frame, data, context)[0]
            if prefix_size == (prefix_size := len(framed) - len(data)):
                break
        stream.write(framed)
        return built


class Transformed(Sized):
    """A wrapper whose content is parsed from decoded bytes, with positions from 0."""

    def _parse(self, stream: Stream, context: Any, path: str) -> Any:
        reader, start = reader_of(stream), stream.tell()
        try:
            decoded = self._decode(stream, context)
        except (ConstructError, BadInputError):
            raise
        except Exception as error:
            # A decoder may be anyone's function, and each library has its own errors.
            found = f"that {str(error) or type(error).__name__}"
            raise reader.error(stream, "data that can be decoded", found, start) from None
        size = bytes_left(decoded)
        if (origin := self._origin(stream, start, size)) is None:
            reader.field.decoded_size = (reader.field.decoded_size or 0) + size
        return reader.parse_content(self.subcon, decoded, context, origin)

    def _decode(self, stream: Stream, context: Any) -> Stream:
        return self._cut(stream, context)

    def _origin(self, stream: Stream, start: int, size: int) -> StreamOrigin | None:
        """A transformation that keeps the size is taken to keep each byte's place, as a cipher does."""
        decoder = getattr(self.original, "decodefunc", None)
        if decoder is swapbytes:
            return StreamOrigin(stream, stream.tell(), Fraction(-1))
        step = _STEPS.get(decoder, Fraction(1))
        return StreamOrigin(stream, start, step) if size * step == stream.tell() - start else None

    def _build(self, value: Any, stream: Stream, context: Any, path: str) -> Any:
        data, built = build_at(0, self.subcon, value, context)
        if getattr(self.original, "decodeamount", None) is None:
            mark_filled(stream)
        self._encode(data, stream, context)
        return built

    def _encode(self, data: bytes, stream: Stream, context: Any) -> None:
        self._frame._build(data, stream, context, "")


class Compressed(Transformed):
    """Compressors differ, so the stored bytes are written again if the fields still give the same content."""

    def _decode(self, stream: Stream, context: Any) -> Stream:
        reader, stored = reader_of(stream), stream.read()
        data = self._unpack(stored, context, reader.extra_bytes_left + 1)
        reader.spend(stream, len(data))
        context._params.get(COMPRESSED_FORMS, {}).setdefault(self._key(data), []).append(stored)
        return io.BytesIO(data)

    def _unpack(self, stored: bytes, context: Any, size_max: int) -> bytes:
        encoding = getattr(self.original, "encoding", "lz4")
        if encoding == "zlib":
            data = (unpacker := zlib.decompressobj()).decompress(stored, size_max)
            if not unpacker.eof and len(data) < size_max:
                raise EOFError("the compressed data is cut short")
            return data
        if encoding in ("gzip", "bzip2", "lzma", "lz4"):
            with self.original.lib.open(io.BytesIO(stored)) as file:
                return b"".join(_chunks(file.read, size_max))
        return bytes(self.original._decode(stored, context, ""))

    def _origin(self, stream: Stream, start: int, size: int) -> None:
        return None

    def _encode(self, data: bytes, stream: Stream, context: Any) -> None:
        if forms := context._params.get(COMPRESSED_FORMS, {}).get(self._key(data)):
            stream.write(forms.pop(0) if len(forms) > 1 else forms[0])
        else:
            super()._encode(data, stream, context)

    def _key(self, data: bytes) -> tuple[str, bytes]:
        return getattr(self.original, "encoding", "lz4"), hashlib.sha256(data).digest()


def _chunks(read: Callable[[int], bytes], size_max: int) -> list[bytes]:
    """One `read` of the limit would allocate all of it."""
    chunks = []
    while size_max > 0 and (chunk := read(min(size_max, 2**20))):
        chunks.append(chunk)
        size_max -= len(chunk)
    return chunks


class RestreamData(Transformed):
    """Parses bytes that another field holds, and writes nothing."""

    def _origin(self, stream: Stream, start: int, size: int) -> None:
        return None

    def _build(self, value: Any, stream: Stream, context: Any, path: str) -> Any:
        return value


class Restreamed(Replacement):
    """A transformation that decodes on demand, such as `Bitwise` around a field of variable size."""

    def _parse(self, stream: Stream, context: Any, path: str) -> Any:
        original, reader, start = self.original, reader_of(stream), stream.tell()
        decoded = RestreamedBytesIO(stream, original.decoder, original.decoderunit, None, None)
        origin = StreamOrigin(stream, start, _STEPS[original.decoder]) if original.decoder in _STEPS else None
        value = reader.parse_content(self.subcon, decoded, context, origin)
        if decoded.rbuffer:
            raise reader.error(stream, "fields that end on a whole byte", f"{len(decoded.rbuffer)} left over", start)
        if origin is None:
            reader.field.decoded_size = decoded.tell()
        return value

    def _build(self, value: Any, stream: Stream, context: Any, path: str) -> Any:
        data, built = build_at(0, self.subcon, value, context)
        if left := len(data) % self.original.encoderunit:
            raise BadInputError(f"cannot be written: its fields must end on a whole byte, and {left} are left over")
        copy_of(self.original, subcon=_RawContent())._build(data, stream, context, path)
        return built


class _WithEnd(Subconstruct):
    """Parses to its value and the position after it."""

    def _parse(self, stream: Stream, context: Any, path: str) -> tuple[Any, int]:
        return self.subcon._parsereport(stream, context, path), stream.tell()


class Padded(Replacement):
    """`Padded` or `Aligned`. The padding becomes a gap, so it does not count as understood."""

    def __init__(self, original: Construct, content: Construct) -> None:
        super().__init__(original, content)
        self._frame = copy_of(original, subcon=_WithEnd(content))

    def _parse(self, stream: Stream, context: Any, path: str) -> Any:
        value, end = self._frame._parse(stream, context, path)
        reader_of(stream).skip(stream, end, stream.tell())
        return value

    def _build(self, value: Any, stream: Stream, context: Any, path: str) -> Any:
        return self._frame._build(value, stream, context, path)


def _target(stream: Stream, offset: int, whence: int) -> int:
    """The position that a seek leads to. It must be inside the stream."""
    here, first = stream.tell(), getattr(stream, "parent_stream_offset", 0)
    last = here + bytes_left(stream)
    if not first <= (position := offset + (0, here, last)[whence]) <= last:
        raise reader_of(stream).error(stream, f"an offset from {first:,} to {last:,}", f"{position:,}")
    return int(position)


class Pointer(Replacement):
    """Its field lies where it points."""

    def _parse(self, stream: Stream, context: Any, path: str) -> Any:
        stream, offset, whence = self._destination(stream, context)
        back = stream.tell()
        stream.seek(_target(stream, offset, whence))
        try:
            return reader_of(stream).visit(self.subcon, stream, context)
        finally:
            stream.seek(back)

    def _build(self, value: Any, stream: Stream, context: Any, path: str) -> Any:
        target, offset, whence = self._destination(stream, context)
        if not isinstance(target, OutputStream):
            return self.original._build(value, stream, context, path)
        with target.pointing_at(offset, whence):
            return self.subcon._build(value, target, context, path)

    def _destination(self, stream: Stream, context: Any) -> tuple[Stream, int, int]:
        offset = int(evaluate(self.original.offset, context))
        return evaluate(self.original.stream, context) or stream, offset, io.SEEK_END if offset < 0 else io.SEEK_SET


class Seek(Replacement):
    """The bytes that it passes over become gaps, unless something else reads them."""

    def _parse(self, stream: Stream, context: Any, path: str) -> int:
        position = _target(stream, *self._destination(context))
        reader_of(stream).seek(stream, position)
        return position

    def _build(self, value: Any, stream: Stream, context: Any, path: str) -> int:
        (stream.jump if isinstance(stream, OutputStream) else stream.seek)(*self._destination(context))
        return int(stream.tell())

    def _destination(self, context: Any) -> tuple[int, int]:
        return int(evaluate(self.original.at, context)), evaluate(self.original.whence, context)


class Peek(Replacement):
    """Gives None on any error of format, and not only on Construct's."""

    def _parse(self, stream: Stream, context: Any, path: str) -> Any:
        reader, back = reader_of(stream), stream.tell()
        try:
            with reader.attempt(stream):
                return reader.visit(self.subcon, stream, context)
        except FormatError:
            return None
        finally:
            stream.seek(back)

    def _build(self, value: Any, stream: Stream, context: Any, path: str) -> Any:
        return value


class Select(Replacement):
    """`subcon` is the adapted `Select`, whose own `_build` would write each alternative from position 0."""

    def _build(self, value: Any, stream: Stream, context: Any, path: str) -> Any:
        if value is None and construct.Pass in self.original.subcons:
            # An `Optional` that was absent. A signature needs no value, and would be written all the same.
            return None
        if not isinstance(stream, OutputStream):
            return self.subcon._build(value, stream, context, path)
        start, size = stream.tell(), bytes_left(stream) + io.BytesIO.tell(stream)
        for alternative in self.subcon.subcons:
            try:
                return alternative._build(value, stream, context, path)
            except ExplicitError:
                raise
            except Exception:
                # As in Construct, since a value of another shape may raise anything.
                stream.truncate(size)
                stream.seek(start)
        raise BadInputError("cannot be written: the value fits none of the alternatives")


class Union(Replacement):
    """`subcon` is the adapted `Union`, which writes its first member and ends after that one, unlike its parse."""

    def _build(self, value: Any, stream: Stream, context: Any, path: str) -> Any:
        members, start = self.subcon.subcons, stream.tell()
        chosen = evaluate(self.original.parsefrom, construct.Container(value, _=context))
        last = None if chosen is None else members[chosen] if isinstance(chosen, int) else self.subcon._subcons[chosen]
        end = start if last is None else None
        if last is not None and last.name in value:
            copy_of(self.subcon, subcons=[last])._build(value, stream, context, path)
            end = stream.tell()
            stream.seek(start)
        self.subcon._build(value, stream, context, path)
        if end is not None:
            stream.seek(end)
        return value


class RawCopy(Replacement):
    """`subcon` is the adapted `RawCopy`, which would write the copy, ignore edits and pass any round trip."""

    def _build(self, value: Any, stream: Stream, context: Any, path: str) -> Any:
        if value is not None and "value" in value:
            value = {"value": value["value"]}
        return self.subcon._build(value, stream, context, path)


class Lazy(Replacement):
    """Parses at once, as every field must be checked. The value is still a function."""

    def _parse(self, stream: Stream, context: Any, path: str) -> Callable[[], Any]:
        value = self.subcon._parsereport(stream, context, path)
        return lambda: value

    def _build(self, value: Any, stream: Stream, context: Any, path: str) -> Any:
        return self.subcon._build(value() if callable(value) else value, stream, context, path)


class Greedy(Replacement):
    """A field that takes all the bytes that are left."""

    def _build(self, value: Any, stream: Stream, context: Any, path: str) -> Any:
        mark_filled(stream)
        return self.subcon._build(value, stream, context, path)
