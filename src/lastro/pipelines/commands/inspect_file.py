"""`lastro pipeline inspect`: shows one file as a tree of fields, with long lists and values shortened."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from lastro.core.errors import BadInputError, in_file
from lastro.core.names import unknown
from lastro.pipelines.batch.parallel import Options
from lastro.pipelines.batch.round_trip import pipeline_guard
from lastro.pipelines.collection_loader import open_path
from lastro.pipelines.fields import Field, join_names
from lastro.pipelines.json_values import to_json_value
from lastro.pipelines.pipeline import File

SHOWN_BYTES_MAX = 120
SHOWN_NUMBERS_MAX = 16


def inspect_file(path: Path, options: Options, field: str = "", items_max: int = 3) -> dict[str, Any]:
    """`field` is the path of the part to show. Of each list, `items_max` items are shown, or with 0, all."""
    file = open_path(path, options.registry().steps, options.code_page).only_file(path)
    with in_file(path), pipeline_guard():
        root = _find(file.parsed.fields, field)
        return {
            "path": file.path,
            "format": file.pipeline and file.pipeline.name,
            "wrapper": file.wrapper and file.wrapper.name,
            "fields": _describe(root, file, items_max) | {"name": field or file.basename},
        }


def _find(root: Field, wanted: str) -> Field:
    found, path = root, ""
    while path != wanted:
        parts = {join_names([path, part.name]): part for part in found.parts()}
        inner = next((each for each in parts if f"{wanted}.".startswith((f"{each}.", f"{each}["))), None)
        if inner is None:
            raise BadInputError(unknown("field", wanted, parts))
        found, path = parts[inner], inner
    return found


def _describe(field: Field, file: File, items_max: int) -> dict[str, Any]:
    described: dict[str, Any] = {"name": field.name, "offset": field.offset, "size": field.size}
    described |= {"opaque": True} if field.is_opaque else {}
    if not (parts := list(field.parts())):
        return described | _value(field, file, is_whole=not items_max)
    shown = list(_first_items(parts, items_max)) if items_max else parts
    described["fields"] = [_describe(part, file, items_max) for part in shown]
    return described | ({"omitted": len(parts) - len(shown)} if len(shown) < len(parts) else {})


def _first_items(parts: list[Field], items_max: int) -> Iterator[Field]:
    items = {id(each) for each in islice((part for part in parts if part.name.endswith("]")), items_max)}
    return (part for part in parts if id(part) in items or not part.name.endswith("]"))


def _value(field: Field, file: File, *, is_whole: bool) -> dict[str, Any]:
    value = field.value
    if isinstance(value, bytes | memoryview):
        start = bytes(value if is_whole else value[:SHOWN_BYTES_MAX])
        is_text = not field.is_opaque and file.text(start).isprintable()
        shown = file.text(start) if is_text else start.hex(" ")
        return {"value": shown} | ({"omitted": len(value) - len(start)} if len(start) < len(value) else {})
    if isinstance(value, np.ndarray) and value.size > SHOWN_NUMBERS_MAX and not is_whole:
        start = to_json_value(value.ravel()[:SHOWN_NUMBERS_MAX], file.text)
        return {"value": start, "shape": value.shape, "omitted": value.size - SHOWN_NUMBERS_MAX}
    return {"value": to_json_value(value, file.text)}
