"""Finds where two runs of the original differ, and suggests lines for `lastro.toml` that would ignore that."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest
from operator import eq

from lastro.compare.gaps.record_differences import CHANGED, MOVED, DifferenceCollector, RecordDifference
from lastro.compare.plain_programs.stream_matching import compare_streams
from lastro.compare.plain_programs.streams import IgnoreRules, TextStream
from lastro.core.names import as_toml
from lastro.lab.plain_programs.output_events import OutputReader
from lastro.lab.plain_programs.output_layout import OutputLayout
from lastro.lab.program_output import MODIFIED, ProgramOutput

RUN_INTERVAL_S = 1.05
"""The least time between the two runs, so that a timestamp in whole seconds differs."""
MASKS_MAX = 10
LINES_MAX = 100
_LABEL = re.compile(r"\(\?<?=[^)]*[^\W\d]{2}")
"""Finds a lookbehind or lookahead with at least two letters, which ties a mask to a label."""
_WORD = re.compile(r"(?:\d{4}-\d\d-\d\d[ T])?[\w:./+-]+")
_HEX = re.compile(r"[0-9a-fA-F-]+")
_PART = re.compile(r"[^\W_]+|.")


def suggest_loosenings(first: ProgramOutput, second: ProgramOutput, reader: OutputReader) -> list[str]:
    """Lines to add to the original's table. The list is empty if the runs agree, or if nothing would help."""
    varying: list[tuple[str, str]] = []
    lines: list[str] = []
    streams = [
        ("output", reader.stdout, first.stdout, second.stdout),
        ("", OutputLayout(None), first.stderr, second.stderr),
    ]
    odd = sorted(first.files.keys() - second.files.keys()), sorted(second.files.keys() - first.files.keys())
    renamed = list(zip(*odd, strict=True)) if len(odd[0]) == len(odd[1]) else []
    pairs = [*((name, name) for name in first.files if name in second.files), *renamed]
    for name, other in pairs:
        key = f"files.{as_toml(name if name == other else _glob(name, other))}"
        streams.append((key, reader.of_file(name)[0], first.files[name].content, second.files[other].content))
    texts = [[content.decode(reader.entry.encoding, "replace") for content in each[2:]] for each in streams]
    for (key, layout, *contents), both in zip(streams, texts, strict=True):
        lines += _for_stream(key, layout, both, varying) if contents[0] != contents[1] else ()
    if any(
        first.files[name].attributes.get(MODIFIED) != second.files[other].attributes.get(MODIFIED)
        for name, other in pairs
    ):
        lines.append('ignore = ["times"]')
    if masks := list(dict.fromkeys([*(_name_mask(*each) for each in renamed), *_choose_masks(varying, texts)])):
        lines.append(f"mask = [{', '.join(map(as_toml, masks[:MASKS_MAX]))}]")
    # A file that contains one varying word and nothing else may as well be left out.
    lone = [pair for pair, both in zip(pairs, texts[2:], strict=True) if _is_one_unmasked_word(both, masks)]
    unpaired = [] if renamed else list(zip_longest(*odd))
    if patterns := dict.fromkeys(one if one == other else _glob(one, other) for one, other in (*lone, *unpaired)):
        lines.append(f"ignore_files = [{', '.join(map(as_toml, patterns))}]")
    return lines


def _for_stream(key: str, layout: OutputLayout, texts: Sequence[str], varying: list[tuple[str, str]]) -> Iterator[str]:
    """`key` is that of the stream's layout, or empty for stderr. Lines that need a mask go to `varying`."""
    if sorted(texts[0].splitlines()) == sorted(texts[1].splitlines()):
        yield f"{key}.ordered = false" if key else 'ignore = ["stderr"]'
        return
    records, lines = DifferenceCollector("row", ()), DifferenceCollector("line", ())
    streams = [TextStream(text, layout, IgnoreRules()) for text in texts]
    compare_streams(streams, records if layout.fields else None, lines, layout.declared.key)
    fields = [_field(each) for each in records.gap.listed[CHANGED] if each.field != MOVED]
    for each in lines.gap.listed[CHANGED]:
        if each.field == "text":
            varying.append((each.original, each.remake))
        elif layout.is_json:
            fields.append(_field(each))
    counts = records.gap.counts
    # To ignore a field would not help where the key varies, and would hide too much where few records do.
    if counts.total() > counts[CHANGED] or 0 < 2 * counts[CHANGED] < records.gap.original:
        pairs = zip(streams[0].records, streams[1].records, strict=False)
        varying += ((one.text, other.text) for one, other in pairs if one.text != other.text)
    elif fields:
        yield f"{key}.ignore = [{', '.join(map(json.dumps, dict.fromkeys(fields)))}]"


def _field(difference: RecordDifference) -> str:
    """The field's dotted path, without array indices."""
    path = re.sub(r'\["(.*?)"\]', r".\1", re.sub(r"\[\d+\]", "", difference.field or ""))
    return path.removeprefix(".")


def _choose_masks(varying: Sequence[tuple[str, str]], texts: Sequence[Sequence[str]]) -> list[str]:
    """For each word that varies, the first pattern that hides nothing on which the two runs agree.

    A mask applies to every stream, so one for a clock in a log could hide the amounts or dates of a report.
    """
    masks = []
    for candidates in list(dict.fromkeys(each for pair in varying[:LINES_MAX] for each in _candidates(*pair))):
        safe = (each for each in candidates if not _hides_constant_text(each, texts))
        # Many values under one label, such as times in milliseconds, agree now and then by chance.
        labelled = (each for each in candidates if _LABEL.search(each))
        if (mask := next(chain(safe, labelled), None)) and mask not in masks:
            masks.append(mask)
    return masks


def _name_mask(one: str, other: str) -> str:
    """A mask for the part of a file's name that varies, so that the file's content is still compared."""
    start, *rest = _glob(one, other).split("*")
    end = rest[-1] if rest else ""
    before, after = f"(?<={_escape(start)})" if start else "^", f"(?={_escape(end)})" if end else "$"
    is_numeric = not re.search(r"[^\d_.:T-]", "".join(name[len(start) : len(name) - len(end)] for name in (one, other)))
    return before + (r"\d(?:[\d_.:T-]*\d)?" if is_numeric else r"[\w.:-]+") + after


def _is_one_unmasked_word(texts: Sequence[str], masks: Sequence[str]) -> bool:
    is_masked = any(re.search(mask, texts[0], re.MULTILINE) for mask in masks)
    return texts[0] != texts[1] and not is_masked and all(_WORD.fullmatch(text.strip()) for text in texts)


def _hides_constant_text(mask: str, texts: Sequence[Sequence[str]]) -> bool:
    pattern = re.compile(mask, re.MULTILINE)
    return any(any(map(eq, pattern.findall(one), pattern.findall(other))) for one, other in texts)


def _candidates(one: str, other: str) -> Iterator[tuple[str, ...]]:
    """For each word that differs, the patterns that match it, from the widest to the narrowest."""
    for ours, theirs in zip(_WORD.finditer(one), _WORD.finditer(other), strict=False):
        if ours[0] == theirs[0]:
            continue
        parts = zip_longest(_PART.findall(ours[0]), _PART.findall(theirs[0]), fillvalue="")
        # A group of a UUID may be all digits in both runs by chance.
        is_hex = all(_HEX.fullmatch(word[0]) for word in (ours, theirs)) and bool(
            re.search("(?i)[a-f]", ours[0] + theirs[0])
        )
        pattern = "".join(_pattern(*each, is_hex) for each in parts)
        if not (re.fullmatch(pattern, ours[0]) and re.fullmatch(pattern, theirs[0])):
            pattern = r"[\w:./+-]+"
        prefix = one[: ours.start()]
        before, after = re.search(r"[^\d]{0,20}$", prefix), re.match(r"[^\d]{0,20}", one[ours.end() :])
        assert before and after
        start = f"(?<={_escape(before[0])})" if before[0] else "^" * (not prefix)
        end = f"(?={_escape(after[0])})" if after[0] else r"(?=\r?$)" * (ours.end() == len(one))
        # A bare number would match every number of a later scenario too, so it needs its position in the line.
        has_shape = len(re.findall(r"[:/-]", pattern.replace("[\\w:./+-]", ""))) >= 2
        has_same_prefix = bool(prefix) and prefix == other[: theirs.start()]
        yield (
            *[pattern] * has_shape,
            start + pattern + end,
            *[f"(?<=^{_escape(prefix)}){pattern}{end}"] * has_same_prefix,
        )


def _pattern(ours: str, theirs: str, is_hex: bool) -> str:
    if ours.isdigit() and theirs.isdigit() and not is_hex:
        return r"\d+"
    return _escape(ours) if ours == theirs and not any(map(str.isdigit, ours)) else r"[^\W_]+"


def _escape(text: str) -> str:
    return re.sub(r"[\\.^$*+?{}\[\]|()]", r"\\\g<0>", text)


def _glob(one: str | None, other: str | None) -> str:
    """A glob pattern that matches both names."""
    if not (one and other):
        return str(one or other)
    parts = zip_longest(_PART.findall(one), _PART.findall(other), fillvalue="")
    return re.sub(
        r"\*+", "*", "".join(ours if ours == theirs and not ours.isdigit() else "*" for ours, theirs in parts)
    )
