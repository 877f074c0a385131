"""JSON Schema validators for the parts of a scenario that an engine defines.

jsonschema is imported late, since it takes a tenth of the start of a command that may have no schema to check.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

from lastro.lab.decimal_arithmetic import to_fraction

if TYPE_CHECKING:
    from jsonschema import FormatChecker, ValidationError

_valid_schemas: set[str] = set()


def check_schema(schema: Mapping[str, Any]) -> None:
    """Raises `jsonschema.SchemaError` if the schema itself is not valid."""
    # Each engine's schemas are checked whenever it is loaded, which takes longer than a short run.
    if (text := repr(schema)) not in _valid_schemas:
        _dialect_of(schema).check_schema(schema)
        _valid_schemas.add(text)


def make_validator(schema: Mapping[str, Any], format_checker: FormatChecker | None = None) -> Any:
    """A validator that works offline and takes numbers as decimals. By default it checks its dialect's formats."""
    from referencing import Registry

    dialect = _dialect_of(schema)
    # On a reference to a schema that has `$schema`, jsonschema would switch back to its own validator class.
    body = {key: value for key, value in schema.items() if key != "$schema"}
    # Given a registry, jsonschema fetches no reference from the network.
    return _with_decimals(dialect)(body, registry=Registry(), format_checker=format_checker or dialect.FORMAT_CHECKER)


def input_validator(schema: Mapping[str, Any]) -> Any:
    """A validator for a plain program's input, which checks every format that jsonschema knows."""
    from jsonschema import FormatChecker

    return make_validator(schema, FormatChecker())


def best_error(validator: Any, value: Any) -> ValidationError | None:
    from jsonschema.exceptions import best_match

    return best_match(validator.iter_errors(value))


def _dialect_of(schema: Mapping[str, Any]) -> Any:
    from jsonschema.validators import Draft202012Validator, validator_for

    is_stated = isinstance(schema.get("$schema"), str)
    return validator_for(schema, Draft202012Validator) if is_stated else Draft202012Validator


@cache
def _with_decimals(dialect: Any) -> Any:
    from jsonschema.validators import extend

    return extend(dialect, {"multipleOf": _check_multiple})


def _check_multiple(validator: Any, step: float, value: Any, _schema: Any) -> Iterator[ValidationError]:
    """jsonschema divides floats, and so finds that 19.99 is not a multiple of 0.01."""
    from jsonschema import ValidationError

    if not validator.is_type(value, "number"):
        return
    is_finite = all(isinstance(each, int) or math.isfinite(each) for each in (value, step))
    if not is_finite or to_fraction(value) % to_fraction(step):
        yield ValidationError(f"{value!r} is not a multiple of {step}")
