"""Turns the names, types and structures of `lastro binary name` into a profile's expressions."""

from collections.abc import Mapping
from typing import Any

from lastro.binary.labels import declarations
from lastro.live.profile.model import Declarations, FunctionSpec


def read_declarations(sha256: str, pointer_bytes: int) -> Declarations:
    declared = declarations(sha256.lower(), pointer_bytes)
    names, structures = declared["names"], declared["structures"]
    places = {name: f"base + {each['address']:#x}" for name, each in names.items()}

    def reading(typed: Mapping[str, Any], place: str) -> str:
        kind, count = typed["type"], typed["count"]
        if count is None:
            return f"{kind}({place})"
        if kind in structures:
            return f"[{kind}({place} + {structures[kind]['size']} * index) for index in range({count})]"
        return f"array({kind!r}, {place}, {count})"

    return Declarations(
        addresses={name: each["address"] for name, each in names.items()},
        values={name: reading(each, places[name]) for name, each in names.items() if each["type"]},
        structures={
            name: {key: reading(field, f"this + {field['offset']:#x}") for key, field in each["fields"].items()}
            for name, each in structures.items()
        },
        functions={
            name: FunctionSpec(address=places[name], **each["signature"])
            for name, each in names.items()
            if each["signature"]
        },
    )
