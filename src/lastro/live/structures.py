"""A structure at an address, and how readings are written down."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

from lastro.core.errors import BadInputError
from lastro.core.names import unknown
from lastro.live.errors import GapError, UnreadableError

ADDRESS = "this"


class Record:
    """Its fields are read when they are asked for, so they are always the present ones."""

    def __init__(self, address: int, fields: Collection[str], read: Callable[["Record", str], Any]) -> None:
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
        return isinstance(other, Record) and other.address == self.address

    def __hash__(self) -> int:
        return self.address

    def __repr__(self) -> str:
        return f"the record at {self.address:#x}"

    def snapshot(self, names: Iterable[str]) -> dict[str, Any]:
        """Those of these names that are its fields, as they are now."""
        return {ADDRESS: self.address, **{name: self[name] for name in names if name in self.fields}}


def plain(value: Any, *, is_inner: bool = False) -> Any:
    """As JSON. A record inside another is given by its address, since records point at each other in circles."""
    if isinstance(value, Record):
        if is_inner:
            return value.address
        return {ADDRESS: value.address, **{name: _shown(value, name) for name in value.fields if name[0] != "_"}}
    if isinstance(value, Mapping):
        return {str(key): plain(inner, is_inner=is_inner) for key, inner in value.items()}
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Iterable):
        return [plain(inner, is_inner=is_inner) for inner in value]
    if callable(value):
        raise BadInputError("that is a function; give it its arguments in brackets")
    raise BadInputError(f"{value!r} cannot be written down; give numbers, text, lists or records")


def _shown(record: Record, name: str) -> Any:
    """One field that cannot be read must not hide the others."""
    try:
        return plain(record[name], is_inner=True)
    except (GapError, UnreadableError):
        return None
