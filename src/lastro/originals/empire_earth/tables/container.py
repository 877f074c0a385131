"""Reads and writes a table's file. It has no signature and no version.

    most tables    u32 count, rows
    dbrandommap    an unexplained u32, then the same
    dbevents       1,500 rows; dbeffects has 2,000
    dbtechtree     for each epoch: u32 n, then n + 1 rows; zero bytes may follow the last

A row is its prefixed texts, its fixed part, and in two tables a list of i32 that the fixed part counts.
"""

from functools import cache
from itertools import accumulate, pairwise
from typing import Any, BinaryIO

import numpy as np
from construct import Int32ul, Rebuild, this

from lastro.originals.empire_earth.tables.schemas import LISTS, ROW_COUNTS, Schema, schemas_of
from lastro.originals.empire_earth.tables.table import DataTable
from lastro.pipelines import Checked, FormatError, Numbers, Opaque, Parsed, Repeated, Text, count_of, layout, record


def read_table(name: str, data: bytes) -> Parsed:
    """Parses a table. Its edition is the one whose layout consumes the file exactly."""
    errors, readings = {}, []
    for schema in schemas_of(name):
        try:
            value, fields = layout.read(_layout(schema), data)
        except FormatError as error:
            errors[schema.edition] = error
        else:
            readings.append(Parsed(_as_table(schema, value), fields))
            if not readings[-1].value.zero_tail:
                break
    if readings:
        return min(readings, key=lambda each: each.value.zero_tail)
    (edition, first), *others = sorted(errors.items(), key=lambda each: -each[1].offset)
    other_editions = "".join(f" (read as {edition}; as {other}, {error})" for other, error in others)
    raise FormatError(first.offset, first.expected, first.found + other_editions, first.field, first.fields)


def write_table(table: DataTable) -> bytes:
    rows = _as_rows(table) if _has_variable_rows(table.schema) else table.rows
    ends = pairwise(accumulate(table.epoch_rows, initial=0))
    value = {"lead": table.lead, "rows": rows, "epochs": [{"rows": rows[start:end]} for start, end in ends]}
    return layout.write(_layout(table.schema), value | {"zero_tail": bytes(table.zero_tail)})


class _Epochs(Repeated):
    """The tech tree's blocks, which have no count. Zeros alone would read as the start of one more."""

    def has_more(self, stream: BinaryIO) -> bool:
        start, rest = stream.tell(), stream.read()
        stream.seek(start)
        return bool(rest.lstrip(b"\0"))


def _has_variable_rows(schema: Schema) -> bool:
    return bool(schema.texts) or schema.table in LISTS


@cache
def _layout(schema: Schema) -> Any:
    if schema.table == "dbtechtree":
        count = Rebuild(Int32ul, lambda epoch: len(epoch.rows) - 1)
        epochs = _Epochs(None, record(count=count, rows=_rows(schema, this.count + 1)))
        return record(epochs=Checked(epochs, lambda found, _: found, "at least one epoch"), zero_tail=Opaque())
    if schema.table in ROW_COUNTS:
        return record(rows=_rows(schema, ROW_COUNTS[schema.table]))
    lead = {"lead": Opaque(Int32ul)} if schema.table == "dbrandommap" else {}
    return record(**lead, count=count_of("rows"), rows=_rows(schema, this.count))


def _rows(schema: Schema, count: Any) -> Any:
    if not _has_variable_rows(schema):
        return Numbers(schema.fixed, count)
    parts = {**dict.fromkeys(schema.texts, Text()), "fixed": Numbers(schema.fixed)}
    if schema.table in LISTS:
        counter, name, _ = LISTS[schema.table]
        parts[name] = Numbers("<i4", lambda row: row.fixed[counter])
    return Repeated(count, record(**parts), schema.fixed.itemsize)


def _as_table(schema: Schema, value: Any) -> DataTable:
    epochs = value.get("epochs", [])
    rows: Any = [row for epoch in epochs for row in epoch.rows] if epochs else value.rows
    if not _has_variable_rows(schema):
        return DataTable(schema, rows, [{} for _ in rows], [[] for _ in rows], lead=value.get("lead", DataTable.lead))
    fixed = np.frombuffer(bytearray().join(row.fixed.tobytes() for row in rows), schema.fixed)
    texts = [{name: row[name] for name in schema.texts} for row in rows]
    lists: list[list[int]] = [row[LISTS[schema.table][1]].tolist() if schema.table in LISTS else [] for row in rows]
    return DataTable(
        schema, fixed, texts, lists, [len(epoch.rows) for epoch in epochs], zero_tail=len(value.get("zero_tail", b""))
    )


def _as_rows(table: DataTable) -> list[dict[str, Any]]:
    fixed = table.rows.copy()
    if table.name in LISTS:
        fixed[LISTS[table.name][0]] = [len(each) for each in table.lists]
    parts = enumerate(zip(table.texts, table.lists, strict=True))
    return [{**texts, "fixed": fixed[index, ...], table.list_name or "": listed} for index, (texts, listed) in parts]
