"""The `name` and `struct` commands: list, set and remove the user's names and structures."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from lastro.binary.analysis import Binary
from lastro.binary.data_types import (
    CONVENTIONS,
    DataType,
    Field,
    Structure,
    TypeLayout,
    check_identifier,
    check_structure_name,
    parse_number,
    parse_signature,
    parse_type,
)
from lastro.binary.labels import Label, Labels, check_new_name, edit_labels, labels_path, structure_to_json
from lastro.binary.queries.results import Document, QueryResult, ResultPage
from lastro.core.errors import BadInputError
from lastro.core.names import quote, unknown

COMMENT_CHARACTERS_MAX = 2000


def list_names(binary: Binary, page: ResultPage) -> QueryResult:
    labels = sorted(binary.labels.by_address.items())
    names = [{"address": address, "name": None} | each.to_json() for address, each in page.of(labels)]
    lines = [*(f"{address:#x} {describe_label(each)}" for address, each in page.of(labels))]
    lines += page.footer(len(labels), "names")
    return QueryResult({"names": names, **page.counts(len(labels))}, lines or ["Nothing is named."])


def describe_label(label: Label) -> str:
    kind = label.type or label.signature or (label.size and f"{label.size} bytes")
    comment = f"  // {' '.join(label.comment.split())}" if label.comment else ""
    return (label.name or "unnamed") + (f": {kind}" if kind else "") + comment


def give_name(binary: Binary, address: int, given: dict[str, str] | None) -> QueryResult:
    """Sets the parts of a label that are `given`, and clears those given as empty. None removes the whole label."""
    with edit_labels(binary.sha256, binary.path.name, binary.outline.pointer_bytes) as labels:
        earlier = labels.by_address.pop(address, Label())
        if given is None and earlier == Label():
            raise BadInputError(f"{address:#x} has no name of yours to remove; omit the address to list your names")
        label = Label() if given is None else _changed(earlier, given)
        if given and "name" in given:
            check_new_name(given["name"], address, labels)
        _check_fit(binary, labels, address, label)
        if label != Label():
            labels.by_address[address] = label
    was = f"; it was {earlier.name}" if earlier.name not in (None, label.name) else ""
    document = {"address": address, "name": None, **label.to_json(), "earlier": earlier.name}
    return QueryResult(
        document | {"file": str(labels_path(binary.sha256))}, [f"{address:#x} is {describe_label(label)}{was}"]
    )


def _changed(label: Label, given: dict[str, str]) -> Label:
    parsers: dict[str, Any] = {"size": _parse_size, "type": parse_type, "signature": parse_signature}
    changes = {key: parsers.get(key, str)(text) if text.strip() else None for key, text in given.items()}
    if sum(changes.get(key) is not None for key in parsers) > 1:
        raise BadInputError("give only one of --size, --type and --signature: a type has its own size")
    if len(given.get("comment", "")) > COMMENT_CHARACTERS_MAX:
        raise BadInputError(f"a comment has at most {COMMENT_CHARACTERS_MAX:,} characters; write a finding instead")
    replaced = dict.fromkeys(parsers) if any(changes.get(key) for key in parsers) else {}
    return label._replace(**replaced | changes)


def _parse_size(text: str) -> int:
    if not (size := parse_number(text, "a size")):
        raise BadInputError("a size of 0 covers nothing; give the number of bytes")
    return size


def _check_fit(binary: Binary, labels: Labels, address: int, label: Label) -> None:
    image = binary.outline
    section, size = image.section_at(address), label.size or 0
    if label.type:
        size = TypeLayout(labels.structures, image.pointer_bytes).size(label.type)
    if section and address + size > section.end:
        raise BadInputError(f"{size:,} bytes at {address:#x} would pass the end of {section.name}, at {section.end:#x}")
    if label.signature and not (image.is_code(address) or address in image.imports):
        raise BadInputError(f"{address:#x} is neither code nor an import, so it has no signature; give --type")
    if label.signature and label.signature.convention not in (None, *(usual := CONVENTIONS[image.pointer_bytes])):
        problem = f"{label.signature.convention} is not a convention of {8 * image.pointer_bytes}-bit code"
        raise BadInputError(f"{problem}; leave it out, or use {' or '.join(usual)}")


def list_structures(binary: Binary, page: ResultPage, name: str | None) -> QueryResult:
    declared = binary.labels.structures
    if name is not None and name not in declared:
        raise BadInputError(unknown("structure", name, declared))
    names = sorted(declared) if name is None else [name]
    structures = [_describe(binary.types, each) for each in page.of(names)]
    lines = [*(line for each in structures for line in _structure_lines(each)), *page.footer(len(names), "structures")]
    return QueryResult({"structures": structures, **page.counts(len(names))}, lines or ["No structure is declared."])


def declare_structure(binary: Binary, name: str, fields: Sequence[str], size: str | None) -> QueryResult:
    """Adds fields, each `NAME:TYPE` or `NAME:TYPE@OFFSET`. One may change, move or rename a field, but not two."""
    check_structure_name(name)
    width = binary.outline.pointer_bytes
    with edit_labels(binary.sha256, binary.path.name, width) as labels:
        layout, structure = TypeLayout(dict(labels.structures), width), labels.structures.get(name, Structure({}))
        added: dict[str, Field] = {}
        end = max((offset + layout.size(kind) for offset, kind in structure.fields.values()), default=0)
        for member, kind, offset in map(_parse_field, fields):
            if member in added:
                raise BadInputError(f"the field {quote(member)} is given twice; keep one")
            if offset is None:
                earlier = structure.fields.get(member)
                offset = earlier.offset if earlier else end + -end % layout.alignment(kind)
            added[member], end = Field(offset, kind), offset + layout.size(kind)
        offsets = {each.offset for each in added.values()}
        _check_none_lost(name, structure.fields, added)
        kept = {member: each for member, each in structure.fields.items() if each.offset not in offsets}
        new_size = structure.size if size is None else _parse_size(size) if size.strip() else None
        labels.structures[name] = Structure(kept := kept | added, new_size)
    replaced = {member: each for member, each in structure.fields.items() if kept.get(member) != each}
    return _changed_structure(binary, labels, name, replaced)


def _check_none_lost(name: str, fields: dict[str, Field], added: dict[str, Field]) -> None:
    """Refuses to move a field onto another, unless that one or the place that is left gets a new declaration too."""
    others = {each.offset: member for member, each in fields.items() if member not in added}
    offsets = {each.offset for each in added.values()}
    for member, each in added.items():
        if member in fields and each.offset in others and fields[member].offset not in offsets:
            other = others[each.offset]
            raise BadInputError(
                f"{name}.{member} is at {fields[member].offset:#x}, and moving it to {each.offset:#x} would remove "
                f"{other}; give {other} its new offset too, or first remove one of them with --remove"
            )


def _parse_field(text: str) -> tuple[str, DataType, int | None]:
    if not (found := re.fullmatch(r"([^:@]+):([^@]+)(?:@(.+))?", text)):
        raise BadInputError(f"{quote(text)} is not a field; write NAME:TYPE or NAME:TYPE@OFFSET, as in hp:i32@0x10")
    check_identifier(name := found[1].strip(), "field")
    return name, parse_type(found[2]), None if found[3] is None else parse_number(found[3], "an offset")


def remove_from_structure(binary: Binary, name: str, fields: Sequence[str]) -> QueryResult:
    """Removes the fields with these names, or the whole structure if there are none."""
    with edit_labels(binary.sha256, binary.path.name, binary.outline.pointer_bytes) as labels:
        if name not in labels.structures:
            raise BadInputError(unknown("structure", name, labels.structures))
        for member in fields:
            if labels.structures[name].fields.pop(member, None) is None:
                raise BadInputError(unknown("field", member, labels.structures[name].fields))
        if not fields:
            del labels.structures[name]
            if user := next(_users(labels, name), None):
                raise BadInputError(f"{name} is the type of {user}; change that first")
    return _changed_structure(binary, labels, name)


def _users(labels: Labels, name: str) -> Iterator[str]:
    """What contains a structure. A pointer to one needs no declaration."""
    for address, each in labels.by_address.items():
        if each.type and each.type.element == DataType(name):
            yield each.name or hex(address)
    for owner, structure in labels.structures.items():
        yield from (f"{owner}.{key}" for key, each in structure.fields.items() if each.type.element == DataType(name))


def _changed_structure(
    binary: Binary, labels: Labels, name: str, replaced: dict[str, Field] | None = None
) -> QueryResult:
    structures = [_describe(labels.layout(binary.outline.pointer_bytes), name)] if name in labels.structures else []
    lines = list(_structure_lines(structures[0])) if structures else [f"Removed {name}."]
    earlier = structure_to_json(Structure(replaced or {}))["fields"]
    lines += [f"Replaced {member}:{each['type']}@{each['offset']:#x}." for member, each in earlier.items()]
    return QueryResult({"structures": structures, "replaced": earlier, "file": str(labels_path(binary.sha256))}, lines)


def _describe(layout: TypeLayout, name: str) -> Document:
    return {"name": name, **structure_to_json(layout.structures[name]), "size": layout.size(DataType(name))}


def _structure_lines(structure: Document) -> Iterator[str]:
    yield f"{structure['name']}, {structure['size']} bytes"
    yield from (f"  +{each['offset']:#x} {name}: {each['type']}" for name, each in structure["fields"].items())
