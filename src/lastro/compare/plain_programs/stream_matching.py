"""Compares one output stream of two sides: pairs the records and the other lines, and notes what differs."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from itertools import accumulate
from typing import Any

from lastro.compare.gaps.record_differences import CHANGED, EXTRA, MISSING, MOVED, DifferenceCollector, FieldChange
from lastro.compare.plain_programs.alignment import Partners, align, longest_increasing, match_in_any_order, unpaired
from lastro.compare.plain_programs.streams import OutputStream, TextStream
from lastro.compare.plain_programs.text_diff import aligned_diff
from lastro.compare.plain_programs.values import MASKED, Tree, displayed, find_changes, freeze
from lastro.lab.plain_programs.output_layout import POSITION, OutputLayout, OutputLine

LINE_END = "line end"


def compare_streams(
    streams: Sequence[OutputStream], records: DifferenceCollector | None, lines: DifferenceCollector, key: Sequence[str]
) -> None:
    """Note the differences in `records` and `lines`."""
    is_ordered = is_order_compared([each.layout for each in streams], key)
    if not is_ordered:
        _close_last_lines(streams, lines)
    of_records = _Matcher(streams, is_records=True, key=key).match(records, is_ordered=is_ordered) if records else []
    matcher = _Matcher(streams, is_records=False, key=())
    of_lines = matcher.match(lines, is_ordered=is_ordered or records is not None)
    if records:
        _compare_line_positions(streams, of_records, of_lines, lines)
    if lines.gap.counts and (is_ordered or records) and not any(each.layout.is_json for each in streams):
        texts = [[(stream.text(line), line.end) for line in stream.lines] for stream in streams]
        lines.gap.diff = aligned_diff(texts[0], texts[1], of_lines)


def is_order_compared(layouts: Sequence[OutputLayout], key: Sequence[str]) -> bool:
    declared = [each.declared for each in layouts]
    # A side that says so outweighs one that only has a key.
    stated = [each.ordered for each in declared if each.ordered is not None]
    return all(stated or (each.is_ordered for each in declared)) and (not key or all(each.key for each in declared))


class _Matcher:
    """Matches either the records of two streams, or their other lines."""

    def __init__(self, streams: Sequence[OutputStream], *, is_records: bool, key: Sequence[str]) -> None:
        self._streams, self._key, self._is_records = streams, key, is_records
        self._items = [each.records if is_records else each.lines for each in streams]
        self._read: list[Callable[[OutputLine], Tree]] = [each.record if is_records else each.line for each in streams]
        # Equal text needs no parsing, if both sides read it in the same way.
        self._compares_text = not is_records or all(each.has_raw_text for each in streams)
        self._is_json_list = streams[0].layout.is_json and len(self._items[0]) > 1 and self._compares_text
        self._is_text_all = not is_records and not any(each.layout.is_json for each in streams)

    def match(self, collector: DifferenceCollector, *, is_ordered: bool) -> Partners:
        counts = len(self._items[0]), len(self._items[1])
        collector.begin(
            *(count + each.removed * self._is_records for count, each in zip(counts, self._streams, strict=True))
        )
        texts = (self._streams[side].text(item) for side in (0, 1) for item in self._items[side])
        collector.gap.is_evidence = any(text.strip(MASKED) or not text for text in texts)
        partners = self._pair(counts, is_ordered=is_ordered)
        moved = _moved(partners) if is_ordered and self._key else set()
        for index, partner in enumerate(partners):
            if partner is None:
                collector.note_unmatched(MISSING, self._name(0, index), self._shown(0, index))
                continue
            found = self._changes(index, partner)
            if index in moved:
                found.append(FieldChange(MOVED, self._number(0, index), self._number(1, partner)))
            if found:
                collector.note_changed(self._name(0, index) if collector.needs_key(CHANGED) else {}, found)
        for index in unpaired(partners, counts[1]):
            collector.note_unmatched(EXTRA, self._name(1, index), self._shown(1, index))
        return partners

    def _pair(self, counts: tuple[int, int], *, is_ordered: bool) -> Partners:
        if is_ordered and not self._key:
            first, second = ([self._value(side, index) for index in range(counts[side])] for side in (0, 1))
            return align(first, second)
        partners: Partners = [None] * counts[0]
        if self._compares_text:
            partners = match_in_any_order(counts, self._whole)
        if not self._key:
            return match_in_any_order(counts, self._value, partners=partners)
        waiting = [index for index, partner in enumerate(partners) if partner is None], unpaired(partners, counts[1])
        keys = [
            {index: self._streams[side].key(self._items[side][index], self._key) for index in waiting[side]}
            for side in (0, 1)
        ]
        # Of several records with one key, those with equal values belong together.
        repeated = {key for side in keys for key, times in Counter(side.values()).items() if times > 1}
        if repeated:
            partners = match_in_any_order(
                counts,
                lambda side, index: self._value(side, index) if keys[side][index] in repeated else keys[side][index],
                partners=partners,
            )
        return match_in_any_order(counts, lambda side, index: keys[side][index], partners=partners)

    def _number(self, side: int, index: int) -> int:
        return index + 1 + self._streams[side].removed_before(self._items[side][index].start)

    def _whole(self, side: int, index: int) -> str:
        item = self._items[side][index]
        return self._streams[side].text(item) + item.end

    def _value(self, side: int, index: int) -> Hashable:
        if self._is_text_all:
            return self._streams[side].text(self._items[side][index])
        return freeze(self._tree(side, index))

    def _tree(self, side: int, index: int) -> Tree:
        return self._read[side](self._items[side][index])

    def _name(self, side: int, index: int) -> dict[str, Any]:
        if not self._key:
            return {POSITION: index + 1}
        return dict(
            zip(self._key, map(displayed, self._streams[side].key(self._items[side][index], self._key)), strict=True)
        )

    def _shown(self, side: int, index: int) -> str:
        return str(displayed(self._streams[side].shown(self._items[side][index])))

    def _changes(self, index: int, partner: int) -> list[FieldChange]:
        if self._compares_text and self._whole(0, index) == self._whole(1, partner):
            return []
        original, remake = self._items[0][index], self._items[1][partner]
        ends, (ours, theirs) = (original.end, remake.end), self._streams
        if original.is_record:
            found = list(find_changes(*ours.differing_parts(original, theirs, remake)))
        else:
            found = list(find_changes(self._tree(0, index), self._tree(1, partner)))
        # Whoever reads JSON Lines splits at line ends, so a value that spans lines on one side only is a difference.
        if self._is_json_list:
            spans = [len(re.split(r"\r\n|\r|\n", each.text)) for each in (original, remake)]
            found += [FieldChange("number of lines", spans[0], spans[1])] * (min(spans) == 1 < max(spans))
        return found + [FieldChange(LINE_END, ends[0], ends[1])] * (ends[0] != ends[1])


def _moved(partners: Partners) -> set[int]:
    """The fewest records whose removal leaves the rest in one order."""
    paired = [(index, partner) for index, partner in enumerate(partners) if partner is not None]
    staying = {paired[at][0] for at in longest_increasing([partner for _, partner in paired])}
    return {index for index, _ in paired} - staying


def _close_last_lines(streams: Sequence[OutputStream], collector: DifferenceCollector) -> None:
    """Compare a missing final line end separately. If order does not count, any line could be the last."""
    ends = []
    for stream in streams:
        lasts = [items for items in (stream.records, stream.lines) if items]
        if not (isinstance(stream, TextStream) and lasts):
            return
        items = max(lasts, key=lambda each: each[-1].start)
        ends.append(items[-1].end)
        if not items[-1].end:
            usual = next((each[0].end for each in lasts if each[0].end), "")
            items[-1] = items[-1]._replace(end=usual)
    if bool(ends[0]) != bool(ends[1]):
        collector.note_changed({POSITION: "last"}, [FieldChange(LINE_END, ends[0], ends[1])])


def _compare_line_positions(
    streams: Sequence[OutputStream], of_records: Partners, of_lines: Partners, collector: DifferenceCollector
) -> None:
    """Check that each other line, such as a heading or a total, follows the same number of matched records."""
    above = streams[0].records_before, streams[1].records_before
    if above[0] is None or above[1] is None:
        return
    shared = set(of_records)
    totals = (
        list(accumulate((partner is not None for partner in of_records), initial=0)),
        list(accumulate((index in shared for index in range(len(streams[1].records))), initial=0)),
    )
    for index, partner in enumerate(of_lines):
        if partner is None:
            continue
        ours, theirs = (each.removed_before(each.lines[at].start) for each, at in zip(streams, (index, partner)))  # noqa: B905
        if totals[0][above[0][index]] + ours != totals[1][above[1][partner]] + theirs:
            change = FieldChange("records above", above[0][index] + ours, above[1][partner] + theirs)
            collector.note_changed({POSITION: index + 1}, [change])
