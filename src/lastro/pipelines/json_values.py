"""Converts parsed values to values that JSON can store."""

import enum
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np


def to_json_value(value: Any, decode: Callable[[bytes], str]) -> Any:
    """Bytes become text, and a number that is not finite becomes "nan", "inf" or "-inf"."""
    if isinstance(value, np.ndarray | np.generic):
        return _plain_array(np.asarray(value), decode)
    if isinstance(value, Mapping):
        return {str(key): to_json_value(each, decode) for key, each in value.items() if not str(key).startswith("_")}
    if isinstance(value, list | tuple):
        return [to_json_value(each, decode) for each in value]
    if isinstance(value, bytes | bytearray | memoryview):
        return decode(bytes(value))
    if isinstance(value, enum.Enum):
        return value.name
    if hasattr(value, "isoformat"):
        return value.isoformat()
    if callable(value):
        # The value of Construct's `Lazy`.
        return to_json_value(value(), decode)
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def shortest_floats(floats: np.ndarray) -> np.ndarray:
    """As doubles with the fewest digits that read back the same, so that a float32 0.1 is not 0.10000000149."""
    with np.errstate(invalid="ignore"):
        return floats.astype(str).astype(np.float64)


def _plain_array(array: np.ndarray, decode: Callable[[bytes], str]) -> Any:
    if array.dtype.names and array.ndim:
        return [_plain_array(array[index, ...], decode) for index in range(len(array))]
    if array.dtype.names:
        return {name: _plain_array(array[name], decode) for name in array.dtype.names}
    if array.dtype.kind == "V":
        return array.tobytes().hex()
    if array.dtype.kind == "S":
        return (
            [_plain_array(np.asarray(each), decode) for each in array] if array.ndim else decode(to_nul(array.item()))
        )
    return to_json_value(shortest_floats(array).tolist(), decode) if array.dtype.kind == "f" else array.tolist()


def to_nul(text: bytes) -> bytes:
    """The bytes before the first NUL."""
    return text.partition(b"\0")[0]
