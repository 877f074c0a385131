"""Strings, and the sizes of records."""

import random
import struct

import pytest

from lastro.binary.code.record_sizes import suggest_record
from lastro.binary.code.references import CrossReference
from lastro.binary.code.strings import find_strings
from lastro.binary.image import Image, Section

START = 0x636000


def strings_in(data: bytes, *referenced: int) -> list[tuple[int, str, str]]:
    image = Image("pe", 4, 0x400000, 0, [Section(".data", START, len(data), data, False)], True)
    found = find_strings(image, {START + offset for offset in referenced})
    return [(each.address - START, each.encoding, each.text) for each in found]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("ascii", "Plain words\n"),
        ("utf-8", "Größe → 大"),
        ("windows-1252", "Größe ändern"),
        ("utf-16", "Привет, world"),
    ],
)
def test_each_encoding_is_read(encoding, text):
    data = bytes(4) + text.encode(encoding.replace("16", "16-le")) + bytes(4)
    assert strings_in(data, 4) == [(4, encoding, text)]


def test_short_text_counts_only_when_referenced():
    assert strings_in(b"rb\0\0wb\0\0unreferenced\0", 4) == [(4, "ascii", "wb"), (8, "ascii", "unreferenced")]


def test_a_shared_end_is_a_string_of_its_own():
    assert strings_in(b"Cannot open\0", 0, 7) == [(0, "ascii", "Cannot open"), (7, "ascii", "open")]


def test_a_number_before_text_is_not_part_of_it():
    assert strings_in(struct.pack("<d", 0.8) + b"No resource\0", 0, 8) == [(8, "ascii", "No resource")]


def test_a_pointer_is_not_text():
    assert strings_in(struct.pack("<I", START + 0x41), 0, 0x41) == []


def test_random_bytes_hold_almost_no_text():
    assert len(strings_in(random.Random(1).randbytes(100_000))) <= 5


def folded(offsets: list[int]) -> list[CrossReference]:
    return [CrossReference(START + offset, 0, "read", "absolute", 4) for offset in offsets]


@pytest.mark.parametrize("size", [12, 24, 40, 0x348])
def test_folded_addresses_give_the_size_even_with_gaps(size):
    rng = random.Random(size)
    offsets = [record * size + field for record in range(24) for field in (0, 8) if rng.random() < 0.8]
    assert suggest_record(folded(offsets), START, START + 24 * size).size_bytes == size


def test_scattered_variables_suggest_nothing():
    samples = [random.Random(seed).sample(range(0, 800, 4), 5 + seed) for seed in range(100)]
    guesses = [suggest_record(folded(offsets), START, START + 800) for offsets in [*samples, range(0, 800, 4), []]]
    assert guesses == [None] * 102


def test_a_record_outranks_an_array_within_it():
    strides = [4, 4, 4, 40]
    references = [CrossReference(START, 0, "read", "indexed", 4, stride) for stride in strides]
    assert suggest_record(references, START, START + 1).size_bytes == 40
    assert suggest_record(references, START + 1, START + 2) is None
