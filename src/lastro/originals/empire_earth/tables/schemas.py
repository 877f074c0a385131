"""The layout of each table's rows, from `layouts/`: one file for a table, or one for each edition that differs.

A line is a field, in order and with no gaps. `count` is a number of elements, or of bytes for `text` and `bytes`.
`prefixed_text` comes before the fixed part of its row. `link` is a table, whose rows are named by position; or
`dbtechtree.id`, `string` or `tai`. `sources` says how many agree on the field's meaning.

The facts are from Forlini91/Empire-Earth---DB-Editor, Protryon/empire_earth_next and homoklikus/OpenEE.
"""

import csv
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from lastro.pipelines.fields import opaque_column

LAYOUTS = Path(__file__).with_name("layouts")
EDITIONS = ("classic", "aoc")
NUMBER_TYPES = {"i32": "<i4", "f32": "<f4", "u8": "u1"}
ROW_COUNTS = {"dbevents": 1500, "dbeffects": 2000}
"""The fixed row counts of the tables whose files do not state one."""
LISTS = {"dbtechtree": ("source_count", "sources", "dbobjects"), "dbevents": ("effect_count", "effects", "dbeffects")}
"""Where a list follows each row: the field that counts it, its name, and the table that it links to."""


@dataclass(frozen=True)
class Column:
    """One field of a table's rows."""

    name: str
    type: str
    count: int = 1
    link: str = ""

    @property
    def numpy_field(self) -> tuple[Any, ...]:
        name = opaque_column(self.name) if self.name.startswith(("unknown_", "pad_")) else self.name
        if self.type in NUMBER_TYPES:
            return name, NUMBER_TYPES[self.type], (self.count,) if self.count > 1 else ()
        return name, f"{'S' if self.type == 'text' else 'V'}{self.count}"


@dataclass(frozen=True)
class Schema:
    """The layout of one table's rows in one edition."""

    table: str
    edition: str | None
    """None if both editions have the same layout."""
    columns: tuple[Column, ...]

    @cached_property
    def fixed(self) -> np.dtype[Any]:
        return np.dtype([each.numpy_field for each in self.columns if each.type != "prefixed_text"])

    @cached_property
    def texts(self) -> list[str]:
        return [each.name for each in self.columns if each.type == "prefixed_text"]

    def has(self, name: str) -> bool:
        return name in (self.fixed.names or ())


@cache
def table_names() -> frozenset[str]:
    return frozenset(path.name.partition(".")[0] for path in LAYOUTS.glob("*.csv"))


@cache
def schemas_of(table: str) -> list[Schema]:
    paths = {edition: LAYOUTS / ".".join(filter(None, (table, edition, "csv"))) for edition in (None, *EDITIONS)}
    return [Schema(table, edition, _columns(path)) for edition, path in paths.items() if path.exists()]


def _columns(path: Path) -> tuple[Column, ...]:
    lines = csv.DictReader(path.read_text(encoding="utf-8").splitlines())
    return tuple(Column(line["field"], line["type"], int(line["count"]), line["link"]) for line in lines)
