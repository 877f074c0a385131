"""Resolves a table's links (foreign keys) to rows of other tables, strings and scripts."""

from collections.abc import Iterator, Mapping
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from lastro.originals.empire_earth.language import related_strings
from lastro.originals.empire_earth.tables.schemas import LISTS
from lastro.originals.empire_earth.tables.table import DataTable, related_table
from lastro.pipelines import File
from lastro.pipelines.json_values import to_nul

NO_LINKS = (-1, 0, 100_000, "")
"""Values that may mean "no link". 0 is also a real link in a table whose first row is live."""
Targets = Mapping[Any, str]
_labels: WeakKeyDictionary[DataTable, dict[int, str]] = WeakKeyDictionary()


def linked_values(file: File) -> Iterator[tuple[str, list[Any], Targets]]:
    """For each link field whose targets are available, yields its name, each row's values and the targets' labels."""
    table: DataTable = file.value
    for column in table.schema.columns:
        if column.link == "tai":
            names = [file.text(to_nul(each)) for each in table.rows[column.name].tolist()]
            if scripts := _scripts(file, names):
                yield column.name, names, scripts
        elif column.link and (targets := _targets(file, column.link)):
            yield column.name, table.rows[column.name].tolist(), targets
    if table.list_name and (targets := _targets(file, LISTS[table.name][2])):
        yield table.list_name, table.lists, targets


def dangling_links(file: File) -> Iterator[str]:
    live = np.flatnonzero(file.value.live()).tolist()
    for name, values, targets in linked_values(file):
        pairs = (
            (row, each) for row in live for each in (values[row] if isinstance(values[row], list) else [values[row]])
        )
        if dangling := [(row, each) for row, each in pairs if each not in targets and each not in NO_LINKS]:
            more = f", and so do {len(dangling) - 1:,} more" if len(dangling) > 1 else ""
            yield f"{name} of row {dangling[0][0]} is {dangling[0][1]!r}, which leads nowhere{more}"


def _targets(file: File, link: str) -> Targets:
    if link == "string":
        return related_strings(file)
    name = link.partition(".")[0]
    table = file.value if name == file.value.name else related_table(file, name)
    if table is not None and table not in _labels:
        _labels[table] = _label_rows(table, file)
    return {} if table is None else _labels[table]


def _label_rows(table: DataTable, file: File) -> dict[int, str]:
    """The label of each live row, by the value that links to it. Tech rows are linked by id, where 0 means none."""
    rows = np.flatnonzero(table.live()).tolist()
    labels = [
        file.text(to_nul(table.rows["label"][row])) if table.schema.has("label") else f"row {row}" for row in rows
    ]
    if table.name != "dbtechtree":
        return dict(zip(rows, labels, strict=True))
    return {tech: label for tech, label in zip(table.rows["id"][rows].tolist(), labels, strict=True) if tech}


def _scripts(file: File, names: list[str]) -> Targets:
    live = {name for name, is_live in zip(names, file.value.live(), strict=True) if name and is_live}
    found = {name: file.related(f"unit ai scripts/{name}.tai") for name in sorted(live)}
    return {name: script.name for name, script in found.items() if script}
