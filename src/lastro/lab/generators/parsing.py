"""Splits sample input into records and fields, by the shape of its text: JSON, CSV, fixed columns, or words.

A wrong guess does no harm. The parts always join up to the same text, and the original decides what is valid.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from functools import partial
from itertools import islice, pairwise

from lastro.lab.generators.dates import compact_date_formats
from lastro.lab.generators.fields import Field, Record, Style, may_reach_outside
from lastro.lab.generators.totals import mark_totals

FIELDS_MAX = 2_000
"""Of one record. The rest of it stays as it is."""
SAMPLED_LINES = 50
MOST = 0.8
NUMBER_DIGITS_MAX = 9
"""In fixed columns, a longer run of digits is taken for several numbers."""
_DATE_FORMATS = (
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%d.%m.%Y",
    "%d-%m-%Y",
    "%d/%m/%y",
    "%m/%d/%y",
    "%Y%m%d",
)
_DATE = r"\d{4}[-/]\d\d[-/]\d\d|\d\d[-/.]\d\d[-/.]\d{4}|\d\d/\d\d/\d\d"
_ADDRESS = r"\S*://\S*|\S+@\S+\.\w+|(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}(?![\w.])|(?<![^\s=:\"'])(?:~|\.\.)?/\w\S*"
"""URLs, mail addresses, IP addresses and full paths. Another one could be somebody else's, so they never change."""
_NUMBER = r"-?(?:[1-9]\d{0,2}(?:,\d{3})+(?!\d)|\d{1,40})(?:\.\d{1,40})?"
_TIME = r"\d\d:\d\d(?::\d\d)?"
_WORDS = re.compile(rf"(?P<address>{_ADDRESS})|{_DATE}|{_TIME}|[^\W\d]\w*|(?:(?<![\w.])|(?=\d)){_NUMBER}")
_COLUMNS = re.compile(
    rf"(?P<address>{_ADDRESS})|{_DATE}|{_TIME}|[^\W\d]+(?: [^\W\d]+)*(?: +(?= [^\W\d]|$))?|(?:(?<= ) +)?-?\d+(?:\.\d+)?"
)
_JSON = re.compile(r'(?P<key>"(?:[^"\\]|\\.)*")\s*:|"(?:[^"\\]|\\.)*"|-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?')

Span = tuple[int, int, Field | None]
"""Where a field starts and stops in its line."""


def parse_text(source: str, text: str) -> list[Record]:
    """`source` names the input, and is the start of each column's name."""
    lines = re.findall(r"[^\n]*\n|[^\n]+", text)
    if len(lines) > 1 and _is_json(text):
        return [parse_json(source, text)]
    bodies = [line.rstrip("\r\n") for line in lines]
    split = _choose_splitter(source, [body for body in bodies[:SAMPLED_LINES] if body.strip()], is_binary="\0" in text)
    records = [_record(line, split(body)) for line, body in zip(lines, bodies, strict=True)]
    return mark_totals(_mark_heading_and_trailer(with_short_dates(records)))


def parse_json(source: str, text: str) -> Record:
    return _record(text, _json_spans(source, text))


def parse_argument(position: int, word: str) -> Record:
    """An option keeps its name, and anything like a path stays as it is."""
    option = re.fullmatch(r"(--?[A-Za-z][\w-]*=|-[A-Za-z](?=\d+$))(.*)", word, re.DOTALL)
    prefix, text = option.groups() if option else ("", word)
    field = parse_value(f"argument {prefix.rstrip('=') or position}", text, text, Style("text"))
    is_text = field and field.style.kind == "text"
    if not field or (is_text and (text.startswith("-") or re.search(r"/|\\|\w:\d+$", text))):
        return Record((word,))
    return with_short_dates([Record((prefix, field))])[0]


def form_of(record: Record) -> tuple[str, ...]:
    """What records of one type have in common: their punctuation, and the kinds of their fields."""
    return tuple(part.strip() if isinstance(part, str) else part.style.kind for part in record.parts)


def _is_json(text: str) -> bool:
    with suppress(ValueError, RecursionError):
        return isinstance(json.loads(text.removeprefix("\ufeff")), dict | list)
    return False


def _choose_splitter(source: str, lines: Sequence[str], *, is_binary: bool) -> Callable[[str], Iterable[Span]]:
    def mostly(values: Iterable[object]) -> object:
        """The value that most lines have. A heading or a trailer may differ."""
        value, count = next(iter(Counter(values).most_common(1)), (None, 0))
        return value if count >= max(MOST * len(lines) - 1, min(len(lines), 2)) else None

    if mostly(map(_is_json, lines)):
        return partial(_json_spans, source)
    for delimiter in "" if is_binary else "\t|;,":
        is_prose = delimiter in ",;" and any(
            re.search(rf"[a-z]{delimiter} [a-z]+ [a-z]|\s-?\d{{1,3}},\d{{3}}\.\d", line) for line in lines
        )
        if mostly(re.sub(r'"[^"]*"', "", line).count(delimiter) for line in lines) and not is_prose:
            return partial(_cell_spans, source, delimiter)
    is_padded = any(re.search(r"\S  +\S|(?<![\d.:/-])0\d{3}|\d{12}|\d{3}[A-Za-z]+\d{3}", line) for line in lines)
    if is_binary or (is_padded and mostly(map(len, lines))):
        return partial(_column_spans, source, _DigitRuns(lines))
    return partial(_word_spans, source)


def _record(line: str, spans: Iterable[Span]) -> Record:
    parts, at = list[str | Field](), 0
    for start, stop, field in islice(spans, FIELDS_MAX):
        if field:
            parts += [line[at:start], field]
            at = stop
    return Record((*parts, line[at:]))


def parse_value(column: str, written: str, content: str, style: Style) -> Field | None:
    """`content` is what is written, without its quotes and padding. `style` is that of the field if it is text."""
    if may_reach_outside(content) or re.search(_ADDRESS, content):
        return None
    for notation in _DATE_FORMATS if re.fullmatch(rf"{_DATE}|(19|20)\d{{6}}", content) else ():
        if field := _date_field(column, written, content, style._replace(kind="date", notation=notation)):
            return field
    has_comma = bool(re.fullmatch(r"-?\d{1,40},\d\d?", content))
    if has_comma or re.fullmatch(_NUMBER, content, re.ASCII):
        plain = content.replace(",", "." if has_comma else "")
        whole, _, fraction = plain.lstrip("-").partition(".")
        digits = len(whole) + (plain[0] == "-" and style.width > 0) if whole[0] == "0" or style.digits > 1 else 1
        notation = "," if has_comma else ".," if "," in content else "."
        number = style._replace(kind="number", digits=digits, places=len(fraction), notation=notation)
        return Field(column, written, Decimal(plain), number)
    return Field(column, written, content, style._replace(digits=1))


def _date_field(column: str, written: str, content: str, style: Style) -> Field | None:
    with suppress(ValueError):
        return Field(column, written, datetime.strptime(content, style.notation).date(), style)
    return None


def _json_spans(source: str, text: str) -> Iterator[Span]:
    key = ""
    for found in _JSON.finditer(text):
        if found["key"]:
            key = found["key"][1:-1]
        elif found[0].startswith('"'):
            with suppress(ValueError):
                content = json.loads(found[0])
                yield *found.span(), parse_value(f"{source} {key}", found[0], content, Style("text", quoting="json"))
        elif re.fullmatch(_NUMBER, found[0]):
            yield *found.span(), parse_value(f"{source} {key}", found[0], found[0], Style("text"))


def _cell_spans(source: str, delimiter: str, line: str) -> Iterator[Span]:
    sign = re.escape(delimiter)
    cells = re.finditer(rf'(?:^|{sign})\ufeff? *("(?:[^"]|"")*"|[^{sign}]*?) *(?={sign}|$)', line)
    for number, found in enumerate(cells, 1):
        is_quoted = len(found[1]) > 1 and found[1][0] == found[1][-1] == '"'
        content = found[1][1:-1].replace('""', '"') if is_quoted else found[1]
        style = Style("text", quoting=delimiter + '"' * is_quoted)
        yield *found.span(1), parse_value(f"{source} field {number}", found[1], content, style)


def _word_spans(source: str, line: str) -> Iterator[Span]:
    for number, found in enumerate(_WORDS.finditer(line), 1):
        yield *found.span(), parse_value(f"{source} word {number}", found[0], found[0], Style("text"))


class _DigitRuns:
    """Splits a run of digits in fixed columns into dates and numbers, by what all the sample lines have there."""

    def __init__(self, lines: Sequence[str]) -> None:
        self._lines = lines
        self._pieces: dict[tuple[int, int], list[tuple[int, int, str]]] = {}

    def split(self, line: str, start: int, stop: int) -> list[tuple[int, int, str]]:
        """Each piece's start and stop, and its format if it is a date."""
        if (start, stop) not in self._pieces:
            alike = [each for each in self._lines if each[start:stop].isdigit() and len(each) >= stop]
            self._pieces[start, stop] = list(self._split(alike or [line], start, stop))
        return self._pieces[start, stop]

    def _split(self, lines: Sequence[str], start: int, stop: int) -> Iterator[tuple[int, int, str]]:
        # Any six digits may look like a date, so they need more evidence.
        forms = [(8, "%Y%m%d"), *[(6, "%y%m%d")] * (len(lines) > 3 or stop - start >= 12)]
        forms += [(8, "%d%m%Y"), (8, "%m%d%Y"), (6, "%d%m%y"), (6, "%m%d%y")] * (len({*lines}) > 3)
        for at, (size, notation) in ((at, form) for at in range(start, stop) for form in forms):
            if at + size <= stop and all(notation in compact_date_formats(line[at : at + size]) for line in lines):
                yield from self._numbers(lines, start, at)
                yield at, at + size, notation
                yield from self._split(lines, at + size, stop)
                return
        yield from self._numbers(lines, start, stop)

    def _numbers(self, lines: Sequence[str], start: int, stop: int) -> Iterator[tuple[int, int, str]]:
        def has_zeros(at: int) -> bool:
            return sum(line[at] == "0" for line in lines) >= MOST * len(lines)

        # A number starts where leading zeros follow the digits of another.
        starts = [
            at for at in range(start + 2, stop - 3) if has_zeros(at) and has_zeros(at + 1) and not has_zeros(at - 1)
        ]
        for first, last in pairwise([start, *starts, stop]) if start < stop else ():
            count = -((first - last) // NUMBER_DIGITS_MAX) if not has_zeros(first) else 1 + (last - first) // 19
            bounds = [first + (last - first) * index // count for index in range(count + 1)]
            yield from ((*span, "") for span in pairwise(bounds))


def _column_spans(source: str, runs: _DigitRuns, line: str) -> Iterator[Span]:
    for found in _COLUMNS.finditer(line):
        is_run = found[0].isascii() and found[0].isdigit()
        for start, stop, notation in runs.split(line, *found.span()) if is_run else [(*found.span(), "")]:
            written, width = line[start:stop], stop - start
            column = f"{source} column {stop if written[-1].isdigit() else start + 1}"
            if notation:
                yield start, stop, _date_field(column, written, written, Style("date", width, notation=notation))
            else:
                # Digits that touch other text cannot have been padded with spaces.
                is_zero_padded = is_run and line[start - 1 : start] != " "
                yield (
                    start,
                    stop,
                    parse_value(column, written, written.strip(), Style("text", width, 1 + is_zero_padded)),
                )


def with_short_dates(records: list[Record]) -> list[Record]:
    """A column of six or eight digits is a date, if every value in it is one."""
    columns = defaultdict(list)
    for at, record in enumerate(records):
        for index, field in record.fields():
            columns[field.column].append((at, index, field))
    for places in columns.values():
        texts = [field.text.strip(' "') if field.style.kind == "number" else "" for _, _, field in places]
        for notation in [
            each for each in compact_date_formats(texts[0]) if all(each in compact_date_formats(text) for text in texts)
        ][:1]:
            for (at, index, field), text in zip(places, texts, strict=True):
                day = _date_field(field.column, field.text, text, field.style._replace(kind="date", notation=notation))
                records[at] = records[at].with_part(index, day or field)
    return records


def _mark_heading_and_trailer(records: list[Record]) -> list[Record]:
    forms = Counter(map(form_of, records))
    for index in (0, -1) if len(records) > 1 else ():
        record = records[index]
        is_heading = index == 0 and not re.search(r"\d", record.text) and bool(re.search(r"\d", records[1].text))
        is_table = any(field.style.quoting for _, field in record.fields()) or len(forms) == 2 < len(records)
        if is_heading and is_table:
            records[index] = Record((record.text,), is_fixed=True)
        elif forms[form_of(record)] == 1 and len(forms) <= 3 < len(records):
            records[index] = record._replace(is_fixed=True)
    return records
