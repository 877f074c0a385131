"""Splits one side's stdout, stderr or file into records and other lines."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import cycle
from typing import Any

from lastro.compare.plain_programs.values import MASKED, Leaf, Tree, cell_leaf, displayed, json_tree, key_of, text_leaf
from lastro.core.names import field_name, find_name
from lastro.lab.engine import LAB_FIELDS
from lastro.lab.importing.exports import AS_BYTES, AS_JSON, AS_WRITTEN
from lastro.lab.json_values import JsonNumber, write_json_value
from lastro.lab.number_formats import currency_of
from lastro.lab.plain_programs.output_layout import BYTE_ORDER_MARK, POSITION, OutputLayout, OutputLine, parse_json

OTHER_TEXT = "other text"
"""The name under which the text between a record's fields is compared, as one more field."""
NOT_TEXT = re.compile("[\0-\b\x0e-\x1a\udc80-\udcff]")
"""A sign of binary data: an unusual control character, or a byte that is invalid in the encoding."""
_UNDECODED = re.compile("[\udc80-\udcff]")
_MASKED_RUN = re.compile(rf"([{MASKED}])\1+")
_MASKED_VALUE = re.compile(rf"(?<=[:,\[])\s*([\d.-]*[{MASKED}][\d.{MASKED}]*)(?=\s*[,\]}}])")


@dataclass(frozen=True)
class IgnoreRules:
    """What to ignore when comparing one stream."""

    masks: Sequence[re.Pattern[str]] = ()
    ignored: Sequence[str] = ()
    """Fields, and paths in JSON."""
    ignores_line_ends: bool = False
    by_value: bool = False
    """Whether only the fields' values count, because the two sides have different layouts."""
    copybooks: int = 0
    """How many sides have one. With any, names match however they are written."""
    keeps_indent: bool = False
    """Whether the spaces before a text count, although values are compared."""

    def mark(self, text: str) -> str:
        """The text with each character that a mask matches replaced by that mask's placeholder from `MASKED`."""
        signed = zip(cycle(MASKED), self.masks, strict=False)
        spans = sorted((found.start(), -found.end(), sign) for sign, mask in signed for found in mask.finditer(text))
        parts, at = [], 0
        for start, negated_stop, sign in spans:
            if (stop := -negated_stop) > max(at, start):
                parts += [text[at:start], sign * (stop - max(at, start))]
                at = stop
        return "".join([*parts, text[at:]])

    def mask(self, text: str) -> str:
        return collapse(self.mark(text)) if self.masks else text


def collapse(marked: str) -> str:
    """Reduce each run of a placeholder to one, so that matches of different lengths compare equal."""
    return marked if marked.isascii() else _MASKED_RUN.sub(r"\1", marked)


class OutputStream(ABC):
    """One side's stdout, stderr or file, as records and other lines."""

    def __init__(self, layout: OutputLayout, rules: IgnoreRules) -> None:
        self.layout, self.rules = layout, rules
        self.records: list[OutputLine] = []
        self.lines: list[OutputLine] = []
        self.records_before: list[int] | None = None
        """For each line, the number of records above it. None if that is not known."""
        self.removed = 0
        """The number of records that were set aside, as the other side has them too."""
        self.removed_before: Callable[[int], int] = lambda _start: 0
        self.has_raw_text = False
        """Whether two records with the same text are equal, so that they need no parsing."""

    @abstractmethod
    def text(self, line: OutputLine) -> str:
        """The line's text, with the masks applied."""

    @abstractmethod
    def record(self, line: OutputLine) -> Tree: ...

    def shown(self, line: OutputLine) -> str:
        return self.text(line)

    def differing_parts(self, line: OutputLine, other: "OutputStream", theirs: OutputLine) -> tuple[Tree, Tree]:
        """Two records, without any parts that are known to be equal."""
        return self.record(line), other.record(theirs)

    def line(self, line: OutputLine) -> Tree:
        """The value of a line that is not a record."""
        tree = self.json_value(self.text(line)) if self.layout.is_json else None
        return text_leaf(self.text(line)) if tree is None else tree

    def key(self, line: OutputLine, names: Sequence[str]) -> tuple[str | None, ...]:
        return key_of(self.record(line), list(map(field_name, names)) if self.rules.copybooks == 1 else names)

    def json_value(self, text: str) -> Tree | None:
        if _UNDECODED.search(text):
            return None
        value = parse_json(text)
        if value is None and self.rules.masks:
            value = parse_json(_MASKED_VALUE.sub(r'"\1"', text))
        if value is None:
            return None
        with suppress(RecursionError):
            tree = json_tree(value, self.rules.ignored)
            for name, kind in self.layout.fields.items() if isinstance(tree, dict) else ():
                leaf = tree.get(name) if isinstance(tree, dict) else None
                if kind != "text" and isinstance(tree, dict) and isinstance(leaf, Leaf) and leaf.type_name != "word":
                    content = JsonNumber(leaf.shown) if leaf.type_name == "number" else str(leaf.shown)
                    tree[name] = cell_leaf(
                        leaf.written, content, kind, is_trimmed=False, type_name=f"{leaf.type_name} "
                    )
            return tree
        return None

    def _values(self, cells: Mapping[str, Any], written: Mapping[str, str]) -> Tree:
        """A record for comparing by value: cells are trimmed, and empty ones are dropped."""
        tree = {}
        for name, cell in cells.items():
            shared = field_name(name) if self.rules.copybooks == 1 else name
            if name not in self.rules.ignored and shared not in self.rules.ignored and cell not in (None, ""):
                kind = self.layout.fields.get(name, "text")
                text = self.rules.mask(written.get(name, _cell_text(cell)) if kind == "text" else _cell_text(cell))
                leaf = cell_leaf(text, text, kind, is_trimmed=not self.rules.keeps_indent)
                tree[shared] = leaf._replace(currency=currency_of(written[name])) if name in written else leaf
        return tree


def _cell_text(cell: Any) -> str:
    """A cell as text. Arrays and objects are normalised, since traces differ in whether they quote numbers."""
    text = str(cell)
    with suppress(RecursionError):
        if (value := parse_json(text)) is not None:
            return json.dumps(value, sort_keys=True, ensure_ascii=False)
    return displayed(text)  # type: ignore[no-any-return]


class TextStream(OutputStream):
    """A stream parsed from a program's raw output."""

    def __init__(self, text: str, layout: OutputLayout, rules: IgnoreRules, *, across_lines: bool = True) -> None:
        super().__init__(layout, rules)
        self._marked = rules.mark(text) if rules.masks else None
        self.records_before, self.has_raw_text = [], not rules.by_value
        drops_ends = rules.by_value or (rules.ignores_line_ends and not NOT_TEXT.search(text))
        has_passed_heading = False
        for found in layout.split(text, across_lines=across_lines):
            # A carriage return alone overprints a line, unless only the values count.
            line = found._replace(end="") if drops_ends and (rules.by_value or found.end != "\r") else found
            if (drops_ends and found.text == BYTE_ORDER_MARK and not found.end) or self._is_all_masked(found):
                continue
            # A record file has no heading to compare this one with.
            if (
                rules.copybooks
                and not (self.records or self.lines or has_passed_heading)
                and layout.is_heading(line.text)
            ):
                has_passed_heading = True
            elif line.is_record or self._has_key(line):
                self.records.append(line)
            else:
                self.lines.append(line)
                self.records_before.append(len(self.records))

    def text(self, line: OutputLine) -> str:
        return line.text if self._marked is None else collapse(self._marks(line))

    def record(self, line: OutputLine) -> Tree:
        layout, rules = self.layout, self.rules
        if rules.by_value:
            return self._values(layout.cells(line.text, keeps_indent=rules.keeps_indent) or {}, {})
        if layout.is_json:
            return self.line(line)
        return self._leaves(self._parts(line))

    def key(self, line: OutputLine, names: Sequence[str]) -> tuple[str | None, ...]:
        if self.rules.by_value or self.layout.is_json:
            return super().key(line, names)
        layout = self.layout
        if self._marked is None and all(layout.fields.get(name) == "text" for name in names):
            spans = dict(zip(layout.fields, layout.spans(line.text), strict=True))
            return tuple(layout.unquote(line.text[slice(*spans[name])]).strip() or None for name in names)
        parts = self._parts(line)
        return key_of(self._leaves({name: parts[name] for name in names}), names)

    def differing_parts(self, line: OutputLine, other: OutputStream, theirs: OutputLine) -> tuple[Tree, Tree]:
        if self.layout.is_json or self.rules.by_value or not isinstance(other, TextStream):
            return super().differing_parts(line, other, theirs)
        first, second = self._parts(line), other._parts(theirs)
        names = [name for name, written in first.items() if written != second[name]]
        return self._leaves({name: first[name] for name in names}), other._leaves(
            {name: second[name] for name in names}
        )

    def _parts(self, line: OutputLine) -> dict[str, str]:
        """Each cell as it is written, with the masks applied, and what a pattern leaves between them."""
        layout, marks, spans = self.layout, self._marks(line), self.layout.spans(line.text)
        parts = {name: marks[start:stop] for name, (start, stop) in zip(layout.fields, spans, strict=True)}
        if layout.declared.pattern:
            between, at = [], 0
            for start, stop in sorted(spans):
                between.append(marks[at:start])
                at = max(at, stop)
            parts[OTHER_TEXT] = "{}".join([*between, marks[at:].rstrip() if layout.declared.trim else marks[at:]])
        return parts if self._marked is None else {name: collapse(written) for name, written in parts.items()}

    def _leaves(self, parts: Mapping[str, str]) -> Tree:
        layout = self.layout
        return {
            name: cell_leaf(written, layout.unquote(written), layout.fields[name], is_trimmed=layout.declared.trim)
            if name in layout.fields
            else text_leaf(written)
            for name, written in parts.items()
            if name not in self.rules.ignored
        }

    def _marks(self, line: OutputLine) -> str:
        return line.text if self._marked is None else self._marked[line.start : line.start + len(line.text)]

    def _is_all_masked(self, line: OutputLine) -> bool:
        """Whether masks match the whole line and its end, which removes the line."""
        if self._marked is None or not line.end:
            return False
        return not self._marked[line.start : line.start + len(line.text) + len(line.end)].strip(MASKED)

    def _has_key(self, line: OutputLine) -> bool:
        """Whether a JSON object has the key's fields. It is then best explained as a record, even with extra fields."""
        key = self.layout.declared.key
        if not (key and self.layout.is_json) or self.rules.by_value:
            return False
        value = parse_json(line.text)
        return isinstance(value, dict) and all(name in value for name in key)


class EventStream(OutputStream):
    """A stream from a trace with no raw output: an import, an early recording, or an engine's events."""

    def __init__(
        self, rows: Iterable[Mapping[str, Any]], texts: Iterable[str], layout: OutputLayout, rules: IgnoreRules
    ) -> None:
        super().__init__(layout, rules)
        self._rows = list(rows)
        self.records = [OutputLine("", "", index, True) for index in range(len(self._rows))]
        self.lines = [OutputLine(text, "", 0, False) for text in texts if rules.mark(f"{text}\n").strip(MASKED)]

    def text(self, line: OutputLine) -> str:
        if not line.is_record:
            return self.rules.mask(line.text)
        row = self._rows[line.start]
        return row.get(AS_JSON) or ",".join(str(cell or "") for cell in self._named(row).values())

    def record(self, line: OutputLine) -> Tree:
        row = self._rows[line.start]
        if self.rules.by_value:
            return self._values(self._named(row), self._named(row.get(AS_WRITTEN, {})))
        if members := parse_json(row[AS_JSON]):
            assert isinstance(members, dict)
            return self.line(OutputLine(write_json_value(self._named(members, ())), "", 0, False))
        return text_leaf(row[AS_JSON])

    def _named(
        self, cells: Mapping[str, Any], left_out: Sequence[str] = (*LAB_FIELDS, POSITION, AS_WRITTEN, AS_JSON, AS_BYTES)
    ) -> dict[str, Any]:
        """The cells under the layout's field names, where it has a name for the column."""
        fields = self.layout.fields
        return {
            find_name(name, fields) or find_name(field_name(name), fields) or name: cell
            for name, cell in cells.items()
            if name not in left_out
        }
