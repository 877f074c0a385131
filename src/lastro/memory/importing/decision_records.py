"""Reads a folder with one record in each file: adr-tools, MADR, PEP style, or findings that already have ids."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lastro.core.documents import FORMAT
from lastro.core.names import abridge
from lastro.memory.importing import headers
from lastro.memory.importing.cross_references import RECORD_SUFFIXES, Mention, RecordLookup, RecordNames
from lastro.memory.importing.statuses import StatedStatus, read_status
from lastro.memory.notes import front_matter
from lastro.memory.notes.identifiers import FINDING, ID, make_id, slug
from lastro.memory.notes.schema import id_in_name
from lastro.memory.store import read_text

_NOT_RECORDS = re.compile(
    r"readme|_?index|toc|(?:[0-9]+-)?(?:m?adr[-_])?template(?:[-_](?:bare|minimal))*", re.IGNORECASE
)
_RELATIONS = ("replaced", "replaces", "amended", "amends")
_LINK_KEYS = {
    "superseded_by": "Superseded by",
    "superceded_by": "Superseded by",
    "replaced_by": "Superseded by",
    "obsoleted_by": "Superseded by",
    "refuted_by": "Refuted by",
    "supersedes": "Supersedes",
    "supercedes": "Supersedes",
    "replaces": "Supersedes",
    "obsoletes": "Supersedes",
}


@dataclass
class DecisionRecord:
    """One decision record, with the front matter of the finding that it becomes."""

    path: Path
    matter: dict[str, Any]
    body: str
    stated: StatedStatus
    states_status: bool
    names: RecordNames


def record_files(folder: Path) -> list[Path]:
    files = (path for path in folder.rglob("*") if path.suffix.lower() in RECORD_SUFFIXES and path.is_file())
    visible = (path for path in files if not any(part[0] == "." for part in path.relative_to(folder).parts))
    return sorted(path for path in visible if not _NOT_RECORDS.fullmatch(path.stem))


def read_record(path: Path, source: str) -> DecisionRecord:
    text = read_text(path)
    front_matter.check_merged(text)
    is_rst = path.suffix.lower() == ".rst"
    matter, body = (None, text) if is_rst else front_matter.split(text)
    prose = headers.prose_of(body, is_rst=is_rst)
    keys: dict[str, Any] = headers.find_keys(prose) | (matter or {})
    if not str(keys.get("format", FORMAT)).isdecimal():
        keys["source_format"] = keys.pop("format")
    title = str(keys.get("title") or headers.find_title(prose) or path.stem)
    id_ = _own_id(path, str(keys.pop("id", "")), title) or make_id(FINDING, source)
    status_text = _status_text(keys, prose)
    stated = read_status(status_text)
    topics = [each for key in ("topics", "topic", "tags") for each in _listed(keys.pop(key, []))]
    ours = {
        "id": id_,
        "title": re.sub(rf"(?i)^(?:{id_}|ADR[- ]?[0-9]+)\b[\s:.\u2013\u2014-]*|^[0-9]+\. +", "", title) or title,
        "topics": list(dict.fromkeys(filter(None, map(slug, topics)))) or ["decisions"],
        "status": stated.status,
        "reason": keys.get("reason") or stated.reason,
        "evidence": keys.get("evidence") or [f"imported from {source}"],
    }
    names = RecordNames(path, id_, headers.find_number(prose))
    return DecisionRecord(path, {**ours, **keys, **ours}, body, stated, bool(status_text.strip()), names)


def link_records(records: Sequence[DecisionRecord]) -> Iterator[str]:
    """Links the records that supersede or amend each other, and yields a warning for each unclear reference."""
    directory = RecordLookup([each.names for each in records])
    pairs: dict[str, dict[tuple[str, str], None]] = {relation: {} for relation in _RELATIONS}
    for at, record in enumerate(records):
        for relation in _RELATIONS:
            for mention in record.stated.links[relation]:
                others = [records[each] for each in directory.find(mention, at) if each != at]
                if warning := _why_unclear(relation, mention, others):
                    yield f"{record.path.name} {warning}"
                elif (other := others[0].matter["id"] if others else mention.text) != record.matter["id"]:
                    pair = (record.matter["id"], other)
                    pairs[relation][pair if relation.endswith("ed") else pair[::-1]] = None
    by_id = {record.matter["id"]: record for record in records}
    whole, partial = pairs["replaced"] | pairs["replaces"], pairs["amended"] | pairs["amends"]
    circular = [pair for pair in whole if pair[::-1] in whole and pair not in pairs["replaced"]]
    for names in (sorted(by_id[id_].path.name if id_ in by_id else id_ for id_ in pair) for pair in circular):
        yield f"{names[0]} and {names[1]} supersede each other; correct one, and import again"
    _apply(by_id, [pair for pair in whole if pair not in partial and pair not in circular], list(partial))


def _why_unclear(relation: str, mention: Mention, others: Sequence[DecisionRecord]) -> str | None:
    """Why this reference cannot become a link, or None if it can."""
    remedy = "so no link was made; name its file in the record, or use `lastro findings supersede`"
    if len(others) > 1:
        files = abridge([each.path.name for each in others])
        count = "two" if len(others) == 2 else len(others)
        return f"refers to {mention.text}, which names {count} records ({files}), {remedy}"
    if not others and not ID.fullmatch(mention.text):
        return f"names {mention.text!r}, which is not among the other records"
    if relation == "replaces" and not mention.is_direct:
        return f"names {mention.text!r} without clearly superseding it, so no link was made; check that it still holds"
    return None


def _apply(records: dict[str, DecisionRecord], whole: list[tuple[str, str]], partial: list[tuple[str, str]]) -> None:
    for old, new in whole:
        # A mere proposal to supersede a record does not, unless that record says so itself.
        is_in_force = new not in records or records[new].stated.status in ("current", "superseded")
        if old in records and (is_in_force or records[old].stated.links["replaced"]):
            records[old].matter.setdefault("superseded_by", []).append(new)
            if records[old].matter["status"] in ("current", "disputed"):
                records[old].matter["status"] = "superseded"
        elif old not in records and is_in_force:
            records[new].matter.setdefault("supersedes", []).append(old)
    for old, new in (pair for pair in partial if pair[0] in records):
        records[old].matter.setdefault("partly_superseded_by", []).append(new)


def _status_text(keys: dict[str, Any], prose: str) -> str:
    """Everything that the record says about its status and links, as one text. It removes those from `keys`."""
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
