"""Splits a Markdown report into findings at its headings."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from markdown_it import MarkdownIt

from lastro.memory.notes.identifiers import FINDING, make_id, slug

SECTION_CHARACTERS_MAX = 4_000
"""About a thousand tokens, so that any one finding can be read within a query's budget."""
TITLE_CHARACTERS_MAX = 200
TOPIC_DEPTH = 2
"""A heading this near the top names a topic even if it has none below it."""
_DEAD = "REFUTED|SUPERSEDED|RETRACTED|REVERTED|OBSOLETE|WRONG"
_MARKED_DEAD = re.compile(rf"\b(?:{_DEAD})\b|(?<=[(\[])(?i:{_DEAD})\b")
Imported = tuple[dict[str, Any], str]
"""A finding's front matter and body."""


@dataclass(frozen=True)
class _Heading:
    level: int
    text: str
    start: int
    end: int
    """Its first line, and the line after its last."""


def split_report(text: str, source: str, stem: str) -> Iterator[Imported]:
    """A finding's id comes from its headings and text, so the same section always gives the same finding."""
    lines = text.split("\n")
    headings, block_starts = _outline(text)
    above: list[_Heading] = []
    seen: Counter[str] = Counter()
    for heading, following in pairwise([_Heading(7, stem, 0, 0), *headings, _Heading(0, "", len(lines), 0)]):
        above = [*(each for each in above if each.level < heading.level), heading]
        has_children, trail = following.level > heading.level, [each.text for each in above]
        parts = list(_parts(lines, heading.end, following.start, block_starts))
        if len(heading.text) > TITLE_CHARACTERS_MAX:
            parts = list(_parts(lines, heading.start, following.start, block_starts))
        mark = _MARKED_DEAD.search(heading.text)
        # A heading with no text is kept in its subsections' evidence. Without any, it becomes a finding itself.
        for number, part in enumerate(parts or ([] if has_children or not heading.end else [""]), 1):
            seen[origin := "\n".join([*(trail if heading.end else ()), part])] += 1
            title = (heading.text or stem)[:TITLE_CHARACTERS_MAX]
            topics = trail if has_children or len(trail) <= TOPIC_DEPTH else trail[:-1]
            location = " > ".join(each[:TITLE_CHARACTERS_MAX] for each in trail)
            matter = {
                "id": make_id(FINDING, f"{seen[origin]}\n{origin}"),
                "title": f"{title} (part {number} of {len(parts)})" if len(parts) > 1 else title,
                "topics": list(dict.fromkeys(filter(None, map(_topic, topics)))) or [slug(stem) or "report"],
                "status": "disputed" if mark else "current",
                **({"reason": f"its heading says {mark[0]}"} if mark else {}),
                "evidence": [f"imported from {source}, line {heading.start + 1}: {location}"],
            }
            yield matter, part


def _topic(heading: str) -> str:
    """The heading as a topic, without its section number."""
    return slug(re.sub(r"^[0-9]{1,3}(?:\.[0-9]+)*[.)]?\s+(?=\S)", "", heading))


def _outline(text: str) -> tuple[list[_Heading], set[int]]:
    """The headings that are not inside a list, a quotation or code, and the lines at which blocks and items start."""
    # The report's own front matter would read as a heading.
    matter = re.match(r"---\n\w[^\n]*:.*?\n---\n", text, re.DOTALL)
    prose = "\n" * matter[0].count("\n") + text[matter.end() :] if matter else text
    tokens = MarkdownIt().disable("inline").parse(prose)
    headings = [
        _Heading(int(token.tag[1]), " ".join(inner.content.split()), token.map[0], token.map[1])
        for token, inner in pairwise(tokens)
        if token.type == "heading_open" and token.level == 0 and token.map
    ]
    return headings, {token.map[0] for token in tokens if token.map and token.level <= 1}


def _parts(lines: Sequence[str], start: int, end: int, block_starts: set[int]) -> Iterator[str]:
    """Splits a long section between blocks if that is enough, or else between lines or words."""
    cuts = [start, *(line for line in range(start + 1, end) if line in block_starts), end]
    part = ""
    for first, last in pairwise(cuts):
        block = [f"{line}\n" for line in lines[first:last]]
        whole = "".join(block)
        for piece in (
            [whole] if len(whole) <= SECTION_CHARACTERS_MAX else (each for line in block for each in _cut(line))
        ):
            if len(part) + len(piece) > SECTION_CHARACTERS_MAX:
                yield from [part.strip("\n")] if part.strip() else ()
                part = ""
            part += piece
    if part.strip():
        yield part.strip("\n")


def _cut(line: str) -> Iterator[str]:
    start = 0
    while len(line) - start > SECTION_CHARACTERS_MAX:
        end = line.rfind(" ", start, start + SECTION_CHARACTERS_MAX) + 1 or start + SECTION_CHARACTERS_MAX
        yield line[start:end]
        start = end
    yield line[start:]
