"""The records of a file that a copybook describes. Each is a line of JSON, whose fields stay within their pictures."""

import json
from collections import Counter, deque
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import islice
from random import Random

from lastro.lab.generators.fields import Field, Record, Style, Total, collect_columns
from lastro.lab.generators.ordinary import OrdinaryValues
from lastro.lab.generators.parsing import parse_value, with_short_dates
from lastro.lab.generators.totals import sum_column, update_totals
from lastro.lab.generators.unusual import UnusualValues
from lastro.records.field_formats import NumberFormat, from_hex
from lastro.records.layout import RecordLayout, Slot

UNUSUAL_SHARE = 0.04
RECORDS_MAX = 500
"""Of a longer file, only the first records and the last are used."""


def parse_records(source: str, layout: RecordLayout, records: Iterator[bytes]) -> list[Record]:
    """`source` names the file, and is the start of each column's name."""
    kept = [*islice(records, RECORDS_MAX - 1), *deque(records, maxlen=1)]
    parsed = [Record(("{", *_parts(source, layout, each), "}\n"), is_bounded=True) for each in kept]
    forms = [_form(layout, each) for each in kept]
    return _mark_heading_and_trailer(with_short_dates(parsed), forms)


def vary_records(files: Mapping[str, Sequence[Record]], random: Random) -> dict[str, list[Record]]:
    """For the fuzzer: other ordinary values in some columns, and now and then one at the edge of its picture."""
    columns = collect_columns(record for records in files.values() for record in records)
    ordinary, unusual = OrdinaryValues(random, columns), UnusualValues(random)
    chosen = random.sample(list(columns), random.randint(min(len(columns), 1), len(columns)))

    def vary(record: Record) -> Record:
        record = ordinary.vary_record(record, chosen)
        for index, field in list(record.fields()):
            if random.random() < UNUSUAL_SHARE:
                record = record.with_part(index, field.with_value(unusual.edge_case(field)) or field)
        return record

    return {name: list(map(vary, records)) for name, records in files.items()}


def values_of(records: Sequence[Record]) -> list[dict[str, str]]:
    return [json.loads(each.text) for each in update_totals(records)]


def _parts(source: str, layout: RecordLayout, record: bytes) -> Iterator[str | Field]:
    slots = [each for each in layout.slots(record) if not each.is_filler or each.cut(record).strip(layout.space)]
    for index, slot in enumerate(slots):
        value = slot.format.show_exactly(slot.cut(record))
        # A sign of another form is kept, until the field is given another value.
        field = None if slot.is_filler else _field(f"{source} {slot.name.partition('[')[0]}", layout, slot, record)
        yield f"{', ' * bool(index)}{json.dumps(slot.name)}: "
        yield field._replace(text=json.dumps(value)) if field and from_hex(value) else field or json.dumps(value)


def _field(column: str, layout: RecordLayout, slot: Slot, record: bytes) -> Field | None:
    assert slot.item
    form, value = slot.format, slot.format.decode(slot.cut(record))
    value = form.blank if value is None else value
    choices, is_deciding = tuple(layout.named_values(slot.item)), layout.is_deciding(slot.item)
    style = Style("text", quoting="json", stored_as=form, choices=choices, is_deciding=is_deciding)
    if not isinstance(form, NumberFormat):
        return parse_value(column, json.dumps(value, ensure_ascii=False), value, style)
    # A date such as 010203 needs its zero to be recognised.
    digits = form.picture.digits if form.picture.digits == 6 and not form.picture.scale and len(value) == 5 else 1
    style = style._replace(kind="number", places=max(form.picture.scale, 0), digits=digits)
    return Field(column, json.dumps(value.zfill(digits)), Decimal(value), style)


def _form(layout: RecordLayout, record: bytes) -> frozenset[str]:
    """What records of one type have in common."""
    items = (slot.item for slot in layout.slots(record) if slot.item)
    return frozenset(each.name for item in items for each in item.ancestors() if each.redefines)


def _mark_heading_and_trailer(records: list[Record], forms: Sequence[frozenset[str]]) -> list[Record]:
    uses = Counter(forms)
    ends = [at for at in {0, len(records) - 1} if len(records) > 2 and uses[forms[at]] == 1]
    body = [record for at, record in enumerate(records) if at not in ends]
    totals = {Decimal(len(records)): ("", len(ends)), Decimal(len(body)): ("", 0)}
    for column in dict.fromkeys(field.column for record in body for _, field in record.fields()):
        totals.setdefault(sum_column(body, column), (column, 0))
    totals.pop(Decimal(0), None)
    for at in ends:
        records[at] = records[at]._replace(is_fixed=True)
        for index, field in records[at].fields():
            if isinstance(field.value, Decimal) and field.value in totals:
                column, offset = totals[field.value]
                records[at] = records[at].with_part(index, Total(field.text, column, field.style, offset))
    return records
