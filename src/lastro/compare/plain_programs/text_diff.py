"""An aligned diff of two texts, with invisible characters made visible."""

from collections.abc import Iterator, Sequence
from itertools import islice

from lastro.compare.diagnosis.formatting import common_prefix_length
from lastro.compare.plain_programs.alignment import Partners
from lastro.compare.plain_programs.values import displayed
from lastro.core.names import printable

CONTEXT_LINES = 2
LINES_MAX = 40
WIDTH = 120
SPACE = "\N{MIDDLE DOT}"

Text = tuple[str, str]
"""A line, and its end."""
_Row = tuple[int | None, int | None]


def aligned_diff(original: Sequence[Text], remake: Sequence[Text], partners: Partners) -> list[str]:
    """Lines of the original start with `-` and those of the remake with `+`, each with its number on its own side."""
    rows = list(_rows(partners, len(remake)))
    differing = (
        at for at, (one, other) in enumerate(rows) if one is None or other is None or original[one] != remake[other]
    )
    marked = set(islice(differing, LINES_MAX + 1))
    shown = sorted({near for at in marked for near in range(max(at - CONTEXT_LINES, 0), at + CONTEXT_LINES + 1)})
    lines, digits = [], len(str(max(len(original), len(remake))))
    for earlier, at in zip([None, *shown], shown, strict=False):
        if at >= len(rows):
            break
        lines += ["..."] * (earlier is not None and earlier != at - 1)
        one, other = rows[at]
        sides = [("-", one, original), ("+", other, remake)] if at in marked else [(" ", one, original)]
        texts = [side[index] for _, index, side in sides if index is not None]
        start = max(common_prefix_length(texts[0][0], texts[-1][0]) - WIDTH // 2, 0) if len(texts) == 2 else 0
        for sign, index, side in sides:
            if index is not None:
                # A carriage return alone looks like the end of a line, but is often a character within one.
                shows_end = texts[0][1] != texts[-1][1] or side[index][1] == "\r"
                lines.append(f"{sign} {index + 1:{digits}} | {_visible(*side[index], start, shows_end=shows_end)}")
    return lines[:LINES_MAX] + ["..."] * (len(lines) > LINES_MAX)


def _rows(partners: Partners, count: int) -> Iterator[_Row]:
    at = 0
    for index, partner in enumerate(partners):
        if partner is not None:
            yield from ((None, extra) for extra in range(at, partner))
            at = partner + 1
        yield index, partner
    yield from ((None, extra) for extra in range(at, count))


def _visible(text: str, end: str, start: int, *, shows_end: bool) -> str:
    part = text[start : start + WIDTH]
    is_cut = len(text) > start + WIDTH
    body = part if is_cut else part.rstrip(" ")
    shown = "..." * bool(start) + printable(displayed(body)) + ("..." if is_cut else SPACE * (len(part) - len(body)))
    return shown + ((printable(end) or " (no line end)") if shows_end else "")
