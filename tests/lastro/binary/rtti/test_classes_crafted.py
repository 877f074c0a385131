"""Images laid out by hand: what Visual C++ 6 and its linker write, and what only a damaged or hostile file holds."""

import struct
from collections.abc import Sequence

import pytest

from lastro.binary.demangling import class_name, demangled
from lastro.binary.image import Image, Section
from lastro.binary.rtti import find_classes, image_search
from lastro.binary.rtti.hierarchy import BASES_MAX, COUNT_WARNING, LOOP_WARNING
from lastro.binary.structure import Class
from lastro.core.errors import BadInputError

CODE, DATA = 0x401000, 0x500000
Listed = tuple[str, int, int]
"""A base, how many it contains, and its offset."""


class CraftedImage:
    """A 32-bit image whose base descriptors have 24 bytes and follow one another."""

    def __init__(self) -> None:
        self.code = bytearray(b"\xcc" * 64)
        self.data = bytearray(16)
        self.types: dict[str, int] = {}
        self.imports: dict[int, str] = {}

    def function(self, code: bytes = b"\xc3") -> int:
        self.code += code
        return CODE + len(self.code) - len(code)

    def jump(self, target: int, before: bytes = b"") -> int:
        return self.function(before + b"\xe9" + struct.pack("<i", target - (CODE + len(self.code) + len(before) + 5)))

    def words(self, *words: int) -> int:
        self.data += b"".join(struct.pack("<I", word % 2**32) for word in words)
        return DATA + len(self.data) - 4 * len(words)

    def text(self, text: str) -> int:
        address = DATA + len(self.data)
        self.data += text.encode().ljust(len(text) // 4 * 4 + 4, b"\0")
        return address

    def type(self, name: str) -> int:
        if name not in self.types:
            self.types[name] = self.words(DATA, 0)
            self.text(f".?AV{name}@@")
        return self.types[name]

    def vftable(
        self, name: str, slots: Sequence[int], bases: Sequence[Listed] = (), offset: int = 0, count: int = 0
    ) -> int:
        listed = [(self.type(each), *rest) for each, *rest in [(name, len(bases), 0), *bases]]
        array = self.words(*[self.words(*each, -1, 0, 0) for each in listed])
        locator = self.words(0, offset, 0, self.type(name), self.words(0, 0, count or len(listed), array))
        return self.words(locator, *slots) + 4

    def itanium_type(self, name: str, bases: Sequence[int] = (), count: int = 0) -> int:
        address = self.words(0, self.text(f"{len(name)}{name}"), 0, count or len(bases))
        for index, base in enumerate(bases):
            self.words(base, index * (address - DATA) << 8 | 2)
        self.imports[address] = "_ZTVN10__cxxabiv121__vmi_class_type_infoE"
        return address

    def analyse(self) -> tuple[dict[str, Class], list[str]]:
        sections = [
            Section(".text", CODE, len(self.code), bytes(self.code), is_code=True),
            Section(".rdata", DATA, len(self.data), bytes(self.data), is_code=False),
        ]
        image = Image("pe", 4, 0x400000, CODE, sections, True, self.imports)
        return {each.name: each for each in find_classes(image)}, image.warnings


def kinds(found: Class) -> list[list[str]]:
    return [[slot.kind for slot in vtable.slots] for vtable in found.vtables]


def test_multiple_inheritance_with_a_parentless_base() -> None:
    image = CraftedImage()
    first, second, third, fourth = (image.function() for _ in range(4))
    bases = [("Loner", 0, 0), ("Child", 1, 8), ("Parent", 0, 8)]
    image.vftable("Both", [first, fourth], bases)
    image.vftable("Both", [second, image.jump(fourth, b"\x83\xe9\x08")], bases, offset=8)
    image.vftable("Loner", [first])
    image.vftable("Parent", [second, third])
    classes, warnings = image.analyse()
    listed = [(base.name, base.offset, base.is_direct) for base in classes["Both"].bases]
    assert listed == [("Loner", 0, True), ("Child", 8, True), ("Parent", 8, False)]
    assert [base.name for base in classes["Child"].bases] == ["Parent"]
    assert (classes["Loner"].bases, warnings) == ([], [])
    assert kinds(classes["Both"]) == [["inherited", "new"], ["inherited", "overridden"]]
    assert (classes["Both"].vtables[1].base, classes["Both"].vtables[1].slots[1].adjusts_to) == ("Child", fourth)


@pytest.mark.parametrize(
    ("before", "after", "slot_count"),
    [
        pytest.param("c706", "", 2, id="mov [esi], table"),
        pytest.param("b8", "8906", 2, id="mov eax, table; mov [esi], eax"),
        pytest.param("b8", "ff1488", 2, id="mov eax, table; call [eax + ecx*4]"),
        pytest.param("68", "", 4, id="push slot"),
        pytest.param("c74604", "", 4, id="mov [esi + 4], slot"),
        pytest.param("b8", "8b00 8906", 4, id="mov eax, slot; mov eax, [eax]; mov [esi], eax"),
        pytest.param("89e0 c700", "", 4, id="mov eax, esp; mov [eax], slot"),
        pytest.param("ff1485", "", 2, id="call [eax*4 + table]"),
        pytest.param("ff15", "", 4, id="a devirtualised call"),
        pytest.param("c7053412", "0000", 4, id="chance bytes across two operands"),
    ],
)
def test_a_vftable_ends_where_code_uses_a_neighbour(before: str, after: str, slot_count: int) -> None:
    image = CraftedImage()
    table = image.vftable("Lone", [image.function() for _ in range(4)])
    image.function(bytes.fromhex(before) + struct.pack("<I", table + 8) + bytes.fromhex(after + "c3"))
    assert len(image.analyse()[0]["Lone"].vtables[0].slots) == slot_count


def test_a_vftable_is_no_longer_than_one_that_extends_it() -> None:
    image = CraftedImage()
    method, neighbour = image.function(), image.function()
    image.vftable("Parent", [method, neighbour])
    image.vftable("Child", [method], [("Parent", 0, 0)])
    assert kinds(image.analyse()[0]["Parent"]) == [["new"]]


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        pytest.param("6a19 e800000000 59 c3", "pure", id="Visual C++ 6"),
        pytest.param("558bec 6a19 e800000000 83c404 5d c3", "pure", id="Visual C++ 6, debug"),
        pytest.param("a100005000 85c0 7402 ffd0 6a19 e800000000 6a01 6a00 e800000000 83c40c c3", "pure", id="2005"),
        pytest.param("56 e800000000 8bf0 85f6 740a 8bce ff1500005000 ffd6 e800000000 cc", "pure", id="2015"),
        pytest.param("6800005000 e800000000 cc", "new", id="a method that throws"),
        pytest.param("33c0 c3", "new", id="a default method"),
    ],
)
def test_a_linked_in_purecall_is_told_by_its_code(code: str, kind: str) -> None:
    image = CraftedImage()
    image.vftable("Parent", [image.function(bytes.fromhex(code))])
    image.vftable("Child", [image.function()], [("Parent", 0, 0)])
    assert kinds(image.analyse()[0]["Parent"]) == [[kind]]


def test_the_jumps_of_an_incremental_link_are_followed() -> None:
    image = CraftedImage()
    methods = [image.function() for _ in range(7)]
    image.imports[slot := image.words(0)] = "_purecall"
    stub = image.function(b"\xff\x25" + struct.pack("<I", slot))
    lone_jump = image.jump(methods[0])
    image.function(b"\xcc" * 11)
    jumps = [image.jump(target) for target in (stub, *methods)]
    image.vftable("Linked", [jumps[0], jumps[3], lone_jump])
    slots = image.analyse()[0]["Linked"].vtables[0].slots
    assert [(slot.address, slot.kind) for slot in slots] == [(stub, "pure"), (methods[2], "new"), (lone_jump, "new")]


def test_loops_in_a_hierarchy_are_cut() -> None:
    image = CraftedImage()
    image.vftable("Egg", [image.function()], [("Hen", 2**31, 0)])
    image.vftable("Hen", [image.function()], [("Egg", 0, 0)])
    image.vftable("Itself", [image.function()], [("Itself", 1, 0), ("Itself", 0, 0)])
    snake = image.itanium_type("Snake", [DATA + len(image.data) + 8])
    classes, warnings = image.analyse()
    assert (classes["Snake"].address, classes["Snake"].bases, classes["Itself"].bases) == (snake, [], [])
    assert len(classes["Egg"].bases + classes["Hen"].bases) == 1
    assert warnings == [LOOP_WARNING]


def test_absurd_counts_spoil_only_their_own_class() -> None:
    image = CraftedImage()
    image.vftable("Absurd", [image.function()], count=2**32 - 1)
    image.itanium_type("Greedy", count=2**32 - 1)
    image.vftable("Sound", [image.function()], [("Parent", 0, 0)])
    classes, warnings = image.analyse()
    assert [len(classes[name].bases) for name in ("Absurd", "Greedy", "Sound")] == [0, 0, 1]
    assert warnings == [COUNT_WARNING]


def test_a_hierarchy_that_doubles_at_each_level_is_bounded(monkeypatch: pytest.MonkeyPatch) -> None:
    image = CraftedImage()
    last = image.itanium_type("Level")
    for level in range(60):
        last = image.itanium_type(f"Level{level}", [last, last])
    classes, warnings = image.analyse()
    assert BASES_MAX // 2 < max(len(each.bases) for each in classes.values()) <= BASES_MAX
    assert warnings == [COUNT_WARNING]
    monkeypatch.setattr(image_search, "STEPS_MAX", 5000)
    with pytest.raises(BadInputError, match="more than 5,000 classes, bases and slots"):
        image.analyse()


def test_names_are_demangled_in_both_abis() -> None:
    assert demangled("?draw@Shape@@UAEXH@Z") == "public: virtual void __thiscall Shape::draw(int)"
    assert demangled("_ZN5Shape4drawEi") == "Shape::draw(int)"
    assert class_name(".?AV?$Box@URing@@@tools@@") == class_name("*N5tools3BoxI4RingEE") == "tools::Box<Ring>"


@pytest.mark.parametrize(
    "name", ["", "main", "?", "_Z", "_RNvC3foo3bar", "_Z1f" + "P" * 4000 + "i", "?" * 99_999], ids=len
)
def test_other_names_are_left_alone(name: str) -> None:
    assert demangled(name) == name
