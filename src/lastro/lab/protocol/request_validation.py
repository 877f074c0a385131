"""Validates a request against an engine's JSON Schemas, so that the engine need not check what a schema can express."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from jsonschema import SchemaError, ValidationError
from referencing.exceptions import Unresolvable

from lastro.core.errors import BadInputError, EngineError, KeyPath
from lastro.core.names import find_name, nearest, quote, suggest, unknown
from lastro.lab.engine import Request
from lastro.lab.json_schema import check_schema, make_validator
from lastro.lab.protocol.messages import InputSchemas, JsonSchema

_TYPES = {
    "array": "a list",
    "boolean": "true or false",
    "integer": "a whole number",
    "null": "null",
    "number": "a number",
    "object": "an object",
    "string": "text",
}
_CONSTRAINTS = {
    "minimum": "be at least {}",
    "maximum": "be at most {}",
    "exclusiveMinimum": "be greater than {}",
    "exclusiveMaximum": "be less than {}",
    "multipleOf": "be a multiple of {}",
    "minItems": "have at least {} items",
    "maxItems": "have at most {} items",
    "minLength": "have at least {} characters",
    "maxLength": "have at most {} characters",
    "uniqueItems": "repeat no item",
    "pattern": "match the pattern {}",
    "format": "be a valid {}",
}
_CHOICES = ("const", "enum")


class RequestValidator:
    """Validates requests. Creating it raises `BadInputError` if one of the schemas is itself invalid."""

    def __init__(self, schemas: InputSchemas) -> None:
        self._tunable = None if schemas.overrides is None else schemas.overrides.get("properties", {})
        self._validators = {part: _make_validator(schema or {}, part) for part, schema in schemas}

    def check(self, request: Request) -> Request:
        """The request, with its overrides spelt as the schema spells them."""
        self._check("setup", request.setup, ("setup",))
        for index, command in enumerate(request.commands):
            self._check("command", command, ("commands", index))
        overrides = {self._normalise_path(path): value for path, value in request.overrides.items()}
        self._check("overrides", overrides, ("overrides",))
        return replace(request, overrides=overrides)

    def _normalise_path(self, path: str) -> str:
        if self._tunable is None:
            raise BadInputError("the engine declares no values to tune; remove this", ("overrides", path))
        return find_name(path, self._tunable) or path

    def _check(self, part: str, value: Any, place: KeyPath) -> None:
        try:
            errors = list(self._validators[part].iter_errors(value))
        except (Unresolvable, RecursionError) as error:
            what = (
                f"to {error.ref!r}, which it does not contain" if isinstance(error, Unresolvable) else "only to itself"
            )
            raise EngineError(f"the engine's {part} schema refers {what}; put what it needs in its $defs") from None
        if errors:
            raise _explain(errors, place)


def _make_validator(schema: JsonSchema, part: str) -> Any:
    try:
        check_schema(schema)
    except SchemaError as error:
        raise _explain([error], ("schemas", part)) from None
    return make_validator(schema)


def _explain(errors: Sequence[ValidationError], place: KeyPath) -> BadInputError:
    # A misspelt key also makes the right one missing, and the misspelling is the more useful report.
    error = next((each for each in errors if each.validator == "additionalProperties"), errors[0])
    if error.context:
        return _explain_union(error, place)
    return _explain_alternatives([error], place)


def _explain_union(union: ValidationError, place: KeyPath) -> BadInputError:
    """Chooses the error to report when every branch of a union fails.

    The user most likely meant a branch whose type and tag match, and of those the one with the fewest errors.
    """
    branches = defaultdict(list)
    for error in union.context:
        branches[error.relative_schema_path[0]].append(error)
    candidates = [errors for errors in branches.values() if not any(map(_is_wrong_type, errors))]
    if not candidates:
        return _explain_alternatives([error for error in union.context if _is_wrong_type(error)], place)
    if meant := [errors for errors in candidates if not any(map(_is_wrong_tag, errors))]:
        return _explain(min(meant, key=len), place)
    tags = defaultdict(list)
    for error in (error for errors in candidates for error in errors if _is_wrong_tag(error)):
        tags[tuple(error.relative_path)].append(error)
    common = max(tags.values(), key=len)
    if others := [errors for errors in candidates if not any(error in common for error in errors)]:
        return _explain(min(others, key=len), place)
    return _explain_alternatives(common, place)


def _is_wrong_type(error: ValidationError) -> bool:
    return error.validator == "type" and not error.relative_path


def _is_wrong_tag(error: ValidationError) -> bool:
    return error.validator in _CHOICES and len(error.relative_path) <= 1


def _explain_alternatives(errors: Sequence[ValidationError], place: KeyPath) -> BadInputError:
    """Describes errors from the same keyword at the same path, such as the types that a union allows."""
    error = errors[0]
    place, value = (*place, *error.absolute_path), error.instance
    if error.validator == "type":
        return BadInputError(
            f"expected {' or '.join(map(_TYPES.__getitem__, _allowed(errors)))}, but found {quote(value)}", place
        )
    if error.validator in _CHOICES:
        names = [choice if isinstance(choice, str) else quote(choice) for choice in _allowed(errors)]
        return BadInputError(f"unknown value {quote(value)}; {suggest(str(value), names)}", place)
    if error.validator == "additionalProperties":
        key, known = _first_unknown_key(value, error.schema), error.schema.get("properties", {})
        return BadInputError(unknown("key", key, known), (*place, key))
    if error.validator == "required":
        return _explain_missing(error, place)
    if error.validator in _CONSTRAINTS:
        constraint = _CONSTRAINTS[error.validator].format(error.validator_value)
        return BadInputError(f"{quote(value)} is not allowed: it should {constraint}", place)
    if error.validator is None or (error.validator == "not" and not error.validator_value):
        return BadInputError("the engine takes nothing here; remove it", place)
    rule = quote({error.validator: error.validator_value})
    return BadInputError(f"{quote(value)} is not allowed by the rule {rule}; see `lastro lab schema`", place)


def _explain_missing(error: ValidationError, place: KeyPath) -> BadInputError:
    key = next(key for key in error.validator_value if key not in error.instance)
    unknown_keys = [name for name in error.instance if name not in error.schema.get("properties", {})]
    if misspelt := nearest(key, unknown_keys):
        return BadInputError(unknown("key", misspelt, [key]), (*place, misspelt))
    return BadInputError(f"the key {key!r} is missing; add it", place)


def _allowed(errors: Iterable[ValidationError]) -> list[Any]:
    allowed: list[Any] = []
    for error in errors:
        is_list = error.validator != "const" and isinstance(error.validator_value, list)
        allowed += [
            each for each in (error.validator_value if is_list else [error.validator_value]) if each not in allowed
        ]
    return allowed


def _first_unknown_key(keys: Iterable[str], schema: JsonSchema) -> str:
    known, patterns = schema.get("properties", {}), schema.get("patternProperties", {})
    return next(key for key in keys if key not in known and not any(re.search(each, key) for each in patterns))
