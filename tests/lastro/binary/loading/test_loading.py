"""What the loader reads from whole files, and what it says of the others."""

import random
import struct

import pytest
from real_files import real_file
from shapes_executables import shapes_elf, shapes_pe, without_section_headers

from lastro.binary.loading import load_image
from lastro.binary.rtti import find_classes
from lastro.core.errors import BadInputError

SECTION_TABLE = 248
"""From the PE signature, in a 32-bit file."""


def patched_pe(*patches: tuple[int, bytes]) -> bytes:
    """Each offset is from the PE signature."""
    data = bytearray(shapes_pe()[0])
    (header,) = struct.unpack_from("<I", data, 0x3C)
    for offset, patch in patches:
        data[header + offset : header + offset + len(patch)] = patch
    return bytes(data)


@pytest.mark.parametrize("bits", [32, 64])
def test_a_pe_file_agrees_with_its_linker_map(bits: int) -> None:
    data, symbols = shapes_pe(bits)
    image, underscore = load_image(data), "_" * (bits == 32)
    assert (image.format, image.pointer_bytes, image.base, image.warnings) == ("pe", bits // 8, 0x400000, [])
    assert image.entry == symbols[f"{underscore}start"]
    assert image.imports[symbols[f"__imp_{underscore}_purecall"]] == "_purecall"
    assert [section.name for section in image.sections if section.is_code] == [".text"]
    assert (image.entry in dict(image.unwind_ranges)) == (bits == 64)


def test_chained_unwind_entries_start_no_function() -> None:
    image = load_image(real_file("wx64").read_bytes())
    table = next(section.data for section in image.sections if section.name == ".pdata")
    entries = list(struct.iter_unpack("<III", table))
    first = {image.base + start for start, _, record in entries if not image.read(image.base + record, 1)[0] & 32}
    assert {start for start, _ in image.unwind_ranges} == first
    assert sum(end - start for start, end in image.unwind_ranges) > 0.99 * sum(end - start for start, end, _ in entries)
    assert len(first) < len(entries)


@pytest.mark.parametrize("flags", [0xC000_0040, 0xE000_0060])
def test_code_is_found_whatever_the_flags(flags: int) -> None:
    patches = [(SECTION_TABLE + 40 * index + 36, struct.pack("<I", flags)) for index in range(3)]
    image = load_image(patched_pe(*patches, (SECTION_TABLE, b"odd\0\0")))
    assert [section.name for section in image.sections if section.is_code] == ["odd"]


def test_code_is_found_by_its_calls_with_no_name_flag_or_entry_point() -> None:
    data = bytearray(real_file("assimp32").read_bytes())
    (header,) = struct.unpack_from("<I", data, 0x3C)
    struct.pack_into("<I", data, header + 40, 0)
    for index in range(3):
        struct.pack_into("<8s", data, header + SECTION_TABLE + 40 * index, b"part%d" % index)
        struct.pack_into("<I", data, header + SECTION_TABLE + 40 * index + 36, 0xC000_0040)
    assert [section.name for section in load_image(bytes(data)).sections if section.is_code] == ["part0"]


@pytest.mark.parametrize("build", ["gcc pie", "gcc fixed", "gcc relr", "gcc 32", "clang 32"])
def test_an_elf_file_has_its_pointers_imports_and_functions(build: str) -> None:
    data, symbols = shapes_elf(build)
    image = load_image(data)
    assert image.is_fixed == (build == "gcc fixed")
    assert image.pointer(symbols["_ZTV7Printer"] + 2 * image.pointer_bytes) == symbols["_ZN7Printer5printEv"]
    assert {"_Znwm", "_Znwj"} & set(image.imports.values())
    assert symbols["_ZN7Printer5printEv"] in dict(image.unwind_ranges)


def test_exports_are_read() -> None:
    data, symbols = shapes_elf("gcc library")
    assert load_image(data).exports[symbols["start"]] == ["start"]
    assert list(load_image(real_file("kiwisolver").read_bytes()).exports.values()) == [["PyInit__cext"]]


def test_every_function_of_seven_kingdoms_is_listed_with_or_without_section_headers() -> None:
    data = real_file("7kaa").read_bytes()
    whole, bare = load_image(data), load_image(without_section_headers(data))
    assert len(whole.unwind_ranges) == 5160
    assert (bare.unwind_ranges, bare.imports) == (whole.unwind_ranges, whole.imports)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"hello", "is not an executable"),
        (b"\xcf\xfa\xed\xfe" + bytes(99), "Mach-O"),
        (b"MZ" + bytes(99), "DOS"),
        (b"MZ", "ends within its headers"),
        (b"\x7fELF", "ends within its header"),
        (b"\x7fELF\2\1" + bytes(10) + struct.pack("<HH", 2, 183) + bytes(99), "ARM64"),
        (b"\x7fELF\2\1" + bytes(10) + struct.pack("<HH", 1, 62) + bytes(99), "object file"),
        (b"\x7fELF\2\1" + bytes(10) + struct.pack("<HH", 2, 62) + bytes(99), "program headers are missing"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_files_are_refused_with_the_cause(data: bytes, cause: str) -> None:
    with pytest.raises(BadInputError, match=f"{cause}.*; (give|copy)"):
        load_image(data)


def test_a_pe_file_with_no_x86_code_is_refused() -> None:
    with pytest.raises(BadInputError, match="ARM64"):
        load_image(patched_pe((4, struct.pack("<H", 0xAA64))))
    with pytest.raises(BadInputError, match="no section has any content"):
        load_image(shapes_pe()[0][:1000])
    managed = bytearray(patched_pe((SECTION_TABLE - 16, struct.pack("<II", 0x1000, 72))))
    managed[0x400 + 16] = 1
    with pytest.raises(BadInputError, match=r"\.NET assembly"):
        load_image(bytes(managed))


@pytest.mark.parametrize("name", ["kiwisolver", "7kaa"])
def test_a_truncated_file_is_read_in_part_with_a_warning(name: str) -> None:
    data = real_file(name).read_bytes()
    image = load_image(data[: len(data) // 2])
    assert ["is truncated" in warning for warning in image.warnings] == [True]
    assert any(section.is_code and section.data for section in image.sections)


def test_a_packed_file_is_named_as_such() -> None:
    encrypted = bytearray(real_file("kiwisolver").read_bytes())
    code = load_image(bytes(encrypted)).sections[0].data
    files = {
        "UPX makes sections": patched_pe((SECTION_TABLE, b"UPX0\0")),
        "is empty in the file": patched_pe((SECTION_TABLE + 16, bytes(4))),
        "nearly random": bytes(encrypted.replace(code, random.Random(1).randbytes(len(code)))),
    }
    for sign, data in files.items():
        assert ["looks packed" in warning and sign in warning for warning in load_image(data).warnings] == [True]


@pytest.mark.parametrize("seed", range(4))
def test_damage_gives_classes_or_a_clear_refusal(seed: int) -> None:
    original = (shapes_pe(32), shapes_pe(64), shapes_elf("clang"), shapes_elf("clang 32"))[seed][0]
    rng = random.Random(seed)
    class_counts = set()
    for _ in range(60):
        data = bytearray(original)
        for _ in range(rng.choice([2, 20, 100])):
            source, target = (rng.randrange(len(data) // 4) * 4 for _ in range(2))
            data[target : target + 4] = rng.choice([data[source : source + 4], b"\xff" * 4, rng.randbytes(4)])
        try:
            class_counts.add(len(find_classes(load_image(bytes(data)))))
        except BadInputError:
            class_counts.add(0)
    assert len(class_counts) > 1
