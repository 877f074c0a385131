"""Reads what a decision record says of its own standing, such as "Accepted. Partly superseded by [7. ...](0007.md)"."""

import re
from dataclasses import dataclass, field
from urllib.parse import unquote

from lastro.memory.words import fold

SAID = "its record says: "
_WORDS = {
    "refuted": "refuted rejected declined disproved disproven false wrong invalid",
    "reverted": "reverted withdrawn retracted abandoned cancelled canceled",
    "superseded": "superseded superceded replaced deprecated obsolete obsoleted retired outdated dead",
    "disputed": "disputed contested",
    "current": "current accepted approved adopted active confirmed verified valid decided implemented done final",
    "proposed": "proposed draft pending unverified unconfirmed hypothesis",
}
"""Where a record lists several without dates, the first here wins: it keeps its earlier ones as history."""
_STATUS_OF = {word: status for status, words in _WORDS.items() for word in words.split()}
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_LINK = re.compile(r"\[(?:[^\[\]]|\[[^\[\]]*\]){0,300}\]\(<?([^)>#]{0,300})[^)]{0,300}\)")
_UNSAID = re.compile(r"~~[^~]*~~|\[ \][^\n\[]*|\[[xX]\]")
"""What is struck through, and the boxes of a list of choices."""
_VERB = re.compile(
    r"\b(?:(?P<replaced>super[sc]eded|(?:replaced|obsoleted|refuted)(?=\s+(?:in part\s+)?by\b)|in favou?r of)"
    r"|(?P<replaces>super[sc]edes|replaces|obsoletes)|(?P<amended>amended(?=\s+by\b))|(?P<amends>amends)"
    r"|(?P<other>relate[sd]|clarifie[sd]|see also|depends|extend(?:s|ed)|because|since|kept))\b",
    re.IGNORECASE,
)
_NOT_SO = re.compile(r"\b(?:not|never|be)\s+(?:yet\s+|been\s+)*$", re.IGNORECASE)
_PARTLY = re.compile(r"\bpart(?:ly|ial|ially)\b|\bin part\b|\bparts? of\b|\bexcept\b|\bonly\b", re.IGNORECASE)
_NOTHING = re.compile(r"(?:\s*by)?[\s:]*(?:none|n/?a|nothing|tbd|[-\u2013\u2014]+)?[\s.]*", re.IGNORECASE)


@dataclass
class Said:
    """Other records are named by file, id or number, as this one names them."""

    status: str = "current"
    reason: str = ""
    links: dict[str, list[str]] = field(default_factory=lambda: {name: [] for name in _VERB.groupindex})


def read_status(text: str) -> Said:
    said, found = Said(), []
    statements = _statements(text)
    for statement in statements:
        status = _read_links(statement, said) or _opening_status(statement)
        if status:
            found.append((max(_DATE.findall(statement), default=""), status))
    if all(date for date, _ in found):
        found = [each for each in found if each[0] == max(found)[0]]
    is_plain = not statements or any(_VERB.search(each) for each in statements)
    status = min((status for _, status in found), key=list(_WORDS).index, default="current" if is_plain else "proposed")
    said.status = "disputed" if status == "proposed" else status
    if said.status != "current":
        said.reason = SAID + " ".join(_LINK.sub(lambda link: link[1], _UNSAID.sub("", text)).split())[:200]
    return said


def _statements(text: str) -> list[str]:
    """Sentences, items and rows. A link's own words may be anything, so only its target is kept, in hexadecimal."""
    plain = _LINK.sub(lambda link: f" <{unquote(link[1]).encode().hex()}> ", _UNSAID.sub("", text))
    # A line that goes on in lower case is the same sentence, wrapped.
    parts = re.split(r"\n(?![a-z])|;|(?<=[^0-9])\.\s", plain)
    return [words for part in parts if (words := " ".join(re.sub(r"[*_`|]", " ", part).split()))]


def _read_links(statement: str, said: Said) -> str | None:
    """Notes its links, and gives the status that they imply, if any."""
    verbs, status = list(_VERB.finditer(statement)), None
    starts, ends = [0, *(each.end() for each in verbs)], [*(each.start() for each in verbs[1:]), None]
    for verb, start, end in zip(verbs, starts, ends, strict=False):
        relation, before, after = (
            verb.lastgroup or "",
            statement[start : verb.start()][-30:],
            statement[verb.end() : end],
        )
        is_a_blank = re.match(r"\s*by\b", after, re.IGNORECASE) and _NOTHING.fullmatch(after)
        if _NOT_SO.search(before) or is_a_blank:
            status = status or (None if before.strip(" -+") else "current")
            continue
        if _PARTLY.search(before + after):
            relation = {"replaced": "amended", "replaces": "amends"}.get(relation, relation)
        said.links[relation] += (named := _references(after))
        if relation == "replaced":
            opening = _opening_status(statement)
            status = opening if opening in ("refuted", "reverted") else "superseded"
        elif relation == "amended" and status is None:
            status = "current" if named else "disputed"
    return status


def _opening_status(statement: str) -> str | None:
    """Later words are prose, in which "rejected" may be about something else."""
    found = re.match(r"[^a-z]*(?:status\W+)?(not yet |not |no longer )?([a-z]+)", fold(statement))
    status = found and _STATUS_OF.get(found[2])
    if found and found[1] and status:
        negated = {"not yet ": "proposed", "not ": "refuted", "no longer ": "superseded"}[found[1]]
        return negated if status == "current" else None
    return status


def _references(text: str) -> list[str]:
    """Link targets if there are any, else ids and file names, else the numbers that follow the verb at once."""
    if links := re.findall(r"<((?:[0-9a-f]{2})+)>", text):
        return [bytes.fromhex(link).decode(errors="replace") for link in links]
    if named := re.findall(r"\bF-[0-9][0-9A-Za-z]*|[\w.-]+\.md\b", text):
        return named
    opening = re.match(r"(?i)(?:\W|in part|by|decisions?|records?|and|[0-9])*", _DATE.sub("x", text))
    return re.findall(r"(?i)\bADR[- ]?([0-9]+)", text) or re.findall(r"[0-9]{1,6}", opening[0] if opening else "")
