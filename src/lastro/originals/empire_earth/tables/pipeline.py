"""The pipeline of every `db*.dat` table."""

from lastro.originals.empire_earth.tables.container import read_table, write_table
from lastro.originals.empire_earth.tables.schemas import table_names
from lastro.originals.empire_earth.tables.table import Table
from lastro.pipelines import File, Parsed, Pipeline


class Tables(Pipeline):
    """The tables of both editions, to CSV and JSON and back."""

    name = "db"
    patterns = ("db*.dat",)

    def recognises(self, file: File) -> bool:
        return self.is_named(file) and file.basename.removesuffix(".dat") in table_names()

    def parse(self, file: File) -> Parsed:
        return read_table(file.basename.removesuffix(".dat"), file.data)

    def write(self, value: Table) -> bytes:
        return write_table(value)
