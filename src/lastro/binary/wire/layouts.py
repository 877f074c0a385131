"""The schema of a layout file: what each message sends, and where in its object each field is stored.

docs/lastro/how-to/binary-messages.md describes it.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal, Self

import pydantic

from lastro.core.atomic import atomic_write
from lastro.core.documents import Document, StrictModel
from lastro.core.names import match_name, unknown

Type = Literal[
    "u8", "u16", "u32", "u64", "i8", "i16", "i32", "i64", "f32", "f64", "bool",
    "bytes", "text", "list", "imported", "unknown",
]  # fmt: skip
Confidence = Literal["high", "medium", "low", "unknown"]
SIZES = {"bool": 1, "f32": 4, "f64": 8} | {f"{sign}{8 * size}": size for sign in "ui" for size in (1, 2, 4, 8)}
EXTENT_BYTES_MAX = 2**24
Extent = Annotated[int, pydantic.Field(ge=0, le=EXTENT_BYTES_MAX)]
Offset = Annotated[int, pydantic.Field(ge=-EXTENT_BYTES_MAX, le=EXTENT_BYTES_MAX)]
Address = Annotated[int, pydantic.Field(ge=0)]


class Condition(StrictModel):
    """When an optional field is sent: if an earlier field equals `equals`, or has any bit of `mask`, or is not 0.

    The first of those that is given applies. `negated` inverts the result.
    """

    field: str
    mask: int | None = None
    equals: int | None = None
    negated: bool = False

    def holds(self, value: int) -> bool:
        return self.negated != (value == self.equals if self.equals is not None else bool(value & (self.mask or -1)))

    def __str__(self) -> str:
        if self.equals is not None:
            return f"{self.field}{'!=' if self.negated else '=='}{self.equals}"
        return "!" * self.negated + (f"{self.field}&{self.mask:#x}" if self.mask else self.field)


class Field(StrictModel):
    """One field of a message: its type on the wire, and its position in the object."""

    name: str
    type: Type
    size: Extent | None = None
    """The size on the wire. A number's size follows from its type."""
    offset: Extent | None = None
    """The offset on the wire, if it is fixed. It is only informative: the order of the fields decides."""
    order: Literal["little", "big"] = "little"
    member: Offset | None = None
    """The offset in the object, in the list's element, or in what `pointers` lead to."""
    member_size: Literal[1, 2, 4] | None = None
    """The size of an integer member that is sent as a wider number."""
    pointers: list[Offset] = []
    """The offsets of the pointers to follow from the object, one after another."""
    value: int | None = None
    """What is sent unless another value is given."""
    when: Condition | None = None

    count: str | None = None
    """The earlier field that gives this one's length, as `count_scale` * length + `count_extra`."""
    measures: str | None = None
    """The list or text whose length this integer gives in the same way, although that has another `count`."""
    count_scale: Annotated[int, pydantic.Field(ge=1)] = 1
    count_extra: int = 0
    count_max: Extent | None = None
    length: "Field | None" = None
    """The member that stores the length, if no field sends it unchanged."""
    end_member: Offset | None = None
    """The offset of the pointer to a list's end, which is beside the last of `pointers`."""
    stride: Extent | None = None
    """The size of an element or a character in memory. A part of an element in a parallel array has its own."""
    terminated: bool = False
    """Whether a zero follows the text on the wire."""
    element: list["Field"] = []
    function: str | None = None
    """The import that writes an `imported` field. Without a `member`, it is given the message itself."""

    address: Address | None = None
    """The address of the code that was not understood."""
    reason: str | None = None

    @pydantic.model_validator(mode="after")
    def _check(self) -> Self:
        if self.size is not None and self.size != SIZES.get(self.type, self.size):
            raise ValueError(
                f"{self.type} takes {SIZES[self.type]} bytes, not {self.size}; change the type or the size"
            )
        if self.type == "bytes" and (self.size is None) == (self.count is None):
            raise ValueError("bytes need a size or a count; give one of the two")
        if (self.type == "list") != bool(self.element):
            raise ValueError("a list, and only a list, has an element; give its fields or change the type")
        if (self.type == "imported") != bool(self.function):
            raise ValueError("an imported field, and no other, names a function; add or remove 'function'")
        if self.type == "text" and self.stride not in (None, 1, 2):
            raise ValueError(f"a character takes 1 or 2 bytes, not {self.stride}; change the stride")
        if self.value is not None and self.type not in SIZES and not 0 <= self.value < 256 ** min(self.size or 0, 8):
            raise ValueError(f"the value {self.value} does not fit this {self.type}; remove it")
        if self.value is not None and self.type in ("list", "text"):
            raise ValueError(f"a {self.type} takes no value; remove it")
        if self.member_size and not (self.is_integer and self.member_size < SIZES[self.type]):
            raise ValueError(f"a member of {self.member_size} bytes is not widened to {self.type}; remove member_size")
        _check_references(self.element)
        return self

    @property
    def width(self) -> int | None:
        """The number of bytes on the wire, if that is fixed."""
        return SIZES.get(self.type, self.size)

    @property
    def own_stride(self) -> int | None:
        return None if self.type in ("list", "text") else self.stride

    @property
    def is_integer(self) -> bool:
        return self.type in SIZES and not self.type.startswith("f")

    def __str__(self) -> str:
        text = f"{self.name}:{self._shape()}"
        if self.value is not None:
            text += f"={self.value:#x}"
        if self.measures:
            text += f"={self.count_scale}*len({self.measures}){self.count_extra:+}"
        if self.member is not None:
            text += "@" + ">".join(f"{offset:#x}" for offset in (*self.pointers, self.member))
        if self.own_stride:
            text += f"*{self.own_stride}"
        return f"{text}?{self.when}" if self.when else text

    def _shape(self) -> str:
        if self.type in SIZES:
            narrow = f"({self.type[0]}{8 * self.member_size})" if self.member_size else ""
            return self.type + ("be" if self.order == "big" else "") + narrow
        length = f"{self.count or self.size or ''}" + ("" if self.count_max is None else f"<={self.count_max}")
        if self.type == "list":
            return f"list[{length}]{{{' '.join(map(str, self.element))}}}"
        shape = self.type + (f"[{length}]" if length else "") + ("+0" if self.terminated else "")
        return f"{shape}({self.function})" if self.function else shape


def _check_references(fields: Sequence[Field]) -> None:
    names: set[str] = set()
    integers: list[str] = []
    sequences = {field.name for field in fields if field.type in ("list", "text")}
    for field in fields:
        for name in field.count, field.when.field if field.when else None:
            if name is not None and name not in integers:
                raise ValueError(f"{field.name!r} depends on an {unknown('earlier integer field', name, integers)}")
        if field.measures is not None and (field.measures not in sequences or not field.is_integer):
            raise ValueError(f"{field.name!r} must be an integer that measures a list or a text; fix its 'measures'")
        if field.name in names:
            raise ValueError(f"two fields are named {field.name!r}; rename one")
        names.add(field.name)
        if field.is_integer:
            integers.append(field.name)


class VtablePointer(StrictModel):
    """A pointer to a vtable or a vbtable, at `offset` in the object."""

    offset: Extent
    address: Address


class Message(StrictModel):
    """The layout of one message class."""

    type_id: int | None = None
    type_id_from: str | None = None
    confidence: Confidence = "unknown"
    notes: list[str] = []
    """Why the confidence is not higher, and anything else worth knowing."""
    serialiser: Address | None = None
    vtables: list[VtablePointer] = []
    vbtables: list[VtablePointer] = []
    """The pointers through which Visual C++ code finds virtual bases."""
    base_offset: Extent = 0
    """Where the base class lies in the object. A pointer to the base points there."""
    object_size: Extent | None = None
    fields: list[Field]
    initial: list[Field] = []
    """Members that an imported header may send, each with the value that it has in a new message."""

    @pydantic.model_validator(mode="after")
    def _check(self) -> Self:
        _check_references(self.fields)
        for field in self.initial:
            if field.type != "unknown" and (not field.is_integer or None in (field.member, field.value)):
                raise ValueError(f"the initial {field.name!r} must be an integer with a 'member' and a 'value'")
        return self

    @property
    def unknowns(self) -> list[Field]:
        return [part for field in self.fields for part in (field, *field.element) if part.type == "unknown"]

    def __str__(self) -> str:
        """The layout on one line."""
        return " ".join(map(str, self.fields)) or "(nothing)"


class Layouts(Document):
    """A layout file: the layouts of all the messages of one program."""

    sha256: Annotated[str, pydantic.Field(pattern="^[0-9a-f]{64}$")] | None = None
    """The hash of the executable. The addresses are valid for that file only."""
    origin: Literal["recovered", "published", "written"] = "written"
    checked: bool = False
    """Whether the running program has been seen to accept these layouts."""
    credit: str | None = None
    notes: list[str] = []
    base: str | None = None
    slot: int | None = None
    id_slot: int | None = None
    pointer_bytes: Literal[4, 8] = 4
    image_base: Address | None = None
    messages: dict[str, Message]
    """The layouts, by class name."""

    def message(self, name: str) -> Message:
        return self.messages[match_name("message", name, self.messages)]

    def to_json(self) -> dict[str, object]:
        """The document without default values, except for a few that a reader should not have to infer."""
        marks = self.model_dump(include={"format", "sha256", "origin", "checked", "pointer_bytes"})
        content = marks | self.model_dump(exclude_defaults=True)
        for name, message in self.messages.items():
            always = {"type_id": message.type_id, "confidence": message.confidence}
            content["messages"][name] = always | content["messages"][name]
        return content

    def write(self, path: Path) -> None:
        with atomic_write(path) as file:
            file.write(pydantic.TypeAdapter(dict[str, object]).dump_json(self.to_json(), indent=2) + b"\n")
