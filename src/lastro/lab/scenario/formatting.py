"""Formats a generated scenario for people to read."""

import json
from collections.abc import Mapping, Sequence
from typing import Any


def format_scenario(description: str, setup: Mapping[str, Any], commands: Sequence[Mapping[str, Any]]) -> bytes:
    """With each command, and each record of a record file, on one line."""
    parts = {"format": 1, "description": description, "setup": setup, "commands": commands}
    document = {key: value for key, value in parts.items() if value}
    return f"{_format(document, '')}\n".encode(errors="backslashreplace")


def _format(value: Any, indent: str) -> str:
    inner = f"{indent}  "
    if isinstance(value, Mapping) and value:
        members = (f"{inner}{json.dumps(key)}: {_format(each, inner)}" for key, each in value.items())
        return "{\n" + ",\n".join(members) + f"\n{indent}}}"
    if isinstance(value, list | tuple) and value:
        return "[\n" + ",\n".join(inner + json.dumps(each, ensure_ascii=False) for each in value) + f"\n{indent}]"
    return json.dumps(value, ensure_ascii=False)
