"""Lastro's layouts inside each of Construct's wrappers, and Construct's inside Lastro's. Bytes are laid out by hand."""

import bz2
import gzip
import json
import lzma
import struct
import zlib
from pathlib import Path

import construct as c
import pytest
from construct import Int8ul, Int16ul, this
from cryptography.hazmat.primitives.ciphers import Cipher, aead, algorithms, modes
from pipeline_tools import damaged, put

from lastro.pipelines import (
    BadInputError,
    Checked,
    Constant,
    Counted,
    FormatError,
    Numbers,
    Opaque,
    Repeated,
    Text,
    layout,
    record,
    run,
)
from lastro.pipelines.fields import opaque_column
from lastro.pipelines.json_values import to_json_value
from lastro.pipelines.layout import reading

INNER = record(tag=Constant(b"T"), number=Numbers("<u2"), pair=Repeated(2, Int8ul), unknown=Opaque(1))
CIPHER = Cipher(algorithms.AES(bytes(16)), modes.CTR(bytes(16)))
AEAD = aead.AESGCM(bytes(16))


def inner(number=0x0102, tag=b"T"):
    return tag + struct.pack("<H", number) + b"\3\4?"


def sized(data):
    return bytes([len(data)]) + data


def each_byte(change):
    return lambda data: bytes(map(change, data))


def same(data):
    return data


XOR = each_byte(lambda byte: byte ^ 0x5A)
REVERSED_BITS = each_byte(lambda byte: int(f"{byte:08b}"[::-1], 2))
DECODED = None
WRAPPERS = {
    # The wrapped layout, what it makes of the content's bytes, and where the content starts in those.
    "Prefixed": (c.Prefixed(Int8ul, INNER), sized, 1),
    "Prefixed with itself": (c.Prefixed(Int16ul, INNER, includelength=True), lambda data: b"\x08\0" + data, 2),
    "Prefixed by VarInt": (c.Prefixed(c.VarInt, INNER), sized, 1),
    "FixedSized": (c.FixedSized(8, INNER), lambda data: data + bytes(2), 0),
    "Padded": (c.Padded(8, INNER), lambda data: data + bytes(2), 0),
    "Aligned": (c.Aligned(4, INNER), lambda data: data + bytes(2), 0),
    "NullTerminated": (c.NullTerminated(INNER), lambda data: data + b"\0", 0),
    "NullStripped": (c.FixedSized(9, c.NullStripped(INNER)), lambda data: data + bytes(3), 0),
    "OffsettedEnd": (c.OffsettedEnd(-1, INNER), same, 0),
    "ProcessXor": (c.Prefixed(Int8ul, c.ProcessXor(0x5A, INNER)), lambda data: sized(XOR(data)), 1),
    "ProcessXor by a field": (c.FixedSized(6, c.ProcessXor(this.first, INNER)), XOR, 0),
    "ProcessRotateLeft": (
        c.FixedSized(6, c.ProcessRotateLeft(4, 1, INNER)),
        each_byte(lambda byte: byte >> 4 | byte << 4 & 255),
        0,
    ),
    "Transformed": (c.Transformed(INNER, XOR, 6, XOR, 6), XOR, 0),
    "BitsSwapped": (c.BitsSwapped(INNER), REVERSED_BITS, 0),
    "BitsSwapped on demand": (c.BitsSwapped(c.LazyBound(lambda: INNER)), REVERSED_BITS, 0),
    "Bytewise": (c.Bitwise(c.Bytewise(INNER)), same, 0),
    "Bytewise on demand": (c.Bitwise(c.Bytewise(c.LazyBound(lambda: INNER))), same, 0),
    "Restreamed": (c.Restreamed(INNER, XOR, 1, XOR, 1, same), XOR, DECODED),
    "EncryptedSym": (c.FixedSized(6, c.EncryptedSym(INNER, CIPHER)), lambda data: CIPHER.encryptor().update(data), 0),
    "EncryptedSymAead": (
        c.Prefixed(Int8ul, c.EncryptedSymAead(INNER, AEAD, bytes(12))),
        lambda data: sized(AEAD.encrypt(bytes(12), data, b"")),
        DECODED,
    ),
    "Compressed": (c.Prefixed(Int8ul, c.Compressed(INNER, "zlib")), lambda data: sized(zlib.compress(data)), DECODED),
    "Compressed by a codec": (c.FixedSized(12, c.Compressed(INNER, "hex")), lambda data: data.hex().encode(), DECODED),
    "Rebuffered": (c.Rebuffered(INNER), same, 0),
    "LazyBound": (c.LazyBound(lambda: INNER), same, 0),
    "Switch": (c.Switch(this.first, {0x5A: INNER}), same, 0),
    "IfThenElse": (c.IfThenElse(this.first, INNER, Int8ul), same, 0),
    "Default": (c.Default(INNER, None), same, 0),
    "ExprAdapter": (c.ExprAdapter(INNER, c.obj_, c.obj_), same, 0),
    "docs": (INNER * "Its description.", same, 0),
    "Opaque": (c.Prefixed(Int8ul, Checked(INNER, lambda *_: True, "anything")), sized, 1),
}


def around(wrapped):
    return record(first=Int8ul, body=wrapped, last=Int8ul)


def places(root):
    return {path: (field.offset, field.size) for path, field in root.descendants()}


def round_trip(shape, data):
    value, fields = layout.read(shape, data)
    assert layout.write(shape, value) == data
    return value, fields


@pytest.mark.parametrize("name", WRAPPERS)
def test_a_record_inside_a_wrapper_is_read_placed_edited_and_written(name):
    wrapped, encode, start = WRAPPERS[name]
    data = b"Z" + encode(inner()) + b"\7"
    value, fields = round_trip(around(wrapped), data)
    assert (value.body.number, value.body.pair, value.last) == (0x0102, [3, 4], 7)
    found, base = places(fields), 0 if start is DECODED else 1 + start
    assert [found[each] for each in ("body", "body.number", "body.pair[1]", "last")] == [
        (1, len(data) - 2),
        (base + 1, 2),
        (base + 4, 1),
        (len(data) - 1, 1),
    ]
    assert fields.name_at(2 if start is DECODED else base + 4) == ("body" if start is DECODED else "body.pair[1]")
    assert 0 < fields.opaque_bytes() < len(data) / 2
    value.body.number = 0x0909
    assert layout.write(around(wrapped), value) == b"Z" + encode(inner(0x0909)) + b"\7"


@pytest.mark.parametrize("name", WRAPPERS)
def test_an_error_inside_a_wrapper_has_its_place_and_what_came_before(name):
    wrapped, encode, start = WRAPPERS[name]
    with pytest.raises(FormatError) as caught:
        layout.read(around(wrapped), b"Z" + encode(inner(tag=b"X")) + b"\7")
    place = "1 (body.tag, at offset 0 once decoded)" if start is DECODED else f"{1 + start} (body.tag)"
    assert str(caught.value) == f"at offset {place}: expected b'T', but found b'X'"
    first, body = caught.value.fields.children
    assert (first.value, body.is_partial) == (0x5A, True)


@pytest.mark.parametrize("name", WRAPPERS)
def test_damage_inside_a_wrapper_raises_only_format_errors(name):
    wrapped, encode, _ = WRAPPERS[name]
    refused = 0
    for copy in damaged(b"Z" + encode(inner()) + b"\7", seed=1, count=30):
        try:
            layout.read(around(wrapped), copy)
        except FormatError as error:
            refused += 0 <= error.offset <= len(copy)
    assert refused >= 10


STRUCT = c.Struct("a" / Int8ul, "b" / Text(count=Int8ul))
LAYOUTS = {
    # The layout, its bytes, its value, and the place of one field.
    "Struct": (c.Struct(c.Const(b"S"), c.Padding(1), "s" / STRUCT), b"S\0\1\1x", {"s": {"a": 1, "b": "x"}}, "s.b 3 2"),
    "Sequence": (c.Sequence(Int8ul, Text(count=Int8ul)), b"\1\1x", [1, "x"], "[1] 1 2"),
    "Array": (record(a=record(n=Int8ul)[2]), b"\1\2", {"a": [{"n": 1}, {"n": 2}]}, "a[1].n 1 1"),
    "PrefixedArray": (c.PrefixedArray(Int8ul, record(n=Int8ul)), b"\2\5\6", [{"n": 5}, {"n": 6}], "items[1].n 2 1"),
    "GreedyRange": (
        record(a=c.GreedyRange(record(k=Constant(b"k"))), z=Int8ul),
        b"kk\1",
        {"a": [{"k": "k"}] * 2, "z": 1},
        "z 2 1",
    ),
    "RepeatUntil": (c.RepeatUntil(c.obj_.n == 0, record(n=Int8ul)), b"\1\0", [{"n": 1}, {"n": 0}], "[1].n 1 1"),
    "Select": (
        c.Select(record(k=Constant(b"A"), a=Int8ul), record(k=Constant(b"B"), a=Int16ul)),
        b"B\1\0",
        {"k": "B", "a": 1},
        "a 1 2",
    ),
    "Optional": (record(o=c.Optional(Constant(b"O")), z=Int8ul), b"\1", {"o": None, "z": 1}, "z 0 1"),
    "Peek": (
        record(p=c.Peek(record(n=Int16ul)), q=c.Peek(Text()), z=Int16ul),
        b"\1\0",
        {"p": {"n": 1}, "q": None, "z": 1},
        "p.n 0 2",
    ),
    "Union": (c.Union("w", b=Numbers("u1"), w=Numbers("<u2")), b"\1\2", {"b": 1, "w": 513}, "w 0 2"),
    "Union that stays": (
        record(u=c.Union(None, b=Numbers("u1")), z=Int16ul),
        b"\1\2",
        {"u": {"b": 1}, "z": 513},
        "z 0 2",
    ),
    "StopIf": (record(a=Int8ul, stop=c.StopIf(this.a), b=Int8ul), b"\1", {"a": 1}, "a 0 1"),
    "BitStruct": (c.BitStruct(a=c.BitsInteger(12), b=c.Nibble), b"\1\x23", {"a": 0x12, "b": 3}, "b 1 1"),
    "Bitwise list": (c.Bitwise(Counted(c.Nibble, 4, c.Nibble)), b"\x31\x23", [1, 2, 3], "[1] 1 1"),
    "ByteSwapped": (c.ByteSwapped(record(a=Numbers(">u2"), b=Int8ul)), b"\3\2\1", {"a": 258, "b": 3}, "a 1 2"),
    "AlignedStruct": (c.AlignedStruct(2, a=Int8ul, b=Opaque(1)), b"\1\0x\0", {"a": 1, "b": "x"}, "b 2 2"),
    "Lazy": (record(a=c.Lazy(Text(count=Int8ul)), z=Int8ul), b"\1x\2", {"a": "x", "z": 2}, "z 2 1"),
    "LazyStruct": (c.LazyStruct(a=Int8ul, b=record(n=Int8ul)), b"\1\2", {"a": 1, "b": {"n": 2}}, "b.n 1 1"),
    "LazyArray": (c.LazyArray(2, record(n=Int8ul)), b"\1\2", [{"n": 1}, {"n": 2}], "[1].n 1 1"),
    "NamedTuple": (c.NamedTuple("P", "x y", record(x=Int8ul, y=Int8ul)), b"\1\2", [1, 2], "y 1 1"),
    "Compiled": (record(s=c.Struct(a=Int8ul, b=Int8ul).compile()), b"\1\2", {"s": {"a": 1, "b": 2}}, "s.b 1 1"),
    "RestreamData": (
        record(raw=c.Bytes(2), view=c.RestreamData(this.raw, record(n=Int16ul))),
        b"ab",
        {"raw": "ab", "view": {"n": 0x6261}},
        "view.n 0 2",
    ),
    "strings": (
        record(a=c.CString("ascii"), b=c.PaddedString(3, "ascii"), c=c.PascalString(Int8ul, "ascii")),
        b"x\0y\0\0\1z",
        {"a": "x", "b": "y", "c": "z"},
        "c 5 2",
    ),
    "terminator left": (
        record(a=c.NullTerminated(c.GreedyBytes, consume=False), z=Int8ul),
        b"x\0",
        {"a": "x", "z": 0},
        "z 1 1",
    ),
    "Enum": (
        record(e=c.Enum(Int8ul, on=1), f=c.FlagsEnum(Int8ul, x=1)),
        b"\1\1",
        {"e": "on", "f": {"x": True}},
        "f 1 1",
    ),
    "list to the end": (
        record(a=c.Prefixed(Int8ul, Repeated(None, Int8ul)), z=Int8ul),
        b"\1\5\6",
        {"a": [5], "z": 6},
        "a[0] 1 1",
    ),
    "array after a size": (record(a=c.Prefixed(Int8ul, Numbers("u1", 2))), b"\2\5\6", {"a": [5, 6]}, "a.content 1 2"),
    "Pointer": (
        record(at=Int8ul, p=c.Pointer(this.at, record(n=Int16ul))),
        b"\2\0\5\0",
        {"at": 2, "p": {"n": 5}},
        "p 2 2",
    ),
    "Pointer into the rest": (
        record(p=c.Pointer(1, Int8ul), rest=Opaque()),
        b"xyz",
        {"p": 121, "rest": "xyz"},
        "p 1 1",
    ),
    "Pointer from the end": (
        record(end=c.Pointer(-1, record(at=Int8ul, p=c.Pointer(this.at, Int16ul))), a=Int8ul),
        b"\7\5\0\1",
        {"end": {"at": 1, "p": 5}, "a": 7},
        "end.p 1 2",
    ),
    "Pointer from the end of the rest": (
        record(p=c.Pointer(-1, Int8ul), rest=Opaque()),
        b"xy",
        {"p": 121, "rest": "xy"},
        "p 1 1",
    ),
    "Pointer inside a size": (
        record(a=Int8ul, s=c.Prefixed(Int8ul, record(at=c.Tell, p=c.Pointer(3, Int8ul), n=Int8ul))),
        b"\1\2\5\6",
        {"a": 1, "s": {"at": 2, "p": 6, "n": 5}},
        "s.p 3 1",
    ),
    "Pointer out of a cipher": (
        record(s=c.Transformed(record(at=Int8ul, p=c.Pointer(this.at, Int8ul, this._root._io)), XOR, 1, XOR, 1)),
        b"\x5b\6",
        {"s": {"at": 1, "p": 6}},
        "s.p 1 1",
    ),
    "optional Pointer": (record(a=Int8ul, p=c.Optional(c.Pointer(1, Int8ul))), b"\1\2", {"a": 1, "p": 2}, "p 1 1"),
    "Seek": (c.Struct(c.Seek(2), "b" / Int8ul, c.Seek(0), "a" / Int8ul), b"\1\0\2", {"b": 2, "a": 1}, "b 2 1"),
    "Seek from the end": (c.Struct("a" / Int8ul, c.Seek(-2, 2), "z" / Int16ul), b"\1\2\0", {"a": 1, "z": 2}, "z 1 2"),
    "only a footer": (record(p=c.Pointer(-2, Int16ul), a=Int8ul), b"\1\2\0", {"p": 2, "a": 1}, "p 1 2"),
    "Terminated": (c.Struct("a" / Int8ul, c.Terminated), b"\1", {"a": 1}, "a 0 1"),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_constructs_other_classes_are_read_placed_and_written(name):
    shape, data, expected, place = LAYOUTS[name]
    value, fields = round_trip(shape, data)
    path, offset, size = place.split()
    assert (to_json_value(value, bytes.decode), places(fields)[path]) == (expected, (int(offset), int(size)))


def test_a_failed_alternative_leaves_no_field_behind():
    shape = record(
        a=c.Select(record(x=Opaque(1), k=Constant(b"!")), record(y=Int8ul)), b=c.GreedyRange(INNER), z=Int8ul
    )
    _, fields = round_trip(shape, b"\1T")
    assert (list(places(fields)), fields.opaque_bytes()) == (["", "a", "a.y", "b", "z"], 0)


def test_an_edit_to_a_pointers_target_wins_over_the_opaque_copy_and_is_named():
    shape = record(head=record(at=Int8ul, number=c.Pointer(this.at, Int8ul)), rest=Opaque())
    value, fields = round_trip(shape, b"\2xyz")
    value.head.number = ord("Y")
    assert (layout.write(shape, value), fields.name_at(2), fields.name_at(3)) == (b"\2xYz", "head.number", "rest")


def test_a_raw_copy_is_written_from_its_value_and_its_checksum_follows():
    shape = record(body=c.RawCopy(record(flag=c.Flag)), total=c.Checksum(Int8ul, sum, this.body.data))
    assert layout.write(shape, layout.read(shape, b"\5\5")[0]) == b"\1\1"
    with pytest.raises(FormatError, match=r"at offset 1 \(total\).*wrong checksum"):
        layout.read(shape, b"\5\6")


@pytest.mark.parametrize(
    ("encoding", "library", "stored"),
    [
        ("zlib", zlib, zlib.compress(inner(), 0)),
        ("gzip", gzip, gzip.compress(inner(), mtime=7)),
        ("bzip2", bz2, bz2.compress(inner(), 1)),
        ("lzma", lzma, lzma.compress(inner(), check=lzma.CHECK_NONE)),
    ],
    ids=range(4),
)
def test_another_compressors_bytes_are_kept_until_the_content_changes(encoding, library, stored, monkeypatch):
    shape = Repeated(None, c.Prefixed(Int8ul, c.Compressed(INNER, encoding)))
    value, _ = round_trip(shape, sized(stored))
    value[0].number = 9
    assert library.decompress(layout.write(shape, value)[1:]) == inner(9)
    with pytest.raises(FormatError, match=r"at offset 1 \(\[0\]\): expected data that can be decoded"):
        layout.read(shape, sized(stored[:-6]))
    monkeypatch.setattr(reading, "FILE_BYTES_MAX", 10)
    with pytest.raises(FormatError, match="at most 10 bytes to unpack"):
        layout.read(shape, 2 * sized(stored))


@pytest.mark.parametrize(
    ("shape", "data", "message"),
    [
        (record(a=c.Prefixed(Int8ul, INNER)), b"\x09abc", "at offset 1 (a): expected 9 bytes, but found only 3 bytes"),
        (
            record(a=c.FixedSized(2, INNER), z=Opaque()),
            inner(),
            "offset 1 (a.number): expected 2 bytes, but found only 1 byte before the end of the field",
        ),
        (record(a=c.Pointer(9, Int8ul)), b"abc", "(a): expected an offset from 0 to 3, but found 9"),
        (record(a=c.Pointer(-9, Int8ul)), b"abc", "(a): expected an offset from 0 to 3, but found -6"),
        (record(a=c.Pointer(2, Int16ul)), b"abc", "at offset 2 (a): expected more bytes, but found the end after 1"),
        (record(a=c.Pointer(0, Int8ul)), b"abc", "at offset 1: expected the end of the file, but found 2 more bytes"),
        (record(a=c.CString("ascii")), b"abc", "at offset 0 (a): expected data that ends with b'\\x00'"),
        (c.GreedyRange(INNER), inner() + b"T\1", "found 2 more bytes, which fail at offset 7 ([1].number)"),
        (c.Optional(record(a=Int8ul, no=c.Error)), b"\1", "at offset 1 (no): expected a valid value"),
        (c.Bitwise(Counted(c.Nibble, 4, c.Nibble)), b"\x00", "expected fields that end on a whole byte"),
        (loop := c.Optional(record(p=c.Pointer(0, c.LazyBound(lambda: loop)))), b"\0", "nested 64 deep"),
    ],
    ids=range(11),
)
def test_an_error_names_its_cause(shape, data, message):
    with pytest.raises(FormatError) as caught:
        layout.read(shape, data)
    assert message in str(caught.value)


def test_a_value_that_outgrows_its_wrapper_is_refused_by_name():
    with pytest.raises(BadInputError, match=r"^body: cannot be written"):
        layout.write(record(body=c.FixedSized(4, record(name=Text()))), {"body": {"name": b"long"}})


def test_skipped_bytes_and_opaque_columns_inside_a_wrapper_are_not_understood():
    rows = Numbers([("a", "u1"), (opaque_column("b"), "u1")], 2)
    _, fields = round_trip(record(a=c.FixedSized(7, rows), b=c.Pointer(9, Int8ul)), b"abcd\0\0\0\0\0z")
    assert (fields.opaque_bytes(), fields.name_at(3)) == (2 + 3 + 2, "a.content[1].b")


def test_a_layout_still_works_under_constructs_own_calls():
    shape = c.Prefixed(Int8ul, INNER)
    assert (shape.build(shape.parse(sized(inner()))), INNER.sizeof()) == (sized(inner()), 6)


def test_a_users_pipeline_is_exported_and_told_of_bytes_that_it_skips(tmp_path, monkeypatch):
    source = b"""
from construct import *
from lastro.pipelines import Pipeline, record

class Level(Pipeline):
    name, patterns = "level", ("*.lvl",)
    layout = record(body=Prefixed(Int8ul, ProcessXor(1, record(kind=Enum(Int8ul, cave=2), size=Lazy(Hex(Int8ul))))))
"""
    monkeypatch.chdir(put(tmp_path, {"lastro.toml": b"format = 1\n", "pipelines/level.py": source}))
    whole, longer = run(put(Path("in"), {"a.lvl": b"\2\3\4", "b.lvl": b"\3\3\4\5"}), Path("out")).files
    assert json.loads(Path("out/a.lvl.json").read_bytes()) == {"body": {"kind": "cave", "size": 5}}
    assert (whole.identical, longer.identical) == (True, False)
    assert longer.warnings == ["the layout skips 1 byte at offset 3 (body); keep them with `Opaque`"]
