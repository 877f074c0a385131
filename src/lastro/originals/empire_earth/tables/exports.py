"""Exports a table as CSV and JSON. Filler rows are included, so that a row has the same position in the export."""

from collections.abc import Iterator
from typing import Any

from lastro.originals.empire_earth.tables.links import Targets, linked_values
from lastro.originals.empire_earth.tables.schemas import LISTS, Column
from lastro.originals.empire_earth.tables.table import DataTable
from lastro.pipelines import File, Output
from lastro.pipelines.json_values import to_json_value

POSITION = "position"
READ_ONLY = " (read only)"
LIVE = f"live{READ_ONLY}"


def exported_columns(table: DataTable) -> list[Column]:
    """The columns to export. Padding stays in the original, and a list's count follows from the list."""
    counter = LISTS[table.name][0] if table.name in LISTS else None
    return [each for each in table.schema.columns if each.type != "bytes" and each.name != counter]


def headings_of(column: Column) -> list[str]:
    is_array = column.count > 1 and column.type != "text"
    return [f"{column.name}[{index}]" for index in range(column.count)] if is_array else [column.name]


def values_by_field(file: File) -> dict[str, list[Any]]:
    table: DataTable = file.value
    values = {
        each.name: to_json_value(
            [row[each.name] for row in table.texts] if each.type == "prefixed_text" else table.rows[each.name],
            file.text,
        )
        for each in exported_columns(table)
    }
    return values | ({table.list_name: table.lists} if table.list_name else {})


def export_table(file: File, out: Output) -> None:
    table: DataTable = file.value
    fields: dict[str, list[Any]] = {POSITION: list(range(len(table.rows))), LIVE: table.live().tolist()}
    labels = {name: [_label(each, targets) for each in values] for name, values, targets in linked_values(file)}
    for name, values in values_by_field(file).items():
        fields |= {name: values} | ({name + READ_ONLY: labels[name]} if name in labels else {})
    rows = [dict(zip(fields, row, strict=True)) for row in zip(*fields.values(), strict=True)]
    out.json(".json", {"format": 1, "table": table.name, "edition": table.schema.edition, "rows": rows})
    columns = dict(_csv_columns(table, fields))
    out.csv(".csv", [list(columns), *zip(*columns.values(), strict=True)])


def _label(value: Any, targets: Targets) -> Any:
    return [targets.get(each) for each in value] if isinstance(value, list) else targets.get(value)


def _csv_columns(table: DataTable, fields: dict[str, list[Any]]) -> Iterator[tuple[str, list[Any]]]:
    headings = {each.name: headings_of(each) for each in table.schema.columns}
    for name, values in fields.items():
        if name == table.list_name:
            # In brackets, or a spreadsheet could take `12 400` for one number.
            yield name, [f"[{' '.join(map(str, each))}]" for each in values]
        elif len(headings.get(name, ())) > 1:
            yield from ((heading, [each[index] for each in values]) for index, heading in enumerate(headings[name]))
        else:
            yield name, [" | ".join(filter(None, each)) if isinstance(each, list) else each for each in values]
