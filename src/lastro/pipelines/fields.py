"""A parsed file as a tree of fields with offsets. It shows what each byte belongs to, and whether it is understood."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

from lastro.core.errors import BadInputError


class FormatError(BadInputError):
    """A file does not match its format. The message gives the offset, what was expected and what was found."""

    def __init__(self, offset: int, expected: str, found: str, field: str = "") -> None:
        super().__init__(f"at offset {offset}{f' ({field})' if field else ''}: expected {expected}, but found {found}")
        self.args = offset, expected, found, field
        self.offset, self.expected, self.found, self.field = offset, expected, found, field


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

    def parts(self) -> Iterator["Field"]:
        """The child fields. Those of an array of records are made on demand, as a table has hundreds of thousands."""
        if self.children or not _is_record_array(self.value):
            yield from self.children
        elif self.value.ndim:
            size = self.size // max(len(self.value), 1)
            for index in range(len(self.value)):
                yield Field(f"[{index}]", self.offset + index * size, size, self.value[index, ...])
        else:
            for name in self.value.dtype.names:
                kind, offset, *title = self.value.dtype.fields[name]
                yield Field(name, self.offset + offset, kind.itemsize, self.value[name], is_opaque=bool(title))

    def opaque_bytes(self) -> int:
        if self.is_opaque:
            return self.size
        if self.children:
            return sum(child.opaque_bytes() for child in self.children)
        if not _is_record_array(self.value):
            return 0
        fixed, texts = _opaque_columns(self.value.dtype)
        junk = (len(text.partition(b"\0")[2]) for name in texts for text in self.value[name].ravel().tolist())
        return int(fixed * self.value.size + sum(junk))

    def name_at(self, offset: int) -> str:
        """The path of the innermost field that contains this byte, such as `rows[3].cost`."""
        inner = next((part for part in self.parts() if part.offset <= offset < part.offset + part.size), None)
        if inner:
            return join_names([self.name, inner.name_at(offset)])
        if isinstance(self.value, np.ndarray) and self.value.ndim and 0 <= offset - self.offset < self.value.nbytes:
            indices = np.unravel_index((offset - self.offset) // self.value.itemsize, self.value.shape)
            return self.name + "".join(f"[{index}]" for index in indices)
        return self.name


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
