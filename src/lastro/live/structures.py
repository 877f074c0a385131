"""Structures in a program's memory, and the conversion of what is read to JSON."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

from lastro.core.errors import BadInputError
from lastro.core.names import unknown
from lastro.live.errors import MemoryAccessError, UnknownValueError

ADDRESS = "this"


class MemoryRecord:
    """A structure at an address. Each field is read when it is used, so its value is always current."""

    def __init__(self, address: int, fields: Collection[str], read: Callable[["MemoryRecord", str], Any]) -> None:
        self.address = address
        self.fields = fields
        self._read = read

    def __getitem__(self, name: str) -> Any:
        if name == ADDRESS:
            return self.address
        if name not in self.fields:
            raise ValueError(unknown("field", name, self.fields))
        return self._read(self, name)

    def __index__(self) -> int:
        return self.address

    def __add__(self, offset: int) -> int:
        return self.address + offset

    def __eq__(self, other: object) -> bool:
        return isinstance(other, MemoryRecord) and other.address == self.address

    def __hash__(self) -> int:
        return self.address

    def __repr__(self) -> str:
        return f"the record at {self.address:#x}"

    def snapshot(self, names: Iterable[str]) -> dict[str, Any]:
        """The current values of those of these names that are its fields."""
        return {ADDRESS: self.address, **{name: self[name] for name in names if name in self.fields}}


def to_json_value(value: Any, *, is_inner: bool = False) -> Any:
    """A value as JSON. A record inside another becomes its address, since records can point at each other in cycles."""
    if isinstance(value, MemoryRecord):
        if is_inner:
            return value.address
        return {
            ADDRESS: value.address,
            **{name: _field_or_none(value, name) for name in value.fields if name[0] != "_"},
        }
    if isinstance(value, Mapping):
        return {str(key): to_json_value(inner, is_inner=is_inner) for key, inner in value.items()}
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Iterable):
        return [to_json_value(inner, is_inner=is_inner) for inner in value]
    if callable(value):
        raise BadInputError("that is a function; give it its arguments in brackets")
    raise BadInputError(f"{value!r} cannot be written as JSON; give numbers, text, lists or records")


def _field_or_none(record: MemoryRecord, name: str) -> Any:
    """One field that cannot be read must not hide the others."""
    try:
        return to_json_value(record[name], is_inner=True)
    except (UnknownValueError, MemoryAccessError):
        return None
