"""Compact JSON as bytes, for traces, the protocol and other files where speed matters."""

import re
from collections.abc import Mapping
from typing import Any

import msgspec

DECODE_ERRORS = (ValueError, RecursionError)
"""What `loads` raises for text that is not JSON, or is nested too deeply."""
_STRING_OR_EXPONENT = re.compile(rb'("(?:[^"\\]|\\.)*")|e(?=\d)')


def _builtin(value: Any) -> Any:
    """The built-in equivalent of a mapping, a NumPy value, or a subclass of `str` or `int`."""
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    for kind in (str, int):
        if isinstance(value, kind):
            return kind(value)
    raise TypeError(f"a value of type {type(value).__name__} cannot be written as JSON")


loads = msgspec.json.Decoder().decode
dumps = msgspec.json.Encoder(enc_hook=_builtin).encode


def dumps_line(value: Any) -> bytes:
    return dumps(value) + b"\n"


def dumps_indented(value: Any) -> bytes:
    return msgspec.json.format(dumps(value), indent=2) + b"\n"


def canonical(value: Any) -> bytes:
    """The form from which stored digests are computed, so it must never change: sorted keys and signed exponents."""
    text = msgspec.json.encode(value, enc_hook=_builtin, order="sorted")
    return _STRING_OR_EXPONENT.sub(lambda found: found[1] or b"e+", text) if re.search(rb"\de\d", text) else text
