"""Fixed memory layouts, declared as annotated classes.

A record is a ctypes structure, so `world.entities[slot].hp` means the same to plain Python, to Numba and to mypy, and
NumPy can view a table as columns. All integers are signed: Numba turns a mix of signed and unsigned into a float.
"""

import ctypes
from collections.abc import Iterator
from functools import cache
from typing import Annotated, Any, Protocol, TypeVar, get_args, get_origin

import numpy as np
from numpy.typing import NDArray

Item = TypeVar("Item")
Record = ctypes.Structure
RecordClass = TypeVar("RecordClass", bound=type[Record])

Flag = Annotated[bool, ctypes.c_bool]
Int8 = Annotated[int, ctypes.c_int8]
Int16 = Annotated[int, ctypes.c_int16]
Int32 = Annotated[int, ctypes.c_int32]
Int64 = Annotated[int, ctypes.c_int64]
Integers = NDArray[np.int64]


class FixedArray(Protocol[Item]):
    """A fixed-length array inside a record, declared as `Annotated[FixedArray[Item], length]`."""

    def __getitem__(self, index: int) -> Item: ...

    def __setitem__(self, index: int, item: Item) -> None: ...

    def __iter__(self) -> Iterator[Item]: ...


class ArgumentRecord(Record):
    """A record that Python passes to a system."""

    @property
    def data(self) -> "ArgumentRecord":
        """The record itself. Numba reads `data` to find a record's memory."""
        return self


def record(cls: RecordClass) -> RecordClass:
    """Lay a class out in memory from its annotations."""
    cls._fields_ = [(name, _c_type(annotation)) for name, annotation in cls.__annotations__.items()]
    return cls


def as_array(table: FixedArray[Any]) -> NDArray[Any]:
    """A NumPy array that shares the table's memory. A table of records has a column for each field."""
    array: Any = table
    return np.frombuffer(array, _dtype(array._type_))


def _c_type(annotation: Any) -> Any:
    if get_origin(annotation) is not Annotated:
        return annotation
    declared, detail = get_args(annotation)
    return _c_type(get_args(declared)[0]) * detail if get_origin(declared) is FixedArray else detail


@cache
def _dtype(c_type: Any) -> np.dtype[Any]:
    dtype: np.dtype[Any] = np.dtype(c_type)
    return dtype
