"""A parsed file as a tree of fields with offsets. It shows what each byte belongs to, and whether it is understood."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

from lastro.core.errors import BadInputError


class FormatError(BadInputError):
    """A file does not match its format. The message gives the offset, what was expected and what was found."""

    def __init__(self, offset: int, expected: str, found: str, field: str = "", fields: "Field | None" = None) -> None:
        super().__init__(f"at offset {offset}{f' ({field})' if field else ''}: expected {expected}, but found {found}")
        self.args = offset, expected, found, field
        self.offset, self.expected, self.found, self.field = offset, expected, found, field
        self.fields = fields
        """What was parsed before the error, if the parser kept it."""


@dataclass(slots=True)
class Field:
    """A named range of a file's bytes, with either a value or child fields."""

    name: str
    offset: int
    size: int = 0
    value: Any = None
    """Only if it has no children. An array of records implies a child for each record, and one for each column."""
    children: list["Field"] = field(default_factory=list)
    is_opaque: bool = False
    """Whether its meaning is unknown. In an array of records, `opaque_column` marks such a column."""
    gaps: tuple["Field", ...] = ()
    """The ranges inside it that the layout passed over, such as padding. They are opaque."""
    is_decoded: bool = False
    """Whether its offset counts in decoded data, such as that of a compressed field, and not in the file."""
    decoded_size: int | None = None
    """The size of the decoded data that its children are in."""
    is_scattered: bool = False
    """Whether it has descendants outside its own range, as it has a pointer."""
    is_partial: bool = False
    """Whether the parse stopped inside it."""

    def parts(self) -> Iterator["Field"]:
        """The child fields. Those of an array of records are made on demand, as a table has hundreds of thousands."""
        if self.children or not _is_record_array(self.value):
            yield from self.children
        elif self.value.ndim:
            size = self.size // max(len(self.value), 1)
            for index in range(len(self.value)):
                yield self._implied(f"[{index}]", index * size, size, self.value[index, ...])
        else:
            for name in self.value.dtype.names:
                kind, offset, *title = self.value.dtype.fields[name]
                yield self._implied(name, offset, kind.itemsize, self.value[name], is_opaque=bool(title))

    def _implied(self, name: str, start: int, size: int, value: Any, *, is_opaque: bool = False) -> "Field":
        return Field(name, self.offset + start, size, value, is_opaque=is_opaque, is_decoded=self.is_decoded)

    def descendants(self, path: str = "") -> Iterator[tuple[str, "Field"]]:
        """Itself and all the fields below it that are not implied, each with its path."""
        yield (path := join_names([path, self.name])), self
        for child in self.children:
            yield from child.descendants(path)

    def opaque_bytes(self) -> int:
        if self.is_opaque:
            return self.size
        if not self.children and not self.gaps:
            return self._opaque_in_columns()
        inside = sum(each.opaque_bytes() for each in (*self.children, *self.gaps))
        if self.decoded_size:
            # The same share of the stored bytes as of the decoded ones, rounded up.
            inside = -(-self.size * inside // self.decoded_size)
        return inside if self.is_scattered else min(inside, self.size)

    def _opaque_in_columns(self) -> int:
        if not _is_record_array(self.value):
            return 0
        fixed, texts = _opaque_columns(self.value.dtype)
        junk = (len(text.partition(b"\0")[2]) for name in texts for text in self.value[name].ravel().tolist())
        return int(fixed * self.value.size + sum(junk))

    def name_at(self, offset: int) -> str:
        """The path of the innermost field that contains this byte, such as `rows[3].cost`."""
        inner = next((part for part in self.parts() if part._contains(offset)), None)
        if inner:
            return join_names([self.name, inner.name_at(offset)])
        if isinstance(self.value, np.ndarray) and self.value.ndim and 0 <= offset - self.offset < self.value.nbytes:
            indices = np.unravel_index((offset - self.offset) // self.value.itemsize, self.value.shape)
            return self.name + "".join(f"[{index}]" for index in indices)
        return self.name

    def _contains(self, offset: int) -> bool:
        if not self.is_decoded and self.offset <= offset < self.offset + self.size:
            return True
        return self.is_scattered and any(each._contains(offset) for each in self.children)


def opaque_column(name: str) -> tuple[str, str]:
    """The name to give a column of unknown meaning in a NumPy record type."""
    return f"opaque {name}", name


def join_names(names: list[str]) -> str:
    return ".".join(filter(None, names)).replace(".[", "[")


def _is_record_array(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.names is not None


@cache
def _opaque_columns(kind: np.dtype[Any]) -> tuple[int, list[str]]:
    """The number of opaque bytes in a record, and its text columns, whose bytes after a NUL are opaque too."""
    known = [name for name in kind.names or () if kind.fields and len(kind.fields[name]) == 2]
    fixed = kind.itemsize - sum(kind[name].itemsize for name in known)
    return fixed, [name for name in known if kind[name].kind == "S"]
