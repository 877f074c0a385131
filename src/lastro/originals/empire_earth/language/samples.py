"""A synthetic `Language.dll`: a 32-bit DLL with one section, which contains only string tables."""

import struct
from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from lastro.originals.empire_earth.language.library import BLOCK_STRINGS, block_bytes
from lastro.originals.empire_earth.language.resources import RESOURCES_DIRECTORY, STRINGS_TYPE, TOP_BIT

ENGLISH = 1033
FIRST_NAME_ID = 1000
FILE_ALIGNMENT = 0x200
SECTION_ADDRESS = 0x1000
FIXED = {1: "Arial", 2: "Tahoma", 3: "Verdana", 4: "Georgia", 6: "English"}
ADJECTIVES = ("Bronze", "Swift", "Royal", "Élite", "Heavy", "Northern", "Ancient", "Veteran")
NOUNS = ("Spearman", "Galley", "Granary", "Archer", "Tower", "Scout", "Cannon", "Harbour")


def samples(generator: np.random.Generator, *, is_full: bool) -> dict[str, bytes]:
    picks = generator.integers(0, (len(ADJECTIVES), len(NOUNS)), ((3398 if is_full else 200) - len(FIXED), 2))
    names = {FIRST_NAME_ID + index: f"{ADJECTIVES[a]} {NOUNS[b]} {index}" for index, (a, b) in enumerate(picks)}
    return {"language.dll": library_bytes({ENGLISH: FIXED | names})}


def library_bytes(languages: Mapping[int, Mapping[int, str]]) -> bytes:
    """Build a DLL from strings given by language and id."""
    blocks: dict[int, dict[int, bytes]] = defaultdict(dict)
    for language, strings in sorted(languages.items()):
        for index in {string_id // BLOCK_STRINGS for string_id in strings}:
            texts = [strings.get(index * BLOCK_STRINGS + each, "") for each in range(BLOCK_STRINGS)]
            blocks[index + 1][language] = block_bytes(texts)
    section = bytearray()
    _add_directory(section, {STRINGS_TYPE: blocks})
    return _padded(_headers(len(section)), FILE_ALIGNMENT) + _padded(bytes(section), FILE_ALIGNMENT)


def _add_directory(section: bytearray, entries: Mapping[int, object]) -> None:
    first = len(section) + 16
    section += struct.pack("<14xH", len(entries)) + bytes(8 * len(entries))
    for index, number in enumerate(sorted(entries)):
        target, inner = len(section), entries[number]
        if isinstance(inner, bytes):
            section += struct.pack("<II8x", SECTION_ADDRESS + target + 16, len(inner)) + _padded(inner, 4)
        elif isinstance(inner, Mapping):
            _add_directory(section, inner)
            target += TOP_BIT
        struct.pack_into("<II", section, first + 8 * index, number, target)


def _headers(section_size: int) -> bytes:
    image_size = SECTION_ADDRESS + section_size + -section_size % SECTION_ADDRESS
    optional = struct.pack("<H26x3I", 0x10B, 0x10000000, SECTION_ADDRESS, FILE_ALIGNMENT)
    optional += struct.pack("<H6xH6x2I4xH22xI", 4, 4, image_size, FILE_ALIGNMENT, 2, 16)
    optional += (bytes(8 * RESOURCES_DIRECTORY) + struct.pack("<II", SECTION_ADDRESS, section_size)).ljust(128, b"\0")
    stored_size = section_size + -section_size % FILE_ALIGNMENT
    section = struct.pack("<8s4I12xI", b".rsrc", section_size, SECTION_ADDRESS, stored_size, FILE_ALIGNMENT, 0x40000040)
    start = struct.pack("<2s58xI4sHH12xHH", b"MZ", 64, b"PE", 0x14C, 1, len(optional), 0x2102)
    return start + optional + section


def _padded(data: bytes, alignment: int) -> bytes:
    return data + bytes(-len(data) % alignment)
