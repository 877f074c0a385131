"""Parses the status of a decision record, such as "Accepted. Partly superseded by [7. ...](0007.md)"."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace

from lastro.memory.importing.cross_references import MARKDOWN_LINK, Mention, find_mentions, hide_links
from lastro.memory.notes.identifiers import normalise_text

REASON_PREFIX = "its record says: "
_WORDS = {
    "refuted": "refuted rejected declined disproved disproven false wrong invalid",
    "reverted": "reverted withdrawn retracted abandoned cancelled canceled",
    "superseded": "superseded superceded replaced deprecated obsolete obsoleted retired outdated dead",
    "disputed": "disputed contested",
    "current": "current accepted approved adopted active confirmed verified valid decided implemented done final",
    "proposed": "proposed draft pending unverified unconfirmed hypothesis",
}
"""The words for each status. Records keep old statuses as history, so among undated ones the first here wins."""
_STATUS_OF = {word: status for status, words in _WORDS.items() for word in words.split()}
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_IGNORED = re.compile(r"~~[^~]*~~|\[ \][^\n\[]*|\[[xX]\]")
"""Struck-through text, unticked choices, and the boxes of ticked ones."""
_VERB = re.compile(
    r"\b(?:(?P<replaced>super[sc]eded|(?:replaced|obsoleted|refuted)(?=\s+(?:in part\s+)?by\b)|in favou?r of)"
    r"|(?P<replaces>super[sc]edes|replaces|obsoletes)|(?P<amended>amended(?=\s+by\b))|(?P<amends>amends)"
    r"|(?P<other>relate[sd]|builds on|clarifie[sd]|see also|depends|extend(?:s|ed)|because|since|kept))\b",
    re.IGNORECASE,
)
_NEGATION = re.compile(r"\b(?:not|never|be|no longer)\s+(?:yet\s+|been\s+)*$", re.IGNORECASE)
_PARTLY = re.compile(
    r"\bpart(?:ly|ial|ially)\b|\bin part\b|\bparts? of\b|\bexcept\b|\bonly\b|\b(?:sections?|paragraphs?) [0-9]",
    re.IGNORECASE,
)
_NOTHING = re.compile(
    r"(?:\s*by)?[\s:]*(?:none|no|false|n/?a|nothing|tbd|[-\u2013\u2014]+|\W*(?:\w+[- ])?(?:x{2,}|n{3,})\W*)?"
    r"(?: yet)?[\s.]*",
    re.IGNORECASE,
)
_CONDITION = re.compile(r"\b(?:if|once|when|unless|until|would|will)\b", re.IGNORECASE)
_ANY_STATUS = "|".join(_STATUS_OF)
_CHOICES = re.compile(rf"(?i)^.*?(?:\b(?:{_ANY_STATUS})\b[ *_]*[|/][ *_]*){{2}}\W*(?:{_ANY_STATUS})\b.*$", re.MULTILINE)
"""A line left over from a template, which lists all the choices."""
_ITSELF = re.compile(
    rf"(?:[\W0-9]|\b(?:{_ANY_STATUS}|status|note|update|this|the|it|adr|rfc|pep|decision|record|document|proposal|is|was"
    r"|has|been|now|later|then|since|and|but|on|in|as|of|part|parts|\w+ly|jan\w*|feb\w*|ma[ry]|march|apr\w*|ju[nl]e?"
    r"|aug\w*|sep\w*|oct\w*|nov\w*|dec\w*)\b)*+",
    re.IGNORECASE,
)
"""What may stand before a verb whose subject is the record itself."""
_BY_ITSELF = re.compile(r"\s*by\s+(?:this|the present)(?:\s+(?:one|adr|rfc|pep|decision|record|document))?\W*", re.I)
_AFTER_STATUS = re.compile(
    r"\s*(?:$|:(?!\s*[a-z])|[^a-z\s:]|(?:by|on|in|as|at|after|because|since|due|for|with|from|and|see)\b)"
)


@dataclass
class StatedStatus:
    """The status that a record states, and its references to other records, by relation."""

    status: str = "current"
    reason: str = ""
    links: dict[str, list[Mention]] = field(default_factory=lambda: defaultdict(list))


def read_status(text: str) -> StatedStatus:
    stated, found = StatedStatus(), []
    statements = _statements(text)
    for statement in statements:
        status = _read_links(statement, stated) or _opening_status(statement, is_first=statement is statements[0])
        if status:
            found.append((max(_DATE.findall(statement), default=""), status))
    if all(date for date, _ in found):
        found = [each for each in found if each[0] == max(found)[0]]
    is_plain = not statements or any(_VERB.search(each) for each in statements)
    status = min((status for _, status in found), key=list(_WORDS).index, default="current" if is_plain else "proposed")
    stated.status = "disputed" if status == "proposed" else status
    if stated.status != "current":
        stated.reason = (
            REASON_PREFIX + " ".join(MARKDOWN_LINK.sub(lambda link: link[1], _IGNORED.sub("", text)).split())[:200]
        )
    return stated


def _statements(text: str) -> list[str]:
    """Sentences, items and rows, with their links hidden."""
    plain = hide_links(_CHOICES.sub("undecided", _IGNORED.sub("", text)))
    # A line that goes on in lower case is the same sentence, wrapped.
    parts = re.split(r"\n(?![a-z])|;|(?<=[^0-9])\.\s", plain)
    return [words for part in parts if (words := " ".join(re.sub(r"[*`|]|\b_+|_+\b", " ", part).split()))]


def _read_links(statement: str, stated: StatedStatus) -> str | None:
    """Adds the statement's references to `stated`, and returns the status that they imply, if any."""
    verbs, status, opening = list(_VERB.finditer(statement)), None, _opening_status(statement)
    starts, ends = [0, *(each.end() for each in verbs)], [*(each.start() for each in verbs[1:]), None]
    for verb, start, end in zip(verbs, starts, ends, strict=False):
        before, after = statement[start : verb.start()], statement[verb.end() : end]
        is_a_blank = re.match(r"\s*(?:by\b|:\s*\S)", after, re.IGNORECASE) and _NOTHING.fullmatch(after)
        if _NEGATION.search(before[-30:]) or is_a_blank:
            status = status or (None if before.strip(" -+") else "current")
            continue
        relation, named = _relation(verb, before, after, opening, is_first=not start)
        if _PARTLY.search(before[-30:] + after):
            relation = {"replaced": "amended", "replaces": "amends"}.get(relation, relation)
        stated.links[relation] += named
        if relation == "replaced":
            status = opening if opening in ("refuted", "reverted") else "superseded"
        elif relation == "unclear":
            status = status or "disputed"
        elif relation == "amended" and status is None:
            status = "current" if named else "disputed"
    return status


def _relation(
    verb: re.Match[str], before: str, after: str, opening: str | None, *, is_first: bool
) -> tuple[str, list[Mention]]:
    """How a clause relates the record to which others. It is `unclear` if the record may not be the one superseded."""
    relation, named = verb.lastgroup or "", find_mentions(after)
    subject = re.split(r"[,(:]|\b(?:and|but)\b", before)[-1]
    is_about_itself = re.match(r"(?i)\W*this\b", subject) or (
        _ITSELF.fullmatch(subject) and not any(each.series for each in find_mentions(subject))
    )
    if relation == "replaced":
        if _BY_ITSELF.fullmatch(after):
            return "replaces", find_mentions(re.sub(r"\s(?:is|are)\b", "", subject))
        if verb[0].lower().startswith("in "):
            return ("other" if opening not in ("refuted", "reverted", "superseded") else relation), named
        if (
            opening == "current"
            and is_first
            and named
            and re.match(r" (?!by\b|in\b)[\w<]", after)
            and named[0].is_direct
        ):
            return "replaces", named  # As in "Accepted, and superseded ADR-3".
        is_certain = is_about_itself and not re.search(r"(?i)\b(?:if|once|unless)\b", after)
        return (relation if is_certain else "unclear" if named else "other"), named
    if relation == "replaces" and (not is_about_itself or _CONDITION.search(before + after)):
        return relation, [replace(each, is_direct=False) for each in named]
    return relation, named


def _opening_status(statement: str, *, is_first: bool = True) -> str | None:
    """The status with which the statement begins, if any. In "Rejected options: ...", the word is not a status."""
    found = re.match(r"[^a-z]*(?:status\W+)?(not yet |not |no longer )?([a-z]+)", folded := normalise_text(statement))
    if not (found and (status := _STATUS_OF.get(found[2]))) or not (
        is_first or _AFTER_STATUS.match(folded, found.end())
    ):
        return None
    if not found[1]:
        return status
    if status != "current":
        return None
    if found[1] == "no longer ":
        return "superseded"
    return (
        "refuted" if found[2] in ("accepted", "approved", "adopted", "valid") and " yet" not in folded else "proposed"
    )
