"""Lossless JSON parsing: numbers keep their digits, and a repeated key is not dropped."""

import json
from typing import Any

REPEATED_KEY_MARK = "\0"
"""A repeated key is stored as the key, this character, and the member's index in the object."""


class JsonNumber(str):
    """A JSON number as it was written, so that no float rounds it."""


class JsonConstant(str):
    """`NaN` or `Infinity`, which many programs write although JSON has neither."""


def _make_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        members = {}
        for number, (key, value) in enumerate(pairs):
            members[f"{key}{REPEATED_KEY_MARK}{number}" if key in members else key] = value
    return members


DECODER = json.JSONDecoder(
    parse_float=JsonNumber, parse_int=JsonNumber, parse_constant=JsonConstant, object_pairs_hook=_make_object
)
"""Raises `ValueError`, or `RecursionError` for a value that is nested very deep."""


def write_json_value(value: Any) -> str:
    """Serialises a value that `DECODER` produced."""
    if isinstance(value, dict):
        members = (
            f"{write_json_value(key.partition(REPEATED_KEY_MARK)[0])}: {write_json_value(each)}"
            for key, each in value.items()
        )
        return f"{{{', '.join(members)}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(write_json_value, value))}]"
    return str(value) if isinstance(value, JsonNumber | JsonConstant) else json.dumps(value, ensure_ascii=False)


def json_cell(value: Any) -> str | None:
    """A value as the text of a record's field."""
    if value is None or isinstance(value, JsonNumber):
        return value
    text = str(value) if isinstance(value, str) else write_json_value(value)
    return text.encode(errors="backslashreplace").decode()
