"""Binary layouts, declared once for both reading and writing. They extend `construct`, and mix with its classes.

They add what a pipeline needs: each field's offset, errors that give the position, a check of every count before memory
is allocated for it, and numbers that keep their exact bits. `field_types` has the classes that Lastro adds. `adapting`
prepares Construct's own, with the replacements in `wrappers`. `reading` and `writing` hold the state of one call.
"""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from construct import Construct, Container, Int32ul, ListContainer, Rebuild, Renamed, Struct

from lastro.pipelines.fields import Field
from lastro.pipelines.layout.adapting import adapt
from lastro.pipelines.layout.field_types import Checked, Constant, Counted, Filling, Numbers, Opaque, Repeated, Text
from lastro.pipelines.layout.reading import NESTING_MAX, Reader
from lastro.pipelines.layout.wrappers import COMPRESSED_FORMS
from lastro.pipelines.layout.writing import build_at, explaining_errors

FRAMES_PER_FIELD = 40

__all__ = [
    "Checked",
    "Constant",
    "Counted",
    "Filling",
    "Numbers",
    "Opaque",
    "Repeated",
    "Text",
    "count_of",
    "read",
    "read_start",
    "record",
    "write",
]


def read(layout: Construct, data: bytes, **parameters: Any) -> tuple[Any, Field]:
    """Parse the data into its value and its fields.

    The last byte must be used, so end with `Opaque()` if more may follow.
    """
    return _read(layout, data, parameters, is_whole=True)


def read_start(layout: Construct, data: bytes, **parameters: Any) -> tuple[Any, Field]:
    """Like `read`, but bytes may remain. Functions of the record find the parameters in its `_params`."""
    return _read(layout, data, parameters, is_whole=False)


def write(layout: Construct, value: Any, **parameters: Any) -> bytes:
    kept = value.get(COMPRESSED_FORMS, {}) if isinstance(value, Mapping) else getattr(value, COMPRESSED_FORMS, {})
    context = _context(
        parameters | {COMPRESSED_FORMS: {key: [*forms] for key, forms in kept.items()}}, is_parsing=False
    )
    with explaining_errors(""), _room_to_nest():
        return build_at(0, adapt(layout), value, context)[0]


def record(**fields: Construct) -> Construct:
    """A sequence of named fields. Its value is a dictionary whose keys are also attributes."""
    return adapt(Struct(*(Renamed(layout, name) for name, layout in fields.items())))


def count_of(name: str, layout: Construct = Int32ul) -> Construct:
    """A count that is written from the length of another field of the record."""
    return Rebuild(layout, lambda context: len(context[name]))


def _read(layout: Construct, data: bytes, parameters: dict[str, Any], *, is_whole: bool) -> tuple[Any, Field]:
    forms: dict[Any, list[bytes]] = {}
    context = _context(parameters | {COMPRESSED_FORMS: forms}, is_parsing=True)
    with _room_to_nest():
        value, fields = Reader.read_file(adapt(layout), data, context, is_whole=is_whole)
    if forms and type(value) is list:
        value = ListContainer(value)
    if forms and isinstance(value, Container | ListContainer):
        setattr(value, COMPRESSED_FORMS, forms)
    return value, fields


@contextmanager
def _room_to_nest() -> Iterator[None]:
    """Python's limit must not come before ours, since `Select` takes a `RecursionError` for a mismatch."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(limit + NESTING_MAX * FRAMES_PER_FIELD)
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


def _context(parameters: dict[str, Any], *, is_parsing: bool) -> Container:
    """The outermost context, as Construct makes it."""
    context = Container(parameters, _parsing=is_parsing, _building=not is_parsing, _sizing=False)
    context._params = context
    return context
