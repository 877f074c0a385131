"""The user's names, types and comments for an executable, kept in the workspace as `knowledge/binaries/<sha256>.json`.

{"format": 2, "file": "game.exe",
 "names": {"0x401000": "start", "0x4053c0": {"name": "players", "type": "Player[16]", "comment": "..."}},
 "structures": {"Player": {"size": 24, "fields": {"score": {"offset": 4, "type": "i32"}}}}}
"""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from lastro.binary.data_types import (
    DataType,
    Field,
    Signature,
    Structure,
    TypeLayout,
    check_identifier,
    check_structure_name,
    parse_signature,
    parse_type,
)
from lastro.core.atomic import atomic_write
from lastro.core.errors import BadInputError, in_file
from lastro.core.names import printable, quote
from lastro.core.workspace_root import find_root

FORMAT = 2
LABEL_CHARACTERS_MAX = 200
GENERATED_NAME = re.compile(
    r"(?:function_|data_0x)(?P<start>[0-9a-f]{1,16})"
    r"|(?P<class>.+)::(?:vftable|slot_(?P<slot>\d{1,6}))(?:_at_(?P<offset>\d{1,9}))?"
)


class Label(NamedTuple):
    """What the user has said of one address. An import or an instruction may have no name of the user's."""

    name: str | None = None
    size: int | None = None
    """In bytes, for data without a type."""
    type: DataType | None = None
    signature: Signature | None = None
    comment: str | None = None

    def to_json(self) -> dict[str, Any]:
        given = {key: value for key, value in self._asdict().items() if value is not None}
        return {key: value if key == "size" else str(value) for key, value in given.items()}


@dataclass
class Labels:
    """The content of a labels file."""

    by_address: dict[int, Label] = field(default_factory=dict)
    structures: dict[str, Structure] = field(default_factory=dict)

    @property
    def names(self) -> dict[int, str]:
        return {address: each.name for address, each in self.by_address.items() if each.name}

    def layout(self, pointer_bytes: int) -> TypeLayout:
        """Refuses a type that is unknown or does not fit together."""
        layout = TypeLayout(self.structures, pointer_bytes)
        for kind in [*map(DataType, self.structures), *(each.type for each in self.by_address.values() if each.type)]:
            layout.size(kind)
        return layout


def labels_path(sha256: str) -> Path:
    return (find_root() or Path.cwd()) / "knowledge" / "binaries" / f"{sha256}.json"


def declarations(sha256: str, pointer_bytes: int) -> dict[str, Any]:
    """The names and structures as plain JSON, for live profiles. Every type is a number type or a structure's name."""
    labels = read_labels(sha256)
    with in_file(labels_path(sha256)):
        layout = labels.layout(pointer_bytes)
    names = {
        each.name: {"address": address, **_plain_type(each.type), "signature": _plain_signature(each.signature)}
        for address, each in sorted(labels.by_address.items())
        if each.name
    }
    structures = {
        name: {
            "size": layout.size(DataType(name)),
            "fields": {key: {"offset": offset, **_plain_type(kind)} for key, (offset, kind) in each.fields.items()},
        }
        for name, each in labels.structures.items()
    }
    return {"names": names, "structures": structures}


def _plain_type(kind: DataType | None) -> dict[str, Any]:
    return {"type": kind and (kind.number or kind.base), "count": kind and kind.count}


def _plain_signature(signature: Signature | None) -> dict[str, Any] | None:
    if signature is None:
        return None
    parameters = {name: kind.number for name, kind in signature.parameters.items()}
    return {"convention": signature.convention, "returns": signature.returns.number or "void", "parameters": parameters}


def read_labels(sha256: str) -> Labels:
    if not (path := labels_path(sha256)).exists():
        return Labels()
    if labels := _read_unedited(path):
        return labels
    # Imported only for an edited file, since importing pydantic takes longer than a whole query.
    from lastro.binary.labels_schema import read_checked

    document = read_checked(path, FORMAT)
    with in_file(path):
        return _decoded(document)


def _read_unedited(path: Path) -> Labels | None:
    """The labels, if the file is byte for byte what `edit_labels` would write for them."""
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError, BadInputError):
        document = json.loads(content := path.read_bytes())
        labels = _decoded(document)
        if content == _encoded(document["file"], labels):
            return labels
    return None


def _decoded(document: dict[str, Any]) -> Labels:
    labels = Labels()
    for address, entry in document["names"].items():
        entry = {"name": entry} if isinstance(entry, str) else entry
        with in_file(None, ("names", address)):
            labels.by_address[int(address, 16)] = Label(
                str(entry["name"]) if "name" in entry else None,
                _size(entry),
                parse_type(entry["type"]) if "type" in entry else None,
                parse_signature(entry["signature"]) if "signature" in entry else None,
                str(entry["comment"]) if "comment" in entry else None,
            )
    for name, entry in document["structures"].items():
        with in_file(None, ("structures", name)):
            check_structure_name(name)
            for member in entry["fields"]:
                check_identifier(member, "field")
            fields = {
                key: Field(abs(int(each["offset"])), parse_type(each["type"])) for key, each in entry["fields"].items()
            }
            labels.structures[name] = Structure(fields, _size(entry))
    return labels


def _size(entry: dict[str, Any]) -> int | None:
    return max(1, int(entry["size"])) if "size" in entry else None


def _encoded(file_name: str, labels: Labels) -> bytes:
    names = {
        hex(address): each.name if each.name and each == Label(each.name) else each.to_json()
        for address, each in sorted(labels.by_address.items())
    }
    structures = {name: structure_to_json(each) for name, each in sorted(labels.structures.items())}
    document = {"format": FORMAT, "file": file_name, "names": names, "structures": structures}
    return json.dumps(document, indent=2).encode() + b"\n"


def structure_to_json(structure: Structure) -> dict[str, Any]:
    ordered = sorted(structure.fields.items(), key=lambda each: each[1].offset)
    fields = {name: {"offset": offset, "type": str(kind)} for name, (offset, kind) in ordered}
    return ({"size": structure.size} if structure.size else {}) | {"fields": fields}


@contextmanager
def edit_labels(sha256: str, file_name: str, pointer_bytes: int) -> Iterator[Labels]:
    """Yields the labels to change, and saves them if they still fit together. Other processes wait meanwhile."""
    from filelock import FileLock

    path = labels_path(sha256)
    try:
        with FileLock(path.parents[2] / ".lastro" / "binaries.lock"):
            labels = read_labels(sha256)
            yield labels
            labels.layout(pointer_bytes)
            with atomic_write(path) as file:
                file.write(_encoded(printable(file_name), labels))
    except OSError as error:
        advice = "check the permissions of its folder and of .lastro"
        raise BadInputError(f"cannot be written ({error.strerror}); {advice}", file=path) from None


def check_new_name(name: str, address: int, labels: Labels) -> None:
    is_word = name.isprintable() and not any(each in name for each in " +") and not name[:1].isdigit()
    if not (is_word and 0 < len(name) <= LABEL_CHARACTERS_MAX):
        raise BadInputError(
            f"{quote(name)} cannot be a name; use up to {LABEL_CHARACTERS_MAX} characters, with no space or '+', "
            "and no digit first"
        )
    if GENERATED_NAME.fullmatch(name):
        raise BadInputError(f"{quote(name)} has the form of the names that Lastro makes; choose another")
    if taken := [other for other, each in labels.names.items() if each == name and other != address]:
        raise BadInputError(f"{quote(name)} already names {taken[0]:#x}; choose another, or remove that one")
