"""The pipeline for all `db*.dat` tables."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from lastro.originals.empire_earth.tables.container import read_table, write_table
from lastro.originals.empire_earth.tables.edits import take_edits
from lastro.originals.empire_earth.tables.exports import export_table
from lastro.originals.empire_earth.tables.links import dangling_links
from lastro.originals.empire_earth.tables.schemas import table_names
from lastro.originals.empire_earth.tables.table import DataTable
from lastro.pipelines import File, Output, Parsed, Pipeline

EPOCHS: dict[str | None, int] = {"classic": 14, "aoc": 15}


class Tables(Pipeline):
    """The tables of both editions, to CSV and JSON and back."""

    name = "db"
    patterns = ("db*.dat",)

    def recognises(self, file: File) -> bool:
        return self.is_named(file) and file.basename.removesuffix(".dat") in table_names()

    def parse(self, file: File) -> Parsed:
        return read_table(file.basename.removesuffix(".dat"), file.data)

    def write(self, value: DataTable) -> bytes:
        return write_table(value)

    def validate(self, file: File) -> Iterator[str]:
        table: DataTable = file.value
        if table.epoch_rows and len(table.epoch_rows) != (usual := EPOCHS[table.schema.edition]):
            yield f"it has {len(table.epoch_rows)} epochs, and this edition of the game has {usual}"
        yield from dangling_links(file)

    def count(self, file: File) -> Mapping[str, int]:
        return {"tables": 1}

    def export(self, file: File, out: Output) -> None:
        export_table(file, out)

    def take_edits(self, file: File, edited: Path) -> list[str]:
        return take_edits(file, edited)
