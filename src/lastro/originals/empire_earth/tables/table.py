"""A parsed `db*.dat` table."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray

from lastro.originals.empire_earth.tables.schemas import LISTS, ROW_COUNTS, Schema, schemas_of
from lastro.pipelines import File

FILLER = b"\xcc"
"""The value of most bytes in an unused row."""


@dataclass(eq=False)
class DataTable:
    """One table's rows, with everything needed to write its file back byte for byte."""

    schema: Schema
    rows: np.ndarray
    """The fixed part of each row, as a record array. A text field keeps the leftover bytes after its NUL."""
    texts: list[dict[str, bytes]]
    """For each row, the texts that come before its fixed part."""
    lists: list[list[int]]
    """For each row, the list that follows it. Its count is written from it."""
    epoch_rows: list[int] = field(default_factory=list)
    """In the tech tree, the number of rows in each epoch's block, including the epoch's own row."""
    lead: int = 10
    """The unexplained number with which `dbrandommap` starts."""
    zero_tail: int = 0
    """In the tech tree, the number of zero bytes after the last block."""

    @classmethod
    def blank(cls, name: str, count: int, edition: str = "classic") -> Self:
        """A table of `count` live rows that link to nothing, followed by filler if the table has a fixed size."""
        schema = next(each for each in schemas_of(name) if each.edition in (None, edition))
        table = cls(schema, np.zeros(0, schema.fixed), [], [], [0] if name == "dbtechtree" else [])
        table.grow(ROW_COUNTS.get(name, count))
        if schema.has("index"):
            table.rows["index"][count:] = -1
        return table

    def grow(self, count: int) -> None:
        """Appends rows. Inserting anywhere else would change the positions that links refer to."""
        added = np.zeros(count, self.schema.fixed)
        for column in self.schema.columns:
            if column.link and column.type == "i32":
                added[column.name] = -1
        if self.schema.has("index"):
            added["index"] = len(self.rows) + np.arange(count)
        self.rows = np.frombuffer(bytearray(self.rows.tobytes() + added.tobytes()), self.schema.fixed)
        self.texts += [dict.fromkeys(self.schema.texts, b"") for _ in range(count)]
        self.lists += [[] for _ in range(count)]
        if self.epoch_rows:
            self.epoch_rows[-1] += count

    @property
    def name(self) -> str:
        return self.schema.table

    @property
    def list_name(self) -> str | None:
        return LISTS[self.name][1] if self.name in LISTS else None

    def live(self) -> NDArray[np.bool_]:
        """Which rows are in use. The rest are filler that keeps their positions."""
        positions = np.arange(len(self.rows))
        if self.name == "dbtechtree":
            return np.asarray((self.rows["id"] > 0) | (positions == 0))
        is_live = self.rows["index"] == positions if self.schema.has("index") else positions >= 0
        if self.schema.has("label"):
            # Filler may have an index of 0, which in the first row looks live.
            is_live &= ~np.strings.startswith(self.rows["label"], FILLER * 4)
        return np.asarray(is_live & (self.rows["kind"] != -1) if self.name == "dbeffects" else is_live)


def related_table(file: File, name: str) -> DataTable | None:
    """The table of that name that the game would load together with this file."""
    found = file.related(f"{name}.dat", f"db/{name}.dat")
    return found.value if found and found.pipeline and isinstance(found.value, DataTable) else None
