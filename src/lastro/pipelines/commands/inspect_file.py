"""`lastro pipeline inspect`: shows one file as a tree of fields, with long lists and values shortened.

Of a file that parses only in part, it shows that part, the error, and the bytes at which the parse stopped.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from lastro.core.errors import BadInputError, in_file
from lastro.core.names import unknown
from lastro.pipelines.batch.parallel import Options
from lastro.pipelines.batch.round_trip import pipeline_guard
from lastro.pipelines.collection_loader import open_path
from lastro.pipelines.fields import Field, FormatError, join_names
from lastro.pipelines.json_values import to_json_value
from lastro.pipelines.pipeline import File, Wrapper

SHOWN_BYTES_MAX = 120
SHOWN_NUMBERS_MAX = 16
UNPARSED_BYTES_SHOWN = 64


def inspect_file(path: Path, options: Options, field: str = "", items_max: int = 3, skip: int = 0) -> dict[str, Any]:
    """`field` is the path of the part to show. Of each list, `items_max` items are shown, or with 0, all.

    `skip` passes over the first items of that part.
    """
    file = open_path(path, options.registry().steps, options.code_page).only_file(path)
    with in_file(path), pipeline_guard():
        data = file.stored if isinstance(file.pipeline, Wrapper) else file.data
        try:
            fields, stopped = file.parsed.fields, None
        except FormatError as error:
            fields, stopped = error.fields or Field("", 0, is_partial=True), _describe_stop(error, data)
        shown = _Describer(file, data, items_max).describe(_find(fields, field), skip)
        return {
            "path": file.path,
            "format": file.pipeline and file.pipeline.name,
            "wrapper": file.wrapper and file.wrapper.name,
            "fields": shown | {"name": field or file.basename},
            "stopped": stopped,
        }


def _describe_stop(error: FormatError, data: bytes) -> dict[str, Any]:
    rest = data[error.offset : error.offset + UNPARSED_BYTES_SHOWN]
    place = {"offset": error.offset, "field": error.field, "expected": error.expected, "found": error.found}
    return {"message": str(error), **place, "bytes_left": max(len(data) - error.offset, 0), "next_bytes": rest.hex(" ")}


def _find(root: Field, wanted: str) -> Field:
    found, path = root, ""
    while path != wanted:
        parts = {join_names([path, part.name]): part for part in found.parts()}
        inner = next((each for each in parts if f"{wanted}.".startswith((f"{each}.", f"{each}["))), None)
        if inner is None:
            raise BadInputError(unknown("field", wanted, parts))
        found, path = parts[inner], inner
    return found


@dataclass(frozen=True)
class _Describer:
    file: File
    data: bytes
    items_max: int

    def describe(self, field: Field, skip: int = 0) -> dict[str, Any]:
        described = _place_of(field)
        if field.gaps:
            described["gaps"] = [self._gap(each) for each in islice(field.gaps, self.items_max or None)]
            described["gap_bytes"] = sum(each.size for each in field.gaps)
        if not (parts := list(field.parts())):
            return described | ({} if field.is_partial else self._value(field.value, field.is_opaque, skip))
        if skip and not any(map(_is_item, parts)):
            raise BadInputError("--skip needs a list; name one with --field")
        shown = list(self._page(parts, skip))
        described["fields"] = [self.describe(part) for part in shown]
        return described | ({"omitted": len(parts) - len(shown)} if len(shown) < len(parts) else {})

    def _page(self, parts: list[Field], skip: int) -> Iterator[Field]:
        """The item in which the parse stopped is always shown."""
        items = {id(each) for each in islice(filter(_is_item, parts), skip, self._end(skip, self.items_max))}
        return (part for part in parts if id(part) in items or not _is_item(part) or part.is_partial)

    def _end(self, skip: int, count: int) -> int | None:
        return skip + count if self.items_max else None

    def _gap(self, gap: Field) -> dict[str, Any]:
        stored = memoryview(self.data)[gap.offset : gap.offset + gap.size]
        return _place_of(gap) | ({} if gap.is_decoded else self._value(stored, is_opaque=True, skip=0))

    def _value(self, value: Any, is_opaque: bool, skip: int) -> dict[str, Any]:
        text = self.file.text
        if isinstance(value, bytes | memoryview):
            part = bytes(value[skip : self._end(skip, SHOWN_BYTES_MAX)])
            shown = text(part) if not is_opaque and text(part).isprintable() else part.hex(" ")
            return {"value": shown} | ({"omitted": len(value) - len(part)} if len(part) < len(value) else {})
        if isinstance(value, np.ndarray | list):
            items = value.ravel() if isinstance(value, np.ndarray) else value
            if len(page := items[skip : self._end(skip, SHOWN_NUMBERS_MAX)]) < len(items):
                shape = value.shape if isinstance(value, np.ndarray) else (len(value),)
                return {"value": to_json_value(page, text), "shape": shape, "omitted": len(items) - len(page)}
        return {"value": to_json_value(value, text)}


def _place_of(field: Field) -> dict[str, Any]:
    marks = {"opaque": field.is_opaque, "decoded": field.is_decoded, "partial": field.is_partial}
    return {"name": field.name, "offset": field.offset, "size": field.size} | {key: True for key in marks if marks[key]}


def _is_item(field: Field) -> bool:
    return field.name.endswith("]")
