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

from lastro.core.errors import BadInputError, Place
from lastro.core.names import nearest, quote, suggest, unknown

Schema = Mapping[str, Any]
Checked = TypeVar("Checked", bound=pydantic.BaseModel)

ERRORS_WEIGHED_MAX = 200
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
class _Spot:
    """Where in the document a location leads."""

    place: tuple[str | int, ...] = ()
    holder: Schema = field(default_factory=dict)
    """The schema of the object or list that holds the place."""
    schema: Schema | None = None
    """None when the model does not allow the place."""
    union_depth: int | None = None
    """The length of the place of the outermost untagged union passed through."""


class _Walker:
    def __init__(self, model: Any) -> None:
        self._root = pydantic.TypeAdapter(model).core_schema
        self._definitions = {schema["ref"]: schema for schema in self._root.get("definitions", ())}

    def locate(self, location: Place) -> _Spot:
        spot = _Spot(schema=self._unwrap(self._root))
        for step in location:
            spot = self._follow(spot, step)
        return spot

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

    def _follow(self, spot: _Spot, step: str | int) -> _Spot:
        schema = spot.schema or {"type": "any"}
        if schema["type"] == "tagged-union":
            return _Spot(spot.place, spot.holder, self._unwrap(schema["choices"].get(step)), spot.union_depth)
        if schema["type"] == "union":
            depth = len(spot.place) if spot.union_depth is None else spot.union_depth
            return _Spot(spot.place, spot.holder, self._branch(schema, step), depth)
        if step == "[key]":
            return _Spot(spot.place, spot.holder, self._unwrap(spot.holder.get("keys_schema")), spot.union_depth)
        fields = _fields(schema)
        inner = fields.get(str(step)) if fields else _item(schema, step)
        return _Spot((*spot.place, step), schema, self._unwrap(inner), spot.union_depth)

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
    """A mistake in the content is bad input."""
    try:
        return model.model_validate(content)
    except pydantic.ValidationError as error:
        raise explain(error, model) from None


def explain(error: pydantic.ValidationError, model: Any, place: Place = ()) -> BadInputError:
    """The first mistake that `error` reports. `model` is the class or type that was validated, at `place`."""
    walker = _Walker(model)
    found = [(details, walker.locate(details["loc"])) for details in error.errors()[:ERRORS_WEIGHED_MAX]]
    details, spot = _most_telling(found)
    if details["type"] in _EXPECTED:
        kinds = [
            _EXPECTED[other["type"]] for other, at in found if at.place == spot.place and other["type"] in _EXPECTED
        ]
        problem = f"expected {' or '.join(dict.fromkeys(kinds))}, but found {quote(details['input'])}"
        return BadInputError(problem, (*place, *spot.place))
    problem, within = _describe(details, spot)
    return BadInputError(problem, (*place, *within))


def _most_telling(found: Sequence[tuple[ErrorDetails, _Spot]]) -> tuple[ErrorDetails, _Spot]:
    details, spot = found[0]
    if spot.union_depth is not None:
        # Every branch complains. The one that got furthest is the one that the user meant.
        union = spot.place[: spot.union_depth]
        rivals = [pair for pair in found if pair[1].place[: len(union)] == union]
        details, spot = max(rivals, key=lambda pair: (len(pair[1].place), pair[0]["type"] not in _EXPECTED))
    if details["type"] == "missing":
        for other, at in found:
            if other["type"] in _UNKNOWN_KEY and other["loc"][:-1] == details["loc"][:-1]:
                return other, at
    return details, spot


def _describe(details: ErrorDetails, spot: _Spot) -> tuple[str, Place]:
    kind, value, schema = details["type"], details["input"], spot.schema or {}
    if kind in _UNKNOWN_KEY:
        return unknown("key", str(spot.place[-1]), _fields(spot.holder)), spot.place
    if kind == "missing" and isinstance(spot.place[-1], int):
        return f"{quote(value)} has too few items; add the rest", spot.place[:-1]
    if kind == "missing":
        return f"the key {spot.place[-1]!r} is missing; add it", spot.place[:-1]
    if kind.startswith("union_tag") and isinstance(schema.get("discriminator"), str):
        return _describe_tag(value, schema["discriminator"], [str(tag) for tag in schema["choices"]], spot.place)
    if kind == "literal_error" and isinstance(value, str) and "expected" in schema:
        return unknown("value", value, [str(choice) for choice in schema["expected"]]), spot.place
    if kind in ("value_error", "assertion_error"):
        return str(details["ctx"]["error"]), spot.place
    message = details["msg"].replace(" after validation", "").replace("Input should", "it should")
    message = message.replace("Tuple", "List")
    return f"{quote(value)} is not allowed: {message[0].lower()}{message[1:]}", spot.place


def _describe_tag(value: Any, key: str, tags: Sequence[str], place: Place) -> tuple[str, Place]:
    if not isinstance(value, Mapping):
        return f"expected an object, but found {quote(value)}", place
    if key in value:
        return unknown("value", str(value[key]), tags), (*place, key)
    if misspelt := nearest(key, value):
        return unknown("key", misspelt, [key]), (*place, misspelt)
    return f"the key {key!r} is missing; add it, and {suggest('', tags)}", place
