"""The tables of `lastro.toml` that describe a program's data: its input, output, record files and database tables."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from lastro.core.documents import StrictModel, WholeNumber

Framing = Literal["fixed", "lines", "rdw", "gnucobol"]
FieldKind = Literal["text", "decimal", "date", "zoned"]


def _as_texts(value: object) -> object:
    values = value if isinstance(value, list) else [value]
    return [str(each) if type(each) is int else each for each in values]


class RecordFormat(StrictModel):
    """The layout of a record file, by its COBOL copybook."""

    copybook: str | None = Field(None, description="Its path from the workspace.")
    encoding: str | None = Field(None, description="By default, the engine's.")
    framing: Framing | None = Field(None, description="How records are told apart. By default, fixed or lines.")
    length: WholeNumber | None = Field(None, ge=1, le=2**20, description="Of a record. By default, the copybook's.")
    dialect: Literal["ibm", "gnucobol"] | None = Field(None, description="By default, ibm for EBCDIC alone.")
    redefines: dict[str, str | dict[str, Annotated[list[str], BeforeValidator(_as_texts)]]] = Field(
        {}, description="For each redefinition, a level 88 name, or the values of the fields that choose it."
    )


class BatchInput(StrictModel):
    """How a scenario's commands become the lines that a plain program reads."""

    fields: dict[str, dict[str, Any]] = Field(min_length=1, description="A JSON Schema for each.")
    line: str | None = Field(None, description="A format with the fields in braces. By default, a line of JSON.")


class BatchOutput(RecordFormat):
    """The layout of what a plain program prints or writes: its records, and which differences do not count."""

    record: str = Field("row", pattern=r"^[A-Za-z_]\w*$")
    fields: dict[str, FieldKind] = {}
    key: list[str] = Field([], description="By default, records are matched by position.")
    ordered: bool | None = Field(None, description="Whether order is compared. By default, only without a key.")
    ignore: list[str] = Field([], description="Fields that are not compared. In JSON, also paths such as `meta.at`.")
    trim: bool = Field(False, description="Whether the spaces and quotes around a cell are left out.")
    format: Literal["csv", "json"] = "csv"
    delimiter: str = Field(",", min_length=1, max_length=1)
    heading: bool = Field(False, description="Whether the first line names the columns, and so is no record.")
    pattern: str | None = Field(None, description="In place of a format, a regular expression with named groups.")

    @property
    def is_ordered(self) -> bool:
        return not self.key if self.ordered is None else self.ordered


class TableLayout(StrictModel):
    """How one table of a database is compared."""

    query: str | None = Field(None, description="A SELECT whose rows are compared under this name.")
    key: list[str] = Field([], description="By default, the primary key.")
    fields: dict[str, Literal["text", "decimal", "date"]] = Field({}, description="Columns to compare by value.")
    ignore: list[str] = Field([], description="Columns that are not compared.")

    def over(self, model: "TableLayout") -> "TableLayout":
        return model.model_copy(update={key: getattr(self, key) for key in self.model_fields_set})
