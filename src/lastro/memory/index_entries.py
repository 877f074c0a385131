"""Parses one note into the data that the index stores. It is separate because its parsers are slow to import."""

from pathlib import Path
from typing import Any, NamedTuple

from lastro.memory.notes.identifiers import FINDING, citations
from lastro.memory.notes.schema import NOTE_MODELS, Finding, FixNote
from lastro.memory.store import read_text

_LINKS = ("superseded_by", "partly_superseded_by", "disputed_by", "depends_on", "answers")


class IndexEntry(NamedTuple):
    """The indexed data of one note."""

    id: str
    status: str
    links: dict[str, Any]
    """Everything that can affect whether this or another note may be cited."""
    details: dict[str, Any]
    words: str
    """What is searched, besides the title and the topics."""


def read_entry(path: Path, prefix: str) -> IndexEntry:
    note, body = NOTE_MODELS[prefix].parse(read_text(path), path)
    details: dict[str, Any] = {"title": note.title, "topics": note.topics, "body": body}
    if isinstance(note, Finding):
        evidence = [f"{each.kind}: {each.detail}" for each in note.evidence]
        words = "\n".join(
            [body, note.reason, *(each.detail for each in note.evidence), *(each.quantity for each in note.claims)]
        )
        links = _links(note, "\n".join([note.title, body, *evidence]))
        return IndexEntry(note.id, note.status, links, {**details, "evidence": evidence}, words)
    if isinstance(note, FixNote):
        words = "\n".join([body, note.reason, *note.files])
        return IndexEntry(
            note.id,
            note.status,
            {},
            {**details, "reason": note.reason, "files": note.files, "scenario": note.scenario},
            words,
        )
    return IndexEntry(note.id, "open", {}, details, body)


def _links(finding: Finding, text: str) -> dict[str, Any]:
    links: dict[str, Any] = {name: getattr(finding, name) for name in _LINKS}
    links["supersedes"] = {each.id: each.reason for each in finding.supersedes}
    linked = {finding.id, *(id_ for ids in links.values() for id_ in ids)}
    links["cites"] = list(dict.fromkeys(id_ for _, id_ in citations(text) if id_[0] == FINDING and id_ not in linked))
    links["claims"] = [claim.model_dump(exclude_none=True) for claim in finding.claims]
    links["reason"] = finding.reason
    links["lacks_evidence"] = not finding.evidence
    return {name: value for name, value in links.items() if value}
