"""Control totals: the count of records or the sum of a column, in a heading or a trailer.

A program refuses a file whose totals are wrong, so they are worked out again whenever the records change.
"""

import re
from collections.abc import Sequence
from decimal import Decimal

from lastro.lab.generators.fields import EXACT, Record, Style, Total, collect_columns


def mark_totals(records: Sequence[Record]) -> list[Record]:
    """The records, with the first and the last fixed and given their totals, if they have any."""
    marked = list(records)
    odd = {index for index in (0, len(records) - 1) if len(records) > 2 and _is_unlike_the_rest(records, index)}
    body = [record for index, record in enumerate(records) if index not in odd and not record.is_fixed]
    found = {index: _with_totals(records[index], body, len(records)) for index in odd if body}
    for index, record in found.items() if any(found.values()) else ():
        marked[index] = record or records[index]._replace(is_fixed=True)
    return marked


def update_totals(records: Sequence[Record]) -> list[Record]:
    body = [record for record in records if not record.is_fixed]

    def updated(total: Total) -> Total:
        value = sum_column(body, total.column) if total.column else Decimal(len(body) + total.offset)
        return total._replace(text=total.style.write(value) or total.text)

    return [
        each._replace(parts=tuple(updated(part) if isinstance(part, Total) else part for part in each.parts))
        if each.is_fixed
        else each
        for each in records
    ]


def _is_unlike_the_rest(records: Sequence[Record], index: int) -> bool:
    def shape(record: Record) -> str:
        return re.sub(r"[^\W\d]+", "a", re.sub(r"-?[\d.]+", "0", record.text.strip()))

    # In fixed columns, only the code at its start may tell a trailer from a record.
    rest = records[1:-1]
    codes = {each.text[:1] for each in rest}
    has_own_code = (
        (len(rest) > 1 or "000" in records[index].text)
        and len(codes) == 1
        and records[index].text[:1] not in codes
        and "".join(codes).isalpha()
    )
    return has_own_code or all(shape(records[index]) != shape(each) for each in rest)


def sum_column(body: Sequence[Record], column: str) -> Decimal:
    total = Decimal(0)
    for _, field in (each for record in body for each in record.fields()):
        if field.column == column and isinstance(field.value, Decimal):
            total = EXACT.add(total, field.value)
    return total


def _with_totals(record: Record, body: Sequence[Record], lines: int) -> Record | None:
    """Each total is found by its digits, from the right, and then takes the zeros or spaces before it."""
    text, spans = record.text, list[tuple[int, int, Total]]()
    sums = [
        Total("", column, Style("number")) for column in collect_columns(body) if sum_column(body, column) > len(body)
    ]
    for total in (*reversed(sums), *(Total("", "", Style("number"), extra) for extra in {0, lines - len(body)})):
        value = sum_column(body, total.column) if total.column else Decimal(len(body) + total.offset)
        free = "".join("#" if any(a <= at < b for a, b, _ in spans) else each for at, each in enumerate(text))
        if found := list(re.finditer(rf"(?<![1-9.]){re.escape(f'{value:f}')}(?=0*#|[^\d.]|$)", free)):
            style = total.style._replace(places=max(-int(value.as_tuple().exponent), 0))
            spans.append((*found[-1].span(), total._replace(style=style)))
    parts, at = list[str | Total](), 0
    for start, stop, total in sorted(spans):
        lead = re.search(r"(0*|(?<= ) +)$", text[at:start])
        assert lead
        start, digits = at + lead.start(), len(text[at + lead.start() : stop].partition(".")[0])
        style = (
            total.style._replace(digits=digits)
            if "0" in lead[0]
            else total.style._replace(width=(stop - start) * bool(lead[0]))
        )
        parts += [text[at:start], total._replace(text=text[start:stop], style=style)]
        at = stop
    return Record((*parts, text[at:]), is_fixed=True) if spans else None
