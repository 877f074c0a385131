"""Real executables, analysed without their exports and then scored against them."""

import re
from collections import Counter
from dataclasses import replace
from functools import cache

import pytest
from real_files import real_file

from lastro.binary.demangling import demangled
from lastro.binary.image import Image
from lastro.binary.loading import load_image
from lastro.binary.rtti import find_classes
from lastro.binary.structure import Class


@cache
def analysed(name: str) -> tuple[Image, list[Class]]:
    image = load_image(real_file(name).read_bytes())
    return image, find_classes(replace(image, exports={}))


@pytest.mark.parametrize(
    ("name", "with_rtti_count", "exported_count"),
    [("wx32", 879, 879), ("wx64", 879, 879), ("assimp32", 34, 35), ("assimp64", 34, 35), ("msvcp140", 42, 42)],
)
def test_every_exported_vftable_with_rtti_is_found(name: str, with_rtti_count: int, exported_count: int) -> None:
    image, classes = analysed(name)
    found = {vtable.address: each.name for each in classes for vtable in each.vtables}
    exported = {
        address: re.sub(r"\b(class|struct|enum|union) ", "", demangled(symbol))
        for address, symbols in image.exports.items()
        for symbol in symbols
        if symbol.startswith("??_7")
    }
    right = [address for address, text in exported.items() if text.startswith(f"const {found.get(address)}::`vftable'")]
    assert (len(right), len(exported), image.warnings) == (with_rtti_count, exported_count, [])


def test_numbers_that_read_as_a_pointer_to_a_locator_make_no_vftable() -> None:
    image, classes = analysed("wx32")
    addresses = [vtable.address for each in classes for vtable in each.vtables]
    assert len(addresses) == 1421
    assert image.base + 0x646BDC not in addresses


@pytest.mark.parametrize("name", ["wx32", "wx64"])
def test_a_slot_is_inherited_when_its_exported_method_belongs_to_another_class(name: str) -> None:
    image, classes = analysed(name)
    owners = {
        address: match[1]
        for address, symbols in image.exports.items()
        if len(symbols) == 1 and (match := re.match(r"\?\w+@(\w+)@@[EMU]", symbols[0]))
    }
    agrees = Counter(
        (slot.kind == "inherited") == (owners[slot.address] != each.name)
        for each in classes
        for vtable in each.vtables
        for slot in vtable.slots
        # A method that the linker folded into one of an unrelated class has that one's name.
        if owners.get(slot.address) in {each.name, *(base.name for base in each.bases)}
    )
    assert agrees[True] > 40_000
    # Two overrides only jump to their base's imported method, and one was folded into a method of its base.
    assert agrees[False] <= 3


@pytest.mark.parametrize("name", ["assimp32", "assimp64", "msvcp140"])
def test_virtual_bases_are_placed_at_their_vftables(name: str) -> None:
    placed = [
        base.offset in [vtable.offset for vtable in each.vtables]
        for each in analysed(name)[1]
        for base in each.bases
        if base.is_virtual and each.vtables
    ]
    assert placed
    assert all(placed)


def test_seven_kingdoms_has_its_54_type_records() -> None:
    _, classes = analysed("7kaa")
    assert Counter(sum(base.is_direct for base in each.bases) for each in classes) == {0: 13, 1: 41}
