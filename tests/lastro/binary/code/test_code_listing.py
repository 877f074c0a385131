"""Listings, virtual calls and the stores of vtable pointers."""

import subprocess
import sys
from pathlib import Path

import pytest
from executable_builder import BuiltExecutable, build_elf, build_pe

from lastro.binary.code.index import index_code
from lastro.binary.code.listing import disassemble
from lastro.binary.code.vtable_stores import find_vtable_stores
from lastro.binary.image import Image
from lastro.binary.loading import load_image

FIXTURES = Path(__file__).parent / "fixtures"
BUILDS = [(target, level) for target in ("32", "64", "g++", "clang++") for level in ("-O0", "-O2")]


def build(target: str, optimisation: str) -> BuiltExecutable:
    sources = (FIXTURES / "objects.cpp",)
    if target.isdigit():
        return build_pe(sources, int(target), optimisation)
    return build_elf(sources, optimisation, ("-fno-devirtualize",) if target == "g++" else (), target)


def symbol(built: BuiltExecutable, *prefixes: str) -> int:
    return next(address for name, address in built.symbols.items() if name.startswith(prefixes))


def function(built: BuiltExecutable, *prefixes: str) -> tuple[Image, int, int]:
    image, start = load_image(built.data), symbol(built, *prefixes)
    return image, start, dict(index_code(image).functions)[start]


@pytest.mark.parametrize(("target", "optimisation"), BUILDS)
def test_virtual_calls_give_their_slot_and_their_place_in_this(target, optimisation):
    lines = disassemble(*function(build(target, optimisation), "?use@Both", "_ZN4Both3use"))
    assert [line.virtual_call for line in lines if line.virtual_call] == [(2, 0), (1, None), (0, 16)]


@pytest.mark.parametrize(("target", "optimisation"), BUILDS)
def test_a_constructor_installs_a_vtable_for_each_base(target, optimisation):
    built = build(target, optimisation)
    if target.isdigit():
        expected = {symbol(built, "??_7Both@@6BLeft"): 0, symbol(built, "??_7Both@@6BRight"): 16}
    else:  # Each follows two words of header, and the first has four slots.
        expected = {symbol(built, "_ZTV4Both") + 16: 0, symbol(built, "_ZTV4Both") + 64: 16}
    found = find_vtable_stores(*function(built, "??0Both", "_ZN4BothC2"), set(expected))
    assert {each.vtable: each.offset for each in found} == expected


@pytest.mark.parametrize(("target", "optimisation"), BUILDS)
def test_a_switch_is_one_function(target, optimisation):
    built = build(target, optimisation)
    lines = disassemble(*function(built, "choose", "_choose"))
    assert sum(line.text.startswith(("shl", "xor", "or ")) for line in lines) >= 3
    assert not any(line.text.startswith("db") for line in lines)


@pytest.mark.parametrize("visibility", ["default", "hidden"])
def test_two_vtable_pointers_stored_at_once(visibility):
    built = build_elf((FIXTURES / "objects.cpp",), "-O3", (f"-fvisibility={visibility}",))
    expected = {symbol(built, "_ZTV5Close") + 16: 0, symbol(built, "_ZTV5Close") + 48: 8}
    found = find_vtable_stores(*function(built, "_ZN5CloseC2"), set(expected))
    assert {each.vtable: each.offset for each in found} == expected


def test_this_survives_the_prologue_helper_but_no_other_call():
    built = build_pe((FIXTURES / "idioms32.s",))
    found = find_vtable_stores(*function(built, "_constructor"), {built.address("vtable")})
    assert [each.offset for each in found] == [None, 0, 12]


def test_switch_tables_are_listed_as_data():
    built = build_pe((FIXTURES / "idioms32.s",))
    lines = disassemble(*function(built, "_switch_with_bytes"))
    assert [line.text[:2] for line in lines[-5:]] == ["re", "dd", "dd", "dd", "db"]
    assert lines[-1].text == "db 0, 1, 2, 2, 1, 1"
    assert lines[4].targets == (built.address("jump_table"),)
    assert [line.targets for line in lines[-4:-1]] == [(lines[number].address,) for number in (5, 7, 9)]


def test_a_listing_loads_no_heavy_library():
    code = "import sys; from lastro.binary.code import listing, record_sizes, vtable_stores\n"
    code += "print({'numpy', 'lief'} & {*sys.modules})"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "set()\n"
