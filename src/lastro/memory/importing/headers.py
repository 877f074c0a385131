"""Finds what a record states about itself in its Markdown, in the many ways that people lay that out."""

import re
from collections.abc import Iterator

from lastro.memory.front_matter import key_name

HEAD_LINES = 40
_KEYS = "id|status|topics?|tags|evidence|date|super[sc]edes|(?:super[sc]eded|refuted)[ _-]by|depends[ _-]on"
_KEY_LINE = re.compile(
    rf"(?:^[-*+>#| \t]*|[|\u00b7][* \t]*)({_KEYS})[*_ \t]*(?::|\|(?= *[^|\n]*\| *$))(?:\*\*|__)?[ \t]*([^|\u00b7\n]*)",
    re.IGNORECASE | re.MULTILINE,
)
_STATUS_SECTION = re.compile(
    r"^(?:#+[ 0-9.*_]*status[:*_ #]*|status *\n[-=]+ *|\*\*status:?\*\*:? *)$"
    r"(.*?)(?=^#|^\S[^\n]*\n[-=]{3,}$|^\*\*\w+:?\*\*:? *$|\Z)",
    re.IGNORECASE | re.MULTILINE | re.DOTALL,
)
_NOT_PROSE = re.compile(r"^(`{3,}|~{3,}).*?(?:^\1|\Z)|<!--.*?(?:-->|\Z)", re.MULTILINE | re.DOTALL)
_LINK_LINE = re.compile(r"(?im)^[-*+> \t]*((?:partly |partially )?super[sc]ede(?:d by|s)\b[*:_ ]*(?:\[|ADR|F-).*)$")


def prose_of(body: str) -> str:
    """Without code and comments, where a template's choices stand."""
    return _NOT_PROSE.sub("", body)


def find_title(prose: str) -> str | None:
    heading = re.search(r"^#+ +(.+?)[ #]*$|^(\S.*)\n=+ *$", prose, re.MULTILINE)
    return heading and (heading[1] or heading[2])


def find_keys(prose: str) -> dict[str, str]:
    """From lines such as `* Status: accepted`, and tables, above the first section that is about something else."""
    top = "\n".join(prose.split("\n")[:HEAD_LINES])
    head = re.split(r"(?im)^##+ (?![ 0-9.*_]*(?:status|meta|header|info|detail|adr|decision record|$))", top[1:])[0]
    head = top[:1] + head
    pairs = [*_columns(head), *_KEY_LINE.findall(re.sub(r"(?m)^\|.*\|.*\|.*\n\|?[-:| ]+$", "", head))]
    return {key_name(key): value.strip() for key, value in reversed(pairs) if value.strip()}


def find_statements(prose: str) -> list[str]:
    """Its section on its status, and any line that links it to another record."""
    section = _STATUS_SECTION.search(prose)
    own = section[1].strip() if section else ""
    return [own, *(line for line in _LINK_LINE.findall(prose) if line not in own)]


def _columns(head: str) -> Iterator[tuple[str, str]]:
    """A table with the keys as its headings gives them in its last row."""
    for table in re.findall(r"(?m)(?:^\|.*\n?){3,}", head):
        headings, _, *rows = (line.strip().strip("|").split("|") for line in table.strip().split("\n"))
        for heading, value in zip(headings, rows[-1], strict=False):
            if re.fullmatch(_KEYS, key := heading.strip(" *_"), re.IGNORECASE):
                yield key, value
