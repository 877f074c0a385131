"""Where two runs of the original differ from each other, and the lines of `lastro.toml` that would leave that out."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from lastro.compare.output.matching import compare_streams
from lastro.compare.output.streams import Rules, TextStream
from lastro.compare.records import CHANGED, MOVED, Audit, Difference
from lastro.core.names import as_toml
from lastro.lab.batch.layout import Layout
from lastro.lab.batch.reading import Reader
from lastro.lab.output import Output

CLOCK_S = 1.05
"""Between the two runs, so that a clock in seconds shows."""
MASKS_MAX = 10
_WORD = re.compile(r"(?:\d{4}-\d\d-\d\d[ T])?[\w:./+-]+")
_PART = re.compile(r"[^\W_]+|.")


def suggest_loosenings(first: Output, second: Output, reader: Reader) -> list[str]:
    """As they are typed under the original's heading. Empty if the runs agree, or nothing would help."""
    masks: list[str] = []
    lines: list[str] = []
    streams = [("output", reader.stdout, first.stdout, second.stdout), ("", Layout(None), first.stderr, second.stderr)]
    for name in (name for name in first.files if name in second.files):
        streams.append(
            (f"files.{as_toml(name)}", reader.of_file(name)[0], first.files[name].content, second.files[name].content)
        )
    for key, layout, *contents in (each for each in streams if each[2] != each[3]):
        texts = [content.decode(reader.entry.encoding, "replace") for content in contents]
        lines += _for_stream(key, layout, texts, masks)
    if masks:
        lines.append(f"mask = [{', '.join(map(as_toml, list(dict.fromkeys(masks))[:MASKS_MAX]))}]")
    odd = sorted(first.files.keys() - second.files.keys()), sorted(second.files.keys() - first.files.keys())
    if patterns := dict.fromkeys(_glob(*names) for names in zip_longest(*odd)):
        lines.append(f"ignore_files = [{', '.join(map(as_toml, patterns))}]")
    return lines


def _for_stream(key: str, layout: Layout, texts: Sequence[str], masks: list[str]) -> Iterator[str]:
    """`key` is that of the stream's layout, or empty for stderr, which has none. It adds to `masks`."""
    if sorted(texts[0].splitlines()) == sorted(texts[1].splitlines()):
        yield f"{key}.ordered = false" if key else 'ignore = ["stderr"]'
        return
    records, lines = Audit("row", ()), Audit("line", ())
    streams = [TextStream(text, layout, Rules()) for text in texts]
    compare_streams(streams, records if layout.fields else None, lines, layout.declared.key)
    fields = [_field(each) for each in records.gap.listed[CHANGED] if each.field != MOVED]
    for each in lines.gap.listed[CHANGED]:
        if each.field == "text":
            masks += _masks(each.original, each.remake)
        elif layout.is_json:
            fields.append(_field(each))
    if records.gap.counts.total() > records.gap.counts[CHANGED]:
        # The key itself varies.
        pairs = zip(streams[0].records, streams[1].records, strict=False)
        masks += (mask for one, other in pairs for mask in _masks(one.text, other.text))
    elif fields:
        yield f"{key}.ignore = [{', '.join(map(json.dumps, dict.fromkeys(fields)))}]"


def _field(difference: Difference) -> str:
    """Its path, which passes through arrays."""
    path = re.sub(r'\["(.*?)"\]', r".\1", re.sub(r"\[\d+\]", "", difference.field or ""))
    return path.removeprefix(".")


def _masks(one: str, other: str) -> Iterator[str]:
    """One for each word that differs, as narrow as two samples allow."""
    for ours, theirs in zip(_WORD.finditer(one), _WORD.finditer(other), strict=False):
        if ours[0] == theirs[0]:
            continue
        parts = zip_longest(_PART.findall(ours[0]), _PART.findall(theirs[0]), fillvalue="")
        pattern = "".join(_pattern(*each) for each in parts)
        if not (re.fullmatch(pattern, ours[0]) and re.fullmatch(pattern, theirs[0])):
            pattern = r"[\w:./+-]+"
        # A bare number would match every other number too, so it needs its place in the line.
        if len(re.findall(r"[:/-]", pattern.replace("[\\w:./+-]", ""))) < 2:
            before = re.search(r"[^\d]{0,20}$", one[: ours.start()])
            after = re.match(r"[^\d]{0,20}", one[ours.end() :])
            assert before and after
            start = f"(?<={_escape(before[0])})" if before[0] else "^" * (not ours.start())
            end = f"(?={_escape(after[0])})" if after[0] else r"(?=\r?$)" * (ours.end() == len(one))
            pattern = start + pattern + end
        yield pattern


def _pattern(ours: str, theirs: str) -> str:
    if ours.isdigit() and theirs.isdigit():
        return r"\d+"
    return _escape(ours) if ours == theirs and not any(map(str.isdigit, ours)) else r"[^\W_]+"


def _escape(text: str) -> str:
    return re.sub(r"[\\.^$*+?{}\[\]|()]", r"\\\g<0>", text)


def _glob(one: str | None, other: str | None) -> str:
    if not (one and other):
        return str(one or other)
    parts = zip_longest(_PART.findall(one), _PART.findall(other), fillvalue="")
    return re.sub(
        r"\*+", "*", "".join(ours if ours == theirs and not ours.isdigit() else "*" for ours, theirs in parts)
    )
