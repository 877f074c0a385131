"""Reads the JSON and TOML files that users write, within stated limits."""

import json
import math
import tomllib
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

import pydantic

from lastro.core.errors import BadInputError, in_file
from lastro.core.file_reading import read_utf8
from lastro.core.names import quote
from lastro.core.validation import validated

SIZE_BYTES_MAX = 64 * 2**20
NESTING_MAX = 32
FORMAT = 1
_TOO_DEEP = f"values are nested more than {NESTING_MAX} deep; flatten them"


def _whole_float_to_int(value: object) -> object:
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) <= 2**53 else value


WholeNumber = Annotated[int, pydantic.BeforeValidator(_whole_float_to_int)]
"""JSON Schema counts 42.0 as an integer, and some programs write it so."""


class StrictModel(pydantic.BaseModel):
    """The base model for a part of a user's file. It refuses unknown keys, and does not read text as a number."""

    model_config: ClassVar = pydantic.ConfigDict(extra="forbid", strict=True, frozen=True, defer_build=True)


class Document(StrictModel):
    """The base model for a whole file, which has a format version."""

    format: WholeNumber = pydantic.Field(default=FORMAT, ge=1, le=FORMAT, description="The version of the file format.")

    @classmethod
    def read(cls, path: Path) -> Self:
        content = read_document(path)
        with in_file(path):
            check_format(content)
            return validated(cls, content)


def check_format(content: dict[str, Any], newest: int = FORMAT) -> None:
    """Call before any other check, because a newer format may have keys that this version does not know."""
    stated = content.get("format")
    if isinstance(stated, int) and stated > newest:
        raise BadInputError(f"{stated} is newer than this Lastro reads ({newest}); upgrade Lastro", ("format",))


def read_document(path: Path) -> dict[str, Any]:
    """The object in a file: TOML if its name ends in `.toml`, and JSON otherwise."""
    with in_file(path):
        content = parse(read_utf8(path, SIZE_BYTES_MAX), toml=path.suffix.lower() == ".toml")
        if not isinstance(content, dict):
            raise BadInputError(f"expected an object in braces, but found {quote(content)}")
        return content


class BadSyntaxError(BadInputError):
    """The text is not JSON or TOML at all."""


def parse(text: str, *, toml: bool = False) -> Any:
    try:
        content = tomllib.loads(text) if toml else json.loads(text, object_pairs_hook=_make_object)
    except json.JSONDecodeError as error:
        problem = f"not valid JSON at line {error.lineno}, column {error.colno}: {error.msg.removesuffix(' at')}"
        raise BadSyntaxError(f"{problem}; fix the syntax there (JSON has no comments or trailing commas)") from None
    except tomllib.TOMLDecodeError as error:
        raise BadSyntaxError(f"not valid TOML: {error}; fix the syntax there") from None
    except RecursionError:
        raise BadInputError(_TOO_DEEP) from None
    except ValueError:
        raise BadInputError("a number has thousands of digits; use a smaller one") from None
    _check_value(content, 0)
    return content


class _RepeatedKey(str):
    """Replaces an object that repeats a key, so that `_check_value` can report it with its key path."""


def _make_object(pairs: list[tuple[str, Any]]) -> dict[str, Any] | _RepeatedKey:
    content = dict(pairs)
    if len(content) == len(pairs):
        return content
    return _RepeatedKey(Counter(key for key, _ in pairs).most_common(1)[0][0])


def _check_value(value: Any, depth: int) -> None:
    if not isinstance(value, dict | list):
        _check_scalar(value)
        return
    if depth >= NESTING_MAX:
        raise BadInputError(_TOO_DEEP)
    for step, inner in value.items() if isinstance(value, dict) else enumerate(value):
        _check_scalar(step)
        try:
            _check_value(inner, depth + 1)
        except BadInputError as error:
            raise BadInputError(error.problem, (step, *error.place)) from None


def _check_scalar(value: Any) -> None:
    if isinstance(value, _RepeatedKey):
        raise BadInputError(f"the key {quote(str(value))} appears more than once; keep one")
    if isinstance(value, str):
        if not value.isascii() and any("\ud800" <= character <= "\udfff" for character in value):
            raise BadInputError(f"{quote(value)} contains half of a character; remove the lone \\u escape")
    elif isinstance(value, int):
        if not -(2**63) <= value < 2**64:
            raise BadInputError(f"{quote(value)} does not fit in 64 bits; use a smaller number")
    elif isinstance(value, float):
        if not math.isfinite(value):
            raise BadInputError(f"{quote(value)} is not a finite number; write an ordinary one")
    elif value is not None:
        raise BadInputError(f"{value} is a date or a time; put it in quotes")
