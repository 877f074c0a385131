"""The emulator's values: a concrete sample number, and for each byte a taint tag that says where it came from.

    None            a constant of the code
    address         an exact copy of the byte at that address, in the message or in its environment
    ~address        that byte, reduced to 0 or 1
    set             computed from those addresses

The samples let loops and address arithmetic simply run. The tags say which results would hold for any sample.
"""

from typing import NamedTuple, Self

Sources = frozenset[int]
Tag = int | Sources | None
NO_SOURCES: Sources = frozenset()
UNDEFINED = 1
"""The source of an undefined value, such as a register that nothing has set."""
UNDEFINED_TAG: Sources = frozenset({UNDEFINED})


class SignOf(frozenset[int]):
    """The tag of a byte that sign-extends the byte at the one address in the set."""


class ImportedPart(NamedTuple):
    """A part of a message that an imported function writes."""

    function: str
    owner: int
    """The address of the member that the function is given."""
    is_of_message: bool
    """Whether it is given the message itself, as the writer of a header is."""
    returns_size: bool


class WrittenBy(frozenset[int]):
    """The tag of a byte that an import wrote. Anything that is computed from it is undefined."""

    part: ImportedPart

    def __new__(cls, part: ImportedPart) -> Self:
        tag = super().__new__(cls, UNDEFINED_TAG)
        tag.part = part
        return tag


class NotUnderstoodError(Exception):
    """The emulator cannot go on. The message completes the sentence "The code ..."."""


class ProgramAbortError(NotUnderstoodError):
    """The program itself aborts or throws here."""


class Value(NamedTuple):
    """A sample number, with a tag for each of its bytes."""

    number: int
    tags: tuple[Tag, ...] | None = None
    """None if every byte is a constant."""

    def byte_tags(self, size: int) -> tuple[Tag, ...]:
        """Exactly `size` tags."""
        tags = self.tags or ()
        return tags if len(tags) == size else (tags + (None,) * size)[:size]

    def part(self, start: int, size: int) -> "Value":
        number = self.number >> 8 * start & mask(size)
        return tagged(number, self.tags[start : start + size]) if self.tags else Value(number)

    def with_part(self, start: int, size: int, part: "Value", whole_size: int) -> "Value":
        number = self.number & ~(mask(size) << 8 * start) | (part.number & mask(size)) << 8 * start
        tags = self.byte_tags(whole_size)
        return tagged(number, tags[:start] + part.byte_tags(size) + tags[start + size :])

    @property
    def sources(self) -> Sources:
        return sources_of(self.tags) if self.tags else NO_SOURCES


def mask(size: int) -> int:
    return (1 << 8 * size) - 1


def signed(number: int, size: int) -> int:
    return number - (1 << 8 * size) if number >> 8 * size - 1 & 1 else number


def tagged(number: int, tags: tuple[Tag, ...]) -> Value:
    return Value(number, None if tags.count(None) == len(tags) else tags)


def computed(number: int, sources: Sources, size: int) -> Value:
    return Value(number & mask(size), (sources,) * size if sources else None)


def undefined(size: int, sources: Sources = NO_SOURCES) -> Value:
    return computed(0, UNDEFINED_TAG | sources, size)


def joined(parts: list[Value], part_size: int) -> Value:
    number = sum(part.number << 8 * part_size * index for index, part in enumerate(parts))
    return tagged(number, tuple(tag for part in parts for tag in part.byte_tags(part_size)))


def sources_of(tags: tuple[Tag, ...]) -> Sources:
    first = tags[0]
    if isinstance(first, frozenset) and tags.count(first) == len(tags):
        return frozenset(first)
    found: set[int] = set()
    for tag in tags:
        if isinstance(tag, int):
            found.add(tag if tag >= 0 else ~tag)
        elif tag:
            found |= tag
    return frozenset(found)
