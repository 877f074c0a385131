"""Builds sample tables, with filler rows and leftover bytes like those in the game's own."""

from collections.abc import Iterable, Mapping
from typing import Any

from lastro.originals.empire_earth.tables.container import write_table
from lastro.originals.empire_earth.tables.table import FILLER, DataTable


def table_of(name: str, rows: Mapping[int, Mapping[str, Any]], count: int = 0, edition: str = "classic") -> DataTable:
    """A table with the given rows by position, and filler in the other positions up to `count`."""
    table = DataTable.blank(name, max(count, max(rows, default=-1) + 1), edition)
    unused = [position for position in range(len(table.rows)) if position not in rows]
    table.rows.view("u1").reshape(-1, table.rows.itemsize)[unused] = ord(FILLER)
    if table.schema.has("index"):
        table.rows["index"][unused] = -1
    elif table.schema.has("id"):
        table.rows["id"][unused] = 0
    for position, values in rows.items():
        fill(table, position, **values)
    return table


def fill(table: DataTable, position: int, **values: Any) -> None:
    for field, value in values.items():
        if field == table.list_name:
            table.lists[position] = list(value)
        elif isinstance(value, str):
            table.rows[field][position] = (value.encode("cp1252") + b"\0").ljust(table.rows[field].itemsize, FILLER)
        else:
            table.rows[field][position] = value


def as_files(tables: Iterable[DataTable]) -> dict[str, bytes]:
    return {f"db/{table.name}.dat": write_table(table) for table in tables}
