"""The live rows of a table as plain values, for the products that read tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lastro.originals.empire_earth.tables.table import DataTable, related_table
from lastro.pipelines import File, Output
from lastro.pipelines.json_values import to_nul

EXAMPLES_MAX = 5


@dataclass(frozen=True)
class TableRow:
    """One row of a table, whose fields read as plain Python values."""

    table: DataTable
    position: int
    file: File

    def __getitem__(self, field: str) -> Any:
        value = self.table.rows[field][self.position]
        if isinstance(value, bytes):
            return self.file.text(to_nul(value))
        # Converted through its shortest spelling, so that the 32-bit float nearest to 0.6 reads as 0.6.
        return float(str(value)) if isinstance(value, np.float32) else value.tolist()

    @property
    def label(self) -> str:
        return str(self["label"])

    def __str__(self) -> str:
        return f"{self.table.name} row {self.position} ({self.label})"


def live_rows(file: File, name: str, out: Output, *, without_it: str) -> dict[int, TableRow]:
    """The rows in use, by position. A missing table gives none, and a warning that ends with `without_it`."""
    if related_table(file, name) is None:
        out.warn(f"{name}.dat is missing or broken, so {without_it}")
    return optional_rows(file, name)


def optional_rows(file: File, name: str) -> dict[int, TableRow]:
    """Like `live_rows`, but a missing table causes no warning."""
    table = related_table(file, name)
    if table is None:
        return {}
    return {position: TableRow(table, position, file) for position in np.flatnonzero(table.live()).tolist()}


def warn_with_examples(out: Output, what: str, cases: Sequence[object]) -> None:
    """Gives one warning for all the cases, with a few examples, since a table may have thousands."""
    if cases:
        more = f"; and {len(cases) - EXAMPLES_MAX:,} more" if len(cases) > EXAMPLES_MAX else ""
        out.warn(f"{what}: {'; '.join(map(str, cases[:EXAMPLES_MAX]))}{more}")
