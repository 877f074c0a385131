"""Functions, thunks and references, against linker maps, relocations and exports."""

import random
import struct
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path

import lief
import pytest
from executable_builder import BuiltExecutable, build_pe, sample_executable
from real_files import real_file

from lastro.binary.code.index import CodeIndex, CrossReference, index_code
from lastro.binary.code.limits import LIMITS
from lastro.binary.code.listing import disassemble
from lastro.binary.code.record_sizes import suggest_record
from lastro.binary.code.strings import find_strings
from lastro.binary.code.vtable_stores import find_vtable_stores
from lastro.binary.image import Image, Section
from lastro.binary.loading import load_image
from lastro.core.errors import BadInputError

FIXTURES = Path(__file__).parent / "fixtures"
BASE = 0x400000


@cache
def idioms(bits: int) -> tuple[BuiltExecutable, CodeIndex]:
    built = build_pe((FIXTURES / f"idioms{bits}.s",), bits)
    return built, index_code(load_image(built.data))


def into(index: CodeIndex, start: int, size: int) -> list[CrossReference]:
    return [each for each in index.references if start <= each.target < start + size]


@pytest.mark.parametrize("optimisation", ["-O0", "-O2", "-Os"])
@pytest.mark.parametrize("bits", [32, 64])
def test_functions_are_those_of_the_linker_map(bits, optimisation):
    built = sample_executable(bits, optimisation)
    image = load_image(built.data)
    functions = index_code(image).functions
    assert [start for start, _ in functions] == sorted(set(filter(image.is_code, built.symbols.values())))
    assert all(start < end <= following for (start, end), (following, _) in pairwise(functions))


@pytest.mark.parametrize("optimisation", ["-O0", "-O2"])
@pytest.mark.parametrize("bits", [32, 64])
def test_the_folded_table_is_found_with_its_record_size(bits, optimisation):
    built = sample_executable(bits, optimisation)
    table = built.address("table")
    references = into(index_code(load_image(built.data)), table, 16 * 24)
    found = {(each.target - table, each.access, each.width_bytes) for each in references}
    for start in range(24, 16 * 24, 24):
        assert {(start, "write", 4), (start + 4, "read", 4), (start + 8, "read", 2)} <= found
    indexed = {(each.target - table, each.access, each.stride_bytes) for each in references if each.form == "indexed"}
    assert {(20, "read", 24), (11, "write", 24)} <= indexed
    folded = [each for each in references if each.target >= table + 24]
    for evidence in (references, folded):
        assert suggest_record(evidence, table, table + 16 * 24).size_bytes == 24


def test_tables_and_text_among_code_do_not_derail_the_walk():
    built, index = idioms(32)
    names = "start switch_with_bytes never_called with_finally linked_first linked_second import_thunk adjustor"
    names += " not_a_thunk accesses strides constructor after_text"
    starts = [start for start, _ in index.functions if start <= built.address("after_text")]
    assert starts == [built.address(name) for name in names.split()]
    assert (built.address("switch_with_bytes"), built.address("never_called")) in index.functions
    assert [each.access for each in into(index, built.address("numbers") + 4, 8)] == ["read", "read"]


def test_thunks_lead_to_functions_and_import_slots():
    built, index = idioms(32)
    expected = {"linked_first": "accesses", "linked_second": "strides", "adjustor": "accesses"}
    expected["import_thunk"] = "__imp__ExitProcess@4"
    thunks = {start: target for start, target in index.thunks.items() if start <= built.address("after_text")}
    assert thunks == {built.address(name): built.address(target) for name, target in expected.items()}


def test_reads_are_told_from_writes():
    built, index = idioms(32)
    expected = """read:4 write:1 read:2 read_write:4 read:4 read:8 write:4 write:8 read:4 write:16 read:4 read:4 write:4
        write:1 read:1 read_write:4 read:4 write:2 read_write:4 address:0 address:0 call:4 read:4 read:4"""
    assert [f"{each.access}:{each.width_bytes}" for each in into(index, built.address("cells"), 64)] == expected.split()


def test_strides_are_multiplied_out():
    built, index = idioms(32)
    assert [each.stride_bytes for each in into(index, built.address("rows"), 64)] == [40, 112, 0x348, 52, 0, 36]


def test_a_number_that_leads_into_an_instruction_is_no_pointer():
    built, index = idioms(32)
    sources = {each.source for each in index.references if each.form == "data"}
    assert built.address("vtable") in sources
    assert built.address("unsound_pointer") not in sources


def test_64_bit_registers_are_followed_only_while_they_are_certain():
    built, index = idioms(64)
    rows = built.address("rows")
    indexed = [each for each in into(index, rows, 64) if each.form == "indexed"]
    assert [(each.target - rows, each.access, each.stride_bytes) for each in indexed] == [
        (12, "write", 40),
        (28, "read", 0),
    ]
    assert (built.address("start"), built.address("paths_disagree")) in index.functions


def relocations(path: Path) -> set[int]:
    parsed = lief.parse(path.read_bytes())
    entries = [(block.virtual_address, entry) for block in parsed.relocations for entry in block.entries]
    return {page + entry.position for page, entry in entries if entry.type != lief.PE.RelocationEntry.BASE_TYPES.ABS}


def moved_to_a_low_base(image: Image, offsets: set[int]) -> Image:
    """There, text and small numbers look like addresses. The exports are left out, to serve as the key."""
    shift = BASE - image.base
    contents = {section.address: bytearray(section.data) for section in image.sections}
    for address in (image.base + offset for offset in offsets):
        start = image.section_at(address).address
        struct.pack_into("<I", contents[start], address - start, image.pointer(address) + shift)
    sections = [
        replace(each, address=each.address + shift, data=bytes(contents[each.address])) for each in image.sections
    ]
    return Image("pe", 4, BASE, image.entry + shift, sections, is_fixed=True)


def test_a_real_library_agrees_with_its_relocations_and_exports():
    path = real_file("assimp32")
    original, truth = load_image(path.read_bytes()), relocations(path)
    image = moved_to_a_low_base(original, truth)
    index = index_code(image)
    found = set()
    for each in index.references:
        within = image.read(each.source, 11).find(struct.pack("<I", each.target))
        if each.form != "branch" and within >= 0:
            found.add(each.source + within - BASE)
    assert len(found & truth) > 0.999 * len(truth) > 80_000
    assert len(found & truth) > 0.997 * len(found)
    exported = {address - original.base + BASE for address in original.exports if original.is_code(address)}
    assert len(exported) > 700
    assert exported <= {start for start, _ in index.functions}


def test_a_real_elf_file_has_its_pointers_and_its_import_thunks():
    path = real_file("7kaa")
    image, parsed = load_image(path.read_bytes()), lief.parse(path.read_bytes())
    index = index_code(image)
    relocated = {each.address for each in parsed.relocations if image.pointer(each.address)}
    assert {each.source for each in index.references if each.form == "data"} == relocated
    assert {each.address for each in parsed.pltgot_relocations} <= set(index.thunks.values())
    assert suggest_record(index.references, 0x1BB040, 0x1BB050).size_bytes == 16


def raw_image(code: bytes, width: int) -> Image:
    return Image("pe", width, BASE, BASE + 0x1000, [Section(".text", BASE + 0x1000, len(code), code, True)], width == 4)


HOSTILE = {
    "empty": b"",
    "cut short": b"\x55\xe8\x00",
    "random": random.Random(1).randbytes(40_000),
    "zeros": bytes(40_000),
    "endless run": b"\x8b\x00" * 40_000,
    "doubling": b"\x8d\x04\xc0" * 10_000,
    "jumps to itself": b"\xeb\xfe" * 5_000,
    "shared table": b"\xff\x24\x85\x58\x2b\x40\x00" * 1000 + struct.pack("<I", BASE + 0x1000) * 5000,
}


@pytest.mark.parametrize("width", [4, 8])
@pytest.mark.parametrize("name", HOSTILE)
def test_any_bytes_are_covered_once(name, width):
    code = HOSTILE[name]
    image = raw_image(code, width)
    start, end = image.entry, image.entry + len(code)
    index = index_code(image, [0, start + 1, 1 << 70])
    bounds = [start, *(bound for function in index.functions for bound in function), end]
    assert bounds == sorted(bounds)
    assert b"".join(line.data for line in disassemble(image, start, end + 100)) == code
    assert find_vtable_stores(image, start, end, {start}) == []
    assert all(start <= each.address < end for each in find_strings(image, {each.target for each in index.references}))


@pytest.mark.parametrize("what", LIMITS)
def test_a_file_beyond_a_limit_is_refused(what, monkeypatch):
    monkeypatch.setitem(LIMITS, what, 3)
    image = load_image(sample_executable().data)
    with pytest.raises(BadInputError, match=f"has more than 3 {what}"):
        find_strings(image, {each.target for each in index_code(image).references})
