"""Extracts a decision record's title, number and status from the common Markdown and reStructuredText layouts."""

import re
from collections.abc import Iterator

from lastro.memory.notes.front_matter import key_name

HEAD_LINES = 40
_KEYS = (
    "id|status|topics?|tags|evidence|date|super[sc]edes|replaces|obsoletes"
    "|(?:super[sc]eded|replaced|obsoleted|refuted)[ _-]by|depends[ _-]on"
)
_KEY_LINE = re.compile(
    rf"(?:^[-*+>#|: \t]*|[|\u00b7][* \t]*)({_KEYS})[*_ \t]*(?::|\|(?= *[^|\n]*\| *$))(?:\*\*|__)?[ \t]*([^|\u00b7\n]*)",
    re.IGNORECASE | re.MULTILINE,
)
_STATUS_SECTION = re.compile(
    r"^(?:#+[ 0-9.*_]*status[:*_ #]*|\*\*status:?\*\*:? *)$(.*?)(?=^#|^\*\*\w+:?\*\*:? *$|\Z)",
    re.IGNORECASE | re.MULTILINE | re.DOTALL,
)
_NOT_PROSE = re.compile(r"^(`{3,}|~{3,}).*?(?:^\1|\Z)|<!--.*?(?:-->|\Z)", re.MULTILINE | re.DOTALL)
_LINK_LINE = re.compile(r"(?im)^[-*+> \t]*((?:partly |partially )?super[sc]ede(?:d by|s)\b[*:_ ]*(?:\[|ADR|F-).*)$")
_OTHERS = r"(?i:\b(?:options?|alternatives?|related)\b)"
_ALTERNATIVES = re.compile(r"(?ims)^(##+) [^\n]*\b(?:options?|alternatives?)\b[^\n]*$.*?(?=^(?!\1#)#+ |\Z)")
_FIELD = r":?[A-Za-z][\w-]*(?: [Bb]y)?:(?=\s)"
_TITLE = re.compile(r"^(?:#+ +(.+?)[ #]*|:?title:[ \t]+(\S.*))$", re.IGNORECASE | re.MULTILINE)
_UNDERLINED = re.compile(rf"(?m)^(?!{_FIELD}[^\n]*\n-|[#|>]|[-*+] )(\S.*)\n(?:=+|-{{2,}}) *$")
_RST_HEADING = re.compile(
    r"""(?m)^(?:([-=~^*#+`"'])\1{2,} *\n +|([-=~^*#+`"'])\2{2,} *\n)?(\S.*)\n([-=~^*#+`"'])\4{2,} *$"""
)
_RST_NOT_PROSE = re.compile(
    r"(?m)(?:^\.\.(?! +(?:note|warning|attention|important)::)(?: .*)?|:: *)$(?:\n(?:[ \t].*)?$)*"
)
_RST_LINK = re.compile(r"(?::(\w+):)?`(?:[^`<]*<([^`>]+)>|([^`]+))`_{0,2}")


def prose_of(body: str, *, is_rst: bool = False) -> str:
    """The body as Markdown with `#` headings, without code, comments and alternatives, which have other statuses."""
    body = _from_rst(body) if is_rst else _NOT_PROSE.sub("", body)
    # A header's value may go on in indented lines.
    body = re.sub(rf"(?m)^{_FIELD}.*(?:\n[ \t]+(?![-*+] )\S.*)+", lambda field: " ".join(field[0].split()), body)
    body = _UNDERLINED.sub(r"## \1", body)
    if (first := _TITLE.search(body)) and first[1] and not re.match(r"(?i)\W*status\b", first[1]):
        body = f"{body[: first.start()]}# {first[1]}{body[first.end() :]}"
    return _ALTERNATIVES.sub("", body)


def _from_rst(text: str) -> str:
    def link(found: re.Match[str]) -> str:
        role, target = found[1], found[2] or found[3]
        if role in ("pep", "rfc"):
            return f"{role.upper()} {target}"
        return f"[]({target})" if role in ("doc", "ref") or found[2] else target

    text = _RST_NOT_PROSE.sub("", _RST_HEADING.sub(r"## \3", text))
    lines = re.sub(r"(?m)^\.\. +\w+:: *", "", text).split("\n")
    # Only where another record may be named, so that a title keeps its words.
    return "\n".join(line if _TITLE.match(line) else _RST_LINK.sub(link, line) for line in lines)


def find_title(prose: str) -> str | None:
    """The first heading, or a `Title:` line above that."""
    found = _TITLE.search(prose)
    return found and (found[1] or found[2])


def find_number(prose: str) -> tuple[str, int] | None:
    """The series and number of a first header such as `PEP: 8`."""
    found = re.match(r"\s*(?:#.*\s*)?:?([A-Z]{2,8}): *([0-9]{1,6}) *$", prose, re.MULTILINE)
    return (found[1].lower(), int(found[2])) if found and found[1] != "ID" else None


def find_keys(prose: str) -> dict[str, str]:
    """Metadata from tables and from lines such as `* Status: accepted`, above the first section on something else."""
    top = "\n".join(prose.split("\n")[:HEAD_LINES])
    head = re.split(r"(?im)^##+ (?![ 0-9.*_]*(?:status|meta|header|info|detail|adr|decision record|$))", top[1:])[0]
    head = top[:1] + head
    pairs = [*_KEY_LINE.findall(re.sub(r"(?m)^\|.*\|.*\|.*\n\|?[-:| ]+$", "", head)), *_columns(head)]
    return {key_name(key): value.strip() for key, value in reversed(pairs) if value.strip()}


def find_statements(prose: str) -> list[str]:
    """The record's status section, and any line that links it to another record."""
    section = _STATUS_SECTION.search(prose)
    own = section[1].strip() if section else ""
    return [own, *(line for line in _LINK_LINE.findall(prose) if line not in own)]


def _columns(head: str) -> Iterator[tuple[str, str]]:
    """Keys and values from a table that has the keys as its headings and the values in its last row."""
    for table in re.findall(r"(?m)(?:^\|.*\n?){3,}", head):
        headings, _, *rows = (line.strip().strip("|").split("|") for line in table.strip().split("\n"))
        for heading, value in () if re.search(_OTHERS, "|".join(headings)) else zip(headings, rows[-1], strict=False):
            if re.fullmatch(_KEYS, key := heading.strip(" *_"), re.IGNORECASE):
                yield key, value
