"""Generates programs whose messages allocate their own buffer and have an engine's library write parts of it.

`ORDERS` has 104 classes, in the shapes and proportions that were read in Empire Earth's executable. They become C++
here, and assembly in the manner of Visual C++ 6 in order_assembly.py.
"""

import random
from dataclasses import dataclass, replace
from functools import cache

from executable_builder import FIXTURES, build_elf, build_pe, new_folder

HEAD = "?StoreHead@Envelope@@QAEIPAE@Z"
STORE = "?Store@Caption@@QBEXPAE@Z"
IMPORTS = (
    f"orders.dll {HEAD} {STORE} ?FetchHead@Envelope@@QAEIPAE@Z ?StoredSize@Caption@@QBEIXZ ?Fetch@Caption@@QAEXPAE@Z "
    "??0Caption@@QAE@XZ ??0Envelope@@QAE@E@Z ?Hold@Envelope@@UAEIXZ ?Drop@Envelope@@UAEIXZ ?Insist@@YAXPBDI0@Z "
    "?Store@Stamp@@QBEXPAE@Z ?Count@Stamp@@QBEIXZ ?Shuffle@Stamp@@QAEXH@Z",
    "msvcrt.dll _EH_prolog malloc calloc",
)
FIRST_ID, LAST_ID, UNMADE_ID = 0x41, 0xAA, 0x9D
# The size and alignment of each type of member. An array's length is the member before it on the wire.
MEMBERS = {"u8": (1, 1), "u16": (2, 2), "u32": (4, 4), "Point2": (8, 4), "Point3": (12, 4), "Caption": (20, 4)}
MEMBERS |= {"array": (200, 1), "Vector<u16>": (16, 4), "Vector<u32>": (16, 4)}
FIXED = "u8", "u16", "u32", "Point2", "Point3"


@dataclass(frozen=True)
class Order:
    name: str
    type_id: int
    sent: tuple[tuple[str, int], ...]
    """The type and the offset of each member, in their order on the wire."""
    parent: str = "Order"
    """Any other is a concrete class, whose serialiser is inherited."""
    has_constructor: bool = False
    numbering: str = "stored"
    """Whether its sender has the number `stored`, `passed` to a base's constructor, or `both`, or there is `none`."""

    @property
    def size(self):
        return -(-max((offset + MEMBERS[kind][0] for kind, offset in self.sent), default=16) // 4) * 4

    @property
    def fixed_bytes(self):
        counts = {"Vector<u16>": 1, "Vector<u32>": 4}
        return 5 + sum(MEMBERS[kind][0] if kind in FIXED else counts.get(kind, 0) for kind, _ in self.sent)

    @property
    def layout(self):
        """As `str` gives a recovered message."""
        words = [f"header:imported[4]({HEAD})", "field_c:u8@0xc"]
        for index, (kind, offset) in enumerate(self.sent):
            if kind.startswith("Vector"):
                element = kind[7:-1]
                words.append(f"length:{'u8' if element == 'u16' else 'u32'}")
                words.append(f"field_{offset + 4:x}:list[length]{{field_0:{element}@0x0}}@{offset + 4:#x}>0x0")
                continue
            array = f"list[field_{self.sent[index - 1][1]:x}]{{field_0:u8@0x0}}"
            forms = {"Point2": "u64", "Point3": "bytes[12]", "Caption": f"imported({STORE})", "array": array}
            words.append(f"field_{offset:x}:{forms.get(kind, kind)}@{offset:#x}")
        return " ".join(words)

    def matches(self, message):
        """Where a count of one byte decides whether the loop runs, that is also the list's limit."""
        found = message.type_id, str(message).replace("<=255", ""), message.object_size, message.confidence
        return found == (self.type_id, self.layout, self.size, "medium")


def place(kinds, memory_order=None):
    """Lays the members out from 0x10, and gives them in their order on the wire."""
    offsets, end = {}, 0x10
    for index in memory_order or range(len(kinds)):
        size, alignment = MEMBERS[kinds[index]]
        offsets[index] = -(-end // alignment) * alignment
        end = offsets[index] + size
    return tuple((kind, offsets[index]) for index, kind in enumerate(kinds))


def _make_orders():
    rng = random.Random(23)

    def fixed(low, high):
        return rng.choices(FIXED, (5, 1, 8, 1, 1), k=rng.randint(low, high))

    shuffled = [fixed(2, 14) for _ in range(13)]
    shapes = [
        *(place([*fixed(0, 3), "Caption"]) for _ in range(6)),
        place(["u32", "Caption", "u8", "u32"]),
        *[place(["u8", "array"])] * 2,
        place(["u8", "array"], [1, 0]),
        *(place([*fixed(1, 3), "Vector<u16>", "Caption"]) for _ in range(2)),
        place(["Vector<u32>"]),
        *[()] * 13,
        *(place(kinds, range(len(kinds))[::-1]) for kinds in shuffled),
        *(place(fixed(1, 6)) for _ in range(60)),
    ]
    ids = [each for each in range(FIRST_ID, LAST_ID + 1) if each not in (0x45, 0x69)]
    rng.shuffle(ids)
    numberings = ["stored"] * 55 + ["passed"] * 22 + ["both"] * 11 + ["none"] * 16
    rng.shuffle(numberings)
    orders = [Order(f"Order{number:X}", number, sent) for number, sent in zip(ids, shapes, strict=False)]
    for number, parent in zip(ids[len(shapes) :], [orders[at] for at in (0, 10, 30, 30, 60)], strict=True):
        orders.append(Order(f"Order{number:X}", number, parent.sent, parent.name))
    return [
        replace(each, has_constructor=at % 4 == 0, numbering="stored" if each.type_id == UNMADE_ID else numberings[at])
        for at, each in enumerate(orders)
    ]


ORDERS = tuple(_make_orders())
_FEW_NAMES = {ORDERS[at].name for at in (0, 6, 7, 9, 10, 12, 13, 26, 30, 60, 99, 101)} | {f"Order{UNMADE_ID:X}"}
FEW_ORDERS = tuple(each for each in ORDERS if each.name in _FEW_NAMES)
"""One of each shape."""


def _methods(order):
    sizes, before, packs = [str(order.fixed_bytes)], "", []
    for index, (kind, offset) in enumerate(order.sent):
        member = f"m{offset}"
        if kind == "Caption":
            sizes.append(f"{member}.StoredSize()")
            packs.append(f"PUT_CAPTION({member})")
        elif kind == "array":
            sizes.append(f"m{order.sent[index - 1][1]}")
            packs.append(f"PUT_BYTES({member}, {sizes[-1]})")
        elif kind == "Vector<u16>":
            sizes.append(f"2 * {member}.count()")
            before = f"u8 count = {member}.count()"
            packs.append(f"PUT(count) for (u16 *p = {member}.first; p != {member}.last; p++) {{ u16 n = *p; PUT(n) }}")
        elif kind == "Vector<u32>":
            sizes.append(f"4 * {member}.count()")
            before = f"u32 count = {member}.count()"
            packs.append(f"PUT(count) for (u32 i = 0; i < count; i++) PUT({member}.first[i])")
        else:
            packs.append(f"PUT({member})")
    members = (
        f"u8 m{offset}[200];" if kind == "array" else f"{kind} m{offset};"
        for kind, offset in sorted(order.sent, key=lambda member: member[1])
    )
    unpacks = (f"GET(m{offset})" for kind, offset in order.sent if kind in FIXED)
    return f"""{" ".join(members)}
    u32 measure() override {{ return {" + ".join(sizes)}; }}
    PACK({before}, {" ".join(packs)})
    UNPACK({" ".join(unpacks)})"""


def cpp_source(orders, *, has_factory=True):
    lines = [f'#include "{FIXTURES / "engine.h"}"', "u32 world[8];", "Order *volatile posted;"]
    for each in orders:
        name, parent = each.name, each.parent
        lines.append(f"""struct {name} : {parent} {{
    {"OPAQUE" if each.has_constructor else "INLINE"} {name}(u8 kind = 0) : {parent}(kind) {{}}
    INLINE {name}(u8 kind, u8 seat) : {parent}(kind, seat) {{}}
    {_methods(each) if parent == "Order" else ""}
    OTHER_METHODS({name})
}};""")
        for numbering, more in ("stored", ""), ("passed", ", seat"):
            if each.numbering in (numbering, "both") or (not has_factory and each.numbering == "none"):
                lines.append(f"void {numbering}_{name}(u8 seat) {{ posted = new {name}({each.type_id}{more}); }}")
    cases = [f"case {each.type_id}: made = new {each.name}; break;" for each in orders if each.type_id != UNMADE_ID]
    factory = f"""static Order *make_order(u8 *in) {{
    Order *made = 0;
    switch (in[1]) {{ {" ".join(cases)} default: Insist("orders.cpp", 2, "no such order"); }}
    if (made) made->unpack(in);
    return made;
}}
Order *(*volatile factory)(u8 *);"""
    start = f'extern "C" void start() {{ {"factory = make_order;" * has_factory} }}'
    return "\n".join([*lines, factory * has_factory, start])


@cache
def source_file(text, suffix):
    path = new_folder() / f"orders{suffix}"
    path.write_text(text + "\n")
    return path


def build_orders(orders, optimisation, *flags, has_factory=True):
    source = source_file(cpp_source(orders, has_factory=has_factory), ".cpp")
    return build_pe((source,), 32, optimisation, ("-fno-builtin", "-fcheck-new", *flags), imports=IMPORTS)


def build_orders_library(orders):
    """An ELF library, and the engine that it imports from."""
    source = source_file(cpp_source(orders), ".cpp")
    return build_elf((source,), "-O1", ("-fno-builtin", "-fno-exceptions")), build_elf((FIXTURES / "engine.cpp",))
