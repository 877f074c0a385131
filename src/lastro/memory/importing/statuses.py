"""Reads what a decision record says of its own standing, such as "Accepted. Partly superseded by [7. ...](0007.md)"."""

import re
from dataclasses import dataclass, field
from urllib.parse import unquote

from lastro.memory.words import fold

_WORDS = {
    "refuted": "refuted rejected declined disproved disproven false wrong invalid",
    "reverted": "reverted withdrawn retracted abandoned cancelled canceled",
    "superseded": "deprecated obsolete obsoleted retired outdated",
    "disputed": "disputed contested proposed draft pending unverified unconfirmed hypothesis",
    "current": "current accepted approved adopted active confirmed verified valid decided implemented done final",
}
"""The graver first, since a record keeps its earlier statuses as history."""
_PARTLY = r"\bpart(?:ly|ial|ially)\b|\bin part\b|\bparts? of\b|\bonly\b|\bexcept\b"
_LINK = re.compile(r"\[(?:[^\[\]]|\[[^\[\]]*\]){0,300}\]\(<?([^)>#]{0,300})[^)]{0,300}\)")
_VERB = re.compile(
    r"\b(?:(?P<replaced>super[sc]eded|replaced|obsoleted by)|(?P<replaces>super[sc]edes|replaces|obsoletes)"
    r"|(?P<amended>amended)|(?P<amends>amends)|(?P<other>relate[sd]|clarifie[sd]|see also|depends|extend(?:s|ed)))\b",
    re.IGNORECASE,
)


@dataclass
class Said:
    """Other records are named by file, id or number, as this one names them."""

    status: str = "current"
    reason: str = ""
    links: dict[str, list[str]] = field(default_factory=lambda: {name: [] for name in _VERB.groupindex})


def read_status(text: str) -> Said:
    said = Said()
    # A link's own words may be anything, so only its target is kept. What is struck through is no longer said.
    plain = _LINK.sub(lambda link: f" <{unquote(link[1]).encode().hex()}> ", re.sub(r"~~[^~]*~~", "", text))
    plain = re.sub(r"[*_`]", " ", plain)
    is_replaced = is_amended = False
    for clause in re.split(r"\n\s*\n|\n\s*[-+]\s|;|(?<=[^0-9])\.\s", plain):
        verbs = list(_VERB.finditer(clause))
        for verb, start, end in zip(
            verbs, [0, *(each.end() for each in verbs)], [*(each.start() for each in verbs[1:]), None], strict=False
        ):
            relation = verb.lastgroup or ""
            before = clause[max(start, verb.start() - 30) : verb.start()]
            if re.search(r"\b(?:not|never)\s+(?:yet\s+)?$", before, re.IGNORECASE):
                continue
            if re.search(_PARTLY, before + clause[verb.start() : end], re.IGNORECASE):
                relation = {"replaced": "amended", "replaces": "amends"}.get(relation, relation)
            said.links[relation] += references(clause[verb.end() : end])
            is_replaced, is_amended = is_replaced or relation == "replaced", is_amended or relation == "amended"
    # The status opens a line. Later words are prose, in which "rejected" may be about something else.
    words = set(re.findall(r"^[^a-z\n]*([a-z]+)", fold(plain), re.MULTILINE))
    known = next((status for status, names in _WORDS.items() if words.intersection(names.split())), None)
    if known == "disputed" and words.intersection(_WORDS["current"].split()) and not {"disputed", "contested"} & words:
        known = "current"
    if is_replaced and known not in ("refuted", "reverted"):
        known = "superseded"
    has_links = is_amended or any(said.links.values())
    said.status = known or ("current" if has_links or not words else "disputed")
    if said.status != "current" or (is_amended and not said.links["amended"]):
        said.status = "disputed" if said.status == "current" else said.status
        said.reason = f"its record says: {' '.join(_LINK.sub(lambda link: link[1], text).split())[:200]}"
    return said


def references(text: str) -> list[str]:
    """Link targets if there are any, else ids and file names, else numbers."""
    if links := re.findall(r"<((?:[0-9a-f]{2})+)>", text):
        return [bytes.fromhex(link).decode(errors="replace") for link in links]
    if named := re.findall(r"\bF-[0-9][0-9A-Za-z]*|[\w.-]+\.md\b", text):
        return named
    undated = re.sub(r"[0-9]{4}-[0-9]{2}-[0-9]{2}|\([^()]*\)", " ", text)
    return re.findall(r"(?i)\bADR[- ]?([0-9]+)", text) or re.findall(r"(?<![\w.])[0-9]{1,6}\b", undated)
