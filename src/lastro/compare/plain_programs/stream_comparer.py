"""Compares the bytes of one stream or file on the two sides, by its layout."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from lastro.compare.diagnosis.formatting import common_prefix_length
from lastro.compare.gaps.record_differences import DifferenceCollector
from lastro.compare.plain_programs.sides import Loosenings, is_same_encoding, is_same_layout
from lastro.compare.plain_programs.stream_matching import compare_streams, is_order_compared
from lastro.compare.plain_programs.streams import NOT_TEXT, IgnoreRules, OutputStream, TextStream
from lastro.core.names import counted
from lastro.lab.plain_programs.output_layout import OutputLayout, parse_json

if TYPE_CHECKING:
    from lastro.compare.plain_programs.equal_records import Remainder

REDUCED_BYTES_MIN = 2**20
"""From this size on, the records that both sides have are set aside unparsed."""
PARSED_LINES_MAX = 5_000_000
SHOWN_BYTES = 8
STDOUT, STDERR = "stdout", "stderr"


class TooManyLinesError(Exception):
    """More lines are left than can be compared one by one. The message says where the bytes first differ."""


def ignore_rules(
    loosenings: Loosenings, layouts: Sequence[OutputLayout], *, by_value: bool, has_bytes: bool = True
) -> IgnoreRules:
    ignored = list(dict.fromkeys(name for each in layouts for name in each.ignored_fields))
    ignores_line_ends = "line_ends" in loosenings.listed("ignore") or by_value or not has_bytes
    return IgnoreRules(loosenings.masks, ignored, ignores_line_ends, by_value)


def open_stream(
    content: bytes, text: str, layout: OutputLayout, rules: IgnoreRules, *, across_lines: bool = True
) -> OutputStream:
    """`text` is the decoded content, which a record file does not need."""
    if not layout.declared.copybook:
        return TextStream(text, layout, rules, across_lines=across_lines)
    from lastro.compare.plain_programs.record_streams import RecordStream

    return RecordStream(content, layout, rules)


class StreamComparer:
    """Compares one stream or file. `name` is `stdout`, `stderr`, or a file's name and a colon."""

    def __init__(
        self, name: str, layouts: Sequence[OutputLayout], encodings: Sequence[str], loosenings: Loosenings
    ) -> None:
        self._name, self._layouts, self._encodings = name.removesuffix(":"), layouts, encodings
        self._has_copybook = any(each.declared.copybook for each in layouts)
        self._is_alike = is_same_layout(layouts[0].declared, layouts[1].declared) and (
            is_same_encoding(*encodings) or not self._has_copybook
        )
        rules = ignore_rules(loosenings, layouts, by_value=not self._is_alike)
        keeps_indent = self._has_copybook and not any(each.declared.trim for each in layouts)
        self._rules = replace(
            rules, keeps_indent=keeps_indent, copybooks=sum(bool(each.declared.copybook) for each in layouts)
        )

    @property
    def is_exact(self) -> bool:
        """Whether different bytes are always a difference."""
        rules, layout = self._rules, self._layouts[0]
        is_loosened = rules.masks or rules.ignored or rules.ignores_line_ends or not is_same_encoding(*self._encodings)
        by_value = layout.is_json or layout.declared.trim or {*layout.declared.fields.values()} - {"text"}
        return not (is_loosened or by_value) and is_order_compared(self._layouts, layout.declared.key)

    def find_misfits(self, contents: Sequence[bytes]) -> Iterator[str]:
        """A sentence for each side's record file that does not fit its copybook."""
        problems = [layout.find_misfit(content) for layout, content in zip(self._layouts, contents, strict=True)]
        sides = ["both sides'"] if problems[0] == problems[1] else ["the original's", "the remake's"]
        for side, problem in zip(sides, problems, strict=False):
            yield from [f"{side} {self._name} does not fit the copybook: {problem}"] * bool(problem)

    def compare(
        self, contents: Sequence[bytes], records: DifferenceCollector | None, lines: DifferenceCollector
    ) -> None:
        """Raises `TooManyLinesError`."""
        layouts, whole = self._layouts, contents
        remainders = self._reduce(contents) if records else None
        contents = [each.content for each in remainders] if remainders else contents
        for content, layout in zip(contents, layouts, strict=True):
            if len(content) > PARSED_LINES_MAX and layout.count_lines(content) > PARSED_LINES_MAX:
                raise TooManyLinesError(_first_difference(self._name, whole))
        texts = ["", ""] if self._rules.copybooks == 2 else _decode(contents, self._encodings)
        streams = [open_stream(*each, self._rules) for each in zip(contents, texts, layouts, strict=True)]
        for stream, remainder in zip(streams, remainders or (), strict=False):
            stream.removed, stream.removed_before = remainder.total, remainder.removed_before
        compare_streams(streams, records, lines, layouts[1].declared.key)
        if lines.gap.counts and not layouts[0].fields:
            lines.gap.diagnosis = list(self._hints(contents, texts))
            lines.gap.diff = () if any(b"\0" in each for each in contents) else lines.gap.diff
        if self._name == STDOUT and bool(whole[0]) != bool(whole[1]):
            first = records if records and records.gap.counts else lines
            first.gap.diagnosis = [f"the {'remake' if whole[0] else 'original'} printed nothing on stdout"]

    def _reduce(self, contents: Sequence[bytes]) -> "list[Remainder] | None":
        layout, key = self._layouts[0], self._layouts[1].declared.key
        is_large = all(contents) and max(map(len, contents)) >= REDUCED_BYTES_MIN
        if not (is_large and key and self._is_alike and is_same_encoding(*self._encodings)):
            return None
        from lastro.compare.plain_programs.equal_records import reduce_lines, reduce_records

        is_ordered = is_order_compared(self._layouts, key)
        if self._has_copybook:
            return reduce_records(contents, layout, is_ordered=is_ordered)
        return reduce_lines(contents, layout, self._encodings[0], self._rules.masks, is_ordered=is_ordered)

    def _hints(self, contents: Sequence[bytes], texts: Sequence[str]) -> Iterator[str]:
        """Extra sentences for binary data and JSON, which a comparison of lines shows badly."""
        name = self._name
        if not all(contents):
            return
        if name != STDERR and any(map(NOT_TEXT.search, texts)):
            yield _first_difference(name, contents)
        elif (
            name != STDERR
            and not self._layouts[0].is_json
            and None not in (parse_json(each.lstrip()) for each in texts)
        ):
            key = "output" if name == STDOUT else f'files."{name}"'
            yield f'{name} is JSON on both sides, and is compared as bytes; `{key}.format = "json"` compares its values'


def _first_difference(name: str, contents: Sequence[bytes]) -> str:
    first, second, at, step = *contents, 0, 2**16
    while first[at : at + step] == second[at : at + step] and at < len(first):
        at += step
    at += common_prefix_length(first[at : at + step], second[at : at + step])
    shown = [content[at : at + SHOWN_BYTES].hex(" ").upper() or "the end" for content in contents]
    sizes = " and ".join(counted(len(content), "byte") for content in contents)
    return f"{name} first differs at offset {at:,}: {shown[0]} in the original, {shown[1]} in the remake ({sizes})"


def _decode(contents: Sequence[bytes], encodings: Sequence[str]) -> list[str]:
    """Decode both sides. If they have the same encoding, the texts are equal only if the bytes are."""
    if not is_same_encoding(*encodings):
        return [
            content.decode(encoding, "backslashreplace") for content, encoding in zip(contents, encodings, strict=True)
        ]
    with suppress(UnicodeError):
        texts = [content.decode(encodings[0], "surrogateescape") for content in contents]
        if all(
            text.encode(encodings[0], "surrogateescape") == content
            for text, content in zip(texts, contents, strict=True)
        ):
            return texts
    return [content.decode("latin-1") for content in contents]
