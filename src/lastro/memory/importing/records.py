"""Reads a folder with one record in each file: adr-tools, MADR, or findings that already have ids."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from lastro.core.documents import FORMAT
from lastro.memory import front_matter
from lastro.memory.importing import headers
from lastro.memory.importing.statuses import Said, read_status
from lastro.memory.notes import id_in_name
from lastro.memory.store import read_text
from lastro.memory.words import FINDING, ID, make_id, slug

_NOT_RECORDS = re.compile(
    r"readme|_?index|toc|(?:[0-9]+-)?(?:m?adr[-_])?template(?:[-_](?:bare|minimal))*", re.IGNORECASE
)
_LINK_KEYS = {
    "superseded_by": "Superseded by",
    "superceded_by": "Superseded by",
    "refuted_by": "Refuted by",
    "supersedes": "Supersedes",
    "supercedes": "Supersedes",
}


@dataclass
class Record:
    path: Path
    matter: dict[str, Any]
    body: str
    said: Said
    states_status: bool


def record_files(folder: Path) -> list[Path]:
    files = (path for path in folder.rglob("*") if path.suffix.lower() in (".md", ".markdown") and path.is_file())
    visible = (path for path in files if not any(part[0] == "." for part in path.relative_to(folder).parts))
    return sorted(path for path in visible if not _NOT_RECORDS.fullmatch(path.stem))


def read_record(path: Path, source: str) -> Record:
    text = read_text(path)
    front_matter.check_merged(text)
    matter, body = front_matter.split(text)
    prose = headers.prose_of(body)
    keys: dict[str, Any] = headers.find_keys(prose) | (matter or {})
    if not str(keys.get("format", FORMAT)).isdecimal():
        keys["source_format"] = keys.pop("format")
    title = str(keys.get("title") or headers.find_title(prose) or path.stem)
    id_ = _own_id(path, str(keys.pop("id", "")), title) or make_id(FINDING, source)
    standing = _standing(keys, prose)
    said = read_status(standing)
    topics = [each for key in ("topics", "topic", "tags") for each in _listed(keys.pop(key, []))]
    ours = {
        "id": id_,
        "title": re.sub(rf"(?i)^(?:{id_}|ADR[- ]?[0-9]+)\b[\s:.\u2013\u2014-]*|^[0-9]+\. +", "", title) or title,
        "topics": list(dict.fromkeys(filter(None, map(slug, topics)))) or ["decisions"],
        "status": said.status,
        "reason": keys.get("reason") or said.reason,
        "evidence": keys.get("evidence") or [f"imported from {source}"],
    }
    return Record(path, {**ours, **keys, **ours}, body, said, states_status=bool(standing.strip()))


def link_records(records: Sequence[Record]) -> Iterator[str]:
    """Turns each mention of another record into its id, and yields a warning for each that names none."""
    names = {(each.path.parent, name): each for each in records for name in _names(each)}
    names |= {(Path(), name): each for each in records for name in (each.matter["id"], each.path.stem.casefold())}
    whole: dict[tuple[str, str], None] = {}
    partial: dict[tuple[str, str], None] = {}
    for record in records:
        for relation, pairs in (("replaced", whole), ("replaces", whole), ("amended", partial), ("amends", partial)):
            for mention in record.said.links[relation]:
                name = _name_of(mention)
                other = names.get((record.path.parent, name)) or names.get((Path(), name))
                other_id = other.matter["id"] if other else name if ID.fullmatch(name) else None
                if other_id is None:
                    yield f"{record.path.name} names {mention!r}, which is not among the records"
                elif other is not record:
                    pair = (record.matter["id"], other_id)
                    pairs[pair if relation.endswith("ed") else pair[::-1]] = None
    _apply(
        {record.matter["id"]: record for record in records},
        [pair for pair in whole if pair not in partial],
        list(partial),
    )


def _apply(records: dict[str, Record], whole: list[tuple[str, str]], partial: list[tuple[str, str]]) -> None:
    for old, new in whole:
        # A mere proposal to supersede a record does not, unless that record says so itself.
        is_in_force = new not in records or records[new].said.status in ("current", "superseded")
        if old in records and (is_in_force or records[old].said.links["replaced"]):
            records[old].matter.setdefault("superseded_by", []).append(new)
            if records[old].matter["status"] in ("current", "disputed"):
                records[old].matter["status"] = "superseded"
        elif old not in records and is_in_force:
            records[new].matter.setdefault("supersedes", []).append(old)
    for old, new in (pair for pair in partial if pair[0] in records):
        records[old].matter.setdefault("partly_superseded_by", []).append(new)


def _standing(keys: dict[str, Any], prose: str) -> str:
    """All that it says of its status and its links to others, as one text. The keys are taken out."""
    links = [f"{verb} {each}" for key, verb in _LINK_KEYS.items() for each in _listed(keys.pop(key, []), split=False)]
    status = _listed(keys.pop("status", ""), split=False)
    return "\n\n".join([*status, *links, *headers.find_statements(prose)])


def _listed(value: Any, *, split: bool = True) -> list[str]:
    values = value if isinstance(value, list) else [value]
    texts = [str(each.get("id", "")) if isinstance(each, dict) else str(each) for each in values]
    parts = [part for text in texts for part in (text.split(",") if split else [text])]
    return [part for part in parts if part.strip(" []-~").lower() not in ("", "none", "null", "n/a")]


def _own_id(path: Path, stated: str, title: str) -> str | None:
    if ID.fullmatch(stated.strip().upper()) and stated.strip().upper()[0] == FINDING:
        return stated.strip().upper()
    in_title = re.match(r"F-[0-9][0-9A-Z]{2,19}\b(?=\s*[:.\u2013\u2014-])", title)
    return id_in_name(path, FINDING) or (in_title and in_title[0])


def _names(record: Record) -> Iterator[str]:
    yield record.path.stem.casefold()
    if number := re.match(r"(?:adr|f)?[-_ ]?([0-9]{1,6})(?![0-9])", record.path.name, re.IGNORECASE):
        yield str(int(number[1]))


def _name_of(mention: str) -> str:
    if mention.isdecimal():
        return str(int(mention[:9]))
    return mention.upper() if ID.fullmatch(mention.upper()) else PurePosixPath(mention).stem.casefold()
