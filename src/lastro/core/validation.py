"""Turns pydantic's list of errors into the one message that helps most.

An error's location mixes the document's keys with labels for the branches of unions. Walking the model's core
schema beside the location tells them apart, and finds the keys or choices that were allowed there.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import pydantic
from pydantic_core import ErrorDetails, SchemaValidator

from lastro.core.errors import BadInputError, KeyPath
from lastro.core.names import abridge, nearest, quote, suggest, unknown

Schema = Mapping[str, Any]
Checked = TypeVar("Checked", bound=pydantic.BaseModel)

ERRORS_CONSIDERED_MAX = 200
MISSING_KEYS_SHOWN = 10
_UNKNOWN_KEY = ("extra_forbidden", "unexpected_keyword_argument")
_EXPECTED = {
    "bool_type": "true or false",
    "int_type": "a whole number",
    "float_type": "a number",
    "string_type": "text",
    **dict.fromkeys(("list_type", "tuple_type"), "a list"),
    **dict.fromkeys(("dict_type", "model_type", "model_attributes_type", "dataclass_type"), "an object"),
}


@dataclass(frozen=True)
class _Location:
    """The position in the document, and in the schema, that an error's location refers to."""

    place: tuple[str | int, ...] = ()
    container: Schema = field(default_factory=dict)
    """The schema of the object or list that contains the place."""
    schema: Schema | None = None
    """None when the model does not allow the place."""
    union_depth: int | None = None
    """The length of the place of the outermost untagged union passed through."""


class _SchemaWalker:
    def __init__(self, model: Any) -> None:
        self._root = pydantic.TypeAdapter(model).core_schema
        self._definitions = {schema["ref"]: schema for schema in self._root.get("definitions", ())}

    def locate(self, location: KeyPath) -> _Location:
        where = _Location(schema=self._unwrap(self._root))
        for step in location:
            where = self._follow(where, step)
        return where

    def _unwrap(self, schema: Schema | None) -> Schema | None:
        """Pass through defaults, validators and references, none of which adds a step to a location."""
        while schema is not None:
            if schema["type"] == "definition-ref":
                schema = self._definitions[schema["schema_ref"]]
            elif inner := schema.get("schema") or schema.get("json_schema") or schema.get("lax_schema"):
                schema = inner
            else:
                break
        return schema

    def _follow(self, where: _Location, step: str | int) -> _Location:
        schema = where.schema or {"type": "any"}
        if schema["type"] == "tagged-union":
            return _Location(where.place, where.container, self._unwrap(schema["choices"].get(step)), where.union_depth)
        if schema["type"] == "union":
            depth = len(where.place) if where.union_depth is None else where.union_depth
            return _Location(where.place, where.container, self._branch(schema, step), depth)
        if step == "[key]":
            return _Location(
                where.place, where.container, self._unwrap(where.container.get("keys_schema")), where.union_depth
            )
        fields = _fields(schema)
        inner = fields.get(str(step)) if fields else _item(schema, step)
        return _Location((*where.place, step), schema, self._unwrap(inner), where.union_depth)

    def _branch(self, union: Schema, label: str | int) -> Schema | None:
        for choice in union["choices"]:
            schema, name = choice if isinstance(choice, tuple) else (choice, self._title(choice))
            if name == label:
                return self._unwrap(schema)
        return None

    def _title(self, schema: Schema) -> str:
        whole: Any = {"type": "definitions", "schema": schema, "definitions": list(self._definitions.values())}
        return SchemaValidator(whole).title


def _fields(schema: Schema) -> dict[str, Schema]:
    fields = schema.get("fields", {})
    named = fields.items() if isinstance(fields, dict) else ((entry["name"], entry) for entry in fields)
    return {alias if isinstance(alias := entry.get("validation_alias"), str) else name: entry for name, entry in named}


def _item(schema: Schema, step: str | int) -> Schema | None:
    items = schema.get("items_schema") or schema.get("values_schema")
    if isinstance(items, list):
        return items[min(int(step), len(items) - 1)]  # type: ignore[no-any-return]
    return items


def validated(model: type[Checked], content: object) -> Checked:
    """Validate the content against the model, and raise `BadInputError` if it does not fit."""
    try:
        return model.model_validate(content)
    except pydantic.ValidationError as error:
        raise explain(error, model) from None


def explain(error: pydantic.ValidationError, model: Any, place: KeyPath = ()) -> BadInputError:
    """The first mistake that `error` reports. `model` is the class or type that was validated, at `place`."""
    walker = _SchemaWalker(model)
    found = [(details, walker.locate(details["loc"])) for details in error.errors()[:ERRORS_CONSIDERED_MAX]]
    details, where = _most_relevant(found)
    if details["type"] in _EXPECTED:
        kinds = [
            _EXPECTED[other["type"]] for other, at in found if at.place == where.place and other["type"] in _EXPECTED
        ]
        problem = f"expected {' or '.join(dict.fromkeys(kinds))}, but found {quote(details['input'])}"
        return BadInputError(problem, (*place, *where.place))
    problem, within = _describe(details, where)
    missing = [at.place for other, at in found if other["type"] == "missing" and at.union_depth is None]
    if where.place in missing and (others := [each for each in missing if each != where.place]):
        problem += f". Also missing: {abridge(['.'.join(map(str, each)) for each in others], shown=MISSING_KEYS_SHOWN)}"
    return BadInputError(problem, (*place, *within))


def _most_relevant(found: Sequence[tuple[ErrorDetails, _Location]]) -> tuple[ErrorDetails, _Location]:
    details, where = found[0]
    if where.union_depth is not None:
        # Every branch reports an error. The one that got furthest is the one that the user meant.
        union = where.place[: where.union_depth]
        rivals = [pair for pair in found if pair[1].place[: len(union)] == union]
        details, where = max(rivals, key=lambda pair: (len(pair[1].place), pair[0]["type"] not in _EXPECTED))
    if details["type"] == "missing":
        for other, at in found:
            if other["type"] in _UNKNOWN_KEY and other["loc"][:-1] == details["loc"][:-1]:
                return other, at
    return details, where


def _describe(details: ErrorDetails, where: _Location) -> tuple[str, KeyPath]:
    kind, value, schema = details["type"], details["input"], where.schema or {}
    if kind in _UNKNOWN_KEY:
        return unknown("key", str(where.place[-1]), _fields(where.container)), where.place
    if kind == "missing" and isinstance(where.place[-1], int):
        return f"{quote(value)} has too few items; add the rest", where.place[:-1]
    if kind == "missing":
        return f"the key {where.place[-1]!r} is missing; add it", where.place[:-1]
    if kind.startswith("union_tag") and isinstance(schema.get("discriminator"), str):
        return _describe_tag(value, schema["discriminator"], [str(tag) for tag in schema["choices"]], where.place)
    if kind == "literal_error" and isinstance(value, str) and "expected" in schema:
        return unknown("value", value, [str(choice) for choice in schema["expected"]]), where.place
    if kind in ("value_error", "assertion_error"):
        return str(details["ctx"]["error"]), where.place
    message = details["msg"].replace(" after validation", "").replace("Input should", "it should")
    message = message.replace("Tuple", "List")
    return f"{quote(value)} is not allowed: {message[0].lower()}{message[1:]}", where.place


def _describe_tag(value: Any, key: str, tags: Sequence[str], place: KeyPath) -> tuple[str, KeyPath]:
    if not isinstance(value, Mapping):
        return f"expected an object, but found {quote(value)}", place
    if key in value:
        return unknown("value", str(value[key]), tags), (*place, key)
    if misspelt := nearest(key, value):
        return unknown("key", misspelt, [key]), (*place, misspelt)
    return f"the key {key!r} is missing; add it, and {suggest('', tags)}", place
